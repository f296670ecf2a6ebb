/* decode.c - from bits to an instruction, as in chapter 13 of the Vega manual.
 *
 * Each format reads all of its fields; the slots that the opcode lacks are emptied afterwards. */
#include "amd/isa/isa.h"
#include "amd/isa/layout.h"

typedef struct decoder {
    const sw_amd_target *target;
    uint64_t bits;
    sw_amd_inst *inst;
    const char *unsupported;
} decoder;

static uint16_t field(const decoder *d, unsigned at, unsigned width)
{
    return (uint16_t)(d->bits >> at & sw_low_mask(width));
}

static uint8_t small_field(const decoder *d, unsigned at, unsigned width)
{
    return (uint8_t)field(d, at, width);
}

static int32_t signed_field(const decoder *d, unsigned at, unsigned width)
{
    return (int32_t)sw_sign_extend(d->bits >> at, width);
}

static uint16_t vgpr(const decoder *d, unsigned at)
{
    return SW_AMD_VGPR + field(d, at, 8);
}

static void flag(decoder *d, uint16_t which, unsigned at)
{
    if (field(d, at, 1))
        d->inst->flags |= which;
}

static const sw_amd_info *set_opcode(decoder *d, sw_amd_format format, unsigned number)
{
    d->inst->opcode = (uint16_t)sw_amd_find_opcode(d->target, format, number);
    return sw_amd_info_of(d->inst);
}

static void decode_salu(decoder *d)
{
    sw_amd_inst *inst = d->inst;
    inst->destinations[0] = field(d, 16, 7);
    inst->sources[0] = field(d, 0, 8);
    inst->sources[1] = field(d, 8, 8);
    const sw_amd_info *info;
    if (field(d, 28, 4) != SW_AMD_TAG_SOPK)
        info = set_opcode(d, SW_AMD_SOP2, field(d, 23, 7));
    else if (field(d, 23, 9) == SW_AMD_TAG_SOP1)
        info = set_opcode(d, SW_AMD_SOP1, field(d, 8, 8));
    else if (field(d, 23, 9) >= SW_AMD_TAG_SOPC)
        info = set_opcode(d, field(d, 23, 9) == SW_AMD_TAG_SOPC ? SW_AMD_SOPC : SW_AMD_SOPP, field(d, 16, 7));
    else
        info = set_opcode(d, SW_AMD_SOPK, field(d, 23, 5));

    if (info->format == SW_AMD_SOPK)
        inst->sources[0] = inst->opcode == SW_S_SETREG_IMM32_B32 ? SW_AMD_LITERAL : field(d, 16, 7);
    if (info->format == SW_AMD_SOPK || info->format == SW_AMD_SOPP)
        inst->immediate =
            info->traits & (SW_AMD_SIGNED | SW_AMD_BRANCH) ? signed_field(d, 0, 16) : field(d, 0, 16);
    if (inst->opcode == SW_S_SET_GPR_IDX_ON)
        inst->immediate = field(d, 8, 8);
}

static void decode_smem(decoder *d)
{
    sw_amd_inst *inst = d->inst;
    if (!set_opcode(d, SW_AMD_SMEM, field(d, 18, 8))->sources[0]) {
        inst->destinations[0] = field(d, 6, 7);
        return;
    }
    bool has_immediate = field(d, 17, 1), has_register_field = field(d, 14, 1);
    inst->destinations[0] = inst->sources[1] = field(d, 6, 7);
    inst->sources[0] = (uint16_t)(2 * field(d, 0, 6));
    inst->sources[2] = has_register_field ? field(d, 57, 7) : has_immediate ? SW_AMD_NONE : field(d, 32, 7);
    inst->immediate = has_immediate ? signed_field(d, 32, 21) : 0;
    flag(d, SW_AMD_GLC, 16);
}

static void decode_sdwa(decoder *d, const sw_amd_info *info)
{
    sw_amd_inst *inst = d->inst;
    inst->encoding = SW_AMD_SDWA;
    inst->sources[0] = vgpr(d, 32);
    if (info->format != SW_AMD_VOPC) {
        inst->sdwa.destination_select = small_field(d, 40, 3);
        inst->sdwa.unused = small_field(d, 43, 2);
        flag(d, SW_AMD_CLAMPED, 45);
        inst->omod = small_field(d, 46, 2);
    } else if (field(d, 47, 1)) {
        inst->destinations[0] = field(d, 40, 7);
    }
    for (unsigned slot = 0; slot < 2 && info->sources[slot]; slot++) {
        unsigned at = 48 + 8 * slot;
        inst->sdwa.source_select[slot] = small_field(d, at, 3);
        inst->sext |= (uint8_t)(field(d, at + 3, 1) << slot);
        inst->neg |= (uint8_t)(field(d, at + 4, 1) << slot);
        inst->abs |= (uint8_t)(field(d, at + 5, 1) << slot);
        if (field(d, at + 7, 1))
            inst->sources[slot] %= SW_AMD_VGPR;
    }
}

static void decode_dpp(decoder *d)
{
    sw_amd_inst *inst = d->inst;
    inst->encoding = SW_AMD_DPP;
    inst->sources[0] = vgpr(d, 32);
    inst->dpp.control = field(d, 40, 9);
    flag(d, SW_AMD_BOUND_CTRL, 51);
    inst->neg = (uint8_t)(field(d, 52, 1) | field(d, 54, 1) << 1);
    inst->abs = (uint8_t)(field(d, 53, 1) | field(d, 55, 1) << 1);
    inst->dpp.bank_mask = small_field(d, 56, 4);
    inst->dpp.row_mask = small_field(d, 60, 4);
}

static void decode_short_valu(decoder *d)
{
    sw_amd_inst *inst = d->inst;
    unsigned tag = field(d, 25, 7);
    const sw_amd_info *info = tag == SW_AMD_TAG_VOPC   ? set_opcode(d, SW_AMD_VOPC, field(d, 17, 8))
                              : tag == SW_AMD_TAG_VOP1 ? set_opcode(d, SW_AMD_VOP1, field(d, 9, 8))
                                                       : set_opcode(d, SW_AMD_VOP2, tag);
    inst->destinations[0] = tag == SW_AMD_TAG_VOPC ? SW_AMD_VCC : vgpr(d, 17);
    inst->destinations[1] = inst->sources[2] = SW_AMD_VCC;
    inst->sources[0] = field(d, 0, 9);
    inst->sources[1] = vgpr(d, 9);
    if (inst->sources[0] == SW_AMD_FIELD_SDWA)
        decode_sdwa(d, info);
    else if (inst->sources[0] == SW_AMD_FIELD_DPP)
        decode_dpp(d);

    switch (inst->opcode) {
    case SW_V_READFIRSTLANE_B32: inst->destinations[0] = field(d, 17, 8); break;
    case SW_V_SWAP_B32: inst->destinations[1] = inst->sources[0]; break;
    case SW_V_MADAK_F32:
    case SW_V_MADAK_F16: inst->sources[2] = SW_AMD_LITERAL; break;
    case SW_V_MADMK_F32:
    case SW_V_MADMK_F16:
        inst->sources[2] = inst->sources[1];
        inst->sources[1] = SW_AMD_LITERAL;
        break;
    default: break;
    }
}

static const sw_amd_info *set_long_valu_opcode(decoder *d, unsigned number)
{
    enum { FIRST_INTERPOLATION = 0x270, LAST_INTERPOLATION = 0x277 };
    if (number >= FIRST_INTERPOLATION && number <= LAST_INTERPOLATION)
        d->unsupported = "an interpolation instruction";
    if (number >= SW_AMD_FIRST_VOP3P)
        return set_opcode(d, SW_AMD_VOP3P, number - SW_AMD_FIRST_VOP3P);
    if (number >= SW_AMD_FIRST_VOP3)
        return set_opcode(d, SW_AMD_VOP3, number);
    d->inst->encoding = SW_AMD_E64;
    if (number >= SW_AMD_FIRST_VOP1)
        return set_opcode(d, SW_AMD_VOP1, number - SW_AMD_FIRST_VOP1);
    return set_opcode(d, number >= SW_AMD_FIRST_VOP2 ? SW_AMD_VOP2 : SW_AMD_VOPC, number % SW_AMD_FIRST_VOP2);
}

static void decode_long_valu(decoder *d)
{
    sw_amd_inst *inst = d->inst;
    const sw_amd_info *info = set_long_valu_opcode(d, field(d, 16, 10));
    bool scalar_result = info->format == SW_AMD_VOPC || inst->opcode == SW_V_READLANE_B32;
    inst->destinations[0] = scalar_result ? field(d, 0, 8) : vgpr(d, 0);
    for (unsigned slot = 0; slot < 3; slot++)
        inst->sources[slot] = field(d, 32 + 9 * slot, 9);
    inst->sources[3] = SW_AMD_VCC;
    inst->neg = small_field(d, 61, 3);
    flag(d, SW_AMD_CLAMPED, 15);
    if (info->format == SW_AMD_VOP3P) {
        *(info->sources[0] == SW_AMD_TYPE_F16 ? &inst->abs : &inst->neg_hi) = small_field(d, 8, 3);
        inst->op_sel = small_field(d, 11, 3);
        inst->op_sel_hi = (uint8_t)(field(d, 59, 2) | (info->sources[2] ? field(d, 14, 1) << 2 : 0));
        return;
    }
    inst->omod = small_field(d, 59, 2);
    if (info->destinations[1]) {
        inst->destinations[1] = field(d, 8, 7);
    } else {
        inst->abs = small_field(d, 8, 3);
        inst->op_sel = small_field(d, 11, 4);
    }
}

static void decode_ds(decoder *d)
{
    enum { FIRST_WAVE_SYNC = 152, LAST_WAVE_SYNC = 157, ORDERED_COUNT = 191 };
    unsigned number = field(d, 17, 8);
    if ((number >= FIRST_WAVE_SYNC && number <= LAST_WAVE_SYNC) || number == ORDERED_COUNT)
        d->unsupported = "a global wave sync instruction";
    set_opcode(d, SW_AMD_DS, number);
    d->inst->immediate = field(d, 0, 16);
    flag(d, SW_AMD_GDS, 16);
    for (unsigned slot = 0; slot < 3; slot++)
        d->inst->sources[slot] = vgpr(d, 32 + 8 * slot);
    d->inst->destinations[0] = vgpr(d, 56);
}

static void decode_flat(decoder *d)
{
    static const uint8_t formats[] = {SW_AMD_FLAT, SW_AMD_SCRATCH, SW_AMD_GLOBAL};
    sw_amd_inst *inst = d->inst;
    if (field(d, 14, 2) >= SW_COUNT_OF(formats))
        return;
    sw_amd_format format = formats[field(d, 14, 2)];
    set_opcode(d, format, field(d, 18, 7));
    if (field(d, 13, 1))
        d->unsupported = "a flat load into workgroup memory";
    inst->immediate = format == SW_AMD_FLAT ? field(d, 0, 12) : signed_field(d, 0, 13);
    flag(d, SW_AMD_GLC, 16);
    flag(d, SW_AMD_SLC, 17);
    inst->sources[2] = field(d, 48, 7) == SW_AMD_FIELD_OFF ? SW_AMD_NONE : field(d, 48, 7);
    inst->sources[0] =
        format == SW_AMD_SCRATCH && inst->sources[2] != SW_AMD_NONE ? SW_AMD_NONE : vgpr(d, 32);
    inst->sources[1] = vgpr(d, 40);
    inst->destinations[0] = vgpr(d, 56);
}

static void decode_mubuf(decoder *d)
{
    sw_amd_inst *inst = d->inst;
    set_opcode(d, SW_AMD_MUBUF, field(d, 18, 7));
    if (field(d, 55, 1))
        d->unsupported = "a buffer access with texture-fail reporting";
    inst->immediate = field(d, 0, 12);
    flag(d, SW_AMD_OFFEN, 12);
    flag(d, SW_AMD_IDXEN, 13);
    flag(d, SW_AMD_GLC, 14);
    flag(d, SW_AMD_LDS, 16);
    flag(d, SW_AMD_SLC, 17);
    inst->sources[0] = inst->flags & (SW_AMD_OFFEN | SW_AMD_IDXEN) ? vgpr(d, 32) : SW_AMD_NONE;
    inst->sources[1] = vgpr(d, 40);
    inst->sources[2] = (uint16_t)(4 * field(d, 48, 5));
    inst->sources[3] = field(d, 56, 8);
    inst->destinations[0] = inst->flags & SW_AMD_LDS ? SW_AMD_NONE : vgpr(d, 40);
}

static void decode_fields(decoder *d)
{
    switch (field(d, 26, 6)) {
    case SW_AMD_TAG_SMEM: decode_smem(d); break;
    case SW_AMD_TAG_VOP3: decode_long_valu(d); break;
    case SW_AMD_TAG_DS: decode_ds(d); break;
    case SW_AMD_TAG_FLAT: decode_flat(d); break;
    case SW_AMD_TAG_MUBUF: decode_mubuf(d); break;
    case SW_AMD_TAG_EXPORT: d->unsupported = "an export instruction"; break;
    case SW_AMD_TAG_INTERPOLATION: d->unsupported = "an interpolation instruction"; break;
    case SW_AMD_TAG_MTBUF: d->unsupported = "a typed buffer instruction"; break;
    case SW_AMD_TAG_IMAGE: d->unsupported = "an image instruction"; break;
    default:
        if (field(d, 31, 1) == 0)
            decode_short_valu(d);
        else if (field(d, 30, 1) == 0)
            decode_salu(d);
    }
}

static void empty_absent_slots(sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    for (unsigned slot = 0; slot < 2; slot++)
        if (!info->destinations[slot])
            inst->destinations[slot] = SW_AMD_NONE;
    for (unsigned slot = 0; slot < 4; slot++)
        if (!info->sources[slot])
            inst->sources[slot] = SW_AMD_NONE;
    if ((info->traits & SW_AMD_ATOMIC) == SW_AMD_ATOMIC && info->format != SW_AMD_DS &&
        !(inst->flags & SW_AMD_GLC))
        inst->destinations[0] = SW_AMD_NONE;
}

sw_amd_decoded sw_amd_decode(const sw_amd_target *target, const uint8_t *bytes, size_t size,
                             sw_amd_inst *inst)
{
    const sw_amd_decoded cut_short = {0, SW_INVALID_INPUT, "an instruction that is cut short"};
    *inst = sw_amd_blank(SW_AMD_NO_OPCODE);
    if (size < 4)
        return cut_short;
    decoder d = {target, sw_load_little(bytes, size < 8 ? 4 : 8), inst, NULL};
    decode_fields(&d);
    if (d.unsupported)
        return (sw_amd_decoded){0, SW_UNSUPPORTED, d.unsupported};
    if (inst->opcode == SW_AMD_NO_OPCODE)
        return (sw_amd_decoded){0, SW_INVALID_INPUT, "an unknown opcode"};
    empty_absent_slots(inst);
    for (unsigned slot = 0; slot < 3; slot++)
        if (inst->sources[slot] == SW_AMD_LITERAL)
            inst->literal = (uint32_t)(d.bits >> 32);
    unsigned length = 4 * sw_amd_size(inst);
    if (length > size)
        return cut_short;
    const char *problem = sw_amd_check(target, inst);
    return problem ? (sw_amd_decoded){0, SW_INVALID_INPUT, problem} : (sw_amd_decoded){length, SW_OK, NULL};
}
