/* emulator.c - reads a kernel's descriptor, starts the waves of a workgroup and gives them turns.
 *
 * The initial state is that of "Initial Kernel Execution State" in LLVM's AMDGPU usage guide. */
#include <fenv.h>
#include <stdio.h>

#include "amd/emu/sanitize.h"
#include "amd/object/descriptor.h"

static unsigned field_of(const sw_emu_program *program, sw_amd_descriptor_field field)
{
    return (unsigned)sw_amd_descriptor_get(program->descriptor, field);
}

/* Starting a wave */

static uint32_t initial_mode(const sw_emu_program *program)
{
    uint32_t rounding = field_of(program, SW_AMD_KD_ROUND_32) | field_of(program, SW_AMD_KD_ROUND_16_64) << 2;
    uint32_t denormals =
        field_of(program, SW_AMD_KD_DENORMALS_32) | field_of(program, SW_AMD_KD_DENORMALS_16_64) << 2;
    return rounding << SW_EMU_ROUNDING_SHIFT | denormals << SW_EMU_DENORMAL_SHIFT |
           field_of(program, SW_AMD_KD_DX10_CLAMP) * SW_EMU_DX10_CLAMP |
           field_of(program, SW_AMD_KD_IEEE_MODE) * SW_EMU_IEEE |
           field_of(program, SW_AMD_KD_FP16_OVERFLOW) * SW_EMU_FP16_OVERFLOW;
}

static void set_user_sgprs(sw_emu_wave *wave)
{
    /* Swizzled, with the lane as the index and 64 lanes to a row. */
    const uint64_t scratch_resource[2] = {SW_SCRATCH_WINDOW | UINT64_C(1) << 63, 0x00e00facffffffff};
    const sw_dispatch *dispatch = wave->core->program->dispatch;
    const uint64_t pairs[] = {dispatch->packet, dispatch->queue, dispatch->arguments, 0, SW_SCRATCH_WINDOW};
    unsigned enabled = field_of(wave->core->program, SW_AMD_KD_USER_SGPRS), next = 0;
    if (enabled & SW_AMD_USER_PRIVATE_SEGMENT_BUFFER)
        for (; next < 4; next += 2)
            sw_emu_set_pair(wave, next, scratch_resource[next / 2]);
    for (unsigned i = 0; i < SW_COUNT_OF(pairs); i++)
        if (enabled & SW_AMD_USER_DISPATCH_POINTER << i) {
            sw_emu_set_pair(wave, next, pairs[i]);
            next += 2;
        }
    if (enabled & SW_AMD_USER_PRIVATE_SEGMENT_SIZE)
        wave->scalars[next] = (uint32_t)(wave->core->program->scratch_bytes / SW_EMU_LANES);
}

static void set_system_sgprs(sw_emu_wave *wave)
{
    const sw_emu_program *program = wave->core->program;
    uint32_t *next = &wave->scalars[field_of(program, SW_AMD_KD_USER_SGPR_COUNT)];
    for (unsigned axis = 0; axis < 3; axis++)
        if (field_of(program, SW_AMD_KD_WORKGROUP_IDS) >> axis & 1)
            *next++ = wave->core->worker->workgroup[axis];
    if (field_of(program, SW_AMD_KD_WORKGROUP_INFO))
        *next++ = (uint32_t)(wave->index == 0) << 31 | wave->index << 6 | wave->core->wave_count;
    if (field_of(program, SW_AMD_KD_WAVE_OFFSET))
        *next = (uint32_t)(wave->scratch.address - SW_SCRATCH_WINDOW);
}

static void set_work_items(sw_emu_wave *wave)
{
    const uint32_t *size = wave->core->worker->workgroup_size;
    uint32_t first = wave->index * SW_EMU_LANES;
    uint32_t count = SW_MIN(size[0] * size[1] * size[2] - first, SW_EMU_LANES);
    uint32_t id[3] = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
    unsigned last_axis = field_of(wave->core->program, SW_AMD_KD_WORK_ITEM_IDS);
    for (unsigned lane = 0; lane < count; lane++) {
        for (unsigned axis = 0; axis < 3 && axis <= last_axis; axis++)
            sw_emu_vector(wave, SW_AMD_VGPR + axis)[lane] = id[axis];
        for (unsigned axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
            id[axis] = 0;
    }
    sw_emu_set_pair(wave, SW_AMD_EXEC, sw_low_mask(count));
}

static void start_wave(sw_emu_wave *wave)
{
    const sw_emu_program *program = wave->core->program;
    memcpy(wave->vectors, program->garbage, sizeof(uint32_t) * SW_EMU_LANES * program->vgprs);
    memcpy(wave->scalars, program->garbage, sizeof wave->scalars);
    set_user_sgprs(wave);
    set_system_sgprs(wave);
    set_work_items(wave);
    wave->next = sw_emu_jump_target(wave, program->entry);
    wave->mode = initial_mode(program);
    wave->trap_status = 0;
    wave->scc = wave->index % 2 == 0;
    wave->state = SW_EMU_RUNNING;
    wave->hazard_history = 0;
    wave->clock = 0;
    wave->maybe_pending = (sw_emu_registers){{0}};
    memset(wave->counters, 0, sizeof wave->counters);
    wave->scratch.size = 0;
}

/* Running */

void sw_emu_blame(const sw_emu_wave *wave, const sw_emu_step *step, sw_fault *fault)
{
    unsigned long long address = sw_emu_listed_address(wave, step);
    fault->work_item += wave->index * SW_EMU_LANES;
    if (step->inst.opcode == SW_AMD_NO_OPCODE)
        snprintf(fault->instruction, sizeof fault->instruction, "the code at 0x%llx", address);
    else
        snprintf(fault->instruction, sizeof fault->instruction, "%.130s (at 0x%llx)",
                 sw_amd_text_of(wave->core->program->target, &step->inst).text, address);
}

static bool blame(const sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_emu_blame(wave, step, sw_emu_fault(wave));
    return false;
}

static bool may_need_wait(const sw_emu_wave *wave, const sw_emu_step *step)
{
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
static bool take_turn(sw_emu_wave *wave)
{
    sw_worker *worker = wave->core->worker;
    sw_emu_step *step = NULL;
    for (unsigned left = SW_CHECK_IN_INTERVAL; left > 0; left--) {
        step = wave->next;
        if (!step->action && !sw_emu_decode(wave, step))
            return blame(wave, step);
        wave->next = step->next;
        worker->executed[step->kind]++;
        if (!execute(wave, step)) {
            if (wave->state == SW_EMU_RUNNING)
                return blame(wave, step);
            break;
        }
    }
    return sw_worker_check_in(worker) || blame(wave, step);
}

static bool run_waves(sw_emu_core *core)
{
    for (;;) {
        unsigned in_state[SW_EMU_ENDED + 1] = {0};
        for (sw_emu_wave *wave = core->waves; wave < core->waves + core->wave_count; wave++) {
            if (wave->state == SW_EMU_RUNNING && !take_turn(wave))
                return false;
            in_state[wave->state]++;
        }
        if (in_state[SW_EMU_ENDED] == core->wave_count)
            return true;
        if (core->sanitizer && in_state[SW_EMU_RUNNING] == 0)
            sw_emu_sanitize_barrier(core);
        for (unsigned i = 0; i < core->wave_count && in_state[SW_EMU_RUNNING] == 0; i++)
            if (core->waves[i].state == SW_EMU_AT_BARRIER)
                core->waves[i].state = SW_EMU_RUNNING;
    }
}

static uint32_t waves_for(const uint32_t size[3])
{
    return (size[0] * size[1] * size[2] + SW_EMU_LANES - 1) / SW_EMU_LANES;
}

static bool run_workgroup(void *state, sw_worker *worker)
{
    sw_emu_core *core = state;
    core->worker = worker;
    core->wave_count = waves_for(worker->workgroup_size);
    memcpy(core->lds.host, core->program->garbage, sw_align_up(core->lds.size, SW_READ_SLACK));
    for (unsigned i = 0; i < core->wave_count; i++)
        start_wave(&core->waves[i]);
    if (core->sanitizer)
        sw_emu_sanitize_workgroup_start(core);

    /* The host program may flush denormals, round its own way or trap on exceptions. */
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    bool finished = run_waves(core);
    fesetenv(&host);
    return finished;
}

/* Preparing */

static void *allocate_aligned(sw_arena *arena, size_t size)
{
    const size_t cache_line = 64;
    uint8_t *memory = sw_allocate(arena, size + cache_line, 1);
    return memory + (0 - (uintptr_t)memory) % cache_line;
}

static void *make_core(const void *prepared, sw_arena *arena)
{
    const sw_emu_program *program = prepared;
    size_t dwords = program->code->size / 4 + 1, lds_bytes = program->dispatch->workgroup_bytes;
    sw_emu_core *core = SW_NEW(arena, sw_emu_core, 1);
    *core = (sw_emu_core){
        .program = program,
        .steps = SW_NEW_UNSET(arena, sw_emu_step, dwords),
        .step_numbers = SW_NEW(arena, uint32_t, dwords),
        .waves = SW_NEW_UNSET(arena, sw_emu_wave, program->max_waves),
        .lds = {.size = lds_bytes, .host = allocate_aligned(arena, sw_align_up(lds_bytes, SW_READ_SLACK))},
        .latest_region = program->code,
        .sanitizer = program->dispatch->sanitizes ? sw_emu_make_sanitizer(program, arena) : NULL,
    };
    /* No wave's scratch starts at offset 0 or next to another's, so a forgotten offset leads nowhere. */
    uint64_t spacing = sw_align_up(2 * program->scratch_bytes + 1, 1024);
    for (uint32_t i = 0; i < program->max_waves; i++) {
        sw_emu_wave *wave = &core->waves[i];
        wave->core = core;
        wave->index = i;
        wave->vectors = allocate_aligned(arena, sizeof(uint32_t) * SW_EMU_LANES * program->vgprs);
        wave->scratch = (sw_region){.address = SW_SCRATCH_WINDOW + (i + 1) * spacing,
                                    .host = allocate_aligned(arena, program->scratch_bytes),
                                    .writable = true};
    }
    return core;
}

static const char *descriptor_problem(const sw_emu_program *program)
{
    unsigned user_sgprs = field_of(program, SW_AMD_KD_USER_SGPR_COUNT);
    unsigned system_sgprs = sw_bit_count(field_of(program, SW_AMD_KD_WORKGROUP_IDS)) +
                            field_of(program, SW_AMD_KD_WORKGROUP_INFO) +
                            field_of(program, SW_AMD_KD_WAVE_OFFSET);
    if (!sw_region_bytes(program->code, program->entry, 4))
        return "puts its entry outside the code";
    if (program->entry % SW_AMD_ENTRY_ALIGNMENT != 0)
        return "puts its entry at an address that is not a multiple of 256";
    if (field_of(program, SW_AMD_KD_WAVE32))
        return "asks for waves of 32, which the target lacks";
    if (user_sgprs > 16 || user_sgprs < sw_amd_user_sgpr_count(field_of(program, SW_AMD_KD_USER_SGPRS)))
        return "counts fewer user SGPRs than it enables, or more than 16";
    if (user_sgprs + system_sgprs > program->sgprs)
        return "declares fewer SGPRs than it asks to have set";
    if (field_of(program, SW_AMD_KD_WORK_ITEM_IDS) > 2)
        return "asks for work-item ids in four dimensions";
    return NULL;
}

static void read_descriptor(sw_context *context, sw_emu_program *program,
                            const sw_amd_emulated_kernel *kernel)
{
    const sw_memory *memory = program->dispatch->memory;
    const sw_region *region = sw_memory_find(memory, kernel->descriptor);
    const char *problem = "or its code lies outside the code object";
    program->code = sw_memory_find(memory, kernel->code);
    program->descriptor =
        region ? sw_region_bytes(region, kernel->descriptor, SW_AMD_DESCRIPTOR_BYTES) : NULL;
    if (program->code && program->code->size <= UINT32_MAX && program->descriptor) {
        program->entry =
            kernel->descriptor + sw_amd_descriptor_get(program->descriptor, SW_AMD_KD_ENTRY_OFFSET);
        program->vgprs = 4 * (field_of(program, SW_AMD_KD_VGPR_BLOCKS) + 1);
        program->sgprs =
            16 * (field_of(program, SW_AMD_KD_SGPR_BLOCKS) / 2 + 1); /* GFX9 allots 16 at a time */
        problem = descriptor_problem(program);
    }
    if (problem)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "the descriptor of kernel '%s' %s",
                program->dispatch->kernel_name, problem);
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
    if (!target || sw_amd_is_rdna(target))
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "there is no emulator for %s", kernel->target);
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "the emulator needs a little-endian host");
    check_limit(context, (uint64_t)size[0] * size[1] * size[2], target->max_workgroup_size,
                "work-items in a workgroup");
    check_limit(context, dispatch->workgroup_bytes, target->lds_bytes, "bytes of workgroup memory");
    check_limit(context, dispatch->private_bytes, target->max_private_bytes, "bytes of private memory");

    uint8_t *garbage = SW_NEW_UNSET(arena, uint8_t, SW_EMU_GARBAGE_BYTES);
    sw_fill_garbage(garbage, SW_EMU_GARBAGE_BYTES, 0);
    sw_emu_program *program = SW_NEW(arena, sw_emu_program, 1);
    *program = (sw_emu_program){
        .dispatch = dispatch,
        .target = target,
        .load_base = kernel->load_base,
        .max_waves = waves_for(size),
        .scratch_bytes = sw_align_up(dispatch->private_bytes, 4) * SW_EMU_LANES,
        .garbage = garbage,
        .choose_formula = kernel->portable ? sw_emu_choose_portable_formula : fastest_formulas(),
    };
    read_descriptor(context, program, kernel);
    return (sw_executor){program, make_core, run_workgroup};
}
