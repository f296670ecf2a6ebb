/* vector.h - arrays that grow in an arena. A zeroed vector is empty. Growing moves the items. */
#ifndef SW_BASE_VECTOR_H
#define SW_BASE_VECTOR_H

#include "base/arena.h"

#define SW_VECTOR(type)           \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

typedef SW_VECTOR(uint32_t) sw_ids;

/* Returns new room for at least `needed` items, holding the first `count`. */
void *sw_grow(sw_arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t needed,
              size_t size);

#define SW_RESERVE(arena, vector, needed)                                                                 \
    (SW_RARELY((size_t)(needed) > (vector)->capacity)                                                     \
         ? (void)((vector)->items = sw_grow(arena, (vector)->items, (vector)->count, &(vector)->capacity, \
                                            needed, sizeof(__typeof__(*(vector)->items))))                \
         : (void)0)

/* The item is evaluated first, so its expression may itself push to the vector. */
#define SW_PUSH(arena, vector, ...)                             \
    do {                                                        \
        __typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);   \
        SW_RESERVE(arena, vector, (size_t)(vector)->count + 1); \
        (vector)->items[(vector)->count++] = pushed_;           \
    } while (0)

#define SW_POP(vector) ((vector)->items[--(vector)->count])
#define SW_LAST(vector) ((vector)->items[(vector)->count - 1])

#if SW_ARENAS_ARE_POISONED
#define SW_CHECK_END(end, vector) ((end) == (vector)->items + (vector)->count ? (void)0 : __builtin_trap())
#else
#define SW_CHECK_END(end, vector) (void)0
#endif

/* `item` points at each item in turn. The vector must keep its length meanwhile, which sanitized builds
 * check. */
#define SW_EACH(item, vector)                                                             \
    for (__typeof__(*(vector)->items) *item = (vector)->items,                            \
                                      *item##_end = item ? item + (vector)->count : NULL; \
         item != item##_end; item++, SW_CHECK_END(item##_end, vector))

#endif
