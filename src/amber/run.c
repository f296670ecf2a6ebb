/* run.c - sw_script_run: carry out a script's commands.
 *
 * Calls do not nest, so loading and launching go through a second context, whose messages are passed on. */
#include "amber/expect.h"
#include "base/map.h"
#include "device/vulkan/features.h"
#include "seawall/optimise.h"

enum { MOST_MESSAGES = 20, BUFFER_ALIGNMENT = 16, SMALLEST_SUBGROUP = 4, LARGEST_SUBGROUP = 128 };

typedef struct runner {
    sw_context *context, *inner;
    const sw_script *script;
    const sw_script_run_options *given;
    sw_script_run_options options;
    sw_compile_options compile;
    sw_program **programs; /* by pipeline, made when first needed; the list outlives the call */
    sw_script_buffer *buffers;
    sw_script_outcome *outcome;
    uint32_t faults;
    bool has_ended;
} runner;

static void add_diagnostic(const runner *self, sw_place place, sw_buffer *message)
{
    sw_context *context = self->context;
    SW_PUSH(&context->results, &context->diagnostics,
            (sw_diagnostic){context->source_name, place.line, place.column, sw_buffer_text(message)});
}

static void copy_diagnostics(const runner *self, const sw_amber_pipeline *pipeline, sw_place place)
{
    const sw_diagnostic *diagnostic;
    for (size_t i = 0; (diagnostic = sw_context_diagnostic(self->inner, i)); i++) {
        sw_buffer message = {.arena = &self->context->results};
        sw_print(&message, "shader `%s`: %s", self->script->shaders.items[pipeline->shader].info.name,
                 diagnostic->message);
        add_diagnostic(self, place, &message);
    }
}

/* The options were the script's, so what is wrong with them is wrong with the input. */
static void pass_on(const runner *self, sw_status status, const sw_amber_pipeline *pipeline, sw_place place)
{
    if (status == SW_OK)
        return;
    if (status != SW_OUT_OF_MEMORY)
        copy_diagnostics(self, pipeline, place);
    sw_fail_as_told(self->context, status == SW_INVALID_USAGE ? SW_INVALID_INPUT : status);
}

static sw_status load_module(const runner *self, const sw_source *module, const sw_compile_options *options,
                             sw_program **program)
{
    if (self->options.instrument)
        return sw_program_load_instrumented(self->inner, self->options.device, module, options, program,
                                            NULL);
    return self->options.device ? sw_device_load(self->inner, self->options.device, module, options, program)
                                : sw_program_load(self->inner, module, options, program, NULL);
}

/* Only a target knows its sizes, so the extremes are found by asking for each in turn. */
static sw_status load_with_subgroups(const runner *self, const sw_source *module, sw_compile_options options,
                                     uint32_t wanted, sw_program **program)
{
    bool is_rising = wanted == SW_AMBER_SMALLEST_SUBGROUP;
    if (!is_rising && wanted != SW_AMBER_LARGEST_SUBGROUP) {
        options.subgroup_size = wanted ? wanted : options.subgroup_size;
        sw_status status = load_module(self, module, &options, program);
        if (status != SW_INVALID_USAGE || !wanted)
            return status;
        options.subgroup_size = 0; /* to see whether the size was to blame */
        if ((status = load_module(self, module, &options, program)) != SW_OK)
            return status;
        sw_fail(self->context, SW_UNSUPPORTED, SW_NOWHERE,
                "the script needs subgroups of %u, which are not supported on %s", wanted,
                sw_program_target(*program));
    }
    for (uint32_t size = SMALLEST_SUBGROUP; size <= LARGEST_SUBGROUP; size *= 2) {
        options.subgroup_size = is_rising ? size : SMALLEST_SUBGROUP * LARGEST_SUBGROUP / size;
        sw_status status = load_module(self, module, &options, program);
        if (status != SW_UNSUPPORTED && status != SW_INVALID_USAGE)
            return status;
    }
    options.subgroup_size = 0;
    return load_module(self, module, &options, program);
}

/* Whoever loads the result checks its layouts. */
static sw_status optimise(const runner *self, const char *const *flags, size_t count, sw_source *module)
{
    if (count == 0)
        return SW_OK;
    sw_validate_options validation = {.size = sizeof validation, .skip_block_layout = true};
    sw_optimise_options options = {
        .size = sizeof options, .flags = flags, .flag_count = count, .validation = &validation};
    const sw_optimised *result;
    sw_status status = sw_spirv_optimise(self->inner, module, &options, &result);
    if (status == SW_OK)
        *module = (sw_source){module->name, sw_copy(&self->context->scratch, result->data, result->size, 1),
                              result->size};
    return status;
}

static void load(const runner *self, const sw_amber_pipeline *pipeline, sw_program **program)
{
    SW_VECTOR(sw_descriptor_array) arrays = {0};
    SW_EACH (binding, &pipeline->bindings) {
        if (binding->element == 0 || arrays.count == 0)
            SW_PUSH(&self->context->scratch, &arrays,
                    (sw_descriptor_array){binding->set, binding->binding, 0});
        SW_LAST(&arrays).length++;
    }
    sw_compile_options options = self->compile;
    options.entry_point = pipeline->entry_point;
    options.specialisations = pipeline->specialisations.items;
    options.specialisation_count = pipeline->specialisations.count;
    options.descriptor_arrays = arrays.items;
    options.descriptor_array_count = arrays.count;
    sw_source module = self->options.modules[pipeline->shader];
    pass_on(self, optimise(self, pipeline->optimisations.items, pipeline->optimisations.count, &module),
            pipeline, pipeline->place);
    sw_status status = optimise(self, self->options.optimisations, self->options.optimisation_count, &module);
    if (status == SW_INVALID_USAGE)
        sw_fail(self->context, status, SW_NOWHERE, "%s", sw_context_diagnostic(self->inner, 0)->message);
    pass_on(self, status, pipeline, pipeline->place);
    pass_on(self, load_with_subgroups(self, &module, options, pipeline->subgroup_size, program), pipeline,
            pipeline->place);
}

/* Whatever the script leaves out is zeros. */
static sw_argument push_constants(const runner *self, const sw_amber_pipeline *pipeline, uint32_t size)
{
    uint8_t *data = SW_NEW(&self->context->scratch, uint8_t, size);
    if (pipeline->push_constants != SW_AMBER_NONE) {
        const sw_script_buffer *buffer = &self->buffers[pipeline->push_constants];
        memcpy(data, buffer->data, SW_MIN(size, buffer->size));
    }
    return (sw_argument){SW_ARGUMENT_VALUE, data, size};
}

static sw_argument *gather_arguments(const runner *self, const sw_amber_pipeline *pipeline,
                                     const sw_kernel_info *kernel)
{
    sw_map firsts = {.arena = &self->context->scratch}; /* by set and binding, from 1 */
    const sw_amber_binding *bindings = pipeline->bindings.items;
    for (uint32_t i = pipeline->bindings.count; i > 0; i--)
        *sw_map_slot(&firsts, sw_pair_key(bindings[i - 1].set, bindings[i - 1].binding)) = i;
    sw_argument *arguments = SW_NEW(firsts.arena, sw_argument, kernel->parameter_count);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const sw_parameter_info *parameter = kernel->parameters[i];
        uint32_t first = sw_map_get(&firsts, sw_pair_key(parameter->set, parameter->binding));
        uint64_t at = (uint64_t)first - 1 + parameter->element;
        if (parameter->kind == SW_ARGUMENT_VALUE)
            arguments[i] = push_constants(self, pipeline, parameter->size);
        else if (first == 0 || at >= pipeline->bindings.count || bindings[at].element != parameter->element)
            arguments[i].kind = SW_ARGUMENT_NULL;
        else
            arguments[i] = (sw_argument){
                SW_ARGUMENT_BUFFER, (uint8_t *)self->buffers[bindings[at].buffer].data + bindings[at].offset,
                sw_amber_bound_size(self->script, &bindings[at])};
    }
    return arguments;
}

static void dispatch(runner *self, const sw_amber_command *command)
{
    const sw_amber_pipeline *pipeline = &self->script->pipelines.items[command->pipeline];
    sw_program **program = &self->programs[command->pipeline];
    if (!*program)
        load(self, pipeline, program);
    const sw_kernel_info *kernel = sw_program_kernel(*program, 0);
    if (!kernel || kernel->required_workgroup_size[0] == 0)
        sw_fail(self->context, SW_INVALID_INPUT, pipeline->place,
                "the pipeline's module is no Vulkan compute shader");
    sw_launch_options options = {.size = sizeof options,
                                 .arguments = gather_arguments(self, pipeline, kernel),
                                 .argument_count = kernel->parameter_count,
                                 .dimensions = 3,
                                 .threads = self->options.threads,
                                 .max_instructions = self->options.max_instructions};
    for (unsigned axis = 0; axis < 3; axis++) {
        if (command->workgroups[axis] == 0)
            return;
        options.global_size[axis] =
            (uint64_t)command->workgroups[axis] * kernel->required_workgroup_size[axis];
    }
    sw_status status = sw_launch(self->inner, *program, &options, NULL);
    if (status == SW_KERNEL_FAULT && self->options.instrument && ++self->faults < MOST_MESSAGES)
        copy_diagnostics(self, pipeline, command->place);
    else
        pass_on(self, status, pipeline, command->place);
}

static void judge(const runner *self, const sw_amber_command *command)
{
    bool has_room = self->outcome->failed_expectations < MOST_MESSAGES;
    sw_buffer message = {.arena = has_room ? &self->context->results : &self->context->scratch};
    self->outcome->expectations++;
    if (sw_amber_holds(command, self->buffers, &message))
        return;
    self->outcome->failed_expectations++;
    if (has_room)
        add_diagnostic(self, command->place, &message);
}

static void perform(runner *self, const sw_amber_command *command)
{
    sw_arena_mark mark = sw_arena_here(&self->context->scratch);
    const sw_script_buffer *buffer = &self->buffers[command->buffer];
    if (command->action == SW_AMBER_DISPATCH)
        dispatch(self, command);
    else if (command->action == SW_AMBER_WRITE)
        sw_amber_store_all(command->format, (uint8_t *)buffer->data + command->offset, &command->values);
    else if (command->action == SW_AMBER_COPY)
        memmove((void *)buffer->data, self->buffers[command->other].data, buffer->size);
    else
        judge(self, command);
    sw_arena_rewind(&self->context->scratch, mark);
}

static void check_requirements(const runner *self)
{
    const sw_device *device = self->options.device;
    SW_EACH (requirement, &self->script->requirements) {
        bool is_off = !device && self->compile.robustness != SW_ROBUST_ALL &&
                      strcmp(requirement->name, "robustBufferAccess") == 0;
        if (is_off || !sw_vulkan_has(device, requirement->name))
            sw_fail(self->context, SW_UNSUPPORTED, requirement->place,
                    "the script needs %s, which is not supported%s%s%s", requirement->name,
                    device ? " on " : "", device ? sw_device_name(device) : "",
                    strcmp(requirement->name, "robustBufferAccess") == 0 ? " without --robust" : "");
    }
}

static void make_buffers(runner *self)
{
    sw_arena *arena = &self->context->results;
    uint32_t count = self->script->buffers.count;
    const sw_script_buffer **list = SW_NEW(arena, const sw_script_buffer *, count);
    self->buffers = SW_NEW(arena, sw_script_buffer, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const sw_amber_buffer *buffer = &self->script->buffers.items[i];
        uint8_t *room = sw_allocate_aligned(arena, buffer->initial.count, BUFFER_ALIGNMENT);
        if (buffer->initial.count > 0)
            memcpy(room, buffer->initial.items, buffer->initial.count);
        self->buffers[i] = (sw_script_buffer){sw_copy_string(arena, sw_string_of(buffer->name)), room,
                                              buffer->initial.count};
        list[i] = &self->buffers[i];
    }
    self->outcome = sw_copy(arena, &(sw_script_outcome){.buffers = list, .buffer_count = count}, 1,
                            sizeof(sw_script_outcome));
}

static void begin(sw_context *context, runner *self)
{
    sw_read_sized_struct(context, &self->options, sizeof self->options, self->given);
    if (!self->script || (self->script->shaders.count > 0 && !self->options.modules))
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE,
                "there is no script to run, or no modules for its shaders");
    sw_read_sized_struct(context, &self->compile, sizeof self->compile, self->options.compile);
    sw_set_source_name(context, self->script->name);
    check_requirements(self);
    self->inner = sw_context_create(&context->allocator);
    if (!self->inner)
        sw_fail_out_of_memory(context);
    self->programs = SW_NEW(&context->results, sw_program *, self->script->pipelines.count);
    make_buffers(self);
}

static void run(sw_context *context, void *argument)
{
    runner *self = argument;
    begin(context, self);
    for (uint32_t next = 0; next < self->script->commands.count; next++) {
        const sw_amber_command *command = &self->script->commands.items[next];
        if (command->action != SW_AMBER_REPEAT)
            perform(self, command);
        for (uint32_t round = 0; round < command->repeats && command->repeated > 0; round++)
            for (uint32_t i = 1; i <= command->repeated; i++)
                perform(self, command + i);
        next += command->repeated;
    }
    self->has_ended = true;
    size_t failures = self->outcome->failed_expectations;
    if (failures > MOST_MESSAGES)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "%zu more expectations fail",
                failures - MOST_MESSAGES);
    if (failures > 0 || self->faults > 0)
        sw_fail_as_told(context, self->faults > 0 ? SW_KERNEL_FAULT : SW_INVALID_INPUT);
}

sw_status sw_script_run(sw_context *context, const sw_script *script, const sw_script_run_options *options,
                        const sw_script_outcome **outcome)
{
    runner self = {.context = context, .script = script, .given = options};
    sw_status status = sw_guarded_call(context, run, &self);
    for (uint32_t i = 0; self.programs && i < script->pipelines.count; i++)
        sw_program_destroy(self.programs[i]);
    sw_context_destroy(self.inner);
    if (outcome)
        *outcome = self.has_ended ? self.outcome : NULL;
    return status;
}
