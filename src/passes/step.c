/* step.c - base + (extend(index) << shift) becomes a phi, where the index is a counter plus invariants,
 * perhaps times one.
 *
 * The two agree as long as none of the 32-bit operations wraps, which their flags must promise. A promise is
 * only known to be kept where the address is accessed, and in a loop of one block that is in every iteration.
 */
#include "passes/step.h"

#include "ir/build.h"
#include "ir/known.h"
#include "passes/pointers.h"

/* Each pointer holds two registers throughout the loop. */
enum { MOST_POINTERS = 6, MOST_LINKS = 5 };

typedef struct loop {
    sw_function *function;
    sw_block body, before;
    uint32_t entry; /* which of the body's predecessors is `before` */
} loop;

/* An index as a chain of sums and at most one product, outermost first, that ends at a phi. */
typedef struct progression {
    sw_value links[MOST_LINKS], counter, step;
    sw_value factor; /* or 0 */
    unsigned link_count;
} progression;

static bool is_invariant(const loop *l, sw_value value)
{
    return sw_inst_of(l->function, value)->block != l->body;
}

/* Of a sum or product that keeps the promise and has an invariant on one side, the other side. Otherwise 0.
 */
static sw_value varying_side(const loop *l, sw_value value, unsigned promise)
{
    const sw_inst *inst = sw_inst_of(l->function, value);
    if (inst->op < SW_OP_ADD || inst->op > SW_OP_MUL || !(inst->flags & promise))
        return 0;
    sw_value first = sw_arg(l->function, value, 0), second = sw_arg(l->function, value, 1);
    return is_invariant(l, second) ? first : inst->op != SW_OP_SUB && is_invariant(l, first) ? second : 0;
}

static sw_value invariant_side(const loop *l, sw_value link)
{
    return sw_arg(l->function, link, is_invariant(l, sw_arg(l->function, link, 1)));
}

static bool find_progression(const loop *l, sw_value index, unsigned promise, progression *found)
{
    const sw_function *function = l->function;
    *found = (progression){0};
    while (sw_op_of(function, index) != SW_OP_PHI) {
        bool is_product = sw_op_of(function, index) == SW_OP_MUL;
        if (found->link_count == MOST_LINKS || (is_product && found->factor))
            return false;
        found->links[found->link_count++] = index;
        found->factor = is_product ? invariant_side(l, index) : found->factor;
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
    for (unsigned i = index->link_count; i-- > 0;)
        result = sw_binary(builder, sw_op_of(l->function, index->links[i]), result,
                           invariant_side(l, index->links[i]));
    return result;
}

static sw_value scale(sw_builder *builder, sw_op extension, sw_value index, sw_value shift)
{
    return sw_binary(builder, SW_OP_SHL, sw_convert(builder, extension, SW_TYPE_I64, index), shift);
}

static sw_value stride_of(sw_builder *builder, sw_op extension, const progression *index, sw_value shift)
{
    if (!index->factor)
        return scale(builder, extension, index->step, shift);
    sw_op product = extension == SW_OP_SIGN_EXTEND ? SW_OP_SMUL_WIDE : SW_OP_UMUL_WIDE;
    return sw_binary(builder, SW_OP_SHL, sw_binary(builder, product, index->step, index->factor), shift);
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
    if (sw_op_of(function, pointer) != SW_OP_POINTER_ADD || is_invariant(l, pointer))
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
        sw_binary(&at_end, SW_OP_POINTER_ADD, phi, stride_of(before, extension, &index, shift));
    sw_add_arg(function, phi, inputs[0]);
    sw_add_arg(function, phi, inputs[1]);
    sw_replace(function, pointer, phi);
    return true;
}

/* Beside a lane's offset, it is the uniform part that changes. */
static sw_value varying_part(const loop *l, sw_value pointer)
{
    const sw_function *function = l->function;
    pointer = sw_peel_offset(function, pointer).base;
    bool has_fixed_offset =
        sw_op_of(function, pointer) == SW_OP_POINTER_ADD && is_invariant(l, sw_arg(function, pointer, 1));
    return has_fixed_offset ? sw_peel_offset(function, sw_arg(function, pointer, 0)).base : pointer;
}

static void step_loop(const loop *l)
{
    sw_builder before = sw_builder_before(l->function, sw_block_of(l->function, l->before)->last);
    before.numbers_arena = sw_scratch(l->function);
    unsigned count = 0;
    sw_each_inst (value, l->function, l->body) {
        sw_op op = sw_op_of(l->function, value);
        if ((op == SW_OP_LOAD || op == SW_OP_STORE) && count < MOST_POINTERS)
            count += step_pointer(l, &before, varying_part(l, sw_arg(l->function, value, 0)));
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
