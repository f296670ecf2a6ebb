/* copies.h - expanding copy_memory and fill_memory into loads and stores. */
#ifndef SW_PASSES_COPIES_H
#define SW_PASSES_COPIES_H

#include "ir/ir.h"

/* Replaces one that is short enough by straight-line code, and says whether it did. Longer ones count as
 * short when that may let an allocation be promoted. */
bool sw_expand_short_copy(sw_function *function, sw_value copy);

/* Replaces any by loops. It moves the rest of the block, so do a block's last one first. */
void sw_expand_copy_as_loops(sw_function *function, sw_value copy);

#endif
