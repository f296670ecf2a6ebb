/* budget.c - measures each kernel and function against the limits. */
#include "budget.h"

#include <inttypes.h>
#include <stdlib.h>

#include "messages.h"
#include "seawall/details.h"

static const char *const units[MEASURE_COUNT] = {[MEASURE_SCRATCH] =
                                                     "bytes of scratch memory for each work-item",
                                                 [MEASURE_SPILLS] = "instructions that spill a register",
                                                 [MEASURE_OCCUPANCY] = "waves on a SIMD unit",
                                                 [MEASURE_INSTRUCTIONS] = "instructions",
                                                 [MEASURE_LOCAL_BYTES] = "bytes of workgroup memory",
                                                 [MEASURE_BOUNDS_CHECKS] = "bounds checks"};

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

static const char *tightest_resource(const sw_function_details *kernel)
{
    size_t i = 0;
    while (i + 1 < kernel->occupancy_limit_count &&
           kernel->occupancy_limits[i]->waves != kernel->statistics->occupancy)
        i++;
    return kernel->occupancy_limits[i]->resource;
}

static bool keeps_to(struct limit limit, measure what, const sw_function_details *function, const char *input)
{
    uint64_t amount = amount_of(what, function);
    bool is_least = what == MEASURE_OCCUPANCY;
    if (!limit.option || (is_least ? amount >= limit.value : amount <= limit.value))
        return true;
    char *verdict = is_least      ? format_text("asks for %" PRIu64 " (the limit is its %s)", limit.value,
                                                tightest_resource(function))
                    : limit.value ? format_text("allows %" PRIu64, limit.value)
                                  : format_text("allows none");
    complain(input, "%s %s has %" PRIu64 " %s, and %s %s", function->statistics ? "kernel" : "function",
             function->name, amount, units[what], limit.option, verdict);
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
