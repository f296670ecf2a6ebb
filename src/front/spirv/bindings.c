/* bindings.c - a shader's buffers and push constants as a kernel's parameters (docs/vulkan-abi.md).
 *
 * All that the module declares are there, used or not, so that optimising a shader's code or specialising it
 * moves none of them. */
#include "base/bindings.h"
#include "base/sort.h"
#include "front/spirv/reader.h"

enum {
    ADDRESS_BYTES = 8,
    SIZE_BYTES = 4,
    MOST_BUFFERS = 4096,
    MOST_PUSH_CONSTANT_BYTES = 1 << 16,
    BLOCK_ALIGNMENT = 16
};

static uint64_t key_of(const spv_reader *reader, spv_inst *variable)
{
    return sw_pair_key(decoration_value(reader, variable->id, SPV_DECORATION_DESCRIPTOR_SET),
                       decoration_value(reader, variable->id, SPV_DECORATION_BINDING));
}

static const spv_form *block_inside(const spv_form *form)
{
    while (form->kind == FORM_ARRAY)
        form = form->element;
    return form;
}

static uint64_t count_buffers(const spv_reader *reader, const spv_form *form, uint64_t key)
{
    if (form->kind != FORM_ARRAY || form->count > 0)
        return SW_MAX(form->descriptors, 1);
    uint64_t length = SW_DEFAULT_DESCRIPTOR_ARRAY_LENGTH;
    for (size_t i = 0; i < reader->options->descriptor_array_count; i++) {
        const sw_descriptor_array *given = &reader->options->descriptor_arrays[i];
        length = sw_pair_key(given->set, given->binding) == key ? SW_MAX(given->length, 1) : length;
    }
    return length * SW_MAX(form->descriptors, 1);
}

/* glslang decorates each member, and other compilers the variable. */
static bool is_all_decorated(const spv_reader *reader, const spv_form *block, uint32_t kind)
{
    if (decoration_of(reader, reader->inst->id, kind))
        return true;
    for (uint32_t i = 0; block->kind == FORM_STRUCT && i < block->count; i++)
        if (!sw_spirv_find_decoration(&reader->source.decorations, block->inst->id, i, kind))
            return false;
    return block->kind == FORM_STRUCT;
}

static bool is_storage(const spv_reader *reader, const spv_form *block)
{
    return word_at(reader, 3) == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
           (block->inst && decoration_of(reader, block->inst->id, SPV_DECORATION_BUFFER_BLOCK));
}

static void note_buffer(spv_reader *reader, const spv_form *form)
{
    uint64_t key = key_of(reader, reader->inst), count = count_buffers(reader, form, key);
    uint32_t *number = sw_map_slot(&reader->binding_numbers, key);
    if (!*number) {
        SW_PUSH(reader->module->arena, &reader->bindings, (spv_binding){.key = key, .is_restrict = true});
        *number = reader->bindings.count;
    }
    spv_binding *binding = &reader->bindings.items[*number - 1];
    const spv_form *block = block_inside(form);
    if (count > binding->count && reader->buffer_count + count - binding->count > MOST_BUFFERS)
        sw_spv_refuse(reader, "more than %d buffers are not supported", MOST_BUFFERS);
    reader->buffer_count += count > binding->count ? (uint32_t)count - binding->count : 0;
    binding->count = SW_MAX(binding->count, (uint32_t)count);
    binding->is_array |= form->kind == FORM_ARRAY;
    binding->is_storage |= is_storage(reader, block);
    binding->is_written |=
        is_storage(reader, block) && !is_all_decorated(reader, block, SPV_DECORATION_NON_WRITABLE);
    binding->is_restrict &= is_all_decorated(reader, block, SPV_DECORATION_RESTRICT);
}

void sw_spv_note_binding(spv_reader *reader)
{
    const spv_form *form = sw_spv_form_of_variable(reader, reader->inst);
    if (!result_form(reader)->is_in_buffer || !reader->is_shader)
        return;
    if (word_at(reader, 3) != SPV_STORAGE_CLASS_PUSH_CONSTANT) {
        note_buffer(reader, form);
        return;
    }
    uint64_t size = sw_align_up(sw_spv_extent((spv_view){form, LAYOUT_EXPLICIT, {0}}), SIZE_BYTES);
    if (size > MOST_PUSH_CONSTANT_BYTES)
        sw_spv_refuse(reader, "more than 64 KiB of push constants are not supported");
    reader->push_constant_bytes = SW_MAX(reader->push_constant_bytes, (uint32_t)size);
}

static uint32_t push_constants_at(const spv_reader *reader)
{
    return ADDRESS_BYTES * reader->buffer_count;
}

static uint32_t sizes_at(const spv_reader *reader)
{
    return push_constants_at(reader) + reader->push_constant_bytes;
}

static void add_buffers(spv_reader *reader, spv_binding *binding, sw_signature *signature)
{
    sw_arena *arena = reader->module->arena;
    binding->first_parameter = signature->parameters.count;
    for (uint32_t element = 0; element < binding->count; element++) {
        sw_descriptor descriptor = {(uint32_t)(binding->key >> 32), (uint32_t)binding->key, element};
        /* An element may be reached through a loaded address, which would break either promise. */
        SW_PUSH(
            arena, &signature->parameters,
            (sw_parameter){.name = sw_name_of_descriptor(arena, descriptor, binding->is_array),
                           .type_name = binding->is_storage ? SW_STORAGE_BUFFER_TYPE : SW_UNIFORM_BUFFER_TYPE,
                           .kind = SW_PARAMETER_BUFFER,
                           .space = binding->is_storage ? SW_SPACE_GLOBAL : SW_SPACE_CONSTANT,
                           .offset = ADDRESS_BYTES * signature->parameters.count,
                           .size = ADDRESS_BYTES,
                           .is_restrict = binding->is_restrict && !binding->is_array,
                           .is_read_only = !binding->is_written});
    }
}

void sw_spv_describe_bindings(spv_reader *reader, sw_signature *signature)
{
    sw_arena *arena = reader->module->arena;
    sw_keys keys = {0};
    SW_EACH (binding, &reader->bindings)
        SW_PUSH(reader->arena, &keys, binding->key);
    sw_sort_keys(&keys);
    SW_EACH (key, &keys)
        add_buffers(reader, &reader->bindings.items[sw_map_get(&reader->binding_numbers, *key) - 1],
                    signature);
    if (reader->push_constant_bytes)
        SW_PUSH(arena, &signature->parameters,
                (sw_parameter){.name = "push_constants",
                               .type_name = SW_PUSH_CONSTANTS_TYPE,
                               .offset = push_constants_at(reader),
                               .size = reader->push_constant_bytes});
    for (uint32_t i = 0; i < reader->buffer_count; i++) {
        sw_buffer name = {.arena = arena};
        sw_append_text(&name, signature->parameters.items[i].name);
        sw_append_text(&name, ".size");
        SW_PUSH(arena, &signature->parameters,
                (sw_parameter){.name = sw_buffer_text(&name),
                               .type_name = SW_BUFFER_SIZE_TYPE,
                               .offset = sizes_at(reader) + SIZE_BYTES * i,
                               .size = SIZE_BYTES});
    }
    signature->size = sizes_at(reader) + SIZE_BYTES * reader->buffer_count;
    signature->alignment = BLOCK_ALIGNMENT;
}

static sw_value argument_at(spv_reader *reader, sw_type type, uint32_t start, sw_value index)
{
    sw_builder *builder = reader->builder;
    uint32_t bytes = sw_type_bits(type) / 8;
    uint64_t known;
    if (sw_is_constant(builder->function, index, &known))
        return known < reader->buffer_count
                   ? floating(reader, SW_OP_KERNEL_PARAMETER, type, start + bytes * (uint32_t)known)
                   : constant(reader, type, 0);
    sw_value offset =
        sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, sw_binary_with(builder, SW_OP_MUL, index, bytes));
    sw_value row = sw_binary(builder, SW_OP_POINTER_ADD,
                             floating(reader, SW_OP_ARGUMENT_BLOCK, SW_TYPE_CONSTANT_POINTER, 0), offset);
    return sw_load(builder, type, sw_binary_with(builder, SW_OP_POINTER_ADD, row, start),
                   (sw_access){.alignment_log2 = (uint8_t)sw_trailing_zeros(bytes)}, 0);
}

void sw_spv_open_buffer(spv_reader *reader, bool is_storage, sw_value *parts)
{
    sw_value index = parts[POINTER_OFFSET];
    parts[POINTER_BASE] =
        argument_at(reader, is_storage ? SW_TYPE_GLOBAL_POINTER : SW_TYPE_CONSTANT_POINTER, 0, index);
    parts[POINTER_OFFSET] = constant(reader, SW_TYPE_I32, 0);
    parts[POINTER_SIZE] = argument_at(reader, SW_TYPE_I32, sizes_at(reader), index);
}

void sw_spv_point_at_binding(spv_reader *reader, sw_value *parts)
{
    const spv_form *form = sw_spv_form_of_variable(reader, reader->inst);
    if (word_at(reader, 3) == SPV_STORAGE_CLASS_PUSH_CONSTANT) {
        parts[POINTER_BASE] = floating(reader, SW_OP_ARGUMENT_BLOCK, SW_TYPE_CONSTANT_POINTER, 0);
        parts[POINTER_OFFSET] = constant(reader, SW_TYPE_I32, push_constants_at(reader));
        parts[POINTER_SIZE] = constant(reader, SW_TYPE_I32, sizes_at(reader));
        return;
    }
    const spv_binding *binding =
        &reader->bindings.items[sw_map_get(&reader->binding_numbers, key_of(reader, reader->inst)) - 1];
    parts[POINTER_BASE] = constant(reader, SW_TYPE_GLOBAL_POINTER, 0);
    parts[POINTER_OFFSET] = constant(reader, SW_TYPE_I32, binding->first_parameter);
    parts[POINTER_SIZE] = constant(reader, SW_TYPE_I32, binding->count);
    if (form->kind != FORM_ARRAY || !form->descriptors)
        sw_spv_open_buffer(reader, is_storage(reader, form), parts);
}
