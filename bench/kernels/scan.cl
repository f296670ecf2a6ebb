/* Blelloch's exclusive prefix sum of 512 numbers for each workgroup, padded against bank conflicts. */
#define COUNT 512
#define AT(i) ((i) + ((i) >> 5))

__attribute__((reqd_work_group_size(COUNT / 2, 1, 1))) kernel void scan(global uint *restrict out,
                                                                        global const uint *restrict in)
{
    local uint tree[AT(COUNT)];
    uint item = get_local_id(0), first = get_group_id(0) * COUNT;
    tree[AT(item)] = in[first + item];
    tree[AT(item + COUNT / 2)] = in[first + item + COUNT / 2];

    for (uint stride = 1; stride < COUNT; stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint right = (item + 1) * 2 * stride - 1;
        if (right < COUNT)
            tree[AT(right)] += tree[AT(right - stride)];
    }
    if (item == 0)
        tree[AT(COUNT - 1)] = 0;
    for (uint stride = COUNT / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint right = (item + 1) * 2 * stride - 1;
        if (right < COUNT) {
            uint left_sum = tree[AT(right - stride)];
            tree[AT(right - stride)] = tree[AT(right)];
            tree[AT(right)] += left_sum;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[first + item] = tree[AT(item)];
    out[first + item + COUNT / 2] = tree[AT(item + COUNT / 2)];
}
