/* left_out.c - the opcodes that processors have and opcodes.def has not, so that they are refused by name
 * rather than called illegal. Formats that are left out whole are in decode.c. */
#include "amd/isa/layout.h"

enum { VEGA = 1 << SW_AMD_GFX9, RDNA2 = 1 << SW_AMD_GFX10, RDNA3 = 1 << SW_AMD_GFX11 };

/* clang-format off */
static const struct { uint8_t generations, format; uint16_t first, last; char what[42]; } rows[] = {
    {RDNA2,         SW_AMD_SOPK,    27,  28, "a subvector loop"},
    {RDNA3,         SW_AMD_SOPK,    22,  23, "a subvector loop"},
    {VEGA | RDNA2,  SW_AMD_SOPP,    30,  30, "s_endpgm_ordered_ps_done"},
    {RDNA3,         SW_AMD_SOPP,    11,  11, "s_wait_event"},
    {VEGA | RDNA2,  SW_AMD_SMEM,    38,  39, "s_atc_probe"},
    {RDNA3,         SW_AMD_SMEM,    34,  35, "s_atc_probe"},
    {VEGA,          SW_AMD_VOP1,    55,  55, "v_screen_partition_4se_b32"},
    {VEGA,          SW_AMD_VOP3,   624, 631, "an interpolation instruction"},
    {RDNA2,         SW_AMD_VOP3,   512, 514, "an interpolation instruction"},
    {RDNA2,         SW_AMD_VOP3,   834, 835, "an interpolation instruction"},
    {RDNA2,         SW_AMD_VOP3,   858, 858, "an interpolation instruction"},
    {VEGA,          SW_AMD_DS,     152, 157, "a global wave sync instruction"},
    {RDNA2 | RDNA3, SW_AMD_DS,      24,  29, "a global wave sync instruction"},
    {VEGA,          SW_AMD_DS,     191, 191, "ds_ordered_count"},
    {RDNA2 | RDNA3, SW_AMD_DS,      63,  63, "ds_ordered_count"},
    {RDNA3,         SW_AMD_DS,     173, 173, "a ray-tracing instruction"},
    {RDNA2,         SW_AMD_GLOBAL,  22,  23, "a global addtid access"},
    {RDNA3,         SW_AMD_GLOBAL,  40,  41, "a global addtid access"},
    {VEGA,          SW_AMD_MUBUF,   61,  61, "a buffer store from workgroup memory"},
    {RDNA3,         SW_AMD_MUBUF,   45,  50, "a buffer load into workgroup memory"},
};
/* clang-format on */

const char *sw_amd_left_out(const sw_amd_target *target, sw_amd_format format, unsigned number)
{
    for (size_t i = 0; i < SW_COUNT_OF(rows); i++)
        if (rows[i].generations >> target->generation & 1 && rows[i].format == format &&
            number >= rows[i].first && number <= rows[i].last)
            return rows[i].what;
    return NULL;
}
