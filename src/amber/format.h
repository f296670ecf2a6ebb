/* format.h - the element types of a script's buffers, and where their numbers lie. */
#ifndef SW_AMBER_FORMAT_H
#define SW_AMBER_FORMAT_H

#include "base/buffer.h"
#include "base/context.h"
#include "spirv/numbers.h"

/* A scalar, vector or column-major matrix. */
typedef struct sw_amber_format {
    uint8_t kind; /* sw_spirv_number_kind; SW_SPIRV_NO_NUMBER while it is unknown */
    uint8_t size; /* of one number, in bytes */
    uint8_t rows, columns;
    uint8_t column_bytes; /* padding included */
} sw_amber_format;

/* Integers are extended to 64 bits as their type says; floats are the bits of doubles. */
typedef SW_VECTOR(uint64_t) sw_amber_values;

/* The first reads "vec3<float>[]" and "R32G32_UINT", the second "u16vec3". False for no such type. */
bool sw_amber_data_type(sw_string name, bool std140, sw_amber_format *format);
bool sw_amber_glsl_type(sw_string name, bool std140, sw_amber_format *format);

static inline uint32_t sw_amber_element_bytes(sw_amber_format format)
{
    return (uint32_t)format.columns * format.column_bytes;
}

static inline uint32_t sw_amber_element_numbers(sw_amber_format format)
{
    return (uint32_t)format.columns * format.rows;
}

/* Of the number with that index. */
static inline uint64_t sw_amber_offset(sw_amber_format format, uint64_t index)
{
    return index / format.rows * format.column_bytes + index % format.rows * format.size;
}

/* Of the whole elements that hold so many numbers. */
static inline uint64_t sw_amber_extent(sw_amber_format format, uint64_t numbers)
{
    uint32_t each = sw_amber_element_numbers(format);
    return (numbers + each - 1) / each * sw_amber_element_bytes(format);
}

/* False if the text is no number of that kind. An integer that is too wide wraps, as it does in Amber. */
bool sw_amber_read_value(sw_amber_format format, sw_string text, uint64_t *value);

uint64_t sw_amber_load(sw_amber_format format, const uint8_t *from);
void sw_amber_store(sw_amber_format format, uint8_t *to, uint64_t value);
void sw_amber_store_all(sw_amber_format format, uint8_t *to, const sw_amber_values *values);

double sw_amber_as_double(sw_amber_format format, uint64_t value);
uint64_t sw_amber_from_double(double value);
void sw_amber_print_value(sw_buffer *text, sw_amber_format format, uint64_t value);

#define SW_AMBER_DOUBLE ((sw_amber_format){SW_SPIRV_FLOAT, 8, 1, 1, 8})
#define SW_AMBER_FLOAT ((sw_amber_format){SW_SPIRV_FLOAT, 4, 1, 1, 4})

#endif
