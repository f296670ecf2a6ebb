/* numbers.h - the numbers of SPIR-V's assembly text, read and printed exactly and without the locale. */
#ifndef SW_SPIRV_NUMBERS_H
#define SW_SPIRV_NUMBERS_H

#include "base/decimal.h"

typedef enum sw_spirv_number_kind {
    SW_SPIRV_NO_NUMBER,
    SW_SPIRV_UNSIGNED,
    SW_SPIRV_SIGNED,
    SW_SPIRV_FLOAT
} sw_spirv_number_kind;

typedef struct sw_spirv_number_type {
    uint32_t width;
    uint8_t kind;            /* sw_spirv_number_kind */
    sw_binary_format format; /* of a float; zeros if no format has that width and encoding */
} sw_spirv_number_type;

#define SW_SPIRV_WORD_TYPE ((sw_spirv_number_type){32, SW_SPIRV_UNSIGNED, {0, 0}})
#define SW_SPIRV_FLOAT_TYPE ((sw_spirv_number_type){32, SW_SPIRV_FLOAT, {8, 23}})

/* What a whole OpTypeInt or OpTypeFloat declares. Any other instruction gives SW_SPIRV_NO_NUMBER. */
sw_spirv_number_type sw_spirv_declared_number_type(const uint32_t *words, uint32_t count);

/* Can the functions below read and print numbers of the type? */
bool sw_spirv_has_literals(sw_spirv_number_type type);

typedef enum sw_spirv_reading { SW_SPIRV_READ, SW_SPIRV_MALFORMED, SW_SPIRV_OUT_OF_RANGE } sw_spirv_reading;

/* Integers are as in C, and a signed one is extended to 64 bits. Floats are decimal or hexadecimal. */
sw_spirv_reading sw_spirv_read_number(sw_string text, sw_spirv_number_type type, uint64_t *bits);

/* These write at most so many characters, with no zero after them, and return where they stopped. */
enum { SW_SPIRV_NUMBER_ROOM = 32 };
char *sw_spirv_format_unsigned(char *to, uint64_t value);
char *sw_spirv_format_number(char *to, sw_spirv_number_type type, uint64_t bits);

#endif
