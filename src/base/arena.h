/* arena.h - memory that is taken by moving a pointer and given back all at once.
 *
 * Allocation never returns NULL: when memory runs out it fails the whole call (see context.h). */
#ifndef SW_BASE_ARENA_H
#define SW_BASE_ARENA_H

#include "base/common.h"
#include "seawall/seawall.h"

typedef struct sw_chunk sw_chunk;

/* `(sw_arena){.context = context}` is an empty arena. */
typedef struct sw_arena {
    sw_context *context;
    sw_chunk *chunk; /* the newest; it links to the older ones */
    char *next, *end;
} sw_arena;

typedef struct sw_arena_mark {
    sw_chunk *chunk;
    char *next;
} sw_arena_mark;

#if defined(__SANITIZE_ADDRESS__)
#define SW_ARENAS_ARE_POISONED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SW_ARENAS_ARE_POISONED 1
#endif
#endif
#ifndef SW_ARENAS_ARE_POISONED
#define SW_ARENAS_ARE_POISONED 0
#endif

enum { SW_ARENA_ALIGNMENT = 8 };

void *sw_allocate_slowly(sw_arena *arena, size_t count, size_t size);

/* Room for `count` items, aligned and not cleared. */
static inline void *sw_allocate(sw_arena *arena, size_t count, size_t size)
{
    uint64_t taken = sw_align_up((uint64_t)count * size, SW_ARENA_ALIGNMENT);
    if (SW_RARELY(SW_ARENAS_ARE_POISONED || (count | size) > INT32_MAX ||
                  taken >= (uintptr_t)arena->end - (uintptr_t)arena->next))
        return sw_allocate_slowly(arena, count, size);
    void *memory = arena->next;
    arena->next += taken;
    return memory;
}

void *sw_allocate_zeroed(sw_arena *arena, size_t count, size_t size);
#define SW_NEW(arena, type, count) ((type *)sw_allocate_zeroed(arena, count, sizeof(type)))
#define SW_NEW_UNSET(arena, type, count) ((type *)sw_allocate(arena, count, sizeof(type)))

/* Bytes, not cleared, at a multiple of `alignment`, which is a power of two. */
void *sw_allocate_aligned(sw_arena *arena, size_t size, size_t alignment);

void *sw_copy(sw_arena *arena, const void *items, size_t count, size_t size);
char *sw_copy_string(sw_arena *arena, sw_string string); /* adds the terminating zero */

/* Rewinding frees all that was allocated since the mark, including the new room of a vector that grew. */
static inline sw_arena_mark sw_arena_here(const sw_arena *arena)
{
    return (sw_arena_mark){arena->chunk, arena->next};
}
void sw_arena_rewind(sw_arena *arena, sw_arena_mark mark);

/* Hands every chunk back to the context, for reuse. */
void sw_arena_clear(sw_arena *arena);

/* Hands the context's spare chunks back to its allocator. */
void sw_release_spare_chunks(sw_context *context);

#endif
