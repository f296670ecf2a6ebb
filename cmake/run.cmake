# All that needs more than the C library: seawall-run, the command and the OpenCL driver.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_search_module(msgpack REQUIRED msgpack-c msgpack) # only its headers are used
find_path(SEAWALL_VULKAN_HEADERS vulkan/vulkan_core.h REQUIRED) # the loader is opened on demand
pkg_check_modules(yaml REQUIRED yaml-0.1)
pkg_check_modules(jansson REQUIRED jansson)
set(system_libraries m Threads::Threads ${CMAKE_DL_LIBS})
set(run_libraries ${yaml_LINK_LIBRARIES} ${jansson_LINK_LIBRARIES} ${system_libraries})

# Running kernels: the device layer, the emulators and the interpreter.
seawall_add_library(run STATIC seawall-run ${run_sources})
target_include_directories(seawall-run SYSTEM PRIVATE ${msgpack_INCLUDE_DIRS} ${yaml_INCLUDE_DIRS} ${jansson_INCLUDE_DIRS}
    ${SEAWALL_VULKAN_HEADERS})
target_link_libraries(seawall-run PUBLIC seawall-core
    PRIVATE "$<BUILD_INTERFACE:${run_libraries}>" "$<INSTALL_INTERFACE:yaml;jansson;pthread;${CMAKE_DL_LIBS}>")

# It uses the core's inside, which libseawall.so does not export, so its shared form holds the core too.
if(SEAWALL_SHARED)
    seawall_add_library(run-shared SHARED seawall-run $<TARGET_OBJECTS:seawall-run> $<TARGET_OBJECTS:seawall-core>)
    target_link_libraries(seawall-run-shared PRIVATE ${run_libraries})
endif()

# The emulator's loops over lanes vectorise only without errno and traps. On x86-64 they are built a second time
# for AVX2, and the choice is made at run time.
set(lane_options -fno-math-errno -fno-trapping-math)
set_source_files_properties(src/amd/emu/vector_portable.c PROPERTIES COMPILE_OPTIONS "${lane_options}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    set_source_files_properties(src/amd/emu/vector_avx2.c PROPERTIES COMPILE_OPTIONS "${lane_options};-mavx2;-mfma;-mbmi2")
    target_compile_definitions(seawall-run PRIVATE SW_EMU_HAS_AVX2_BUILD)
endif()

# The command. It cannot include the library's own headers, only the public ones. It prefers archives, because
# loading a shared library takes as long as compiling a small kernel.
find_library(SEAWALL_YAML NAMES libyaml.a yaml HINTS ${yaml_LIBRARY_DIRS} REQUIRED)
find_library(SEAWALL_JANSSON NAMES libjansson.a jansson HINTS ${jansson_LIBRARY_DIRS} REQUIRED)
set(page_folder ${PROJECT_SOURCE_DIR}/src/cli/report)
file(GLOB page_parts CONFIGURE_DEPENDS ${page_folder}/*.html ${page_folder}/*.css ${page_folder}/*.js)
add_custom_command(OUTPUT page_template.c DEPENDS ${page_parts} cmake/embed_page.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPAGE=${page_folder}/page.html -DOUTPUT=page_template.c
        -P ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
# Objects go in by folder, where an archive would scatter them, so a compile has fewer pages of code to fault in.
add_executable(seawall ${command_sources} page_template.c $<TARGET_OBJECTS:seawall-core> $<TARGET_OBJECTS:seawall-run>)
add_executable(Seawall::seawall ALIAS seawall)
target_include_directories(seawall SYSTEM PRIVATE ${jansson_INCLUDE_DIRS})
target_link_libraries(seawall PRIVATE seawall-core ${SEAWALL_YAML} ${SEAWALL_JANSSON} ${system_libraries})
file(RELATIVE_PATH driver_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/seawall)
set_source_files_properties(src/cli/exec.c PROPERTIES COMPILE_DEFINITIONS SW_DRIVER_FROM_COMMAND="${driver_from_command}")

# Under these names it stands in for SPIRV-Tools.
set(spirv_links spirv-as spirv-dis spirv-val spirv-opt spirv-reduce)
foreach(link ${spirv_links})
    file(CREATE_LINK seawall ${PROJECT_BINARY_DIR}/${link} SYMBOLIC)
endforeach()

# The OpenCL driver, likewise on the public headers alone. It exports one symbol.
if(SEAWALL_OPENCL)
    find_path(SEAWALL_OPENCL_HEADERS CL/cl_icd.h REQUIRED)
    file(CONFIGURE OUTPUT driver.map CONTENT "{ global: clGetExtensionFunctionAddress; local: *; };\n")
    add_library(seawall-opencl MODULE ${driver_sources})
    target_include_directories(seawall-opencl SYSTEM PRIVATE ${SEAWALL_OPENCL_HEADERS})
    target_link_options(seawall-opencl PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/driver.map)
    target_link_libraries(seawall-opencl PRIVATE seawall-run)
endif()

find_library(SEAWALL_VULKAN_LOADER vulkan)
if(SEAWALL_VULKAN_LOADER AND PROJECT_IS_TOP_LEVEL)
    add_executable(bench-radv EXCLUDE_FROM_ALL bench/radv.c)
    target_link_libraries(bench-radv PRIVATE seawall-run ${SEAWALL_VULKAN_LOADER})
endif()
