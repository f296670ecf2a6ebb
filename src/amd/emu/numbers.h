/* numbers.h - the arithmetic of single lanes that C has no operator for.
 *
 * Written from the manual alone: the compiler's constant folder must never share it, or a mistake in one
 * would hide the same mistake in the other. Most inline functions are free of branches and calls, so that
 * loops over lanes vectorise. */
#ifndef SW_AMD_EMU_NUMBERS_H
#define SW_AMD_EMU_NUMBERS_H

#include <float.h>
#include <math.h>

#include "base/common.h"

/* Too small to be worth a call, which would also stop a loop from vectorising. */
#define SW_LANE_INLINE static inline __attribute__((always_inline))

/* In the order of the MODE register. */
typedef enum sw_emu_rounding {
    SW_EMU_TO_NEAREST,
    SW_EMU_UPWARD,
    SW_EMU_DOWNWARD,
    SW_EMU_TOWARD_ZERO
} sw_emu_rounding;

/* Sets the host's rounding for this thread. */
void sw_emu_round_as(sw_emu_rounding rounding);

/* Bit patterns */

SW_LANE_INLINE uint32_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SW_LANE_INLINE float f32_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SW_LANE_INLINE uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SW_LANE_INLINE double f64_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#define SW_F32_SIGN UINT32_C(0x80000000)
#define SW_F32_INFINITY UINT32_C(0x7f800000)
#define SW_F32_QUIET UINT32_C(0x00400000)
#define SW_F64_SIGN (UINT64_C(1) << 63)
#define SW_F64_INFINITY (UINT64_C(0x7ff) << 52)
#define SW_F64_QUIET (UINT64_C(1) << 51)

/* Integers */

SW_LANE_INLINE int32_t signed_field(uint32_t value, unsigned bits)
{
    return (int32_t)(value << (32 - bits)) >> (32 - bits);
}

SW_LANE_INLINE int32_t i24(int32_t value)
{
    return signed_field((uint32_t)value, 24);
}

SW_LANE_INLINE uint32_t u24(uint32_t value)
{
    return value & 0xffffff;
}

SW_LANE_INLINE uint32_t ones(uint32_t count)
{
    return (UINT32_C(1) << (count & 31)) - 1;
}

/* A field that runs past bit 31 is filled with the sign. */
SW_LANE_INLINE uint32_t extract_signed(int32_t value, uint32_t offset, uint32_t width)
{
    uint32_t field = (uint32_t)(value >> (offset & 31)) & ones(width);
    uint32_t sign = (ones(width) + 1) >> 1;
    return (field ^ sign) - sign;
}

SW_LANE_INLINE uint32_t funnel_right(uint32_t high, uint32_t low, uint32_t count)
{
    return low >> (count & 31) | high << 1 << (~count & 31);
}

SW_LANE_INLINE uint32_t reverse_bits(uint32_t value)
{
    value = (value & 0x55555555) << 1 | (value >> 1 & 0x55555555);
    value = (value & 0x33333333) << 2 | (value >> 2 & 0x33333333);
    value = (value & 0x0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(value);
}

/* These two give all ones when no bit is set. */
SW_LANE_INLINE uint32_t first_one_from_top(uint64_t value, unsigned bits)
{
    return value ? bits - sw_bit_length(value) : UINT32_MAX;
}

SW_LANE_INLINE uint32_t first_one_from_bottom(uint64_t value)
{
    return value ? sw_trailing_zeros(value) : UINT32_MAX;
}

#define SW_EMU_CLAMP(value, low, high) SW_MIN(SW_MAX(value, low), high)
#define SW_EMU_MEDIAN(a, b, c) SW_MAX(SW_MIN(a, b), SW_MIN(SW_MAX(a, b), c))

SW_LANE_INLINE int32_t saturate_i32(int64_t value)
{
    return (int32_t)SW_EMU_CLAMP(value, INT32_MIN, INT32_MAX);
}

SW_LANE_INLINE uint32_t saturate_u32(int64_t value)
{
    return (uint32_t)SW_EMU_CLAMP(value, 0, (int64_t)UINT32_MAX);
}

SW_LANE_INLINE uint32_t pack_halves(uint32_t low, uint32_t high)
{
    return (low & 0xffff) | high << 16;
}

SW_LANE_INLINE uint32_t distance(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

/* With `masked`, bytes where the reference is zero are left out. */
uint32_t sw_emu_byte_distances(uint32_t value, uint32_t reference, bool masked);
uint64_t sw_emu_sliding_byte_distances(uint64_t value, uint32_t reference, uint64_t sums, bool masked);
uint32_t sw_emu_average_bytes(uint32_t a, uint32_t b, uint32_t round_up);

SW_LANE_INLINE uint32_t permuted_byte(uint32_t high, uint32_t low, uint32_t selector)
{
    uint32_t byte = (selector & 4 ? high : low) >> 8 * (selector & 3);
    uint32_t sign = 0 - ((selector & 2 ? high : low) >> (15 + 16 * (selector & 1)) & 1);
    return (selector < 8 ? byte : selector < 12 ? sign : selector == 12 ? 0 : 0xff) & 0xff;
}

SW_LANE_INLINE uint32_t permute_bytes(uint32_t high, uint32_t low, uint32_t selectors)
{
    return permuted_byte(high, low, selectors & 0xff) | permuted_byte(high, low, selectors >> 8 & 0xff) << 8 |
           permuted_byte(high, low, selectors >> 16 & 0xff) << 16 |
           permuted_byte(high, low, selectors >> 24) << 24;
}

/* Bit 64 of the signed 65-bit sum. */
SW_LANE_INLINE uint32_t sum_is_negative(int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    return (uint32_t)(((x & y) | ((x ^ y) & (x + y))) >> 63);
}

SW_LANE_INLINE int64_t saturating_sum(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? INT64_MIN : INT64_MAX) : sum;
}

/* Halves are computed as singles, which hold every sum, product, quotient and root of two halves closely
 * enough that rounding twice gives the same as rounding once. */

/* Exact, and a signalling NaN stays one. */
SW_LANE_INLINE uint32_t widen_half(uint32_t half)
{
    uint32_t magnitude = half & 0x7fff;
    uint32_t bias = magnitude >= 0x7c00 ? 224 : 112;
    uint32_t denormal = f32_bits((float)(int32_t)magnitude * 0x1p-24f);
    return (half & 0x8000) << 16 | (magnitude < 0x400 ? denormal : (magnitude << 13) + (bias << 23));
}

/* With `stay_finite`, an overflow gives the largest half in every rounding mode. */
SW_LANE_INLINE uint32_t narrow_to_half(uint32_t single, uint32_t rounding, uint32_t stay_finite)
{
    uint32_t magnitude = single & ~SW_F32_SIGN, exponent = magnitude >> 23, negative = single >> 31;
    uint32_t significand = (magnitude & 0x7fffff) | (exponent ? 0x800000 : 0);
    uint32_t scaled = exponent > 112 ? magnitude - (112 << 23) : significand;
    uint32_t shift = exponent > 112 ? 13 : SW_MIN(126 - exponent, 31);
    uint32_t nearest = 0 - (uint32_t)(rounding == SW_EMU_TO_NEAREST);
    uint32_t outward = 0 - (uint32_t)(rounding == SW_EMU_UPWARD + negative);
    uint32_t increment = (nearest & (ones(shift - 1) + (scaled >> shift & 1))) | (outward & ones(shift));
    uint32_t largest = 0x7bff + ((nearest | outward) & ~stay_finite & 1);
    uint32_t finite = SW_MIN((scaled + increment) >> shift, largest);
    uint32_t payload = magnitude >> 13 & 0x3ff;
    uint32_t special = 0x7c00 | (payload == 0 && magnitude != SW_F32_INFINITY ? 0x200 : payload);
    return negative << 15 | (exponent == 255 ? special : finite);
}

/* A fused result is the one that a single cannot hold closely enough. Rounding to odd keeps the evidence. */
SW_LANE_INLINE float rounded_to_odd(double value)
{
    uint64_t bits = f64_bits(value), lost = (UINT64_C(1) << 29) - 1;
    return (float)f64_of((bits | ((bits & lost) + lost)) & ~lost);
}

/* Denormals */

SW_LANE_INLINE uint32_t flush_f16(uint32_t bits)
{
    return bits & 0x7c00 ? bits : bits & 0x8000;
}

SW_LANE_INLINE uint32_t flush_f32(uint32_t bits)
{
    return bits & SW_F32_INFINITY ? bits : bits & SW_F32_SIGN;
}

SW_LANE_INLINE float flushed(float value)
{
    return f32_of(flush_f32(f32_bits(value)));
}

/* The product inside an unfused multiply-add of halves. */
SW_LANE_INLINE float product_as_half(float a, float b, uint32_t rounding)
{
    return f32_of(widen_half(flush_f16(narrow_to_half(f32_bits(a * b), rounding, 0))));
}

SW_LANE_INLINE float legacy_product(float a, float b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

SW_LANE_INLINE float lighting_product(float a, float b, float c)
{
    return b > -FLT_MAX && c > 0 ? legacy_product(a, b) : -FLT_MAX;
}

/* Minimum and maximum order -0 below +0 and prefer a number to a NaN, except that in IEEE mode a signalling
 * NaN wins, quieted. */
#define SW_EMU_DEFINE_EXTREME(name, type, format, quiet, order, merge_zeros)                    \
    SW_LANE_INLINE type name(type a, type b, uint32_t ieee)                                     \
    {                                                                                           \
        __typeof__(quiet) x = format##_bits(a), y = format##_bits(b), watched = ieee * (quiet); \
        __typeof__(quiet) result = a == b ? x merge_zeros y : a order b ? x : y;                \
        result = b != b ? x : result;                                                           \
        result = a != a ? y : result;                                                           \
        result = ((b != b) & ((~y & watched) != 0)) ? y | (quiet) : result;                     \
        result = ((a != a) & ((~x & watched) != 0)) ? x | (quiet) : result;                     \
        return format##_of(result);                                                             \
    }
SW_EMU_DEFINE_EXTREME(min_f32, float, f32, SW_F32_QUIET, <, |)
SW_EMU_DEFINE_EXTREME(max_f32, float, f32, SW_F32_QUIET, >, &)
SW_EMU_DEFINE_EXTREME(min_f64, double, f64, SW_F64_QUIET, <, |)
SW_EMU_DEFINE_EXTREME(max_f64, double, f64, SW_F64_QUIET, >, &)

SW_LANE_INLINE float median_f32(float a, float b, float c, uint32_t ieee)
{
    float least = min_f32(min_f32(a, b, ieee), c, ieee), most = max_f32(max_f32(a, b, 0), c, 0);
    float middle = max_f32(most == a ? b : a, ((most == a) | (most == b)) ? c : b, 0);
    return ((a != a) | (b != b) | (c != c)) ? least : middle;
}

/* The bit of v_cmp_class's mask that describes a float. `top` holds its sign, its exponent and the start of
 * its fraction, aligned to bit 31, with any bit of the rest of the fraction ORed into bit 0. */
SW_LANE_INLINE uint32_t class_bit(uint32_t top, unsigned exponent_bits)
{
    uint32_t magnitude = top & ~SW_F32_SIGN, least_normal = SW_F32_SIGN >> exponent_bits;
    uint32_t infinity = SW_F32_SIGN - least_normal;
    uint32_t size = (uint32_t)(magnitude != 0) + (magnitude >= least_normal) + (magnitude == infinity);
    uint32_t number = top >> 31 ? 5 - size : 6 + size;
    return UINT32_C(1) << (magnitude > infinity ? (magnitude & least_normal / 2) != 0 : number);
}

/* Conversions to integers truncate and saturate, and make 0 of a NaN. */

SW_LANE_INLINE int32_t to_i32(double value)
{
    return (int32_t)(value != value ? 0 : SW_EMU_CLAMP(value, -0x1p31, 0x1p31 - 1));
}

SW_LANE_INLINE uint32_t to_u32(double value)
{
    return (uint32_t)(value > 0 ? SW_MIN(value, 0x1p32 - 1) : 0);
}

/* Through signed numbers, which hosts convert quickly and with a positive zero in every rounding mode. */
SW_LANE_INLINE double exact_double(uint32_t value)
{
    return (double)(int32_t)(value >> 1) * 2 + (int32_t)(value & 1);
}

/* Scales [low, 1] by `scale` and rounds to the nearest integer. */
uint32_t sw_emu_to_normalised(float value, float low, float scale);

SW_LANE_INLINE uint32_t insert_byte(uint32_t into, uint32_t index, float value)
{
    uint32_t shift = 8 * (index & 3);
    return (into & ~(UINT32_C(0xff) << shift)) | SW_MIN(to_u32(value), 255) << shift;
}

/* The rest */

/* A tiny negative number's fraction would round to 1; hardware stops at the format's `largest` below it. */
SW_LANE_INLINE double fraction(double value, double largest)
{
    double part = value - floor(value);
    return part > largest ? largest : part;
}

SW_LANE_INLINE float scale_single(float value, int32_t exponent)
{
    return (float)(value * f64_of((uint64_t)(uint32_t)(SW_EMU_CLAMP(exponent, -512, 512) + 1023) << 52));
}

/* The two results of frexp, but with no call. A denormal is first scaled up by 2^64. */
#define SW_EMU_DEFINE_FREXP(format, type, infinity, fraction_bits, bias)                                   \
    SW_LANE_INLINE type normalised_##format(type value)                                                    \
    {                                                                                                      \
        return value * (format##_bits(value) & (infinity) ? 1 : 0x1p64f);                                  \
    }                                                                                                      \
    SW_LANE_INLINE int32_t exponent_##format(type value)                                                   \
    {                                                                                                      \
        int32_t stored =                                                                                   \
            (int32_t)((format##_bits(normalised_##format(value)) & (infinity)) >> (fraction_bits));        \
        int32_t exponent = stored - ((bias)-1) - (format##_bits(value) & (infinity) ? 0 : 64);             \
        return stored == 0 || stored > 2 * (bias) ? 0 : exponent;                                          \
    }                                                                                                      \
    SW_LANE_INLINE type significand_##format(type value)                                                   \
    {                                                                                                      \
        __typeof__(infinity) bits = format##_bits(normalised_##format(value)), stored = bits & (infinity); \
        return format##_of(stored == 0 || stored == (infinity) ? bits                                      \
                                                               : bits - stored + format##_bits(0.5f));     \
    }
SW_EMU_DEFINE_FREXP(f32, float, SW_F32_INFINITY, 23, 127)
SW_EMU_DEFINE_FREXP(f64, double, SW_F64_INFINITY, 52, 1023)

double sw_emu_scale(double value, int32_t exponent);

/* The sine of so many whole turns and quarter turns, exact at the quarters. */
double sw_emu_sine(double turns, unsigned quarters);

/* Drops the digits that hardware does not promise of a double's reciprocal or root. The very last stays:
 * without it, Newton's method cannot reach the reciprocal of a significand that is all ones. */
SW_LANE_INLINE double coarse(double value)
{
    return f64_of(f64_bits(value) & (f64_bits(value) & SW_F64_INFINITY ? ~UINT64_C(0x7fffffe) : UINT64_MAX));
}

double sw_emu_trig_preop(double value, uint32_t segment);

/* The steps of a division. A single's are computed in doubles, which hold them exactly. */
typedef enum sw_emu_precision { SW_EMU_SINGLE, SW_EMU_DOUBLE } sw_emu_precision;
double sw_emu_div_scale(double value, double denominator, double numerator, sw_emu_precision precision);
bool sw_emu_div_needs_rescale(double denominator, double numerator, sw_emu_precision precision);
float sw_emu_rescaled_fma_f32(float a, float b, float c);
double sw_emu_rescaled_fma_f64(double a, double b, double c);
double sw_emu_div_fixup(double quotient, double denominator, double numerator, sw_emu_precision precision);

/* Nearly every division is far from all the limits, and needs no call. */
SW_LANE_INLINE bool are_moderate(double a, double b)
{
    return (fabs(a) > 0x1p-40) & (fabs(a) < 0x1p40) & (fabs(b) > 0x1p-40) & (fabs(b) < 0x1p40);
}

SW_LANE_INLINE double div_scale(double value, double denominator, double numerator,
                                sw_emu_precision precision)
{
    return are_moderate(denominator, numerator) ? value
                                                : sw_emu_div_scale(value, denominator, numerator, precision);
}

SW_LANE_INLINE bool div_needs_rescale(double denominator, double numerator, sw_emu_precision precision)
{
    return !are_moderate(denominator, numerator) &&
           sw_emu_div_needs_rescale(denominator, numerator, precision);
}

SW_LANE_INLINE double div_fixup(double quotient, double denominator, double numerator,
                                sw_emu_precision precision)
{
    if (are_moderate(denominator, numerator) && isfinite(quotient))
        return copysign(quotient, denominator * numerator);
    return sw_emu_div_fixup(quotient, denominator, numerator, precision);
}

typedef struct sw_emu_cube_point {
    float face, s, t, major;
} sw_emu_cube_point;
sw_emu_cube_point sw_emu_cube(float x, float y, float z);

#endif
