/* numbers_test.c - literals against the C library's printf and strtod, and against values worked out by hand.
 */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "spirv/numbers.h"

#include <cmocka.h>

#define HALF                \
    {                       \
        16, SW_SPIRV_FLOAT, \
        {                   \
            5, 10           \
        }                   \
    }
#define BFLOAT              \
    {                       \
        16, SW_SPIRV_FLOAT, \
        {                   \
            8, 7            \
        }                   \
    }
#define E4M3               \
    {                      \
        8, SW_SPIRV_FLOAT, \
        {                  \
            4, 3           \
        }                  \
    }
#define E5M2               \
    {                      \
        8, SW_SPIRV_FLOAT, \
        {                  \
            5, 2           \
        }                  \
    }
#define FLOAT               \
    {                       \
        32, SW_SPIRV_FLOAT, \
        {                   \
            8, 23           \
        }                   \
    }
#define DOUBLE              \
    {                       \
        64, SW_SPIRV_FLOAT, \
        {                   \
            11, 52          \
        }                   \
    }
#define SIGNED(width)           \
    {                           \
        width, SW_SPIRV_SIGNED, \
        {                       \
            0, 0                \
        }                       \
    }
#define UNSIGNED(width)           \
    {                             \
        width, SW_SPIRV_UNSIGNED, \
        {                         \
            0, 0                  \
        }                         \
    }

typedef struct printed {
    char text[SW_SPIRV_NUMBER_ROOM + 1];
} printed;

static printed round_trip(sw_spirv_number_type type, uint64_t bits)
{
    printed result;
    *sw_spirv_format_number(result.text, type, bits) = '\0';
    uint64_t back;
    assert_int_equal(sw_spirv_read_number(sw_string_of(result.text), type, &back), SW_SPIRV_READ);
    assert_int_equal(back, bits);
    return result;
}

static void check_against_printf(sw_spirv_number_type type, uint64_t bits, double value, bool is_decimal)
{
    char expected[64];
    printed found = round_trip(type, bits);
    snprintf(expected, sizeof expected, "%.*g", type.width == 32 ? 9 : 17, value);
    if (is_decimal)
        assert_string_equal(found.text, expected);
    else if (isfinite(value))
        assert_true(strtod(found.text, NULL) == value);
}

static void check_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    check_against_printf((sw_spirv_number_type)FLOAT, bits, value, isnormal(value) || value == 0);
}

static void check_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    check_against_printf((sw_spirv_number_type)DOUBLE, bits, value, isnormal(value) || value == 0);
}

static void floats_print_as_printf_prints_them_and_read_back(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < 20000; i++) {
        union {
            uint64_t bits;
            float narrow;
            double wide;
        } random = {sw_hash_mix(1, i)};
        check_float(random.narrow);
        check_double(random.wide);
        check_float(ldexpf((float)(random.bits % 4096), (int)(i % 32) - 24)); /* short, so there are ties */
    }
    for (int power = -325; power <= 308; power++) {
        double value = pow(10, power);
        check_double(value);
        check_double(-nextafter(value, 0));
        check_float(power <= 38 ? (float)value : INFINITY);
    }
    check_double(0x1.fffffffffffffp-1022); /* it has the most digits of all */
    check_double(0x1.fffffffffffffp+1023);
}

static void every_narrow_float_reads_back_and_has_its_value(void **state)
{
    (void)state;
    const sw_spirv_number_type types[] = {HALF, BFLOAT, E4M3, E5M2};
    for (const sw_spirv_number_type *type = types; type < types + SW_COUNT_OF(types); type++) {
        int fraction = type->format.fraction_bits, bias = (1 << (type->format.exponent_bits - 1)) - 1;
        for (int bits = 0; bits < 1 << (type->width - 1); bits++) {
            int exponent = bits >> fraction,
                significand = bits % (1 << fraction) + (exponent ? 1 << fraction : 0);
            double value = ldexp(significand, SW_MAX(exponent, 1) - bias - fraction);
            assert_true(strtod(round_trip(*type, (uint64_t)bits).text, NULL) == value);
            assert_true(strtod(round_trip(*type, (uint64_t)bits + (1U << (type->width - 1))).text, NULL) ==
                        -value);
        }
    }
}

static void literals_have_these_bits(void **state)
{
    (void)state;
    static const struct {
        sw_spirv_number_type type;
        const char *text;
        uint64_t bits;
    } cases[] = {{FLOAT, "0x1p+128", 0x7f800000},
                 {FLOAT, "-0x1.0002p+128", 0xff800100},
                 {FLOAT, "0x1p99999999999999999999999", 0x7f800000},
                 {FLOAT, "0x1.ffffffffffffffffffffp0", 0x3fffffff},
                 {FLOAT, "0x100000000000000000000p-80", 0x3f800000},
                 {FLOAT, "0x.8p1", 0x3f800000},
                 {FLOAT, "0x1.8p-149", 1},
                 {FLOAT, "-1e-50", 0x80000000},
                 {HALF, "65519", 0x7bff},
                 {HALF, "0.99999999", 0x3c00},
                 {BFLOAT, "0.1", 0x3dcc},
                 {E4M3, "448", 0x7e},
                 {E4M3, "320", 0x7a},
                 {E5M2, "60000", 0x7b},
                 {SIGNED(16), "0xffff", UINT64_MAX},
                 {SIGNED(16), "-32768", (uint64_t)-32768},
                 {SIGNED(64), "-9223372036854775808", UINT64_C(1) << 63},
                 {UNSIGNED(8), "+0377", 255},
                 {UNSIGNED(64), "18446744073709551615", UINT64_MAX}};
    for (size_t i = 0; i < SW_COUNT_OF(cases); i++) {
        uint64_t bits;
        assert_int_equal(sw_spirv_read_number(sw_string_of(cases[i].text), cases[i].type, &bits),
                         SW_SPIRV_READ);
        assert_int_equal(bits, cases[i].bits);
        round_trip(cases[i].type, bits);
    }
}

static void expect_refusals(sw_spirv_number_type type, sw_spirv_reading reading, const char *words)
{
    for (const char *word = words; *word;) {
        uint64_t bits;
        size_t length = strcspn(word, " ");
        assert_int_equal(sw_spirv_read_number((sw_string){word, length}, type, &bits), reading);
        word += length + (word[length] == ' ');
    }
}

static void bad_literals_are_refused(void **state)
{
    (void)state;
    expect_refusals((sw_spirv_number_type)FLOAT, SW_SPIRV_MALFORMED,
                    "- . 1e 1f inf --1 0x10 0xp1 0x1p 0x1.1.p1");
    expect_refusals((sw_spirv_number_type)FLOAT, SW_SPIRV_OUT_OF_RANGE, "1e39 -1e400");
    expect_refusals((sw_spirv_number_type)HALF, SW_SPIRV_OUT_OF_RANGE, "65536 1e10");
    expect_refusals((sw_spirv_number_type)E4M3, SW_SPIRV_OUT_OF_RANGE, "449 0x1p9 1e39");
    expect_refusals((sw_spirv_number_type)SIGNED(16), SW_SPIRV_MALFORMED, "- 0x 08 1.0 1a");
    expect_refusals((sw_spirv_number_type)SIGNED(16), SW_SPIRV_OUT_OF_RANGE, "32768 -32769 0x10000");
    expect_refusals((sw_spirv_number_type)UNSIGNED(64), SW_SPIRV_OUT_OF_RANGE, "-1 18446744073709551616");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(floats_print_as_printf_prints_them_and_read_back),
                                       cmocka_unit_test(every_narrow_float_reads_back_and_has_its_value),
                                       cmocka_unit_test(literals_have_these_bits),
                                       cmocka_unit_test(bad_literals_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
