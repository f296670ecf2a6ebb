/* resolve.c - what follows the allocator's sweep: slots for spilled values, and leaving SSA along each edge.
 */
#include "base/bits.h"
#include "base/heap.h"
#include "machine/allocator.h"

typedef struct slot_pool {
    sw_allocator_state *state;
    sw_heap in_use; /* the end of the value's span, then its slot */
    sw_ids free;
} slot_pool;

/* Values must come in the order of their definitions. */
static sw_location give_slot(slot_pool *pool, sw_virtual value)
{
    sw_allocator_state *state = pool->state;
    sw_arena *scratch = sw_machine_scratch(state->machine);
    sw_span span = state->liveness.spans[value];
    while (pool->in_use.count > 0 && pool->in_use.items[0] >> 32 < span.start)
        SW_PUSH(scratch, &pool->free, (uint32_t)sw_heap_pop(&pool->in_use));
    sw_location slot = pool->free.count > 0 ? SW_POP(&pool->free) : SW_FIRST_SLOT + state->result.slots++;
    sw_heap_push(scratch, &pool->in_use, (uint64_t)span.end << 32 | slot);
    state->result.spilled_values++;
    return state->virtuals[value].slot = slot;
}

static void add_stores(slot_pool *pool, sw_machine_block *block)
{
    sw_machine *machine = pool->state->machine;
    const sw_virtual_state *virtuals = pool->state->virtuals;
    sw_machine_insts insts = {0};
    SW_EACH (phi, &block->phis) {
        if (!virtuals[phi->value].is_spilled)
            continue;
        sw_location slot = give_slot(pool, phi->value);
        if (phi->location == SW_FIRST_SLOT)
            phi->location = slot;
        else
            SW_PUSH(machine->arena, &insts, sw_new_move(machine, (sw_move){slot, phi->location, phi->value}));
    }
    SW_EACH (entry, &block->insts) {
        sw_machine_inst *inst = *entry;
        if (sw_is_move_in(machine, inst, pool->state->file->bank) && inst->move->from == SW_FIRST_SLOT)
            inst = sw_new_move(
                machine, (sw_move){inst->move->to, virtuals[inst->move->value].slot, inst->move->value});
        SW_PUSH(machine->arena, &insts, inst);
        sw_each_definition (result, inst)
            if (virtuals[result->value].is_spilled)
                SW_PUSH(machine->arena, &insts,
                        sw_new_move(machine, (sw_move){give_slot(pool, result->value), result->assigned,
                                                       result->value}));
    }
    block->insts = insts;
}

/* The moves of one edge, which must seem to happen at once. */
typedef struct shuffle {
    sw_allocator_state *state;
    sw_machine_edge *edge;
    sw_moves wanted;
    uint32_t *readers; /* by location: how many wanted moves have yet to read it */
    uint32_t *writer;  /* by location: the wanted move that has yet to write it, plus one */
    uint64_t busy[SW_MOST_REGISTERS / 64];
    uint64_t read[2][SW_MOST_REGISTERS / 64]; /* the registers that each edge of the block needs */
} shuffle;

static void want(shuffle *moves, sw_bits read, sw_location to, sw_virtual value)
{
    const sw_allocator_state *state = moves->state;
    sw_location from = sw_home_of(state, value);
    if (from < SW_FIRST_SLOT)
        sw_bits_add(read, from);
    else if (state->virtuals[value].is_spilled)
        from = state->virtuals[value].slot;
    if (to < SW_FIRST_SLOT)
        sw_bits_add((sw_bits){moves->busy}, to);
    if (!value || from == to)
        return;
    SW_PUSH(sw_machine_scratch(state->machine), &moves->wanted, (sw_move){to, from, value});
    moves->writer[to] = moves->wanted.count;
    if (from != SW_NO_LOCATION)
        moves->readers[from]++;
}

/* There are always two: the file keeps them back. */
static sw_location borrow_register(shuffle *moves)
{
    sw_location at = 0;
    while (!sw_bits_add((sw_bits){moves->busy}, at))
        at++;
    moves->state->result.registers = SW_MAX(moves->state->result.registers, at + 1);
    return at;
}

static void emit(shuffle *moves, sw_move move)
{
    sw_arena *arena = moves->state->machine->arena;
    if (move.to >= SW_FIRST_SLOT && move.from >= SW_FIRST_SLOT) {
        sw_location ferry = borrow_register(moves);
        SW_PUSH(arena, &moves->edge->moves, (sw_move){ferry, move.from, move.value});
        sw_bits_remove((sw_bits){moves->busy}, ferry);
        move.from = ferry;
    }
    SW_PUSH(arena, &moves->edge->moves, move);
}

/* Writes a location that nothing still reads, then whatever that lets go. */
static void emit_chain(shuffle *moves, sw_location to)
{
    while (to != SW_NO_LOCATION && moves->writer[to] && moves->readers[to] == 0) {
        sw_move move = moves->wanted.items[moves->writer[to] - 1];
        moves->writer[to] = 0;
        emit(moves, move);
        to = move.from;
        if (to != SW_NO_LOCATION)
            moves->readers[to]--;
    }
}

static void emit_cycle(shuffle *moves, sw_move *move)
{
    sw_location aside = borrow_register(moves), freed = move->from;
    emit(moves, (sw_move){aside, freed, move->value});
    move->from = aside;
    moves->readers[aside]++;
    moves->readers[freed]--;
    emit_chain(moves, freed);
    sw_bits_remove((sw_bits){moves->busy}, aside);
}

static void resolve_edge(shuffle *moves, uint32_t from, unsigned index)
{
    sw_allocator_state *state = moves->state;
    sw_machine_edge *edge = moves->edge = &state->machine->blocks.items[from].edges[index];
    sw_bits read = {moves->read[index]};
    moves->wanted.count = 0;
    memset(moves->busy, 0, sizeof moves->busy);
    memset(moves->read[index], 0, sizeof moves->read[index]);
    SW_EACH (residence, &state->blocks[from].on_exit)
        sw_bits_add((sw_bits){moves->busy}, residence->location);
    SW_EACH (residence, &state->blocks[edge->target].on_entry)
        want(moves, read, residence->location, residence->value);
    SW_EACH (phi, &state->machine->blocks.items[edge->target].phis)
        if (sw_is_in_bank(state->machine, phi->value, state->file->bank))
            want(moves, read, phi->location, phi->inputs[edge->position]);
    SW_EACH (move, &moves->wanted)
        emit_chain(moves, move->to);
    SW_EACH (move, &moves->wanted)
        if (moves->writer[move->to])
            emit_cycle(moves, move);
}

static bool spares(const sw_machine_edge *edge, sw_bits needed)
{
    SW_EACH (move, &edge->moves)
        if (move->to >= SW_FIRST_SLOT || sw_bits_has(needed, move->to))
            return false;
    return true;
}

/* Both lists are in the order of their registers. */
static bool is_in_place(const sw_allocator_state *state, const sw_residences *given, uint32_t target)
{
    SW_EACH (phi, &state->machine->blocks.items[target].phis)
        if (sw_is_in_bank(state->machine, phi->value, state->file->bank))
            return false;
    const sw_residence *next = given->items, *end = next + given->count;
    SW_EACH (wanted, &state->blocks[target].on_entry) {
        while (next != end && next->location < wanted->location)
            next++;
        if (next == end || next->location != wanted->location || next++->value != wanted->value)
            return false;
    }
    return true;
}

static void resolve_block(shuffle *moves, uint32_t index)
{
    sw_allocator_state *state = moves->state;
    sw_machine_block *block = &state->machine->blocks.items[index];
    bool needs_moves = false;
    for (unsigned i = 0; i < block->edge_count && !needs_moves; i++) {
        needs_moves = block->edges[i].moves.count > 0 ||
                      !is_in_place(state, &state->blocks[index].on_exit, block->edges[i].target);
        block->edges[i].may_move_early = true;
    }
    if (!needs_moves)
        return;
    SW_EACH (residence, &state->blocks[index].on_exit)
        state->virtuals[residence->value].home = (uint16_t)(residence->location + 1);
    for (unsigned i = 0; i < block->edge_count; i++)
        resolve_edge(moves, index, i);
    for (unsigned i = 0; i < block->edge_count; i++)
        block->edges[i].may_move_early =
            block->edge_count == 1 || spares(&block->edges[i], (sw_bits){moves->read[!i]});
    SW_EACH (residence, &state->blocks[index].on_exit)
        state->virtuals[residence->value].home = 0;
}

void sw_resolve_allocation(sw_allocator_state *state)
{
    sw_machine *machine = state->machine;
    slot_pool pool = {.state = state};
    for (uint32_t i = 0; state->has_spills && i < machine->blocks.count; i++)
        add_stores(&pool, &machine->blocks.items[i]);

    sw_arena *scratch = sw_machine_scratch(machine);
    uint32_t locations = SW_FIRST_SLOT + state->result.slots;
    shuffle moves = {.state = state,
                     .readers = SW_NEW(scratch, uint32_t, locations),
                     .writer = SW_NEW(scratch, uint32_t, locations)};
    for (uint32_t i = 0; i < machine->blocks.count; i++)
        resolve_block(&moves, i);
}
