# Each NAME_test.c is a cmocka program, and each NAME_test.py a script that drives the command.
# Each NAME_tool.c is a plain program for those scripts. All are named after their path: tests/amd/x_tool.c
# becomes tests/amd_x_tool in the build folder.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

function(name_after_path source result)
    string(REGEX REPLACE "\\.(c|py)$" "" name ${source})
    string(REPLACE "/" "_" name ${name})
    set(${result} ${name} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c *_tool.c)
foreach(source ${programs})
    name_after_path(${source} name)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name} PRIVATE seawall-run PkgConfig::cmocka)
    if(name MATCHES "_test$")
        add_test(NAME ${name} COMMAND ${name})
    endif()
endforeach()

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(source ${scripts})
    name_after_path(${source} name)
    add_test(NAME ${name}_py COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${source})
    set_tests_properties(${name}_py PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
        "SEAWALL=$<TARGET_FILE:seawall>;SEAWALL_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()

# api/install_test.py builds and runs the examples. Here they meet our own warnings, and the linter learns their flags.
add_library(examples OBJECT ../examples/embed/compile.c ../examples/embed/run.c)
target_link_libraries(examples PRIVATE seawall-run)

add_subdirectory(readers)
# It counts the library's memory itself, and Vulkan drivers leak.
set_tests_properties(library_memory_test PROPERTIES ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
target_include_directories(host_memory_test SYSTEM PRIVATE ${jansson_INCLUDE_DIRS})
target_link_options(host_memory_test PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
set_tests_properties(library_locale_test library_memory_test library_threads_test PROPERTIES
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_dependencies(opencl_driver_test seawall-opencl)
target_compile_definitions(opencl_driver_test PRIVATE SEAWALL_DRIVER="$<TARGET_FILE:seawall-opencl>")
if(SEAWALL_SANITIZE) # a sanitized library cannot be loaded into programs that are not
    set_tests_properties(opencl_clients_test_py PROPERTIES DISABLED ON)
endif()
if(SEAWALL_SANITIZE OR NOT CMAKE_BUILD_TYPE STREQUAL Release) # these are about the libraries as they are shipped
    set_tests_properties(api_install_test_py api_promises_test_py PROPERTIES DISABLED ON)
endif()
