/* amberscript.c - read AmberScript: its shaders, buffers, compute pipelines and commands. */
#include "amber/reader.h"
#include "base/map.h"
#include "spirv/environment.h"

typedef struct names {
    const char *kind;
    sw_name_map numbers; /* from 1 */
} names;

typedef struct parser {
    sw_amber_reader *reader;
    sw_script *script;
    names shaders, buffers, pipelines, virtual_files;
    SW_VECTOR(sw_script_shader) texts; /* of the virtual files */
} parser;

static const char *const switches[] = {"off", "on", NULL};

static const char *define(parser *self, names *known)
{
    const char *name = sw_amber_name(self->reader, "a name");
    uint32_t *number = sw_name_map_slot(&known->numbers, sw_string_of(name));
    if (*number)
        SW_AMBER_FAIL(self->reader, "there is already a %s named `%s`", known->kind, name);
    *number = known->numbers.count;
    return name;
}

static uint32_t find(parser *self, const names *known)
{
    sw_string name = sw_amber_word(self->reader, "a name");
    uint32_t number = sw_name_map_get(&known->numbers, name);
    if (!number)
        SW_AMBER_FAIL(self->reader, "there is no %s named `%.*s`", known->kind, SW_STRING_ARGS(name));
    return number - 1;
}

/* Refuses any of the keywords by name. */
static void refuse_any(sw_amber_reader *reader, const char *const *keywords)
{
    int found = sw_amber_accept_any(reader, keywords);
    if (found >= 0)
        SW_AMBER_REFUSE(reader, "`%s` is not supported: a script may use only compute shaders and buffers",
                        keywords[found]);
}

/* False once the END of a block has been taken. */
static bool next_in_block(sw_amber_reader *reader)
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

static void read_virtual_file(parser *self)
{
    sw_script_shader text = {.name = define(self, &self->virtual_files)};
    read_text(self->reader, &text);
    SW_PUSH(self->reader->arena, &self->texts, text);
}

static void read_shader(parser *self)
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
    refuse_any(reader, other_stages);
    if (!sw_amber_accept(reader, "multi"))
        sw_amber_expect(reader, "compute");
    sw_script_shader info = {
        .name = define(self, &self->shaders), .environment = reader->options.environment, .first_line = 1};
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
        uint32_t number = find(self, &self->virtual_files);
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
    while (next_in_block(reader))
        SW_PUSH(&reader->context->scratch, &values, sw_amber_value(reader, buffer->format));
    set_values(reader, buffer, &values);
}

static void read_data_file(sw_amber_reader *reader, sw_amber_buffer *buffer)
{
    refuse_any(reader, (const char *const[]){"PNG", NULL});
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
    sw_amber_start_reading(&inner, (sw_string){file.data, file.size});
    sw_set_source_name(reader->context, file.name);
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

static void read_buffer(parser *self)
{
    sw_amber_reader *reader = self->reader;
    sw_amber_buffer buffer = {.name = define(self, &self->buffers)};
    refuse_any(reader, (const char *const[]){"FORMAT", NULL});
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

/* Pipelines */

static void read_specialisation(sw_amber_reader *reader, sw_amber_pipeline *pipeline)
{
    uint32_t id = sw_amber_count(reader, "a specialisation constant's id");
    sw_amber_expect(reader, "AS");
    sw_amber_format format;
    if (!sw_amber_data_type(sw_amber_word(reader, "a type"), false, &format) ||
        sw_amber_element_numbers(format) != 1)
        SW_AMBER_FAIL(reader, "a specialisation constant's type must be a scalar, such as uint32");
    uint8_t bytes[8];
    sw_amber_store(format, bytes, sw_amber_value(reader, format));
    uint32_t at = 0;
    while (at < pipeline->specialisations.count && pipeline->specialisations.items[at].id != id)
        at++;
    if (at == pipeline->specialisations.count)
        SW_PUSH(reader->arena, &pipeline->specialisations, (sw_specialisation){.id = id});
    pipeline->specialisations.items[at].bits = sw_load_little(bytes, format.size);
}

static void read_attachment(parser *self, sw_amber_pipeline *pipeline)
{
    sw_amber_reader *reader = self->reader;
    pipeline->shader = find(self, &self->shaders);
    if (sw_amber_accept(reader, "TYPE"))
        sw_amber_expect(reader, "compute");
    if (sw_amber_accept(reader, "ENTRY_POINT"))
        pipeline->entry_point = sw_amber_name(reader, "an entry point's name");
    while (sw_amber_accept(reader, "SPECIALIZE"))
        read_specialisation(reader, pipeline);
}

/* A later BIND replaces all of an earlier one's array. */
static void unbind(sw_amber_pipeline *pipeline, uint32_t set, uint32_t binding)
{
    uint32_t kept = 0;
    SW_EACH (bound, &pipeline->bindings)
        if (bound->set != set || bound->binding != binding)
            pipeline->bindings.items[kept++] = *bound;
    pipeline->bindings.count = kept;
}

static void read_offsets_and_ranges(sw_amber_reader *reader, sw_amber_binding *bindings, uint32_t count)
{
    enum { OFFSET, DESCRIPTOR_OFFSET, DESCRIPTOR_RANGE };
    static const char *const keywords[] = {"OFFSET", "DESCRIPTOR_OFFSET", "DESCRIPTOR_RANGE", NULL};
    for (int keyword; (keyword = sw_amber_accept_any(reader, keywords)) >= 0;)
        for (sw_amber_binding *binding = bindings; binding < bindings + count; binding++)
            if (keyword != DESCRIPTOR_RANGE)
                binding->offset += sw_amber_count(reader, "an offset for each buffer");
            else if (!sw_amber_accept(reader, "-1"))
                binding->range = sw_amber_count(reader, "a range for each buffer");
}

static void read_binding(parser *self, sw_amber_pipeline *pipeline)
{
    static const char *const other_uses[] = {"color",
                                             "depth_stencil",
                                             "resolve",
                                             "storage_image",
                                             "sampled_image",
                                             "combined_image_sampler",
                                             "uniform_texel_buffer",
                                             "storage_texel_buffer",
                                             "SAMPLER",
                                             "SAMPLER_ARRAY",
                                             "ACCELERATION_STRUCTURE",
                                             "KERNEL",
                                             NULL};
    static const char *const uses[] = {"uniform", "uniform_dynamic", "storage", "storage_dynamic", NULL};
    sw_amber_reader *reader = self->reader;
    refuse_any(reader, other_uses);
    bool is_array = sw_amber_accept(reader, "BUFFER_ARRAY");
    if (!is_array)
        sw_amber_expect(reader, "BUFFER");
    sw_ids buffers = {0};
    do
        SW_PUSH(&reader->context->scratch, &buffers, find(self, &self->buffers));
    while (is_array && !sw_string_is(sw_amber_peek(reader), "AS"));
    sw_amber_expect(reader, "AS");
    refuse_any(reader, other_uses);
    if (!is_array && sw_amber_accept(reader, "push_constant")) {
        pipeline->push_constants = buffers.items[0];
        return;
    }
    int use = sw_amber_accept_any(reader, uses);
    if (use < 0)
        sw_amber_fail_expecting(reader,
                                "storage, uniform, storage_dynamic, uniform_dynamic or push_constant");
    sw_amber_binding binding = {.range = UINT64_MAX, .is_uniform = use < 2, .place = {reader->line, 0}};
    sw_amber_expect(reader, "DESCRIPTOR_SET");
    binding.set = sw_amber_count(reader, "a set's number");
    sw_amber_expect(reader, "BINDING");
    binding.binding = sw_amber_count(reader, "a binding's number");
    unbind(pipeline, binding.set, binding.binding);
    for (; binding.element < buffers.count; binding.element++) {
        binding.buffer = buffers.items[binding.element];
        SW_PUSH(reader->arena, &pipeline->bindings, binding);
    }
    read_offsets_and_ranges(reader, pipeline->bindings.items + pipeline->bindings.count - buffers.count,
                            buffers.count);
}

static uint32_t read_subgroup_size(sw_amber_reader *reader)
{
    if (sw_amber_accept(reader, "MIN"))
        return SW_AMBER_SMALLEST_SUBGROUP;
    if (sw_amber_accept(reader, "MAX"))
        return SW_AMBER_LARGEST_SUBGROUP;
    uint32_t size = sw_amber_count(reader, "a subgroup size, MIN or MAX");
    if (!sw_is_power_of_two(size) || size > 128)
        SW_AMBER_FAIL(reader, "a subgroup's size is a power of two up to 128, not %u", size);
    return size;
}

/* Subgroups here are always as full as the workgroup lets them be, and of one size. */
static void read_subgroup_control(parser *self, sw_amber_pipeline *pipeline)
{
    sw_amber_reader *reader = self->reader;
    find(self, &self->shaders);
    while (next_in_block(reader)) {
        if (sw_amber_accept(reader, "REQUIRED_SIZE"))
            pipeline->subgroup_size = read_subgroup_size(reader);
        else if (!sw_amber_accept(reader, "FULLY_POPULATED") && !sw_amber_accept(reader, "VARYING_SIZE"))
            sw_amber_fail_expecting(reader, "REQUIRED_SIZE, FULLY_POPULATED, VARYING_SIZE or END");
        else if (sw_amber_accept_any(reader, switches) < 0)
            sw_amber_fail_expecting(reader, "on or off");
    }
}

static void read_optimisations(parser *self, sw_amber_pipeline *pipeline)
{
    find(self, &self->shaders);
    pipeline->optimisations = (sw_amber_words){0};
    while (next_in_block(self->reader))
        SW_PUSH(self->reader->arena, &pipeline->optimisations, sw_amber_name(self->reader, "a flag"));
}

static void read_pipeline_body(parser *self, sw_amber_pipeline pipeline)
{
    sw_amber_reader *reader = self->reader;
    pipeline.place = (sw_place){reader->line, 0};
    for (sw_amber_end_statement(reader); next_in_block(reader); sw_amber_end_statement(reader)) {
        refuse_any(reader, (const char *const[]){"SET", "COMPILE_OPTIONS", NULL});
        if (sw_amber_accept(reader, "ATTACH"))
            read_attachment(self, &pipeline);
        else if (sw_amber_accept(reader, "BIND"))
            read_binding(self, &pipeline);
        else if (sw_amber_accept(reader, "SUBGROUP"))
            read_subgroup_control(self, &pipeline);
        else if (sw_amber_accept(reader, "SHADER_OPTIMIZATION"))
            read_optimisations(self, &pipeline);
        else
            sw_amber_fail_expecting(reader, "ATTACH, BIND, SUBGROUP, SHADER_OPTIMIZATION or END");
    }
    if (pipeline.shader == SW_AMBER_NONE)
        sw_fail(reader->context, SW_INVALID_INPUT, pipeline.place, "this pipeline has no shader: ATTACH one");
    SW_PUSH(reader->arena, &self->script->pipelines, pipeline);
}

static void read_pipeline(parser *self)
{
    refuse_any(self->reader, (const char *const[]){"graphics", "ray_tracing", NULL});
    sw_amber_expect(self->reader, "compute");
    define(self, &self->pipelines);
    read_pipeline_body(
        self,
        (sw_amber_pipeline){.shader = SW_AMBER_NONE, .entry_point = "main", .push_constants = SW_AMBER_NONE});
}

static void read_derived_pipeline(parser *self)
{
    sw_arena *arena = self->reader->arena;
    const char *name = define(self, &self->pipelines);
    sw_amber_expect(self->reader, "FROM");
    uint32_t number = find(self, &self->pipelines);
    if (number == self->script->pipelines.count)
        SW_AMBER_FAIL(self->reader, "pipeline `%s` cannot derive from itself", name);
    const sw_amber_pipeline *parent = &self->script->pipelines.items[number];
    sw_amber_pipeline pipeline = *parent;
    pipeline.bindings.capacity = pipeline.specialisations.capacity = 0;
    SW_RESERVE(arena, &pipeline.bindings, pipeline.bindings.count + 1);
    SW_RESERVE(arena, &pipeline.specialisations, pipeline.specialisations.count + 1);
    read_pipeline_body(self, pipeline);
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

static void check_alike(parser *self, const sw_amber_command *command)
{
    const sw_amber_buffer *one = &self->script->buffers.items[command->buffer];
    const sw_amber_buffer *other = &self->script->buffers.items[command->other];
    if (one->initial.count != other->initial.count)
        SW_AMBER_FAIL(self->reader, "buffer `%s` has %u bytes, but `%s` has %u", one->name,
                      one->initial.count, other->name, other->initial.count);
}

static void read_expectation(parser *self, sw_amber_command *command)
{
    sw_amber_reader *reader = self->reader;
    command->buffer = find(self, &self->buffers);
    command->format = self->script->buffers.items[command->buffer].format;
    refuse_any(reader, (const char *const[]){"EQ_HISTOGRAM_EMD_BUFFER", NULL});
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
    command->other = find(self, &self->buffers);
    check_alike(self, command);
    if (command->action == SW_AMBER_EXPECT_RMSE) {
        sw_amber_expect(reader, "TOLERANCE");
        command->tolerances = sw_amber_read_tolerances(reader);
    }
}

/* `wanted` says what else could have stood here. */
static void read_command(parser *self, const char *wanted)
{
    static const char *const others[] = {
        "CLEAR",  "CLEAR_COLOR", "CLEAR_DEPTH", "CLEAR_STENCIL", "IMAGE", "SAMPLER", "ACCELERATION_STRUCTURE",
        "STRUCT", "DEBUG",       NULL};
    sw_amber_reader *reader = self->reader;
    sw_amber_command command = {.place = {reader->line, 0}};
    refuse_any(reader, others);
    if (sw_amber_accept(reader, "RUN")) {
        sw_amber_accept(reader, "TIMED_EXECUTION");
        command = sw_amber_read_dispatch(reader, find(self, &self->pipelines));
    } else if (sw_amber_accept(reader, "EXPECT")) {
        read_expectation(self, &command);
    } else if (sw_amber_accept(reader, "COPY")) {
        command.action = SW_AMBER_COPY;
        command.other = find(self, &self->buffers);
        sw_amber_expect(reader, "TO");
        command.buffer = find(self, &self->buffers);
        check_alike(self, &command);
    } else {
        sw_amber_fail_expecting(reader, wanted);
    }
    SW_PUSH(reader->arena, &self->script->commands, command);
}

static void read_repeat(parser *self)
{
    sw_amber_reader *reader = self->reader;
    uint32_t number = self->script->commands.count, repeats = sw_amber_count(reader, "a number of times");
    if (repeats == 0)
        SW_AMBER_FAIL(reader, "commands must be repeated once at least");
    SW_PUSH(reader->arena, &self->script->commands,
            (sw_amber_command){.action = SW_AMBER_REPEAT, .repeats = repeats});
    for (sw_amber_end_statement(reader); next_in_block(reader); sw_amber_end_statement(reader))
        read_command(self, "RUN, EXPECT, COPY or END");
    self->script->commands.items[number].repeated = self->script->commands.count - number - 1;
}

static void read_requirement(parser *self)
{
    sw_amber_read_requirement(self->reader);
}

/* Neither an instance's extensions nor a fence's timeout changes what a compute shader does. */
static void pass_over(parser *self)
{
    do
        sw_amber_word(self->reader, "a name");
    while (sw_amber_peek(self->reader).length > 0);
}

void sw_read_amberscript(sw_amber_reader *reader)
{
    static const struct {
        const char *keyword;
        void (*read)(parser *);
    } statements[] = {{"SHADER", read_shader},
                      {"BUFFER", read_buffer},
                      {"PIPELINE", read_pipeline},
                      {"DERIVE_PIPELINE", read_derived_pipeline},
                      {"REPEAT", read_repeat},
                      {"VIRTUAL_FILE", read_virtual_file},
                      {"DEVICE_FEATURE", read_requirement},
                      {"DEVICE_PROPERTY", read_requirement},
                      {"DEVICE_EXTENSION", read_requirement},
                      {"INSTANCE_EXTENSION", pass_over},
                      {"SET", pass_over}};
    sw_name_map empty = {.arena = &reader->context->scratch};
    parser self = {.reader = reader,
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
