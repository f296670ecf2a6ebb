/* printed.h - the buffer in which a kernel leaves its calls to printf. docs/builtins.md describes it. */
#ifndef SW_BASE_PRINTED_H
#define SW_BASE_PRINTED_H

/* The type name of the parameter that a kernel gains. Its number is the format's version. */
#define SW_PRINTF_BUFFER_TYPE "__seawall_printf_1*"

enum {
    /* The header is two i32: the bytes that calls have asked for, and the bytes that there is room for. */
    SW_PRINTF_HEADER_BYTES = 8,
    SW_PRINTF_LARGEST_RECORD = 16 << 10, /* so much more follows the room, for records that do not fit */

    /* An argument's first word is its count of lanes, plus these times their bits and whether they are
       floats. */
    SW_PRINTF_BITS_UNIT = 1 << 8,
    SW_PRINTF_IS_FLOAT = 1 << 16
};

#endif
