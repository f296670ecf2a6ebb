/* choose.c - the shortest way to say an instruction. Every rewrite leaves all results alone, SCC included. */
#include "amd/isa/layout.h"

static uint8_t swap_low_bits(uint8_t bits)
{
    return (uint8_t)((bits & ~3) | (bits & 1) << 1 | (bits >> 1 & 1));
}

bool sw_amd_swap_sources(sw_amd_inst *inst)
{
    uint16_t swapped = sw_amd_info_of(inst)->swapped;
    if (!swapped || sw_amd_has_dpp(inst))
        return false;
    inst->opcode = swapped;
    SW_SWAP(uint16_t, inst->sources[0], inst->sources[1]);
    inst->neg = swap_low_bits(inst->neg);
    inst->abs = swap_low_bits(inst->abs);
    inst->sext = swap_low_bits(inst->sext);
    inst->op_sel = swap_low_bits(inst->op_sel);
    inst->op_sel_hi = swap_low_bits(inst->op_sel_hi);
    inst->neg_hi = swap_low_bits(inst->neg_hi);
    if (inst->encoding == SW_AMD_SDWA)
        SW_SWAP(uint8_t, inst->sdwa.source_select[0], inst->sdwa.source_select[1]);
    return true;
}

/* True if a literal remains. */
static bool inline_literals(sw_amd_inst *inst, const sw_amd_info *info)
{
    uint32_t used = 0;
    for (unsigned slot = 0; slot < 3; slot++) {
        sw_amd_type type = info->sources[slot];
        if (!type || inst->sources[slot] != SW_AMD_LITERAL)
            continue;
        bool is_fixed = info->format == SW_AMD_SOPK || (slot > 0 && slot == sw_amd_literal_slot(info)) ||
                        sw_amd_is_mixed(info); /* op_sel_hi picks its type */
        unsigned code =
            sw_amd_inline_constant(sw_amd_constant_value(SW_AMD_LITERAL, inst->literal, type), type);
        if (code != SW_AMD_NONE && !is_fixed)
            inst->sources[slot] = (uint16_t)code;
        else
            used |= type <= SW_AMD_TYPE_F16 && info->format != SW_AMD_VOP3P ? UINT16_MAX : UINT32_MAX;
    }
    if (used)
        inst->literal &= used;
    return used;
}

static bool has_modifiers(const sw_amd_inst *inst)
{
    return inst->flags | inst->omod | inst->neg | inst->abs | inst->op_sel;
}

static uint32_t reverse_bits(uint32_t bits)
{
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(bits);
}

static bool become_unary(sw_amd_inst *inst, sw_amd_opcode opcode, uint32_t operand)
{
    unsigned code = sw_amd_inline_constant(operand, SW_AMD_TYPE_B32);
    if (code == SW_AMD_NONE)
        return false;
    inst->opcode = (uint16_t)opcode;
    inst->sources[0] = (uint16_t)code;
    return true;
}

static bool become_sopk(sw_amd_inst *inst, sw_amd_opcode opcode)
{
    bool is_signed = sw_amd_table[opcode].traits & SW_AMD_SIGNED;
    if (inst->literal + (is_signed ? 0x8000u : 0) > UINT16_MAX)
        return false;
    inst->opcode = (uint16_t)opcode;
    inst->immediate = (int32_t)sw_sign_extend(inst->literal, 32);
    inst->sources[1] = SW_AMD_NONE;
    if (!sw_amd_table[opcode].sources[0])
        inst->sources[0] = SW_AMD_NONE;
    return true;
}

static void become_bit_field_mask(sw_amd_inst *inst, sw_amd_opcode opcode)
{
    unsigned start = sw_trailing_zeros(inst->literal);
    uint64_t ones = inst->literal >> start;
    if (!sw_is_power_of_two(ones + 1))
        return;
    inst->opcode = (uint16_t)opcode;
    inst->sources[0] = (uint16_t)(SW_AMD_ZERO + sw_bit_length(ones));
    inst->sources[1] = (uint16_t)(SW_AMD_ZERO + start);
}

/* Both families list eq, lg, gt, ge, lt and le, signed and then unsigned. */
static void shorten_scalar_compare(sw_amd_inst *inst)
{
    enum { CONDITIONS = 6, EQUALITIES = 2 };
    if (inst->sources[0] == SW_AMD_LITERAL)
        sw_amd_swap_sources(inst);
    unsigned index = inst->opcode - SW_S_CMP_EQ_I32;
    if (!sw_amd_is_scalar_register(inst->sources[0]) || become_sopk(inst, SW_S_CMPK_EQ_I32 + index))
        return;
    if (index % CONDITIONS < EQUALITIES)
        become_sopk(inst, SW_S_CMPK_EQ_I32 + (index + CONDITIONS) % (2 * CONDITIONS));
}

static void avoid_literal(sw_amd_inst *inst)
{
    bool in_place = inst->destinations[0] == inst->sources[0] || inst->destinations[0] == inst->sources[1];
    switch (inst->opcode) {
    case SW_S_MOV_B32:
        if (!become_sopk(inst, SW_S_MOVK_I32) &&
            !become_unary(inst, SW_S_BREV_B32, reverse_bits(inst->literal)))
            become_bit_field_mask(inst, SW_S_BFM_B32);
        break;
    case SW_S_MOV_B64: become_bit_field_mask(inst, SW_S_BFM_B64); break;
    case SW_S_CMOV_B32: become_sopk(inst, SW_S_CMOVK_I32); break;
    case SW_S_CSELECT_B32:
        if (inst->destinations[0] == inst->sources[1])
            become_sopk(inst, SW_S_CMOVK_I32);
        break;
    case SW_S_ADD_I32:
    case SW_S_MUL_I32:
        if (in_place)
            become_sopk(inst, inst->opcode == SW_S_ADD_I32 ? SW_S_ADDK_I32 : SW_S_MULK_I32);
        break;
    case SW_V_MOV_B32:
        if (!become_unary(inst, SW_V_BFREV_B32, reverse_bits(inst->literal)))
            become_unary(inst, SW_V_NOT_B32, ~inst->literal);
        break;
    default:
        if (inst->opcode >= SW_S_CMP_EQ_I32 && inst->opcode <= SW_S_CMP_LE_U32)
            shorten_scalar_compare(inst);
    }
}

/* The short forms of a multiply-add: with a literal factor, with a literal addend, and in place. */
typedef struct short_forms {
    uint16_t factor, addend, in_place;
} short_forms;

static void shorten_multiply_add(const sw_amd_target *target, sw_amd_inst *inst, short_forms forms)
{
    const uint16_t *sources = inst->sources;
    if (!sw_amd_has_opcode(target, forms.in_place))
        return;
    bool takes_literal = sw_amd_has_opcode(target, forms.factor);
    if (sw_amd_is_vgpr(sources[2]) && sources[2] != inst->destinations[0]) {
        if (sources[0] == SW_AMD_LITERAL)
            sw_amd_swap_sources(inst);
        if (sources[1] == SW_AMD_LITERAL && takes_literal)
            inst->opcode = forms.factor;
        return;
    }
    if (!sw_amd_is_vgpr(sources[1]))
        sw_amd_swap_sources(inst);
    if (sw_amd_is_vgpr(sources[1]) && sources[2] == SW_AMD_LITERAL && takes_literal) {
        inst->opcode = forms.addend;
    } else if (sw_amd_is_vgpr(sources[1]) && sources[2] == inst->destinations[0]) {
        inst->opcode = forms.in_place;
        inst->sources[2] = SW_AMD_NONE;
    }
}

static sw_amd_encoding narrowest_encoding(const sw_amd_target *target, sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (info->format < SW_AMD_VOP2 || info->format > SW_AMD_VOPC || info->traits & SW_AMD_PLAIN_ONLY)
        return SW_AMD_PLAIN;
    unsigned implied = sw_amd_is_rdna(target) && info->traits & SW_AMD_WRITES_EXEC ? SW_AMD_EXEC : SW_AMD_VCC;
    bool other_mask = (info->format == SW_AMD_VOPC && inst->destinations[0] != implied) ||
                      (info->destinations[1] && inst->destinations[1] != SW_AMD_VCC) ||
                      (info->sources[2] && inst->sources[2] != SW_AMD_VCC);
    if (other_mask || has_modifiers(inst) || sw_amd_is_long_only(target, inst->opcode) ||
        sw_amd_is_beyond_short_reach(target, inst))
        return SW_AMD_E64;
    if (!info->sources[1] || sw_amd_is_vgpr(inst->sources[1]))
        return SW_AMD_PLAIN;
    return sw_amd_is_vgpr(inst->sources[0]) && sw_amd_swap_sources(inst) ? SW_AMD_PLAIN : SW_AMD_E64;
}

const char *sw_amd_choose_encoding(const sw_amd_target *target, sw_amd_inst *inst)
{
    bool has_literal = inst->opcode != SW_V_DUAL && inline_literals(inst, sw_amd_info_of(inst));
    if (inst->encoding <= SW_AMD_E64) {
        if (has_literal)
            avoid_literal(inst);
        if (inst->opcode == SW_V_MAD_F32 && !has_modifiers(inst))
            shorten_multiply_add(target, inst, (short_forms){SW_V_MADMK_F32, SW_V_MADAK_F32, SW_V_MAC_F32});
        if (inst->opcode == SW_V_FMA_F32 && !has_modifiers(inst))
            shorten_multiply_add(target, inst, (short_forms){SW_V_FMAMK_F32, SW_V_FMAAK_F32, SW_V_FMAC_F32});
        inst->encoding = (uint8_t)narrowest_encoding(target, inst);
    }
    return sw_amd_check(target, inst);
}
