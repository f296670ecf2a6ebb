/* dot.c - a dot product as one multiplication for each pair of factors. */
#include "passes/lower/expand.h"

bool sw_is_native_dot(const sw_lowering *target, uint32_t how)
{
    bool is_mixed = !(how & SW_DOT_FIRST_SIGNED) != !(how & SW_DOT_SECOND_SIGNED);
    return target->dots >> (how & SW_DOT_KINDS) & 1 && (!is_mixed || target->has_mixed_dots);
}

static sw_value factor_of(sw_builder *builder, const sw_inst *inst, unsigned side, unsigned at)
{
    sw_value word = inst->few_args[side];
    unsigned bits = sw_dot_factor_bits(inst->immediate), kind = inst->immediate & SW_DOT_KINDS;
    if (inst->immediate & SW_DOT_FIRST_SIGNED << side)
        return sw_binary_with(builder, SW_OP_ASHR, sw_binary_with(builder, SW_OP_SHL, word, 32 - at - bits),
                              32 - bits);
    sw_value field =
        sw_binary_with(builder, SW_OP_AND, sw_binary_with(builder, SW_OP_LSHR, word, at), sw_low_mask(bits));
    if (kind == SW_DOT_BF16)
        return sw_convert(builder, SW_OP_BITCAST, SW_TYPE_F32, sw_binary_with(builder, SW_OP_SHL, field, 16));
    if (kind != SW_DOT_F16)
        return field;
    field = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I16, field);
    return sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32,
                      sw_convert(builder, SW_OP_BITCAST, SW_TYPE_F16, field));
}

sw_value sw_expand_dot(sw_builder *builder, const sw_inst *inst)
{
    uint32_t how = inst->immediate;
    bool is_signed = how & SW_DOT_SIGNED, saturates = how & SW_DOT_SATURATES && !sw_dot_is_float(how);
    sw_op extension = is_signed ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND;
    sw_type wide = saturates ? SW_TYPE_I64 : inst->type;
    sw_value sum = sw_convert(builder, extension, wide, inst->few_args[2]);
    for (unsigned at = 0; at < 32; at += sw_dot_factor_bits(how)) {
        sw_value a = factor_of(builder, inst, 0, at), b = factor_of(builder, inst, 1, at);
        sum = sw_dot_is_float(how)
                  ? sw_ternary(builder, SW_OP_FMA, a, b, sum)
                  : sw_binary(builder, SW_OP_ADD, sum,
                              sw_convert(builder, extension, wide, sw_binary(builder, SW_OP_MUL, a, b)));
    }
    if (saturates && is_signed)
        sum = sw_binary_with(builder, SW_OP_SMIN,
                             sw_binary_with(builder, SW_OP_SMAX, sum, (uint64_t)INT32_MIN), INT32_MAX);
    else if (saturates)
        sum = sw_binary_with(builder, SW_OP_UMIN, sum, UINT32_MAX);
    return sw_convert(builder, SW_OP_TRUNCATE, inst->type, sum);
}
