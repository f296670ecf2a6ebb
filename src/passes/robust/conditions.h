/* conditions.h - the test that an access lies within an object, and the branch that obeys it. */
#ifndef SW_PASSES_ROBUST_CONDITIONS_H
#define SW_PASSES_ROBUST_CONDITIONS_H

#include "ir/build.h"

/* `a - b`, or zero if that is less. A scalar unit can do it, which it cannot `usub_saturate`. */
sw_value sw_excess(sw_builder *builder, sw_value a, sw_value b);

/* Do `width` bytes at `offset` lie within `size`, with none of `low_bits` set in the offset? The width and
 * the size are i32s. It is false for a width of zero. */
sw_value sw_fits_within(sw_builder *builder, sw_value offset, sw_value width, sw_value size,
                        uint32_t low_bits);

/* Puts a stretch of one block behind a branch, and gives the block where the two ways meet, whose first
 * predecessor is the stretch. It moves the rest of the block, so do a block's last stretch first. */
sw_block sw_run_only_if(sw_function *function, sw_value first, sw_value last, sw_value condition);

#endif
