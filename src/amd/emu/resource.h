/* resource.h - buffer resources: where an index and an offset lead, and whether they are in range. */
#ifndef SW_AMD_EMU_RESOURCE_H
#define SW_AMD_EMU_RESOURCE_H

#include "amd/emu/wave.h"

/* The first four are RDNA's OOB_SELECT. */
typedef enum sw_emu_bounds {
    SW_EMU_BY_INDEX_AND_STRIDE,
    SW_EMU_BY_INDEX,
    SW_EMU_IF_NOT_EMPTY,
    SW_EMU_BY_BYTES,
    SW_EMU_AS_GFX9
} sw_emu_bounds;

typedef struct sw_emu_resource {
    uint64_t base;
    uint32_t stride, records, row_shift;
    sw_emu_bounds bounds;
    bool is_swizzled, has_wide_elements, adds_lane, is_bound;
} sw_emu_resource;

typedef struct sw_emu_buffer_places {
    bool is_indexed;
    uint32_t lanes, scalar_offset;
    uint32_t indices[SW_EMU_LANES], offsets[SW_EMU_LANES];
} sw_emu_buffer_places;

sw_emu_resource sw_emu_resource_in(const sw_emu_wave *wave, unsigned code);

/* What the runtime gives a kernel for its private memory: swizzled, with the lane as the index. */
void sw_emu_set_scratch_resource(sw_emu_wave *wave, unsigned code);

void sw_emu_find_buffer_places(sw_emu_buffer_places *restrict places, const sw_emu_wave *wave,
                               const sw_emu_step *step, const sw_emu_resource *buffer);

/* In both, `added` goes onto every offset. */
void sw_emu_buffer_addresses(uint64_t *restrict addresses, const sw_emu_resource *buffer,
                             const sw_emu_buffer_places *places, uint32_t added);
uint64_t sw_emu_lanes_in_range(const sw_emu_resource *buffer, const sw_emu_buffer_places *places,
                               uint32_t added, unsigned size);

#endif
