/* launch.c - running a kernel, with a copy of its arguments as they were when it was enqueued. */
#define _POSIX_C_SOURCE 200809L
#include "commands.h"
#include "program.h"

typedef struct launching {
    command command;
    cl_kernel kernel;
    sw_program *program;
    sw_launch_options options;
    cl_mem *buffers; /* by argument */
    sw_argument arguments[];
} launching;

static void print(void *user, const char *text, size_t length)
{
    *(bool *)user = true;
    fwrite(text, 1, length, stdout);
}

static void report(cl_command_queue queue)
{
    char *text = NULL;
    size_t length;
    FILE *log = open_memstream(&text, &length);
    if (!log)
        return;
    sw_cl_print_diagnostics(queue->launcher, log);
    if (fclose(log) == 0)
        sw_cl_report(queue->context, text);
    free(text);
}

static cl_int run_kernel(command *self, cl_command_queue queue)
{
    launching *launch = (launching *)self;
    const sw_run_statistics *statistics;
    bool has_printed = false;
    launch->options.user = &has_printed;
    fenv_t programs = reset_floats();
    sw_status status = sw_launch(queue->launcher, launch->program, &launch->options, &statistics);
    fesetenv(&programs);
    if (has_printed)
        fflush(stdout);
    if (status == SW_OK)
        sw_cl_keep_launch(queue->device->target, statistics);
    else
        report(queue);
    return status == SW_OK              ? CL_COMPLETE
           : status == SW_OUT_OF_MEMORY ? CL_OUT_OF_HOST_MEMORY
                                        : CL_OUT_OF_RESOURCES;
}

static void finish_launch(command *self)
{
    launching *launch = (launching *)self;
    for (size_t i = 0; i < launch->options.argument_count; i++) {
        sw_cl_drop(launch->buffers[i]);
        if (launch->arguments[i].kind == SW_ARGUMENT_VALUE)
            free(launch->arguments[i].data);
    }
    free(launch->buffers);
    sw_cl_drop(launch->kernel);
}

static cl_int copy_arguments(launching *launch)
{
    const sw_kernel_info *info = launch->kernel->info;
    launch->buffers = calloc(info->parameter_count + 1, sizeof(cl_mem));
    for (size_t i = 0; launch->buffers && i < info->parameter_count; i++, launch->options.argument_count++) {
        const kernel_argument *given = &launch->kernel->arguments[i];
        sw_argument_kind kind = info->parameters[i]->kind;
        blob value = {.size = given->size};
        if (kind == SW_ARGUMENT_VALUE && !sw_cl_copy_blob(&value, given->value, given->size))
            return CL_OUT_OF_HOST_MEMORY;
        if (given->buffer && !sw_cl_hold_if_alive(given->buffer))
            return CL_INVALID_KERNEL_ARGS;
        if (given->buffer)
            value = (blob){given->buffer->data, given->buffer->size};
        launch->buffers[i] = given->buffer;
        launch->arguments[i] = (sw_argument){
            kind == SW_ARGUMENT_BUFFER && !given->buffer ? SW_ARGUMENT_NULL : kind, value.data, value.size};
    }
    return launch->buffers ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

typedef struct range {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
} range;

static cl_int read_workgroup_size(const range *given, cl_device_id device, const sw_kernel_info *info,
                                  sw_launch_options *options)
{
    size_t items = 1;
    for (cl_uint axis = 0; axis < 3; axis++) {
        size_t required = info->required_workgroup_size[axis],
               global = axis < given->dimensions ? given->global[axis] : 1;
        size_t size = !given->local ? required : axis < given->dimensions ? given->local[axis] : 1;
        if (size > sw_cl_largest_workgroup(device))
            return CL_INVALID_WORK_ITEM_SIZE;
        if ((given->local || required) && (size == 0 || global % size != 0 || (required && size != required)))
            return CL_INVALID_WORK_GROUP_SIZE;
        options->workgroup_size[axis] = (uint32_t)size;
        items *= size;
    }
    return items > sw_cl_workgroup_limit(device, info) ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
}

static cl_int read_range(const range *given, cl_device_id device, const sw_kernel_info *info,
                         sw_launch_options *options)
{
    if (given->dimensions < 1 || given->dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    options->dimensions = given->dimensions;
    for (cl_uint axis = 0; axis < given->dimensions; axis++) {
        if (!given->global || given->global[axis] == 0 || given->global[axis] > UINT32_MAX)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (given->offset &&
            given->offset[axis] > (device->is_intel ? UINT32_MAX : SIZE_MAX - given->global[axis]))
            return CL_INVALID_GLOBAL_OFFSET;
        options->global_size[axis] = given->global[axis];
        options->global_offset[axis] = given->offset ? given->offset[axis] : 0;
    }
    return read_workgroup_size(given, device, info, options);
}

static cl_int check_launch(cl_kernel kernel, const sw_program *program, cl_device_id device,
                           const range *grid, sw_launch_options *options)
{
    const sw_kernel_info *info = sw_cl_kernel_named(program, kernel->info->name);
    if (!info)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    for (size_t i = 0; i < info->parameter_count; i++)
        if (!kernel->arguments[i].is_set)
            return CL_INVALID_KERNEL_ARGS;
    return sw_cl_local_bytes(kernel, info) > LOCAL_BYTES ? CL_OUT_OF_RESOURCES
                                                         : read_range(grid, device, info, options);
}

static cl_int submit_kernel(const submission *given, cl_kernel kernel, const range *grid)
{
    cl_command_queue queue = given->queue;
    if (!is_a(queue, QUEUE) || !is_a(kernel, KERNEL))
        return is_a(queue, QUEUE) ? CL_INVALID_KERNEL : CL_INVALID_COMMAND_QUEUE;
    if (kernel->program->context != queue->context)
        return CL_INVALID_CONTEXT;
    int index = sw_cl_find_device(&kernel->program->devices, queue->device);
    sw_program *program = index < 0 ? NULL : kernel->program->builds[index].loaded;
    const driver_settings *settings = &queue->device->platform->settings;
    sw_launch_options options = {.size = sizeof options,
                                 .kernel = kernel->info->name,
                                 .threads = settings->threads,
                                 .max_instructions = settings->max_instructions,
                                 .print = print};
    cl_int status = check_launch(kernel, program, queue->device, grid, &options);
    if (status != CL_SUCCESS)
        return status;
    launching *launch = malloc(sizeof *launch + kernel->info->parameter_count * sizeof(sw_argument));
    if (!launch)
        return CL_OUT_OF_HOST_MEMORY;
    *launch =
        (launching){{.run = run_kernel, .finish = finish_launch}, sw_cl_hold(kernel), program, options, NULL};
    launch->options.arguments = launch->arguments;
    status = copy_arguments(launch);
    if (status == CL_SUCCESS)
        return sw_cl_submit(given, &launch->command);
    finish_launch(&launch->command);
    free(launch);
    return status;
}

static cl_int CL_API_CALL enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                        const size_t *offset, const size_t *global, const size_t *local,
                                        WAITS)
{
    return submit_kernel(AS(NDRANGE_KERNEL, false), kernel, &(range){dimensions, offset, global, local});
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, WAITS)
{
    const size_t one = 1;
    return submit_kernel(AS(TASK, false), kernel, &(range){1, NULL, &one, &one});
}

void sw_cl_add_launches(cl_icd_dispatch *table)
{
    table->clEnqueueNDRangeKernel = enqueue_range;
    table->clEnqueueTask = enqueue_task;
}
