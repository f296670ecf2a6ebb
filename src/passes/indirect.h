/* indirect.h - calls whose target may differ between lanes. */
#ifndef SW_PASSES_INDIRECT_H
#define SW_PASSES_INDIRECT_H

#include "ir/ir.h"

/* Puts each indirect call in a loop that takes the first lane's target, and calls it for all the lanes that
 * share it. No pass that changes edges may follow but sw_structure: the call must stay inside its loop. */
void sw_serialise_indirect_calls(sw_function *function);

#endif
