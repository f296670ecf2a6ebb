/* compile.c - sw_compile: read a source, take each function through the passes and the back end, write the
 * result. */
#include "compile/compile.h"

#include "compile/pipeline.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "machine/recorder.h"
#include "passes/robust/robust.h"

typedef struct compilation {
    const sw_source *source;
    const sw_compile_options *given;
    sw_compile_options options;
    sw_trace trace;
    sw_compiled *result;
} compilation;

static sw_module *read_module(sw_context *context, compilation *state)
{
    sw_recorder *recorder = state->trace.recorder;
    if (sw_is_listed(state->options.dump_after, "rules"))
        context->rule_trace = &state->trace.log;
    sw_start_clock(&state->trace);
    sw_module *module =
        sw_read_source(context, state->source, &state->options, recorder ? &recorder->debug : NULL);
    if (sw_pass_ended(&state->trace, "read", "the module"))
        sw_print_module(&state->trace.log, module);
    if (module->robustness != SW_ROBUST_NONE) {
        sw_start_clock(&state->trace);
        sw_add_guards(module);
        if (recorder)
            sw_survey_copies(module, &recorder->copy_lines);
        if (sw_pass_ended(&state->trace, "robust", "the module"))
            sw_print_module(&state->trace.log, module);
    }
    SW_EACH (function, &module->functions)
        if (state->options.verify && (*function)->blocks.count > 0 && !(*function)->refusal)
            sw_verify(*function);
    sw_arena_clear(&context->scratch);
    sw_start_clock(&state->trace);
    return module;
}

static void compile(sw_context *context, void *argument)
{
    compilation *state = argument;
    sw_read_sized_struct(context, &state->options, sizeof state->options, state->given);
    state->trace = (sw_trace){.options = &state->options, .log = {.arena = &context->results}};
    state->result = SW_NEW(&context->results, sw_compiled, 1);
    if (!state->source || (!state->source->data && state->source->size))
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "no source was given");
    sw_target target = sw_target_named(context, state->options.target);
    sw_check_pass_names(context, &target, &state->options);
    sw_set_source_name(context, state->source->name);
    if (state->options.details && state->options.output != SW_OUTPUT_IR)
        state->trace.recorder = sw_new_recorder(context);

    sw_job job = {.target = &target,
                  .module = read_module(context, state),
                  .trace = &state->trace,
                  .output = {.arena = &context->results}};
    sw_settle_subgroup_size(job.module, &target, state->options.subgroup_size);
    if (state->options.output == SW_OUTPUT_IR) {
        sw_print_module(&job.output, job.module);
    } else {
        target.generate(&job);
        sw_pass_ended(&state->trace, "write", NULL);
    }
    state->result->data = job.output.items;
    state->result->size = job.output.count;
    state->result->kernels = job.statistics.items;
    state->result->kernel_count = job.statistics.count;
    state->result->passes = state->trace.times.items;
    state->result->pass_count = state->trace.times.count;
    if (state->trace.recorder)
        state->result->details = sw_finish_recording(state->trace.recorder, job.statistics.items);
}

sw_status sw_compile(sw_context *context, const sw_source *source, const sw_compile_options *options,
                     const sw_compiled **result)
{
    compilation state = {.source = source, .given = options};
    sw_status status = sw_guarded_call(context, compile, &state);
    sw_buffer *log = &state.trace.log;
    if (log->items)
        log->items[log->count] = '\0'; /* a buffer always has room for it */
    if (state.trace.recorder && status != SW_OK)
        sw_restore_places(state.trace.recorder);
    if (state.result && status != SW_OK)
        *state.result = (sw_compiled){0};
    if (state.result)
        state.result->log = log->items ? (const char *)log->items : "";
    *result = state.result;
    return status;
}
