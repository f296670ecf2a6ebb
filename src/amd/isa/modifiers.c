/* modifiers.c - the encodings that each opcode has on each target, and the modifiers that they can carry. */
#include "amd/isa/layout.h"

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

bool sw_amd_has_encoding(const sw_amd_target *target, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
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

const char *sw_amd_check_modifiers(const sw_amd_target *target, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    bool is_valu = sw_amd_is_valu(info->format);
    if (has_modifiers_beyond(inst, (sw_amd_inst){0}) &&
        has_modifiers_beyond(inst, is_valu ? allowed_modifiers(target, inst, info)
                                           : (sw_amd_inst){.flags = allowed_flags(target, inst, info)}))
        return "a modifier that the opcode or its encoding lacks";
    if (info->traits & SW_AMD_WMMA && inst->op_sel_hi != 7)
        return "a WMMA without op_sel_hi";
    return inst->encoding >= SW_AMD_SDWA ? check_sdwa_or_dpp(target, inst, info) : NULL;
}
