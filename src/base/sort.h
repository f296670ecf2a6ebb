/* sort.h - sorting numbers, without the C library's qsort, which may allocate. */
#ifndef SW_BASE_SORT_H
#define SW_BASE_SORT_H

#include "base/vector.h"

typedef SW_VECTOR(uint64_t) sw_keys;

/* Ascending. To sort records, put each one's index in the low bits of its key. */
void sw_sort_keys(sw_keys *keys);

/* How many of these ascending numbers are below the limit. */
static inline uint32_t sw_count_below(sw_ids numbers, uint32_t limit)
{
    uint32_t low = 0;
    for (uint32_t high = numbers.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (numbers.items[middle] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
