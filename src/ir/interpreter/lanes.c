/* lanes.c - operations that look across a subgroup's lanes. AMD's follow its Vega and RDNA3 manuals. */
#include "ir/interpreter/scalars.h"
#include "ir/subgroup.h"

enum { NO_LANE = SW_LANES };

static uint64_t swizzle_source(uint64_t lane, uint32_t pattern)
{
    uint64_t half = lane & 32, mask = pattern & 31, middle = pattern >> 5 & 31;
    if (pattern >= 0xe000) { /* for Fourier transforms */
        uint64_t reversed = 0;
        for (unsigned bit = 0; bit < 5; bit++)
            reversed = reversed << 1 | (lane >> bit & 1);
        return half | reversed >> sw_bit_count(mask) | (lane & mask);
    }
    if (pattern >= 0xc000)
        return half | (lane & mask) | ((pattern & 0x400 ? lane - middle : lane + middle) & ~mask & 31);
    if (pattern >= 0x8000)
        return (lane & ~UINT64_C(3)) | (pattern >> 2 * (lane & 3) & 3);
    return half | (((lane & mask) | middle) ^ (pattern >> 10 & 31));
}

static uint64_t dpp_source(uint64_t lane, uint32_t control)
{
    uint64_t column = lane % 16, row_start = lane - column, distance = control & 15;
    if (control < 0x100)
        return (lane & ~UINT64_C(3)) | (control >> 2 * (lane & 3) & 3);
    if (control < 0x110)
        return column + distance < 16 ? lane + distance : NO_LANE;
    if (control < 0x120)
        return column >= distance ? lane - distance : NO_LANE;
    if (control < 0x130)
        return row_start + (column - distance) % 16;
    if (control >= 0x150)
        return row_start + (control < 0x160 ? distance : column ^ distance);
    switch (control) {
    case 0x130: return lane + 1;
    case 0x134: return (lane + 1) % SW_LANES;
    case 0x138: return lane > 0 ? lane - 1 : NO_LANE;
    case 0x13c: return (lane - 1) % SW_LANES;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return lane >= 16 ? row_start - 1 : NO_LANE;
    case 0x143: return lane >= 32 ? 31 : NO_LANE;
    default: return NO_LANE;
    }
}

static uint64_t read_lane(const uint64_t *row, sw_lanes active, uint64_t lane, uint64_t otherwise)
{
    return lane < SW_LANES && active >> lane & 1 ? row[lane] : otherwise;
}

static uint64_t dpp(uint32_t immediate, const uint64_t *old, const uint64_t *source, sw_lanes active,
                    uint64_t lane)
{
    if (!(immediate >> (SW_DPP_ROW_MASK + lane / 16) & immediate >> (SW_DPP_BANK_MASK + lane / 4 % 4) & 1))
        return old[lane];
    return read_lane(source, active, dpp_source(lane, immediate >> SW_DPP_CONTROL & 0xfff),
                     immediate >> SW_DPP_BOUND_CONTROL & 1 ? 0 : old[lane]);
}

static uint64_t permute_row(const sw_inst *inst, sw_frame *frame, const uint64_t *old, const uint64_t *source,
                            uint64_t lane)
{
    uint64_t selectors = sw_row_of(frame, inst->few_args[1], 0)[sw_trailing_zeros(frame->active)];
    uint64_t row_start = (lane & ~UINT64_C(15)) ^ (inst->immediate & SW_PERMLANE_CROSSES ? 16 : 0);
    uint64_t otherwise = inst->immediate & SW_PERMLANE_FETCHES_INACTIVE ? SW_UNSPECIFIED
                         : inst->immediate & SW_PERMLANE_BOUND_CONTROL  ? 0
                                                                        : old[lane];
    return read_lane(source, frame->active, row_start + (selectors >> 4 * (lane % 16) & 15), otherwise);
}

static uint64_t ballot(const uint64_t *conditions, sw_lanes active)
{
    uint64_t result = 0;
    sw_each_lane (lane, active)
        result |= conditions[lane] << lane;
    return result;
}

static uint64_t sent_to(uint64_t receiver, const uint64_t *addresses, const uint64_t *values, sw_lanes active,
                        uint32_t size)
{
    uint64_t result = 0;
    sw_each_lane (lane, active)
        if (addresses[lane] / 4 % size == receiver)
            result = values[lane];
    return result;
}

uint64_t sw_lane_result(const sw_interpreter *self, const sw_inst *inst, const uint64_t *a, const uint64_t *b,
                        uint64_t lane)
{
    sw_lanes active = self->subgroup->frame->active;
    uint32_t size = self->plan->subgroup_size;
    uint64_t first = sw_trailing_zeros(active), lower_lanes = sw_low_mask((unsigned)lane);
    switch (inst->op) {
    case SW_OP_BALLOT: return ballot(a, active);
    case SW_OP_READ_FIRST_LANE: return read_lane(a, active, first, SW_UNSPECIFIED);
    case SW_OP_READ_LANE: return read_lane(a, active, read_lane(b, active, first, 0) % size, SW_UNSPECIFIED);
    case SW_OP_SHUFFLE: return read_lane(a, active, b[lane] % size, SW_UNSPECIFIED);
    case SW_OP_AMD_MBCNT_LO: return sw_bit_count(a[lane] & lower_lanes) + b[lane];
    case SW_OP_AMD_MBCNT_HI: return sw_bit_count(a[lane] & lower_lanes >> 32) + b[lane];
    case SW_OP_AMD_DS_PERMUTE: return sent_to(lane, a, b, active, size);
    case SW_OP_AMD_DS_SWIZZLE: return read_lane(a, active, swizzle_source(lane, inst->immediate & 0xffff), 0);
    case SW_OP_AMD_DPP: return dpp(inst->immediate, a, b, active, lane);
    case SW_OP_AMD_PERMLANE: return permute_row(inst, self->subgroup->frame, a, b, lane);
    default: return SW_UNSPECIFIED;
    }
}

sw_lanes sw_scanned_lanes(const sw_inst *inst, sw_lanes active, uint64_t lane)
{
    uint64_t cluster = SW_MIN(UINT64_C(1) << inst->immediate / SW_SCAN_CLUSTER_UNIT % 8, SW_LANES);
    if (inst->immediate & SW_SCAN_CLUSTERED)
        return active & sw_low_mask((unsigned)cluster) << (lane - lane % cluster);
    if (inst->op == SW_OP_REDUCE)
        return active;
    return active & sw_low_mask((unsigned)lane + !(inst->immediate & SW_SCAN_EXCLUSIVE));
}

static uint64_t combine(const sw_frame *frame, const sw_inst *inst, const uint64_t *row, sw_lanes lanes)
{
    if (!lanes)
        return sw_scan_identity(inst->immediate, inst->type);
    sw_scalars step = {.op = sw_scan_combiner(inst->immediate),
                       .result = inst->type,
                       .first = inst->type,
                       .function = frame->plan->function,
                       .args = {row[sw_trailing_zeros(lanes)]}};
    sw_each_lane (lane, lanes & (lanes - 1)) {
        step.args[1] = row[lane];
        step.args[0] = sw_low_mask(sw_type_bits(inst->type)) &
                       (sw_is_float(inst->type) ? sw_interpret_floats(&step) : sw_interpret_integers(&step));
    }
    return step.args[0];
}

bool sw_interpret_across_lanes(const sw_interpreter *self, sw_frame *frame, sw_inst *inst)
{
    if (!sw_op_has(inst->op, SW_CONVERGENT) && inst->op != SW_OP_AMD_MBCNT_LO &&
        inst->op != SW_OP_AMD_MBCNT_HI)
        return false;
    const uint64_t *a = sw_arg_row(frame, inst, 0), *b = sw_arg_row(frame, inst, inst->arg_count - 1);
    uint64_t *result = sw_row_of(frame, frame->current, 0);
    sw_each_lane (lane, frame->active)
        result[lane] = inst->op == SW_OP_REDUCE || inst->op == SW_OP_SCAN
                           ? combine(frame, inst, a, sw_scanned_lanes(inst, frame->active, lane))
                           : sw_lane_result(self, inst, a, b, lane) & sw_low_mask(sw_type_bits(inst->type));
    return true;
}
