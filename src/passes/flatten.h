/* flatten.h - turning small branches into selects. */
#ifndef SW_PASSES_FLATTEN_H
#define SW_PASSES_FLATTEN_H

#include "ir/ir.h"

/* Runs short arms without effects whatever the condition, and joins chains of short-circuit branches. */
void sw_flatten(sw_function *function);

#endif
