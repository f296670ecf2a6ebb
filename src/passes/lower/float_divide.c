/* float_divide.c - fdiv and frem.
 *
 * A correctly rounded quotient is Markstein's ("Computation of Elementary Functions on the IBM RISC
 * System/6000 Processor", 1990): refine the reciprocal, then correct the quotient by its exact residue. */
#include "passes/lower/expand.h"

static sw_value reciprocal(sw_builder *builder, sw_value b, unsigned newton_steps)
{
    sw_value inverse = sw_unary(builder, SW_OP_NATIVE_RECIPROCAL, b);
    sw_value one = sw_power_of_two(builder, sw_type_of(builder->function, b), 0);
    for (unsigned i = 0; i < newton_steps; i++)
        inverse =
            sw_ternary(builder, SW_OP_FMA, sw_subtract_product(builder, one, b, inverse), inverse, inverse);
    return inverse;
}

/* quotient + residue * inverse is a better quotient. */
typedef struct estimate {
    sw_value quotient, residue, inverse;
} estimate;

static sw_value corrected(sw_builder *builder, estimate guess)
{
    return sw_ternary(builder, SW_OP_FMA, guess.residue, guess.inverse, guess.quotient);
}

static estimate first_estimate(sw_builder *builder, sw_value a, sw_value b, unsigned newton_steps)
{
    sw_value inverse = reciprocal(builder, b, newton_steps);
    sw_value quotient = sw_binary(builder, SW_OP_FMUL, a, inverse);
    return (estimate){quotient, sw_subtract_product(builder, a, b, quotient), inverse};
}

/* One correction short of the rounded quotient, provided that no step overflows or underflows. */
static estimate last_estimate(sw_builder *builder, sw_value a, sw_value b)
{
    if (sw_type_of(builder->function, a) == SW_TYPE_F64)
        return first_estimate(builder, a, b, 2);
    estimate guess = first_estimate(builder, a, b, 1);
    sw_value quotient = corrected(builder, guess);
    return (estimate){quotient, sw_subtract_product(builder, a, b, quotient), guess.inverse};
}

/* The steps turn zeros and infinities into NaNs. This puts the right answer back. */
static sw_value fix_up(sw_builder *builder, sw_value quotient, sw_value a, sw_value b)
{
    if (sw_target_has(builder, SW_OP_AMD_DIV_FIXUP, sw_type_of(builder->function, a)))
        return sw_ternary(builder, SW_OP_AMD_DIV_FIXUP, quotient, b, a);
    /* Mantissas have the signs and the special values of their numbers, but nothing that overflows. */
    sw_value inverse = sw_unary(builder, SW_OP_NATIVE_RECIPROCAL, sw_unary(builder, SW_OP_FMANTISSA, b));
    sw_value rough = sw_binary(builder, SW_OP_FMUL, sw_unary(builder, SW_OP_FMANTISSA, a), inverse);
    unsigned normal = SW_CLASS_NEGATIVE_NORMAL | SW_CLASS_POSITIVE_NORMAL;
    return sw_select(builder, sw_binary_with(builder, SW_OP_FCLASS, rough, normal), quotient, rough);
}

static sw_value divide_scaled(sw_builder *builder, sw_value a, sw_value b)
{
    sw_value scaled_b = sw_ternary(builder, SW_OP_AMD_DIV_SCALE, b, b, a);
    sw_value scaled_a = sw_ternary(builder, SW_OP_AMD_DIV_SCALE, a, b, a);
    sw_value is_scaled = sw_ternary(builder, SW_OP_AMD_DIV_SCALED, a, b, a);
    estimate guess = last_estimate(builder, scaled_a, scaled_b);
    sw_value args[] = {guess.residue, guess.inverse, guess.quotient, is_scaled};
    sw_type type = sw_type_of(builder->function, a);
    return fix_up(builder, sw_build_list(builder, SW_OP_AMD_DIV_FMAS, type, 0, args, 4), a, b);
}

static sw_value exponent_gap(sw_builder *builder, sw_value a, sw_value b)
{
    sw_value exponent = sw_unary(builder, SW_OP_FEXPONENT, a);
    return sw_binary(builder, SW_OP_SUB, exponent, sw_unary(builder, SW_OP_FEXPONENT, b));
}

/* Scaling an f32 quotient down to a denormal rounds it again. That goes wrong only if the first rounding made
 * a tie, which a step towards the true quotient undoes. */
static sw_value avoid_false_tie(sw_builder *builder, sw_value quotient, sw_value error, sw_value gap)
{
    const uint32_t hidden_bit = 1U << 23;
    sw_value bits = sw_to_bits(builder, quotient);
    sw_value field = sw_binary_with(builder, SW_OP_AND, sw_binary_with(builder, SW_OP_LSHR, bits, 23), 0xff);
    sw_value kept = sw_binary_with(builder, SW_OP_ADD, sw_binary(builder, SW_OP_ADD, field, gap), 31);
    sw_value lost = sw_binary(builder, SW_OP_SHL, sw_binary_with(builder, SW_OP_OR, bits, hidden_bit), kept);
    sw_value is_half = sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, lost, 1U << 31);
    sw_value is_denormal = sw_compare_with(builder, SW_OP_UCOMPARE, SW_LESS, kept, 32);
    return sw_step_towards(builder, sw_binary(builder, SW_OP_AND, is_half, is_denormal), quotient, error);
}

/* The residues of divide_scaled may be denormal, and those of mantissas cannot be. */
static sw_value divide_mantissas(sw_builder *builder, sw_value a, sw_value b)
{
    sw_value top = sw_unary(builder, SW_OP_FMANTISSA, a), bottom = sw_unary(builder, SW_OP_FMANTISSA, b);
    sw_value quotient = corrected(builder, last_estimate(builder, top, bottom));
    sw_value gap = exponent_gap(builder, a, b);
    if (!sw_flushes(builder->function, sw_type_of(builder->function, a))) {
        sw_value residue = sw_subtract_product(builder, top, bottom, quotient);
        quotient = avoid_false_tie(builder, quotient, sw_binary(builder, SW_OP_FMUL, residue, bottom), gap);
    }
    return fix_up(builder, sw_binary(builder, SW_OP_FLDEXP, quotient, gap), a, b);
}

static bool is_plus_or_minus_one(const sw_function *function, sw_value a)
{
    sw_type type = sw_type_of(function, a);
    uint64_t bits;
    return sw_is_constant(function, a, &bits) &&
           (bits & sw_low_mask(sw_type_bits(type) - 1)) == sw_power_of_two_bits(type, 0);
}

/* a * b, which for a reciprocal needs no instruction. */
static sw_value times(sw_builder *builder, sw_value a, sw_value b)
{
    const sw_inst *factor = sw_inst_of(builder->function, a);
    if (!is_plus_or_minus_one(builder->function, a))
        return sw_binary(builder, SW_OP_FMUL, a, b);
    return factor->bits >> (sw_type_bits(factor->type) - 1) ? sw_unary(builder, SW_OP_FNEG, b) : b;
}

static sw_value times_reciprocal(sw_builder *builder, sw_value a, sw_value b)
{
    return times(builder, a, sw_unary(builder, SW_OP_NATIVE_RECIPROCAL, b));
}

/* Brings an f32 divisor in from either end of the range, and scales the quotient alike. */
static sw_value divide_by_scaled_divisor(sw_builder *builder, sw_value a, sw_value b)
{
    sw_value size = sw_unary(builder, SW_OP_FABS, b), scale = sw_power_of_two(builder, SW_TYPE_F32, 0);
    for (int sign = -1; sign <= 1; sign += 2) {
        sw_value is_extreme = sw_compare_with(builder, SW_OP_FCOMPARE, sign < 0 ? SW_LESS : SW_GREATER, size,
                                              sw_power_of_two_bits(SW_TYPE_F32, 96 * sign));
        scale = sw_select(builder, is_extreme, sw_power_of_two(builder, SW_TYPE_F32, -32 * sign), scale);
    }
    return sw_binary(builder, SW_OP_FMUL,
                     times_reciprocal(builder, a, sw_binary(builder, SW_OP_FMUL, b, scale)), scale);
}

/* f32 within 2.5 ulp. The reciprocal takes and gives no denormals, so the divisor must be kept from both
 * ends. */
static sw_value divide_loosely(sw_builder *builder, sw_value a, sw_value b)
{
    bool is_reciprocal = is_plus_or_minus_one(builder->function, a);
    if (builder->function->flushes_f32_denormals) {
        if (is_reciprocal)
            return times_reciprocal(builder, a, b);
        sw_value huge = sw_compare_with(builder, SW_OP_FCOMPARE, SW_GREATER, sw_unary(builder, SW_OP_FABS, b),
                                        sw_power_of_two_bits(SW_TYPE_F32, 96));
        return sw_scale_if(builder, huge, times_reciprocal(builder, a, sw_scale_if(builder, huge, b, -32)),
                           -32);
    }
    if (!sw_target_has(builder, SW_OP_FMANTISSA, SW_TYPE_F32))
        return divide_by_scaled_divisor(builder, a, b);
    sw_value top = is_reciprocal ? a : sw_unary(builder, SW_OP_FMANTISSA, a);
    sw_value quotient = times_reciprocal(builder, top, sw_unary(builder, SW_OP_FMANTISSA, b));
    sw_value above = is_reciprocal ? sw_constant(builder->function, SW_TYPE_I32, 0)
                                   : sw_unary(builder, SW_OP_FEXPONENT, a);
    sw_value gap = sw_binary(builder, SW_OP_SUB, above, sw_unary(builder, SW_OP_FEXPONENT, b));
    return sw_binary(builder, SW_OP_FLDEXP, quotient, gap);
}

/* f32 has the range for every step, and so many more bits that rounding twice does no harm. */
static sw_value divide_halves(sw_builder *builder, sw_value a, sw_value b, bool loosely)
{
    a = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, a);
    b = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, b);
    sw_value quotient = loosely ? times_reciprocal(builder, a, b)
                                : fix_up(builder, corrected(builder, first_estimate(builder, a, b, 0)), a, b);
    return sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F16, quotient);
}

static sw_value divide_approximately(sw_builder *builder, const sw_inst *inst)
{
    sw_value a = inst->few_args[0], b = inst->few_args[1];
    if (inst->type == SW_TYPE_F64) {
        sw_value quotient = corrected(builder, last_estimate(builder, a, b));
        return inst->flags & SW_NO_INFINITY ? quotient : fix_up(builder, quotient, a, b);
    }
    if (sw_op_of(builder->function, b) == SW_OP_NATIVE_SQRT)
        return times(builder, a, sw_unary(builder, SW_OP_NATIVE_RSQRT, sw_arg(builder->function, b, 0)));
    return times_reciprocal(builder, a, b);
}

/* 1 / b, if that is a constant with all its digits. */
static sw_value constant_reciprocal(sw_builder *builder, sw_value b)
{
    sw_type type = sw_type_of(builder->function, b);
    int limit = type == SW_TYPE_F16 ? 14 : 126;
    uint64_t bits;
    if (!sw_is_constant(builder->function, b, &bits))
        return 0;
    uint64_t size = bits & sw_low_mask(sw_type_bits(type) - 1);
    if (size < sw_power_of_two_bits(type, -limit) || size > sw_power_of_two_bits(type, limit))
        return 0;
    return sw_binary(builder, SW_OP_FDIV, sw_power_of_two(builder, type, 0), b);
}

sw_value sw_expand_fdiv(sw_builder *builder, const sw_inst *inst)
{
    sw_value a = inst->few_args[0], b = inst->few_args[1];
    bool loosely = inst->flags & SW_MAY_ROUND_LOOSELY;
    bool may_round_twice = inst->flags & (SW_MAY_ROUND_LOOSELY | SW_MAY_USE_RECIPROCAL | SW_MAY_APPROXIMATE);
    sw_value inverse = may_round_twice ? constant_reciprocal(builder, b) : 0;
    if (inverse)
        return sw_binary(builder, SW_OP_FMUL, a, inverse);
    if (inst->flags & SW_MAY_APPROXIMATE)
        return divide_approximately(builder, inst);
    if (inst->type == SW_TYPE_F16)
        return divide_halves(builder, a, b, loosely);
    if (inst->type == SW_TYPE_F32 && loosely && inst->flags & SW_MAY_USE_RECIPROCAL)
        return times(builder, a, divide_loosely(builder, sw_power_of_two(builder, SW_TYPE_F32, 0), b));
    if (inst->type == SW_TYPE_F32 && loosely)
        return divide_loosely(builder, a, b);
    bool can_scale =
        sw_target_has(builder, SW_OP_AMD_DIV_SCALE, inst->type) && !sw_flushes(builder->function, inst->type);
    return can_scale ? divide_scaled(builder, a, b) : divide_mantissas(builder, a, b);
}

/* (top * 2^gap) less a multiple of bottom, smaller in size than bottom. Both are mantissas, so every residue
 * is a multiple of their last place and below 1, and the fma is exact. A turn takes as many bits of the gap
 * as leave its rounded quotient within one of the truth. */
static sw_value reduce_in_loop(sw_builder *builder, sw_value top, sw_value bottom, sw_value gap,
                               sw_block tail)
{
    sw_function *function = builder->function;
    sw_type type = sw_type_of(function, top);
    sw_value inverse = reciprocal(builder, bottom, type == SW_TYPE_F64);
    sw_block loop = sw_add_block(function);
    sw_jump(builder, loop);

    builder->block = loop;
    sw_value rest = sw_add_phi(function, loop, type), left = sw_add_phi(function, loop, SW_TYPE_I32);
    sw_add_arg(function, rest, top);
    sw_add_arg(function, left, gap);
    sw_value step = sw_binary_with(builder, SW_OP_UMIN, left, type == SW_TYPE_F64 ? 38 : 18);
    sw_value raised = sw_binary(builder, SW_OP_FLDEXP, rest, step);
    sw_value quotient = sw_unary(builder, SW_OP_FROUND_EVEN, sw_binary(builder, SW_OP_FMUL, raised, inverse));
    sw_value next_rest = sw_subtract_product(builder, raised, quotient, bottom);
    sw_value next_left = sw_binary(builder, SW_OP_SUB, left, step);
    sw_branch(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, next_left, 0), loop, tail);
    sw_add_arg(function, rest, next_rest);
    sw_add_arg(function, left, next_left);

    builder->block = tail;
    builder->before = sw_block_of(function, tail)->first;
    return next_rest;
}

/* An infinite dividend or a zero divisor makes a NaN in the loop, which is the answer. */
sw_value sw_expand_frem(sw_builder *builder, const sw_inst *inst, sw_block tail)
{
    sw_type type = inst->type == SW_TYPE_F16 ? SW_TYPE_F32 : inst->type;
    sw_value a = sw_convert(builder, SW_OP_FCONVERT, type, inst->few_args[0]);
    sw_value b = sw_convert(builder, SW_OP_FCONVERT, type, inst->few_args[1]);
    sw_value a_size = sw_unary(builder, SW_OP_FABS, a), b_size = sw_unary(builder, SW_OP_FABS, b);
    sw_value top = sw_unary(builder, SW_OP_FMANTISSA, a_size),
             bottom = sw_unary(builder, SW_OP_FMANTISSA, b_size);
    sw_value gap = sw_binary_with(builder, SW_OP_SMAX, exponent_gap(builder, a, b), 0);

    sw_value rest = reduce_in_loop(builder, top, bottom, gap, tail);
    sw_value overshot = sw_compare_with(builder, SW_OP_FCOMPARE, SW_LESS, rest, 0);
    rest = sw_select(builder, overshot, sw_binary(builder, SW_OP_FADD, rest, bottom), rest);
    rest = sw_binary(builder, SW_OP_FLDEXP, rest, sw_unary(builder, SW_OP_FEXPONENT, b));
    rest = sw_binary(builder, SW_OP_FCOPYSIGN, rest, a);
    rest = sw_select(builder, sw_compare(builder, SW_OP_FCOMPARE, SW_LESS, a_size, b_size), a, rest);
    return sw_convert(builder, SW_OP_FCONVERT, inst->type, rest);
}
