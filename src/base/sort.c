/* sort.c - heapsort, after a check for keys that are in order already, as most are. */
#include "base/sort.h"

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

void sw_sort_keys(sw_keys *keys)
{
    uint64_t *items = keys->items;
    size_t count = keys->count, ordered = 1;
    while (ordered < count && items[ordered - 1] <= items[ordered])
        ordered++;
    if (ordered >= count)
        return;
    for (size_t at = count / 2; at-- > 0;)
        sift_down(items, at, count);
    while (--count > 0) {
        SW_SWAP(uint64_t, items[0], items[count]);
        sift_down(items, 0, count);
    }
}
