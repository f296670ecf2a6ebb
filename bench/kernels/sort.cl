/* A bitonic sort in workgroup memory, of two keys for each work-item. */
kernel void sort(global uint *restrict out, global const uint *restrict in, local uint *keys)
{
    uint item = get_local_id(0), items = get_local_size(0), first = get_group_id(0) * 2 * items;
    keys[item] = in[first + item];
    keys[item + items] = in[first + item + items];

    for (uint run = 2; run <= 2 * items; run *= 2) {
        bool descending = item & (run / 2);
        for (uint stride = run / 2; stride > 0; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint low = 2 * item - (item & (stride - 1));
            uint a = keys[low], b = keys[low + stride];
            if ((a > b) != descending) {
                keys[low] = b;
                keys[low + stride] = a;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[first + item] = keys[item];
    out[first + item + items] = keys[item + items];
}
