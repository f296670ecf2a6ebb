/* format.c - type names, and numbers between text, memory and 64 bits. */
#include "amber/format.h"

#include <math.h>

#include "base/arithmetic.h"

typedef struct scalar_name {
    char amber[8], glsl[10], vector_prefix[4];
    uint8_t kind, size;
} scalar_name;

static const scalar_name scalars[] = {
    {"int8", "int8_t", "i8", SW_SPIRV_SIGNED, 1},       {"uint8", "uint8_t", "u8", SW_SPIRV_UNSIGNED, 1},
    {"int16", "int16_t", "i16", SW_SPIRV_SIGNED, 2},    {"uint16", "uint16_t", "u16", SW_SPIRV_UNSIGNED, 2},
    {"int64", "int64_t", "i64", SW_SPIRV_SIGNED, 8},    {"uint64", "uint64_t", "u64", SW_SPIRV_UNSIGNED, 8},
    {"int32", "int", "i", SW_SPIRV_SIGNED, 4},          {"uint32", "uint", "u", SW_SPIRV_UNSIGNED, 4},
    {"float16", "float16_t", "f16", SW_SPIRV_FLOAT, 2}, {"double", "double", "d", SW_SPIRV_FLOAT, 8},
    {"float", "float", "", SW_SPIRV_FLOAT, 4}};

static bool skip(sw_string *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->text, prefix, length) != 0)
        return false;
    *text = (sw_string){text->text + length, text->length - length};
    return true;
}

static bool read_dimension(sw_string *text, uint8_t *dimension)
{
    *dimension = skip(text, "2") ? 2 : skip(text, "3") ? 3 : skip(text, "4") ? 4 : 0;
    return *dimension != 0;
}

/* Reads "vec3", "mat2" or "mat2x3". */
static bool read_shape(sw_string *text, sw_amber_format *format)
{
    if (skip(text, "vec"))
        return read_dimension(text, &format->rows);
    if (!skip(text, "mat") || !read_dimension(text, &format->columns))
        return false;
    format->rows = format->columns;
    return !skip(text, "x") || read_dimension(text, &format->rows);
}

static bool lay_out(sw_amber_format *format, const scalar_name *scalar, bool round_to_16)
{
    format->kind = scalar->kind;
    format->size = scalar->size;
    unsigned bytes = scalar->size * (format->rows == 3 ? 4U : format->rows);
    format->column_bytes = (uint8_t)sw_align_up(bytes, round_to_16 ? 16 : 1);
    return true;
}

static bool read_image_format(sw_string name, sw_amber_format *format)
{
    *format = (sw_amber_format){.columns = 1};
    while (format->rows < 4 &&
           (skip(&name, "R") || skip(&name, "G") || skip(&name, "B") || skip(&name, "A"))) {
        uint8_t size = skip(&name, "8")    ? 1
                       : skip(&name, "16") ? 2
                       : skip(&name, "32") ? 4
                       : skip(&name, "64") ? 8
                                           : 0;
        if (size == 0 || (format->rows++ > 0 && size != format->size))
            return false;
        format->size = size;
    }
    format->column_bytes = (uint8_t)(format->rows * format->size);
    if (sw_string_is(name, "_SFLOAT") && format->size > 1)
        format->kind = SW_SPIRV_FLOAT;
    else if (sw_string_is(name, "_SINT") || sw_string_is(name, "_SNORM"))
        format->kind = SW_SPIRV_SIGNED;
    else if (sw_string_is(name, "_UINT") || sw_string_is(name, "_UNORM"))
        format->kind = SW_SPIRV_UNSIGNED;
    return format->rows > 0 && format->kind != SW_SPIRV_NO_NUMBER;
}

bool sw_amber_data_type(sw_string name, bool std140, sw_amber_format *format)
{
    *format = (sw_amber_format){.rows = 1, .columns = 1};
    sw_string inner = name;
    bool is_shaped = read_shape(&inner, format) && skip(&inner, "<");
    for (const scalar_name *scalar = scalars; scalar < scalars + SW_COUNT_OF(scalars); scalar++) {
        sw_string rest = is_shaped ? inner : name;
        if (!skip(&rest, scalar->amber) || (is_shaped && !skip(&rest, ">")))
            continue;
        bool is_array = skip(&rest, "[]");
        if (rest.length == 0)
            return lay_out(format, scalar, std140 && (is_array || format->columns > 1));
    }
    return read_image_format(name, format);
}

bool sw_amber_glsl_type(sw_string name, bool std140, sw_amber_format *format)
{
    for (const scalar_name *scalar = scalars; scalar < scalars + SW_COUNT_OF(scalars); scalar++) {
        *format = (sw_amber_format){.rows = 1, .columns = 1};
        sw_string rest = name;
        if (sw_string_is(name, scalar->glsl) ||
            (skip(&rest, scalar->vector_prefix) && read_shape(&rest, format) && rest.length == 0))
            return lay_out(format, scalar, std140 && format->columns > 1);
    }
    return false;
}

uint64_t sw_amber_from_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double sw_amber_as_double(sw_amber_format format, uint64_t value)
{
    double real;
    memcpy(&real, &value, sizeof real);
    if (format.kind == SW_SPIRV_FLOAT)
        return real;
    return format.kind == SW_SPIRV_SIGNED ? (double)(int64_t)value : (double)value;
}

static uint64_t extend(sw_amber_format format, uint64_t bits)
{
    unsigned width = 8U * format.size;
    return format.kind == SW_SPIRV_SIGNED ? (uint64_t)sw_sign_extend(bits, width) : bits & sw_low_mask(width);
}

/* Unlike in C, a leading zero does not mean octal. Scripts also write "0.0". */
static bool read_integer(sw_string text, uint64_t *value)
{
    bool negative = skip(&text, "-");
    if (text.length > 2 && memcmp(text.text + text.length - 2, ".0", 2) == 0)
        text.length -= 2;
    while (text.length > 1 && text.text[0] == '0' && text.text[1] != 'x')
        skip(&text, "0");
    if (sw_spirv_read_number(text, (sw_spirv_number_type){.width = 64, .kind = SW_SPIRV_UNSIGNED}, value) !=
        SW_SPIRV_READ)
        return false;
    *value = negative ? -*value : *value;
    return true;
}

static bool read_real(sw_string text, double *real)
{
    sw_string size = text;
    bool negative = skip(&size, "-");
    uint64_t bits;
    if (sw_string_is(size, "nan") || sw_string_is(size, "NaN") || sw_string_is(size, "NAN"))
        *real = NAN;
    else if (sw_string_is(size, "inf") || sw_string_is(size, "INF"))
        *real = negative ? -INFINITY : INFINITY;
    else if (sw_read_decimal(text, SW_BINARY64, &bits))
        memcpy(real, &bits, sizeof bits);
    else
        return false;
    return true;
}

bool sw_amber_read_value(sw_amber_format format, sw_string text, uint64_t *value)
{
    double real;
    if (format.kind != SW_SPIRV_FLOAT) {
        if (!read_integer(text, value))
            return false;
        *value = extend(format, *value);
        return true;
    }
    if (!read_real(text, &real))
        return false;
    *value = sw_amber_from_double(format.size == 8 ? real : (float)real);
    return true;
}

uint64_t sw_amber_load(sw_amber_format format, const uint8_t *from)
{
    uint64_t bits = sw_load_little(from, format.size);
    if (format.kind != SW_SPIRV_FLOAT || format.size == 8)
        return extend(format, bits);
    if (format.size == 2)
        return sw_float_convert(64, 16, bits, SW_ROUND_TO_EVEN);
    uint32_t word = (uint32_t)bits;
    float single;
    memcpy(&single, &word, sizeof single);
    return sw_amber_from_double(single);
}

void sw_amber_store(sw_amber_format format, uint8_t *to, uint64_t value)
{
    uint64_t bits = value;
    if (format.kind == SW_SPIRV_FLOAT && format.size == 4)
        sw_narrow_double(value, SW_BINARY32, &bits);
    /* Amber rounds halves towards zero, and scripts' expectations count on it. */
    if (format.kind == SW_SPIRV_FLOAT && format.size == 2)
        bits = sw_float_convert(16, 64, value, SW_ROUND_TO_ZERO);
    sw_store_little(to, bits, format.size);
}

void sw_amber_store_all(sw_amber_format format, uint8_t *to, const sw_amber_values *values)
{
    for (uint32_t i = 0; i < values->count; i++)
        sw_amber_store(format, to + sw_amber_offset(format, i), values->items[i]);
}

void sw_amber_print_value(sw_buffer *text, sw_amber_format format, uint64_t value)
{
    sw_spirv_number_type type = {64, format.kind, SW_BINARY64};
    double real = sw_amber_as_double(format, value);
    if (!isfinite(real)) {
        sw_append_text(text, isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
        return;
    }
    if (format.kind == SW_SPIRV_FLOAT && format.size < 8) {
        type = SW_SPIRV_FLOAT_TYPE;
        sw_narrow_double(value, SW_BINARY32, &value);
    }
    char digits[SW_SPIRV_NUMBER_ROOM];
    sw_append(text, digits, (size_t)(sw_spirv_format_number(digits, type, value) - digits));
}
