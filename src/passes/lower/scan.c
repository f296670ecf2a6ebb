/* scan.c - `reduce` and `scan` as a butterfly of shuffles, whichever lanes are active.
 *
 * After step k every active lane holds the total of its block of 2^k lanes. So any active lane of the
 * neighbouring block can be asked for that block's total, and no inactive lane is ever read. A lane in the
 * upper of the two blocks also adds that total to its prefix (Sklansky's scan).
 *
 * Where all lanes are known to be active, the lane to ask is a fixed one. */
#include "ir/known.h"
#include "ir/subgroup.h"
#include "passes/divergence.h"
#include "passes/lower/expand.h"
#include "passes/structure.h"

/* Added to the immediate of a scan in which every lane takes part, until it is expanded. */
enum { HAS_ALL_LANES = 8 * SW_SCAN_CLUSTER_UNIT };

/* Up to this size, reversing a block of lanes is the cheapest way for its halves to meet. */
enum { LONGEST_MIRROR = 16 };

static bool begins_with_all_lanes(const sw_function *function)
{
    const uint32_t *size = function->signature.required_size, lanes = function->module->subgroup_size;
    uint32_t items = size[0] * size[1] * size[2];
    return function->is_kernel && function->signature.whole_workgroups && lanes && items &&
           items % lanes == 0;
}

void sw_find_full_scans(sw_function *function)
{
    if (!begins_with_all_lanes(function))
        return;
    sw_structure(function);
    sw_divergence divergence = sw_find_divergence(function);
    uint32_t end = divergence.step_count - 1;
    for (const sw_step *step = divergence.steps; step != &divergence.steps[end]; step++) {
        bool others_wait = step->next_waiting != end || divergence.uneven_loop[step->block];
        if (others_wait && step->successors[0] == end)
            return; /* these lanes have gone for good */
        sw_each_inst (value, function, step->block)
            if (!others_wait && sw_is_scan(sw_inst_of(function, value)))
                sw_inst_of(function, value)->immediate |= HAS_ALL_LANES;
    }
}

typedef struct neighbour {
    sw_value exists, lane;
} neighbour;

static sw_value half_that_holds(sw_builder *builder, sw_value ballot, sw_value lane, uint64_t lanes)
{
    sw_value low = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, ballot);
    if (lanes <= 32)
        return low;
    sw_value high = sw_convert(builder, SW_OP_HIGH_HALF, SW_TYPE_I32, ballot);
    return sw_select(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_LESS, lane, 32), low, high);
}

static neighbour find_neighbour(sw_builder *builder, sw_value active, uint32_t block, uint64_t lanes)
{
    sw_value lane = sw_floating(builder->function, SW_OP_SUBGROUP_LANE, SW_TYPE_I32, 0);
    sw_value start =
        sw_binary_with(builder, SW_OP_AND, sw_binary_with(builder, SW_OP_XOR, lane, block), -block);
    sw_value members = half_that_holds(builder, active, block < 32 ? lane : start, lanes);
    if (block < 32)
        members = sw_binary_with(builder, SW_OP_AND, sw_binary(builder, SW_OP_LSHR, members, start),
                                 sw_low_mask(block));
    /* The mask shows a back end that the lane is in that block even when there is no such neighbour. */
    sw_value place =
        sw_binary_with(builder, SW_OP_AND, sw_unary(builder, SW_OP_TRAILING_ZEROS, members), block - 1);
    sw_value first = sw_binary(builder, SW_OP_OR, start, place);
    return (neighbour){sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, members, 0), first};
}

static neighbour fixed_neighbour(sw_builder *builder, sw_value lane, uint32_t block)
{
    return (neighbour){
        sw_constant(builder->function, SW_TYPE_I1, 1),
        sw_binary_with(builder, SW_OP_XOR, lane, block < LONGEST_MIRROR ? 2 * block - 1 : block)};
}

static sw_value value_in_lane(sw_builder *builder, sw_value value, uint32_t lane)
{
    return sw_move_across_lanes(builder, SW_OP_READ_LANE, value,
                                sw_constant(builder->function, SW_TYPE_I32, lane));
}

static sw_value combine_if(sw_builder *builder, sw_value condition, sw_op op, sw_value other, sw_value own)
{
    return sw_select(builder, condition, sw_binary(builder, op, other, own), own);
}

sw_value sw_expand_scan(sw_builder *builder, const sw_inst *inst)
{
    sw_function *function = builder->function;
    uint32_t how = inst->immediate;
    sw_op op = sw_scan_combiner(how);
    uint64_t lanes = sw_known_of(function, sw_floating(function, SW_OP_SUBGROUP_SIZE, SW_TYPE_I32, 0)).umax;
    uint64_t span = how & SW_SCAN_CLUSTERED ? SW_MIN(lanes, 1U << how / SW_SCAN_CLUSTER_UNIT % 8) : lanes;
    bool wants_prefix = inst->op == SW_OP_SCAN && !(how & SW_SCAN_CLUSTERED);
    sw_value lane = sw_floating(function, SW_OP_SUBGROUP_LANE, SW_TYPE_I32, 0);
    sw_value active = how & HAS_ALL_LANES ? 0 : sw_active_lanes(builder), total = inst->few_args[0];
    sw_value prefix = how & SW_SCAN_EXCLUSIVE
                          ? sw_constant(function, inst->type, sw_scan_identity(how, inst->type))
                          : total;
    for (uint32_t block = 1; block < span; block *= 2) {
        /* At the last step the blocks are the subgroup's halves, whose totals need no shuffle. */
        bool reads_halves = how & HAS_ALL_LANES && !(how & SW_SCAN_CLUSTERED) && 2 * block == span;
        neighbour next = how & HAS_ALL_LANES ? fixed_neighbour(builder, lane, block)
                                             : find_neighbour(builder, active, block, lanes);
        sw_value theirs = reads_halves ? value_in_lane(builder, total, 0)
                                       : sw_move_across_lanes(builder, SW_OP_SHUFFLE, total, next.lane);
        if (reads_halves && !wants_prefix)
            return sw_binary(builder, op, theirs, value_in_lane(builder, total, block));
        total = combine_if(builder, next.exists, op, theirs, total);
        if (!wants_prefix)
            continue;
        sw_value is_upper = sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL,
                                            sw_binary_with(builder, SW_OP_AND, lane, block), 0);
        prefix =
            combine_if(builder, sw_binary(builder, SW_OP_AND, next.exists, is_upper), op, theirs, prefix);
    }
    if (inst->op == SW_OP_REDUCE)
        return sw_move_across_lanes(builder, SW_OP_READ_FIRST_LANE, total, 0);
    return wants_prefix ? prefix : total;
}
