cmake_minimum_required(VERSION 3.20)
project(Seawall VERSION 0.1.0 LANGUAGES C)

option(SEAWALL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(SEAWALL_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Contraction is off because float results must be the same on every host.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Werror
    -ffp-contract=off -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(SEAWALL_SANITIZE)
    add_compile_options(-fsanitize=${SEAWALL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SEAWALL_SANITIZE})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE run_sources CONFIGURE_DEPENDS src/amber/*.c src/amd/emu/*.c src/device/*.c src/host/*.c
    src/intel/emu/*.c src/ir/interpreter/*.c)
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/cli/*.c)
file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS src/opencl/*.c)
list(REMOVE_ITEM core_sources ${run_sources} ${command_sources} ${driver_sources})

# The compiler: it needs only the C library.
add_library(seawall-core ${core_sources})
target_include_directories(seawall-core PUBLIC include PRIVATE src)
target_compile_definitions(seawall-core PRIVATE SW_VERSION="${PROJECT_VERSION}")
target_link_libraries(seawall-core PUBLIC m)

# The same as libseawall.so, which exports only what the public headers declare.
set_target_properties(seawall-core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(seawall-core PRIVATE -fno-semantic-interposition)
file(GLOB public_headers CONFIGURE_DEPENDS include/seawall/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
foreach(header ${public_headers})
    file(READ ${header} text)
    string(REGEX MATCHALL "sw_[a-z0-9_]+\\(" names "${text}")
    list(APPEND public_names ${names})
endforeach()
string(REPLACE "(" "" public_names "${public_names}")
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: ${public_names}; local: *; };\n")
add_library(seawall-shared SHARED $<TARGET_OBJECTS:seawall-core>)
set_target_properties(seawall-shared PROPERTIES OUTPUT_NAME seawall SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${PROJECT_BINARY_DIR}/exports.map)
target_include_directories(seawall-shared INTERFACE include)
target_link_options(seawall-shared PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map)
target_link_libraries(seawall-shared PRIVATE m)

# Running kernels: the device layer, the emulators and the interpreter.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_search_module(msgpack REQUIRED msgpack-c msgpack) # only its headers are used
find_path(SEAWALL_VULKAN_HEADERS vulkan/vulkan_core.h REQUIRED) # the loader is opened on demand
# Archives are preferred, because loading a shared library takes as long as compiling a small kernel.
pkg_check_modules(yaml REQUIRED yaml-0.1)
find_library(SEAWALL_YAML NAMES libyaml.a yaml HINTS ${yaml_LIBRARY_DIRS} REQUIRED)
pkg_check_modules(jansson REQUIRED jansson)
find_library(SEAWALL_JANSSON NAMES libjansson.a jansson HINTS ${jansson_LIBRARY_DIRS} REQUIRED)
add_library(seawall-run ${run_sources})
set_target_properties(seawall-run PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(seawall-run PRIVATE -fno-semantic-interposition)
target_include_directories(seawall-run PRIVATE src)
target_include_directories(seawall-run SYSTEM PRIVATE ${msgpack_INCLUDE_DIRS} ${yaml_INCLUDE_DIRS} ${jansson_INCLUDE_DIRS}
    ${SEAWALL_VULKAN_HEADERS})
target_link_libraries(seawall-run PUBLIC seawall-core PRIVATE ${SEAWALL_YAML} ${SEAWALL_JANSSON} Threads::Threads ${CMAKE_DL_LIBS})

# The emulator's loops over lanes vectorise only without errno and traps. On x86-64 they are built a second time
# for AVX2, and the choice is made at run time.
set(lane_options -fno-math-errno -fno-trapping-math)
set_source_files_properties(src/amd/emu/vector_portable.c PROPERTIES COMPILE_OPTIONS "${lane_options}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    set_source_files_properties(src/amd/emu/vector_avx2.c PROPERTIES COMPILE_OPTIONS "${lane_options};-mavx2;-mfma;-mbmi2")
    target_compile_definitions(seawall-run PRIVATE SW_EMU_HAS_AVX2_BUILD)
endif()

# The command. It cannot include the library's own headers, only the public ones.
add_executable(seawall ${command_sources})
target_include_directories(seawall SYSTEM PRIVATE ${jansson_INCLUDE_DIRS})
target_link_libraries(seawall PRIVATE seawall-run ${SEAWALL_JANSSON})

include(GNUInstallDirs)
file(RELATIVE_PATH libraries_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(src/cli/exec.c PROPERTIES COMPILE_DEFINITIONS SW_LIBRARIES_FROM_COMMAND="${libraries_from_command}")

# The OpenCL driver, likewise on the public headers alone. Archives cannot go in it, and it exports one symbol.
find_path(SEAWALL_OPENCL_HEADERS CL/cl_icd.h REQUIRED)
file(CONFIGURE OUTPUT driver.map CONTENT "{ global: clGetExtensionFunctionAddress; local: *; };\n")
add_library(seawall-opencl MODULE ${driver_sources} $<TARGET_OBJECTS:seawall-run>)
target_include_directories(seawall-opencl SYSTEM PRIVATE ${SEAWALL_OPENCL_HEADERS})
target_link_options(seawall-opencl PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/driver.map)
target_link_libraries(seawall-opencl PRIVATE seawall-core ${yaml_LINK_LIBRARIES} ${jansson_LINK_LIBRARIES} Threads::Threads
    ${CMAKE_DL_LIBS})

# Under these names it stands in for SPIRV-Tools.
foreach(link spirv-as spirv-dis spirv-val spirv-opt spirv-reduce)
    file(CREATE_LINK seawall ${PROJECT_BINARY_DIR}/${link} SYMBOLIC)
endforeach()

find_library(SEAWALL_VULKAN_LOADER vulkan)
if(SEAWALL_VULKAN_LOADER)
    add_executable(bench-radv EXCLUDE_FROM_ALL bench/radv.c)
    target_link_libraries(bench-radv PRIVATE seawall-run ${SEAWALL_VULKAN_LOADER})
endif()

if(SEAWALL_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
