/* script_file.c - read a script and the files beside it, and start glslang on its shaders. */
#include "script_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"
#include "messages.h"
#include "paths.h"
#include "seawall/host.h"

typedef struct neighbours {
    const char *script_path;
    char *path; /* of the latest that was read */
    bytes contents;
    word_list *names; /* of all that were read */
} neighbours;

static void forget(neighbours *self)
{
    free(self->path);
    free(self->contents.data);
    self->contents.data = NULL;
}

bool try_to_read_named_file(const script_file *self, const char *name, bytes *contents)
{
    char *path = path_beside(self->source.name, name);
    bool is_read = try_to_read_file(path, contents);
    free(path);
    return is_read;
}

static bool read_neighbour(void *user, const char *name, sw_source *contents)
{
    neighbours *self = user;
    forget(self);
    self->path = path_beside(self->script_path, name);
    bytes found;
    if (!try_to_read_file(self->path, &found))
        return false;
    self->contents = found;
    append_word(self->names, copy_bytes(name, strlen(name)));
    *contents = (sw_source){self->path, found.data, found.size};
    return true;
}

/* glslang counted lines from the shader's start. */
static void print_messages(const sw_script_shader *shader, const char *messages)
{
    const char *name = shader->code.name;
    while (*messages) {
        const char *rest = messages + strlen(name) + 1;
        uint64_t line;
        if (strncmp(messages, name, strlen(name)) == 0 && rest[-1] == ':' && read_count(&rest, &line)) {
            fprintf(stderr, "%s:%" PRIu64, name, line + shader->first_line - 1);
            messages = rest;
        }
        size_t length = strcspn(messages, "\n");
        fprintf(stderr, "%.*s\n", (int)length, messages);
        messages += length + (messages[length] == '\n');
    }
}

static sw_status make_module(const sw_script_shader *shader, sw_source *module)
{
    static const char *const hlsl_flags[] = {"-D", "-e", "main"};
    if (shader->language == SW_SHADER_SPIRV) {
        *module =
            (sw_source){shader->name, copy_bytes(shader->code.data, shader->code.size), shader->code.size};
        return SW_OK;
    }
    sw_translate_options options = {.size = sizeof options,
                                    .language = SW_LANGUAGE_GLSL,
                                    .target = shader->environment,
                                    .flags = hlsl_flags,
                                    .flag_count =
                                        shader->language == SW_SHADER_HLSL ? COUNT_OF(hlsl_flags) : 0};
    sw_translation *made;
    sw_status status = sw_translate(&shader->code, &options, &made);
    or_out_of_memory(made);
    if (status == SW_OK)
        *module = (sw_source){shader->name, copy_bytes(made->data, made->size), made->size};
    else
        print_messages(shader, made->messages);
    sw_translation_destroy(made);
    return status;
}

sw_status open_script(script_file *self, sw_context *context, const char *path, const char *environment)
{
    bytes contents;
    *self = (script_file){.source.name = name_of_input(path)};
    if (!try_to_read_input(path, &contents)) {
        int error = errno;
        complain(path, "cannot read the file: %s", why_unreadable(error));
        return error == EFBIG ? SW_UNSUPPORTED : SW_INVALID_INPUT;
    }
    self->source.data = contents.data;
    self->source.size = contents.size;
    neighbours files = {.script_path = path, .names = &self->named_files};
    sw_script_read_options options = {sizeof options, environment, read_neighbour, &files};
    sw_status status = sw_script_read(context, &self->source, &options, &self->script);
    forget(&files);
    print_diagnostics(context, &self->source);
    while (status == SW_OK && sw_script_shader_at(self->script, self->shader_count))
        self->shader_count++;
    self->modules = allocate_zeroed(self->shader_count, sizeof(sw_source));
    for (size_t i = 0; i < self->shader_count && status == SW_OK; i++)
        status = make_module(sw_script_shader_at(self->script, i), &self->modules[i]);
    return status;
}

void close_script(script_file *self)
{
    for (size_t i = 0; i < self->shader_count; i++)
        free((void *)self->modules[i].data);
    free(self->modules);
    for (size_t i = 0; i < self->named_files.count; i++)
        free((void *)self->named_files.words[i]);
    free(self->named_files.words);
    sw_script_destroy(self->script);
    free((void *)self->source.data);
}
