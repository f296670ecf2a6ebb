/* allocate.c - what the shared allocator needs around it for flags and for scalars. */
#include "intel/codegen/allocate.h"

static void set_flag(sw_machine_inst *inst, sw_location flag)
{
    for (unsigned i = 0; i < inst->operand_count; i++)
        if (sw_bank_of(&inst->operands[i]) == SW_BANK_FLAG)
            inst->operands[i].assigned = (uint8_t)flag;
}

/* No flag leaves its block, and a store follows the definition. So a slot is one virtual, in SSA form. */
static void rewrite_move(sw_intel_writer *writer, const sw_move *move, sw_intel_word *slots)
{
    sw_intel_word mask;
    if (move->from < SW_FIRST_SLOT) {
        mask = sw_intel_mask_of_test(writer, (sw_intel_test){.flag = move->value});
        set_flag(SW_LAST(writer->insts), move->from);
    } else {
        mask = slots[move->value];
    }
    if (move->to < SW_FIRST_SLOT) {
        sw_intel_test_of_mask(writer, mask);
        set_flag(SW_LAST(writer->insts), move->to);
    } else {
        slots[move->value] = mask;
    }
}

void sw_intel_rewrite_flag_moves(sw_intel_writer *writer)
{
    sw_machine *machine = writer->machine;
    sw_intel_word *slots = SW_NEW_UNSET(sw_machine_scratch(machine), sw_intel_word, machine->virtuals.count);
    SW_EACH (block, &machine->blocks) {
        sw_machine_insts old = block->insts;
        block->insts = (sw_machine_insts){0};
        SW_RESERVE(machine->arena, &block->insts, old.count);
        writer->insts = &block->insts;
        SW_EACH (inst, &old) {
            if ((*inst)->traits & SW_IS_MOVE)
                rewrite_move(writer, (*inst)->move, slots);
            else
                SW_PUSH(machine->arena, &block->insts, *inst);
        }
    }
}

sw_machine sw_intel_chain_blocks(const sw_machine *machine, const sw_divergence *divergence)
{
    sw_machine chain = *machine;
    uint32_t count = machine->blocks.count;
    chain.blocks.items = SW_NEW(machine->arena, sw_machine_block, count);
    for (uint32_t at = 0; at + 1 < count; at++)
        sw_add_machine_edge(&chain, at, 0, at + 1);
    for (uint32_t at = 0; at < count; at++) {
        const sw_machine_block *block = &machine->blocks.items[at];
        chain.blocks.items[at].insts = block->insts;
        if (divergence->steps[at].loop_end)
            sw_add_machine_edge(&chain, divergence->steps[at].loop_end, 1, at);
        /* A scalar phi is at a header, whose inputs come in the same order here, or has only one. */
        SW_EACH (phi, &block->phis)
            if (sw_virtual_of(machine, phi->value)->bank == SW_BANK_SCALAR)
                SW_PUSH(machine->arena, &chain.blocks.items[at].phis, *phi);
    }
    return chain;
}
