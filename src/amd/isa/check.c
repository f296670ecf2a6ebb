/* check.c - the rules that an instruction must keep to have an encoding. */
#include "amd/isa/layout.h"

/* What may stand in a slot. */
enum {
    VECTOR = 1,
    SCALAR = 2,
    INLINE = 4,
    LITERAL = 8,
    ABSENT = 16,
    NARROW = 32, /* with SCALAR: not M0, NULL or EXEC */
    NUMBER = 64  /* an inline constant, however wide the slot */
};
enum { SHORT_SCALAR = SCALAR | INLINE, ANY_SHORT = VECTOR | SCALAR | INLINE };

static bool scalar_tuple_exists(const sw_amd_target *target, unsigned code, unsigned dwords)
{
    if (code == SW_AMD_NULL)
        return sw_amd_is_rdna(target) && dwords <= 2;
    if (dwords > 1 && code % (dwords == 2 ? 2 : 4) != 0)
        return false;
    if (code < target->max_sgprs)
        return code + dwords <= target->max_sgprs;
    if (code >= SW_AMD_TTMP && code < SW_AMD_M0)
        return code + dwords <= SW_AMD_M0;
    return code == SW_AMD_M0 ? dwords == 1 : dwords <= 2;
}

static bool is_hardware_value(const sw_amd_target *target, unsigned code)
{
    if (code == SW_AMD_VCCZ || code == SW_AMD_EXECZ)
        return target->generation < SW_AMD_GFX11;
    return (code >= SW_AMD_SHARED_BASE && code <= SW_AMD_PRIVATE_LIMIT) || code == SW_AMD_SCC;
}

static bool other_fits(const sw_amd_target *target, unsigned code, unsigned dwords, unsigned allowed)
{
    if (sw_amd_is_scalar_register(code))
        return allowed & SCALAR && dwords && scalar_tuple_exists(target, code, dwords) &&
               !(allowed & NARROW && code >= SW_AMD_M0);
    if (code == SW_AMD_NONE)
        return allowed & ABSENT;
    if (code == SW_AMD_LITERAL)
        return allowed & LITERAL;
    if (sw_amd_is_inline_constant(code))
        return allowed & (INLINE | NUMBER) && (dwords <= 2 || allowed & NUMBER);
    return allowed & INLINE && dwords <= 2 && is_hardware_value(target, code);
}

static inline bool fits(const sw_amd_target *target, unsigned code, unsigned dwords, unsigned allowed)
{
    return sw_amd_is_vgpr(code)
               ? allowed & VECTOR && code + dwords <= (unsigned)SW_AMD_VGPR + target->max_vgprs
               : other_fits(target, code, dwords, allowed);
}

static unsigned allowed_valu_source(const sw_amd_target *target, const sw_amd_inst *inst, unsigned slot)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (info->sources[slot] == SW_AMD_TYPE_MASK)
        return SCALAR;
    if (sw_amd_has_dpp(inst))
        return slot == 2 ? ANY_SHORT : VECTOR;
    if (info->traits & SW_AMD_WMMA)
        return slot == 2 ? VECTOR | NUMBER : VECTOR;
    bool is_long = sw_amd_is_long_valu(inst);
    unsigned literal = inst->encoding != SW_AMD_SDWA && (!is_long || sw_amd_is_rdna(target)) ? LITERAL : 0;
    switch (inst->opcode) {
    case SW_V_READFIRSTLANE_B32:
    case SW_V_PERMLANE64_B32:
    case SW_V_MOVRELS_B32:
    case SW_V_MOVRELSD_B32:
    case SW_V_MOVRELSD_2_B32:
    case SW_V_SWAPREL_B32:
    case SW_V_SWAP_B32: return VECTOR;
    case SW_V_READLANE_B32: return slot == 0 ? VECTOR : SHORT_SCALAR;
    case SW_V_WRITELANE_B32: return SHORT_SCALAR | (slot == 0 ? literal : 0);
    case SW_V_PERMLANE16_B32:
    case SW_V_PERMLANEX16_B32: return slot == 0 ? VECTOR : SHORT_SCALAR | literal;
    case SW_V_MQSAD_U32_U8: return slot == 2 ? VECTOR : ANY_SHORT | literal;
    default: break;
    }
    if (slot == 0 || is_long || inst->encoding == SW_AMD_SDWA)
        return ANY_SHORT | literal;
    return slot == sw_amd_literal_slot(info) ? LITERAL : VECTOR;
}

static unsigned allowed_scratch_address(const sw_amd_target *target, const sw_amd_inst *inst)
{
    if (inst->sources[2] != SW_AMD_NONE)
        return target->generation == SW_AMD_GFX11 ? VECTOR | ABSENT : ABSENT;
    return sw_amd_is_rdna(target) ? VECTOR | ABSENT : VECTOR;
}

static unsigned allowed_source(const sw_amd_target *target, const sw_amd_inst *inst, unsigned slot)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    switch (info->format) {
    case SW_AMD_SOPK:
        if (inst->opcode >= SW_S_WAITCNT_VSCNT && inst->opcode <= SW_S_WAITCNT_LGKMCNT &&
            target->generation == SW_AMD_GFX11)
            return inst->sources[0] == SW_AMD_NULL ? SCALAR : 0;
        return inst->opcode == SW_S_SETREG_IMM32_B32 ? LITERAL : SCALAR;
    case SW_AMD_SOP1:
    case SW_AMD_SOP2:
    case SW_AMD_SOPC:
        if (inst->opcode == SW_S_CBRANCH_G_FORK)
            return SHORT_SCALAR;
        if (inst->opcode == SW_S_MOVRELS_B32 || inst->opcode == SW_S_MOVRELS_B64 ||
            inst->opcode == SW_S_MOVRELSD_2_B32 ||
            (info->format == SW_AMD_SOP1 && !info->destinations[0] && inst->opcode != SW_S_SET_GPR_IDX_IDX))
            return SCALAR;
        return SHORT_SCALAR | LITERAL;
    case SW_AMD_SMEM:
        return slot != 2 ? SCALAR | NARROW : inst->sources[2] == SW_AMD_NULL ? 0 : SCALAR | ABSENT;
    case SW_AMD_DS:
    case SW_AMD_FLAT: return VECTOR;
    case SW_AMD_GLOBAL: return slot == 2 ? SCALAR | NARROW | ABSENT : VECTOR;
    case SW_AMD_SCRATCH:
        if (slot == 2)
            return SCALAR | NARROW | ABSENT;
        return slot == 0 ? allowed_scratch_address(target, inst) : VECTOR;
    case SW_AMD_MUBUF:
        if (slot == 0)
            return inst->flags & (SW_AMD_OFFEN | SW_AMD_IDXEN) ? VECTOR : ABSENT;
        return slot == 1 ? VECTOR : slot == 2 ? SCALAR : SHORT_SCALAR;
    default: return allowed_valu_source(target, inst, slot);
    }
}

static unsigned allowed_destination(const sw_amd_inst *inst, const sw_amd_info *info, unsigned slot)
{
    bool is_atomic = (info->traits & SW_AMD_ATOMIC) == SW_AMD_ATOMIC;
    if (inst->flags & SW_AMD_LDS || (is_atomic && info->format != SW_AMD_DS && !(inst->flags & SW_AMD_GLC)))
        return ABSENT;
    if (info->format == SW_AMD_SMEM)
        return SCALAR | NARROW;
    if (info->format < SW_AMD_SMEM || info->destinations[slot] == SW_AMD_TYPE_MASK)
        return SCALAR;
    return inst->opcode == SW_V_READFIRSTLANE_B32 || inst->opcode == SW_V_READLANE_B32 ? SCALAR : VECTOR;
}

/* A short cut past the rules above for the commonest operand: of the vector ALU's instructions, only those
 * that reach other lanes or always have a literal ever refuse a VGPR, and every target has these first ones.
 */
static bool is_ordinary_valu(const sw_amd_inst *inst, const sw_amd_info *info)
{
    return sw_amd_is_valu(info->format) && !(info->traits & SW_AMD_ANY_LANE) && !sw_amd_is_permlane16(inst) &&
           !sw_amd_literal_slot(info);
}

static bool is_low_vgpr(unsigned code, sw_amd_type type)
{
    return code - SW_AMD_VGPR < 128 && type != SW_AMD_TYPE_MASK;
}

static const char *check_operands(const sw_amd_target *target, const sw_amd_inst *inst,
                                  const sw_amd_info *info)
{
    for (unsigned slot = 0; slot < 2; slot++)
        if (info->destinations[slot] &&
            !fits(target, inst->destinations[slot], sw_amd_destination_dwords(target, inst, slot),
                  allowed_destination(inst, info, slot)))
            return "a destination of the wrong kind, or a misaligned one";
    bool takes_any_vgpr = is_ordinary_valu(inst, info);
    for (unsigned slot = 0; slot < 4; slot++)
        if (info->sources[slot] &&
            !(takes_any_vgpr && is_low_vgpr(inst->sources[slot], info->sources[slot])) &&
            !fits(target, inst->sources[slot], sw_amd_source_dwords(target, inst, slot),
                  allowed_source(target, inst, slot)))
            return inst->sources[slot] == SW_AMD_LITERAL ? "a literal where the encoding has room for none"
                                                         : "a source of the wrong kind, or a misaligned one";
    return NULL;
}

static void put_on_bus(sw_amd_bus *bus, unsigned code, unsigned dwords)
{
    uint16_t user = (uint16_t)(code | dwords << 8);
    for (unsigned i = 0; i < bus->count; i++)
        if (bus->users[i] == user)
            return;
    bus->users[bus->count++] = user;
}

void sw_amd_load_bus(const sw_amd_target *target, const sw_amd_inst *inst, sw_amd_bus *bus)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (info->traits & SW_AMD_READS_M0)
        put_on_bus(bus, SW_AMD_M0, 1);
    for (unsigned slot = 0; slot < 4 && info->sources[slot]; slot++) {
        unsigned code = inst->sources[slot];
        bool is_free = sw_amd_is_vgpr(code) || sw_amd_is_inline_constant(code) || code == SW_AMD_NULL ||
                       (inst->opcode == SW_V_WRITELANE_B32 && slot == 1 && code == SW_AMD_M0);
        /* As LLVM does, an implied VCC is counted apart from vcc_lo as data, even in a wave of 32. */
        bool is_implied =
            info->sources[slot] == SW_AMD_TYPE_MASK && (slot == 3 || !sw_amd_is_long_valu(inst));
        if (!is_free)
            put_on_bus(bus, code, is_implied ? 2 : sw_amd_slot_dwords(target, info->sources[slot]));
    }
}

unsigned sw_amd_constant_bus_limit(const sw_amd_target *target, sw_amd_opcode opcode)
{
    bool is_wide_shift = opcode >= SW_V_LSHLREV_B64 && opcode <= SW_V_ASHRREV_I64;
    return sw_amd_is_rdna(target) && !is_wide_shift ? 2 : 1;
}

static bool masks_are_vcc(const sw_amd_inst *inst, const sw_amd_info *info, bool any_result)
{
    for (unsigned slot = 0; slot < 2; slot++)
        if (info->destinations[slot] == SW_AMD_TYPE_MASK && inst->destinations[slot] != SW_AMD_VCC &&
            !any_result)
            return false;
    return info->sources[2] != SW_AMD_TYPE_MASK || inst->sources[2] == SW_AMD_VCC;
}

static const char *check_masks(const sw_amd_target *target, const sw_amd_inst *inst, const sw_amd_info *info)
{
    bool only_exec = sw_amd_is_rdna(target) && info->traits & SW_AMD_WRITES_EXEC;
    if (only_exec && inst->destinations[0] != SW_AMD_EXEC)
        return "v_cmpx with a destination other than EXEC";
    bool any_result = only_exec || (info->format == SW_AMD_VOPC && inst->encoding == SW_AMD_SDWA);
    if ((!sw_amd_is_long_valu(inst) && !masks_are_vcc(inst, info, any_result)) ||
        (info->sources[3] && inst->sources[3] != SW_AMD_VCC))
        return "another lane mask where the encoding implies VCC";
    return NULL;
}

static bool destination_overlaps_source(const sw_amd_target *target, const sw_amd_inst *inst)
{
    for (unsigned slot = 0; slot < 3; slot++)
        if (inst->sources[slot] < inst->destinations[0] + sw_amd_destination_dwords(target, inst, 0) &&
            inst->destinations[0] < inst->sources[slot] + sw_amd_source_dwords(target, inst, slot))
            return true;
    return false;
}

static const char *check_valu(const sw_amd_target *target, const sw_amd_inst *inst, const sw_amd_info *info)
{
    sw_amd_bus bus;
    bus.count = 0;
    sw_amd_load_bus(target, inst, &bus);
    if (bus.count > 1 && bus.count > sw_amd_constant_bus_limit(target, inst->opcode))
        return "too many scalar registers and literals on the constant bus";
    const char *problem = check_masks(target, inst, info);
    if (problem)
        return problem;
    if (inst->opcode == SW_V_SWAP_B32 && inst->destinations[1] != inst->sources[0])
        return "v_swap_b32 with three registers";
    if (info->traits & SW_AMD_EARLY && destination_overlaps_source(target, inst))
        return "a destination that overlaps a source";
    if (target->generation == SW_AMD_GFX11 && !sw_amd_is_long_valu(inst) &&
        sw_amd_is_beyond_short_reach(target, inst))
        return "a 16-bit operand above v127 in a short encoding";
    return NULL;
}

sw_amd_offset_range sw_amd_offsets_of(const sw_amd_target *target, sw_amd_opcode opcode)
{
    const sw_amd_info *info = &sw_amd_table[opcode];
    int32_t flat = 1 << (sw_amd_layouts[target->generation].flat_offset_bits - 1);
    switch (info->format) {
    case SW_AMD_SMEM:
        return (sw_amd_offset_range){info->sources[0] == SW_AMD_TYPE_B64 ? -(1 << 20) : 0, (1 << 20) - 1};
    case SW_AMD_FLAT: return (sw_amd_offset_range){0, flat - 1};
    case SW_AMD_GLOBAL:
    case SW_AMD_SCRATCH: return (sw_amd_offset_range){-flat, flat - 1};
    case SW_AMD_MUBUF: return (sw_amd_offset_range){0, 4095};
    default: return (sw_amd_offset_range){0, UINT16_MAX};
    }
}

static bool immediate_fits(const sw_amd_target *target, const sw_amd_inst *inst, const sw_amd_info *info)
{
    sw_amd_offset_range range = sw_amd_offsets_of(target, inst->opcode);
    if (inst->opcode == SW_S_SET_GPR_IDX_ON || sw_amd_returns_message(inst))
        range.most = inst->opcode == SW_S_SET_GPR_IDX_ON ? 15 : 254;
    else if (info->format < SW_AMD_SMEM && info->format != SW_AMD_SOPK && info->format != SW_AMD_SOPP)
        return true;
    else if (info->format < SW_AMD_SMEM && info->traits & (SW_AMD_SIGNED | SW_AMD_BRANCH))
        range = (sw_amd_offset_range){INT16_MIN, INT16_MAX};
    return inst->immediate >= range.least && inst->immediate <= range.most;
}

const char *sw_amd_check(const sw_amd_target *target, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (inst->opcode == SW_AMD_NO_OPCODE)
        return "no opcode";
    if (!sw_amd_has_opcode(target, inst->opcode))
        return "an opcode that the target lacks";
    if (!sw_amd_has_encoding(target, inst))
        return "an encoding that the opcode lacks";
    if (info->format == SW_AMD_VOPD)
        return sw_amd_check_dual(target, inst);
    const char *problem = check_operands(target, inst, info);
    if (!problem)
        problem = sw_amd_check_modifiers(target, inst);
    if (problem)
        return problem;
    if (sw_amd_is_valu(info->format))
        return check_valu(target, inst, info);
    if ((info->format == SW_AMD_SMEM || info->format == SW_AMD_MUBUF) && info->sources[1] &&
        sw_amd_destination_dwords(target, inst, 0) && inst->destinations[0] != inst->sources[1])
        return "an atomic whose result does not replace its data";
    return immediate_fits(target, inst, info) ? NULL : "an immediate or offset out of range";
}
