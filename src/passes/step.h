/* step.h - strength reduction: pointers that a loop steps, in place of indices that it scales. */
#ifndef SW_PASSES_STEP_H
#define SW_PASSES_STEP_H

#include "ir/ir.h"

/* Runs after sw_place_code, for a target with 64-bit shifts and sums. Takes only loops of one block. */
void sw_step_pointers(sw_function *function);

#endif
