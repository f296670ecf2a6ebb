/* flow.h - a function's dominators and loops. They go stale when an edge changes or a block is added. */
#ifndef SW_IR_FLOW_H
#define SW_IR_FLOW_H

#include "base/graph.h"
#include "ir/ir.h"

typedef struct sw_flow {
    sw_graph graph;
    sw_dominators dominators; /* `dominators.order` is the order in which to visit blocks */
    sw_loops loops;           /* only from sw_find_flow_and_loops */
} sw_flow;

/* Both allocate from the scratch arena, unless the flow is being cached. Never write to the result. */
sw_flow sw_find_flow(const sw_function *function);
sw_flow sw_find_flow_and_loops(const sw_function *function);

/* Most passes change no edge. Between these two, the flow is found anew only when one has changed, and lives
 * in the phase arena. */
void sw_begin_caching_flow(sw_function *function);
void sw_end_caching_flow(sw_function *function);

/* The dominators stay right. True if any block went. */
bool sw_remove_unreachable_blocks(sw_function *function, const sw_dominators *dominators);

#endif
