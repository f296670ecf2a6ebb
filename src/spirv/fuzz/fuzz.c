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

/* The index of the first transformation after which the module is invalid, or the count. */
static uint32_t find_spoiler(session *self, sw_sequence sequence)
{
    sw_context *context = self->trials.context;
    start_afresh(self);
    for (uint32_t i = 0; i < sequence.count; i++) {
        const char *objection = sw_try_transformation(&self->fuzzer, &sequence.items[i])
                                    ? write_and_validate(self, &context->scratch)
                                    : NULL;
        if (objection && self->options.validate_steps)
            sw_fail(context, SW_INTERNAL_ERROR, SW_NOWHERE,
                    "transformation %u, %s, makes the module invalid: %s", i + 1,
                    sw_fuzz_kind_at(sequence.items[i].kind)->described.name, objection);
        if (objection)
            return i;
    }
    return sequence.count;
}

/* Leaves out `count` transformations from `start` on. */
static void replay(session *self, sw_sequence sequence, uint32_t start, uint32_t count)
{
    start_afresh(self);
    for (uint32_t i = 0; i < sequence.count; i++)
        if (i - start >= count)
            sw_try_transformation(&self->fuzzer, &sequence.items[i]);
}

/* Preconditions know neither the validator's limits nor every extension's rules, so the result is validated,
 * and a transformation that spoils it is skipped too. After many of those, so is the rest. */
static void write_valid_output(session *self)
{
    sw_context *context = self->trials.context;
    for (uint32_t repairs = 0;
         write_and_validate(self, &context->phase) || (self->options.validate_steps && !repairs); repairs++) {
        sw_sequence sequence =
            copy_sequence(&context->work, self->fuzzer.applied.items, self->fuzzer.applied.count);
        SW_ASSERT(context, repairs <= MOST_REPAIRS + 1);
        uint32_t spoiler = find_spoiler(self, sequence);
        replay(self, sequence, spoiler, repairs < MOST_REPAIRS ? 1 : sequence.count - spoiler);
    }
}

/* Tries to leave out ever shorter runs, the last first, since later transformations build on earlier ones. */
static void shrink(session *self)
{
    sw_trials *trials = &self->trials;
    const sw_sequence *applied = &self->fuzzer.applied;
    sw_arena *arena = &trials->context->work;
    sw_sequence best = copy_sequence(arena, applied->items, applied->count);
    sw_judge_start(trials, self->output, best.count, "the module with all its transformations");
    for (uint32_t run = SW_MAX(best.count / 2, 1); run > 0 && !trials->ending;) {
        uint32_t before = best.count;
        for (uint32_t end = best.count; end > 0 && !trials->ending;) {
            uint32_t start = end - SW_MIN(run, end);
            replay(self, best, start, end - start);
            write_valid_output(self);
            if (sw_is_interesting(trials, self->output, applied->count))
                best = copy_sequence(arena, applied->items, applied->count);
            end = SW_MIN(start, best.count);
        }
        run = run > 1 ? SW_MAX(SW_MIN(run, best.count) / 2, 1) : best.count < before;
    }
    replay(self, best, 0, 0);
    write_valid_output(self);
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
        sw_generate_transformations(&self->fuzzer, options->seed, options->length);
    for (size_t i = 0; options->action != SW_FUZZ_GENERATE && i < options->transformation_count; i++)
        sw_try_transformation(&self->fuzzer, &options->transformations[i]);
    write_valid_output(self);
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
