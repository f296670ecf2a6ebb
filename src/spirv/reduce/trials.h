/* trials.h - what reducing and fuzzing share: validating each candidate, and asking the caller's judge. */
#ifndef SW_SPIRV_REDUCE_TRIALS_H
#define SW_SPIRV_REDUCE_TRIALS_H

#include "seawall/reduce.h"
#include "spirv/edit/editor.h"

typedef struct sw_trials {
    sw_context *context;
    sw_context *checker; /* calls do not nest, so the validator has a context of its own */
    sw_validate_options validation;
    sw_judge *judge;
    void *user;
    uint32_t step_limit, steps;
    sw_search_ending ending;
    sw_map verdicts; /* by a module's hash: one more than the judge's */
} sw_trials;

/* sw_guarded_call, with both contexts in `trials` for as long as it lasts. */
sw_status sw_call_with_trials(sw_context *context, sw_trials *trials, void (*body)(sw_context *, void *),
                              void *argument);

/* The source as a binary. Fails unless it is valid. `validation` may be NULL. */
sw_string sw_read_valid_module(sw_trials *trials, const sw_source *source,
                               const sw_validate_options *validation);

/* Frees the `phase` arena, and opens the binary there. */
sw_editor *sw_open_afresh(sw_trials *trials, sw_string binary);

/* The validator's first complaint, which lasts until its next; NULL for a valid module. */
const char *sw_find_objection(sw_trials *trials, sw_string binary);

/* Fails if the judge finds it boring. `what` names it in that message. */
void sw_judge_start(sw_trials *trials, sw_string binary, uint32_t length, const char *what);

/* False too once the search has an `ending`. */
bool sw_is_interesting(sw_trials *trials, sw_string binary, uint32_t length);

#endif
