/* allocations.h - how each private allocation of constant size is used. */
#ifndef SW_PASSES_ALLOCATIONS_H
#define SW_PASSES_ALLOCATIONS_H

#include "base/graph.h"
#include "ir/ir.h"

typedef struct sw_allocation {
    sw_value value;
    uint32_t size;
    bool escapes;    /* its address is used for more than plain loads and stores within it */
    bool is_indexed; /* some of those have an offset that is not constant */
} sw_allocation;

/* Where a pointer leads: to `offset`, plus some multiple of `step` if that is not 0. */
typedef struct sw_spot {
    uint32_t allocation; /* 0 stands for all other memory, and escapes */
    int32_t offset;
    uint32_t step; /* a power of two */
} sw_spot;

typedef struct sw_allocation_use {
    sw_value access;
    sw_spot spot;
    uint32_t size;
} sw_allocation_use;

typedef struct sw_allocations {
    SW_VECTOR(sw_allocation) all;
    sw_spot *spots;                    /* by value */
    sw_ids pointers;                   /* the values that lead to some allocation */
    SW_VECTOR(sw_allocation_use) uses; /* in dominator order */
} sw_allocations;

/* In the entry block, where all those of constant size that are worth promoting stand. */
bool sw_has_fixed_allocation(const sw_function *function);

/* Every block must be reachable. Allocates from the scratch arena. */
sw_allocations sw_survey_allocations(const sw_function *function, const sw_dominators *tree);

/* Turns the indexed accesses of small allocations into selects among accesses at constant offsets, so that
 * they can be promoted. If it returns true, the survey is out of date. `room` is how many bytes may yet be
 * kept in registers this way. */
bool sw_expand_indexing(sw_function *function, const sw_allocations *allocations, uint32_t *room);

#endif
