/* integers.c - folds of integer arithmetic. */
#include "base/arithmetic.h"
#include "ir/fold/folds.h"

enum { NO_WRAP = SW_NO_UNSIGNED_WRAP | SW_NO_SIGNED_WRAP };

/* The no-wrap flags of both the instruction and one of its arguments. */
static unsigned shared_flags(const sw_folding *fold, sw_value inner)
{
    return fold->inst->flags & sw_flags_of(fold, inner) & NO_WRAP;
}

static sw_value add_constant(const sw_folding *fold)
{
    sw_value x, y;
    uint64_t inner, outer = fold->constant;
    if (outer == 0)
        return fold->a;
    if (sw_match_with(fold, fold->a, SW_OP_ADD, &x, &inner)) {
        uint64_t sum = inner + outer;
        bool overflows = (sum ^ inner) & (sum ^ outer) & sw_top_bit(fold->width);
        return sw_make_with(fold, SW_OP_ADD, x, sum,
                            shared_flags(fold, fold->a) & ~(overflows ? SW_NO_SIGNED_WRAP : 0U));
    }
    if (sw_match(fold, fold->a, SW_OP_SUB, &x, &y) && sw_is_constant(fold->function, x, &inner))
        return sw_make(fold, SW_OP_SUB, sw_result_constant(fold, inner + outer), y, 0);
    return 0;
}

/* (x + c) + y = (x + y) + c, so that neighbouring addresses share x + y. If x and c have one sign and x + c
 * does not wrap, x + y lies between y and the total. An index that would lose its flag is left alone. */
static sw_value move_constant_out(const sw_folding *fold, sw_value sum, sw_value y)
{
    sw_value x;
    uint64_t c;
    if (fold->function->is_lowered || !sw_match_with(fold, sum, SW_OP_ADD, &x, &c))
        return 0;
    unsigned flags = shared_flags(fold, sum);
    if (flags & SW_NO_SIGNED_WRAP) {
        sw_known known = sw_ask(fold, x);
        if (c & sw_top_bit(fold->width) ? known.smax > 0 : known.smin < 0)
            return 0;
    }
    if (flags != (fold->inst->flags & NO_WRAP))
        return 0;
    return sw_make_with(fold, SW_OP_ADD, sw_make(fold, SW_OP_ADD, x, y, flags), c, flags);
}

static sw_value add_in_order(const sw_folding *fold, sw_value first, sw_value second)
{
    sw_value x, y;
    if (!sw_match(fold, first, SW_OP_SUB, &x, &y))
        return move_constant_out(fold, first, second);
    if (y == second)
        return x;
    return sw_has_bits(fold, x, 0) ? sw_make(fold, SW_OP_SUB, second, y, 0) : 0;
}

sw_value sw_fold_add(const sw_folding *fold)
{
    if (fold->has_constant)
        return add_constant(fold);
    sw_value simpler = add_in_order(fold, fold->a, fold->b);
    return simpler ? simpler : add_in_order(fold, fold->b, fold->a);
}

sw_value sw_fold_sub(const sw_folding *fold)
{
    sw_value x, y;
    if (fold->a == fold->b)
        return sw_result_constant(fold, 0);
    if (fold->has_constant) {
        bool has_opposite = fold->constant != sw_top_bit(fold->width);
        return sw_make_with(fold, SW_OP_ADD, fold->a, 0 - fold->constant,
                            has_opposite ? fold->inst->flags & SW_NO_SIGNED_WRAP : 0);
    }
    if (sw_match(fold, fold->b, SW_OP_SUB, &x, &y)) {
        if (x == fold->a)
            return y;
        if (sw_has_bits(fold, x, 0))
            return sw_make(fold, SW_OP_ADD, fold->a, y, 0);
    }
    return sw_other_arg(fold, fold->a, SW_OP_ADD, fold->b);
}

sw_value sw_fold_mul(const sw_folding *fold)
{
    sw_value x;
    uint64_t c = fold->constant, inner;
    if (!fold->has_constant)
        return 0;
    if (c <= 1)
        return c ? fold->a : fold->b;
    if (c == fold->all_ones)
        return sw_make(fold, SW_OP_SUB, sw_result_constant(fold, 0), fold->a, 0);
    if (sw_is_power_of_two(c) && (c <= INT32_MAX || sw_may_compute_in(fold, fold->type)))
        return sw_make_with(fold, SW_OP_SHL, fold->a, sw_trailing_zeros(c),
                            c == sw_top_bit(fold->width) ? 0 : fold->inst->flags);
    if (sw_match_with(fold, fold->a, SW_OP_MUL, &x, &inner) && !(fold->inst->flags & NO_WRAP))
        return sw_make_with(fold, SW_OP_MUL, x, c * inner, 0);
    return 0;
}

sw_value sw_fold_long_mul(const sw_folding *fold)
{
    if (sw_by_constant(fold, 0))
        return sw_result_constant(fold, 0);
    if (sw_by_constant(fold, 1) && (fold->op == SW_OP_UMUL_WIDE || fold->op == SW_OP_SMUL_WIDE))
        return sw_make(fold, fold->op == SW_OP_UMUL_WIDE ? SW_OP_ZERO_EXTEND : SW_OP_SIGN_EXTEND, fold->a, 0,
                       0);
    if (fold->op != SW_OP_UMUL_HIGH)
        return 0;
    if (sw_unsigned_high_product(fold->width, sw_ask(fold, fold->a).umax, sw_ask(fold, fold->b).umax) == 0)
        return sw_result_constant(fold, 0);
    if (fold->has_constant && sw_is_power_of_two(fold->constant) && sw_may_compute_in(fold, fold->type))
        return sw_make_with(fold, SW_OP_LSHR, fold->a, fold->width - sw_trailing_zeros(fold->constant), 0);
    return 0;
}

sw_value sw_fold_division(const sw_folding *fold)
{
    bool is_quotient = fold->op == SW_OP_UDIV || fold->op == SW_OP_SDIV;
    if (sw_by_constant(fold, 1))
        return is_quotient ? fold->a : sw_result_constant(fold, 0);
    if (!sw_may_compute_in(fold, fold->type))
        return 0;
    sw_known a = sw_ask(fold, fold->a), b = sw_ask(fold, fold->b);
    if (fold->op == SW_OP_SDIV || fold->op == SW_OP_SREM)
        return a.smin >= 0 && b.smin >= 0
                   ? sw_make(fold, is_quotient ? SW_OP_UDIV : SW_OP_UREM, fold->a, fold->b, 0)
                   : 0;
    if (a.umax < b.umin)
        return is_quotient ? sw_result_constant(fold, 0) : fold->a;
    if (!fold->has_constant || !sw_is_power_of_two(fold->constant))
        return 0;
    return is_quotient ? sw_make_with(fold, SW_OP_LSHR, fold->a, sw_trailing_zeros(fold->constant), 0)
                       : sw_make_with(fold, SW_OP_AND, fold->a, fold->constant - 1, 0);
}

sw_value sw_fold_min_max(const sw_folding *fold)
{
    bool is_signed = fold->op == SW_OP_SMIN || fold->op == SW_OP_SMAX,
         is_min = fold->op == SW_OP_UMIN || fold->op == SW_OP_SMIN;
    if (fold->a == fold->b)
        return fold->a;
    sw_known a = sw_ask(fold, fold->a), b = sw_ask(fold, fold->b);
    if (is_signed ? a.smax <= b.smin : a.umax <= b.umin)
        return is_min ? fold->a : fold->b;
    if (is_signed ? b.smax <= a.smin : b.umax <= a.umin)
        return is_min ? fold->b : fold->a;
    return 0;
}

sw_value sw_fold_abs(const sw_folding *fold)
{
    return sw_ask(fold, fold->a).smin >= 0 ? fold->a : 0;
}

sw_value sw_fold_saturating(const sw_folding *fold)
{
    return sw_by_constant(fold, 0) ? fold->a : 0;
}
