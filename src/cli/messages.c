/* messages.c - what the command says on standard error. */
#include "messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"

void leave(int status)
{
    fflush(NULL);
    _Exit(status);
}

void print_tamely(FILE *out, const char *text, size_t length, const char *kept)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool is_control = byte < ' ' || byte == 0x7f;
        fputc(is_control && !(byte && strchr(kept, byte)) ? '?' : byte, out);
    }
}

static void put(const char *text, size_t length)
{
    print_tamely(stderr, text, length, "\n\t");
}

static void say(const char *place, const char *severity, const char *format, va_list arguments)
{
    char *message = format_list(format, arguments);
    place = place ? place : "seawall";
    put(place, strlen(place));
    fprintf(stderr, ": %s: ", severity);
    put(message, strlen(message));
    fputc('\n', stderr);
    free(message);
}

void complain(const char *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(place, "error", format, arguments);
    va_end(arguments);
}

void fail(int status, const char *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(place, "error", format, arguments);
    va_end(arguments);
    leave(status);
}

void warn(const char *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(place, "warning", format, arguments);
    va_end(arguments);
}

static const char *find_line(const sw_source *source, uint32_t number, size_t *length)
{
    const char *line = source->data, *end = line + source->size;
    for (;;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        if (--number == 0) {
            *length = (size_t)((newline ? newline : end) - line);
            *length -= *length > 0 && line[*length - 1] == '\r';
            return line;
        }
        if (!newline)
            return NULL;
        line = newline + 1;
    }
}

static void print_excerpt(const sw_source *source, const sw_diagnostic *diagnostic)
{
    const size_t reach = 80; /* of a long line, how much is shown on each side of the caret */
    size_t length = 0, caret = diagnostic->column ? diagnostic->column - 1 : 0;
    const char *line = find_line(source, diagnostic->line, &length);
    if (!line || length == 0 || caret > length || memchr(line, 0, length))
        return;
    size_t start = caret > reach ? caret - reach : 0, end = length > caret + reach ? caret + reach : length;
    fputs(start > 0 ? "  ..." : "  ", stderr);
    put(line + start, end - start);
    fputs(end < length ? "...\n" : "\n", stderr);
    if (diagnostic->column == 0)
        return;
    fputs(start > 0 ? "     " : "  ", stderr);
    for (size_t i = start; i < caret; i++)
        if ((line[i] & 0xc0) != 0x80) /* a UTF-8 sequence takes one column */
            fputc(line[i] == '\t' ? '\t' : ' ', stderr);
    fputs("^\n", stderr);
}

static void print_diagnostic(const sw_diagnostic *diagnostic, const sw_source *source)
{
    const char *file = diagnostic->file ? diagnostic->file : "seawall";
    put(file, strlen(file));
    if (diagnostic->line)
        fprintf(stderr, ":%u", diagnostic->line);
    if (diagnostic->line && diagnostic->column)
        fprintf(stderr, ":%u", diagnostic->column);
    fputs(": error: ", stderr);
    put(diagnostic->message, strlen(diagnostic->message));
    fputc('\n', stderr);
    if (diagnostic->line && diagnostic->file && strcmp(diagnostic->file, source->name) == 0)
        print_excerpt(source, diagnostic);
}

void print_diagnostics(const sw_context *context, const sw_source *source)
{
    const sw_diagnostic *diagnostic;
    for (size_t i = 0; (diagnostic = sw_context_diagnostic(context, i)); i++)
        print_diagnostic(diagnostic, source);
}

void fail_with_diagnostics(int status, const sw_context *context, const sw_source *source)
{
    print_diagnostics(context, source);
    leave(status);
}

int exit_status_of(sw_status status)
{
    switch (status) {
    case SW_OK: return EXIT_SUCCESS;
    case SW_INVALID_USAGE: return EXIT_USAGE;
    case SW_UNSUPPORTED: return EXIT_UNSUPPORTED;
    case SW_INTERNAL_ERROR: return EXIT_INTERNAL;
    default: return EXIT_INVALID;
    }
}

void check_call(sw_status status, const sw_context *context, const sw_source *source)
{
    if (status != SW_OK)
        fail_with_diagnostics(exit_status_of(status), context, source);
}

void print_compiler_log(const sw_compiled *compiled)
{
    if (!compiled)
        return;
    if (compiled->log && compiled->log[0])
        fputs(compiled->log, stderr);
    uint64_t total = 0;
    for (size_t i = 0; i < compiled->pass_count; i++) {
        fprintf(stderr, "%10.1f us  %s\n", (double)compiled->passes[i].nanoseconds / 1e3,
                compiled->passes[i].name);
        total += compiled->passes[i].nanoseconds;
    }
    if (compiled->pass_count > 0)
        fprintf(stderr, "%10.1f us  total\n", (double)total / 1e3);
}
