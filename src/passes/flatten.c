/* flatten.c - runs short arms whatever the condition, so that their branches can go.
 *
 * A divergent branch costs about four instructions of its own, and a wave usually runs both arms anyway.
 * Blocks are visited backwards, so inner branches go first. Blocks are only joined at the end, which keeps
 * the pass linear. */
#include "passes/flatten.h"

#include "ir/build.h"
#include "passes/dead_code.h"
#include "passes/tidy_flow.h"

enum { BUDGET = 8, TOO_COSTLY = BUDGET + 1, LONGEST_ARM = 8 /* blocks */ };

/* About how many machine instructions it takes. */
static unsigned cost_of(const sw_function *function, sw_value value)
{
    const sw_inst *inst = sw_inst_of(function, value);
    unsigned words = sw_type_bits(inst->type) == 64 ? 2 : 1;
    uint64_t divisor;
    switch (inst->op) {
    case SW_OP_JUMP:
    case SW_OP_BRANCH:
    case SW_OP_TRUNCATE:
    case SW_OP_BITCAST:
    case SW_OP_HIGH_HALF:
    case SW_OP_JOIN:
    case SW_OP_FNEG:
    case SW_OP_FABS: return 0;
    case SW_OP_UDIV:
    case SW_OP_SDIV:
    case SW_OP_UREM:
    case SW_OP_SREM:
        return words == 1 && sw_is_constant(function, sw_arg(function, value, 1), &divisor) ? 5 : TOO_COSTLY;
    case SW_OP_FDIV:
    case SW_OP_FSQRT:
    case SW_OP_FEXP2:
    case SW_OP_FLOG2:
        return words == 1 && inst->flags & (SW_MAY_APPROXIMATE | SW_MAY_ROUND_LOOSELY) ? 4 : TOO_COSTLY;
    case SW_OP_FREM:
    case SW_OP_FEXP:
    case SW_OP_FEXP10:
    case SW_OP_FLOG:
    case SW_OP_FLOG10: return TOO_COSTLY;
    case SW_OP_MUL:
    case SW_OP_UMUL_HIGH:
    case SW_OP_SMUL_HIGH:
    case SW_OP_FLOAT_TO_SIGNED:
    case SW_OP_FLOAT_TO_UNSIGNED: return words == 1 ? 1 : 6;
    default: return sw_op_has(inst->op, SW_PURE) ? words : TOO_COSTLY;
    }
}

/* What lies behind one side of a branch: blocks with no other way in, up to a block that has one or branches.
 */
typedef struct arm {
    sw_block first, end;
    sw_block last; /* the one that leads to `end`: the branch's own block if the arm is empty */
    unsigned cost;
} arm;

/* Free instructions count a little too, so that moving them again and again stays linear. */
static unsigned cost_of_block(const sw_function *function, sw_block block)
{
    unsigned cost = 0, length = 0;
    sw_each_inst (value, function, block)
        if ((cost += cost_of(function, value)) > BUDGET || ++length > 4 * BUDGET)
            return TOO_COSTLY;
    return cost;
}

static bool has_one_way_in(const sw_function *function, sw_block block)
{
    return sw_block_of(function, block)->predecessors.count == 1;
}

static arm follow_arm(const sw_function *function, sw_block block, unsigned side)
{
    sw_block first = sw_block_of(function, block)->successors[side];
    arm path = {.first = first, .end = first, .last = block};
    for (unsigned length = 0; length < LONGEST_ARM && has_one_way_in(function, path.end) &&
                              sw_successor_count(sw_block_of(function, path.end)) == 1;
         length++) {
        path.cost += cost_of_block(function, path.end);
        path.last = path.end;
        path.end = sw_block_of(function, path.end)->successors[0];
    }
    return path;
}

static unsigned cost_of_selects(const sw_function *function, sw_block join, sw_block one, sw_block other)
{
    unsigned cost = 0;
    sw_each_phi (phi, function, join)
        if (sw_phi_input(function, phi, one) != sw_phi_input(function, phi, other) &&
            (cost += sw_type_bits(sw_type_of(function, phi)) == 64 ? 2 : 1) > BUDGET)
            break;
    return cost;
}

static void hoist_block(sw_builder *builder, sw_block block)
{
    sw_function *function = builder->function;
    sw_each_inst (value, function, block) {
        if (value == sw_block_of(function, block)->last)
            break;
        sw_unlink(function, value);
        sw_insert(function, value, builder->block, builder->before);
    }
}

static void hoist_arm(sw_builder *builder, const arm *path)
{
    for (sw_block block = path->first; block != path->end;
         block = sw_block_of(builder->function, block)->successors[0])
        hoist_block(builder, block);
}

/* Makes what comes to `join` from arm `kept` stand for both arms. */
static void select_inputs(sw_builder *builder, sw_block join, const sw_block *sources, unsigned kept)
{
    sw_function *function = builder->function;
    sw_value condition = sw_arg(function, builder->before, 0);
    uint32_t position = sw_block_of(function, sources[kept])
                            ->phi_positions[sw_successor_index(function, sources[kept], join)];
    sw_each_phi (phi, function, join) {
        sw_value chosen = sw_select(builder, condition, sw_phi_input(function, phi, sources[0]),
                                    sw_phi_input(function, phi, sources[1]));
        sw_arg_slots(sw_inst_of(function, phi))[position] = chosen;
    }
}

/* Takes away one side of a branch, whose arm has been emptied. */
static void drop_arm(sw_function *function, sw_block block, unsigned side, const arm *path)
{
    sw_keep_only_successor(function, block, !side);
    for (sw_block empty = path->first, next; empty != path->end; empty = next) {
        next = sw_block_of(function, empty)->successors[0];
        sw_remove_edge(function, empty, 0);
        sw_remove(function, sw_block_of(function, empty)->last);
    }
    if (has_one_way_in(function, path->end))
        sw_each_phi (phi, function, path->end)
            sw_replace(function, phi, sw_arg(function, phi, 0));
}

/* Both arms end in one block: a triangle or a diamond. */
static bool merge_arms(sw_builder *builder, const arm *arms)
{
    sw_function *function = builder->function;
    sw_block join = arms[0].end, sources[2] = {arms[0].last, arms[1].last};
    if (join != arms[1].end ||
        arms[0].cost + arms[1].cost + cost_of_selects(function, join, sources[0], sources[1]) > BUDGET)
        return false;
    hoist_arm(builder, &arms[0]);
    hoist_arm(builder, &arms[1]);
    select_inputs(builder, join, sources, 0);
    drop_arm(function, builder->block, 1, &arms[1]);
    return true;
}

/* Arm `side` ends in a second test, which may lead where the other arm does: `a && b` or `a || b`. The second
 * test is made for all lanes, and takes in the first. */
static bool merge_tests(sw_builder *builder, const arm *arms, unsigned side)
{
    sw_function *function = builder->function;
    const arm *near = &arms[side], *far = &arms[!side];
    sw_block test = near->end, shared = far->end;
    const sw_block_data *data = sw_block_of(function, test);
    if (!has_one_way_in(function, test) || !data->successors[1] ||
        (data->successors[0] != shared && data->successors[1] != shared))
        return false;
    if (near->cost + far->cost + cost_of_block(function, test) +
            cost_of_selects(function, shared, test, far->last) >
        BUDGET)
        return false;
    hoist_arm(builder, far);
    hoist_arm(builder, near);
    hoist_block(builder, test);
    select_inputs(builder, shared, (sw_block[]){side ? far->last : test, side ? test : far->last}, side);

    sw_value first = sw_arg(function, builder->before, 0), second = sw_arg(function, data->last, 0);
    sw_value to_shared = sw_constant(function, SW_TYPE_I1, data->successors[0] == shared);
    sw_inst_of(function, data->last)->few_args[0] =
        sw_select(builder, first, side ? to_shared : second, side ? second : to_shared);
    drop_arm(function, builder->block, !side, far);
    return true;
}

static bool flatten_branch(sw_function *function, sw_block block)
{
    if (!sw_block_of(function, block)->successors[1])
        return false;
    sw_builder builder = sw_builder_before(function, sw_block_of(function, block)->last);
    arm arms[2] = {follow_arm(function, block, 0), follow_arm(function, block, 1)};
    return merge_arms(&builder, arms) || merge_tests(&builder, arms, 0) || merge_tests(&builder, arms, 1);
}

void sw_flatten(sw_function *function)
{
    sw_dominators dominators = sw_find_flow(function).dominators;
    sw_remove_unreachable_blocks(function, &dominators);
    bool changed = false;
    for (uint32_t i = dominators.order.count; i-- > 0;)
        changed |= flatten_branch(function, dominators.order.items[i]);
    if (changed) {
        sw_tidy_flow(function, &dominators);
        sw_remove_dead_code(function);
    }
}
