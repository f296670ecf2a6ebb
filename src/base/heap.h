/* heap.h - a priority queue of numbers, least first. A zeroed one is empty. */
#ifndef SW_BASE_HEAP_H
#define SW_BASE_HEAP_H

#include "base/vector.h"

typedef SW_VECTOR(uint64_t) sw_heap; /* items[0] is the least */

void sw_heap_push(sw_arena *arena, sw_heap *heap, uint64_t number);
uint64_t sw_heap_pop(sw_heap *heap);

#endif
