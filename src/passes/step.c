/* step.c - base + (extend(index) << shift) becomes a phi, where the index is a counter plus invariants.
 *
 * The two agree as long as none of the 32-bit sums wraps, which their flags must promise. A promise is only
 * known to be kept where the address is accessed, and in a loop of one block that is in every iteration. */
#include "passes/step.h"

#include "ir/build.h"
#include "ir/known.h"
#include "passes/pointers.h"

/* Each pointer holds two registers throughout the loop. */
enum { MOST_POINTERS = 6, MOST_SUMS = 4 };

typedef struct loop {
    sw_function *function;
    sw_block body, before;
    uint32_t entry; /* which of the body's predecessors is `before` */
} loop;

/* An index as a chain of sums, outermost first, that ends at a phi. */
typedef struct progression {
    sw_value sums[MOST_SUMS], counter, step;
    unsigned sum_count;
} progression;

static bool is_invariant(const loop *l, sw_value value)
{
    return sw_inst_of(l->function, value)->block != l->body;
}

/* Of a sum that keeps the promise and has an invariant on one side, the other side. Otherwise 0. */
static sw_value varying_side(const loop *l, sw_value value, unsigned promise)
{
    const sw_inst *inst = sw_inst_of(l->function, value);
    if ((inst->op != SW_OP_ADD && inst->op != SW_OP_SUB) || !(inst->flags & promise))
        return 0;
    sw_value first = sw_arg(l->function, value, 0), second = sw_arg(l->function, value, 1);
    return is_invariant(l, second) ? first : inst->op == SW_OP_ADD && is_invariant(l, first) ? second : 0;
}

static bool find_progression(const loop *l, sw_value index, unsigned promise, progression *found)
{
    const sw_function *function = l->function;
    for (found->sum_count = 0; sw_op_of(function, index) != SW_OP_PHI;) {
        if (found->sum_count == MOST_SUMS)
            return false;
        found->sums[found->sum_count++] = index;
        if (!(index = varying_side(l, index, promise)))
            return false;
    }
    if (is_invariant(l, index))
        return false;
    sw_value next = sw_arg(function, index, !l->entry);
    if (sw_op_of(function, next) != SW_OP_ADD || varying_side(l, next, promise) != index)
        return false;
    found->counter = index;
    found->step = sw_arg(function, next, sw_arg(function, next, 0) == index);
    return true;
}

static sw_value first_index(const loop *l, sw_builder *builder, const progression *index)
{
    sw_value result = sw_arg(l->function, index->counter, l->entry);
    for (unsigned i = index->sum_count; i-- > 0;) {
        sw_value sum = index->sums[i];
        sw_value invariant = sw_arg(l->function, sum, is_invariant(l, sw_arg(l->function, sum, 1)));
        result = sw_binary(builder, sw_op_of(l->function, sum), result, invariant);
    }
    return result;
}

static sw_value scale(sw_builder *builder, sw_op extension, sw_value index, sw_value shift)
{
    return sw_binary(builder, SW_OP_SHL, sw_convert(builder, extension, SW_TYPE_I64, index), shift);
}

/* How the index may be taken to be extended: one that is not negative reads the same either way. */
static sw_op read_index(const loop *l, sw_value extended, progression *found)
{
    sw_op op = sw_op_of(l->function, extended);
    if (op != SW_OP_SIGN_EXTEND && op != SW_OP_ZERO_EXTEND)
        return SW_OP_NONE;
    sw_value index = sw_arg(l->function, extended, 0);
    if (sw_type_of(l->function, index) != SW_TYPE_I32)
        return SW_OP_NONE;
    if (op == SW_OP_ZERO_EXTEND && find_progression(l, index, SW_NO_UNSIGNED_WRAP, found))
        return op;
    return find_progression(l, index, SW_NO_SIGNED_WRAP, found) &&
                   (op == SW_OP_SIGN_EXTEND || sw_known_non_negative(l->function, index))
               ? SW_OP_SIGN_EXTEND
               : SW_OP_NONE;
}

static bool step_pointer(const loop *l, sw_builder *before, sw_value pointer)
{
    sw_function *function = l->function;
    if (sw_op_of(function, pointer) != SW_OP_POINTER_ADD)
        return false;
    sw_value base = sw_arg(function, pointer, 0), offset = sw_arg(function, pointer, 1);
    if (!is_invariant(l, base) || sw_op_of(function, offset) != SW_OP_SHL ||
        sw_type_of(function, offset) != SW_TYPE_I64)
        return false;
    sw_value shift = sw_arg(function, offset, 1);
    progression index;
    sw_op extension = read_index(l, sw_arg(function, offset, 0), &index);
    if (extension == SW_OP_NONE || !is_invariant(l, shift))
        return false;
    sw_value phi = sw_add_phi(function, l->body, sw_type_of(function, pointer)), inputs[2];
    inputs[l->entry] = sw_binary(before, SW_OP_POINTER_ADD, base,
                                 scale(before, extension, first_index(l, before, &index), shift));
    sw_builder at_end = sw_builder_before(function, sw_block_of(function, l->body)->last);
    at_end.literal = true;
    inputs[!l->entry] =
        sw_binary(&at_end, SW_OP_POINTER_ADD, phi, scale(before, extension, index.step, shift));
    sw_add_arg(function, phi, inputs[0]);
    sw_add_arg(function, phi, inputs[1]);
    sw_replace(function, pointer, phi);
    return true;
}

static void step_loop(const loop *l)
{
    sw_builder before = sw_builder_before(l->function, sw_block_of(l->function, l->before)->last);
    before.numbers_arena = sw_scratch(l->function);
    unsigned count = 0;
    sw_each_inst (value, l->function, l->body) {
        sw_op op = sw_op_of(l->function, value);
        if ((op == SW_OP_LOAD || op == SW_OP_STORE) && count < MOST_POINTERS)
            count +=
                step_pointer(l, &before, sw_peel_offset(l->function, sw_arg(l->function, value, 0)).base);
    }
}

void sw_step_pointers(sw_function *function)
{
    /* A guard has tested the index as it is, wrapped or not. */
    if (function->module->robustness != SW_ROBUST_NONE)
        return;
    sw_each_block (block, function) {
        if (!sw_is_one_block_loop(function, block))
            continue;
        const sw_block *predecessors = sw_block_of(function, block)->predecessors.items;
        uint32_t entry = predecessors[0] == block;
        step_loop(&(loop){function, block, predecessors[entry], entry});
    }
}
