/* validate.c - the public entry point, and the order in which rules run. */
#include "spirv/source.h"
#include "spirv/val/frame.h"
#include "spirv/val/subjects.h"
#include "spirv/val/validated.h"

/* From the specification's table of universal limits. */
static const uint32_t usual_limits[SW_LIMIT_COUNT] = {
    [SW_LIMIT_STRUCT_MEMBERS] = 16383,
    [SW_LIMIT_STRUCT_DEPTH] = 255,
    [SW_LIMIT_LOCAL_VARIABLES] = 524287,
    [SW_LIMIT_GLOBAL_VARIABLES] = 65535,
    [SW_LIMIT_SWITCH_BRANCHES] = 16383,
    [SW_LIMIT_FUNCTION_ARGUMENTS] = 255,
    [SW_LIMIT_CONTROL_FLOW_DEPTH] = 1023,
    [SW_LIMIT_ACCESS_CHAIN_INDEXES] = 255,
    [SW_LIMIT_ID_BOUND] = SW_SPIRV_USUAL_MAX_BOUND,
};

#define AS_FUNCTION(name) sw_check_##name,
static void (*const module_subjects[])(sw_validator *) = {SW_MODULE_SUBJECTS(AS_FUNCTION)};

static void read_options(sw_validator *v, sw_context *context, const sw_validate_options *given)
{
    sw_validate_options *options = &v->options;
    sw_read_sized_struct(context, options, sizeof *options, given);
    if (options->limits_given >> SW_LIMIT_COUNT)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "the options give a limit that this release lacks");
    v->environment = sw_spirv_require_environment(context, options->environment);
    v->vulkan = v->environment->api == SW_SPIRV_VULKAN;
    v->opencl = v->environment->api == SW_SPIRV_OPENCL;
    for (unsigned limit = 0; limit < SW_LIMIT_COUNT; limit++)
        if (!(options->limits_given >> limit & 1))
            options->limits[limit] = usual_limits[limit];
    options->relax_block_layout |= v->vulkan && v->environment->api_version >= SPV_VERSION(1, 1);
    options->allow_local_size_id |= !v->vulkan || v->environment->api_version >= SPV_VERSION(1, 3);
    options->relax_logical_pointer |= options->before_hlsl_legalization;
}

static sw_spirv_module *read_module(sw_validator *v, sw_string input)
{
    sw_spirv_parse_options options = {.max_bound = SW_MAX(v->options.limits[SW_LIMIT_ID_BOUND], 1),
                                      .borrow = true};
    sw_spirv_binary binary =
        sw_spirv_to_binary(v->arena, input, v->options.environment ? v->environment : NULL, false);
    v->reports->assembly = binary.assembly;
    return sw_spirv_parse(v->arena, binary.bytes.text, binary.bytes.length, options);
}

static void check_module(sw_validator *v, sw_spirv_module *module)
{
    v->module = module;
    v->version = module->version;
    v->reports->faulty = sw_bits_new(v->arena, module->insts.count);
    v->functions = sw_spirv_find_functions(v->arena, module);
    v->types = sw_spirv_find_types(v->arena, module);
    v->unique_types = v->struct_traits = (sw_map){.arena = v->arena};
    sw_read_declarations(v);
    if (!sw_check_layout(v))
        return;
    v->uses = sw_spirv_find_uses(v->arena, module);
    v->decorations = sw_spirv_find_decorations(v->arena, module);
    v->flow = sw_spirv_find_flow(v->arena, &v->functions);
    sw_check_instructions(v, module);
    for (size_t i = 0; i < SW_COUNT_OF(module_subjects); i++)
        module_subjects[i](v);
}

typedef struct validation {
    const sw_source *source;
    const sw_validate_options *options;
    bool shows_place; /* in the message, for a caller who will not see the findings */
    const sw_validated *result;
    sw_valid_module valid;
} validation;

static void validate(sw_context *context, void *argument)
{
    validation *request = argument;
    sw_reports reports = {.missing = {.arena = &context->work}};
    sw_validator validator = {.arena = &context->work, .reports = &reports};
    read_options(&validator, context, request->options);
    sw_string input = sw_spirv_require_source(context, request->source);
    if (request->source->name)
        sw_set_source_name(context, request->source->name);
    check_module(&validator, read_module(&validator, input));
    request->result = sw_collect_findings(&validator);
    if (request->result->finding_count) {
        const sw_finding *first = request->result->findings[0];
        if (request->shows_place && !first->line && first->instruction)
            sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "%s (at word %u: %.200s)", first->message,
                    first->word, first->instruction);
        sw_fail(context, SW_INVALID_INPUT, (sw_place){first->line, 0}, "%s", first->message);
    }
    request->valid =
        (sw_valid_module){validator.module,      reports.assembly,    validator.types, validator.uses,
                          validator.decorations, validator.functions, validator.flow};
}

sw_valid_module sw_validate_for_use(sw_context *context, const sw_source *source,
                                    const sw_validate_options *options)
{
    validation request = {.source = source, .options = options, .shows_place = true};
    validate(context, &request);
    return request.valid;
}

sw_status sw_spirv_validate(sw_context *context, const sw_source *source, const sw_validate_options *options,
                            const sw_validated **result)
{
    validation request = {.source = source, .options = options};
    sw_status status = sw_guarded_call(context, validate, &request);
    if (result)
        *result = request.result;
    return status;
}

const sw_finding *sw_spirv_first_error(sw_arena *arena, sw_spirv_module *module,
                                       const sw_spirv_assembly *assembly, const sw_validate_options *options)
{
    sw_reports reports = {.missing = {.arena = arena}, .assembly = assembly};
    sw_validator validator = {.arena = arena, .reports = &reports};
    read_options(&validator, arena->context, options);
    check_module(&validator, module);
    return reports.errors.count ? sw_collect_findings(&validator)->findings[0] : NULL;
}
