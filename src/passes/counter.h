/* counter.h - the counter that a loop tests at its bottom. */
#ifndef SW_PASSES_COUNTER_H
#define SW_PASSES_COUNTER_H

#include "ir/edit.h"

/* The loop goes round again while `phi + offset` stands in the relation `goes_on` to the limit. */
typedef struct sw_counter {
    sw_value phi, first, next; /* the phi's values on the way in and on the way round */
    sw_value limit;            /* which need not be invariant */
    int64_t step, offset;      /* both small, and the step is not 0 */
    unsigned goes_on;
    bool is_signed;
} sw_counter;

/* A constant of at least 32 bits that is so small that counting with it stays far from wrapping. */
bool sw_read_small_constant(const sw_function *function, sw_value value, int64_t *number);

/* Is there a counter on this side of the compare that the latch branches on? The header must have one other
 * predecessor. */
bool sw_read_counter(const sw_function *function, sw_block header, sw_block latch, unsigned side,
                     sw_counter *counter);

#endif
