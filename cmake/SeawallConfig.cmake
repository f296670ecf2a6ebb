# What find_package(Seawall) reads. The components are the targets' names: core, run, core-shared, run-shared, seawall.

# The prefix is worked out from this folder, and where /lib is a link to /usr/lib it may have been found as either.
get_filename_component(Seawall_real_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${Seawall_real_folder}/SeawallTargets.cmake")
include("${Seawall_real_folder}/SeawallKernels.cmake")

foreach(Seawall_component IN LISTS Seawall_FIND_COMPONENTS)
    if(TARGET Seawall::${Seawall_component})
        set(Seawall_${Seawall_component}_FOUND TRUE)
    elseif(Seawall_FIND_REQUIRED_${Seawall_component})
        set(Seawall_FOUND FALSE)
        set(Seawall_NOT_FOUND_MESSAGE "this installation has no Seawall::${Seawall_component}")
    endif()
endforeach()
