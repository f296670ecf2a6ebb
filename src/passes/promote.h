/* promote.h - keeping private memory in values. */
#ifndef SW_PASSES_PROMOTE_H
#define SW_PASSES_PROMOTE_H

#include "ir/ir.h"

/* Splits the allocations that are only accessed at constant offsets, and puts their parts into SSA form.
 * Small ones may be indexed too. Folds loads from read-only globals. Afterwards there is no copy_memory or
 * fill_memory. May leave dead code.
 */
void sw_promote(sw_function *function);

/* The same in two steps, which both simplify. Indexing waits for the second, as unrolling between them may
 * make it needless. The first leaves a raw function raw, unless it promotes something. */
void sw_promote_and_simplify(sw_function *function);
void sw_promote_indexed(sw_function *function);

/* Only what is accessed at constant offsets within it, and with no other change: it assumes nothing. */
void sw_promote_plainly(sw_function *function);

#endif
