/* addresses.h - giving neighbouring accesses one base, in the form that the target's instructions take. */
#ifndef SW_PASSES_ADDRESSES_H
#define SW_PASSES_ADDRESSES_H

#include "ir/build.h"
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

/* offsets.c. Brings each constant within its instruction's field. */
void sw_fit_offsets(sw_addressing *addressing);

/* May it be done once for all lanes, if it is whole aligned dwords? */
bool sw_is_uniform_load(const sw_addressing *addressing, sw_value access, sw_value base);

/* For building addresses */

/* Folding would move constants about, and so undo the form. */
static inline sw_value sw_add_to_address(sw_builder *builder, sw_value pointer, sw_value offset)
{
    builder->literal = true;
    pointer = sw_binary(builder, SW_OP_POINTER_ADD, pointer, offset);
    builder->literal = false;
    return pointer;
}

static inline sw_value sw_offset_address(sw_builder *builder, sw_value pointer, uint64_t constant)
{
    sw_type type = sw_integer_type(sw_type_bits(sw_type_of(builder->function, pointer)));
    return constant ? sw_add_to_address(builder, pointer, sw_constant(builder->function, type, constant))
                    : pointer;
}

static inline sw_builder sw_address_builder(sw_addressing *addressing)
{
    return (sw_builder){.function = addressing->function,
                        .numbers_arena = sw_scratch(addressing->function),
                        .dominators = &addressing->divergence.flow.dominators};
}

#endif
