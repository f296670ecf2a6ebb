/* source.c - reads the input, by way of glslang or clang if it is in a source language. */
#define _POSIX_C_SOURCE 200809L
#include "source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "allocation.h"
#include "encoding.h"
#include "files.h"
#include "messages.h"
#include "outputs.h"
#include "paths.h"
#include "seawall/host.h"
#include "words.h"

void check_not_replaced(const settings *chosen, const char *path)
{
    const char *const outputs[] = {chosen->output, chosen->statistics, chosen->dependency_file};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        check_differs(outputs[i], path);
    for (size_t i = 0; i < chosen->saves.count; i++)
        check_differs(strchr(chosen->saves.words[i], '=') + 1, path);
}

static bool writes_files(const settings *chosen)
{
    return chosen->output || chosen->statistics || chosen->saves.count > 0;
}

/* By another program, to which a pipe would give nothing, and whose standard input is not ours. */
static bool can_be_read_again(const char *path)
{
    struct stat status;
    return !is_standard_stream(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           !stands_for_stream(path, STDIN_FILENO);
}

/* For their standard input both compilers search the current folder first, whatever they are told. */
static void check_not_hidden(const char *input, const char *header)
{
    char *meant = path_beside(input, header);
    if (access(meant, F_OK) == 0 && !are_one_file(meant, header))
        fail(EXIT_INVALID, input,
             "`%s` would be included in place of `%s`, because this file has a byte-order mark: save it as "
             "UTF-8 "
             "without one",
             header, meant);
    free(meant);
}

/* Neither compiler reads UTF-16, so they get decoded text on their standard input, and its folder to search.
 */
static sw_source translate(settings *chosen, sw_language language, const sw_source *source, bool is_plain)
{
    char search[FILENAME_MAX];
    snprintf(search, sizeof search, "-I%.*s.", (int)(file_name_of(chosen->input) - chosen->input),
             chosen->input);
    word_list flags = {0};
    if (!is_plain)
        append_word(&flags, search);
    for (size_t i = 0; i < chosen->source_flags.count; i++)
        append_word(&flags, chosen->source_flags.words[i]);
    const sw_compile_options *compile = &chosen->compile;
    const sw_translate_options options = {
        .size = sizeof options,
        .language = language,
        .is_file = is_plain && can_be_read_again(chosen->input),
        .target = language == SW_LANGUAGE_GLSL ? chosen->environment : compile->target,
        .flags = flags.words,
        .subgroup_size = compile->subgroup_size,
        .flag_count = flags.count,
        .keeps_accesses = compile->robustness != SW_ROBUST_NONE || compile->sanitize,
        .debug_information = compile->sanitize || chosen->instruments || compile->details,
        .lists_includes = writes_files(chosen) || !is_plain};
    sw_status status = sw_translate(source, &options, &chosen->translation);
    free(flags.words);
    const sw_translation *made = or_out_of_memory(chosen->translation);
    fputs(made->messages, stderr);
    if (status != SW_OK)
        leave(exit_status_of(status));
    for (size_t i = 0; i < made->include_count; i++) {
        check_not_replaced(chosen, made->includes[i]);
        if (!is_plain)
            check_not_hidden(chosen->input, made->includes[i]);
    }

    /* Seawall's own messages give places in the translation, so they must not pass for the source's. */
    static char name[FILENAME_MAX];
    snprintf(name, sizeof name, "%s (as %s)", source->name,
             language == SW_LANGUAGE_GLSL ? "SPIR-V" : "LLVM IR");
    return (sw_source){name, copy_bytes(made->data, made->size), made->size};
}

static sw_language language_of(const settings *chosen)
{
    return chosen->language ? chosen->language : sw_language_of_path(chosen->input);
}

static void complete_settings(settings *chosen, const sw_source *source)
{
    if (language_of(chosen) == SW_LANGUAGE_NONE) {
        if (chosen->source_flags.count > 0)
            fail(EXIT_USAGE, NULL,
                 "`%s` is for a source in GLSL, OpenCL C or HIP; if `%s` is one, say which with -x",
                 chosen->source_flags.words[0], source->name);
        chosen->compile.environment = chosen->environment;
    }
    if (sw_libclc_open(source, &chosen->library)) {
        check_not_replaced(chosen, chosen->library.name);
        chosen->compile.library = &chosen->library;
    }
}

sw_source read_source(settings *chosen)
{
    const char *path = chosen->input;
    bytes contents;
    if (!try_to_read_file(path, &contents))
        fail_to_read(path);
    bool is_plain = !has_byte_order_mark(contents);
    decode_text(&contents);
    sw_source source = {name_of_input(path), contents.data, contents.size};
    if (language_of(chosen) != SW_LANGUAGE_NONE) {
        chosen->untranslated = source;
        source = translate(chosen, language_of(chosen), &source, is_plain);
    }
    complete_settings(chosen, &source);
    return source;
}

void open_source(workspace *work, settings *chosen)
{
    if (language_of(chosen) == SW_LANGUAGE_NONE) {
        open_workspace(work, chosen->input);
        complete_settings(chosen, &work->source);
    } else {
        *work = (workspace){.source = read_source(chosen), .context = new_context()};
    }
}

const sw_compiled *compile_source(sw_context *context, const settings *chosen, const sw_source *source)
{
    const sw_compiled *compiled = NULL;
    sw_status status = sw_compile(context, source, &chosen->compile, &compiled);
    print_compiler_log(compiled);
    check_call(status, context, source);
    check_budget(&chosen->allowed, compiled, chosen->translation ? chosen->untranslated.name : source->name);
    return compiled;
}
