/* opencl_integer.c - the integer and bitwise functions that are more than one operation. */
#include "front/builtins/opencl.h"

typedef struct signedness {
    bool is_signed;
    sw_op minimum, maximum, shift, high_product, extension;
} signedness;

static const signedness with_sign = {true,       SW_OP_SMIN,      SW_OP_SMAX,
                                     SW_OP_ASHR, SW_OP_SMUL_HIGH, SW_OP_SIGN_EXTEND};
static const signedness without_sign = {false,      SW_OP_UMIN,      SW_OP_UMAX,
                                        SW_OP_LSHR, SW_OP_UMUL_HIGH, SW_OP_ZERO_EXTEND};

/* a + b is 2(a & b) + (a ^ b), and also 2(a | b) - (a ^ b). */
static sw_value average(sw_builder *builder, const signedness *kind, bool rounds_up, sw_value a, sw_value b)
{
    sw_value half = sw_binary_with(builder, kind->shift, sw_binary(builder, SW_OP_XOR, a, b), 1);
    sw_value common = sw_binary(builder, rounds_up ? SW_OP_OR : SW_OP_AND, a, b);
    return sw_binary(builder, rounds_up ? SW_OP_SUB : SW_OP_ADD, common, half);
}

/* Other values are the implementation's to define. Cutting them lets a target use its short multiplier. */
static sw_value low_24_bits(sw_builder *builder, const signedness *kind, sw_value a)
{
    if (!kind->is_signed)
        return sw_binary_with(builder, SW_OP_AND, a, sw_low_mask(24));
    return sw_binary_with(builder, SW_OP_ASHR, sw_binary_with(builder, SW_OP_SHL, a, 8), 8);
}

static sw_value multiply_24(sw_builder *builder, const signedness *kind, sw_value a, sw_value b)
{
    a = low_24_bits(builder, kind, a);
    return sw_binary(builder, SW_OP_MUL, a, low_24_bits(builder, kind, b));
}

static sw_value saturated_in_128_bits(sw_builder *builder, const signedness *kind, const sw_value *args)
{
    sw_value low = sw_binary(builder, SW_OP_ADD, sw_binary(builder, SW_OP_MUL, args[0], args[1]), args[2]);
    sw_value carries = sw_compare(builder, SW_OP_UCOMPARE, SW_LESS, low, args[2]);
    sw_value high = sw_binary(builder, kind->high_product, args[0], args[1]);
    high = sw_binary(builder, SW_OP_ADD, high, sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, carries));
    sw_value fitting = bits_like(builder, low, 0), limit = bits_like(builder, low, UINT64_MAX);
    if (kind->is_signed) {
        high = sw_binary(builder, SW_OP_ADD, high, sw_binary_with(builder, SW_OP_ASHR, args[2], 63));
        fitting = sw_binary_with(builder, SW_OP_ASHR, low, 63);
        limit = sw_binary_with(builder, SW_OP_XOR, sw_binary_with(builder, SW_OP_ASHR, high, 63), INT64_MAX);
    }
    return sw_select(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, high, fitting), low, limit);
}

static sw_value saturated_multiply_add(sw_builder *builder, const signedness *kind, const sw_value *args)
{
    sw_type type = type_of(builder, args[0]);
    if (type == SW_TYPE_I64)
        return saturated_in_128_bits(builder, kind, args);
    sw_value wide[3];
    for (unsigned i = 0; i < 3; i++)
        wide[i] =
            sw_convert(builder, kind->extension, type == SW_TYPE_I32 ? SW_TYPE_I64 : SW_TYPE_I32, args[i]);
    sw_value sum = sw_binary(builder, SW_OP_ADD, sw_binary(builder, SW_OP_MUL, wide[0], wide[1]), wide[2]);
    sw_conversion back = {type, .from_signed = kind->is_signed, .to_signed = kind->is_signed,
                          .saturates = true};
    return sw_convert_number(builder, back, sum);
}

static sw_value rotate_left(sw_builder *builder, sw_value a, sw_value amount)
{
    amount = sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, amount);
    return sw_ternary(builder, SW_OP_FUNNEL_RIGHT, a, a,
                      sw_binary(builder, SW_OP_SUB, bits_like(builder, amount, 0), amount));
}

static sw_value select_bits(sw_builder *builder, const sw_value *args)
{
    sw_value a = to_bits(builder, args[0]), b = to_bits(builder, args[1]), mask = to_bits(builder, args[2]);
    sw_value changes = sw_binary(builder, SW_OP_AND, sw_binary(builder, SW_OP_XOR, a, b), mask);
    return sw_convert(builder, SW_OP_BITCAST, type_of(builder, args[0]),
                      sw_binary(builder, SW_OP_XOR, a, changes));
}

sw_value sw_opencl_integer(const sw_opencl_lane *lane)
{
    const sw_builtin_call *call = lane->call;
    sw_builder *builder = call->builder;
    const signedness *kind = sw_opencl_rows[call->number].shape[2] == 's' ? &with_sign : &without_sign;
    sw_value a = lane->args[0], b = lane->args[1], c = lane->args[2];
    switch (call->number) {
    case OPENCL(U_ABS): return a;
    case OPENCL(S_ABS_DIFF):
    case OPENCL(U_ABS_DIFF): {
        sw_value larger = sw_binary(builder, kind->maximum, a, b);
        return sw_binary(builder, SW_OP_SUB, larger, sw_binary(builder, kind->minimum, a, b));
    }
    case OPENCL(S_HADD):
    case OPENCL(U_HADD): return average(builder, kind, false, a, b);
    case OPENCL(S_RHADD):
    case OPENCL(U_RHADD): return average(builder, kind, true, a, b);
    case OPENCL(S_CLAMP):
    case OPENCL(U_CLAMP): return sw_clamp(builder, kind->minimum, a, b, c);
    case OPENCL(S_MAD_HI):
    case OPENCL(U_MAD_HI):
        return sw_binary(builder, SW_OP_ADD, sw_binary(builder, kind->high_product, a, b), c);
    case OPENCL(S_MAD_SAT):
    case OPENCL(U_MAD_SAT): return saturated_multiply_add(builder, kind, lane->args);
    case OPENCL(S_MUL24):
    case OPENCL(U_MUL24): return call->type == SW_TYPE_I32 ? multiply_24(builder, kind, a, b) : 0;
    case OPENCL(S_MAD24):
    case OPENCL(U_MAD24):
        return call->type == SW_TYPE_I32 ? sw_binary(builder, SW_OP_ADD, multiply_24(builder, kind, a, b), c)
                                         : 0;
    case OPENCL(S_UPSAMPLE):
    case OPENCL(U_UPSAMPLE):
        return sw_type_bits(call->type) == 2 * bits_of(builder, a) ? sw_binary(builder, SW_OP_JOIN, b, a) : 0;
    case OPENCL(ROTATE): return rotate_left(builder, a, b);
    case OPENCL(BITSELECT): return select_bits(builder, lane->args);
    default: /* select: a vector's lanes go by their top bits */
        return sw_select(builder,
                         call->count > 1 ? is_negative(builder, c)
                                         : sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, c, 0),
                         b, a);
    }
}
