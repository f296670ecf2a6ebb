/* reduce.h - making a SPIR-V module smaller while it stays valid and interesting. See docs/reducing.md. */
#ifndef SEAWALL_REDUCE_H
#define SEAWALL_REDUCE_H

#include "seawall/validate.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sw_interest {
    SW_BORING = 0,
    SW_INTERESTING,
    SW_STOP /* the search ends with the best that it has */
} sw_interest;

typedef struct sw_candidate {
    const void *data; /* a valid module */
    size_t size;
    uint32_t step;   /* 0 for the starting point, then one more for each candidate */
    uint32_t length; /* in instructions when reducing, and in transformations when shrinking */
} sw_candidate;

/* Is never asked about the same module twice. It must not use the context of the call that asks. */
typedef sw_interest sw_judge(void *user, const sw_candidate *candidate);

typedef enum sw_search_ending {
    SW_SEARCH_COMPLETE = 0,
    SW_SEARCH_AT_LIMIT,
    SW_SEARCH_STOPPED
} sw_search_ending;

typedef struct sw_reduce_options {
    size_t size;
    const sw_validate_options *validation; /* NULL for the defaults */
    sw_judge *judge;
    void *user;
    uint32_t step_limit;           /* the most candidates to judge after the first */
    uint32_t target_function;      /* the id of the only function to change, or 0 */
    bool fail_on_validation_error; /* a step that should keep the module valid, and does not, is an error */
} sw_reduce_options;

/* Belongs to the context, and is valid until its next call. */
typedef struct sw_reduced {
    const void *data;
    size_t size;
    uint32_t instructions_before, instructions;
    uint32_t steps;
    sw_search_ending ending;
} sw_reduced;

/* The source is a binary or assembly text. SW_INVALID_INPUT if it is invalid or not interesting. */
sw_status sw_spirv_reduce(sw_context *context, const sw_source *source, const sw_reduce_options *options,
                          const sw_reduced **result);

#ifdef __cplusplus
}
#endif
#endif
