# CPack runs this on the files that it is about to pack.
set(share "${CPACK_TEMPORARY_INSTALL_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
set(doc "${share}/doc/seawall")

# These libraries are linked into the command, and their licences ask that their notices go with it.
foreach(library jansson yaml msgpack)
    if(EXISTS /usr/share/doc/lib${library}-dev/copyright)
        file(COPY_FILE /usr/share/doc/lib${library}-dev/copyright "${doc}/LICENSE.${library}")
    else()
        message(WARNING "the notice of ${library} was not found: add it before you pass this package on")
    endif()
endforeach()

if(CPACK_GENERATOR STREQUAL DEB) # Debian's own places and forms
    file(COPY_FILE "${doc}/LICENSE" "${doc}/copyright")
    if(EXISTS "${share}/man")
        file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
        execute_process(COMMAND gzip -9n "${share}/man/man1/seawall.1" COMMAND_ERROR_IS_FATAL ANY)
    endif()
endif()
