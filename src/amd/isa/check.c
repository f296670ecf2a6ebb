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
    if (code % SW_MIN(dwords, 4) != 0)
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
    if (sw_amd_is_inline_constant(code))
        return allowed & (INLINE | NUMBER) && (dwords <= 2 || allowed & NUMBER);
    return allowed & INLINE && dwords <= 2 && is_hardware_value(target, code);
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

static const char *check_operands(const sw_amd_target *target, const sw_amd_inst *inst,
                                  const sw_amd_info *info)
{
    for (unsigned slot = 0; slot < 2; slot++)
        if (info->destinations[slot] &&
            !fits(target, inst->destinations[slot], sw_amd_destination_dwords(target, inst, slot),
                  allowed_destination(inst, info, slot)))
            return "a destination of the wrong kind, or a misaligned one";
    for (unsigned slot = 0; slot < 4; slot++)
        if (info->sources[slot] &&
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

unsigned sw_amd_half_operands(const sw_amd_target *target, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (target->generation != SW_AMD_GFX11 || info->format == SW_AMD_VOP3P)
        return 0;
    unsigned bits = 0;
    for (unsigned bit = 0; bit < 4; bit++) {
        sw_amd_type type = SW_AMD_SELECTED(info, bit);
        /* The table has 32 bits for this result, for GFX9's sake. */
        bool is_half = type == SW_AMD_TYPE_B16 || type == SW_AMD_TYPE_F16 ||
                       (bit == 3 && inst->opcode == SW_V_SAT_PK_U8_I16);
        bits |= (unsigned)(is_half && sw_amd_is_vgpr(SW_AMD_SELECTED(inst, bit))) << bit;
    }
    return bits;
}

bool sw_amd_is_beyond_short_reach(const sw_amd_target *target, const sw_amd_inst *inst)
{
    unsigned halves = sw_amd_half_operands(target, inst);
    if (target->generation == SW_AMD_GFX11 &&
        (inst->opcode == SW_V_CMP_CLASS_F16 || inst->opcode == SW_V_CMPX_CLASS_F16))
        halves |= 2; /* the set of classes is a half as well */
    for (unsigned bit = 0; halves >> bit; bit++)
        if (halves >> bit & 1 && SW_AMD_SELECTED(inst, bit) >= SW_AMD_VGPR + SW_AMD_UPPER_HALF)
            return true;
    return false;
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

static bool is_dpp_control(const sw_amd_target *target, unsigned control)
{
    if (control < SW_AMD_WAVE_SHL1)
        return control < SW_AMD_ROW_SHL || control % 16 != 0;
    if (sw_amd_is_rdna(target))
        return control / 2 == SW_AMD_ROW_MIRROR / 2 ||
               (control >= SW_AMD_ROW_SHARE && control < SW_AMD_ROW_XMASK + 16);
    return control < SW_AMD_ROW_MIRROR ? control % 4 == 0 : control <= SW_AMD_ROW_BCAST31;
}

static const char *check_dpp(const sw_amd_target *target, const sw_amd_inst *inst, const sw_amd_info *info)
{
    if (info->format == SW_AMD_VOPC && target->generation < SW_AMD_GFX11)
        return "a comparison with DPP";
    bool is_known = sw_amd_has_dpp8(inst) ? inst->dpp8 < 1 << 24
                                          : is_dpp_control(target, inst->dpp.control) &&
                                                (inst->dpp.row_mask | inst->dpp.bank_mask) < 16;
    return is_known ? NULL : "a reserved DPP control";
}

static const char *check_sdwa_or_dpp(const sw_amd_target *target, const sw_amd_inst *inst,
                                     const sw_amd_info *info)
{
    bool is_compare = info->format == SW_AMD_VOPC;
    if (!info->sources[0] || sw_amd_type_dwords(info->sources[0]) > 1 ||
        (!is_compare && sw_amd_type_dwords(info->destinations[0]) > 1))
        return "SDWA or DPP without 32-bit operands";
    if (sw_amd_has_dpp(inst))
        return check_dpp(target, inst, info);
    if (info->traits & SW_AMD_TIED)
        return "v_mac with SDWA";
    if (inst->sdwa.source_select[0] > SW_AMD_DWORD ||
        (info->sources[1] && inst->sdwa.source_select[1] > SW_AMD_DWORD) ||
        (!is_compare &&
         (inst->sdwa.destination_select > SW_AMD_DWORD || inst->sdwa.unused > SW_AMD_UNUSED_PRESERVE)))
        return "a reserved SDWA selection";
    return NULL;
}

/* The modifiers that a VOP3P instruction may carry, as a record with all of them set. */
static sw_amd_inst allowed_packed_modifiers(const sw_amd_inst *inst, const sw_amd_info *info)
{
    uint8_t sources = info->sources[2] ? 7 : 3, floats = (uint8_t)sw_amd_float_sources(inst->opcode);
    sw_amd_inst allowed = {.neg = floats, .neg_hi = floats, .op_sel = sources, .op_sel_hi = sources};
    if (sw_amd_is_mixed(info))
        SW_SWAP(uint8_t, allowed.abs, allowed.neg_hi);
    switch (inst->opcode) {
    case SW_V_WMMA_F32_16X16X16_F16:
    case SW_V_WMMA_F32_16X16X16_BF16: return (sw_amd_inst){.neg = 7, .neg_hi = 7, .op_sel_hi = 7};
    case SW_V_WMMA_F16_16X16X16_F16:
    case SW_V_WMMA_BF16_16X16X16_BF16:
        return (sw_amd_inst){.neg = 7, .neg_hi = 7, .op_sel = 4, .op_sel_hi = 7};
    case SW_V_WMMA_I32_16X16X16_IU8:
    case SW_V_WMMA_I32_16X16X16_IU4:
    case SW_V_DOT4_I32_IU8:
    case SW_V_DOT8_I32_IU4: return (sw_amd_inst){.neg = 3, .op_sel_hi = 7};
    default: return allowed;
    }
}

static sw_amd_inst allowed_long_modifiers(const sw_amd_inst *inst, const sw_amd_info *info)
{
    sw_amd_inst allowed = {.omod = info->traits & SW_AMD_OMOD ? 3 : 0};
    allowed.neg = (uint8_t)sw_amd_float_sources(inst->opcode);
    allowed.abs = info->destinations[1] ? 0 : allowed.neg;
    if (info->format == SW_AMD_VOP3P)
        allowed = allowed_packed_modifiers(inst, info);
    else if (info->traits & SW_AMD_OP_SEL)
        allowed.op_sel = info->sources[2] ? 15 : 11;
    else if (sw_amd_is_permlane16(inst))
        allowed.op_sel = 3;
    allowed.flags = info->traits & SW_AMD_CLAMP ? SW_AMD_CLAMPED : 0;
    return allowed;
}

static sw_amd_inst allowed_modifiers(const sw_amd_target *target, const sw_amd_inst *inst,
                                     const sw_amd_info *info)
{
    sw_amd_inst allowed = {0};
    if (sw_amd_is_long_valu(inst))
        allowed = allowed_long_modifiers(inst, info);
    else if (inst->encoding == SW_AMD_DPP || inst->encoding == SW_AMD_SDWA)
        allowed.neg = allowed.abs = (uint8_t)sw_amd_float_sources(inst->opcode);
    allowed.op_sel |= (uint8_t)sw_amd_half_operands(target, inst);
    if (sw_amd_has_dpp(inst)) {
        allowed.flags |=
            (sw_amd_has_dpp8(inst) ? 0 : SW_AMD_BOUND_CTRL) | (sw_amd_is_rdna(target) ? SW_AMD_FI : 0);
    } else if (inst->encoding == SW_AMD_SDWA) {
        bool float_result =
            info->destinations[0] == SW_AMD_TYPE_F16 || info->destinations[0] == SW_AMD_TYPE_F32;
        allowed.flags = info->format == SW_AMD_VOPC ? 0 : SW_AMD_CLAMPED;
        allowed.omod = float_result ? 3 : 0;
        allowed.sext = (info->sources[1] ? 3 : 1) & ~allowed.neg;
    }
    return allowed;
}

static bool has_modifiers_beyond(const sw_amd_inst *inst, sw_amd_inst allowed)
{
    return (inst->flags & ~allowed.flags) | (inst->omod & ~allowed.omod) | (inst->neg & ~allowed.neg) |
           (inst->abs & ~allowed.abs) | (inst->sext & ~allowed.sext) | (inst->op_sel & ~allowed.op_sel) |
           (inst->op_sel_hi & ~allowed.op_sel_hi) | (inst->neg_hi & ~allowed.neg_hi);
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
    if (has_modifiers_beyond(inst, (sw_amd_inst){0}) &&
        has_modifiers_beyond(inst, allowed_modifiers(target, inst, info)))
        return "a modifier that the opcode or its encoding lacks";
    sw_amd_bus bus;
    bus.count = 0;
    sw_amd_load_bus(target, inst, &bus);
    if (bus.count > 1 && bus.count > sw_amd_constant_bus_limit(target, inst->opcode))
        return "too many scalar registers and literals on the constant bus";
    const char *problem = check_masks(target, inst, info);
    if (problem)
        return problem;
    if (info->traits & SW_AMD_WMMA && inst->op_sel_hi != 7)
        return "a WMMA without op_sel_hi";
    if (inst->opcode == SW_V_SWAP_B32 && inst->destinations[1] != inst->sources[0])
        return "v_swap_b32 with three registers";
    if (info->traits & SW_AMD_EARLY && destination_overlaps_source(target, inst))
        return "a destination that overlaps a source";
    if (!sw_amd_is_long_valu(inst) && sw_amd_is_beyond_short_reach(target, inst))
        return "a 16-bit operand above v127 in a short encoding";
    return inst->encoding >= SW_AMD_SDWA ? check_sdwa_or_dpp(target, inst, info) : NULL;
}

static uint16_t allowed_flags(const sw_amd_target *target, const sw_amd_inst *inst, const sw_amd_info *info)
{
    if (!(info->traits & SW_AMD_ATOMIC))
        return 0;
    if (info->format == SW_AMD_DS)
        return SW_AMD_GDS;
    uint16_t flags = SW_AMD_GLC | (sw_amd_is_rdna(target) ? SW_AMD_DLC : 0);
    if (info->format != SW_AMD_MUBUF)
        return flags | (info->format == SW_AMD_SMEM ? 0 : SW_AMD_SLC);
    if (target->generation == SW_AMD_GFX10 && (info->traits & SW_AMD_ATOMIC) == SW_AMD_ATOMIC)
        flags = SW_AMD_GLC;
    bool can_reach_lds = inst->opcode == SW_BUFFER_LOAD_FORMAT_X ||
                         (inst->opcode >= SW_BUFFER_LOAD_UBYTE && inst->opcode <= SW_BUFFER_LOAD_DWORD);
    return flags | SW_AMD_SLC | SW_AMD_OFFEN | SW_AMD_IDXEN |
           (can_reach_lds && target->generation < SW_AMD_GFX11 ? SW_AMD_LDS : 0);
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

/* Table 30 of the RDNA3 manual, but for the widths. */
static bool takes_long_dpp(const sw_amd_inst *inst, const sw_amd_info *info)
{
    if (info->format == SW_AMD_VOP3P)
        return sw_amd_is_mixed(info) || inst->opcode == SW_V_DOT2_F32_F16;
    return !(info->traits & (SW_AMD_PLAIN_ONLY | SW_AMD_ANY_LANE)) && !sw_amd_is_permlane16(inst) &&
           !(inst->opcode >= SW_V_MUL_LO_U32 && inst->opcode <= SW_V_MUL_HI_I32) &&
           inst->opcode != SW_V_DIV_SCALE_F32 && inst->opcode != SW_V_DIV_FMAS_F32 &&
           inst->opcode != SW_V_DIV_FIXUP_F32 && inst->opcode != SW_V_FMA_LEGACY_F32;
}

static bool has_encoding(const sw_amd_target *target, const sw_amd_inst *inst, const sw_amd_info *info)
{
    bool is_long_only = sw_amd_is_long_only(target, inst->opcode);
    if (inst->encoding == SW_AMD_PLAIN)
        return !is_long_only;
    if (inst->opcode == SW_V_FMAC_LEGACY_F32 && inst->encoding != SW_AMD_E64)
        return false;
    if (inst->encoding >= SW_AMD_E64_DPP)
        return inst->encoding <= SW_AMD_E64_DPP8 && target->generation == SW_AMD_GFX11 &&
               sw_amd_is_valu(info->format) && info->format != SW_AMD_VOPD && takes_long_dpp(inst, info);
    if (info->format < SW_AMD_VOP2 || info->format > SW_AMD_VOPC || info->traits & SW_AMD_PLAIN_ONLY)
        return false;
    return inst->encoding == SW_AMD_E64 ||
           (!is_long_only && !(inst->encoding == SW_AMD_SDWA && target->generation == SW_AMD_GFX11) &&
            !(inst->encoding == SW_AMD_DPP8 && target->generation == SW_AMD_GFX9));
}

const char *sw_amd_check(const sw_amd_target *target, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (inst->opcode == SW_AMD_NO_OPCODE)
        return "no opcode";
    if (!sw_amd_has_opcode(target, inst->opcode))
        return "an opcode that the target lacks";
    if (!has_encoding(target, inst, info))
        return "an encoding that the opcode lacks";
    if (info->format == SW_AMD_VOPD)
        return sw_amd_check_dual(target, inst);
    const char *problem = check_operands(target, inst, info);
    if (problem)
        return problem;
    if (sw_amd_is_valu(info->format))
        return check_valu(target, inst, info);
    if (has_modifiers_beyond(inst, (sw_amd_inst){.flags = allowed_flags(target, inst, info)}))
        return "a modifier that the opcode lacks";
    if ((info->format == SW_AMD_SMEM || info->format == SW_AMD_MUBUF) && info->sources[1] &&
        sw_amd_destination_dwords(target, inst, 0) && inst->destinations[0] != inst->sources[1])
        return "an atomic whose result does not replace its data";
    return immediate_fits(target, inst, info) ? NULL : "an immediate or offset out of range";
}
