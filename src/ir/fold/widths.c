/* widths.c - folds of extensions, truncations, halves and bitcasts. */
#include "ir/fold/folds.h"

enum { LONGEST_TRACE = 12 };

/* After lowering, every change of width between i1 or i64 and another type has i32 at its other end. */
static bool may_resize(const sw_folding *fold, sw_value x)
{
    unsigned from = sw_width_of(fold, x), to = fold->width;
    if (!fold->function->is_lowered || from == to)
        return true;
    return to != 1 && (from == 32 || to == 32 || (from != 1 && from != 64 && to != 64));
}

static bool match_extension(const sw_folding *fold, sw_value value, sw_value *x)
{
    return sw_match_unary(fold, value, SW_OP_ZERO_EXTEND, x) ||
           sw_match_unary(fold, value, SW_OP_SIGN_EXTEND, x);
}

/* Where the result's bits lie in some wider value. */
typedef struct field {
    sw_value value;
    unsigned offset;
} field;

/* The same bits in an argument of the field's value. Its value is 0 if they are not all in one. */
static field step_back(const sw_folding *fold, field at)
{
    sw_value x, y;
    uint64_t c, mask = fold->all_ones << at.offset;
    unsigned width = sw_width_of(fold, at.value), end = at.offset + fold->width;
    if (match_extension(fold, at.value, &x) || sw_match_unary(fold, at.value, SW_OP_TRUNCATE, &x))
        return (field){end <= sw_width_of(fold, x) ? x : 0, at.offset};
    if (sw_match_unary(fold, at.value, SW_OP_HIGH_HALF, &x))
        return (field){x, at.offset + width};
    if (sw_match(fold, at.value, SW_OP_JOIN, &x, &y))
        return at.offset >= width / 2 ? (field){y, at.offset - width / 2}
                                      : (field){end <= width / 2 ? x : 0, at.offset};
    if (sw_match_shift(fold, at.value, SW_OP_SHL, &x, &c) && c <= at.offset)
        return (field){x, at.offset - (unsigned)c};
    if (sw_match_shift(fold, at.value, SW_OP_LSHR, &x, &c) ||
        sw_match_shift(fold, at.value, SW_OP_ASHR, &x, &c))
        return (field){end + c <= width ? x : 0, at.offset + (unsigned)c};
    if (sw_match_with(fold, at.value, SW_OP_AND, &x, &c) && (c & mask) == mask)
        return (field){x, at.offset};
    if (sw_match(fold, at.value, SW_OP_OR, &x, &y))
        return (field){!(mask & ~sw_ask(fold, y).zeros)   ? x
                       : !(mask & ~sw_ask(fold, x).zeros) ? y
                                                          : 0,
                       at.offset};
    return (field){0, 0};
}

/* Is taking the field no more work than a truncation? */
static bool is_at_hand(const sw_folding *fold, field at)
{
    if (at.offset == 0)
        return may_resize(fold, at.value);
    return at.offset == 32 && fold->width == 32;
}

/* Follows the result's bits back through packing and unpacking, to the earliest value that has them at hand.
 */
static sw_value trace_field(const sw_folding *fold, unsigned offset)
{
    field at = {fold->a, offset}, best = {0, 0};
    for (unsigned i = 0; i < LONGEST_TRACE && (at = step_back(fold, at)).value; i++) {
        if (is_at_hand(fold, at))
            best = at;
        if (sw_width_of(fold, at.value) == fold->width)
            break;
    }
    if (!best.value)
        return 0;
    return sw_convert(fold->builder, best.offset ? SW_OP_HIGH_HALF : SW_OP_TRUNCATE, fold->type, best.value);
}

/* Only wide values are asked about: their halves are often zero, and that is worth knowing. */
static sw_value take_field(const sw_folding *fold, unsigned offset)
{
    sw_value traced = trace_field(fold, offset);
    if (traced || sw_width_of(fold, fold->a) < 64)
        return traced;
    sw_known known = sw_ask(fold, fold->a);
    bool is_constant = !(fold->all_ones << offset & ~(known.zeros | known.ones));
    return is_constant ? sw_result_constant(fold, known.ones >> offset) : 0;
}

sw_value sw_fold_truncate(const sw_folding *fold)
{
    sw_value x, y;
    uint64_t amount;
    if (match_extension(fold, fold->a, &x) && may_resize(fold, x))
        return sw_resize(fold->builder, sw_op_of(fold->function, fold->a), fold->type, x);
    if ((y = take_field(fold, 0)))
        return y;
    /* Bits from the high half alone need no 64-bit shift. */
    sw_op shift = sw_op_of(fold->function, fold->a);
    if ((shift == SW_OP_LSHR || shift == SW_OP_ASHR) && sw_match_shift(fold, fold->a, shift, &x, &amount) &&
        amount >= 32) {
        sw_value high = sw_unary(fold->builder, SW_OP_HIGH_HALF, x);
        return sw_convert(fold->builder, SW_OP_TRUNCATE, fold->type,
                          sw_binary_with(fold->builder, shift, high, amount - 32));
    }
    return 0;
}

sw_value sw_fold_high_half(const sw_folding *fold)
{
    sw_value x;
    if (sw_match_unary(fold, fold->a, SW_OP_ZERO_EXTEND, &x))
        return sw_result_constant(fold, 0);
    if (sw_match_unary(fold, fold->a, SW_OP_SIGN_EXTEND, &x) && sw_may_compute_in(fold, fold->type))
        return sw_make_with(fold, SW_OP_ASHR, sw_convert(fold->builder, SW_OP_SIGN_EXTEND, fold->type, x),
                            fold->width - 1, 0);
    return take_field(fold, fold->width);
}

sw_value sw_fold_extension(const sw_folding *fold)
{
    sw_value x;
    unsigned from = sw_width_of(fold, fold->a);
    sw_op inner = sw_op_of(fold->function, fold->a);
    if ((inner == SW_OP_ZERO_EXTEND || inner == fold->op) && match_extension(fold, fold->a, &x) &&
        may_resize(fold, x))
        return sw_make(fold, inner, x, 0, 0);
    bool undoes =
        sw_match_unary(fold, fold->a, SW_OP_TRUNCATE, &x) && sw_type_of(fold->function, x) == fold->type;
    /* A zero-extended i32 stays so, since that is the form of a lane's offset in an address. */
    if (fold->op == SW_OP_ZERO_EXTEND)
        return undoes && from < 32 && sw_may_compute_in(fold, fold->type)
                   ? sw_make_with(fold, SW_OP_AND, x, sw_low_mask(from), 0)
                   : 0;
    if (from > 1 && sw_ask(fold, fold->a).smin >= 0)
        return sw_make(fold, SW_OP_ZERO_EXTEND, fold->a, 0, 0);
    if (!undoes)
        return 0;
    sw_known known = sw_ask(fold, x);
    int64_t largest = (int64_t)sw_low_mask(from - 1);
    return known.smin >= -largest - 1 && known.smax <= largest ? x : 0;
}

/* Is `high` the upper half of `whole`? */
static bool is_high_half(const sw_folding *fold, sw_value high, sw_value whole)
{
    sw_value shifted, x;
    uint64_t amount;
    if (sw_match_unary(fold, high, SW_OP_HIGH_HALF, &x))
        return x == whole;
    return sw_match_unary(fold, high, SW_OP_TRUNCATE, &shifted) &&
           sw_match_shift(fold, shifted, SW_OP_LSHR, &x, &amount) && x == whole && amount == fold->width / 2;
}

sw_value sw_fold_join(const sw_folding *fold)
{
    sw_value x;
    uint64_t amount;
    if (sw_by_constant(fold, 0))
        return sw_make(fold, SW_OP_ZERO_EXTEND, fold->a, 0, 0);
    if (sw_match_shift(fold, fold->b, SW_OP_ASHR, &x, &amount) && x == fold->a &&
        amount == fold->width / 2 - 1)
        return sw_make(fold, SW_OP_SIGN_EXTEND, fold->a, 0, 0);
    if (sw_match_unary(fold, fold->a, SW_OP_TRUNCATE, &x) && sw_type_of(fold->function, x) == fold->type &&
        is_high_half(fold, fold->b, x))
        return x;
    return 0;
}

sw_value sw_fold_bitcast(const sw_folding *fold)
{
    sw_value x;
    if (sw_type_of(fold->function, fold->a) == fold->type)
        return fold->a;
    if (!sw_match_unary(fold, fold->a, SW_OP_BITCAST, &x))
        return 0;
    sw_type from = sw_type_of(fold->function, x);
    bool changes_space = from != fold->type && sw_is_pointer(from) && sw_is_pointer(fold->type);
    return changes_space ? 0 : sw_convert(fold->builder, SW_OP_BITCAST, fold->type, x);
}
