/* allocation.c - the C library's allocator, with one way to fail. */
#include "allocation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "messages.h"

void *or_out_of_memory(void *memory)
{
    if (!memory) { /* `fail` would need some */
        fputs("seawall: error: out of memory\n", stderr);
        leave(EXIT_INVALID);
    }
    return memory;
}

void *allocate_zeroed(size_t count, size_t size)
{
    return or_out_of_memory(calloc(count ? count : 1, size));
}

void *copy_bytes(const void *data, size_t size)
{
    void *copy = allocate_zeroed(size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *format_list(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = allocate_zeroed(size, 1);
    vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

sw_context *new_context(void)
{
    return or_out_of_memory(sw_context_create(NULL));
}
