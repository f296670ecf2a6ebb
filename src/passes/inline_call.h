/* inline_call.h - inlining one call. Which calls to inline is decided elsewhere. */
#ifndef SW_PASSES_INLINE_CALL_H
#define SW_PASSES_INLINE_CALL_H

#include "ir/ir.h"

/* What is worked out once for all the calls to a function. It lives in the scratch arena, and is good while
 * the function does not change. */
typedef struct sw_callee sw_callee;
sw_callee *sw_prepare_callee(const sw_function *function);

/* Both lists are good until the same callee is inlined again. */
typedef struct sw_inlined {
    sw_ids results;
    sw_ids calls; /* what the copy has that sw_belongs_to_call, definitions first */
} sw_inlined;

/* The signatures must agree. A call with a scalar result is replaced. Any other is removed, and its extracts
 * are left for the caller to replace. Unless the callee is a straight line, this moves the rest of the block.
 */
sw_inlined sw_inline_call(sw_function *function, sw_value call, sw_callee *callee);

static inline bool sw_is_straight_line(const sw_function *function)
{
    return function->blocks.count > 0 &&
           sw_op_of(function, sw_block_of(function, SW_ENTRY_BLOCK)->last) == SW_OP_RETURN;
}

/* Is it a call, or one of a call's results? */
static inline bool sw_belongs_to_call(const sw_function *function, sw_value value)
{
    sw_op op = sw_op_of(function, value);
    return sw_is_call(op == SW_OP_EXTRACT ? sw_op_of(function, sw_arg(function, value, 0)) : op);
}

#endif
