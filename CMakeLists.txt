cmake_minimum_required(VERSION 3.21...3.25)

file(STRINGS include/seawall/seawall.h version_lines REGEX "^#define SW_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version . version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/seawall/seawall.h)
project(Seawall VERSION ${version} LANGUAGES C DESCRIPTION "Fast compiler and emulator for AMD and Intel GPU kernels")

# Inside another project, the default is the core's archive and nothing else. docs/install.md has the table.
include(CMakeDependentOption)
option(SEAWALL_SHARED "Build the shared libraries" ${PROJECT_IS_TOP_LEVEL})
option(SEAWALL_INSTALL "Have rules for installing" ${PROJECT_IS_TOP_LEVEL})
set(is_known_compiler OFF) # a newer one's new warnings must not stop a newcomer's build
if(CMAKE_C_COMPILER_VERSION VERSION_LESS 13 OR (CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_LESS 20))
    set(is_known_compiler ${PROJECT_IS_TOP_LEVEL})
endif()
option(SEAWALL_WERROR "Stop at a compiler's warning" ${is_known_compiler})
cmake_dependent_option(SEAWALL_RUN "Build seawall-run and the command" ${PROJECT_IS_TOP_LEVEL} "NOT WIN32" OFF)
cmake_dependent_option(SEAWALL_OPENCL "Build the OpenCL driver" ${PROJECT_IS_TOP_LEVEL} SEAWALL_RUN OFF)
cmake_dependent_option(SEAWALL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL}
    "SEAWALL_OPENCL;SEAWALL_SHARED;NOT CMAKE_CROSSCOMPILING" OFF)
set(SEAWALL_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
    set(CMAKE_C_FLAGS_RELEASE "-O2")
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD OFF) # files have static names in common
include(GNUInstallDirs)

# Float results must be the same on every host, and whatever flags a parent project has.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
    $<$<BOOL:${SEAWALL_WERROR}>:-Werror> -fno-fast-math -ffp-contract=off -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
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

# Adds the target seawall-NAME, which others know as Seawall::NAME. All but SW_API is hidden, so a shared
# library, ours or one that an archive goes into, exports none of the inside.
function(seawall_add_library name kind file)
    add_library(seawall-${name} ${kind} ${ARGN})
    add_library(Seawall::${name} ALIAS seawall-${name})
    set_target_properties(seawall-${name} PROPERTIES OUTPUT_NAME ${file} EXPORT_NAME ${name}
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    target_include_directories(seawall-${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
    target_link_libraries(seawall-${name} PRIVATE m)
    set_property(GLOBAL APPEND PROPERTY seawall_libraries seawall-${name})
endfunction()

# The compiler and the SPIR-V tools: they need only the C library.
seawall_add_library(core STATIC seawall ${core_sources})
if(SEAWALL_SHARED AND WIN32) # there, exporting is decided when compiling
    seawall_add_library(core-shared SHARED seawall ${core_sources})
    set_target_properties(seawall-core-shared PROPERTIES DEFINE_SYMBOL SW_BUILDING_DLL)
elseif(SEAWALL_SHARED)
    seawall_add_library(core-shared SHARED seawall $<TARGET_OBJECTS:seawall-core>)
endif()

if(SEAWALL_RUN)
    include(cmake/run.cmake)
endif()
include(cmake/SeawallKernels.cmake)
if(SEAWALL_INSTALL)
    include(cmake/install.cmake)
endif()
if(SEAWALL_INSTALL AND SEAWALL_RUN AND PROJECT_IS_TOP_LEVEL)
    include(cmake/package.cmake)
endif()
if(SEAWALL_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
