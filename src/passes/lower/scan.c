/* scan.c - `reduce` and `scan` as a butterfly of shuffles, whichever lanes are active.
 *
 * After step k every active lane holds the total of its block of 2^k lanes. So any active lane of the
 * neighbouring block can be asked for that block's total, and no inactive lane is ever read. A lane in the
 * upper of the two blocks also adds that total to its prefix (Sklansky's scan). */
#include "ir/known.h"
#include "ir/subgroup.h"
#include "passes/lower/expand.h"

typedef struct neighbour {
    sw_value exists, lane;
} neighbour;

static sw_value half_that_holds(sw_builder *builder, sw_value ballot, sw_value lane, uint64_t lanes)
{
    sw_value low = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, ballot);
    if (lanes <= 32)
        return low;
    return sw_select(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_LESS, lane, 32), low,
                     sw_convert(builder, SW_OP_HIGH_HALF, SW_TYPE_I32, ballot));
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
    sw_value active = sw_active_lanes(builder), total = inst->few_args[0];
    sw_value prefix = how & SW_SCAN_EXCLUSIVE
                          ? sw_constant(function, inst->type, sw_scan_identity(how, inst->type))
                          : total;
    for (uint32_t block = 1; block < span; block *= 2) {
        neighbour next = find_neighbour(builder, active, block, lanes);
        sw_value theirs = sw_move_across_lanes(builder, SW_OP_SHUFFLE, total, next.lane);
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
