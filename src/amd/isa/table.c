/* table.c - what is made from opcodes.def: the rows, the names, and the way back from an opcode field.
 *
 * None of it holds a pointer or is built at run time, so a process pays only for the pages it touches. */
#include "amd/isa/isa.h"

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
#define OP(name, format, gfx9, destinations, sources, traits, swapped) \
    {(traits) | FORMAT_TRAITS(SW_AMD_##format, traits),                \
     {gfx9},                                                           \
     SWAPPED(SW_##name, SW_##swapped),                                 \
     SW_AMD_##format,                                                  \
     TWO_TYPES destinations,                                           \
     FOUR_TYPES sources},
#include "amd/isa/opcodes.def"
};

/* The names lie end to end as the members of one struct, so that offsetof can index them. */
static const struct names {
    char invalid[sizeof "INVALID"];
#define OP(name, ...) char of_##name[sizeof #name];
#include "amd/isa/opcodes.def"
} names = {
    "INVALID",
#define OP(name, ...) #name,
#include "amd/isa/opcodes.def"
};

static const uint16_t name_offsets[SW_AMD_OPCODE_COUNT] = {
    0,
#define OP(name, ...) offsetof(struct names, of_##name),
#include "amd/isa/opcodes.def"
};

sw_amd_name sw_amd_name_of(sw_amd_opcode opcode)
{
    sw_amd_name name = {{0}};
    const char *upper = (const char *)&names + name_offsets[opcode];
    for (size_t i = 0; upper[i]; i++)
        name.text[i] = (char)(upper[i] >= 'A' && upper[i] <= 'Z' ? upper[i] - 'A' + 'a' : upper[i]);
    return name;
}

/* No format has more than 256 opcodes, nor two whose numbers agree in the low eight bits. */
static const uint16_t opcodes_by_number[SW_AMD_GENERATION_COUNT][SW_AMD_MUBUF + 1][256] = {
#define OP(name, format, gfx9, ...) [SW_AMD_GFX9][SW_AMD_##format][(gfx9) % 256] = SW_##name,
#include "amd/isa/opcodes.def"
};

sw_amd_opcode sw_amd_find_opcode(const sw_amd_target *target, sw_amd_format format, unsigned number)
{
    sw_amd_opcode opcode = opcodes_by_number[target->generation][format][number % 256];
    return sw_amd_table[opcode].numbers[target->generation] == number ? opcode : SW_AMD_NO_OPCODE;
}

unsigned sw_amd_float_sources(sw_amd_opcode opcode)
{
    if (opcode == SW_V_CNDMASK_B32)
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

sw_amd_inst sw_amd_blank(sw_amd_opcode opcode)
{
    const sw_amd_info *info = &sw_amd_table[opcode];
    sw_amd_inst inst = {.opcode = (uint16_t)opcode,
                        .destinations = {SW_AMD_NONE, SW_AMD_NONE},
                        .sources = {SW_AMD_NONE, SW_AMD_NONE, SW_AMD_NONE, SW_AMD_NONE}};
    if (info->sources[0] == SW_AMD_TYPE_PK_B16 || info->sources[0] == SW_AMD_TYPE_PK_F16)
        inst.op_sel_hi = info->sources[2] ? 7 : 3;
    return inst;
}
