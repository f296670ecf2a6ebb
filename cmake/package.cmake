# What CPack makes: a tarball, and a Debian package.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME seawall)
set(CPACK_PACKAGE_VENDOR "The Seawall authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DESCRIPTION "Seawall turns LLVM IR and SPIR-V into GPU machine code with no LLVM linked,
can make out-of-bounds accesses harmless, and runs the result with no GPU.
It also stands in for SPIRV-Tools.

This package has the command, the C libraries with their headers, and an
OpenCL driver for the emulators.")
string(TOLOWER seawall-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
# Naming the usual component spares install_manifest.txt, which would otherwise come to list files under /usr.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} Unspecified /)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/staging.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(provided "${PROJECT_VERSION_MAJOR} seawall (>= ${PROJECT_VERSION})")
file(CONFIGURE OUTPUT debian/shlibs CONTENT "libseawall ${provided}\nlibseawall-run ${provided}\n")
file(CONFIGURE OUTPUT debian/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs ${PROJECT_BINARY_DIR}/debian/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# What is started or opened only on demand, which dpkg-shlibdeps cannot see; then what libseawall-run.a needs.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-19 | clang, glslang-tools, libclc-15, libvulkan1, ocl-icd-libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libjansson-dev, libyaml-dev")

# CPack's package of the source would take in everything that lies in the tree. `git archive` does better.
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
