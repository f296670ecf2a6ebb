/* divide.c - quotients and remainders of i32 and i64.
 *
 * Constants follow Granlund and Montgomery, "Division by Invariant Integers using Multiplication" (1994), and
 * variables Rodeheffer, "Software Integer Division" (2008). A quotient and its remainder are made from the
 * same steps, so numbering shares them, and the steps that need only the divisor can leave a loop. */
#include "ir/known.h"
#include "ir/wide.h"
#include "passes/lower/expand.h"

typedef struct division {
    sw_value dividend, divisor;
    sw_type type;
    unsigned width;
    unsigned bits; /* the dividend is below 2^bits; if it is negative, its size is at most that */
    bool is_signed, wants_remainder;
} division;

static sw_value negate(sw_builder *builder, sw_value a)
{
    return sw_binary(builder, SW_OP_SUB, sw_constant(builder->function, sw_type_of(builder->function, a), 0),
                     a);
}

static sw_value remainder_of(sw_builder *builder, const division *job, sw_value quotient)
{
    return sw_binary(builder, SW_OP_SUB, job->dividend,
                     sw_binary(builder, SW_OP_MUL, quotient, job->divisor));
}

static sw_value answer(sw_builder *builder, const division *job, sw_value quotient)
{
    return job->wants_remainder ? remainder_of(builder, job, quotient) : quotient;
}

/* By a constant */

typedef struct magic {
    uint64_t multiplier; /* 2^shift / divisor, rounded up */
    unsigned shift;
    bool overflows; /* the multiplier has one more bit, above the width */
} magic;

/* The smallest one whose excess cannot add up to a whole step in 2^bits. The divisor is no power of two, and
 * its top bit is clear. */
static magic find_magic(uint64_t divisor, unsigned bits, unsigned width)
{
    uint64_t quotient = 0, remainder = 1;
    for (unsigned shift = 1;; shift++) {
        bool overflows = quotient >> (width - 1) & 1, fits = 2 * remainder >= divisor;
        quotient = 2 * quotient + fits;
        remainder = 2 * remainder - (fits ? divisor : 0);
        if (shift >= bits && sw_bit_length(divisor - remainder - 1) <= shift - bits)
            return (magic){(quotient + 1) & sw_low_mask(width), shift, overflows};
    }
}

/* dividend * multiplier >> shift, with no bits lost in between. */
static sw_value apply_magic(sw_builder *builder, const division *job, magic by)
{
    sw_value a = job->dividend;
    sw_op shift_right = job->is_signed ? SW_OP_ASHR : SW_OP_LSHR;
    if (sw_bit_length(by.multiplier) + job->bits + job->is_signed <= job->width && by.shift < job->width)
        return sw_binary_with(builder, shift_right, sw_binary_with(builder, SW_OP_MUL, a, by.multiplier),
                              by.shift);
    if (by.shift < job->width)
        by = (magic){.multiplier = by.multiplier << (job->width - by.shift), .shift = job->width};
    sw_value high =
        sw_binary_with(builder, job->is_signed ? SW_OP_SMUL_HIGH : SW_OP_UMUL_HIGH, a, by.multiplier);
    if (job->is_signed && by.multiplier >> (job->width - 1)) /* it was read as negative */
        high = sw_binary(builder, SW_OP_ADD, high, a);
    return sw_binary_with(builder, shift_right, high, by.shift - job->width);
}

static sw_value unsigned_quotient_by(sw_builder *builder, division job, uint64_t divisor)
{
    sw_value a = job.dividend;
    if (sw_is_power_of_two(divisor))
        return sw_binary_with(builder, SW_OP_LSHR, a, sw_trailing_zeros(divisor));
    if (sw_bit_length(divisor) >= job.bits) {
        sw_value fits = sw_compare_with(builder, SW_OP_UCOMPARE, SW_GREATER_OR_EQUAL, a, divisor);
        return sw_convert(builder, SW_OP_ZERO_EXTEND, job.type, fits);
    }
    magic by = find_magic(divisor, job.bits, job.width);
    if (!by.overflows)
        return apply_magic(builder, &job, by);
    unsigned twos = sw_trailing_zeros(divisor);
    if (twos > 0) {
        job.dividend = sw_binary_with(builder, SW_OP_LSHR, a, twos);
        job.bits -= twos;
        return apply_magic(builder, &job, find_magic(divisor >> twos, job.bits, job.width));
    }
    /* The multiplier's top bit adds the dividend. Halving first keeps that sum within the width. */
    sw_value high = sw_binary_with(builder, SW_OP_UMUL_HIGH, a, by.multiplier);
    sw_value half_gap = sw_binary_with(builder, SW_OP_LSHR, sw_binary(builder, SW_OP_SUB, a, high), 1);
    sw_value mean = sw_binary(builder, SW_OP_ADD, half_gap, high);
    return sw_binary_with(builder, SW_OP_LSHR, mean, by.shift - job.width - 1);
}

/* Shifts round downwards, so a negative dividend needs a push towards zero. */
static sw_value signed_quotient_by(sw_builder *builder, const division *job, uint64_t size)
{
    sw_value a = job->dividend;
    if (size == 1)
        return a;
    if (sw_is_power_of_two(size)) {
        unsigned twos = sw_trailing_zeros(size);
        sw_value signs = sw_binary_with(builder, SW_OP_ASHR, a, twos == 1 ? 0 : job->width - 1);
        sw_value push = sw_binary_with(builder, SW_OP_LSHR, signs, job->width - twos);
        return sw_binary_with(builder, SW_OP_ASHR, sw_binary(builder, SW_OP_ADD, a, push), twos);
    }
    sw_value floor = apply_magic(builder, job, find_magic(size, job->bits, job->width));
    return sw_binary(builder, SW_OP_ADD, floor, sw_binary_with(builder, SW_OP_LSHR, a, job->width - 1));
}

static sw_value divide_by_constant(sw_builder *builder, const division *job, uint64_t divisor)
{
    if (divisor == 0)
        return job->dividend;
    if (!job->is_signed && job->wants_remainder && sw_is_power_of_two(divisor))
        return sw_binary_with(builder, SW_OP_AND, job->dividend, divisor - 1);
    if (!job->is_signed)
        return answer(builder, job, unsigned_quotient_by(builder, *job, divisor));
    bool negative = divisor >> (job->width - 1);
    sw_value quotient =
        signed_quotient_by(builder, job, (negative ? 0 - divisor : divisor) & sw_low_mask(job->width));
    return answer(builder, job, negative ? negate(builder, quotient) : quotient);
}

/* By a variable, in i32 */

enum { TINY_DIVIDEND_BITS = 20, SMALL_DIVIDEND_BITS = 24 };

static sw_value to_f32(sw_builder *builder, const division *job, sw_value a)
{
    return sw_convert(builder, job->is_signed ? SW_OP_SIGNED_TO_FLOAT : SW_OP_UNSIGNED_TO_FLOAT, SW_TYPE_F32,
                      a);
}

static sw_value divisor_reciprocal(sw_builder *builder, const division *job)
{
    return sw_unary(builder, SW_OP_NATIVE_RECIPROCAL, to_f32(builder, job, job->divisor));
}

/* The roundings come to 2 parts in 2^23, so a reciprocal that is 3 parts too large never falls short. And 5
 * parts of a tiny dividend are less than 1, so it never reaches the next quotient. */
static sw_value tiny_quotient(sw_builder *builder, const division *job)
{
    uint64_t just_over_one = sw_power_of_two_bits(SW_TYPE_F32, 0) + 3;
    sw_value inverse = sw_binary_with(builder, SW_OP_FMUL, divisor_reciprocal(builder, job), just_over_one);
    sw_value quotient = sw_binary(builder, SW_OP_FMUL, to_f32(builder, job, job->dividend), inverse);
    return sw_convert(builder, SW_OP_FLOAT_TO_SIGNED, SW_TYPE_I32, quotient);
}

/* The estimate is within 3 / divisor, and exact for 1 and 2, so it is at most 1 out on either side. */
static sw_value small_quotient(sw_builder *builder, const division *job)
{
    sw_value a = to_f32(builder, job, job->dividend), b = to_f32(builder, job, job->divisor);
    sw_value estimate = sw_binary(builder, SW_OP_FMUL, a, divisor_reciprocal(builder, job));
    estimate = sw_unary(builder, SW_OP_FTRUNC, estimate);
    sw_value left = sw_subtract_product(builder, a, estimate, b);
    sw_value quotient = sw_convert(builder, SW_OP_FLOAT_TO_UNSIGNED, SW_TYPE_I32, estimate);
    sw_value under = sw_compare(builder, SW_OP_FCOMPARE, SW_GREATER_OR_EQUAL, left, b);
    quotient =
        sw_binary(builder, SW_OP_ADD, quotient, sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, under));
    sw_value over =
        sw_binary_with(builder, SW_OP_ASHR, sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I32, left), 31);
    return sw_binary(builder, SW_OP_ADD, quotient, over);
}

/* 2^32 / divisor, from below and short by less than 2: a low estimate, and one of Newton's steps. */
static sw_value integer_reciprocal(sw_builder *builder, const division *job)
{
    uint64_t nearly_all = sw_power_of_two_bits(SW_TYPE_F32, 32) - 16;
    sw_value estimate = sw_binary_with(builder, SW_OP_FMUL, divisor_reciprocal(builder, job), nearly_all);
    estimate = sw_convert(builder, SW_OP_FLOAT_TO_UNSIGNED, SW_TYPE_I32, estimate);
    sw_value shortfall = sw_binary(builder, SW_OP_MUL, negate(builder, job->divisor), estimate);
    return sw_binary(builder, SW_OP_ADD, estimate, sw_binary(builder, SW_OP_UMUL_HIGH, estimate, shortfall));
}

static sw_value divide_unsigned(sw_builder *builder, const division *job)
{
    if (job->bits <= SMALL_DIVIDEND_BITS)
        return answer(builder, job, small_quotient(builder, job));
    if (sw_target_of(builder)->divides_words)
        return sw_binary(builder, job->wants_remainder ? SW_OP_UREM : SW_OP_UDIV, job->dividend,
                         job->divisor);
    sw_value quotient = sw_binary(builder, SW_OP_UMUL_HIGH, job->dividend, integer_reciprocal(builder, job));
    sw_value remainder = remainder_of(builder, job, quotient);
    for (unsigned i = 0; i < 2; i++) { /* the quotient is short by at most 2 */
        sw_value fits = sw_compare(builder, SW_OP_UCOMPARE, SW_GREATER_OR_EQUAL, remainder, job->divisor);
        quotient = sw_binary(builder, SW_OP_ADD, quotient,
                             sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, fits));
        /* Where the divisor does not fit, the difference wraps round to something larger. */
        remainder =
            sw_binary(builder, SW_OP_UMIN, remainder, sw_binary(builder, SW_OP_SUB, remainder, job->divisor));
    }
    return job->wants_remainder ? remainder : quotient;
}

static sw_value with_sign(sw_builder *builder, const division *job, sw_value size)
{
    sw_value sign =
        job->wants_remainder ? job->dividend : sw_binary(builder, SW_OP_XOR, job->dividend, job->divisor);
    sign = sw_binary_with(builder, SW_OP_ASHR, sign, job->width - 1);
    sign = sw_convert(builder, SW_OP_SIGN_EXTEND, sw_type_of(builder->function, size), sign);
    return sw_binary(builder, SW_OP_SUB, sw_binary(builder, SW_OP_XOR, size, sign), sign);
}

/* The result has the type `type`, which has room for 2^31 if it is i64. */
static sw_value divide_signed(sw_builder *builder, const division *job, sw_type type)
{
    division sizes = *job;
    sizes.dividend = sw_unary(builder, SW_OP_ABS, job->dividend);
    sizes.divisor = sw_unary(builder, SW_OP_ABS, job->divisor);
    sizes.is_signed = false;
    sizes.bits++;
    sw_value size = sw_convert(builder, SW_OP_ZERO_EXTEND, type, divide_unsigned(builder, &sizes));
    return with_sign(builder, job, size);
}

static sw_value divide_words(sw_builder *builder, const division *job, sw_type type)
{
    uint64_t divisor;
    sw_value result;
    if (sw_is_constant(builder->function, job->divisor, &divisor))
        result = divide_by_constant(builder, job, divisor);
    else if (job->bits <= TINY_DIVIDEND_BITS)
        result = answer(builder, job, tiny_quotient(builder, job));
    else
        result = job->is_signed ? divide_signed(builder, job, type) : divide_unsigned(builder, job);
    return sw_convert(builder, job->is_signed ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND, type, result);
}

/* In i64 */

static bool fits_in_words(const sw_function *function, const division *job)
{
    uint64_t divisor;
    if (!job->is_signed)
        return job->bits < 32 || (job->bits == 32 && sw_known_unsigned_bits(function, job->divisor) <= 32);
    bool only_negates = sw_is_constant(function, job->divisor, &divisor) && divisor == UINT64_MAX;
    return job->bits < 32 && sw_known_signed_bits(function, job->divisor) <= 32 && !only_negates;
}

static sw_value divide_long(sw_builder *builder, division job)
{
    if (fits_in_words(builder->function, &job)) {
        job.dividend = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, job.dividend);
        if (!job.is_signed) /* any divisor above the dividend gives the same */
            job.divisor = sw_binary_with(builder, SW_OP_UMIN, job.divisor, UINT32_MAX);
        job.divisor = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, job.divisor);
        job.type = SW_TYPE_I32;
        job.width = 32;
        return divide_words(builder, &job, SW_TYPE_I64);
    }
    uint64_t divisor;
    if (sw_is_constant(builder->function, job.divisor, &divisor))
        return divide_by_constant(builder, &job, divisor);
    static const sw_op ops[2][2] = {{SW_OP_UDIV, SW_OP_UREM}, {SW_OP_SDIV, SW_OP_SREM}};
    sw_wide a = sw_wide_split(builder, job.dividend), b = sw_wide_split(builder, job.divisor);
    return sw_wide_join(builder, sw_wide_binary(builder, ops[job.is_signed][job.wants_remainder], a, b));
}

static division describe(const sw_function *function, const sw_inst *inst)
{
    sw_value a = sw_current(function, inst->few_args[0]), b = sw_current(function, inst->few_args[1]);
    bool is_signed = (inst->op == SW_OP_SDIV || inst->op == SW_OP_SREM) &&
                     !(sw_known_non_negative(function, a) && sw_known_non_negative(function, b));
    return (division){
        .dividend = a,
        .divisor = b,
        .type = inst->type,
        .width = sw_type_bits(inst->type),
        .bits = is_signed ? sw_known_signed_bits(function, a) - 1 : sw_known_unsigned_bits(function, a),
        .is_signed = is_signed,
        .wants_remainder = inst->op == SW_OP_UREM || inst->op == SW_OP_SREM,
    };
}

bool sw_is_long_division(const sw_function *function, const sw_inst *inst)
{
    if (inst->op < SW_OP_UDIV || inst->op > SW_OP_SREM || inst->type != SW_TYPE_I64)
        return false;
    division job = describe(function, inst);
    return sw_op_of(function, job.divisor) != SW_OP_CONSTANT && !fits_in_words(function, &job);
}

sw_value sw_bypass_long_division(sw_builder *builder, const sw_inst *inst, sw_block tail)
{
    sw_function *function = builder->function;
    division job = describe(function, inst);
    sw_op op = job.wants_remainder ? SW_OP_UREM : SW_OP_UDIV;
    sw_value a = job.is_signed ? sw_unary(builder, SW_OP_ABS, job.dividend) : job.dividend;
    sw_value b = job.is_signed ? sw_unary(builder, SW_OP_ABS, job.divisor) : job.divisor;
    sw_wide top = sw_wide_split(builder, a), bottom = sw_wide_split(builder, b);
    sw_block if_short = sw_add_block(function), if_long = sw_add_block(function);
    sw_value highs = sw_binary(builder, SW_OP_OR, top.high, bottom.high),
             size = sw_add_phi(function, tail, SW_TYPE_I64);
    sw_branch(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, highs, 0), if_short, if_long);

    builder->block = if_short;
    sw_add_arg(
        function, size,
        sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, sw_binary(builder, op, top.low, bottom.low)));
    sw_jump(builder, tail);
    builder->block = if_long;
    sw_add_arg(function, size, sw_binary(builder, op, a, b));
    sw_jump(builder, tail);
    if (!job.is_signed)
        return size;

    builder->block = tail;
    builder->before = sw_first_after_phis(function, tail);
    return with_sign(builder, &job, size);
}

sw_value sw_expand_division(sw_builder *builder, const sw_inst *inst)
{
    division job = describe(builder->function, inst);
    return job.type == SW_TYPE_I64 ? divide_long(builder, job) : divide_words(builder, &job, SW_TYPE_I32);
}
