/* arithmetic_test.c - the software floats against the host's own, on edges and at random. */
#include <fenv.h>
#include <math.h>

#include "ir/random_ir.h"

enum { ROUNDS = 100000 };

static double as_f64(uint64_t bits)
{
    double number;
    return *(double *)memcpy(&number, &bits, sizeof number);
}

static float as_f32(uint64_t bits)
{
    float number;
    return *(float *)memcpy(&number, &(uint32_t){(uint32_t)bits}, sizeof number);
}

static double as_f16(uint64_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                      : ldexp(fraction, -24);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static bool are_alike(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

#define CHECK(as, ours, theirs)                                                                   \
    if (!are_alike(as(ours), theirs))                                                             \
    fail_msg("%s for %#llx, %#llx, %#llx", #theirs, (unsigned long long)a, (unsigned long long)b, \
             (unsigned long long)c)

static void check_doubles(uint64_t a, uint64_t b, uint64_t c)
{
    double x = as_f64(a), y = as_f64(b), z = as_f64(c);
    int32_t exponent = (int32_t)(c % 4400) - 2200;
    CHECK(as_f64, sw_float_add(64, a, b), x + y);
    CHECK(as_f64, sw_float_multiply(64, a, b), x * y);
    CHECK(as_f64, sw_float_multiply_add(64, a, b, c), fma(x, y, z));
    CHECK(as_f64, sw_float_divide(64, a, b), x / y);
    CHECK(as_f64, sw_float_remainder(64, a, b), fmod(x, y));
    CHECK(as_f64, sw_float_square_root(64, a), sqrt(x));
    CHECK(as_f64, sw_float_scale(64, a, exponent), ldexp(x, exponent));
    CHECK(as_f64, sw_float_round_to_whole(64, a, SW_ROUND_TO_EVEN), nearbyint(x));
    CHECK(as_f64, sw_float_round_to_whole(64, a, SW_ROUND_TIES_AWAY), round(x));
    CHECK(as_f64, sw_float_round_to_whole(64, a, SW_ROUND_DOWN), floor(x));
    CHECK(as_f64, sw_float_round_to_whole(64, a, SW_ROUND_UP), ceil(x));
    CHECK(as_f64, sw_float_from_integer(64, false, a), (double)a);
    CHECK(as_f32, sw_float_from_integer(32, false, a), (float)a);
    CHECK(as_f32, sw_float_convert(32, 64, a, SW_ROUND_TO_EVEN), (float)x);
}

static void check_singles(uint64_t a, uint64_t b, uint64_t c)
{
    float x = as_f32(a), y = as_f32(b), z = as_f32(c);
    CHECK(as_f32, sw_float_add(32, a, b), x + y);
    CHECK(as_f32, sw_float_multiply_add(32, a, b, c), fmaf(x, y, z));
    CHECK(as_f32, sw_float_divide(32, a, b), x / y);
    CHECK(as_f32, sw_float_remainder(32, a, b), fmodf(x, y));
    CHECK(as_f32, sw_float_square_root(32, a), sqrtf(x));
    CHECK(as_f32, sw_float_round_to_whole(32, a, SW_ROUND_TO_ZERO), truncf(x));
}

static void floats_match_the_host(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned width = round % 2 ? 32 : 64;
        uint64_t a = edgy_float(&seed, width), b = edgy_float(&seed, width), c = edgy_float(&seed, width);
        if (below(&seed, 4) == 0) /* so that nearly all of a fused sum cancels */
            c = ((sw_float_multiply(width, a, b) ^ sw_top_bit(width)) + below(&seed, 3) - 1) &
                sw_low_mask(width);
        (width == 32 ? check_singles : check_doubles)(a, b, c);
    }
}

static uint64_t bits_of(double number)
{
    uint64_t bits;
    return *(uint64_t *)memcpy(&bits, &number, sizeof bits);
}

static void halves_round_at_their_midpoints(void **state)
{
    (void)state;
    for (uint64_t half = 0; half < 0x7c00; half++) {
        uint64_t middle = bits_of((as_f16(half) + (half == 0x7bff ? 65536 : as_f16(half + 1))) / 2);
        assert_int_equal(sw_float_convert(64, 16, half, SW_ROUND_TO_EVEN), bits_of(as_f16(half)));
        assert_int_equal(sw_float_convert(16, 64, middle - 1, SW_ROUND_TO_EVEN), half);
        assert_int_equal(sw_float_convert(16, 64, middle, SW_ROUND_TO_EVEN), half + half % 2);
        assert_int_equal(sw_float_convert(16, 64, middle + 1, SW_ROUND_TO_EVEN), half + 1);
        assert_int_equal(sw_float_convert(16, 64, middle + 1, SW_ROUND_TO_ZERO), half);
    }
}

static void the_hosts_rounding_mode_does_not_matter(void **state)
{
    (void)state;
    assert_int_equal(fesetround(FE_TOWARDZERO), 0);
    uint64_t third = sw_float_divide(32, 0x3f800000, 0x40400000);
    fesetround(FE_TONEAREST);
    assert_int_equal(third, 0x3eaaaaab);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(floats_match_the_host),
                                       cmocka_unit_test(halves_round_at_their_midpoints),
                                       cmocka_unit_test(the_hosts_rounding_mode_does_not_matter)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
