/* allocation.h - memory for a program that gives up when it runs out. */
#ifndef SW_CLI_ALLOCATION_H
#define SW_CLI_ALLOCATION_H

#include <stdarg.h>

#include "seawall/seawall.h"

void *or_out_of_memory(void *memory);
void *allocate_zeroed(size_t count, size_t size);
void *copy_bytes(const void *data, size_t size); /* with a zero after them */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *format_list(const char *format, va_list arguments);
sw_context *new_context(void);

#endif
