/* divergence.c - one walk in the wave's order finds both the divergent values and the places where lanes
 * wait.
 *
 * Each depends on the other, so a loop is walked again when its latch finds that something changed. */
#include "passes/divergence.h"

#include "base/heap.h"
#include "ir/edit.h"

/* A chain of phis that passes divergence along takes a walk for each link. After so many, all count as
 * divergent. */
enum { PATIENT_WALKS = 8 };

/* A deeper loop is walked again only with those around it, or the walks would grow with the square of the
 * depth. */
enum { DEEPEST_REWALKED = 8 };

/* In blocks. Shorter arms keep the source's order. */
enum { LONG_ARM = 8 };

typedef struct analysis {
    const sw_function *function;
    sw_divergence *result;
    sw_heap waiting;                    /* the steps where lanes may be waiting now */
    bool *is_waiting, *must_walk_again; /* by step */
    uint8_t *walks;
    sw_ids *exits; /* by header: the steps beyond its loop where its lanes are known to wait */
    bool has_jumps;
} analysis;

static uint32_t subtree_size(const sw_dominators *tree, sw_block block)
{
    return tree->last[block] - tree->position[block] + 1;
}

/* Lanes wait at a branch's second arm, holding a mask, while the first runs. In a long chain of `else if`
 * those masks would pile up, unless each short arm goes first. */
static sw_ids short_arms_first(const sw_function *function, const sw_dominators *tree)
{
    sw_ids order = {SW_NEW_UNSET(sw_scratch(function), sw_block, tree->order.count), tree->order.count, 0};
    uint32_t *shift = SW_NEW(sw_scratch(function), uint32_t, function->blocks.count);
    SW_EACH (block, &tree->order) {
        shift[*block] += shift[tree->parent[*block]];
        order.items[tree->position[*block] - 1 + shift[*block]] = *block;
        const sw_block *arms = sw_block_of(function, *block)->successors;
        if (!arms[1] || sw_block_of(function, arms[0])->predecessors.count > 1 ||
            sw_block_of(function, arms[1])->predecessors.count > 1 ||
            tree->position[arms[1]] != tree->last[arms[0]] + 1)
            continue;
        if (subtree_size(tree, arms[0]) > 2 * subtree_size(tree, arms[1]) + LONG_ARM) {
            shift[arms[0]] = subtree_size(tree, arms[1]);
            shift[arms[1]] = -subtree_size(tree, arms[0]);
        }
    }
    return order;
}

/* The dominator order, with each loop's blocks drawn together behind its header. */
static void order_steps(const sw_function *function, sw_divergence *result)
{
    sw_ids order = short_arms_first(function, &result->flow.dominators);
    const sw_loops *loops = &result->flow.loops;
    uint32_t *size = SW_NEW(sw_scratch(function), uint32_t, function->blocks.count);
    uint32_t *next_free = SW_NEW(sw_scratch(function), uint32_t, function->blocks.count);
    for (uint32_t i = order.count; i-- > 0;) {
        sw_block block = order.items[i], loop = loops->innermost[block];
        size[loop == block ? loops->outer[block] : loop] += ++size[block];
    }
    SW_EACH (block, &order) {
        bool is_header = loops->innermost[*block] == *block;
        uint32_t *room = &next_free[is_header ? loops->outer[*block] : loops->innermost[*block]];
        uint32_t step = result->step_of[*block] = *room;
        *room += size[*block];
        next_free[*block] = step + 1;
        result->steps[step] = (sw_step){.block = *block, .loop_end = is_header ? *room - 1 : 0};
    }
}

static void link_steps(const sw_function *function, sw_divergence *result)
{
    uint32_t end = result->step_count - 1;
    for (sw_step *step = result->steps; step != &result->steps[end]; step++) {
        const sw_block_data *data = sw_block_of(function, step->block);
        step->successor_count = SW_MAX(sw_successor_count(data), 1);
        for (unsigned i = 0; i < step->successor_count; i++)
            step->successors[i] = data->successors[i] ? result->step_of[data->successors[i]] : end;
    }
}

static bool differs_at(const analysis *state, sw_value value, sw_block use)
{
    const sw_inst *inst = sw_inst_of(state->function, value);
    return sw_bits_has(state->result->values, value) || sw_outlives_loop(state->result, inst->block, use);
}

static bool phi_differs(const analysis *state, sw_value phi, sw_block block)
{
    const sw_ids *predecessors = &sw_block_of(state->function, block)->predecessors;
    for (uint32_t i = 0; i < predecessors->count; i++)
        if (differs_at(state, sw_arg(state->function, phi, i), predecessors->items[i]))
            return true;
    return false;
}

static bool inst_differs(const analysis *state, sw_value value)
{
    const sw_function *function = state->function;
    const sw_inst *inst = sw_inst_of(function, value);
    if (sw_op_has(inst->op, SW_UNIFORM | SW_DIVERGENT))
        return sw_op_has(inst->op, SW_DIVERGENT);
    if (inst->op == SW_OP_LOAD) {
        sw_space space = sw_pointer_space(sw_type_of(function, sw_arg(function, value, 0)));
        if (space == SW_SPACE_PRIVATE ||
            space == SW_SPACE_GENERIC) /* one address, but each lane's own memory */
            return true;
    }
    sw_each_arg (arg, function, value)
        if (differs_at(state, *arg, inst->block))
            return true;
    return false;
}

static void classify_values(analysis *state, sw_step *step)
{
    const sw_function *function = state->function;
    sw_bits values = state->result->values;
    sw_each_inst (value, function, step->block) {
        if (sw_bits_has(values, value))
            continue;
        bool is_phi = sw_op_of(function, value) == SW_OP_PHI;
        if (is_phi ? step->gathers || phi_differs(state, value, step->block) : inst_differs(state, value))
            sw_bits_add(values, value);
    }
    step->parts = step->successor_count == 2 &&
                  (!state->has_jumps || sw_bits_has(values, sw_block_of(function, step->block)->last));
}

static uint32_t first_waiting(const analysis *state)
{
    return state->waiting.count ? (uint32_t)state->waiting.items[0] : state->result->step_count - 1;
}

static bool start_waiting(analysis *state, uint32_t target)
{
    if (state->is_waiting[target])
        return false;
    sw_heap_push(sw_scratch(state->function), &state->waiting, target);
    return state->is_waiting[target] = state->result->steps[target].gathers = true;
}

static void make_lanes_wait(analysis *state, const sw_step *from, uint32_t target)
{
    sw_divergence *result = state->result;
    bool is_new = start_waiting(state, target);
    const sw_loops *loops = &result->flow.loops;
    for (sw_block loop = loops->innermost[from->block]; loop; loop = loops->outer[loop]) {
        uint32_t at = result->step_of[loop];
        sw_step *header = &result->steps[at];
        if (target <= header->loop_end)
            break;
        if (!from->parts && from->next_waiting > header->loop_end)
            continue;
        if (is_new)
            SW_PUSH(sw_scratch(state->function), &state->exits[at], target);
        state->must_walk_again[at] |= is_new || !header->leaves_unevenly;
        header->leaves_unevenly = true;
    }
}

static void follow_edges(analysis *state, uint32_t at)
{
    sw_step *step = &state->result->steps[at];
    uint32_t earlier = SW_MIN(step->successors[0], step->successors[step->successor_count - 1]);
    for (unsigned i = 0; i < step->successor_count; i++) {
        uint32_t target = step->successors[i];
        if (target > step->next_waiting || state->is_waiting[target] || (step->parts && target != earlier))
            make_lanes_wait(state, step, target);
    }
}

static bool loop_changed(analysis *state, uint32_t at)
{
    sw_block header = state->result->steps[at].block;
    bool changed = state->must_walk_again[at], is_impatient = state->walks[at] == PATIENT_WALKS;
    state->must_walk_again[at] = false;
    sw_each_phi (phi, state->function, header)
        if (is_impatient || phi_differs(state, phi, header))
            changed |= sw_bits_add(state->result->values, phi);
    state->walks[at] += changed && !is_impatient;
    const sw_loops *loops = &state->result->flow.loops;
    if (loops->depth[header] <= DEEPEST_REWALKED)
        return changed;
    state->must_walk_again[state->result->step_of[loops->outer[header]]] |= changed;
    return false;
}

static void note_uneven_loop(sw_divergence *result, const sw_step *step)
{
    const sw_loops *loops = &result->flow.loops;
    sw_block around = step->loop_end ? loops->outer[step->block] : loops->innermost[step->block];
    result->uneven_loop[step->block] = step->leaves_unevenly ? step->block : result->uneven_loop[around];
}

static void walk(analysis *state)
{
    sw_divergence *result = state->result;
    for (uint32_t at = 0; at + 1 < result->step_count;) {
        sw_step *step = &result->steps[at];
        if (state->is_waiting[at])
            state->is_waiting[sw_heap_pop(&state->waiting)] = false;
        /* To find these anew on each walk of an outer loop would double the walks at every level. */
        SW_EACH (exit, &state->exits[at])
            start_waiting(state, *exit);
        step->next_waiting = first_waiting(state);
        note_uneven_loop(result, step);
        classify_values(state, step);
        follow_edges(state, at);
        uint32_t header = result->step_of[result->flow.loops.innermost[step->block]];
        bool is_latch = result->steps[header].loop_end == at && at != 0;
        at = is_latch && loop_changed(state, header) ? header : at + 1;
    }
}

/* The step that a block hangs from: its dominator, or the preheader of the loops that it lies behind. */
static uint32_t parent_step(const sw_divergence *result, sw_block block)
{
    const sw_flow *flow = &result->flow;
    sw_block parent = flow->dominators.parent[block];
    while (!sw_loop_contains(&flow->loops, flow->loops.innermost[parent], block))
        parent = flow->dominators.parent[flow->loops.innermost[parent]];
    return result->step_of[parent];
}

/* A step has all its parent's lanes if no edge from the steps between them leads beyond it. */
static void find_same_lanes(sw_arena *scratch, sw_divergence *result)
{
    uint32_t end = result->step_count - 1;
    sw_step *steps = result->steps;
    uint32_t *subtree_reach = SW_NEW(scratch, uint32_t, end), *reach_so_far = SW_NEW(scratch, uint32_t, end);
    for (uint32_t at = end; at-- > 0;) {
        reach_so_far[at] = SW_MAX(steps[at].successors[0], steps[at].successors[1]);
        subtree_reach[at] = SW_MAX(subtree_reach[at], reach_so_far[at]);
        uint32_t parent = steps[at].same_lanes_as = at ? parent_step(result, steps[at].block) : 0;
        subtree_reach[parent] = SW_MAX(subtree_reach[parent], subtree_reach[at]);
    }
    for (uint32_t at = 1; at < end; at++) {
        uint32_t *reach = &reach_so_far[steps[at].same_lanes_as];
        steps[at].has_same_lanes = *reach <= at;
        *reach = SW_MAX(*reach, subtree_reach[at]);
    }
}

static sw_divergence analyse(const sw_function *function, bool has_jumps)
{
    sw_arena *scratch = sw_scratch(function);
    sw_divergence result = {.values = sw_bits_new(scratch, function->value_limit),
                            .flow = sw_find_flow_and_loops(function),
                            .step_of = SW_NEW(scratch, uint32_t, function->blocks.count),
                            .uneven_loop = SW_NEW(scratch, sw_block, function->blocks.count)};
    uint32_t count = result.step_count = result.flow.dominators.order.count + 1;
    result.steps = SW_NEW(scratch, sw_step, count);
    order_steps(function, &result);
    link_steps(function, &result);
    for (uint32_t i = 0; i < function->floating.capacity; i++)
        if (sw_op_has(sw_op_of(function, function->floating.slots[i]), SW_DIVERGENT))
            sw_bits_add(result.values, function->floating.slots[i]);
    analysis state = {function,
                      &result,
                      {0},
                      SW_NEW(scratch, bool, count),
                      SW_NEW(scratch, bool, count),
                      SW_NEW(scratch, uint8_t, count),
                      SW_NEW(scratch, sw_ids, count),
                      has_jumps};
    walk(&state);
    find_same_lanes(scratch, &result);
    return result;
}

sw_divergence sw_find_divergence(const sw_function *function)
{
    return analyse(function, true);
}

sw_divergence sw_find_divergence_without_jumps(const sw_function *function)
{
    return analyse(function, false);
}
