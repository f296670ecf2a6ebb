/* waits.c - objects to a register that is used before s_waitcnt guarantees that its load has finished.
 *
 * From sections 4.4, 7.3 and 9.2 of the Vega manual. Vector memory finishes in order, and so does LDS. Scalar
 * loads and flat operations do not: only a wait for zero finishes them, and they say nothing about the
 * operations before them.
 *
 * On RDNA, vector memory with no result has a counter of its own, which no register waits on: see
 * coherence.c.
 *
 * A wait only moves a counter. Each load leaves a ticket with its registers, which is compared with the
 * counter when one of them is next touched. */
#include "amd/emu/wave.h"

typedef enum ordering { NOT_COUNTED, IN_ORDER, ANY_ORDER } ordering;

static ordering ordering_of(const sw_emu_step *step, unsigned counter)
{
    if (counter == SW_EMU_VMCNT && step->is_on_store_counter)
        return NOT_COUNTED;
    switch (sw_amd_info_of(&step->inst)->format) {
    case SW_AMD_FLAT: return ANY_ORDER;
    case SW_AMD_SOP1: /* a message with an answer */
    case SW_AMD_SMEM: return counter == SW_EMU_LGKMCNT ? ANY_ORDER : NOT_COUNTED;
    case SW_AMD_DS: return counter == SW_EMU_LGKMCNT ? IN_ORDER : NOT_COUNTED;
    case SW_AMD_GLOBAL:
    case SW_AMD_SCRATCH:
    case SW_AMD_MUBUF: return counter == SW_EMU_VMCNT ? IN_ORDER : NOT_COUNTED;
    default: return NOT_COUNTED;
    }
}

void sw_emu_classify_waits(sw_emu_step *step)
{
    step->is_on_store_counter =
        sw_amd_is_rdna(step->processor) && step->kind == SW_EXECUTED_VECTOR_MEMORY && !step->result_dwords;
    for (unsigned i = 0; i < SW_EMU_COUNTERS; i++)
        step->orderings[i] = (uint8_t)ordering_of(step, i);
}

static void make_pending(sw_emu_wave *wave, unsigned code, sw_emu_load load)
{
    wave->loads[code] = load;
    sw_emu_add_register(&wave->maybe_pending, code);
}

void sw_emu_issue(sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_emu_load load = {.step = step};
    for (unsigned i = 0; i < SW_EMU_COUNTERS; i++)
        load.tickets[i] =
            step->orderings[i] == IN_ORDER ? ++wave->counters[i].issued : wave->counters[i].drains;
    wave->stores.issued += step->is_on_store_counter;
    if (step->writes.count > 0)
        for (unsigned i = 0; i < step->writes.items[0].count; i++)
            make_pending(wave, step->writes.items[0].first + i, load);

    /* The waves of a workgroup reach LDS through separate queues, so a barrier alone does not order them. */
    const sw_amd_info *info = sw_amd_info_of(&step->inst);
    if (info->format == SW_AMD_DS && info->traits & SW_AMD_STORES && wave->core->wave_count > 1)
        make_pending(wave, SW_EMU_LDS_CONTENTS, load);
}

static void wait_on(sw_emu_counter *counter, uint64_t allowed)
{
    if (counter->issued - counter->finished > allowed)
        counter->finished = counter->issued - allowed;
    counter->drains += allowed == 0;
}

bool sw_emu_wait(sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_emu_counter *vm = &wave->counters[SW_EMU_VMCNT], *lgkm = &wave->counters[SW_EMU_LGKMCNT];
    if (step->inst.opcode == SW_S_WAITCNT) {
        sw_amd_wait wait = sw_amd_unpack_wait(step->processor, step->inst.immediate);
        wait_on(vm, wait.vm);
        wait_on(lgkm, wait.lgkm);
        return true;
    }
    bool for_all = step->inst.opcode == SW_S_WAIT_IDLE;
    uint64_t allowed =
        for_all ? 0 : sw_emu_scalar_source(wave, step, 0) % 64 + (unsigned)step->inst.immediate % 64;
    if (for_all || step->inst.opcode == SW_S_WAITCNT_VMCNT)
        wait_on(vm, allowed);
    if (for_all || step->inst.opcode == SW_S_WAITCNT_LGKMCNT)
        wait_on(lgkm, allowed);
    if (for_all || step->inst.opcode == SW_S_WAITCNT_VSCNT)
        wait_on(&wave->stores, allowed);
    return true;
}

/* The count that a wait would have to ask for, or -1 if none is needed. A full counter stalls the wave. */
static int wait_needed(const sw_emu_wave *wave, const sw_emu_load *load, unsigned which)
{
    const sw_emu_counter *counter = &wave->counters[which];
    uint64_t ticket = load->tickets[which], younger = counter->issued - ticket;
    unsigned limit = which == SW_EMU_VMCNT ? SW_AMD_MAX_VMCNT : load->step->processor->max_lgkmcnt;
    switch (load->step->orderings[which]) {
    case IN_ORDER: return ticket > counter->finished && younger < limit ? (int)younger : -1;
    case ANY_ORDER: return ticket == counter->drains ? 0 : -1;
    default: return -1;
    }
}

/* What a flat load fetches from memory takes the same path as later loads, though its count may fall early.
 */
static bool lands_later(const sw_emu_step *later, const sw_emu_step *earlier, unsigned counter)
{
    return later->orderings[counter] == IN_ORDER &&
           (earlier->orderings[counter] == IN_ORDER || counter == SW_EMU_VMCNT);
}

static bool check_register(sw_emu_wave *wave, const sw_emu_step *step, unsigned code)
{
    const sw_emu_load *load = &wave->loads[code];
    for (unsigned i = 0; i < SW_EMU_COUNTERS; i++) {
        int count = wait_needed(wave, load, i);
        if (count < 0)
            continue;
        bool is_read = sw_emu_ranges_overlap(&step->reads, (sw_emu_range){(uint16_t)code, 1});
        if (!is_read && lands_later(step, load->step, i))
            continue;

        sw_amd_name loader = sw_emu_mnemonic(load->step);
        unsigned long long address = sw_emu_listed_address(wave, load->step);
        const char *counter = i == SW_EMU_VMCNT ? "vmcnt" : "lgkmcnt";
        if (code == SW_EMU_LDS_CONTENTS)
            return sw_fault_report(sw_emu_fault(wave),
                                   "missing s_waitcnt %s(%d): other waves may not see the %s at 0x%llx",
                                   counter, count, loader.text, address);
        return sw_fault_report(sw_emu_fault(wave),
                               "missing s_waitcnt %s(%d): %s is %s before the %s at 0x%llx has finished",
                               counter, count, sw_emu_register_name(step->processor, code).text,
                               is_read ? "read" : "overwritten", loader.text, address);
    }
    return true;
}

bool sw_emu_check_waits(sw_emu_wave *wave, const sw_emu_step *step)
{
    uint64_t remaining = 0;
    for (unsigned word = 0; word < SW_COUNT_OF(step->touched.words); word++) {
        uint64_t suspects = step->touched.words[word] & wave->maybe_pending.words[word];
        wave->maybe_pending.words[word] &= ~suspects;
        remaining |= wave->maybe_pending.words[word];
        for (; suspects; suspects &= suspects - 1)
            if (!check_register(wave, step, 64 * word + sw_trailing_zeros(suspects)))
                return false;
    }
    wave->maybe_pending.folded = remaining;
    return true;
}
