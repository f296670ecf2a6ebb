/* program.c - making a program from whatever the caller has, and describing its kernels. */
#include "device/program.h"

#include "base/bindings.h"
#include "device/elf.h"
#include "device/printf.h"

static const char reference_target[] = "ref";

typedef struct load_call {
    const sw_source *source;
    const sw_compile_options *given;
    sw_compile_options options;
    const sw_compiled *compiled;
    sw_arena compiler_results;
    sw_program *program;
} load_call;

const char *sw_run_target_name(size_t index)
{
    const char *name = sw_target_name(index);
    return name || (index > 0 && !sw_target_name(index - 1)) ? name : reference_target;
}

uint8_t *sw_allocate_device_bytes(sw_arena *arena, uint64_t address, size_t size)
{
    size_t skew = address % SW_HOST_ALIGNMENT;
    uint8_t *room = sw_allocate_aligned(arena, skew + size, SW_HOST_ALIGNMENT);
    return memset(room + skew, 0, size);
}

static sw_resource resource_of(const sw_parameter *parameter)
{
    return sw_has_type_name(parameter, SW_STORAGE_BUFFER_TYPE)   ? SW_RESOURCE_STORAGE_BUFFER
           : sw_has_type_name(parameter, SW_UNIFORM_BUFFER_TYPE) ? SW_RESOURCE_UNIFORM_BUFFER
           : sw_has_type_name(parameter, SW_PUSH_CONSTANTS_TYPE) ? SW_RESOURCE_PUSH_CONSTANTS
                                                                 : SW_RESOURCE_NONE;
}

/* A shader's last parameters are the sizes of its first, and the launch supplies them. */
static uint32_t count_callers_parameters(const sw_signature *signature)
{
    const sw_parameter *all = signature->parameters.items;
    uint32_t count = signature->parameters.count;
    while (2 * (count - 1) >= signature->parameters.count && count > 0 &&
           sw_has_type_name(&all[count - 1], SW_BUFFER_SIZE_TYPE) && all[count - 1].size == sizeof(uint32_t))
        count--;
    return count;
}

static void describe(sw_arena *arena, sw_device_kernel *kernel)
{
    static const sw_argument_kind takes[] = {[SW_PARAMETER_VALUE] = SW_ARGUMENT_VALUE,
                                             [SW_PARAMETER_BUFFER] = SW_ARGUMENT_BUFFER,
                                             [SW_PARAMETER_WORKGROUP] = SW_ARGUMENT_LOCAL};
    sw_signature *signature = &kernel->signature;
    uint32_t count = count_callers_parameters(signature);
    sw_parameter_info *infos = SW_NEW(arena, sw_parameter_info, count);
    const sw_parameter_info **list = SW_NEW(arena, const sw_parameter_info *, count);
    for (uint32_t i = 0; i < count; i++) {
        const sw_parameter *parameter = &signature->parameters.items[i];
        sw_resource resource = resource_of(parameter);
        sw_descriptor descriptor = sw_descriptor_named(resource ? parameter->name : NULL);
        infos[i] = (sw_parameter_info){.name = parameter->name,
                                       .type_name = parameter->type_name,
                                       .kind = takes[parameter->kind],
                                       .size = parameter->size,
                                       .resource = resource,
                                       .set = descriptor.set,
                                       .binding = descriptor.binding,
                                       .element = descriptor.element,
                                       .qualifiers = parameter->qualifiers,
                                       .is_in_constant_memory = parameter->space == SW_SPACE_CONSTANT};
        list[i] = &infos[i];
    }
    if (signature->max_workgroup_size == 0 || signature->max_workgroup_size > SW_LARGEST_WORKGROUP)
        signature->max_workgroup_size = SW_LARGEST_WORKGROUP;
    kernel->info.parameters = list;
    kernel->info.parameter_count = count - sw_kernel_prints(signature);
    kernel->info.max_workgroup_size = signature->max_workgroup_size;
    memcpy(kernel->info.required_workgroup_size, signature->required_size, sizeof signature->required_size);
}

static void check_object_target(sw_context *context, const char *found, const char *wanted)
{
    if (wanted && strcmp(wanted, found) != 0)
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "this is a code object for %s, which cannot run on %s",
                found, wanted);
    for (size_t i = 0; sw_target_name(i); i++)
        if (strcmp(sw_target_name(i), found) == 0)
            return;
    sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "running %s code is not supported", found);
}

static void read_options(sw_context *context, void *argument)
{
    load_call *call = argument;
    if (!call->source || (!call->source->data && call->source->size > 0))
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no source to load");
    sw_read_sized_struct(context, &call->options, sizeof call->options, call->given);
    call->options.output = SW_OUTPUT_OBJECT;
}

static void load_object(sw_context *context, sw_program *program, const uint8_t *bytes, size_t size)
{
    if (sw_read_elf_header(context, bytes, size).machine == SW_ELF_INTEL_GPU)
        sw_load_intel_object(context, program, bytes, size);
    else
        sw_load_amd_object(context, program, bytes, size);
}

static void refuse_changes_to_code(sw_context *context, const sw_compile_options *options)
{
    bool limits_registers =
        options->max_vector_registers || options->max_scalar_registers || options->max_flags;
    const char *change = options->robustness != SW_ROBUST_NONE ? "made robust"
                         : limits_registers                    ? "given fewer registers"
                         : options->subgroup_size              ? "given a subgroup size"
                         : options->specialisation_count       ? "specialised"
                                                               : NULL;
    if (change)
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE,
                "a code object cannot be %s: ask for that when compiling its source", change);
}

static void load(sw_context *context, void *argument)
{
    load_call *call = argument;
    const sw_source *source = call->source;
    context->results = call->compiler_results;
    sw_set_source_name(context, source->name);

    sw_program *program = SW_NEW(&context->work, sw_program, 1);
    program->source_name = source->name ? sw_copy_string(&context->work, sw_string_of(source->name)) : NULL;
    program->sanitizes = call->options.sanitize;
    if (call->compiled) {
        load_object(context, program, call->compiled->data, call->compiled->size);
    } else if (sw_is_elf(source->data, source->size)) {
        refuse_changes_to_code(context, &call->options);
        load_object(context, program, source->data, source->size);
        check_object_target(context, program->target, call->options.target);
    } else {
        program->target = reference_target;
        if (program->sanitizes)
            call->options.robustness = SW_ROBUST_NONE;
        sw_load_for_interpreter(context, program, source, &call->options);
    }
    SW_EACH (kernel, &program->kernels)
        describe(&context->work, kernel);

    program->storage = sw_keep_work(context);
    call->program = program;
}

static sw_status compile_if_needed(sw_context *context, load_call *call)
{
    sw_compile_options *options = &call->options;
    if (options->sanitize || sw_is_elf(call->source->data, call->source->size) ||
        (options->target && strcmp(options->target, reference_target) == 0))
        return SW_OK;
    if (!options->target)
        options->target = sw_target_name(0);
    sw_status status = sw_compile(context, call->source, options, &call->compiled);
    if (status == SW_OK) /* Loading is another call, which would begin by dropping this one's results. */
        SW_SWAP(sw_arena, context->results, call->compiler_results);
    return status;
}

sw_status sw_program_load(sw_context *context, const sw_source *source, const sw_compile_options *options,
                          sw_program **program, const sw_compiled **compiled)
{
    load_call call = {.source = source, .given = options, .compiler_results = {.context = context}};
    sw_status status = sw_guarded_call(context, read_options, &call);
    if (status == SW_OK)
        status = compile_if_needed(context, &call);
    if (status == SW_OK)
        status = sw_guarded_call(context, load, &call);
    *program = call.program;
    if (compiled)
        *compiled = call.compiled;
    return status;
}

void sw_program_destroy(sw_program *program)
{
    if (!program)
        return;
    if (program->release)
        program->release(program->code);
    sw_release_kept(program->storage);
}

const char *sw_program_target(const sw_program *program)
{
    return program->target;
}

const sw_kernel_info *sw_program_kernel(const sw_program *program, size_t index)
{
    return index < program->kernels.count ? &program->kernels.items[index].info : NULL;
}
