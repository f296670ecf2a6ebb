/* fold.c - what comes before the rules: computing constants, and putting arguments in order. */
#include "ir/fold/folds.h"

sw_value sw_fold_constant(const sw_match *match, sw_type type, uint64_t bits)
{
    const sw_builder *builder = match->owner;
    return sw_constant(builder->function, type, bits);
}

sw_value sw_fold_build(const sw_match *match, sw_op op, sw_type type, uint64_t relation, uint64_t flags,
                       sw_value a, sw_value b, sw_value c)
{
    if (op >= SW_OP_TRUNCATE && op <= SW_OP_FCONVERT && sw_type_of(match->function, a) == type)
        return a;
    return sw_build(match->owner, (sw_inst){.few_args = {a, b, c},
                                            .immediate = (uint32_t)relation,
                                            .op = (uint8_t)op,
                                            .type = (uint8_t)type,
                                            .flags = (uint16_t)flags,
                                            .arg_count = c   ? 3
                                                         : b ? 2
                                                             : 1});
}

/* The few operations that are not pure, and yet are settled by a constant argument. */
static SW_OUT_OF_LINE sw_value evaluate_impure(sw_function *function, const sw_inst *inst)
{
    uint64_t bits;
    switch (inst->op) {
    case SW_OP_READ_FIRST_LANE:
    case SW_OP_READ_LANE: return sw_is_constant(function, inst->few_args[0], &bits) ? inst->few_args[0] : 0;
    case SW_OP_BALLOT:
        return sw_is_constant(function, inst->few_args[0], &bits) && !bits
                   ? sw_constant(function, inst->type, 0)
                   : 0;
    case SW_OP_GUARD:
        return sw_is_constant(function, inst->few_args[1], &bits) && bits ? inst->few_args[0] : 0;
    default: return 0;
    }
}

/* A constant goes on the right. Otherwise the older value goes first, so that numbering sees a + b in b + a.
 */
static void swap_args(sw_inst *inst)
{
    bool is_compare = sw_is_compare(inst->op);
    if (!is_compare && !sw_op_has(inst->op, SW_COMMUTES))
        return;
    SW_SWAP(sw_value, inst->few_args[0], inst->few_args[1]);
    if (is_compare)
        inst->immediate = sw_mirror_relation(inst->immediate);
}

/* Makes zeros of the undefined arguments, and computes the result if all are then constants. */
static SW_OUT_OF_LINE sw_value evaluate_pure(sw_function *function, sw_inst *inst)
{
    uint64_t bits[SW_FEW_ARGS] = {0}, result;
    uint32_t constants = 0;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const sw_inst *arg = sw_inst_of(function, inst->few_args[i]);
        if (arg->op == SW_OP_UNDEFINED && (inst->op != SW_OP_SELECT || i == 0))
            inst->few_args[i] = sw_constant(function, arg->type, 0);
        constants += sw_is_constant(function, inst->few_args[i], &bits[i]);
    }
    bool is_known = constants == inst->arg_count && sw_evaluate(function, inst, bits, &result);
    return is_known ? sw_constant(function, inst->type, result) : 0;
}

static inline sw_op op_of_arg(const sw_function *function, const sw_inst *inst, uint32_t index)
{
    return index < inst->arg_count ? sw_op_of(function, inst->few_args[index]) : SW_OP_CONSTANT;
}

sw_value sw_fold(sw_builder *builder, sw_inst *inst)
{
    sw_function *function = builder->function;
    if (!sw_op_has(inst->op, SW_PURE) || inst->arg_count > SW_FEW_ARGS)
        return evaluate_impure(function, inst);
    sw_op first = op_of_arg(function, inst, 0), second = op_of_arg(function, inst, 1);
    if (SW_RARELY(first == SW_OP_CONSTANT || first == SW_OP_UNDEFINED || second == SW_OP_UNDEFINED ||
                  op_of_arg(function, inst, 2) == SW_OP_UNDEFINED)) {
        sw_value constant = evaluate_pure(function, inst);
        if (constant)
            return constant;
        first = op_of_arg(function, inst, 0);
        second = op_of_arg(function, inst, 1);
    }
    if (second != SW_OP_CONSTANT && (first == SW_OP_CONSTANT || inst->few_args[0] > inst->few_args[1]))
        swap_args(inst);
    /* Only a sweep over a finished function has dominators. Elsewhere phis may lack arguments, and a sweep
     * follows. */
    return sw_match_folds(&(sw_match){.function = function,
                                      .root = inst,
                                      .memo = builder->memo,
                                      .only_glances = !builder->dominators,
                                      .owner = builder});
}
