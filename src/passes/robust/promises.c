/* promises.c - a false no-wrap flag gives a false range, and a false range could decide a check.
 *
 * Global addresses need those flags to be any good, and are never checked. So a flag stays if its value goes
 * into nothing else: no other address, no branch, no call and no memory. What the reader folded on the
 * strength of a flag does no harm, as the check and the access are both given the value that came out.
 * Linear. */
#include "passes/robust/promises.h"

#include "base/bits.h"
#include "passes/pointers.h"
#include "passes/robust/bounds.h"

static bool only_computes(sw_op op)
{
    return sw_op_has(op, SW_PURE) || op == SW_OP_PHI || op == SW_OP_SPAN;
}

/* Gives the values from which a check might be made, or nothing if there will be no checks. */
static sw_ids find_roots(const sw_function *function)
{
    sw_ids roots = {0};
    bool may_meet_checks = !function->is_kernel;
    sw_each_block (block, function)
        sw_each_inst (value, function, block) {
            const sw_inst *inst = sw_inst_of(function, value);
            may_meet_checks |= inst->op == SW_OP_CALL || inst->op == SW_OP_CALL_INDIRECT;
            for (uint32_t i = 0; i < inst->arg_count && !only_computes(inst->op); i++) {
                bool is_address = i < sw_address_count(inst->op);
                if (is_address && !sw_needs_checks(function, sw_arg(function, value, i)))
                    continue;
                may_meet_checks |= is_address;
                SW_PUSH(sw_scratch(function), &roots, sw_arg(function, value, i));
            }
        }
    return may_meet_checks ? roots : (sw_ids){0};
}

void sw_drop_promises(sw_function *function)
{
    sw_ids pending = find_roots(function);
    sw_bits seen = sw_bits_new(sw_scratch(function), function->value_limit);
    while (pending.count > 0) {
        sw_value value = SW_POP(&pending);
        sw_inst *inst = sw_inst_of(function, value);
        if (!only_computes(inst->op) || !sw_bits_add(seen, value))
            continue;
        inst->flags &= (uint16_t) ~(SW_NO_SIGNED_WRAP | SW_NO_UNSIGNED_WRAP);
        sw_each_arg (arg, function, value)
            SW_PUSH(sw_scratch(function), &pending, *arg);
    }
}
