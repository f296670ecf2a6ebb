/* notes.h - what each machine instruction is for, and the pressure at it.
 *
 * Notes are kept beside the machine, and only when the details of a compile are wanted. Otherwise each hook
 * here is one test of a null pointer. */
#ifndef SW_MACHINE_NOTES_H
#define SW_MACHINE_NOTES_H

#include "base/map.h"
#include "machine/machine.h"
#include "seawall/details.h"

enum { SW_NOTED_BANKS = SW_BANK_VECTOR + 1 };

typedef struct sw_note {
    sw_instruction_role role;
    uint32_t origin;                    /* a value of the IR, or 0 */
    uint32_t pressures[SW_NOTED_BANKS]; /* plus one; 0 if the bank was allocated before it was made */
} sw_note;

typedef struct sw_notes {
    sw_note current; /* for new instructions */
    sw_map numbers;  /* by an instruction's address: its place in `made`, from 1 */
    SW_VECTOR(sw_note) made;
    sw_ids origins; /* by virtual */
    uint32_t budgets[SW_NOTED_BANKS];
    uint32_t
        set_aside; /* vector registers that the allocator never sees, and that count as alive throughout */
    SW_VECTOR(sw_note) emitted; /* by the target's own instruction */
    uint32_t branch;            /* the origin of a branch that has yet to be emitted */
} sw_notes;

void sw_keep_notes(sw_machine *machine);

/* These need notes to be kept. */
void sw_change_origin(const sw_machine *machine, sw_instruction_role role, uint32_t origin);
void sw_note_new_inst(const sw_machine *machine, const sw_machine_inst *inst);
void sw_note_pressure(const sw_machine *machine, const sw_register_file *file); /* before it is allocated */
sw_note sw_note_of_move(const sw_machine *machine, const sw_move *move);
void sw_add_emitted(const sw_machine *machine, sw_note note, uint32_t first, uint32_t end);
void sw_add_emitted_inst(const sw_machine *machine, const sw_machine_inst *inst, uint32_t first,
                         uint32_t end);

/* For the instructions and virtuals that are made from now on. */
static inline void sw_note_origin(const sw_machine *machine, sw_instruction_role role, uint32_t origin)
{
    if (machine->notes)
        sw_change_origin(machine, role, origin);
}

/* The latest instruction carries out the move. */
static inline void sw_note_as_move(const sw_machine *machine, const sw_move *move)
{
    if (machine->notes)
        SW_LAST(&machine->notes->made) = sw_note_of_move(machine, move);
}

/* It became the target's instructions from `first` to before `end`. Any that are left out count as control.
 */
static inline void sw_note_emitted(const sw_machine *machine, const sw_machine_inst *inst, uint32_t first,
                                   uint32_t end)
{
    if (machine->notes)
        sw_add_emitted_inst(machine, inst, first, end);
}

static inline void sw_note_emitted_move(const sw_machine *machine, const sw_move *move, uint32_t first,
                                        uint32_t end)
{
    if (machine->notes)
        sw_add_emitted(machine, sw_note_of_move(machine, move), first, end);
}

#endif
