/* sanitize.c - the checks that machine code allows, although it has no objects.
 *
 * Registers carry no shadows here, so a read of unset memory is judged at once. Compilers read more than is
 * set, such as padding and spilled lanes that were inactive, so it counts only if it finds nothing set. */
#include "amd/emu/sanitize.h"

#include <inttypes.h>

#include "base/findings.h"
#include "base/map.h"
#include "base/races.h"

typedef enum finding_kind { STRAY, UNSET, RACE, BARRIER } finding_kind;

struct sw_emu_sanitizer {
    sw_races *races;
    bool *lds_is_set;
    struct scratch_shadow {
        bool *is_set;
        uint64_t size; /* it follows the wave's scratch as that grows */
    } * scratches;
};

sw_emu_sanitizer *sw_emu_make_sanitizer(const sw_emu_program *program, sw_arena *arena)
{
    uint32_t lds_bytes = program->dispatch->workgroup_bytes;
    sw_emu_sanitizer *self = SW_NEW(arena, sw_emu_sanitizer, 1);
    *self = (sw_emu_sanitizer){sw_new_races(arena, lds_bytes, program->target->wave_size),
                               SW_NEW(arena, bool, lds_bytes),
                               SW_NEW(arena, struct scratch_shadow, program->max_waves)};
    for (uint32_t i = 0; i < program->max_waves; i++)
        self->scratches[i].is_set = SW_NEW_UNSET(arena, bool, program->scratch_bytes);
    return self;
}

void sw_emu_sanitize_workgroup_start(sw_emu_core *core)
{
    sw_emu_sanitizer *self = core->sanitizer;
    for (uint64_t i = 0; i < core->lds.size; i++)
        self->lds_is_set[i] = false;
    for (uint32_t i = 0; i < core->wave_count; i++)
        self->scratches[i].size = 0;
    sw_races_barrier(self->races);
}

static const sw_emu_step *step_at(const sw_emu_core *core, uint32_t offset)
{
    const sw_emu_step *step = core->steps;
    while (step->offset != offset)
        step++;
    return step;
}

/* `rival` is the offset of a second instruction with a part in it, or 0. */
static sw_kernel_finding *new_finding(const sw_emu_wave *wave, const sw_emu_step *step, finding_kind kind,
                                      uint32_t rival, uint64_t lane)
{
    uint64_t pair = sw_pair_key(SW_MAX(step->offset, rival), SW_MIN(step->offset, rival));
    sw_kernel_finding *finding = sw_new_finding(wave->core->worker, sw_hash_mix(sw_hash_mix(1, kind), pair));
    if (finding) {
        finding->fault.work_item = (uint32_t)lane;
        sw_emu_blame(wave, step, &finding->fault);
    }
    return finding;
}

/* Barriers */

static const sw_emu_step *latest_step(const sw_emu_wave *wave)
{
    return wave->recent[wave->clock % SW_EMU_HISTORY];
}

/* Hardware only counts waves, and a compiler may copy a barrier, so it is a wave that has ended that tells.
 */
void sw_emu_sanitize_barrier(sw_emu_core *core)
{
    const sw_emu_wave *waiting = NULL, *ended = NULL;
    sw_races_barrier(core->sanitizer->races);
    for (uint32_t i = core->wave_count; i-- > 0;)
        *(core->waves[i].state == SW_EMU_ENDED ? &ended : &waiting) = &core->waves[i];
    sw_kernel_finding *finding =
        waiting && ended ? new_finding(waiting, latest_step(waiting), BARRIER, 0, 0) : NULL;
    if (!finding)
        return;
    sw_fault_report(&finding->fault, "only some of the workgroup comes to this barrier");
    sw_describe_related(finding, "it is missed");
    finding->related.work_item = (int32_t)(ended->index * ended->lanes);
}

/* Buffers */

/* Only the launch's buffers have exact ends: a compiler may read on from its constants and arguments. */
static void check_buffer_read(const sw_emu_wave *wave, const sw_emu_step *step, uint64_t address,
                              unsigned size, uint64_t lane)
{
    const sw_memory *memory = wave->core->program->dispatch->memory;
    const sw_region *region = sw_memory_find(memory, address);
    if (!region || !region->writable || sw_region_bytes(region, address, size))
        return;
    sw_kernel_finding *finding = new_finding(wave, step, STRAY, 0, lane);
    if (finding)
        sw_fault_stray(&finding->fault, memory, address, size, false);
}

/* A scalar load has no narrow forms, so it is enough that its last dword begins in the buffer. */
void sw_emu_sanitize_scalar_load(sw_emu_wave *wave, const sw_emu_step *step, uint64_t address, unsigned size)
{
    const sw_region *region = sw_memory_find(wave->core->program->dispatch->memory, address);
    if (region && !sw_region_bytes(region, address, size - 3))
        check_buffer_read(wave, step, address, size, 0);
}

/* Unset memory */

/* Is any of the bytes set? A write sets them all. */
static bool visit(bool *is_set, unsigned size, bool writes)
{
    bool any = false;
    for (unsigned i = 0; i < size; i++) {
        any |= is_set[i];
        is_set[i] |= writes;
    }
    return any;
}

static void report_unset(const sw_emu_wave *wave, const sw_emu_step *step, unsigned size, uint64_t offset,
                         const char *space, uint64_t lane)
{
    sw_kernel_finding *finding = new_finding(wave, step, UNSET, 0, lane);
    if (finding)
        sw_fault_report(&finding->fault, "a %u-byte read at offset %" PRIu64 " of %s memory finds it unset",
                        size, offset, space);
}

static bool is_in_scratch(const sw_emu_wave *wave, const sw_emu_request *request, uint64_t lane)
{
    return request->space == SW_SPACE_PRIVATE ||
           request->addresses[lane] - wave->scratch.address < wave->scratch.size;
}

static bool visit_scratch(const sw_emu_wave *wave, const sw_emu_request *request, uint64_t lane, bool writes)
{
    struct scratch_shadow *shadow = &wave->core->sanitizer->scratches[wave->index];
    for (; shadow->size < wave->scratch.size; shadow->size++)
        shadow->is_set[shadow->size] = false;
    if (request->space != SW_SPACE_PRIVATE)
        return visit(shadow->is_set + (request->addresses[lane] - wave->scratch.address), request->size,
                     writes);
    bool any = false;
    for (unsigned i = 0; i < request->size; i++) {
        uint32_t offset = (uint32_t)request->addresses[lane] + i;
        any |= visit(shadow->is_set + sw_emu_private_offset(wave, offset, lane), 1, writes);
    }
    return any;
}

/* A spilled register is reloaded for all active lanes, though only some of them may have stored it. */
static void check_scratch(const sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request,
                          uint64_t lanes, bool writes)
{
    uint64_t unset = 0;
    SW_EMU_EACH_LANE (lane, lanes)
        unset |= (uint64_t)!visit_scratch(wave, request, lane, writes) << lane;
    bool may_be_spill = step->inst.sources[0] == SW_AMD_NONE;
    if (writes || unset == 0 || (may_be_spill && unset != lanes))
        return;
    unsigned lane = sw_trailing_zeros(unset);
    uint64_t address = request->addresses[lane], in_wave = address - wave->scratch.address;
    report_unset(wave, step, request->size,
                 request->space == SW_SPACE_PRIVATE ? address
                                                    : in_wave / sw_emu_row_bytes(wave) * 4 + in_wave % 4,
                 "private", lane);
}

/* Workgroup memory */

static void look_for_race(const sw_emu_wave *wave, const sw_emu_step *step, uint32_t address, unsigned size,
                          uint64_t lane, bool writes)
{
    const sw_emu_core *core = wave->core;
    sw_touch touch = {.site = step->offset,
                      .work_item = (uint16_t)(wave->index * wave->lanes + (uint32_t)lane),
                      .writes = writes,
                      .is_atomic = step->atomic != SW_EMU_NOT_ATOMIC,
                      .in_lockstep = true};
    sw_touch rival = sw_races_touch(core->sanitizer->races, touch, core->lds.host, address, size);
    sw_kernel_finding *finding = rival.time ? new_finding(wave, step, RACE, rival.site, lane) : NULL;
    if (!finding)
        return;
    sw_fault other = {0};
    sw_emu_blame(wave, step_at(core, rival.site), &other);
    sw_fault_report(&finding->fault, "a %u-byte %s at offset %u of workgroup memory is in a race", size,
                    sw_touch_text(touch), address);
    sw_describe_related(finding, "with the %s in %s", sw_touch_text(rival), other.instruction);
    finding->related.work_item = rival.work_item;
}

static void check_lds(const sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request,
                      uint64_t lane, bool writes)
{
    const sw_emu_core *core = wave->core;
    uint32_t address = (uint32_t)request->addresses[lane];
    if (address + request->size > core->lds.size) {
        sw_kernel_finding *finding = new_finding(wave, step, STRAY, 0, lane);
        if (finding)
            sw_fault_report(&finding->fault,
                            "a %u-byte read at offset %u is outside workgroup memory (%" PRIu64 " bytes)",
                            request->size, address, core->lds.size);
        return;
    }
    bool reads = step->atomic ? step->atomic != SW_EMU_SWAP : !writes;
    if (!visit(core->sanitizer->lds_is_set + address, request->size, writes) && reads)
        report_unset(wave, step, request->size, address, "workgroup", lane);
    look_for_race(wave, step, address, request->size, lane, writes);
}

/* Machine code does not say which atomics acquire or release, so all of them do both. */
static void hand_over(const sw_emu_wave *wave, sw_handover first, sw_handover second)
{
    sw_races_hand_over(wave->core->sanitizer->races, wave->index, first);
    sw_races_hand_over(wave->core->sanitizer->races, wave->index, second);
}

void sw_emu_sanitize_transfer(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request)
{
    bool writes = sw_amd_info_of(&step->inst)->traits & SW_AMD_STORES;
    uint64_t in_scratch = 0;
    if (step->atomic)
        hand_over(wave, SW_HANDOVER_READ, SW_HANDOVER_ACQUIRE);
    SW_EMU_EACH_LANE (lane, request->lanes) {
        if (request->space == SW_SPACE_WORKGROUP)
            check_lds(wave, step, request, lane, writes);
        else if (is_in_scratch(wave, request, lane))
            in_scratch |= UINT64_C(1) << lane;
        else if (!writes)
            check_buffer_read(wave, step, request->addresses[lane], request->size, lane);
    }
    check_scratch(wave, step, request, in_scratch, writes);
    if (step->atomic)
        hand_over(wave, SW_HANDOVER_RELEASE, SW_HANDOVER_WRITE);
}
