/* paths.c - names of files, taken apart and put together. */
#define _POSIX_C_SOURCE 200809L
#include "paths.h"

#include <string.h>
#include <sys/stat.h>

#include "allocation.h"

bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *name_of_input(const char *path)
{
    return is_standard_stream(path) ? "<stdin>" : path;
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

char *path_in(const char *folder, const char *name, const char *suffix)
{
    return format_text("%s%s%s%s", folder, has_suffix(folder, "/") ? "" : "/", name, suffix);
}

char *path_beside(const char *path, const char *name)
{
    return format_text("%.*s%s", name[0] == '/' ? 0 : (int)(file_name_of(path) - path), path, name);
}

bool are_one_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool stands_for_stream(const char *path, int number)
{
    struct stat file, stream;
    return (strncmp(path, "/dev/", 5) == 0 || strncmp(path, "/proc/", 6) == 0) && stat(path, &file) == 0 &&
           fstat(number, &stream) == 0 && stream.st_dev == file.st_dev && stream.st_ino == file.st_ino;
}
