# readers_replay tries files on a reader. readers_fuzzer is the same with libFuzzer, for `make fuzz`.
add_library(readers_command STATIC $<TARGET_OBJECTS:seawall>) # an archive, so that its main is left out
add_library(readers OBJECT command.c library.c trial.c)
target_include_directories(readers PUBLIC ${PROJECT_SOURCE_DIR}/src PRIVATE ..)
target_include_directories(readers SYSTEM PRIVATE ${jansson_INCLUDE_DIRS})
target_link_libraries(readers PUBLIC readers_command seawall-run ${SEAWALL_JANSSON})
target_link_options(readers INTERFACE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=_Exit,--wrap=exit)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_executable(readers_replay replay.c)
target_link_libraries(readers_replay PRIVATE readers)

# Every build compiles the fuzzer's own part, though few can link it.
add_library(readers_mutator OBJECT fuzzer.c)
target_link_libraries(readers_mutator PRIVATE readers)
if(SEAWALL_SANITIZE MATCHES fuzzer)
    # Tracing comparisons would slow the compiler severalfold, and its readers have dictionaries.
    target_compile_options(seawall-core PRIVATE -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth)
    add_executable(readers_fuzzer $<TARGET_OBJECTS:readers_mutator>)
    target_link_libraries(readers_fuzzer PRIVATE readers)
    target_link_options(readers_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
