/* isa.h - AMD machine instructions: one record for every format, and the table that describes each opcode.
 *
 * Operands keep their slots whatever the encoding:
 *
 *     format         destinations       sources                                   immediate
 *     SOP1 SOP2 SOPC result             a, b                                      s_set_gpr_idx_on's mode
 *     SOPK           result             the register that is compared or written  the constant
 *     SOPP                                                                        the constant
 *     VOP1 VOP2 VOP3 result, carry out  a, b, then c or the carry in or condition
 *     VOPC           lane mask          a, b
 *     VOP3P          result             a, b, c
 *     VOPD           both results       see sw_amd_make_dual
 *     SMEM           loaded             base, data, offset register or none       byte offset
 *     DS             loaded             address, data, second data                byte offset
 *     FLAT           loaded             address, data                             byte offset
 *     GLOBAL         loaded             address, data, scalar base or none        byte offset
 *     SCRATCH        loaded             address or none, data, scalar or none     byte offset
 *     MUBUF          loaded             address or none, data, resource, offset   byte offset
 *
 * An opcode is one operation, under its GFX9 name if it has one, and its slots are the same on every target.
 *
 * - VCC is written out even where the encoding implies it. v_div_fmas has it in source 3.
 * - v_madmk and v_fmamk have SW_AMD_LITERAL in source 1, v_madak and v_fmaak in source 2, s_setreg_imm32_b32
 * in source 0.
 * - On RDNA, v_cmpx has SW_AMD_EXEC as its destination, and s_waitcnt_vscnt and its like SW_AMD_NULL as
 * source.
 * - ds_cmpst has what it compares in source 1, though GFX11 encodes and prints it last.
 * - SCRATCH may have neither address on RDNA, and both on GFX11.
 * - v_permlane16 and v_permlanex16 have FI in bit 0 of op_sel, and BOUND_CTRL in bit 1.
 * - On GFX11 every 16-bit VGPR operand takes op_sel, in the short encodings too.
 * - In the `iu` opcodes a bit of neg makes its source signed. A WMMA with 16-bit results keeps them in the
 * upper halves if bit 2 of op_sel is set.
 * - A tied destination (v_mac, s_addk, a d16 load) is read as well, but has no source slot.
 * - v_swap_b32 names its second register twice: as destination 1 and as source 0.
 * - An SMEM, FLAT, GLOBAL or MUBUF atomic has a destination exactly when SW_AMD_GLC is set; without one the
 * slot holds SW_AMD_NONE. In SMEM and MUBUF it must be the register where the data starts.
 * - A DS opcode with SW_AMD_PAIR has `offset0 | offset1 << 8` as its immediate, each counted in elements.
 * - A branch's immediate counts dwords from the next instruction.
 *
 * Slots that the opcode does not have are ignored; the decoder sets them to SW_AMD_NONE. */
#ifndef SW_AMD_ISA_ISA_H
#define SW_AMD_ISA_ISA_H

#include "amd/isa/target.h"
#include "seawall/seawall.h"

typedef enum sw_amd_opcode {
    SW_AMD_NO_OPCODE,
#define OP(name, ...) SW_##name,
#include "amd/isa/opcodes.def"
    SW_AMD_OPCODE_COUNT
} sw_amd_opcode;

/* Operand codes. 0 to 101 are the SGPRs, and on RDNA up to 105; a tuple goes by its first register. */
enum {
    SW_AMD_FLAT_SCRATCH = 102,
    SW_AMD_XNACK_MASK = 104,
    SW_AMD_VCC = 106,
    SW_AMD_TTMP = 108, /* sixteen of them */
    SW_AMD_M0 = 124,
    SW_AMD_NULL = 125, /* RDNA: reads as zero and ignores writes, at any width */
    SW_AMD_EXEC = 126,
    SW_AMD_ZERO = 128,      /* up to 64, at 192 */
    SW_AMD_MINUS_ONE = 193, /* down to -16, at 208 */
    SW_AMD_SHARED_BASE = 235,
    SW_AMD_SHARED_LIMIT = 236,
    SW_AMD_PRIVATE_BASE = 237,
    SW_AMD_PRIVATE_LIMIT = 238,
    SW_AMD_HALF = 240,        /* 0.5, -0.5, 1, -1, 2, -2, 4, -4 */
    SW_AMD_INVERSE_TAU = 248, /* 1 / (2 pi) */
    SW_AMD_VCCZ = 251,
    SW_AMD_EXECZ = 252,
    SW_AMD_SCC = 253,
    SW_AMD_LITERAL = 255,
    SW_AMD_VGPR = 256, /* plus its number */
    SW_AMD_NONE = 512
};

typedef enum sw_amd_format {
    SW_AMD_PSEUDO,
    SW_AMD_SOP2,
    SW_AMD_SOPK,
    SW_AMD_SOP1,
    SW_AMD_SOPC,
    SW_AMD_SOPP,
    SW_AMD_SMEM,
    SW_AMD_VOP2,
    SW_AMD_VOP1,
    SW_AMD_VOPC,
    SW_AMD_VOP3,
    SW_AMD_VOP3P,
    SW_AMD_VOPD,
    SW_AMD_DS,
    SW_AMD_FLAT,
    SW_AMD_GLOBAL,
    SW_AMD_SCRATCH,
    SW_AMD_MUBUF
} sw_amd_format;

/* VOP1, VOP2 and VOPC opcodes have a choice, unless sw_amd_is_long_only says that they must be widened. */
typedef enum sw_amd_encoding {
    SW_AMD_PLAIN, /* the opcode's own format */
    SW_AMD_E64,   /* widened to VOP3 */
    SW_AMD_SDWA,  /* not on GFX11 */
    SW_AMD_DPP,
    SW_AMD_DPP8,    /* RDNA */
    SW_AMD_E64_DPP, /* GFX11; these two are for VOP3 and VOP3P opcodes as well */
    SW_AMD_E64_DPP8
} sw_amd_encoding;

enum sw_amd_flag {
    SW_AMD_CLAMPED = 1 << 0,
    SW_AMD_GLC = 1 << 1,
    SW_AMD_SLC = 1 << 2,
    SW_AMD_OFFEN = 1 << 3,
    SW_AMD_IDXEN = 1 << 4,
    SW_AMD_LDS = 1 << 5, /* a MUBUF load into workgroup memory: it has no destination */
    SW_AMD_GDS = 1 << 6,
    SW_AMD_BOUND_CTRL = 1 << 7, /* DPP: a lane with no source reads zero rather than sitting out */
    SW_AMD_FI = 1 << 8,         /* DPP on RDNA: an inactive lane is a source like any other */
    SW_AMD_DLC = 1 << 9         /* RDNA */
};

enum sw_amd_sdwa_select { SW_AMD_BYTE_0 = 0, SW_AMD_WORD_0 = 4, SW_AMD_WORD_1 = 5, SW_AMD_DWORD = 6 };
enum sw_amd_sdwa_unused { SW_AMD_UNUSED_PAD, SW_AMD_UNUSED_SEXT, SW_AMD_UNUSED_PRESERVE };

enum sw_amd_dpp_control {
    SW_AMD_QUAD_PERM = 0,   /* plus four 2-bit lane numbers */
    SW_AMD_ROW_SHL = 0x100, /* these three: plus 1 to 15 */
    SW_AMD_ROW_SHR = 0x110,
    SW_AMD_ROW_ROR = 0x120,
    SW_AMD_WAVE_SHL1 = 0x130, /* the four wave moves and the two broadcasts are GFX9's */
    SW_AMD_WAVE_ROL1 = 0x134,
    SW_AMD_WAVE_SHR1 = 0x138,
    SW_AMD_WAVE_ROR1 = 0x13c,
    SW_AMD_ROW_MIRROR = 0x140,
    SW_AMD_ROW_HALF_MIRROR = 0x141,
    SW_AMD_ROW_BCAST15 = 0x142,
    SW_AMD_ROW_BCAST31 = 0x143,
    SW_AMD_ROW_SHARE = 0x150, /* these two are RDNA's: plus 0 to 15 */
    SW_AMD_ROW_XMASK = 0x160
};

typedef struct sw_amd_inst {
    uint16_t opcode;  /* sw_amd_opcode */
    uint8_t encoding; /* sw_amd_encoding */
    uint8_t omod;     /* 1 doubles the result, 2 quadruples it, 3 halves it */
    uint16_t destinations[2], sources[4];
    uint16_t flags;         /* sw_amd_flag */
    uint8_t neg, abs, sext; /* a bit for each source; sext is SDWA's */
    uint8_t op_sel;         /* likewise, and bit 3 for the destination, but not in VOP3P */
    uint8_t op_sel_hi;      /* VOP3P. For the usual meaning of a packed opcode set it for every source */
    uint8_t neg_hi;         /* packed opcodes; v_mad_mix has `abs` in its place */
    uint32_t literal;
    union {
        int32_t immediate; /* sign-extended in branches, offsets and SW_AMD_SIGNED SOPK opcodes */
        struct {
            uint8_t destination_select, unused, source_select[2];
        } sdwa;
        struct {
            uint16_t control;
            uint8_t row_mask, bank_mask;
        } dpp;
        uint32_t dpp8;    /* three bits for each of eight lanes */
        uint16_t dual[2]; /* the opcodes in a VOPD */
    };
} sw_amd_inst;
_Static_assert(sizeof(sw_amd_inst) == 32, "instructions sit in long arrays");

/* A slot's type gives its size, and the meaning of constants in it. */
typedef enum sw_amd_type {
    SW_AMD_TYPE_NONE,
    SW_AMD_TYPE_B16,
    SW_AMD_TYPE_F16,
    SW_AMD_TYPE_PK_B16,
    SW_AMD_TYPE_PK_F16,
    SW_AMD_TYPE_B32,
    SW_AMD_TYPE_F32,
    SW_AMD_TYPE_B64,  /* a literal is zero-extended */
    SW_AMD_TYPE_I64,  /* a literal is sign-extended */
    SW_AMD_TYPE_F64,  /* a literal is the upper half */
    SW_AMD_TYPE_MASK, /* scalar registers with a bit for each lane */
    SW_AMD_TYPE_B96,
    SW_AMD_TYPE_B128,
    SW_AMD_TYPE_B256,
    SW_AMD_TYPE_B512,
    SW_AMD_TYPE_TILE /* a WMMA accumulator: 256 dwords, spread over the wave */
} sw_amd_type;

enum sw_amd_trait {
    /* Registers that have no slot. */
    SW_AMD_READS_SCC = 1 << 0,
    SW_AMD_WRITES_SCC = 1 << 1,
    SW_AMD_READS_EXEC = 1 << 2,
    SW_AMD_WRITES_EXEC = 1 << 3,
    SW_AMD_READS_M0 = 1 << 4,
    SW_AMD_WRITES_M0 = 1 << 5,
    SW_AMD_READS_VCC = 1 << 6,

    SW_AMD_TIED = 1 << 7,     /* reads destination 0, or keeps part of it */
    SW_AMD_EARLY = 1 << 8,    /* the destination must not overlap a source */
    SW_AMD_ANY_LANE = 1 << 9, /* a vector instruction that ignores EXEC */
    SW_AMD_BRANCH = 1 << 10,  /* the immediate is a place in the code */
    SW_AMD_ENDS = 1 << 11,    /* never goes on to the next instruction */
    SW_AMD_EFFECT = 1 << 12,  /* does something that no other trait or slot tells of */

    /* Memory. */
    SW_AMD_LOADS = 1 << 13,
    SW_AMD_STORES = 1 << 14,
    SW_AMD_ATOMIC = SW_AMD_LOADS | SW_AMD_STORES,
    SW_AMD_VMCNT = 1 << 15, /* on RDNA, what has no destination is on the store counter instead */
    SW_AMD_LGKMCNT = 1 << 16,
    SW_AMD_BYTE = 1 << 17, /* moves less than its slot holds */
    SW_AMD_SHORT = 1 << 18,
    SW_AMD_SIGNED = 1 << 19, /* extends the sign of what it loads, or in SOPK of its immediate */
    SW_AMD_HIGH = 1 << 20,   /* to or from the register's upper half */
    SW_AMD_PAIR = 1 << 21,   /* two elements at two offsets */
    SW_AMD_STRIDE64 = 1 << 22,

    /* The modifiers it takes in VOP3. For neg and abs, see sw_amd_float_sources. */
    SW_AMD_CLAMP = 1 << 23,
    SW_AMD_OMOD = 1 << 24,
    SW_AMD_OP_SEL = 1 << 25,
    SW_AMD_PLAIN_ONLY = 1 << 26, /* a VOP1 or VOP2 opcode with no other encoding */

    SW_AMD_TRANS = 1 << 27, /* runs on RDNA's transcendental unit */
    SW_AMD_WMMA = 1 << 28
};

enum { SW_AMD_NO_NUMBER = 0xffff };

typedef struct sw_amd_info {
    uint32_t traits;                       /* sw_amd_trait */
    uint16_t numbers[SW_AMD_COLUMN_COUNT]; /* the opcode field, or SW_AMD_NO_NUMBER */
    uint16_t
        swapped;    /* does the same with sources 0 and 1 exchanged: itself if it commutes, 0 if none does */
    uint8_t format; /* sw_amd_format */
    uint8_t destinations[2], sources[4]; /* sw_amd_type */
} sw_amd_info;

extern const sw_amd_info sw_amd_table[SW_AMD_OPCODE_COUNT];

static inline const sw_amd_info *sw_amd_info_of(const sw_amd_inst *inst)
{
    return &sw_amd_table[inst->opcode];
}

static inline bool sw_amd_has_opcode(const sw_amd_target *target, sw_amd_opcode opcode)
{
    return sw_amd_table[opcode].numbers[target->column] != SW_AMD_NO_NUMBER;
}

/* A VOP2 opcode that this target has only as SW_AMD_E64, such as v_add_co_u32 on RDNA. */
static inline bool sw_amd_is_long_only(const sw_amd_target *target, sw_amd_opcode opcode)
{
    return sw_amd_table[opcode].format == SW_AMD_VOP2 && sw_amd_table[opcode].numbers[target->column] > 255;
}

/* The table's name and a target's, as in `printf("%s", sw_amd_name_of(opcode).text)`. */
typedef struct sw_amd_name {
    char text[40];
} sw_amd_name;
sw_amd_name sw_amd_name_of(sw_amd_opcode opcode);
sw_amd_name sw_amd_mnemonic(const sw_amd_target *target, sw_amd_opcode opcode);

/* SW_AMD_NO_OPCODE if the format has no such number. */
sw_amd_opcode sw_amd_find_opcode(const sw_amd_target *target, sw_amd_format format, unsigned number);

static inline bool sw_amd_is_salu(sw_amd_format format)
{
    return format >= SW_AMD_SOP2 && format <= SW_AMD_SOPP;
}

static inline bool sw_amd_is_valu(sw_amd_format format)
{
    return format >= SW_AMD_VOP2 && format <= SW_AMD_VOPD;
}

static inline bool sw_amd_is_vmem(sw_amd_format format)
{
    return format >= SW_AMD_FLAT;
}

/* With either kind of DPP, short or long. */
static inline bool sw_amd_has_dpp(const sw_amd_inst *inst)
{
    return inst->encoding >= SW_AMD_DPP;
}

/* v_mad_mix and v_fma_mix, where op_sel_hi tells a half from a single. */
static inline bool sw_amd_is_mixed(const sw_amd_info *info)
{
    return info->format == SW_AMD_VOP3P && info->sources[0] == SW_AMD_TYPE_F16;
}

static inline bool sw_amd_is_vgpr(unsigned code)
{
    return code >= SW_AMD_VGPR && code < SW_AMD_NONE;
}

/* An SGPR, or a named register such as VCC, M0 or EXEC. */
static inline bool sw_amd_is_scalar_register(unsigned code)
{
    return code < SW_AMD_ZERO;
}

static inline bool sw_amd_is_inline_constant(unsigned code)
{
    return (code >= SW_AMD_ZERO && code < SW_AMD_MINUS_ONE + 16) ||
           (code >= SW_AMD_HALF && code <= SW_AMD_INVERSE_TAU);
}

/* In a wave of 64. */
static inline unsigned sw_amd_type_dwords(sw_amd_type type)
{
    static const uint8_t dwords[] = {0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 4, 8, 16, 4};
    return dwords[type];
}

static inline unsigned sw_amd_slot_dwords(const sw_amd_target *target, sw_amd_type type)
{
    if (target->wave_size == 32 && (type == SW_AMD_TYPE_MASK || type == SW_AMD_TYPE_TILE))
        return type == SW_AMD_TYPE_MASK ? 1 : 8;
    return sw_amd_type_dwords(type);
}

/* How many registers a slot of this instruction covers if it names any; 0 if it is absent. */
static inline unsigned sw_amd_destination_dwords(const sw_amd_target *target, const sw_amd_inst *inst,
                                                 unsigned slot)
{
    return inst->destinations[slot] == SW_AMD_NONE
               ? 0
               : sw_amd_slot_dwords(target, sw_amd_info_of(inst)->destinations[slot]);
}

static inline unsigned sw_amd_source_dwords(const sw_amd_target *target, const sw_amd_inst *inst,
                                            unsigned slot)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (inst->sources[slot] == SW_AMD_NONE || !info->sources[slot])
        return 0;
    if (slot == 0 && info->format == SW_AMD_GLOBAL && inst->sources[2] != SW_AMD_NONE)
        return 1;
    if (slot == 0 && info->format == SW_AMD_MUBUF)
        return !!(inst->flags & SW_AMD_OFFEN) + !!(inst->flags & SW_AMD_IDXEN);
    return sw_amd_slot_dwords(target, info->sources[slot]);
}

/* A bit for each source that takes neg and abs. An opcode with a second destination takes only neg. */
unsigned sw_amd_float_sources(sw_amd_opcode opcode);

/* An instruction with every slot empty and no modifiers; a packed one has op_sel_hi set. */
static inline void sw_amd_make_blank(sw_amd_inst *inst, sw_amd_opcode opcode)
{
    static const sw_amd_inst empty = {.destinations = {SW_AMD_NONE, SW_AMD_NONE},
                                      .sources = {SW_AMD_NONE, SW_AMD_NONE, SW_AMD_NONE, SW_AMD_NONE}};
    const sw_amd_info *info = &sw_amd_table[opcode];
    *inst = empty;
    inst->opcode = (uint16_t)opcode;
    if (info->format == SW_AMD_VOP3P && !sw_amd_is_mixed(info))
        inst->op_sel_hi = info->sources[2] ? 7 : 3;
}

static inline sw_amd_inst sw_amd_blank(sw_amd_opcode opcode)
{
    sw_amd_inst inst;
    sw_amd_make_blank(&inst, opcode);
    return inst;
}

/* The inline constant that gives these bits in a slot of this type, or SW_AMD_NONE. Bits above the type's
 * width are ignored. A packed slot counts as 32 bits: to repeat the low half, clear its op_sel_hi. */
unsigned sw_amd_inline_constant(uint64_t bits, sw_amd_type type);

/* The bits that an inline constant or SW_AMD_LITERAL stands for, zero-extended from the type's width. */
uint64_t sw_amd_constant_value(unsigned code, uint32_t literal, sw_amd_type type);

/* s_trap's immediate. HSA's trap handler reads the low byte, and aborts on 2; the rest is Seawall's own mark.
 */
enum { SW_AMD_TRAP_ABORT = 2, SW_AMD_TRAP_OUT_OF_STACK = 0x100 | SW_AMD_TRAP_ABORT };

/* s_waitcnt's immediate. A count at its maximum does not wait; lgkm's is the target's max_lgkmcnt. */
typedef struct sw_amd_wait {
    uint8_t vm, exp, lgkm;
} sw_amd_wait;
enum { SW_AMD_MAX_VMCNT = 63, SW_AMD_MAX_VSCNT = 63, SW_AMD_MAX_EXPCNT = 7, SW_AMD_MAX_LGKMCNT = 15 };

static inline int32_t sw_amd_pack_wait(const sw_amd_target *target, sw_amd_wait wait)
{
    int32_t lgkm = SW_MIN(wait.lgkm, target->max_lgkmcnt);
    if (target->generation == SW_AMD_GFX11)
        return wait.exp | lgkm << 4 | wait.vm << 10;
    return (wait.vm & 15) | wait.exp << 4 | lgkm << 8 | (wait.vm >> 4) << 14;
}

static inline sw_amd_wait sw_amd_unpack_wait(const sw_amd_target *target, int32_t immediate)
{
    if (target->generation == SW_AMD_GFX11)
        return (sw_amd_wait){immediate >> 10 & 63, immediate & 7, immediate >> 4 & 63};
    return (sw_amd_wait){(uint8_t)((immediate & 15) | (immediate >> 14 & 3) << 4), immediate >> 4 & 7,
                         (uint8_t)(immediate >> 8 & target->max_lgkmcnt)};
}

/* s_waitcnt_depctr's immediate has a field for each of these, and waits for those that are zero. */
enum {
    SW_AMD_DEPCTR_SA_SDST = 0x0001, /* scalar instructions' writes to SGPRs */
    SW_AMD_DEPCTR_VA_VCC = 0x0002,  /* vector instructions' writes to VCC */
    SW_AMD_DEPCTR_VM_VSRC = 0x001c, /* memory instructions' reads of their sources */
    SW_AMD_DEPCTR_VA_SDST = 0x0e00, /* vector instructions' writes to SGPRs */
    SW_AMD_DEPCTR_VA_VDST = 0xf000  /* vector instructions' writes to VGPRs */
};

/* What s_delay_alu waits for. The first two are so many instructions of their kind back, from 1. */
enum {
    SW_AMD_DELAY_VALU = 0,  /* plus 1 to 4 */
    SW_AMD_DELAY_TRANS = 4, /* plus 1 to 3 */
    SW_AMD_DELAY_SALU = 8   /* plus 1 to 3 cycles */
};

/* `first` holds for the next instruction, and `second` for the one that comes `skip`, 0 to 5, after that. */
static inline int32_t sw_amd_pack_delay(unsigned first, unsigned skip, unsigned second)
{
    return (int32_t)(first | skip << 4 | second << 7);
}

/* The offsets that a memory opcode's immediate can hold, both ends included. Errata are not counted. */
typedef struct sw_amd_offset_range {
    int32_t least, most;
} sw_amd_offset_range;
sw_amd_offset_range sw_amd_offsets_of(const sw_amd_target *target, sw_amd_opcode opcode);

/* How many different scalar registers and literals a vector instruction may read. */
unsigned sw_amd_constant_bus_limit(const sw_amd_target *target, sw_amd_opcode opcode);

/* Dual issue, on GFX11 in wave32. Makes one SW_V_DUAL of two SW_AMD_PLAIN instructions, in whichever order
 * the encoding allows, or returns false. Both read their sources before either writes: that they do not
 * depend on each other is the caller's to know. Only sw_amd_split_dual shows all that a pair reads. */
bool sw_amd_make_dual(const sw_amd_target *target, const sw_amd_inst *a, const sw_amd_inst *b,
                      sw_amd_inst *dual);
void sw_amd_split_dual(const sw_amd_inst *dual, sw_amd_inst halves[2]);

/* NULL if the instruction can be encoded as it stands, or else the rule that it breaks. */
const char *sw_amd_check(const sw_amd_target *target, const sw_amd_inst *inst);

/* Rewrites the instruction in its shortest form: it makes literals inline, exchanges sources, and turns to
 * opcodes such as s_movk_i32 or v_fmac_f32. SDWA and DPP stay as they are; PLAIN and E64 both mean "choose".
 * Returns what sw_amd_check says of the result. */
const char *sw_amd_choose_encoding(const sw_amd_target *target, sw_amd_inst *inst);

/* Exchanges sources 0 and 1 with their modifiers. False, and no change, if no opcode allows it. */
bool sw_amd_swap_sources(sw_amd_inst *inst);

enum { SW_AMD_MAX_WORDS = 3 };

/* Both give the number of dwords. The instruction must pass sw_amd_check. */
unsigned sw_amd_size(const sw_amd_inst *inst);
unsigned sw_amd_encode(const sw_amd_target *target, const sw_amd_inst *inst,
                       uint32_t words[SW_AMD_MAX_WORDS]);

typedef struct sw_amd_decoded {
    unsigned size;       /* in bytes; 0 when there is a problem */
    sw_status status;    /* SW_UNSUPPORTED for what only graphics uses, SW_INVALID_INPUT for no instruction */
    const char *problem; /* a phrase such as "an image instruction", or NULL */
} sw_amd_decoded;

/* Takes any bytes. What it accepts passes sw_amd_check. */
sw_amd_decoded sw_amd_decode(const sw_amd_target *target, const uint8_t *bytes, size_t size,
                             sw_amd_inst *inst);

/* Assembly text in LLVM's syntax, without a newline. It allocates nothing, so any thread may call it. */
typedef struct sw_amd_text {
    char text[224];
} sw_amd_text;
sw_amd_text sw_amd_text_of(const sw_amd_target *target, const sw_amd_inst *inst);

#endif
