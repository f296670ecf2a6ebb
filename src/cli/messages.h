/* messages.h - messages and exit statuses. A message may quote the input. */
#ifndef SW_CLI_MESSAGES_H
#define SW_CLI_MESSAGES_H

#include <stdio.h>

#include "seawall/seawall.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { EXIT_INVALID = 1, EXIT_USAGE = 2, EXIT_INTERNAL = 70, EXIT_UNSUPPORTED = 77 };

int exit_status_of(sw_status status);

/* Exits without freeing anything. */
_Noreturn void leave(int status);

/* Prints "PLACE: error: ..." and exits. Without a place, the command's name stands there. */
_Noreturn void fail(int status, const char *place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same, but these go on. */
void complain(const char *place, const char *format, ...) __attribute__((format(printf, 2, 3)));

void warn(const char *place, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The input's control characters must not reach a terminal. All but those in `kept` become `?`. */
void print_tamely(FILE *out, const char *text, size_t length, const char *kept);

/* Those of the latest call, with their lines of `source`. */
void print_diagnostics(const sw_context *context, const sw_source *source);

/* Unless the call succeeded, prints its diagnostics with their lines of `source`, and exits. */
void check_call(sw_status status, const sw_context *context, const sw_source *source);

/* The same for a call that failed, with an exit status of the caller's choice. */
_Noreturn void fail_with_diagnostics(int status, const sw_context *context, const sw_source *source);

/* Prints the dumps and pass times that were asked for. `compiled` may be NULL. */
void print_compiler_log(const sw_compiled *compiled);

#endif
