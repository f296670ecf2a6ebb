/* repair.c - each value becomes a variable, which is mentioned in one sweep and rewritten in another. */
#include "passes/repair.h"

#include "ir/edit.h"
#include "passes/variables.h"

typedef struct repair {
    sw_function *function;
    sw_ids variable_of;
    sw_variables *variables;
    bool is_rewriting;
} repair;

static uint32_t variable_of(const repair *state, sw_value value)
{
    return value < state->variable_of.count ? state->variable_of.items[value] : 0;
}

static void visit_use(repair *state, sw_value *use, sw_block block)
{
    uint32_t variable = variable_of(state, *use);
    if (variable && state->is_rewriting)
        *use = sw_read_variable(state->variables, variable - 1, sw_type_of(state->function, *use));
    else if (variable)
        sw_mention_variable(state->variables, variable - 1, block, false);
}

static void visit_block(repair *state, sw_block block)
{
    sw_function *function = state->function;
    sw_each_inst (value, function, block) {
        if (sw_op_of(function, value) != SW_OP_PHI)
            sw_each_arg (arg, function, value)
                visit_use(state, arg, block);
        uint32_t variable = variable_of(state, value);
        if (variable && state->is_rewriting)
            sw_write_variable(state->variables, variable - 1, value);
        else if (variable)
            sw_mention_variable(state->variables, variable - 1, block, true);
    }
    /* A phi uses its argument at the end of the predecessor. New phis are placeholders among the old. */
    const sw_block_data *data = sw_block_of(function, block);
    for (unsigned side = 0; side < sw_successor_count(data); side++) {
        sw_each_inst (value, function, data->successors[side]) {
            sw_inst *phi = sw_inst_of(function, value);
            if (phi->op == SW_OP_PLACEHOLDER)
                continue;
            if (phi->op != SW_OP_PHI)
                break;
            sw_value *use = &sw_arg_slots(phi)[data->phi_positions[side]];
            *use = sw_current(function, *use);
            visit_use(state, use, block);
        }
    }
}

void sw_restore_ssa(sw_function *function, sw_ids variable_of, uint32_t count)
{
    sw_flow flow = sw_find_flow(function);
    repair state = {function, variable_of, sw_new_variables(function, &flow, count), false};
    SW_EACH (block, &flow.dominators.order)
        visit_block(&state, *block);
    sw_place_phis(state.variables);
    state.is_rewriting = true;
    SW_EACH (block, &flow.dominators.order) {
        sw_enter_block(state.variables, *block);
        visit_block(&state, *block);
    }
    sw_finish_variables(state.variables);
}

void sw_restore_dominance(sw_function *function)
{
    sw_dominators tree = sw_find_flow(function).dominators;
    uint32_t *variables = SW_NEW(sw_scratch(function), uint32_t, function->value_limit), count = 0;
    SW_EACH (block, &tree.order) {
        const sw_block *sources = sw_block_of(function, *block)->predecessors.items;
        sw_each_inst (value, function, *block) {
            const sw_inst *user = sw_inst_of(function, value);
            for (uint32_t i = 0; i < user->arg_count; i++) {
                sw_value arg = sw_arg(function, value, i);
                sw_block home = sw_inst_of(function, arg)->block;
                if (home && !variables[arg] &&
                    !sw_dominates(&tree, home, user->op == SW_OP_PHI ? sources[i] : *block))
                    variables[arg] = ++count;
            }
        }
    }
    if (count)
        sw_restore_ssa(function, (sw_ids){variables, function->value_limit, 0}, count);
}

static sw_value phi_for(sw_function *function, sw_map *phis, sw_block block, sw_value value)
{
    sw_value *phi = sw_map_slot(phis, sw_pair_key(block, value));
    if (!*phi) {
        *phi = sw_add_phi(function, block, sw_type_of(function, value));
        for (uint32_t i = 0; i < sw_block_of(function, block)->predecessors.count; i++)
            sw_add_arg(function, *phi, value);
    }
    return *phi;
}

void sw_pass_through_phis(sw_function *function, const sw_flow *flow, const sw_block *loop_before)
{
    const sw_dominators *tree = &flow->dominators;
    sw_block *exit_above = SW_NEW(sw_scratch(function), sw_block, function->blocks.count);
    sw_map phis = {.arena = sw_scratch(function)};
    SW_EACH (block, &tree->order)
        exit_above[*block] = loop_before[*block] ? *block : exit_above[tree->parent[*block]];
    SW_EACH (block, &tree->order) {
        const sw_block *sources = sw_block_of(function, *block)->predecessors.items;
        sw_each_inst (value, function, *block) {
            sw_inst *user = sw_inst_of(function, value);
            sw_value *args = sw_args(function, user);
            for (uint32_t i = 0; i < user->arg_count; i++) {
                sw_block home = sw_inst_of(function, args[i])->block;
                sw_block exit = exit_above[user->op == SW_OP_PHI ? sources[i] : *block];
                if (exit && home && sw_loop_contains(&flow->loops, loop_before[exit], home) &&
                    sw_dominates(tree, home, exit))
                    args[i] = phi_for(function, &phis, exit, args[i]);
            }
        }
    }
}
