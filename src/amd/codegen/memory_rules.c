/* memory_rules.c - the offsets, sizes and alignments of GFX9's memory instructions under HSA. */
#include "amd/codegen/memory_rules.h"

#define GLOBAL_RULES                                                                                   \
    {                                                                                                  \
        .least_offset = -4096, .greatest_offset = 4095, .takes_lane_offset = true, .widest_merge = 16, \
        .alignments = {                                                                                \
            [1] = 1,                                                                                   \
            [2] = 1,                                                                                   \
            [4] = 1,                                                                                   \
            [8] = 1,                                                                                   \
            [12] = 1,                                                                                  \
            [16] = 1                                                                                   \
        }                                                                                              \
    }

/* Scratch is interleaved by dword, so nothing may straddle two. A flat access may turn out to be there. */
#define DWORD_ALIGNMENTS                                       \
    {                                                          \
        [1] = 1, [2] = 2, [4] = 4, [8] = 4, [12] = 4, [16] = 4 \
    }

const sw_memory_rules sw_gfx9_memory_rules = {
    .spaces =
        {
            /* The aperture is chosen before the offset is added. */
            [SW_SPACE_GENERIC] = {.greatest_offset = 4095,
                                  .checks_base = true,
                                  .widest_merge = 16,
                                  .alignments = DWORD_ALIGNMENTS},
            [SW_SPACE_GLOBAL] = GLOBAL_RULES,
            [SW_SPACE_CONSTANT] = GLOBAL_RULES,
            /* Pairs of dwords and of quadwords have instructions of their own; three dwords have not. */
            [SW_SPACE_WORKGROUP] = {.greatest_offset = 65535,
                                    .pair_reach = 248,
                                    .widest_merge = 16,
                                    .alignments = {[1] = 1, [2] = 1, [4] = 1, [8] = 4, [12] = 16, [16] = 8}},
            [SW_SPACE_PRIVATE] = {.greatest_offset = 4095,
                                  .checks_base = true,
                                  .alignments = DWORD_ALIGNMENTS},
        },
    .uniform_loads = {.greatest_offset = (1 << 20) - 1, .widest_merge = SW_WIDEST_UNIFORM_LOAD},
};
