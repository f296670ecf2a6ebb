/* select_system.c - clocks, sleeping and traps. */
#include "amd/codegen/selector.h"

enum { MESSAGE_INTERRUPT = 1, MESSAGE_GET_DOORBELL = 0x80, MESSAGE_GET_REAL_TIME = 0x83 };
enum { SHADER_CYCLES = 29 | (20 - 1) << 11 }; /* the hardware register, and its width */
enum { DOORBELL_MASK = 0x3ff, WAVE_ABORTS = 0x400, FATAL_HALT = 5 };

static void begin_in_order(sw_amd_draft *draft, sw_amd_opcode opcode, int32_t immediate)
{
    sw_amd_begin(draft, opcode);
    draft->native.immediate = immediate;
    draft->traits = SW_HAS_EFFECT;
    draft->writes = SW_ANY_MEMORY;
}

static void write_control(sw_amd_writer *writer, sw_amd_opcode opcode, int32_t immediate)
{
    sw_amd_draft draft;
    begin_in_order(&draft, opcode, immediate);
    sw_amd_finish(writer, &draft);
}

static sw_amd_value read_scalars(sw_amd_writer *writer, sw_amd_opcode opcode, int32_t immediate)
{
    sw_amd_draft draft;
    begin_in_order(&draft, opcode, immediate);
    return sw_amd_finish_with_result(writer, &draft, SW_BANK_SCALAR,
                                     sw_amd_type_dwords(sw_amd_table[opcode].destinations[0]));
}

sw_amd_value sw_amd_select_time(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    (void)value;
    if (inst->op == SW_OP_SLEEP) {
        write_control(writer, SW_S_SLEEP, (int32_t)(inst->immediate & UINT16_MAX));
        return SW_AMD_NO_VALUE;
    }
    if (writer->target->generation < SW_AMD_GFX11)
        return read_scalars(writer, inst->immediate ? SW_S_MEMREALTIME : SW_S_MEMTIME, 0);
    if (inst->immediate)
        return read_scalars(writer, SW_S_SENDMSG_RTN_B64, MESSAGE_GET_REAL_TIME);
    sw_virtual cycles = read_scalars(writer, SW_S_GETREG_B32, SHADER_CYCLES).low;
    return sw_amd_pair(cycles, sw_amd_immediate(writer, 0));
}

/* What the trap handler would have done: tell the queue, and halt for good. */
static void abort_without_handler(sw_amd_writer *writer)
{
    sw_amd_value doorbell = read_scalars(writer, SW_S_SENDMSG_RTN_B32, MESSAGE_GET_DOORBELL);
    doorbell = sw_amd_apply(writer, SW_OP_AND, doorbell, sw_amd_number(writer, DOORBELL_MASK));
    sw_amd_draft draft;
    begin_in_order(&draft, SW_S_OR_B32, 0);
    draft.native.destinations[0] = SW_AMD_M0;
    sw_amd_finish_alu(writer, &draft, (sw_amd_value[]){doorbell, sw_amd_number(writer, WAVE_ABORTS)}, NULL);
    write_control(writer, SW_S_SENDMSG, MESSAGE_INTERRUPT);
    write_control(writer, SW_S_SETHALT, FATAL_HALT);
}

void sw_amd_select_trap(sw_amd_writer *writer, const sw_inst *inst)
{
    write_control(writer, SW_S_TRAP,
                  inst->immediate == SW_TRAP_STACK_OVERFLOW ? SW_AMD_TRAP_OUT_OF_STACK : SW_AMD_TRAP_ABORT);
    if (writer->target->features & SW_AMD_IGNORED_TRAP_BUG)
        abort_without_handler(writer);
}
