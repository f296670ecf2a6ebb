/* heap.c - a binary heap. */
#include "base/heap.h"

void sw_heap_push(sw_arena *arena, sw_heap *heap, uint64_t number)
{
    SW_PUSH(arena, heap, number);
    uint32_t at = heap->count - 1;
    for (; at > 0 && heap->items[(at - 1) / 2] > number; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = number;
}

uint64_t sw_heap_pop(sw_heap *heap)
{
    uint64_t least = heap->items[0], sinking = SW_POP(heap);
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (heap->items[child] >= sinking)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = sinking;
    return least;
}
