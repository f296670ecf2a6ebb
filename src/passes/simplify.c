/* simplify.c - folds and numbers every instruction in one sweep, in dominator order.
 *
 * The sweep notes which edges can still be taken, so a chain of constant branches and phis unravels at once.
 * Only what comes round a back edge is learnt too late, and only that earns another sweep. */
#include "passes/simplify.h"

#include "ir/fold.h"
#include "ir/known.h"
#include "passes/constant_loads.h"
#include "passes/dead_code.h"
#include "passes/narrow.h"
#include "passes/tidy_flow.h"

enum { MOST_SWEEPS = 3 };

typedef struct sweep {
    sw_function *function;
    const sw_dominators *dominators;
    sw_block block;     /* the one being swept */
    sw_bits reached;    /* of the blocks swept so far, those that can run */
    sw_bits narrowable; /* among the values that were there before */
    sw_map decided_in;  /* by condition: a block that only one outcome of a branch on it leads to */
    sw_map phis;        /* by a hash of the block and the arguments */
    bool has_constant_branch;
} sweep;

/* Edges */

static bool was_swept(const sweep *state, sw_block block)
{
    return state->dominators->position[block] < state->dominators->position[state->block];
}

/* May control come to the current block from this predecessor? */
static bool is_live_edge(const sweep *state, sw_block source)
{
    if (!was_swept(state, source))
        return true;
    const sw_function *function = state->function;
    const sw_block_data *data = sw_block_of(function, source);
    uint64_t condition;
    if (data->successors[1] && sw_is_constant(function, sw_arg(function, data->last, 0), &condition) &&
        data->successors[!condition] != state->block)
        return false;
    return sw_bits_has(state->reached, source);
}

static void enter_block(sweep *state, sw_block block)
{
    const sw_function *function = state->function;
    const sw_ids *sources = &sw_block_of(function, block)->predecessors;
    bool reached = block == SW_ENTRY_BLOCK;
    state->block = block;
    for (uint32_t i = 0; i < sources->count && !reached; i++)
        reached = !sw_dominates(state->dominators, block, sources->items[i]) &&
                  is_live_edge(state, sources->items[i]);
    if (!reached ||
        (block != SW_ENTRY_BLOCK && !sw_bits_has(state->reached, state->dominators->parent[block])))
        return;
    sw_bits_add(state->reached, block);
    const sw_block_data *only = sources->count == 1 ? sw_block_of(function, sources->items[0]) : NULL;
    if (only && only->successors[1])
        *sw_map_slot(&state->decided_in, sw_arg(function, only->last, 0)) = block;
}

/* A constant, if a branch on the way here has tested the condition. */
static sw_value condition_here(const sweep *state, sw_value condition)
{
    sw_function *function = state->function;
    sw_block arm = sw_map_get(&state->decided_in, condition);
    if (!arm || !sw_dominates(state->dominators, arm, state->block) ||
        sw_op_of(function, condition) == SW_OP_CONSTANT)
        return condition;
    sw_block source = sw_block_of(function, arm)->predecessors.items[0];
    return sw_constant(function, SW_TYPE_I1, sw_successor_index(function, source, arm) == 0);
}

static void simplify_branch(sweep *state, sw_inst *branch)
{
    sw_function *function = state->function;
    sw_value *condition = &branch->few_args[0];
    uint64_t bits;
    if (sw_op_of(function, *condition) == SW_OP_XOR &&
        sw_is_constant(function, sw_arg(function, *condition, 1), &bits) && bits) {
        sw_block_data *data = sw_block_of(function, branch->block);
        *condition = sw_arg(function, *condition, 0);
        SW_SWAP(sw_block, data->successors[0], data->successors[1]);
        SW_SWAP(uint32_t, data->phi_positions[0], data->phi_positions[1]);
    }
    bool is_undefined = sw_op_of(function, *condition) == SW_OP_UNDEFINED;
    *condition = is_undefined ? sw_constant(function, SW_TYPE_I1, 0) : condition_here(state, *condition);
    state->has_constant_branch |= sw_op_of(function, *condition) == SW_OP_CONSTANT;
}

static void cut_constant_branches(sw_function *function)
{
    sw_each_block (block, function) {
        sw_value end = sw_block_of(function, block)->last;
        uint64_t condition;
        if (sw_op_of(function, end) == SW_OP_BRANCH &&
            sw_is_constant(function, sw_arg(function, end, 0), &condition))
            sw_keep_only_successor(function, block, !condition);
    }
}

/* Phis */

static bool is_defined_before(const sw_function *function, const sw_dominators *dominators, sw_value value,
                              sw_block block)
{
    sw_block home = sw_inst_of(function, value)->block;
    return !home || (home != block && sw_dominates(dominators, home, block));
}

/* The one value that a phi can have, or 0. `state` is NULL when every edge counts. */
static sw_value only_input(sw_function *function, const sw_dominators *dominators, const sweep *state,
                           sw_value phi)
{
    sw_inst *inst = sw_inst_of(function, phi);
    const sw_value *args = sw_args(function, inst);
    const sw_block *sources = sw_block_of(function, inst->block)->predecessors.items;
    sw_value only = 0;
    bool drops_undefined = false, is_ready = !state;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        if (args[i] == phi || (state && !is_live_edge(state, sources[i])))
            continue;
        if (sw_op_of(function, args[i]) == SW_OP_UNDEFINED) {
            drops_undefined = true;
            continue;
        }
        if (only && only != args[i])
            return 0;
        only = args[i];
        is_ready = is_ready || was_swept(state, sources[i]);
    }
    if (!only)
        return sw_undefined(function, inst->type);
    return (is_ready && !drops_undefined) || is_defined_before(function, dominators, only, inst->block) ? only
                                                                                                        : 0;
}

static sw_value equal_phi(sweep *state, sw_value phi)
{
    const sw_function *function = state->function;
    sw_inst *inst = sw_inst_of(function, phi);
    uint64_t hash = inst->block;
    sw_each_arg (arg, function, phi)
        hash = sw_hash_mix(hash << 1, *arg);
    sw_value *slot = sw_map_slot(&state->phis, hash);
    sw_inst *earlier = sw_inst_of(function, *slot);
    if (earlier->block == inst->block &&
        memcmp(sw_arg_slots(earlier), sw_arg_slots(inst), inst->arg_count * sizeof(sw_value)) == 0)
        return *slot;
    *slot = phi;
    return 0;
}

/* Backwards, so that the phis of inner loops go before those that they feed. */
static bool remove_trivial_phis(sw_function *function, const sw_dominators *dominators)
{
    bool removed = false;
    for (uint32_t i = dominators->order.count; i-- > 0;) {
        sw_each_phi (phi, function, dominators->order.items[i]) {
            sw_value only = only_input(function, dominators, NULL, phi);
            if (only)
                sw_replace(function, phi, only);
            removed |= only != 0;
        }
    }
    return removed;
}

/* The pass */

/* What the instruction should become, or 0 to leave it. */
static sw_value simplify_inst(sweep *state, sw_builder *builder, sw_value value)
{
    sw_inst *inst = sw_inst_of(state->function, value);
    switch (inst->op) {
    case SW_OP_PHI: {
        sw_value only = only_input(state->function, state->dominators, state, value);
        return only ? only : equal_phi(state, value);
    }
    case SW_OP_BRANCH: simplify_branch(state, inst); return 0;
    case SW_OP_LOAD:
        if (!state->function->is_lowered)
            sw_fold_constant_load(state->function, value);
        return 0;
    case SW_OP_SELECT: inst->few_args[0] = condition_here(state, inst->few_args[0]); break;
    default: break;
    }
    return sw_bits_has(state->narrowable, value) ? sw_narrow(builder, value) : sw_fold(builder, inst);
}

static void sweep_block(sweep *state, sw_builder *builder, sw_block block)
{
    sw_function *function = state->function;
    enter_block(state, block);
    bool is_reached = sw_bits_has(state->reached, block);
    builder->block = block;
    sw_each_inst (value, function, block) {
        sw_inst *inst = sw_inst_of(function, value);
        sw_args(function, inst);
        builder->before = value;
        builder->line = inst->line;
        builder->permissions = inst->flags & SW_FLOAT_PERMISSIONS;
        sw_value replacement = is_reached ? simplify_inst(state, builder, value) : 0;
        if (!replacement || replacement == value)
            replacement = sw_number_existing(builder, value);
        if (replacement != value)
            sw_replace(function, value, replacement);
    }
}

static sw_dominators keep_reachable(sw_function *function)
{
    sw_dominators dominators = sw_find_flow(function).dominators;
    sw_remove_unreachable_blocks(function, &dominators);
    return dominators;
}

/* True if another sweep may find more. */
static bool sweep_once(sw_function *function)
{
    sw_arena *scratch = sw_scratch(function);
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_dominators dominators = keep_reachable(function);
    sweep state = {.function = function,
                   .dominators = &dominators,
                   .reached = sw_bits_new(scratch, function->blocks.count),
                   .narrowable = sw_find_narrowable(function),
                   .decided_in = {.arena = scratch},
                   .phis = {.arena = scratch}};
    sw_builder builder = {.function = function,
                          .numbers_arena = scratch,
                          .dominators = &dominators,
                          .memo = sw_new_known_memo(function)};
    sw_expect_numbers(&builder, function->value_limit);
    SW_EACH (block, &dominators.order)
        sweep_block(&state, &builder, *block);
    if (state.has_constant_branch) {
        sw_arena_rewind(scratch, mark);
        cut_constant_branches(function);
        dominators = keep_reachable(function);
    }
    sw_remove_dead_code(function);
    bool learnt_late = remove_trivial_phis(function, &dominators);
    if (sw_tidy_flow(function, &dominators) && sw_remove_dead_code(function))
        learnt_late = true;
    sw_arena_rewind(scratch, mark);
    return learnt_late;
}

static void zero_unused_dimensions(sw_function *function)
{
    for (uint32_t dimension = 0; dimension < 3; dimension++) {
        if (sw_largest_local_size(function, dimension) > 1)
            continue;
        sw_value id = sw_floating(function, SW_OP_LOCAL_ID, SW_TYPE_I32, dimension);
        sw_replace(function, id, sw_constant(function, SW_TYPE_I32, 0));
    }
}

void sw_simplify(sw_function *function)
{
    function->is_raw = false;
    zero_unused_dimensions(function);
    unsigned sweeps = 1;
    while (sweep_once(function) && sweeps < MOST_SWEEPS)
        sweeps++;
}

void sw_clean(sw_function *function)
{
    function->is_lowered = true;
    sw_simplify(function);
}
