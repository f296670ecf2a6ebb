/* inline.h - replacing calls by the bodies of their callees. */
#ifndef SW_PASSES_INLINE_H
#define SW_PASSES_INLINE_H

#include "ir/ir.h"

/* Inlines every call, and the calls that this brings in. What cannot be inlined is refused by name, and so is
 * a function that carries a refusal. The callees are not changed. */
void sw_inline(sw_function *function);

#endif
