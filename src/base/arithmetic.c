/* arithmetic.c - floats in software: take the operands apart, work exactly, and round once. */
#include "base/arithmetic.h"

/* 128-bit integers */

typedef struct wide {
    uint64_t high, low;
} wide;

static wide wide_product(uint64_t a, uint64_t b)
{
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t first = a_high * b_low + (a_low * b_low >> 32), second = a_low * b_high + (uint32_t)first;
    return (wide){a_high * b_high + (first >> 32) + (second >> 32), a * b};
}

static wide wide_sum(wide a, wide b)
{
    return (wide){a.high + b.high + (a.low + b.low < a.low), a.low + b.low};
}

static wide wide_difference(wide a, wide b)
{
    return (wide){a.high - b.high - (a.low < b.low), a.low - b.low};
}

static bool wide_less(wide a, wide b)
{
    return a.high < b.high || (a.high == b.high && a.low < b.low);
}

/* The lowest bit of the result also says whether anything fell off, which is all that rounding needs. */
static wide shift_down_sticky(wide a, unsigned amount)
{
    if (amount >= 128)
        return (wide){0, (a.high | a.low) != 0};
    if (amount >= 64) {
        a = (wide){0, a.high | (a.low != 0)};
        amount -= 64;
    }
    if (amount == 0)
        return a;
    bool lost = (a.low & sw_low_mask(amount)) != 0;
    return (wide){a.high >> amount, a.high << (64 - amount) | a.low >> amount | lost};
}

uint64_t sw_unsigned_high_product(unsigned width, uint64_t a, uint64_t b)
{
    wide product = wide_product(a, b);
    return width == 64 ? product.high : product.high << (64 - width) | product.low >> width;
}

uint64_t sw_signed_high_product(unsigned width, uint64_t a, uint64_t b)
{
    uint64_t correction = (a & sw_top_bit(width) ? b : 0) + (b & sw_top_bit(width) ? a : 0);
    return (sw_unsigned_high_product(width, a, b) - correction) & sw_low_mask(width);
}

/* Formats */

static unsigned fraction_bits(unsigned width)
{
    return width == 16 ? 10 : width == 32 ? 23 : 52;
}

static int exponent_bias(unsigned width)
{
    return width == 16 ? 15 : width == 32 ? 127 : 1023;
}

static uint64_t magnitude_of(unsigned width, uint64_t a)
{
    return a & (sw_top_bit(width) - 1);
}

static uint64_t zero(unsigned width, bool negative)
{
    return negative ? sw_top_bit(width) : 0;
}

static uint64_t infinity(unsigned width, bool negative)
{
    return zero(width, negative) | (sw_top_bit(width) - (UINT64_C(1) << fraction_bits(width)));
}

static uint64_t quiet_nan(unsigned width)
{
    return infinity(width, false) | sw_top_bit(fraction_bits(width));
}

uint64_t sw_float_one(unsigned width)
{
    return (uint64_t)exponent_bias(width) << fraction_bits(width);
}

sw_float_kind sw_float_kind_of(unsigned width, uint64_t a)
{
    uint64_t magnitude = magnitude_of(width, a);
    if (magnitude > infinity(width, false))
        return magnitude >= quiet_nan(width) ? SW_FLOAT_QUIET_NAN : SW_FLOAT_SIGNALLING_NAN;
    if (magnitude == infinity(width, false))
        return SW_FLOAT_INFINITE;
    return magnitude >> fraction_bits(width) ? SW_FLOAT_NORMAL
           : magnitude                       ? SW_FLOAT_DENORMAL
                                             : SW_FLOAT_ZERO;
}

uint64_t sw_float_flush(unsigned width, uint64_t a)
{
    return sw_float_kind_of(width, a) == SW_FLOAT_DENORMAL ? a & sw_top_bit(width) : a;
}

static int64_t rank(unsigned width, uint64_t a)
{
    int64_t magnitude = (int64_t)magnitude_of(width, a);
    return a & sw_top_bit(width) ? -magnitude : magnitude;
}

int sw_float_order(unsigned width, uint64_t a, uint64_t b)
{
    return (rank(width, a) > rank(width, b)) - (rank(width, a) < rank(width, b));
}

/* Taking apart and rounding */

enum { DIGITS = 63 };

/* A finite number is digits * 2^exponent. Unless it is zero, `digits` is exactly DIGITS bits long. */
typedef struct parts {
    bool negative, is_nan, is_infinite, is_zero;
    int exponent;
    uint64_t digits;
} parts;

static parts take_apart(unsigned width, uint64_t a)
{
    sw_float_kind kind = sw_float_kind_of(width, a);
    unsigned fraction = fraction_bits(width);
    int biased = (int)(magnitude_of(width, a) >> fraction);
    uint64_t digits = (a & sw_low_mask(fraction)) | (uint64_t)(biased != 0) << fraction;
    unsigned shift = DIGITS - sw_bit_length(digits);
    return (parts){.negative = (a & sw_top_bit(width)) != 0,
                   .is_nan = kind >= SW_FLOAT_QUIET_NAN,
                   .is_infinite = kind == SW_FLOAT_INFINITE,
                   .is_zero = kind == SW_FLOAT_ZERO,
                   .exponent = SW_MAX(biased, 1) - exponent_bias(width) - (int)(fraction + shift),
                   .digits = digits << shift};
}

static uint64_t shift_down_rounding(uint64_t digits, unsigned amount, bool negative, sw_rounding rounding)
{
    const uint64_t half = UINT64_C(1) << 63;
    wide shifted = shift_down_sticky((wide){digits, 0}, amount);
    uint64_t kept = shifted.high, rest = shifted.low;
    switch (rounding) {
    case SW_ROUND_TO_EVEN: return kept + (rest > half || (rest == half && kept & 1));
    case SW_ROUND_TIES_AWAY: return kept + (rest >= half);
    case SW_ROUND_DOWN: return kept + (rest != 0 && negative);
    case SW_ROUND_UP: return kept + (rest != 0 && !negative);
    default: return kept;
    }
}

/* The float for digits * 2^exponent. */
static uint64_t put_together(unsigned width, bool negative, uint64_t digits, int exponent,
                             sw_rounding rounding)
{
    if (digits == 0)
        return zero(width, negative);
    int fraction = (int)fraction_bits(width), bias = exponent_bias(width);
    int leading = SW_MAX(exponent + (int)sw_bit_length(digits) - 1, 1 - bias);
    if (leading > bias) {
        bool stays_finite =
            rounding == SW_ROUND_TO_ZERO || rounding == (negative ? SW_ROUND_UP : SW_ROUND_DOWN);
        return infinity(width, negative) - stays_finite;
    }
    int excess = leading - fraction - exponent;
    digits =
        excess > 0 ? shift_down_rounding(digits, (unsigned)excess, negative, rounding) : digits << -excess;
    /* The leading digit adds one to the exponent, and a carry out of the rounding adds another. */
    return zero(width, negative) | (((uint64_t)(leading + bias - 1) << fraction) + digits);
}

static uint64_t nearest(unsigned width, bool negative, uint64_t digits, int exponent)
{
    return put_together(width, negative, digits, exponent, SW_ROUND_TO_EVEN);
}

static uint64_t nearest_to_wide(unsigned width, bool negative, wide digits, int exponent)
{
    unsigned excess = sw_bit_length(digits.high);
    return nearest(width, negative, shift_down_sticky(digits, excess).low, exponent + (int)excess);
}

/* Operations */

/* Both terms have some twenty zero bits at the bottom. So digits fall off only when one term is much the
 * smaller, and then too few cancel for that to matter. */
static uint64_t add_to_product(unsigned width, bool negative, wide product, int exponent, parts c)
{
    wide addend = wide_product(c.digits, UINT64_C(1) << DIGITS);
    int addend_exponent = c.exponent - DIGITS, common = SW_MAX(exponent, addend_exponent);
    product = shift_down_sticky(product, (unsigned)(common - exponent));
    addend = shift_down_sticky(addend, (unsigned)(common - addend_exponent));
    if (negative == c.negative)
        return nearest_to_wide(width, negative, wide_sum(product, addend), common);
    if (wide_less(product, addend))
        return nearest_to_wide(width, c.negative, wide_difference(addend, product), common);
    return nearest_to_wide(width, negative && wide_less(addend, product), wide_difference(product, addend),
                           common);
}

uint64_t sw_float_multiply_add(unsigned width, uint64_t a, uint64_t b, uint64_t c)
{
    parts x = take_apart(width, a), y = take_apart(width, b), z = take_apart(width, c);
    bool negative = x.negative != y.negative, is_zero = x.is_zero || y.is_zero;
    if (x.is_nan || y.is_nan || z.is_nan)
        return quiet_nan(width);
    if (x.is_infinite || y.is_infinite)
        return is_zero || (z.is_infinite && z.negative != negative) ? quiet_nan(width)
                                                                    : infinity(width, negative);
    if (is_zero || z.is_infinite)
        return z.is_zero ? zero(width, negative && z.negative) : c;
    wide product = wide_product(x.digits, y.digits);
    int exponent = x.exponent + y.exponent;
    return z.is_zero ? nearest_to_wide(width, negative, product, exponent)
                     : add_to_product(width, negative, product, exponent, z);
}

uint64_t sw_float_add(unsigned width, uint64_t a, uint64_t b)
{
    return sw_float_multiply_add(width, a, sw_float_one(width), b);
}

uint64_t sw_float_multiply(unsigned width, uint64_t a, uint64_t b)
{
    return sw_float_multiply_add(width, a, b, zero(width, true));
}

/* Long division of `*rest`, which is below twice the divisor, with `places` binary places. */
static uint64_t divide_digits(uint64_t *rest, uint64_t divisor, int places)
{
    uint64_t quotient = 0;
    for (int i = 0; i <= places; i++) {
        *rest <<= i > 0;
        bool fits = *rest >= divisor;
        *rest -= fits ? divisor : 0;
        quotient = quotient << 1 | fits;
    }
    return quotient;
}

uint64_t sw_float_divide(unsigned width, uint64_t a, uint64_t b)
{
    parts x = take_apart(width, a), y = take_apart(width, b);
    bool negative = x.negative != y.negative;
    if (x.is_nan || y.is_nan || (x.is_zero && y.is_zero) || (x.is_infinite && y.is_infinite))
        return quiet_nan(width);
    if (x.is_infinite || y.is_zero)
        return infinity(width, negative);
    if (x.is_zero || y.is_infinite)
        return zero(width, negative);
    int places = (int)fraction_bits(width) + 4;
    uint64_t quotient = divide_digits(&x.digits, y.digits, places);
    return nearest(width, negative, quotient | (x.digits != 0), x.exponent - y.exponent - places);
}

uint64_t sw_float_remainder(unsigned width, uint64_t a, uint64_t b)
{
    parts x = take_apart(width, a), y = take_apart(width, b);
    if (x.is_nan || y.is_nan || x.is_infinite || y.is_zero)
        return quiet_nan(width);
    if (magnitude_of(width, a) < magnitude_of(width, b))
        return a;
    divide_digits(&x.digits, y.digits, x.exponent - y.exponent);
    return nearest(width, x.negative, x.digits, y.exponent);
}

uint64_t sw_float_square_root(unsigned width, uint64_t a)
{
    parts x = take_apart(width, a);
    if (x.is_nan || (x.negative && !x.is_zero))
        return quiet_nan(width);
    if (x.is_zero || x.is_infinite)
        return a;
    int shift = x.exponent % 2 ? 61 : 62;
    wide square = wide_product(x.digits, UINT64_C(1) << shift);
    uint64_t root = 0;
    for (uint64_t bit = UINT64_C(1) << 62; bit; bit >>= 1)
        if (!wide_less(square, wide_product(root | bit, root | bit)))
            root |= bit;
    return nearest(width, false, root | wide_less(wide_product(root, root), square),
                   (x.exponent - shift) / 2);
}

uint64_t sw_float_round_to_whole(unsigned width, uint64_t a, sw_rounding rounding)
{
    parts x = take_apart(width, a);
    if (x.is_nan || x.is_infinite || x.exponent >= 0)
        return x.is_nan ? quiet_nan(width) : a;
    return nearest(width, x.negative,
                   shift_down_rounding(x.digits, (unsigned)-x.exponent, x.negative, rounding), 0);
}

uint64_t sw_float_scale(unsigned width, uint64_t a, int32_t exponent)
{
    const int32_t enough = 4096;
    parts x = take_apart(width, a);
    if (x.is_nan || x.is_infinite)
        return x.is_nan ? quiet_nan(width) : a;
    return nearest(width, x.negative, x.digits, x.exponent + SW_MAX(-enough, SW_MIN(exponent, enough)));
}

int32_t sw_float_exponent(unsigned width, uint64_t a)
{
    parts x = take_apart(width, a);
    return x.is_nan || x.is_infinite || x.is_zero ? 0 : x.exponent + DIGITS;
}

uint64_t sw_float_convert(unsigned to_width, unsigned from_width, uint64_t a, sw_rounding rounding)
{
    parts x = take_apart(from_width, a);
    if (x.is_nan || x.is_infinite)
        return x.is_nan ? quiet_nan(to_width) : infinity(to_width, x.negative);
    return put_together(to_width, x.negative, x.digits, x.exponent, rounding);
}

uint64_t sw_float_from_integer(unsigned width, bool negative, uint64_t magnitude)
{
    return nearest(width, negative, magnitude, 0);
}

bool sw_float_whole_magnitude(unsigned width, uint64_t a, uint64_t *magnitude)
{
    parts x = take_apart(width, a);
    if (x.is_nan || x.is_infinite || x.exponent > 64 - DIGITS)
        return false;
    *magnitude = x.exponent >= 0 ? x.digits << x.exponent : x.exponent > -64 ? x.digits >> -x.exponent : 0;
    return true;
}
