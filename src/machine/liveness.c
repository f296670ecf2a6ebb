/* liveness.c - walks back from each use to the definition, so the cost is the size of the answer. */
#include "machine/liveness.h"

#include "base/bits.h"

/* Past the allowance, and a whole file's worth for each block, a value that passes through more blocks than
 * this is distant. */
enum { ALLOWANCE = 1 << 16, LONGEST_SPREAD = 32 };

/* Another block than a virtual's own that needs it. */
typedef struct far_use {
    uint32_t block, next; /* the virtual's next, plus one */
} far_use;

typedef struct virtual_uses {
    uint32_t seen_in;    /* the latest block, plus one, to define or use it */
    uint32_t defined_in; /* its block, plus one */
    uint32_t first;      /* in `uses`, plus one */
} virtual_uses;

typedef struct search {
    const sw_machine *machine;
    sw_arena *scratch;
    sw_bank bank;
    virtual_uses *virtuals;
    SW_VECTOR(far_use) uses;
    sw_ids travellers;   /* the virtuals that have any */
    sw_liveness *lists;  /* gets the definitions and groups, unless it is NULL */
    uint32_t *nest_ends; /* once a value is distant */
} search;

static void note_far_use(search *state, sw_virtual value, uint32_t block)
{
    virtual_uses *known = &state->virtuals[value];
    known->seen_in = block + 1;
    if (sw_is_immediate(state->machine, value))
        return;
    if (!known->first)
        SW_PUSH(state->scratch, &state->travellers, value);
    SW_PUSH(state->scratch, &state->uses, (far_use){block, known->first});
    known->first = state->uses.count;
}

static inline void note_definition(search *state, sw_virtual value, uint32_t block)
{
    state->virtuals[value].seen_in = state->virtuals[value].defined_in = block + 1;
    if (state->lists)
        SW_PUSH(state->scratch, &state->lists->definitions, value);
}

static inline void scan_inst(search *state, sw_machine_inst *inst, uint32_t block)
{
    const sw_operand *first_use = inst->operands + inst->definition_count;
    sw_each_operand(operand, inst)
    {
        if (sw_bank_of(operand) != state->bank)
            continue;
        if (operand < first_use)
            note_definition(state, operand->value, block);
        else if (state->virtuals[operand->value].seen_in != block + 1)
            note_far_use(state, operand->value, block);
        if (operand->size > 1 && state->lists)
            SW_PUSH(state->scratch, &state->lists->groups, operand);
    }
}

static void scan_block(search *state, uint32_t index)
{
    const sw_machine *machine = state->machine;
    const sw_machine_block *block = &machine->blocks.items[index];
    SW_EACH (phi, &block->phis)
        if (sw_is_in_bank(machine, phi->value, state->bank))
            note_definition(state, phi->value, index);
    SW_EACH (inst, &block->insts)
        scan_inst(state, *inst, index);
    for (const sw_machine_edge *edge = block->edges; edge != block->edges + block->edge_count; edge++)
        SW_EACH (phi, &machine->blocks.items[edge->target].phis)
            if (sw_is_in_bank(machine, phi->value, state->bank) &&
                state->virtuals[phi->inputs[edge->position]].seen_in != index + 1)
                note_far_use(state, phi->inputs[edge->position], index);
}

/* The edges that it adds are also its list of blocks to visit. False, with none added, after `most`. */
static bool spread_uses(const search *state, sw_virtual value, sw_virtual *last_alive, sw_edges *found,
                        uint32_t most)
{
    const sw_machine_block *blocks = state->machine->blocks.items;
    const virtual_uses *known = &state->virtuals[value];
    SW_RESERVE(state->scratch, found, (size_t)found->count + state->machine->blocks.count);
    sw_edge *next = found->items + found->count, *end = next;
    if (known->defined_in)
        last_alive[known->defined_in - 1] = value;
    for (uint32_t link = known->first; link; link = state->uses.items[link - 1].next) {
        uint32_t block = state->uses.items[link - 1].block;
        if (last_alive[block] != value)
            *end++ = (sw_edge){block, last_alive[block] = value};
    }
    for (; next != end; next++) {
        if (most-- == 0)
            return false;
        sw_ids sources = blocks[next->from].predecessors;
        SW_EACH (source, &sources)
            if (last_alive[*source] != value)
                *end++ = (sw_edge){*source, last_alive[*source] = value};
    }
    found->count = (uint32_t)(end - found->items);
    return true;
}

/* By block: the last of the outermost loop around it, or itself. */
static uint32_t *find_nest_ends(const search *state)
{
    const sw_machine *machine = state->machine;
    uint32_t *ends = SW_NEW_UNSET(state->scratch, uint32_t, machine->blocks.count);
    for (uint32_t block = 0, end = 0; block < machine->blocks.count; block++) {
        SW_EACH (source, &machine->blocks.items[block].predecessors)
            end = SW_MAX(end, *source);
        ends[block] = end = SW_MAX(end, block);
    }
    return ends;
}

/* Its uses are listed from the last. */
static void note_distant(search *state, sw_virtual value)
{
    state->nest_ends = state->nest_ends ? state->nest_ends : find_nest_ends(state);
    uint32_t last_use = state->uses.items[state->virtuals[value].first - 1].block;
    SW_PUSH(state->scratch, &state->lists->distant, (sw_edge){value, state->nest_ends[last_use]});
}

static sw_lists find_live_in(const sw_machine *machine, sw_bank bank, sw_liveness *lists)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    search state = {.machine = machine,
                    .scratch = scratch,
                    .bank = bank,
                    .virtuals = SW_NEW(scratch, virtual_uses, machine->virtuals.count),
                    .lists = lists};
    for (uint32_t i = 0; i < machine->blocks.count; i++)
        scan_block(&state, i);
    sw_virtual *last_alive = SW_NEW(scratch, sw_virtual, machine->blocks.count);
    sw_edges alive = {0};
    uint64_t plenty = ALLOWANCE + (uint64_t)SW_MOST_REGISTERS * machine->blocks.count;
    SW_EACH (value, &state.travellers)
        if (!spread_uses(&state, *value, last_alive, &alive,
                         alive.count < plenty ? UINT32_MAX : LONGEST_SPREAD) &&
            lists)
            note_distant(&state, *value);
    return sw_group_edges(scratch, &alive, machine->blocks.count, false);
}

sw_lists sw_find_live_in(const sw_machine *machine, sw_bank bank)
{
    return find_live_in(machine, bank, NULL);
}

void sw_find_live_out(const sw_machine *machine, sw_bank bank, sw_lists live_in, uint32_t block,
                      uint32_t *marks, uint32_t mark, sw_ids *live_out)
{
    const sw_machine_block *data = &machine->blocks.items[block];
    live_out->count = 0;
    for (const sw_machine_edge *edge = data->edges; edge != data->edges + data->edge_count; edge++) {
        sw_ids values = sw_list(live_in, edge->target);
        const sw_machine_block *target = &machine->blocks.items[edge->target];
        SW_RESERVE(sw_machine_scratch(machine), live_out,
                   (size_t)live_out->count + values.count + target->phis.count + 1);
        sw_virtual *end = live_out->items + live_out->count;
        SW_EACH (value, &values) {
            *end = *value; /* with no branch, which could not be predicted */
            end += marks[*value] != mark;
            marks[*value] = mark;
        }
        SW_EACH (phi, &target->phis) {
            sw_virtual input = phi->inputs[edge->position];
            if (sw_is_in_bank(machine, phi->value, bank) && marks[input] != mark &&
                !sw_is_immediate(machine, input))
                marks[ *end++ = input] = mark;
        }
        live_out->count = (uint32_t)(end - live_out->items);
    }
}

typedef struct backward_walk {
    const sw_virtual_data *virtuals;
    sw_bank bank;
    sw_span *spans;
    uint32_t *marks, mark; /* a virtual is alive when it has the mark */
    uint32_t alive, peak;
} backward_walk;

/* Blocks come in rising order, so the first position at which a block's walk meets a value is the last yet.
 */
static inline void step_back(backward_walk *walk, sw_machine_inst *inst, uint32_t position)
{
    uint32_t after = walk->alive, immediates = 0;
    sw_each_definition (result, inst) {
        if (sw_bank_of(result) != walk->bank)
            continue;
        sw_span *span = &walk->spans[result->value];
        span->start = position;
        if (walk->marks[result->value] == walk->mark) {
            result->flags &= (uint8_t)~SW_DIES;
            walk->alive--;
        } else {
            span->end = SW_MAX(span->end, position);
            result->flags |= SW_DIES;
            after++;
        }
    }
    sw_each_use (use, inst) {
        if (sw_bank_of(use) != walk->bank)
            continue;
        sw_virtual value = use->value;
        bool is_immediate = walk->virtuals[value].kind == SW_IMMEDIATE;
        immediates += is_immediate;
        if (walk->marks[value] == walk->mark) {
            use->flags &= (uint8_t)~SW_DIES;
        } else {
            walk->marks[value] = walk->mark;
            walk->spans[value].end = position;
            walk->alive += !is_immediate;
            use->flags |= SW_DIES;
        }
    }
    walk->peak = SW_MAX(walk->peak, SW_MAX(after, walk->alive + immediates));
}

static void prolong_distant(sw_machine *machine, sw_liveness *liveness)
{
    sw_bits is_distant = sw_bits_new(sw_machine_scratch(machine), machine->virtuals.count);
    SW_EACH (each, &liveness->distant) {
        liveness->spans[each->from].end = liveness->block_starts[each->to + 1] - 1;
        sw_bits_add(is_distant, each->from);
    }
    SW_EACH (block, &machine->blocks)
        SW_EACH (inst, &block->insts)
            sw_each_definition (result, *inst)
                if (sw_bits_has(is_distant, result->value))
                    result->flags &= (uint8_t)~SW_DIES;
}

sw_liveness sw_find_liveness(sw_machine *machine, sw_bank bank)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    uint32_t block_count = machine->blocks.count;
    sw_liveness result = {.spans = SW_NEW(scratch, sw_span, machine->virtuals.count),
                          .block_starts = SW_NEW(scratch, uint32_t, block_count + 1),
                          .pressures = SW_NEW(scratch, uint32_t, block_count)};
    SW_RESERVE(scratch, &result.definitions, machine->virtuals.count);
    result.live_in = find_live_in(machine, bank, &result);
    SW_ASSERT(scratch->context, sw_list(result.live_in, 0).count == 0);
    backward_walk walk = {.virtuals = machine->virtuals.items,
                          .bank = bank,
                          .spans = result.spans,
                          .marks = SW_NEW(scratch, uint32_t, machine->virtuals.count)};
    sw_ids live_out = {0};
    for (uint32_t index = 0; index < block_count; index++) {
        const sw_machine_block *block = &machine->blocks.items[index];
        uint32_t start = result.block_starts[index], end = start + block->insts.count + 1;
        result.block_starts[index + 1] = end + 1;
        sw_find_live_out(machine, bank, result.live_in, index, walk.marks, ++walk.mark, &live_out);
        SW_EACH (value, &live_out)
            result.spans[*value].end = end;
        walk.alive = walk.peak = live_out.count;
        for (uint32_t i = block->insts.count; i-- > 0;)
            step_back(&walk, block->insts.items[i], start + 1 + i);
        SW_EACH (phi, &block->phis)
            result.spans[phi->value] = (sw_span){start, SW_MAX(result.spans[phi->value].end, start)};
        result.pressures[index] = walk.peak;
        result.pressure = SW_MAX(result.pressure, walk.peak);
    }
    if (result.distant.count > 0)
        prolong_distant(machine, &result);
    return result;
}

sw_lists sw_find_use_positions(const sw_machine *machine, sw_bank bank)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    sw_edges uses = {0};
    uint32_t position = 0;
    SW_EACH (block, &machine->blocks) {
        SW_EACH (inst, &block->insts) {
            position++;
            sw_each_use (use, *inst)
                if (sw_bank_of(use) == bank)
                    SW_PUSH(scratch, &uses, (sw_edge){use->value, position});
        }
        for (const sw_machine_edge *edge = block->edges; edge != block->edges + block->edge_count; edge++)
            SW_EACH (phi, &machine->blocks.items[edge->target].phis)
                SW_PUSH(scratch, &uses, (sw_edge){phi->inputs[edge->position], position + 1});
        position += 2;
    }
    return sw_group_edges(scratch, &uses, machine->virtuals.count, false);
}
