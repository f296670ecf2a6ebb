/* names.c - mnemonics: the table's own, and how later generations spell them. */
#include <stdio.h>

#include "amd/isa/isa.h"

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

/* Each is applied in turn, to the first place where it matches. */
typedef struct respelling {
    char from[20], to[20];
} respelling;

/* clang-format off */
static const respelling since_gfx10[] = {
    {"v_add_u", "v_add_nc_u"}, {"v_sub_u", "v_sub_nc_u"}, {"v_subrev_u", "v_subrev_nc_u"},
    {"v_add_i", "v_add_nc_i"}, {"v_sub_i", "v_sub_nc_i"},
    {"addc_co", "add_co_ci"}, {"subb_co", "sub_co_ci"}, {"subbrev_co", "subrev_co_ci"},
};

static const respelling gfx11_arithmetic[] = {
    {"andn1", "and_not0"}, {"andn2", "and_not1"}, {"orn1", "or_not0"}, {"orn2", "or_not1"},
    {"ff1", "ctz"}, {"flbit_i32_b", "clz_i32_u"}, {"flbit", "cls"},
    {"ffbh_u32", "clz_i32_u32"}, {"ffbl", "ctz_i32"}, {"ffbh", "cls"},
    {"rpi", "nearest"}, {"flr", "floor"}, {"legacy", "dx9_zero"}, {"_tru_", "_t_"},
    {"pkrtz", "pk_rtz"}, {"pknorm", "pk_norm"}, {"dot2c", "dot2acc"},
    {"inst_prefetch", "set_inst_prefetch_"}, {"prefetch_", "prefetch_distance"},
};

static const respelling gfx11_memory[] = {
    {"2st64", "2_stride64"}, {"read2", "read_2addr"}, {"write2", "write_2addr"}, {"xchg2", "xchg_2addr"},
    {"read", "load"}, {"write", "store"}, {"wrxchg", "storexchg"}, {"cmpst", "cmpstore"},
    {"dword_addtid", "addtid_b32"}, {"dwordx16", "b512"}, {"dwordx8", "b256"}, {"dwordx4", "b128"},
    {"dwordx3", "b96"}, {"dwordx2", "b64"}, {"dword", "b32"},
    {"format_d16_hi", "d16_hi_format"}, {"format_d16", "d16_format"},
    {"ubyte_d16_hi", "d16_hi_u8"}, {"sbyte_d16_hi", "d16_hi_i8"}, {"byte_d16_hi", "d16_hi_b8"},
    {"short_d16_hi", "d16_hi_b16"}, {"ubyte_d16", "d16_u8"}, {"sbyte_d16", "d16_i8"}, {"short_d16", "d16_b16"},
    {"ubyte", "u8"}, {"sbyte", "i8"}, {"byte", "b8"}, {"ushort", "u16"}, {"sshort", "i16"}, {"short", "b16"},
};

static const respelling gfx11_atomics[] = {
    {"_swap", "_swap_b32"}, {"_cmpswap", "_cmpswap_b32"}, {"fcmpswap", "cmpswap_f32"},
    {"add", "add_u32"}, {"u32_f32", "f32"}, {"sub", "sub_u32"}, {"inc", "inc_u32"}, {"dec", "dec_u32"},
    {"smin", "min_i32"}, {"umin", "min_u32"}, {"fmin", "min_f32"},
    {"smax", "max_i32"}, {"umax", "max_u32"}, {"fmax", "max_f32"},
    {"and", "and_b32"}, {"or", "or_b32"}, {"32_x2", "64"},
};
/* clang-format on */

static sw_amd_name respell(sw_amd_name name, const respelling *rules, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!strstr(name.text, rules[i].from))
            continue;
        sw_amd_name old = name;
        const char *found = strstr(old.text, rules[i].from);
        snprintf(name.text, sizeof name.text, "%.*s%.19s%s", (int)(found - old.text), old.text, rules[i].to,
                 found + strlen(rules[i].from));
    }
    return name;
}

#define RESPELL(name, rules) respell(name, rules, SW_COUNT_OF(rules))

sw_amd_name sw_amd_mnemonic(const sw_amd_target *target, sw_amd_opcode opcode)
{
    const sw_amd_info *info = &sw_amd_table[opcode];
    sw_amd_name name = sw_amd_name_of(opcode);
    if (sw_amd_is_rdna(target))
        name = RESPELL(name, since_gfx10);
    if (target->generation < SW_AMD_GFX11)
        return name;
    if (sw_amd_is_salu(info->format) || sw_amd_is_valu(info->format))
        return RESPELL(name, gfx11_arithmetic);
    bool is_atomic = sw_amd_is_vmem(info->format) && (info->traits & SW_AMD_ATOMIC) == SW_AMD_ATOMIC;
    return is_atomic ? RESPELL(name, gfx11_atomics) : RESPELL(name, gfx11_memory);
}
