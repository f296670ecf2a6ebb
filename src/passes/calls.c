/* calls.c - the call graph. In its dominator order every cycle has a call that leads backwards.
 *
 * Indirect calls lead to one node, which leads on to every function whose address is written anywhere. */
#include "passes/calls.h"

#include "base/graph.h"

enum { ROOT = 1, ANY_ADDRESS, FIRST_FUNCTION };

static void add_function(sw_function *function, uint32_t node, sw_edges *edges)
{
    sw_arena *scratch = sw_scratch(function);
    function->call_count = 0;
    function->closes_cycle = function->frame.grows = false;
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            const sw_inst *inst = sw_inst_of(function, value);
            function->frame.grows |= sw_is_dynamic_allocation(function, value);
            if (inst->op == SW_OP_CALL || inst->op == SW_OP_CALL_INDIRECT)
                SW_PUSH(
                    scratch, edges,
                    (sw_edge){node, inst->op == SW_OP_CALL ? FIRST_FUNCTION + inst->immediate : ANY_ADDRESS});
            sw_each_arg (arg, function, value)
                if (sw_op_of(function, *arg) == SW_OP_FUNCTION_ADDRESS)
                    SW_PUSH(scratch, edges,
                            (sw_edge){ANY_ADDRESS, FIRST_FUNCTION + sw_inst_of(function, *arg)->immediate});
        }
    }
}

static sw_edges find_calls(sw_module *module, const sw_ids *listed)
{
    sw_arena *scratch = &module->context->scratch;
    sw_edges edges = {0};
    for (uint32_t i = listed->count; i-- > 0;)
        SW_PUSH(scratch, &edges, (sw_edge){ROOT, FIRST_FUNCTION + listed->items[i]});
    SW_EACH (index, listed)
        add_function(module->functions.items[*index], FIRST_FUNCTION + *index, &edges);
    SW_EACH (global, &module->globals)
        SW_EACH (reference, &global->references)
            if (reference->to_function)
                SW_PUSH(scratch, &edges, (sw_edge){ANY_ADDRESS, FIRST_FUNCTION + reference->target});
    return edges;
}

sw_ids sw_survey_calls(sw_module *module, const sw_ids *functions)
{
    sw_arena *scratch = &module->context->scratch;
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_edges edges = find_calls(module, functions);
    sw_graph graph = sw_make_graph(scratch, &edges, FIRST_FUNCTION + module->functions.count, ROOT);
    sw_dominators tree = sw_find_dominators(scratch, &graph);
    SW_EACH (call, &edges) {
        if (call->from == ROOT || !sw_is_reachable(&tree, call->from))
            continue;
        sw_function *function =
            module->functions.items[(call->to == ANY_ADDRESS ? call->from : call->to) - FIRST_FUNCTION];
        function->call_count += call->to != ANY_ADDRESS;
        function->closes_cycle |= tree.position[call->to] <= tree.position[call->from];
    }
    sw_ids order = {0};
    for (uint32_t i = tree.order.count; i-- > 0;) {
        uint32_t node = tree.order.items[i];
        sw_ids sources = sw_list(graph.predecessors, node);
        if (sources.count > 0 && sources.items[0] == ROOT)
            SW_PUSH(module->arena, &order, node - FIRST_FUNCTION);
    }
    sw_arena_rewind(scratch, mark);
    return order;
}
