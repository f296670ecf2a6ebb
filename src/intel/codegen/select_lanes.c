/* select_lanes.c - reading other lanes, through a flag or the address register. */
#include "intel/codegen/selector.h"

static sw_intel_word ballot(sw_intel_writer *writer, sw_intel_word mask)
{
    sw_intel_draft draft;
    sw_intel_begin(&draft, SW_INTEL_BALLOT, SW_INTEL_CMP, SW_INTEL_UD);
    sw_intel_use_source(writer, &draft, 0, mask, false);
    draft.native.is_scalar = true;
    sw_intel_word lanes = sw_intel_define(writer, &draft, SW_INTEL_RESULT, 1, 0);
    sw_intel_define(writer, &draft, SW_INTEL_FLAG_RESULT, 1, 0);
    sw_intel_finish(writer, &draft);
    return lanes;
}

sw_intel_word sw_intel_pick(sw_intel_writer *writer, sw_intel_word base, sw_intel_word offset)
{
    sw_intel_draft draft;
    sw_intel_begin(&draft, SW_INTEL_PICK, SW_INTEL_MOV, SW_INTEL_UD);
    sw_intel_use_source(writer, &draft, 0, base, false);
    sw_intel_use_source(writer, &draft, 1, sw_intel_half_of(offset, false), false);
    draft.native.is_scalar = sw_intel_is_uniform(writer, offset);
    sw_intel_word picked = sw_intel_define(writer, &draft, SW_INTEL_RESULT, 1, SW_EARLY);
    sw_intel_finish(writer, &draft);
    return picked;
}

static sw_intel_word read_lane(sw_intel_writer *writer, sw_intel_word value, sw_intel_word lane)
{
    if (sw_intel_is_uniform(writer, value))
        return value;
    if (lane.kind == SW_INTEL_NUMBER)
        return sw_intel_pick(writer, value, sw_intel_number(lane.number % writer->lanes * 4));
    lane = sw_intel_alu(writer, SW_INTEL_AND, SW_INTEL_UD, lane, sw_intel_number(writer->lanes - 1));
    return sw_intel_pick(writer, value,
                         sw_intel_alu(writer, SW_INTEL_SHL, SW_INTEL_UD, lane, sw_intel_number(2)));
}

static sw_intel_word read_first_lane(sw_intel_writer *writer, sw_intel_word value)
{
    if (sw_intel_is_uniform(writer, value))
        return value;
    sw_intel_word active = ballot(writer, sw_intel_number(UINT32_MAX));
    sw_intel_word first = sw_intel_alu(writer, SW_INTEL_FBL, SW_INTEL_UD, active, SW_INTEL_NO_WORD);
    return sw_intel_pick(writer, value,
                         sw_intel_alu(writer, SW_INTEL_SHL, SW_INTEL_UD, first, sw_intel_number(2)));
}

sw_intel_word sw_intel_lane_index(sw_intel_writer *writer)
{
    sw_intel_draft draft;
    sw_intel_begin(&draft, SW_INTEL_LANE_INDEX, SW_INTEL_MOV, SW_INTEL_UD);
    draft.native.is_scalar = false;
    return sw_intel_finish_result(writer, &draft);
}

/* How many of the mask's bits belong to lower lanes. */
static sw_intel_word count_below(sw_intel_writer *writer, sw_intel_word mask)
{
    sw_intel_word lane = sw_intel_lane_index(writer);
    if (sw_intel_is_number(mask, UINT32_MAX))
        return lane;
    sw_intel_word own = sw_intel_alu(writer, SW_INTEL_SHL, SW_INTEL_UD, sw_intel_number(1), lane);
    mask = sw_intel_alu(writer, SW_INTEL_AND, SW_INTEL_UD, sw_intel_subtract(writer, own, sw_intel_number(1)),
                        mask);
    return sw_intel_alu(writer, SW_INTEL_CBIT, SW_INTEL_UD, mask, SW_INTEL_NO_WORD);
}

sw_intel_value sw_intel_select_lanes(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_writer *writer = selector->writer;
    sw_intel_word a = inst->arg_count > 0 ? sw_intel_arg(selector, value, 0).low : SW_INTEL_NO_WORD;
    sw_intel_word b = inst->arg_count > 1 ? sw_intel_arg(selector, value, 1).low : SW_INTEL_NO_WORD;
    switch (inst->op) {
    case SW_OP_BALLOT: return sw_intel_pair(ballot(writer, a), sw_intel_number(0));
    case SW_OP_READ_FIRST_LANE: return sw_intel_single(read_first_lane(writer, a));
    case SW_OP_READ_LANE: return sw_intel_single(read_lane(writer, a, read_first_lane(writer, b)));
    case SW_OP_SHUFFLE: return sw_intel_single(read_lane(writer, a, b));
    case SW_OP_AMD_MBCNT_LO: return sw_intel_single(sw_intel_add(writer, count_below(writer, a), b));
    case SW_OP_AMD_MBCNT_HI: return sw_intel_single(b);
    case SW_OP_SLEEP: return sw_intel_single(SW_INTEL_NO_WORD);
    default: sw_intel_refuse(selector, value);
    }
}
