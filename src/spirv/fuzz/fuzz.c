/* fuzz.c - the public call: generating, replaying and shrinking. */
#include "spirv/fuzz/fuzzer.h"
#include "spirv/reduce/trials.h"

enum { MOST_REPAIRS = 8 };

typedef struct session {
    const sw_source *source;
    const sw_fuzz_options *given;
    sw_fuzz_options options;
    sw_trials trials;
    sw_string input;
    sw_uniforms uniforms;
    sw_fuzzer fuzzer; /* it and `output` are of the latest sequence, and live in the `phase` arena */
    sw_string output;
    sw_fuzzed *result;
} session;

static void start_afresh(session *self)
{
    sw_start_fuzzer(&self->fuzzer, sw_open_afresh(&self->trials, self->input), &self->uniforms);
}

static const char *write_and_validate(session *self, sw_arena *arena)
{
    self->output = sw_edit_write(self->fuzzer.editor, arena, (sw_edit_write_options){0});
    return sw_find_objection(&self->trials, self->output);
}

static sw_sequence copy_sequence(sw_arena *arena, const sw_transformation *items, uint32_t count)
{
    sw_sequence copy = {sw_copy(arena, items, count, sizeof *items), count, count};
    SW_EACH (item, &copy)
        item->list = item->list ? sw_copy(arena, item->list, item->list_count, sizeof(uint32_t)) : NULL;
    return copy;
}

/* Leaves out `count` transformations from `start` on. Returns the validator's objection to the result, or
 * NULL. */
static const char *replay(session *self, sw_sequence sequence, uint32_t start, uint32_t count)
{
    start_afresh(self);
    for (uint32_t i = 0; i < sequence.count; i++) {
        if ((i >= start && i - start < count) || !sw_try_transformation(&self->fuzzer, &sequence.items[i]))
            continue;
        const char *objection =
            self->options.validate_steps ? write_and_validate(self, self->fuzzer.scratch) : NULL;
        if (objection)
            sw_fail(self->trials.context, SW_INTERNAL_ERROR, SW_NOWHERE,
                    "transformation %u, %s, makes the module invalid: %s", i + 1,
                    sw_fuzz_kind_at(sequence.items[i].kind)->described.name, objection);
    }
    return write_and_validate(self, self->fuzzer.editor->arena);
}

static sw_sequence keep_applied(session *self)
{
    return copy_sequence(&self->trials.context->work, self->fuzzer.applied.items, self->fuzzer.applied.count);
}

/* Preconditions know neither the validator's limits nor every extension's rules, so a transformation that
 * spoils the module is found by bisection and skipped too. After many of those, so is the rest. */
static void repair(session *self)
{
    for (uint32_t repairs = 0, is_spoilt = true; is_spoilt; repairs++) {
        sw_sequence sequence = keep_applied(self);
        uint32_t valid = 0;
        SW_ASSERT(self->trials.context, repairs <= MOST_REPAIRS);
        for (uint32_t invalid = sequence.count; invalid - valid > 1 && invalid;) {
            uint32_t middle = valid + (invalid - valid) / 2;
            *(replay(self, sequence, middle, sequence.count) ? &invalid : &valid) = middle;
        }
        is_spoilt = replay(self, sequence, valid, repairs < MOST_REPAIRS ? 1 : sequence.count) != NULL;
    }
}

static void replay_validly(session *self, sw_sequence sequence, uint32_t start, uint32_t count)
{
    if (replay(self, sequence, start, count))
        repair(self);
}

static void generate(session *self)
{
    sw_generate_transformations(&self->fuzzer, self->options.seed, self->options.length);
    if (self->options.validate_steps)
        replay_validly(self, keep_applied(self), 0, 0);
    else if (write_and_validate(self, self->fuzzer.editor->arena))
        repair(self);
}

/* Tries to leave out ever shorter runs, the last first, since later transformations build on earlier ones. */
static void shrink(session *self)
{
    sw_trials *trials = &self->trials;
    const sw_sequence *applied = &self->fuzzer.applied;
    sw_sequence best = keep_applied(self);
    sw_judge_start(trials, self->output, best.count, "the module with all its transformations");
    for (uint32_t run = SW_MAX(best.count / 2, 1); run > 0 && !trials->ending;) {
        uint32_t before = best.count;
        for (uint32_t end = best.count; end > 0 && !trials->ending;) {
            uint32_t start = end - SW_MIN(run, end);
            replay_validly(self, best, start, end - start);
            if (sw_is_interesting(trials, self->output, applied->count))
                best = keep_applied(self);
            end = SW_MIN(start, best.count);
        }
        run = run > 1 ? SW_MAX(SW_MIN(run, best.count) / 2, 1) : best.count < before;
    }
    replay_validly(self, best, 0, 0);
}

static void learn_facts(session *self, sw_context *context)
{
    const sw_fuzz_options *options = &self->options;
    const char **objections = SW_NEW(&context->results, const char *, options->fact_count);
    self->uniforms.by_place.arena = &context->results;
    for (size_t i = 0; i < options->fact_count; i++)
        objections[i] = sw_learn_uniform(&self->uniforms, self->fuzzer.editor, &options->facts[i]);
    for (size_t i = 0; i < options->buffer_count; i++)
        sw_learn_buffer(&self->uniforms, self->fuzzer.editor, &options->buffers[i]);
    uint32_t count = self->uniforms.known.count;
    sw_uniform_fact *facts = SW_NEW(&context->results, sw_uniform_fact, count);
    for (uint32_t i = 0; i < count; i++)
        facts[i] = self->uniforms.known.items[i].fact;
    *self->result = (sw_fuzzed){.objections = objections, .facts = facts, .fact_count = count};
}

static void fuzz(sw_context *context, void *argument)
{
    session *self = argument;
    sw_fuzz_options *options = &self->options;
    sw_read_sized_struct(context, options, sizeof *options, self->given);
    if (options->action > SW_FUZZ_SHRINK)
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no action %u", options->action);
    self->trials.judge = options->judge;
    self->trials.user = options->user;
    self->trials.step_limit = options->step_limit;
    self->input = sw_read_valid_module(&self->trials, self->source, options->validation);
    self->result = SW_NEW(&context->results, sw_fuzzed, 1);
    start_afresh(self);
    learn_facts(self, context);

    if (options->action == SW_FUZZ_GENERATE)
        generate(self);
    else
        replay_validly(self,
                       (sw_sequence){(sw_transformation *)options->transformations,
                                     (uint32_t)SW_MIN(options->transformation_count, UINT32_MAX), 0},
                       0, 0);
    if (options->action == SW_FUZZ_SHRINK)
        shrink(self);

    sw_fuzzed *result = self->result;
    const sw_sequence *applied = &self->fuzzer.applied;
    result->data = sw_copy(&context->results, self->output.text, result->size = self->output.length, 1);
    result->transformations = copy_sequence(&context->results, applied->items, applied->count).items;
    result->transformation_count = applied->count;
    result->steps = self->trials.steps;
    result->ending = self->trials.ending;
}

sw_status sw_spirv_fuzz(sw_context *context, const sw_source *source, const sw_fuzz_options *options,
                        const sw_fuzzed **result)
{
    session self = {source, .given = options};
    sw_status status = sw_call_with_trials(context, &self.trials, fuzz, &self);
    *result = status == SW_OK ? self.result : NULL;
    return status;
}
