#version 450
// A matrix of 4-bit weights, in blocks of 32 with a scale each, times a vector.
// global: 1024
// buffers: u32[4096] f32[1024] f32[2048] f32[16]
// push: u32=64
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Weights { uvec4 weights[]; };
layout(binding = 1) readonly buffer Scales { float scales[]; };
layout(binding = 2) readonly buffer Vector { vec4 x[]; };
layout(binding = 3) writeonly buffer Result { float y[]; };
layout(push_constant) uniform Shape { uint blocks; };
shared float partial[64];

vec4 nibbles(uint word) {
    return vec4((uvec4(word) >> uvec4(0, 8, 16, 24)) & 15u) - 8;
}

void main() {
    uint row = gl_WorkGroupID.x, lane = gl_LocalInvocationID.x;
    float sum = 0;
    for (uint block = lane; block < blocks; block += 64) {
        uvec4 words = weights[row * blocks + block];
        float total = 0;
        for (uint i = 0; i < 4; i++)
            total += dot(nibbles(words[i]), x[block * 8 + i]) + dot(nibbles(words[i] >> 4), x[block * 8 + i + 4]);
        sum += total * scales[row * blocks + block];
    }
    partial[lane] = sum;
    for (uint width = 32; width > 0; width >>= 1) {
        barrier();
        if (lane < width)
            partial[lane] += partial[lane + width];
    }
    if (lane == 0)
        y[row] = partial[0];
}
