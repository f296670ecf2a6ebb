/* libclc.c - finds libclc's SPIR-V on disk. It is mapped, so that only the parts that are used get read. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "seawall/host.h"

#define FILE_NAME "/clc/spirv64-mesa3d-.spv"

static bool map_file(const char *path, sw_source *library)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct stat status;
    void *data = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0
                     ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                     : MAP_FAILED;
    close(file);
    if (data != MAP_FAILED)
        *library = (sw_source){path, data, (size_t)status.st_size};
    return data != MAP_FAILED;
}

/* The first letters that are sought are rare, which makes memchr many times quicker than memmem. */
static bool mentions(const sw_source *source, const char *text)
{
    const char *data = source->data;
    size_t length = strlen(text);
    for (size_t from = 0; from + length <= source->size;) {
        const char *first = memchr(data + from, text[0], source->size - length - from + 1);
        if (!first)
            return false;
        if (first[1] == text[1] && memcmp(first, text, length) == 0)
            return true;
        from = (size_t)(first - data) + 1;
    }
    return false;
}

bool sw_libclc_open(const sw_source *program, sw_source *library)
{
    static const char *const usual_paths[] = {"/usr/lib" FILE_NAME, "/usr/lib64" FILE_NAME,
                                              "/usr/share" FILE_NAME, "/usr/local/share" FILE_NAME};
    *library = (sw_source){0};
    if (program && !mentions(program, "OpenCL.std") && !mentions(program, "@_Z"))
        return false;
    const char *chosen = getenv("SEAWALL_LIBCLC");
    if (chosen && chosen[0])
        return map_file(chosen, library);
    for (size_t i = 0; i < sizeof usual_paths / sizeof *usual_paths; i++)
        if (map_file(usual_paths[i], library))
            return true;
    return false;
}

void sw_libclc_close(sw_source *library)
{
    if (library->data)
        munmap((void *)library->data, library->size);
    *library = (sw_source){0};
}
