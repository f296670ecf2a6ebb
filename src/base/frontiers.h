/* frontiers.h - where the values of a variable meet: the iterated dominance frontier of the nodes that write
 * it (Cytron and others, 1991). */
#ifndef SW_BASE_FRONTIERS_H
#define SW_BASE_FRONTIERS_H

#include "base/graph.h"

/* Fill in the first three, and leave the rest zero. The frontiers are found when they are first needed. */
typedef struct sw_frontiers {
    sw_arena *arena;
    const sw_graph *graph;
    const sw_dominators *tree;

    sw_lists lists;
    uint32_t *found_by; /* by node: the latest search that took it */
    uint32_t searches;
    sw_ids joins;
} sw_frontiers;

/* The writers must be reachable. `top` is 0, or a writer that dominates every use, so that the variable is
 * dead wherever that does not strictly dominate. The result is good until the next search. */
sw_ids sw_find_joins(sw_frontiers *frontiers, sw_ids writers, uint32_t top);

#endif
