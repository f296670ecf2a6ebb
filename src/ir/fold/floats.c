/* floats.c - folds of floating-point operations.
 *
 * Each is exact, or names the permission that it uses. As in LLVM, arithmetic that folds away no longer makes
 * a signalling NaN quiet. Where denormals are flushed, arithmetic stays, so that it can flush them. */
#include "base/arithmetic.h"
#include "ir/fold/folds.h"

static bool permits(const sw_folding *fold, unsigned permissions)
{
    return (fold->inst->flags & permissions) == permissions;
}

static uint64_t sign_bit(const sw_folding *fold)
{
    return sw_top_bit(fold->width);
}

static sw_value make(const sw_folding *fold, sw_op op, sw_value x, sw_value y)
{
    return sw_make(fold, op, x, y, fold->inst->flags);
}

/* The result of arithmetic that changes nothing, or only the sign. */
static sw_value passed_through(const sw_folding *fold, sw_value x, bool negated)
{
    return sw_flushes(fold->function, fold->type) ? 0 : negated ? make(fold, SW_OP_FNEG, x, 0) : x;
}

/* Is it the zero whose addition changes nothing? */
static bool is_neutral_zero(const sw_folding *fold, sw_value value)
{
    return sw_has_bits(fold, value, sign_bit(fold)) ||
           (sw_has_bits(fold, value, 0) && permits(fold, SW_NO_SIGNED_ZERO));
}

static bool changes_only_sign(sw_op op)
{
    return op == SW_OP_FNEG || op == SW_OP_FABS || op == SW_OP_FCOPYSIGN;
}

sw_value sw_fold_sign(const sw_folding *fold)
{
    sw_value x;
    if (fold->op == SW_OP_FNEG)
        return sw_match_unary(fold, fold->a, SW_OP_FNEG, &x) ? x : 0;
    if (changes_only_sign(sw_op_of(fold->function, fold->a)))
        return make(fold, fold->op, sw_arg(fold->function, fold->a, 0), fold->b);
    if (!fold->has_constant)
        return 0;
    sw_value magnitude = make(fold, SW_OP_FABS, fold->a, 0);
    return fold->constant & sign_bit(fold) ? make(fold, SW_OP_FNEG, magnitude, 0) : magnitude;
}

/* (x + c) + d = x + (c + d), and likewise for products. */
static sw_value gather_constants(const sw_folding *fold)
{
    const unsigned needed = SW_MAY_REASSOCIATE | SW_NO_SIGNED_ZERO;
    unsigned flags = fold->inst->flags & sw_flags_of(fold, fold->a);
    sw_value x;
    uint64_t inner, both;
    if (!fold->has_constant || (flags & needed) != needed ||
        !sw_match_with(fold, fold->a, fold->op, &x, &inner))
        return 0;
    sw_evaluate(fold->function, fold->inst, (uint64_t[]){inner, fold->constant}, &both);
    return sw_float_kind_of(fold->width, both) == SW_FLOAT_NORMAL
               ? sw_make_with(fold, fold->op, x, both, flags)
               : 0;
}

sw_value sw_fold_fadd(const sw_folding *fold)
{
    return is_neutral_zero(fold, fold->b) ? passed_through(fold, fold->a, false) : gather_constants(fold);
}

sw_value sw_fold_fsub(const sw_folding *fold)
{
    sw_value y;
    if (fold->has_constant)
        return make(fold, SW_OP_FADD, fold->a, sw_result_constant(fold, fold->constant ^ sign_bit(fold)));
    if (sw_match_unary(fold, fold->b, SW_OP_FNEG, &y))
        return make(fold, SW_OP_FADD, fold->a, y);
    if (fold->a == fold->b && permits(fold, SW_NO_NAN))
        return sw_result_constant(fold, 0);
    return is_neutral_zero(fold, fold->a) ? passed_through(fold, fold->b, true) : 0;
}

sw_value sw_fold_fmul(const sw_folding *fold)
{
    sw_value x, y;
    uint64_t magnitude = fold->constant & ~sign_bit(fold);
    if (fold->has_constant && magnitude == sw_float_one(fold->width))
        return passed_through(fold, fold->a, magnitude != fold->constant);
    if (fold->has_constant && magnitude == 0 && permits(fold, SW_NO_NAN | SW_NO_SIGNED_ZERO))
        return fold->b;
    if (!sw_match_unary(fold, fold->a, SW_OP_FNEG, &x))
        return gather_constants(fold);
    if (fold->has_constant)
        return make(fold, SW_OP_FMUL, x, sw_result_constant(fold, fold->constant ^ sign_bit(fold)));
    return sw_match_unary(fold, fold->b, SW_OP_FNEG, &y) ? make(fold, SW_OP_FMUL, x, y) : 0;
}

static sw_value divide_by_constant(const sw_folding *fold)
{
    unsigned width = fold->width;
    uint64_t one = sw_float_one(width), divisor = fold->constant,
             reciprocal = sw_float_divide(width, one, divisor);
    if (sw_float_kind_of(width, divisor) != SW_FLOAT_NORMAL ||
        sw_float_kind_of(width, reciprocal) != SW_FLOAT_NORMAL)
        return 0;
    bool is_exact =
        (sw_float_scale(width, divisor, 1 - sw_float_exponent(width, divisor)) & ~sign_bit(fold)) == one;
    return is_exact || permits(fold, SW_MAY_USE_RECIPROCAL)
               ? make(fold, SW_OP_FMUL, fold->a, sw_result_constant(fold, reciprocal))
               : 0;
}

sw_value sw_fold_fdiv(const sw_folding *fold)
{
    const unsigned needed = SW_MAY_APPROXIMATE | SW_MAY_CONTRACT;
    sw_value x;
    if (fold->has_constant)
        return divide_by_constant(fold);
    if (fold->type != SW_TYPE_F64 && sw_match_unary(fold, fold->b, SW_OP_FSQRT, &x) &&
        permits(fold, needed) && (sw_flags_of(fold, fold->b) & needed) == needed)
        return make(fold, SW_OP_FMUL, fold->a, make(fold, SW_OP_NATIVE_RSQRT, x, 0));
    return 0;
}

sw_value sw_fold_fma(const sw_folding *fold)
{
    if (sw_by_constant(fold, sw_float_one(fold->width)))
        return make(fold, SW_OP_FADD, fold->a, fold->c);
    return is_neutral_zero(fold, fold->c) ? make(fold, SW_OP_FMUL, fold->a, fold->b) : 0;
}

static bool gives_whole_number(sw_op op)
{
    return (op >= SW_OP_FFLOOR && op <= SW_OP_FROUND_AWAY) || op == SW_OP_SIGNED_TO_FLOAT ||
           op == SW_OP_UNSIGNED_TO_FLOAT;
}

sw_value sw_fold_rounding(const sw_folding *fold)
{
    return gives_whole_number(sw_op_of(fold->function, fold->a)) ? fold->a : 0;
}

sw_value sw_fold_fcanonicalise(const sw_folding *fold)
{
    sw_op op = sw_op_of(fold->function, fold->a);
    bool is_arithmetic = op == SW_OP_FADD || op == SW_OP_FSUB || op == SW_OP_FMUL || op == SW_OP_FMA;
    return is_arithmetic || op == SW_OP_FCANONICALISE || gives_whole_number(op) ? fold->a : 0;
}

sw_value sw_fold_fldexp(const sw_folding *fold)
{
    return sw_by_constant(fold, 0) ? passed_through(fold, fold->a, false) : 0;
}

/* Widening is exact, so narrowing again gives the same number. */
sw_value sw_fold_fconvert(const sw_folding *fold)
{
    sw_value x;
    bool returns =
        sw_match_unary(fold, fold->a, SW_OP_FCONVERT, &x) && sw_type_of(fold->function, x) == fold->type;
    return returns && sw_width_of(fold, fold->a) > fold->width ? passed_through(fold, x, false) : 0;
}

/* Converting an i64 is long work, and many hold no more than an i32. */
sw_value sw_fold_to_float(const sw_folding *fold)
{
    if (sw_width_of(fold, fold->a) != 64 || fold->function->is_lowered)
        return 0;
    sw_known known = sw_ask(fold, fold->a);
    bool fits_signed =
        fold->op == SW_OP_SIGNED_TO_FLOAT && known.smin >= INT32_MIN && known.smax <= INT32_MAX;
    if (!fits_signed && known.umax > UINT32_MAX)
        return 0;
    return make(fold, fits_signed ? SW_OP_SIGNED_TO_FLOAT : SW_OP_UNSIGNED_TO_FLOAT,
                sw_convert(fold->builder, SW_OP_TRUNCATE, SW_TYPE_I32, fold->a), 0);
}
