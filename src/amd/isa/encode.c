/* encode.c - an instruction's bits, as in chapter 13 of the Vega manual. */
#include "amd/isa/isa.h"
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

static bool has_literal(const sw_amd_inst *inst)
{
    return source(inst, 0) == SW_AMD_LITERAL || source(inst, 1) == SW_AMD_LITERAL ||
           source(inst, 2) == SW_AMD_LITERAL;
}

static uint64_t encode_salu(const sw_amd_inst *inst, sw_amd_format format, unsigned number)
{
    uint32_t immediate = (uint32_t)inst->immediate;
    unsigned first = source(inst, 0),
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

static uint64_t encode_smem(const sw_amd_inst *inst, unsigned number)
{
    uint64_t bits = field(SW_AMD_TAG_SMEM, 26, 6) | field(number, 18, 8) | flag(inst, SW_AMD_GLC, 16) |
                    field(destination_or_source(inst, 1), 6, 7) | field(source(inst, 0) / 2, 0, 6);
    unsigned offset = source(inst, 2);
    if (source(inst, 0) == SW_AMD_NONE)
        return bits;
    if (offset != SW_AMD_NONE && inst->immediate == 0)
        return bits | field(offset, 32, 7);
    return bits | field(1, 17, 1) | field((uint32_t)inst->immediate, 32, 21) |
           field(offset != SW_AMD_NONE, 14, 1) | field(offset, 57, 7);
}

static uint64_t encode_sdwa(const sw_amd_inst *inst, sw_amd_format format)
{
    uint64_t bits = field(source(inst, 0), 32, 8);
    if (format != SW_AMD_VOPC)
        bits |= field(inst->sdwa.destination_select, 40, 3) | field(inst->sdwa.unused, 43, 2) |
                flag(inst, SW_AMD_CLAMPED, 45) | field(inst->omod, 46, 2);
    else if (inst->destinations[0] != SW_AMD_VCC)
        bits |= field(inst->destinations[0], 40, 7) | field(1, 47, 1);
    for (unsigned slot = 0; slot < 2 && source(inst, slot) != SW_AMD_NONE; slot++) {
        unsigned at = 48 + 8 * slot;
        bits |= field(inst->sdwa.source_select[slot], at, 3) | field(inst->sext >> slot, at + 3, 1) |
                field(inst->neg >> slot, at + 4, 1) | field(inst->abs >> slot, at + 5, 1) |
                field(!sw_amd_is_vgpr(inst->sources[slot]), at + 7, 1);
    }
    return bits;
}

static uint64_t encode_dpp(const sw_amd_inst *inst)
{
    return field(source(inst, 0), 32, 8) | field(inst->dpp.control, 40, 9) |
           flag(inst, SW_AMD_BOUND_CTRL, 51) | field(inst->neg, 52, 1) | field(inst->abs, 53, 1) |
           field(inst->neg >> 1, 54, 1) | field(inst->abs >> 1, 55, 1) | field(inst->dpp.bank_mask, 56, 4) |
           field(inst->dpp.row_mask, 60, 4);
}

static uint64_t encode_short_valu(const sw_amd_inst *inst, sw_amd_format format, unsigned number)
{
    uint64_t bits = inst->encoding == SW_AMD_SDWA  ? encode_sdwa(inst, format) | SW_AMD_FIELD_SDWA
                    : inst->encoding == SW_AMD_DPP ? encode_dpp(inst) | SW_AMD_FIELD_DPP
                                                   : field(source(inst, 0), 0, 9);
    unsigned second = source(inst, source(inst, 1) == SW_AMD_LITERAL ? 2 : 1);
    if (format == SW_AMD_VOPC)
        return bits | field(SW_AMD_TAG_VOPC, 25, 7) | field(number, 17, 8) | field(second, 9, 8);
    bits |= field(destination(inst), 17, 8);
    if (format == SW_AMD_VOP1)
        return bits | field(SW_AMD_TAG_VOP1, 25, 7) | field(number, 9, 8);
    return bits | field(number, 25, 6) | field(second, 9, 8);
}

static uint64_t encode_long_valu(const sw_amd_inst *inst, const sw_amd_info *info, unsigned number)
{
    static const uint16_t first[] = {[SW_AMD_VOP2] = SW_AMD_FIRST_VOP2,
                                     [SW_AMD_VOP1] = SW_AMD_FIRST_VOP1,
                                     [SW_AMD_VOP3P] = SW_AMD_FIRST_VOP3P};
    uint64_t bits = field(SW_AMD_TAG_VOP3, 26, 6) | field(first[info->format] + number, 16, 10) |
                    flag(inst, SW_AMD_CLAMPED, 15) | field(destination(inst), 0, 8) |
                    field(source(inst, 0), 32, 9) | field(source(inst, 1), 41, 9) |
                    field(source(inst, 2), 50, 9) | field(inst->omod, 59, 2) | field(inst->neg, 61, 3);
    if (info->destinations[1])
        return bits | field(inst->destinations[1], 8, 7);
    bits |= field(inst->abs | inst->neg_hi, 8, 3) | field(inst->op_sel, 11, 4);
    if (info->format == SW_AMD_VOP3P) /* LLVM sets the bit of an absent third source */
        bits |= field(inst->op_sel_hi, 59, 2) | field(info->sources[2] ? inst->op_sel_hi >> 2 : 1, 14, 1);
    return bits;
}

static uint64_t encode_ds(const sw_amd_inst *inst, unsigned number)
{
    return field(SW_AMD_TAG_DS, 26, 6) | field(number, 17, 8) | flag(inst, SW_AMD_GDS, 16) |
           field((uint32_t)inst->immediate, 0, 16) | field(source(inst, 0), 32, 8) |
           field(source(inst, 1), 40, 8) | field(source(inst, 2), 48, 8) | field(destination(inst), 56, 8);
}

static uint64_t encode_flat(const sw_amd_inst *inst, sw_amd_format format, unsigned number)
{
    unsigned segment = format == SW_AMD_GLOBAL ? 2 : format == SW_AMD_SCRATCH;
    unsigned base = segment && source(inst, 2) == SW_AMD_NONE ? SW_AMD_FIELD_OFF : source(inst, 2);
    return field(SW_AMD_TAG_FLAT, 26, 6) | field(number, 18, 7) | flag(inst, SW_AMD_SLC, 17) |
           flag(inst, SW_AMD_GLC, 16) | field(segment, 14, 2) | field((uint32_t)inst->immediate, 0, 13) |
           field(source(inst, 0), 32, 8) | field(source(inst, 1), 40, 8) | field(base, 48, 7) |
           field(destination(inst), 56, 8);
}

static uint64_t encode_mubuf(const sw_amd_inst *inst, unsigned number)
{
    return field(SW_AMD_TAG_MUBUF, 26, 6) | field(number, 18, 7) | flag(inst, SW_AMD_SLC, 17) |
           flag(inst, SW_AMD_LDS, 16) | flag(inst, SW_AMD_GLC, 14) | flag(inst, SW_AMD_IDXEN, 13) |
           flag(inst, SW_AMD_OFFEN, 12) | field((uint32_t)inst->immediate, 0, 12) |
           field(source(inst, 0), 32, 8) | field(destination_or_source(inst, 1), 40, 8) |
           field(source(inst, 2) / 4, 48, 5) | field(source(inst, 3), 56, 8);
}

static bool is_long(const sw_amd_inst *inst, sw_amd_format format)
{
    return format >= SW_AMD_VOP3 || format == SW_AMD_SMEM || inst->encoding != SW_AMD_PLAIN;
}

unsigned sw_amd_size(const sw_amd_inst *inst)
{
    return is_long(inst, sw_amd_info_of(inst)->format) || has_literal(inst) ? 2 : 1;
}

unsigned sw_amd_encode(const sw_amd_target *target, const sw_amd_inst *inst, uint32_t words[SW_AMD_MAX_WORDS])
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    sw_amd_format format = info->format;
    unsigned number = info->numbers[target->generation];
    uint64_t bits;
    if (sw_amd_is_valu(format))
        bits = format >= SW_AMD_VOP3 || inst->encoding == SW_AMD_E64
                   ? encode_long_valu(inst, info, number)
                   : encode_short_valu(inst, format, number);
    else if (format < SW_AMD_SMEM)
        bits = encode_salu(inst, format, number);
    else if (format == SW_AMD_SMEM)
        bits = encode_smem(inst, number);
    else if (format == SW_AMD_DS)
        bits = encode_ds(inst, number);
    else
        bits = format == SW_AMD_MUBUF ? encode_mubuf(inst, number) : encode_flat(inst, format, number);
    words[0] = (uint32_t)bits;
    words[1] = is_long(inst, format) ? (uint32_t)(bits >> 32) : inst->literal;
    return sw_amd_size(inst);
}
