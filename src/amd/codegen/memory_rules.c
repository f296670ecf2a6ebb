/* memory_rules.c - the offsets, sizes and alignments of AMD's memory instructions under HSA. */
#include "amd/codegen/memory_rules.h"

/* clang-format off */
#define GLOBAL_RULES(reach)                                                                                 \
    {.least_offset = -(reach), .greatest_offset = (reach) - 1, .takes_lane_offset = true, .widest_merge = 16, \
     .alignments = {[1] = 1, [2] = 1, [4] = 1, [8] = 1, [12] = 1, [16] = 1}}

/* Scratch is interleaved by dword, so nothing may straddle two. A flat access may turn out to be there, and
 * its aperture is chosen before the offset is added. No scratch offset is negative, which GFX9 gets wrong. */
#define DWORD_RULES(reach)                                                                                  \
    {.greatest_offset = (reach) - 1, .checks_base = true, .widest_merge = 16,                               \
     .alignments = {[1] = 1, [2] = 2, [4] = 4, [8] = 4, [12] = 4, [16] = 4}}

/* Pairs of dwords and of quadwords have instructions of their own; three dwords have not. */
#define WORKGROUP_RULES                                                                                     \
    {.greatest_offset = 65535, .pair_reach = 248, .widest_merge = 16,                                       \
     .alignments = {[1] = 1, [2] = 1, [4] = 1, [8] = 4, [12] = 16, [16] = 8}}

#define RULES(reach)                                                                                        \
    {.spaces = {[SW_SPACE_GENERIC] = DWORD_RULES(reach), [SW_SPACE_GLOBAL] = GLOBAL_RULES(reach),           \
                [SW_SPACE_CONSTANT] = GLOBAL_RULES(reach), [SW_SPACE_WORKGROUP] = WORKGROUP_RULES,          \
                [SW_SPACE_PRIVATE] = DWORD_RULES(reach)},                                                   \
     .uniform_loads = {.greatest_offset = (1 << 20) - 1, .widest_merge = SW_WIDEST_UNIFORM_LOAD}}
/* clang-format on */

const sw_memory_rules *sw_amd_memory_rules(const sw_amd_target *target)
{
    static const sw_memory_rules usual = RULES(4096), gfx10 = RULES(2048);
    return target->generation == SW_AMD_GFX10 ? &gfx10 : &usual;
}
