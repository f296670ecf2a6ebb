/* writer.c - constants, copies between the banks, and drafts of instructions. */
#include "amd/codegen/writer.h"

/* What `known` holds, in a key's upper half. Each block has three more kinds of its own. */
enum { SCALAR_IMMEDIATES, VECTOR_IMMEDIATES, FIRST_BLOCK_KIND };
enum { COPIES, LOOP_CONSTANTS, LOOP_CONSTANT_COUNT, BLOCK_KINDS };

/* More would not stay in registers, and each is alive in every block of its loop. */
enum { MOST_LOOP_CONSTANTS = 64 };

static uint64_t block_key(uint32_t block, unsigned kind, uint32_t subject)
{
    return sw_pair_key(FIRST_BLOCK_KIND + BLOCK_KINDS * block + kind, subject);
}

static sw_virtual immediate_in(sw_amd_writer *writer, sw_bank bank, uint32_t bits)
{
    uint32_t *known = sw_map_slot(&writer->known, sw_pair_key(bank, bits));
    if (!*known)
        *known = sw_new_constant(writer->machine, bank, SW_IMMEDIATE, bits);
    return *known;
}

sw_virtual sw_amd_immediate(sw_amd_writer *writer, uint32_t bits)
{
    return immediate_in(writer, SW_BANK_SCALAR, bits);
}

sw_amd_opcode sw_amd_for_masks(const sw_amd_target *target, sw_amd_opcode opcode)
{
    switch (target->wave_size == 32 ? opcode : SW_AMD_NO_OPCODE) {
    case SW_S_MOV_B64: return SW_S_MOV_B32;
    case SW_S_CSELECT_B64: return SW_S_CSELECT_B32;
    case SW_S_AND_B64: return SW_S_AND_B32;
    case SW_S_ANDN2_B64: return SW_S_ANDN2_B32;
    case SW_S_OR_B64: return SW_S_OR_B32;
    case SW_S_ORN2_B64: return SW_S_ORN2_B32;
    case SW_S_XOR_B64: return SW_S_XOR_B32;
    case SW_S_XNOR_B64: return SW_S_XNOR_B32;
    case SW_S_AND_SAVEEXEC_B64: return SW_S_AND_SAVEEXEC_B32;
    case SW_S_ANDN1_SAVEEXEC_B64: return SW_S_ANDN1_SAVEEXEC_B32;
    case SW_S_OR_SAVEEXEC_B64: return SW_S_OR_SAVEEXEC_B32;
    default: return opcode;
    }
}

static SW_OUT_OF_LINE sw_virtual copy_across(sw_amd_writer *writer, sw_virtual part, sw_bank bank)
{
    uint64_t key = block_key(writer->block, COPIES, part);
    sw_virtual copy = sw_map_get(&writer->known, key);
    if (!copy) {
        sw_amd_draft draft;
        sw_amd_begin(&draft, bank == SW_BANK_VECTOR ? SW_V_MOV_B32 : SW_V_READFIRSTLANE_B32);
        draft.uses[draft.use_count++] = (sw_operand){.value = part, .size = 1, .flags = !bank};
        copy = *sw_map_slot(&writer->known, key) = sw_new_virtuals(writer->machine, bank, 1);
        sw_amd_define(writer, &draft, 0, copy, 1);
        sw_amd_finish(writer, &draft);
    }
    return copy;
}

sw_virtual sw_amd_in_bank(sw_amd_writer *writer, sw_virtual part, sw_bank bank)
{
    sw_virtual_data data = *sw_virtual_of(writer->machine, part);
    if (data.bank == bank)
        return part;
    return data.kind == SW_IMMEDIATE ? immediate_in(writer, bank, data.bits)
                                     : copy_across(writer, part, bank);
}

/* An immediate would be set up again in every iteration. */
static SW_OUT_OF_LINE sw_virtual constant_for_loop(sw_amd_writer *writer, uint32_t bits)
{
    uint64_t key = block_key(writer->preheader - 1, LOOP_CONSTANTS, bits),
             count_key = block_key(writer->preheader - 1, LOOP_CONSTANT_COUNT, 0);
    if (!sw_map_get(&writer->known, key) && ++*sw_map_slot(&writer->known, count_key) > MOST_LOOP_CONSTANTS)
        return sw_amd_immediate(writer, bits);
    uint32_t *known = sw_map_slot(&writer->known, key);
    if (!*known) {
        *known = sw_new_constant(writer->machine, SW_BANK_SCALAR, SW_CONSTANT, bits);
        sw_amd_writer before_loop = {.machine = writer->machine, .block = writer->preheader - 1};
        sw_amd_draft draft;
        sw_amd_begin(&draft, SW_S_MOV_B32);
        draft.native.sources[0] = SW_AMD_LITERAL;
        draft.native.literal = bits;
        sw_amd_define(&before_loop, &draft, 0, *known, 1);
        sw_amd_finish(&before_loop, &draft);
    }
    return *known;
}

sw_operand *sw_amd_use(sw_amd_writer *writer, sw_amd_draft *draft, unsigned slot, sw_bank bank,
                       const sw_virtual *parts, unsigned count)
{
    sw_operand *group = &draft->uses[draft->use_count];
    for (unsigned i = 0; i < count; i++) {
        sw_virtual part = parts[i];
        if (sw_virtual_of(writer->machine, part)->bank != bank)
            part = sw_amd_in_bank(writer, part, bank);
        if (bank == SW_BANK_SCALAR && count == 1 && writer->preheader &&
            sw_virtual_of(writer->machine, part)->kind == SW_IMMEDIATE)
            part = constant_for_loop(writer, sw_virtual_of(writer->machine, part)->bits);
        group[i] = (sw_operand){part, 0, (uint8_t)(i ? 0 : count), (uint8_t)bank, (uint8_t)slot};
    }
    draft->use_count += (uint8_t)count;
    return group;
}

sw_operand *sw_amd_use_value(sw_amd_writer *writer, sw_amd_draft *draft, unsigned slot, sw_bank bank,
                             sw_amd_value value)
{
    return sw_amd_use(writer, draft, slot, bank, (sw_virtual[]){value.low, value.high}, value.high ? 2 : 1);
}

sw_operand *sw_amd_define(sw_amd_writer *writer, sw_amd_draft *draft, unsigned slot, sw_virtual first,
                          unsigned count)
{
    sw_operand *group = &draft->definitions[draft->definition_count];
    uint8_t bank = sw_virtual_of(writer->machine, first)->bank;
    for (unsigned i = 0; i < count; i++)
        group[i] = (sw_operand){first + i, 0, (uint8_t)(i ? 0 : count), bank, (uint8_t)slot};
    draft->definition_count += (uint8_t)count;
    return group;
}

void sw_amd_finish(sw_amd_writer *writer, const sw_amd_draft *draft)
{
    sw_machine *machine = writer->machine;
    sw_machine_inst *inst =
        sw_new_machine_inst(machine, (uint32_t)draft->definition_count + draft->use_count);
    sw_amd_inst *native = SW_NEW_UNSET(machine->arena, sw_amd_inst, 1);
    *native = draft->native;
    inst->native = native;
    inst->traits = draft->traits;
    inst->reads = draft->reads;
    inst->writes = draft->writes;
    inst->queue = draft->queue;
    memcpy(inst->clobbers, draft->clobbers, sizeof inst->clobbers);
    inst->definition_count = draft->definition_count;
    for (unsigned i = 0; i < draft->definition_count; i++)
        inst->operands[i] = draft->definitions[i];
    for (unsigned i = 0; i < draft->use_count; i++)
        inst->operands[draft->definition_count + i] = draft->uses[i];
    SW_PUSH(machine->arena, &machine->blocks.items[writer->block].insts, inst);
}

sw_amd_value sw_amd_finish_with_result(sw_amd_writer *writer, sw_amd_draft *draft, sw_bank bank,
                                       unsigned count)
{
    sw_virtual first = sw_new_virtuals(writer->machine, bank, count);
    sw_amd_define(writer, draft, 0, first, count);
    sw_amd_finish(writer, draft);
    return sw_amd_starting_at(first, count);
}

void sw_amd_write_fixed(sw_amd_writer *writer, sw_amd_inst native, unsigned traits)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, (sw_amd_opcode)native.opcode);
    draft.native = native;
    draft.traits = (uint8_t)(traits | SW_HAS_EFFECT);
    draft.writes = SW_ANY_MEMORY;
    sw_amd_finish(writer, &draft);
}
