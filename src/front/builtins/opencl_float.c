/* opencl_float.c - the maths and common functions that need no library. */
#include "front/builtins/opencl.h"

static uint64_t infinity_bits(unsigned width)
{
    return sw_float_convert(width, 16, 0x7c00, SW_ROUND_TO_EVEN);
}

static sw_value from_bits(sw_builder *builder, sw_type type, sw_value bits)
{
    return sw_convert(builder, SW_OP_BITCAST, type, bits);
}

static sw_value quiet_nan(sw_builder *builder, sw_type type, sw_value payload)
{
    unsigned width = sw_type_bits(type);
    uint64_t infinity = infinity_bits(width);
    payload = sw_resize(builder, SW_OP_ZERO_EXTEND, sw_integer_type(width), payload);
    return from_bits(builder, type, sw_binary_with(builder, SW_OP_OR, payload, infinity | infinity >> 1));
}

static sw_value next_after(sw_builder *builder, sw_value a, sw_value goal)
{
    sw_type type = type_of(builder, a);
    sw_value bits = to_bits(builder, a), one = bits_like(builder, bits, 1),
             back = bits_like(builder, bits, UINT64_MAX);
    sw_value is_below = compared(builder, a, SW_LESS, goal);
    sw_value outwards = sw_binary(builder, SW_OP_XOR, is_below, is_negative(builder, bits));
    sw_value next = from_bits(builder, type,
                              sw_binary(builder, SW_OP_ADD, bits, sw_select(builder, outwards, one, back)));
    sw_value smallest = with_sign_of(builder, bits_like(builder, a, 1), goal);
    next = sw_select(builder, compared_to(builder, a, SW_EQUAL, 0), smallest, next);
    next = sw_select(builder, compared(builder, a, SW_NOT_EQUAL, goal), next, goal);
    return sw_select(builder, is_nan(builder, a), a, next);
}

static sw_value by_magnitude(sw_builder *builder, sw_op extreme, sw_value a, sw_value b)
{
    unsigned beats = extreme == SW_OP_FMAX ? SW_GREATER : SW_LESS;
    sw_value a_size = magnitude(builder, a), b_size = magnitude(builder, b),
             tie = sw_binary(builder, extreme, a, b);
    sw_value unless_a = sw_select(builder, compared(builder, b_size, beats, a_size), b, tie);
    return sw_select(builder, compared(builder, a_size, beats, b_size), a, unless_a);
}

static sw_value is_not_finite(sw_builder *builder, sw_value a)
{
    sw_value size = magnitude(builder, a);
    return sw_compare_with(builder, SW_OP_FCOMPARE, SW_EQUAL | SW_UNORDERED, size,
                           infinity_bits(bits_of(builder, a)));
}

static sw_value exponent_of(sw_builder *builder, sw_value a)
{
    return sw_binary_with(builder, SW_OP_SUB, sw_unary(builder, SW_OP_FEXPONENT, a), 1);
}

/* FP_ILOGB0 and FP_ILOGBNAN are those of clang's header. */
static sw_value integer_exponent(sw_builder *builder, sw_value a)
{
    sw_value exponent = exponent_of(builder, a), largest = bits_like(builder, exponent, INT32_MAX);
    sw_value smallest = bits_like(builder, exponent, sw_top_bit(32));
    exponent = sw_select(builder, is_not_finite(builder, a), largest, exponent);
    return sw_select(builder, compared_to(builder, a, SW_EQUAL, 0), smallest, exponent);
}

static sw_value float_exponent(sw_builder *builder, sw_value a)
{
    sw_value exponent =
        sw_convert(builder, SW_OP_SIGNED_TO_FLOAT, type_of(builder, a), exponent_of(builder, a));
    sw_value size = magnitude(builder, a),
             lowest = negated(builder, bits_like(builder, a, infinity_bits(bits_of(builder, a))));
    exponent = sw_select(builder, is_not_finite(builder, a), size, exponent);
    return sw_select(builder, compared_to(builder, a, SW_EQUAL, 0), lowest, exponent);
}

/* A zero or an infinity gives a zero of its sign. */
static sw_value fraction_above_floor(sw_builder *builder, sw_value a)
{
    unsigned classes = SW_CLASS_NEGATIVE_INFINITY | SW_CLASS_POSITIVE_INFINITY | SW_CLASS_NEGATIVE_ZERO;
    sw_value zero = with_sign_of(builder, bits_like(builder, a, 0), a),
             fraction = sw_unary(builder, SW_OP_FFRACT, a);
    return sw_select(builder, sw_binary_with(builder, SW_OP_FCLASS, a, classes), zero, fraction);
}

/* fmod takes away all but the quotient's lowest bits, and long division finds those. Every step is exact, and
 * a multiple that overflows is too large to be taken away. libclc's fails on denormals. */
static sw_value nearest_remainder(sw_builder *builder, sw_value a, sw_value b, unsigned bits,
                                  sw_value *quotient)
{
    sw_value size = magnitude(builder, b), count = sw_constant(builder->function, SW_TYPE_I32, 0), fits = 0;
    sw_value rest = magnitude(builder, a);
    rest = sw_binary(builder, SW_OP_FREM, rest, scaled(builder, size, 1 << bits));
    for (unsigned bit = bits; bit-- > 0;) {
        sw_value multiple = scaled(builder, size, 1 << bit);
        fits = compared(builder, rest, SW_GREATER_OR_EQUAL, multiple);
        rest = sw_select(builder, fits, minus(builder, rest, multiple), rest);
        count = sw_select(builder, fits, sw_binary_with(builder, SW_OP_OR, count, 1U << bit), count);
    }
    sw_value twice = plus(builder, rest, rest), beyond_half = compared(builder, twice, SW_GREATER, size);
    sw_value odd_tie = sw_binary(builder, SW_OP_AND, fits, compared(builder, twice, SW_EQUAL, size));
    sw_value goes_on = sw_binary(builder, SW_OP_OR, beyond_half, odd_tie), a_bits = to_bits(builder, a);
    rest = sw_select(builder, goes_on, minus(builder, rest, size), rest);
    count =
        sw_binary(builder, SW_OP_ADD, count, sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, goes_on));
    count = sw_binary_with(builder, SW_OP_AND, count, sw_low_mask(bits));
    sw_value differ = is_negative(builder, sw_binary(builder, SW_OP_XOR, a_bits, to_bits(builder, b)));
    *quotient =
        sw_select(builder, differ, sw_binary(builder, SW_OP_SUB, bits_like(builder, count, 0), count), count);
    sw_value was_negative = is_negative(builder, a_bits);
    return sw_select(builder, was_negative, negated(builder, rest), rest);
}

/* The special function unit has no f64, and the precision is ours to choose. */
static sw_value native(sw_builder *builder, uint32_t number, sw_value a, sw_value b)
{
    switch (number) {
    case OPENCL(NATIVE_SIN): return sw_native_sine(builder, SW_OP_NATIVE_SIN, a);
    case OPENCL(NATIVE_COS): return sw_native_sine(builder, SW_OP_NATIVE_COS, a);
    case OPENCL(NATIVE_TAN): return sw_native_tangent(builder, a);
    case OPENCL(NATIVE_RECIP): return sw_unary(builder, SW_OP_NATIVE_RECIPROCAL, a);
    case OPENCL(NATIVE_RSQRT): return sw_unary(builder, SW_OP_NATIVE_RSQRT, a);
    case OPENCL(NATIVE_DIVIDE): return sw_permitted(builder, SW_MAY_APPROXIMATE, SW_OP_FDIV, a, b);
    case OPENCL(NATIVE_POWR):
        return sw_unary(builder, SW_OP_NATIVE_EXP2,
                        times(builder, sw_unary(builder, SW_OP_NATIVE_LOG2, a), b));
    default: return sw_permitted(builder, SW_MAY_APPROXIMATE, sw_opencl_rows[number].op, a, 0);
    }
}

sw_value sw_opencl_float(sw_opencl_lane *lane)
{
    sw_builder *builder = lane->call->builder;
    uint32_t number = lane->call->number;
    sw_value a = lane->args[0], b = lane->args[1], c = lane->args[2];
    switch (number) {
    case OPENCL(FDIM): {
        sw_value zero = bits_like(builder, a, 0), difference = minus(builder, a, b);
        return sw_select(builder, compared(builder, a, SW_LESS_OR_EQUAL, b), zero, difference);
    }
    case OPENCL(FRACT):
        lane->second = sw_unary(builder, SW_OP_FFLOOR, a);
        return fraction_above_floor(builder, a);
    case OPENCL(FREXP):
        lane->second = sw_unary(builder, SW_OP_FEXPONENT, a);
        return sw_unary(builder, SW_OP_FMANTISSA, a);
    case OPENCL(MODF):
        lane->second = sw_unary(builder, SW_OP_FTRUNC, a);
        return sw_fraction_beside(builder, a, lane->second);
    case OPENCL(SINCOS):
        lane->second = sw_call_library(lane, OPENCL(COS));
        return sw_call_library(lane, OPENCL(SIN));
    case OPENCL(TGAMMA): return sw_opencl_gamma(lane);
    case OPENCL(REMAINDER): return nearest_remainder(builder, a, b, 1, &(sw_value){0});
    case OPENCL(REMQUO): return nearest_remainder(builder, a, b, 7, &lane->second);
    case OPENCL(ILOGB): return integer_exponent(builder, a);
    case OPENCL(LOGB): return float_exponent(builder, a);
    case OPENCL(MAXMAG):
    case OPENCL(MINMAG): return by_magnitude(builder, sw_opencl_rows[number].op, a, b);
    case OPENCL(NAN): return quiet_nan(builder, lane->call->type, a);
    case OPENCL(NEXTAFTER): return next_after(builder, a, b);
    case OPENCL(RSQRT):
    case OPENCL(HALF_RSQRT): return sw_inverse_root(builder, a);
    case OPENCL(HALF_SQRT): return sw_permitted(builder, SW_MAY_ROUND_LOOSELY, SW_OP_FSQRT, a, 0);
    case OPENCL(HALF_DIVIDE): return sw_permitted(builder, SW_MAY_ROUND_LOOSELY, SW_OP_FDIV, a, b);
    case OPENCL(HALF_RECIP):
        return sw_permitted(builder, SW_MAY_ROUND_LOOSELY, SW_OP_FDIV, number_like(builder, a, 1), a);
    case OPENCL(FCLAMP): return sw_clamp(builder, SW_OP_FMIN, a, b, c);
    case OPENCL(DEGREES): return scaled(builder, a, 180 / PI);
    case OPENCL(RADIANS): return scaled(builder, a, PI / 180);
    case OPENCL(MIX): return fused(builder, minus(builder, b, a), c, a);
    case OPENCL(STEP): return sw_unit_step(builder, a, b);
    case OPENCL(SMOOTHSTEP): return sw_smooth_step(builder, a, b, c);
    case OPENCL(SIGN): return sw_float_sign(builder, a);
    default: {
        sw_type type = lane->call->type, narrow = SW_MIN(type, SW_TYPE_F32);
        a = to_float(builder, narrow, a);
        return to_float(builder, type, native(builder, number, a, b ? to_float(builder, narrow, b) : 0));
    }
    }
}
