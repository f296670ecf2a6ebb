/* select_boolean.c - compares, logic on lane masks, and selects.
 *
 * Every boolean is a lane mask. SCC never holds one for longer than a single instruction: whatever wants a
 * uniform boolean there repeats the scalar compare, which is as cheap as testing a saved result. */
#include "amd/codegen/selector.h"

/* Vector compares come in runs whose order is that of sw_relation, until the unordered ones. */
static sw_amd_opcode vector_compare(const sw_inst *inst, sw_type type)
{
    static const uint16_t floats[] = {SW_V_CMP_F_F16, SW_V_CMP_F_F32, SW_V_CMP_F_F64};
    static const uint16_t classes[] = {SW_V_CMP_CLASS_F16, SW_V_CMP_CLASS_F32, SW_V_CMP_CLASS_F64};
    static const uint16_t integers[2][2] = {{SW_V_CMP_F_U32, SW_V_CMP_F_U64},
                                            {SW_V_CMP_F_I32, SW_V_CMP_F_I64}};
    if (inst->op == SW_OP_FCLASS)
        return classes[type - SW_TYPE_F16];
    if (inst->op == SW_OP_FCOMPARE)
        return floats[type - SW_TYPE_F16] + inst->immediate;
    return integers[inst->op == SW_OP_SCOMPARE][sw_type_bits(type) == 64] + (inst->immediate & SW_ORDERED);
}

/* 0 if the scalar unit cannot do it. */
static sw_amd_opcode scalar_compare(const sw_amd_selector *selector, sw_inst *inst)
{
    /* clang-format off */
    static const uint16_t opcodes[3][8] = {
        {0, SW_S_CMP_LT_U32, SW_S_CMP_EQ_U32, SW_S_CMP_LE_U32, SW_S_CMP_GT_U32, SW_S_CMP_LG_U32, SW_S_CMP_GE_U32},
        {0, SW_S_CMP_LT_I32, SW_S_CMP_EQ_I32, SW_S_CMP_LE_I32, SW_S_CMP_GT_I32, SW_S_CMP_LG_I32, SW_S_CMP_GE_I32},
        {[SW_EQUAL] = SW_S_CMP_EQ_U64, [SW_NOT_EQUAL] = SW_S_CMP_LG_U64}};
    /* clang-format on */
    if (inst->op != SW_OP_UCOMPARE && inst->op != SW_OP_SCOMPARE)
        return SW_AMD_NO_OPCODE;
    sw_amd_value a = sw_amd_arg(selector, inst, 0), b = sw_amd_arg(selector, inst, 1);
    if (!sw_amd_is_scalar(selector->writer, a) || !sw_amd_is_scalar(selector->writer, b))
        return SW_AMD_NO_OPCODE;
    return opcodes[a.high ? 2 : inst->op == SW_OP_SCOMPARE][inst->immediate & SW_ORDERED];
}

void sw_amd_set_scc(sw_amd_selector *selector, sw_value condition, unsigned traits)
{
    sw_inst *compare = sw_amd_look_into(selector, condition, sw_op_of(selector->function, condition));
    sw_amd_opcode opcode = compare ? scalar_compare(selector, compare) : SW_AMD_NO_OPCODE;
    sw_amd_value sources[2] = {sw_amd_value_of(selector, condition), SW_AMD_EXEC_VALUE};
    for (unsigned i = 0; opcode && i < 2; i++)
        sources[i] = sw_amd_arg(selector, compare, i);
    sw_amd_draft draft;
    sw_amd_begin(&draft, opcode ? opcode : sw_amd_for_masks(selector->writer->target, SW_S_AND_B64));
    draft.traits = (uint8_t)traits;
    sw_amd_finish_alu(selector->writer, &draft, sources, NULL);
}

sw_amd_value sw_amd_select_compare(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    sw_type type = sw_type_of(selector->function, inst->few_args[0]);
    if (!sw_is_float(type) && sw_type_bits(type) < 32)
        sw_amd_refuse(selector, value);
    if (scalar_compare(selector, inst)) {
        sw_amd_set_scc(selector, value, 0);
        return sw_amd_mask_from_scc(writer);
    }
    return sw_amd_alu2(writer, vector_compare(inst, type), sw_amd_float_source(selector, inst->few_args[0]),
                       sw_amd_float_source(selector, inst->few_args[1]));
}

/* What a value is the negation of, or 0. */
static sw_value negation_of(const sw_amd_selector *selector, sw_value value)
{
    const sw_inst *inst = sw_amd_look_into(selector, value, SW_OP_XOR);
    uint64_t bits;
    return inst && sw_is_constant(selector->function, inst->few_args[1], &bits) && bits ? inst->few_args[0]
                                                                                        : 0;
}

sw_amd_value sw_amd_select_logic(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    static const uint16_t opcodes[][2] = {
        {SW_S_AND_B64, SW_S_ANDN2_B64}, {SW_S_OR_B64, SW_S_ORN2_B64}, {SW_S_XOR_B64, SW_S_XNOR_B64}};
    if (inst->op < SW_OP_AND || inst->op > SW_OP_XOR)
        sw_amd_refuse(selector, value);
    for (unsigned side = 0; side < 2; side++) {
        sw_value opposite = negation_of(selector, inst->few_args[side]);
        if (opposite)
            return sw_amd_mask_alu(selector->writer, opcodes[inst->op - SW_OP_AND][1],
                                   sw_amd_arg(selector, inst, !side), sw_amd_value_of(selector, opposite));
    }
    return sw_amd_mask_alu(selector->writer, opcodes[inst->op - SW_OP_AND][0], sw_amd_arg(selector, inst, 0),
                           sw_amd_arg(selector, inst, 1));
}

static sw_virtual choose_word(sw_amd_writer *writer, sw_amd_value mask, sw_virtual if_true,
                              sw_virtual if_false)
{
    if (if_true == if_false)
        return if_true;
    return sw_amd_alu3(writer, SW_V_CNDMASK_B32, sw_amd_word(if_false), sw_amd_word(if_true), mask).low;
}

static sw_amd_value choose_by_lane(sw_amd_selector *selector, sw_value condition, sw_amd_value if_true,
                                   sw_amd_value if_false)
{
    sw_amd_value mask = sw_amd_value_of(selector, condition);
    sw_virtual low = choose_word(selector->writer, mask, if_true.low, if_false.low);
    return sw_amd_pair(low, choose_word(selector->writer, mask, if_true.high, if_false.high));
}

sw_amd_value sw_amd_choose(sw_amd_selector *selector, sw_value condition, sw_amd_value if_true,
                           sw_amd_value if_false)
{
    sw_amd_writer *writer = selector->writer;
    if (!sw_amd_is_uniform(selector, condition) || !sw_amd_is_scalar(writer, if_true) ||
        !sw_amd_is_scalar(writer, if_false))
        return choose_by_lane(selector, condition, if_true, if_false);
    sw_amd_set_scc(selector, condition, 0);
    return sw_amd_alu2(writer, if_true.high ? SW_S_CSELECT_B64 : SW_S_CSELECT_B32, if_true, if_false);
}

static bool has_vector_modifier(const sw_amd_writer *writer, sw_amd_value source)
{
    return (source.neg || source.abs) && !sw_amd_is_scalar(writer, source);
}

/* Then the vector unit has made the mask and wants the result, even if both are uniform. */
static bool is_between_floats(const sw_amd_selector *selector, sw_value value, sw_value condition)
{
    sw_op test = sw_op_of(selector->function, condition);
    return (test == SW_OP_FCOMPARE || test == SW_OP_FCLASS) &&
           sw_is_float(sw_type_of(selector->function, selector->values[value].user));
}

sw_amd_value sw_amd_select_choice(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    sw_value condition = inst->few_args[0];
    sw_amd_value if_true = sw_amd_arg(selector, inst, 1), if_false = sw_amd_arg(selector, inst, 2);
    if (inst->type == SW_TYPE_I1 && !sw_amd_is_uniform(selector, condition)) {
        sw_amd_value mask = sw_amd_value_of(selector, condition),
                     taken = sw_amd_mask_alu(writer, SW_S_AND_B64, if_true, mask);
        return sw_amd_mask_alu(writer, SW_S_OR_B64, taken,
                               sw_amd_mask_alu(writer, SW_S_ANDN2_B64, if_false, mask));
    }
    if (sw_amd_is_uniform(selector, condition)) {
        sw_amd_value indexed = sw_amd_select_indexed(selector, value, inst);
        if (indexed.low)
            return indexed;
    }
    if (inst->type == SW_TYPE_F32) {
        sw_amd_value first = sw_amd_float_source(selector, inst->few_args[1]),
                     second = sw_amd_float_source(selector, inst->few_args[2]);
        if (has_vector_modifier(writer, first) || has_vector_modifier(writer, second))
            return sw_amd_alu3(writer, SW_V_CNDMASK_B32, second, first, sw_amd_value_of(selector, condition));
    }
    if (is_between_floats(selector, value, condition) && !if_true.high &&
        sw_amd_fit_constant_bus(writer, if_true, if_false, sw_amd_value_of(selector, condition)))
        return choose_by_lane(selector, condition, if_true, if_false);
    return sw_amd_choose(selector, condition, if_true, if_false);
}
