/* numbers.c - the arithmetic of single lanes that is too long or too rare to be inline. */
#include "amd/emu/numbers.h"

#include <fenv.h>

void sw_emu_round_as(sw_emu_rounding rounding)
{
    static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    fesetround(host_modes[rounding]);
}

uint32_t sw_emu_byte_distances(uint32_t value, uint32_t reference, bool masked)
{
    uint32_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        if (!masked || (reference >> shift & 0xff) != 0)
            sum += distance(value >> shift & 0xff, reference >> shift & 0xff);
    return sum;
}

uint64_t sw_emu_sliding_byte_distances(uint64_t value, uint32_t reference, uint64_t sums, bool masked)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t sum =
            (sums >> 16 * i) + sw_emu_byte_distances((uint32_t)(value >> 8 * i), reference, masked);
        result |= (sum & 0xffff) << 16 * i;
    }
    return result;
}

uint32_t sw_emu_average_bytes(uint32_t a, uint32_t b, uint32_t round_up)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= ((a >> shift & 0xff) + (b >> shift & 0xff) + (round_up >> shift & 1)) / 2 << shift;
    return result;
}

uint32_t sw_emu_to_normalised(float value, float low, float scale)
{
    return isnan(value) ? 0 : (uint32_t)(int32_t)rint((double)SW_EMU_CLAMP(value, low, 1) * scale);
}

double sw_emu_scale(double value, int32_t exponent)
{
    return ldexp(value, SW_EMU_CLAMP(exponent, -4096, 4096));
}

double sw_emu_sine(double turns, unsigned quarters)
{
    const double quarter_turn = 1.5707963267948966;
    if (!isfinite(turns))
        return NAN;
    if (turns == 0 && quarters == 0)
        return turns;
    double position = 4 * (turns - rint(turns)), nearest = rint(position);
    double angle = (position - nearest) * quarter_turn;
    unsigned quadrant = ((unsigned)(int)nearest + quarters) % 4;
    double value = quadrant % 2 ? cos(angle) : sin(angle);
    return quadrant < 2 ? value : 0 - value;
}

/* The exponent as it is stored, for a value that the format can hold. */
static int stored_exponent(double value, int bias)
{
    if (!isfinite(value))
        return 2 * bias + 1;
    return value == 0 ? 0 : SW_MAX(exponent_f64(value) - 1 + bias, 0);
}

double sw_emu_trig_preop(double value, uint32_t segment)
{
    /* The first 1201 bits of 2 / pi. */
    static const uint64_t digits[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
        0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
        0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
        0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};
    int exponent = stored_exponent(value, 1023);
    unsigned first = 53 * (segment & 31) + (unsigned)SW_MAX(exponent - 1077, 0);
    uint64_t bits = 0;
    for (unsigned i = first; i < first + 53; i++)
        bits = bits << 1 | (i / 64 < SW_COUNT_OF(digits) ? digits[i / 64] >> (63 - i % 64) & 1 : 0);

    int scale = -53 - (int)first + (exponent >= 1968 ? 128 : 0);
    int too_small = SW_EMU_CLAMP(-1074 - scale, 0, 63); /* dropping them first rounds towards zero */
    return ldexp((double)(bits >> too_small), scale + too_small);
}

typedef struct division_limits {
    int bias, digits;
    int huge_quotient; /* a difference of exponents */
    int step;          /* the power of two that operands are scaled by */
} division_limits;

static const division_limits limits_of[] = {
    [SW_EMU_SINGLE] = {127, 24, 96, 64},
    [SW_EMU_DOUBLE] = {1023, 54, 768, 128},
};

typedef struct division_scales {
    int denominator, numerator;
} division_scales;

/* The manual scales a huge denominator up when the quotient is denormal, which would overflow. It must be
 * scaled down for the division to come out right, so that is what happens here. */
static division_scales choose_scales(double denominator, double numerator, sw_emu_precision precision)
{
    division_limits limits = limits_of[precision];
    int below = stored_exponent(denominator, limits.bias), above = stored_exponent(numerator, limits.bias);
    bool denormal_reciprocal = fabs(denominator) > ldexp(1, limits.bias - 1);
    bool denormal_quotient = ldexp(fabs(numerator), limits.bias - 1) < fabs(denominator);
    if (above - below >= limits.huge_quotient)
        return (division_scales){limits.step, 0};
    if (below == 0)
        return (division_scales){limits.step, limits.step};
    if (denormal_reciprocal)
        return (division_scales){-limits.step, denormal_quotient ? 0 : -limits.step};
    if (denormal_quotient)
        return (division_scales){0, limits.step};
    return above < limits.digits ? (division_scales){limits.step, limits.step} : (division_scales){0, 0};
}

double sw_emu_div_scale(double value, double denominator, double numerator, sw_emu_precision precision)
{
    if (denominator == 0 || numerator == 0)
        return NAN;
    division_scales scales = choose_scales(denominator, numerator, precision);
    return ldexp(value, value == denominator ? scales.denominator : scales.numerator);
}

bool sw_emu_div_needs_rescale(double denominator, double numerator, sw_emu_precision precision)
{
    if (denominator == 0 || numerator == 0) /* as tinygrad's tests found on RDNA3; the manuals clear it */
        return true;
    division_scales scales = choose_scales(denominator, numerator, precision);
    return scales.denominator != scales.numerator;
}

/* The manual gives one fixed factor, but only undoing v_div_scale's step makes a division right: a large
 * quotient was scaled down, and a small one up. */
float sw_emu_rescaled_fma_f32(float a, float b, float c)
{
    float sum = fmaf(a, b, c);
    if (fabsf(c) >= 2)
        return sum * 0x1p64F;
    /* A denormal result has fewer digits, so it must be rounded from more than `sum` kept. */
    return fabsf(sum) > 0x1p-62F ? sum * 0x1p-64F : (float)(((double)a * b + c) * 0x1p-64);
}

double sw_emu_rescaled_fma_f64(double a, double b, double c)
{
    double sum = fma(a, b, c);
    if (!isfinite(sum))
        return sum;
    if (fabs(c) >= 2)
        return sum * 0x1p128;

    /* Hardware rounds once. If our first rounding landed half-way between two denormals, step back off. */
    double in_denormals = ldexp(sum, 1074 - 128), error = fma(a, b, c - sum);
    if (in_denormals - floor(in_denormals) == 0.5 && error != 0 && fegetround() == FE_TONEAREST)
        sum = nextafter(sum, error > 0 ? INFINITY : -INFINITY);
    return sum * 0x1p-128;
}

double sw_emu_div_fixup(double quotient, double denominator, double numerator, sw_emu_precision precision)
{
    double sign = !signbit(denominator) == !signbit(numerator) ? 1 : -1;
    if (!isfinite(denominator) || !isfinite(numerator) || denominator == 0 || numerator == 0)
        return numerator / denominator;

    int bias = limits_of[precision].bias, least = precision == SW_EMU_SINGLE ? -150 : -1075;
    bool underflows = stored_exponent(numerator, bias) - stored_exponent(denominator, bias) < least;
    if (underflows || !isfinite(quotient)) {
        /* Computed, so that the rounding mode chooses between zero or infinity and its neighbour. */
        volatile double extreme = ldexp(1, underflows ? -bias : bias);
        return sign * extreme * extreme;
    }
    return copysign(quotient, sign);
}

sw_emu_cube_point sw_emu_cube(float x, float y, float z)
{
    if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y))
        return z < 0 ? (sw_emu_cube_point){5, -x, -y, z} : (sw_emu_cube_point){4, x, -y, z};
    if (fabsf(y) >= fabsf(x))
        return y < 0 ? (sw_emu_cube_point){3, x, -z, y} : (sw_emu_cube_point){2, x, z, y};
    return x < 0 ? (sw_emu_cube_point){1, z, -y, x} : (sw_emu_cube_point){0, -z, -y, x};
}
