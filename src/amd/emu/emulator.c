/* emulator.c - prepares a launch, and gives the waves of a workgroup their turns. */
#include <stdio.h>

#include "amd/emu/coherence.h"
#include "amd/emu/sanitize.h"
#include "amd/emu/timing.h"

/* Running */

void sw_emu_blame(const sw_emu_wave *wave, const sw_emu_step *step, sw_fault *fault)
{
    unsigned long long address = sw_emu_listed_address(wave, step);
    fault->work_item += wave->index * wave->lanes;
    sw_amd_inst inst = sw_emu_instruction(step);
    if (step->inst.opcode == SW_AMD_NO_OPCODE)
        snprintf(fault->instruction, sizeof fault->instruction, "the code at 0x%llx", address);
    else
        snprintf(fault->instruction, sizeof fault->instruction, "%.130s (at 0x%llx)",
                 sw_amd_text_of(wave->core->program->target, &inst).text, address);
}

static bool blame(const sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_emu_blame(wave, step, sw_emu_fault(wave));
    return false;
}

static bool may_need_wait(const sw_emu_wave *wave, const sw_emu_step *step)
{
    if (!(step->touched.folded & wave->maybe_pending.folded))
        return false;
    uint64_t common = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < SW_COUNT_OF(step->touched.words); i++)
        common |= step->touched.words[i] & wave->maybe_pending.words[i];
    return common != 0;
}

static bool is_skipped(const sw_emu_wave *wave, const sw_emu_step *step)
{
    return wave->mode & SW_EMU_VSKIP && sw_amd_info_of(&step->inst)->format >= SW_AMD_VOP2;
}

static inline bool execute(sw_emu_wave *wave, const sw_emu_step *step)
{
    if ((step->is_relative || wave->mode & SW_EMU_GPR_INDEXING) && !(step = sw_emu_relocate(wave, step)))
        return false;
    if (wave->hazard_history & step->hazards_watched && !sw_emu_check_hazards(wave, step))
        return false;
    wave->hazard_history <<= 8;
    wave->recent[++wave->clock % SW_EMU_HISTORY] = step;
    if (is_skipped(wave, step))
        return true;
    wave->hazard_history |= step->hazards_started;
    if (may_need_wait(wave, step) && !sw_emu_check_waits(wave, step))
        return false;
    return step->action(wave, step);
}

/* A turn ends early at a barrier or the wave's end. Its limit lets one wave spin until another has acted. */
static inline __attribute__((always_inline)) bool take_turn(sw_emu_wave *wave, bool is_watched)
{
    sw_worker *worker = wave->core->worker;
    sw_emu_step *step = NULL;
    for (unsigned left = SW_CHECK_IN_INTERVAL; left > 0; left--) {
        step = wave->next;
        if (!step->action && !sw_emu_decode(wave, step))
            return blame(wave, step);
        wave->next = step->next;
        worker->executed[step->kind]++;
        if (is_watched && worker->tallies)
            sw_add_to_tallies(worker->tallies, step->offset, sw_emu_exec(wave));
        bool goes_on = execute(wave, step);
        if (!goes_on && wave->state == SW_EMU_RUNNING)
            return blame(wave, step);
        if (is_watched && wave->core->timing)
            sw_emu_time_step(wave, step);
        if (!goes_on)
            break;
    }
    return sw_worker_check_in(worker) || blame(wave, step);
}

static void pass_barrier(sw_emu_core *core)
{
    if (core->sanitizer)
        sw_emu_sanitize_barrier(core);
    if (core->coherence)
        sw_emu_cohere_barrier(core);
    if (core->timing)
        sw_emu_time_barrier(core);
    for (unsigned i = 0; i < core->wave_count; i++)
        if (core->waves[i].state == SW_EMU_AT_BARRIER)
            core->waves[i].state = SW_EMU_RUNNING;
}

static bool run_waves(sw_emu_core *core)
{
    bool is_watched = core->timing || core->worker->tallies;
    for (;;) {
        unsigned in_state[SW_EMU_ENDED + 1] = {0};
        for (sw_emu_wave *wave = core->waves; wave < core->waves + core->wave_count; wave++) {
            if (wave->state == SW_EMU_RUNNING &&
                !(is_watched ? take_turn(wave, true) : take_turn(wave, false)))
                return false;
            in_state[wave->state]++;
        }
        if (in_state[SW_EMU_ENDED] == core->wave_count)
            return true;
        if (in_state[SW_EMU_RUNNING] == 0)
            pass_barrier(core);
    }
}

static uint32_t waves_for(const sw_amd_target *target, const uint32_t size[3])
{
    return (size[0] * size[1] * size[2] + target->wave_size - 1) / target->wave_size;
}

static bool run_workgroup(void *state, sw_worker *worker)
{
    sw_emu_core *core = state;
    core->worker = worker;
    core->wave_count = waves_for(core->program->target, worker->workgroup_size);
    memcpy(core->lds.host, core->program->garbage, sw_align_up(core->lds.size, SW_READ_SLACK));
    for (unsigned i = 0; i < core->wave_count; i++)
        sw_emu_start_wave(&core->waves[i]);
    if (core->sanitizer)
        sw_emu_sanitize_workgroup_start(core);
    if (core->coherence)
        sw_emu_cohere_workgroup_start(core);
    if (core->timing)
        sw_emu_time_workgroup_start(core);

    bool finished = run_waves(core);
    if (finished && core->timing)
        sw_emu_time_workgroup_end(core);
    return finished;
}

static uint64_t describe(const void *prepared, uint32_t offset, sw_buffer *text)
{
    const sw_emu_program *program = prepared;
    sw_amd_inst inst;
    if (!sw_amd_decode(program->target, program->code->host + offset, program->code->size - offset, &inst)
             .problem)
        sw_append_text(text, sw_amd_text_of(program->target, &inst).text);
    return program->code->address + offset - program->load_base;
}

/* Preparing */

enum { CACHE_LINE = 64 };

static void *make_core(const void *prepared, sw_arena *arena)
{
    const sw_emu_program *program = prepared;
    size_t dwords = program->code->size / 4 + 1, lds_bytes = program->dispatch->workgroup_bytes;
    size_t steps_each = sw_amd_has_opcode(program->target, SW_V_DUAL) ? 3 : 1; /* a pair and its halves */
    sw_emu_core *core = SW_NEW(arena, sw_emu_core, 1);
    *core = (sw_emu_core){
        .program = program,
        .steps = SW_NEW_UNSET(arena, sw_emu_step, steps_each * dwords),
        .step_numbers = SW_NEW(arena, uint32_t, dwords),
        .waves = SW_NEW_UNSET(arena, sw_emu_wave, program->max_waves),
        .lds = {.size = lds_bytes,
                .host = sw_allocate_aligned(arena, sw_align_up(lds_bytes, SW_READ_SLACK), CACHE_LINE)},
        .latest_region = program->code,
        .sanitizer = program->dispatch->sanitizes ? sw_emu_make_sanitizer(program, arena) : NULL,
        .coherence = sw_emu_make_coherence(program, arena),
        .timing = program->dispatch->estimates ? sw_emu_make_timing(program, arena) : NULL,
    };
    /* No wave's scratch starts at offset 0 or next to another's, so a forgotten offset leads nowhere. */
    uint64_t spacing = sw_align_up(2 * program->scratch_bytes + 1, 1024);
    for (uint32_t i = 0; i < program->max_waves; i++) {
        sw_emu_wave *wave = &core->waves[i];
        wave->core = core;
        wave->index = i;
        wave->lanes = program->target->wave_size;
        wave->all_lanes = sw_low_mask(wave->lanes);
        sw_emu_set_pair(wave, SW_EMU_NOWHERE, 0);
        wave->vectors =
            sw_allocate_aligned(arena, sizeof(uint32_t) * SW_EMU_LANES * program->vgprs, CACHE_LINE);
        wave->scratch = (sw_region){.address = SW_SCRATCH_WINDOW + (i + 1) * spacing,
                                    .host = sw_allocate_aligned(arena, program->scratch_bytes, CACHE_LINE),
                                    .writable = true};
    }
    return core;
}

static void check_limit(sw_context *context, uint64_t wanted, uint32_t limit, const char *what)
{
    if (wanted > limit)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE,
                "the launch needs %llu %s, but the target has at most %u", (unsigned long long)wanted, what,
                limit);
}

static sw_emu_chooser *fastest_formulas(void)
{
#ifdef SW_EMU_HAS_AVX2_BUILD
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
        return sw_emu_choose_avx2_formula;
#endif
    return sw_emu_choose_portable_formula;
}

sw_executor sw_amd_emulator_prepare(sw_arena *arena, const sw_dispatch *dispatch,
                                    const sw_amd_emulated_kernel *kernel)
{
    sw_context *context = arena->context;
    const sw_amd_target *target = sw_amd_target_named(kernel->target);
    const uint32_t *size = dispatch->grid.workgroup_size;
    if (!target)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "there is no emulator for %s", kernel->target);
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "the emulator needs a little-endian host");
    check_limit(context, (uint64_t)size[0] * size[1] * size[2], target->max_workgroup_size,
                "work-items in a workgroup");
    check_limit(context, dispatch->workgroup_bytes, target->lds_bytes, "bytes of workgroup memory");

    uint8_t *garbage = SW_NEW_UNSET(arena, uint8_t, SW_EMU_GARBAGE_BYTES);
    sw_fill_garbage(garbage, SW_EMU_GARBAGE_BYTES, 0);
    sw_emu_program *program = SW_NEW(arena, sw_emu_program, 1);
    *program = (sw_emu_program){
        .dispatch = dispatch,
        .target = target,
        .load_base = kernel->load_base,
        .has_sram_ecc = target->features & SW_AMD_SRAM_ECC && !kernel->without_sram_ecc,
        .garbage = garbage,
        .choose_formula = kernel->portable ? sw_emu_choose_portable_formula : fastest_formulas(),
    };
    sw_emu_read_descriptor(arena, program, kernel);
    check_limit(context, dispatch->private_bytes, program->target->max_private_bytes,
                "bytes of private memory");
    program->max_waves = waves_for(program->target, size);
    program->scratch_bytes = sw_align_up(dispatch->private_bytes, 4) * program->target->wave_size;
    return (sw_executor){program, make_core, run_workgroup, (uint32_t)(program->code->size / 4), describe};
}
