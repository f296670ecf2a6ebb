#version 450
// A radix-4 Stockham transform of 256 complex numbers.
// global: 256
// buffers: f32[2048]
// push: f32=-1
layout(local_size_x = 64) in;
layout(binding = 0) buffer Signal { vec2 signal[]; };
layout(push_constant) uniform Way { float direction; };
shared vec2 near[256];

vec2 times(vec2 a, vec2 b) {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

void butterfly(inout vec2 v[4]) {
    vec2 even = v[0] + v[2], odd = v[1] + v[3], down = v[0] - v[2], across = times(v[1] - v[3], vec2(0, direction));
    v = vec2[](even + odd, down + across, even - odd, down - across);
}

void main() {
    uint lane = gl_LocalInvocationID.x, start = gl_WorkGroupID.x * 256;
    vec2 v[4];
    for (uint r = 0; r < 4; r++)
        v[r] = signal[start + lane + 64 * r];
    for (uint span = 1; span < 256; span *= 4) {
        float angle = direction * 6.2831853 * (lane % span) / (4 * span);
        for (uint r = 1; r < 4; r++)
            v[r] = times(v[r], vec2(cos(r * angle), sin(r * angle)));
        butterfly(v);
        for (uint r = 0; r < 4; r++)
            near[lane / span * span * 4 + lane % span + r * span] = v[r];
        barrier();
        for (uint r = 0; r < 4; r++)
            v[r] = near[lane + 64 * r];
        barrier();
    }
    for (uint r = 0; r < 4; r++)
        signal[start + lane + 64 * r] = v[r] / 16;
}
