/* pointers.c - access chains, and comparing and measuring pointers.
 *
 * A pointer into a buffer keeps a 32-bit offset apart from its base, which is what the hardware wants.
 * Constant parts of an offset are added last, so that an access can take them off again. */
#include "front/spirv/reader.h"

/* An offset of more than this is outside any private or workgroup object, and a few cannot wrap. A generic
 * pointer may lead to global memory, and so must be let go further. */
#define FAR_OUTSIDE (UINT64_C(1) << 28)
#define FAR_OUTSIDE_GENERIC (UINT64_C(1) << 56)

spv_traits sw_spv_unknown_traits(const spv_reader *reader)
{
    return (spv_traits){.is_coherent = reader->has_coherent_memory};
}

spv_view sw_spv_pointee(const spv_value *pointer, const spv_form *form)
{
    return (spv_view){form, pointer->form->layout, pointer->traits};
}

sw_value sw_spv_pointer_bits(sw_builder *builder, sw_value pointer)
{
    if (sw_type_bits(sw_type_of(builder->function, pointer)) == 32)
        pointer = sw_convert(builder, SW_OP_SPACE_CAST, SW_TYPE_GENERIC_POINTER, pointer);
    return sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I64, pointer);
}

sw_value sw_spv_pointer_from_bits(sw_builder *builder, sw_type type, sw_value bits)
{
    sw_value wide =
        sw_convert(builder, SW_OP_BITCAST, sw_type_bits(type) == 32 ? SW_TYPE_GENERIC_POINTER : type, bits);
    return sw_convert(builder, SW_OP_SPACE_CAST, type, wide);
}

typedef struct chain {
    const spv_form *form; /* of the pointer */
    sw_value parts[POINTER_PARTS];
    spv_view view;
    uint64_t offset; /* the constant part */
    uint16_t promises;
    bool is_open; /* it has come past any array of buffers */
} chain;

static void require(spv_reader *reader, chain *at, sw_value condition)
{
    sw_value *in_range = &at->parts[at->form->part_count - 1];
    *in_range = sw_binary(reader->builder, SW_OP_AND, *in_range, condition);
}

static sw_value at_least_a_word(spv_reader *reader, sw_value index)
{
    return sw_type_bits(type_of(reader, index)) < 32
               ? sw_convert(reader->builder, SW_OP_SIGN_EXTEND, SW_TYPE_I32, index)
               : index;
}

static void require_below(spv_reader *reader, chain *at, sw_value index, uint64_t limit)
{
    if (at->form->is_checked)
        require(reader, at,
                sw_compare_with(reader->builder, SW_OP_UCOMPARE, SW_LESS, at_least_a_word(reader, index),
                                SW_MIN(limit, UINT32_MAX)));
}

static sw_value scaled(spv_reader *reader, sw_value index, uint64_t stride, uint16_t promises)
{
    return promised(reader, SW_OP_MUL, index, constant(reader, type_of(reader, index), stride), promises);
}

static sw_value held_near(spv_reader *reader, sw_value index, uint64_t stride, uint64_t far)
{
    uint64_t most = far / SW_MAX(stride, 1) + 1;
    sw_value capped = sw_binary_with(reader->builder, SW_OP_SMIN, at_least_a_word(reader, index), most);
    return sw_binary_with(reader->builder, SW_OP_SMAX, capped, -most);
}

/* Sees to it that in a robust module the index's product with the stride cannot wrap round. */
static sw_value tamed_index(spv_reader *reader, chain *at, sw_value index, uint64_t stride)
{
    sw_type pointer = type_of(reader, at->parts[POINTER_BASE]);
    if (reader->module->robustness == SW_ROBUST_NONE)
        return index;
    if (pointer == SW_TYPE_GENERIC_POINTER && type_of(reader, index) == SW_TYPE_I64)
        return held_near(reader, index, stride, FAR_OUTSIDE_GENERIC);
    if (sw_type_bits(pointer) == 32)
        return held_near(reader, index, stride, FAR_OUTSIDE);
    if (at->form->is_checked)
        require_below(reader, at, sw_unary(reader->builder, SW_OP_ABS, at_least_a_word(reader, index)),
                      INT32_MAX / SW_MAX(stride, 1));
    return index;
}

/* `length` is 0 where nothing but the memory's size bounds the index. Only an element index may be negative.
 */
static void add_index(spv_reader *reader, chain *at, sw_value index, uint64_t stride, uint32_t length,
                      bool is_element)
{
    sw_builder *builder = reader->builder;
    sw_type pointer = type_of(reader, at->parts[POINTER_BASE]);
    sw_type type = at->form->is_in_buffer ? SW_TYPE_I32 : sw_integer_type(sw_type_bits(pointer));
    bool is_bounded = reader->is_shader && !is_element;
    if (is_bounded)
        require_below(reader, at, index,
                      length ? length : (UINT32_MAX - SW_MIN(at->offset, UINT32_MAX)) / SW_MAX(stride, 1));
    else
        index = tamed_index(reader, at, index, stride);
    at->promises &= is_element ? 0 : UINT16_MAX;
    uint64_t known;
    if (sw_is_constant(builder->function, index, &known)) {
        at->offset += (uint64_t)sw_sign_extend(known, sw_type_bits(type_of(reader, index))) * stride;
        return;
    }
    at->view.traits.alignment_log2 =
        (uint8_t)SW_MIN(at->view.traits.alignment_log2, sw_trailing_zeros(stride));
    sw_value bytes =
        scaled(reader, sw_resize(builder, is_bounded ? SW_OP_ZERO_EXTEND : SW_OP_SIGN_EXTEND, type, index),
               stride, is_bounded && at->form->is_in_buffer ? SW_NO_UNSIGNED_WRAP : 0);
    if (at->form->is_checked && at->form->is_in_buffer && is_bounded && !length) /* nor may the sum wrap */
        require(reader, at,
                sw_compare(builder, SW_OP_UCOMPARE, SW_LESS_OR_EQUAL, bytes,
                           sw_not(builder, at->parts[POINTER_OFFSET])));
    if (at->form->is_in_buffer)
        at->parts[POINTER_OFFSET] =
            promised(reader, SW_OP_ADD, at->parts[POINTER_OFFSET], bytes, at->promises);
    else
        at->parts[POINTER_BASE] = sw_binary(builder, SW_OP_POINTER_ADD, at->parts[POINTER_BASE], bytes);
}

static bool is_array_of_buffers(const spv_form *pointer, const spv_form *form)
{
    return pointer->is_in_buffer && form->kind == FORM_ARRAY && form->descriptors > 0;
}

static bool is_storage_block(const spv_reader *reader, const chain *at)
{
    return at->form->storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
           decoration_of(reader, at->view.form->inst->id, SPV_DECORATION_BUFFER_BLOCK);
}

/* The size part holds how many buffers the binding has, which is what bounds a runtime array of them. */
static void choose_buffer(spv_reader *reader, chain *at, sw_value index)
{
    sw_builder *builder = reader->builder;
    const spv_form *array = at->view.form;
    uint64_t in_binding = 0;
    sw_is_constant(builder->function, at->parts[POINTER_SIZE], &in_binding);
    require_below(reader, at, index, array->count ? array->count : in_binding / array->element->descriptors);
    index = as_word(reader, index);
    if (at->form->is_checked)
        index = sw_select(builder, at->parts[POINTER_PARTS - 1], index, constant(reader, SW_TYPE_I32, 0));
    at->parts[POINTER_OFFSET] = sw_binary(builder, SW_OP_ADD, at->parts[POINTER_OFFSET],
                                          scaled(reader, index, array->element->descriptors, 0));
    at->view.form = array->element;
    at->is_open = array->element->kind == FORM_STRUCT;
    if (!at->is_open)
        return;
    sw_spv_open_buffer(reader, is_storage_block(reader, at), at->parts);
    if (at->form->is_checked) /* so that its arrays have no length either */
        at->parts[POINTER_SIZE] = sw_select(builder, at->parts[POINTER_PARTS - 1], at->parts[POINTER_SIZE],
                                            constant(reader, SW_TYPE_I32, 0));
}

static void step_into(spv_reader *reader, chain *at, sw_value index)
{
    const spv_form *form = at->view.form;
    uint64_t member = 0, unused = 0;
    if (!at->is_open) {
        choose_buffer(reader, at, index);
    } else if (form->kind == FORM_STRUCT) {
        if (!sw_is_constant(reader->builder->function, index, &member) || member >= form->count)
            sw_spv_fail(reader, "an index into a struct must be a constant below %u", form->count);
        at->view = sw_spv_step(at->view, (uint32_t)member, &at->offset);
    } else if (form->element && form->kind != FORM_POINTER) {
        /* Shaders index past a vector in a buffer, and drivers let them. The buffer still bounds that. */
        uint32_t length = form->kind == FORM_VECTOR && at->form->is_in_buffer ? 0 : form->count;
        add_index(reader, at, index, sw_spv_stride(at->view), length, false);
        at->view = sw_spv_step(at->view, 0, &unused);
    } else {
        sw_spv_fail(reader, "there are more indexes than the type has levels");
    }
}

static uint64_t element_stride(const spv_form *pointer, const spv_form *pointee)
{
    if (pointer->layout == LAYOUT_EXPLICIT && pointer->stride)
        return pointer->stride;
    return pointee->sizes[LAYOUT_NATURAL];
}

static void step_along(spv_reader *reader, chain *at, sw_value element)
{
    const spv_form *pointee = at->view.form;
    uint64_t known;
    if (sw_is_constant(reader->builder->function, element, &known) && known == 0)
        return;
    if (reader->has_narrow_addresses && pointee->holds_pointers)
        sw_spv_refuse(reader, "arrays of 32-bit pointers are not supported");
    if (at->form->is_in_buffer && pointee->descriptors)
        sw_spv_refuse(reader, "stepping from one buffer of an array to another is not supported");
    add_index(reader, at, element, element_stride(at->form, pointee), 0, true);
}

static void finish_chain(spv_reader *reader, chain *at)
{
    sw_value *result = sw_spv_new_parts(reader, result_form(reader));
    sw_type type = type_of(reader, at->parts[POINTER_BASE]);
    bool is_narrow = sw_type_bits(type) == 32 || at->form->is_in_buffer;
    if (at->form->is_checked && at->promises && at->offset > UINT32_MAX)
        at->parts[at->form->part_count - 1] = constant(reader, SW_TYPE_I1, 0);
    if (at->offset && at->form->is_in_buffer)
        at->parts[POINTER_OFFSET] = promised(reader, SW_OP_ADD, at->parts[POINTER_OFFSET],
                                             constant(reader, SW_TYPE_I32, at->offset), at->promises);
    else if (at->offset)
        at->parts[POINTER_BASE] = sw_binary_with(reader->builder, SW_OP_POINTER_ADD, at->parts[POINTER_BASE],
                                                 is_narrow ? (uint32_t)at->offset : at->offset);
    at->view.traits.alignment_log2 =
        (uint8_t)SW_MIN(at->view.traits.alignment_log2, sw_trailing_zeros(at->offset));
    memcpy(result, at->parts, at->form->part_count * sizeof *result);
    sw_spv_define(reader, result, at->view.traits);
}

static sw_value index_at(spv_reader *reader, uint32_t word)
{
    sw_value index = scalar_at(reader, word);
    if (!sw_is_integer(type_of(reader, index)) || type_of(reader, index) == SW_TYPE_I1)
        sw_spv_fail(reader, "an index must be an integer");
    return index;
}

/* An untyped chain names the type first. One in an OpSpecConstantOp has not been validated. */
static void read_chain(spv_reader *reader, bool is_untyped, bool has_element)
{
    uint32_t word = 3 + is_untyped;
    const spv_value *base = value_at(reader, word++);
    if (base->form->kind != FORM_POINTER || result_form(reader)->kind != FORM_POINTER ||
        base->form->part != result_form(reader)->part ||
        base->form->part_count != result_form(reader)->part_count)
        sw_spv_fail(reader, "an access chain must lead from a pointer to one of the same storage class");
    const spv_form *pointee = is_untyped ? form_named(reader, word_at(reader, 3)) : base->form->element;
    if (pointee->refusal)
        sw_spv_refuse(reader, "%s are not supported", pointee->refusal);
    chain at = {.form = base->form,
                .view = sw_spv_pointee(base, pointee),
                .promises = SW_NO_UNSIGNED_WRAP,
                .is_open = !is_array_of_buffers(base->form, pointee)};
    memcpy(at.parts, base->parts, base->form->part_count * sizeof *at.parts);
    if (at.form->is_in_buffer && at.is_open)
        at.offset = sw_spv_peel_offset(reader, &at.parts[POINTER_OFFSET]);
    if (has_element)
        step_along(reader, &at, index_at(reader, word++));
    for (; word < reader->inst->count; word++)
        step_into(reader, &at, index_at(reader, word));
    finish_chain(reader, &at);
}

uint32_t sw_spv_peel_offset(spv_reader *reader, sw_value *offset)
{
    const sw_function *function = reader->builder->function;
    const sw_inst *inst = sw_inst_of(function, *offset);
    uint64_t bytes = 0;
    if (sw_is_constant(function, *offset, &bytes))
        *offset = constant(reader, SW_TYPE_I32, 0);
    else if (inst->op == SW_OP_ADD && inst->flags & SW_NO_UNSIGNED_WRAP &&
             sw_is_constant(function, inst->few_args[1], &bytes))
        *offset = inst->few_args[0];
    return (uint32_t)bytes;
}

static void read_array_length(spv_reader *reader, bool is_untyped)
{
    sw_builder *builder = reader->builder;
    const spv_value *pointer = value_at(reader, 3 + is_untyped);
    const spv_form *block = is_untyped ? form_named(reader, word_at(reader, 3)) : pointer->form->element;
    if (!pointer->form->is_in_buffer)
        sw_spv_refuse(reader, "the length of an array that is in no binding is not supported");
    uint64_t start = 0;
    spv_view array = sw_spv_step(sw_spv_pointee(pointer, block), word_at(reader, 4 + is_untyped), &start);
    sw_value before = sw_binary_with(builder, SW_OP_ADD, pointer->parts[POINTER_OFFSET], start);
    sw_value bytes = sw_binary(builder, SW_OP_SUB,
                               sw_binary(builder, SW_OP_UMAX, pointer->parts[POINTER_SIZE], before), before);
    sw_value length = sw_binary_with(builder, SW_OP_UDIV, bytes, SW_MAX(sw_spv_stride(array), 1));
    *sw_spv_new_result(reader) = sw_resize(builder, SW_OP_ZERO_EXTEND, result_form(reader)->part, length);
}

static sw_value address_bits(spv_reader *reader, const spv_value *pointer)
{
    sw_builder *builder = reader->builder;
    sw_value base = pointer->parts[POINTER_BASE];
    sw_value bits =
        sw_convert(builder, SW_OP_BITCAST, sw_integer_type(sw_type_bits(type_of(reader, base))), base);
    if (!pointer->form->is_in_buffer)
        return bits;
    return sw_binary(builder, SW_OP_ADD, bits,
                     sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, pointer->parts[POINTER_OFFSET]));
}

static void read_relation(spv_reader *reader)
{
    sw_builder *builder = reader->builder;
    const spv_value *first = value_at(reader, 3);
    sw_value a = address_bits(reader, first), b = address_bits(reader, value_at(reader, 4));
    sw_value *result = sw_spv_new_result(reader);
    if (type_of(reader, a) != type_of(reader, b))
        sw_spv_fail(reader, "the pointers must have one storage class");
    if (reader->inst->opcode != SPV_OP_PTR_DIFF) {
        *result = sw_compare(builder, SW_OP_UCOMPARE,
                             reader->inst->opcode == SPV_OP_PTR_EQUAL ? SW_EQUAL : SW_NOT_EQUAL, a, b);
        return;
    }
    uint64_t stride = SW_MAX(element_stride(first->form, first->form->element), 1);
    sw_value elements = sw_binary_with(builder, SW_OP_SDIV, sw_binary(builder, SW_OP_SUB, a, b), stride);
    *result = sw_resize(builder, SW_OP_SIGN_EXTEND, result_form(reader)->part, elements);
}

static void read_size(spv_reader *reader)
{
    const spv_form *form = form_named(reader, definition_of(reader, word_at(reader, 3))->type)->element;
    if (!form || form->refusal)
        sw_spv_refuse(reader, "the size of that type is not supported");
    *sw_spv_new_result(reader) = constant(reader, SW_TYPE_I32, form->sizes[LAYOUT_NATURAL]);
}

bool sw_spv_read_pointer(spv_reader *reader)
{
    switch (reader->inst->opcode) {
    case SPV_OP_ACCESS_CHAIN:
    case SPV_OP_IN_BOUNDS_ACCESS_CHAIN: read_chain(reader, false, false); return true;
    case SPV_OP_PTR_ACCESS_CHAIN:
    case SPV_OP_IN_BOUNDS_PTR_ACCESS_CHAIN: read_chain(reader, false, true); return true;
    case SPV_OP_UNTYPED_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR: read_chain(reader, true, false); return true;
    case SPV_OP_UNTYPED_PTR_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN_KHR: read_chain(reader, true, true); return true;
    case SPV_OP_ARRAY_LENGTH: read_array_length(reader, false); return true;
    case SPV_OP_UNTYPED_ARRAY_LENGTH_KHR: read_array_length(reader, true); return true;
    case SPV_OP_PTR_EQUAL:
    case SPV_OP_PTR_NOT_EQUAL:
    case SPV_OP_PTR_DIFF: read_relation(reader); return true;
    case SPV_OP_SIZE_OF: read_size(reader); return true;
    default: return false;
    }
}
