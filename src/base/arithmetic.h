/* arithmetic.h - exact arithmetic on the bits of integers and IEEE 754 floats.
 *
 * It uses integers only, so no result depends on the host or on its floating-point state. A float's `width`
 * is 16, 32 or 64. Results round to nearest, ties to even, denormals are kept, and a NaN result is the
 * positive quiet one with no payload. */
#ifndef SW_BASE_ARITHMETIC_H
#define SW_BASE_ARITHMETIC_H

#include "base/common.h"

/* The upper half of the product of two integers of that width, 1 to 64. */
uint64_t sw_unsigned_high_product(unsigned width, uint64_t a, uint64_t b);
uint64_t sw_signed_high_product(unsigned width, uint64_t a, uint64_t b);

static inline uint64_t sw_top_bit(unsigned width)
{
    return UINT64_C(1) << ((width - 1) & 63);
}

typedef enum sw_float_kind {
    SW_FLOAT_ZERO,
    SW_FLOAT_DENORMAL,
    SW_FLOAT_NORMAL,
    SW_FLOAT_INFINITE,
    SW_FLOAT_QUIET_NAN,
    SW_FLOAT_SIGNALLING_NAN
} sw_float_kind;

typedef enum sw_rounding {
    SW_ROUND_TO_EVEN,
    SW_ROUND_TIES_AWAY,
    SW_ROUND_TO_ZERO,
    SW_ROUND_DOWN,
    SW_ROUND_UP
} sw_rounding;

sw_float_kind sw_float_kind_of(unsigned width, uint64_t a);

static inline bool sw_float_is_nan(unsigned width, uint64_t a)
{
    return sw_float_kind_of(width, a) >= SW_FLOAT_QUIET_NAN;
}

uint64_t sw_float_one(unsigned width);
uint64_t sw_float_flush(unsigned width, uint64_t a); /* a denormal becomes a zero of its sign */

/* Negative, zero or positive as `a` is below, equal to or above `b`. Neither may be a NaN. */
int sw_float_order(unsigned width, uint64_t a, uint64_t b);

uint64_t sw_float_add(unsigned width, uint64_t a, uint64_t b);
uint64_t sw_float_multiply(unsigned width, uint64_t a, uint64_t b);
uint64_t sw_float_multiply_add(unsigned width, uint64_t a, uint64_t b, uint64_t c);
uint64_t sw_float_divide(unsigned width, uint64_t a, uint64_t b);
uint64_t sw_float_remainder(unsigned width, uint64_t a, uint64_t b); /* C's fmod */
uint64_t sw_float_square_root(unsigned width, uint64_t a);
uint64_t sw_float_round_to_whole(unsigned width, uint64_t a, sw_rounding rounding);
uint64_t sw_float_scale(unsigned width, uint64_t a, int32_t exponent); /* C's ldexp */
int32_t sw_float_exponent(unsigned width, uint64_t a);                 /* C's frexp's; 0 if not finite */

uint64_t sw_float_convert(unsigned to_width, unsigned from_width, uint64_t a, sw_rounding rounding);
uint64_t sw_float_from_integer(unsigned width, bool negative, uint64_t magnitude);

/* The magnitude without its fraction. False for a NaN, and for what 64 bits cannot hold. */
bool sw_float_whole_magnitude(unsigned width, uint64_t a, uint64_t *magnitude);

#endif
