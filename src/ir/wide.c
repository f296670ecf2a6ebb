/* wide.c - double-width integer arithmetic on pairs of values.
 *
 * Division follows Rodeheffer, "Software Integer Division" (2008); the rest is schoolbook. */
#include "ir/wide.h"

static sw_type half_type(const sw_builder *builder, sw_wide a)
{
    return sw_type_of(builder->function, a.low);
}

static unsigned half_bits(const sw_builder *builder, sw_wide a)
{
    return sw_type_bits(half_type(builder, a));
}

/* A constant as wide as `like`. */
static sw_wide constant_like(sw_builder *builder, sw_wide like, uint64_t low, uint64_t high)
{
    sw_type half = half_type(builder, like);
    return (sw_wide){sw_constant(builder->function, half, low), sw_constant(builder->function, half, high)};
}

/* All ones for a negative value, and otherwise zero. */
static sw_value sign_mask(sw_builder *builder, sw_value a)
{
    return sw_binary_with(builder, SW_OP_ASHR, a, sw_type_bits(sw_type_of(builder->function, a)) - 1);
}

sw_wide sw_wide_split(sw_builder *builder, sw_value whole)
{
    sw_value high = sw_unary(builder, SW_OP_HIGH_HALF, whole);
    return (sw_wide){sw_convert(builder, SW_OP_TRUNCATE, sw_type_of(builder->function, high), whole), high};
}

sw_value sw_wide_join(sw_builder *builder, sw_wide a)
{
    return sw_binary(builder, SW_OP_JOIN, a.low, a.high);
}

sw_wide sw_wide_extend(sw_builder *builder, sw_op extension, sw_value low)
{
    if (extension == SW_OP_SIGN_EXTEND)
        return (sw_wide){low, sign_mask(builder, low)};
    return (sw_wide){low, sw_constant(builder->function, sw_type_of(builder->function, low), 0)};
}

sw_wide sw_wide_select(sw_builder *builder, sw_value condition, sw_wide if_true, sw_wide if_false)
{
    sw_value low = sw_select(builder, condition, if_true.low, if_false.low);
    return (sw_wide){low, sw_select(builder, condition, if_true.high, if_false.high)};
}

/* The basic operations */

static sw_wide on_each_half(sw_builder *builder, sw_op op, sw_wide a, sw_wide b)
{
    sw_value low = sw_binary(builder, op, a.low, b.low);
    return (sw_wide){low, sw_binary(builder, op, a.high, b.high)};
}

static sw_wide add_or_subtract(sw_builder *builder, sw_op op, sw_wide a, sw_wide b)
{
    sw_wide result = on_each_half(builder, op, a, b);
    sw_value carry =
        sw_compare(builder, SW_OP_UCOMPARE, SW_LESS, op == SW_OP_ADD ? result.low : a.low, b.low);
    carry = sw_convert(builder, SW_OP_ZERO_EXTEND, half_type(builder, a), carry);
    return (sw_wide){result.low, sw_binary(builder, op, result.high, carry)};
}

static sw_wide whole_product(sw_builder *builder, sw_value a, sw_value b)
{
    if (sw_type_of(builder->function, a) == SW_TYPE_I32)
        return sw_wide_split(builder, sw_binary(builder, SW_OP_UMUL_WIDE, a, b));
    sw_value low = sw_binary(builder, SW_OP_MUL, a, b);
    return (sw_wide){low, sw_binary(builder, SW_OP_UMUL_HIGH, a, b)};
}

static sw_wide multiply(sw_builder *builder, sw_wide a, sw_wide b)
{
    sw_wide product = whole_product(builder, a.low, b.low);
    product.high = sw_binary(builder, SW_OP_ADD, product.high, sw_binary(builder, SW_OP_MUL, a.low, b.high));
    product.high = sw_binary(builder, SW_OP_ADD, product.high, sw_binary(builder, SW_OP_MUL, a.high, b.low));
    return product;
}

/* Shifts one half, by the amount modulo its width. */
static sw_value shift_half(sw_builder *builder, sw_op op, sw_value a, sw_value amount)
{
    unsigned bits = sw_type_bits(sw_type_of(builder->function, a));
    return sw_binary(builder, op, a,
                     bits < 32 ? sw_binary_with(builder, SW_OP_AND, amount, bits - 1) : amount);
}

static sw_value crosses_a_half(sw_builder *builder, sw_value amount, unsigned bits)
{
    sw_value bit = sw_binary_with(builder, SW_OP_AND, amount, bits);
    return sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, bit, 0);
}

/* The high half of a shift to the left, by the amount modulo a half's width. */
static sw_value funnel_left(sw_builder *builder, sw_wide a, sw_value amount)
{
    uint64_t known, bits = half_bits(builder, a);
    if (sw_is_constant(builder->function, amount, &known)) {
        sw_value rest = sw_constant(builder->function, SW_TYPE_I32, bits - known % bits);
        return known % bits == 0 ? a.high : sw_ternary(builder, SW_OP_FUNNEL_RIGHT, a.high, a.low, rest);
    }
    sw_value halved = sw_binary_with(builder, SW_OP_LSHR, a.low, 1);
    sw_value carried = shift_half(builder, SW_OP_LSHR, halved, sw_not(builder, amount));
    return sw_binary(builder, SW_OP_OR, shift_half(builder, SW_OP_SHL, a.high, amount), carried);
}

sw_wide sw_wide_shift(sw_builder *builder, sw_op op, sw_wide a, sw_value amount)
{
    sw_value far = crosses_a_half(builder, amount, half_bits(builder, a));
    sw_value fill = op == SW_OP_ASHR ? sign_mask(builder, a.high) : constant_like(builder, a, 0, 0).low;
    if (op == SW_OP_SHL) {
        sw_value low = shift_half(builder, op, a.low, amount);
        sw_value high = funnel_left(builder, a, amount);
        return sw_wide_select(builder, far, (sw_wide){fill, low}, (sw_wide){low, high});
    }
    sw_value low = sw_ternary(builder, SW_OP_FUNNEL_RIGHT, a.high, a.low, amount);
    sw_value high = shift_half(builder, op, a.high, amount);
    return sw_wide_select(builder, far, (sw_wide){high, fill}, (sw_wide){low, high});
}

sw_wide sw_wide_funnel_right(sw_builder *builder, sw_wide high, sw_wide low, sw_value amount)
{
    sw_value far = crosses_a_half(builder, amount, half_bits(builder, low));
    sw_wide bottom = sw_wide_select(builder, far, (sw_wide){low.high, high.low}, low);
    sw_value top = sw_select(builder, far, high.high, high.low);
    sw_value result = sw_ternary(builder, SW_OP_FUNNEL_RIGHT, bottom.high, bottom.low, amount);
    return (sw_wide){result, sw_ternary(builder, SW_OP_FUNNEL_RIGHT, top, bottom.high, amount)};
}

sw_value sw_wide_compare(sw_builder *builder, sw_op op, unsigned relation, sw_wide a, sw_wide b)
{
    sw_value by_low = sw_compare(builder, SW_OP_UCOMPARE, relation, a.low, b.low);
    if (relation == SW_EQUAL || relation == SW_NOT_EQUAL) {
        sw_value by_high = sw_compare(builder, SW_OP_UCOMPARE, relation, a.high, b.high);
        return sw_binary(builder, relation == SW_EQUAL ? SW_OP_AND : SW_OP_OR, by_low, by_high);
    }
    sw_value tied = sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, a.high, b.high);
    return sw_select(builder, tied, by_low, sw_compare(builder, op, relation, a.high, b.high));
}

/* Steps of the other operations. A target may have a carry flag or a long shift, so these keep to the whole
 * type while there is one, and leave the choice to the target. */

static bool has_whole_type(const sw_builder *builder, sw_wide a)
{
    return half_type(builder, a) != SW_TYPE_I64;
}

static sw_wide carrying_step(sw_builder *builder, sw_op op, sw_wide a, sw_wide b)
{
    if (!has_whole_type(builder, a))
        return add_or_subtract(builder, op, a, b);
    sw_value left = sw_wide_join(builder, a), right = sw_wide_join(builder, b);
    return sw_wide_split(builder, sw_binary(builder, op, left, right));
}

static sw_wide add(sw_builder *builder, sw_wide a, sw_wide b)
{
    return carrying_step(builder, SW_OP_ADD, a, b);
}

static sw_wide add_half(sw_builder *builder, sw_wide a, sw_value b)
{
    return add(builder, a, sw_wide_extend(builder, SW_OP_ZERO_EXTEND, b));
}

static sw_wide subtract(sw_builder *builder, sw_wide a, sw_wide b)
{
    return carrying_step(builder, SW_OP_SUB, a, b);
}

static sw_value is_less(sw_builder *builder, sw_op op, sw_wide a, sw_wide b)
{
    if (!has_whole_type(builder, a))
        return sw_wide_compare(builder, op, SW_LESS, a, b);
    sw_value left = sw_wide_join(builder, a), right = sw_wide_join(builder, b);
    return sw_compare(builder, op, SW_LESS, left, right);
}

static sw_wide shift_left(sw_builder *builder, sw_wide a, sw_value amount)
{
    if (!has_whole_type(builder, a))
        return sw_wide_shift(builder, SW_OP_SHL, a, amount);
    return sw_wide_split(builder, sw_binary(builder, SW_OP_SHL, sw_wide_join(builder, a), amount));
}

/* `sign` is a half that is all ones or zero. */
static sw_wide negate_if(sw_builder *builder, sw_value sign, sw_wide a)
{
    sw_wide mask = {sign, sign};
    return subtract(builder, on_each_half(builder, SW_OP_XOR, a, mask), mask);
}

static sw_wide magnitude(sw_builder *builder, sw_wide a)
{
    return negate_if(builder, sign_mask(builder, a.high), a);
}

/* High products and saturation */

/* No sum here can overflow: a product of halves has room for two more halves. */
static sw_wide unsigned_high_product(sw_builder *builder, sw_wide a, sw_wide b)
{
    sw_value lowest = sw_binary(builder, SW_OP_UMUL_HIGH, a.low, b.low);
    sw_wide first = add_half(builder, whole_product(builder, a.high, b.low), lowest);
    sw_wide second = add_half(builder, whole_product(builder, a.low, b.high), first.low);
    sw_wide top = add_half(builder, whole_product(builder, a.high, b.high), first.high);
    return add_half(builder, top, second.high);
}

static sw_wide signed_high_product(sw_builder *builder, sw_wide a, sw_wide b)
{
    sw_wide product = unsigned_high_product(builder, a, b);
    sw_value a_sign = sign_mask(builder, a.high), b_sign = sign_mask(builder, b.high);
    product = subtract(builder, product, on_each_half(builder, SW_OP_AND, b, (sw_wide){a_sign, a_sign}));
    return subtract(builder, product, on_each_half(builder, SW_OP_AND, a, (sw_wide){b_sign, b_sign}));
}

static sw_wide saturate_unsigned(sw_builder *builder, sw_op op, sw_wide a, sw_wide b)
{
    sw_wide result = carrying_step(builder, op, a, b);
    sw_value wrapped = is_less(builder, SW_OP_UCOMPARE, op == SW_OP_ADD ? result : a, b);
    uint64_t limit = op == SW_OP_ADD ? UINT64_MAX : 0;
    return sw_wide_select(builder, wrapped, constant_like(builder, a, limit, limit), result);
}

/* It has overflowed when the result's sign is not that of `a`, though the sign of `b` says it must be. */
static sw_wide saturate_signed(sw_builder *builder, sw_op op, sw_wide a, sw_wide b)
{
    sw_wide result = carrying_step(builder, op, a, b);
    sw_value changed = sw_binary(builder, SW_OP_XOR, a.high, result.high);
    sw_value at_risk = sw_binary(builder, SW_OP_XOR, op == SW_OP_ADD ? result.high : a.high, b.high);
    sw_value both = sw_binary(builder, SW_OP_AND, changed, at_risk);
    sw_value wrapped = sw_compare_with(builder, SW_OP_SCOMPARE, SW_LESS, both, 0);
    sw_value sign = sign_mask(builder, result.high);
    sw_value top = sw_binary_with(builder, SW_OP_XOR, sign, ~sw_low_mask(half_bits(builder, a) - 1));
    return sw_wide_select(builder, wrapped, (sw_wide){sign, top}, result);
}

/* Floats */

static sw_value scale(sw_builder *builder, sw_value a, int exponent)
{
    return sw_binary_with(builder, SW_OP_FLDEXP, a, (uint64_t)exponent);
}

/* It rounds only once if the type can hold each half. */
static sw_value sum_of_halves(sw_builder *builder, sw_op op, sw_type type, sw_wide a)
{
    sw_value high = scale(builder, sw_convert(builder, op, type, a.high), (int)half_bits(builder, a));
    return sw_binary(builder, SW_OP_FADD, high, sw_convert(builder, SW_OP_UNSIGNED_TO_FLOAT, type, a.low));
}

/* Converts the leading half's worth of bits, the last of which stands for all that follow. */
static sw_value convert_leading_bits(sw_builder *builder, sw_type type, sw_wide a)
{
    sw_value zeros = sw_unary(builder, SW_OP_LEADING_ZEROS, a.high);
    zeros = sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, zeros);
    sw_wide normal = shift_left(builder, a, zeros);
    sw_value sticky = sw_binary_with(builder, SW_OP_UMIN, normal.low, 1);
    sw_value leading = sw_binary(builder, SW_OP_OR, normal.high, sticky);
    sw_value rounded = sw_convert(builder, SW_OP_UNSIGNED_TO_FLOAT, type, leading);
    sw_value width = sw_constant(builder->function, SW_TYPE_I32, half_bits(builder, a));
    return sw_binary(builder, SW_OP_FLDEXP, rounded, sw_binary(builder, SW_OP_SUB, width, zeros));
}

static sw_value to_f32_or_f64(sw_builder *builder, sw_op op, sw_type type, sw_wide a)
{
    if (half_bits(builder, a) < sw_type_bits(type))
        return sum_of_halves(builder, op, type, a);
    if (op == SW_OP_UNSIGNED_TO_FLOAT)
        return convert_leading_bits(builder, type, a);
    sw_value size = convert_leading_bits(builder, type, magnitude(builder, a));
    sw_value negative = sw_compare_with(builder, SW_OP_SCOMPARE, SW_LESS, a.high, 0);
    return sw_select(builder, negative, sw_unary(builder, SW_OP_FNEG, size), size);
}

sw_value sw_wide_to_float(sw_builder *builder, sw_op op, sw_type type, sw_wide a)
{
    uint16_t permissions = builder->permissions;
    builder->permissions = 0;
    /* An integer that f32 must round is infinite as an f16 anyway. */
    sw_value result = to_f32_or_f64(builder, op, type == SW_TYPE_F16 ? SW_TYPE_F32 : type, a);
    result = sw_convert(builder, SW_OP_FCONVERT, type, result);
    builder->permissions = permissions;
    return result;
}

/* Every step is exact: the low part is some of the bits of `a`. */
static sw_wide unsigned_from_float(sw_builder *builder, sw_type half, sw_value a)
{
    sw_type type = sw_type_of(builder->function, a);
    int bits = (int)sw_type_bits(half);
    sw_value high = sw_unary(builder, SW_OP_FTRUNC, scale(builder, a, -bits));
    uint64_t sign = UINT64_C(1) << (sw_type_bits(type) - 1);
    sw_value weight = sw_constant(builder->function, type, sign | sw_power_of_two_bits(type, bits));
    sw_value low = sw_ternary(builder, SW_OP_FMA, high, weight, a);
    low = sw_convert(builder, SW_OP_FLOAT_TO_UNSIGNED, half, low);
    return (sw_wide){low, sw_convert(builder, SW_OP_FLOAT_TO_UNSIGNED, half, high)};
}

static sw_wide signed_from_float(sw_builder *builder, sw_type half, sw_value a)
{
    sw_type integer = sw_integer_type(sw_type_bits(sw_type_of(builder->function, a)));
    sw_value top = sw_convert(builder, SW_OP_BITCAST, integer, a);
    if (integer == SW_TYPE_I64)
        top = sw_unary(builder, SW_OP_HIGH_HALF, top);
    sw_value sign = sw_resize(builder, SW_OP_SIGN_EXTEND, half, sign_mask(builder, top));
    return negate_if(builder, sign, unsigned_from_float(builder, half, sw_unary(builder, SW_OP_FABS, a)));
}

sw_wide sw_wide_from_float(sw_builder *builder, sw_op op, sw_type half, sw_value a)
{
    bool is_signed = op == SW_OP_FLOAT_TO_SIGNED;
    if (sw_type_of(builder->function, a) == SW_TYPE_F16) {
        a = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, a);
        if (sw_type_bits(half) >= 32)
            return sw_wide_extend(builder, is_signed ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND,
                                  sw_convert(builder, op, half, a));
    }
    uint16_t permissions = builder->permissions;
    builder->permissions = 0;
    sw_wide result = is_signed ? signed_from_float(builder, half, a) : unsigned_from_float(builder, half, a);
    builder->permissions = permissions;
    return result;
}

/* Division */

/* The first estimate is lowered by more than all its roundings can add, which leaves it this many good bits.
 */
enum { ESTIMATE_MARGIN_BITS = 20, ESTIMATE_GOOD_BITS = 19 };

/* 2^width / divisor, from below and short by less than 2. Each of Newton's steps doubles the good bits. */
static sw_wide reciprocal(sw_builder *builder, sw_wide divisor)
{
    unsigned width = 2 * half_bits(builder, divisor);
    sw_type type = width > 64 ? SW_TYPE_F64 : SW_TYPE_F32;
    unsigned precision = type == SW_TYPE_F64 ? 53 : 24;
    uint64_t nearly_all =
        sw_power_of_two_bits(type, (int)width) - (UINT64_C(1) << (precision - ESTIMATE_MARGIN_BITS));
    sw_value estimate = sum_of_halves(builder, SW_OP_UNSIGNED_TO_FLOAT, type, divisor);
    estimate = sw_unary(builder, SW_OP_NATIVE_RECIPROCAL, estimate);
    estimate = sw_binary_with(builder, SW_OP_FMUL, estimate, nearly_all);

    sw_wide inverse = unsigned_from_float(builder, half_type(builder, divisor), estimate);
    sw_wide negated = subtract(builder, constant_like(builder, divisor, 0, 0), divisor);
    for (unsigned good = ESTIMATE_GOOD_BITS; good < width; good *= 2) {
        sw_wide shortfall = multiply(builder, negated, inverse);
        inverse = add(builder, inverse, unsigned_high_product(builder, inverse, shortfall));
    }
    return inverse;
}

static sw_wide divide_unsigned(sw_builder *builder, bool wants_remainder, sw_wide a, sw_wide b)
{
    sw_wide quotient = unsigned_high_product(builder, a, reciprocal(builder, b));
    sw_wide remainder = subtract(builder, a, multiply(builder, quotient, b));
    sw_value zero = constant_like(builder, a, 0, 0).low, one = constant_like(builder, a, 1, 0).low;
    sw_value missing = zero; /* the quotient is short by at most 2 */
    for (unsigned i = 0; i < 2; i++) {
        sw_value done = is_less(builder, SW_OP_UCOMPARE, remainder, b);
        remainder = sw_wide_select(builder, done, remainder, subtract(builder, remainder, b));
        missing = sw_binary(builder, SW_OP_ADD, missing, sw_select(builder, done, zero, one));
    }
    return wants_remainder ? remainder : add_half(builder, quotient, missing);
}

static sw_wide divide_signed(sw_builder *builder, bool wants_remainder, sw_wide a, sw_wide b)
{
    sw_wide a_size = magnitude(builder, a), b_size = magnitude(builder, b);
    sw_wide size = divide_unsigned(builder, wants_remainder, a_size, b_size);
    sw_value signs = wants_remainder ? a.high : sw_binary(builder, SW_OP_XOR, a.high, b.high);
    return negate_if(builder, sign_mask(builder, signs), size);
}

/* Choosing by operation */

/* The zeros of the half that is met first, and of the other one too if that was all of it. */
static sw_wide count_zeros(sw_builder *builder, sw_op op, sw_value first, sw_value second)
{
    sw_value zero = sw_constant(builder->function, sw_type_of(builder->function, first), 0);
    sw_value goes_on = sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, first, zero);
    sw_value more = sw_select(builder, goes_on, sw_unary(builder, op, second), zero);
    return (sw_wide){sw_binary(builder, SW_OP_ADD, sw_unary(builder, op, first), more), zero};
}

sw_wide sw_wide_unary(sw_builder *builder, sw_op op, sw_wide a)
{
    switch (op) {
    case SW_OP_ABS: return magnitude(builder, a);
    case SW_OP_LEADING_ZEROS: return count_zeros(builder, op, a.high, a.low);
    case SW_OP_TRAILING_ZEROS: return count_zeros(builder, op, a.low, a.high);
    default: break;
    }
    if (op == SW_OP_BYTE_SWAP && half_bits(builder, a) == 8)
        return (sw_wide){a.high, a.low};
    sw_value low = sw_unary(builder, op, a.low), high = sw_unary(builder, op, a.high);
    if (op == SW_OP_BIT_COUNT)
        return sw_wide_extend(builder, SW_OP_ZERO_EXTEND, sw_binary(builder, SW_OP_ADD, low, high));
    SW_ASSERT(sw_context_of(builder->function), op == SW_OP_BIT_REVERSE || op == SW_OP_BYTE_SWAP);
    return (sw_wide){high, low};
}

sw_wide sw_wide_binary(sw_builder *builder, sw_op op, sw_wide a, sw_wide b)
{
    switch (op) {
    case SW_OP_ADD:
    case SW_OP_SUB: return add_or_subtract(builder, op, a, b);
    case SW_OP_MUL: return multiply(builder, a, b);
    case SW_OP_UMUL_HIGH: return unsigned_high_product(builder, a, b);
    case SW_OP_SMUL_HIGH: return signed_high_product(builder, a, b);
    case SW_OP_UDIV:
    case SW_OP_UREM: return divide_unsigned(builder, op == SW_OP_UREM, a, b);
    case SW_OP_SDIV:
    case SW_OP_SREM: return divide_signed(builder, op == SW_OP_SREM, a, b);
    case SW_OP_UMIN: return sw_wide_select(builder, is_less(builder, SW_OP_UCOMPARE, a, b), a, b);
    case SW_OP_UMAX: return sw_wide_select(builder, is_less(builder, SW_OP_UCOMPARE, a, b), b, a);
    case SW_OP_SMIN: return sw_wide_select(builder, is_less(builder, SW_OP_SCOMPARE, a, b), a, b);
    case SW_OP_SMAX: return sw_wide_select(builder, is_less(builder, SW_OP_SCOMPARE, a, b), b, a);
    case SW_OP_UADD_SATURATE: return saturate_unsigned(builder, SW_OP_ADD, a, b);
    case SW_OP_USUB_SATURATE: return saturate_unsigned(builder, SW_OP_SUB, a, b);
    case SW_OP_SADD_SATURATE: return saturate_signed(builder, SW_OP_ADD, a, b);
    case SW_OP_SSUB_SATURATE: return saturate_signed(builder, SW_OP_SUB, a, b);
    default: break;
    }
    SW_ASSERT(sw_context_of(builder->function), op == SW_OP_AND || op == SW_OP_OR || op == SW_OP_XOR);
    return on_each_half(builder, op, a, b);
}
