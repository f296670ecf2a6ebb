/* calls.h - which functions are needed, and what matters to inlining them. */
#ifndef SW_SPIRV_OPT_CALLS_H
#define SW_SPIRV_OPT_CALLS_H

#include "spirv/opt/passes.h"

typedef struct sw_opt_callee {
    sw_edit_function *function;
    sw_ids callees; /* and other functions that it names, by their marks, with repeats */
    uint32_t size;  /* in instructions, without debug information */
    bool is_root;   /* named outside any function: an entry point, say, or exported */
    bool is_needed, is_recursive;
    bool is_continued; /* a continue construct calls it, or calls what does */
    bool kills;        /* it has a terminator that ends the invocation */
} sw_opt_callee;

/* By each function's `mark`. The `mark` of each call then says whether it is in a continue construct. */
sw_opt_callee *sw_opt_survey_calls(sw_optimiser *o);

bool sw_opt_is_exported(const sw_optimiser *o, uint32_t id);

#endif
