/* outputs.h - replacing files whole or not at all. "-" is standard output. */
#ifndef SW_CLI_OUTPUTS_H
#define SW_CLI_OUTPUTS_H

#include <stdbool.h>
#include <stddef.h>

/* In place, for a file that nobody else looks at yet. False sets errno. */
bool try_to_write_file(const char *path, const void *data, size_t size);

/* A new folder in $TMPDIR or /tmp. Free its path. */
char *make_temporary_folder(void);

/* Fails now, rather than after a long run, if the file plainly cannot be written or is `input`, which may be
 * NULL. */
void check_writable(const char *path, const char *input);

/* Fails if the output at `path`, which may be NULL, would replace that other file. */
void check_differs(const char *path, const char *needed);

typedef struct output {
    const char *path;
    const void *data;
    size_t size;
} output;

/* Both may be NULL, for an output that was not asked for. */
output text_output(const char *path, const char *text);

/* No file changes until all of them have been written. Those with no path are left out. Call it last: it
 * leaves signals blocked. */
void write_outputs(const output *outputs, size_t count);

#endif
