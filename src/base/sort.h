/* sort.h - sorting numbers, without the C library's qsort, which may allocate. */
#ifndef SW_BASE_SORT_H
#define SW_BASE_SORT_H

#include "base/vector.h"

typedef SW_VECTOR(uint64_t) sw_keys;

/* Ascending. To sort records, put each one's index in the low bits of its key. */
void sw_sort_keys(sw_keys *keys);

#endif
