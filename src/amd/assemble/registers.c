/* registers.c - which registers an instruction touches. */
#include "amd/assemble/stream.h"

static unsigned find_results(const sw_amd_target *target, const sw_amd_inst *inst, sw_amd_registers *found)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    unsigned count = 0, tied = info->traits & SW_AMD_TIED ? 3 : 0;
    for (unsigned slot = 0; slot < 2; slot++)
        if (info->destinations[slot] && inst->destinations[slot] != SW_AMD_NONE &&
            inst->destinations[slot] != SW_AMD_NULL)
            found->items[count++] = (sw_amd_span){
                inst->destinations[slot], (uint16_t)sw_amd_slot_dwords(target, info->destinations[slot])};
    if (SW_RARELY(info->format == SW_AMD_VOPD))
        tied = (sw_amd_table[inst->dual[0]].traits & SW_AMD_TIED ? 1 : 0) |
               (sw_amd_table[inst->dual[1]].traits & SW_AMD_TIED ? 2 : 0);
    if (SW_RARELY(tied == 1))
        SW_SWAP(sw_amd_span, found->items[0], found->items[1]);
    found->results = (uint8_t)count;
    found->first_read = (uint8_t)(tied == 3 ? 0 : count - (tied != 0));
    return count;
}

void sw_amd_find_registers(const sw_amd_target *target, const sw_amd_inst *inst, sw_amd_registers *found)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    sw_amd_span *spans = found->items;
    unsigned count = find_results(target, inst, found);
    bool reads_vcc = info->traits & SW_AMD_READS_VCC ||
                     (info->format == SW_AMD_VOPD &&
                      (inst->dual[0] == SW_V_CNDMASK_B32 || inst->dual[1] == SW_V_CNDMASK_B32));
    for (unsigned slot = 0; slot < 4; slot++) {
        uint16_t code = inst->sources[slot];
        if (!info->sources[slot])
            continue;
        if (sw_amd_is_vgpr(code) || (sw_amd_is_scalar_register(code) && code != SW_AMD_NULL))
            spans[count++] = (sw_amd_span){code, (uint16_t)sw_amd_source_dwords(target, inst, slot)};
        else
            reads_vcc |= code == SW_AMD_VCCZ;
    }
    if (SW_RARELY(inst->opcode == SW_V_MOVRELS_B32 || inst->opcode == SW_V_MOVRELD_B32))
        spans[inst->opcode == SW_V_MOVRELS_B32].count = (uint16_t)SW_MAX(inst->literal, 1);
    if (reads_vcc)
        spans[count++] = (sw_amd_span){SW_AMD_VCC, target->wave_size / 32};
    else if (SW_RARELY(info->format == SW_AMD_FLAT || info->format == SW_AMD_SCRATCH) &&
             !sw_amd_is_rdna(target))
        spans[count++] = (sw_amd_span){SW_AMD_FLAT_SCRATCH, 2};
    found->count = (uint8_t)count;
}

bool sw_amd_any_overlap(sw_amd_spans a, sw_amd_spans b)
{
    SW_EACH (one, &a)
        SW_EACH (other, &b)
            if (sw_amd_overlap(*one, *other))
                return true;
    return false;
}
