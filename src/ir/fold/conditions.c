/* conditions.c - folds of compares, of the logic between them, and of selects.
 *
 * A relation is a set of outcomes, so negating a compare is a complement, and joining two is a union. */
#include "base/arithmetic.h"
#include "ir/fold/folds.h"

enum { ANY_FLOAT_RELATION = SW_ORDERED | SW_UNORDERED, ANY_CLASS = 2 * SW_CLASS_POSITIVE_INFINITY - 1 };

typedef struct test {
    sw_op op;
    unsigned relation, flags;
    sw_value left, right;
} test;

static bool match_test(const sw_folding *fold, sw_value value, test *found)
{
    const sw_inst *inst = sw_inst_of(fold->function, value);
    if (inst->op != SW_OP_UCOMPARE && inst->op != SW_OP_SCOMPARE && inst->op != SW_OP_FCOMPARE)
        return false;
    *found = (test){inst->op, inst->immediate, inst->flags, sw_arg(fold->function, value, 0),
                    sw_arg(fold->function, value, 1)};
    return true;
}

static test mirrored(test t)
{
    return (test){t.op, sw_mirror_relation(t.relation), t.flags, t.right, t.left};
}

static test negated(test t)
{
    t.relation ^= t.op == SW_OP_FCOMPARE ? ANY_FLOAT_RELATION : SW_ORDERED;
    return t;
}

static sw_value make_test(const sw_folding *fold, test t)
{
    return sw_build(fold->builder, (sw_inst){.few_args = {t.left, t.right},
                                             .immediate = t.relation,
                                             .op = (uint8_t)t.op,
                                             .type = SW_TYPE_I1,
                                             .flags = (uint16_t)t.flags,
                                             .arg_count = 2});
}

static bool is_equality(unsigned relation)
{
    return relation == SW_EQUAL || relation == SW_NOT_EQUAL;
}

/* The compare's result, if it is the same for all the outcomes that are possible. */
static sw_value decide(const sw_folding *fold, unsigned possible)
{
    unsigned accepted = fold->inst->immediate & possible;
    return accepted == 0 || accepted == possible ? sw_result_constant(fold, accepted != 0) : 0;
}

/* Compares */

/* Is the value one of two constants, by a condition? */
static bool match_choice(const sw_folding *fold, sw_value value, sw_value *condition, uint64_t *if_true,
                         uint64_t *if_false)
{
    const sw_function *function = fold->function;
    if (sw_match_unary(fold, value, SW_OP_SELECT, condition))
        return sw_is_constant(function, sw_arg(function, value, 1), if_true) &&
               sw_is_constant(function, sw_arg(function, value, 2), if_false);
    *if_false = 0;
    *if_true =
        sw_match_unary(fold, value, SW_OP_SIGN_EXTEND, condition) ? sw_low_mask(sw_width_of(fold, value)) : 1;
    if (*if_true == 1 && !sw_match_unary(fold, value, SW_OP_ZERO_EXTEND, condition))
        *condition = value;
    return sw_width_of(fold, *condition) == 1;
}

/* Compares a constant with both of a choice's values. That settles extended booleans too. */
static sw_value compare_choice(const sw_folding *fold)
{
    sw_value condition;
    uint64_t if_true, if_false;
    if (!fold->has_constant || !match_choice(fold, fold->a, &condition, &if_true, &if_false))
        return 0;
    sw_evaluate(fold->function, fold->inst, (uint64_t[]){if_true, fold->constant}, &if_true);
    sw_evaluate(fold->function, fold->inst, (uint64_t[]){if_false, fold->constant}, &if_false);
    return if_true == if_false ? sw_result_constant(fold, if_true)
           : if_true           ? condition
                               : sw_not(fold->builder, condition);
}

static unsigned possible_outcomes(const sw_known *a, const sw_known *b, bool is_signed)
{
    bool less = is_signed ? a->smin < b->smax : a->umin < b->umax;
    bool greater = is_signed ? a->smax > b->smin : a->umax > b->umin;
    bool apart = a->umax < b->umin || b->umax < a->umin || a->smax < b->smin || b->smax < a->smin ||
                 (a->ones & b->zeros) || (a->zeros & b->ones);
    return (less ? SW_LESS : 0) | (apart ? 0 : SW_EQUAL) | (greater ? SW_GREATER : 0);
}

static sw_value compare_ranges(const sw_folding *fold)
{
    sw_known a = sw_ask(fold, fold->a), b = sw_ask(fold, fold->b);
    sw_value decided = decide(fold, possible_outcomes(&a, &b, fold->op == SW_OP_SCOMPARE));
    if (decided || sw_type_of(fold->function, fold->a) != SW_TYPE_I64)
        return decided;
    bool fit_unsigned = SW_MAX(a.umax, b.umax) <= UINT32_MAX;
    if (!fit_unsigned && (SW_MIN(a.smin, b.smin) < INT32_MIN || SW_MAX(a.smax, b.smax) > INT32_MAX))
        return 0;
    sw_value left = sw_convert(fold->builder, SW_OP_TRUNCATE, SW_TYPE_I32, fold->a);
    sw_value right = sw_convert(fold->builder, SW_OP_TRUNCATE, SW_TYPE_I32, fold->b);
    return sw_compare(fold->builder, fit_unsigned ? SW_OP_UCOMPARE : fold->op, fold->inst->immediate, left,
                      right);
}

static sw_value compare_for_equality(const sw_folding *fold)
{
    unsigned relation = fold->inst->immediate;
    sw_value x, y;
    if (sw_width_of(fold, fold->a) == 1) {
        sw_value differ = sw_make(fold, SW_OP_XOR, fold->a, fold->b, 0);
        return relation == SW_EQUAL ? sw_not(fold->builder, differ) : differ;
    }
    if (sw_by_constant(fold, 0) &&
        (sw_match(fold, fold->a, SW_OP_XOR, &x, &y) || sw_match(fold, fold->a, SW_OP_SUB, &x, &y)))
        return sw_compare(fold->builder, SW_OP_UCOMPARE, relation, x, y);
    return 0;
}

sw_value sw_fold_compare(const sw_folding *fold)
{
    sw_value simpler;
    if (is_equality(fold->inst->immediate) && fold->op == SW_OP_SCOMPARE)
        return sw_compare(fold->builder, SW_OP_UCOMPARE, fold->inst->immediate, fold->a, fold->b);
    if ((simpler = decide(fold, fold->a == fold->b ? SW_EQUAL : SW_ORDERED)) ||
        (simpler = compare_choice(fold)) ||
        (is_equality(fold->inst->immediate) && (simpler = compare_for_equality(fold))))
        return simpler;
    return compare_ranges(fold);
}

sw_value sw_fold_fcompare(const sw_folding *fold)
{
    unsigned possible = fold->a == fold->b ? SW_EQUAL | SW_UNORDERED : ANY_FLOAT_RELATION;
    if (fold->has_constant && sw_float_is_nan(sw_width_of(fold, fold->b), fold->constant))
        possible = SW_UNORDERED;
    else if (fold->inst->flags & SW_NO_NAN)
        possible &= SW_ORDERED;
    sw_value decided = decide(fold, possible);
    return decided ? decided : compare_choice(fold);
}

/* Logic */

sw_value sw_fold_not(const sw_folding *fold)
{
    test t;
    sw_value x;
    uint64_t classes;
    if (match_test(fold, fold->a, &t))
        return make_test(fold, negated(t));
    if (sw_match_with(fold, fold->a, SW_OP_FCLASS, &x, &classes))
        return sw_make_with(fold, SW_OP_FCLASS, x, ~classes & ANY_CLASS, 0);
    return 0;
}

static bool tests_non_negative(const sw_folding *fold, test t)
{
    uint64_t minus_one = sw_low_mask(sw_width_of(fold, t.left));
    return t.op == SW_OP_SCOMPARE && ((t.relation == SW_GREATER_OR_EQUAL && sw_has_bits(fold, t.right, 0)) ||
                                      (t.relation == SW_GREATER && sw_has_bits(fold, t.right, minus_one)));
}

/* 0 <= x && x < n is one unsigned compare, for a constant n that is not negative. An `or` is the negation
 * of that. A computed n would not do: its no-wrap flags need not be true when x is negative. */
static sw_value check_bounds(const sw_folding *fold, test lower, test upper)
{
    if (fold->op == SW_OP_OR) {
        lower = negated(lower);
        upper = negated(upper);
    }
    if (upper.left != lower.left)
        upper = mirrored(upper);
    if (!tests_non_negative(fold, lower) || upper.op != SW_OP_SCOMPARE || upper.left != lower.left ||
        upper.relation & SW_GREATER || sw_known_at_a_glance(fold->function, upper.right).smin < 0)
        return 0;
    upper.op = SW_OP_UCOMPARE;
    return make_test(fold, fold->op == SW_OP_OR ? negated(upper) : upper);
}

sw_value sw_fold_two_tests(const sw_folding *fold)
{
    test first, second;
    if (!match_test(fold, fold->a, &first) || !match_test(fold, fold->b, &second))
        return 0;
    bool same_order = first.op == second.op || is_equality(first.relation) || is_equality(second.relation);
    if (first.left == second.left && first.right == second.right && same_order) {
        first.op = is_equality(first.relation) ? second.op : first.op;
        first.relation =
            fold->op == SW_OP_AND ? first.relation & second.relation : first.relation | second.relation;
        first.flags &= second.flags;
        return make_test(fold, first);
    }
    sw_value simpler = check_bounds(fold, first, second);
    return simpler ? simpler : check_bounds(fold, second, first);
}

/* Selects */

static sw_value select_boolean(const sw_folding *fold)
{
    sw_value condition = fold->a, if_true = fold->b, if_false = fold->c;
    if (if_true == condition || sw_has_bits(fold, if_true, 1))
        return sw_make(fold, SW_OP_OR, condition, if_false, 0);
    if (if_false == condition || sw_has_bits(fold, if_false, 0))
        return sw_make(fold, SW_OP_AND, condition, if_true, 0);
    if (sw_has_bits(fold, if_true, 0))
        return sw_make(fold, SW_OP_AND, sw_not(fold->builder, condition), if_false, 0);
    if (sw_has_bits(fold, if_false, 1))
        return sw_make(fold, SW_OP_OR, sw_not(fold->builder, condition), if_true, 0);
    return 0;
}

/* The test's left side is what is chosen when it holds, and its right side what is chosen otherwise. */
static sw_value select_extreme(const sw_folding *fold, test t)
{
    bool less = t.relation & SW_LESS, greater = t.relation & SW_GREATER;
    if (t.op == SW_OP_FCOMPARE) {
        unsigned needed = SW_NO_NAN | SW_NO_SIGNED_ZERO;
        bool permitted = (fold->inst->flags & needed) == needed && t.flags & SW_NO_NAN &&
                         !sw_flushes(fold->function, fold->type);
        return permitted && less != greater
                   ? sw_make(fold, less ? SW_OP_FMIN : SW_OP_FMAX, t.left, t.right, fold->inst->flags)
                   : 0;
    }
    if (!sw_is_integer(fold->type))
        return 0;
    if (less == greater)
        return less ? t.left : t.right;
    sw_op op = t.op == SW_OP_SCOMPARE ? (less ? SW_OP_SMIN : SW_OP_SMAX) : less ? SW_OP_UMIN : SW_OP_UMAX;
    return sw_may_compute_in(fold, fold->type) ? sw_make(fold, op, t.left, t.right, 0) : 0;
}

static sw_value select_magnitude(const sw_folding *fold, test t, sw_value if_true, sw_value if_false)
{
    sw_value zero, x;
    bool matches = if_true == t.left && sw_match(fold, if_false, SW_OP_SUB, &zero, &x) && x == t.left &&
                   sw_has_bits(fold, zero, 0);
    return matches && tests_non_negative(fold, t) && sw_may_compute_in(fold, fold->type)
               ? sw_make(fold, SW_OP_ABS, t.left, 0, 0)
               : 0;
}

static sw_value select_by_test(const sw_folding *fold)
{
    test t;
    if (!match_test(fold, fold->a, &t))
        return 0;
    if (t.left == fold->b && t.right == fold->c)
        return select_extreme(fold, t);
    if (t.left == fold->c && t.right == fold->b)
        return select_extreme(fold, mirrored(t));
    sw_value simpler = select_magnitude(fold, t, fold->b, fold->c);
    return simpler ? simpler : select_magnitude(fold, negated(t), fold->c, fold->b);
}

/* An arm that selects by the same condition has chosen already. */
static sw_value chosen_arm(const sw_folding *fold, sw_value arm, unsigned index)
{
    sw_value condition;
    return sw_match_unary(fold, arm, SW_OP_SELECT, &condition) && condition == fold->a
               ? sw_arg(fold->function, arm, index)
               : arm;
}

sw_value sw_fold_select(const sw_folding *fold)
{
    const sw_function *function = fold->function;
    sw_value condition, if_true = chosen_arm(fold, fold->b, 1), if_false = chosen_arm(fold, fold->c, 2);
    uint64_t bits;
    if (sw_is_constant(function, fold->a, &bits))
        return bits ? if_true : if_false;
    if (if_true == if_false || sw_op_of(function, if_false) == SW_OP_UNDEFINED)
        return if_true;
    if (sw_op_of(function, if_true) == SW_OP_UNDEFINED)
        return if_false;
    if (if_true != fold->b || if_false != fold->c)
        return sw_select(fold->builder, fold->a, if_true, if_false);
    if (sw_match_with(fold, fold->a, SW_OP_XOR, &condition, &bits) && bits)
        return sw_select(fold->builder, condition, if_false, if_true);
    if (fold->type == SW_TYPE_I1)
        return select_boolean(fold);
    bool extends = sw_is_integer(fold->type) && sw_has_bits(fold, if_false, 0) &&
                   (sw_by_constant(fold, 1) || sw_by_constant(fold, fold->all_ones));
    if (extends && sw_may_compute_in(fold, fold->type))
        return sw_make(fold, fold->constant == 1 ? SW_OP_ZERO_EXTEND : SW_OP_SIGN_EXTEND, fold->a, 0, 0);
    return select_by_test(fold);
}
