/* fold.c - what all folding begins with: constants, the order of arguments, and the choice of rules by op. */
#include "ir/fold/folds.h"

sw_value sw_make(const sw_folding *fold, sw_op op, sw_value x, sw_value y, unsigned flags)
{
    return sw_build(fold->builder, (sw_inst){.few_args = {x, y},
                                             .op = (uint8_t)op,
                                             .type = (uint8_t)fold->type,
                                             .flags = (uint16_t)flags,
                                             .arg_count = y ? 2 : 1});
}

sw_value sw_make_with(const sw_folding *fold, sw_op op, sw_value x, uint64_t bits, unsigned flags)
{
    sw_type type = sw_op_table[op].shape[3] == 'w' ? SW_TYPE_I32
                   : op == SW_OP_POINTER_ADD       ? sw_integer_type(fold->width)
                                                   : fold->type;
    return sw_make(fold, op, x, sw_constant(fold->function, type, bits), flags);
}

static sw_value fold_lane_read(const sw_folding *fold)
{
    return sw_op_of(fold->function, fold->a) == SW_OP_CONSTANT ? fold->a : 0;
}

static sw_value fold_ballot(const sw_folding *fold)
{
    return sw_has_bits(fold, fold->a, 0) ? sw_result_constant(fold, 0) : 0;
}

static sw_value fold_self_inverse(const sw_folding *fold)
{
    sw_value x;
    return sw_match_unary(fold, fold->a, fold->op, &x) ? x : 0;
}

static sw_folder *folder_for(sw_op op)
{
    switch (op) {
    case SW_OP_SELECT: return sw_fold_select;
    case SW_OP_ADD: return sw_fold_add;
    case SW_OP_SUB: return sw_fold_sub;
    case SW_OP_MUL: return sw_fold_mul;
    case SW_OP_UMUL_HIGH:
    case SW_OP_SMUL_HIGH:
    case SW_OP_UMUL_WIDE:
    case SW_OP_SMUL_WIDE: return sw_fold_long_mul;
    case SW_OP_UDIV:
    case SW_OP_SDIV:
    case SW_OP_UREM:
    case SW_OP_SREM: return sw_fold_division;
    case SW_OP_UMIN:
    case SW_OP_UMAX:
    case SW_OP_SMIN:
    case SW_OP_SMAX: return sw_fold_min_max;
    case SW_OP_ABS: return sw_fold_abs;
    case SW_OP_UADD_SATURATE:
    case SW_OP_SADD_SATURATE:
    case SW_OP_USUB_SATURATE:
    case SW_OP_SSUB_SATURATE: return sw_fold_saturating;
    case SW_OP_AND: return sw_fold_and;
    case SW_OP_OR: return sw_fold_or;
    case SW_OP_XOR: return sw_fold_xor;
    case SW_OP_SHL:
    case SW_OP_LSHR:
    case SW_OP_ASHR: return sw_fold_shift;
    case SW_OP_FUNNEL_RIGHT: return sw_fold_funnel;
    case SW_OP_BIT_REVERSE:
    case SW_OP_BYTE_SWAP: return fold_self_inverse;
    case SW_OP_TRUNCATE: return sw_fold_truncate;
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND: return sw_fold_extension;
    case SW_OP_JOIN: return sw_fold_join;
    case SW_OP_HIGH_HALF: return sw_fold_high_half;
    case SW_OP_BITCAST: return sw_fold_bitcast;
    case SW_OP_UCOMPARE:
    case SW_OP_SCOMPARE: return sw_fold_compare;
    case SW_OP_FCOMPARE: return sw_fold_fcompare;
    case SW_OP_FNEG:
    case SW_OP_FABS:
    case SW_OP_FCOPYSIGN: return sw_fold_sign;
    case SW_OP_FADD: return sw_fold_fadd;
    case SW_OP_FSUB: return sw_fold_fsub;
    case SW_OP_FMUL: return sw_fold_fmul;
    case SW_OP_FDIV: return sw_fold_fdiv;
    case SW_OP_FMA: return sw_fold_fma;
    case SW_OP_FFLOOR:
    case SW_OP_FCEIL:
    case SW_OP_FTRUNC:
    case SW_OP_FROUND_EVEN:
    case SW_OP_FROUND_AWAY: return sw_fold_rounding;
    case SW_OP_FCANONICALISE: return sw_fold_fcanonicalise;
    case SW_OP_FLDEXP: return sw_fold_fldexp;
    case SW_OP_FCONVERT: return sw_fold_fconvert;
    case SW_OP_UNSIGNED_TO_FLOAT:
    case SW_OP_SIGNED_TO_FLOAT: return sw_fold_to_float;
    case SW_OP_POINTER_ADD: return sw_fold_pointer_add;
    case SW_OP_GUARD: return sw_fold_guard;
    case SW_OP_SPACE_CAST: return sw_fold_space_cast;
    case SW_OP_READ_FIRST_LANE:
    case SW_OP_READ_LANE: return fold_lane_read;
    case SW_OP_BALLOT: return fold_ballot;
    default: return NULL;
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
    if (sw_op_has(inst->op, SW_PURE) && inst->arg_count <= SW_FEW_ARGS) {
        uint64_t bits[SW_FEW_ARGS] = {0}, result;
        unsigned constants = read_constants(function, inst, bits);
        if (constants == sw_low_mask(inst->arg_count) && sw_evaluate(function, inst, bits, &result))
            return sw_constant(function, inst->type, result);
        order_args(inst, constants);
    }
    sw_folder *folder = folder_for(inst->op);
    if (!folder)
        return 0;
    sw_folding fold = {.builder = builder,
                       .function = function,
                       .inst = inst,
                       .op = inst->op,
                       .type = inst->type,
                       .width = sw_type_bits(inst->type),
                       .all_ones = sw_low_mask(sw_type_bits(inst->type)),
                       .a = inst->few_args[0],
                       .b = inst->arg_count > 1 ? inst->few_args[1] : 0,
                       .c = inst->arg_count > 2 ? inst->few_args[2] : 0};
    fold.has_constant = sw_is_constant(function, fold.b, &fold.constant);
    return folder(&fold);
}
