/* texts.c - finds the texts that a report shows. A page gets passed around, so a name in debug information
 * brings a file into it only if that is plainly source code. */
#define _POSIX_C_SOURCE 200809L
#include "texts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../allocation.h"
#include "../files.h"
#include "../json.h"
#include "../messages.h"
#include "../paths.h"
#include "../source.h"
#include "seawall/spirv.h"

enum { LARGEST_SOURCE = 16 << 20 };

static const char *const source_suffixes[] = {".c",   ".cc",  ".cl",   ".comp", ".cpp", ".cu",
                                              ".cuh", ".cxx", ".glsl", ".h",    ".hip", ".hlsl",
                                              ".hpp", ".inc", ".rs",   ".slang"};

static void join_lines_of_strings(char *text)
{
    for (bool is_quoted = false, is_escaped = false; *text; text++) {
        is_quoted ^= *text == '"' && !is_escaped;
        is_escaped = *text == '\\' && !is_escaped;
        if (is_quoted && (*text == '\n' || *text == '\r'))
            *text = ' ';
    }
}

static json_t *disassembly_of(const sw_source *input)
{
    sw_context *context = new_context();
    const sw_disassemble_options options = {.size = sizeof options, .no_header = true, .no_indent = true};
    const sw_spirv_output *result;
    check_call(sw_spirv_disassemble(context, input, &options, &result), context, input);
    char *lines = copy_bytes(result->data, result->size);
    join_lines_of_strings(lines);
    json_t *text = text_as_json(lines, result->size);
    free(lines);
    sw_context_destroy(context);
    return text;
}

json_t *input_as_json(const sw_source *input)
{
    bool is_binary = input->size >= 4 && (memcmp(input->data, "\x03\x02\x23\x07", 4) == 0 ||
                                          memcmp(input->data, "\x07\x23\x02\x03", 4) == 0);
    return is_binary ? disassembly_of(input) : text_as_json(input->data, input->size);
}

static json_t *read_source_file(const settings *chosen, const char *path)
{
    bool is_source = false;
    for (size_t i = 0; i < COUNT_OF(source_suffixes); i++)
        is_source |= has_suffix(path, source_suffixes[i]);
    struct stat status;
    bytes contents;
    if (!is_source || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_SOURCE || !try_to_read_input(path, &contents))
        return NULL;
    check_not_replaced(chosen, path);
    json_t *text = text_as_json(contents.data, contents.size);
    free(contents.data);
    return text;
}

static json_t *read_beside(const settings *chosen, const char *name)
{
    char *path = path_beside(chosen->input, name);
    json_t *text = read_source_file(chosen, path);
    free(path);
    return text;
}

static const char *without_dots(const char *path)
{
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    return path;
}

const char *usual_name_of(const subject *about, const char *name)
{
    const char *own = about->chosen->untranslated.name;
    bool is_piped = !name[0] || strcmp(name, "<stdin>") == 0 || strcmp(name, "stdin") == 0;
    return own && (is_piped || strcmp(without_dots(name), without_dots(own)) == 0) ? own : name;
}

json_t *find_source_text(const subject *about, const char *name)
{
    const sw_source *own = &about->chosen->untranslated;
    if (name == own->name)
        return text_as_json(own->data, own->size);
    for (size_t i = 0; i < about->details->source_count; i++) {
        const sw_source *held = about->details->sources[i];
        if (strcmp(held->name, name) == 0)
            return text_as_json(held->data, held->size);
    }
    json_t *text = read_source_file(about->chosen, name);
    return text || own->data ? text : read_beside(about->chosen, name);
}
