/* narrow.c - finds the 64-bit arithmetic whose high half nothing needs. Linear in the arguments.
 *
 * OpenCL's ids are 64 bits wide and are nearly always cut to an int at once. */
#include "passes/narrow.h"

/* Does the result's low half depend only on the arguments' low halves? */
static bool carries_only_upwards(const sw_function *function, const sw_inst *inst)
{
    if (inst->type != SW_TYPE_I64)
        return false;
    switch (inst->op) {
    case SW_OP_ADD:
    case SW_OP_SUB:
    case SW_OP_MUL:
    case SW_OP_UMUL_WIDE:
    case SW_OP_SMUL_WIDE:
    case SW_OP_AND:
    case SW_OP_OR:
    case SW_OP_XOR:
    case SW_OP_SELECT: return true;
    case SW_OP_SHL: {
        const sw_inst *amount = sw_inst_of(function, sw_current(function, inst->few_args[1]));
        return amount->op == SW_OP_CONSTANT && amount->bits < 32;
    }
    default: return false;
    }
}

static bool truncates_arithmetic(const sw_function *function)
{
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            if (sw_op_of(function, value) == SW_OP_TRUNCATE &&
                carries_only_upwards(function, sw_inst_of(function, sw_arg(function, value, 0))))
                return true;
    return false;
}

/* `user` needs the whole of its arguments, and so they need the whole of theirs. */
static void demand_whole(const sw_function *function, sw_value user, sw_bits narrowable, sw_ids *pending)
{
    for (; user; user = pending->count ? SW_POP(pending) : 0) {
        sw_each_arg (arg, function, user) {
            if (sw_bits_has(narrowable, *arg)) {
                sw_bits_remove(narrowable, *arg);
                SW_PUSH(sw_scratch(function), pending, *arg);
            }
        }
    }
}

sw_bits sw_find_narrowable(const sw_function *function)
{
    sw_bits narrowable = sw_bits_new(sw_scratch(function), function->value_limit);
    if (!function->has_had_op[SW_OP_TRUNCATE] || !truncates_arithmetic(function))
        return narrowable;
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            if (carries_only_upwards(function, sw_inst_of(function, value)))
                sw_bits_add(narrowable, value);
    sw_ids pending = {0};
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            if (sw_op_of(function, value) != SW_OP_TRUNCATE &&
                !carries_only_upwards(function, sw_inst_of(function, value)))
                demand_whole(function, value, narrowable, &pending);
    return narrowable;
}

sw_value sw_narrow(sw_builder *builder, sw_value value)
{
    const sw_inst *inst = sw_inst_of(builder->function, value);
    sw_op op = inst->op == SW_OP_UMUL_WIDE || inst->op == SW_OP_SMUL_WIDE ? SW_OP_MUL : inst->op;
    sw_value args[SW_FEW_ARGS];
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        args[i] = sw_arg(builder->function, value, i);
        if (sw_type_of(builder->function, args[i]) == SW_TYPE_I64)
            args[i] = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, args[i]);
    }
    return sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64,
                      sw_build_list(builder, op, SW_TYPE_I32, 0, args, inst->arg_count));
}
