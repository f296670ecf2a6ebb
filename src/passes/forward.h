/* forward.h - removing loads and stores that need not happen. */
#ifndef SW_PASSES_FORWARD_H
#define SW_PASSES_FORWARD_H

#include "ir/ir.h"

/* A load takes its value from an earlier load or store of the same place, a store that is overwritten goes,
 * and a load that nothing can have written before becomes SW_INVARIANT. May leave dead code. */
void sw_forward_memory(sw_function *function);

#endif
