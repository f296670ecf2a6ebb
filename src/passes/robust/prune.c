/* prune.c - decides the conditions of guards, or their parts, where that can be done while compiling. */
#include "ir/flow.h"
#include "passes/pointers.h"
#include "passes/robust/bounds.h"
#include "passes/robust/ranges.h"
#include "passes/robust/robust.h"
#include "passes/simplify.h"

/* A generic pointer that has turned out to lead to memory that is not covered needs no test. */
static bool drop_confinement(sw_function *function, sw_value test)
{
    if (sw_needs_checks(function, sw_uncast(function, sw_arg(function, test, 0))))
        return false;
    sw_replace(function, test, sw_constant(function, SW_TYPE_I1, 1));
    return true;
}

/* The source's promises were dropped, but a loop's counter can often be shown not to wrap. */
static bool restore_promise(sw_function *function, sw_ranges *ranges, sw_value step)
{
    sw_inst *inst = sw_inst_of(function, step);
    sw_known before = sw_range_in(ranges, sw_arg(function, step, 0), inst->block);
    sw_known any = sw_known_at_a_glance(function, step);
    int64_t by = sw_known_at_a_glance(function, sw_arg(function, step, 1)).smin;
    if (by < 0 ? before.smin < any.smin - by : before.smax > any.smax - by)
        return false;
    inst->flags |= SW_NO_SIGNED_WRAP | (by > 0 && before.smin >= 0 ? SW_NO_UNSIGNED_WRAP : 0);
    return true;
}

static bool is_unproved_step(const sw_function *function, sw_value value)
{
    const sw_inst *inst = sw_inst_of(function, value);
    return inst->op == SW_OP_ADD && !(inst->flags & SW_NO_SIGNED_WRAP) &&
           sw_op_of(function, sw_arg(function, value, 0)) == SW_OP_PHI &&
           sw_op_of(function, sw_arg(function, value, 1)) == SW_OP_CONSTANT;
}

/* A condition may be shared with accesses elsewhere, so it is the guard that changes. */
static bool prune_guard(sw_function *function, sw_ranges *ranges, sw_value access)
{
    sw_value condition = sw_condition_of(function, access), simpler;
    sw_block block = sw_inst_of(function, access)->block;
    if (sw_op_of(function, condition) == SW_OP_AND) {
        sw_builder builder = sw_builder_before(function, sw_arg(function, access, 0));
        sw_value a = sw_arg(function, condition, 0), b = sw_arg(function, condition, 1);
        sw_value first = sw_decide_in(ranges, a, block), second = sw_decide_in(ranges, b, block);
        simpler = first == a && second == b ? condition : sw_binary(&builder, SW_OP_AND, first, second);
    } else {
        simpler = sw_decide_in(ranges, condition, block);
    }
    sw_inst_of(function, sw_arg(function, access, 0))->few_args[1] = simpler;
    return sw_remove_if_forbidden(function, access) || simpler != condition;
}

void sw_prune_guards(sw_function *function)
{
    if (function->module->robustness == SW_ROBUST_NONE)
        return;
    sw_dominators dominators = sw_find_flow(function).dominators;
    bool changed = sw_remove_unreachable_blocks(function, &dominators);
    sw_ranges *ranges = NULL;
    SW_EACH (block, &dominators.order)
        sw_each_inst (value, function, *block) {
            if (sw_op_of(function, value) == SW_OP_IS_CONFINED) {
                changed |= drop_confinement(function, value);
            } else if (is_unproved_step(function, value)) {
                ranges = ranges ? ranges : sw_new_ranges(function, &dominators);
                changed |= restore_promise(function, ranges, value);
            } else if (sw_condition_of(function, value)) {
                ranges = ranges ? ranges : sw_new_ranges(function, &dominators);
                changed |= prune_guard(function, ranges, value);
            }
        }
    if (changed)
        sw_simplify(function);
}
