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
    uint32_t first_input, input_count; /* in `inputs`: the distinct virtuals that it uses */
    uint32_t depth;                    /* the longest chain of bundles that leads to it */
    uint32_t missing;                  /* inputs that have yet to be computed */
    bool is_placed, follows_load, is_eager, is_outgoing;
} node;

typedef struct value_state {
    uint32_t block;     /* plus one: the rest is stale if this is another */
    uint32_t source;    /* the bundle that defines it, plus one */
    uint32_t first_use; /* in `uses`, plus one */
    uint32_t use_count, uses_left;
} value_state;

typedef struct use_link {
    sw_virtual value;
    uint32_t bundle, next; /* the value's next, plus one */
} use_link;

struct sw_pressure_scheduler {
    const sw_machine *machine;
    const sw_register_file *file;
    sw_lists live_in;
    value_state *values;
    uint32_t *live_out_marks;
    sw_ids live_out, stack, candidates, waiting_loads[3];

    uint32_t block;
    sw_bundles bundles, order;
    SW_VECTOR(node) nodes;
    SW_VECTOR(use_link) uses;
    uint32_t entry_pressure, pressure, peak;
};
typedef sw_pressure_scheduler scheduler;

static sw_arena *scratch_of(const scheduler *state)
{
    return sw_machine_scratch(state->machine);
}

static bool takes_register(const scheduler *state, sw_virtual value)
{
    return sw_virtual_of(state->machine, value)->bank == state->file->bank;
}

static bool is_live_out(const scheduler *state, sw_virtual value)
{
    return state->live_out_marks[value] == state->block + 1;
}

static value_state *value_of(scheduler *state, sw_virtual value)
{
    if (state->values[value].block != state->block + 1)
        state->values[value] = (value_state){.block = state->block + 1};
    return &state->values[value];
}

static void add_use(scheduler *state, uint32_t index, sw_virtual used)
{
    value_state *value = value_of(state, used);
    bool is_repeat = value->first_use && state->uses.items[value->first_use - 1].bundle == index;
    if (is_repeat || value->source == index + 1 || sw_is_immediate(state->machine, used))
        return;
    SW_PUSH(scratch_of(state), &state->uses, (use_link){used, index, value->first_use});
    value->first_use = state->uses.count;
    value->use_count++;
    node *user = &state->nodes.items[index];
    user->input_count++;
    if (value->source) {
        const node *source = &state->nodes.items[value->source - 1];
        user->depth = SW_MAX(user->depth, source->depth + 1);
        user->follows_load |= source->follows_load ||
                              (state->bundles.items[value->source - 1].queue && takes_register(state, used));
    }
}

static void add_inst(scheduler *state, sw_machine_inst **entry)
{
    sw_machine_inst *inst = *entry;
    if (!(inst->traits & SW_ATTACHED)) {
        SW_PUSH(scratch_of(state), &state->bundles, (sw_bundle){.insts = entry});
        SW_PUSH(scratch_of(state), &state->nodes, (node){.first_input = state->uses.count});
    }
    sw_bundle *bundle = &SW_LAST(&state->bundles);
    bundle->inst_count++;
    bundle->traits |= inst->traits;
    bundle->reads |= inst->reads;
    bundle->writes |= inst->writes;
    bundle->queue |= inst->queue;
    bundle->is_call |= sw_is_machine_call(inst);
    sw_each_use (use, inst)
        add_use(state, state->bundles.count - 1, use->value);
    sw_each_definition (result, inst) {
        value_of(state, result->value)->source = state->bundles.count;
        bundle->results += takes_register(state, result->value);
    }
}

/* An early compare would only trade a vector register for two scalar ones. */
static void classify(scheduler *state, uint32_t index)
{
    const sw_bundle *bundle = &state->bundles.items[index];
    node *self = &state->nodes.items[index];
    self->is_eager = !(bundle->traits & SW_HAS_EFFECT) && !bundle->queue && bundle->results > 0;
    for (uint32_t i = 0; i < bundle->inst_count; i++)
        sw_each_definition (result, bundle->insts[i])
            self->is_outgoing |= takes_register(state, result->value)
                                     ? is_live_out(state, result->value)
                                     : state->values[result->value].use_count == 0;
}

static uint32_t registers_freed(const scheduler *state, const node *self)
{
    uint32_t freed = 0;
    for (uint32_t i = 0; i < self->input_count; i++) {
        sw_virtual value = state->uses.items[self->first_input + i].value;
        freed +=
            state->values[value].uses_left == 1 && takes_register(state, value) && !is_live_out(state, value);
    }
    return freed;
}

static void offer_users(scheduler *state, sw_virtual value, bool was_computed)
{
    for (uint32_t link = state->values[value].first_use; link; link = state->uses.items[link - 1].next) {
        uint32_t index = state->uses.items[link - 1].bundle;
        node *user = &state->nodes.items[index];
        user->missing -= was_computed;
        if (user->missing == 0 && user->is_eager && !user->is_placed)
            SW_PUSH(scratch_of(state), &state->candidates, index);
    }
}

static void append(scheduler *state, uint32_t index)
{
    node *self = &state->nodes.items[index];
    sw_bundle bundle = state->bundles.items[index];
    self->is_placed = true;
    state->pressure += bundle.results - registers_freed(state, self);
    state->peak = SW_MAX(state->peak, state->pressure);
    for (uint32_t i = 0; i < self->input_count; i++) {
        sw_virtual value = state->uses.items[self->first_input + i].value;
        if (--state->values[value].uses_left == 1 && takes_register(state, value))
            offer_users(state, value, false);
    }
    for (uint32_t i = 0; i < bundle.inst_count; i++) {
        sw_each_definition (result, bundle.insts[i]) {
            offer_users(state, result->value, true);
            state->pressure -= takes_register(state, result->value) && !is_live_out(state, result->value) &&
                               state->values[result->value].use_count == 0;
        }
    }
    bundle.pressure = state->pressure;
    state->order.items[state->order.count++] = bundle;
}

static void place(scheduler *state, uint32_t index)
{
    append(state, index);
    while (state->candidates.count > 0) {
        uint32_t candidate = SW_POP(&state->candidates);
        const node *self = &state->nodes.items[candidate];
        if (!self->is_placed && registers_freed(state, self) >= state->bundles.items[candidate].results)
            append(state, candidate);
    }
}

/* Plus one. The deepest goes first, as in Sethi and Ullman's order, so that the others need not wait for it.
 */
static uint32_t deepest_missing_input(const scheduler *state, const node *self)
{
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < self->input_count && self->missing > 0; i++) {
        uint32_t source = state->values[state->uses.items[self->first_input + i].value].source;
        if (source && !state->nodes.items[source - 1].is_placed &&
            (!deepest || state->nodes.items[source - 1].depth > state->nodes.items[deepest - 1].depth))
            deepest = source;
    }
    return deepest;
}

static void demand(scheduler *state, uint32_t root)
{
    SW_PUSH(scratch_of(state), &state->stack, root);
    while (state->stack.count > 0) {
        uint32_t index = SW_LAST(&state->stack);
        const node *self = &state->nodes.items[index];
        uint32_t input = deepest_missing_input(state, self);
        if (input) {
            SW_PUSH(scratch_of(state), &state->stack, input - 1);
            continue;
        }
        state->stack.count--;
        if (!self->is_placed)
            place(state, index);
    }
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
    state->order = (sw_bundles){SW_NEW_UNSET(scratch_of(state), sw_bundle, state->bundles.count), 0,
                                state->bundles.count};
    state->pressure = state->peak = state->entry_pressure;
    for (unsigned kind = 0; kind < SW_COUNT_OF(state->waiting_loads); kind++)
        state->waiting_loads[kind].count = 0;
    SW_EACH (self, &state->nodes) {
        self->is_placed = false;
        self->missing = 0;
    }
    SW_EACH (use, &state->uses) {
        value_state *value = &state->values[use->value];
        value->uses_left = value->use_count;
        state->nodes.items[use->bundle].missing += value->source != 0;
    }
}

static void run_strategy(scheduler *state, strategy how)
{
    start_over(state);
    uint32_t count = state->bundles.count, stretch = 0;
    bool has_last = count > 0 && SW_LAST(&state->bundles).traits & SW_STAYS_LAST;
    for (uint32_t index = 0; index < count - has_last; index++) {
        bool is_ordered = state->bundles.items[index].traits & SW_HAS_EFFECT;
        if (is_ordered && how == BY_DEPTH) {
            demand_by_depth(state, stretch, index);
            stretch = index + 1;
        }
        if (is_ordered &&
            !state->bundles.items[index].reads) /* its inputs first: the loads among them go in their turn */
            for (uint32_t input; (input = deepest_missing_input(state, &state->nodes.items[index]));)
                demand(state, input - 1);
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

sw_bundles sw_order_for_pressure(scheduler *state, uint32_t block)
{
    const sw_machine_block *data = &state->machine->blocks.items[block];
    state->block = block;
    state->bundles.count = state->nodes.count = state->uses.count = 0;
    SW_RESERVE(scratch_of(state), &state->bundles, data->insts.count);
    SW_RESERVE(scratch_of(state), &state->nodes, data->insts.count);
    SW_RESERVE(scratch_of(state), &state->uses, 2 * (size_t)data->insts.count);
    sw_find_live_out(state->machine, state->file->bank, state->live_in, block, state->live_out_marks,
                     block + 1, &state->live_out);
    state->entry_pressure = sw_list(state->live_in, block).count;
    SW_EACH (phi, &data->phis)
        state->entry_pressure += takes_register(state, phi->value);
    SW_EACH (inst, &data->insts)
        add_inst(state, inst);
    for (uint32_t index = 0; index < state->bundles.count; index++)
        classify(state, index);

    sw_bundles best = {0};
    uint32_t least = UINT32_MAX,
             good_enough = SW_MAX(sw_comfortable_count(state->file, 0) - 4, state->entry_pressure + 4);
    for (strategy how = 0; how < STRATEGY_COUNT && least > good_enough; how++) {
        run_strategy(state, how);
        if (state->peak < least) {
            least = state->peak;
            best = state->order;
        }
    }
    return best;
}
