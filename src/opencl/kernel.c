/* kernel.c - kernels and their arguments. While a program has kernels it cannot be built again, so what they
 * point to stays. */
#include "program.h"

const sw_kernel_info *sw_cl_kernel_named(const sw_program *program, const char *name)
{
    const sw_kernel_info *kernel = NULL;
    for (size_t i = 0;
         program && (kernel = sw_program_kernel(program, i)) && strcmp(kernel->name, name) != 0;)
        i++;
    return kernel;
}

static void destroy(void *self)
{
    cl_kernel kernel = self;
    for (size_t i = 0; i < kernel->info->parameter_count; i++) {
        free(kernel->arguments[i].value);
        sw_cl_stop_watching(kernel->arguments[i].buffer);
    }
    atomic_fetch_sub(&kernel->program->kernel_count, 1);
    sw_cl_drop(kernel->program);
}

static bool are_alike(const sw_kernel_info *a, const sw_kernel_info *b)
{
    bool is_same = b && a->parameter_count == b->parameter_count;
    for (size_t i = 0; is_same && i < a->parameter_count; i++)
        is_same =
            a->parameters[i]->kind == b->parameters[i]->kind &&
            (a->parameters[i]->kind != SW_ARGUMENT_VALUE || a->parameters[i]->size == b->parameters[i]->size);
    return is_same;
}

/* With the program's lock held. */
static cl_int make_kernel(cl_program program, const sw_kernel_info *info, cl_kernel *made)
{
    for (cl_uint i = 0; i < program->devices.count; i++)
        if (program->builds[i].loaded &&
            !are_alike(info, sw_cl_kernel_named(program->builds[i].loaded, info->name)))
            return CL_INVALID_KERNEL_DEFINITION;
    cl_kernel kernel = *made =
        sw_cl_new_object(sizeof *kernel + info->parameter_count * sizeof(kernel_argument), KERNEL, destroy);
    if (!kernel)
        return CL_OUT_OF_HOST_MEMORY;
    kernel->program = sw_cl_hold(program);
    kernel->info = info;
    atomic_fetch_add(&program->kernel_count, 1);
    return CL_SUCCESS;
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *status_out)
{
    if (!is_a(program, PROGRAM))
        return outcome(NULL, CL_INVALID_PROGRAM, status_out);
    pthread_mutex_lock(&program->lock);
    const build *executable = sw_cl_any_executable(program);
    const sw_kernel_info *info = executable && name ? sw_cl_kernel_named(executable->loaded, name) : NULL;
    cl_kernel kernel = NULL;
    cl_int status = !executable ? CL_INVALID_PROGRAM_EXECUTABLE
                    : !name     ? CL_INVALID_VALUE
                    : !info     ? CL_INVALID_KERNEL_NAME
                                : make_kernel(program, info, &kernel);
    pthread_mutex_unlock(&program->lock);
    return outcome(kernel, status, status_out);
}

static cl_int make_all(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_out)
{
    const build *executable = sw_cl_any_executable(program);
    if (!executable)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    cl_uint count = 0, made = 0;
    while (sw_program_kernel(executable->loaded, count))
        count++;
    cl_int status = kernels && room < count ? CL_INVALID_VALUE : CL_SUCCESS;
    while (kernels && status == CL_SUCCESS && made < count) {
        status = make_kernel(program, sw_program_kernel(executable->loaded, made), &kernels[made]);
        made += status == CL_SUCCESS;
    }
    while (status != CL_SUCCESS && made > 0)
        sw_cl_drop(kernels[--made]);
    if (count_out && status == CL_SUCCESS)
        *count_out = count;
    return status;
}

static cl_int CL_API_CALL create_all(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_out)
{
    if (!is_a(program, PROGRAM))
        return CL_INVALID_PROGRAM;
    pthread_mutex_lock(&program->lock);
    cl_int status = make_all(program, room, kernels, count_out);
    pthread_mutex_unlock(&program->lock);
    return status;
}

static cl_int read_argument(cl_kernel kernel, const sw_parameter_info *parameter, const void *value,
                            kernel_argument *read)
{
    if (parameter->kind == SW_ARGUMENT_LOCAL)
        return value ? CL_INVALID_ARG_VALUE : read->size ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
    if (parameter->kind == SW_ARGUMENT_VALUE) {
        blob copy;
        if (!value || read->size != parameter->size)
            return value ? CL_INVALID_ARG_SIZE : CL_INVALID_ARG_VALUE;
        read->value = sw_cl_copy_blob(&copy, value, read->size) ? copy.data : NULL;
        return read->value ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    }
    if (read->size != sizeof(cl_mem))
        return CL_INVALID_ARG_SIZE;
    if (value)
        memcpy(&read->buffer, value, sizeof(cl_mem));
    bool is_right =
        !read->buffer || (is_a(read->buffer, BUFFER) && read->buffer->context == kernel->program->context);
    return is_right ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
}

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (!is_a(kernel, KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->info->parameter_count)
        return CL_INVALID_ARG_INDEX;
    kernel_argument read = {.is_set = true, .size = size}, *slot = &kernel->arguments[index];
    cl_int status = read_argument(kernel, kernel->info->parameters[index], value, &read);
    if (status != CL_SUCCESS)
        return status;
    sw_cl_watch(read.buffer);
    sw_cl_stop_watching(slot->buffer);
    free(slot->value);
    *slot = read;
    return CL_SUCCESS;
}

static cl_int give_attributes(answer where, const uint32_t required[3])
{
    char text[64] = "";
    if (required[0])
        snprintf(text, sizeof text, "reqd_work_group_size(%u,%u,%u)", required[0], required[1], required[2]);
    return sw_cl_give_text(where, text);
}

static cl_int CL_API_CALL get_kernel_info(cl_kernel kernel, cl_kernel_info name, size_t room, void *to,
                                          size_t *size)
{
    answer where = {room, to, size};
    if (!is_a(kernel, KERNEL))
        return CL_INVALID_KERNEL;
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return sw_cl_give_text(where, kernel->info->name);
    case CL_KERNEL_NUM_ARGS: return GIVE(where, cl_uint, (cl_uint)kernel->info->parameter_count);
    case CL_KERNEL_REFERENCE_COUNT: return GIVE(where, cl_uint, atomic_load(&kernel->object.references));
    case CL_KERNEL_CONTEXT: return GIVE(where, cl_context, kernel->program->context);
    case CL_KERNEL_PROGRAM: return GIVE(where, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES: return give_attributes(where, kernel->info->required_workgroup_size);
    default: return CL_INVALID_VALUE;
    }
}

uint64_t sw_cl_local_bytes(cl_kernel kernel, const sw_kernel_info *info)
{
    const uint64_t alignment = 16, too_many = UINT32_MAX;
    uint64_t bytes = info->workgroup_bytes;
    for (size_t i = 0; i < info->parameter_count; i++)
        if (info->parameters[i]->kind == SW_ARGUMENT_LOCAL && kernel->arguments[i].is_set)
            bytes = (bytes + alignment - 1) / alignment * alignment +
                    (kernel->arguments[i].size < too_many ? kernel->arguments[i].size : too_many);
    return bytes;
}

size_t sw_cl_workgroup_limit(cl_device_id device, const sw_kernel_info *info)
{
    size_t most = sw_cl_largest_workgroup(device);
    return info->max_workgroup_size < most ? info->max_workgroup_size : most;
}

static cl_int CL_API_CALL get_workgroup_info(cl_kernel kernel, cl_device_id device,
                                             cl_kernel_work_group_info name, size_t room, void *to,
                                             size_t *size)
{
    answer where = {room, to, size};
    if (!is_a(kernel, KERNEL))
        return CL_INVALID_KERNEL;
    const device_list *devices = &kernel->program->devices;
    int index = !device && devices->count == 1 ? 0 : sw_cl_find_device(devices, device);
    const sw_kernel_info *info =
        index < 0 ? NULL : sw_cl_kernel_named(kernel->program->builds[index].loaded, kernel->info->name);
    if (!info)
        return CL_INVALID_DEVICE;
    const uint32_t *required = info->required_workgroup_size;
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return GIVE(where, size_t, sw_cl_workgroup_limit(devices->items[index], info));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return GIVE(where, size_t, required[0], required[1], required[2]);
    case CL_KERNEL_LOCAL_MEM_SIZE: return GIVE(where, cl_ulong, sw_cl_local_bytes(kernel, info));
    case CL_KERNEL_PRIVATE_MEM_SIZE: return GIVE(where, cl_ulong, info->private_bytes);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return GIVE(where, size_t, sw_cl_subgroup_size(devices->items[index]));
    default: return CL_INVALID_VALUE;
    }
}

/* A code object says too little, so the program is read once more, for the interpreter. */
static const sw_parameter_info *describe_parameter(cl_kernel kernel, cl_uint index)
{
    pthread_mutex_lock(&kernel->program->lock);
    build *executable = sw_cl_any_executable(kernel->program);
    if (!executable->described && executable->describes_arguments)
        executable->described = sw_cl_load(executable, "ref", false, NULL);
    const sw_kernel_info *info = sw_cl_kernel_named(executable->described, kernel->info->name);
    pthread_mutex_unlock(&kernel->program->lock);
    return info && index < info->parameter_count && info->parameters[index]->qualifiers
               ? info->parameters[index]
               : NULL;
}

static cl_int CL_API_CALL get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                                            size_t room, void *to, size_t *size)
{
    answer where = {room, to, size};
    if (!is_a(kernel, KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->info->parameter_count)
        return CL_INVALID_ARG_INDEX;
    const sw_parameter_info *parameter = describe_parameter(kernel, index);
    if (!parameter)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    switch (name) {
    case CL_KERNEL_ARG_NAME: return sw_cl_give_text(where, parameter->name);
    case CL_KERNEL_ARG_TYPE_NAME: return sw_cl_give_text(where, parameter->type_name);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return GIVE(where, cl_kernel_arg_access_qualifier, CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return GIVE(where, cl_kernel_arg_address_qualifier,
                    parameter->kind == SW_ARGUMENT_VALUE   ? CL_KERNEL_ARG_ADDRESS_PRIVATE
                    : parameter->kind == SW_ARGUMENT_LOCAL ? CL_KERNEL_ARG_ADDRESS_LOCAL
                    : parameter->is_in_constant_memory     ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                                           : CL_KERNEL_ARG_ADDRESS_GLOBAL);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return GIVE(where, cl_kernel_arg_type_qualifier,
                    (strstr(parameter->qualifiers, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
                        (strstr(parameter->qualifiers, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
                        (strstr(parameter->qualifiers, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
    default: return CL_INVALID_VALUE;
    }
}

COUNTS_REFERENCES(cl_kernel, KERNEL)

void sw_cl_add_kernels(cl_icd_dispatch *table)
{
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_all;
    table->clSetKernelArg = set_argument;
    table->clGetKernelInfo = get_kernel_info;
    table->clGetKernelWorkGroupInfo = get_workgroup_info;
    table->clGetKernelArgInfo = get_argument_info;
    table->clRetainKernel = retain;
    table->clReleaseKernel = release;
}
