/* combine.c - integer instructions that do two operations at once. */
#include "amd/codegen/selector.h"

typedef struct combination {
    uint8_t outer, inner; /* sw_op: outer(inner(a, b), c) */
    uint16_t opcode;      /* takes a, b, c */
} combination;

/* clang-format off */
static const combination combinations[] = {
    {SW_OP_ADD,  SW_OP_SHL,  SW_V_LSHL_ADD_U32},
    {SW_OP_ADD,  SW_OP_MUL,  SW_V_MAD_U32_U24},
    {SW_OP_ADD,  SW_OP_ADD,  SW_V_ADD3_U32},
    {SW_OP_ADD,  SW_OP_XOR,  SW_V_XAD_U32},
    {SW_OP_SHL,  SW_OP_ADD,  SW_V_ADD_LSHL_U32},
    {SW_OP_OR,   SW_OP_SHL,  SW_V_LSHL_OR_B32},
    {SW_OP_OR,   SW_OP_AND,  SW_V_AND_OR_B32},
    {SW_OP_OR,   SW_OP_OR,   SW_V_OR3_B32},
    {SW_OP_UMIN, SW_OP_UMIN, SW_V_MIN3_U32},
    {SW_OP_UMAX, SW_OP_UMAX, SW_V_MAX3_U32},
    {SW_OP_SMIN, SW_OP_SMIN, SW_V_MIN3_I32},
    {SW_OP_SMAX, SW_OP_SMAX, SW_V_MAX3_I32},
};
/* clang-format on */

sw_amd_factors sw_amd_classify_factors(const sw_amd_selector *selector, const sw_inst *product)
{
    enum { LIMIT = 1 << 24 };
    if (sw_type_bits(product->type) < 24)
        return SW_AMD_UNSIGNED_24;
    sw_known b = sw_known_of(selector->function, product->few_args[1]);
    if (b.umax >= LIMIT && (b.smin < -LIMIT / 2 || b.smax >= LIMIT / 2))
        return SW_AMD_FULL_FACTORS;
    sw_known a = sw_known_of(selector->function, product->few_args[0]);
    if (SW_MAX(a.umax, b.umax) < LIMIT)
        return SW_AMD_UNSIGNED_24;
    return SW_MIN(a.smin, b.smin) >= -LIMIT / 2 && SW_MAX(a.smax, b.smax) < LIMIT / 2 ? SW_AMD_SIGNED_24
                                                                                      : SW_AMD_FULL_FACTORS;
}

/* An instruction that has swallowed another is not worth swallowing: that would only bring the other back. */
static sw_inst *absorb_plain(const sw_amd_selector *selector, sw_value value, sw_op op)
{
    return selector->values[value].is_combined ? NULL : sw_amd_absorb(selector, value, op);
}

static sw_amd_value try_combination(sw_amd_selector *selector, sw_inst *inst, const combination *row,
                                    unsigned side)
{
    sw_inst *inner = absorb_plain(selector, inst->few_args[side], row->inner);
    if (!inner)
        return SW_AMD_NO_VALUE;
    sw_amd_value a = sw_amd_arg(selector, inner, 0), b = sw_amd_arg(selector, inner, 1),
                 c = sw_amd_arg(selector, inst, !side);
    if (!sw_amd_fit_constant_bus(selector->writer, a, b, c))
        return SW_AMD_NO_VALUE;
    sw_amd_factors factors =
        row->inner == SW_OP_MUL ? sw_amd_classify_factors(selector, inner) : SW_AMD_UNSIGNED_24;
    if (factors == SW_AMD_FULL_FACTORS)
        return SW_AMD_NO_VALUE;
    return sw_amd_alu3(selector->writer, factors == SW_AMD_SIGNED_24 ? SW_V_MAD_I32_I24 : row->opcode, a, b,
                       c);
}

/* (x >> start) & ones */
static sw_amd_value try_bit_field(sw_amd_selector *selector, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    sw_inst *shift = sw_amd_look_into(selector, inst->few_args[0], SW_OP_LSHR);
    uint64_t mask, start;
    if (!shift || !sw_is_constant(selector->function, inst->few_args[1], &mask) || mask >= UINT32_MAX ||
        !sw_is_power_of_two(mask + 1) || selector->values[inst->few_args[0]].use_count > 1)
        return SW_AMD_NO_VALUE;
    sw_amd_value source = sw_amd_arg(selector, shift, 0), amount = sw_amd_arg(selector, shift, 1);
    uint32_t width = sw_bit_length(mask);
    if (!sw_amd_is_scalar(writer, sw_amd_pair(source.low, amount.low)))
        return sw_amd_alu3(writer, SW_V_BFE_U32, source, amount, sw_amd_number(writer, width));
    if (!sw_amd_is_number(writer, amount, &start))
        return SW_AMD_NO_VALUE;
    return sw_amd_alu2(writer, SW_S_BFE_U32, source, sw_amd_number(writer, width << 16 | (start & 31)));
}

/* ((a ^ b) & mask) ^ b takes a where the mask is set, and b elsewhere. */
static sw_amd_value try_bit_select(sw_amd_selector *selector, sw_inst *inst, unsigned side)
{
    sw_inst *masked = absorb_plain(selector, inst->few_args[side], SW_OP_AND);
    sw_value b = inst->few_args[!side];
    for (unsigned i = 0; masked && i < 2; i++) {
        sw_inst *difference = sw_amd_look_into(selector, masked->few_args[i], SW_OP_XOR);
        if (difference && (difference->few_args[0] == b || difference->few_args[1] == b))
            return sw_amd_alu3(selector->writer, SW_V_BFI_B32, sw_amd_arg(selector, masked, !i),
                               sw_amd_arg(selector, difference, difference->few_args[0] == b),
                               sw_amd_value_of(selector, b));
    }
    return SW_AMD_NO_VALUE;
}

static sw_amd_value try_side(sw_amd_selector *selector, sw_inst *inst, sw_op op, unsigned side)
{
    sw_op inner = sw_op_of(selector->function, inst->few_args[side]);
    if (op == SW_OP_XOR)
        return try_bit_select(selector, inst, side);
    for (const combination *row = combinations; row != combinations + SW_COUNT_OF(combinations); row++)
        if (row->outer == op && row->inner == inner)
            return try_combination(selector, inst, row, side);
    return SW_AMD_NO_VALUE;
}

sw_amd_value sw_amd_combine(sw_amd_selector *selector, sw_inst *inst)
{
    sw_op op = inst->op == SW_OP_POINTER_ADD ? SW_OP_ADD : inst->op;
    if (op == SW_OP_AND)
        return try_bit_field(selector, inst);
    sw_amd_value result = try_side(selector, inst, op, 0);
    return result.low || !sw_op_has(op, SW_COMMUTES) ? result : try_side(selector, inst, op, 1);
}
