/* workspace.c - an allocator that moves a pointer through huge pages, and turns to malloc when they run out.
 */
#define _DEFAULT_SOURCE
#include "workspace.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "allocation.h"
#include "encoding.h"
#include "files.h"
#include "paths.h"

enum {
    HUGE_PAGE = 2 << 20,
    ROOM = 32 * HUGE_PAGE,
    SMALLEST_INPUT = 16 << 10, /* below this, clearing a huge page takes longer than the faults do */
    ALIGNMENT = 64
};

static void *allocate(void *user, size_t size)
{
    workspace *self = user;
    if (!self->start || size >= (size_t)(self->end - self->next))
        return malloc(size);
    char *memory = self->next;
    self->next += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return memory;
}

static void release(void *user, void *memory, size_t size)
{
    (void)size;
    const workspace *self = user;
    if (!self->start || (uintptr_t)memory - (uintptr_t)self->start >= ROOM)
        free(memory);
}

static bool take_huge_pages(workspace *self)
{
#ifdef MADV_HUGEPAGE
    self->start = self->next = aligned_alloc(HUGE_PAGE, ROOM);
    if (self->start) {
        self->end = self->start + ROOM;
        (void)madvise(self->start, ROOM, MADV_HUGEPAGE); /* if it is refused, they are ordinary pages */
    }
#endif
    return self->start != NULL;
}

/* False at any surprise, which try_to_read_input can then deal with. */
static bool read_into_huge_pages(workspace *self, const char *path, long large)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < large ||
        status.st_size > ROOM / 2 || !take_huge_pages(self))
        return false;
    int file = open(path, O_RDONLY);
    if (file < 0)
        return false;
    size_t size = (size_t)status.st_size;
    void *data = self->next;
    self->next += (size / ALIGNMENT + 1) * ALIGNMENT;
    self->source = (sw_source){path, data, size};
    bool whole = read(file, data, size + 1) == status.st_size;
    close(file);
    return whole && !has_byte_order_mark((bytes){data, size});
}

bool try_to_open_workspace(workspace *self, const char *path, long large)
{

    *self = (workspace){.start = NULL};
    if (is_standard_stream(path) || !read_into_huge_pages(self, path, large)) {
        bytes contents;
        free(self->start);
        self->start = NULL;
        if (!try_to_read_input(path, &contents))
            return false;
        self->source = (sw_source){name_of_input(path), contents.data, contents.size};
    }
    self->context = or_out_of_memory(sw_context_create(&(sw_allocator){allocate, release, self}));
    return true;
}

void open_workspace(workspace *self, const char *path)
{
    if (!try_to_open_workspace(self, path, SMALLEST_INPUT))
        fail_to_read(path);
}

void close_workspace(workspace *self)
{
    sw_context_destroy(self->context);
    release(self, (void *)self->source.data, self->source.size);
    free(self->start);
}
