# seawall_add_kernels(NAME GPUS gpu... SOURCES file... [DEFINITIONS name=value...] [INCLUDE_DIRECTORIES folder...]
#                     [OPTIONS word...] [OUTPUT_DIRECTORY folder] [OUTPUTS variable])
#
# Adds the target NAME, which compiles each source for each GPU into OUTPUT_DIRECTORY/GPU/FILE.o. docs/install.md
# says more.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(seawall_add_kernels name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "OUTPUT_DIRECTORY;OUTPUTS"
        "GPUS;SOURCES;DEFINITIONS;INCLUDE_DIRECTORIES;OPTIONS")
    if(NOT given_GPUS OR NOT given_SOURCES OR DEFINED given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "write seawall_add_kernels(${name} GPUS gpu... SOURCES file...)")
    endif()
    if(SEAWALL_COMMAND)
        set(command "${SEAWALL_COMMAND}")
    elseif(TARGET Seawall::seawall)
        set(command $<TARGET_FILE:Seawall::seawall>)
    else()
        message(FATAL_ERROR "seawall_add_kernels needs the command: turn SEAWALL_RUN on, or set SEAWALL_COMMAND to its path")
    endif()
    if(NOT DEFINED given_OUTPUT_DIRECTORY)
        set(given_OUTPUT_DIRECTORY ${name})
    endif()
    cmake_path(ABSOLUTE_PATH given_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)

    list(TRANSFORM given_DEFINITIONS PREPEND -D OUTPUT_VARIABLE preprocessing)
    foreach(folder IN LISTS given_INCLUDE_DIRECTORIES)
        cmake_path(ABSOLUTE_PATH folder NORMALIZE)
        list(APPEND preprocessing "-I${folder}")
    endforeach()

    set(outputs "")
    foreach(source IN LISTS given_SOURCES)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        cmake_path(GET source FILENAME file)
        set(options ${given_OPTIONS})
        if(NOT file MATCHES "\\.(ll|spv|spvasm)$") # these have no preprocessor
            list(APPEND options ${preprocessing})
        endif()
        foreach(gpu IN LISTS given_GPUS)
            cmake_path(APPEND given_OUTPUT_DIRECTORY ${gpu} OUTPUT_VARIABLE folder)
            set(output "${folder}/${file}.o")
            if(output IN_LIST outputs)
                message(FATAL_ERROR "two sources of ${name} would be compiled into ${output}")
            endif()
            list(APPEND outputs "${output}")
            add_custom_command(OUTPUT "${output}"
                COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
                COMMAND "${command}" compile "${source}" -t ${gpu} ${options} -o "${output}" --depfile "${output}.d"
                DEPENDS "${source}" "${command}" DEPFILE "${output}.d" COMMENT "Compiling ${file} for ${gpu}" VERBATIM)
        endforeach()
    endforeach()
    add_custom_target(${name} ALL DEPENDS ${outputs})
    if(given_OUTPUTS)
        set(${given_OUTPUTS} "${outputs}" PARENT_SCOPE)
    endif()
endfunction()

cmake_policy(POP)
