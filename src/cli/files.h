/* files.h - reading whole files, and replacing them whole or not at all. "-" is a standard stream. */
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

/* In place, for a file that nobody else looks at yet. False sets errno. */
bool try_to_write_file(const char *path, const void *data, size_t size);

/* A new folder in $TMPDIR or /tmp. Free its path. */
char *make_temporary_folder(void);

bool has_suffix(const char *path, const char *suffix);
const char *file_name_of(const char *path); /* what follows the last slash */

/* Fails now, rather than after a long run, if the file plainly cannot be written or is `input`, which may be
 * NULL. */
void check_writable(const char *path, const char *input);

typedef struct output {
    const char *path;
    const void *data;
    size_t size;
} output;

/* No file changes until all of them have been written. Call it last: it leaves signals blocked. */
void write_outputs(const output *outputs, size_t count);

#endif
