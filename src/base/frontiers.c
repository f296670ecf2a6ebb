/* frontiers.c - each node's frontier by walking up from the predecessors of joins, and a search through them.
 */
#include "base/frontiers.h"

/* A write in a loop makes a join of its header, whose own frontier covers all beyond the loop. Skipping to
 * there keeps the frontiers of a deep nest of loops linear. */
static uint32_t skip_inner_loop(const sw_dominators *tree, const sw_loops *loops, uint32_t from,
                                uint32_t join)
{
    uint32_t header = loops->irreducible ? 0 : loops->innermost[from];
    return header && header != join && tree->position[header] > tree->position[tree->parent[join]] ? header
                                                                                                   : from;
}

static sw_lists find_frontiers(sw_arena *arena, const sw_graph *graph, const sw_dominators *tree)
{
    sw_loops loops = sw_find_loops(arena, graph, tree);
    uint32_t *latest = SW_NEW(arena, uint32_t, graph->limit);
    sw_edges edges = {0};
    SW_RESERVE(arena, &edges, graph->limit);
    SW_EACH (join, &tree->order) {
        sw_ids predecessors = sw_list(graph->predecessors, *join);
        SW_EACH (from, &predecessors) {
            for (uint32_t up = *from; up != tree->parent[*join] && sw_is_reachable(tree, up);
                 up = tree->parent[up]) {
                up = skip_inner_loop(tree, &loops, up, *join);
                if (latest[up] == *join)
                    break;
                latest[up] = *join;
                SW_PUSH(arena, &edges, (sw_edge){up, *join});
            }
        }
    }
    return sw_group_edges(arena, &edges, graph->limit, false);
}

static void take_frontier(sw_frontiers *frontiers, uint32_t node, uint32_t top)
{
    sw_ids frontier = sw_list(frontiers->lists, node);
    SW_EACH (join, &frontier) {
        if (frontiers->found_by[*join] == frontiers->searches ||
            (top && (*join == top || !sw_dominates(frontiers->tree, top, *join))))
            continue;
        frontiers->found_by[*join] = frontiers->searches;
        frontiers->joins.items[frontiers->joins.count++] = *join;
    }
}

sw_ids sw_find_joins(sw_frontiers *frontiers, sw_ids writers, uint32_t top)
{
    if (writers.count <= (top != 0))
        return (sw_ids){0};
    if (!frontiers->found_by) {
        frontiers->lists = find_frontiers(frontiers->arena, frontiers->graph, frontiers->tree);
        frontiers->found_by = SW_NEW(frontiers->arena, uint32_t, frontiers->graph->limit);
        SW_RESERVE(frontiers->arena, &frontiers->joins, frontiers->graph->limit);
    }
    frontiers->searches++;
    frontiers->joins.count = 0;
    SW_EACH (writer, &writers)
        take_frontier(frontiers, *writer, top);
    for (uint32_t i = 0; i < frontiers->joins.count; i++)
        take_frontier(frontiers, frontiers->joins.items[i], top);
    return frontiers->joins;
}
