/* rotate.h - moving a loop's test from its top to its bottom. */
#ifndef SW_PASSES_ROTATE_H
#define SW_PASSES_ROTATE_H

#include "ir/ir.h"

/* A loop that tests first becomes a guard, which often folds away, and a loop that tests last. */
void sw_rotate_loops(sw_function *function);

#endif
