/* twin.h - a second version of a block, without some of its guards, for when one test stands in for them. */
#ifndef SW_PASSES_ROBUST_TWIN_H
#define SW_PASSES_ROBUST_TWIN_H

#include "ir/build.h"

enum { SW_LONGEST_TWIN = 200 };

/* A condition of the form `offset < starts`. */
typedef struct sw_limit_test {
    sw_value offset, starts;
} sw_limit_test;

/* Zeros if the guard's condition is of another form. */
sw_limit_test sw_read_limit_test(const sw_function *function, sw_value guard);

/* Apart from an edge to itself, the block must have one way in and one way out, each through a block that has
 * no other. `is_safe` is a value from before it. The block's values become phis where the two
 * meet, which are noted in `afterwards`: nothing is valid until sw_finish_twins has been given that. */
void sw_make_twin(sw_function *function, sw_block block, sw_value is_safe, const sw_ids *guards,
                  sw_map *afterwards);
void sw_finish_twins(sw_function *function, const sw_map *afterwards);

/* What a value of the block is called in its twin. */
static inline sw_value sw_twin_of(const sw_function *function, const sw_map *afterwards, sw_value value)
{
    return sw_arg(function, sw_map_get(afterwards, value), 1);
}

#endif
