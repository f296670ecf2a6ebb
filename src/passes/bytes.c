/* bytes.c - cutting and joining values by halves, which is the form that folds back together. */
#include "passes/bytes.h"

sw_value sw_take_bytes(sw_builder *builder, sw_value value, unsigned offset, sw_type type)
{
    sw_function *function = builder->function;
    unsigned whole = sw_type_size(sw_type_of(function, value)), size = sw_type_size(type), half = whole / 2;
    if (size == whole)
        return sw_convert(builder, SW_OP_BITCAST, type, value);
    value = sw_convert(builder, SW_OP_BITCAST, sw_integer_type(8 * whole), value);
    bool high = offset >= half, in_one_half = high || offset + size <= half;
    if (in_one_half && sw_op_of(function, value) == SW_OP_JOIN)
        return sw_take_bytes(builder, sw_arg(function, value, high), offset % half, type);
    if (in_one_half && whole == 8) {
        value = sw_convert(builder, high ? SW_OP_HIGH_HALF : SW_OP_TRUNCATE, SW_TYPE_I32, value);
        return sw_take_bytes(builder, value, offset % half, type);
    }
    if (offset > 0)
        value = sw_binary_with(builder, SW_OP_LSHR, value, 8 * (uint64_t)offset);
    value = sw_convert(builder, SW_OP_TRUNCATE, sw_integer_type(8 * size), value);
    return sw_convert(builder, SW_OP_BITCAST, type, value);
}

sw_value sw_gather_bytes(sw_builder *builder, const sw_part *parts, uint32_t count, int32_t offset,
                         sw_type type)
{
    int32_t size = (int32_t)sw_type_size(type);
    for (const sw_part *part = parts; part != parts + count; part++) {
        int32_t end = part->offset + (int32_t)sw_type_size(sw_type_of(builder->function, part->value));
        if (part->offset <= offset && offset + size <= end)
            return sw_take_bytes(builder, part->value, (unsigned)(offset - part->offset), type);
    }
    SW_ASSERT(sw_context_of(builder->function), size > 1);
    sw_type half = sw_integer_type(sw_type_bits(type) / 2);
    sw_value low = sw_gather_bytes(builder, parts, count, offset, half);
    sw_value high = sw_gather_bytes(builder, parts, count, offset + size / 2, half);
    return sw_convert(builder, SW_OP_BITCAST, type, sw_binary(builder, SW_OP_JOIN, low, high));
}

sw_value sw_offset_pointer(sw_builder *builder, sw_value pointer, int64_t offset)
{
    return offset ? sw_binary_with(builder, SW_OP_POINTER_ADD, pointer, (uint64_t)offset) : pointer;
}
