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

/* Both allocate from the scratch arena. */
sw_flow sw_find_flow(const sw_function *function);
sw_flow sw_find_flow_and_loops(const sw_function *function);

/* The dominators stay right. True if any block went. */
bool sw_remove_unreachable_blocks(sw_function *function, const sw_dominators *dominators);

#endif
