/* layout.h - what the files of this folder share: the fixed bits of the formats, and the fields that move. */
#ifndef SW_AMD_ISA_LAYOUT_H
#define SW_AMD_ISA_LAYOUT_H

#include "amd/isa/isa.h"

/* The top six bits of the formats that have two dwords. */
enum {
    SW_AMD_TAG_VOPD = 0x32,
    SW_AMD_TAG_VOP3P = 0x33, /* RDNA; on GFX9 it is the end of VOP3 */
    SW_AMD_TAG_DS = 0x36,
    SW_AMD_TAG_FLAT = 0x37,
    SW_AMD_TAG_MUBUF = 0x38,
    SW_AMD_TAG_MTBUF = 0x3a,
    SW_AMD_TAG_IMAGE = 0x3c
};

/* The short formats nest: SOP1, SOPC and SOPP are SOPK's last opcodes, SOPK is SOP2's, and VOP1 and VOPC are
 * VOP2's. These are the top nine, four and seven bits. */
enum { SW_AMD_TAG_SOP1 = 0x17d, SW_AMD_TAG_SOPC = 0x17e, SW_AMD_TAG_SOPP = 0x17f };
enum { SW_AMD_TAG_SOPK = 0xb };
enum { SW_AMD_TAG_VOPC = 0x3e, SW_AMD_TAG_VOP1 = 0x3f };

/* Where a format's opcodes begin among VOP3's. */
enum { SW_AMD_FIRST_VOP2 = 0x100, SW_AMD_FIRST_VOP3P = 0x380 };

/* Codes that only ever appear in a field. */
enum {
    SW_AMD_FIELD_OFF = 0x7f,
    SW_AMD_FIELD_DPP8 = 0xe9,
    SW_AMD_FIELD_DPP8_FI = 0xea,
    SW_AMD_FIELD_SDWA = 0xf9,
    SW_AMD_FIELD_DPP = 0xfa
};

/* The bit where a format keeps each flag; 0 if it has none. */
typedef struct sw_amd_flag_places {
    uint8_t glc, slc, dlc, lds, offen, idxen;
} sw_amd_flag_places;

typedef struct sw_amd_layout {
    uint8_t smem_tag, vop3_tag, export_tag, interpolation_tag;
    uint16_t first_vop1;                           /* among VOP3's opcodes */
    uint8_t ds_opcode, flat_segment, texture_fail; /* where these fields begin */
    uint8_t flat_offset_bits;
    sw_amd_flag_places smem, flat, mubuf;
} sw_amd_layout;

extern const sw_amd_layout sw_amd_layouts[SW_AMD_GENERATION_COUNT];

/* From operand codes to GFX11's fields, and back: it exchanges M0 and NULL. */
static inline void sw_amd_renumber_operands(sw_amd_inst *inst)
{
    for (unsigned slot = 0; slot < 2; slot++)
        inst->destinations[slot] ^= inst->destinations[slot] / 2 == SW_AMD_M0 / 2;
    for (unsigned slot = 0; slot < 4; slot++)
        inst->sources[slot] ^= inst->sources[slot] / 2 == SW_AMD_M0 / 2;
}

static inline unsigned sw_amd_null_field(const sw_amd_target *target)
{
    return target->generation == SW_AMD_GFX11 ? SW_AMD_M0 : SW_AMD_NULL;
}

/* Whether sources 1 and 2 are encoded and printed the other way round. */
static inline bool sw_amd_compares_last(const sw_amd_target *target, const sw_amd_inst *inst)
{
    if (target->generation != SW_AMD_GFX11 || sw_amd_info_of(inst)->format != SW_AMD_DS)
        return false;
    unsigned operation = sw_amd_info_of(inst)->numbers[SW_AMD_GFX1100] & 0x9f; /* any width, result or none */
    return operation == 16 || operation == 17;
}

/* The source that is always a literal, in v_madmk, v_madak and their like; else 0. */
static inline unsigned sw_amd_literal_slot(const sw_amd_info *info)
{
    return !(info->traits & SW_AMD_PLAIN_ONLY && info->sources[2]) ? 0 : info->swapped ? 2 : 1;
}

/* Whether a vector instruction is laid out as VOP3 or VOP3P. */
static inline bool sw_amd_is_long_valu(const sw_amd_inst *inst)
{
    return sw_amd_info_of(inst)->format >= SW_AMD_VOP3 || inst->encoding == SW_AMD_E64 ||
           inst->encoding >= SW_AMD_E64_DPP;
}

static inline bool sw_amd_has_dpp8(const sw_amd_inst *inst)
{
    return inst->encoding == SW_AMD_DPP8 || inst->encoding == SW_AMD_E64_DPP8;
}

static inline bool sw_amd_is_permlane16(const sw_amd_inst *inst)
{
    return inst->opcode == SW_V_PERMLANE16_B32 || inst->opcode == SW_V_PERMLANEX16_B32;
}

static inline bool sw_amd_returns_message(const sw_amd_inst *inst)
{
    return inst->opcode == SW_S_SENDMSG_RTN_B32 || inst->opcode == SW_S_SENDMSG_RTN_B64;
}

/* What kind of instruction it is, if the processor has that opcode and the table does not. Else NULL. */
const char *sw_amd_left_out(const sw_amd_target *target, sw_amd_format format, unsigned number);

bool sw_amd_has_literal(const sw_amd_inst *inst);

/* The parts of sw_amd_check in modifiers.c. */
bool sw_amd_has_encoding(const sw_amd_target *target, const sw_amd_inst *inst);
const char *sw_amd_check_modifiers(const sw_amd_target *target, const sw_amd_inst *inst);

/* On GFX11, op_sel picks the upper half of any 16-bit VGPR operand. These are the bits that can. */
unsigned sw_amd_half_operands(const sw_amd_target *target, const sw_amd_inst *inst);

/* The short encodings keep that in bit 7 of the register's number, so v128 and above are out of reach. */
enum { SW_AMD_UPPER_HALF = 128 };
bool sw_amd_is_beyond_short_reach(const sw_amd_target *target, const sw_amd_inst *inst);

/* The operand that a bit of op_sel stands for. */
#define SW_AMD_SELECTED(inst, bit) (*((bit) == 3 ? &(inst)->destinations[0] : &(inst)->sources[bit]))

/* VOPD's own numbers. These give SW_AMD_NO_NUMBER and SW_AMD_NO_OPCODE where there is none. */
unsigned sw_amd_dual_number(sw_amd_opcode opcode);
sw_amd_opcode sw_amd_dual_opcode(unsigned number);
const char *sw_amd_check_dual(const sw_amd_target *target, const sw_amd_inst *dual);

/* The scalar registers and literals that reach the vector ALU, each counted once. */
typedef struct sw_amd_bus {
    unsigned count;
    uint16_t users[8];
} sw_amd_bus;
void sw_amd_load_bus(const sw_amd_target *target, const sw_amd_inst *inst, sw_amd_bus *bus);

#endif
