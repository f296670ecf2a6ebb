/* inline_call.c - copying a callee's body into its caller.
 *
 * The copy goes through the builder, so it folds with the arguments, and blocks that a constant branch cuts
 * off are never made. A phi is a placeholder until it has its arguments, so that no fold trusts half of them.
 */
#include "passes/inline_call.h"

#include "base/bits.h"
#include "ir/build.h"
#include "ir/flow.h"

struct sw_callee {
    const sw_function *function;
    sw_ids order;
    sw_bits loop_headers;
    bool irreducible; /* then a block may be entered only from a later one, so no branch is folded */

    /* These describe the latest copy, and are indexed by the callee's own values and blocks. */
    sw_value *values;
    sw_block *blocks, *entered_from;
    sw_edges edges;
    sw_ids returns, args;
    sw_inlined inlined;
};

typedef struct copier {
    sw_builder builder;
    sw_callee *callee;
    sw_arena *arena;
    const sw_value *arguments;
} copier;

sw_callee *sw_prepare_callee(const sw_function *function)
{
    sw_arena *arena = sw_scratch(function);
    sw_dominators tree = sw_find_flow(function).dominators;
    sw_callee *callee = SW_NEW(arena, sw_callee, 1);
    *callee = (sw_callee){.function = function,
                          .order = tree.order,
                          .loop_headers = sw_bits_new(arena, function->blocks.count),
                          .values = SW_NEW_UNSET(arena, sw_value, function->value_limit),
                          .blocks = SW_NEW_UNSET(arena, sw_block, function->blocks.count),
                          .entered_from = SW_NEW_UNSET(arena, sw_block, function->blocks.count)};
    SW_EACH (block, &tree.order)
        SW_EACH (from, &sw_block_of(function, *block)->predecessors)
            if (tree.position[*from] >= tree.position[*block]) {
                sw_bits_add(callee->loop_headers, *block);
                callee->irreducible |= !sw_dominates(&tree, *block, *from);
            }
    return callee;
}

static sw_value copy_of(copier *copy, sw_value value)
{
    sw_value *known = &copy->callee->values[value];
    if (!*known) {
        const sw_inst *inst = sw_inst_of(copy->callee->function, value);
        SW_ASSERT(copy->arena->context, sw_op_has(inst->op, SW_FLOATING));
        *known =
            inst->op == SW_OP_PARAMETER ? copy->arguments[inst->immediate] : sw_build(&copy->builder, *inst);
    }
    return *known;
}

static void copy_phi(copier *copy, sw_block block, sw_value phi)
{
    sw_callee *callee = copy->callee;
    sw_function *function = copy->builder.function;
    if (sw_block_of(function, copy->builder.block)->predecessors.count == 1 &&
        !sw_bits_has(callee->loop_headers, block)) {
        callee->values[phi] = copy_of(copy, sw_phi_input(callee->function, phi, callee->entered_from[block]));
        return;
    }
    sw_inst inst = {.op = SW_OP_PLACEHOLDER, .type = (uint8_t)sw_type_of(callee->function, phi)};
    callee->values[phi] = sw_new_value(function, &inst);
    sw_insert(function, callee->values[phi], copy->builder.block, 0);
}

static void finish_phis(copier *copy)
{
    sw_callee *callee = copy->callee;
    sw_function *function = copy->builder.function;
    SW_EACH (edge, &callee->edges) {
        sw_block to = callee->blocks[edge->to];
        if (sw_block_of(function, to)->predecessors.count == 1 &&
            !sw_bits_has(callee->loop_headers, edge->to))
            continue;
        sw_each_phi (phi, callee->function, edge->to) {
            sw_value input = copy_of(copy, sw_phi_input(callee->function, phi, edge->from));
            sw_change_op(function, callee->values[phi], SW_OP_PHI);
            sw_add_arg(function, callee->values[phi], input);
        }
    }
}

static void copy_inst(copier *copy, sw_block block, sw_value value)
{
    sw_callee *callee = copy->callee;
    sw_function *function = copy->builder.function;
    sw_inst inst = *sw_inst_of(callee->function, value);
    if (inst.arg_count > SW_FEW_ARGS) {
        SW_RESERVE(copy->arena, &callee->args, inst.arg_count);
        inst.many_args = callee->args.items;
    }
    for (uint32_t i = 0; i < inst.arg_count; i++)
        sw_arg_slots(&inst)[i] = copy_of(copy, sw_arg(callee->function, value, i));
    copy->builder.line =
        inst.line ? inst.line : copy->builder.line; /* libclc has none, and takes the call's */
    sw_value made = callee->values[value] = sw_build(&copy->builder, inst);
    if (inst.op == SW_OP_ALLOCATE && block == SW_ENTRY_BLOCK &&
        sw_op_of(function, sw_arg(function, made, 0)) == SW_OP_CONSTANT) {
        sw_unlink(function, made);
        sw_insert(function, made, SW_ENTRY_BLOCK, sw_block_of(function, SW_ENTRY_BLOCK)->first);
    } else if (sw_belongs_to_call(callee->function, value)) {
        SW_PUSH(copy->arena, &callee->inlined.calls, made);
    }
}

static sw_block follow_edge(copier *copy, sw_block from, unsigned successor)
{
    sw_callee *callee = copy->callee;
    sw_block to = sw_block_of(callee->function, from)->successors[successor];
    if (!callee->blocks[to])
        callee->blocks[to] = sw_add_block(copy->builder.function);
    callee->entered_from[to] = from;
    SW_PUSH(copy->arena, &callee->edges, (sw_edge){from, to});
    return callee->blocks[to];
}

static void copy_branch(copier *copy, sw_block block, sw_value branch)
{
    sw_value condition = copy_of(copy, sw_arg(copy->callee->function, branch, 0));
    uint64_t taken;
    if (sw_is_constant(copy->builder.function, condition, &taken) && !copy->callee->irreducible) {
        sw_jump(&copy->builder, follow_edge(copy, block, !taken));
        return;
    }
    sw_block if_true = follow_edge(copy, block, 0), if_false = follow_edge(copy, block, 1);
    sw_branch(&copy->builder, condition, if_true, if_false);
}

static void copy_block(copier *copy, sw_block block)
{
    sw_callee *callee = copy->callee;
    copy->builder.block = callee->blocks[block];
    sw_each_inst (value, callee->function, block) {
        switch (sw_op_of(callee->function, value)) {
        case SW_OP_PHI: copy_phi(copy, block, value); break;
        case SW_OP_JUMP: sw_jump(&copy->builder, follow_edge(copy, block, 0)); break;
        case SW_OP_BRANCH: copy_branch(copy, block, value); break;
        case SW_OP_RETURN: SW_PUSH(copy->arena, &callee->returns, value); break;
        default: copy_inst(copy, block, value); break;
        }
    }
}

static sw_value gather_result(copier *copy, uint32_t index, sw_block after)
{
    const sw_callee *callee = copy->callee;
    sw_function *function = copy->builder.function;
    sw_type type = callee->function->result_types.items[index];
    if (callee->returns.count == 0)
        return sw_undefined(function, type);
    if (callee->returns.count == 1)
        return copy_of(copy, sw_arg(callee->function, callee->returns.items[0], index));
    sw_value phi = sw_add_phi(function, after, type);
    SW_EACH (end, &callee->returns)
        sw_add_arg(function, phi, copy_of(copy, sw_arg(callee->function, *end, index)));
    return phi;
}

static void forget_last_copy(sw_callee *callee)
{
    memset(callee->values, 0, callee->function->value_limit * sizeof *callee->values);
    memset(callee->blocks, 0, callee->function->blocks.count * sizeof *callee->blocks);
    callee->edges.count = callee->returns.count = 0;
    callee->inlined.results.count = callee->inlined.calls.count = 0;
}

sw_inlined sw_inline_call(sw_function *function, sw_value call, sw_callee *callee)
{
    sw_inst *inst = sw_inst_of(function, call);
    copier copy = {.builder = sw_builder_before(function, call),
                   .callee = callee,
                   .arena = sw_scratch(function),
                   .arguments = sw_args(function, inst) + (inst->op == SW_OP_CALL_INDIRECT)};
    forget_last_copy(callee);
    callee->blocks[SW_ENTRY_BLOCK] = inst->block;
    sw_block after = 0;
    if (!sw_is_straight_line(callee->function)) {
        after = sw_split_block(function, call);
        copy.builder.before = 0;
    }
    SW_EACH (block, &callee->order)
        if (callee->blocks[*block])
            copy_block(&copy, *block);
    finish_phis(&copy);
    for (uint32_t i = 0; after && i < callee->returns.count; i++) {
        copy.builder.block = callee->blocks[sw_inst_of(callee->function, callee->returns.items[i])->block];
        sw_jump(&copy.builder, after);
    }
    for (uint32_t i = 0; i < callee->function->result_types.count; i++)
        SW_PUSH(copy.arena, &callee->inlined.results, gather_result(&copy, i, after));
    if (inst->type == SW_TYPE_VOID || inst->type == SW_TYPE_TUPLE)
        sw_remove(function, call);
    else
        sw_replace(function, call, callee->inlined.results.items[0]);
    return callee->inlined;
}
