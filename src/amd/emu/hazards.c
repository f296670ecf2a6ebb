/* hazards.c - objects to a missing wait state on GFX9. The rules are the table in section 4.5 of the Vega
 * manual.
 *
 * They are deliberately not shared with the code that inserts wait states.
 *
 * A step knows which kinds of hazard it starts, one bit each, and a wave shifts those into a history with a
 * byte for each wait state. A step also has a mask of the bits in that history that could harm it. Only when
 * the two meet are the instructions compared. */
#include "amd/emu/wave.h"

typedef enum hazard_start {
    SETS_HARDWARE_REGISTER = 1 << 0,
    VALU_WRITES_SCALAR = 1 << 1,
    VALU_WRITES_VECTOR = 1 << 2,
    SALU_WRITES_M0 = 1 << 3,
    STORES_WIDE_DATA = 1 << 4
} hazard_start;

/* In the order of the manual. Its rows on what the emulator refuses (messages, GDS, returning from a trap)
 * are left out, and step.c rules out reaching VCC by a register's number. */
typedef enum hazard {
    SETREG_THEN_ACCESS,
    VSKIP_THEN_VECTOR,
    MASK_THEN_ZERO_FLAG,
    SCALAR_THEN_LANE_SELECT,
    VCC_THEN_DIV_FMAS,
    STORE_THEN_OVERWRITE,
    SCALAR_THEN_VMEM,
    VECTOR_THEN_DPP,
    EXEC_THEN_DPP,
    M0_THEN_USE,
    HAZARD_COUNT
} hazard;

static const struct rule {
    uint8_t start, wait_states;
    char first_does[48];
} rules[HAZARD_COUNT] = {
    [SETREG_THEN_ACCESS] = {SETS_HARDWARE_REGISTER, 2, "sets the same hardware register"},
    [VSKIP_THEN_VECTOR] = {SETS_HARDWARE_REGISTER, 2, "sets VSKIP"},
    [MASK_THEN_ZERO_FLAG] = {VALU_WRITES_SCALAR, 5, "writes the mask behind vccz or execz"},
    [SCALAR_THEN_LANE_SELECT] = {VALU_WRITES_SCALAR, 4, "writes the lane select"},
    [VCC_THEN_DIV_FMAS] = {VALU_WRITES_SCALAR, 4, "writes vcc"},
    [STORE_THEN_OVERWRITE] = {STORES_WIDE_DATA, 1, "stores the register that this overwrites"},
    [SCALAR_THEN_VMEM] = {VALU_WRITES_SCALAR, 5, "writes an SGPR that this access reads"},
    [VECTOR_THEN_DPP] = {VALU_WRITES_VECTOR, 2, "writes a VGPR that DPP reads"},
    [EXEC_THEN_DPP] = {VALU_WRITES_SCALAR, 5, "writes exec before DPP"},
    [M0_THEN_USE] = {SALU_WRITES_M0, 1, "writes m0"},
};

static const sw_emu_range all_scalars = {0, SW_AMD_ZERO}, all_vectors = {SW_AMD_VGPR, 256};
static const sw_emu_range vcc = {SW_AMD_VCC, 2}, exec = {SW_AMD_EXEC, 2}, m0 = {SW_AMD_M0, 1};

static bool is_setreg(const sw_amd_inst *inst)
{
    return inst->opcode == SW_S_SETREG_B32 || inst->opcode == SW_S_SETREG_IMM32_B32;
}

static unsigned hardware_register(const sw_amd_inst *inst)
{
    return inst->opcode == SW_S_SETVSKIP ? SW_EMU_HW_MODE : (unsigned)inst->immediate & 63;
}

static bool sets_vskip(const sw_amd_inst *inst)
{
    unsigned offset = (unsigned)inst->immediate >> 6 & 31, size = ((unsigned)inst->immediate >> 11 & 31) + 1;
    return is_setreg(inst) && hardware_register(inst) == SW_EMU_HW_MODE &&
           sw_low_mask(size) << offset & SW_EMU_VSKIP;
}

static bool has_source(const sw_amd_inst *inst, unsigned code)
{
    return inst->sources[0] == code || inst->sources[1] == code || inst->sources[2] == code;
}

static bool stores_wide_data(const sw_emu_step *step)
{
    const sw_amd_info *info = sw_amd_info_of(&step->inst);
    bool has_offset_register =
        info->format == SW_AMD_MUBUF && sw_amd_is_scalar_register(step->inst.sources[3]);
    return sw_amd_is_vmem(info->format) && step->source_dwords[1] > 2 && !has_offset_register;
}

/* Whether the step can be a rule's second instruction. */
static bool is_exposed(hazard which, const sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    const sw_amd_info *info = sw_amd_info_of(inst);
    bool is_valu = sw_amd_is_valu(info->format);
    switch (which) {
    case SETREG_THEN_ACCESS: return is_setreg(inst) || inst->opcode == SW_S_GETREG_B32;
    case VSKIP_THEN_VECTOR: return info->format >= SW_AMD_VOP2;
    case MASK_THEN_ZERO_FLAG:
        return is_valu && (has_source(inst, SW_AMD_VCCZ) || has_source(inst, SW_AMD_EXECZ));
    case SCALAR_THEN_LANE_SELECT:
        return inst->opcode == SW_V_READLANE_B32 || inst->opcode == SW_V_WRITELANE_B32;
    case VCC_THEN_DIV_FMAS: return inst->opcode == SW_V_DIV_FMAS_F32 || inst->opcode == SW_V_DIV_FMAS_F64;
    case STORE_THEN_OVERWRITE: return is_valu && sw_emu_ranges_overlap(&step->writes, all_vectors);
    case SCALAR_THEN_VMEM:
        return sw_amd_is_vmem(info->format) && sw_emu_ranges_overlap(&step->reads, all_scalars);
    case VECTOR_THEN_DPP:
    case EXEC_THEN_DPP: return inst->encoding == SW_AMD_DPP;
    default:
        return inst->opcode == SW_DS_READ_ADDTID_B32 || inst->opcode == SW_DS_WRITE_ADDTID_B32 ||
               (inst->opcode >= SW_S_MOVRELS_B32 && inst->opcode <= SW_S_MOVRELD_B64);
    }
}

/* Whether two steps of the rule's kinds concern the same registers. */
static bool collide(hazard which, const sw_emu_step *first, const sw_emu_step *second)
{
    const sw_emu_ranges *written = &first->writes;
    switch (which) {
    case SETREG_THEN_ACCESS:
        return hardware_register(&first->inst) == hardware_register(&second->inst) &&
               (is_setreg(&first->inst) || !is_setreg(&second->inst));
    case VSKIP_THEN_VECTOR: return sets_vskip(&first->inst);
    case MASK_THEN_ZERO_FLAG:
        return sw_emu_ranges_overlap(written, vcc) || sw_emu_ranges_overlap(written, exec);
    case SCALAR_THEN_LANE_SELECT:
        return sw_emu_ranges_overlap(written, (sw_emu_range){second->inst.sources[1], 1});
    case VCC_THEN_DIV_FMAS: return sw_emu_ranges_overlap(written, vcc);
    case STORE_THEN_OVERWRITE:
        return sw_emu_ranges_overlap(&second->writes,
                                     (sw_emu_range){first->inst.sources[1], first->source_dwords[1]});
    case SCALAR_THEN_VMEM: return sw_emu_writes_a_source(first, second, false);
    case VECTOR_THEN_DPP: return sw_emu_writes_a_source(first, second, true);
    case EXEC_THEN_DPP: return sw_emu_ranges_overlap(written, exec);
    default: return true;
    }
}

static uint64_t window_of(hazard which)
{
    return rules[which].start * UINT64_C(0x0101010101010101) & sw_low_mask(8 * rules[which].wait_states);
}

void sw_emu_classify_hazards(sw_emu_step *step)
{
    sw_amd_format format = sw_amd_info_of(&step->inst)->format;
    if (is_setreg(&step->inst) || step->inst.opcode == SW_S_SETVSKIP)
        step->hazards_started |= SETS_HARDWARE_REGISTER;
    if (sw_amd_is_valu(format) && sw_emu_ranges_overlap(&step->writes, all_scalars))
        step->hazards_started |= VALU_WRITES_SCALAR;
    if (sw_amd_is_valu(format) && sw_emu_ranges_overlap(&step->writes, all_vectors))
        step->hazards_started |= VALU_WRITES_VECTOR;
    if (sw_amd_is_salu(format) && sw_emu_ranges_overlap(&step->writes, m0))
        step->hazards_started |= SALU_WRITES_M0;
    if (stores_wide_data(step))
        step->hazards_started |= STORES_WIDE_DATA;
    for (hazard which = 0; which < HAZARD_COUNT; which++)
        if (is_exposed(which, step))
            step->hazards_watched |= window_of(which);
}

bool sw_emu_check_hazards(sw_emu_wave *wave, const sw_emu_step *step)
{
    for (hazard which = 0; which < HAZARD_COUNT; which++) {
        uint64_t suspects = wave->hazard_history & step->hazards_watched & window_of(which);
        if (!suspects || !is_exposed(which, step))
            continue;
        for (; suspects; suspects &= suspects - 1) {
            unsigned between = sw_trailing_zeros(suspects) / 8;
            const sw_emu_step *first = wave->recent[(wave->clock - between) % SW_EMU_HISTORY];
            if (collide(which, first, step))
                return sw_fault_report(
                    sw_emu_fault(wave),
                    "missing wait states: %u of the %u needed after the %s at 0x%llx, which %s",
                    rules[which].wait_states - between, rules[which].wait_states, sw_emu_mnemonic(first).text,
                    sw_emu_listed_address(wave, first), rules[which].first_does);
        }
    }
    return true;
}
