/* coherence.c - objects to a load that may miss what another wave of its workgroup stored before a barrier.
 *
 * In WGP mode the two may be on different compute units, each with a cache and a queue of its own. So the
 * writer must wait on the store counter before the barrier, and the reader must invalidate its cache after
 * it: "Memory Model GFX10-GFX11" in LLVM's AMDGPU usage guide. A load with glc may be a relaxed atomic, which
 * promises no order, so it is let through.
 *
 * Stores are remembered in a table that forgets one when another lands in its place: a fault may be missed,
 * but is never invented. A phase is the time between two barriers. */
#include "amd/emu/coherence.h"

enum { REMEMBERED = 4096, MOST_WAVES = 32 };

typedef struct store {
    uint64_t dword, phase, ticket;
    const sw_emu_step *step;
    uint8_t wave, bytes; /* a bit for each that it wrote */
} store;

struct sw_emu_coherence {
    uint64_t phase, first_phase;      /* the latter is the workgroup's */
    uint64_t first_storing_phase;     /* or UINT64_MAX */
    uint64_t finished[MOST_WAVES];    /* each wave's store counter, at the latest barrier */
    uint64_t invalidated[MOST_WAVES]; /* the phase in which each last did */
    store stores[REMEMBERED];
};

/* A constant may look like one, which costs only time. */
static bool has_barrier(const sw_emu_program *program)
{
    sw_amd_inst barrier = sw_amd_blank(SW_S_BARRIER);
    uint32_t words[SW_AMD_MAX_WORDS];
    sw_amd_encode(program->target, &barrier, words);
    for (uint64_t at = 0; at + 4 <= program->code->size; at += 4)
        if (memcmp(program->code->host + at, words, 4) == 0)
            return true;
    return false;
}

sw_emu_coherence *sw_emu_make_coherence(const sw_emu_program *program, sw_arena *arena)
{
    bool is_needed = program->target->wgp_mode && program->max_waves > 1 && has_barrier(program);
    return is_needed ? SW_NEW(arena, sw_emu_coherence, 1) : NULL;
}

void sw_emu_cohere_workgroup_start(sw_emu_core *core)
{
    core->coherence->first_phase = ++core->coherence->phase;
    core->coherence->first_storing_phase = UINT64_MAX;
}

/* A wave does not end until its stores have. */
void sw_emu_cohere_barrier(sw_emu_core *core)
{
    core->coherence->phase++;
    for (const sw_emu_wave *wave = core->waves; wave < core->waves + core->wave_count; wave++)
        core->coherence->finished[wave->index] =
            wave->state == SW_EMU_ENDED ? UINT64_MAX : wave->stores.finished;
}

void sw_emu_cohere_invalidation(sw_emu_wave *wave)
{
    wave->core->coherence->invalidated[wave->index] = wave->core->coherence->phase;
}

static bool check_load(sw_emu_wave *wave, const store *seen, uint64_t lane)
{
    const sw_emu_coherence *self = wave->core->coherence;
    if (seen->wave == wave->index || seen->phase < self->first_phase || seen->phase == self->phase)
        return true;
    const char *missing = seen->ticket > self->finished[seen->wave]       ? "s_waitcnt_vscnt before"
                          : self->invalidated[wave->index] <= seen->phase ? "buffer_gl0_inv after"
                                                                          : NULL;
    if (!missing)
        return true;
    sw_emu_fault(wave)->work_item = (uint32_t)lane;
    return sw_fault_report(
        sw_emu_fault(wave), "missing %s the barrier: in WGP mode this may not see wave %u's %s at 0x%llx",
        missing, seen->wave, sw_emu_mnemonic(seen->step).text, sw_emu_listed_address(wave, seen->step));
}

/* The bytes of a dword that an access covers. */
static uint8_t bytes_within(uint64_t dword, uint64_t address, unsigned size)
{
    uint64_t first = SW_MAX(address, 4 * dword), end = SW_MIN(address + size, 4 * dword + 4);
    return (uint8_t)(sw_low_mask((unsigned)(end - first)) << first % 4);
}

bool sw_emu_cohere_transfer(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request)
{
    sw_emu_coherence *self = wave->core->coherence;
    bool writes = sw_amd_info_of(&step->inst)->traits & SW_AMD_STORES;
    if (request->space != SW_SPACE_GLOBAL ||
        (!writes && (step->inst.flags & SW_AMD_GLC || self->first_storing_phase >= self->phase)))
        return true;
    /* An atomic with a result is on the other counter, which is not followed here. */
    store made = {.phase = self->phase,
                  .ticket = request->result == SW_AMD_NONE ? wave->stores.issued + 1 : 0,
                  .step = step,
                  .wave = (uint8_t)wave->index};
    if (writes)
        self->first_storing_phase = SW_MIN(self->first_storing_phase, self->phase);
    SW_EMU_EACH_LANE (lane, request->lanes) {
        uint64_t address = request->addresses[lane];
        for (made.dword = address / 4; 4 * made.dword < address + request->size; made.dword++) {
            store *seen = &self->stores[(made.dword + (made.dword >> 30) * 1031) % REMEMBERED];
            made.bytes = bytes_within(made.dword, address, request->size);
            if (writes)
                *seen = made;
            else if (seen->dword == made.dword && seen->bytes & made.bytes && !check_load(wave, seen, lane))
                return false;
        }
    }
    return true;
}
