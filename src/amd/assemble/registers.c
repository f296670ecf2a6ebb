/* registers.c - which registers an instruction touches. */
#include "amd/assemble/stream.h"

unsigned sw_amd_registers_of(const sw_amd_target *target, const sw_amd_inst *inst,
                             sw_amd_span spans[SW_AMD_MAX_SPANS])
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    unsigned count = 0;
    for (unsigned slot = 0; slot < 2; slot++)
        if (info->destinations[slot] && inst->destinations[slot] != SW_AMD_NONE)
            spans[count++] = (sw_amd_span){inst->destinations[slot],
                                           (uint16_t)sw_amd_destination_dwords(target, inst, slot)};
    bool reads_vcc = info->traits & SW_AMD_READS_VCC ||
                     (info->format == SW_AMD_VOPD &&
                      (inst->dual[0] == SW_V_CNDMASK_B32 || inst->dual[1] == SW_V_CNDMASK_B32));
    for (unsigned slot = 0; slot < 4; slot++) {
        uint16_t code = inst->sources[slot];
        if (!info->sources[slot])
            continue;
        if (sw_amd_is_vgpr(code) || sw_amd_is_scalar_register(code))
            spans[count++] = (sw_amd_span){code, (uint16_t)sw_amd_source_dwords(target, inst, slot)};
        reads_vcc |= code == SW_AMD_VCCZ;
    }
    if (inst->opcode == SW_V_MOVRELS_B32 || inst->opcode == SW_V_MOVRELD_B32)
        spans[inst->opcode == SW_V_MOVRELS_B32].count = (uint16_t)SW_MAX(inst->literal, 1);
    if (reads_vcc)
        spans[count++] = (sw_amd_span){SW_AMD_VCC, target->wave_size / 32};
    if ((info->format == SW_AMD_FLAT || info->format == SW_AMD_SCRATCH) && !sw_amd_is_rdna(target))
        spans[count++] = (sw_amd_span){SW_AMD_FLAT_SCRATCH, 2};
    return count;
}

sw_amd_touched sw_amd_touched_by(const sw_amd_target *target, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    sw_amd_span spans[SW_AMD_MAX_SPANS];
    unsigned count = sw_amd_registers_of(target, inst, spans), results = 0;
    for (unsigned slot = 0; slot < 2; slot++)
        results += info->destinations[slot] && inst->destinations[slot] != SW_AMD_NONE;
    sw_amd_touched touched = {0};
    for (unsigned i = 0; i < count; i++) {
        if (spans[i].first == SW_AMD_NULL)
            continue;
        if (i < results)
            touched.writes.items[touched.writes.count++] = spans[i];
        if (i >= results ||
            sw_amd_table[info->format == SW_AMD_VOPD ? inst->dual[i] : inst->opcode].traits & SW_AMD_TIED)
            touched.reads.items[touched.reads.count++] = spans[i];
    }
    return touched;
}

bool sw_amd_any_overlap(const sw_amd_spans *a, const sw_amd_spans *b)
{
    for (unsigned i = 0; i < a->count; i++)
        for (unsigned j = 0; j < b->count; j++)
            if (sw_amd_overlap(a->items[i], b->items[j]))
                return true;
    return false;
}
