/* integer.c - integer operations through i32: narrow ones widened to it, and i64 by halves. */
#include "ir/known.h"
#include "ir/wide.h"
#include "passes/lower/expand.h"

/* Narrow integers */

static bool reads_signs(sw_op op)
{
    switch (op) {
    case SW_OP_SMUL_HIGH:
    case SW_OP_SDIV:
    case SW_OP_SREM:
    case SW_OP_ASHR:
    case SW_OP_SMIN:
    case SW_OP_SMAX:
    case SW_OP_ABS:
    case SW_OP_SADD_SATURATE:
    case SW_OP_SSUB_SATURATE:
    case SW_OP_SCOMPARE: return true;
    default: return false;
    }
}

static sw_value clamp_signed(sw_builder *builder, sw_value a, unsigned bits)
{
    uint64_t highest = sw_low_mask(bits - 1);
    return sw_binary_with(builder, SW_OP_SMIN, sw_binary_with(builder, SW_OP_SMAX, a, ~highest), highest);
}

static sw_value put_above(sw_builder *builder, sw_value high, sw_value low, unsigned bits)
{
    return sw_binary(builder, SW_OP_OR, sw_binary_with(builder, SW_OP_SHL, high, bits), low);
}

/* The arguments had so many bits, and are now extended to i32. The result may have garbage above its own. */
static sw_value compute_widened(sw_builder *builder, const sw_inst *inst, const sw_value *args, unsigned bits)
{
    sw_op op = inst->op;
    sw_value a = args[0], b = args[1];
    switch (op) {
    case SW_OP_UMUL_HIGH:
    case SW_OP_SMUL_HIGH:
        return sw_binary_with(builder, SW_OP_LSHR, sw_binary(builder, SW_OP_MUL, a, b), bits);
    case SW_OP_UADD_SATURATE:
        return sw_binary_with(builder, SW_OP_UMIN, sw_binary(builder, SW_OP_ADD, a, b), sw_low_mask(bits));
    case SW_OP_SADD_SATURATE: return clamp_signed(builder, sw_binary(builder, SW_OP_ADD, a, b), bits);
    case SW_OP_SSUB_SATURATE: return clamp_signed(builder, sw_binary(builder, SW_OP_SUB, a, b), bits);
    case SW_OP_LEADING_ZEROS: return sw_binary_with(builder, SW_OP_SUB, sw_unary(builder, op, a), 32 - bits);
    case SW_OP_TRAILING_ZEROS: return sw_unary(builder, op, sw_binary_with(builder, SW_OP_OR, a, 1U << bits));
    case SW_OP_BIT_REVERSE:
    case SW_OP_BYTE_SWAP: return sw_binary_with(builder, SW_OP_LSHR, sw_unary(builder, op, a), 32 - bits);
    case SW_OP_FUNNEL_RIGHT: {
        sw_value both = put_above(builder, a, b, bits);
        return sw_binary(builder, SW_OP_LSHR, both, sw_binary_with(builder, SW_OP_AND, args[2], bits - 1));
    }
    case SW_OP_JOIN: return put_above(builder, b, a, bits);
    case SW_OP_HIGH_HALF: return sw_binary_with(builder, SW_OP_LSHR, a, bits / 2);
    case SW_OP_UCOMPARE:
    case SW_OP_SCOMPARE: return sw_compare(builder, op, inst->immediate, a, b);
    default: return sw_build_list(builder, op, SW_TYPE_I32, 0, args, inst->arg_count);
    }
}

static sw_value widen(sw_builder *builder, const sw_inst *inst)
{
    sw_op extension = reads_signs(inst->op) ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND;
    sw_value args[SW_FEW_ARGS] = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++)
        args[i] = sw_convert(builder, extension, SW_TYPE_I32, inst->few_args[i]);
    unsigned bits = sw_type_bits(sw_type_of(builder->function, inst->few_args[0]));
    return sw_convert(builder, SW_OP_TRUNCATE, inst->type, compute_widened(builder, inst, args, bits));
}

/* i32 */

static sw_value swap_bytes(sw_builder *builder, sw_value a)
{
    if (!sw_target_has(builder, SW_OP_AMD_PERM, SW_TYPE_I32)) {
        sw_value odd =
            sw_binary_with(builder, SW_OP_AND, sw_binary_with(builder, SW_OP_LSHR, a, 8), 0x00ff00ff);
        sw_value swapped = put_above(builder, sw_binary_with(builder, SW_OP_AND, a, 0x00ff00ff), odd, 8);
        return sw_ternary(builder, SW_OP_FUNNEL_RIGHT, swapped, swapped,
                          sw_constant(builder->function, SW_TYPE_I32, 16));
    }
    const uint32_t bytes_in_reverse = 0x00010203;
    return sw_ternary(builder, SW_OP_AMD_PERM, a, a,
                      sw_constant(builder->function, SW_TYPE_I32, bytes_in_reverse));
}

/* i64 */

static sw_wide halves(sw_builder *builder, sw_value a)
{
    if (sw_known_with_memo(builder->function, a, builder->memo).umax > UINT32_MAX)
        return sw_wide_split(builder, a);
    return sw_wide_extend(builder, SW_OP_ZERO_EXTEND, sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, a));
}

/* One multiply is enough for values that were extended from 32 bits with their signs. */
static sw_value multiply_extended(sw_builder *builder, sw_value a, sw_value b)
{
    const sw_function *function = builder->function;
    if (sw_known_signed_bits(function, a) > 32 || sw_known_signed_bits(function, b) > 32 ||
        (sw_known_non_negative(function, a) && sw_known_non_negative(function, b)))
        return 0;
    a = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, a);
    return sw_binary(builder, SW_OP_SMUL_WIDE, a, sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, b));
}

static sw_value by_halves(sw_builder *builder, const sw_inst *inst)
{
    sw_op op = inst->op;
    const sw_value *args = inst->few_args;
    sw_value product = op == SW_OP_MUL ? multiply_extended(builder, args[0], args[1]) : 0;
    if (product)
        return product;

    sw_wide pairs[SW_FEW_ARGS] = {{0}};
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sw_type_of(builder->function, args[i]) == SW_TYPE_I64)
            pairs[i] = halves(builder, args[i]);
    switch (op) {
    case SW_OP_SQUEEZE: {
        sw_value low = sw_binary_with(builder, SW_OP_AND, clamp_signed(builder, pairs[0].low, 16), 0xffff);
        return put_above(builder, clamp_signed(builder, pairs[0].high, 16), low, 16);
    }
    case SW_OP_UCOMPARE:
    case SW_OP_SCOMPARE: return sw_wide_compare(builder, op, inst->immediate, pairs[0], pairs[1]);
    case SW_OP_SELECT: return sw_wide_join(builder, sw_wide_select(builder, args[0], pairs[1], pairs[2]));
    case SW_OP_SHL:
    case SW_OP_LSHR:
    case SW_OP_ASHR: return sw_wide_join(builder, sw_wide_shift(builder, op, pairs[0], args[1]));
    case SW_OP_FUNNEL_RIGHT:
        return sw_wide_join(builder, sw_wide_funnel_right(builder, pairs[0], pairs[1], args[2]));
    default:
        return sw_wide_join(builder, inst->arg_count == 1 ? sw_wide_unary(builder, op, pairs[0])
                                                          : sw_wide_binary(builder, op, pairs[0], pairs[1]));
    }
}

sw_value sw_expand_integer(sw_builder *builder, const sw_inst *inst)
{
    sw_op op = inst->op;
    sw_type type = sw_type_of(builder->function, inst->few_args[op == SW_OP_SELECT]);
    if (sw_type_bits(type) < 32)
        return op == SW_OP_SELECT ? 0 : widen(builder, inst);
    if (op == SW_OP_UDIV || op == SW_OP_SDIV || op == SW_OP_UREM || op == SW_OP_SREM)
        return sw_expand_division(builder, inst);
    if (type == SW_TYPE_I64)
        return op == SW_OP_HIGH_HALF ? 0 : by_halves(builder, inst);
    if (op == SW_OP_HIGH_HALF)
        return widen(builder, inst);
    return op == SW_OP_BYTE_SWAP ? swap_bytes(builder, inst->few_args[0]) : 0;
}
