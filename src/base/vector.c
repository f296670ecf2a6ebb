/* vector.c - growth by doubling. */
#include "base/vector.h"

#include "base/context.h"

enum { FIRST_BYTES = 16 };

void *sw_grow(sw_arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t needed,
              size_t size)
{
    if (needed > UINT32_MAX / 2)
        sw_fail_out_of_memory(arena->context);
    size_t doubled = *capacity ? 2 * (size_t)*capacity : SW_MAX(2, FIRST_BYTES / size);
    size_t room = SW_MAX(needed, doubled);
    void *moved = sw_allocate(arena, room, size);
    if (count)
        memcpy(moved, items, count * size);
    *capacity = (uint32_t)room;
    return moved;
}
