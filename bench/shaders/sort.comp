#version 450
// A bitonic sort of 512 keys and their payloads in workgroup memory.
// global: 512
// buffers: u32[2048]
layout(local_size_x = 256) in;
layout(binding = 0) buffer Pairs { uvec2 pairs[]; };
shared uvec2 near[512];

void order(uint low, uint high, bool rising) {
    uvec2 a = near[low], b = near[high];
    if ((a.x > b.x || (a.x == b.x && a.y > b.y)) == rising) {
        near[low] = b;
        near[high] = a;
    }
}

void main() {
    uint lane = gl_LocalInvocationID.x, start = gl_WorkGroupID.x * 512;
    near[lane] = pairs[start + lane];
    near[lane + 256] = pairs[start + lane + 256];
    for (uint run = 2; run <= 512; run <<= 1)
        for (uint gap = run >> 1; gap > 0; gap >>= 1) {
            barrier();
            uint low = 2 * lane - (lane & (gap - 1));
            order(low, low + gap, (low & run) == 0);
        }
    barrier();
    pairs[start + lane] = near[lane];
    pairs[start + lane + 256] = near[lane + 256];
}
