/* liveness.c - walks back from each use to the definition, so the cost is the size of the answer. */
#include "machine/liveness.h"

typedef struct search {
    const sw_machine *machine;
    sw_bank bank;
    uint32_t *defined_in; /* by virtual: its block, plus one */
    sw_edges uses;        /* a virtual, and another block than its own that needs it */
} search;

static void note_use(search *state, sw_virtual value, uint32_t block)
{
    if (state->defined_in[value] != block + 1 && !sw_is_immediate(state->machine, value))
        SW_PUSH(sw_machine_scratch(state->machine), &state->uses, (sw_edge){value, block});
}

static void scan_block(search *state, uint32_t index)
{
    const sw_machine *machine = state->machine;
    const sw_machine_block *block = &machine->blocks.items[index];
    SW_EACH (phi, &block->phis)
        state->defined_in[phi->value] = index + 1;
    SW_EACH (inst, &block->insts) {
        sw_each_use (use, *inst)
            if (sw_bank_of(use) == state->bank)
                note_use(state, use->value, index);
        sw_each_definition (result, *inst)
            state->defined_in[result->value] = index + 1;
    }
    for (const sw_machine_edge *edge = block->edges; edge != block->edges + block->edge_count; edge++)
        SW_EACH (phi, &machine->blocks.items[edge->target].phis)
            if (sw_is_in_bank(machine, phi->value, state->bank))
                note_use(state, phi->inputs[edge->position], index);
}

static sw_edges spread_uses(const search *state)
{
    const sw_machine *machine = state->machine;
    sw_arena *scratch = sw_machine_scratch(machine);
    sw_lists users = sw_group_edges(scratch, &state->uses, machine->virtuals.count, false);
    sw_virtual *last_alive = SW_NEW(scratch, sw_virtual, machine->blocks.count);
    sw_edges alive = {0};
    sw_ids pending = {0};
    for (sw_virtual value = 1; value < machine->virtuals.count; value++) {
        sw_ids blocks = sw_list(users, value);
        SW_EACH (block, &blocks)
            SW_PUSH(scratch, &pending, *block);
        while (pending.count > 0) {
            uint32_t block = SW_POP(&pending);
            if (last_alive[block] == value || state->defined_in[value] == block + 1)
                continue;
            last_alive[block] = value;
            SW_PUSH(scratch, &alive, (sw_edge){block, value});
            SW_EACH (predecessor, &machine->blocks.items[block].predecessors)
                SW_PUSH(scratch, &pending, *predecessor);
        }
    }
    return alive;
}

sw_lists sw_find_live_in(const sw_machine *machine, sw_bank bank)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    search state = {machine, bank, SW_NEW(scratch, uint32_t, machine->virtuals.count), {0}};
    for (uint32_t i = 0; i < machine->blocks.count; i++)
        scan_block(&state, i);
    sw_edges alive = spread_uses(&state);
    return sw_group_edges(scratch, &alive, machine->blocks.count, false);
}

static void add_live(const sw_machine *machine, sw_virtual value, uint32_t *marks, uint32_t mark,
                     sw_ids *live)
{
    if (marks[value] != mark && !sw_is_immediate(machine, value)) {
        marks[value] = mark;
        SW_PUSH(sw_machine_scratch(machine), live, value);
    }
}

void sw_find_live_out(const sw_machine *machine, sw_bank bank, sw_lists live_in, uint32_t block,
                      uint32_t *marks, uint32_t mark, sw_ids *live_out)
{
    const sw_machine_block *data = &machine->blocks.items[block];
    live_out->count = 0;
    for (const sw_machine_edge *edge = data->edges; edge != data->edges + data->edge_count; edge++) {
        sw_ids values = sw_list(live_in, edge->target);
        SW_EACH (value, &values)
            add_live(machine, *value, marks, mark, live_out);
        SW_EACH (phi, &machine->blocks.items[edge->target].phis)
            if (sw_is_in_bank(machine, phi->value, bank))
                add_live(machine, phi->inputs[edge->position], marks, mark, live_out);
    }
}

typedef struct backward_walk {
    const sw_machine *machine;
    sw_bank bank;
    sw_span *spans;
    uint32_t *marks, mark; /* a virtual is alive when it has the mark */
    uint32_t alive, peak;
} backward_walk;

static void set_dies(sw_operand *operand, bool dies)
{
    operand->flags = (uint8_t)((operand->flags & ~SW_DIES) | (dies ? SW_DIES : 0));
}

static void step_back(backward_walk *walk, sw_machine_inst *inst, uint32_t position)
{
    uint32_t unused = 0, after = walk->alive, immediates = 0;
    sw_each_definition (result, inst) {
        if (sw_bank_of(result) != walk->bank)
            continue;
        bool is_used = walk->marks[result->value] == walk->mark;
        set_dies(result, !is_used);
        walk->alive -= is_used;
        unused += !is_used;
        walk->spans[result->value] = (sw_span){position, SW_MAX(walk->spans[result->value].end, position)};
    }
    sw_each_use (use, inst) {
        if (sw_bank_of(use) != walk->bank)
            continue;
        bool is_last = walk->marks[use->value] != walk->mark,
             is_immediate = sw_is_immediate(walk->machine, use->value);
        set_dies(use, is_last);
        walk->marks[use->value] = walk->mark;
        walk->alive += is_last && !is_immediate;
        immediates += is_immediate;
        walk->spans[use->value].end = SW_MAX(walk->spans[use->value].end, position);
    }
    walk->peak = SW_MAX(walk->peak, SW_MAX(after + unused, walk->alive + immediates));
}

sw_liveness sw_find_liveness(sw_machine *machine, sw_bank bank)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    uint32_t block_count = machine->blocks.count;
    sw_liveness result = {sw_find_live_in(machine, bank), SW_NEW(scratch, sw_span, machine->virtuals.count),
                          SW_NEW(scratch, uint32_t, block_count + 1), SW_NEW(scratch, uint32_t, block_count),
                          0};
    SW_ASSERT(scratch->context, sw_list(result.live_in, 0).count == 0);
    backward_walk walk = {machine, bank, result.spans, SW_NEW(scratch, uint32_t, machine->virtuals.count), 0,
                          0,       0};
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
