/* vkscript.c - read VkScript: [require], one [compute shader], and the commands of [test].
 *
 * A buffer comes into being when a command first names its binding, and has its final size from the start. */
#include "amber/reader.h"
#include "base/map.h"

typedef struct parser {
    sw_amber_reader *reader;
    sw_script *script;
    sw_amber_pipeline common; /* the bindings and push constants, which all pipelines share */
    const char *entry_point;  /* for the next dispatch, if it has changed */
    sw_map buffers;           /* by set and binding, from 1 */
    sw_ids elements;          /* by buffer: how many the script asked for */
    sw_amber_tolerances tolerances;
} parser;

static bool at_section(const sw_amber_reader *reader)
{
    return reader->next == reader->end || (reader->next == reader->line_start && *reader->next == '[');
}

static bool next_in_section(sw_amber_reader *reader)
{
    return sw_amber_next_statement(reader) && !at_section(reader);
}

static sw_string take_section(sw_amber_reader *reader)
{
    const char *start = reader->next;
    while (!at_section(reader))
        sw_amber_take_line(reader);
    return (sw_string){start, (size_t)(reader->next - start)};
}

static void read_requirements(sw_amber_reader *reader)
{
    static const char *const settings[] = {"framebuffer", "depthstencil", "fbsize", "fence_timeout", NULL};
    while (next_in_section(reader)) {
        if (sw_amber_accept_any(reader, settings) >= 0) {
            sw_amber_take_line(reader);
            continue;
        }
        sw_amber_read_requirement(reader);
        sw_amber_end_statement(reader);
    }
}

static void read_shader(sw_amber_reader *reader, const char *heading, sw_amber_notation notation)
{
    if (reader->script->shaders.count > 0)
        SW_AMBER_FAIL(reader, "this is the script's second compute shader, but it may have only one");
    sw_script_shader info = {
        .name = "compute", .environment = reader->options.environment, .first_line = reader->line};
    sw_string code = take_section(reader);
    info.code = (sw_source){reader->script->name, code.text, code.length};
    sw_amber_add_shader(reader, (sw_amber_shader){info, {heading, (size_t)(reader->next - heading)}},
                        notation);
}

static uint32_t add_buffer(parser *self, const char *name)
{
    SW_PUSH(self->reader->arena, &self->script->buffers, (sw_amber_buffer){.name = name});
    SW_PUSH(self->reader->arena, &self->elements, 0);
    return self->script->buffers.count - 1;
}

typedef enum use { STORAGE, UNIFORM, PROBE } use;

/* Reads "3" or "1:3". */
static uint32_t read_buffer(parser *self, use how)
{
    sw_amber_reader *reader = self->reader;
    uint32_t set = 0, binding = sw_amber_count(reader, "a binding");
    sw_place place = reader->place;
    if (sw_amber_accept(reader, ":")) {
        set = binding;
        binding = sw_amber_count(reader, "a binding");
    }
    uint32_t *number = sw_map_slot(&self->buffers, sw_pair_key(set, binding));
    if (*number)
        return *number - 1;
    if (how == PROBE)
        sw_fail(reader->context, SW_INVALID_INPUT, place, "there is no buffer at %u:%u", set, binding);
    sw_buffer name = {.arena = reader->arena};
    sw_print(&name, "%u:%u", set, binding);
    uint32_t buffer = add_buffer(self, sw_buffer_text(&name));
    SW_PUSH(reader->arena, &self->common.bindings,
            (sw_amber_binding){set, binding, 0, buffer, 0, UINT64_MAX, how == UNIFORM, place});
    *number = buffer + 1;
    return buffer;
}

static sw_amber_format read_type(sw_amber_reader *reader, bool std140)
{
    sw_amber_format format;
    sw_string name = sw_amber_peek(reader);
    if (!sw_amber_glsl_type(name, std140, &format))
        sw_amber_fail_expecting(reader, "a type such as uint or vec4");
    reader->next += name.length;
    return format;
}

/* A buffer's first type gives the size of its elements. */
static void add_command(parser *self, sw_amber_command command)
{
    sw_amber_buffer *buffer = &self->script->buffers.items[command.buffer];
    if (buffer->format.kind == SW_SPIRV_NO_NUMBER)
        buffer->format = command.format;
    sw_amber_read_values(self->reader, command.format, &command.values);
    if (command.action == SW_AMBER_WRITE)
        sw_amber_grow_buffer(self->reader, buffer,
                             command.offset + sw_amber_extent(command.format, command.values.count));
    SW_PUSH(self->reader->arena, &self->script->commands, command);
}

static void read_write(parser *self, uint32_t buffer, bool std140)
{
    sw_amber_command command = {.action = SW_AMBER_WRITE, .place = {self->reader->line, 0}, .buffer = buffer};
    command.format = read_type(self->reader, std140);
    command.offset = sw_amber_count(self->reader, "an offset in bytes");
    add_command(self, command);
}

static void read_storage(parser *self)
{
    uint32_t buffer = read_buffer(self, STORAGE);
    if (sw_amber_accept(self->reader, "subdata"))
        read_write(self, buffer, false);
    else
        self->elements.items[buffer] = sw_amber_count(self->reader, "a size or subdata");
}

static void read_uniform(parser *self)
{
    if (sw_amber_accept(self->reader, "ubo")) {
        read_write(self, read_buffer(self, UNIFORM), true);
        return;
    }
    if (self->common.push_constants == SW_AMBER_NONE)
        self->common.push_constants = add_buffer(self, "push constants");
    read_write(self, self->common.push_constants, false);
}

static void read_probe(parser *self)
{
    static const char *const comparisons[] = {"==", "!=", "<", "<=", ">", ">=", "~=", NULL};
    sw_amber_reader *reader = self->reader;
    sw_amber_command command = {
        .action = SW_AMBER_EXPECT_VALUES, .place = {reader->line, 0}, .tolerances = self->tolerances};
    if (!sw_amber_accept(reader, "ssbo"))
        SW_AMBER_REFUSE(reader, "probing pixels is not supported");
    command.format = read_type(reader, false);
    command.buffer = read_buffer(self, PROBE);
    command.offset = sw_amber_count(reader, "an offset in bytes");
    int comparison = sw_amber_accept_any(reader, comparisons);
    if (comparison < 0)
        sw_amber_fail_expecting(reader, "one of == != < <= > >= ~=");
    command.comparison = (sw_amber_comparison)comparison;
    add_command(self, command);
}

static void read_compute(parser *self)
{
    sw_amber_reader *reader = self->reader;
    sw_script *script = self->script;
    if (sw_amber_accept(reader, "entrypoint")) {
        self->entry_point = sw_amber_name(reader, "an entry point's name");
        return;
    }
    if (self->entry_point)
        SW_PUSH(reader->arena, &script->pipelines,
                (sw_amber_pipeline){.place = {reader->line, 0}, .entry_point = self->entry_point});
    self->entry_point = NULL;
    SW_PUSH(reader->arena, &script->commands, sw_amber_read_dispatch(reader, script->pipelines.count - 1));
}

static void read_commands(parser *self)
{
    sw_amber_reader *reader = self->reader;
    for (; next_in_section(reader); sw_amber_end_statement(reader)) {
        if (sw_amber_accept(reader, "ssbo"))
            read_storage(self);
        else if (sw_amber_accept(reader, "uniform"))
            read_uniform(self);
        else if (sw_amber_accept(reader, "probe"))
            read_probe(self);
        else if (sw_amber_accept(reader, "compute"))
            read_compute(self);
        else if (sw_amber_accept(reader, "tolerance"))
            self->tolerances = sw_amber_read_tolerances(reader);
        else if (sw_amber_accept_any(reader, (const char *const[]){"draw", "clear", "relative", NULL}) >= 0)
            SW_AMBER_REFUSE(reader, "drawing is not supported");
        else
            sw_amber_fail_expecting(reader, "ssbo, uniform, compute, probe or tolerance");
    }
}

static void read_section(parser *self)
{
    static const char *const graphics[] = {"[vertex",       "[fragment", "[geometry",
                                           "[tessellation", "[indices]", NULL};
    sw_amber_reader *reader = self->reader;
    sw_place place = reader->place;
    if (sw_amber_accept_any(reader, graphics) >= 0)
        SW_AMBER_REFUSE(reader, "the graphics stages are not supported");
    sw_string line = sw_amber_take_line(reader);
    const char *closing = memchr(line.text, ']', line.length);
    sw_string heading = {line.text, closing ? (size_t)(closing + 1 - line.text) : 0};
    if (sw_string_is(heading, "[require]"))
        read_requirements(reader);
    else if (sw_string_is(heading, "[test]"))
        read_commands(self);
    else if (sw_string_is(heading, "[comment]"))
        take_section(reader);
    else if (sw_string_is(heading, "[compute shader]"))
        read_shader(reader, line.text, SW_AMBER_GLSL);
    else if (sw_string_is(heading, "[compute shader spirv]"))
        read_shader(reader, line.text, SW_AMBER_ASSEMBLY);
    else if (sw_string_is(heading, "[compute shader spirv hex]"))
        read_shader(reader, line.text, SW_AMBER_HEXADECIMAL);
    else
        sw_fail(
            reader->context, SW_INVALID_INPUT, place,
            "expected a VkScript section such as [compute shader] or [test], or #!amber on the first line");
}

static void finish(parser *self)
{
    sw_script *script = self->script;
    self->reader->place = SW_NOWHERE;
    for (uint32_t i = 0; i < self->elements.count; i++) {
        sw_amber_buffer *buffer = &script->buffers.items[i];
        uint64_t each = SW_MAX(sw_amber_element_bytes(buffer->format), 1);
        sw_amber_grow_buffer(self->reader, buffer, self->elements.items[i] * each);
    }
    SW_EACH (pipeline, &script->pipelines) {
        if (script->shaders.count == 0)
            sw_fail(self->reader->context, SW_INVALID_INPUT, pipeline->place,
                    "there is no [compute shader] to run");
        pipeline->bindings = self->common.bindings;
        pipeline->push_constants = self->common.push_constants;
    }
}

void sw_read_vkscript(sw_amber_reader *reader)
{
    parser self = {.reader = reader,
                   .script = reader->script,
                   .common = {.push_constants = SW_AMBER_NONE},
                   .entry_point = "main",
                   .buffers = {.arena = &reader->context->scratch}};
    while (sw_amber_next_statement(reader))
        read_section(&self);
    finish(&self);
}
