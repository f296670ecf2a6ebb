/* outputs.c - the command's results.
 *
 * An output goes to a temporary file beside its target and is then renamed. Devices, pipes and the
 * standard streams cannot be replaced, and are written directly. */
#define _POSIX_C_SOURCE 200809L
#include "outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "allocation.h"
#include "messages.h"
#include "paths.h"

/* The standard stream that the path stands for, such as /dev/stdout, or -1. */
static int stream_behind(const char *path)
{
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++)
        if (stands_for_stream(path, number))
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
        stream = stream_behind(what->path);
        if (stream < 0 && S_ISREG(status.st_mode))
            return false;
    }
    int file = stream >= 0 ? stream : open(what->path, O_WRONLY);
    if (file < 0 || !write_all(file, what) || (stream < 0 && close(file) != 0))
        fail_to_write(what->path, errno);
    return true;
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
        char *next = path_beside(target, link);
        free(target);
        target = next;
    }
    fail_to_write(path, ELOOP);
}

static bool would_replace(const char *path, const char *input)
{
    struct stat status;
    return path && input && !is_standard_stream(path) && !is_standard_stream(input) &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode) && are_one_file(path, input);
}

void check_differs(const char *path, const char *needed)
{
    if (would_replace(path, needed))
        fail(EXIT_USAGE, path,
             "this file is read as well as the input, and would be overwritten; name another");
}

void check_writable(const char *path, const char *input)
{
    struct stat status;
    if (is_standard_stream(path))
        return;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        fail_to_write(path, EISDIR);
    if (would_replace(path, input))
        fail(EXIT_USAGE, path, "this file is the input, and would be overwritten; name another");
    char *folder = path_beside(path, ".");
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
    char *name = path_beside(file->target, ".seawall-XXXXXX");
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

/* However they are spelled, and although the file may not exist yet. */
static bool are_one_place(const char *path, const char *other)
{
    if (strcmp(file_name_of(path), file_name_of(other)) != 0)
        return false;
    char *folder = path_beside(path, "."), *other_folder = path_beside(other, ".");
    bool is_same = are_one_file(folder, other_folder);
    free(folder);
    free(other_folder);
    return is_same;
}

output text_output(const char *path, const char *text)
{
    return (output){path, text, text ? strlen(text) : 0};
}

void write_outputs(const output *outputs, size_t count)
{
    replacement *files = allocate_zeroed(count, sizeof *files);
    size_t file_count = 0;
    for (size_t i = 0; i < count; i++)
        if (outputs[i].path && !write_directly(&outputs[i]))
            files[file_count++] = (replacement){.what = &outputs[i], .target = follow_links(outputs[i].path)};
    for (size_t i = 0; i < file_count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (are_one_place(files[earlier].target, files[i].target))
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
