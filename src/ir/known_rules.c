/* known_rules.c - each rule says what it can of a result, in whichever form suits it: bits, or either range.
 */
#include "ir/known_rules.h"

#include "base/arithmetic.h"

void sw_reconcile_known(sw_known *known, unsigned width)
{
    uint64_t mask = sw_low_mask(width), sign = sw_top_bit(width);
    sw_bound_unsigned(known, known->ones, ~known->zeros);
    if (known->smin >= 0 || known->smax < 0)
        sw_bound_unsigned(known, (uint64_t)known->smin & mask, (uint64_t)known->smax & mask);
    if (!((known->umin ^ known->umax) & sign))
        sw_bound_signed(known, sw_sign_extend(known->umin, width), sw_sign_extend(known->umax, width));
    uint64_t shared = ~sw_low_mask(sw_bit_length(known->umin ^ known->umax));
    known->zeros |= ~known->umin & shared;
    known->ones |= known->umin & shared;
    /* Only a no-wrap flag that cannot be true leads here. */
    if (known->umin > known->umax || known->smin > known->smax || known->zeros & known->ones)
        *known = sw_known_anything(width);
}

/* Arithmetic. Each rule is given a result about which nothing is known yet. */

/* The ends of a range of exact results hold if neither wraps. Under a no-wrap flag, each holds by itself. */
static void bound_unsigned_result(sw_known *known, uint64_t least, bool least_wraps, uint64_t most,
                                  bool most_wraps, unsigned flags)
{
    least_wraps |= least > known->umax;
    most_wraps |= most > known->umax;
    if (flags & SW_NO_UNSIGNED_WRAP || (!least_wraps && !most_wraps))
        sw_bound_unsigned(known, least_wraps ? 0 : least, most_wraps ? UINT64_MAX : most);
}

static void bound_signed_result(sw_known *known, int64_t least, bool least_wraps, int64_t most,
                                bool most_wraps, unsigned flags)
{
    least_wraps |= least < known->smin || least > known->smax;
    most_wraps |= most < known->smin || most > known->smax;
    if (flags & SW_NO_SIGNED_WRAP || (!least_wraps && !most_wraps))
        sw_bound_signed(known, least_wraps ? INT64_MIN : least, most_wraps ? INT64_MAX : most);
}

/* A bit of a sum is known where both terms' are, and the least and the greatest sum carry alike into it. */
static void add_bits(sw_known *known, const sw_known *a, uint64_t b_zeros, uint64_t b_ones, unsigned carry)
{
    uint64_t least = a->ones + b_ones + carry, greatest = ~a->zeros + ~b_zeros + carry;
    uint64_t certain = (a->zeros | a->ones) & (b_zeros | b_ones) & ~(least ^ greatest) & ~known->zeros;
    known->zeros |= ~least & certain;
    known->ones |= least & certain;
}

static void add(sw_known *known, const sw_known *a, const sw_known *b, unsigned flags)
{
    uint64_t umin = a->umin + b->umin, umax = a->umax + b->umax;
    int64_t smin, smax;
    bool low = __builtin_add_overflow(a->smin, b->smin, &smin),
         high = __builtin_add_overflow(a->smax, b->smax, &smax);
    bound_unsigned_result(known, umin, umin < a->umin, umax, umax < a->umax, flags);
    bound_signed_result(known, smin, low, smax, high, flags);
    add_bits(known, a, b->zeros, b->ones, 0);
}

static void subtract(sw_known *known, const sw_known *a, const sw_known *b, unsigned flags)
{
    int64_t smin, smax;
    bool low = __builtin_sub_overflow(a->smin, b->smax, &smin),
         high = __builtin_sub_overflow(a->smax, b->smin, &smax);
    bound_unsigned_result(known, a->umin - b->umax, a->umin < b->umax, a->umax - b->umin, a->umax < b->umin,
                          flags);
    bound_signed_result(known, smin, low, smax, high, flags);
    add_bits(known, a, b->ones, b->zeros, 1);
}

static void multiply(sw_known *known, const sw_known *a, const sw_known *b, unsigned flags)
{
    uint64_t umin, umax;
    bool low = __builtin_mul_overflow(a->umin, b->umin, &umin),
         high = __builtin_mul_overflow(a->umax, b->umax, &umax);
    bound_unsigned_result(known, umin, low, umax, high, flags);
    int64_t least = INT64_MAX, most = INT64_MIN;
    bool wraps = false;
    for (unsigned corner = 0; corner < 4; corner++) {
        int64_t product;
        wraps |=
            __builtin_mul_overflow(corner & 1 ? a->smin : a->smax, corner & 2 ? b->smin : b->smax, &product);
        least = SW_MIN(least, product);
        most = SW_MAX(most, product);
    }
    bound_signed_result(known, least, wraps, most, wraps, flags);
    if (flags & SW_NO_SIGNED_WRAP && a->smin >= 0 && b->smin >= 0)
        sw_bound_signed(known, 0, INT64_MAX);
    known->zeros |= sw_low_mask(sw_low_zeros(a) + sw_low_zeros(b));
}

static void extend(sw_known *known, const sw_known *from, bool is_signed, unsigned from_width)
{
    sw_copy_known_bits(known, from, sw_low_mask(from_width));
    if (is_signed)
        sw_bound_signed(known, from->smin, from->smax);
    else
        sw_bound_unsigned(known, from->umin, from->umax);
}

static void multiply_wide(sw_known *known, const sw_known *a, const sw_known *b, bool is_signed)
{
    sw_known factors[2] = {sw_known_anything(64), sw_known_anything(64)};
    for (unsigned i = 0; i < 2; i++) {
        extend(&factors[i], i ? b : a, is_signed, 32);
        sw_reconcile_known(&factors[i], 64);
    }
    multiply(known, &factors[0], &factors[1], 0);
}

static void add_count(sw_known *known, uint64_t most, const sw_known *b)
{
    sw_known count = sw_known_anything(32);
    sw_bound_unsigned(&count, 0, most);
    sw_reconcile_known(&count, 32);
    add(known, &count, b, 0);
}

static void truncate(sw_known *known, const sw_known *a)
{
    uint64_t mask = known->umax;
    if ((a->umin ^ a->umax) <= mask)
        sw_bound_unsigned(known, a->umin & mask, a->umax & mask);
    bound_signed_result(known, a->smin, false, a->smax, false, 0);
    sw_copy_known_bits(known, a, mask);
}

static int64_t floor_shift(int64_t number, unsigned amount)
{
    return number < 0 ? ~(~number >> amount) : number >> amount;
}

static void shift_left(sw_known *known, const sw_known *a, unsigned amount, unsigned width, unsigned flags)
{
    uint64_t mask = sw_low_mask(width);
    sw_known factor = sw_known_exactly(width, UINT64_C(1) << amount & mask);
    multiply(known, a, &factor, amount + 1 < width ? flags : 0);
    known->zeros |= a->zeros << amount;
    known->ones |= a->ones << amount & mask;
}

static void shift_right(sw_known *known, const sw_known *a, unsigned least, unsigned most, unsigned width,
                        bool is_signed)
{
    if (is_signed)
        sw_bound_signed(known, floor_shift(a->smin, a->smin < 0 ? least : most),
                        floor_shift(a->smax, a->smax < 0 ? most : least));
    else
        sw_bound_unsigned(known, a->umin >> most, a->umax >> least);
    if (least == most) {
        known->zeros |= (a->zeros & sw_low_mask(width)) >> least;
        known->ones |= a->ones >> least;
    }
}

static void shift(sw_known *known, const sw_inst *inst, const sw_known *a, const sw_known *amount)
{
    unsigned width = sw_type_bits(inst->type), largest = width == 64 ? 63 : 31;
    bool in_range = amount->umax <= largest;
    unsigned least = in_range ? (unsigned)amount->umin : 0,
             most = in_range ? (unsigned)amount->umax : largest;
    if (inst->op != SW_OP_SHL)
        shift_right(known, a, least, most, width, inst->op == SW_OP_ASHR);
    else if (least == most)
        shift_left(known, a, least, width, inst->flags);
    else
        known->zeros |= sw_low_mask(sw_low_zeros(a) + least) | ~sw_low_mask(sw_bit_length(a->umax) + most);
}

/* Nothing is known of a division that may be by zero. */
static void divide(sw_known *known, sw_op op, const sw_known *a, const sw_known *b)
{
    if (op == SW_OP_UDIV && b->umin > 0)
        sw_bound_unsigned(known, a->umin / b->umax, a->umax / b->umin);
    if (op == SW_OP_UREM && b->umin > 0)
        sw_bound_unsigned(known, 0, SW_MIN(a->umax, b->umax - 1));
    if (op == SW_OP_SDIV && b->smin > 0)
        sw_bound_signed(known, SW_MIN(a->smin / b->smin, 0), SW_MAX(a->smax / b->smin, 0));
    if (op == SW_OP_SREM && b->smin > 0)
        sw_bound_signed(known, a->smin < 0 ? 1 - b->smax : 0, b->smax - 1);
}

static void combine_bits(sw_known *known, sw_op op, const sw_known *a, const sw_known *b)
{
    if (op == SW_OP_AND) {
        known->zeros = a->zeros | b->zeros;
        known->ones = a->ones & b->ones;
        sw_bound_unsigned(known, 0, SW_MIN(a->umax, b->umax));
    } else if (op == SW_OP_OR) {
        known->zeros = a->zeros & b->zeros;
        known->ones = a->ones | b->ones;
    } else {
        known->zeros = (a->zeros & b->zeros) | (a->ones & b->ones);
        known->ones = (a->zeros & b->ones) | (a->ones & b->zeros);
    }
}

void sw_know_binary(sw_known *known, const sw_inst *inst, const sw_known *a, const sw_known *b)
{
    unsigned width = sw_type_bits(inst->type);
    switch (inst->op) {
    case SW_OP_ADD: add(known, a, b, inst->flags); break;
    case SW_OP_POINTER_ADD: add(known, a, b, 0); break;
    case SW_OP_SUB: subtract(known, a, b, inst->flags); break;
    case SW_OP_MUL: multiply(known, a, b, inst->flags); break;
    case SW_OP_UMUL_WIDE:
    case SW_OP_SMUL_WIDE: multiply_wide(known, a, b, inst->op == SW_OP_SMUL_WIDE); break;
    case SW_OP_UMUL_HIGH:
        sw_bound_unsigned(known, 0, sw_unsigned_high_product(width, a->umax, b->umax));
        break;
    case SW_OP_AND:
    case SW_OP_OR:
    case SW_OP_XOR: combine_bits(known, inst->op, a, b); break;
    case SW_OP_SHL:
    case SW_OP_LSHR:
    case SW_OP_ASHR: shift(known, inst, a, b); break;
    case SW_OP_UMIN: sw_know_either(known, a, b), known->umax = SW_MIN(a->umax, b->umax); break;
    case SW_OP_UMAX: sw_know_either(known, a, b), known->umin = SW_MAX(a->umin, b->umin); break;
    case SW_OP_SMIN: sw_know_either(known, a, b), known->smax = SW_MIN(a->smax, b->smax); break;
    case SW_OP_SMAX: sw_know_either(known, a, b), known->smin = SW_MAX(a->smin, b->smin); break;
    case SW_OP_JOIN:
        known->zeros |= (a->zeros & sw_low_mask(width / 2)) | b->zeros << width / 2;
        known->ones = a->ones | b->ones << width / 2;
        sw_bound_unsigned(known, a->umin | b->umin << width / 2, a->umax | b->umax << width / 2);
        break;
    case SW_OP_AMD_MBCNT_LO:
    case SW_OP_AMD_MBCNT_HI: add_count(known, inst->op == SW_OP_AMD_MBCNT_LO ? 32 : 31, b); break;
    default: divide(known, inst->op, a, b);
    }
}

void sw_know_unary(sw_known *known, const sw_inst *inst, const sw_known *a, unsigned from_width)
{
    unsigned width = sw_type_bits(inst->type);
    switch (inst->op) {
    case SW_OP_TRUNCATE: truncate(known, a); break;
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND: extend(known, a, inst->op == SW_OP_SIGN_EXTEND, from_width); break;
    case SW_OP_HIGH_HALF:
        shift_right(known, a, width, width, from_width, false);
        shift_right(known, a, width, width, from_width, true);
        break;
    case SW_OP_ABS:
        sw_bound_unsigned(
            known, 0, SW_MAX(a->smin < 0 ? 0 - (uint64_t)a->smin : 0, a->smax > 0 ? (uint64_t)a->smax : 0));
        break;
    default: *known = *a;
    }
}
