/* spaces.h - finding the one address space that a generic pointer leads to. */
#ifndef SW_PASSES_SPACES_H
#define SW_PASSES_SPACES_H

#include "ir/ir.h"

/* A generic pointer that can only come from one space becomes a pointer of that space, in accesses, compares
 * and casts. Other users get it back through a space_cast. */
void sw_infer_spaces(sw_function *function);

#endif
