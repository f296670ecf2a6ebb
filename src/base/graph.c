/* graph.c - dominators by Lengauer and Tarjan's method with simple linking, and loops by collapsing inner
 * ones into their headers with a union-find forest. */
#include "base/graph.h"

sw_lists sw_group_edges(sw_arena *arena, const sw_edges *edges, uint32_t limit, bool reversed)
{
    sw_lists lists = {SW_NEW(arena, uint32_t, (size_t)limit + 1),
                      SW_NEW_UNSET(arena, uint32_t, edges->count)};
    SW_EACH (edge, edges)
        lists.starts[reversed ? edge->to : edge->from]++;
    for (uint32_t key = 1; key <= limit; key++)
        lists.starts[key] += lists.starts[key - 1];
    for (uint32_t i = edges->count; i-- > 0;) {
        sw_edge edge = edges->items[i];
        lists.items[--lists.starts[reversed ? edge.to : edge.from]] = reversed ? edge.from : edge.to;
    }
    return lists;
}

sw_graph sw_make_graph(sw_arena *arena, const sw_edges *edges, uint32_t limit, uint32_t entry)
{
    return (sw_graph){limit, entry, sw_group_edges(arena, edges, limit, false),
                      sw_group_edges(arena, edges, limit, true)};
}

/* Indexed by depth-first number, from 1, and holding such numbers. */
typedef struct search_node {
    uint32_t node, parent, edges_followed;
    uint32_t semidominator, dominator;
    uint32_t ancestor, best; /* the forest of linked nodes, and the least semidominator on the way up it */
    uint32_t bucket, next_in_bucket;
} search_node;

typedef struct search {
    const sw_graph *graph;
    search_node *nodes;
    uint32_t *number; /* by node */
    uint32_t *postorder, *path;
    uint32_t count;
} search;

static uint32_t discover(search *state, uint32_t node, uint32_t parent)
{
    uint32_t number = state->number[node] = ++state->count;
    state->nodes[number] =
        (search_node){.node = node, .parent = parent, .semidominator = number, .best = number};
    return number;
}

/* The last successor is followed first, so that the first comes first in reverse postorder. */
static void search_depth_first(search *state)
{
    uint32_t finished = 0;
    for (uint32_t at = discover(state, state->graph->entry, 0); at;) {
        search_node *current = &state->nodes[at];
        sw_ids successors = sw_list(state->graph->successors, current->node);
        if (current->edges_followed == successors.count) {
            state->postorder[finished++] = current->node;
            at = current->parent;
            continue;
        }
        uint32_t next = successors.items[successors.count - ++current->edges_followed];
        if (!state->number[next])
            at = discover(state, next, at);
    }
}

static uint32_t best_above(search *state, uint32_t start)
{
    search_node *nodes = state->nodes;
    uint32_t length = 0;
    for (uint32_t at = start; nodes[at].ancestor && nodes[nodes[at].ancestor].ancestor;
         at = nodes[at].ancestor)
        state->path[length++] = at;
    while (length > 0) {
        search_node *lower = &nodes[state->path[--length]];
        const search_node *upper = &nodes[lower->ancestor];
        if (nodes[upper->best].semidominator < nodes[lower->best].semidominator)
            lower->best = upper->best;
        lower->ancestor = upper->ancestor;
    }
    return nodes[start].best;
}

static void find_immediate_dominators(search *state)
{
    search_node *nodes = state->nodes;
    for (uint32_t at = state->count; at > 1; at--) {
        search_node *current = &nodes[at];
        sw_ids predecessors = sw_list(state->graph->predecessors, current->node);
        SW_EACH (predecessor, &predecessors) {
            if (!state->number[*predecessor])
                continue;
            uint32_t candidate = nodes[best_above(state, state->number[*predecessor])].semidominator;
            current->semidominator = SW_MIN(current->semidominator, candidate);
        }
        current->next_in_bucket = nodes[current->semidominator].bucket;
        nodes[current->semidominator].bucket = at;
        current->ancestor = current->parent;
        for (uint32_t other = nodes[current->parent].bucket; other; other = nodes[other].next_in_bucket) {
            uint32_t best = best_above(state, other);
            nodes[other].dominator =
                nodes[best].semidominator < nodes[other].semidominator ? best : current->parent;
        }
        nodes[current->parent].bucket = 0;
    }
    for (uint32_t at = 2; at <= state->count; at++)
        if (nodes[at].dominator != nodes[at].semidominator)
            nodes[at].dominator = nodes[nodes[at].dominator].dominator;
}

/* Numbers a forest in preorder, given its nodes with children before parents. Siblings come out in the
 * reverse of their order there. `last` starts zeroed: it holds first each subtree's size, then its last
 * position yet. */
static void number_forest(const uint32_t *nodes, uint32_t count, const uint32_t *parent, uint32_t *position,
                          uint32_t *last)
{
    for (uint32_t i = 0; i < count; i++)
        last[parent[nodes[i]]] += ++last[nodes[i]];
    last[0] = 0;
    for (uint32_t i = count; i-- > 0;) {
        uint32_t node = nodes[i];
        position[node] = last[parent[node]] + 1;
        last[parent[node]] += last[node];
        last[node] = position[node];
    }
    last[0] = 0;
}

sw_dominators sw_find_dominators(sw_arena *arena, const sw_graph *graph)
{
    uint32_t limit = graph->limit;
    sw_dominators tree = {{SW_NEW_UNSET(arena, uint32_t, limit), 0, limit},
                          SW_NEW(arena, uint32_t, limit),
                          SW_NEW(arena, uint32_t, limit),
                          SW_NEW(arena, uint32_t, limit)};
    sw_arena_mark mark = sw_arena_here(arena);
    search state = {graph,
                    SW_NEW_UNSET(arena, search_node, limit),
                    SW_NEW(arena, uint32_t, limit),
                    SW_NEW_UNSET(arena, uint32_t, limit),
                    SW_NEW_UNSET(arena, uint32_t, limit),
                    0};
    search_depth_first(&state);
    find_immediate_dominators(&state);
    for (uint32_t at = 2; at <= state.count; at++)
        tree.parent[state.nodes[at].node] = state.nodes[state.nodes[at].dominator].node;
    number_forest(state.postorder, state.count, tree.parent, tree.position, tree.last);
    tree.order.count = state.count;
    for (uint32_t i = 0; i < state.count; i++)
        tree.order.items[tree.position[state.postorder[i]] - 1] = state.postorder[i];
    sw_arena_rewind(arena, mark);
    return tree;
}

/* The header of the outermost loop yet found around a node, or the node. */
static uint32_t representative(uint32_t *merged_into, uint32_t node)
{
    while (merged_into[node]) {
        if (merged_into[merged_into[node]])
            merged_into[node] = merged_into[merged_into[node]];
        node = merged_into[node];
    }
    return node;
}

typedef struct loop_search {
    sw_arena *arena;
    const sw_graph *graph;
    const sw_dominators *tree;
    sw_loops *loops;
    uint32_t *merged_into;
    sw_ids pending;
} loop_search;

static bool push_latches(loop_search *state, uint32_t header)
{
    sw_ids predecessors = sw_list(state->graph->predecessors, header);
    SW_EACH (predecessor, &predecessors) {
        if (sw_dominates(state->tree, header, *predecessor))
            SW_PUSH(state->arena, &state->pending, *predecessor);
        else if (state->tree->position[*predecessor] > state->tree->position[header])
            state->loops->irreducible = true;
    }
    return state->pending.count > 0;
}

static void collect_loop(loop_search *state, uint32_t header)
{
    sw_loops *loops = state->loops;
    loops->innermost[header] = header;
    while (state->pending.count > 0) {
        uint32_t node = representative(state->merged_into, SW_POP(&state->pending));
        if (node == header || !sw_is_reachable(state->tree, node))
            continue;
        state->merged_into[node] = header;
        *(loops->innermost[node] ? &loops->outer[node] : &loops->innermost[node]) = header;
        sw_ids predecessors = sw_list(state->graph->predecessors, node);
        SW_EACH (predecessor, &predecessors)
            SW_PUSH(state->arena, &state->pending, *predecessor);
    }
}

sw_loops sw_find_loops(sw_arena *arena, const sw_graph *graph, const sw_dominators *tree)
{
    uint32_t limit = graph->limit;
    sw_loops loops = {SW_NEW(arena, uint32_t, limit), SW_NEW(arena, uint32_t, limit),
                      SW_NEW(arena, uint32_t, limit), SW_NEW(arena, uint32_t, limit),
                      SW_NEW(arena, uint32_t, limit), false};
    sw_arena_mark mark = sw_arena_here(arena);
    loop_search state = {arena, graph, tree, &loops, SW_NEW(arena, uint32_t, limit), {0}};
    sw_ids headers = {0}; /* inner ones first */
    for (uint32_t i = tree->order.count; i-- > 0;) {
        uint32_t node = tree->order.items[i];
        if (push_latches(&state, node)) {
            collect_loop(&state, node);
            SW_PUSH(arena, &headers, node);
        }
    }
    number_forest(headers.items, headers.count, loops.outer, loops.position, loops.last);
    for (uint32_t i = headers.count; i-- > 0;)
        loops.depth[headers.items[i]] = loops.depth[loops.outer[headers.items[i]]] + 1;
    sw_arena_rewind(arena, mark);
    return loops;
}
