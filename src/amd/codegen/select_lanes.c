/* select_lanes.c - operations across the lanes of a wave, and the few that fit no other subject. */
#include "amd/codegen/selector.h"

static sw_amd_value finish_with_result(sw_amd_writer *writer, sw_amd_draft *draft, sw_bank bank,
                                       unsigned count)
{
    sw_virtual first = sw_new_virtuals(writer->machine, bank, count);
    sw_amd_define(writer, draft, 0, first, count);
    sw_amd_finish(writer, draft);
    return sw_amd_pair(first, count == 2 ? first + 1 : 0);
}

static sw_amd_value read_lane(sw_amd_writer *writer, sw_amd_value value, sw_amd_value lane)
{
    if (sw_amd_is_scalar(writer, value))
        return value;
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_V_READLANE_B32);
    sw_amd_use_value(writer, &draft, 0, SW_BANK_VECTOR, value);
    uint64_t number;
    if (sw_amd_is_number(writer, lane, &number))
        draft.native.sources[1] = (uint16_t)(SW_AMD_ZERO + number % 64);
    else
        sw_amd_use_value(writer, &draft, 1, SW_BANK_SCALAR, lane);
    return finish_with_result(writer, &draft, SW_BANK_SCALAR, 1);
}

/* These go through the workgroup memory's crossbar, without touching the memory. */
static sw_amd_value cross(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value first,
                          sw_amd_value second, uint32_t offset)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, opcode);
    draft.native.immediate = (int32_t)offset;
    sw_amd_use_value(writer, &draft, 0, SW_BANK_VECTOR, first);
    if (second.low)
        sw_amd_use_value(writer, &draft, 1, SW_BANK_VECTOR, second);
    return finish_with_result(writer, &draft, SW_BANK_VECTOR, 1);
}

static sw_amd_value move_with_dpp(sw_amd_writer *writer, sw_amd_value old, sw_amd_value source,
                                  uint32_t settings)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_V_MOV_B32);
    draft.native.encoding = SW_AMD_DPP;
    draft.native.dpp.control = settings >> SW_DPP_CONTROL & 0x1ff;
    draft.native.dpp.row_mask = settings >> SW_DPP_ROW_MASK & 15;
    draft.native.dpp.bank_mask = settings >> SW_DPP_BANK_MASK & 15;
    draft.native.flags = settings >> SW_DPP_BOUND_CONTROL & 1 ? SW_AMD_BOUND_CTRL : 0;
    sw_amd_use_value(writer, &draft, 0, SW_BANK_VECTOR, source);
    sw_amd_use_value(writer, &draft, SW_AMD_NO_SLOT, SW_BANK_VECTOR, old)->flags |= SW_TIED;
    return finish_with_result(writer, &draft, SW_BANK_VECTOR, 1);
}

static sw_amd_value select_time(sw_amd_writer *writer, const sw_inst *inst)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, inst->op == SW_OP_SLEEP ? SW_S_SLEEP
                         : inst->immediate       ? SW_S_MEMREALTIME
                                                 : SW_S_MEMTIME);
    draft.traits = SW_HAS_EFFECT;
    draft.writes = SW_ANY_MEMORY;
    if (inst->op == SW_OP_CLOCK)
        return finish_with_result(writer, &draft, SW_BANK_SCALAR, 2);
    draft.native.immediate = (int32_t)(inst->immediate & UINT16_MAX);
    sw_amd_finish(writer, &draft);
    return SW_AMD_NO_VALUE;
}

sw_amd_value sw_amd_select_lanes(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_value args[3] = {0};
    for (unsigned i = 0; i < SW_MIN(inst->arg_count, SW_COUNT_OF(args)); i++)
        args[i] = sw_amd_arg(selector, inst, i);
    switch (inst->op) {
    case SW_OP_BALLOT: return sw_amd_alu2(writer, SW_S_AND_B64, args[0], SW_AMD_EXEC_VALUE);
    case SW_OP_READ_FIRST_LANE: return sw_amd_word(sw_amd_in_bank(writer, args[0].low, SW_BANK_SCALAR));
    case SW_OP_READ_LANE: return read_lane(writer, args[0], args[1]);
    case SW_OP_SHUFFLE:
        return cross(writer, SW_DS_BPERMUTE_B32,
                     sw_amd_apply(writer, SW_OP_SHL, args[1], sw_amd_number(writer, 2)), args[0], 0);
    case SW_OP_AMD_DS_PERMUTE: return cross(writer, SW_DS_PERMUTE_B32, args[0], args[1], 0);
    case SW_OP_AMD_DS_SWIZZLE:
        return cross(writer, SW_DS_SWIZZLE_B32, args[0], args[1], inst->immediate & UINT16_MAX);
    case SW_OP_AMD_DPP: return move_with_dpp(writer, args[0], args[1], inst->immediate);
    case SW_OP_AMD_MBCNT_LO: return sw_amd_alu2(writer, SW_V_MBCNT_LO_U32_B32, args[0], args[1]);
    case SW_OP_AMD_MBCNT_HI: return sw_amd_alu2(writer, SW_V_MBCNT_HI_U32_B32, args[0], args[1]);
    case SW_OP_AMD_PERM: return sw_amd_alu3(writer, SW_V_PERM_B32, args[0], args[1], args[2]);
    case SW_OP_CLOCK:
    case SW_OP_SLEEP: return select_time(writer, inst);
    default: sw_amd_refuse(selector, value);
    }
}
