/* machine.c - making the parts of machine IR. */
#include "machine/machine.h"

#include "machine/notes.h"

uint32_t sw_comfortable_count(const sw_register_file *file, uint32_t needed)
{
    for (const uint16_t *step = file->occupancy_steps; *step && *step < file->count; step++)
        if (*step >= needed)
            return *step;
    return file->count;
}

sw_machine sw_new_machine(sw_arena *arena, uint32_t mask_size)
{
    sw_machine machine = {.arena = arena, .mask_size = mask_size};
    SW_PUSH(arena, &machine.virtuals, (sw_virtual_data){.kind = SW_IMMEDIATE});
    return machine;
}

sw_virtual sw_new_virtuals(sw_machine *machine, sw_bank bank, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        SW_PUSH(machine->arena, &machine->virtuals, (sw_virtual_data){.bank = (uint8_t)bank});
    return machine->virtuals.count - count;
}

sw_virtual sw_new_constant(sw_machine *machine, sw_bank bank, sw_virtual_kind kind, uint32_t bits)
{
    SW_PUSH(machine->arena, &machine->virtuals, (sw_virtual_data){bits, (uint8_t)bank, (uint8_t)kind});
    return machine->virtuals.count - 1;
}

sw_machine_inst *sw_new_machine_inst(sw_machine *machine, uint32_t operand_count)
{
    sw_machine_inst *inst = sw_allocate(machine->arena, 1, sizeof *inst + operand_count * sizeof(sw_operand));
    *inst = (sw_machine_inst){.operand_count = (uint8_t)operand_count};
    if (machine->notes)
        sw_note_new_inst(machine, inst);
    return inst;
}

sw_machine_inst *sw_new_move(sw_machine *machine, sw_move move)
{
    sw_machine_inst *inst = sw_new_machine_inst(machine, 0);
    inst->traits = SW_IS_MOVE;
    inst->move = sw_copy(machine->arena, &move, 1, sizeof move);
    return inst;
}

void sw_add_machine_edge(sw_machine *machine, uint32_t from, unsigned index, uint32_t to)
{
    sw_machine_block *source = &machine->blocks.items[from];
    sw_ids *predecessors = &machine->blocks.items[to].predecessors;
    source->edges[index] = (sw_machine_edge){.target = to, .position = predecessors->count};
    source->edge_count = SW_MAX(source->edge_count, index + 1);
    SW_PUSH(machine->arena, predecessors, from);
}
