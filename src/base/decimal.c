/* decimal.c - decimal to binary by long arithmetic, which is short for the numbers that people write. */
#include "base/decimal.h"

enum {
    /* No point halfway between two doubles has more digits, so later ones matter only for being there. */
    MOST_DIGITS = 770,
    MOST_HEXADECIMAL_DIGITS = 16,
    DECIMAL_RANGE = 400, /* every format overflows above 10 to this power, and gives zero below its inverse */
    MOST_LIMBS = 96,     /* enough for 5 to the power of both, and 64 bits more */
    FIVES_IN_A_LIMB = 13
};

/* limbs x 2^twos x 10^tens, and a little more if it is inexact. */
typedef struct number {
    uint32_t limbs[MOST_LIMBS];
    uint32_t count;
    int64_t twos, tens, digits;
    bool inexact, is_hexadecimal;
} number;

static void multiply_add(number *n, uint32_t factor, uint64_t carry)
{
    for (uint32_t i = 0; i < n->count; i++, carry >>= 32)
        n->limbs[i] = (uint32_t)(carry += (uint64_t)n->limbs[i] * factor);
    if (carry)
        n->limbs[n->count++] = (uint32_t)carry;
}

static void divide(number *n, uint32_t divisor)
{
    uint64_t rest = 0;
    for (uint32_t i = n->count; i-- > 0; rest %= divisor) {
        rest = rest << 32 | n->limbs[i];
        n->limbs[i] = (uint32_t)(rest / divisor);
    }
    n->inexact |= rest != 0;
    n->count -= n->limbs[n->count - 1] == 0;
}

static void widen_to(number *n, uint32_t count)
{
    if (n->count >= count)
        return;
    uint32_t added = count - n->count;
    memmove(n->limbs + added, n->limbs, n->count * sizeof *n->limbs);
    memset(n->limbs, 0, added * sizeof *n->limbs);
    n->count = count;
    n->twos -= 32 * (int64_t)added;
}

/* Leaves at least three limbs. */
static void remove_tens(number *n)
{
    uint32_t fives = (uint32_t)(n->tens < 0 ? -n->tens : n->tens);
    widen_to(n, 3 + (n->tens < 0 ? (fives + FIVES_IN_A_LIMB - 1) / FIVES_IN_A_LIMB : 0));
    n->twos += n->tens;
    while (fives > 0) {
        uint32_t power = 1;
        for (unsigned i = 0; i < FIVES_IN_A_LIMB && fives > 0; i++, fives--)
            power *= 5;
        if (n->tens < 0)
            divide(n, power);
        else
            multiply_add(n, power, 0);
    }
}

static uint64_t infinity_of(sw_binary_format format)
{
    return sw_low_mask(format.exponent_bits) << format.fraction_bits;
}

/* Rounds significand x 2^twos, whose top bit is set. `inexact` says whether more follows, or was lost. */
static uint64_t round_to(sw_binary_format format, uint64_t significand, int64_t twos, bool *inexact)
{
    int64_t exponent = twos + 63 + (int64_t)sw_low_mask(format.exponent_bits - 1U);
    int64_t dropped = 63 - format.fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 64 || exponent >= (int64_t)sw_low_mask(format.exponent_bits)) {
        *inexact = true;
        return dropped > 64 ? 0 : infinity_of(format);
    }
    uint64_t kept = significand >> 1 >> (dropped - 1), rest = significand << (64 - dropped);
    uint64_t half = UINT64_C(1) << 63;
    kept += rest > half || (rest == half && (*inexact || kept & 1));
    *inexact |= rest != 0;
    return ((uint64_t)SW_MAX(exponent - 1, 0) << format.fraction_bits) + kept; /* the leading bit carries */
}

static uint64_t magnitude_of(number *n, sw_binary_format format)
{
    int64_t size = n->is_hexadecimal ? 0 : n->digits + n->tens;
    if (n->count == 0 || size < -DECIMAL_RANGE)
        return 0;
    if (size > DECIMAL_RANGE)
        return infinity_of(format);
    remove_tens(n);
    const uint32_t *top = &n->limbs[n->count - 3];
    unsigned used = sw_bit_length(top[2]);
    uint64_t significand = ((uint64_t)top[2] << 32 | top[1]) << (32 - used) | (uint64_t)top[0] >> used;
    n->inexact |= (top[0] & sw_low_mask(used)) != 0;
    for (uint32_t i = 0; i < n->count - 3; i++)
        n->inexact |= n->limbs[i] != 0;
    return round_to(format, significand, n->twos + 32 * (int64_t)(n->count - 3) + used, &n->inexact);
}

static bool is_digit(const char *at, const char *end)
{
    return at < end && *at >= '0' && *at <= '9';
}

/* The digit's value, or -1. */
static int digit_at(const char *at, const char *end, const number *n)
{
    if (is_digit(at, end))
        return *at - '0';
    return n->is_hexadecimal && at < end && (*at | 32) >= 'a' && (*at | 32) <= 'f' ? (*at | 32) - 'a' + 10
                                                                                   : -1;
}

static bool read_digits(const char **at, const char *end, number *n, bool after_point)
{
    const char *start = *at;
    for (int digit; (digit = digit_at(*at, end, n)) >= 0; ++*at) {
        bool is_kept = n->digits < (n->is_hexadecimal ? MOST_HEXADECIMAL_DIGITS : MOST_DIGITS);
        if (is_kept) {
            multiply_add(n, n->is_hexadecimal ? 16 : 10, (uint64_t)digit);
            n->digits += n->count > 0;
        }
        n->inexact |= !is_kept && digit != 0;
        int64_t places = !is_kept - after_point;
        if (n->is_hexadecimal)
            n->twos += 4 * places;
        else
            n->tens += places;
    }
    return *at != start;
}

static bool read_sign(const char **at, const char *end)
{
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static bool read_exponent(const char **at, const char *end, number *n)
{
    bool negative = read_sign(at, end), found = is_digit(*at, end);
    int64_t exponent = 0;
    for (; is_digit(*at, end); ++*at)
        exponent = SW_MIN(exponent * 10 + (**at - '0'), INT64_C(1) << 56);
    *(n->is_hexadecimal ? &n->twos : &n->tens) += negative ? -exponent : exponent;
    return found;
}

bool sw_read_decimal(sw_string text, sw_binary_format format, uint64_t *bits)
{
    const char *at = text.text, *end = at + text.length;
    number n = {.count = 0};
    uint64_t negative = read_sign(&at, end);
    n.is_hexadecimal = end - at > 2 && at[0] == '0' && (at[1] | 32) == 'x';
    at += n.is_hexadecimal ? 2 : 0;
    bool valid = read_digits(&at, end, &n, false);
    if (at < end && *at == '.') {
        at++;
        valid |= read_digits(&at, end, &n, true);
    }
    if (at < end && (*at | 32) == (n.is_hexadecimal ? 'p' : 'e')) {
        at++;
        valid &= read_exponent(&at, end, &n);
    } else {
        valid &= !n.is_hexadecimal;
    }
    *bits = negative << (format.exponent_bits + format.fraction_bits) | magnitude_of(&n, format);
    return valid && at == end;
}

bool sw_narrow_double(uint64_t double_bits, sw_binary_format format, uint64_t *bits)
{
    uint64_t significand = double_bits & sw_low_mask(52), magnitude = 0;
    int64_t exponent = (int64_t)(double_bits >> 52 & 0x7ff);
    bool inexact = false;
    if (exponent == 0x7ff) {
        unsigned dropped = 52U - format.fraction_bits;
        inexact = (significand & sw_low_mask(dropped)) != 0;
        magnitude =
            infinity_of(format) | significand >> dropped | (uint64_t)inexact << (format.fraction_bits - 1);
    } else if (exponent || significand) {
        significand |= (uint64_t)(exponent != 0) << 52;
        unsigned shift = 64 - sw_bit_length(significand);
        magnitude = round_to(format, significand << shift, SW_MAX(exponent, 1) - 1075 - shift, &inexact);
    }
    *bits = double_bits >> 63 << (format.exponent_bits + format.fraction_bits) | magnitude;
    return !inexact;
}
