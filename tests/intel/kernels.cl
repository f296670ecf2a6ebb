/* For ocloc. Each kernel leans on another part of the payload or of the instruction set. */

kernel void scan(global uint *data, local uint *passed)
{
    local uint own[96];
    size_t i = get_local_id(0);
    own[i] = data[get_global_id(0)];
    for (uint step = 1; step < 96; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        passed[i] = i >= step ? own[i - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        own[i] += passed[i];
    }
    data[get_global_id(0)] = own[i];
}

kernel void sort_privately(global uint *data)
{
    global uint *mine = data + 200 * get_global_id(0);
    uint sorted[200];
    for (int count = 0; count < 200; count++) {
        int at = count;
        for (; at > 0 && sorted[at - 1] > mine[count]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = mine[count];
    }
    for (int i = 0; i < 200; i++)
        mine[i] = sorted[i];
}

kernel void longs(global ulong *data)
{
    global ulong *mine = data + 2 * get_global_id(0);
    ulong a = mine[0], b = mine[1];
    mine[0] = a / (b >> (a & 63) | 1);
    mine[1] = mul_hi(a, b) + a * b;
}

kernel void ids(global uint *data)
{
    size_t at = 0;
    for (int axis = 2; axis >= 0; axis--)
        at = at * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
    data[at] = get_global_id(1) + 100 * get_local_id(2) + 1000 * get_num_groups(0) + 10000 * get_work_dim() +
               100000 * get_local_size(0);
}

typedef struct {
    char small;
    int3 vector;
    long wide;
} mixture;

constant ushort squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};
global uint totals[2] = {1, 5};
global uint *global total = &totals[1];

__attribute__((noinline)) uint look_up(uint index)
{
    return squares[index % 8];
}

kernel __attribute__((reqd_work_group_size(20, 1, 1))) void values(global uint *data, char narrow,
                                                                   uint unused, mixture mixed, short4 shorts)
{
    size_t i = get_global_id(0);
    atomic_add(total, data[i] & 1 ? look_up(data[i]) : 0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[i] = totals[1] + narrow + mixed.small + mixed.vector.z + (mixed.wide >> 32) + shorts.w;
}
