/* rotate.c - gives each loop that tests at its top a copy of that block to enter through.
 *
 * The copy is the guard, and the original is then reached only round the back edge, which makes it the loop's
 * bottom. Each of its values now has two definitions, so they are put into SSA form again as variables. */
#include "passes/rotate.h"

#include "ir/edit.h"
#include "ir/flow.h"
#include "passes/repair.h"
#include "passes/simplify.h"

enum { LONGEST_HEADER = 16 };

typedef struct rotation {
    sw_function *function;
    sw_ids variable_of; /* by value, plus 1; 0 for none, as for those past its end */
    uint32_t variable_count;
} rotation;

static bool leaves_loop(const sw_function *function, const sw_loops *loops, sw_block header, sw_block block)
{
    const sw_block *successors = sw_block_of(function, block)->successors;
    return successors[1] && !(sw_loop_contains(loops, header, successors[0]) &&
                              sw_loop_contains(loops, header, successors[1]));
}

static bool may_copy(const sw_function *function, sw_block block)
{
    unsigned length = 0;
    sw_each_inst (value, function, block) {
        const sw_inst *inst = sw_inst_of(function, value);
        length += inst->op != SW_OP_PHI;
        if (length > LONGEST_HEADER || !sw_may_be_copied(inst))
            return false;
    }
    return true;
}

/* The block that a loop worth rotating is entered from, or 0. */
static sw_block find_entrance(const sw_function *function, const sw_loops *loops, sw_block header)
{
    if (loops->innermost[header] != header || !leaves_loop(function, loops, header, header) ||
        !may_copy(function, header))
        return 0;
    sw_block entrance = 0;
    SW_EACH (source, &sw_block_of(function, header)->predecessors) {
        bool is_latch = sw_loop_contains(loops, header, *source);
        if (is_latch ? leaves_loop(function, loops, header, *source) : entrance != 0)
            return 0;
        entrance = is_latch ? entrance : *source;
    }
    return entrance;
}

/* The copy keeps the original's arguments: they are put right with all other uses. */
static void copy_inst(rotation *state, sw_value value, sw_block guard)
{
    sw_function *function = state->function;
    sw_inst inst = *sw_inst_of(function, value);
    if (inst.op == SW_OP_PHI) {
        inst.few_args[0] = sw_phi_input(function, value, guard);
        inst.arg_count = 1;
    }
    sw_value copy = sw_new_value(function, &inst);
    sw_insert(function, copy, guard, 0);
    if (inst.type != SW_TYPE_VOID) {
        sw_ids *variables = &state->variable_of;
        SW_RESERVE(sw_scratch(function), variables, copy + 1);
        memset(variables->items + variables->count, 0, (copy - variables->count) * sizeof(uint32_t));
        variables->count = copy + 1;
        variables->items[value] = variables->items[copy] = ++state->variable_count;
    }
}

/* A counter that is stepped in the header would need a second phi, for its old value. So step it in the
 * latch. */
static void step_counters_last(sw_function *function, sw_block header, uint32_t back_edge)
{
    sw_block latch = sw_block_of(function, header)->predecessors.items[back_edge];
    sw_each_phi (phi, function, header) {
        const sw_inst *step = sw_inst_of(function, sw_arg(function, phi, back_edge));
        if (step->block != header || (step->op != SW_OP_ADD && step->op != SW_OP_POINTER_ADD))
            continue;
        sw_value copy = sw_new_value(function, step);
        sw_insert(function, copy, latch, sw_block_of(function, latch)->last);
        sw_arg_slots(sw_inst_of(function, phi))[back_edge] = copy;
    }
}

/* `position` is the entrance's among the header's predecessors, which splitting edges does not change. */
static void add_guard(rotation *state, sw_block header, uint32_t position)
{
    sw_function *function = state->function;
    if (sw_block_of(function, header)->predecessors.count == 2)
        step_counters_last(function, header, !position);
    sw_block entrance = sw_block_of(function, header)->predecessors.items[position];
    sw_block guard = sw_split_edge(function, entrance, sw_successor_index(function, entrance, header));
    sw_remove(function, sw_block_of(function, guard)->last);
    sw_each_inst (value, function, header)
        copy_inst(state, value, guard);
    sw_remove_edge(function, guard, 0);
    for (unsigned side = 0; side < 2; side++)
        sw_add_edge(function, guard, side, sw_split_edge(function, header, side));
}

void sw_rotate_loops(sw_function *function)
{
    sw_arena *scratch = sw_scratch(function);
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_flow flow = sw_find_flow_and_loops(function);
    sw_remove_unreachable_blocks(function, &flow.dominators);
    sw_edges entrances = {0}; /* from a position among the predecessors, to the header */
    SW_EACH (header, &flow.dominators.order) {
        sw_block entrance = find_entrance(function, &flow.loops, *header);
        if (entrance)
            SW_PUSH(scratch, &entrances,
                    (sw_edge){sw_block_of(function, entrance)
                                  ->phi_positions[sw_successor_index(function, entrance, *header)],
                              *header});
    }
    if (entrances.count == 0)
        return;
    rotation state = {.function = function};
    SW_EACH (entrance, &entrances)
        add_guard(&state, entrance->to, entrance->from);
    sw_restore_ssa(function, state.variable_of, state.variable_count);
    sw_arena_rewind(scratch, mark);
    sw_simplify(function);
}
