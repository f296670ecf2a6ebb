/* The sum of each row, by one workgroup: four numbers a load, and then a tree in workgroup memory. */
#define ITEMS 256

__attribute__((reqd_work_group_size(ITEMS, 1, 1))) kernel void
reduction(global float *restrict sums, global const float4 *restrict rows, uint quads)
{
    local float partial[ITEMS];
    uint item = get_local_id(0);
    global const float4 *row = rows + get_group_id(0) * quads;
    float4 sum = 0;
    for (uint i = item; i < quads; i += ITEMS)
        sum += row[i];
    partial[item] = (sum.x + sum.y) + (sum.z + sum.w);
    for (uint stride = ITEMS / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < stride)
            partial[item] += partial[item + stride];
    }
    if (item == 0)
        sums[get_group_id(0)] = partial[0];
}
