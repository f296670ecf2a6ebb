/* reduce.h - making a SPIR-V module smaller while it stays valid and interesting. See docs/reducing.md. */
#ifndef SEAWALL_REDUCE_H
#define SEAWALL_REDUCE_H

#include "seawall/validate.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A judge's answer. */
typedef enum sw_interest {
    SW_BORING = 0,
    SW_INTERESTING,
    SW_STOP /* the search ends with the best that it has */
} sw_interest;

/* What a judge is asked about. It is valid until the judge returns. */
typedef struct sw_candidate {
    const void *data; /* a valid module */
    size_t size;      /* in bytes */
    uint32_t step;    /* 0 for the starting point, then one more for each candidate */
    uint32_t length;  /* in instructions when reducing, and in transformations when shrinking */
} sw_candidate;

/* Is never asked about the same module twice. It must not use the context of the call that asks. */
typedef sw_interest sw_judge(void *user, const sw_candidate *candidate);

/* Why reducing or shrinking ended. */
typedef enum sw_search_ending {
    SW_SEARCH_COMPLETE = 0, /* nothing is left to try */
    SW_SEARCH_AT_LIMIT,     /* `step_limit` was reached */
    SW_SEARCH_STOPPED       /* the judge said SW_STOP */
} sw_search_ending;

/* For sw_spirv_reduce, which needs `judge` and `step_limit`. */
typedef struct sw_reduce_options {
    size_t size;
    const sw_validate_options *validation; /* the rules that candidates must keep; may be NULL */
    sw_judge *judge;                       /* says which candidates are interesting */
    void *user;                            /* for `judge` */
    uint32_t step_limit;                   /* the most candidates to judge after the first; 0 means none */
    uint32_t target_function;              /* the id of the only function to change, or 0 */
    bool fail_on_validation_error; /* a step that should keep the module valid, and does not, is an error */
} sw_reduce_options;

/* Belongs to the context, and is valid until its next call. */
typedef struct sw_reduced {
    const void *data;                           /* the smallest interesting binary */
    size_t size;                                /* in bytes */
    uint32_t instructions_before, instructions; /* in the source, and in that */
    uint32_t steps;                             /* candidates that were judged after the first */
    sw_search_ending ending;                    /* why there were no more */
} sw_reduced;

/* The source is a binary or assembly text. SW_INVALID_INPUT if it is invalid or not interesting. */
SW_API sw_status sw_spirv_reduce(sw_context *context, const sw_source *source,
                                 const sw_reduce_options *options, const sw_reduced **result);

#ifdef __cplusplus
}
#endif
#endif
