/* optimise.c - the public call: read, validate, take each step, and write. */
#include "seawall/optimise.h"

#include "base/trace.h"
#include "spirv/disassemble.h"
#include "spirv/opt/flags.h"
#include "spirv/opt/passes.h"
#include "spirv/source.h"
#include "spirv/val/validated.h"

/* Inlining and unrolling stop when they have added this many instructions, and so many for each one read. */
enum { FREE_GROWTH = 1 << 20, GROWTH_FACTOR = 8 };

typedef struct call {
    const sw_source *source;
    const sw_optimise_options *options;
    const sw_optimised *result;
    sw_context *context;
    sw_opt_plan plan;
    sw_validate_options validation;
    sw_trace trace;
} call;

static uint32_t max_bound(const call *self)
{
    return self->validation.limits_given >> SW_LIMIT_ID_BOUND & 1
               ? SW_MAX(self->validation.limits[SW_LIMIT_ID_BOUND], 1)
               : 0;
}

/* `after` is the flag whose result it is, or NULL for the input. */
static void require_valid(call *self, sw_spirv_module *module, const sw_spirv_assembly *assembly,
                          const char *after)
{
    sw_arena *arena = &self->context->phase;
    const sw_finding *error = sw_spirv_first_error(arena, module, assembly, &self->validation);
    if (error)
        sw_fail(self->context, after ? SW_INTERNAL_ERROR : SW_INVALID_INPUT, (sw_place){error->line, 0},
                "%s%s%s%s%s%s", after ? "the module is not valid after " : "", after ? after : "",
                after ? ": " : "", error->message, error->instruction ? "\n  in " : "",
                error->instruction ? error->instruction : "");
    sw_arena_clear(arena); /* so that its pages, which are dear to touch, serve again */
}

static sw_editor *read_module(call *self, sw_string input)
{
    sw_arena *arena = &self->context->work;
    const sw_spirv_environment *environment =
        sw_spirv_require_environment(self->context, self->validation.environment);
    sw_set_source_name(self->context, self->source->name);
    sw_spirv_binary binary =
        sw_spirv_to_binary(arena, input, self->validation.environment ? environment : NULL, false);
    sw_spirv_parse_options options = {.max_bound = max_bound(self),
                                      .keep_unknown = self->plan.skips_validation,
                                      .records = &self->context->scratch};
    sw_spirv_module *module = sw_spirv_parse(arena, binary.bytes.text, binary.bytes.length, options);
    if (self->plan.skips_validation)
        sw_opt_require_sound(module);
    else
        require_valid(self, module, binary.assembly, NULL);
    sw_editor *editor = sw_edit_open(module, self->plan.steps.count > 0);
    sw_arena_clear(options.records);
    return editor;
}

static void print_module(call *self, sw_editor *editor, const char *when, const char *flag)
{
    sw_arena *arena = &self->context->phase;
    sw_print(&self->trace.log, "; %s %s\n", when, flag);
    sw_spirv_print_module(arena, sw_edit_snapshot(editor, arena), &(sw_disassemble_options){0},
                          &self->trace.log);
    sw_arena_clear(arena);
}

static void take_steps(call *self, sw_editor *editor)
{
    const sw_opt_plan *plan = &self->plan;
    sw_optimiser o = {editor,
                      &self->context->scratch,
                      .preserve_bindings = plan->preserve_bindings,
                      .preserve_interface = plan->preserve_interface,
                      .preserve_spec_constants = plan->preserve_spec_constants,
                      .growth_left = FREE_GROWTH + (uint64_t)GROWTH_FACTOR * editor->original_count};
    sw_edit_flatten_groups(editor);
    sw_opt_survey(&o);
    SW_EACH (step, &plan->steps) {
        if (plan->prints_each)
            print_module(self, editor, "Before", step->flag);
        sw_start_clock(&self->trace);
        sw_opt_take_step(&o, *step);
        sw_arena_clear(o.scratch);
        sw_pass_ended(&self->trace, step->flag, NULL);
        if (plan->validates_each)
            require_valid(self, sw_edit_snapshot(editor, &self->context->phase), NULL, step->flag);
    }
}

static void optimise(sw_context *context, void *argument)
{
    call *self = argument;
    sw_optimise_options options;
    sw_read_sized_struct(context, &options, sizeof options, self->options);
    sw_read_sized_struct(context, &self->validation, sizeof self->validation, options.validation);
    sw_string input = sw_spirv_require_source(context, self->source);
    self->plan = sw_opt_read_flags(&context->work, options.flags, options.flag_count);
    self->validation.before_hlsl_legalization |= self->plan.legalises;
    const sw_compile_options timing = {.time_passes = self->plan.times_each};
    self->trace = (sw_trace){&timing, .log = {.arena = &context->results}};

    sw_start_clock(&self->trace);
    sw_editor *editor = read_module(self, input);
    sw_pass_ended(&self->trace, "read", NULL);
    if (self->plan.steps.count)
        take_steps(self, editor);
    if (self->plan.prints_each)
        print_module(self, editor, "After", "the last pass");
    sw_start_clock(&self->trace);
    sw_string binary = sw_edit_write(editor, &context->results,
                                     (sw_edit_write_options){self->plan.compacts, max_bound(self)});
    sw_pass_ended(&self->trace, "write", NULL);

    SW_EACH (time, &self->trace.times)
        sw_print(&self->trace.log, "%-36s %8llu us\n", time->name,
                 (unsigned long long)time->nanoseconds / 1000);
    sw_optimised result = {binary.text, binary.length, sw_buffer_text(&self->trace.log)};
    self->result = sw_copy(&context->results, &result, 1, sizeof result);
}

sw_status sw_spirv_optimise(sw_context *context, const sw_source *source, const sw_optimise_options *options,
                            const sw_optimised **result)
{
    call self = {source, options, .context = context};
    sw_status status = sw_guarded_call(context, optimise, &self);
    *result = self.result;
    return status;
}
