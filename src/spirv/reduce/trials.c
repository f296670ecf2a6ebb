/* trials.c - the validator and the judge, as a search sees them. */
#include "spirv/reduce/trials.h"

#include "spirv/source.h"

static void run_out_of_memory(sw_context *context, void *argument)
{
    (void)argument;
    sw_fail_out_of_memory(context);
}

sw_status sw_call_with_trials(sw_context *context, sw_trials *trials, void (*body)(sw_context *, void *),
                              void *argument)
{
    *trials = (sw_trials){context, sw_context_create(&context->allocator), .verdicts.arena = &context->work};
    sw_status status = sw_guarded_call(context, trials->checker ? body : run_out_of_memory, argument);
    sw_context_destroy(trials->checker);
    return status;
}

static sw_status validate(sw_trials *trials, const sw_source *source)
{
    sw_status status = sw_spirv_validate(trials->checker, source, &trials->validation, NULL);
    if (status == SW_OUT_OF_MEMORY)
        sw_fail_out_of_memory(trials->context);
    return status;
}

sw_string sw_read_valid_module(sw_trials *trials, const sw_source *source,
                               const sw_validate_options *validation)
{
    sw_context *context = trials->context;
    sw_read_sized_struct(context, &trials->validation, sizeof trials->validation, validation);
    sw_status status = validate(trials, source);
    if (status != SW_INVALID_USAGE)
        sw_set_source_name(context, source->name);
    if (status != SW_OK) {
        const sw_diagnostic *first = sw_context_diagnostic(trials->checker, 0);
        sw_fail(context, status, (sw_place){first->line, first->column}, "%s", first->message);
    }
    sw_buffer binary = {.arena = &context->work};
    sw_spirv_write(sw_spirv_parse_source(&context->phase, source, trials->validation.environment), &binary);
    return (sw_string){(const char *)binary.items, binary.count};
}

sw_editor *sw_open_afresh(sw_trials *trials, sw_string binary)
{
    sw_arena *arena = &trials->context->phase;
    sw_arena_clear(arena);
    sw_spirv_parse_options options = {.max_bound = UINT32_MAX};
    return sw_edit_open(sw_spirv_parse(arena, binary.text, binary.length, options), false);
}

const char *sw_find_objection(sw_trials *trials, sw_string binary)
{
    bool is_valid = validate(trials, &(sw_source){NULL, binary.text, binary.length}) == SW_OK;
    return is_valid ? NULL : sw_context_diagnostic(trials->checker, 0)->message;
}

static uint32_t *verdict_on(sw_trials *trials, sw_string binary)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < binary.length; at += sizeof(uint32_t))
        hash = sw_hash_mix(hash, sw_load_little(binary.text + at, sizeof(uint32_t)));
    return sw_map_slot(&trials->verdicts, hash);
}

static sw_interest ask(sw_trials *trials, sw_string binary, uint32_t length)
{
    sw_interest interest =
        trials->judge(trials->user, &(sw_candidate){binary.text, binary.length, trials->steps, length});
    if (interest == SW_STOP)
        trials->ending = SW_SEARCH_STOPPED;
    *verdict_on(trials, binary) = interest + 1;
    return interest;
}

void sw_judge_start(sw_trials *trials, sw_string binary, uint32_t length, const char *what)
{
    if (!trials->judge)
        sw_fail(trials->context, SW_INVALID_USAGE, SW_NOWHERE, "the options have no `judge`");
    if (ask(trials, binary, length) == SW_BORING)
        sw_fail(trials->context, SW_INVALID_INPUT, SW_NOWHERE, "%s is not interesting to begin with", what);
}

bool sw_is_interesting(sw_trials *trials, sw_string binary, uint32_t length)
{
    uint32_t known = *verdict_on(trials, binary);
    if (known)
        return known == SW_INTERESTING + 1;
    if (!trials->ending && trials->steps == trials->step_limit)
        trials->ending = SW_SEARCH_AT_LIMIT;
    if (trials->ending)
        return false;
    trials->steps++;
    return ask(trials, binary, length) == SW_INTERESTING;
}
