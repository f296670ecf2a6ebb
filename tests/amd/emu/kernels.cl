// Kernels for clang to compile without a device library. Each works in place on its one buffer.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef unsigned int uint;
typedef unsigned long ulong;

#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GLOBAL_ID (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + LOCAL_ID)

static inline __attribute__((always_inline)) void synchronise(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void scan(global uint *data)
{
    local uint sums[256];
    uint sum = data[GLOBAL_ID];
    for (uint step = 1; step < 256; step *= 2) {
        sums[LOCAL_ID] = sum;
        synchronise();
        sum += LOCAL_ID >= step ? sums[LOCAL_ID - step] : 0;
        synchronise();
    }
    data[GLOBAL_ID] = sum;
}

kernel void sort_privately(global uint *data)
{
    uint items[100];
    global uint *own = data + 100 * GLOBAL_ID;
    for (uint i = 0; i < 100; i++) {
        uint item = own[i], at = i;
        for (; at > 0 && items[at - 1] > item; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
    for (uint i = 0; i < 100; i++)
        own[i] = items[i];
}

__attribute__((noinline)) static void add_to(uint *place, uint amount)
{
    *place += amount;
}

__attribute__((noinline)) static uint fibonacci(uint n)
{
    uint last[2] = {0, 1};
    for (uint i = 0; i < n; i++)
        add_to(&last[i % 2], last[1 - i % 2]);
    return last[n % 2];
}

kernel void call(global uint *data)
{
    local uint shared[256];
    uint own = 1000, n = data[GLOBAL_ID];
    shared[LOCAL_ID] = 2000;
    data[GLOBAL_ID] = 3000;
    uint *places[] = {&own, &shared[LOCAL_ID], &data[GLOBAL_ID]};
    add_to(places[n % 3], fibonacci(n % 11));
    data[GLOBAL_ID] += 2 * own + 3 * shared[LOCAL_ID];
}

kernel void histogram(global uint *data)
{
    __atomic_fetch_add(&data[data[16 + GLOBAL_ID] % 16], 1, __ATOMIC_RELAXED);
}

kernel void coordinates(global uint *data)
{
    uint x = GLOBAL_ID, y = __builtin_amdgcn_workgroup_id_y() * 3 + __builtin_amdgcn_workitem_id_y();
    uint z = __builtin_amdgcn_workgroup_id_z() * 7 + __builtin_amdgcn_workitem_id_z();
    data[(z * 6 + y) * 10 + x] = x | y << 8 | z << 16;
}

kernel void divide_integers(global ulong *data)
{
    global ulong *pair = data + 2 * GLOBAL_ID;
    ulong a = pair[0], b = pair[1];
    pair[0] = a / b;
    pair[1] = (uint)a % (uint)(b | 1);
}

#define DIVIDE(name, type, root)                  \
    kernel void divide_##name(global type *data)  \
    {                                             \
        global type *pair = data + 2 * GLOBAL_ID; \
        type a = pair[0], b = pair[1];            \
        pair[0] = a / b;                          \
        pair[1] = root(a);                        \
    }
DIVIDE(f16, half, __builtin_sqrtf16)
DIVIDE(f32, float, __builtin_sqrtf)
DIVIDE(f64, double, __builtin_sqrt)

// Each step depends on the one before, so every wait that clang puts in is needed.
kernel void chase(global uint *data)
{
    local uint shared[128];
    uint first = data[data[0] % 128 + LOCAL_ID];
    shared[LOCAL_ID] = data[first % 256];
    synchronise();
    data[256 + LOCAL_ID] = data[shared[127 - LOCAL_ID] % 256] + 1;
}

kernel void hand_over(global uint *data)
{
    data[LOCAL_ID] += 1;
    synchronise();
    data[128 + LOCAL_ID] = data[127 - LOCAL_ID];
}
