/* flow.c - a function's blocks as a graph. */
#include "ir/flow.h"

#include "ir/edit.h"

struct sw_flow_cache {
    sw_arena_mark start;
    sw_flow flow; /* the latest */
};

static sw_arena *arena_of(const sw_function *function)
{
    return function->flow_cache ? &sw_context_of(function)->phase : sw_scratch(function);
}

void sw_begin_caching_flow(sw_function *function)
{
    sw_arena *arena = &sw_context_of(function)->phase;
    sw_arena_mark start = sw_arena_here(arena);
    function->flow_cache = SW_NEW(arena, struct sw_flow_cache, 1);
    function->flow_cache->start = start;
}

void sw_end_caching_flow(sw_function *function)
{
    sw_arena_rewind(arena_of(function), function->flow_cache->start);
    function->flow_cache = NULL;
}

static bool has_same_edges(const sw_function *function, const sw_graph *graph)
{
    if (graph->limit != function->blocks.count)
        return false;
    for (sw_block block = SW_ENTRY_BLOCK; block < graph->limit; block++) {
        const sw_block_data *data = sw_block_of(function, block);
        sw_ids successors = sw_list(graph->successors, block);
        if (successors.count != (data->first ? sw_successor_count(data) : 0) ||
            (successors.count > 0 && successors.items[0] != data->successors[0]) ||
            (successors.count > 1 && successors.items[1] != data->successors[1]))
            return false;
    }
    return true;
}

sw_flow sw_find_flow(const sw_function *function)
{
    struct sw_flow_cache *cache = function->flow_cache;
    if (cache && has_same_edges(function, &cache->flow.graph))
        return cache->flow;
    sw_edges edges = {0};
    SW_RESERVE(sw_scratch(function), &edges, 2 * (size_t)function->blocks.count);
    sw_each_block (block, function) {
        const sw_block_data *data = sw_block_of(function, block);
        for (unsigned i = 0; i < sw_successor_count(data); i++)
            edges.items[edges.count++] = (sw_edge){block, data->successors[i]};
    }
    sw_flow flow = {.graph =
                        sw_make_graph(arena_of(function), &edges, function->blocks.count, SW_ENTRY_BLOCK)};
    flow.dominators = sw_find_dominators(arena_of(function), &flow.graph);
    if (cache)
        cache->flow = flow;
    return flow;
}

sw_flow sw_find_flow_and_loops(const sw_function *function)
{
    sw_flow flow = sw_find_flow(function);
    if (!flow.loops.innermost)
        flow.loops = sw_find_loops(arena_of(function), &flow.graph, &flow.dominators);
    if (function->flow_cache)
        function->flow_cache->flow.loops = flow.loops;
    return flow;
}

bool sw_remove_unreachable_blocks(sw_function *function, const sw_dominators *dominators)
{
    bool removed = false;
    sw_each_block (block, function) {
        if (sw_is_reachable(dominators, block))
            continue;
        for (unsigned i = 0; i < 2; i++)
            if (sw_block_of(function, block)->successors[i])
                sw_remove_edge(function, block, i);
        sw_each_inst (value, function, block)
            sw_remove(function, value);
        removed = true;
    }
    return removed;
}
