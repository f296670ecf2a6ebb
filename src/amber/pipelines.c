/* pipelines.c - read AmberScript's compute pipelines. */
#include "amber/amberscript.h"

static const char *const switches[] = {"off", "on", NULL};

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

static void read_attachment(sw_amber_parser *self, sw_amber_pipeline *pipeline)
{
    sw_amber_reader *reader = self->reader;
    pipeline->shader = sw_amber_find(self, &self->shaders);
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

static void read_binding(sw_amber_parser *self, sw_amber_pipeline *pipeline)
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
    sw_amber_refuse_any(reader, other_uses);
    bool is_array = sw_amber_accept(reader, "BUFFER_ARRAY");
    if (!is_array)
        sw_amber_expect(reader, "BUFFER");
    sw_ids buffers = {0};
    do
        SW_PUSH(&reader->context->scratch, &buffers, sw_amber_find(self, &self->buffers));
    while (is_array && !sw_string_is(sw_amber_peek(reader), "AS"));
    sw_amber_expect(reader, "AS");
    sw_amber_refuse_any(reader, other_uses);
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
static void read_subgroup_control(sw_amber_parser *self, sw_amber_pipeline *pipeline)
{
    sw_amber_reader *reader = self->reader;
    sw_amber_find(self, &self->shaders);
    while (sw_amber_next_in_block(reader)) {
        if (sw_amber_accept(reader, "REQUIRED_SIZE"))
            pipeline->subgroup_size = read_subgroup_size(reader);
        else if (!sw_amber_accept(reader, "FULLY_POPULATED") && !sw_amber_accept(reader, "VARYING_SIZE"))
            sw_amber_fail_expecting(reader, "REQUIRED_SIZE, FULLY_POPULATED, VARYING_SIZE or END");
        else if (sw_amber_accept_any(reader, switches) < 0)
            sw_amber_fail_expecting(reader, "on or off");
    }
}

static void read_optimisations(sw_amber_parser *self, sw_amber_pipeline *pipeline)
{
    sw_amber_find(self, &self->shaders);
    pipeline->optimisations = (sw_amber_words){0};
    while (sw_amber_next_in_block(self->reader))
        SW_PUSH(self->reader->arena, &pipeline->optimisations, sw_amber_name(self->reader, "a flag"));
}

static void read_pipeline_body(sw_amber_parser *self, sw_amber_pipeline pipeline)
{
    sw_amber_reader *reader = self->reader;
    pipeline.place = (sw_place){reader->line, 0};
    for (sw_amber_end_statement(reader); sw_amber_next_in_block(reader); sw_amber_end_statement(reader)) {
        sw_amber_refuse_any(reader, (const char *const[]){"SET", "COMPILE_OPTIONS", NULL});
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

void sw_amber_read_pipeline(sw_amber_parser *self)
{
    sw_amber_refuse_any(self->reader, (const char *const[]){"graphics", "ray_tracing", NULL});
    sw_amber_expect(self->reader, "compute");
    sw_amber_define(self, &self->pipelines);
    read_pipeline_body(
        self,
        (sw_amber_pipeline){.shader = SW_AMBER_NONE, .entry_point = "main", .push_constants = SW_AMBER_NONE});
}

void sw_amber_read_derived_pipeline(sw_amber_parser *self)
{
    sw_arena *arena = self->reader->arena;
    const char *name = sw_amber_define(self, &self->pipelines);
    sw_amber_expect(self->reader, "FROM");
    uint32_t number = sw_amber_find(self, &self->pipelines);
    if (number == self->script->pipelines.count)
        SW_AMBER_FAIL(self->reader, "pipeline `%s` cannot derive from itself", name);
    const sw_amber_pipeline *parent = &self->script->pipelines.items[number];
    sw_amber_pipeline pipeline = *parent;
    pipeline.bindings.capacity = pipeline.specialisations.capacity = 0;
    SW_RESERVE(arena, &pipeline.bindings, pipeline.bindings.count + 1);
    SW_RESERVE(arena, &pipeline.specialisations, pipeline.specialisations.count + 1);
    read_pipeline_body(self, pipeline);
}
