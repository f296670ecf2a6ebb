/* files.c - the command's files.
 *
 * An output goes to a temporary file beside its target and is then renamed. Devices, pipes and the
 * standard streams cannot be replaced, and are written directly. */
#define _POSIX_C_SOURCE 200809L
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "encoding.h"
#include "messages.h"

enum { LARGEST_INPUT = 1 << 30 };

static bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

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

bool has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The standard stream that the path stands for, such as /dev/stdout, or -1. */
static int stream_behind(const char *path, const struct stat *file)
{
    struct stat stream;
    if (strncmp(path, "/dev/", 5) == 0 || strncmp(path, "/proc/", 6) == 0)
        for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++)
            if (fstat(number, &stream) == 0 && is_same_file(&stream, file))
                return number;
    return -1;
}

static bool write_all(int file, const output *what)
{
    for (size_t done = 0; done < what->size;) {
        ssize_t wrote = write(file, (const char *)what->data + done, what->size - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

bool try_to_write_file(const char *path, const void *data, size_t size)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    bool is_whole = file >= 0 && write_all(file, &(output){path, data, size});
    return file >= 0 && close(file) == 0 && is_whole;
}

char *make_temporary_folder(void)
{
    const char *parent = getenv("TMPDIR");
    char *path = format_text("%s/seawall-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(path))
        fail(EXIT_INVALID, path, "cannot make a temporary folder: %s", strerror(errno));
    return path;
}

static _Noreturn void fail_to_write(const char *path, int error)
{
    fail(EXIT_INVALID, is_standard_stream(path) ? "<stdout>" : path, "cannot write the file: %s",
         strerror(error));
}

/* False if the output is an ordinary file, or none yet. */
static bool write_directly(const output *what)
{
    int stream = STDOUT_FILENO;
    if (!is_standard_stream(what->path)) {
        struct stat status;
        if (stat(what->path, &status) != 0)
            return false;
        stream = stream_behind(what->path, &status);
        if (stream < 0 && S_ISREG(status.st_mode))
            return false;
    }
    int file = stream >= 0 ? stream : open(what->path, O_WRONLY);
    if (file < 0 || !write_all(file, what) || (stream < 0 && close(file) != 0))
        fail_to_write(what->path, errno);
    return true;
}

/* `name` in the folder that holds `path`. */
static char *beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    size_t folder = slash && name[0] != '/' ? (size_t)(slash + 1 - path) : 0, length = strlen(name);
    char *joined = allocate_zeroed(folder + length + 1, 1);
    memcpy(joined, path, folder);
    memcpy(joined + folder, name, length + 1);
    return joined;
}

/* A link stays a link: the file that it leads to is replaced. */
static char *follow_links(const char *path)
{
    char *target = or_out_of_memory(strdup(path)), link[PATH_MAX];
    for (int depth = 0; depth < 40; depth++) {
        ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0)
            return target;
        link[length] = '\0';
        char *next = beside(target, link);
        free(target);
        target = next;
    }
    fail_to_write(path, ELOOP);
}

void check_writable(const char *path, const char *input)
{
    struct stat status, source;
    if (is_standard_stream(path))
        return;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        fail_to_write(path, EISDIR);
    if (exists && S_ISREG(status.st_mode) && input && !is_standard_stream(input) &&
        stat(input, &source) == 0 && is_same_file(&status, &source))
        fail(EXIT_USAGE, path, "this file is the input, and would be overwritten; name another");
    char *folder = beside(path, ".");
    if (access(exists ? path : folder, W_OK) != 0)
        fail_to_write(path, errno);
    free(folder);
}

typedef struct replacement {
    const output *what;
    char *target, *temporary; /* the latter is NULL unless the file exists */
} replacement;

static bool write_temporary(replacement *file)
{
    char *name = beside(file->target, ".seawall-XXXXXX");
    int number = mkstemp(name);
    if (number < 0)
        return false;
    file->temporary = name;
    mode_t mask = umask(0);
    umask(mask);
    struct stat old;
    /* Some file systems have no modes, and then the contents are still worth having. */
    (void)fchmod(number, stat(file->target, &old) == 0 ? old.st_mode & 0777 : 0666 & ~mask);
    return write_all(number, file->what) && close(number) == 0;
}

static _Noreturn void abandon(const replacement *files, size_t count, const replacement *culprit)
{
    int error = errno;
    for (size_t i = 0; i < count; i++)
        if (files[i].temporary)
            unlink(files[i].temporary);
    fail_to_write(culprit->what->path, error);
}

void write_outputs(const output *outputs, size_t count)
{
    replacement *files = allocate_zeroed(count, sizeof *files);
    size_t file_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!write_directly(&outputs[i]))
            files[file_count++] = (replacement){.what = &outputs[i], .target = follow_links(outputs[i].path)};
    for (size_t i = 0; i < file_count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(files[earlier].target, files[i].target) == 0)
                fail(EXIT_USAGE, files[i].what->path, "two outputs would go to this file; name another");

    sigset_t all; /* An interruption would leave the temporary files behind. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (size_t i = 0; i < file_count; i++)
        if (!write_temporary(&files[i]))
            abandon(files, file_count, &files[i]);
    for (size_t i = 0; i < file_count; i++) {
        if (rename(files[i].temporary, files[i].target) != 0)
            abandon(files + i, file_count - i, &files[i]);
        free(files[i].temporary);
        free(files[i].target);
    }
    free(files);
}
