/* relative.c - instructions that add M0 to a register's number. Each run makes a step of its own, so that the
 * register that is really used gets every check. */
#include "amd/emu/wave.h"

/* The bits of M0 that are added to each operand; none if the width is 0. */
typedef struct indexing {
    uint8_t source_width, destination_shift, destination_width;
} indexing;

static indexing indexing_of(sw_amd_opcode opcode)
{
    switch (opcode) {
    case SW_S_MOVRELS_B32:
    case SW_S_MOVRELS_B64:
    case SW_V_MOVRELS_B32: return (indexing){32, 0, 0};
    case SW_S_MOVRELD_B32:
    case SW_S_MOVRELD_B64:
    case SW_V_MOVRELD_B32: return (indexing){0, 0, 32};
    case SW_V_MOVRELSD_B32: return (indexing){32, 0, 32};
    case SW_S_MOVRELSD_2_B32:
    case SW_V_MOVRELSD_2_B32:
    case SW_V_SWAPREL_B32: return (indexing){10, 16, 10};
    default: return (indexing){0};
    }
}

bool sw_emu_is_relative(sw_amd_opcode opcode)
{
    return indexing_of(opcode).source_width || indexing_of(opcode).destination_width;
}

static bool add_index(sw_emu_wave *wave, uint16_t *code, uint32_t index)
{
    unsigned end = sw_amd_is_vgpr(*code) ? SW_AMD_NONE : wave->core->program->target->max_sgprs;
    if (*code >= end || index >= end - *code)
        return sw_fault_report(sw_emu_fault(wave), "an index of %u in m0 leads beyond the registers", index);
    *code = (uint16_t)(*code + index);
    return true;
}

static bool index_move(sw_emu_wave *wave, sw_amd_inst *inst)
{
    indexing by = indexing_of(inst->opcode);
    uint32_t m0 = wave->scalars[SW_AMD_M0];
    return (!by.source_width ||
            add_index(wave, &inst->sources[0], m0 & (uint32_t)sw_low_mask(by.source_width))) &&
           (!by.destination_width ||
            add_index(wave, &inst->destinations[0],
                      m0 >> by.destination_shift & (uint32_t)sw_low_mask(by.destination_width)));
}

/* GFX9's indexing mode. */
static bool index_vectors(sw_emu_wave *wave, sw_amd_inst *inst)
{
    uint32_t m0 = wave->scalars[SW_AMD_M0];
    uint16_t *operands[] = {&inst->sources[0], &inst->sources[1], &inst->sources[2], &inst->destinations[0]};
    for (unsigned i = 0; i < SW_COUNT_OF(operands); i++)
        if (m0 >> (12 + i) & 1 && sw_amd_is_vgpr(*operands[i]) && !add_index(wave, operands[i], m0 & 0xff))
            return false;
    if (inst->opcode == SW_V_SWAP_B32)
        inst->destinations[1] = inst->sources[0];
    return true;
}

const sw_emu_step *sw_emu_relocate(sw_emu_wave *wave, const sw_emu_step *step)
{
    if (!step->is_relative && step->kind != SW_EXECUTED_VECTOR)
        return step;
    sw_emu_step *copy = &wave->relocated[wave->relocations++ % SW_EMU_HISTORY];
    *copy = (sw_emu_step){.offset = step->offset, .size = step->size, .inst = sw_emu_instruction(step)};
    if (!(step->is_relative ? index_move : index_vectors)(wave, &copy->inst))
        return NULL;

    const char *problem = sw_amd_check(step->processor, &copy->inst);
    if (problem) {
        sw_fault_report(sw_emu_fault(wave), "illegal operands once m0 is added: %s", problem);
        return NULL;
    }
    return sw_emu_complete(wave, copy) ? copy : NULL;
}
