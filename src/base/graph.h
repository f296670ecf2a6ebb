/* graph.h - dominators and loops of a directed graph.
 *
 * Nodes are numbered from 1, and 0 means "none". Everything here takes near-linear time and no recursion. */
#ifndef SW_BASE_GRAPH_H
#define SW_BASE_GRAPH_H

#include "base/vector.h"

typedef struct sw_edge {
    uint32_t from, to;
} sw_edge;
typedef SW_VECTOR(sw_edge) sw_edges;

/* A list of numbers for each key, all in one array. */
typedef struct sw_lists {
    uint32_t *starts, *items;
} sw_lists;

/* Lists each `to` under its `from`, or the other way round, keeping their order. Keys are below `limit`. */
sw_lists sw_group_edges(sw_arena *arena, const sw_edges *edges, uint32_t limit, bool reversed);

/* A view, for SW_EACH. */
static inline sw_ids sw_list(sw_lists lists, uint32_t key)
{
    return (sw_ids){lists.items + lists.starts[key], lists.starts[key + 1] - lists.starts[key], 0};
}

typedef struct sw_graph {
    uint32_t limit; /* above every node */
    uint32_t entry;
    sw_lists successors, predecessors;
} sw_graph;

sw_graph sw_make_graph(sw_arena *arena, const sw_edges *edges, uint32_t limit, uint32_t entry);

typedef struct sw_dominators {
    /* The reachable nodes, in a preorder of the dominator tree in which only edges that close a cycle lead
     * backwards. Where there is a choice, a node's first successor comes first. */
    sw_ids order;
    uint32_t *parent;   /* the immediate dominator */
    uint32_t *position; /* in `order`, counted from 1; 0 for an unreachable node */
    uint32_t *last;     /* the position of the last node that it dominates */
} sw_dominators;

sw_dominators sw_find_dominators(sw_arena *arena, const sw_graph *graph);

static inline bool sw_is_reachable(const sw_dominators *tree, uint32_t node)
{
    return tree->position[node] != 0;
}

/* A node dominates itself. Nothing dominates an unreachable node. */
static inline bool sw_dominates(const sw_dominators *tree, uint32_t above, uint32_t below)
{
    uint32_t position = tree->position[below];
    return position != 0 && tree->position[above] <= position && position <= tree->last[above];
}

/* A loop is a cycle with one way in, and goes by the number of its header. */
typedef struct sw_loops {
    uint32_t *innermost; /* the loop that a node is in; a header is in its own */
    uint32_t *outer;     /* by header: the loop around it */
    uint32_t *depth;     /* by header: 1 for an outermost loop; depth[0] is 0 */
    uint32_t *position;  /* by header: in a preorder of the forest */
    uint32_t *last;      /* by header: the position of the last loop within it */
    bool irreducible;    /* some cycle has several ways in, and is not among these loops */
} sw_loops;

sw_loops sw_find_loops(sw_arena *arena, const sw_graph *graph, const sw_dominators *tree);

/* Loop 0 stands for the whole graph. */
static inline bool sw_loop_contains(const sw_loops *loops, uint32_t loop, uint32_t node)
{
    uint32_t position = loops->position[loops->innermost[node]];
    return loop == 0 || (loops->position[loop] <= position && position <= loops->last[loop]);
}

#endif
