/* bits.c - folds of bitwise operations and shifts. */
#include "ir/fold/folds.h"

static bool match_extended_boolean(const sw_folding *fold, sw_value value, sw_op extension, sw_value *x)
{
    return sw_match_unary(fold, value, extension, x) && sw_width_of(fold, *x) == 1;
}

/* Logic on extended booleans is done on the booleans. */
static sw_value combine_booleans(const sw_folding *fold)
{
    sw_op extension = sw_op_of(fold->function, fold->a);
    sw_value x, y;
    if ((extension != SW_OP_ZERO_EXTEND && extension != SW_OP_SIGN_EXTEND) ||
        !match_extended_boolean(fold, fold->a, extension, &x))
        return 0;
    if (sw_by_constant(fold, extension == SW_OP_ZERO_EXTEND ? 1 : fold->all_ones))
        y = sw_constant(fold->function, SW_TYPE_I1, 1);
    else if (!match_extended_boolean(fold, fold->b, extension, &y))
        return 0;
    return sw_make(fold, extension, sw_binary(fold->builder, fold->op, x, y), 0, 0);
}

/* What `and` and `or` have in common. Each is the other's dual. */
static sw_value absorb(const sw_folding *fold, sw_op dual, uint64_t absorbing)
{
    sw_value a = fold->a, b = fold->b, ones;
    if (a == b || sw_by_constant(fold, absorbing ^ fold->all_ones) || sw_other_arg(fold, a, fold->op, b) ||
        sw_other_arg(fold, b, dual, a))
        return a;
    if (sw_by_constant(fold, absorbing) || sw_other_arg(fold, b, fold->op, a) ||
        sw_other_arg(fold, a, dual, b))
        return b;
    if (((ones = sw_other_arg(fold, a, SW_OP_XOR, b)) || (ones = sw_other_arg(fold, b, SW_OP_XOR, a))) &&
        sw_has_bits(fold, ones, fold->all_ones))
        return sw_result_constant(fold, absorbing);
    return fold->type == SW_TYPE_I1 ? sw_fold_two_tests(fold) : combine_booleans(fold);
}

static sw_value apply_mask(const sw_folding *fold)
{
    sw_value x;
    uint64_t mask = fold->constant, inner;
    sw_known known = sw_ask(fold, fold->a);
    if ((mask | known.zeros) == UINT64_MAX)
        return fold->a;
    if ((mask & ~(known.zeros | known.ones)) == 0)
        return sw_result_constant(fold, mask & known.ones);
    if (sw_match_with(fold, fold->a, SW_OP_AND, &x, &inner))
        return sw_make_with(fold, SW_OP_AND, x, mask & inner, 0);
    if (sw_match_with(fold, fold->a, SW_OP_OR, &x, &inner) && !(inner & mask))
        return sw_make(fold, SW_OP_AND, x, fold->b, 0);
    if (fold->type == SW_TYPE_I64 && mask == UINT32_MAX)
        return sw_make(fold, SW_OP_ZERO_EXTEND,
                       sw_convert(fold->builder, SW_OP_TRUNCATE, SW_TYPE_I32, fold->a), 0, 0);
    return 0;
}

static sw_value mask_by_boolean(const sw_folding *fold, sw_value mask, sw_value value)
{
    sw_value condition;
    if (!match_extended_boolean(fold, mask, SW_OP_SIGN_EXTEND, &condition))
        return 0;
    return sw_select(fold->builder, condition, value, sw_result_constant(fold, 0));
}

sw_value sw_fold_and(const sw_folding *fold)
{
    sw_value simpler;
    if ((simpler = absorb(fold, SW_OP_OR, 0)) || (simpler = mask_by_boolean(fold, fold->a, fold->b)))
        return simpler;
    return fold->has_constant ? apply_mask(fold) : mask_by_boolean(fold, fold->b, fold->a);
}

/* Sees a join or a funnel shift in (high << n) | low. */
static sw_value place_side_by_side(const sw_folding *fold, sw_value upper, sw_value lower)
{
    sw_value high, low;
    uint64_t left, right;
    if (!sw_match_shift(fold, upper, SW_OP_SHL, &high, &left))
        return 0;
    if (fold->type == SW_TYPE_I32 && sw_match_shift(fold, lower, SW_OP_LSHR, &low, &right) &&
        left + right == 32)
        return sw_ternary(fold->builder, SW_OP_FUNNEL_RIGHT, high, low,
                          sw_constant(fold->function, SW_TYPE_I32, right));
    if (fold->type == SW_TYPE_I64 && left == 32 && sw_match_unary(fold, lower, SW_OP_ZERO_EXTEND, &low))
        return sw_make(fold, SW_OP_JOIN, sw_convert(fold->builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, low),
                       sw_convert(fold->builder, SW_OP_TRUNCATE, SW_TYPE_I32, high), 0);
    return 0;
}

static sw_value set_bits(const sw_folding *fold)
{
    sw_value x;
    uint64_t inner;
    if (sw_match_with(fold, fold->a, SW_OP_OR, &x, &inner))
        return sw_make_with(fold, SW_OP_OR, x, fold->constant | inner, 0);
    sw_known known = sw_ask(fold, fold->a);
    if ((fold->constant & ~known.ones) == 0)
        return fold->a;
    /* Other compilers write small offsets from aligned indexes this way. As sums they can join other offsets.
     */
    if (!fold->function->is_lowered && fold->width >= 32 &&
        sw_bit_length(fold->constant) <= sw_trailing_zeros(~known.zeros))
        return sw_make(fold, SW_OP_ADD, fold->a, fold->b, SW_NO_UNSIGNED_WRAP | SW_NO_SIGNED_WRAP);
    return 0;
}

sw_value sw_fold_or(const sw_folding *fold)
{
    sw_value simpler;
    if ((simpler = absorb(fold, SW_OP_AND, fold->all_ones)) ||
        (simpler = place_side_by_side(fold, fold->a, fold->b)))
        return simpler;
    return fold->has_constant ? set_bits(fold) : place_side_by_side(fold, fold->b, fold->a);
}

sw_value sw_fold_xor(const sw_folding *fold)
{
    sw_value x;
    uint64_t inner;
    if (fold->a == fold->b)
        return sw_result_constant(fold, 0);
    if (sw_by_constant(fold, 0))
        return fold->a;
    if ((x = sw_other_arg(fold, fold->a, SW_OP_XOR, fold->b)) ||
        (x = sw_other_arg(fold, fold->b, SW_OP_XOR, fold->a)))
        return x;
    if (fold->has_constant && sw_match_with(fold, fold->a, SW_OP_XOR, &x, &inner))
        return sw_make_with(fold, SW_OP_XOR, x, fold->constant ^ inner, 0);
    return fold->type == SW_TYPE_I1 && fold->has_constant ? sw_fold_not(fold) : combine_booleans(fold);
}

/* Shifts */

/* The amount without a mask that the operation applies anyway, or 0. */
static sw_value unmasked_amount(const sw_folding *fold, sw_value amount, uint64_t used)
{
    sw_value x;
    uint64_t mask;
    return sw_match_with(fold, amount, SW_OP_AND, &x, &mask) && (mask & used) == used ? x : 0;
}

static sw_value shift_twice(const sw_folding *fold, unsigned amount)
{
    sw_value x;
    uint64_t first;
    if (sw_match_shift(fold, fold->a, fold->op, &x, &first)) {
        if (first + amount < fold->width)
            return sw_make_with(fold, fold->op, x, first + amount,
                                fold->inst->flags & sw_flags_of(fold, fold->a));
        return fold->op == SW_OP_ASHR ? sw_make_with(fold, SW_OP_ASHR, x, fold->width - 1, 0)
                                      : sw_result_constant(fold, 0);
    }
    if (fold->op == SW_OP_SHL && sw_match_shift(fold, fold->a, SW_OP_LSHR, &x, &first) && first == amount)
        return sw_make_with(fold, SW_OP_AND, x, fold->all_ones << amount, 0);
    if (fold->op == SW_OP_SHL || !sw_match_shift(fold, fold->a, SW_OP_SHL, &x, &first))
        return 0;
    if (fold->op == SW_OP_LSHR)
        return first == amount ? sw_make_with(fold, SW_OP_AND, x, fold->all_ones >> amount, 0) : 0;
    if (fold->type != SW_TYPE_I64 || first != 32 || amount > 32)
        return 0;
    sw_value extended =
        sw_make(fold, SW_OP_SIGN_EXTEND, sw_convert(fold->builder, SW_OP_TRUNCATE, SW_TYPE_I32, x), 0, 0);
    return sw_make_with(fold, SW_OP_SHL, extended, 32 - amount, SW_NO_SIGNED_WRAP);
}

static sw_value shift_right_by_constant(const sw_folding *fold, unsigned amount)
{
    sw_known known = sw_ask(fold, fold->a);
    if (fold->op == SW_OP_ASHR && known.smin < 0)
        return known.smin == -1 && known.smax <= 0 ? fold->a : 0;
    if (known.umin >> amount == known.umax >> amount)
        return sw_result_constant(fold, known.umin >> amount);
    return fold->op == SW_OP_ASHR ? sw_make(fold, SW_OP_LSHR, fold->a, fold->b, 0) : 0;
}

sw_value sw_fold_shift(const sw_folding *fold)
{
    unsigned used = sw_shift_mask(fold->width), amount = fold->constant & used;
    sw_value simpler;
    if (sw_has_bits(fold, fold->a, 0))
        return fold->a;
    if (!fold->has_constant)
        return (simpler = unmasked_amount(fold, fold->b, used)) ? sw_make(fold, fold->op, fold->a, simpler, 0)
                                                                : 0;
    if (amount == 0)
        return fold->a;
    if (amount >= fold->width && fold->op != SW_OP_ASHR)
        return sw_result_constant(fold, 0);
    if (fold->constant >= fold->width)
        return sw_make_with(fold, fold->op, fold->a, SW_MIN(amount, fold->width - 1), 0);
    if (sw_may_compute_in(fold, fold->type) && (simpler = shift_twice(fold, amount)))
        return simpler;
    return fold->op == SW_OP_SHL ? 0 : shift_right_by_constant(fold, amount);
}

sw_value sw_fold_funnel(const sw_folding *fold)
{
    uint64_t amount;
    if (!sw_is_constant(fold->function, fold->c, &amount)) {
        sw_value plain = unmasked_amount(fold, fold->c, fold->width - 1);
        return plain ? sw_ternary(fold->builder, SW_OP_FUNNEL_RIGHT, fold->a, fold->b, plain) : 0;
    }
    amount %= fold->width;
    if (amount == 0)
        return fold->b;
    if (!sw_may_compute_in(fold, fold->type))
        return 0;
    if (sw_has_bits(fold, fold->a, 0))
        return sw_make_with(fold, SW_OP_LSHR, fold->b, amount, 0);
    return sw_by_constant(fold, 0) ? sw_make_with(fold, SW_OP_SHL, fold->a, fold->width - amount, 0) : 0;
}
