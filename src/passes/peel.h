/* peel.h - copying the first trips of a loop that has branches in it. */
#ifndef SW_PASSES_PEEL_H
#define SW_PASSES_PEEL_H

#include "ir/ir.h"

/* `blocks` are an innermost loop's in dominator order, from its header to its latch. It has one way in,
 * leaves only from the latch, and makes more than so many trips. The copies go before it, so its uses need no
 * change. */
void sw_peel_trips(sw_function *function, const sw_ids *blocks, uint32_t trips);

#endif
