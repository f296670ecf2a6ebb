/* sort.c - insertion, as most keys are few or nearly in order; heapsort once that has taken too long. */
#include "base/sort.h"

enum { MOST_MOVES_FOR_A_KEY = 32 };

static void sift_down(uint64_t *heap, size_t at, size_t count)
{
    uint64_t key = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] <= key)
            break;
        heap[at] = heap[child];
    }
    heap[at] = key;
}

static bool sort_by_insertion(uint64_t *items, size_t count)
{
    size_t moves = 0;
    for (size_t next = 1; next < count; next++) {
        uint64_t key = items[next];
        size_t at = next;
        for (; at > 0 && items[at - 1] > key; at--)
            items[at] = items[at - 1];
        items[at] = key;
        if ((moves += next - at) > MOST_MOVES_FOR_A_KEY * count)
            return false;
    }
    return true;
}

void sw_sort_keys(sw_keys *keys)
{
    uint64_t *items = keys->items;
    size_t count = keys->count;
    if (sort_by_insertion(items, count))
        return;
    for (size_t at = count / 2; at-- > 0;)
        sift_down(items, at, count);
    while (--count > 0) {
        SW_SWAP(uint64_t, items[0], items[count]);
        sift_down(items, 0, count);
    }
}
