/* target.c - the list of back ends, and finding a target among them. */
#include "compile/target.h"

static bool (*const back_ends[])(size_t, sw_target *) = {sw_describe_amd_target};

bool sw_describe_target(size_t index, sw_target *target)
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
    return sw_describe_target(index, &target) ? target.name : NULL;
}

sw_target sw_target_named(sw_context *context, const char *name)
{
    sw_target target;
    for (size_t i = 0; name && sw_describe_target(i, &target); i++)
        if (strcmp(target.name, name) == 0)
            return target;
    sw_buffer known = {.arena = &context->scratch};
    for (size_t i = 0; sw_target_name(i); i++)
        sw_print(&known, "%s%s", i ? ", " : "", sw_target_name(i));
    sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no target `%s`; the targets are %s",
            name ? name : "", sw_buffer_text(&known));
}

void sw_report_kernel(sw_job *job, sw_kernel_statistics statistics)
{
    sw_arena *results = &job->module->context->results;
    statistics.name = sw_copy_string(results, sw_string_of(statistics.name));
    const sw_kernel_statistics *kept = sw_copy(results, &statistics, 1, sizeof statistics);
    SW_PUSH(results, &job->statistics, kept);
}
