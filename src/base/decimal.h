/* decimal.h - numbers into binary floats, exactly, with neither the locale nor the host's arithmetic. */
#ifndef SW_BASE_DECIMAL_H
#define SW_BASE_DECIMAL_H

#include "base/common.h"

/* A sign bit, an exponent and a fraction, as in IEEE 754. No wider than a double in either part. */
typedef struct sw_binary_format {
    uint8_t exponent_bits, fraction_bits;
} sw_binary_format;

#define SW_BINARY16 ((sw_binary_format){5, 10})
#define SW_BFLOAT16 ((sw_binary_format){8, 7})
#define SW_BINARY32 ((sw_binary_format){8, 23})
#define SW_BINARY64 ((sw_binary_format){11, 52})

/* The bits of the float nearest to all of a text such as "-12.5e-3" or "0x1.8p3", ties to even. False if it
 * is no number. */
bool sw_read_decimal(sw_string text, sw_binary_format format, uint64_t *bits);

/* Likewise from the bits of a double. False if something was lost, be it only of a NaN's payload. */
bool sw_narrow_double(uint64_t double_bits, sw_binary_format format, uint64_t *bits);

#endif
