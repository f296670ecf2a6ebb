/* convert.c - conversions with a rounding mode and saturation, from the IR's plain ones. */
#include "front/builtins/formulas.h"

static sw_op extension_of(bool is_signed)
{
    return is_signed ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND;
}

static sw_value between_integers(sw_builder *builder, sw_conversion how, sw_value a)
{
    unsigned from_size = bits_of(builder, a) - how.from_signed,
             to_size = sw_type_bits(how.to) - how.to_signed;
    if (how.saturates && how.from_signed && (!how.to_signed || to_size < from_size))
        a = sw_binary_with(builder, SW_OP_SMAX, a, how.to_signed ? ~sw_low_mask(to_size) : 0);
    if (how.saturates && to_size < from_size)
        a = sw_binary_with(builder, how.from_signed ? SW_OP_SMIN : SW_OP_UMIN, a, sw_low_mask(to_size));
    return sw_resize(builder, extension_of(how.from_signed), how.to, a);
}

static sw_value float_to_integer(sw_builder *builder, sw_conversion how, sw_value a)
{
    static const uint8_t roundings[] = {[SW_ROUND_TO_EVEN] = SW_OP_FROUND_EVEN,
                                        [SW_ROUND_TIES_AWAY] = SW_OP_FROUND_AWAY,
                                        [SW_ROUND_DOWN] = SW_OP_FFLOOR,
                                        [SW_ROUND_UP] = SW_OP_FCEIL};
    sw_op op = how.to_signed ? SW_OP_FLOAT_TO_SIGNED : SW_OP_FLOAT_TO_UNSIGNED;
    if (how.rounding != SW_ROUND_TO_ZERO)
        a = sw_unary(builder, roundings[how.rounding], a);
    if (!how.saturates)
        return sw_convert(builder, op, how.to, a);
    if (how.to != SW_TYPE_I64) { /* the conversion to i32 saturates by itself */
        how.from_signed = how.to_signed;
        return between_integers(builder, how, sw_convert(builder, op, SW_TYPE_I32, a));
    }
    a = at_least_f32(builder, a);
    uint64_t largest = sw_low_mask(64 - how.to_signed);
    sw_value result = sw_convert(builder, op, how.to, a);
    sw_value too_high = compared_to(builder, a, SW_GREATER_OR_EQUAL, how.to_signed ? 0x1p63 : 0x1p64);
    sw_value too_low = compared_to(builder, a, SW_LESS | SW_UNORDERED, how.to_signed ? -0x1p63 : 0);
    sw_value zero = bits_like(builder, result, 0), smallest = bits_like(builder, result, ~largest);
    result = sw_select(builder, too_high, bits_like(builder, result, largest), result);
    return sw_select(builder, too_low, sw_select(builder, is_nan(builder, a), zero, smallest), result);
}

/* If the condition holds, the neighbour that is `steps` further from zero. */
static sw_value step_if(sw_builder *builder, sw_value condition, sw_value a, sw_value steps)
{
    sw_value bits = to_bits(builder, a);
    steps = sw_select(builder, condition, steps, bits_like(builder, bits, 0));
    return sw_convert(builder, SW_OP_BITCAST, type_of(builder, a),
                      sw_binary(builder, SW_OP_ADD, bits, steps));
}

/* The digits that do not fit are cleared, which makes the conversion exact and rounds towards zero. */
static sw_value integer_to_float(sw_builder *builder, sw_conversion how, sw_value a)
{
    unsigned digits = how.to == SW_TYPE_F16 ? 11 : how.to == SW_TYPE_F32 ? 24 : 53;
    if (how.rounding == SW_ROUND_TO_EVEN || bits_of(builder, a) <= digits)
        return sw_convert(builder, how.from_signed ? SW_OP_SIGNED_TO_FLOAT : SW_OP_UNSIGNED_TO_FLOAT, how.to,
                          a);
    if (bits_of(builder, a) < 32)
        a = sw_convert(builder, extension_of(how.from_signed), SW_TYPE_I32, a);
    sw_value negative =
        how.from_signed ? is_negative(builder, a) : sw_constant(builder->function, SW_TYPE_I1, 0);
    sw_value size = how.from_signed ? sw_unary(builder, SW_OP_ABS, a) : a;
    if (how.to == SW_TYPE_F16) /* a little above the largest, whose neighbour is infinity */
        size = sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32,
                         sw_binary_with(builder, SW_OP_UMIN, size, 0xffff));
    sw_value zeros =
        sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, sw_unary(builder, SW_OP_LEADING_ZEROS, size));
    sw_value lost = sw_binary(builder, SW_OP_LSHR,
                              bits_like(builder, size, sw_low_mask(bits_of(builder, size) - digits)), zeros);
    lost = sw_binary(builder, SW_OP_AND, size, lost);
    sw_value result =
        sw_convert(builder, SW_OP_UNSIGNED_TO_FLOAT, how.to, sw_binary(builder, SW_OP_XOR, size, lost));
    if (how.rounding != SW_ROUND_TO_ZERO) {
        sw_value outwards = how.rounding == SW_ROUND_DOWN ? negative : sw_not(builder, negative);
        sw_value inexact = sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, lost, 0);
        sw_value one = bits_like(builder, to_bits(builder, result), 1);
        result = step_if(builder, sw_binary(builder, SW_OP_AND, outwards, inexact), result, one);
    }
    return sw_select(builder, negative, negated(builder, result), result);
}

/* The nearest is right, or else its neighbour is. */
static sw_value between_floats(sw_builder *builder, sw_conversion how, sw_value a)
{
    sw_type from = type_of(builder, a);
    if (how.rounding == SW_ROUND_TO_ZERO && from == SW_TYPE_F32 && how.to == SW_TYPE_F16)
        return sw_unary(builder, SW_OP_FCONVERT_TO_ZERO, a);
    sw_value nearest = to_float(builder, how.to, a);
    if (how.rounding == SW_ROUND_TO_EVEN || how.to >= from)
        return nearest;
    sw_value back = to_float(builder, from, nearest), bits = to_bits(builder, nearest);
    sw_value outwards = bits_like(builder, bits, 1), inwards = bits_like(builder, bits, UINT64_MAX);
    if (how.rounding == SW_ROUND_TO_ZERO) {
        sw_value size = magnitude(builder, a);
        return step_if(builder, compared(builder, magnitude(builder, back), SW_GREATER, size), nearest,
                       inwards);
    }
    bool up = how.rounding == SW_ROUND_UP;
    sw_value steps =
        sw_select(builder, is_negative(builder, bits), up ? inwards : outwards, up ? outwards : inwards);
    return step_if(builder, compared(builder, back, up ? SW_LESS : SW_GREATER, a), nearest, steps);
}

sw_value sw_convert_number(sw_builder *builder, sw_conversion conversion, sw_value a)
{
    uint16_t permissions = builder->permissions;
    if (conversion.saturates || conversion.rounding > SW_ROUND_TO_EVEN)
        builder->permissions = 0; /* the steps meet infinities even where the program does not */
    if (sw_is_float(type_of(builder, a)))
        a = (sw_is_float(conversion.to) ? between_floats : float_to_integer)(builder, conversion, a);
    else
        a = (sw_is_float(conversion.to) ? integer_to_float : between_integers)(builder, conversion, a);
    builder->permissions = permissions;
    return a;
}
