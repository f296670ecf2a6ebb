/* source.c - reads the input, by way of glslang or clang if it is in a source language. */
#include "source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "messages.h"
#include "seawall/host.h"

static sw_source translate(settings *chosen, sw_language language, const sw_source *source)
{
    const sw_compile_options *compile = &chosen->compile;
    const sw_translate_options options = {
        .size = sizeof options,
        .language = language,
        .is_file = strcmp(chosen->input, "-") != 0,
        .target = language == SW_LANGUAGE_GLSL ? chosen->environment : compile->target,
        .flags = chosen->source_flags.words,
        .subgroup_size = compile->subgroup_size,
        .flag_count = chosen->source_flags.count,
        .keeps_accesses = compile->robustness != SW_ROBUST_NONE || compile->sanitize,
        .debug_information = compile->sanitize || chosen->instruments,
        .lists_includes = chosen->dependency_file != NULL};
    sw_status status = sw_translate(source, &options, &chosen->translation);
    const sw_translation *made = or_out_of_memory(chosen->translation);
    fputs(made->messages, stderr);
    if (status != SW_OK)
        leave(exit_status_of(status));

    /* Seawall's own messages give places in the translation, so they must not pass for the source's. */
    static char name[FILENAME_MAX];
    snprintf(name, sizeof name, "%s (as %s)", source->name,
             language == SW_LANGUAGE_GLSL ? "SPIR-V" : "LLVM IR");
    return (sw_source){name, copy_bytes(made->data, made->size), made->size};
}

sw_source read_source(settings *chosen)
{
    const char *path = chosen->input;
    bytes contents = read_file(path);
    sw_source source = {strcmp(path, "-") == 0 ? "<stdin>" : path, contents.data, contents.size};
    sw_language language = chosen->language ? chosen->language : sw_language_of_path(path);
    if (language != SW_LANGUAGE_NONE) {
        source = translate(chosen, language, &source);
        free(contents.data);
    } else if (chosen->source_flags.count > 0) {
        fail(EXIT_USAGE, NULL,
             "`%s` is for a source in GLSL, OpenCL C or HIP; if `%s` is one, say which with -x",
             chosen->source_flags.words[0], source.name);
    } else {
        chosen->compile.environment = chosen->environment;
    }
    if (sw_libclc_open(&source, &chosen->library))
        chosen->compile.library = &chosen->library;
    return source;
}
