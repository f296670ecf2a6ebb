/* calls.h - what is known of a module's functions from who calls whom. */
#ifndef SW_PASSES_CALLS_H
#define SW_PASSES_CALLS_H

#include "ir/ir.h"

/* Sets `frame.grows`, `call_count` and `closes_cycle` in the listed functions, which must include all that
 * they call. Returns the same indices in the module's arena, callees first except where a call closes a
 * cycle. */
sw_ids sw_survey_calls(sw_module *module, const sw_ids *functions);

/* Might it be entered again before it returns? Every cycle of calls has such a function. */
static inline bool sw_may_recur(const sw_function *function)
{
    return function->closes_cycle || function->is_address_taken;
}

/* Is it private memory whose size or number of times is known only at run time? */
static inline bool sw_is_dynamic_allocation(const sw_function *function, sw_value value)
{
    const sw_inst *inst = sw_inst_of(function, value);
    return inst->op == SW_OP_ALLOCATE && (inst->block != SW_ENTRY_BLOCK ||
                                          sw_op_of(function, sw_arg(function, value, 0)) != SW_OP_CONSTANT);
}

#endif
