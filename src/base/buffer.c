/* buffer.c - appending bytes and formatted text. */
#include "base/buffer.h"

#include <stdio.h>

enum { FIRST_CAPACITY = 128 };

/* Leaves a byte to spare, for the zero that ends text. */
static uint8_t *make_room(sw_buffer *buffer, size_t size)
{
    size_t needed = size < SIZE_MAX / 2 ? buffer->count + size + 1 : SIZE_MAX;
    SW_RESERVE(buffer->arena, buffer, SW_MAX(needed, FIRST_CAPACITY));
    return buffer->items + buffer->count;
}

static uint8_t *extend(sw_buffer *buffer, size_t size)
{
    uint8_t *room = make_room(buffer, size);
    buffer->count += (uint32_t)size;
    return room;
}

uint8_t *sw_append_zeros(sw_buffer *buffer, size_t size)
{
    return memset(extend(buffer, size), 0, size);
}

void sw_append(sw_buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(extend(buffer, size), bytes, size);
}

void sw_append_text(sw_buffer *buffer, const char *text)
{
    sw_append(buffer, text, strlen(text));
}

void sw_append_little(sw_buffer *buffer, uint64_t value, unsigned size)
{
    sw_store_little(extend(buffer, size), value, size);
}

void sw_pad_to(sw_buffer *buffer, size_t alignment)
{
    sw_append_zeros(buffer, (size_t)sw_align_up(buffer->count, alignment) - buffer->count);
}

void sw_print_list(sw_buffer *buffer, const char *format, va_list arguments)
{
    char *room = (char *)make_room(buffer, 0);
    size_t available = buffer->capacity - buffer->count;
    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(room, available, format, first_try);
    va_end(first_try);
    if (length < 0)
        return;
    if ((size_t)length >= available)
        (void)vsnprintf((char *)make_room(buffer, (size_t)length), (size_t)length + 1, format, arguments);
    buffer->count += (uint32_t)length;
}

void sw_print(sw_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sw_print_list(buffer, format, arguments);
    va_end(arguments);
}

const char *sw_buffer_text(sw_buffer *buffer)
{
    *make_room(buffer, 0) = '\0';
    return (const char *)buffer->items;
}
