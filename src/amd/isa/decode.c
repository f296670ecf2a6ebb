/* decode.c - from bits to an instruction, as in the manuals' chapters on microcode formats.
 *
 * Each format reads all of its fields; the slots that the opcode lacks are emptied afterwards. */
#include "amd/isa/layout.h"

typedef struct decoder {
    const sw_amd_target *target;
    const sw_amd_layout *layout;
    uint64_t bits;
    uint32_t third; /* the dword after those */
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

static void memory_flags(decoder *d, sw_amd_flag_places at)
{
    const uint8_t places[] = {at.glc, at.slc, at.dlc, at.lds, at.offen, at.idxen};
    static const uint16_t flags[] = {SW_AMD_GLC, SW_AMD_SLC,   SW_AMD_DLC,
                                     SW_AMD_LDS, SW_AMD_OFFEN, SW_AMD_IDXEN};
    for (size_t i = 0; i < SW_COUNT_OF(flags); i++)
        if (places[i])
            flag(d, flags[i], places[i]);
}

static const sw_amd_info *set_opcode(decoder *d, sw_amd_format format, unsigned number)
{
    d->inst->opcode = (uint16_t)sw_amd_find_opcode(d->target, format, number);
    if (d->inst->opcode == SW_AMD_NO_OPCODE)
        d->unsupported = sw_amd_left_out(d->target, format, number);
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
    if (sw_amd_returns_message(inst))
        inst->immediate = field(d, 0, 8);
}

static void decode_smem(decoder *d)
{
    sw_amd_inst *inst = d->inst;
    if (!set_opcode(d, SW_AMD_SMEM, field(d, 18, 8))->sources[0]) {
        inst->destinations[0] = field(d, 6, 7);
        return;
    }
    inst->destinations[0] = inst->sources[1] = field(d, 6, 7);
    inst->sources[0] = (uint16_t)(2 * field(d, 0, 6));
    memory_flags(d, d->layout->smem);
    if (sw_amd_is_rdna(d->target)) {
        inst->sources[2] = field(d, 57, 7) == sw_amd_null_field(d->target) ? SW_AMD_NONE : field(d, 57, 7);
        inst->immediate = signed_field(d, 32, 21);
        return;
    }
    bool has_immediate = field(d, 17, 1), has_register_field = field(d, 14, 1);
    inst->sources[2] = has_register_field ? field(d, 57, 7) : has_immediate ? SW_AMD_NONE : field(d, 32, 7);
    inst->immediate = has_immediate ? signed_field(d, 32, 21) : 0;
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
    } else if (field(d, 47, 1) && inst->destinations[0] == SW_AMD_VCC) {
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

/* Reads the dword that follows the instruction, if source 0 says that it holds DPP. */
static void decode_dpp(sw_amd_inst *inst, uint32_t word, bool is_long)
{
    decoder *d = &(decoder){.bits = word, .inst = inst};
    unsigned kind = inst->sources[0];
    if (kind == SW_AMD_FIELD_DPP8 || kind == SW_AMD_FIELD_DPP8_FI) {
        inst->encoding = is_long ? SW_AMD_E64_DPP8 : SW_AMD_DPP8;
        inst->flags |= kind == SW_AMD_FIELD_DPP8_FI ? SW_AMD_FI : 0;
        inst->dpp8 = word >> 8;
    } else if (kind == SW_AMD_FIELD_DPP) {
        inst->encoding = is_long ? SW_AMD_E64_DPP : SW_AMD_DPP;
        inst->dpp.control = field(d, 8, 9);
        flag(d, SW_AMD_FI, 18);
        flag(d, SW_AMD_BOUND_CTRL, 19);
        inst->dpp.bank_mask = small_field(d, 24, 4);
        inst->dpp.row_mask = small_field(d, 28, 4);
    } else {
        return;
    }
    inst->sources[0] = vgpr(d, 0);
    if (inst->encoding == SW_AMD_DPP) {
        inst->neg = (uint8_t)(field(d, 20, 1) | field(d, 22, 1) << 1);
        inst->abs = (uint8_t)(field(d, 21, 1) | field(d, 23, 1) << 1);
    }
}

static bool writes_only_exec(const decoder *d, const sw_amd_info *info)
{
    return sw_amd_is_rdna(d->target) && info->traits & SW_AMD_WRITES_EXEC;
}

static void decode_short_valu(decoder *d)
{
    sw_amd_inst *inst = d->inst;
    unsigned tag = field(d, 25, 7);
    const sw_amd_info *info = tag == SW_AMD_TAG_VOPC   ? set_opcode(d, SW_AMD_VOPC, field(d, 17, 8))
                              : tag == SW_AMD_TAG_VOP1 ? set_opcode(d, SW_AMD_VOP1, field(d, 9, 8))
                                                       : set_opcode(d, SW_AMD_VOP2, tag);
    inst->destinations[0] = tag != SW_AMD_TAG_VOPC      ? vgpr(d, 17)
                            : writes_only_exec(d, info) ? SW_AMD_EXEC
                                                        : SW_AMD_VCC;
    inst->destinations[1] = inst->sources[2] = SW_AMD_VCC;
    inst->sources[0] = field(d, 0, 9);
    inst->sources[1] = vgpr(d, 9);
    if (inst->sources[0] == SW_AMD_FIELD_SDWA)
        decode_sdwa(d, info);
    else
        decode_dpp(inst, (uint32_t)(d->bits >> 32), false);

    if (inst->opcode == SW_V_READFIRSTLANE_B32)
        inst->destinations[0] = field(d, 17, 8);
    if (inst->opcode == SW_V_SWAP_B32)
        inst->destinations[1] = inst->sources[0];
    if (sw_amd_literal_slot(info)) {
        inst->sources[2] = inst->sources[1];
        inst->sources[sw_amd_literal_slot(info)] = SW_AMD_LITERAL;
    }
    unsigned halves = sw_amd_half_operands(d->target, inst);
    for (unsigned bit = 0; halves >> bit; bit++)
        if (halves >> bit & 1 && SW_AMD_SELECTED(inst, bit) & SW_AMD_UPPER_HALF) {
            SW_AMD_SELECTED(inst, bit) -= SW_AMD_UPPER_HALF;
            inst->op_sel |= (uint8_t)(1 << bit);
        }
}

static const sw_amd_info *set_long_valu_opcode(decoder *d, unsigned number)
{
    enum { VOP2_OPCODES = 64, VOP1_OPCODES = 128 };
    if (!sw_amd_is_rdna(d->target) && number >= SW_AMD_FIRST_VOP3P)
        return set_opcode(d, SW_AMD_VOP3P, number - SW_AMD_FIRST_VOP3P);
    const sw_amd_info *info;
    if (number < SW_AMD_FIRST_VOP2)
        info = set_opcode(d, SW_AMD_VOPC, number);
    else if (number < SW_AMD_FIRST_VOP2 + VOP2_OPCODES)
        info = set_opcode(d, SW_AMD_VOP2, number - SW_AMD_FIRST_VOP2);
    else if (number - d->layout->first_vop1 < VOP1_OPCODES)
        info = set_opcode(d, SW_AMD_VOP1, number - d->layout->first_vop1);
    else
        info = set_opcode(d, SW_AMD_VOP3, number);
    d->inst->encoding = info->format == SW_AMD_VOP3 ? SW_AMD_PLAIN : SW_AMD_E64;
    return info;
}

static void decode_long_valu(decoder *d, const sw_amd_info *info)
{
    sw_amd_inst *inst = d->inst;
    bool scalar_result = info->format == SW_AMD_VOPC || inst->opcode == SW_V_READLANE_B32;
    inst->destinations[0] = writes_only_exec(d, info) ? SW_AMD_EXEC
                            : scalar_result           ? field(d, 0, 8)
                                                      : vgpr(d, 0);
    for (unsigned slot = 0; slot < 3; slot++)
        inst->sources[slot] = field(d, 32 + 9 * slot, 9);
    inst->sources[3] = SW_AMD_VCC;
    decode_dpp(inst, d->third, true);
    inst->neg = small_field(d, 61, 3);
    flag(d, SW_AMD_CLAMPED, 15);
    if (info->format == SW_AMD_VOP3P) {
        *(sw_amd_is_mixed(info) ? &inst->abs : &inst->neg_hi) = small_field(d, 8, 3);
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

static void decode_dual(decoder *d)
{
    sw_amd_inst *inst = d->inst;
    inst->opcode = SW_V_DUAL;
    inst->dual[0] = (uint16_t)sw_amd_dual_opcode(field(d, 22, 4));
    inst->dual[1] = (uint16_t)sw_amd_dual_opcode(field(d, 17, 5));
    inst->destinations[0] = vgpr(d, 56);
    inst->destinations[1] = (uint16_t)(SW_AMD_VGPR + 2 * field(d, 49, 7) + !field(d, 56, 1));
    for (unsigned slot = 0; slot < 4; slot += 2) {
        inst->sources[slot] = field(d, 16 * slot, 9);
        if (sw_amd_table[inst->dual[slot / 2]].sources[1])
            inst->sources[slot + 1] = vgpr(d, 16 * slot + 9);
    }
}

static void decode_ds(decoder *d)
{
    set_opcode(d, SW_AMD_DS, field(d, d->layout->ds_opcode, 8));
    d->inst->immediate = field(d, 0, 16);
    flag(d, SW_AMD_GDS, d->layout->ds_opcode - 1u);
    for (unsigned slot = 0; slot < 3; slot++)
        d->inst->sources[slot] = vgpr(d, 32 + 8 * slot);
    if (sw_amd_compares_last(d->target, d->inst))
        SW_SWAP(uint16_t, d->inst->sources[1], d->inst->sources[2]);
    d->inst->destinations[0] = vgpr(d, 56);
}

static bool scratch_has_vgpr(const decoder *d, unsigned base)
{
    if (d->target->generation == SW_AMD_GFX11)
        return field(d, 55, 1);
    return base == (sw_amd_is_rdna(d->target) ? SW_AMD_NULL : SW_AMD_FIELD_OFF);
}

static void decode_flat(decoder *d)
{
    static const uint8_t formats[] = {SW_AMD_FLAT, SW_AMD_SCRATCH, SW_AMD_GLOBAL};
    sw_amd_inst *inst = d->inst;
    unsigned segment = field(d, d->layout->flat_segment, 2), base = field(d, 48, 7);
    if (segment >= SW_COUNT_OF(formats))
        return;
    sw_amd_format format = formats[segment];
    set_opcode(d, format, field(d, 18, 7));
    memory_flags(d, d->layout->flat);
    if (inst->flags & SW_AMD_LDS)
        d->unsupported = "a flat load into workgroup memory";
    unsigned width = d->layout->flat_offset_bits;
    inst->immediate = format == SW_AMD_FLAT ? field(d, 0, width - 1) : signed_field(d, 0, width);
    bool has_base =
        base != SW_AMD_FIELD_OFF && !(sw_amd_is_rdna(d->target) && base == sw_amd_null_field(d->target));
    inst->sources[0] = format != SW_AMD_SCRATCH || scratch_has_vgpr(d, base) ? vgpr(d, 32) : SW_AMD_NONE;
    inst->sources[1] = vgpr(d, 40);
    inst->sources[2] = (uint16_t)(has_base ? base : SW_AMD_NONE);
    inst->destinations[0] = vgpr(d, 56);
}

static void decode_mubuf(decoder *d)
{
    sw_amd_inst *inst = d->inst;
    set_opcode(d, SW_AMD_MUBUF, field(d, 18, sw_amd_is_rdna(d->target) ? 8 : 7));
    if (field(d, d->layout->texture_fail, 1))
        d->unsupported = "a buffer access with texture-fail reporting";
    inst->immediate = field(d, 0, 12);
    memory_flags(d, d->layout->mubuf);
    inst->sources[0] = inst->flags & (SW_AMD_OFFEN | SW_AMD_IDXEN) ? vgpr(d, 32) : SW_AMD_NONE;
    inst->sources[1] = vgpr(d, 40);
    inst->sources[2] = (uint16_t)(4 * field(d, 48, 5));
    inst->sources[3] = field(d, 56, 8);
    inst->destinations[0] = inst->flags & SW_AMD_LDS ? SW_AMD_NONE : vgpr(d, 40);
}

/* The formats whose tags depend on the generation. */
static void decode_moved_format(decoder *d, unsigned tag)
{
    if (tag == d->layout->smem_tag)
        decode_smem(d);
    else if (tag == d->layout->vop3_tag)
        decode_long_valu(d, set_long_valu_opcode(d, field(d, 16, 10)));
    else if (tag == SW_AMD_TAG_VOP3P && field(d, 24, 2) == 0 && sw_amd_is_rdna(d->target))
        decode_long_valu(d, set_opcode(d, SW_AMD_VOP3P, field(d, 16, 7)));
    else if (tag == d->layout->export_tag)
        d->unsupported = "an export instruction";
    else if (tag == d->layout->interpolation_tag)
        d->unsupported = "an interpolation instruction";
    else if (tag == SW_AMD_TAG_VOPD && d->target->generation == SW_AMD_GFX11)
        decode_dual(d);
}

static void decode_fields(decoder *d)
{
    switch (field(d, 26, 6)) {
    case SW_AMD_TAG_DS: decode_ds(d); break;
    case SW_AMD_TAG_FLAT: decode_flat(d); break;
    case SW_AMD_TAG_MUBUF: decode_mubuf(d); break;
    case SW_AMD_TAG_MTBUF: d->unsupported = "a typed buffer instruction"; break;
    case SW_AMD_TAG_IMAGE: d->unsupported = "an image instruction"; break;
    default:
        if (field(d, 31, 1) == 0)
            decode_short_valu(d);
        else if (field(d, 30, 1) == 0)
            decode_salu(d);
        else
            decode_moved_format(d, field(d, 26, 6));
    }
    if (d->target->generation == SW_AMD_GFX11)
        sw_amd_renumber_operands(d->inst);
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
    decoder d = {target,
                 &sw_amd_layouts[target->generation],
                 sw_load_little(bytes, size < 8 ? 4 : 8),
                 size < 12 ? 0 : (uint32_t)sw_load_little(bytes + 8, 4),
                 inst,
                 NULL};
    decode_fields(&d);
    if (d.unsupported)
        return (sw_amd_decoded){0, SW_UNSUPPORTED, d.unsupported};
    if (inst->opcode == SW_AMD_NO_OPCODE)
        return (sw_amd_decoded){0, SW_INVALID_INPUT, "an unknown opcode"};
    empty_absent_slots(inst);
    unsigned length = 4 * sw_amd_size(inst);
    if (length > size)
        return cut_short;
    if (sw_amd_has_literal(inst))
        inst->literal = (uint32_t)sw_load_little(bytes + length - 4, 4);
    const char *problem = sw_amd_check(target, inst);
    return problem ? (sw_amd_decoded){0, SW_INVALID_INPUT, problem} : (sw_amd_decoded){length, SW_OK, NULL};
}
