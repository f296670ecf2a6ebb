/* place.c - two sweeps of code motion, after Click's "Global Code Motion, Global Value Numbering" (PLDI
 * 1995).
 *
 * Pure instructions cannot fault, so they may run where they were not asked for. Loads never move. */
#include "passes/place.h"

#include "ir/edit.h"
#include "ir/flow.h"

/* How far to climb the dominator tree for a common block before leaving a value where it is. */
enum { LONGEST_CLIMB = 32 };

/* What is lifted is alive in all of the loop's blocks, and more than this would only be spilled. */
enum { MOST_LIFTED = 256 };

typedef struct placer {
    sw_function *function;
    sw_flow flow;
    sw_block *wanted_in; /* by value: the lowest block above all its uses so far */
    uint32_t *lifted;    /* by loop: how many values have left it */
    sw_map twins;        /* by a hash of the instruction and its new block: one that was lifted */
} placer;

static void move(sw_function *function, sw_value value, sw_block block, sw_value before)
{
    sw_unlink(function, value);
    sw_insert(function, value, block, before);
}

static bool is_invariant(const placer *state, sw_value value, sw_block loop)
{
    sw_each_arg (arg, state->function, value)
        if (sw_loop_contains(&state->flow.loops, loop, sw_inst_of(state->function, *arg)->block))
            return false;
    return true;
}

/* Blocks that do not dominate one another may each have computed the same. */
static void lift(placer *state, sw_value value, sw_block home)
{
    sw_function *function = state->function;
    const sw_inst *inst = sw_inst_of(function, value);
    uint64_t hash = sw_pair_key(home, inst->op);
    sw_each_arg (arg, function, value)
        hash = sw_hash_mix(hash << 1, *arg);
    sw_value *slot = sw_map_slot(&state->twins, hash);
    sw_inst *twin = sw_inst_of(function, *slot);
    if (twin->block == home && twin->op == inst->op && twin->type == inst->type &&
        twin->immediate == inst->immediate && inst->arg_count <= SW_FEW_ARGS &&
        memcmp(twin->few_args, inst->few_args, inst->arg_count * sizeof(sw_value)) == 0) {
        twin->flags &= inst->flags;
        sw_replace(function, value, *slot);
        return;
    }
    *slot = value;
    move(function, value, home, sw_block_of(function, home)->last);
}

static void lift_invariants(placer *state, sw_block block)
{
    sw_function *function = state->function;
    const sw_loops *loops = &state->flow.loops;
    sw_each_inst (value, function, block) {
        if (!sw_op_has(sw_op_of(function, value), SW_PURE))
            continue;
        sw_block home = block;
        for (sw_block loop; (loop = loops->innermost[home]) && state->lifted[loop] < MOST_LIFTED &&
                            is_invariant(state, value, loop);) {
            state->lifted[loop]++;
            home = state->flow.dominators.parent[loop];
        }
        if (home != block)
            lift(state, value, home);
    }
}

static void note_use(placer *state, sw_value value, sw_block use)
{
    const sw_dominators *tree = &state->flow.dominators;
    sw_block home = sw_inst_of(state->function, value)->block;
    sw_block common = state->wanted_in[value] ? state->wanted_in[value] : use;
    for (unsigned climbed = 0; home && !sw_dominates(tree, common, use); climbed++)
        common = climbed < LONGEST_CLIMB ? tree->parent[common] : home;
    state->wanted_in[value] = common;
}

/* The lowest block that is above the uses and in the value's own loop. */
static sw_block lowest_home(const placer *state, sw_value value, sw_block home)
{
    const sw_loops *loops = &state->flow.loops;
    sw_block block = state->wanted_in[value];
    while (block && loops->innermost[block] && !sw_loop_contains(loops, loops->innermost[block], home))
        block = state->flow.dominators.parent[loops->innermost[block]];
    return block && loops->innermost[block] == loops->innermost[home] ? block : home;
}

/* Lowering a value keeps its arguments alive instead, which must not take more registers. */
static bool is_cheap_to_lower(const sw_function *function, sw_value value)
{
    unsigned kept_alive = 0;
    sw_each_arg (arg, function, value) {
        const sw_inst *inst = sw_inst_of(function, *arg);
        kept_alive += inst->block && inst->type != SW_TYPE_GLOBAL_POINTER;
    }
    return kept_alive <= 1 || sw_type_of(function, value) == SW_TYPE_I1;
}

static void lower_towards_uses(placer *state, sw_block block)
{
    sw_function *function = state->function;
    for (sw_value value = sw_block_of(function, block)->last, previous;
         value && sw_op_of(function, value) != SW_OP_PHI; value = previous) {
        previous = sw_inst_of(function, value)->previous;
        sw_block home = block;
        if (sw_op_has(sw_op_of(function, value), SW_PURE) && is_cheap_to_lower(function, value))
            home = lowest_home(state, value, block);
        if (home != block)
            move(function, value, home, sw_first_after_phis(function, home));
        sw_each_arg (arg, function, value)
            note_use(state, *arg, home);
    }
}

static void note_phi_uses(placer *state, sw_block block)
{
    const sw_ids *predecessors = &sw_block_of(state->function, block)->predecessors;
    sw_each_phi (phi, state->function, block)
        for (uint32_t i = 0; i < predecessors->count; i++)
            note_use(state, sw_arg(state->function, phi, i), predecessors->items[i]);
}

void sw_place_code(sw_function *function)
{
    if (!sw_block_of(function, SW_ENTRY_BLOCK)->successors[0])
        return;
    placer state = {function,
                    sw_find_flow_and_loops(function),
                    SW_NEW(sw_scratch(function), sw_block, function->value_limit),
                    SW_NEW(sw_scratch(function), uint32_t, function->blocks.count),
                    {.arena = sw_scratch(function)}};
    const sw_ids *order = &state.flow.dominators.order;
    SW_EACH (block, order)
        if (state.flow.loops.innermost[*block])
            lift_invariants(&state, *block);
    SW_EACH (block, order)
        note_phi_uses(&state, *block);
    for (uint32_t i = order->count; i-- > 0;)
        lower_towards_uses(&state, order->items[i]);
}
