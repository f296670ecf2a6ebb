/* encode.c - an instruction's bits, as in the manuals' chapters on microcode formats. */
#include "amd/isa/layout.h"

/* `width` bits of the value, moved up to bit `at` of the instruction. */
static uint64_t field(uint32_t value, unsigned at, unsigned width)
{
    return (value & sw_low_mask(width)) << at;
}

static uint64_t flag(const sw_amd_inst *inst, unsigned which, unsigned at)
{
    return field(!!(inst->flags & which), at, 1);
}

static uint64_t memory_flags(const sw_amd_inst *inst, sw_amd_flag_places at)
{
    return flag(inst, SW_AMD_GLC, at.glc) | flag(inst, SW_AMD_SLC, at.slc) | flag(inst, SW_AMD_DLC, at.dlc) |
           flag(inst, SW_AMD_LDS, at.lds) | flag(inst, SW_AMD_OFFEN, at.offen) |
           flag(inst, SW_AMD_IDXEN, at.idxen);
}

/* An absent operand is all zeros in any field, as is SW_AMD_NONE. */
static unsigned source(const sw_amd_inst *inst, unsigned slot)
{
    return sw_amd_info_of(inst)->sources[slot] ? inst->sources[slot] : SW_AMD_NONE;
}

static unsigned destination(const sw_amd_inst *inst)
{
    return sw_amd_info_of(inst)->destinations[0] ? inst->destinations[0] : SW_AMD_NONE;
}

/* For the formats that have one field for both. */
static unsigned destination_or_source(const sw_amd_inst *inst, unsigned slot)
{
    return destination(inst) != SW_AMD_NONE ? destination(inst) : source(inst, slot);
}

bool sw_amd_has_literal(const sw_amd_inst *inst)
{
    if (inst->opcode == SW_V_DUAL && (sw_amd_literal_slot(&sw_amd_table[inst->dual[0]]) ||
                                      sw_amd_literal_slot(&sw_amd_table[inst->dual[1]])))
        return true;
    return source(inst, 0) == SW_AMD_LITERAL || source(inst, 1) == SW_AMD_LITERAL ||
           source(inst, 2) == SW_AMD_LITERAL;
}

static uint64_t encode_salu(const sw_amd_inst *inst, sw_amd_format format, unsigned number)
{
    uint32_t immediate = (uint32_t)inst->immediate;
    unsigned first = sw_amd_returns_message(inst) ? immediate : source(inst, 0),
             second = inst->opcode == SW_S_SET_GPR_IDX_ON ? immediate : source(inst, 1);
    switch (format) {
    case SW_AMD_SOP2:
        return field(2, 30, 2) | field(number, 23, 7) | field(destination(inst), 16, 7) |
               field(second, 8, 8) | field(first, 0, 8);
    case SW_AMD_SOPK:
        return field(SW_AMD_TAG_SOPK, 28, 4) | field(number, 23, 5) | field(immediate, 0, 16) |
               field(first == SW_AMD_LITERAL ? 0 : destination_or_source(inst, 0), 16, 7);
    case SW_AMD_SOP1:
        return field(SW_AMD_TAG_SOP1, 23, 9) | field(destination(inst), 16, 7) | field(number, 8, 8) |
               field(first, 0, 8);
    case SW_AMD_SOPC:
        return field(SW_AMD_TAG_SOPC, 23, 9) | field(number, 16, 7) | field(second, 8, 8) |
               field(first, 0, 8);
    default: return field(SW_AMD_TAG_SOPP, 23, 9) | field(number, 16, 7) | field(immediate, 0, 16);
    }
}

static uint64_t encode_smem(const sw_amd_target *target, const sw_amd_inst *inst, unsigned number)
{
    const sw_amd_layout *layout = &sw_amd_layouts[target->generation];
    uint64_t bits = field(layout->smem_tag, 26, 6) | field(number, 18, 8) | memory_flags(inst, layout->smem) |
                    field(destination_or_source(inst, 1), 6, 7) | field(source(inst, 0) / 2, 0, 6);
    unsigned offset = source(inst, 2);
    if (source(inst, 0) == SW_AMD_NONE)
        return bits;
    if (sw_amd_is_rdna(target))
        return bits | field((uint32_t)inst->immediate, 32, 21) |
               field(offset == SW_AMD_NONE ? sw_amd_null_field(target) : offset, 57, 7);
    if (offset != SW_AMD_NONE && inst->immediate == 0)
        return bits | field(offset, 32, 7);
    return bits | field(1, 17, 1) | field((uint32_t)inst->immediate, 32, 21) |
           field(offset != SW_AMD_NONE, 14, 1) | field(offset, 57, 7);
}

static uint64_t encode_sdwa(const sw_amd_target *target, const sw_amd_inst *inst, sw_amd_format format)
{
    bool implies_exec = sw_amd_is_rdna(target) && sw_amd_info_of(inst)->traits & SW_AMD_WRITES_EXEC;
    uint64_t bits = field(source(inst, 0), 32, 8);
    if (format != SW_AMD_VOPC)
        bits |= field(inst->sdwa.destination_select, 40, 3) | field(inst->sdwa.unused, 43, 2) |
                flag(inst, SW_AMD_CLAMPED, 45) | field(inst->omod, 46, 2);
    else if (inst->destinations[0] != SW_AMD_VCC && !implies_exec)
        bits |= field(inst->destinations[0], 40, 7) | field(1, 47, 1);
    for (unsigned slot = 0; slot < 2 && source(inst, slot) != SW_AMD_NONE; slot++) {
        unsigned at = 48 + 8 * slot;
        bits |= field(inst->sdwa.source_select[slot], at, 3) | field(inst->sext >> slot, at + 3, 1) |
                field(inst->neg >> slot, at + 4, 1) | field(inst->abs >> slot, at + 5, 1) |
                field(!sw_amd_is_vgpr(inst->sources[slot]), at + 7, 1);
    }
    return bits;
}

/* The dword that follows the instruction. A long one keeps neg and abs in its own fields. */
static uint64_t encode_dpp(const sw_amd_inst *inst)
{
    uint64_t bits = field(source(inst, 0), 0, 8);
    if (sw_amd_has_dpp8(inst))
        return bits | field(inst->dpp8, 8, 24);
    if (inst->encoding == SW_AMD_DPP)
        bits |= field(inst->neg, 20, 1) | field(inst->abs, 21, 1) | field(inst->neg >> 1, 22, 1) |
                field(inst->abs >> 1, 23, 1);
    return bits | field(inst->dpp.control, 8, 9) | flag(inst, SW_AMD_FI, 18) |
           flag(inst, SW_AMD_BOUND_CTRL, 19) | field(inst->dpp.bank_mask, 24, 4) |
           field(inst->dpp.row_mask, 28, 4);
}

static unsigned first_source_field(const sw_amd_inst *inst)
{
    if (inst->encoding <= SW_AMD_E64)
        return source(inst, 0);
    if (sw_amd_has_dpp8(inst))
        return inst->flags & SW_AMD_FI ? SW_AMD_FIELD_DPP8_FI : SW_AMD_FIELD_DPP8;
    return inst->encoding == SW_AMD_SDWA ? SW_AMD_FIELD_SDWA : SW_AMD_FIELD_DPP;
}

static uint64_t encode_short_valu(const sw_amd_target *target, const sw_amd_inst *inst, sw_amd_format format,
                                  unsigned number)
{
    uint64_t bits = field(first_source_field(inst), 0, 9);
    if (inst->encoding == SW_AMD_SDWA)
        bits |= encode_sdwa(target, inst, format);
    unsigned second = source(inst, source(inst, 1) == SW_AMD_LITERAL ? 2 : 1);
    if (format == SW_AMD_VOPC)
        return bits | field(SW_AMD_TAG_VOPC, 25, 7) | field(number, 17, 8) | field(second, 9, 8);
    bits |= field(destination(inst), 17, 8);
    if (format == SW_AMD_VOP1)
        return bits | field(SW_AMD_TAG_VOP1, 25, 7) | field(number, 9, 8);
    return bits | field(number, 25, 6) | field(second, 9, 8);
}

static uint64_t long_opcode(const sw_amd_target *target, sw_amd_format format, unsigned number)
{
    const sw_amd_layout *layout = &sw_amd_layouts[target->generation];
    if (format == SW_AMD_VOP3P && sw_amd_is_rdna(target))
        return field(SW_AMD_TAG_VOP3P, 26, 6) | field(number, 16, 7);
    unsigned first = format == SW_AMD_VOP3P                  ? SW_AMD_FIRST_VOP3P
                     : format == SW_AMD_VOP1                 ? layout->first_vop1
                     : format == SW_AMD_VOP2 && number < 256 ? SW_AMD_FIRST_VOP2
                                                             : 0;
    return field(layout->vop3_tag, 26, 6) | field(first + number, 16, 10);
}

static uint64_t encode_long_valu(const sw_amd_target *target, const sw_amd_inst *inst, unsigned number)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    uint64_t bits = long_opcode(target, info->format, number) | flag(inst, SW_AMD_CLAMPED, 15) |
                    field(destination(inst), 0, 8) | field(first_source_field(inst), 32, 9) |
                    field(source(inst, 1), 41, 9) | field(source(inst, 2), 50, 9) | field(inst->omod, 59, 2) |
                    field(inst->neg, 61, 3);
    if (info->destinations[1])
        return bits | field(inst->destinations[1], 8, 7);
    bits |= field(inst->abs | inst->neg_hi, 8, 3) | field(inst->op_sel, 11, 4);
    if (info->format == SW_AMD_VOP3P) /* LLVM sets the bit of an absent third source */
        bits |= field(inst->op_sel_hi, 59, 2) | field(info->sources[2] ? inst->op_sel_hi >> 2 : 1, 14, 1);
    return bits;
}

static uint64_t encode_dual(const sw_amd_inst *inst)
{
    return field(SW_AMD_TAG_VOPD, 26, 6) | field(sw_amd_dual_number(inst->dual[0]), 22, 4) |
           field(sw_amd_dual_number(inst->dual[1]), 17, 5) | field(inst->sources[0], 0, 9) |
           field(inst->sources[1], 9, 8) | field(inst->sources[2], 32, 9) | field(inst->sources[3], 41, 8) |
           field(inst->destinations[1] / 2, 49, 7) | field(inst->destinations[0], 56, 8);
}

static uint64_t encode_ds(const sw_amd_target *target, const sw_amd_inst *inst, unsigned number)
{
    unsigned at = sw_amd_layouts[target->generation].ds_opcode, turned = sw_amd_compares_last(target, inst);
    return field(SW_AMD_TAG_DS, 26, 6) | field(number, at, 8) | flag(inst, SW_AMD_GDS, at - 1) |
           field((uint32_t)inst->immediate, 0, 16) | field(source(inst, 0), 32, 8) |
           field(source(inst, 1 + turned), 40, 8) | field(source(inst, 2 - turned), 48, 8) |
           field(destination(inst), 56, 8);
}

/* The last eight bits before the destination: the scalar address, and on GFX11 whether scratch has a VGPR. */
static unsigned flat_base_field(const sw_amd_target *target, const sw_amd_inst *inst, sw_amd_format format)
{
    unsigned base = source(inst, 2);
    bool is_scratch = format == SW_AMD_SCRATCH, has_vgpr = source(inst, 0) != SW_AMD_NONE;
    if (target->generation == SW_AMD_GFX11)
        return (base == SW_AMD_NONE ? sw_amd_null_field(target) : base) | (unsigned)(is_scratch && has_vgpr)
                                                                              << 7;
    if (base != SW_AMD_NONE)
        return base;
    if (target->generation == SW_AMD_GFX10)
        return has_vgpr ? SW_AMD_NULL : SW_AMD_FIELD_OFF;
    return format == SW_AMD_FLAT ? 0 : SW_AMD_FIELD_OFF;
}

static uint64_t encode_flat(const sw_amd_target *target, const sw_amd_inst *inst, unsigned number)
{
    const sw_amd_layout *layout = &sw_amd_layouts[target->generation];
    sw_amd_format format = sw_amd_info_of(inst)->format;
    unsigned segment = format == SW_AMD_GLOBAL ? 2 : format == SW_AMD_SCRATCH;
    return field(SW_AMD_TAG_FLAT, 26, 6) | field(number, 18, 7) | memory_flags(inst, layout->flat) |
           field(segment, layout->flat_segment, 2) |
           field((uint32_t)inst->immediate, 0, layout->flat_offset_bits) | field(source(inst, 0), 32, 8) |
           field(source(inst, 1), 40, 8) | field(flat_base_field(target, inst, format), 48, 8) |
           field(destination(inst), 56, 8);
}

static uint64_t encode_mubuf(const sw_amd_target *target, const sw_amd_inst *inst, unsigned number)
{
    return field(SW_AMD_TAG_MUBUF, 26, 6) | field(number, 18, 8) |
           memory_flags(inst, sw_amd_layouts[target->generation].mubuf) |
           field((uint32_t)inst->immediate, 0, 12) | field(source(inst, 0), 32, 8) |
           field(destination_or_source(inst, 1), 40, 8) | field(source(inst, 2) / 4, 48, 5) |
           field(source(inst, 3), 56, 8);
}

/* Without the dword of a literal or of DPP. */
static unsigned body_words(const sw_amd_inst *inst)
{
    bool is_long = sw_amd_is_long_valu(inst) || sw_amd_info_of(inst)->format == SW_AMD_SMEM;
    return is_long || inst->encoding == SW_AMD_SDWA ? 2 : 1;
}

unsigned sw_amd_size(const sw_amd_inst *inst)
{
    return body_words(inst) + (sw_amd_has_dpp(inst) || sw_amd_has_literal(inst));
}

static uint64_t encode_body(const sw_amd_target *target, const sw_amd_inst *inst)
{
    sw_amd_format format = sw_amd_info_of(inst)->format;
    unsigned number = sw_amd_info_of(inst)->numbers[target->column];
    if (format < SW_AMD_SMEM)
        return encode_salu(inst, format, number);
    switch (format) {
    case SW_AMD_SMEM: return encode_smem(target, inst, number);
    case SW_AMD_VOPD: return encode_dual(inst);
    case SW_AMD_DS: return encode_ds(target, inst, number);
    case SW_AMD_FLAT:
    case SW_AMD_GLOBAL:
    case SW_AMD_SCRATCH: return encode_flat(target, inst, number);
    case SW_AMD_MUBUF: return encode_mubuf(target, inst, number);
    default:
        return sw_amd_is_long_valu(inst) ? encode_long_valu(target, inst, number)
                                         : encode_short_valu(target, inst, format, number);
    }
}

static unsigned encode_fields(const sw_amd_target *target, const sw_amd_inst *inst, uint32_t *words)
{
    uint64_t bits = encode_body(target, inst);
    unsigned body = body_words(inst);
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    words[body] = SW_RARELY(sw_amd_has_dpp(inst)) ? (uint32_t)encode_dpp(inst) : inst->literal;
    return body + (sw_amd_has_dpp(inst) || sw_amd_has_literal(inst));
}

unsigned sw_amd_encode(const sw_amd_target *target, const sw_amd_inst *inst, uint32_t words[SW_AMD_MAX_WORDS])
{
    if (target->generation != SW_AMD_GFX11 && !inst->op_sel)
        return encode_fields(target, inst, words);
    sw_amd_inst fields = *inst;
    if (target->generation == SW_AMD_GFX11)
        sw_amd_renumber_operands(&fields);
    for (unsigned bit = 0; inst->op_sel >> bit && !sw_amd_is_long_valu(inst); bit++)
        SW_AMD_SELECTED(&fields, bit) |= inst->op_sel >> bit & 1 ? SW_AMD_UPPER_HALF : 0;
    return encode_fields(target, &fields, words);
}
