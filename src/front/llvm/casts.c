/* casts.c - conversions between scalars, bfloat among them, and the cast instructions. */
#include "front/llvm/scalars.h"

sw_value sw_llvm_float(sw_builder *builder, sw_type type, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    sw_narrow_double(bits,
                     type == SW_TYPE_F16   ? SW_BINARY16
                     : type == SW_TYPE_F32 ? SW_BINARY32
                                           : SW_BINARY64,
                     &bits);
    return sw_constant(builder->function, type, bits);
}

sw_value sw_llvm_open_float(sw_builder *builder, const llvm_type *type, sw_value a)
{
    if (!is_bfloat(type))
        return a;
    sw_value bits =
        sw_binary_with(builder, SW_OP_SHL, sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, a), 16);
    return sw_convert(builder, SW_OP_BITCAST, SW_TYPE_F32, bits);
}

static sw_value upper_half(sw_builder *builder, sw_value word)
{
    return sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I16, sw_binary_with(builder, SW_OP_LSHR, word, 16));
}

sw_value sw_llvm_close_exact_float(sw_builder *builder, const llvm_type *type, sw_value a)
{
    return is_bfloat(type) ? upper_half(builder, sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I32, a)) : a;
}

/* The bits of a float that is odd if it is not exact, so that rounding it again does no harm. */
static sw_value round_to_odd(sw_builder *builder, sw_value a)
{
    sw_value nearest = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, a);
    sw_value bits = sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I32, nearest);
    if (nearest == a || sw_type_of(builder->function, a) != SW_TYPE_F64)
        return bits;
    sw_value got = sw_unary(builder, SW_OP_FABS, sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F64, nearest));
    sw_value wanted = sw_unary(builder, SW_OP_FABS, a);
    sw_value too_far = sw_compare(builder, SW_OP_FCOMPARE, SW_GREATER, got, wanted);
    bits = sw_binary(builder, SW_OP_SUB, bits, sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, too_far));
    sw_value inexact = sw_compare(builder, SW_OP_FCOMPARE, SW_NOT_EQUAL, got, wanted);
    return sw_binary(builder, SW_OP_OR, bits, sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, inexact));
}

sw_value sw_llvm_close_float(sw_builder *builder, const llvm_type *type, sw_value a)
{
    if (!is_bfloat(type))
        return sw_convert(builder, SW_OP_FCONVERT, type->part, a);
    sw_value bits = round_to_odd(builder, a);
    sw_value odd = sw_binary_with(builder, SW_OP_AND, sw_binary_with(builder, SW_OP_LSHR, bits, 16), 1);
    sw_value rounded = sw_binary_with(builder, SW_OP_ADD, sw_binary(builder, SW_OP_ADD, bits, odd), 0x7fff);
    sw_value quiet = sw_binary_with(builder, SW_OP_OR, bits, 0x400000);
    return upper_half(
        builder, sw_select(builder, sw_compare(builder, SW_OP_FCOMPARE, SW_UNORDERED, a, a), quiet, rounded));
}

sw_wide sw_llvm_float_to_integer(sw_builder *builder, sw_op op, unsigned bits, sw_value a)
{
    sw_type type = sw_integer_type(SW_MAX(SW_MIN(bits, 64), 8));
    sw_wide result =
        bits > 64 ? sw_wide_from_float(builder, op, type, a) : narrow(sw_convert(builder, op, type, a));
    return sw_llvm_resize(builder, SW_OP_ZERO_EXTEND, bits > 64 ? 128 : sw_type_bits(type), bits, result);
}

static sw_value integer_to_float(sw_builder *builder, sw_op op, unsigned bits, const llvm_type *to, sw_wide a)
{
    unsigned room = bits == 1 ? 32 : bits > 64 ? 128 : sw_type_bits(sw_integer_type(bits));
    sw_type type = !is_bfloat(to) ? to->part : bits <= 24 ? SW_TYPE_F32 : SW_TYPE_F64;
    a = sw_llvm_resize(builder, op == SW_OP_SIGNED_TO_FLOAT ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND, bits,
                       room, a);
    return sw_llvm_close_float(
        builder, to, a.high ? sw_wide_to_float(builder, op, type, a) : sw_convert(builder, op, type, a.low));
}

/* The cast instructions */

static bool can_cast(unsigned op, const llvm_type *from_type, const llvm_type *to_type)
{
    const llvm_type *from = from_type->lane, *to = to_type->lane;
    if (!from || !to)
        return false;
    if (op == SW_OP_BITCAST)
        return from_type->lanes * from->bits == to_type->lanes * to->bits &&
               (from == to || (from->kind != KIND_POINTER && to->kind != KIND_POINTER));
    if (!have_same_shape(from_type, to_type))
        return false;
    switch (op) {
    case SW_OP_TRUNCATE:
        return from->kind == KIND_INTEGER && to->kind == KIND_INTEGER && from->bits > to->bits;
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND:
        return from->kind == KIND_INTEGER && to->kind == KIND_INTEGER && from->bits < to->bits;
    case CAST_TO_NARROWER_FLOAT:
        return from->kind == KIND_FLOAT && to->kind == KIND_FLOAT && from->bits > to->bits;
    case SW_OP_FCONVERT: return from->kind == KIND_FLOAT && to->kind == KIND_FLOAT && from->bits < to->bits;
    case SW_OP_FLOAT_TO_SIGNED:
    case SW_OP_FLOAT_TO_UNSIGNED: return from->kind == KIND_FLOAT && to->kind == KIND_INTEGER;
    case CAST_FROM_POINTER: return from->kind == KIND_POINTER && to->kind == KIND_INTEGER;
    case CAST_TO_POINTER: return from->kind == KIND_INTEGER && to->kind == KIND_POINTER;
    case SW_OP_SPACE_CAST: return from->kind == KIND_POINTER && to->kind == KIND_POINTER;
    default: return from->kind == KIND_INTEGER && to->kind == KIND_FLOAT;
    }
}

static sw_value to_pointer(sw_builder *builder, const llvm_type *type, sw_value address)
{
    sw_value low = sw_convert(builder, SW_OP_TRUNCATE, sw_integer_type(type->bits), address);
    sw_value pointer = sw_convert(builder, SW_OP_BITCAST, type->part, low);
    return is_padded(type)
               ? sw_llvm_pointer_from_halves(builder, pointer, sw_unary(builder, SW_OP_HIGH_HALF, address))
               : pointer;
}

static sw_wide cast_lane(sw_builder *builder, unsigned op, const llvm_type *from, const llvm_type *to,
                         sw_wide a)
{
    switch (op) {
    case SW_OP_TRUNCATE: return sw_llvm_resize(builder, SW_OP_ZERO_EXTEND, from->bits, to->bits, a);
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND: return sw_llvm_resize(builder, op, from->bits, to->bits, a);
    case CAST_TO_NARROWER_FLOAT:
    case SW_OP_FCONVERT:
        return narrow(sw_llvm_close_float(builder, to, sw_llvm_open_float(builder, from, a.low)));
    case SW_OP_FLOAT_TO_SIGNED:
    case SW_OP_FLOAT_TO_UNSIGNED:
        return sw_llvm_float_to_integer(builder, op, to->bits, sw_llvm_open_float(builder, from, a.low));
    case CAST_FROM_POINTER:
        if (is_padded(from))
            return sw_llvm_resize(builder, SW_OP_ZERO_EXTEND, 64, to->bits,
                                  narrow(sw_llvm_padded_address(builder, a.low)));
        a.low = sw_convert(builder, SW_OP_BITCAST, sw_integer_type(from->bits), a.low);
        return sw_llvm_resize(builder, SW_OP_ZERO_EXTEND, from->bits, to->bits, a);
    case CAST_TO_POINTER:
        return narrow(to_pointer(
            builder, to,
            sw_llvm_resize(builder, SW_OP_ZERO_EXTEND, from->bits, 8 * (unsigned)to->size, a).low));
    case SW_OP_SPACE_CAST:
        if (from != to &&
            from->bits + to->bits != 128) /* the small spaces meet others only in the generic one */
            a.low = sw_convert(builder, op, SW_TYPE_GENERIC_POINTER, a.low);
        return narrow(sw_convert(builder, op, to->part, a.low));
    case SW_OP_BITCAST: return from == to ? a : narrow(sw_convert(builder, op, to->part, a.low));
    default: return narrow(integer_to_float(builder, op, from->bits, to, a));
    }
}

llvm_value sw_llvm_read_cast(llvm_reader *reader, unsigned op)
{
    llvm_value from = sw_llvm_read_operand(reader);
    expect_word(reader->lexer, "to");
    llvm_type *to = holdable(reader, read_type(reader));
    if (!can_cast(op, from.type, to))
        fail_here(reader, "this kind of cast cannot lead from %s to %s", TYPE_TEXT(reader, from.type),
                  TYPE_TEXT(reader, to));
    if (op == SW_OP_BITCAST && from.type->lanes != to->lanes) {
        llvm_bits row = {0};
        sw_llvm_put_bits(reader, &row, from);
        return sw_llvm_take_value(reader, &row, to);
    }
    sw_value *parts = new_parts(reader, to->part_count);
    for (uint32_t i = 0; i < to->lanes; i++)
        set_lane(parts, i, cast_lane(reader->builder, op, from.type->lane, to->lane, lane_of(from, i)));
    return (llvm_value){to, parts};
}
