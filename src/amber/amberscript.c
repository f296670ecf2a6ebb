/* amberscript.c - read AmberScript: its shaders, buffers and commands. */
#include "amber/amberscript.h"

#include "base/encoding.h"
#include "spirv/environment.h"

const char *sw_amber_define(sw_amber_parser *self, sw_amber_names *known)
{
    const char *name = sw_amber_name(self->reader, "a name");
    uint32_t *number = sw_name_map_slot(&known->numbers, sw_string_of(name));
    if (*number)
        SW_AMBER_FAIL(self->reader, "there is already a %s named `%s`", known->kind, name);
    *number = known->numbers.count;
    return name;
}

uint32_t sw_amber_find(sw_amber_parser *self, const sw_amber_names *known)
{
    sw_string name = sw_amber_word(self->reader, "a name");
    uint32_t number = sw_name_map_get(&known->numbers, name);
    if (!number)
        SW_AMBER_FAIL(self->reader, "there is no %s named `%.*s`", known->kind, SW_STRING_ARGS(name));
    return number - 1;
}

void sw_amber_refuse_any(sw_amber_reader *reader, const char *const *keywords)
{
    int found = sw_amber_accept_any(reader, keywords);
    if (found >= 0)
        SW_AMBER_REFUSE(reader, "`%s` is not supported: a script may use only compute shaders and buffers",
                        keywords[found]);
}

bool sw_amber_next_in_block(sw_amber_reader *reader)
{
    if (!sw_amber_next_statement(reader))
        sw_amber_fail_expecting(reader, "END");
    return !sw_amber_accept(reader, "END");
}

static sw_source read_file(sw_amber_reader *reader)
{
    const char *path = sw_amber_name(reader, "a file's name");
    sw_source file = {0};
    if (!reader->options.read_file || !reader->options.read_file(reader->options.user, path, &file))
        SW_AMBER_FAIL(reader, "cannot read the file `%s`", path);
    return (sw_source){file.name ? sw_copy_string(reader->arena, sw_string_of(file.name)) : path,
                       sw_copy_string(reader->arena, (sw_string){file.data, file.size}), file.size};
}

/* Shaders */

/* The lines after this statement, up to one that starts with END. */
static void read_text(sw_amber_reader *reader, sw_script_shader *into)
{
    sw_place opening = {reader->line, 0};
    sw_amber_end_statement(reader);
    const char *start = reader->next, *stop = start;
    into->first_line = reader->line;
    for (; !sw_amber_accept(reader, "END"); stop = reader->next)
        if (sw_amber_take_line(reader).length == 0)
            sw_fail(reader->context, SW_INVALID_INPUT, opening, "this text has no END");
    into->code = (sw_source){reader->script->name, start, (size_t)(stop - start)};
}

static void read_virtual_file(sw_amber_parser *self)
{
    sw_script_shader text = {.name = sw_amber_define(self, &self->virtual_files)};
    read_text(self->reader, &text);
    SW_PUSH(self->reader->arena, &self->texts, text);
}

static void read_shader(sw_amber_parser *self)
{
    static const char *const other_stages[] = {"vertex",
                                               "fragment",
                                               "geometry",
                                               "tessellation_evaluation",
                                               "tessellation_control",
                                               "ray_generation",
                                               "any_hit",
                                               "closest_hit",
                                               "miss",
                                               "intersection",
                                               "callable",
                                               "task",
                                               "mesh",
                                               NULL};
    static const char *const notations[] = {"GLSL", "HLSL", "SPIRV-ASM", "SPIRV-HEX", "SPIRV-BIN", NULL};
    sw_amber_reader *reader = self->reader;
    const char *start = reader->next - strlen("SHADER");
    sw_amber_refuse_any(reader, other_stages);
    if (!sw_amber_accept(reader, "multi"))
        sw_amber_expect(reader, "compute");
    sw_script_shader info = {.name = sw_amber_define(self, &self->shaders),
                             .environment = reader->options.environment,
                             .first_line = 1};
    if (sw_amber_accept(reader, "OPENCL-C"))
        SW_AMBER_REFUSE(reader, "OpenCL C in a script is not supported");
    int notation = sw_amber_accept_any(reader, notations);
    if (notation < 0)
        sw_amber_fail_expecting(reader, "GLSL, HLSL, SPIRV-ASM, SPIRV-HEX or SPIRV-BIN");
    if (sw_amber_accept(reader, "TARGET_ENV")) {
        info.environment = sw_amber_name(reader, "a target environment");
        if (!sw_spirv_find_environment(info.environment))
            SW_AMBER_FAIL(reader, "there is no target environment named `%s`", info.environment);
    }
    if (sw_amber_accept(reader, "FILE")) {
        info.code = read_file(reader);
    } else if (sw_amber_accept(reader, "VIRTUAL_FILE")) {
        uint32_t number = sw_amber_find(self, &self->virtual_files);
        info.code = self->texts.items[number].code;
        info.first_line = self->texts.items[number].first_line;
    } else {
        read_text(reader, &info);
    }
    sw_amber_add_shader(reader, (sw_amber_shader){info, {start, (size_t)(reader->next - start)}},
                        (sw_amber_notation)notation);
}

/* Buffers */

static void set_values(sw_amber_reader *reader, sw_amber_buffer *buffer, const sw_amber_values *values)
{
    sw_amber_grow_buffer(reader, buffer, sw_amber_extent(buffer->format, values->count));
    sw_amber_store_all(buffer->format, buffer->initial.items, values);
}

static void read_data(sw_amber_reader *reader, sw_amber_buffer *buffer)
{
    sw_amber_values values = {0};
    while (sw_amber_next_in_block(reader))
        SW_PUSH(&reader->context->scratch, &values, sw_amber_value(reader, buffer->format));
    set_values(reader, buffer, &values);
}

static void read_data_file(sw_amber_reader *reader, sw_amber_buffer *buffer)
{
    sw_amber_refuse_any(reader, (const char *const[]){"PNG", NULL});
    bool is_text = sw_amber_accept(reader, "TEXT");
    if (!is_text)
        sw_amber_accept(reader, "BINARY");
    sw_source file = read_file(reader);
    if (!is_text) {
        sw_amber_grow_buffer(reader, buffer, file.size);
        if (file.size > 0)
            memcpy(buffer->initial.items, file.data, file.size);
        return;
    }
    sw_amber_reader inner = *reader;
    sw_amber_values values = {0};
    sw_set_source_name(reader->context, file.name);
    sw_amber_start_reading(&inner, sw_check_encoding(reader->context, (sw_string){file.data, file.size}));
    while (sw_amber_next_statement(&inner))
        SW_PUSH(&reader->context->scratch, &values, sw_amber_value(&inner, buffer->format));
    sw_set_source_name(reader->context, reader->script->name);
    set_values(reader, buffer, &values);
}

static void read_series(sw_amber_reader *reader, sw_amber_buffer *buffer, uint64_t elements, bool has_step)
{
    sw_amber_format format = buffer->format, exact = format.kind == SW_SPIRV_FLOAT ? SW_AMBER_DOUBLE : format;
    uint64_t value = sw_amber_value(reader, exact), step = 0;
    if (has_step) {
        sw_amber_expect(reader, "INC_BY");
        step = sw_amber_value(reader, exact);
    }
    uint64_t count = has_step || value != 0 ? elements * sw_amber_element_numbers(format) : 0;
    for (uint64_t i = 0; i < count; i++) {
        sw_amber_store(format, buffer->initial.items + sw_amber_offset(format, i), value);
        if (format.kind != SW_SPIRV_FLOAT)
            value += step;
        else if (has_step)
            value = sw_amber_from_double(sw_amber_as_double(exact, value) + sw_amber_as_double(exact, step));
    }
}

static void read_initialiser(sw_amber_reader *reader, sw_amber_buffer *buffer)
{
    uint64_t elements;
    if (sw_amber_accept(reader, "DATA")) {
        read_data(reader, buffer);
        return;
    }
    if (sw_amber_accept(reader, "SIZE")) {
        elements = sw_amber_count(reader, "a number of elements");
    } else if (sw_amber_accept(reader, "WIDTH")) {
        elements = sw_amber_count(reader, "a width");
        sw_amber_expect(reader, "HEIGHT");
        elements *= sw_amber_count(reader, "a height");
    } else {
        sw_amber_fail_expecting(reader, "DATA or SIZE");
    }
    sw_amber_grow_buffer(reader, buffer,
                         SW_MIN(elements, UINT32_MAX) * sw_amber_element_bytes(buffer->format));
    if (sw_amber_accept(reader, "FILL"))
        read_series(reader, buffer, elements, false);
    else if (sw_amber_accept(reader, "SERIES_FROM"))
        read_series(reader, buffer, elements, true);
    else if (sw_amber_accept(reader, "FILE"))
        read_data_file(reader, buffer);
    else
        sw_amber_fail_expecting(reader, "FILL, SERIES_FROM or FILE");
}

static void read_buffer(sw_amber_parser *self)
{
    sw_amber_reader *reader = self->reader;
    sw_amber_buffer buffer = {.name = sw_amber_define(self, &self->buffers)};
    sw_amber_refuse_any(reader, (const char *const[]){"FORMAT", NULL});
    sw_amber_expect(reader, "DATA_TYPE");
    sw_string type = sw_amber_peek(reader);
    if (!sw_amber_data_type(type, false, &buffer.format))
        sw_amber_fail_expecting(reader, "a type such as uint32 or vec4<float>");
    reader->next += type.length;
    if (!sw_amber_accept(reader, "STD430") && sw_amber_accept(reader, "STD140"))
        sw_amber_data_type(type, true, &buffer.format);
    read_initialiser(reader, &buffer);
    SW_PUSH(reader->arena, &self->script->buffers, buffer);
}

/* Commands */

static void read_expected_values(sw_amber_reader *reader, sw_amber_command *command)
{
    static const char *const comparisons[] = {"EQ", "NE", "LT", "LE", "GT", "GE", NULL};
    command->action = SW_AMBER_EXPECT_VALUES;
    command->offset = sw_amber_count(reader, "an offset in bytes");
    if (sw_amber_at_number(reader))
        SW_AMBER_REFUSE(reader, "expectations on a rectangle of pixels are not supported");
    if (sw_amber_accept(reader, "TOLERANCE")) {
        command->tolerances = sw_amber_read_tolerances(reader);
        sw_amber_expect(reader, "EQ");
        command->comparison = SW_AMBER_NEAR;
    } else {
        int comparison = sw_amber_accept_any(reader, comparisons);
        if (comparison < 0)
            sw_amber_fail_expecting(reader, "EQ, NE, LT, LE, GT, GE or TOLERANCE");
        command->comparison = (sw_amber_comparison)comparison;
    }
    sw_amber_read_values(reader, command->format, &command->values);
}

static void check_alike(sw_amber_parser *self, const sw_amber_command *command)
{
    const sw_amber_buffer *one = &self->script->buffers.items[command->buffer];
    const sw_amber_buffer *other = &self->script->buffers.items[command->other];
    if (one->initial.count != other->initial.count)
        SW_AMBER_FAIL(self->reader, "buffer `%s` has %u bytes, but `%s` has %u", one->name,
                      one->initial.count, other->name, other->initial.count);
}

static void read_expectation(sw_amber_parser *self, sw_amber_command *command)
{
    sw_amber_reader *reader = self->reader;
    command->buffer = sw_amber_find(self, &self->buffers);
    command->format = self->script->buffers.items[command->buffer].format;
    sw_amber_refuse_any(reader, (const char *const[]){"EQ_HISTOGRAM_EMD_BUFFER", NULL});
    if (sw_amber_accept(reader, "IDX")) {
        read_expected_values(reader, command);
        return;
    }
    if (sw_amber_accept(reader, "EQ_BUFFER"))
        command->action = SW_AMBER_EXPECT_SAME;
    else if (sw_amber_accept(reader, "RMSE_BUFFER"))
        command->action = SW_AMBER_EXPECT_RMSE;
    else
        sw_amber_fail_expecting(reader, "IDX, EQ_BUFFER or RMSE_BUFFER");
    command->other = sw_amber_find(self, &self->buffers);
    check_alike(self, command);
    if (command->action == SW_AMBER_EXPECT_RMSE) {
        sw_amber_expect(reader, "TOLERANCE");
        command->tolerances = sw_amber_read_tolerances(reader);
    }
}

/* `wanted` says what else could have stood here. */
static void read_command(sw_amber_parser *self, const char *wanted)
{
    static const char *const others[] = {
        "CLEAR",  "CLEAR_COLOR", "CLEAR_DEPTH", "CLEAR_STENCIL", "IMAGE", "SAMPLER", "ACCELERATION_STRUCTURE",
        "STRUCT", "DEBUG",       NULL};
    sw_amber_reader *reader = self->reader;
    sw_amber_command command = {.place = {reader->line, 0}};
    sw_amber_refuse_any(reader, others);
    if (sw_amber_accept(reader, "RUN")) {
        sw_amber_accept(reader, "TIMED_EXECUTION");
        command = sw_amber_read_dispatch(reader, sw_amber_find(self, &self->pipelines));
    } else if (sw_amber_accept(reader, "EXPECT")) {
        read_expectation(self, &command);
    } else if (sw_amber_accept(reader, "COPY")) {
        command.action = SW_AMBER_COPY;
        command.other = sw_amber_find(self, &self->buffers);
        sw_amber_expect(reader, "TO");
        command.buffer = sw_amber_find(self, &self->buffers);
        check_alike(self, &command);
    } else {
        sw_amber_fail_expecting(reader, wanted);
    }
    SW_PUSH(reader->arena, &self->script->commands, command);
}

static void read_repeat(sw_amber_parser *self)
{
    enum { MOST_REPEATS = 1000000 };
    sw_amber_reader *reader = self->reader;
    uint32_t number = self->script->commands.count, repeats = sw_amber_count(reader, "a number of times");
    if (repeats == 0)
        SW_AMBER_FAIL(reader, "commands must be repeated once at least");
    if (repeats > MOST_REPEATS)
        SW_AMBER_REFUSE(reader, "repeating more than %d times is not supported", MOST_REPEATS);
    SW_PUSH(reader->arena, &self->script->commands,
            (sw_amber_command){.action = SW_AMBER_REPEAT, .repeats = repeats});
    for (sw_amber_end_statement(reader); sw_amber_next_in_block(reader); sw_amber_end_statement(reader))
        read_command(self, "RUN, EXPECT, COPY or END");
    self->script->commands.items[number].repeated = self->script->commands.count - number - 1;
}

static void read_requirement(sw_amber_parser *self)
{
    sw_amber_read_requirement(self->reader);
}

/* Neither an instance's extensions nor a fence's timeout changes what a compute shader does. */
static void pass_over(sw_amber_parser *self)
{
    do
        sw_amber_word(self->reader, "a name");
    while (sw_amber_peek(self->reader).length > 0);
}

void sw_read_amberscript(sw_amber_reader *reader)
{
    static const struct {
        const char *keyword;
        void (*read)(sw_amber_parser *);
    } statements[] = {{"SHADER", read_shader},
                      {"BUFFER", read_buffer},
                      {"PIPELINE", sw_amber_read_pipeline},
                      {"DERIVE_PIPELINE", sw_amber_read_derived_pipeline},
                      {"REPEAT", read_repeat},
                      {"VIRTUAL_FILE", read_virtual_file},
                      {"DEVICE_FEATURE", read_requirement},
                      {"DEVICE_PROPERTY", read_requirement},
                      {"DEVICE_EXTENSION", read_requirement},
                      {"INSTANCE_EXTENSION", pass_over},
                      {"SET", pass_over}};
    sw_name_map empty = {.arena = &reader->context->scratch};
    sw_amber_parser self = {.reader = reader,
                            .script = reader->script,
                            .shaders = {"shader", empty},
                            .buffers = {"buffer", empty},
                            .pipelines = {"pipeline", empty},
                            .virtual_files = {"virtual file", empty}};
    for (; sw_amber_next_statement(reader); sw_amber_end_statement(reader)) {
        size_t i = 0;
        while (i < SW_COUNT_OF(statements) && !sw_amber_accept(reader, statements[i].keyword))
            i++;
        if (i < SW_COUNT_OF(statements))
            statements[i].read(&self);
        else
            read_command(&self, "a statement such as SHADER, BUFFER, PIPELINE, RUN or EXPECT");
    }
}
