/* print.c - machine IR as text, for dumps. */
#include "machine/machine.h"

static void print_virtual(sw_buffer *out, const sw_machine *machine, sw_virtual value)
{
    const sw_virtual_data *data = sw_virtual_of(machine, value);
    if (!value)
        sw_print(out, "any");
    else if (data->kind == SW_IMMEDIATE)
        sw_print(out, "#0x%x", data->bits);
    else
        sw_print(out, "%%%c%u", "svf"[data->bank], value);
}

static void print_location(sw_buffer *out, sw_location location)
{
    if (location == SW_NO_LOCATION)
        sw_print(out, "constant");
    else if (location >= SW_FIRST_SLOT)
        sw_print(out, "slot %u", location - SW_FIRST_SLOT);
    else
        sw_print(out, "register %u", location);
}

static void print_move(sw_buffer *out, const sw_machine *machine, const sw_move *move)
{
    sw_print(out, "    move ");
    print_virtual(out, machine, move->value);
    sw_print(out, " from ");
    print_location(out, move->from);
    sw_print(out, " to ");
    print_location(out, move->to);
    sw_print(out, "\n");
}

static void print_operands(sw_buffer *out, const sw_machine *machine, const sw_operand *operands,
                           uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        sw_print(out, "%s", i == 0 ? "" : operands[i].size ? ", " : ":");
        print_virtual(out, machine, operands[i].value);
    }
}

static void print_phis(sw_buffer *out, const sw_machine *machine, const sw_machine_block *block)
{
    SW_EACH (phi, &block->phis) {
        sw_print(out, "    ");
        print_virtual(out, machine, phi->value);
        sw_print(out, " = phi");
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            sw_print(out, "%s b%u: ", i ? "," : "", block->predecessors.items[i]);
            print_virtual(out, machine, phi->inputs[i]);
        }
        sw_print(out, "\n");
    }
}

void sw_print_machine(sw_buffer *out, const sw_machine *machine, void (*describe)(sw_buffer *, const void *))
{
    SW_EACH (block, &machine->blocks) {
        sw_print(out, "b%u:\n", (unsigned)(block - machine->blocks.items));
        print_phis(out, machine, block);
        SW_EACH (entry, &block->insts) {
            const sw_machine_inst *inst = *entry;
            if (inst->traits & SW_IS_MOVE) {
                print_move(out, machine, inst->move);
                continue;
            }
            sw_print(out, "    ");
            print_operands(out, machine, inst->operands, inst->definition_count);
            sw_print(out, "%s", inst->definition_count ? " = " : "");
            describe(out, inst->native);
            sw_print(out, " ");
            print_operands(out, machine, inst->operands + inst->definition_count,
                           inst->operand_count - inst->definition_count);
            sw_print(out, "\n");
        }
        for (uint32_t i = 0; i < block->edge_count; i++) {
            sw_print(out, "  to b%u\n", block->edges[i].target);
            SW_EACH (move, &block->edges[i].moves)
                print_move(out, machine, move);
        }
    }
}
