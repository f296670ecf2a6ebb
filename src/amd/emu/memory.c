/* memory.c - finds where the host keeps each lane's bytes, faulting if nowhere, and then moves them. */
#include "amd/emu/memory.h"

#include "amd/emu/coherence.h"
#include "amd/emu/numbers.h"
#include "amd/emu/sanitize.h"

enum { WIDEST_ACCESS = 16 };

typedef struct places {
    uint8_t *of_lane[SW_EMU_LANES];
    uint8_t spare[SW_EMU_LANES][WIDEST_ACCESS];
} places;

static const char *verb(bool writing)
{
    return writing ? "write" : "read";
}

/* Finding the bytes */

static void grow_scratch(sw_emu_wave *wave, uint64_t end)
{
    sw_region *scratch = &wave->scratch;
    const uint8_t *garbage = wave->core->program->garbage;
    for (uint32_t row = sw_emu_row_bytes(wave); scratch->size < end; scratch->size += row)
        memcpy(scratch->host + scratch->size, garbage + scratch->size % SW_EMU_GARBAGE_BYTES, row);
}

static uint8_t *locate_scratch(sw_emu_wave *wave, uint64_t address, unsigned size, bool writing)
{
    const sw_emu_program *program = wave->core->program;
    sw_region *scratch = &wave->scratch;
    uint64_t offset = address - scratch->address;
    uint32_t row = sw_emu_row_bytes(wave);
    if (offset >= program->scratch_bytes || size > program->scratch_bytes - offset) {
        sw_fault_report(sw_emu_fault(wave),
                        "a %s of %u bytes at offset %lld is outside the %llu bytes of private memory",
                        verb(writing), size,
                        (long long)((int64_t)offset >> sw_trailing_zeros(row)) * 4 + (long long)(offset % 4),
                        (unsigned long long)program->scratch_bytes / wave->lanes);
        return NULL;
    }
    grow_scratch(wave, offset + size);
    return scratch->host + offset;
}

static uint8_t *locate_lds(sw_emu_wave *wave, uint64_t address, unsigned size, bool writing)
{
    const sw_region *lds = &wave->core->lds;
    if (address + size <= (writing ? lds->size : sw_align_up(lds->size, SW_READ_SLACK)))
        return lds->host + address;
    sw_fault_report(sw_emu_fault(wave),
                    "a %s of %u bytes at offset %llu is outside the %llu bytes of workgroup memory",
                    verb(writing), size, (unsigned long long)address, (unsigned long long)lds->size);
    return NULL;
}

/* Makes the region that holds the address the latest, if there is one. */
static void approach(sw_emu_core *core, uint64_t address)
{
    if (sw_region_bytes(core->latest_region, address, 1) || sw_emu_is_in_scratch_window(address))
        return;
    const sw_region *region = sw_memory_find(core->program->dispatch->memory, address);
    if (region)
        core->latest_region = region;
}

uint8_t *sw_emu_locate(sw_emu_wave *wave, uint64_t address, unsigned size, uint8_t *spare)
{
    const sw_memory *memory = wave->core->program->dispatch->memory;
    if (sw_emu_is_in_scratch_window(address))
        return locate_scratch(wave, address, size, !spare);
    approach(wave->core, address);
    uint8_t *bytes = sw_region_bytes(wave->core->latest_region, address, size);
    if (bytes && (spare || wave->core->latest_region->writable))
        return bytes;
    if (spare && sw_memory_read(memory, address, spare, size))
        return spare;
    sw_fault_stray(sw_emu_fault(wave), memory, address, size, !spare);
    return NULL;
}

/* The addresses at which an access of some size is known to be good. */
typedef struct window {
    uint64_t address, count;
    uint8_t *host;
} window;

static window window_near(const sw_emu_wave *wave, const sw_emu_request *request, uint64_t address,
                          bool writing)
{
    const sw_region *region =
        sw_emu_is_in_scratch_window(address) ? &wave->scratch : wave->core->latest_region;
    if (request->space == SW_SPACE_WORKGROUP)
        region = &wave->core->lds;
    else if (writing && !region->writable)
        return (window){0};
    return (window){region->address, region->size < request->size ? 0 : region->size - request->size + 1,
                    region->host};
}

static bool find_places(sw_emu_wave *wave, const sw_emu_request *request, bool writing, places *found)
{
    window known = {0};
    SW_EMU_EACH_LANE (lane, request->lanes) {
        uint64_t address = request->addresses[lane];
        if (address - known.address < known.count) {
            found->of_lane[lane] = known.host + (address - known.address);
            continue;
        }
        found->of_lane[lane] =
            request->space == SW_SPACE_WORKGROUP
                ? locate_lds(wave, address, request->size, writing)
                : sw_emu_locate(wave, address, request->size, writing ? NULL : found->spare[lane]);
        if (!found->of_lane[lane]) {
            sw_emu_fault(wave)->work_item = (uint32_t)lane;
            return false;
        }
        known = window_near(wave, request, address, writing);
    }
    return true;
}

/* A lane's private bytes are not side by side, so they pass through its spare room. */
static bool copy_private(sw_emu_wave *wave, const sw_emu_request *request, bool writing, places *found)
{
    uint64_t base = wave->scratch.address;
    SW_EMU_EACH_LANE (lane, request->lanes) {
        unsigned piece = (request->addresses[lane] | request->size) % 4 == 0 ? 4 : 1;
        for (unsigned done = 0; done < request->size; done += piece) {
            uint64_t address =
                base + sw_emu_private_offset(wave, (uint32_t)request->addresses[lane] + done, lane);
            uint8_t *place = locate_scratch(wave, address, piece, writing),
                    *spare = found->spare[lane] + done;
            if (!place) {
                sw_emu_fault(wave)->work_item = (uint32_t)lane;
                return false;
            }
            if (piece == 4)
                memcpy(writing ? place : spare, writing ? spare : place, 4);
            else
                *(writing ? place : spare) = *(writing ? spare : place);
        }
    }
    return true;
}

/* Moving them */

static void load_narrow(sw_emu_wave *wave, uint32_t traits, const sw_emu_request *request,
                        const places *found)
{
    uint32_t *result = sw_emu_vector(wave, request->result);
    unsigned shift = traits & SW_AMD_HIGH ? 16 : 0;
    uint32_t sign = traits & SW_AMD_SIGNED ? UINT32_C(1) << (8 * request->size - 1) : 0;
    uint32_t changed = traits & SW_AMD_TIED ? UINT32_C(0xffff) << shift : UINT32_MAX;
    uint32_t kept = wave->core->program->has_sram_ecc ? 0 : ~changed;
    SW_EMU_EACH_LANE (lane, request->lanes) {
        const uint8_t *place = found->of_lane[lane];
        uint32_t value = request->size == 1 ? place[0] : place[0] | (uint32_t)place[1] << 8;
        result[lane] = (result[lane] & kept) | (((value ^ sign) - sign) << shift & changed);
    }
}

static void load(sw_emu_wave *wave, uint32_t traits, const sw_emu_request *request, const places *found)
{
    if (request->size < 4)
        load_narrow(wave, traits, request, found);
    for (size_t i = 0; i < request->size / 4; i++) {
        uint32_t *result = sw_emu_vector(wave, request->result + (unsigned)i);
        SW_EMU_EACH_LANE (lane, request->lanes)
            memcpy(&result[lane], found->of_lane[lane] + 4 * i, 4);
    }
}

static void store(const sw_emu_wave *wave, uint32_t traits, const sw_emu_request *request,
                  const places *found)
{
    const uint32_t *data = sw_emu_vector(wave, request->data);
    size_t size = request->size, dwords = size / 4, shift = traits & SW_AMD_HIGH ? 16 : 0;
    SW_EMU_EACH_LANE (lane, request->lanes) {
        uint8_t *place = found->of_lane[lane];
        if (size == 1)
            *place = (uint8_t)(data[lane] >> shift);
        else if (size == 2)
            sw_store_little(place, data[lane] >> shift, 2);
        for (size_t i = 0; i < dwords; i++)
            memcpy(place + 4 * i, &data[i * SW_EMU_LANES + lane], 4);
    }
}

static uint64_t operand(const sw_emu_wave *wave, unsigned code, unsigned size, size_t lane)
{
    if (code == SW_AMD_NONE)
        return 0;
    const uint32_t *words = sw_emu_vector(wave, code);
    return words[lane] | (size == 8 ? (uint64_t)words[SW_EMU_LANES + lane] << 32 : 0);
}

bool sw_emu_check_atomic_alignment(sw_emu_wave *wave, uint64_t address, unsigned size)
{
    return (address & (size - 1)) == 0 ||
           sw_fault_report(sw_emu_fault(wave), "an atomic of %u bytes at 0x%llx is misaligned", size,
                           (unsigned long long)address);
}

static bool update(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request,
                   const places *found)
{
    const uint32_t keeps_denormals = 15 << SW_EMU_DENORMAL_SHIFT;
    sw_emu_update change = {.atomic = step->atomic,
                            .size = request->size,
                            .mode = request->space == SW_SPACE_GLOBAL ? keeps_denormals : wave->mode,
                            .is_shared = request->space == SW_SPACE_GLOBAL};
    SW_EMU_EACH_LANE (lane, request->lanes) {
        if (!sw_emu_check_atomic_alignment(wave, request->addresses[lane], request->size)) {
            sw_emu_fault(wave)->work_item = (uint32_t)lane;
            return false;
        }
        change.first = operand(wave, request->data, request->size, lane);
        change.second = operand(wave, request->second_data, request->size, lane);
        uint64_t old = sw_emu_apply_atomic(found->of_lane[lane], &change);
        for (unsigned i = 0; request->result != SW_AMD_NONE && i < request->size / 4; i++)
            sw_emu_vector(wave, request->result + i)[lane] = (uint32_t)(old >> 32 * i);
    }
    return true;
}

SW_LANE_INLINE void move_dword(uint8_t *place, uint32_t *word, bool writing)
{
    if (writing)
        memcpy(place, word, 4);
    else
        memcpy(word, place, 4);
}

SW_LANE_INLINE bool move_inside(window known, uint64_t address, uint32_t *words, size_t dwords, bool writing)
{
    uint64_t offset = address - known.address;
    if (offset >= known.count)
        return false;
#pragma GCC unroll 4
    for (size_t i = 0; i < dwords; i++)
        move_dword(known.host + offset + 4 * i, words + i * SW_EMU_LANES, writing);
    return true;
}

SW_LANE_INLINE bool move_lanes(sw_emu_wave *wave, const sw_emu_request *request, window known, size_t dwords,
                               bool writing)
{
    uint32_t *registers = sw_emu_vector(wave, writing ? request->data : request->result);
    if (request->lanes != wave->all_lanes) {
        SW_EMU_EACH_LANE (lane, request->lanes)
            if (!move_inside(known, request->addresses[lane], registers + lane, dwords, writing))
                return false;
        return true;
    }
    for (size_t first = 0, count = wave->lanes; first < count; first += 8)
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            if (!move_inside(known, request->addresses[first + i], registers + first + i, dwords, writing))
                return false;
    return true;
}

/* The common case: whole dwords, all in one region. If it gives up, the general way repeats what it did. */
SW_LANE_INLINE bool transfer_dwords(sw_emu_wave *wave, const sw_emu_request *request, bool writing)
{
    uint64_t first = request->addresses[sw_trailing_zeros(request->lanes)];
    if (request->space == SW_SPACE_GLOBAL)
        approach(wave->core, first);
    window known = window_near(wave, request, first, writing);
    switch (request->size) {
    case 4: return move_lanes(wave, request, known, 1, writing);
    case 8: return move_lanes(wave, request, known, 2, writing);
    case 16: return move_lanes(wave, request, known, 4, writing);
    default: return false;
    }
}

static void use_spare_room(places *found)
{
    for (size_t lane = 0; lane < SW_EMU_LANES; lane++)
        found->of_lane[lane] = found->spare[lane];
}

static void show_to_observer(const sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request)
{
    const sw_dispatch *dispatch = wave->core->program->dispatch;
    SW_EMU_EACH_LANE (lane, dispatch->observe_private ? request->lanes : 0) {
        sw_private_access access = {.work_item = wave->index * wave->lanes + (uint32_t)lane,
                                    .address = (uint32_t)request->addresses[lane],
                                    .size = request->size,
                                    .writes = sw_amd_info_of(&step->inst)->traits & SW_AMD_STORES,
                                    .is_streaming = step->inst.flags & SW_AMD_SLC};
        dispatch->observe_private(dispatch->observer_state, &access);
    }
}

/* Whether every lane's access is inside private memory, and either whole dwords or part of one. */
static bool reach_private_rows(sw_emu_wave *wave, const sw_emu_request *request, bool *is_uniform)
{
    uint32_t any_bits = 0, common_bits = UINT32_MAX, furthest = 0;
    SW_EMU_EACH_LANE (lane, request->lanes) {
        uint32_t address = (uint32_t)request->addresses[lane];
        any_bits |= address;
        common_bits &= address;
        furthest = SW_MAX(furthest, address);
    }
    uint64_t end = sw_align_up((uint64_t)furthest + request->size, 4) * wave->lanes;
    if (any_bits % 4 + SW_MIN(request->size, 4) > 4 || end > wave->core->program->scratch_bytes)
        return false;
    grow_scratch(wave, end);
    *is_uniform = any_bits == common_bits;
    return true;
}

SW_LANE_INLINE void move_private_dwords(sw_emu_wave *wave, const sw_emu_request *request, bool is_uniform,
                                        bool writing)
{
    uint32_t *registers = sw_emu_vector(wave, writing ? request->data : request->result);
    size_t lanes = wave->lanes;
    for (size_t done = 0; done < request->size; done += 4, registers += SW_EMU_LANES) {
        uint8_t *rows = wave->scratch.host + done * lanes;
        if (is_uniform && request->lanes == wave->all_lanes) {
            void *row = rows + (uint32_t)request->addresses[0] * lanes;
            memcpy(writing ? row : registers, writing ? registers : row, 4 * lanes);
            continue;
        }
        SW_EMU_EACH_LANE (lane, request->lanes)
            move_dword(rows + (uint32_t)request->addresses[lane] * lanes + 4 * lane, &registers[lane],
                       writing);
    }
}

/* The common case, after reach_private_rows. */
static void transfer_in_rows(sw_emu_wave *wave, uint32_t traits, const sw_emu_request *request,
                             bool is_uniform, places *found)
{
    if (request->size >= 4) {
        if (traits & SW_AMD_STORES)
            move_private_dwords(wave, request, is_uniform, true);
        else
            move_private_dwords(wave, request, is_uniform, false);
        return;
    }
    uint8_t *rows = wave->scratch.host;
    SW_EMU_EACH_LANE (lane, request->lanes)
        found->of_lane[lane] = rows + sw_emu_private_offset(wave, (uint32_t)request->addresses[lane], lane);
    if (traits & SW_AMD_STORES)
        store(wave, traits, request, found);
    else
        load(wave, traits, request, found);
}

static bool transfer_private(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request,
                             places *found)
{
    uint32_t traits = sw_amd_info_of(&step->inst)->traits;
    if (step->atomic) {
        sw_emu_fault(wave)->work_item = sw_trailing_zeros(request->lanes);
        return sw_fault_report(sw_emu_fault(wave), "an atomic cannot reach private memory");
    }
    bool is_rdna = sw_amd_is_rdna(step->processor);
    uint64_t base = is_rdna ? wave->flat_scratch : sw_emu_pair(wave, SW_AMD_FLAT_SCRATCH);
    if (base != wave->scratch.address)
        return sw_fault_report(sw_emu_fault(wave), "flat_scratch holds 0x%llx, not the wave's private memory",
                               (unsigned long long)base);
    show_to_observer(wave, step, request);
    if (traits & SW_AMD_STORES)
        wave->private_store = wave->stores.issued + 1;
    bool is_uniform;
    if (reach_private_rows(wave, request, &is_uniform)) {
        transfer_in_rows(wave, traits, request, is_uniform, found);
        return true;
    }
    use_spare_room(found);
    if (traits & SW_AMD_STORES)
        store(wave, traits, request, found);
    if (!copy_private(wave, request, traits & SW_AMD_STORES, found))
        return false;
    if (traits & SW_AMD_LOADS)
        load(wave, traits, request, found);
    return true;
}

static bool transfer(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request)
{
    uint32_t traits = sw_amd_info_of(&step->inst)->traits;
    places found;
    if (request->lanes == 0)
        return true;
    if (request->space == SW_SPACE_PRIVATE)
        return transfer_private(wave, step, request, &found);
    if (!step->atomic && (traits & SW_AMD_STORES ? transfer_dwords(wave, request, true)
                                                 : transfer_dwords(wave, request, false)))
        return true;
    if (!find_places(wave, request, traits & SW_AMD_STORES, &found))
        return false;
    if (step->atomic)
        return update(wave, step, request, &found);
    if (traits & SW_AMD_STORES)
        store(wave, traits, request, &found);
    else
        load(wave, traits, request, &found);
    return true;
}

bool sw_emu_transfer(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request)
{
    if (!transfer(wave, step, request))
        return false;
    if (wave->core->sanitizer)
        sw_emu_sanitize_transfer(wave, step, request);
    return !wave->core->coherence || sw_emu_cohere_transfer(wave, step, request);
}

void sw_emu_load_zeros(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request,
                       uint64_t lanes)
{
    if (lanes == 0 || request->result == SW_AMD_NONE)
        return;
    places zeros = {0};
    use_spare_room(&zeros);
    load(wave, sw_amd_info_of(&step->inst)->traits,
         &(sw_emu_request){.lanes = lanes, .size = request->size, .result = request->result}, &zeros);
}
