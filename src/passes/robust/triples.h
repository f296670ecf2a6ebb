/* triples.h - vectors of three, which clang loads as vectors of four. */
#ifndef SW_PASSES_ROBUST_TRIPLES_H
#define SW_PASSES_ROBUST_TRIPLES_H

#include "ir/ir.h"

/* Drops the fourth part from each span of four equal loads that uses its third and not its fourth. Otherwise
 * a correct program that reads the last three elements of an array would get zeros. */
void sw_narrow_loads_of_three(sw_function *function);

#endif
