/* program.c - making programs, and what they say of themselves. */
#define _POSIX_C_SOURCE 200809L
#include "program.h"

void sw_cl_unload(build *self)
{
    sw_program_destroy(self->loaded);
    sw_program_destroy(self->described);
    self->loaded = self->described = NULL;
}

void sw_cl_forget_units(build *self)
{
    while (self->unit_count > 0)
        free(self->units[--self->unit_count].data);
    free(self->units);
    self->units = NULL;
    self->type = CL_PROGRAM_BINARY_TYPE_NONE;
}

bool sw_cl_add_unit(build *to, const void *data, size_t size)
{
    blob *units = realloc(to->units, (to->unit_count + 1) * sizeof *units);
    to->units = units ? units : to->units;
    if (!units || !sw_cl_copy_blob(&units[to->unit_count], data, size))
        return false;
    to->unit_count++;
    return true;
}

static void destroy(void *self)
{
    cl_program program = self;
    for (cl_uint i = 0; i < program->devices.count; i++) {
        sw_cl_unload(&program->builds[i]);
        sw_cl_forget_units(&program->builds[i]);
        free(program->builds[i].options);
        free(program->builds[i].log);
    }
    free(program->source.data);
    pthread_mutex_destroy(&program->lock);
    sw_cl_drop(program->context);
}

cl_program sw_cl_new_program(cl_context context, const device_list *devices)
{
    cl_program program = sw_cl_new_object(sizeof *program + devices->count * sizeof(build), PROGRAM, destroy);
    if (!program)
        return NULL;
    program->context = sw_cl_hold(context);
    program->devices = *devices;
    pthread_mutex_init(&program->lock, NULL);
    for (cl_uint i = 0; i < devices->count; i++)
        program->builds[i].status = CL_BUILD_NONE;
    return program;
}

static cl_program CL_API_CALL create_with_source(cl_context context, cl_uint count, const char **strings,
                                                 const size_t *lengths, cl_int *status_out)
{
    cl_int status = !is_a(context, CONTEXT)  ? CL_INVALID_CONTEXT
                    : count == 0 || !strings ? CL_INVALID_VALUE
                                             : CL_SUCCESS;
    for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++)
        status = strings[i] ? CL_SUCCESS : CL_INVALID_VALUE;
    if (status != CL_SUCCESS)
        return outcome(NULL, status, status_out);
    cl_program program = sw_cl_new_program(context, &context->devices);
    char *whole = NULL;
    FILE *text = program ? open_memstream(&whole, &program->source.size) : NULL;
    if (!text)
        return outcome(program, CL_OUT_OF_HOST_MEMORY, status_out);
    for (cl_uint i = 0; i < count; i++) /* many programs count the terminating zero */
        fwrite(strings[i], 1, lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : strlen(strings[i]),
               text);
    bool has_failed = ferror(text);
    has_failed |= fclose(text) != 0;
    program->source.data = (uint8_t *)whole;
    return outcome(program, has_failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS, status_out);
}

static cl_program CL_API_CALL create_with_il(cl_context context, const void *il, size_t size,
                                             cl_int *status_out)
{
    if (!is_a(context, CONTEXT) || !il || !sw_cl_is_spirv(il, size))
        return outcome(NULL, is_a(context, CONTEXT) ? CL_INVALID_VALUE : CL_INVALID_CONTEXT, status_out);
    cl_program program = sw_cl_new_program(context, &context->devices);
    if (!program || !sw_cl_copy_blob(&program->source, il, size))
        return outcome(program, CL_OUT_OF_HOST_MEMORY, status_out);
    program->is_il = true;
    return outcome(program, CL_SUCCESS, status_out);
}

static cl_program CL_API_CALL create_with_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *sizes,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *status_out)
{
    device_list chosen;
    cl_int status = !is_a(context, CONTEXT) ? CL_INVALID_CONTEXT
                    : !devices || !sizes || !binaries
                        ? CL_INVALID_VALUE
                        : sw_cl_choose_devices(&context->devices, count, devices, &chosen);
    if (status != CL_SUCCESS || chosen.count != count)
        return outcome(NULL, status ? status : CL_INVALID_DEVICE, status_out);
    cl_program program = sw_cl_new_program(context, &chosen);
    if (!program)
        return outcome(NULL, CL_OUT_OF_HOST_MEMORY, status_out);
    for (cl_uint i = 0; i < count; i++) {
        cl_int own = sizes[i] && binaries[i] ? sw_cl_read_binary(&program->builds[i], binaries[i], sizes[i])
                                             : CL_INVALID_VALUE;
        status = status ? status : own;
        if (statuses)
            statuses[i] = own;
    }
    return outcome(program, status, status_out);
}

build *sw_cl_any_executable(cl_program program)
{
    for (cl_uint i = 0; i < program->devices.count; i++)
        if (program->builds[i].loaded)
            return &program->builds[i];
    return NULL;
}

static cl_int give_binaries(answer where, cl_program program, bool only_sizes)
{
    size_t sizes[MOST_DEVICES],
        size = program->devices.count * (only_sizes ? sizeof(size_t) : sizeof(uint8_t *));
    if (where.to && where.room < size)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < program->devices.count; i++)
        sizes[i] = sw_cl_write_binary(&program->builds[i],
                                      where.to && !only_sizes ? ((uint8_t **)where.to)[i] : NULL);
    return sw_cl_give((answer){where.room, only_sizes ? where.to : NULL, where.size}, sizes, size);
}

static cl_int give_kernels(answer where, cl_program program, bool only_count)
{
    const build *executable = sw_cl_any_executable(program);
    if (!executable)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    char *names = NULL;
    size_t count = 0, length;
    FILE *list = open_memstream(&names, &length);
    for (const sw_kernel_info *kernel; list && (kernel = sw_program_kernel(executable->loaded, count));
         count++)
        fprintf(list, "%s%s", count ? ";" : "", kernel->name);
    cl_int status = !list || fclose(list) != 0 ? CL_OUT_OF_HOST_MEMORY
                    : only_count               ? GIVE(where, size_t, count)
                                               : sw_cl_give_text(where, names);
    free(names);
    return status;
}

static cl_int answer_for_program(answer where, cl_program program, cl_program_info name)
{
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return GIVE(where, cl_uint, atomic_load(&program->object.references));
    case CL_PROGRAM_CONTEXT: return GIVE(where, cl_context, program->context);
    case CL_PROGRAM_NUM_DEVICES: return GIVE(where, cl_uint, program->devices.count);
    case CL_PROGRAM_DEVICES:
        return sw_cl_give(where, program->devices.items, program->devices.count * sizeof(cl_device_id));
    case CL_PROGRAM_SOURCE:
        return sw_cl_give_text(where, program->is_il ? NULL : (const char *)program->source.data);
    case CL_PROGRAM_IL_KHR:
        return sw_cl_give(where, program->source.data, program->is_il ? program->source.size : 0);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES: return give_binaries(where, program, name == CL_PROGRAM_BINARY_SIZES);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES: return give_kernels(where, program, name == CL_PROGRAM_NUM_KERNELS);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info name, size_t room, void *to,
                                           size_t *size)
{
    if (!is_a(program, PROGRAM))
        return CL_INVALID_PROGRAM;
    pthread_mutex_lock(&program->lock);
    cl_int status = answer_for_program((answer){room, to, size}, program, name);
    pthread_mutex_unlock(&program->lock);
    return status;
}

static cl_int answer_for_build(answer where, const build *self, cl_program_build_info name)
{
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return GIVE(where, cl_build_status, self->status);
    case CL_PROGRAM_BUILD_OPTIONS: return sw_cl_give_text(where, self->options);
    case CL_PROGRAM_BUILD_LOG: return sw_cl_give_text(where, self->log);
    case CL_PROGRAM_BINARY_TYPE: return GIVE(where, cl_program_binary_type, self->type);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL get_build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                                         size_t room, void *to, size_t *size)
{
    if (!is_a(program, PROGRAM))
        return CL_INVALID_PROGRAM;
    int index = sw_cl_find_device(&program->devices, device);
    if (index < 0)
        return CL_INVALID_DEVICE;
    pthread_mutex_lock(&program->lock);
    cl_int status = answer_for_build((answer){room, to, size}, &program->builds[index], name);
    pthread_mutex_unlock(&program->lock);
    return status;
}

COUNTS_REFERENCES(cl_program, PROGRAM)

void sw_cl_add_programs(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_with_source;
    table->clCreateProgramWithIL = create_with_il;
    table->clCreateProgramWithBinary = create_with_binary;
    table->clGetProgramInfo = get_program_info;
    table->clGetProgramBuildInfo = get_build_info;
    table->clRetainProgram = retain;
    table->clReleaseProgram = release;
}
