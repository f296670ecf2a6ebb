/* dead_code.h - removing what nothing can observe. */
#ifndef SW_PASSES_DEAD_CODE_H
#define SW_PASSES_DEAD_CODE_H

#include "ir/ir.h"

/* Unreachable blocks must be gone. Keeps every edge. True if anything went. */
bool sw_remove_dead_code(sw_function *function);

#endif
