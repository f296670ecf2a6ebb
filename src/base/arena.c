/* arena.c - chunks, and their reuse through the context.
 *
 * Under AddressSanitizer every allocation is followed by a poisoned gap and rewound memory is poisoned again,
 * so that arenas hide no overrun from it. */
#include "base/arena.h"

#include "base/context.h"

#if SW_ARENAS_ARE_POISONED
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { GAP = 0 };
#endif

enum { SMALLEST_CHUNK = 16 << 10, LARGEST_USUAL_CHUNK = 4 << 20 };

struct sw_chunk {
    sw_chunk *older;
    size_t capacity;
    char bytes[];
};

/* The smallest that will do, so that a call which is repeated finds its large ones still there. */
static sw_chunk *take_spare_chunk(sw_context *context, size_t needed)
{
    sw_chunk **best = NULL;
    for (sw_chunk **link = &context->spare_chunks; *link; link = &(*link)->older)
        if ((*link)->capacity >= needed && (!best || (*link)->capacity < (*best)->capacity))
            best = link;
    sw_chunk *chunk = best ? *best : NULL;
    if (chunk)
        *best = chunk->older;
    return chunk;
}

static sw_chunk *make_chunk(sw_context *context, size_t capacity)
{
    sw_chunk *chunk = context->allocator.allocate(context->allocator.user, sizeof(sw_chunk) + capacity);
    if (!chunk)
        sw_fail_out_of_memory(context);
    chunk->capacity = capacity;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, capacity);
    return chunk;
}

/* Chunks grow slowly: in huge pages, even the part that is never used takes memory. */
static void add_chunk(sw_arena *arena, size_t needed)
{
    size_t usual = arena->chunk
                       ? SW_MIN(arena->chunk->capacity + arena->chunk->capacity / 4, LARGEST_USUAL_CHUNK)
                       : SMALLEST_CHUNK;
    if (arena->context->pools_nothing) {
        sw_release_spare_chunks(arena->context);
        usual = 0;
    }
    sw_chunk *chunk = take_spare_chunk(arena->context, needed);
    if (!chunk)
        chunk = make_chunk(arena->context, SW_MAX(needed, usual));
    chunk->older = arena->chunk;
    arena->chunk = chunk;
    arena->next = chunk->bytes;
    arena->end = chunk->bytes + chunk->capacity;
}

void *sw_allocate_slowly(sw_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        sw_fail_out_of_memory(arena->context);
    size_t taken = (size_t)sw_align_up(bytes, SW_ARENA_ALIGNMENT) + GAP;
    if (!arena->chunk || taken > (size_t)(arena->end - arena->next))
        add_chunk(arena, taken);
    char *memory = arena->next;
    arena->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *sw_allocate_zeroed(sw_arena *arena, size_t count, size_t size)
{
    void *memory = sw_allocate(arena, count, size);
    return memset(memory, 0, count * size);
}

void *sw_allocate_aligned(sw_arena *arena, size_t size, size_t alignment)
{
    char *room = sw_allocate(arena, size + alignment - 1, 1);
    return room + (0 - (uintptr_t)room) % alignment;
}

void *sw_copy(sw_arena *arena, const void *items, size_t count, size_t size)
{
    void *memory = sw_allocate(arena, count, size);
    return count ? memcpy(memory, items, count * size) : memory;
}

char *sw_copy_string(sw_arena *arena, sw_string string)
{
    char *text = sw_allocate(arena, string.length + 1, 1);
    if (string.length)
        memcpy(text, string.text, string.length);
    text[string.length] = '\0';
    return text;
}

void sw_arena_rewind(sw_arena *arena, sw_arena_mark mark)
{
    while (arena->chunk != mark.chunk) {
        sw_chunk *chunk = arena->chunk;
        arena->chunk = chunk->older;
        chunk->older = arena->context->spare_chunks;
        arena->context->spare_chunks = chunk;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->capacity);
    }
    arena->next = mark.next;
    arena->end = NULL;
    if (mark.chunk) {
        arena->end = mark.chunk->bytes + mark.chunk->capacity;
        ASAN_POISON_MEMORY_REGION(arena->next, (size_t)(arena->end - arena->next));
    }
}

void sw_arena_clear(sw_arena *arena)
{
    sw_arena_rewind(arena, (sw_arena_mark){0});
}

void sw_release_spare_chunks(sw_context *context)
{
    while (context->spare_chunks) {
        sw_chunk *chunk = context->spare_chunks;
        context->spare_chunks = chunk->older;
        ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, chunk->capacity);
        context->allocator.release(context->allocator.user, chunk, sizeof(sw_chunk) + chunk->capacity);
    }
}
