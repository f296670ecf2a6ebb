/* forwarding.c - objects to the sequences in which RDNA3 hands an instruction a stale value.
 *
 * Its manual tells of those for WMMA and v_permlane. The rest are as LLVM's hazard recogniser and Mesa's
 * notes describe them. They are deliberately not shared with the code that avoids them. RDNA2 has none.
 *
 * Distances count vector ALU instructions, so a wave keeps a trail of its latest ones. */
#include "amd/emu/wave.h"

enum {
    TRANS_REACH = 6,   /* a transcendental's result is unsafe until so many others have followed */
    FORWARD_REACH = 5, /* from the later of two writes to their reader */
    FORWARD_SPREAD = 3 /* from the earlier to the later */
};

/* `age` is 0 for the latest. */
static const sw_emu_step *earlier(const sw_emu_trail *trail, unsigned age)
{
    return trail->steps[(trail->count - age) % SW_EMU_TRAIL];
}

static bool stale(sw_emu_wave *wave, const char *cure, const char *what, const sw_emu_step *first)
{
    return sw_fault_report(sw_emu_fault(wave), "missing %s: %s the %s at 0x%llx", cure, what,
                           sw_emu_mnemonic(first).text, sw_emu_listed_address(wave, first));
}

static bool check_trans_use(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_emu_trail *trail = &wave->trail;
    unsigned suspects = trail->transcendental & sw_low_mask(SW_MIN(trail->unsettled, TRANS_REACH));
    for (unsigned seen = 0; suspects && seen < 2; seen++, suspects &= suspects - 1) {
        const sw_emu_step *first = earlier(trail, sw_trailing_zeros(suspects));
        if (sw_emu_writes_a_source(first, step, true))
            return stale(wave, "s_waitcnt_depctr va_vdst(0)", "this comes too soon to read the result of",
                         first);
    }
    return true;
}

/* The ages of the latest writes to each of the step's vector sources, as a set. */
static unsigned ages_of_sources(const sw_emu_trail *trail, const sw_emu_step *step)
{
    unsigned ages = 0;
    for (const sw_emu_range *read = step->reads.items; read < step->reads.items + step->reads.count; read++)
        for (unsigned age = 0; age < trail->unsettled && sw_amd_is_vgpr(read->first); age++)
            if (sw_emu_ranges_overlap(&earlier(trail, age)->writes, *read)) {
                ages |= 1U << age;
                break;
            }
    return ages;
}

/* In a wave of 64, two sources were written shortly before, one on each side of a scalar write to EXEC. */
static bool check_partial_forwarding(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_emu_trail *trail = &wave->trail;
    unsigned ages = trail->then_exec ? ages_of_sources(trail, step) : 0, later = sw_trailing_zeros(ages);
    if (later >= FORWARD_REACH)
        return true;
    unsigned change = later + 1 + sw_trailing_zeros(trail->then_exec >> (later + 1));
    unsigned first = change < SW_EMU_TRAIL ? change + sw_trailing_zeros(ages >> change) : SW_EMU_TRAIL;
    return first - later > FORWARD_SPREAD ||
           stale(wave, "s_waitcnt_depctr va_vdst(0)",
                 "exec changed between the writes of two sources, the first by", earlier(trail, first));
}

static bool overwrites_source(const sw_emu_step *first, const sw_emu_step *step, unsigned slot)
{
    return sw_amd_is_vgpr(step->inst.sources[slot]) &&
           sw_emu_ranges_overlap(&first->writes,
                                 (sw_emu_range){step->inst.sources[slot], step->source_dwords[slot]});
}

static bool overwrites_factors(const sw_emu_step *first, const sw_emu_step *step)
{
    return overwrites_source(first, step, 0) || overwrites_source(first, step, 1);
}

static bool is_wmma(const sw_emu_step *step)
{
    return sw_amd_info_of(&step->inst)->traits & SW_AMD_WMMA;
}

static bool check_neighbours(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_emu_trail *trail = &wave->trail;
    sw_amd_opcode opcode = step->inst.opcode;
    bool is_permlane =
        opcode == SW_V_PERMLANE16_B32 || opcode == SW_V_PERMLANEX16_B32 || opcode == SW_V_PERMLANE64_B32;
    if (is_permlane && trail->compare)
        return stale(wave, "vector instruction", "a lane permute directly follows", trail->compare);
    if (is_wmma(step) && trail->matrix && overwrites_factors(trail->matrix, step))
        return stale(wave, "v_nop", "a factor is the result of", trail->matrix);

    bool is_wide_mad = (opcode == SW_V_MAD_U64_U32 || opcode == SW_V_MAD_I64_I32) &&
                       step->processor->features & SW_AMD_MAD_FORWARD_BUG;
    if ((is_wmma(step) || is_wide_mad) && overwrites_factors(step, step))
        return sw_fault_report(sw_emu_fault(wave), "the result overlaps a factor, which %s gets wrong",
                               step->processor->name);
    return true;
}

/* Lane masks */

/* Reading any scalar other than EXEC pushes an earlier lane mask out of the way. */
static void note_scalar_reads(sw_emu_trail *trail, const sw_emu_step *step)
{
    for (unsigned slot = 0; slot < SW_COUNT_OF(step->inst.sources); slot++) {
        unsigned code = step->inst.sources[slot];
        if (code < SW_AMD_EXEC || code == SW_AMD_LITERAL)
            trail->mask = (sw_emu_range){0};
    }
    for (unsigned slot = 2; slot < SW_COUNT_OF(step->inst.sources); slot++)
        if (sw_amd_info_of(&step->inst)->sources[slot] == SW_AMD_TYPE_MASK &&
            step->inst.sources[slot] < SW_AMD_M0)
            trail->mask = (sw_emu_range){step->inst.sources[slot], 2};
}

/* In a wave of 64, an SGPR that was a lane mask and then got a scalar result cannot be read straight away. */
static bool check_mask_write(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_emu_step *writer = wave->trail.mask_writer;
    for (unsigned i = 0; i < step->reads.count; i++)
        for (unsigned k = 0; k < step->reads.items[i].count; k++) {
            unsigned code = step->reads.items[i].first + k;
            if (code < SW_AMD_M0 && wave->trail.rewritten_masks >> code / 2 & 1)
                return stale(wave, "s_waitcnt_depctr sa_sdst(0)", "this reads a lane mask rewritten by",
                             writer);
        }
    return true;
}

/* Following a wave */

static bool follow_vector(sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_emu_trail *trail = &wave->trail;
    uint32_t traits = sw_amd_info_of(&step->inst)->traits;
    if (!check_trans_use(wave, step) || !check_neighbours(wave, step))
        return false;
    if (wave->lanes == 64) {
        if (!check_partial_forwarding(wave, step))
            return false;
        note_scalar_reads(trail, step);
    }
    trail->steps[++trail->count % SW_EMU_TRAIL] = step;
    trail->unsettled = (uint8_t)SW_MIN(trail->unsettled + 1, SW_EMU_TRAIL);
    trail->transcendental = (uint8_t)(trail->transcendental << 1 | ((traits & SW_AMD_TRANS) != 0));
    trail->then_exec = (uint8_t)(trail->then_exec << 1);
    trail->matrix = traits & SW_AMD_WMMA ? step : NULL;
    if (step->inst.opcode != SW_V_NOP) /* which is dropped too early to help */
        trail->compare = traits & SW_AMD_WRITES_EXEC ? step : NULL;
    return true;
}

static void follow_scalar(sw_emu_trail *trail, const sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    if (inst->opcode == SW_S_WAITCNT_DEPCTR && !(inst->immediate & SW_AMD_DEPCTR_VA_VDST))
        trail->unsettled = 0;
    if (inst->opcode == SW_S_WAITCNT_DEPCTR && !(inst->immediate & SW_AMD_DEPCTR_SA_SDST)) {
        trail->mask = (sw_emu_range){0};
        trail->rewritten_masks = 0;
    }
    if (sw_emu_ranges_overlap(&step->writes, (sw_emu_range){SW_AMD_EXEC, 2}))
        trail->then_exec |= 1;
    if (trail->mask.count && sw_emu_ranges_overlap(&step->writes, trail->mask)) {
        trail->rewritten_masks |= UINT64_C(1) << trail->mask.first / 2;
        trail->mask_writer = step;
    }
    /* LLVM looks for none of these across a call or a return. */
    if (inst->opcode == SW_S_SETPC_B64 || inst->opcode == SW_S_SWAPPC_B64 || inst->opcode == SW_S_CALL_B64)
        *trail = (sw_emu_trail){0};
}

static bool follow_and_act(sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_amd_format format = sw_amd_info_of(&step->inst)->format;
    if (wave->trail.rewritten_masks && format < SW_AMD_DS && !check_mask_write(wave, step))
        return false;
    if (sw_amd_is_valu(format) && !follow_vector(wave, step))
        return false;
    if (sw_amd_is_salu(format))
        follow_scalar(&wave->trail, step);
    if (format >= SW_AMD_DS) /* these wait for all vector results */
        wave->trail.unsettled = 0;
    return step->followed_action(wave, step);
}

void sw_emu_follow_forwarding(sw_emu_step *step)
{
    step->followed_action = step->action;
    step->action = follow_and_act;
}
