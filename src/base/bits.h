/* bits.h - sets of small numbers, one bit each. */
#ifndef SW_BASE_BITS_H
#define SW_BASE_BITS_H

#include "base/arena.h"

typedef struct sw_bits {
    uint64_t *words;
} sw_bits;

/* An empty set that can hold the numbers below `limit`. */
static inline sw_bits sw_bits_new(sw_arena *arena, size_t limit)
{
    return (sw_bits){SW_NEW(arena, uint64_t, (limit + 63) / 64)};
}

static inline bool sw_bits_has(sw_bits set, size_t number)
{
    return set.words[number / 64] >> number % 64 & 1;
}

/* True if the number was not there before. */
static inline bool sw_bits_add(sw_bits set, size_t number)
{
    bool fresh = !sw_bits_has(set, number);
    set.words[number / 64] |= UINT64_C(1) << number % 64;
    return fresh;
}

static inline void sw_bits_remove(sw_bits set, size_t number)
{
    set.words[number / 64] &= ~(UINT64_C(1) << number % 64);
}

#endif
