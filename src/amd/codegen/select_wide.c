/* select_wide.c - the 64-bit integer operations that are cheaper whole than as halves. */
#include "amd/codegen/selector.h"

typedef struct carry_chain {
    sw_amd_opcode scalar[2], vector[2]; /* for the low half and the high */
} carry_chain;

static const carry_chain addition = {{SW_S_ADD_U32, SW_S_ADDC_U32}, {SW_V_ADD_CO_U32, SW_V_ADDC_CO_U32}};
static const carry_chain subtraction = {{SW_S_SUB_U32, SW_S_SUBB_U32}, {SW_V_SUB_CO_U32, SW_V_SUBB_CO_U32}};

static bool are_scalar(const sw_amd_writer *writer, sw_amd_value a, sw_amd_value b)
{
    return sw_amd_is_scalar(writer, a) && sw_amd_is_scalar(writer, b);
}

static sw_amd_value with_carry(sw_amd_writer *writer, const carry_chain *chain, sw_amd_value a,
                               sw_amd_value b)
{
    const sw_amd_opcode *opcodes = are_scalar(writer, a, b) ? chain->scalar : chain->vector;
    sw_amd_draft draft;
    sw_amd_value carry;
    sw_amd_begin(&draft, opcodes[0]);
    sw_amd_value low =
        sw_amd_finish_alu(writer, &draft, (sw_amd_value[]){sw_amd_word(a.low), sw_amd_word(b.low)}, &carry);
    return sw_amd_pair(low.low,
                       sw_amd_alu3(writer, opcodes[1], sw_amd_word(a.high), sw_amd_word(b.high), carry).low);
}

sw_amd_value sw_amd_add_wide(sw_amd_writer *writer, sw_amd_value a, sw_amd_value b)
{
    uint64_t low;
    if (sw_amd_is_number(writer, sw_amd_word(b.low), &low) && low == 0)
        return sw_amd_pair(a.low, sw_amd_add(writer, sw_amd_word(a.high), sw_amd_word(b.high)).low);
    return with_carry(writer, &addition, a, b);
}

static sw_amd_value select_product(sw_amd_selector *selector, sw_inst *inst, sw_amd_value a, sw_amd_value b)
{
    sw_amd_writer *writer = selector->writer;
    if (!are_scalar(writer, a, b))
        return sw_amd_alu3(writer, inst->op == SW_OP_UMUL_WIDE ? SW_V_MAD_U64_U32 : SW_V_MAD_I64_I32, a, b,
                           sw_amd_wide_number(writer, 0));
    sw_virtual low = sw_amd_apply(writer, SW_OP_MUL, a, b).low;
    return sw_amd_pair(
        low, sw_amd_apply(writer, inst->op == SW_OP_UMUL_WIDE ? SW_OP_UMUL_HIGH : SW_OP_SMUL_HIGH, a, b).low);
}

static sw_amd_value shift(sw_amd_writer *writer, sw_amd_opcode scalar, sw_amd_opcode vector, sw_amd_value a,
                          sw_amd_value amount)
{
    return are_scalar(writer, a, amount) ? sw_amd_alu2(writer, scalar, a, amount)
                                         : sw_amd_alu2(writer, vector, amount, a);
}

sw_amd_value sw_amd_select_wide(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    if (inst->arg_count != 2)
        sw_amd_refuse(selector, value);
    sw_amd_value a = sw_amd_arg(selector, inst, 0), b = sw_amd_arg(selector, inst, 1);
    switch (inst->op) {
    case SW_OP_ADD:
    case SW_OP_POINTER_ADD: return sw_amd_add_wide(writer, a, b);
    case SW_OP_SUB: return with_carry(writer, &subtraction, a, b);
    case SW_OP_UMUL_WIDE:
    case SW_OP_SMUL_WIDE: return select_product(selector, inst, a, b);
    case SW_OP_SHL: return shift(writer, SW_S_LSHL_B64, SW_V_LSHLREV_B64, a, b);
    case SW_OP_LSHR: return shift(writer, SW_S_LSHR_B64, SW_V_LSHRREV_B64, a, b);
    case SW_OP_ASHR: return shift(writer, SW_S_ASHR_I64, SW_V_ASHRREV_I64, a, b);
    case SW_OP_AND:
    case SW_OP_OR:
    case SW_OP_XOR: {
        sw_virtual low = sw_amd_apply(writer, inst->op, sw_amd_word(a.low), sw_amd_word(b.low)).low;
        return sw_amd_pair(low, sw_amd_apply(writer, inst->op, sw_amd_word(a.high), sw_amd_word(b.high)).low);
    }
    default: sw_amd_refuse(selector, value);
    }
}
