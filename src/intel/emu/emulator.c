/* emulator.c - starts the threads of a workgroup with the payload that zebin describes, and gives them turns.
 */
#include <stdio.h>

#include "intel/emu/thread.h"

/* No thread's scratch space starts at the window or next to another's, so a wrong base leads nowhere. */
enum { SCRATCH_SPACING = 4 << 20 };

/* Starting */

static uint64_t payload_value(const sw_eu_core *core, sw_intel_payload_kind kind, unsigned axis)
{
    const sw_grid *grid = &core->program->dispatch->grid;
    switch (kind) {
    case SW_INTEL_PAYLOAD_GLOBAL_OFFSET: return grid->offset[axis];
    case SW_INTEL_PAYLOAD_LOCAL_SIZE: return core->worker->workgroup_size[axis];
    case SW_INTEL_PAYLOAD_ENQUEUED_LOCAL_SIZE: return grid->workgroup_size[axis];
    case SW_INTEL_PAYLOAD_GROUP_COUNT: return grid->workgroups[axis];
    case SW_INTEL_PAYLOAD_GLOBAL_SIZE: return grid->size[axis];
    case SW_INTEL_PAYLOAD_DIMENSIONS: return grid->dimensions;
    case SW_INTEL_PAYLOAD_PRIVATE_BASE: return sw_eu_private_window(core->target) >> axis % 2 * 32;
    case SW_INTEL_PAYLOAD_LOCAL_END: return core->local_memory.size - core->program->kernel->local_bytes;
    default: return 0;
    }
}

static void fill_payload_item(const sw_eu_core *core, const sw_intel_payload_item *item, uint8_t *to)
{
    const uint8_t *from = core->program->arguments + item->from;
    memset(to, 0, item->size);
    if (item->kind == SW_INTEL_PAYLOAD_ARGUMENT)
        memcpy(to, from, SW_MIN(item->size, item->from_size));
    else if (item->kind == SW_INTEL_PAYLOAD_LOCAL_POINTER)
        sw_store_little(to, sw_load_little(from, 4) - core->program->kernel->local_bytes,
                        SW_MIN(item->size, 4));
    else
        for (unsigned axis = 0; axis < SW_MIN(item->size / 4, 3); axis++)
            sw_store_little(to + (size_t)4 * axis, payload_value(core, item->kind, axis), 4);
}

static void fill_first_bytes(sw_eu_core *core)
{
    static const uint8_t id_dwords[3] = {1, 6, 7};
    const sw_intel_emulated_kernel *kernel = core->program->kernel;
    uint8_t *bytes = core->first_bytes;
    memcpy(bytes, core->program->garbage, SW_EU_BYTES);
    for (unsigned axis = 0; axis < 3; axis++)
        sw_store_little(bytes + (size_t)4 * id_dwords[axis], core->worker->workgroup[axis], 4);
    bytes[3] = SW_EU_LOCAL_SLOT;
    bytes[11] = (uint8_t)((bytes[11] & ~(sw_intel_barrier_mask(core->target) >> 24)) | SW_EU_BARRIER_ID);
    memset(bytes + SW_EU_STATE, 0, SW_EU_BYTES - SW_EU_STATE);
    SW_EACH (item, &kernel->payload)
        fill_payload_item(core, item, bytes + sw_intel_cross_thread_start(kernel) + item->offset);
}

static void start_thread(sw_eu_thread *thread)
{
    const sw_intel_emulated_kernel *kernel = thread->core->program->kernel;
    const uint32_t *size = thread->core->worker->workgroup_size;
    uint32_t first = thread->index * kernel->width;
    uint32_t count = SW_MIN(size[0] * size[1] * size[2] - first, kernel->width);
    memcpy(thread->bytes, thread->core->first_bytes, SW_EU_BYTES);
    memcpy(thread->accumulator_tops, thread->core->program->garbage, sizeof thread->accumulator_tops);
    for (uint32_t channel = 0; channel < count; channel++)
        for (uint32_t axis = 0, rest = first + channel; axis < kernel->local_id_axes; rest /= size[axis++])
            sw_store_little(&thread->bytes[32 + axis * SW_MAX(32, kernel->width * 2) + channel * 2],
                            rest % size[axis], 2);
    thread->active = (uint32_t)sw_low_mask(count);
    sw_eu_set_dword(thread, 20, (uint32_t)thread->scratch.address | thread->index);
    sw_eu_set_dword(thread, SW_EU_STATE + 8, thread->active);
    thread->address = kernel->entry;
    thread->state = SW_EU_RUNNING;
    thread->parked = thread->notifications = 0;
    thread->next_resume = UINT32_MAX;
    thread->has_signalled = false;
    thread->scoreboard = (sw_eu_scoreboard){0};
    sw_fill_garbage(thread->scratch.host, sw_align_up(thread->scratch.size, SW_READ_SLACK), thread->index);
    sw_fill_garbage(thread->private_memory.host, sw_align_up(thread->private_memory.size, SW_READ_SLACK),
                    thread->index);
}

/* Running */

static bool blame(const sw_eu_thread *thread)
{
    sw_fault *fault = &thread->core->worker->fault;
    const uint32_t *size = thread->core->worker->workgroup_size;
    const sw_eu_step *step = thread->latest;
    char text[SW_INTEL_TEXT_BYTES] = "the code";
    /* Without the mask, a channel need not be a work-item. */
    fault->work_item = SW_MIN(fault->work_item + thread->index * thread->core->program->kernel->width,
                              size[0] * size[1] * size[2] - 1);
    if (step->next_address)
        sw_intel_print(thread->core->target, &step->instruction, step->address, text);
    snprintf(fault->instruction, sizeof fault->instruction, "%.140s (at 0x%x)", text, step->address);
    return false;
}

static bool execute(sw_eu_thread *thread, const sw_eu_step *step)
{
    const sw_intel_instruction *instruction = &step->instruction;
    bool has_scoreboard = thread->core->target->generation == SW_INTEL_GEN12;
    uint32_t channels = sw_eu_all_channels(step);
    if (!(instruction->options & SW_INTEL_NO_MASK))
        channels &= thread->active >> instruction->first_channel;
    if (instruction->predicate && instruction->opcode != SW_INTEL_SEL)
        channels &= sw_eu_predicate(thread, instruction);
    if (step->uses_special)
        sw_eu_set_dword(thread, SW_EU_ENABLES, thread->active);
    thread->address = step->next_address;
    thread->core->worker->executed[step->kind]++;
    if (thread->core->worker->tallies)
        sw_add_to_tallies(thread->core->worker->tallies, step->address, thread->active);
    if ((has_scoreboard && !sw_eu_check_scoreboard(thread, step)) || !step->action(thread, step, channels))
        return false;
    if (has_scoreboard)
        sw_eu_note_issued(thread, step);
    if (step->uses_special)
        sw_eu_take_rounding(thread);
    if (thread->address == thread->next_resume)
        sw_eu_resume_channels(thread);
    return thread->address < thread->core->program->kernel->code_size || thread->state == SW_EU_ENDED ||
           SW_EU_FAULT(thread, "the thread runs past the end of the code");
}

/* A turn ends early at a barrier or the thread's end. Its limit lets one thread spin until another has acted.
 */
static bool take_turn(sw_eu_thread *thread)
{
    sw_eu_core *core = thread->core;
    sw_eu_take_rounding(thread);
    for (unsigned left = SW_CHECK_IN_INTERVAL; left > 0 && thread->state == SW_EU_RUNNING; left--) {
        uint32_t *number = &core->step_numbers[thread->address / SW_INTEL_COMPACT_BYTES];
        sw_eu_step *step = &core->steps[*number ? *number - 1 : core->step_count];
        thread->latest = step;
        if (!*number) {
            if (!sw_eu_decode(thread, thread->address, step))
                return false;
            *number = ++core->step_count;
        }
        if (!execute(thread, step))
            return false;
    }
    return sw_worker_check_in(core->worker);
}

static bool run_threads(sw_eu_core *core)
{
    sw_eu_thread *end = core->threads + core->thread_count;
    for (bool has_run = true; has_run;) {
        has_run = false;
        for (sw_eu_thread *thread = core->threads; thread < end; thread++) {
            if (thread->state != SW_EU_RUNNING)
                continue;
            has_run = true;
            if (!take_turn(thread))
                return blame(thread);
        }
    }
    for (sw_eu_thread *thread = core->threads; thread < end; thread++)
        if (thread->state == SW_EU_WAITING) {
            SW_EU_FAULT(thread, "the barrier never opens, because other threads of the workgroup have ended");
            return blame(thread);
        }
    return true;
}

static uint32_t threads_for(const sw_eu_program *program, const uint32_t size[3])
{
    return (size[0] * size[1] * size[2] + program->kernel->width - 1) / program->kernel->width;
}

static bool run_workgroup(void *state, sw_worker *worker)
{
    sw_eu_core *core = state;
    core->worker = worker;
    core->thread_count = threads_for(core->program, worker->workgroup_size);
    core->signalled = 0;
    sw_fill_garbage(core->local_memory.host, sw_align_up(core->local_memory.size, SW_READ_SLACK), 1);
    fill_first_bytes(core);
    for (uint32_t i = 0; i < core->thread_count; i++)
        start_thread(&core->threads[i]);

    return run_threads(core);
}

static uint64_t describe(const void *prepared, uint32_t offset, sw_buffer *text)
{
    const sw_intel_emulated_kernel *kernel = ((const sw_eu_program *)prepared)->kernel;
    sw_intel_instruction instruction;
    char printed[SW_INTEL_TEXT_BYTES] = "";
    if (!sw_intel_decode(kernel->target, kernel->code + offset, kernel->code_size - offset, &instruction))
        sw_intel_print(kernel->target, &instruction, offset, printed);
    sw_append_text(text, printed);
    return offset;
}

/* Preparing */

static sw_region make_region(sw_arena *arena, uint64_t address, uint32_t size, const char *name)
{
    uint64_t *room = SW_NEW_UNSET(arena, uint64_t, sw_align_up(size, SW_READ_SLACK) / 8 + 1);
    return (sw_region){address, size, (uint8_t *)room, true, name};
}

static void *make_core(const void *prepared, sw_arena *arena)
{
    const sw_eu_program *program = prepared;
    const sw_intel_emulated_kernel *kernel = program->kernel;
    uint32_t places = kernel->code_size / SW_INTEL_COMPACT_BYTES + 1;
    uint32_t thread_count = threads_for(program, program->dispatch->grid.workgroup_size);
    sw_eu_core *core = SW_NEW(arena, sw_eu_core, 1);
    core->program = program;
    core->target = kernel->target;
    core->steps = SW_NEW_UNSET(arena, sw_eu_step, places);
    core->step_numbers = SW_NEW(arena, uint32_t, places);
    core->threads = SW_NEW_UNSET(arena, sw_eu_thread, thread_count);
    core->local_memory =
        make_region(arena, 0, program->dispatch->workgroup_bytes, "the workgroup's local memory");
    for (uint32_t i = 0; i < thread_count; i++) {
        sw_eu_thread *thread = &core->threads[i];
        thread->core = core;
        thread->index = i;
        thread->scratch = make_region(arena, SW_NARROW_WINDOW + (i + UINT64_C(1)) * SCRATCH_SPACING,
                                      kernel->scratch_bytes, "the thread's scratch space");
        thread->private_memory =
            make_region(arena, sw_eu_private_window(core->target) + (uint64_t)i * kernel->private_bytes,
                        kernel->private_bytes, "the thread's private memory");
    }
    return core;
}

sw_executor sw_intel_emulator_prepare(sw_arena *arena, const sw_dispatch *dispatch,
                                      const sw_intel_emulated_kernel *kernel)
{
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        sw_fail(arena->context, SW_UNSUPPORTED, SW_NOWHERE, "the emulator needs a little-endian host");
    if (dispatch->sanitizes)
        sw_fail(arena->context, SW_UNSUPPORTED, SW_NOWHERE,
                "sanitizing an Intel code object is not supported: sanitize its source");
    const sw_region *arguments = sw_memory_find(dispatch->memory, dispatch->arguments);
    sw_eu_program *program = SW_NEW(arena, sw_eu_program, 1);
    program->dispatch = dispatch;
    program->kernel = kernel;
    program->arguments = arguments ? arguments->host : program->garbage;
    sw_fill_garbage(program->garbage, sizeof program->garbage, 0);
    program->surfaces[0].is_bound = !kernel->target->has_wide_addresses; /* to all of memory */
    SW_EACH (surface, &kernel->surfaces)
        program->surfaces[surface->index] =
            (struct sw_eu_surface){true, sw_load_little(program->arguments + surface->from, 8)};
    return (sw_executor){program, make_core, run_workgroup, kernel->code_size / 4, describe};
}
