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
        const sw_inst *amount = sw_inst_of(function, inst->few_args[1]);
        return amount->op == SW_OP_CONSTANT && amount->bits < 32;
    }
    default: return false;
    }
}

sw_bits sw_find_narrowable(const sw_function *function)
{
    sw_arena *scratch = sw_scratch(function);
    sw_bits narrowable = sw_bits_new(scratch, function->value_limit);
    bool any = false;
    for (sw_value value = 1; value < function->value_limit; value++)
        if (carries_only_upwards(function, sw_inst_of(function, value)))
            any = sw_bits_add(narrowable, value);

    sw_ids pending = {0};
    for (sw_value value = 1; any && value < function->value_limit; value++) {
        const sw_inst *inst = sw_inst_of(function, value);
        if (!inst->block || inst->op == SW_OP_TRUNCATE || carries_only_upwards(function, inst))
            continue;
        SW_PUSH(scratch, &pending, value);
        while (pending.count > 0) {
            sw_value user = SW_POP(&pending);
            sw_each_arg (arg, function, user) {
                if (sw_bits_has(narrowable, *arg)) {
                    sw_bits_remove(narrowable, *arg);
                    SW_PUSH(scratch, &pending, *arg);
                }
            }
        }
    }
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
