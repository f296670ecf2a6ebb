/* floats.c - operations on floats, through the host's doubles.
 *
 * A double has more than twice a float's digits, so rounding a sum, product, quotient or root to it and then
 * to f32 or f16 gives what one rounding would. */
#include <float.h>
#include <math.h>

#include "ir/interpreter/scalars.h"

typedef struct format {
    int fraction_bits, bias;
    uint64_t sign;
    bool flushes;
} format;

static format format_of(const sw_scalars *operation, sw_type type)
{
    bool is_native = operation->op >= SW_OP_NATIVE_RECIPROCAL && operation->op <= SW_OP_NATIVE_COS;
    if (type == SW_TYPE_F32)
        return (format){23, 127, UINT64_C(1) << 31, is_native || operation->function->flushes_f32_denormals};
    bool flushes = operation->function->flushes_other_denormals;
    return type == SW_TYPE_F16 ? (format){10, 15, 1 << 15, flushes}
                               : (format){52, 1023, UINT64_C(1) << 63, flushes};
}

static int exponent_field(uint64_t bits, format in)
{
    return (int)((bits & (in.sign - 1)) >> in.fraction_bits);
}

static uint64_t flush(uint64_t bits, format in)
{
    return in.flushes && exponent_field(bits, in) == 0 ? bits & in.sign : bits;
}

static double decode_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(fraction + 1024, exponent - 25);
    return copysign(exponent < 31 ? size : fraction ? NAN : INFINITY, bits >> 15 & 1 ? -1 : 1);
}

static uint64_t encode_half(double value, double (*to_whole)(double))
{
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    double size = fmin(fabs(value), 65535); /* which rounds to infinity, or down to the largest number */
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return sign | (((uint64_t)(exponent + 14) << 10) + (uint64_t)to_whole(ldexp(size, 10 - exponent)));
}

static double decode(uint64_t bits, format in)
{
    bits = flush(bits, in);
    if (in.bias == 15)
        return decode_half(bits);
    union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return in.bias == 127 ? single.value : wide.value;
}

static uint64_t encode(double value, format in)
{
    union {
        float value;
        uint32_t bits;
    } single = {(float)value};
    union {
        double value;
        uint64_t bits;
    } wide = {value};
    uint64_t bits = in.bias == 15 ? encode_half(value, rint) : in.bias == 127 ? single.bits : wide.bits;
    return isnan(value) ? bits | UINT64_C(1) << (in.fraction_bits - 1) : flush(bits, in);
}

static unsigned class_of(uint64_t bits, format in)
{
    uint64_t fraction = bits & sw_low_mask((unsigned)in.fraction_bits);
    int exponent = exponent_field(bits, in);
    bool negative = bits & in.sign;
    if (exponent == 2 * in.bias + 1 && fraction)
        return fraction >> (in.fraction_bits - 1) ? SW_CLASS_QUIET_NAN : SW_CLASS_SIGNALLING_NAN;
    if (exponent == 2 * in.bias + 1)
        return negative ? SW_CLASS_NEGATIVE_INFINITY : SW_CLASS_POSITIVE_INFINITY;
    if (exponent > 0)
        return negative ? SW_CLASS_NEGATIVE_NORMAL : SW_CLASS_POSITIVE_NORMAL;
    if (fraction)
        return negative ? SW_CLASS_NEGATIVE_DENORMAL : SW_CLASS_POSITIVE_DENORMAL;
    return negative ? SW_CLASS_NEGATIVE_ZERO : SW_CLASS_POSITIVE_ZERO;
}

static unsigned relation_of(double a, double b)
{
    return a < b ? SW_LESS : a > b ? SW_GREATER : a == b ? SW_EQUAL : SW_UNORDERED;
}

static double minimum(double a, double b)
{
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static double maximum(double a, double b)
{
    return -minimum(-a, -b);
}

static double median(double a, double b, double c)
{
    if (isnan(a) || isnan(b) || isnan(c))
        return minimum(minimum(a, b), c);
    double largest = maximum(maximum(a, b), c);
    return largest == a ? maximum(b, c) : largest == b ? maximum(a, c) : maximum(a, b);
}

static double fused(double a, double b, double c, format in)
{
    /* For f16, a sum that a double cannot hold is nowhere near a tie. */
    return in.bias == 127 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

static double fraction_part(double value, format in)
{
    double part = value - floor(value), below_one = 1 - ldexp(1, -in.fraction_bits - 1);
    return part > below_one ? below_one : part;
}

static double sine_of_turns(double turns)
{
    double near = remainder(turns, 1); /* folded into the quarter turns around 0, where sin is exact at 0 */
    return sin(6.283185307179586476925 * (fabs(near) > 0.25 ? copysign(0.5, near) - near : near));
}

static uint64_t to_integer(double value, unsigned bits, bool is_signed)
{
    uint64_t most = sw_low_mask(bits - is_signed);
    double limit = ldexp(1, (int)bits - is_signed);
    if (isnan(value) || (!is_signed && value < 0))
        return 0;
    if (value >= limit)
        return most;
    return value <= -limit ? ~most : value < 0 ? -(uint64_t)-value : (uint64_t)value;
}

/* A double cannot hold every 64-bit number, so an f32 is made directly. An f16 has overflowed long before. */
static uint64_t from_integer(uint64_t size, bool negative, format to)
{
    double value = to.bias == 127 ? (float)size : (double)size;
    return encode(negative ? -value : value, to);
}

/* AMD's division. The manual's div_fmas always scales up, which cannot undo both of div_scale's cases. */

static int division_shift(format in)
{
    return in.bias == 127 ? 64 : 128;
}

static bool is_tiny(long double value, format in)
{
    return value != 0 && fabsl(value) < ldexp(1, 1 - in.bias);
}

static double scale_for_division(const uint64_t bits[3], format in, bool *quotient_is_scaled)
{
    double value = decode(bits[0], in), denominator = decode(bits[1], in), numerator = decode(bits[2], in);
    int shift = division_shift(in), excess = exponent_field(bits[2], in) - exponent_field(bits[1], in);
    bool tiny_reciprocal = is_tiny(1.0L / denominator, in);
    bool tiny_quotient = is_tiny((long double)numerator / denominator, in);
    *quotient_is_scaled = false;
    if (numerator == 0 || denominator == 0)
        return NAN;
    if (excess >= (in.bias == 127 ? 96 : 768)) {
        *quotient_is_scaled = true;
        return ldexp(value, value == denominator ? shift : 0);
    }
    if (is_tiny(denominator, in))
        return ldexp(value, shift);
    *quotient_is_scaled = tiny_quotient;
    if (tiny_reciprocal)
        return ldexp(value, !tiny_quotient || value == denominator ? -shift : 0);
    if (tiny_quotient)
        return ldexp(value, value == numerator ? shift : 0);
    return ldexp(value, exponent_field(bits[2], in) <= (in.bias == 127 ? 23 : 53) ? shift : 0);
}

/* The sum is rounded to odd, so that bits which a long double loses can still break a tie afterwards. */
static double fused_and_unscaled(double a, double b, double c, format in)
{
    int exponent;
    long double sum = fmal(a, b, c), lost = fmal(a, b, c - sum);
    if (lost != 0 && fmodl(ldexpl(frexpl(sum, &exponent), LDBL_MANT_DIG), 2) == 0)
        sum = nextafterl(sum, copysignl(INFINITY, lost));
    long double result = ldexpl(sum, fabs(c) >= 2 ? division_shift(in) : -division_shift(in));
    return in.bias == 127 ? (float)result : (double)result;
}

static double fix_up_division(double quotient, double denominator, double numerator, format in)
{
    if (!isfinite(denominator) || !isfinite(numerator) || denominator == 0 || numerator == 0)
        return numerator / denominator;
    bool negative = !signbit(numerator) != !signbit(denominator);
    if (ilogb(numerator) - ilogb(denominator) < -(in.bias + in.fraction_bits))
        quotient = 0;
    return copysign(isnan(quotient) ? INFINITY : quotient, negative ? -1 : 1);
}

/* 53 bits of 2/pi, from where the argument's exponent and the segment say. */
static double segment_of_two_over_pi(int exponent, uint64_t segment)
{
    static const uint64_t digits[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
        0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
        0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
        0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};
    int shift = (int)(segment & 31) * 53 + SW_MAX(exponent - 1077, 0);
    int scale = -53 - shift + (exponent >= 1968 ? 128 : 0);
    uint64_t taken = 0;
    for (int at = shift; at < shift + 53; at++)
        taken = taken << 1 | (at / 64 < (int)SW_COUNT_OF(digits) ? digits[at / 64] >> (63 - at % 64) & 1 : 0);
    int dropped = SW_MIN(SW_MAX(-1074 - scale, 0), 63); /* a denormal is rounded towards zero */
    return ldexp((double)(taken >> dropped), scale + dropped);
}

static double arithmetic(const sw_scalars *operation, format in)
{
    const uint64_t *bits = operation->args;
    double a = decode(bits[0], in), b = decode(bits[1], in), c = decode(bits[2], in);
    int exponent;
    bool scaled;
    switch (operation->op) {
    case SW_OP_FADD: return a + b;
    case SW_OP_FSUB: return a - b;
    case SW_OP_FMUL: return a * b;
    case SW_OP_FDIV: return a / b;
    case SW_OP_FREM: return fmod(a, b);
    case SW_OP_FMA: return fused(a, b, c, in);
    case SW_OP_FMIN: return minimum(a, b);
    case SW_OP_FMAX: return maximum(a, b);
    case SW_OP_FCONVERT:
    case SW_OP_FCANONICALISE: return a;
    case SW_OP_FFLOOR: return floor(a);
    case SW_OP_FCEIL: return ceil(a);
    case SW_OP_FTRUNC: return trunc(a);
    case SW_OP_FROUND_EVEN: return rint(a);
    case SW_OP_FROUND_AWAY: return round(a);
    case SW_OP_FFRACT: return fraction_part(a, in);
    case SW_OP_FLDEXP: return ldexp(a, (int)sw_sign_extend(bits[1], 32));
    case SW_OP_FMANTISSA: return frexp(a, &exponent);
    case SW_OP_NATIVE_SQRT:
    case SW_OP_FSQRT: return sqrt(a);
    case SW_OP_NATIVE_EXP2:
    case SW_OP_FEXP2: return exp2(a);
    case SW_OP_FEXP: return exp(a);
    case SW_OP_FEXP10: return pow(10, a);
    case SW_OP_NATIVE_LOG2:
    case SW_OP_FLOG2: return log2(a);
    case SW_OP_FLOG: return log(a);
    case SW_OP_FLOG10: return log10(a);
    case SW_OP_NATIVE_RECIPROCAL: return 1 / a;
    case SW_OP_NATIVE_RSQRT: return 1 / sqrt(a);
    case SW_OP_NATIVE_SIN: return sine_of_turns(a);
    case SW_OP_NATIVE_COS: return sine_of_turns(0.25 - fabs(remainder(a, 1)));
    case SW_OP_AMD_FMED3: return median(a, b, c);
    case SW_OP_AMD_DIV_SCALE: return scale_for_division(bits, in, &scaled);
    case SW_OP_AMD_DIV_FMAS: return bits[3] ? fused_and_unscaled(a, b, c, in) : fused(a, b, c, in);
    case SW_OP_AMD_DIV_FIXUP: return fix_up_division(a, b, c, in);
    case SW_OP_AMD_TRIG_PREOP: return segment_of_two_over_pi(exponent_field(bits[0], in), bits[1]);
    default: return NAN;
    }
}

static format exact_format(sw_type type)
{
    static const sw_function keeps_denormals = {0};
    return format_of(&(sw_scalars){.function = &keeps_denormals}, type);
}

double sw_decode_float(sw_type type, uint64_t bits)
{
    return decode(bits, exact_format(type));
}

uint64_t sw_encode_float(sw_type type, double value)
{
    return encode(value, exact_format(type));
}

uint64_t sw_interpret_floats(const sw_scalars *operation)
{
    format in = format_of(operation, operation->first), out = format_of(operation, operation->result);
    uint64_t a = operation->args[0], b = operation->args[1];
    int64_t signed_a = sw_sign_extend(a, sw_type_bits(operation->first));
    double value = decode(a, in);
    bool scaled;
    switch (operation->op) {
    case SW_OP_DOT: return sw_interpret_dot(operation->immediate, operation->args);
    case SW_OP_FNEG: return a ^ in.sign;
    case SW_OP_FABS: return a & ~in.sign;
    case SW_OP_FCOPYSIGN: return (a & ~in.sign) | (b & in.sign);
    case SW_OP_FCLASS: return (class_of(a, in) & b) != 0;
    case SW_OP_FCOMPARE: return (relation_of(value, decode(b, in)) & operation->immediate) != 0;
    case SW_OP_FEXPONENT: return isfinite(value) && value != 0 ? (uint64_t)(ilogb(value) + 1L) : 0;
    case SW_OP_FCONVERT_TO_ZERO: return flush(encode_half(value, trunc), out);
    case SW_OP_UNSIGNED_TO_FLOAT: return from_integer(a, false, out);
    case SW_OP_SIGNED_TO_FLOAT:
        return from_integer(signed_a < 0 ? -(uint64_t)signed_a : a, signed_a < 0, out);
    case SW_OP_FLOAT_TO_UNSIGNED: return to_integer(value, sw_type_bits(operation->result), false);
    case SW_OP_FLOAT_TO_SIGNED: return to_integer(value, sw_type_bits(operation->result), true);
    case SW_OP_AMD_DIV_SCALED: scale_for_division(operation->args, in, &scaled); return scaled;
    default: return encode(arithmetic(operation, in), out);
    }
}
