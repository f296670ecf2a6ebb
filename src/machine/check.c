/* check.c - the allocation checker, after the one in regalloc2.
 *
 * Each location holds the name of a virtual, or nothing. Where paths meet, a name survives only if all of
 * them agree. Names are only ever lost, so a use that fails in any round would fail in the last. */
#include "machine/allocate.h"
#include "machine/liveness.h"

typedef struct checker {
    const sw_machine *machine;
    const sw_register_file *file;
    uint32_t location_count, block;
    sw_virtual **on_entry; /* by block; NULL until it is reached */
    bool *is_stale;
    sw_virtual *names, *on_edge;
} checker;

static void require(const checker *state, bool holds, const char *fault, sw_virtual value)
{
    if (!holds)
        sw_fail(state->machine->arena->context, SW_INTERNAL_ERROR, SW_NOWHERE,
                "internal error: after register allocation, in block %u, virtual %u %s", state->block, value,
                fault);
}

static void apply_move(const checker *state, sw_virtual *names, const sw_move *move)
{
    bool makes_constant = move->from == SW_NO_LOCATION;
    require(state, move->to < state->location_count && (makes_constant || move->from < state->location_count),
            "is moved to or from nowhere", move->value);
    require(state, move->to < SW_FIRST_SLOT || move->from < SW_FIRST_SLOT, "is moved without a register",
            move->value);
    require(state, !makes_constant || sw_virtual_of(state->machine, move->value)->kind != SW_VARIABLE,
            "is made as if it were a constant", move->value);
    names[move->to] = makes_constant ? move->value : names[move->from];
}

/* Copies from an earlier trip round a loop are out of date. */
static void forget(const checker *state, sw_virtual *names, sw_virtual value)
{
    for (uint32_t at = 0; at < state->location_count; at++)
        if (names[at] == value)
            names[at] = 0;
}

/* Only a constraint may take a value outside the file, to a register such as VCC. Uses follow it there. */
static bool is_placed_freely(sw_machine_inst *inst, const sw_operand *group)
{
    sw_each_use (use, inst)
        if (use == group || use->flags & SW_TIED)
            return false;
    return !(group->flags & (SW_FIXED | SW_PREFERRED));
}

static void check_shape(const checker *state, sw_machine_inst *inst, const sw_operand *group)
{
    require(state,
            group->assigned % sw_group_alignment(state->file, group->size) == 0 || group->flags & SW_FIXED,
            "is misaligned", group->value);
    require(state, group->assigned + group->size <= state->file->count || !is_placed_freely(inst, group),
            "is beyond the register file", group->value);
    require(state, !(group->flags & SW_TIED) || group->assigned == inst->operands[0].assigned,
            "is not where the result is", group->value);
    for (uint32_t i = 1; i < group->size; i++)
        require(state, group[i].assigned == group->assigned + i, "is not beside its group", group[i].value);
}

static void check_overlaps(const checker *state, sw_machine_inst *inst, const sw_operand *result,
                           bool is_early)
{
    const sw_operand *end = inst->operands + (is_early ? inst->operand_count : inst->definition_count);
    for (const sw_operand *other = result + 1; other < end; other++)
        require(state, sw_bank_of(other) != state->file->bank || other->assigned != result->assigned,
                "overlaps another operand", result->value);
}

static void replay_inst(const checker *state, sw_machine_inst *inst)
{
    sw_bank bank = state->file->bank;
    if (sw_is_move_in(state->machine, inst, bank))
        apply_move(state, state->names, inst->move);
    for (const sw_operand *group = inst->operands; group != inst->operands + inst->operand_count;
         group += group->size)
        if (sw_bank_of(group) == bank)
            check_shape(state, inst, group);
    sw_each_use (use, inst)
        require(state, sw_bank_of(use) != bank || state->names[use->assigned] == use->value,
                "is not in the register where it is used", use->value);
    for (sw_location at = 0; sw_is_machine_call(inst) && at < SW_FIRST_SLOT; at++)
        if (at < inst->clobbers[bank] || at >= state->file->count)
            state->names[at] = 0;
    bool is_early = false;
    sw_each_definition (result, inst) {
        is_early = result->size ? result->flags & SW_EARLY : is_early;
        if (sw_bank_of(result) != bank)
            continue;
        check_overlaps(state, inst, result, is_early);
        forget(state, state->names, result->value);
        state->names[result->assigned] = result->value;
    }
}

static void merge_into(checker *state, uint32_t block, const sw_virtual *names)
{
    sw_virtual *known = state->on_entry[block];
    if (!known) {
        state->on_entry[block] =
            sw_copy(sw_machine_scratch(state->machine), names, state->location_count, sizeof *names);
        state->is_stale[block] = true;
    }
    for (uint32_t at = 0; known && at < state->location_count; at++) {
        if (known[at] && known[at] != names[at]) {
            known[at] = 0;
            state->is_stale[block] = true;
        }
    }
}

static void replay_edge(checker *state, const sw_machine_edge *edge)
{
    const sw_machine_block *target = &state->machine->blocks.items[edge->target];
    sw_virtual *names = memcpy(state->on_edge, state->names, state->location_count * sizeof *names);
    SW_EACH (move, &edge->moves)
        apply_move(state, names, move);
    SW_EACH (phi, &target->phis) {
        sw_virtual input = phi->inputs[edge->position];
        if (input && sw_is_in_bank(state->machine, phi->value, state->file->bank))
            require(state, names[phi->location] == input, "does not reach its phi", input);
    }
    SW_EACH (phi, &target->phis) {
        if (sw_is_in_bank(state->machine, phi->value, state->file->bank)) {
            forget(state, names, phi->value);
            names[phi->location] = phi->value;
        }
    }
    merge_into(state, edge->target, names);
}

static void replay_block(checker *state)
{
    const sw_machine_block *block = &state->machine->blocks.items[state->block];
    state->is_stale[state->block] = false;
    memcpy(state->names, state->on_entry[state->block], state->location_count * sizeof *state->names);
    SW_EACH (inst, &block->insts)
        replay_inst(state, *inst);
    for (uint32_t i = 0; i < block->edge_count; i++)
        replay_edge(state, &block->edges[i]);
}

void sw_check_allocation(const sw_machine *machine, const sw_register_file *file,
                         sw_bank_allocation allocation)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    sw_arena_mark mark = sw_arena_here(scratch);
    uint32_t locations = SW_FIRST_SLOT + allocation.slots, blocks = machine->blocks.count;
    checker state = {machine,
                     file,
                     locations,
                     0,
                     SW_NEW(scratch, sw_virtual *, blocks),
                     SW_NEW(scratch, bool, blocks),
                     SW_NEW(scratch, sw_virtual, locations),
                     SW_NEW(scratch, sw_virtual, locations)};
    merge_into(&state, 0, state.names);
    for (bool again = true; again;) {
        again = false;
        for (state.block = 0; state.block < blocks; state.block++) {
            if (state.is_stale[state.block]) {
                replay_block(&state);
                again = true;
            }
        }
    }
    sw_arena_rewind(scratch, mark);
}
