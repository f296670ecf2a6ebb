/* tidy_flow.h - removing empty blocks and joining straight lines of blocks. */
#ifndef SW_PASSES_TIDY_FLOW_H
#define SW_PASSES_TIDY_FLOW_H

#include "ir/flow.h"

/* Every block must be reachable. Only the order in `dominators` is used, so edges may have gone since it was
 * found. True if a branch became a jump, which may leave dead code. */
bool sw_tidy_flow(sw_function *function, const sw_dominators *dominators);

#endif
