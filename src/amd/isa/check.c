/* check.c - the rules that an instruction must keep to have an encoding. */
#include "amd/isa/isa.h"

/* What may stand in a slot. */
enum {
    VECTOR = 1,
    SCALAR = 2,
    INLINE = 4,
    LITERAL = 8,
    ABSENT = 16,
    NARROW = 32 /* with SCALAR: not M0 or EXEC */
};
enum { SHORT_SCALAR = SCALAR | INLINE, ANY_SHORT = VECTOR | SCALAR | INLINE };

static bool scalar_tuple_exists(const sw_amd_target *target, unsigned code, unsigned dwords)
{
    if (code % SW_MIN(dwords, 4) != 0)
        return false;
    if (code < SW_AMD_FLAT_SCRATCH)
        return code + dwords <= target->max_sgprs;
    if (code >= SW_AMD_TTMP && code < SW_AMD_M0)
        return code + dwords <= SW_AMD_M0;
    return code == SW_AMD_M0 ? dwords == 1 : code != SW_AMD_M0 + 1 && dwords <= 2;
}

static bool is_hardware_value(unsigned code)
{
    return (code >= SW_AMD_SHARED_BASE && code <= SW_AMD_PRIVATE_LIMIT) ||
           (code >= SW_AMD_VCCZ && code <= SW_AMD_SCC);
}

static bool fits(const sw_amd_target *target, unsigned code, unsigned dwords, unsigned allowed)
{
    if (sw_amd_is_vgpr(code))
        return allowed & VECTOR && code + dwords <= (unsigned)SW_AMD_VGPR + target->max_vgprs;
    if (sw_amd_is_scalar_register(code))
        return allowed & SCALAR && dwords && scalar_tuple_exists(target, code, dwords) &&
               !(allowed & NARROW && code >= SW_AMD_M0);
    if (code == SW_AMD_NONE)
        return allowed & ABSENT;
    if (code == SW_AMD_LITERAL)
        return allowed & LITERAL;
    return allowed & INLINE && dwords <= 2 && (sw_amd_is_inline_constant(code) || is_hardware_value(code));
}

static unsigned allowed_valu_source(const sw_amd_inst *inst, const sw_amd_info *info, unsigned slot)
{
    if (info->sources[slot] == SW_AMD_TYPE_MASK)
        return SCALAR;
    switch (inst->opcode) {
    case SW_V_READFIRSTLANE_B32:
    case SW_V_SWAP_B32: return VECTOR;
    case SW_V_READLANE_B32: return slot == 0 ? VECTOR : SHORT_SCALAR;
    case SW_V_WRITELANE_B32: return SHORT_SCALAR;
    case SW_V_MQSAD_U32_U8: return slot == 2 ? VECTOR : ANY_SHORT;
    case SW_V_MADMK_F32:
    case SW_V_MADMK_F16: return slot == 0 ? ANY_SHORT | LITERAL : slot == 1 ? LITERAL : VECTOR;
    case SW_V_MADAK_F32:
    case SW_V_MADAK_F16: return slot == 0 ? ANY_SHORT | LITERAL : slot == 1 ? VECTOR : LITERAL;
    default: break;
    }
    if (inst->encoding == SW_AMD_DPP)
        return VECTOR;
    if (inst->encoding != SW_AMD_PLAIN || info->format >= SW_AMD_VOP3)
        return ANY_SHORT;
    return slot == 0 ? ANY_SHORT | LITERAL : VECTOR;
}

static unsigned allowed_source(const sw_amd_inst *inst, const sw_amd_info *info, unsigned slot)
{
    switch (info->format) {
    case SW_AMD_SOPK: return inst->opcode == SW_S_SETREG_IMM32_B32 ? LITERAL : SCALAR;
    case SW_AMD_SOP1:
    case SW_AMD_SOP2:
    case SW_AMD_SOPC:
        if (inst->opcode == SW_S_CBRANCH_G_FORK)
            return SHORT_SCALAR;
        if (inst->opcode == SW_S_MOVRELS_B32 || inst->opcode == SW_S_MOVRELS_B64 ||
            (info->format == SW_AMD_SOP1 && !info->destinations[0] && inst->opcode != SW_S_SET_GPR_IDX_IDX))
            return SCALAR;
        return SHORT_SCALAR | LITERAL;
    case SW_AMD_SMEM: return slot == 2 ? SCALAR | ABSENT : SCALAR | NARROW;
    case SW_AMD_DS:
    case SW_AMD_FLAT: return VECTOR;
    case SW_AMD_GLOBAL: return slot == 2 ? SCALAR | NARROW | ABSENT : VECTOR;
    case SW_AMD_SCRATCH:
        if (slot == 2)
            return SCALAR | NARROW | ABSENT;
        return slot == 0 && inst->sources[2] != SW_AMD_NONE ? ABSENT : VECTOR;
    case SW_AMD_MUBUF:
        if (slot == 0)
            return inst->flags & (SW_AMD_OFFEN | SW_AMD_IDXEN) ? VECTOR : ABSENT;
        return slot == 1 ? VECTOR : slot == 2 ? SCALAR : SHORT_SCALAR;
    default: return allowed_valu_source(inst, info, slot);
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

static const char *check_operands(const sw_amd_target *target, const sw_amd_inst *inst,
                                  const sw_amd_info *info)
{
    for (unsigned slot = 0; slot < 2; slot++)
        if (info->destinations[slot] &&
            !fits(target, inst->destinations[slot], sw_amd_destination_dwords(inst, slot),
                  allowed_destination(inst, info, slot)))
            return "a destination of the wrong kind, or a misaligned one";
    for (unsigned slot = 0; slot < 4; slot++)
        if (info->sources[slot] && !fits(target, inst->sources[slot], sw_amd_source_dwords(inst, slot),
                                         allowed_source(inst, info, slot)))
            return inst->sources[slot] == SW_AMD_LITERAL ? "a literal where the encoding has room for none"
                                                         : "a source of the wrong kind, or a misaligned one";
    return NULL;
}

/* One scalar register or literal can reach the vector ALU, though into any number of slots. */
static bool overloads_constant_bus(const sw_amd_inst *inst, const sw_amd_info *info)
{
    unsigned taken = 0;
    for (unsigned slot = 0; slot < 4 && info->sources[slot]; slot++) {
        unsigned code = inst->sources[slot];
        if (sw_amd_is_vgpr(code) || sw_amd_is_inline_constant(code))
            continue;
        if (inst->opcode == SW_V_WRITELANE_B32 && slot == 1 && code == SW_AMD_M0)
            continue;
        unsigned user = code | sw_amd_type_dwords(info->sources[slot]) << 8;
        if (taken && taken != user)
            return true;
        taken = user;
    }
    return false;
}

static bool masks_are_vcc(const sw_amd_inst *inst, const sw_amd_info *info)
{
    bool any_result = info->format == SW_AMD_VOPC && inst->encoding == SW_AMD_SDWA;
    for (unsigned slot = 0; slot < 2; slot++)
        if (info->destinations[slot] == SW_AMD_TYPE_MASK && inst->destinations[slot] != SW_AMD_VCC &&
            !any_result)
            return false;
    return info->sources[2] != SW_AMD_TYPE_MASK || inst->sources[2] == SW_AMD_VCC;
}

static bool is_dpp_control(unsigned control)
{
    if (control < SW_AMD_WAVE_SHL1)
        return control < SW_AMD_ROW_SHL || control % 16 != 0;
    return control < SW_AMD_ROW_MIRROR ? control % 4 == 0 : control <= SW_AMD_ROW_BCAST31;
}

static const char *check_sdwa_or_dpp(const sw_amd_inst *inst, const sw_amd_info *info)
{
    bool is_compare = info->format == SW_AMD_VOPC;
    if (!info->sources[0] || sw_amd_type_dwords(info->sources[0]) > 1 ||
        (!is_compare && sw_amd_type_dwords(info->destinations[0]) > 1))
        return "SDWA or DPP without 32-bit operands";
    if (inst->encoding == SW_AMD_DPP) {
        if (is_compare)
            return "a comparison with DPP";
        return is_dpp_control(inst->dpp.control) && (inst->dpp.row_mask | inst->dpp.bank_mask) < 16
                   ? NULL
                   : "a reserved DPP control";
    }
    if (info->traits & SW_AMD_TIED)
        return "v_mac with SDWA";
    if (inst->sdwa.source_select[0] > SW_AMD_DWORD ||
        (info->sources[1] && inst->sdwa.source_select[1] > SW_AMD_DWORD) ||
        (!is_compare &&
         (inst->sdwa.destination_select > SW_AMD_DWORD || inst->sdwa.unused > SW_AMD_UNUSED_PRESERVE)))
        return "a reserved SDWA selection";
    return NULL;
}

/* The modifiers that an instruction may carry, as a record with all of them set. */
static sw_amd_inst allowed_modifiers(const sw_amd_inst *inst, const sw_amd_info *info)
{
    sw_amd_inst allowed = {0};
    uint8_t sources = info->sources[2] ? 7 : info->sources[1] ? 3 : 1;
    allowed.neg = allowed.abs = (uint8_t)sw_amd_float_sources(inst->opcode);
    if (inst->encoding == SW_AMD_DPP) {
        allowed.flags = SW_AMD_BOUND_CTRL;
    } else if (inst->encoding == SW_AMD_SDWA) {
        bool float_result =
            info->destinations[0] == SW_AMD_TYPE_F16 || info->destinations[0] == SW_AMD_TYPE_F32;
        allowed.flags = info->format == SW_AMD_VOPC ? 0 : SW_AMD_CLAMPED;
        allowed.omod = float_result ? 3 : 0;
        allowed.sext = sources & 3 & ~allowed.neg;
    } else if (inst->encoding == SW_AMD_PLAIN && info->format < SW_AMD_VOP3) {
        allowed.neg = allowed.abs = 0;
    } else {
        allowed.flags = info->traits & SW_AMD_CLAMP ? SW_AMD_CLAMPED : 0;
        allowed.omod = info->traits & SW_AMD_OMOD ? 3 : 0;
        if (info->traits & SW_AMD_OP_SEL)
            allowed.op_sel = info->format == SW_AMD_VOP3P ? sources : sources | 8;
        if (info->format == SW_AMD_VOP3P)
            allowed.op_sel_hi = sources;
        if (info->sources[0] == SW_AMD_TYPE_PK_F16)
            allowed.neg_hi = sources;
        if (info->destinations[1] || allowed.neg_hi)
            allowed.abs = 0;
    }
    return allowed;
}

static bool has_modifiers_beyond(const sw_amd_inst *inst, sw_amd_inst allowed)
{
    return (inst->flags & ~allowed.flags) | (inst->omod & ~allowed.omod) | (inst->neg & ~allowed.neg) |
           (inst->abs & ~allowed.abs) | (inst->sext & ~allowed.sext) | (inst->op_sel & ~allowed.op_sel) |
           (inst->op_sel_hi & ~allowed.op_sel_hi) | (inst->neg_hi & ~allowed.neg_hi);
}

static bool destination_overlaps_source(const sw_amd_inst *inst)
{
    for (unsigned slot = 0; slot < 3; slot++)
        if (inst->sources[slot] < inst->destinations[0] + sw_amd_destination_dwords(inst, 0) &&
            inst->destinations[0] < inst->sources[slot] + sw_amd_source_dwords(inst, slot))
            return true;
    return false;
}

static const char *check_valu(const sw_amd_inst *inst, const sw_amd_info *info)
{
    if (has_modifiers_beyond(inst, (sw_amd_inst){0}) &&
        has_modifiers_beyond(inst, allowed_modifiers(inst, info)))
        return "a modifier that the opcode or its encoding lacks";
    if (overloads_constant_bus(inst, info))
        return "more than one scalar register or literal on the constant bus";
    if ((info->format < SW_AMD_VOP3 && inst->encoding != SW_AMD_E64 && !masks_are_vcc(inst, info)) ||
        (info->sources[3] && inst->sources[3] != SW_AMD_VCC))
        return "another lane mask where the encoding implies VCC";
    if (inst->opcode == SW_V_SWAP_B32 && inst->destinations[1] != inst->sources[0])
        return "v_swap_b32 with three registers";
    if (info->traits & SW_AMD_EARLY && destination_overlaps_source(inst))
        return "a destination that overlaps a source";
    return inst->encoding >= SW_AMD_SDWA ? check_sdwa_or_dpp(inst, info) : NULL;
}

static uint16_t allowed_flags(const sw_amd_inst *inst, const sw_amd_info *info)
{
    if (!(info->traits & SW_AMD_ATOMIC))
        return 0;
    if (info->format != SW_AMD_MUBUF)
        return info->format == SW_AMD_SMEM ? SW_AMD_GLC
               : info->format == SW_AMD_DS ? SW_AMD_GDS
                                           : SW_AMD_GLC | SW_AMD_SLC;
    bool can_reach_lds = inst->opcode == SW_BUFFER_LOAD_FORMAT_X ||
                         (inst->opcode >= SW_BUFFER_LOAD_UBYTE && inst->opcode <= SW_BUFFER_LOAD_DWORD);
    return SW_AMD_GLC | SW_AMD_SLC | SW_AMD_OFFEN | SW_AMD_IDXEN | (can_reach_lds ? SW_AMD_LDS : 0);
}

static bool immediate_fits(const sw_amd_inst *inst, const sw_amd_info *info)
{
    int32_t value = inst->immediate;
    switch (info->format) {
    case SW_AMD_SOPC: return inst->opcode != SW_S_SET_GPR_IDX_ON || (value >= 0 && value < 16);
    case SW_AMD_SOPK:
    case SW_AMD_SOPP:
    case SW_AMD_DS:
        if (info->format != SW_AMD_DS && info->traits & (SW_AMD_SIGNED | SW_AMD_BRANCH))
            return value >= INT16_MIN && value <= INT16_MAX;
        return value >= 0 && value <= UINT16_MAX;
    case SW_AMD_SMEM:
        return value < 1 << 20 && value >= (info->sources[0] == SW_AMD_TYPE_B64 ? -(1 << 20) : 0);
    case SW_AMD_FLAT:
    case SW_AMD_MUBUF: return value >= 0 && value < 4096;
    case SW_AMD_GLOBAL:
    case SW_AMD_SCRATCH: return value >= -4096 && value < 4096;
    default: return true;
    }
}

const char *sw_amd_check(const sw_amd_target *target, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (inst->opcode == SW_AMD_NO_OPCODE)
        return "no opcode";
    bool has_choice =
        info->format >= SW_AMD_VOP2 && info->format <= SW_AMD_VOPC && !(info->traits & SW_AMD_PLAIN_ONLY);
    if (inst->encoding != SW_AMD_PLAIN && !has_choice)
        return "an encoding that the opcode lacks";
    const char *problem = check_operands(target, inst, info);
    if (problem)
        return problem;
    if (sw_amd_is_valu(info->format))
        return check_valu(inst, info);
    if (has_modifiers_beyond(inst, (sw_amd_inst){.flags = allowed_flags(inst, info)}))
        return "a modifier that the opcode lacks";
    if ((info->format == SW_AMD_SMEM || info->format == SW_AMD_MUBUF) && info->sources[1] &&
        sw_amd_destination_dwords(inst, 0) && inst->destinations[0] != inst->sources[1])
        return "an atomic whose result does not replace its data";
    return immediate_fits(inst, info) ? NULL : "an immediate or offset out of range";
}
