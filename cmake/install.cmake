# What `cmake --install` does. No installed file holds the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Seawall)
set(own_folder ${CMAKE_INSTALL_LIBDIR}/seawall)
set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/seawall)

get_property(exported GLOBAL PROPERTY seawall_libraries)
if(SEAWALL_RUN)
    list(APPEND exported seawall)
endif()
add_custom_target(seawall-products) # all that is installed, and so not the tests
add_dependencies(seawall-products ${exported})
install(TARGETS ${exported} EXPORT Seawall INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/seawall TYPE INCLUDE)
install(FILES README.md LICENSE DESTINATION ${doc_folder})
# The headers are the API's reference, and the manual links to them.
install(DIRECTORY docs examples adapters include DESTINATION ${doc_folder} REGEX "/(demo|build|__pycache__)$" EXCLUDE)

write_basic_package_version_file(SeawallConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT Seawall NAMESPACE Seawall:: FILE SeawallTargets.cmake DESTINATION ${cmake_folder})
install(FILES cmake/SeawallConfig.cmake cmake/SeawallKernels.cmake ${PROJECT_BINARY_DIR}/SeawallConfigVersion.cmake
    DESTINATION ${cmake_folder})

# The arguments after the description are the libraries that its archive needs.
function(seawall_describe_to_pkg_config name description)
    file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    list(TRANSFORM ARGN PREPEND " -l" OUTPUT_VARIABLE needs)
    list(JOIN needs "" needs)
    if(SEAWALL_SHARED)
        string(PREPEND needs "\nLibs.private:")
    endif()
    configure_file(cmake/library.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

seawall_describe_to_pkg_config(seawall "Compiles GPU kernels, and works on SPIR-V" m)
if(NOT SEAWALL_RUN)
    return()
endif()
seawall_describe_to_pkg_config(seawall-run "Compiles GPU kernels, and runs them with no GPU"
    seawall yaml jansson pthread ${CMAKE_DL_LIBS} m)

if(SEAWALL_OPENCL)
    add_dependencies(seawall-products seawall-opencl)
    install(TARGETS seawall-opencl DESTINATION ${own_folder})
endif()

# The further arguments are for install().
function(seawall_install_links folder)
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full_folder)
    file(RELATIVE_PATH command ${full_folder} ${CMAKE_INSTALL_FULL_BINDIR}/seawall)
    string(MAKE_C_IDENTIFIER ${folder} staging)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links/${staging})
    foreach(link ${spirv_links})
        file(CREATE_LINK ${command} ${PROJECT_BINARY_DIR}/links/${staging}/${link} SYMBOLIC)
    endforeach()
    install(DIRECTORY ${PROJECT_BINARY_DIR}/links/${staging}/ DESTINATION ${folder} ${ARGN})
endfunction()

# SPIRV-Tools may be installed too, so its names go in PATH only when the user asks.
seawall_install_links(${own_folder}/bin)
seawall_install_links(${CMAKE_INSTALL_BINDIR} COMPONENT spirv-links EXCLUDE_FROM_ALL)

# The manual page and the completions are made from the command's help, so they need a command that runs here.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    return()
endif()
add_custom_target(seawall-help ALL DEPENDS help/seawall.1 help/seawall.bash help/seawall.zsh help/seawall.fish)
add_dependencies(seawall-products seawall-help)
file(GLOB help_sources packaging/help/*)
add_custom_command(OUTPUT help/seawall.1 help/seawall.bash help/seawall.zsh help/seawall.fish
    COMMAND sh ${PROJECT_SOURCE_DIR}/packaging/help/generate help ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:seawall>
    DEPENDS seawall ${help_sources} COMMENT "Making the manual page and the completions" VERBATIM)
set(share ${CMAKE_INSTALL_DATAROOTDIR})
install(FILES ${PROJECT_BINARY_DIR}/help/seawall.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/help/seawall.bash DESTINATION ${share}/bash-completion/completions RENAME seawall)
install(FILES ${PROJECT_BINARY_DIR}/help/seawall.zsh DESTINATION ${share}/zsh/site-functions RENAME _seawall)
install(FILES ${PROJECT_BINARY_DIR}/help/seawall.fish DESTINATION ${share}/fish/vendor_completions.d)
