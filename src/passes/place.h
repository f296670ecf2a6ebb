/* place.h - choosing the block in which each pure instruction runs. */
#ifndef SW_PASSES_PLACE_H
#define SW_PASSES_PLACE_H

#include "ir/ir.h"

/* Lifts what a loop does not change out of it, and lowers the rest towards its uses. Needs sw_structure. */
void sw_place_code(sw_function *function);

#endif
