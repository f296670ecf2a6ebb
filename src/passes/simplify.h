/* simplify.h - folding, value numbering and tidying, to run between other passes. */
#ifndef SW_PASSES_SIMPLIFY_H
#define SW_PASSES_SIMPLIFY_H

#include "ir/ir.h"

/* Folds and numbers every instruction, decides constant branches, then removes dead code and tidies the flow.
 */
void sw_simplify(sw_function *function);

/* The same after lowering: it makes no operation that lowering removes, and leaves addresses as they are. */
void sw_clean(sw_function *function);

#endif
