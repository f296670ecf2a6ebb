/* notes.c - follows instructions from selection to emission. It changes nothing in the machine. */
#include "machine/notes.h"

#include "machine/liveness.h"

void sw_keep_notes(sw_machine *machine)
{
    machine->notes = SW_NEW(machine->arena, sw_notes, 1);
    *machine->notes = (sw_notes){.current.role = SW_ROLE_SETUP, .numbers.arena = machine->arena};
    SW_PUSH(machine->arena, &machine->notes->made, (sw_note){0});
}

void sw_change_origin(const sw_machine *machine, sw_instruction_role role, uint32_t origin)
{
    sw_notes *notes = machine->notes;
    while (notes->origins.count < machine->virtuals.count)
        SW_PUSH(machine->arena, &notes->origins, notes->current.origin);
    notes->current = (sw_note){.role = role, .origin = origin};
}

void sw_note_new_inst(const sw_machine *machine, const sw_machine_inst *inst)
{
    sw_notes *notes = machine->notes;
    *sw_map_slot(&notes->numbers, (uintptr_t)inst) = notes->made.count;
    SW_PUSH(machine->arena, &notes->made, notes->current);
}

static sw_note *note_of(const sw_machine *machine, const sw_machine_inst *inst)
{
    return &machine->notes->made.items[sw_map_get(&machine->notes->numbers, (uintptr_t)inst)];
}

/* Takes the marks from after the instruction to before it, and gives the most that are alive meanwhile. */
static uint32_t step_back(const sw_machine *machine, sw_bank bank, sw_machine_inst *inst, uint32_t *marks,
                          uint32_t mark, uint32_t *alive)
{
    uint32_t after = *alive, immediates = 0;
    sw_each_definition (result, inst) {
        bool is_used = marks[result->value] == mark;
        *alive -= is_used;
        after += sw_bank_of(result) == bank && !is_used;
    }
    sw_each_use (use, inst) {
        if (sw_bank_of(use) != bank)
            continue;
        bool is_immediate = sw_is_immediate(machine, use->value);
        immediates += is_immediate;
        *alive += !is_immediate && marks[use->value] != mark;
        marks[use->value] = mark;
    }
    return SW_MAX(after, *alive + immediates);
}

static void measure_pressure(const sw_machine *machine, sw_bank bank, uint32_t base)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    sw_arena_mark start = sw_arena_here(scratch);
    sw_lists live_in = sw_find_live_in(machine, bank);
    uint32_t *marks = SW_NEW(scratch, uint32_t, machine->virtuals.count);
    sw_ids live_out = {0};
    for (uint32_t block = 0; block < machine->blocks.count; block++) {
        const sw_machine_insts *insts = &machine->blocks.items[block].insts;
        sw_find_live_out(machine, bank, live_in, block, marks, block + 1, &live_out);
        for (uint32_t i = insts->count, alive = live_out.count; i-- > 0;)
            note_of(machine, insts->items[i])->pressures[bank] =
                1 + base + step_back(machine, bank, insts->items[i], marks, block + 1, &alive);
    }
    sw_arena_rewind(scratch, start);
}

/* The moves of flags are afterwards rewritten as ordinary instructions. */
void sw_note_pressure(const sw_machine *machine, const sw_register_file *file)
{
    sw_change_origin(machine, file->bank == SW_BANK_FLAG ? SW_ROLE_SPILL : SW_ROLE_CONTROL, 0);
    if (file->bank == SW_BANK_FLAG)
        return;
    uint32_t base = file->bank == SW_BANK_VECTOR ? machine->notes->set_aside : 0;
    machine->notes->budgets[file->bank] = base + file->count;
    measure_pressure(machine, file->bank, base);
}

sw_note sw_note_of_move(const sw_machine *machine, const sw_move *move)
{
    const sw_ids *origins = &machine->notes->origins;
    if (move->from == SW_NO_LOCATION)
        return (sw_note){.role = SW_ROLE_WORK};
    return (sw_note){.role = move->to >= SW_FIRST_SLOT     ? SW_ROLE_SPILL
                             : move->from >= SW_FIRST_SLOT ? SW_ROLE_RELOAD
                                                           : SW_ROLE_COPY,
                     .origin = move->value < origins->count ? origins->items[move->value] : 0};
}

void sw_add_emitted(const sw_machine *machine, sw_note note, uint32_t first, uint32_t end)
{
    sw_notes *notes = machine->notes;
    while (notes->emitted.count < first)
        SW_PUSH(machine->arena, &notes->emitted, (sw_note){.role = SW_ROLE_CONTROL, .origin = notes->branch});
    while (notes->emitted.count < end)
        SW_PUSH(machine->arena, &notes->emitted, note);
}

void sw_add_emitted_inst(const sw_machine *machine, const sw_machine_inst *inst, uint32_t first, uint32_t end)
{
    sw_note own = *note_of(machine, inst);
    sw_note note = inst->traits & SW_IS_MOVE ? sw_note_of_move(machine, inst->move) : own;
    memcpy(note.pressures, own.pressures, sizeof note.pressures);
    if (note.role == SW_ROLE_SPILL && inst->definition_count && sw_bank_of(inst->operands) == SW_BANK_FLAG)
        note.role = SW_ROLE_RELOAD;
    sw_add_emitted(machine, note, first, end);
    if (!(inst->traits & SW_IS_MOVE))
        machine->notes->branch = inst->traits & SW_STAYS_LAST ? note.origin : 0;
}
