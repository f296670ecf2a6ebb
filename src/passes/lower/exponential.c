/* exponential.c - exponentials and logarithms of f16 and f32, from the native ones to base 2.
 *
 * Those are good to 1 ulp but know no f32 denormals, so the work is in scaling, and in changing the base
 * without losing bits. */
#include "passes/lower/expand.h"

/* A constant as the sum of two f32s. Both are positive, so that an infinity times each adds up to no NaN. */
typedef struct factor {
    uint32_t high, low;
} factor;

static const factor log2_of_e = {0x3fb8aa3b, 0x32a57060}, log2_of_10 = {0x40549a78, 0x33979a37};
static const factor log_of_2 = {0x3f317217, 0x3377d1cf}, log10_of_2 = {0x3e9a209a, 0x3284fbd0};

static const uint32_t f32_sign = 0x80000000, f32_126 = 0x42fc0000;

/* addend + a * bits */
static sw_value add_multiple(sw_builder *builder, sw_value addend, sw_value a, uint32_t bits)
{
    return sw_ternary(builder, SW_OP_FMA, a, sw_constant(builder->function, SW_TYPE_F32, bits), addend);
}

static sw_value power_of_2(sw_builder *builder, sw_value a, bool keeps_denormals)
{
    if (!keeps_denormals)
        return sw_unary(builder, SW_OP_NATIVE_EXP2, a);
    sw_value small = sw_compare_with(builder, SW_OP_FCOMPARE, SW_LESS, a, f32_sign | f32_126);
    sw_value raise = sw_constant_if(builder, small, SW_TYPE_F32, sw_power_of_two_bits(SW_TYPE_F32, 6));
    sw_value raised = sw_unary(builder, SW_OP_NATIVE_EXP2, sw_binary(builder, SW_OP_FADD, a, raise));
    return sw_scale_if(builder, small, raised, -64);
}

/* 2^whole * 2^(a * log2(base) - whole). Where the whole part is held at its limit, what is left over takes
 * the result on to zero or infinity. */
static sw_value power(sw_builder *builder, sw_value a, factor log2_of_base, bool approximately)
{
    sw_value product = sw_binary_with(builder, SW_OP_FMUL, a, log2_of_base.high);
    if (approximately)
        return sw_unary(builder, SW_OP_NATIVE_EXP2, product);
    uint64_t limit = sw_power_of_two_bits(SW_TYPE_F32, 8);
    sw_value whole = sw_unary(builder, SW_OP_FROUND_EVEN, product);
    whole = sw_binary_with(builder, SW_OP_FMIN, sw_binary_with(builder, SW_OP_FMAX, whole, f32_sign | limit),
                           limit);
    sw_value fraction = add_multiple(builder, sw_unary(builder, SW_OP_FNEG, whole), a, log2_of_base.high);
    sw_value near_one =
        sw_unary(builder, SW_OP_NATIVE_EXP2, add_multiple(builder, fraction, a, log2_of_base.low));
    return sw_binary(builder, SW_OP_FLDEXP, near_one,
                     sw_convert(builder, SW_OP_FLOAT_TO_SIGNED, SW_TYPE_I32, whole));
}

static sw_value logarithm_2(sw_builder *builder, sw_value a, bool keeps_denormals)
{
    if (!keeps_denormals)
        return sw_unary(builder, SW_OP_NATIVE_LOG2, a);
    sw_value small =
        sw_compare_with(builder, SW_OP_FCOMPARE, SW_LESS, a, sw_power_of_two_bits(SW_TYPE_F32, -126));
    sw_value raised = sw_unary(builder, SW_OP_NATIVE_LOG2, sw_scale_if(builder, small, a, 32));
    sw_value excess = sw_constant_if(builder, small, SW_TYPE_F32, sw_power_of_two_bits(SW_TYPE_F32, 5));
    return sw_binary(builder, SW_OP_FSUB, raised, excess);
}

static sw_value change_base(sw_builder *builder, sw_value logarithm, factor by, bool approximately)
{
    if (approximately)
        return sw_binary_with(builder, SW_OP_FMUL, logarithm, by.high + 1); /* the nearest, for both bases */
    return add_multiple(builder, sw_binary_with(builder, SW_OP_FMUL, logarithm, by.low), logarithm, by.high);
}

static sw_value expand_f32(sw_builder *builder, sw_op op, sw_value a, bool approximately)
{
    bool keeps_denormals = !approximately && !builder->function->flushes_f32_denormals;
    switch (op) {
    case SW_OP_FEXP2: return power_of_2(builder, a, keeps_denormals);
    case SW_OP_FEXP: return power(builder, a, log2_of_e, approximately);
    case SW_OP_FEXP10: return power(builder, a, log2_of_10, approximately);
    case SW_OP_FLOG2: return logarithm_2(builder, a, keeps_denormals);
    default:
        return change_base(builder, logarithm_2(builder, a, keeps_denormals),
                           op == SW_OP_FLOG ? log_of_2 : log10_of_2, approximately);
    }
}

sw_value sw_expand_exponential(sw_builder *builder, const sw_inst *inst)
{
    sw_op op = inst->op;
    sw_value a = inst->few_args[0];
    if (inst->type == SW_TYPE_F64)
        return 0;
    if (inst->type == SW_TYPE_F32)
        return expand_f32(builder, op, a, inst->flags & SW_MAY_APPROXIMATE);
    if (op == SW_OP_FEXP2 || op == SW_OP_FLOG2)
        return sw_unary(builder, op == SW_OP_FEXP2 ? SW_OP_NATIVE_EXP2 : SW_OP_NATIVE_LOG2, a);
    /* The short form in f32 has more range and more bits than an f16 needs. */
    a = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, a);
    return sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F16, expand_f32(builder, op, a, true));
}
