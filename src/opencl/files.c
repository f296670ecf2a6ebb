/* files.c - writing files that other processes may be reading. */
#define _POSIX_C_SOURCE 200809L
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program.h"

/* Fowler, Noll and Vo's. */
uint64_t sw_cl_hash(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

bool sw_cl_write_file(const char *path, const blob *parts, size_t count)
{
    static atomic_uint serial;
    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.%ld.%u", path, (long)getpid(), atomic_fetch_add(&serial, 1)) >=
        (int)sizeof draft)
        return false;
    for (char *slash = draft; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(draft, 0777);
    }
    FILE *file = fopen(draft, "wxe");
    if (!file)
        return false;
    bool is_whole = true;
    for (size_t i = 0; i < count; i++)
        is_whole &= parts[i].size == 0 || fwrite(parts[i].data, 1, parts[i].size, file) == parts[i].size;
    is_whole = fclose(file) == 0 && is_whole && rename(draft, path) == 0;
    if (!is_whole)
        remove(draft);
    return is_whole;
}
