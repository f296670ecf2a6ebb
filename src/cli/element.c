/* element.c - numbers as text. The command never sets a locale, so the C library's conversions are safe. */
#include "element.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00 };

bool is_element_type(element_type type)
{
    bool whole = type.kind == 'i' || type.kind == 'u';
    return (whole || type.kind == 'f') &&
           (type.size == 2 || type.size == 4 || type.size == 8 || (whole && type.size == 1));
}

static uint64_t half_from_double(double value)
{
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    double size = fabs(value);
    if (isnan(value))
        return sign | HALF_NAN;
    if (size >= 65520)
        return sign | HALF_INFINITY;
    /* The significand's leading bit, and any carry from rounding, add themselves to the exponent. */
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return sign | (((uint64_t)(exponent + 14) << 10) + (uint64_t)rint(ldexp(size, 10 - exponent)));
}

static double double_from_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits & HALF_SIGN ? -size : size;
}

static double float_value(uint64_t bits, unsigned size)
{
    uint32_t low = (uint32_t)bits;
    float single;
    double wide;
    memcpy(&single, &low, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    return size == 2 ? double_from_half(bits) : size == 4 ? single : wide;
}

static uint64_t float_bits(const char *text, char **end, unsigned size)
{
    if (size == 4) {
        float single = strtof(text, end);
        uint32_t bits;
        memcpy(&bits, &single, sizeof bits);
        return bits;
    }
    double wide = strtod(text, end);
    uint64_t bits;
    memcpy(&bits, &wide, sizeof bits);
    return size == 2 ? half_from_double(wide) : bits;
}

static bool read_float(element_type type, const char *text, char **end, uint64_t *bits)
{
    *bits = float_bits(text, end, type.size);
    bool says_infinity = tolower((unsigned char)text[*text == '-' || *text == '+']) == 'i';
    return says_infinity || !isinf(float_value(*bits, type.size));
}

/* A hexadecimal number may also give a signed type's bits. */
static bool read_integer(element_type type, const char *text, char **end, uint64_t *bits)
{
    bool negative = *text == '-';
    text += negative || *text == '+';
    if (!isdigit((unsigned char)*text))
        return false;
    bool hexadecimal = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    errno = 0;
    uint64_t size = strtoull(text, end, hexadecimal ? 16 : 10), most = UINT64_MAX >> (64 - 8 * type.size);
    if (negative)
        most = type.kind == 'i' ? most / 2 + 1 : 0;
    else if (type.kind == 'i' && !hexadecimal)
        most /= 2;
    *bits = negative ? -size : size;
    return errno == 0 && size <= most;
}

bool read_element(element_type type, const char **text, uint8_t *into)
{
    char *end;
    uint64_t bits;
    if (!(type.kind == 'f' ? read_float : read_integer)(type, *text, &end, &bits) || end == *text)
        return false;
    for (unsigned i = 0; i < type.size; i++)
        into[i] = (uint8_t)(bits >> 8 * i);
    *text = end;
    return true;
}

static void print_float(FILE *stream, uint64_t bits, unsigned size)
{
    double value = float_value(bits, size);
    char text[40] = "nan";
    if (value == rint(value) && fabs(value) < 1e9)
        snprintf(text, sizeof text, "%.0f", value);
    else if (!isnan(value))
        for (int digits = 1; digits <= 17; digits++) {
            snprintf(text, sizeof text, "%.*g", digits, value);
            if (float_bits(text, NULL, size) == bits)
                break;
        }
    fputs(text, stream);
}

void print_element(FILE *stream, element_type type, const uint8_t *from)
{
    bool negative = type.kind == 'i' && from[type.size - 1] & 0x80;
    uint64_t bits = negative ? UINT64_MAX : 0;
    for (unsigned i = type.size; i-- > 0;)
        bits = bits << 8 | from[i];
    if (type.kind == 'f')
        print_float(stream, bits, type.size);
    else
        fprintf(stream, "%s%" PRIu64, negative ? "-" : "", negative ? -bits : bits);
}
