/* select_lanes.c - operations across the lanes of a wave. */
#include "amd/codegen/selector.h"

enum { ROW = 16, HALF = 32, DEEPEST_LOOK = 4 };

static sw_amd_value read_lane(sw_amd_writer *writer, sw_amd_value value, sw_amd_value lane)
{
    if (sw_amd_is_scalar(writer, value))
        return value;
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_V_READLANE_B32);
    sw_amd_use_value(writer, &draft, 0, SW_BANK_VECTOR, value);
    uint64_t number;
    if (sw_amd_is_number(writer, lane, &number))
        draft.native.sources[1] = (uint16_t)(SW_AMD_ZERO + number % writer->target->wave_size);
    else
        sw_amd_use_value(writer, &draft, 1, SW_BANK_SCALAR, lane);
    return sw_amd_finish_with_result(writer, &draft, SW_BANK_SCALAR, 1);
}

static void begin_on_vectors(sw_amd_writer *writer, sw_amd_draft *draft, sw_amd_opcode opcode,
                             sw_amd_value first, sw_amd_value second)
{
    sw_amd_begin(draft, opcode);
    sw_amd_use_value(writer, draft, 0, SW_BANK_VECTOR, first);
    if (second.low)
        sw_amd_use_value(writer, draft, 1, SW_BANK_VECTOR, second);
}

/* The DS opcodes among these go through the workgroup memory's crossbar, without touching the memory. */
static sw_amd_value cross(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value first,
                          sw_amd_value second, uint32_t offset)
{
    sw_amd_draft draft;
    begin_on_vectors(writer, &draft, opcode, first, second);
    draft.native.immediate = (int32_t)offset;
    return sw_amd_finish_with_result(writer, &draft, SW_BANK_VECTOR, 1);
}

/* Lanes that get nothing keep `old`, if there is one. */
static sw_amd_value finish_over(sw_amd_writer *writer, sw_amd_draft *draft, sw_amd_value old)
{
    if (old.low)
        sw_amd_use_value(writer, draft, SW_AMD_NO_SLOT, SW_BANK_VECTOR, old)->flags |= SW_TIED;
    return sw_amd_finish_with_result(writer, draft, SW_BANK_VECTOR, 1);
}

static bool has_dpp_control(const sw_amd_target *target, unsigned control)
{
    bool is_in_row =
        control < SW_AMD_WAVE_SHL1 || control == SW_AMD_ROW_MIRROR || control == SW_AMD_ROW_HALF_MIRROR;
    return is_in_row || sw_amd_is_rdna(target) == (control >= SW_AMD_ROW_SHARE);
}

static sw_amd_value move_with_dpp(sw_amd_writer *writer, sw_amd_value old, sw_amd_value source,
                                  uint32_t settings)
{
    sw_amd_draft draft;
    begin_on_vectors(writer, &draft, SW_V_MOV_B32, source, SW_AMD_NO_VALUE);
    draft.native.encoding = SW_AMD_DPP;
    draft.native.dpp.control = settings >> SW_DPP_CONTROL & 0x1ff;
    draft.native.dpp.row_mask = settings >> SW_DPP_ROW_MASK & 15;
    draft.native.dpp.bank_mask = settings >> SW_DPP_BANK_MASK & 15;
    draft.native.flags = settings >> SW_DPP_BOUND_CONTROL & 1 ? SW_AMD_BOUND_CTRL : 0;
    return finish_over(writer, &draft, old);
}

static sw_amd_value permute_rows(sw_amd_writer *writer, sw_amd_value old, sw_amd_value selectors,
                                 sw_amd_value source, uint32_t how)
{
    sw_amd_draft draft;
    begin_on_vectors(writer, &draft, how & SW_PERMLANE_CROSSES ? SW_V_PERMLANEX16_B32 : SW_V_PERMLANE16_B32,
                     source, SW_AMD_NO_VALUE);
    draft.native.op_sel = how & (SW_PERMLANE_FETCHES_INACTIVE | SW_PERMLANE_BOUND_CONTROL);
    sw_amd_use_value(writer, &draft, 1, SW_BANK_SCALAR, sw_amd_word(selectors.low));
    sw_amd_use_value(writer, &draft, 2, SW_BANK_SCALAR, sw_amd_word(selectors.high));
    return finish_over(writer, &draft, old);
}

/* The DPP control with which each lane reads the one whose number differs in these bits, or 0. */
static uint32_t exchanging_control(const sw_amd_target *target, uint64_t bits)
{
    const uint32_t quad_in_order = 0xe4, each_of_quad = 0x55;
    if (sw_amd_is_rdna(target))
        return bits < ROW ? SW_AMD_ROW_XMASK + (uint32_t)bits : 0;
    return bits < 4              ? SW_AMD_QUAD_PERM + (quad_in_order ^ (uint32_t)bits * each_of_quad)
           : bits == ROW / 2 - 1 ? SW_AMD_ROW_HALF_MIRROR
           : bits == ROW / 2     ? SW_AMD_ROW_ROR + ROW / 2
           : bits == ROW - 1     ? SW_AMD_ROW_MIRROR
                                 : 0;
}

/* Likewise by any means. No value, if there is no quick way. */
static sw_amd_value exchange(sw_amd_writer *writer, sw_amd_value source, uint64_t bits)
{
    enum { EVERY_LANE = 15 << SW_DPP_ROW_MASK | 15 << SW_DPP_BANK_MASK | 1 << SW_DPP_BOUND_CONTROL };
    const uint64_t in_order = 0xfedcba9876543210, each_selector = 0x1111111111111111;
    enum { SWIZZLE_KEEPS_ALL = HALF - 1, SWIZZLE_FLIPS = 10 };
    uint32_t control = exchanging_control(writer->target, bits);
    if (control)
        return bits ? move_with_dpp(writer, SW_AMD_NO_VALUE, source, EVERY_LANE | control) : source;
    if (bits < HALF && !sw_amd_is_rdna(writer->target))
        return cross(writer, SW_DS_SWIZZLE_B32, source, SW_AMD_NO_VALUE,
                     (uint32_t)bits << SWIZZLE_FLIPS | SWIZZLE_KEEPS_ALL);
    if (bits < HALF)
        return permute_rows(writer, source, sw_amd_wide_number(writer, in_order ^ bits % ROW * each_selector),
                            source, SW_PERMLANE_CROSSES | SW_PERMLANE_BOUND_CONTROL);
    return bits == HALF && sw_amd_has_opcode(writer->target, SW_V_PERMLANE64_B32)
               ? cross(writer, SW_V_PERMLANE64_B32, source, SW_AMD_NO_VALUE, 0)
               : SW_AMD_NO_VALUE;
}

/* Is it the lane's own number, changed in ways that cannot reach the other half of the wave? */
static bool stays_in_half(const sw_function *function, sw_value lane)
{
    for (unsigned depth = 0; depth < DEEPEST_LOOK && sw_op_of(function, lane) != SW_OP_SUBGROUP_LANE;
         depth++) {
        sw_op op = sw_op_of(function, lane);
        if (op < SW_OP_AND || op > SW_OP_XOR)
            return false;
        const sw_value *args = sw_inst_of(function, lane)->few_args;
        bool first_is_small = op != SW_OP_AND && sw_known_of(function, args[0]).umax < HALF;
        uint64_t mask;
        if (op == SW_OP_AND ? !sw_is_constant(function, args[1], &mask) || !(mask & HALF)
                            : !first_is_small && sw_known_of(function, args[1]).umax >= HALF)
            return false;
        lane = args[first_is_small];
    }
    return sw_op_of(function, lane) == SW_OP_SUBGROUP_LANE;
}

static sw_amd_value choose_half(sw_amd_selector *selector, sw_amd_value near, sw_amd_value address,
                                sw_amd_value source)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_draft draft;
    begin_on_vectors(writer, &draft, SW_P_CROSS_HALVES, address, source);
    sw_virtual far = sw_new_virtuals(writer->machine, SW_BANK_VECTOR, 1);
    sw_amd_define(writer, &draft, 0, far, 1);
    sw_amd_define(writer, &draft, 1, sw_new_virtuals(writer->machine, SW_BANK_SCALAR, 2), 2);
    sw_amd_finish(writer, &draft);
    selector->frame->crosses_halves = true;
    sw_amd_value high = sw_amd_apply(writer, SW_OP_AND, address, sw_amd_number(writer, 4 * HALF));
    sw_amd_value wants_high = sw_amd_alu2(writer, SW_V_CMP_NE_U32, sw_amd_number(writer, 0), high);
    sw_amd_value crosses = sw_amd_mask_alu(writer, SW_S_XOR_B64, wants_high,
                                           sw_amd_wide_number(writer, (uint64_t)UINT32_MAX << HALF));
    return sw_amd_alu3(writer, SW_V_CNDMASK_B32, near, sw_amd_word(far), crosses);
}

/* RDNA runs a wave of 64 as two halves, and its ds_bpermute stays within each. */
static sw_amd_value shuffle(sw_amd_selector *selector, sw_inst *inst, sw_amd_value source, sw_amd_value lane)
{
    sw_amd_writer *writer = selector->writer;
    const sw_function *function = selector->function;
    bool is_rdna = sw_amd_is_rdna(writer->target);
    unsigned reach =
        is_rdna && inst->immediate == SW_SHUFFLE_MAY_STAY_NEAR ? HALF : writer->target->wave_size;
    const sw_inst *flip = sw_amd_look_into(selector, inst->few_args[1], SW_OP_XOR);
    sw_amd_value result = SW_AMD_NO_VALUE;
    uint64_t bits;
    if (flip && sw_op_of(function, flip->few_args[0]) == SW_OP_SUBGROUP_LANE &&
        sw_is_constant(function, flip->few_args[1], &bits))
        result = exchange(writer, source, bits % reach);
    if (result.low)
        return result;
    sw_amd_value address = sw_amd_apply(writer, SW_OP_SHL, lane, sw_amd_number(writer, 2));
    result = cross(writer, SW_DS_BPERMUTE_B32, address, source, 0);
    return is_rdna && reach > HALF && !stays_in_half(function, inst->few_args[1])
               ? choose_half(selector, result, address, source)
               : result;
}

static sw_amd_value ballot(sw_amd_writer *writer, sw_amd_value condition)
{
    sw_amd_value lanes = sw_amd_mask_alu(writer, SW_S_AND_B64, condition, SW_AMD_EXEC_VALUE);
    return sw_amd_pair(lanes.low, lanes.high ? lanes.high : sw_amd_immediate(writer, 0));
}

sw_amd_value sw_amd_select_lanes(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_value args[3] = {0};
    for (unsigned i = 0; i < SW_MIN(inst->arg_count, SW_COUNT_OF(args)); i++)
        args[i] = sw_amd_arg(selector, inst, i);
    switch (inst->op) {
    case SW_OP_BALLOT: return ballot(writer, args[0]);
    case SW_OP_READ_FIRST_LANE: return sw_amd_word(sw_amd_in_bank(writer, args[0].low, SW_BANK_SCALAR));
    case SW_OP_READ_LANE: return read_lane(writer, args[0], args[1]);
    case SW_OP_SHUFFLE: return shuffle(selector, inst, args[0], args[1]);
    case SW_OP_AMD_DS_PERMUTE: return cross(writer, SW_DS_PERMUTE_B32, args[0], args[1], 0);
    case SW_OP_AMD_DS_SWIZZLE:
        return cross(writer, SW_DS_SWIZZLE_B32, args[0], args[1], inst->immediate & UINT16_MAX);
    case SW_OP_AMD_DPP:
        if (!has_dpp_control(writer->target, inst->immediate >> SW_DPP_CONTROL & 0x1ff))
            sw_fail(sw_context_of(selector->function), SW_UNSUPPORTED, sw_place_of(selector->function, value),
                    "the DPP control 0x%x is not supported on %s", inst->immediate >> SW_DPP_CONTROL & 0x1ff,
                    writer->target->name);
        return move_with_dpp(writer, args[0], args[1], inst->immediate);
    case SW_OP_AMD_PERMLANE:
        if (!sw_amd_is_rdna(writer->target))
            sw_amd_refuse(selector, value);
        return permute_rows(writer, args[0], args[1], args[2], inst->immediate);
    case SW_OP_AMD_MBCNT_LO: return sw_amd_alu2(writer, SW_V_MBCNT_LO_U32_B32, args[0], args[1]);
    case SW_OP_AMD_MBCNT_HI:
        return writer->target->wave_size == HALF
                   ? args[1]
                   : sw_amd_alu2(writer, SW_V_MBCNT_HI_U32_B32, args[0], args[1]);
    case SW_OP_AMD_PERM: return sw_amd_alu3(writer, SW_V_PERM_B32, args[0], args[1], args[2]);
    default: sw_amd_refuse(selector, value);
    }
}
