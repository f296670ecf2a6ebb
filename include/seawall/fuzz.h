/* fuzz.h - changing a SPIR-V module without changing what it computes. See docs/fuzzing.md. */
#ifndef SEAWALL_FUZZ_H
#define SEAWALL_FUZZ_H

#include "seawall/reduce.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Names an instruction in a way that outlasts changes elsewhere. Fixed. */
typedef struct sw_instruction_descriptor {
    uint32_t base;   /* from the instruction that defines this id onwards, */
    uint32_t opcode; /* the first with this opcode */
    uint32_t skip;   /* after so many others that have it */
} sw_instruction_descriptor;

/* What a transformation acts on, and so which of its fields say where. */
typedef enum sw_transformation_subject {
    SW_ON_MODULE,
    SW_ON_BLOCK,       /* `at.base`, its label */
    SW_ON_INSTRUCTION, /* `at` */
    SW_ON_USE,         /* `at`, and the `word` of it that holds an id */
    SW_ON_REGION       /* from `at` up to `end`, which is not in it */
} sw_transformation_subject;

#define SW_TRANSFORMATION_VALUES 4

/* One way to change a module. */
typedef struct sw_transformation_kind {
    const char *name;                             /* as logs have it */
    sw_transformation_subject subject;            /* what it acts on */
    const char *values[SW_TRANSFORMATION_VALUES]; /* their names; NULL where it has fewer */
    const char *list;                             /* likewise */
} sw_transformation_kind;

/* NULL past the last one. The names are the same in every release, and the order is not. */
SW_API const sw_transformation_kind *sw_transformation_kind_at(size_t index);

/* Any contents are safe: a transformation whose precondition does not hold is skipped. Fixed. */
typedef struct sw_transformation {
    uint32_t kind;                             /* its index for sw_transformation_kind_at */
    uint32_t fresh;                            /* the ids that it defines start here */
    sw_instruction_descriptor at, end;         /* as the kind's subject says */
    uint32_t word;                             /* likewise */
    uint32_t values[SW_TRANSFORMATION_VALUES]; /* the kind names them */
    const uint32_t *list;                      /* likewise */
    size_t list_count;
} sw_transformation;

/* A promise that a scalar in a uniform buffer has a certain value. Fixed. */
typedef struct sw_uniform_fact {
    uint32_t set, binding; /* of the buffer */
    const uint32_t *path;  /* the indices that lead to the scalar */
    const uint32_t *words; /* its value, the lowest first */
    size_t path_count, word_count;
} sw_uniform_fact;

/* A uniform buffer's contents, from which facts are taken by the module's own layout. Fixed. */
typedef struct sw_uniform_buffer {
    uint32_t set, binding; /* where it is bound */
    const void *data;      /* its contents */
    size_t size;           /* in bytes */
} sw_uniform_buffer;

/* What sw_spirv_fuzz is to do. */
typedef enum sw_fuzz_action {
    SW_FUZZ_GENERATE = 0, /* from `seed` */
    SW_FUZZ_REPLAY,       /* `transformations` */
    SW_FUZZ_SHRINK        /* to a short subsequence of them that `judge` finds interesting */
} sw_fuzz_action;

/* For sw_spirv_fuzz. Shrinking needs `judge` and `step_limit`. */
typedef struct sw_fuzz_options {
    size_t size;
    sw_fuzz_action action;                 /* generating, by default */
    const sw_validate_options *validation; /* the rules that the module must keep; may be NULL */
    bool validate_steps; /* a transformation that spoils the module is an error, rather than skipped */
    const sw_uniform_fact *facts; /* what transformations may rely on */
    size_t fact_count;
    const sw_uniform_buffer *buffers; /* likewise */
    size_t buffer_count;
    uint64_t seed;   /* the same one gives the same result */
    uint32_t length; /* about how many transformations to generate; 0 leaves it to the seed */
    const sw_transformation *transformations; /* to replay or shrink */
    size_t transformation_count;
    sw_judge *judge;     /* says which candidates are interesting */
    void *user;          /* for `judge` */
    uint32_t step_limit; /* the most candidates to judge after the first; 0 means none */
} sw_fuzz_options;

/* Belongs to the context, and is valid until its next call. */
typedef struct sw_fuzzed {
    const void *data;                         /* the binary */
    size_t size;                              /* in bytes */
    const sw_transformation *transformations; /* those that were applied */
    size_t transformation_count;
    const char *const *objections; /* for each fact in the options: why it was ignored, or NULL */
    const sw_uniform_fact *facts;  /* those that were believed, and those from the buffers */
    size_t fact_count;
    uint32_t steps;          /* of shrinking */
    sw_search_ending ending; /* likewise */
} sw_fuzzed;

/* The source is a valid module, as a binary or as text, and so is the result. Shrinking gives
 * SW_INVALID_INPUT if the whole sequence is not interesting. */
SW_API sw_status sw_spirv_fuzz(sw_context *context, const sw_source *source, const sw_fuzz_options *options,
                               const sw_fuzzed **result);

#ifdef __cplusplus
}
#endif
#endif
