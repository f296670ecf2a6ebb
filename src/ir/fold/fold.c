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
static sw_value evaluate_impure(sw_function *function, const sw_inst *inst)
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

/* Gives the set of arguments that are constants, after making zeros of the undefined ones. */
static unsigned read_constants(sw_function *function, sw_inst *inst, uint64_t *bits)
{
    unsigned constants = 0;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const sw_inst *arg = sw_inst_of(function, inst->few_args[i]);
        if (arg->op == SW_OP_UNDEFINED && (inst->op != SW_OP_SELECT || i == 0))
            inst->few_args[i] = sw_constant(function, arg->type, 0);
        constants |= (unsigned)sw_is_constant(function, inst->few_args[i], &bits[i]) << i;
    }
    return constants;
}

/* A constant goes on the right. Otherwise the older value goes first, so that numbering sees a + b in b + a.
 */
static void order_args(sw_inst *inst, unsigned constants)
{
    bool is_compare = inst->op == SW_OP_UCOMPARE || inst->op == SW_OP_SCOMPARE || inst->op == SW_OP_FCOMPARE;
    bool backwards = (constants & 3) == 1 || ((constants & 3) == 0 && inst->few_args[0] > inst->few_args[1]);
    if (!backwards || !(is_compare || sw_op_has(inst->op, SW_COMMUTES)))
        return;
    SW_SWAP(sw_value, inst->few_args[0], inst->few_args[1]);
    if (is_compare)
        inst->immediate = sw_mirror_relation(inst->immediate);
}

sw_value sw_fold(sw_builder *builder, sw_inst *inst)
{
    sw_function *function = builder->function;
    if (!sw_op_has(inst->op, SW_PURE) || inst->arg_count > SW_FEW_ARGS)
        return evaluate_impure(function, inst);
    uint64_t bits[SW_FEW_ARGS] = {0}, result;
    unsigned constants = read_constants(function, inst, bits);
    if (constants == sw_low_mask(inst->arg_count) && sw_evaluate(function, inst, bits, &result))
        return sw_constant(function, inst->type, result);
    order_args(inst, constants);
    /* Only a sweep over a finished function has dominators. Elsewhere phis may lack arguments, and a sweep
     * follows. */
    return sw_match_folds(&(sw_match){.function = function,
                                      .root = inst,
                                      .memo = builder->memo,
                                      .only_glances = !builder->dominators,
                                      .owner = builder});
}
