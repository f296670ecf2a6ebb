/* files.h - reading whole files. "-" is standard input. */
#ifndef SW_CLI_FILES_H
#define SW_CLI_FILES_H

#include "seawall/seawall.h"

typedef struct bytes {
    uint8_t *data; /* from malloc */
    size_t size;
} bytes;

/* An input has at most 1 GiB, and text with a byte-order mark comes as plain UTF-8. */
bytes read_input(const char *path);
bytes read_data(const char *path); /* the bytes as they are, however many */

/* False sets errno, for the next two. */
bool try_to_read_input(const char *path, bytes *contents);
bool try_to_read_file(const char *path, bytes *contents); /* the same, but not decoded */
const char *why_unreadable(int error);
_Noreturn void fail_to_read(const char *path);

#endif
