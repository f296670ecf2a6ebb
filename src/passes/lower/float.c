/* float.c - square roots, signs and rounding, and the way to the other float expansions. */
#include "passes/lower/expand.h"

static sw_value copy_sign(sw_builder *builder, sw_type type, sw_value a, sw_value b)
{
    uint64_t size_mask = sw_low_mask(sw_type_bits(type) - 1);
    sw_value size = sw_binary_with(builder, SW_OP_AND, sw_to_bits(builder, a), size_mask);
    sw_value sign = sw_binary_with(builder, SW_OP_AND, sw_to_bits(builder, b), ~size_mask);
    return sw_convert(builder, SW_OP_BITCAST, type, sw_binary(builder, SW_OP_OR, size, sign));
}

static sw_value round_away(sw_builder *builder, sw_type type, sw_value a)
{
    sw_value whole = sw_unary(builder, SW_OP_FTRUNC, a);
    sw_value fraction = sw_unary(builder, SW_OP_FABS, sw_binary(builder, SW_OP_FSUB, a, whole));
    sw_value goes_on = sw_compare_with(builder, SW_OP_FCOMPARE, SW_GREATER_OR_EQUAL, fraction,
                                       sw_power_of_two_bits(type, -1));
    sw_value step = sw_constant_if(builder, goes_on, type, sw_power_of_two_bits(type, 0));
    return sw_binary(builder, SW_OP_FADD, whole, sw_binary(builder, SW_OP_FCOPYSIGN, step, a));
}

static sw_value approximate_remainder(sw_builder *builder, const sw_inst *inst)
{
    sw_inst division = *inst;
    division.op = SW_OP_FDIV;
    sw_value quotient = sw_unary(builder, SW_OP_FTRUNC, sw_build(builder, division));
    return sw_subtract_product(builder, inst->few_args[0], quotient, inst->few_args[1]);
}

static sw_value neighbour(sw_builder *builder, sw_value a, int places)
{
    sw_value bits = sw_binary_with(builder, SW_OP_ADD, sw_to_bits(builder, a), (uint64_t)places);
    return sw_convert(builder, SW_OP_BITCAST, SW_TYPE_F32, bits);
}

/* The native root is within 1 ulp. Its product with a neighbour is the square of their midpoint, less than a
 * residue can show, so the residue's sign picks between them. Zeros and infinities fail both tests. */
static sw_value rounded_f32_root(sw_builder *builder, sw_value a)
{
    sw_value root = sw_unary(builder, SW_OP_NATIVE_SQRT, a);
    sw_value below = neighbour(builder, root, -1), above = neighbour(builder, root, 1);
    sw_value too_high = sw_compare_with(builder, SW_OP_FCOMPARE, SW_LESS_OR_EQUAL,
                                        sw_subtract_product(builder, a, below, root), 0);
    sw_value too_low =
        sw_compare_with(builder, SW_OP_FCOMPARE, SW_GREATER, sw_subtract_product(builder, a, above, root), 0);
    return sw_select(builder, too_low, above, sw_select(builder, too_high, below, root));
}

/* One of Goldschmidt's steps and two of Newton's, as in Markstein, "Software Division and Square Root Using
 * Goldschmidt's Algorithms" (2004). */
static sw_value rounded_f64_root(sw_builder *builder, sw_value a)
{
    sw_value half = sw_power_of_two(builder, SW_TYPE_F64, -1);
    sw_value inverse = sw_unary(builder, SW_OP_NATIVE_RSQRT, a);
    sw_value root = sw_binary(builder, SW_OP_FMUL, a, inverse);
    sw_value slope = sw_binary(builder, SW_OP_FMUL, inverse, half);
    sw_value error = sw_subtract_product(builder, half, slope, root);
    root = sw_ternary(builder, SW_OP_FMA, root, error, root);
    slope = sw_ternary(builder, SW_OP_FMA, slope, error, slope);
    for (unsigned i = 0; i < 2; i++)
        root = sw_ternary(builder, SW_OP_FMA, sw_subtract_product(builder, a, root, root), slope, root);
    unsigned own_roots = SW_CLASS_NEGATIVE_ZERO | SW_CLASS_POSITIVE_ZERO | SW_CLASS_POSITIVE_INFINITY;
    return sw_select(builder, sw_binary_with(builder, SW_OP_FCLASS, a, own_roots), a, root);
}

static sw_value square_root(sw_builder *builder, const sw_inst *inst)
{
    sw_value a = inst->few_args[0];
    sw_type type = inst->type;
    bool approximately = inst->flags & SW_MAY_APPROXIMATE, loosely = inst->flags & SW_MAY_ROUND_LOOSELY;
    if (type == SW_TYPE_F16 ||
        (type == SW_TYPE_F32 && (approximately || (loosely && builder->function->flushes_f32_denormals))))
        return sw_unary(builder, SW_OP_NATIVE_SQRT, a);
    if (approximately)
        return rounded_f64_root(builder, a);

    /* Small numbers are raised by an even power of two, so that neither they nor their residues are denormal.
     */
    int raise = type == SW_TYPE_F64 ? 256 : 64, limit = type == SW_TYPE_F64 ? -768 : -64;
    sw_value small = sw_compare_with(builder, SW_OP_FCOMPARE, SW_LESS, a, sw_power_of_two_bits(type, limit));
    a = sw_scale_if(builder, small, a, raise);
    sw_value root = type == SW_TYPE_F64 ? rounded_f64_root(builder, a)
                    : loosely           ? sw_unary(builder, SW_OP_NATIVE_SQRT, a)
                                        : rounded_f32_root(builder, a);
    return sw_scale_if(builder, small, root, -raise / 2);
}

sw_value sw_expand_float(sw_builder *builder, const sw_inst *inst)
{
    sw_value a = inst->few_args[0];
    sw_type type = sw_type_of(builder->function, a);
    if (type == SW_TYPE_F64 && !sw_target_has(builder, SW_OP_FADD, type))
        return 0;
    switch (inst->op) {
    case SW_OP_FFRACT: return sw_expand_fract(builder, a);
    case SW_OP_FCONVERT_TO_ZERO: return sw_expand_half_towards_zero(builder, a);
    case SW_OP_FCOPYSIGN: return copy_sign(builder, inst->type, inst->few_args[0], inst->few_args[1]);
    case SW_OP_FROUND_AWAY: return round_away(builder, inst->type, inst->few_args[0]);
    case SW_OP_FDIV: return sw_expand_fdiv(builder, inst);
    case SW_OP_FREM: return inst->flags & SW_MAY_APPROXIMATE ? approximate_remainder(builder, inst) : 0;
    case SW_OP_FSQRT: return square_root(builder, inst);
    case SW_OP_FEXP2:
    case SW_OP_FEXP:
    case SW_OP_FEXP10:
    case SW_OP_FLOG2:
    case SW_OP_FLOG:
    case SW_OP_FLOG10: return sw_expand_exponential(builder, inst);
    default: break;
    }
    if (type != SW_TYPE_F32)
        return type == SW_TYPE_F16 && !sw_target_has(builder, SW_OP_FADD, type)
                   ? sw_widen_halves(builder, inst)
                   : 0;
    if (inst->op == SW_OP_FLDEXP)
        return sw_expand_ldexp(builder, a, inst->few_args[1]);
    return inst->op == SW_OP_FMANTISSA || inst->op == SW_OP_FEXPONENT ? sw_expand_frexp(builder, inst->op, a)
                                                                      : 0;
}
