/* decimal_test.c - decimal conversion against the C library's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/decimal.h"
#include "base/map.h"

#include <cmocka.h>

static void check(const char *text)
{
    union {
        double number;
        uint64_t bits;
    } wide = {strtod(text, NULL)};
    union {
        float number;
        uint32_t bits;
    } narrow = {strtof(text, NULL)}, twice = {(float)wide.number};
    uint64_t bits;
    assert_true(sw_read_decimal(sw_string_of(text), SW_BINARY64, &bits));
    assert_int_equal(bits, wide.bits);
    assert_true(sw_read_decimal(sw_string_of(text), SW_BINARY32, &bits));
    assert_int_equal(bits, narrow.bits);
    assert_int_equal(sw_narrow_double(wide.bits, SW_BINARY32, &bits), twice.number == wide.number);
    assert_int_equal(bits, twice.bits);
}

static void edges(void **state)
{
    (void)state;
    static const char *const numbers[] = {"0",
                                          "-0.0",
                                          "1.",
                                          ".5",
                                          "9007199254740993",
                                          "9007199254740993.0000000001",
                                          "2.4703282292062327e-324",
                                          "2.4703282292062328e-324",
                                          "1.7976931348623158e308",
                                          "1.7976931348623159e308",
                                          "1e99999999999999999999",
                                          "1e-99999999999999999999",
                                          "16777217",
                                          "0x1p3",
                                          "-0x.8Cp-1",
                                          "0x0.00000000000000000001p+80",
                                          "0x1.0000010000000000000001p0",
                                          "0x100000000000008000000p-1",
                                          "0x1.8p-1074",
                                          "0x1p-1075",
                                          "0x1.fffffffffffff8p1023",
                                          "0x1p99999999999999999999",
                                          "0x1p-99999999999999999999"};
    static const char *const others[] = {"", "-", ".", "e5", "1e", "1e+", "1.0f", "1..0", "0x10"};
    uint64_t bits;
    for (size_t i = 0; i < SW_COUNT_OF(numbers); i++)
        check(numbers[i]);
    for (size_t i = 0; i < SW_COUNT_OF(others); i++)
        assert_false(sw_read_decimal(sw_string_of(others[i]), SW_BINARY64, &bits));
    assert_true(sw_read_decimal(sw_string_of("65519.9"), SW_BINARY16, &bits));
    assert_int_equal(bits, 0x7bff);
}

static void seeded(void **state)
{
    (void)state;
    char text[1100];
    uint64_t seed = 1;
    for (unsigned round = 0; round < 20000; round++) {
        int digits = 1 + (int)((seed = sw_hash_mix(seed, round)) % (round % 16 ? 24 : 1000));
        for (int i = 0; i < digits; i++)
            text[i] = (char)('0' + (seed = sw_hash_mix(seed, 1)) % 10);
        int range = round % 2 ? 50 : 420;
        snprintf(text + digits, 20, "e%d", (int)((seed >> 20) % (2U * (unsigned)range)) - range - digits);
        check(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(edges), cmocka_unit_test(seeded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
