/* addresses.h - giving neighbouring accesses one base, in the form that the target's instructions take. */
#ifndef SW_PASSES_ADDRESSES_H
#define SW_PASSES_ADDRESSES_H

#include "passes/divergence.h"
#include "passes/lower_memory.h"

enum sw_base_trait {
    SW_BASE_IS_UNIFORM = 1,
    SW_BASE_HAS_LANE_OFFSET = 2, /* it is pointer_add(uniform pointer, zero_extend(i32)) */
    SW_BASE_IS_IN_RANGE = 4      /* it is not below the start of its space */
};

/* The state that the steps of sw_lower_memory share. */
typedef struct sw_addressing {
    sw_function *function;
    const sw_memory_rules *rules;
    sw_divergence divergence;
    sw_map bases; /* a set of sw_base_trait */
} sw_addressing;

/* Makes each access's address a base and a constant of any size, and raises alignments to what is known. */
void sw_share_bases(sw_addressing *addressing);

/* Brings each constant within its instruction's field. */
void sw_fit_offsets(sw_addressing *addressing);

/* May it be done once for all lanes, if it is whole aligned dwords? */
bool sw_is_uniform_load(const sw_addressing *addressing, sw_value access, sw_value base);

#endif
