/* compile.c - sw_compile: read a source, take each function through the passes and the back end, write the
 * result. */
#include "compile/compile.h"

#include "amd/codegen/generate.h"
#include "compile/pipeline.h"
#include "compile/plan.h"
#include "front/llvm/llvm.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "passes/robust/robust.h"

typedef struct compilation {
    const sw_source *source;
    const sw_compile_options *given;
    sw_compile_options options;
    sw_trace trace;
    sw_compiled *result;
} compilation;

const char *sw_target_name(size_t index)
{
    const sw_amd_target *target = sw_amd_target_at(index);
    return target ? target->name : NULL;
}

static bool starts_with(sw_string text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.text, prefix, strlen(prefix)) == 0;
}

sw_module *sw_read_source(sw_context *context, const sw_source *source, sw_debug_info *debug,
                          sw_robustness robustness)
{
    if ((unsigned)robustness > SW_ROBUST_ALL)
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no robustness %u", (unsigned)robustness);
    sw_string text = {source->size ? source->data : "", source->size};
    if (starts_with(text, "\x03\x02\x23\x07") || starts_with(text, "\x07\x23\x02\x03") ||
        starts_with(text, "; SPIR-V"))
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "SPIR-V input is not supported: give LLVM IR text");
    if (starts_with(text, "\177ELF"))
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE,
                "this is an object file, which is compiled already: give LLVM IR text");
    sw_module *module = starts_with(text, SW_IR_TEXT_MAGIC) ? sw_read_ir_text(context, text)
                                                            : sw_read_llvm(context, text, debug, robustness);
    module->robustness = robustness;
    return module;
}

static const sw_amd_target *find_target(sw_context *context, const char *name)
{
    const sw_amd_target *target = name ? sw_amd_target_named(name) : NULL;
    if (target)
        return target;
    sw_buffer known = {.arena = &context->scratch};
    for (size_t i = 0; sw_target_name(i); i++)
        sw_print(&known, "%s%s", i ? ", " : "", sw_target_name(i));
    sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no target `%s`; the targets are %s",
            name ? name : "", sw_buffer_text(&known));
}

static sw_module *read_module(sw_context *context, compilation *state)
{
    if (sw_is_listed(state->options.dump_after, "rules"))
        context->rule_trace = &state->trace.log;
    sw_start_clock(&state->trace);
    sw_module *module = sw_read_source(context, state->source, NULL, state->options.robustness);
    if (sw_pass_ended(&state->trace, "read", "the module"))
        sw_print_module(&state->trace.log, module);
    if (module->robustness != SW_ROBUST_NONE) {
        sw_start_clock(&state->trace);
        sw_add_guards(module);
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

static void report_statistics(sw_context *context, const sw_amd_module *object, sw_compiled *result)
{
    const sw_kernel_statistics **list =
        SW_NEW(&context->results, const sw_kernel_statistics *, object->kernels.count);
    result->kernels = list;
    SW_EACH (kernel, &object->kernels) {
        sw_amd_registers registers = sw_amd_kernel_registers(object->target, kernel);
        sw_kernel_statistics statistics = {
            .name = sw_copy_string(&context->results, sw_string_of(kernel->name)),
            .instructions = kernel->code.instruction_count,
            .code_bytes = kernel->code.size,
            .vector_registers = registers.vgprs,
            .scalar_registers = registers.sgprs,
            .spilled_vector_values = kernel->spilled_vgprs,
            .spilled_scalar_values = kernel->spilled_sgprs,
            .private_bytes = kernel->private_bytes,
            .workgroup_bytes = kernel->workgroup_bytes,
            .occupancy = sw_amd_occupancy(object->target, registers.vgprs, registers.sgprs,
                                          kernel->workgroup_bytes, kernel->signature->max_workgroup_size)};
        list[result->kernel_count++] = sw_copy(&context->results, &statistics, 1, sizeof statistics);
    }
}

static void generate(compilation *state, sw_module *module, const sw_amd_target *target, sw_buffer *out)
{
    sw_ids order = sw_plan_module(module, &state->trace);
    sw_amd_unit unit;
    sw_amd_begin_unit(&unit, module, &order, target, &state->trace);
    SW_EACH (index, &order) {
        sw_run_late_passes(module->functions.items[*index], &state->trace);
        sw_amd_generate(&unit, *index);
        sw_arena_clear(&module->context->scratch);
    }
    sw_amd_finish_symbols(&unit.symbols);
    (state->options.output == SW_OUTPUT_ASSEMBLY ? sw_amd_write_listing : sw_amd_write_object)(out,
                                                                                               &unit.object);
    sw_pass_ended(&state->trace, "write", NULL);
    report_statistics(module->context, &unit.object, state->result);
}

static void compile(sw_context *context, void *argument)
{
    compilation *state = argument;
    sw_read_sized_struct(context, &state->options, sizeof state->options, state->given);
    state->trace = (sw_trace){.options = &state->options, .log = {.arena = &context->results}};
    state->result = SW_NEW(&context->results, sw_compiled, 1);
    if (!state->source || (!state->source->data && state->source->size))
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "no source was given");
    const sw_amd_target *target = find_target(context, state->options.target);
    sw_check_pass_names(context, &state->options);
    sw_set_source_name(context, state->source->name);

    sw_module *module = read_module(context, state);
    sw_buffer out = {.arena = &context->results};
    if (state->options.output == SW_OUTPUT_IR)
        sw_print_module(&out, module);
    else
        generate(state, module, target, &out);
    state->result->data = out.items;
    state->result->size = out.count;
    state->result->passes = state->trace.times.items;
    state->result->pass_count = state->trace.times.count;
}

sw_status sw_compile(sw_context *context, const sw_source *source, const sw_compile_options *options,
                     const sw_compiled **result)
{
    compilation state = {.source = source, .given = options};
    sw_status status = sw_guarded_call(context, compile, &state);
    sw_buffer *log = &state.trace.log;
    if (log->items)
        log->items[log->count] = '\0'; /* a buffer always has room for it */
    if (state.result && status != SW_OK)
        *state.result = (sw_compiled){0};
    if (state.result)
        state.result->log = log->items ? (const char *)log->items : "";
    *result = state.result;
    return status;
}
