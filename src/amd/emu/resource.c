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

void sw_emu_find_buffer_places(sw_emu_buffer_places *restrict places, const sw_emu_wave *wave,
                               const sw_emu_step *step, const sw_emu_resource *buffer)
{
    const sw_amd_inst *inst = &step->inst;
    places->lanes = wave->lanes;
    places->scalar_offset = (uint32_t)sw_emu_scalar_source(wave, step, 3);
    places->is_indexed = inst->flags & SW_AMD_IDXEN;
    const uint32_t *indices =
        sw_emu_vector_or_zeros(wave, places->is_indexed ? inst->sources[0] : SW_AMD_NONE);
    const uint32_t *offsets = sw_emu_vector_or_zeros(
        wave, inst->flags & SW_AMD_OFFEN ? inst->sources[0] + places->is_indexed : SW_AMD_NONE);
    uint32_t lane_bits = buffer->adds_lane ? UINT32_MAX : 0, immediate = (uint32_t)inst->immediate;
    for (uint32_t lane = 0; lane < SW_EMU_LANES; lane++) {
        places->indices[lane] = indices[lane] + (lane & lane_bits);
        places->offsets[lane] = offsets[lane] + immediate;
    }
}

/* The elements of a swizzled buffer are dwords. */
void sw_emu_buffer_addresses(uint64_t *restrict addresses, const sw_emu_resource *buffer,
                             const sw_emu_buffer_places *places, uint32_t added)
{
    uint64_t base = buffer->base + places->scalar_offset;
    uint32_t in_row = (uint32_t)sw_low_mask(buffer->row_shift);
    if (!buffer->is_swizzled) {
        SW_EMU_EVERY_LANE (lane, places->lanes)
            addresses[lane] =
                base + (uint64_t)places->indices[lane] * buffer->stride + (places->offsets[lane] + added);
        return;
    }
    uint32_t shift = buffer->row_shift, stride = buffer->stride;
    SW_EMU_EVERY_LANE (lane, places->lanes) {
        uint32_t offset = places->offsets[lane] + added;
        addresses[lane] =
            base + ((uint64_t)(offset & ~3U) << shift) + (4 * (places->indices[lane] & in_row) + offset % 4);
    }
    SW_EMU_EVERY_LANE (lane, stride ? places->lanes : 0) /* scratch has none */
        addresses[lane] += (uint64_t)(places->indices[lane] >> shift) * stride << shift;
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
    SW_EMU_EVERY_LANE (lane, places->lanes)
        lanes |= (uint64_t)(places->indices[lane] < limit.index &&
                            (int64_t)places->offsets[lane] + added < limit.offset)
                 << lane;
    return lanes;
}
