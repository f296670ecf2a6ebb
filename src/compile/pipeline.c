/* pipeline.c - the table of passes. Being in it gives a pass its dump, its timer, its check and its off
 * switch. */
#include "compile/pipeline.h"

#include "ir/build.h"
#include "ir/flow.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "machine/recorder.h"
#include "passes/flatten.h"
#include "passes/forward.h"
#include "passes/frame.h"
#include "passes/indirect.h"
#include "passes/inline.h"
#include "passes/place.h"
#include "passes/promote.h"
#include "passes/robust/robust.h"
#include "passes/rotate.h"
#include "passes/simplify.h"
#include "passes/spaces.h"
#include "passes/step.h"
#include "passes/structure.h"
#include "passes/unroll.h"

static void load_launch_values(sw_function *function, const sw_target *target)
{
    if (target->load_launch_values)
        target->load_launch_values(function);
}

static void lower_memory(sw_function *function, const sw_target *target)
{
    sw_lower_memory(function, target->memory_rules);
}

static void lower(sw_function *function, const sw_target *target)
{
    sw_lower(function, target->lowering);
}

/* It comes after lowering, so the target must have all that it builds. */
static void step_pointers(sw_function *function, const sw_target *target)
{
    if (!(target->lowering->lacks[SW_OP_SHL] & SW_AT(I64)))
        sw_step_pointers(function);
}

/* The size is chosen only after reading. */
static void fix_subgroup_size(sw_function *function)
{
    if (function->module->subgroup_size)
        sw_replace(function, sw_floating(function, SW_OP_SUBGROUP_SIZE, SW_TYPE_I32, 0),
                   sw_constant(function, SW_TYPE_I32, function->module->subgroup_size));
}

static bool names_functions(const sw_function *function)
{
    for (sw_value value = 1; function->has_had_op[SW_OP_CALL] && value < function->value_limit; value++)
        if (sw_op_of(function, value) == SW_OP_CALL && sw_inst_of(function, value)->block)
            return true;
    return function->has_had_op[SW_OP_FUNCTION_ADDRESS];
}

/* Little can fold while variables are in memory, but guards are pruned before they leave it, and only the
 * calls that remain decide what is emitted. */
static void simplify_early(sw_function *function)
{
    fix_subgroup_size(function);
    if (function->module->robustness != SW_ROBUST_NONE || names_functions(function))
        sw_simplify(function);
}

/* A shader's loops can be rotated as they were read, and then one sweep does for both. */
static void simplify_if_raw(sw_function *function)
{
    if (function->is_raw)
        sw_simplify(function);
}

typedef struct pass {
    const char *name;
    void (*run)(sw_function *);
    enum {
        EARLY,
        REQUIRED,
        OPTIONAL
    } need; /* the early ones settle what is emitted; -O0 leaves out the optional */
    void (*run_for_target)(sw_function *, const sw_target *); /* in place of `run` */
} pass;

/* clang-format off */
static const pass passes[] = {
    {"inline",        sw_inline,                   EARLY,    NULL},
    {"simplify",      simplify_early,              EARLY,    NULL},
    {"spaces",        sw_infer_spaces,             REQUIRED, NULL},
    {"prune-guards",  sw_prune_guards,             REQUIRED, NULL},
    {"promote",       sw_promote_and_simplify,     REQUIRED, NULL},
    {"rotate",        sw_rotate_loops,             OPTIONAL, NULL},
    {"simplify",      simplify_if_raw,             REQUIRED, NULL},
    {"flatten",       sw_flatten,                  OPTIONAL, NULL},
    {"unroll",        sw_unroll_loops,             OPTIONAL, NULL},
    {"index",         sw_promote_indexed,          OPTIONAL, NULL},
    {"prune-guards",  sw_prune_guards,             OPTIONAL, NULL},
    {"hoist-guards",  sw_hoist_guards,             OPTIONAL, NULL},
    {"merge-guards",  sw_merge_guards,             OPTIONAL, NULL},
    {"divert-guards", sw_divert_guards,            OPTIONAL, NULL},
    {"lower-guards",  sw_lower_guards,             REQUIRED, NULL},
    {"launch",        NULL,                        REQUIRED, load_launch_values},
    {"forward",       sw_forward_memory,           OPTIONAL, NULL},
    {"lower-memory",  NULL,                        REQUIRED, lower_memory},
    {"lower",         NULL,                        REQUIRED, lower},
    {"clean",         sw_clean,                    REQUIRED, NULL},
    {"frame",         sw_lay_out_frame,            REQUIRED, NULL},
    {"indirect",      sw_serialise_indirect_calls, REQUIRED, NULL},
    {"structure",     sw_structure,                REQUIRED, NULL},
    {"place",         sw_place_code,               OPTIONAL, NULL},
    {"step",          NULL,                        OPTIONAL, step_pointers},
};
/* clang-format on */

static void run_passes(const sw_job *job, sw_function *function, bool early)
{
    sw_trace *trace = job->trace;
    const sw_compile_options *options = trace->options;
    sw_arena *scratch = sw_scratch(function);
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_begin_caching_flow(function);
    for (const pass *step = passes; step != passes + SW_COUNT_OF(passes); step++) {
        if ((step->need == EARLY) != early)
            continue;
        if (step->need == OPTIONAL &&
            (options->optimisation == SW_OPTIMISE_NOTHING || sw_is_listed(options->skip, step->name)))
            continue;
        if (trace->recorder)
            sw_record_pass(trace->recorder, function, step->name);
        if (step->run)
            step->run(function);
        else
            step->run_for_target(function, job->target);
        if (sw_pass_ended(trace, step->name, function->name))
            sw_print_function(&trace->log, function);
        if (options->verify)
            sw_verify(function);
        sw_arena_rewind(scratch, mark);
        sw_start_clock(trace);
    }
    sw_end_caching_flow(function);
}

void sw_run_early_passes(const sw_job *job, sw_function *function)
{
    run_passes(job, function, true);
}

void sw_run_late_passes(const sw_job *job, sw_function *function)
{
    run_passes(job, function, false);
}

static void check_names(sw_context *context, const char *given, bool only_optional, const char *others)
{
    if (!given)
        return;
    sw_buffer known = {.arena = &context->scratch};
    for (const pass *step = passes; step != passes + SW_COUNT_OF(passes); step++)
        if ((!only_optional || step->need == OPTIONAL) && !sw_is_listed(sw_buffer_text(&known), step->name))
            sw_print(&known, "%s,", step->name);
    sw_append_text(&known, others);
    while (*given) {
        size_t length = strcspn(given, ",");
        const char *name = sw_copy_string(&context->scratch, (sw_string){given, length});
        if (!sw_is_listed(sw_buffer_text(&known), name))
            sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "`%s` is not a pass that can be %s; those are %s",
                    name, only_optional ? "skipped" : "dumped", sw_buffer_text(&known));
        given += length + (given[length] == ',');
    }
}

void sw_check_pass_names(sw_context *context, const sw_target *target, const sw_compile_options *options)
{
    sw_buffer others = {.arena = &context->scratch};
    if (options->dump_after)
        sw_print(&others, "%s,read,robust,rules,all", target->passes);
    check_names(context, options->dump_after, false, sw_buffer_text(&others));
    check_names(context, options->skip, true, "schedule");
}
