/* table.c - what is made from opcodes.def: the rows, and the way back from an opcode field.
 *
 * None of it holds a pointer or is built at run time, so a process pays only for the pages it touches. */
#include "amd/isa/layout.h"

/* The table's short spellings. */
#define READS_SCC SW_AMD_READS_SCC
#define WRITES_SCC SW_AMD_WRITES_SCC
#define READS_EXEC SW_AMD_READS_EXEC
#define WRITES_EXEC SW_AMD_WRITES_EXEC
#define READS_M0 SW_AMD_READS_M0
#define WRITES_M0 SW_AMD_WRITES_M0
#define READS_VCC SW_AMD_READS_VCC
#define TIED SW_AMD_TIED
#define EARLY SW_AMD_EARLY
#define ANY_LANE SW_AMD_ANY_LANE
#define BRANCH SW_AMD_BRANCH
#define ENDS SW_AMD_ENDS
#define EFFECT SW_AMD_EFFECT
#define LOADS SW_AMD_LOADS
#define STORES SW_AMD_STORES
#define ATOMIC SW_AMD_ATOMIC
#define LGKMCNT SW_AMD_LGKMCNT
#define BYTE SW_AMD_BYTE
#define SHORT SW_AMD_SHORT
#define SIGNED SW_AMD_SIGNED
#define HIGH SW_AMD_HIGH
#define PAIR SW_AMD_PAIR
#define STRIDE64 SW_AMD_STRIDE64
#define CLAMP SW_AMD_CLAMP
#define OMOD SW_AMD_OMOD
#define OP_SEL SW_AMD_OP_SEL
#define PLAIN_ONLY SW_AMD_PLAIN_ONLY
#define TRANS SW_AMD_TRANS
#define WMMA SW_AMD_WMMA
#define NO SW_AMD_NO_NUMBER
enum { SW_NONE = SW_AMD_NO_OPCODE, SW_SAME = SW_AMD_OPCODE_COUNT };

#define TWO_TYPES(...) FIRST_TWO(__VA_ARGS__, NONE, NONE)
#define FIRST_TWO(a, b, ...)             \
    {                                    \
        SW_AMD_TYPE_##a, SW_AMD_TYPE_##b \
    }
#define FOUR_TYPES(...) FIRST_FOUR(__VA_ARGS__, NONE, NONE, NONE, NONE)
#define FIRST_FOUR(a, b, c, d, ...)                                        \
    {                                                                      \
        SW_AMD_TYPE_##a, SW_AMD_TYPE_##b, SW_AMD_TYPE_##c, SW_AMD_TYPE_##d \
    }

#define FORMAT_TRAITS(format, traits)                                                                 \
    (((format) >= SW_AMD_VOP2 && !((traits)&ANY_LANE)) * READS_EXEC |                                 \
     ((format) >= SW_AMD_FLAT) * SW_AMD_VMCNT |                                                       \
     ((format) == SW_AMD_SMEM || (format) == SW_AMD_DS || (format) == SW_AMD_FLAT) * SW_AMD_LGKMCNT | \
     ((format) == SW_AMD_VOP3P) * OP_SEL)
#define SWAPPED(self, other) ((int)(other) == SW_SAME ? (int)(self) : (int)(other))

const sw_amd_info sw_amd_table[SW_AMD_OPCODE_COUNT] = {
    {0},
#define OP(name, format, gfx900, gfx906, gfx1030, gfx1100, destinations, sources, traits, swapped) \
    {(traits) | FORMAT_TRAITS(SW_AMD_##format, traits),                                            \
     {gfx900, gfx906, gfx1030, gfx1100},                                                           \
     SWAPPED(SW_##name, SW_##swapped),                                                             \
     SW_AMD_##format,                                                                              \
     TWO_TYPES destinations,                                                                       \
     FOUR_TYPES sources},
#include "amd/isa/opcodes.def"
};

/* Each format has 256 places. VOP3's numbers come after those, and then a place for each absent opcode, as an
 * initialiser must name one. */
enum { LONG_NUMBERS = 256 * SW_AMD_MUBUF, ABSENT_NUMBERS = LONG_NUMBERS + 1024 };
#define PLACE(format, number) ((number) > 255 ? LONG_NUMBERS + (number) : 256 * (format) + (number))
#define ENTRY(name, format, number) \
    [(number) == NO ? ABSENT_NUMBERS + (name) : PLACE(format, number)] = (name),

static const uint16_t opcodes_by_number[SW_AMD_COLUMN_COUNT][ABSENT_NUMBERS + SW_AMD_OPCODE_COUNT] = {
#define OP(name, format, gfx900, gfx906, gfx1030, gfx1100, ...)                     \
    [SW_AMD_GFX900] ENTRY(SW_##name, SW_AMD_##format, gfx900)[SW_AMD_GFX906] ENTRY( \
        SW_##name, SW_AMD_##format,                                                 \
        gfx906)[SW_AMD_GFX1030] ENTRY(SW_##name, SW_AMD_##format,                   \
                                      gfx1030)[SW_AMD_GFX1100] ENTRY(SW_##name, SW_AMD_##format, gfx1100)
#include "amd/isa/opcodes.def"
};

sw_amd_opcode sw_amd_find_opcode(const sw_amd_target *target, sw_amd_format format, unsigned number)
{
    if (number >= (format == SW_AMD_VOP3 ? 1024 : 256))
        return SW_AMD_NO_OPCODE;
    return opcodes_by_number[target->column][PLACE(format, number)];
}

/* clang-format off */
const sw_amd_layout sw_amd_layouts[SW_AMD_GENERATION_COUNT] = {
    {.smem_tag = 0x30, .vop3_tag = 0x34, .export_tag = 0x31, .interpolation_tag = 0x35, .first_vop1 = 0x140,
     .ds_opcode = 17, .flat_segment = 14, .texture_fail = 55, .flat_offset_bits = 13,
     .smem = {.glc = 16}, .flat = {.glc = 16, .slc = 17, .lds = 13},
     .mubuf = {.glc = 14, .slc = 17, .lds = 16, .offen = 12, .idxen = 13}},
    {.smem_tag = 0x3d, .vop3_tag = 0x35, .export_tag = 0x3e, .interpolation_tag = 0x32, .first_vop1 = 0x180,
     .ds_opcode = 18, .flat_segment = 14, .texture_fail = 55, .flat_offset_bits = 12,
     .smem = {.glc = 16, .dlc = 14}, .flat = {.glc = 16, .slc = 17, .dlc = 12, .lds = 13},
     .mubuf = {.glc = 14, .slc = 54, .dlc = 15, .lds = 16, .offen = 12, .idxen = 13}},
    {.smem_tag = 0x3d, .vop3_tag = 0x35, .export_tag = 0x3e, .interpolation_tag = 0x33, .first_vop1 = 0x180,
     .ds_opcode = 18, .flat_segment = 16, .texture_fail = 53, .flat_offset_bits = 13,
     .smem = {.glc = 14, .dlc = 13}, .flat = {.glc = 14, .slc = 15, .dlc = 13},
     .mubuf = {.glc = 14, .slc = 12, .dlc = 13, .offen = 54, .idxen = 55}},
};
/* clang-format on */

unsigned sw_amd_float_sources(sw_amd_opcode opcode)
{
    if (opcode == SW_V_CNDMASK_B32 || opcode == SW_V_CNDMASK_B16)
        return 3;
    unsigned sources = 0;
    for (unsigned slot = 0; slot < 3; slot++) {
        sw_amd_type type = sw_amd_table[opcode].sources[slot];
        if (type == SW_AMD_TYPE_F16 || type == SW_AMD_TYPE_PK_F16 || type == SW_AMD_TYPE_F32 ||
            type == SW_AMD_TYPE_F64)
            sources |= 1u << slot;
    }
    return sources;
}
