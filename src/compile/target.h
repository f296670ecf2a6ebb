/* target.h - what compiling needs to know of a processor, and the back end that serves it. */
#ifndef SW_COMPILE_TARGET_H
#define SW_COMPILE_TARGET_H

#include "base/trace.h"
#include "passes/lower/lower.h"
#include "passes/lower_memory.h"

typedef struct sw_target sw_target;

/* One module on its way through a back end. */
typedef struct sw_job {
    const sw_target *target;
    sw_module *module;
    sw_trace *trace;
    sw_buffer output;
    SW_VECTOR(const sw_kernel_statistics *) statistics;
} sw_job;

struct sw_target {
    const char *name;
    const void *processor; /* the back end's own description of it */
    const sw_lowering *lowering;
    const sw_memory_rules *memory_rules;
    uint8_t subgroup_sizes, usual_subgroup_size; /* the sum of those it has; 0 leaves it to the back end */
    const char *passes; /* the back end's, with commas between; only `schedule` may be skipped */

    /* Turns facts of the launch into loads, before memory is optimised. May be NULL. */
    void (*load_launch_values)(sw_function *function);

    /* Takes each function of the plan through sw_run_late_passes and the back end, and writes the output. */
    void (*generate)(sw_job *job);
};

/* Each back end numbers its own targets from 0. False past the last one. */
bool sw_describe_amd_target(size_t index, sw_target *target);
bool sw_describe_intel_target(size_t index, sw_target *target);

/* Fails when there is none of that name, which may be NULL. */
sw_target sw_target_named(sw_context *context, const char *name);

/* Sets the module's subgroup size: to the one that was asked for, or that the source names, or the usual one.
 * Fails if the target lacks the first, or if code that looks across lanes would not get the size it names. */
void sw_settle_subgroup_size(sw_module *module, const sw_target *target, uint32_t asked);

/* The first function whose meaning depends on the size of a subgroup, and where; or NULL. */
const sw_function *sw_find_subgroup_user(const sw_module *module, sw_place *place);

/* Copies them, and their name, to the results. Fails if it has more registers than the options allow. */
void sw_report_kernel(sw_job *job, sw_kernel_statistics statistics);

#endif
