/* inline.h - replacing calls by the bodies of their callees. */
#ifndef SW_PASSES_INLINE_H
#define SW_PASSES_INLINE_H

#include "ir/ir.h"

/* Inlines the calls that are worth it, and those that this brings in. A call that can be neither inlined nor
 * made is refused by name, and so is a function that carries a refusal. Needs sw_survey_calls. The callees
 * are not changed. */
void sw_inline(sw_function *function);

#endif
