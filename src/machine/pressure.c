/* pressure.c - an order that keeps few registers alive.
 *
 * Nothing is computed until something asks for it, except that an instruction which frees as many registers
 * as it takes goes as soon as it can. What asks first makes the difference, so several strategies are tried
 * when the first needs many registers. */
#include "machine/scheduler.h"

typedef enum strategy {
    BY_RESULT, /* each store and outgoing value in turn: best for independent expressions */
    BY_DEPTH,  /* all the first steps, then all the second: best for chains that share their inputs */
    AS_WRITTEN,
    STRATEGY_COUNT
} strategy;

typedef struct node {
    uint32_t first_input, input_count;   /* in `uses`: the distinct virtuals that it uses */
    uint32_t first_output, output_count; /* in `outputs`: those that it defines */
    uint32_t depth;                      /* the longest chain of bundles that leads to it */
    uint32_t computed_inputs;            /* those that come from this block */
    uint32_t missing;                    /* those of them that have yet to be computed */
    uint8_t results, unused_results;     /* in registers */
    bool is_placed, follows_load, is_eager, is_outgoing;
} node;

typedef struct value_state {
    uint32_t block;     /* plus one: the rest is stale if this is another */
    uint32_t source;    /* the bundle that defines it, plus one */
    uint32_t first_use; /* in `uses`, plus one */
    uint32_t use_count, uses_left;
    bool takes_register;
    bool ends_here; /* it takes a register, and is not alive beyond the block */
} value_state;

typedef struct use_link {
    sw_virtual value;
    uint32_t bundle, next; /* the value's next, plus one */
} use_link;

typedef struct placement {
    uint32_t bundle, pressure;
} placement;

/* The arrays have room for any block so far, so that nothing need check. */
struct sw_pressure_scheduler {
    const sw_machine *machine;
    const sw_register_file *file;
    sw_lists live_in;
    value_state *values;
    uint32_t *live_out_marks;
    sw_ids live_out, outputs, stack, candidates, waiting_loads[3];

    uint32_t block;
    sw_bundles bundles;
    SW_VECTOR(node) nodes;
    SW_VECTOR(use_link) uses;
    SW_VECTOR(placement) order, best;
    uint32_t entry_pressure, pressure, peak;
    uint32_t entering; /* values from elsewhere that the block uses: distant ones are in no list */
    uint32_t least;    /* the best order's peak */
};
typedef sw_pressure_scheduler scheduler;

static sw_arena *scratch_of(const scheduler *state)
{
    return sw_machine_scratch(state->machine);
}

static inline value_state *value_of(scheduler *state, const sw_operand *operand)
{
    value_state *value = &state->values[operand->value];
    if (value->block != state->block + 1) {
        bool takes_register = sw_bank_of(operand) == state->file->bank;
        *value = (value_state){.block = state->block + 1,
                               .takes_register = takes_register,
                               .ends_here = takes_register &&
                                            state->live_out_marks[operand->value] != state->block + 1};
    }
    return value;
}

static inline void add_use(scheduler *state, node *user, uint32_t index, const sw_operand *use)
{
    value_state *value = value_of(state, use);
    bool is_repeat = value->first_use > user->first_input;
    if (is_repeat || value->source == index + 1 ||
        (!value->source && sw_is_immediate(state->machine, use->value)))
        return;
    state->uses.items[state->uses.count++] = (use_link){use->value, index, value->first_use};
    value->first_use = state->uses.count;
    value->uses_left = ++value->use_count;
    user->input_count++;
    if (value->source) {
        const node *source = &state->nodes.items[value->source - 1];
        user->missing = ++user->computed_inputs;
        user->depth = SW_MAX(user->depth, source->depth + 1);
        user->follows_load |=
            source->follows_load || (state->bundles.items[value->source - 1].queue && value->takes_register);
    } else {
        state->entering += value->use_count == 1 && value->takes_register;
    }
}

static void add_inst(scheduler *state, sw_machine_inst **entry)
{
    sw_machine_inst *inst = *entry;
    if (!(inst->traits & SW_ATTACHED)) {
        state->bundles.items[state->bundles.count++] = (sw_bundle){.insts = entry};
        state->nodes.items[state->nodes.count++] =
            (node){.first_input = state->uses.count, .first_output = state->outputs.count};
    }
    uint32_t index = state->bundles.count - 1;
    sw_bundle *bundle = &state->bundles.items[index];
    node *self = &state->nodes.items[index];
    bundle->inst_count++;
    bundle->traits |= inst->traits;
    bundle->reads |= inst->reads;
    bundle->writes |= inst->writes;
    bundle->queue |= inst->queue;
    bundle->is_call |= sw_is_machine_call(inst);
    sw_each_use (use, inst)
        add_use(state, self, index, use);
    sw_each_definition (result, inst) {
        value_state *value = value_of(state, result);
        value->source = index + 1;
        self->results += value->takes_register;
        self->output_count++;
        state->outputs.items[state->outputs.count++] = result->value;
    }
}

/* An early compare would only trade a vector register for two scalar ones. */
static void classify(scheduler *state, uint32_t index)
{
    sw_bundle *bundle = &state->bundles.items[index];
    node *self = &state->nodes.items[index];
    bundle->results = self->results;
    self->is_eager = !(bundle->traits & SW_HAS_EFFECT) && !bundle->queue && self->results > 0;
    for (uint32_t i = 0; i < self->output_count; i++) {
        const value_state *value = &state->values[state->outputs.items[self->first_output + i]];
        self->is_outgoing |= value->takes_register ? !value->ends_here : value->use_count == 0;
        self->unused_results += value->ends_here && value->use_count == 0;
    }
}

static inline uint32_t registers_freed(const scheduler *state, const node *self)
{
    uint32_t freed = 0;
    for (const use_link *use = state->uses.items + self->first_input, *end = use + self->input_count;
         use != end; use++)
        freed += state->values[use->value].uses_left == 1 && state->values[use->value].ends_here;
    return freed;
}

static inline void offer_users(scheduler *state, const value_state *value, bool was_computed)
{
    for (uint32_t link = value->first_use; link; link = state->uses.items[link - 1].next) {
        uint32_t index = state->uses.items[link - 1].bundle;
        node *user = &state->nodes.items[index];
        user->missing -= was_computed;
        if (user->missing == 0 && user->is_eager && !user->is_placed)
            state->candidates.items[state->candidates.count++] = index;
    }
}

static inline void append(scheduler *state, uint32_t index)
{
    node *self = &state->nodes.items[index];
    uint32_t pressure = state->pressure + self->results;
    self->is_placed = true;
    for (const use_link *use = state->uses.items + self->first_input, *end = use + self->input_count;
         use != end; use++) {
        value_state *value = &state->values[use->value];
        if (--value->uses_left == 0)
            pressure -= value->ends_here;
        else if (value->uses_left == 1 && value->takes_register)
            offer_users(state, value, false);
    }
    for (const sw_virtual *output = state->outputs.items + self->first_output,
                          *end = output + self->output_count;
         output != end; output++)
        offer_users(state, &state->values[*output], true);
    state->peak = SW_MAX(state->peak, pressure);
    state->pressure = pressure - self->unused_results;
    state->order.items[state->order.count++] = (placement){index, state->pressure};
}

/* Plus one: a bundle that has become free to place, or 0. */
static inline uint32_t next_eager(scheduler *state)
{
    while (state->candidates.count > 0) {
        uint32_t candidate = SW_POP(&state->candidates);
        const node *self = &state->nodes.items[candidate];
        if (!self->is_placed && registers_freed(state, self) >= self->results)
            return candidate + 1;
    }
    return 0;
}

/* Plus one. The deepest goes first, as in Sethi and Ullman's order, so that the others need not wait for it.
 */
static inline uint32_t deepest_missing_input(const scheduler *state, const node *self)
{
    uint32_t deepest = 0;
    for (uint32_t i = 0; self->missing > 0 && i < self->input_count; i++) {
        uint32_t source = state->values[state->uses.items[self->first_input + i].value].source;
        if (source && !state->nodes.items[source - 1].is_placed &&
            (!deepest || state->nodes.items[source - 1].depth > state->nodes.items[deepest - 1].depth))
            deepest = source;
    }
    return deepest;
}

static void place_with_inputs(scheduler *state, uint32_t root)
{
    uint32_t *stack = state->stack.items, depth = 0;
    for (stack[depth++] = root; depth > 0;) {
        uint32_t index = stack[depth - 1];
        const node *self = &state->nodes.items[index];
        uint32_t input = deepest_missing_input(state, self);
        if (input) {
            stack[depth++] = input - 1;
            continue;
        }
        depth--;
        for (uint32_t next = self->is_placed ? 0 : index + 1; next; next = next_eager(state))
            append(state, next - 1);
    }
}

/* An order that is no better than the best is not worth finishing. */
static inline void demand(scheduler *state, uint32_t root)
{
    if (!state->nodes.items[root].is_placed && state->peak < state->least)
        place_with_inputs(state, root);
}

/* Between two effects, the arithmetic on loaded values may be asked for level by level. */
static void demand_by_depth(scheduler *state, uint32_t first, uint32_t end)
{
    sw_edges levels = {0};
    uint32_t least = UINT32_MAX, most = 0;
    for (uint32_t index = first; index < end; index++) {
        const node *self = &state->nodes.items[index];
        if (!self->follows_load || self->input_count < 2)
            continue;
        SW_PUSH(scratch_of(state), &levels, (sw_edge){self->depth, index});
        least = SW_MIN(least, self->depth);
        most = SW_MAX(most, self->depth);
    }
    if (levels.count == 0)
        return;
    SW_EACH (level, &levels)
        level->from -= least;
    sw_lists sorted = sw_group_edges(scratch_of(state), &levels, most - least + 1, false);
    for (uint32_t i = 0; i < levels.count; i++)
        demand(state, sorted.items[i]);
}

/* A load may wait for its first user, but not past a store that might change what it reads. */
static void keep_memory_order(scheduler *state, uint32_t index)
{
    const sw_bundle *bundle = &state->bundles.items[index];
    for (unsigned kind = 0; kind < SW_COUNT_OF(state->waiting_loads); kind++) {
        sw_ids *loads = &state->waiting_loads[kind];
        if (bundle->writes >> kind & 1) {
            SW_EACH (load, loads)
                demand(state, *load);
            loads->count = 0;
        } else if (bundle->reads >> kind & 1) {
            SW_PUSH(scratch_of(state), loads, index);
        }
    }
}

static void start_over(scheduler *state)
{
    SW_EACH (self, &state->nodes) {
        self->is_placed = false;
        self->missing = self->computed_inputs;
    }
    SW_EACH (use, &state->uses)
        state->values[use->value].uses_left = state->values[use->value].use_count;
}

static void run_strategy(scheduler *state, strategy how)
{
    state->order.count = 0;
    state->pressure = state->peak = state->entry_pressure;
    for (unsigned kind = 0; kind < SW_COUNT_OF(state->waiting_loads); kind++)
        state->waiting_loads[kind].count = 0;
    uint32_t count = state->bundles.count, stretch = 0;
    bool has_last = count > 0 && SW_LAST(&state->bundles).traits & SW_STAYS_LAST;
    for (uint32_t index = 0; index < count - has_last && state->peak < state->least; index++) {
        bool is_ordered = state->bundles.items[index].traits & SW_HAS_EFFECT;
        if (is_ordered && how == BY_DEPTH) {
            demand_by_depth(state, stretch, index);
            stretch = index + 1;
        }
        if (is_ordered &&
            !state->bundles.items[index].reads) /* its inputs first: the loads among them go in their turn */
            for (uint32_t input; (input = deepest_missing_input(state, &state->nodes.items[index]));)
                place_with_inputs(state, input - 1);
        if (state->bundles.items[index].reads | state->bundles.items[index].writes)
            keep_memory_order(state, index);
        if (is_ordered || (how == AS_WRITTEN && state->nodes.items[index].follows_load))
            demand(state, index);
    }
    if (how == BY_DEPTH)
        demand_by_depth(state, stretch, count - has_last);
    /* What only leaves the block goes late, when the phi that it replaces has let go of its register. */
    for (uint32_t index = 0; index < count - has_last; index++)
        if (state->nodes.items[index].is_outgoing && state->nodes.items[index].follows_load)
            demand(state, index);
    for (uint32_t index = 0; index < count; index++)
        demand(state, index);
}

scheduler *sw_new_pressure_scheduler(const sw_machine *machine, const sw_register_file *file)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    scheduler *state = SW_NEW(scratch, scheduler, 1);
    state->machine = machine;
    state->file = file;
    state->live_in = sw_find_live_in(machine, file->bank);
    state->values = SW_NEW(scratch, value_state, machine->virtuals.count);
    state->live_out_marks = SW_NEW(scratch, uint32_t, machine->virtuals.count);
    return state;
}

static void make_room(scheduler *state, const sw_machine_block *block)
{
    size_t insts = block->insts.count, operands = 1;
    SW_EACH (inst, &block->insts)
        operands += (*inst)->operand_count;
    sw_arena *scratch = scratch_of(state);
    state->bundles.count = state->nodes.count = state->uses.count = state->outputs.count = 0;
    state->order.count = state->best.count = 0;
    SW_RESERVE(scratch, &state->bundles, insts);
    SW_RESERVE(scratch, &state->nodes, insts);
    SW_RESERVE(scratch, &state->stack, insts);
    SW_RESERVE(scratch, &state->order, insts);
    SW_RESERVE(scratch, &state->best, insts);
    SW_RESERVE(scratch, &state->uses, operands);
    SW_RESERVE(scratch, &state->outputs, operands);
    SW_RESERVE(scratch, &state->candidates, 2 * operands);
}

static void describe_block(scheduler *state, uint32_t block)
{
    const sw_machine_block *data = &state->machine->blocks.items[block];
    state->block = block;
    make_room(state, data);
    sw_find_live_out(state->machine, state->file->bank, state->live_in, block, state->live_out_marks,
                     block + 1, &state->live_out);
    state->entry_pressure = sw_list(state->live_in, block).count;
    SW_EACH (phi, &data->phis)
        state->entry_pressure += sw_is_in_bank(state->machine, phi->value, state->file->bank);
    state->entering = 0;
    SW_EACH (inst, &data->insts)
        add_inst(state, inst);
    state->entry_pressure = SW_MAX(state->entry_pressure, state->entering);
    for (uint32_t index = 0; index < state->bundles.count; index++)
        classify(state, index);
}

sw_bundles sw_order_for_pressure(scheduler *state, uint32_t block)
{
    describe_block(state, block);
    uint32_t good_enough = SW_MAX(sw_comfortable_count(state->file, 0) - 4, state->entry_pressure + 4);
    state->least = UINT32_MAX;
    for (strategy how = 0; how < STRATEGY_COUNT && state->least > good_enough; how++) {
        if (how > 0)
            start_over(state);
        run_strategy(state, how);
        if (state->peak < state->least) {
            state->least = state->peak;
            SW_SWAP(__typeof__(state->order), state->order, state->best);
        }
    }
    uint32_t count = state->bundles.count;
    sw_bundles order = {SW_NEW_UNSET(scratch_of(state), sw_bundle, count), count, count};
    for (uint32_t i = 0; i < count; i++) {
        order.items[i] = state->bundles.items[state->best.items[i].bundle];
        order.items[i].pressure = state->best.items[i].pressure;
    }
    return order;
}
