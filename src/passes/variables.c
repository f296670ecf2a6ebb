/* variables.c - pruned SSA form, without computing liveness.
 *
 * A variable may need a phi wherever its values meet, but a phi is only made when something reads it. That
 * may be after its predecessors were visited, so each variable keeps the history of its definitions, to be
 * searched by a block's position. */
#include "passes/variables.h"

#include "base/frontiers.h"
#include "ir/build.h"

/* 0 when there is none, a value, or else MERGE and the index of a merge. */
typedef uint32_t definition;
#define MERGE (UINT32_C(1) << 31)

typedef struct change {
    uint32_t position; /* it holds from the end of this block, until the next change */
    definition now;
} change;

typedef struct variable_data {
    sw_block first_block, last_write;
    bool is_exposed;  /* some block reads it before writing it */
    bool is_confined; /* the first mention is a write, which dominates all others */
    SW_VECTOR(change) history;
} variable_data;

typedef struct merge {
    uint32_t variable;
    sw_block block;
    sw_value phi;
} merge;

typedef struct undo {
    uint32_t variable;
    uint32_t last_position; /* that the overwriting block dominates */
    definition before;
} undo;

struct sw_variables {
    sw_function *function;
    sw_arena *arena;
    const sw_graph *graph;
    const sw_dominators *tree;
    uint32_t count;
    variable_data *items;
    sw_edges writes; /* from a variable to a block */
    SW_VECTOR(merge) merges;
    sw_lists merges_by_block;
    SW_VECTOR(undo) undos;
    sw_ids unfinished; /* merges that have a placeholder */
    sw_block block;
};

sw_variables *sw_new_variables(sw_function *function, const sw_flow *flow, uint32_t count)
{
    sw_arena *arena = sw_scratch(function);
    sw_variables *variables = SW_NEW(arena, sw_variables, 1);
    *variables = (sw_variables){.function = function,
                                .arena = arena,
                                .graph = &flow->graph,
                                .tree = &flow->dominators,
                                .count = count,
                                .items = SW_NEW(arena, variable_data, count)};
    return variables;
}

void sw_mention_variable(sw_variables *variables, uint32_t variable, sw_block block, bool writes)
{
    variable_data *data = &variables->items[variable];
    if (!data->first_block) {
        data->first_block = block;
        data->is_confined = writes;
    }
    data->is_confined &= sw_dominates(variables->tree, data->first_block, block);
    if (data->last_write == block)
        return;
    data->is_exposed |= !writes;
    if (writes) {
        data->last_write = block;
        SW_PUSH(variables->arena, &variables->writes, (sw_edge){variable, block});
    }
}

void sw_place_phis(sw_variables *variables)
{
    sw_arena *arena = variables->arena;
    sw_lists writes = sw_group_edges(arena, &variables->writes, variables->count, false);
    sw_frontiers frontiers = {.arena = arena, .graph = variables->graph, .tree = variables->tree};
    sw_edges placed = {0};
    for (uint32_t variable = 0; variable < variables->count; variable++) {
        const variable_data *data = &variables->items[variable];
        if (!data->is_exposed)
            continue;
        sw_ids joins =
            sw_find_joins(&frontiers, sw_list(writes, variable), data->is_confined ? data->first_block : 0);
        SW_EACH (join, &joins) {
            SW_PUSH(arena, &placed, (sw_edge){*join, variables->merges.count});
            SW_PUSH(arena, &variables->merges, (merge){variable, *join, 0});
        }
    }
    variables->merges_by_block = sw_group_edges(arena, &placed, variables->function->blocks.count, false);
}

static definition latest_definition(const variable_data *data)
{
    return data->history.count ? SW_LAST(&data->history).now : 0;
}

static void record(sw_variables *variables, uint32_t variable, definition now)
{
    variable_data *data = &variables->items[variable];
    uint32_t position = variables->tree->position[variables->block];
    if (data->history.count && SW_LAST(&data->history).position == position)
        data->history.count--;
    SW_PUSH(variables->arena, &data->history, (change){position, now});
}

static void define(sw_variables *variables, uint32_t variable, definition now)
{
    undo entry = {variable, variables->tree->last[variables->block],
                  latest_definition(&variables->items[variable])};
    SW_PUSH(variables->arena, &variables->undos, entry);
    record(variables, variable, now);
}

void sw_enter_block(sw_variables *variables, sw_block block)
{
    variables->block = block;
    uint32_t position = variables->tree->position[block];
    while (variables->undos.count > 0 && SW_LAST(&variables->undos).last_position < position) {
        undo entry = SW_POP(&variables->undos);
        record(variables, entry.variable, entry.before);
    }
    sw_ids merges = sw_list(variables->merges_by_block, block);
    SW_EACH (index, &merges)
        define(variables, variables->merges.items[*index].variable, MERGE | *index);
}

/* A phi may take any value for an undefined one, and need not take the same for an address and its check. */
static sw_value unset_value(sw_function *function, sw_type type)
{
    return function->module->robustness == SW_ROBUST_NONE ? sw_undefined(function, type)
                                                          : sw_constant(function, type, 0);
}

static sw_value value_of(sw_variables *variables, definition found, sw_type type)
{
    sw_function *function = variables->function;
    if (!(found & MERGE))
        return found ? sw_current(function, found) : unset_value(function, type);
    merge *site = &variables->merges.items[found & ~MERGE];
    if (!site->phi) {
        site->phi = sw_add_phi(function, site->block, type);
        sw_change_op(function, site->phi, SW_OP_PLACEHOLDER);
        SW_PUSH(variables->arena, &variables->unfinished, found & ~MERGE);
    }
    return site->phi;
}

sw_value sw_read_variable(sw_variables *variables, uint32_t variable, sw_type type)
{
    return value_of(variables, latest_definition(&variables->items[variable]), type);
}

void sw_write_variable(sw_variables *variables, uint32_t variable, sw_value value)
{
    define(variables, variable, value);
}

static definition definition_after(const variable_data *data, uint32_t position)
{
    uint32_t low = 0, high = data->history.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (data->history.items[middle].position <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? data->history.items[low - 1].now : 0;
}

void sw_finish_variables(sw_variables *variables)
{
    sw_function *function = variables->function;
    while (variables->unfinished.count > 0) {
        merge site = variables->merges.items[SW_POP(&variables->unfinished)];
        sw_inst *phi = sw_inst_of(function, site.phi);
        sw_change_op(function, site.phi, SW_OP_PHI);
        SW_EACH (from, &sw_block_of(function, site.block)->predecessors) {
            definition found =
                definition_after(&variables->items[site.variable], variables->tree->position[*from]);
            sw_add_arg(function, site.phi, value_of(variables, found, phi->type));
        }
    }
}
