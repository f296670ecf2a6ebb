/* memory.c - loads, stores and copies of any type, as accesses to scalars. */
#include "front/spirv/reader.h"

enum { LARGEST_ALIGNMENT_LOG2 = 16, LONGEST_COPY_BY_PARTS = 16 };

/* Addresses */

/* Does `end`, past the offset, lie within the size? Only the last step is not the same for all lanes. */
static sw_value ends_within(sw_builder *builder, sw_value offset, uint64_t end, sw_value size)
{
    if (end > UINT32_MAX)
        return sw_constant(builder->function, SW_TYPE_I1, 0);
    sw_value room =
        sw_binary_with(builder, SW_OP_SUB, sw_binary_with(builder, SW_OP_UMAX, size, end - 1), end - 1);
    return sw_compare(builder, SW_OP_UCOMPARE, SW_LESS, offset, room);
}

static sw_value guarded(spv_reader *reader, sw_value address, sw_value condition, bool is_complete)
{
    uint64_t holds;
    if (sw_is_constant(reader->builder->function, condition, &holds) && holds)
        return address;
    return sw_build_list(reader->builder, SW_OP_GUARD, type_of(reader, address), is_complete,
                         (sw_value[]){address, condition}, 2);
}

/* A place that several scalars are taken from. They stand or fall together. */
typedef struct place {
    sw_value start;
    uint64_t offset;
    sw_value condition; /* 0 when there is none */
    bool is_complete;   /* nothing else need be checked */
} place;

static place find_place(spv_reader *reader, const spv_value *pointer, uint64_t extent)
{
    sw_builder *builder = reader->builder;
    const spv_form *form = pointer->form;
    place found = {.start = pointer->parts[POINTER_BASE],
                   .condition = form->is_checked ? pointer->parts[form->part_count - 1] : 0,
                   .is_complete = form->is_in_buffer || !reader->has_loose_pointers};
    if (!form->is_in_buffer)
        return found;
    sw_value offset = pointer->parts[POINTER_OFFSET];
    found.offset = sw_spv_peel_offset(reader, &offset);
    found.start = sw_binary(builder, SW_OP_POINTER_ADD, found.start,
                            sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, offset));
    if (found.condition)
        found.condition = sw_binary(
            builder, SW_OP_AND, found.condition,
            ends_within(builder, offset, found.offset + SW_MAX(extent, 1), pointer->parts[POINTER_SIZE]));
    return found;
}

static sw_value address_in(spv_reader *reader, const place *whole, uint64_t offset)
{
    offset += whole->offset;
    sw_value address =
        offset ? sw_binary_with(reader->builder, SW_OP_POINTER_ADD, whole->start, offset) : whole->start;
    return whole->condition ? guarded(reader, address, whole->condition, whole->is_complete) : address;
}

sw_value sw_spv_address(spv_reader *reader, const spv_value *pointer, uint32_t width)
{
    place whole = find_place(reader, pointer, width);
    return address_in(reader, &whole, 0);
}

/* Scalars */

static uint32_t size_of(const spv_leaf *leaf)
{
    return sw_type_bits(leaf->stored) / 8;
}

static place place_of_leaves(spv_reader *reader, const spv_access *whole, const spv_leaves *leaves)
{
    const spv_form *form = whole->view.form;
    if (whole->pointer->form->is_in_buffer && form->kind == FORM_ARRAY && form->descriptors)
        sw_spv_refuse(reader, "copying a whole array of buffers is not supported");
    uint64_t extent = 0;
    SW_EACH (leaf, leaves)
        extent = SW_MAX(extent, leaf->offset + size_of(leaf));
    place found = find_place(reader, whole->pointer, extent);
    if (!reader->is_shader && reader->module->robustness != SW_ROBUST_NONE && leaves->count > 1)
        found.start = sw_build_list(reader->builder, SW_OP_SPAN, type_of(reader, found.start),
                                    (uint32_t)SW_MIN(extent, UINT32_MAX), &found.start, 1);
    return found;
}

/* A shader's scalars are always aligned. What other invocations may see at any time goes past the caches. */
static sw_access access_of(const spv_reader *reader, const spv_access *whole, const spv_leaf *leaf)
{
    sw_access access = whole->access;
    sw_type pointer = type_of(reader, whole->pointer->parts[POINTER_BASE]);
    access.alignment_log2 = (uint8_t)SW_MIN(access.alignment_log2, sw_trailing_zeros(leaf->offset));
    if (reader->is_shader && !whole->is_aligned)
        access.alignment_log2 = (uint8_t)SW_MAX(access.alignment_log2, sw_trailing_zeros(size_of(leaf)));
    if (leaf->is_coherent && !access.ordering)
        access = (sw_access){access.alignment_log2, SW_RELAXED, SW_SCOPE_DEVICE, {0}};
    if (pointer != SW_TYPE_GLOBAL_POINTER || 1U << access.alignment_log2 < size_of(leaf))
        access.ordering = access.scope = 0;
    return access;
}

static uint16_t flags_of(const spv_reader *reader, const spv_access *whole, const spv_leaf *leaf)
{
    bool is_constant = type_of(reader, whole->pointer->parts[POINTER_BASE]) == SW_TYPE_CONSTANT_POINTER;
    return is_constant ? 0 : whole->flags | (leaf->is_volatile ? SW_VOLATILE : 0);
}

sw_value sw_spv_from_stored(spv_reader *reader, const spv_leaf *leaf, sw_value stored)
{
    if (leaf->held == SW_TYPE_I1)
        return sw_compare_with(reader->builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, stored, 0);
    return sw_convert(reader->builder, SW_OP_SPACE_CAST, leaf->held, stored);
}

static sw_value load_leaf(spv_reader *reader, const spv_access *from, const place *whole,
                          const spv_leaf *leaf)
{
    sw_builder *builder = reader->builder;
    sw_function *function = builder->function;
    uint64_t offset = whole->offset + leaf->offset;
    bool is_argument = sw_op_of(function, whole->start) == SW_OP_ARGUMENT_BLOCK &&
                       offset + size_of(leaf) <= function->signature.size;
    sw_value loaded = is_argument ? floating(reader, SW_OP_KERNEL_PARAMETER, leaf->stored, (uint32_t)offset)
                                  : sw_load(builder, leaf->stored, address_in(reader, whole, leaf->offset),
                                            access_of(reader, from, leaf), flags_of(reader, from, leaf));
    if (is_argument && whole->condition)
        loaded = sw_select(builder, whole->condition, loaded, constant(reader, leaf->stored, 0));
    return sw_spv_from_stored(reader, leaf, loaded);
}

void sw_spv_load(spv_reader *reader, const spv_access *from, sw_value *parts)
{
    spv_leaves leaves = sw_spv_leaves(reader, from->view);
    place whole = place_of_leaves(reader, from, &leaves);
    SW_EACH (leaf, &leaves)
        *parts++ = load_leaf(reader, from, &whole, leaf);
}

static void require_writable(const spv_reader *reader, const spv_access *to)
{
    if (type_of(reader, to->pointer->parts[POINTER_BASE]) == SW_TYPE_CONSTANT_POINTER)
        sw_spv_fail(reader, "this writes to memory that can only be read");
}

void sw_spv_store(spv_reader *reader, const spv_access *to, const sw_value *parts)
{
    require_writable(reader, to);
    spv_leaves leaves = sw_spv_leaves(reader, to->view);
    place whole = place_of_leaves(reader, to, &leaves);
    sw_spv_spend(reader, leaves.count);
    SW_EACH (leaf, &leaves) {
        sw_value stored =
            sw_convert(reader->builder, leaf->held == SW_TYPE_I1 ? SW_OP_ZERO_EXTEND : SW_OP_SPACE_CAST,
                       leaf->stored, *parts++);
        sw_store(reader->builder, address_in(reader, &whole, leaf->offset), stored,
                 access_of(reader, to, leaf), flags_of(reader, to, leaf));
    }
}

/* Instructions */

spv_access sw_spv_plain_access(const spv_reader *reader, const spv_value *pointer, const spv_form *form)
{
    uint8_t natural = (uint8_t)sw_trailing_zeros(SW_MAX(form->alignment, 1));
    return (spv_access){.pointer = pointer,
                        .view = sw_spv_pointee(pointer, form),
                        .access.alignment_log2 =
                            reader->is_shader ? pointer->traits.alignment_log2 : natural};
}

/* Reads the memory operands at `word`, if there are any, and gives the word after them. */
static uint32_t read_operands(spv_reader *reader, uint32_t word, spv_access *whole)
{
    uint32_t mask = word_at(reader, word++);
    whole->flags = (mask & SPV_MEMORY_ACCESS_VOLATILE ? SW_VOLATILE : 0) |
                   (mask & SPV_MEMORY_ACCESS_NONTEMPORAL ? SW_STREAMING : 0);
    whole->is_aligned = mask & SPV_MEMORY_ACCESS_ALIGNED;
    if (whole->is_aligned)
        whole->access.alignment_log2 =
            (uint8_t)sw_trailing_zeros(word_at(reader, word++) | 1U << LARGEST_ALIGNMENT_LOG2);
    for (uint32_t scoped =
             mask & (SPV_MEMORY_ACCESS_MAKE_POINTER_AVAILABLE | SPV_MEMORY_ACCESS_MAKE_POINTER_VISIBLE);
         scoped; scoped &= scoped - 1) {
        whole->access.ordering = SW_RELAXED;
        whole->access.scope = (uint8_t)SW_MAX(whole->access.scope, sw_spv_scope_at(reader, word));
        word++;
    }
    return word + sw_bit_count(mask & (SPV_MEMORY_ACCESS_ALIAS_SCOPE_INTEL_MASK |
                                       SPV_MEMORY_ACCESS_NO_ALIAS_INTEL_MASK));
}

static void read_load(spv_reader *reader)
{
    sw_value *result = sw_spv_new_result(reader);
    const sw_spirv_decoration *built_in = decoration_of(reader, word_at(reader, 3), SPV_DECORATION_BUILT_IN);
    if (built_in) {
        sw_spv_built_in(reader, built_in->value, result_form(reader), result);
        return;
    }
    spv_access from = sw_spv_plain_access(reader, value_at(reader, 3), result_form(reader));
    read_operands(reader, 4, &from);
    sw_spv_load(reader, &from, result);
}

static void read_store(spv_reader *reader)
{
    const spv_value *pointer = value_at(reader, 1);
    if (pointer->traits.is_table)
        return; /* it holds this already */
    const spv_value *object = value_at(reader, 2);
    spv_access to = sw_spv_plain_access(reader, pointer, object->form);
    read_operands(reader, 3, &to);
    sw_spv_store(reader, &to, object->parts);
}

void sw_spv_copy_bytes(spv_reader *reader, const spv_access *to, const spv_access *from, sw_value size)
{
    if (to->pointer->form->is_checked || from->pointer->form->is_checked)
        sw_spv_refuse(reader, "OpCopyMemorySized is not supported in a robust shader");
    sw_value target = sw_spv_address(reader, to->pointer, 0),
             source = sw_spv_address(reader, from->pointer, 0);
    require_writable(reader, to);
    sw_build(reader->builder, (sw_inst){.few_args = {target, source, size},
                                        .access.alignment_log2 =
                                            SW_MIN(to->access.alignment_log2, from->access.alignment_log2),
                                        .op = SW_OP_COPY_MEMORY,
                                        .flags = (to->flags | from->flags) & SW_VOLATILE,
                                        .arg_count = 3});
}

static void read_copy(spv_reader *reader, bool is_sized)
{
    const spv_value *target = value_at(reader, 1), *source = value_at(reader, 2);
    const spv_form *form = target->form->element->kind ? target->form->element : source->form->element;
    spv_access to = sw_spv_plain_access(reader, target, form),
               from = sw_spv_plain_access(reader, source, form);
    if (is_sized)
        to.access.alignment_log2 = from.access.alignment_log2 = 0;
    uint32_t second = read_operands(reader, 3 + is_sized, &to);
    read_operands(reader, second < reader->inst->count ? second : 3U + is_sized, &from);
    if (is_sized) {
        sw_spv_copy_bytes(reader, &to, &from, scalar_at(reader, 3));
    } else if (!reader->is_shader && !form->refusal && form->part_count > LONGEST_COPY_BY_PARTS) {
        sw_spv_copy_bytes(reader, &to, &from, constant(reader, SW_TYPE_I64, form->sizes[LAYOUT_NATURAL]));
    } else {
        sw_value *parts = sw_spv_new_parts(reader, form);
        sw_spv_load(reader, &from, parts);
        sw_spv_store(reader, &to, parts);
    }
}

bool sw_spv_read_access(spv_reader *reader)
{
    switch (reader->inst->opcode) {
    case SPV_OP_LOAD: read_load(reader); return true;
    case SPV_OP_STORE: read_store(reader); return true;
    case SPV_OP_COPY_MEMORY: read_copy(reader, false); return true;
    case SPV_OP_COPY_MEMORY_SIZED: read_copy(reader, true); return true;
    default: return false;
    }
}
