/* ranges.h - what is certain about a value at one place, given the branches that lead there. */
#ifndef SW_PASSES_ROBUST_RANGES_H
#define SW_PASSES_ROBUST_RANGES_H

#include "base/graph.h"
#include "ir/known.h"

typedef struct sw_ranges sw_ranges;

/* It lives in the scratch arena. No edge or branch may change while it is in use. */
sw_ranges *sw_new_ranges(sw_function *function, const sw_dominators *dominators);

/* Takes bounded time. It works out compares and booleans too. */
sw_known sw_range_in(sw_ranges *ranges, sw_value value, sw_block block);

/* A constant if the condition can have only one value in the block, or else the condition. It tries harder.
 */
sw_value sw_decide_in(sw_ranges *ranges, sw_value condition, sw_block block);

#endif
