/* build.c - building, compiling and linking. Each is done by the time that its call returns. */
#define _POSIX_C_SOURCE 200809L
#include "program.h"

typedef void(CL_CALLBACK *program_notify)(cl_program, void *);

typedef enum step { BUILD, COMPILE, LINK } step;

typedef struct request {
    step step;
    const char *options;
    header_list headers;
    const cl_program *inputs;
    cl_uint input_count;
} request;

/* clang-format off */
static const struct { cl_int wrong_options, failure; } errors[] = {
    [BUILD]   = {CL_INVALID_BUILD_OPTIONS,    CL_BUILD_PROGRAM_FAILURE},
    [COMPILE] = {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE},
    [LINK]    = {CL_INVALID_LINKER_OPTIONS,   CL_LINK_PROGRAM_FAILURE}};
/* clang-format on */

/* How many inputs can be linked for the device. If `to` is given, their units are added to it. */
static cl_uint gather_inputs(const request *asked, cl_device_id device, build *to)
{
    cl_uint count = 0;
    for (cl_uint i = 0; i < asked->input_count; i++) {
        cl_program input = asked->inputs[i];
        int index = sw_cl_find_device(&input->devices, device);
        pthread_mutex_lock(&input->lock);
        const build *from = index < 0 ? NULL : &input->builds[index];
        bool is_taken = from && (from->type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                                 from->type == CL_PROGRAM_BINARY_TYPE_LIBRARY);
        for (size_t unit = 0; is_taken && to && unit < from->unit_count; unit++)
            is_taken = sw_cl_add_unit(to, from->units[unit].data, from->units[unit].size);
        if (is_taken && to)
            to->describes_arguments |= from->describes_arguments;
        pthread_mutex_unlock(&input->lock);
        count += is_taken;
    }
    return count;
}

static bool make_units(cl_program program, cl_uint index, const request *asked, const build_options *options,
                       FILE *log)
{
    build *self = &program->builds[index];
    cl_device_id device = program->devices.items[index];
    self->describes_arguments = options->describes_arguments;
    if (asked->step == LINK)
        return gather_inputs(asked, device, self) == asked->input_count;
    if (!program->source.data)
        return self->unit_count > 0;
    sw_cl_forget_units(self);
    return program->is_il ? sw_cl_add_unit(self, program->source.data, program->source.size)
                          : sw_cl_translate(&program->source, device, options, &asked->headers, self, log);
}

static cl_int take_step(cl_program program, cl_uint index, const request *asked, FILE *log)
{
    build *self = &program->builds[index];
    build_options options;
    cl_int status = sw_cl_read_options(&options, asked->options, asked->step == LINK, log);
    if (status == CL_INVALID_VALUE)
        status = errors[asked->step].wrong_options;
    if (status == CL_SUCCESS && !make_units(program, index, asked, &options, log))
        status = errors[asked->step].failure;
    cl_program_binary_type type = asked->step == COMPILE  ? CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT
                                  : options.makes_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                                          : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    if (status == CL_SUCCESS && type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
        self->loaded =
            sw_cl_load(self, program->devices.items[index]->target, !options.does_not_optimise, log);
        status = self->loaded ? CL_SUCCESS : errors[asked->step].failure;
    }
    self->type = status == CL_SUCCESS ? type : self->type;
    sw_cl_free_options(&options);
    return status;
}

static cl_int build_for(cl_program program, cl_uint index, const request *asked)
{
    build *self = &program->builds[index];
    sw_cl_unload(self);
    free(self->options);
    free(self->log);
    self->log = NULL;
    self->options = strdup(asked->options ? asked->options : "");
    size_t length;
    FILE *log = open_memstream(&self->log, &length);
    cl_int status = log ? take_step(program, index, asked, log) : CL_OUT_OF_HOST_MEMORY;
    if (log)
        fclose(log);
    self->status = status == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    return status;
}

static cl_int build_for_all(cl_program program, const device_list *devices, const request *asked,
                            program_notify notify, void *user)
{
    cl_int status = CL_SUCCESS;
    pthread_mutex_lock(&program->lock);
    bool is_in_use = atomic_load(&program->kernel_count) > 0;
    for (cl_uint i = 0; !is_in_use && i < devices->count; i++) {
        cl_int own =
            build_for(program, (cl_uint)sw_cl_find_device(&program->devices, devices->items[i]), asked);
        status = status ? status : own;
    }
    pthread_mutex_unlock(&program->lock);
    if (notify && !is_in_use && status != errors[asked->step].wrong_options)
        notify(program, user);
    return is_in_use ? CL_INVALID_OPERATION : status;
}

static cl_int build_or_compile(cl_program program, cl_uint count, const cl_device_id *devices,
                               const request *asked, program_notify notify, void *user)
{
    device_list chosen;
    cl_int status = !is_a(program, PROGRAM) ? CL_INVALID_PROGRAM
                    : !notify && user       ? CL_INVALID_VALUE
                                      : sw_cl_choose_devices(&program->devices, count, devices, &chosen);
    if (status == CL_SUCCESS && asked->step == COMPILE && !program->source.data)
        status = CL_INVALID_OPERATION;
    return status == CL_SUCCESS ? build_for_all(program, &chosen, asked, notify, user) : status;
}

static cl_int CL_API_CALL build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                                        const char *options, program_notify notify, void *user)
{
    return build_or_compile(program, count, devices, &(request){.step = BUILD, .options = options}, notify,
                            user);
}

static cl_int CL_API_CALL compile_program(cl_program program, cl_uint count, const cl_device_id *devices,
                                          const char *options, cl_uint header_count,
                                          const cl_program *headers, const char **names,
                                          program_notify notify, void *user)
{
    if (!is_a(program, PROGRAM))
        return CL_INVALID_PROGRAM;
    if (header_count ? !headers || !names : headers || names)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < header_count; i++)
        if (!names[i] || !is_a(headers[i], PROGRAM))
            return names[i] ? CL_INVALID_PROGRAM : CL_INVALID_VALUE;
    request asked = {.step = COMPILE, .options = options, .headers = {headers, names, header_count}};
    return build_or_compile(program, count, devices, &asked, notify, user);
}

/* A device is linked for if all inputs have something for it, and passed over if none has. */
static cl_int choose_linked(const request *asked, const device_list *chosen, device_list *linked)
{
    for (cl_uint i = 0; i < asked->input_count; i++)
        if (!is_a(asked->inputs[i], PROGRAM))
            return CL_INVALID_PROGRAM;
    for (cl_uint i = 0; i < chosen->count; i++) {
        cl_uint ready = gather_inputs(asked, chosen->items[i], NULL);
        if (ready > 0 && ready < asked->input_count)
            return CL_INVALID_OPERATION;
        if (ready > 0)
            linked->items[linked->count++] = chosen->items[i];
    }
    return linked->count ? CL_SUCCESS : CL_INVALID_OPERATION;
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint count, const cl_device_id *devices,
                                           const char *options, cl_uint input_count, const cl_program *inputs,
                                           program_notify notify, void *user, cl_int *status_out)
{
    device_list chosen, linked = {0};
    request asked = {.step = LINK, .options = options, .inputs = inputs, .input_count = input_count};
    cl_int status = !is_a(context, CONTEXT) ? CL_INVALID_CONTEXT
                    : input_count == 0 || !inputs || (!notify && user)
                        ? CL_INVALID_VALUE
                        : sw_cl_choose_devices(&context->devices, count, devices, &chosen);
    status = status ? status : choose_linked(&asked, &chosen, &linked);
    cl_program program = status == CL_SUCCESS ? sw_cl_new_program(context, &chosen) : NULL;
    if (!program)
        return outcome(NULL, status ? status : CL_OUT_OF_HOST_MEMORY, status_out);
    status = build_for_all(program, &linked, &asked, notify, user);
    if (status != CL_LINK_PROGRAM_FAILURE)
        return outcome(program, status, status_out);
    outcome(NULL, status, status_out);
    return program; /* for its log */
}

void sw_cl_add_building(cl_icd_dispatch *table)
{
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
    table->clLinkProgram = link_program;
}
