/* buffer.h - bytes or text being written. `(sw_buffer){.arena = arena}` is empty. */
#ifndef SW_BASE_BUFFER_H
#define SW_BASE_BUFFER_H

#include <stdarg.h>

#include "base/vector.h"

typedef struct sw_buffer {
    sw_arena *arena;
    uint8_t *items;
    uint32_t count, capacity;
} sw_buffer;

/* Adds `size` zero bytes and returns them. They move when the buffer next grows. */
uint8_t *sw_append_zeros(sw_buffer *buffer, size_t size);
void sw_append(sw_buffer *buffer, const void *bytes, size_t size);
void sw_append_text(sw_buffer *buffer, const char *text); /* without its terminating zero */
void sw_append_little(sw_buffer *buffer, uint64_t value, unsigned size);
void sw_pad_to(sw_buffer *buffer, size_t alignment);

/* Never print floats with these: the result would depend on the host program's locale. */
void sw_print(sw_buffer *buffer, const char *format, ...) SW_PRINTF(2);
void sw_print_list(sw_buffer *buffer, const char *format, va_list arguments);

/* The contents with a zero after them, which `count` leaves out. */
const char *sw_buffer_text(sw_buffer *buffer);

#endif
