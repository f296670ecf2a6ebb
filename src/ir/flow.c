/* flow.c - a function's blocks as a graph. */
#include "ir/flow.h"

#include "ir/edit.h"

sw_flow sw_find_flow(const sw_function *function)
{
    sw_arena *scratch = sw_scratch(function);
    sw_edges edges = {0};
    SW_RESERVE(scratch, &edges, 2 * (size_t)function->blocks.count);
    sw_each_block (block, function) {
        const sw_block_data *data = sw_block_of(function, block);
        for (unsigned i = 0; i < sw_successor_count(data); i++)
            edges.items[edges.count++] = (sw_edge){block, data->successors[i]};
    }
    sw_flow flow = {.graph = sw_make_graph(scratch, &edges, function->blocks.count, SW_ENTRY_BLOCK)};
    flow.dominators = sw_find_dominators(scratch, &flow.graph);
    return flow;
}

sw_flow sw_find_flow_and_loops(const sw_function *function)
{
    sw_flow flow = sw_find_flow(function);
    flow.loops = sw_find_loops(sw_scratch(function), &flow.graph, &flow.dominators);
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
