/* unroll.h - repeating the bodies of small loops that run a constant number of times. */
#ifndef SW_PASSES_UNROLL_H
#define SW_PASSES_UNROLL_H

#include "ir/ir.h"

/* Mostly for loops of one block, so run it after rotating and flattening. It simplifies what it unrolled, and
 * promotes the private arrays whose indexes became constants. */
void sw_unroll_loops(sw_function *function);

#endif
