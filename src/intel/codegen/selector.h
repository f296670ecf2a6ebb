/* selector.h - choosing Gen instructions for a kernel's IR.
 *
 * A value is written in every form that a user might want, and sw_prune removes those that none does. */
#ifndef SW_INTEL_CODEGEN_SELECTOR_H
#define SW_INTEL_CODEGEN_SELECTOR_H

#include "intel/codegen/writer.h"
#include "intel/object/object.h"
#include "passes/divergence.h"

typedef struct sw_intel_value {
    sw_intel_word low, high; /* a boolean's low word is all ones or zero */
    sw_intel_word offset;    /* of a pointer with an origin: the bytes from there */
    sw_intel_test test;      /* of a boolean. A flag never leaves its block */
} sw_intel_value;

typedef struct sw_intel_selected {
    sw_intel_value value;
    sw_block test_block;
    uint32_t use_count;
} sw_intel_selected;

/* Where a pointer always leads: into the buffer of the parameter with that index, or one of these. */
enum { SW_INTEL_FROM_ARGUMENTS = 62, SW_INTEL_FROM_ANYWHERE };

typedef struct sw_intel_selector {
    sw_intel_writer *writer;
    sw_intel_kernel *kernel;
    const sw_function *function;
    const sw_divergence *divergence;
    bool avoids_scalars;    /* they do not all fit, so no value of the IR stays scalar */
    uint32_t private_bytes; /* for each lane */

    sw_block block;
    sw_intel_selected *values;
    uint64_t *origins; /* by value: a bit for each that it may have */
    sw_intel_word private_base;
    sw_virtual argument_address; /* stands for what does not exist: the block is in registers */
} sw_intel_selector;

/* Ivy Bridge's scratch space is so small that only the first spills lie in it. */
static inline bool sw_intel_has_private_buffer(const sw_intel_target *target)
{
    return target->generation == SW_INTEL_GEN7;
}

/* Fills in the machine's blocks, which are the divergence's steps, and prunes them. */
void sw_intel_select(sw_intel_selector *selector);

_Noreturn void sw_intel_refuse(const sw_intel_selector *selector, sw_value value);

static inline sw_intel_value sw_intel_pair(sw_intel_word low, sw_intel_word high)
{
    return (sw_intel_value){.low = low, .high = high};
}

static inline sw_intel_value sw_intel_single(sw_intel_word word)
{
    return (sw_intel_value){.low = word};
}

static inline sw_intel_value sw_intel_arg(const sw_intel_selector *selector, sw_value value, uint32_t index)
{
    return selector->values[sw_arg(selector->function, value, index)].value;
}

static inline unsigned sw_intel_origin(const sw_intel_selector *selector, sw_value pointer)
{
    uint64_t origins = selector->origins[pointer];
    return sw_is_power_of_two(origins) ? sw_trailing_zeros(origins) : SW_INTEL_FROM_ANYWHERE;
}

typedef sw_intel_value sw_intel_select_function(sw_intel_selector *selector, sw_value value,
                                                const sw_inst *inst);
sw_intel_select_function sw_intel_select_integer, sw_intel_select_resize, sw_intel_select_wide_sum;
sw_intel_select_function sw_intel_select_compare, sw_intel_select_logic, sw_intel_select_choice;
sw_intel_select_function sw_intel_select_float, sw_intel_select_conversion;
sw_intel_select_function sw_intel_select_memory, sw_intel_select_lanes;

/* select_fixed.c: the values that belong to no block. */
void sw_intel_select_fixed_values(sw_intel_selector *selector);

/* A field of the payload, which is added if it is not there yet. */
sw_intel_word sw_intel_ask_for(sw_intel_kernel *kernel, sw_arena *arena, sw_intel_field_kind kind,
                               uint32_t parameter);

/* What the argument block holds at a constant offset. */
sw_intel_value sw_intel_read_arguments(sw_intel_writer *writer, uint32_t offset, unsigned bytes);

/* select_integer.c: leaves out the plain sum of low halves where add-with-carry gives it too. */
void sw_intel_merge_carries(sw_machine *machine);

/* select_boolean.c: the boolean in a flag of the present block. */
sw_intel_test sw_intel_test_of(sw_intel_selector *selector, sw_value boolean);

/* select_float.c: an f32 as a source, through any negation and magnitude. */
sw_intel_word sw_intel_float_source(const sw_intel_selector *selector, sw_value value);

/* select_memory.c */
void sw_intel_find_origins(sw_intel_selector *selector);

/* Leaves out the last dwords of a load where nothing needs them. */
void sw_intel_shorten_loads(sw_machine *machine, const bool *is_needed);

/* select_lanes.c */
sw_intel_word sw_intel_lane_index(sw_intel_writer *writer);

/* Reads a typed element from the registers, `offset` bytes beyond the start of `base`. */
sw_intel_word sw_intel_pick(sw_intel_writer *writer, sw_intel_word base, sw_intel_word offset);

#endif
