# A project that uses Seawall: an installed one, or with -DSEAWALL_URL=... one that it fetches and builds.
# That is the core alone, unless -DSEAWALL_RUN=ON is given too.
cmake_minimum_required(VERSION 3.21)
project(Embed LANGUAGES C)

if(SEAWALL_URL)
    include(FetchContent)
    FetchContent_Declare(Seawall GIT_REPOSITORY ${SEAWALL_URL} GIT_TAG main)
    FetchContent_MakeAvailable(Seawall)
else()
    find_package(Seawall 0.1 REQUIRED)
endif()

add_executable(compile compile.c)
target_link_libraries(compile PRIVATE Seawall::core)

if(TARGET Seawall::run)
    add_executable(run run.c)
    target_link_libraries(run PRIVATE Seawall::run)

    # kernels/gfx1100/saxpy.ll.o and kernels/gfx900/saxpy.ll.o, in the build folder
    seawall_add_kernels(kernels GPUS gfx1100 gfx900 SOURCES ../saxpy.ll OPTIONS --robust)
endif()
