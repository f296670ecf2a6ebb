/* target.c - the list of back ends, and finding a target among them. */
#include "compile/target.h"

static bool (*const back_ends[])(size_t, sw_target *) = {sw_describe_amd_target, sw_describe_intel_target};

/* False past the last one. */
static bool describe_target(size_t index, sw_target *target)
{
    for (size_t i = 0; i < SW_COUNT_OF(back_ends); i++)
        for (size_t own = 0; back_ends[i](own, target); own++)
            if (index-- == 0)
                return true;
    return false;
}

const char *sw_target_name(size_t index)
{
    sw_target target;
    return describe_target(index, &target) ? target.name : NULL;
}

sw_target sw_target_named(sw_context *context, const char *name)
{
    sw_target target;
    for (size_t i = 0; name && describe_target(i, &target); i++)
        if (strcmp(target.name, name) == 0)
            return target;
    sw_buffer known = {.arena = &context->scratch};
    for (size_t i = 0; sw_target_name(i); i++)
        sw_print(&known, "%s%s", i ? ", " : "", sw_target_name(i));
    sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no target `%s`; the targets are %s",
            name ? name : "", sw_buffer_text(&known));
}

static bool depends_on_subgroup_size(sw_op op)
{
    return op == SW_OP_SUBGROUP_SIZE || op == SW_OP_SUBGROUP_LANE ||
           (op >= SW_OP_BALLOT && op <= SW_OP_AMD_MBCNT_HI) ||
           (op >= SW_OP_AMD_DS_PERMUTE && op < SW_OP_CLOCK);
}

const sw_function *sw_find_subgroup_user(const sw_module *module, sw_place *place)
{
    SW_EACH (function, &module->functions) {
        for (sw_value value = 1; value < (*function)->value_limit; value++) {
            if (depends_on_subgroup_size(sw_op_of(*function, value))) {
                *place = sw_place_of(*function, value);
                return *function;
            }
        }
    }
    return NULL;
}

static void refuse_if_size_matters(const sw_module *module, uint32_t size, sw_status status)
{
    sw_place place;
    const sw_function *user = sw_find_subgroup_user(module, &place);
    if (user)
        sw_fail(module->context, status, place,
                "%s was made for subgroups of %u lanes, and running it with %s is not supported", user->name,
                module->subgroup_size, size > module->subgroup_size ? "more" : "fewer");
}

static bool has_subgroup_size(const sw_target *target, uint32_t size)
{
    return sw_is_power_of_two(size) && target->subgroup_sizes & size;
}

void sw_settle_subgroup_size(sw_module *module, const sw_target *target, uint32_t asked)
{
    if (asked && !has_subgroup_size(target, asked))
        sw_fail(module->context, SW_INVALID_USAGE, SW_NOWHERE, "%s has no subgroups of %u lanes",
                target->name, asked);
    uint32_t named = module->subgroup_size;
    uint32_t size = asked ? asked : has_subgroup_size(target, named) ? named : target->usual_subgroup_size;
    if (named && named != size)
        refuse_if_size_matters(module, size, asked ? SW_INVALID_USAGE : SW_UNSUPPORTED);
    module->subgroup_size = size;
}

static void check_registers(sw_context *context, const char *kernel, const char *bank, uint32_t used,
                            uint32_t limit)
{
    if (limit && used > limit)
        sw_fail(context, SW_OVER_LIMIT, SW_NOWHERE,
                "kernel %s needs %u %s registers even with spilling, and the limit is %u", kernel, used, bank,
                limit);
}

void sw_report_kernel(sw_job *job, sw_kernel_statistics statistics)
{
    const sw_compile_options *options = job->trace->options;
    check_registers(job->module->context, statistics.name, "vector", statistics.vector_registers,
                    options->max_vector_registers);
    check_registers(job->module->context, statistics.name, "scalar", statistics.scalar_registers,
                    options->max_scalar_registers);
    sw_arena *results = &job->module->context->results;
    statistics.name = sw_copy_string(results, sw_string_of(statistics.name));
    const sw_kernel_statistics *kept = sw_copy(results, &statistics, 1, sizeof statistics);
    SW_PUSH(results, &job->statistics, kept);
}
