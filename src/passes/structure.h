/* structure.h - giving any control flow the shape that lanes in lock step need. */
#ifndef SW_PASSES_STRUCTURE_H
#define SW_PASSES_STRUCTURE_H

#include "ir/ir.h"

/* Afterwards every block is reachable and every cycle is a loop. A loop's header has two predecessors: a
 * latch that is in no inner loop, and a preheader that leads nowhere else. No instruction is copied. Running
 * it again changes nothing. */
void sw_structure(sw_function *function);

#endif
