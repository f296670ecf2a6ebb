/* numbers.c - literals to bits and back.
 *
 * The same text must give the same words as with Khronos's assembler, so floats round as they do there: a
 * decimal goes to the nearest float or double, and every other loss of precision is towards zero. */
#include "spirv/numbers.h"

#include "spirv/grammar.h"

static sw_binary_format float_format(uint32_t width, const uint32_t *encoding)
{
    if (!encoding && width == 16)
        return SW_BINARY16;
    if (!encoding && width == 32)
        return SW_BINARY32;
    if (!encoding && width == 64)
        return SW_BINARY64;
    if (encoding && width == 16 && *encoding == SPV_FP_ENCODING_B_FLOAT16_KHR)
        return SW_BFLOAT16;
    if (encoding && width == 8 && *encoding == SPV_FP_ENCODING_FLOAT8E4M3_EXT)
        return (sw_binary_format){4, 3};
    if (encoding && width == 8 && *encoding == SPV_FP_ENCODING_FLOAT8E5M2_EXT)
        return (sw_binary_format){5, 2};
    return (sw_binary_format){0, 0};
}

sw_spirv_number_type sw_spirv_declared_number_type(const uint32_t *words, uint32_t count)
{
    uint32_t opcode = count ? words[0] & 0xffff : SPV_OP_NOP;
    if (opcode == SPV_OP_TYPE_INT && count == 4)
        return (sw_spirv_number_type){words[2], words[3] ? SW_SPIRV_SIGNED : SW_SPIRV_UNSIGNED, {0, 0}};
    if (opcode == SPV_OP_TYPE_FLOAT && count >= 3)
        return (sw_spirv_number_type){words[2], SW_SPIRV_FLOAT,
                                      float_format(words[2], count > 3 ? words + 3 : NULL)};
    return (sw_spirv_number_type){.kind = SW_SPIRV_NO_NUMBER};
}

bool sw_spirv_has_literals(sw_spirv_number_type type)
{
    return type.kind == SW_SPIRV_FLOAT ? type.format.exponent_bits != 0 : type.width >= 1 && type.width <= 64;
}

/* Reading */

/* 16 for what is no digit. */
static unsigned digit_value(char character)
{
    unsigned decimal = (unsigned)(character - '0'), letter = (unsigned)((character | 0x20) - 'a');
    return decimal < 10 ? decimal : letter < 6 ? letter + 10 : 16;
}

static bool take(sw_string *text, char character)
{
    if (text->length == 0 || text->text[0] != character)
        return false;
    *text = (sw_string){text->text + 1, text->length - 1};
    return true;
}

/* True for a minus. */
static bool take_sign(sw_string *text)
{
    return !take(text, '+') && take(text, '-');
}

static bool take_hexadecimal_prefix(sw_string *text)
{
    if (text->length < 2 || text->text[0] != '0' || (text->text[1] | 0x20) != 'x')
        return false;
    *text = (sw_string){text->text + 2, text->length - 2};
    return true;
}

static sw_spirv_reading read_digits(sw_string text, unsigned base, uint64_t *value)
{
    bool overflow = false;
    *value = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = digit_value(text.text[i]);
        if (digit >= base)
            return SW_SPIRV_MALFORMED;
        overflow |=
            __builtin_mul_overflow(*value, base, value) || __builtin_add_overflow(*value, digit, value);
    }
    return text.length == 0 ? SW_SPIRV_MALFORMED : overflow ? SW_SPIRV_OUT_OF_RANGE : SW_SPIRV_READ;
}

static sw_spirv_reading read_integer(sw_string text, sw_spirv_number_type type, uint64_t *bits)
{
    bool negative = take_sign(&text), is_signed = type.kind == SW_SPIRV_SIGNED;
    unsigned base = take_hexadecimal_prefix(&text) ? 16 : text.length && text.text[0] == '0' ? 8 : 10;
    sw_spirv_reading reading = read_digits(text, base, bits);
    if (reading != SW_SPIRV_READ)
        return reading;
    bool gives_sign_bit = !is_signed || (base == 16 && !negative);
    uint64_t most = gives_sign_bit ? sw_low_mask(type.width) : sw_low_mask(type.width - 1) + negative;
    if (*bits > most || (negative && !is_signed))
        return SW_SPIRV_OUT_OF_RANGE;
    if (is_signed)
        *bits = (uint64_t)sw_sign_extend(negative ? 0 - *bits : *bits, type.width);
    return SW_SPIRV_READ;
}

static int64_t bias_of(sw_binary_format format)
{
    return (int64_t)sw_low_mask(format.exponent_bits - 1U);
}

/* The bits of infinity, where there is one. */
static uint64_t top_exponent(sw_binary_format format)
{
    return sw_low_mask(format.exponent_bits) << format.fraction_bits;
}

/* E4M3 has none: its top exponent holds numbers, and one NaN. */
static bool has_infinity(sw_binary_format format)
{
    return format.exponent_bits != 4;
}

/* significand x 2^twos, rounded towards zero. The top exponent counts like any other. False if it is too
 * large. */
static bool pack(sw_binary_format format, uint64_t significand, int64_t twos, uint64_t *magnitude)
{
    *magnitude = 0;
    if (significand == 0)
        return true;
    unsigned length = sw_bit_length(significand);
    int64_t exponent = twos + length - 1 + bias_of(format);
    if (exponent > (int64_t)sw_low_mask(format.exponent_bits))
        return false;
    int64_t dropped = 63 - format.fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    uint64_t kept = dropped < 64 ? significand << (64 - length) >> dropped : 0;
    *magnitude =
        ((uint64_t)SW_MAX(exponent - 1, 0) << format.fraction_bits) + kept; /* the leading bit carries */
    return true;
}

static sw_spirv_reading read_hexadecimal_float(sw_string text, sw_binary_format format, uint64_t *magnitude)
{
    uint64_t significand = 0, exponent;
    int64_t twos = 0;
    bool after_point = false, has_digits = false;
    while (!take(&text, 'p') && !take(&text, 'P')) {
        if (!after_point && take(&text, '.')) {
            after_point = true;
            continue;
        }
        unsigned digit = text.length ? digit_value(text.text[0]) : 16;
        if (digit == 16)
            return SW_SPIRV_MALFORMED;
        take(&text, text.text[0]);
        has_digits = true;
        twos += (significand >> 60 ? 4 : 0) - (after_point ? 4 : 0);
        significand = significand >> 60 ? significand : significand << 4 | digit;
    }
    bool negative = take_sign(&text);
    sw_spirv_reading reading = read_digits(text, 10, &exponent);
    if (reading == SW_SPIRV_MALFORMED || !has_digits)
        return SW_SPIRV_MALFORMED;
    int64_t far = INT64_C(1) << 40,
            size = reading == SW_SPIRV_READ && exponent < (uint64_t)far ? (int64_t)exponent : far;
    if (pack(format, significand, twos + (negative ? -size : size), magnitude))
        return SW_SPIRV_READ;
    *magnitude = top_exponent(format);
    return has_infinity(format) ? SW_SPIRV_READ : SW_SPIRV_OUT_OF_RANGE;
}

/* Its magnitude is significand x 2^twos. */
typedef struct unpacked {
    uint64_t significand;
    int twos;
} unpacked;

static unpacked unpack(sw_binary_format format, uint64_t bits)
{
    int64_t exponent = (int64_t)(bits >> format.fraction_bits & sw_low_mask(format.exponent_bits));
    return (unpacked){(bits & sw_low_mask(format.fraction_bits)) | (uint64_t)(exponent != 0)
                                                                       << format.fraction_bits,
                      (int)(SW_MAX(exponent, 1) - bias_of(format) - format.fraction_bits)};
}

static sw_spirv_reading read_decimal_float(sw_string text, sw_spirv_number_type type, uint64_t *magnitude)
{
    const uint64_t largest_e4m3 = 0x43e00000; /* 448 */
    sw_binary_format first = type.width == 64 ? SW_BINARY64 : SW_BINARY32;
    uint64_t nearest;
    if (take(&text, '+') || take(&text, '-') || !sw_read_decimal(text, first, &nearest))
        return SW_SPIRV_MALFORMED;
    unpacked value = unpack(first, nearest);
    bool fits =
        pack(type.format, value.significand, value.twos, magnitude) &&
        (has_infinity(type.format) ? *magnitude < top_exponent(type.format) : nearest <= largest_e4m3);
    return fits ? SW_SPIRV_READ : SW_SPIRV_OUT_OF_RANGE;
}

sw_spirv_reading sw_spirv_read_number(sw_string text, sw_spirv_number_type type, uint64_t *bits)
{
    *bits = 0;
    if (type.kind != SW_SPIRV_FLOAT)
        return read_integer(text, type, bits);
    uint64_t negative = take_sign(&text);
    sw_spirv_reading reading = take_hexadecimal_prefix(&text)
                                   ? read_hexadecimal_float(text, type.format, bits)
                                   : read_decimal_float(text, type, bits);
    *bits |= negative << (type.width - 1);
    return reading;
}

/* Printing */

char *sw_spirv_format_unsigned(char *to, uint64_t value)
{
    char *end = to + 1 + (value >= 10) + (value >= 100) + (value >= 1000);
    for (uint64_t rest = value; rest >= 10000; rest /= 10)
        end++;
    for (char *at = end; at > to; value /= 10)
        *--at = (char)('0' + value % 10);
    return end;
}

static char *format_exponent(char *to, char letter, int exponent, bool two_digits)
{
    unsigned size = (unsigned)(exponent < 0 ? -exponent : exponent);
    *to++ = letter;
    *to++ = exponent < 0 ? '-' : '+';
    if (two_digits && size < 10)
        *to++ = '0';
    return sw_spirv_format_unsigned(to, size);
}

static char *format_hexadecimal_float(char *to, unpacked value)
{
    unsigned length = sw_bit_length(value.significand);
    uint64_t fraction = length > 1 ? value.significand << (65 - length) : 0;
    *to++ = '0';
    *to++ = 'x';
    *to++ = length ? '1' : '0';
    if (fraction)
        *to++ = '.';
    for (; fraction; fraction <<= 4)
        *to++ = "0123456789abcdef"[fraction >> 60];
    return format_exponent(to, 'p', length ? value.twos + (int)length - 1 : 0, false);
}

enum { LIMB = 1000000000, LIMB_DIGITS = 9, MOST_LIMBS = 86 /* a double has at most 767 digits */ };

/* digits[0].digits[1]... x 10^exponent */
typedef struct decimal {
    char digits[MOST_LIMBS * LIMB_DIGITS];
    int count, exponent;
} decimal;

/* Every digit of a value that is not zero. Halving is multiplying by 5 and moving the point. */
static void expand(decimal *result, unpacked value)
{
    uint32_t limbs[MOST_LIMBS] = {(uint32_t)(value.significand % LIMB), (uint32_t)(value.significand / LIMB)};
    int count = limbs[1] ? 2 : 1;
    for (int left = value.twos < 0 ? -value.twos : value.twos; left > 0;) {
        uint64_t factor = 1, carry = 0;
        for (; left > 0 && factor < LIMB / 5; left--)
            factor *= value.twos < 0 ? 5 : 2;
        for (int i = 0; i < count; i++, carry /= LIMB)
            limbs[i] = (uint32_t)((carry += limbs[i] * factor) % LIMB);
        if (carry)
            limbs[count++] = (uint32_t)carry;
    }
    char *at = sw_spirv_format_unsigned(result->digits, limbs[--count]);
    for (; count-- > 0; at += LIMB_DIGITS)
        for (int i = LIMB_DIGITS; i-- > 0; limbs[count] /= 10)
            at[i] = (char)('0' + limbs[count] % 10);
    result->count = (int)(at - result->digits);
    result->exponent = result->count - 1 + SW_MIN(value.twos, 0);
}

static void drop_trailing(decimal *number, char digit)
{
    while (number->count > 0 && number->digits[number->count - 1] == digit)
        number->count--;
}

/* To nearest, ties to even, leaving no zero at the end. */
static void round_decimal(decimal *number, int precision)
{
    drop_trailing(number, '0');
    if (number->count <= precision)
        return;
    char next = number->digits[precision];
    bool up =
        next > '5' || (next == '5' && (number->count > precision + 1 || number->digits[precision - 1] & 1));
    number->count = precision;
    drop_trailing(number, up ? '9' : '0');
    if (number->count == 0) {
        number->digits[number->count++] = '0';
        number->exponent++;
    }
    if (up)
        number->digits[number->count - 1]++;
}

/* As C's %g. */
static char *format_decimal_float(char *to, unpacked value, int precision)
{
    decimal number;
    expand(&number, value);
    round_decimal(&number, precision);
    bool scientific = number.exponent < -4 || number.exponent >= precision;
    int units = scientific ? 0 : number.exponent; /* which digit comes before the point */
    for (int i = SW_MIN(units, 0); i <= units || i < number.count; i++) {
        if (i == units + 1)
            *to++ = '.';
        *to++ = (char)(i >= 0 && i < number.count ? number.digits[i] : '0');
    }
    return scientific ? format_exponent(to, 'e', number.exponent, true) : to;
}

static char *format_float(char *to, sw_spirv_number_type type, uint64_t bits)
{
    uint64_t exponent = bits & top_exponent(type.format);
    unpacked value = unpack(type.format, bits);
    if (bits >> (type.width - 1) & 1)
        *to++ = '-';
    if (type.width >= 32 && value.significand == 0)
        return sw_spirv_format_unsigned(to, 0);
    if (type.width < 32 || exponent == 0 || exponent == top_exponent(type.format))
        return format_hexadecimal_float(to, value);
    return format_decimal_float(to, value, type.width == 32 ? 9 : 17);
}

char *sw_spirv_format_number(char *to, sw_spirv_number_type type, uint64_t bits)
{
    if (type.kind == SW_SPIRV_FLOAT)
        return format_float(to, type, bits);
    int64_t extended = sw_sign_extend(bits, type.width <= 32 ? 32 : 64);
    if (type.kind != SW_SPIRV_SIGNED || extended >= 0)
        return sw_spirv_format_unsigned(to, bits);
    *to++ = '-';
    return sw_spirv_format_unsigned(to, 0 - (uint64_t)extended);
}
