/* resource.c - sections 8.1.5 and 8.1.8 of the Vega and RDNA2 manuals, and 9.4 and 9.6 of RDNA3's. */
#include "amd/emu/resource.h"

sw_emu_resource sw_emu_resource_in(const sw_emu_wave *wave, unsigned code)
{
    const uint32_t *words = &wave->scalars[code];
    sw_amd_generation generation = wave->core->program->target->generation;
    uint32_t format = generation == SW_AMD_GFX9    ? words[3] >> 15 & 15
                      : generation == SW_AMD_GFX10 ? words[3] >> 12 & 127
                                                   : words[3] >> 12 & 63;
    bool adds_lane = words[3] >> 23 & 1;
    return (sw_emu_resource){.base = sw_emu_pair(wave, code) & sw_low_mask(48),
                             .stride = (words[1] >> 16 & 0x3fff) |
                                       (adds_lane && generation == SW_AMD_GFX9 ? format << 14 : 0),
                             .records = words[2],
                             .row_shift = 3 + (words[3] >> 21 & 3),
                             .bounds = generation == SW_AMD_GFX9 ? SW_EMU_AS_GFX9 : words[3] >> 28 & 3,
                             .is_swizzled = words[1] >> (generation == SW_AMD_GFX11 ? 30 : 31),
                             .has_wide_elements = generation == SW_AMD_GFX11 && words[1] >> 31,
                             .adds_lane = adds_lane,
                             .is_bound = adds_lane || format != 0};
}

void sw_emu_set_scratch_resource(sw_emu_wave *wave, unsigned code)
{
    const uint32_t channels = 0xfac, adds_lane = 1 << 23, row = (wave->lanes == 32 ? 2 : 3) << 21;
    const uint32_t rdna_fields = 20 << 12 | 1 << 24 | SW_EMU_IF_NOT_EMPTY << 28; /* 32_UINT, level 1 */
    sw_emu_set_pair(wave, code, SW_SCRATCH_WINDOW | UINT64_C(1) << 63);
    wave->scalars[code + 2] = UINT32_MAX;
    wave->scalars[code + 3] =
        channels | adds_lane | row | (sw_amd_is_rdna(wave->core->program->target) ? rdna_fields : 0);
}

/* The elements of a swizzled buffer are dwords. */
void sw_emu_buffer_addresses(uint64_t *restrict addresses, const sw_emu_resource *buffer,
                             const sw_emu_buffer_places *places, uint32_t added)
{
    uint64_t base = buffer->base + places->scalar_offset;
    uint32_t in_row = (uint32_t)sw_low_mask(buffer->row_shift);
    if (!buffer->is_swizzled) {
        SW_EMU_EVERY_LANE (lane)
            addresses[lane] =
                base + (uint64_t)places->indices[lane] * buffer->stride + (places->offsets[lane] + added);
        return;
    }
    SW_EMU_EVERY_LANE (lane) {
        uint32_t index = places->indices[lane], offset = places->offsets[lane] + added;
        uint64_t row = (uint64_t)(index >> buffer->row_shift) * buffer->stride + (offset & ~3U);
        addresses[lane] = base + (row << buffer->row_shift) + (4 * (index & in_row) + offset % 4);
    }
}

/* An index, and the offset of an access's first byte, must be below these. */
typedef struct limits {
    int64_t index, offset;
} limits;

static limits limits_of(const sw_emu_resource *buffer, const sw_emu_buffer_places *places, unsigned size)
{
    const int64_t any = INT64_MAX, records = buffer->records;
    int64_t last = (int64_t)size - 1;
    limits structured = {records, buffer->stride - last};
    switch (buffer->bounds) {
    case SW_EMU_BY_INDEX_AND_STRIDE: return structured;
    case SW_EMU_BY_INDEX: return (limits){records, any};
    case SW_EMU_IF_NOT_EMPTY: return (limits){any, records ? any : 0};
    case SW_EMU_BY_BYTES:
        return buffer->is_swizzled && buffer->stride ? structured
                                                     : (limits){any, records - places->scalar_offset - last};
    default:
        if (buffer->adds_lane && !places->is_indexed)
            return (limits){any, any};
        return places->is_indexed && buffer->stride ? (limits){records, any} : (limits){any, records};
    }
}

uint64_t sw_emu_lanes_in_range(const sw_emu_resource *buffer, const sw_emu_buffer_places *places,
                               uint32_t added, unsigned size)
{
    limits limit = limits_of(buffer, places, size);
    if (!buffer->is_bound)
        return 0;
    if (limit.index == INT64_MAX && limit.offset == INT64_MAX)
        return SW_EMU_ALL_LANES;
    uint64_t lanes = 0;
    SW_EMU_EVERY_LANE (lane)
        lanes |= (uint64_t)(places->indices[lane] < limit.index &&
                            (int64_t)places->offsets[lane] + added < limit.offset)
                 << lane;
    return lanes;
}
