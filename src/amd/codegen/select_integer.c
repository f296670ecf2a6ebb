/* select_integer.c - integers of up to 32 bits, and changes of width.
 *
 * A narrow integer has garbage above it in its register, so truncating is free and extending is not. */
#include "amd/codegen/selector.h"

typedef struct integer_row {
    uint16_t scalar, vector; /* sw_amd_opcode; 0 where the unit has none */
    enum {
        PLAIN,
        REVERSED,
        CLAMPED
    } form; /* of the vector one; reversed, it takes the arguments the other way round */
} integer_row;

/* clang-format off */
static const integer_row rows[SW_OP_COUNT] = {
    [SW_OP_ADD]            = {SW_S_ADD_I32,       SW_V_ADD_U32,      PLAIN},
    [SW_OP_SUB]            = {SW_S_SUB_I32,       SW_V_SUB_U32,      PLAIN},
    [SW_OP_MUL]            = {SW_S_MUL_I32,       SW_V_MUL_LO_U32,   PLAIN},
    [SW_OP_UMUL_HIGH]      = {SW_S_MUL_HI_U32,    SW_V_MUL_HI_U32,   PLAIN},
    [SW_OP_SMUL_HIGH]      = {SW_S_MUL_HI_I32,    SW_V_MUL_HI_I32,   PLAIN},
    [SW_OP_AND]            = {SW_S_AND_B32,       SW_V_AND_B32,      PLAIN},
    [SW_OP_OR]             = {SW_S_OR_B32,        SW_V_OR_B32,       PLAIN},
    [SW_OP_XOR]            = {SW_S_XOR_B32,       SW_V_XOR_B32,      PLAIN},
    [SW_OP_SHL]            = {SW_S_LSHL_B32,      SW_V_LSHLREV_B32,  REVERSED},
    [SW_OP_LSHR]           = {SW_S_LSHR_B32,      SW_V_LSHRREV_B32,  REVERSED},
    [SW_OP_ASHR]           = {SW_S_ASHR_I32,      SW_V_ASHRREV_I32,  REVERSED},
    [SW_OP_UMIN]           = {SW_S_MIN_U32,       SW_V_MIN_U32,      PLAIN},
    [SW_OP_UMAX]           = {SW_S_MAX_U32,       SW_V_MAX_U32,      PLAIN},
    [SW_OP_SMIN]           = {SW_S_MIN_I32,       SW_V_MIN_I32,      PLAIN},
    [SW_OP_SMAX]           = {SW_S_MAX_I32,       SW_V_MAX_I32,      PLAIN},
    [SW_OP_UADD_SATURATE]  = {0,                  SW_V_ADD_U32,      CLAMPED},
    [SW_OP_USUB_SATURATE]  = {0,                  SW_V_SUB_U32,      CLAMPED},
    [SW_OP_SADD_SATURATE]  = {0,                  SW_V_ADD_I32,      CLAMPED},
    [SW_OP_SSUB_SATURATE]  = {0,                  SW_V_SUB_I32,      CLAMPED},
    [SW_OP_ABS]            = {SW_S_ABS_I32,       0,                 PLAIN},
    [SW_OP_LEADING_ZEROS]  = {SW_S_FLBIT_I32_B32, SW_V_FFBH_U32,     PLAIN},
    [SW_OP_TRAILING_ZEROS] = {SW_S_FF1_I32_B32,   SW_V_FFBL_B32,     PLAIN},
    [SW_OP_BIT_COUNT]      = {SW_S_BCNT1_I32_B32, SW_V_BCNT_U32_B32, PLAIN},
    [SW_OP_BIT_REVERSE]    = {SW_S_BREV_B32,      SW_V_BFREV_B32,    PLAIN},
};
/* clang-format on */

sw_amd_value sw_amd_apply(sw_amd_writer *writer, sw_op op, sw_amd_value a, sw_amd_value b)
{
    const integer_row *row = &rows[op];
    if (row->scalar && sw_amd_is_scalar(writer, a) && sw_amd_is_scalar(writer, b))
        return sw_amd_alu2(writer, row->scalar, a, b);
    bool is_reversed = row->form == REVERSED;
    sw_amd_draft draft;
    sw_amd_begin(&draft, row->vector);
    draft.native.flags = row->form == CLAMPED ? SW_AMD_CLAMPED : 0;
    return sw_amd_finish_alu(writer, &draft, (sw_amd_value[]){is_reversed ? b : a, is_reversed ? a : b},
                             NULL);
}

/* Addresses of variables become numbers only here, so the IR could not fold their sums. */
sw_amd_value sw_amd_add(sw_amd_writer *writer, sw_amd_value a, sw_amd_value b)
{
    uint64_t first, second;
    bool knows_first = sw_amd_is_number(writer, a, &first),
         knows_second = sw_amd_is_number(writer, b, &second);
    if (knows_first && knows_second)
        return sw_amd_number(writer, (uint32_t)(first + second));
    if ((knows_first && first == 0) || (knows_second && second == 0))
        return knows_first ? b : a;
    return sw_amd_apply(writer, SW_OP_ADD, a, b);
}

static sw_amd_value select_funnel(sw_amd_selector *selector, sw_inst *inst, sw_amd_value high,
                                  sw_amd_value low)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_value amount = sw_amd_arg(selector, inst, 2);
    uint64_t bits;
    if (!sw_amd_is_scalar(writer, sw_amd_pair(low.low, high.low)) || !sw_amd_is_number(writer, amount, &bits))
        return sw_amd_alu3(writer, SW_V_ALIGNBIT_B32, high, low, amount);
    if (high.low == low.low) /* with a copy of its own, the allocator can put the value beside that */
        high = sw_amd_alu1(writer, SW_S_MOV_B32, low);
    return sw_amd_word(
        sw_amd_alu2(writer, SW_S_LSHR_B64, sw_amd_pair(low.low, high.low), sw_amd_number(writer, bits & 31))
            .low);
}

sw_amd_value sw_amd_select_integer(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_value a = sw_amd_arg(selector, inst, 0);
    sw_amd_value b = inst->arg_count > 1 ? sw_amd_arg(selector, inst, 1) : sw_amd_number(writer, 0);
    switch (inst->op) {
    case SW_OP_ADD:
    case SW_OP_POINTER_ADD: return sw_amd_add(writer, a, b);

    case SW_OP_FUNNEL_RIGHT: return select_funnel(selector, inst, a, b);
    case SW_OP_ABS:
        return sw_amd_is_scalar(writer, a)
                   ? sw_amd_apply(writer, SW_OP_ABS, a, b)
                   : sw_amd_apply(writer, SW_OP_SMAX, a, sw_amd_apply(writer, SW_OP_SUB, b, a));
    case SW_OP_LEADING_ZEROS:
    case SW_OP_TRAILING_ZEROS: { /* the hardware gives -1 for zero */
        sw_amd_value count = sw_amd_apply(writer, inst->op, a, b);
        return sw_known_of(selector->function, inst->few_args[0]).umin > 0
                   ? count
                   : sw_amd_apply(writer, SW_OP_UMIN, count, sw_amd_number(writer, 32));
    }
    default:
        if (!rows[inst->op].vector)
            sw_amd_refuse(selector, value);
        return sw_amd_apply(writer, inst->op, a, b);
    }
}

static sw_amd_value extend_narrow(sw_amd_selector *selector, sw_value narrow, bool is_signed)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_value value = sw_amd_value_of(selector, narrow);
    unsigned bits = sw_type_bits(sw_type_of(selector->function, narrow));
    if (bits == 1)
        return sw_amd_choose(selector, narrow, sw_amd_number(writer, is_signed ? UINT32_MAX : 1),
                             sw_amd_number(writer, 0));
    if (bits == 32 || (sw_op_of(selector->function, narrow) == SW_OP_LOAD &&
                       sw_amd_loads_with_sign(selector, narrow) == is_signed))
        return value;
    if (!is_signed)
        return sw_amd_apply(writer, SW_OP_AND, value, sw_amd_number(writer, (uint32_t)sw_low_mask(bits)));
    if (sw_amd_is_scalar(writer, value))
        return sw_amd_alu1(writer, bits == 8 ? SW_S_SEXT_I32_I8 : SW_S_SEXT_I32_I16, value);
    return sw_amd_alu3(writer, SW_V_BFE_I32, value, sw_amd_number(writer, 0), sw_amd_number(writer, bits));
}

static sw_amd_value select_extension(sw_amd_selector *selector, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    bool is_signed = inst->op == SW_OP_SIGN_EXTEND;
    sw_amd_value low = extend_narrow(selector, inst->few_args[0], is_signed);
    if (inst->type != SW_TYPE_I64)
        return low;
    return sw_amd_pair(low.low, is_signed
                                    ? sw_amd_apply(writer, SW_OP_ASHR, low, sw_amd_number(writer, 31)).low
                                    : sw_amd_immediate(writer, 0));
}

sw_amd_value sw_amd_select_resize(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_value a = sw_amd_arg(selector, inst, 0);
    if (inst->op == SW_OP_ZERO_EXTEND || inst->op == SW_OP_SIGN_EXTEND)
        return select_extension(selector, inst);
    if (inst->op == SW_OP_TRUNCATE && inst->type != SW_TYPE_I1)
        return sw_amd_word(a.low);
    if (inst->op == SW_OP_HIGH_HALF && inst->type == SW_TYPE_I32)
        return sw_amd_word(a.high);
    if (inst->op == SW_OP_JOIN && inst->type == SW_TYPE_I64)
        return sw_amd_pair(a.low, sw_amd_arg(selector, inst, 1).low);
    if (inst->op == SW_OP_JOIN && inst->type == SW_TYPE_I32)
        return sw_amd_join_halfwords(selector, inst->few_args[0], inst->few_args[1]);
    sw_amd_refuse(selector, value);
}
