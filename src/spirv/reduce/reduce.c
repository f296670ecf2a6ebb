/* reduce.c - the public call: each pass in turn, on ever fewer of its chances at once, until none gains. */
#include "spirv/reduce/reducer.h"
#include "spirv/reduce/trials.h"

/* Coarse ones come first, as each success saves the finer ones many questions. */
static const struct pass {
    const char *name;
    void (*run)(sw_reducer *);
    enum { ORDINARY, ALL_OR_NONE, ALWAYS_VALID } nature;
} passes[] = {{"debug information", sw_reduce_debug_information, ORDINARY},
              {"function bodies", sw_reduce_bodies, ORDINARY},
              {"functions", sw_reduce_functions, ORDINARY},
              {"constructs", sw_reduce_constructs, ORDINARY},
              {"effects", sw_reduce_effects, ORDINARY},
              {"functions", sw_reduce_functions, ORDINARY},
              {"loops", sw_reduce_loops, ORDINARY},
              {"first targets", sw_reduce_to_first_target, ORDINARY},
              {"last targets", sw_reduce_to_last_target, ORDINARY},
              {"cases", sw_reduce_cases, ORDINARY},
              {"unused instructions", sw_reduce_unused, ALL_OR_NONE},
              {"values", sw_reduce_values, ORDINARY},
              {"operands", sw_reduce_to_operands, ORDINARY},
              {"blocks", sw_reduce_blocks, ALWAYS_VALID},
              {"named blocks", sw_reduce_named_blocks, ORDINARY},
              {"calls", sw_reduce_calls, ORDINARY},
              {"parameters", sw_reduce_parameters, ORDINARY},
              {"members", sw_reduce_members, ORDINARY},
              {"constants", sw_reduce_constants, ORDINARY},
              {"unused instructions", sw_reduce_unused, ORDINARY},
              {"the preamble", sw_reduce_preamble, ORDINARY}};

typedef struct version {
    sw_string binary;
    uint32_t instructions;
    uint64_t cost;
} version;

typedef struct session {
    const sw_source *source;
    const sw_reduce_options *given;
    sw_reduce_options options;
    sw_trials trials;
    version best;
    sw_map refused;
    const sw_reduced *result;
} session;

/* Every step must lower the cost, so the search ends. Code counts double, so that it pays to trade an
 * instruction for a constant, and a loop costs more than the selection that it becomes. */
static version measure(session *self, sw_string binary)
{
    const uint32_t loop_cost = 32;
    sw_spirv_parse_options options = {.max_bound = UINT32_MAX, .borrow = true};
    const sw_spirv_module *module =
        sw_spirv_parse(&self->trials.context->phase, binary.text, binary.length, options);
    version found = {binary, module->insts.count - 1, 0};
    uint32_t weight = 1;
    SW_SPIRV_EACH_INST (inst, module) {
        weight = inst->opcode == SPV_OP_FUNCTION ? 2 : weight;
        found.cost += weight * inst->count + (inst->opcode == SPV_OP_LOOP_MERGE ? loop_cost : 0);
    }
    return found;
}

static sw_reducer run_pass(session *self, const struct pass *pass, uint32_t start, uint32_t end)
{
    sw_editor *editor = sw_open_afresh(&self->trials, self->best.binary);
    sw_map empty = {.arena = editor->arena};
    sw_reducer r = {
        editor, editor->arena, self->options.target_function, 0, start, end, empty, &self->refused, 0, empty};
    pass->run(&r);
    return r;
}

static void try_chances(session *self, const struct pass *pass, uint32_t start, uint32_t end)
{
    sw_context *context = self->trials.context;
    sw_reducer r = run_pass(self, pass, start, end);
    sw_mend_uses(&r);
    sw_string binary = sw_edit_write(r.editor, r.arena, (sw_edit_write_options){.max_bound = UINT32_MAX});
    const char *objection = sw_find_objection(&self->trials, binary);
    if (objection && pass->nature == ALWAYS_VALID && self->options.fail_on_validation_error)
        sw_fail(context, SW_INTERNAL_ERROR, SW_NOWHERE, "reducing %s makes the module invalid: %s",
                pass->name, objection);
    version candidate = objection ? self->best : measure(self, binary);
    if (candidate.cost >= self->best.cost)
        return;
    if (!sw_is_interesting(&self->trials, binary, candidate.instructions)) {
        if (end - start == 1 && r.taken)
            *sw_map_slot(&self->refused, r.taken) = true;
        return;
    }
    sw_arena_clear(&context->results);
    sw_set_source_name(context, self->source->name);
    candidate.binary.text = sw_copy(&context->results, binary.text, binary.length, 1);
    self->best = candidate;
}

/* From the last chances to the first, so that a success does not renumber those still to come. */
static void exhaust_pass(session *self, const struct pass *pass)
{
    for (uint32_t run = UINT32_MAX; run > 0 && !self->trials.ending;
         run = run > 1 && pass->nature != ALL_OR_NONE ? (run + 3) / 4 : 0) {
        uint32_t end = run_pass(self, pass, 0, 0).chances;
        run = SW_MIN(run, end);
        for (; end > 0 && !self->trials.ending; end -= SW_MIN(run, end))
            try_chances(self, pass, end - SW_MIN(run, end), end);
    }
}

static void reduce(sw_context *context, void *argument)
{
    session *self = argument;
    sw_trials *trials = &self->trials;
    const sw_reduce_options *options = &self->options;
    sw_read_sized_struct(context, &self->options, sizeof *options, self->given);
    trials->judge = options->judge;
    trials->user = options->user;
    trials->step_limit = options->step_limit;
    sw_string input = sw_read_valid_module(trials, self->source, options->validation);
    if (options->target_function &&
        !sw_edit_function_named(sw_open_afresh(trials, input), options->target_function))
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "the module has no function with the id %u",
                options->target_function);
    self->refused.arena = &context->work;
    version first = self->best = measure(self, input);
    sw_judge_start(trials, input, first.instructions, "the module");
    for (size_t next = 0, idle = 0; idle < SW_COUNT_OF(passes) && !trials->ending; next++) {
        uint64_t before = self->best.cost;
        exhaust_pass(self, &passes[next % SW_COUNT_OF(passes)]);
        idle = self->best.cost < before ? 0 : idle + 1;
    }
    sw_string binary = self->best.binary;
    sw_reduced result = {sw_copy(&context->results, binary.text, binary.length, 1),
                         binary.length,
                         first.instructions,
                         self->best.instructions,
                         trials->steps,
                         trials->ending};
    self->result = sw_copy(&context->results, &result, 1, sizeof result);
}

sw_status sw_spirv_reduce(sw_context *context, const sw_source *source, const sw_reduce_options *options,
                          const sw_reduced **result)
{
    session self = {source, .given = options};
    sw_status status = sw_call_with_trials(context, &self.trials, reduce, &self);
    *result = self.result;
    return status;
}
