/* files.c - reading whole files, whether or not their size is known. */
#define _POSIX_C_SOURCE 200809L
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "allocation.h"
#include "encoding.h"
#include "messages.h"
#include "paths.h"

enum { LARGEST_INPUT = 1 << 30 };

static bool read_all(int file, size_t limit, bytes *contents)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    errno = EFBIG;
    if (S_ISREG(status.st_mode) && (size_t)status.st_size > limit)
        return false;
    size_t capacity = S_ISREG(status.st_mode) ? (size_t)status.st_size + 1 : 1 << 16;
    contents->data = or_out_of_memory(malloc(capacity));
    for (ssize_t got; (got = read(file, contents->data + contents->size, capacity - contents->size)) != 0;) {
        if (got < 0 && errno != EINTR)
            return false;
        contents->size += got > 0 ? (size_t)got : 0;
        errno = EFBIG;
        if (contents->size > limit)
            return false;
        if (contents->size == capacity) {
            capacity = capacity < limit / 2 ? 2 * capacity : limit + 1;
            contents->data = or_out_of_memory(realloc(contents->data, capacity));
        }
    }
    return true;
}

static bool read_at_most(const char *path, size_t limit, bytes *contents)
{
    *contents = (bytes){0};
    int file = is_standard_stream(path) ? STDIN_FILENO : open(path, O_RDONLY);
    if (file < 0)
        return false;
    bool whole = read_all(file, limit, contents);
    int error = errno;
    if (!is_standard_stream(path))
        close(file);
    if (!whole) {
        free(contents->data);
        *contents = (bytes){0};
    }
    errno = error;
    return whole;
}

bool try_to_read_file(const char *path, bytes *contents)
{
    return read_at_most(path, LARGEST_INPUT, contents);
}

bool try_to_read_input(const char *path, bytes *contents)
{
    if (!try_to_read_file(path, contents))
        return false;
    decode_text(contents);
    return true;
}

const char *why_unreadable(int error)
{
    return error == EFBIG ? "an input of more than 1 GiB is not supported" : strerror(error);
}

void fail_to_read(const char *path)
{
    fail(errno == EFBIG ? EXIT_UNSUPPORTED : EXIT_INVALID, path, "cannot read the file: %s",
         why_unreadable(errno));
}

bytes read_input(const char *path)
{
    bytes contents;
    if (!try_to_read_input(path, &contents))
        fail_to_read(path);
    return contents;
}

bytes read_data(const char *path)
{
    bytes contents;
    if (!read_at_most(path, SIZE_MAX, &contents))
        fail_to_read(path);
    return contents;
}
