/* launch.c - sw_launch: do what a GPU runtime does before a kernel starts, then run it. */
#include "device/launch.h"

#include "base/buffer.h"
#include "device/printf.h"
#include "device/workers.h"

enum { STACK_BYTES = 16 << 10, KERNELS_LISTED = 20 };

typedef struct launch_call {
    const sw_program *program;
    const sw_launch_options *options;
    const sw_run_statistics *statistics;
    const uint8_t *printed; /* these two: if the kernel calls printf */
    sw_launch_options printing;
} launch_call;

static const sw_device_kernel *choose_kernel(sw_launcher *launcher, const sw_program *program)
{
    const char *name = launcher->options.kernel;
    uint32_t count = program->kernels.count;
    SW_EACH (kernel, &program->kernels)
        if (name ? strcmp(kernel->info.name, name) == 0 : count == 1)
            return kernel;
    if (count == 0)
        sw_fail(launcher->context, SW_INVALID_INPUT, SW_NOWHERE, "there is no kernel to run");

    sw_buffer list = {.arena = &launcher->context->work};
    for (uint32_t i = 0; i < SW_MIN(count, KERNELS_LISTED); i++)
        sw_print(&list, "%s%s", i ? ", " : "", program->kernels.items[i].info.name);
    if (count > KERNELS_LISTED)
        sw_print(&list, " and %u more", count - KERNELS_LISTED);
    if (name)
        SW_FAIL_LAUNCH(launcher, "there is no kernel `%s`; the program has %s", name, sw_buffer_text(&list));
    SW_FAIL_LAUNCH(launcher, "name the kernel to run (--kernel); the program has %s", sw_buffer_text(&list));
}

static uint8_t *add_read_only(sw_launcher *launcher, size_t size, const char *name, uint64_t *address)
{
    sw_arena *arena = &launcher->context->work;
    *address = sw_memory_next_address(&launcher->memory);
    uint8_t *bytes = sw_allocate_device_bytes(arena, *address, size);
    sw_memory_add(arena, &launcher->memory, (sw_region){*address, size, bytes, false, name});
    return bytes;
}

static void fill_dispatch(sw_launcher *launcher)
{
    const sw_device_kernel *kernel = launcher->kernel;
    sw_dispatch *dispatch = &launcher->dispatch;
    uint64_t limit = launcher->options.max_instructions;
    dispatch->kernel_name = kernel->info.name;
    dispatch->observe_private = launcher->options.observe_private;
    dispatch->observer_state = launcher->options.user;
    dispatch->memory = &launcher->memory;
    dispatch->instruction_limit = limit ? limit : SW_DEFAULT_MAX_INSTRUCTIONS;
    dispatch->private_bytes = kernel->info.private_bytes + (kernel->needs_stack ? STACK_BYTES : 0);
    sw_choose_grid(launcher);

    uint8_t *queue = add_read_only(launcher, SW_QUEUE_BYTES, "the queue", &dispatch->queue);
    uint8_t *packet = add_read_only(launcher, SW_PACKET_BYTES, "the dispatch packet", &dispatch->packet);
    uint8_t *block = add_read_only(launcher, kernel->argument_bytes, "the arguments", &dispatch->arguments);
    dispatch->hidden_arguments = dispatch->arguments + sw_align_up(kernel->signature.size, 8);

    /* A runtime writes only what the metadata lists, so code that reads anything else must go wrong. */
    sw_fill_garbage(block, kernel->argument_bytes, dispatch->arguments);
    sw_bind_arguments(launcher, block);
    SW_EACH (hidden, &kernel->hidden)
        sw_store_little(block + hidden->offset, sw_hidden_value(hidden, dispatch), hidden->size);
    sw_write_packet(packet, dispatch, kernel->entry);
    sw_write_queue(queue);
}

void sw_run_kernel(sw_launcher *launcher, const sw_program *program, sw_run_statistics *statistics)
{
    if (program->hand_over) {
        program->hand_over(launcher, program, statistics);
        return;
    }
    sw_context *context = launcher->context;
    launcher->memory.is_narrow = program->memory.is_narrow;
    SW_EACH (region, &program->memory.regions)
        sw_memory_add(&context->work, &launcher->memory, *region);
    launcher->dispatch.sanitizes = program->sanitizes;
    launcher->dispatch.estimates = launcher->options.estimate;
    fill_dispatch(launcher);
    sw_executor executor = program->prepare(context, program, launcher->kernel, &launcher->dispatch);
    sw_run_workgroups(context, &launcher->dispatch, executor, &launcher->options, statistics);
}

static void launch(sw_context *context, void *argument)
{
    launch_call *call = argument;
    const sw_program *program = call->program;
    sw_launcher launcher = {.context = context};
    if (!program)
        SW_FAIL_LAUNCH(&launcher, "there is no program to launch");
    sw_set_source_name(context, program->source_name);
    sw_read_sized_struct(context, &launcher.options, sizeof launcher.options, call->options);
    const sw_device_kernel *kernel = launcher.kernel = choose_kernel(&launcher, program);
    if (kernel->refusal)
        sw_fail(context, SW_UNSUPPORTED, kernel->refusal_place, "%s", kernel->refusal);
    if (launcher.options.estimate && !program->has_timing_model)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "only the AMD emulator can estimate cycles");

    sw_run_statistics *statistics = SW_NEW(&context->results, sw_run_statistics, 1);
    statistics->kernel = sw_copy_string(&context->results, sw_string_of(kernel->info.name));
    if (sw_kernel_prints(&kernel->signature)) {
        sw_check_arguments(&launcher);
        call->printed = sw_add_printf_argument(&launcher);
        call->printing = launcher.options;
    }
    sw_run_kernel(&launcher, program, statistics);
    memcpy(statistics->workgroup_size, launcher.dispatch.grid.workgroup_size,
           sizeof statistics->workgroup_size);
    call->statistics = statistics;
}

sw_status sw_launch(sw_context *context, sw_program *program, const sw_launch_options *options,
                    const sw_run_statistics **statistics)
{
    launch_call call = {.program = program, .options = options};
    sw_status status = sw_guarded_call(context, launch, &call);
    if (call.printing.print)
        sw_print_records(call.printed, &program->memory, &call.printing);
    if (statistics)
        *statistics = call.statistics;
    return status;
}
