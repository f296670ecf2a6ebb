/* budget.c - measures each kernel and function against the limits. */
#include "budget.h"

#include <inttypes.h>
#include <stdlib.h>

#include "allocation.h"
#include "messages.h"
#include "seawall/details.h"

static const struct {
    const char *noun, *rest;
} units[MEASURE_COUNT] = {[MEASURE_SCRATCH] = {"byte", " of scratch memory for each work-item"},
                          [MEASURE_SPILLS] = {"spill", ""},
                          [MEASURE_OCCUPANCY] = {"wave", " on a SIMD unit"},
                          [MEASURE_INSTRUCTIONS] = {"instruction", ""},
                          [MEASURE_LOCAL_BYTES] = {"byte", " of workgroup memory"},
                          [MEASURE_BOUNDS_CHECKS] = {"bounds check", ""}};

bool has_limits(const budget *allowed)
{
    for (measure what = 0; what < MEASURE_COUNT; what++)
        if (allowed->limits[what].option)
            return true;
    return false;
}

static uint64_t count_spills(const sw_function_details *function)
{
    uint64_t count = 0;
    for (size_t i = 0; i < function->instruction_count; i++)
        count += function->instructions[i]->role == SW_ROLE_SPILL;
    return count;
}

/* A function's memory and registers are counted in the kernels that call it. */
static uint64_t amount_of(measure what, const sw_function_details *function)
{
    const sw_kernel_statistics *kernel = function->statistics;
    switch (what) {
    case MEASURE_SCRATCH: return kernel ? kernel->private_bytes : 0;
    case MEASURE_SPILLS: return count_spills(function);
    case MEASURE_OCCUPANCY: return kernel ? kernel->occupancy : UINT64_MAX;
    case MEASURE_INSTRUCTIONS: return function->instruction_count;
    case MEASURE_LOCAL_BYTES: return kernel ? kernel->workgroup_bytes : 0;
    default: return function->bounds_check_count;
    }
}

static bool keeps_to(struct limit limit, measure what, const sw_function_details *function, const char *input)
{
    uint64_t amount = amount_of(what, function);
    bool is_least = what == MEASURE_OCCUPANCY;
    if (!limit.option || (is_least ? amount >= limit.value : amount <= limit.value))
        return true;
    char *verdict = is_least      ? format_text("asks for %" PRIu64 " (it is limited by %s)", limit.value,
                                                function->limited_by->resource)
                    : limit.value ? format_text("allows %" PRIu64, limit.value)
                                  : format_text("allows none");
    complain(input, "%s %s has %" PRIu64 " %s%s%s, and %s %s", function->statistics ? "kernel" : "function",
             function->name, amount, units[what].noun, amount == 1 ? "" : "s", units[what].rest, limit.option,
             verdict);
    free(verdict);
    return false;
}

void check_budget(const budget *allowed, const sw_compiled *compiled, const char *input)
{
    bool is_kept = true;
    for (size_t i = 0; has_limits(allowed) && i < compiled->details->function_count; i++)
        for (measure what = 0; what < MEASURE_COUNT; what++)
            is_kept &= keeps_to(allowed->limits[what], what, compiled->details->functions[i], input);
    if (!is_kept)
        leave(EXIT_INVALID);
}
