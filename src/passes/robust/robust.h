/* robust.h - making out-of-bounds accesses harmless. docs/robust.md says what is guaranteed.
 *
 * Each function here does nothing unless the module's `robustness` asks for it. */
#ifndef SW_PASSES_ROBUST_ROBUST_H
#define SW_PASSES_ROBUST_ROBUST_H

#include "ir/ir.h"

/* Puts a `guard` before every access that may stray, and gives functions the bounds of their pointers as more
 * parameters and results. It must come straight after reading, before any pass can rely on an index. */
void sw_add_guards(sw_module *module);

/* Takes away the guards that ranges show to be needless. */
void sw_prune_guards(sw_function *function);

/* Gives short counted loops a copy with no guards, for when one test beforehand shows that all would pass. */
void sw_hoist_guards(sw_function *function);

/* Likewise for a run of accesses that are a constant distance apart. */
void sw_merge_guards(sw_function *function);

/* In loops, sends the lanes that fail a guard to a few spare bytes, which is quicker than masking them. */
void sw_divert_guards(sw_function *function);
void sw_reserve_workgroup_sink(sw_module *module);

/* Leaves no `guard` or `is_confined`, and makes a kernel begin by zeroing its workgroup memory. */
void sw_lower_guards(sw_function *function);

/* All that the interpreter needs. */
void sw_make_robust(sw_module *module);

#endif
