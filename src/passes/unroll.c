/* unroll.c - unrolls loops of one block whose number of trips is a constant.
 *
 * A short loop goes altogether. A longer one gets several trips in each round, by a factor that leaves none
 * over. The copies go before the original instructions, which become the last trip, so that uses after the
 * loop need no change.
 *
 * A loop with branches goes too if it indexes a private array. */
#include "passes/unroll.h"

#include "ir/flow.h"
#include "ir/fold.h"
#include "passes/allocations.h"
#include "passes/counter.h"
#include "passes/peel.h"
#include "passes/promote.h"
#include "passes/simplify.h"

enum {
    /* Instructions after unrolling. Keeping an array in registers is worth many. */
    MOST_WHOLE = 256,
    MOST_WHOLE_WITH_ARRAY = 1536,
    MOST_IN_A_ROUND = 96,
    LARGEST_FACTOR = 8,
    DEEPEST_NEST = 3
};

typedef struct loop {
    sw_function *function;
    sw_block block, latch;  /* its first and its last */
    unsigned back_side;     /* the latch's successor that is the first block */
    uint32_t back_position; /* the latch's among that block's predecessors */
    uint32_t size, trips;
    bool indexes_array;
} loop;

/* Counting trips */

/* 0 when it is not known. */
static uint32_t count_trips(const loop *shape)
{
    const sw_function *function = shape->function;
    sw_counter counter;
    int64_t first, limit;
    if (!sw_read_counter(function, shape->block, shape->latch, 0, &counter) ||
        !sw_read_small_constant(function, counter.first, &first) ||
        !sw_read_small_constant(function, counter.limit, &limit))
        return 0;

    first += counter.offset;
    int64_t step = counter.step;
    unsigned goes_on = step < 0 ? sw_mirror_relation(counter.goes_on) : counter.goes_on;
    int64_t stride = step < 0 ? -step : step, distance = step < 0 ? first - limit : limit - first;
    if (distance < 0)
        return 0;
    if (goes_on == SW_NOT_EQUAL)
        return distance % stride ? 0 : (uint32_t)(distance / stride + 1);
    if (goes_on != SW_LESS && goes_on != SW_LESS_OR_EQUAL)
        return 0;
    int64_t steps = (distance + stride - (goes_on == SW_LESS)) / stride;
    bool goes_negative = SW_MIN(first, first + steps * step) < 0;
    return !counter.is_signed && goes_negative ? 0 : (uint32_t)steps + 1;
}

/* Choosing */

static bool measure(loop *shape, sw_block block)
{
    const sw_function *function = shape->function;
    sw_each_inst (value, function, block) {
        const sw_inst *inst = sw_inst_of(function, value);
        if (sw_op_has(inst->op, SW_CONVERGENT) || inst->op == SW_OP_ALLOCATE)
            return false;
        shape->size++;
        shape->indexes_array |= inst->op == SW_OP_POINTER_ADD && inst->type == SW_TYPE_PRIVATE_POINTER;
    }
    return true;
}

static bool examine(sw_function *function, sw_block block, sw_block latch, loop *shape)
{
    const sw_block_data *data = sw_block_of(function, latch);
    unsigned side = sw_successor_index(function, latch, block);
    *shape = (loop){.function = function,
                    .block = block,
                    .latch = latch,
                    .back_side = side,
                    .back_position = data->phi_positions[side]};
    shape->trips = count_trips(shape);
    return shape->trips > 0 && measure(shape, latch);
}

static uint32_t choose_factor(const loop *shape, bool allows_part)
{
    if (shape->trips == 1 ||
        (uint64_t)shape->trips * shape->size <= (shape->indexes_array ? MOST_WHOLE_WITH_ARRAY : MOST_WHOLE))
        return shape->trips;
    for (uint32_t factor = SW_MIN(LARGEST_FACTOR, MOST_IN_A_ROUND / shape->size); allows_part && factor > 1;
         factor--)
        if (shape->trips % factor == 0)
            return factor;
    return 0;
}

/* Copying. `latest` leads from each of the loop's values to what stands for it in the trip being made. */

static sw_value in_this_trip(const sw_map *latest, sw_value value)
{
    sw_value copy = sw_map_get(latest, value);
    return copy ? copy : value;
}

static void copy_trip(const loop *shape, sw_value body, sw_map *latest)
{
    sw_function *function = shape->function;
    for (sw_value value = body; value != sw_block_of(function, shape->block)->last;
         value = sw_inst_of(function, value)->next) {
        sw_value copy = sw_new_value(function, sw_inst_of(function, value));
        sw_each_arg (arg, function, copy)
            *arg = in_this_trip(latest, *arg);
        sw_insert(function, copy, shape->block, body);
        *sw_map_slot(latest, value) = copy;
    }
}

/* All phis change at once, since one may feed another. */
static void advance_phis(const loop *shape, const sw_ids *phis, sw_value *inputs, sw_map *latest)
{
    for (uint32_t i = 0; i < phis->count; i++)
        inputs[i] = in_this_trip(latest, sw_arg(shape->function, phis->items[i], shape->back_position));
    for (uint32_t i = 0; i < phis->count; i++)
        *sw_map_slot(latest, phis->items[i]) = inputs[i];
}

static void unroll(const loop *shape, uint32_t factor)
{
    sw_function *function = shape->function;
    sw_arena *scratch = sw_scratch(function);
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_map latest = {.arena = scratch};
    sw_ids phis = {0};
    sw_value body = sw_first_after_phis(function, shape->block);
    sw_each_phi (phi, function, shape->block) {
        sw_value fresh = sw_new_value(function, sw_inst_of(function, phi));
        sw_insert(function, fresh, shape->block, phi);
        *sw_map_slot(&latest, phi) = fresh;
        SW_PUSH(scratch, &phis, phi);
    }
    sw_value *inputs = SW_NEW_UNSET(scratch, sw_value, phis.count);
    for (uint32_t trip = 1; trip < factor; trip++) {
        copy_trip(shape, body, &latest);
        advance_phis(shape, &phis, inputs, &latest);
    }
    SW_EACH (phi, &phis)
        sw_replace(function, *phi, sw_map_get(&latest, *phi));
    if (factor == shape->trips)
        sw_keep_only_successor(function, shape->block, !shape->back_side);
    sw_arena_rewind(scratch, mark);
}

/* Is it an innermost loop of several blocks, that is left only from the last? */
static bool is_plain_loop(const sw_function *function, const sw_loops *loops, const sw_ids *blocks)
{
    sw_block header = blocks->items[0];
    if (blocks->count < 2 || loops->last[header] != loops->position[header] ||
        sw_block_of(function, header)->predecessors.count != 2)
        return false;
    SW_EACH (block, blocks) {
        const sw_block_data *data = sw_block_of(function, *block);
        unsigned exits = 0;
        for (unsigned side = 0; side < sw_successor_count(data); side++)
            exits += loops->innermost[data->successors[side]] != header;
        if (exits != (*block == SW_LAST(blocks)))
            return false;
    }
    return true;
}

static bool unroll_with_branches(sw_function *function)
{
    sw_arena *scratch = sw_scratch(function);
    sw_flow flow = sw_find_flow_and_loops(function);
    sw_ids *members = SW_NEW(scratch, sw_ids, function->blocks.count), headers = {0};
    SW_EACH (block, &flow.dominators.order)
        SW_PUSH(scratch, &members[flow.loops.innermost[*block]], *block);
    SW_EACH (block, &flow.dominators.order)
        if (!flow.loops.irreducible && members[*block].count > 0 &&
            is_plain_loop(function, &flow.loops, &members[*block]))
            SW_PUSH(scratch, &headers, *block);
    bool changed = false;
    SW_EACH (header, &headers) {
        const sw_ids *blocks = &members[*header];
        loop shape;
        bool suits = examine(function, *header, SW_LAST(blocks), &shape);
        for (uint32_t i = 0; suits && i + 1 < blocks->count; i++)
            suits = measure(&shape, blocks->items[i]);
        if (!suits || !shape.indexes_array || choose_factor(&shape, false) == 0)
            continue;
        sw_peel_trips(function, blocks, shape.trips - 1);
        sw_keep_only_successor(function, shape.latch, !shape.back_side);
        changed = true;
    }
    return changed;
}

/* Enough for promotion to see most indexes as constants, at a fraction of the cost of simplifying. */
static void fold_constants(sw_function *function, sw_block block)
{
    sw_each_inst (value, function, block) {
        sw_inst *inst = sw_inst_of(function, value);
        bool is_constant = sw_op_has(inst->op, SW_PURE) && inst->arg_count > 0;
        sw_each_arg (arg, function, value)
            is_constant &= sw_op_of(function, *arg) == SW_OP_CONSTANT;
        if (!is_constant && inst->op != SW_OP_PHI)
            continue;
        sw_builder builder = sw_builder_before(function, value);
        sw_value folded = is_constant            ? sw_fold(&builder, inst)
                          : inst->arg_count == 1 ? sw_arg(function, value, 0)
                                                 : 0;
        if (folded && folded != value)
            sw_replace(function, value, folded);
    }
}

/* True if a loop went altogether, so that the one around it may now be a single block. */
static bool unroll_innermost(sw_function *function, bool allows_part)
{
    bool peeled = sw_has_fixed_allocation(function) && unroll_with_branches(function);
    bool has_array = peeled, changed = peeled, removed = peeled;
    sw_each_block (block, function) {
        loop shape;
        uint32_t factor = sw_is_one_block_loop(function, block) && examine(function, block, block, &shape)
                              ? choose_factor(&shape, allows_part)
                              : 0;
        if (!factor)
            continue;
        unroll(&shape, factor);
        changed = true;
        removed |= factor == shape.trips;
        if (factor == shape.trips && shape.indexes_array) {
            fold_constants(function, block);
            has_array = true;
        }
    }
    if (peeled || (changed && !has_array))
        sw_simplify(function);
    if (has_array)
        sw_promote_and_simplify(function);
    return removed;
}

void sw_unroll_loops(sw_function *function)
{
    unsigned depth = 0;
    while (depth < DEEPEST_NEST && unroll_innermost(function, depth == 0))
        depth++;
}
