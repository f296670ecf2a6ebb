/* float_parts.c - exponents, mantissas and halves, for a target that has only plain f32 arithmetic. */
#include "ir/known.h"
#include "passes/lower/expand.h"

enum { FRACTION_BITS = 23, BIAS = 127, LEAST_EXPONENT = -126, DENORMAL_RAISE = 32 };

static sw_value from_bits(sw_builder *builder, sw_value bits)
{
    return sw_convert(builder, SW_OP_BITCAST, SW_TYPE_F32, bits);
}

static sw_value power_of_two(sw_builder *builder, sw_value exponent)
{
    const sw_function *function = builder->function;
    sw_value biased = sw_binary_with(builder, SW_OP_ADD, exponent, BIAS);
    uint64_t first, second;
    if (sw_op_of(function, exponent) != SW_OP_SELECT ||
        !sw_is_constant(function, sw_arg(function, exponent, 1), &first) ||
        !sw_is_constant(function, sw_arg(function, exponent, 2), &second))
        return from_bits(builder, sw_binary_with(builder, SW_OP_SHL, biased, FRACTION_BITS));
    return sw_select(builder, sw_arg(function, exponent, 0),
                     sw_power_of_two(builder, SW_TYPE_F32, (int)sw_sign_extend(first, 32)),
                     sw_power_of_two(builder, SW_TYPE_F32, (int)sw_sign_extend(second, 32)));
}

/* Up to three factors, the most extreme of them last. So an earlier product is inexact only where the result
 * is zero or infinite anyway, and there is one rounding. */
sw_value sw_expand_ldexp(sw_builder *builder, sw_value a, sw_value exponent)
{
    sw_known known = sw_known_of(builder->function, exponent);
    sw_value steps[3];
    int64_t count = 1;
    while (count < 3 && (known.smin < count * LEAST_EXPONENT || known.smax > count * BIAS))
        count++;
    for (int64_t i = 0; i < count; i++) {
        steps[i] = exponent;
        if (i + 1 == count && count < 3)
            break;
        steps[i] = sw_binary_with(builder, SW_OP_SMAX, exponent, (uint64_t)LEAST_EXPONENT);
        steps[i] = sw_binary_with(builder, SW_OP_SMIN, steps[i], BIAS);
        exponent = sw_binary(builder, SW_OP_SUB, exponent, steps[i]);
    }
    while (count > 0)
        a = sw_binary(builder, SW_OP_FMUL, a, power_of_two(builder, steps[--count]));
    return a;
}

sw_value sw_expand_frexp(sw_builder *builder, sw_op op, sw_value a)
{
    sw_function *function = builder->function;
    sw_value small = sw_compare_with(builder, SW_OP_FCOMPARE, SW_LESS, sw_unary(builder, SW_OP_FABS, a),
                                     sw_power_of_two_bits(SW_TYPE_F32, LEAST_EXPONENT));
    sw_value raised = sw_scale_if(builder, small, a, DENORMAL_RAISE), bits = sw_to_bits(builder, raised);
    sw_value field =
        sw_binary_with(builder, SW_OP_AND, sw_binary_with(builder, SW_OP_LSHR, bits, FRACTION_BITS), 0xff);
    sw_value is_ordinary =
        sw_compare_with(builder, SW_OP_UCOMPARE, SW_LESS, sw_binary_with(builder, SW_OP_SUB, field, 1), 0xfe);
    if (op == SW_OP_FMANTISSA) {
        bits = sw_binary_with(builder, SW_OP_AND, bits, ~(UINT64_C(0xff) << FRACTION_BITS));
        bits = sw_binary_with(builder, SW_OP_OR, bits, sw_power_of_two_bits(SW_TYPE_F32, -1));
        return sw_select(builder, is_ordinary, from_bits(builder, bits), raised);
    }
    sw_value usual = sw_constant(function, SW_TYPE_I32, BIAS - 1);
    sw_value excess =
        sw_select(builder, small, sw_constant(function, SW_TYPE_I32, BIAS - 1 + DENORMAL_RAISE), usual);
    sw_value exponent = sw_binary(builder, SW_OP_SUB, field, excess);
    return sw_select(builder, is_ordinary, exponent, sw_constant(function, SW_TYPE_I32, 0));
}

sw_value sw_step_towards(sw_builder *builder, sw_value condition, sw_value a, sw_value error)
{
    sw_value bits = sw_to_bits(builder, a);
    sw_value opposed = sw_binary_with(builder, SW_OP_ASHR,
                                      sw_binary(builder, SW_OP_XOR, bits, sw_to_bits(builder, error)), 31);
    sw_value next = sw_binary(builder, SW_OP_ADD, bits, sw_binary_with(builder, SW_OP_OR, opposed, 1));
    sw_value is_inexact = sw_compare_with(builder, SW_OP_FCOMPARE, SW_NOT_EQUAL, error, 0);
    sw_value moves = sw_binary(builder, SW_OP_AND, condition, is_inexact);
    return sw_select(builder, moves, from_bits(builder, next), a);
}

/* The product of two halves is exact. The sum is rounded to odd, with its error from Knuth's TwoSum. */
static sw_value fuse_for_halves(sw_builder *builder, const sw_value *args)
{
    sw_value product = sw_binary(builder, SW_OP_FMUL, args[0], args[1]);
    sw_value sum = sw_binary(builder, SW_OP_FADD, product, args[2]);
    sw_value taken = sw_binary(builder, SW_OP_FSUB, sum, product);
    sw_value first = sw_binary(builder, SW_OP_FSUB, product, sw_binary(builder, SW_OP_FSUB, sum, taken));
    sw_value error = sw_binary(builder, SW_OP_FADD, first, sw_binary(builder, SW_OP_FSUB, args[2], taken));
    sw_value last_bit = sw_binary_with(builder, SW_OP_AND, sw_to_bits(builder, sum), 1);
    return sw_step_towards(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, last_bit, 0), sum,
                           error);
}

/* f32 has more than twice the digits, so rounding twice does no harm but in `fma`. */
sw_value sw_widen_halves(sw_builder *builder, const sw_inst *inst)
{
    sw_inst wide = *inst;
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sw_type_of(builder->function, inst->few_args[i]) == SW_TYPE_F16)
            wide.few_args[i] = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, inst->few_args[i]);
    wide.flags = 0;
    if (inst->type != SW_TYPE_F16)
        return sw_build(builder, wide);
    wide.type = SW_TYPE_F32;
    return sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F16,
                      inst->op == SW_OP_FMA ? fuse_for_halves(builder, wide.few_args)
                                            : sw_build(builder, wide));
}

sw_value sw_expand_half_towards_zero(sw_builder *builder, sw_value a)
{
    sw_value nearest = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F16, a);
    sw_value kept = sw_unary(builder, SW_OP_FABS, sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, nearest));
    sw_value grew = sw_compare(builder, SW_OP_FCOMPARE, SW_GREATER, kept, sw_unary(builder, SW_OP_FABS, a));
    sw_value step = sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I16, grew);
    sw_value bits = sw_binary(builder, SW_OP_SUB, sw_to_bits(builder, nearest), step);
    return sw_convert(builder, SW_OP_BITCAST, SW_TYPE_F16, bits);
}

sw_value sw_expand_fract(sw_builder *builder, sw_value a)
{
    sw_type type = sw_type_of(builder->function, a);
    uint64_t one = sw_power_of_two_bits(type, 0);
    sw_value fraction = sw_binary(builder, SW_OP_FSUB, a, sw_unary(builder, SW_OP_FFLOOR, a));
    sw_value is_one = sw_compare_with(builder, SW_OP_FCOMPARE, SW_EQUAL, fraction, one);
    return sw_select(builder, is_one, sw_constant(builder->function, type, one - 1), fraction);
}
