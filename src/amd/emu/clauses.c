/* clauses.c - objects to an s_clause that covers what it may not: section 5.2 of the RDNA3 manual. */
#include "amd/emu/wave.h"

enum { NO_KIND, INTERNAL };

/* Equal for two instructions that may share a clause. */
static unsigned kind_of(const sw_amd_target *target, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    uint32_t direction = info->traits & SW_AMD_ATOMIC;
    if (inst->opcode == SW_S_NOP || inst->opcode == SW_S_SLEEP || inst->opcode == SW_S_DELAY_ALU)
        return INTERNAL;
    if (sw_amd_is_valu(info->format))
        return SW_AMD_VOP2;
    if (info->format == SW_AMD_DS || (info->format == SW_AMD_SMEM && direction))
        return info->format;
    if (!direction)
        return NO_KIND;
    if (direction == SW_AMD_ATOMIC &&
        target->generation == SW_AMD_GFX10) /* where LLVM mixes them with loads */
        direction = SW_AMD_LOADS;
    return (info->format == SW_AMD_FLAT ? SW_AMD_FLAT : SW_AMD_GLOBAL) | direction;
}

bool sw_emu_check_clause(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_region *code = wave->core->program->code;
    unsigned length = ((unsigned)step->inst.immediate & 63) + 1, kind = NO_KIND;
    if (length < 2 || length > step->processor->max_clause)
        return sw_fault_report(sw_emu_fault(wave), "a clause has 2 to %u instructions, not %u",
                               step->processor->max_clause, length);
    uint64_t at = (uint64_t)step->offset + step->size;
    for (unsigned i = 0; i < length; i++) {
        sw_amd_inst inst;
        sw_amd_decoded decoded = sw_amd_decode(step->processor, code->host + at, code->size - at, &inst);
        if (decoded.problem) /* it is reported when it is reached */
            return true;
        unsigned found = kind_of(step->processor, &inst);
        kind = i == 0 ? found : kind;
        if (kind <= INTERNAL || (found != kind && found != INTERNAL))
            return sw_fault_report(sw_emu_fault(wave), "%s cannot be instruction %u of this clause",
                                   sw_amd_mnemonic(step->processor, inst.opcode).text, i + 1);
        at += decoded.size;
    }
    return true;
}
