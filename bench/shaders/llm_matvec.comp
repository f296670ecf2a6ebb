#version 450
// Several rows of 6-bit weights, stored as bytes with a scale for each 16, times a vector.
// global: 128
// buffers: u32[1664] f32[32] f32[1024] f32[8]
// push: u32=4 u32=7
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_8bit_storage : require
layout(constant_id = 0) const uint ROWS = 4;
layout(local_size_x = 64) in;
struct Block { uint8_t low[128], high[64]; int8_t scales[16]; };
layout(binding = 0) readonly buffer Weights { Block weights[]; };
layout(binding = 1) readonly buffer Scales { float scales[]; };
layout(binding = 2) readonly buffer Vector { float x[]; };
layout(binding = 3) writeonly buffer Result { float y[]; };
layout(push_constant) uniform Shape { uint blocks, rows; };
shared float partial[ROWS][64];

float sixteen_weights(uint block, uint first, uint at) {
    float sum = 0;
    [[unroll]] for (uint quarter = 0; quarter < 4; quarter++) {
        float part = 0;
        [[unroll]] for (uint i = 0; i < 4; i++) {
            uint low = uint(weights[block].low[first + i + quarter % 2 * 64]) >> quarter / 2 * 4 & 15;
            uint high = uint(weights[block].high[first + i]) >> 2 * quarter & 3;
            part = fma(float(int(low | high << 4) - 32), x[at + quarter * 64 + first + i], part);
        }
        sum = fma(part, float(int(weights[block].scales[quarter * 4 + first / 16])), sum);
    }
    return sum * scales[block];
}

void main() {
    uint lane = gl_LocalInvocationID.x, top = gl_WorkGroupID.x * ROWS;
    float sums[ROWS];
    [[unroll]] for (uint r = 0; r < ROWS; r++)
        sums[r] = 0;
    for (uint block = lane / 16; block < blocks; block += 4)
        [[unroll]] for (uint r = 0; r < ROWS; r++)
            sums[r] += sixteen_weights(min(top + r, rows - 1) * blocks + block, lane % 16 * 4, block * 256);
    [[unroll]] for (uint r = 0; r < ROWS; r++)
        partial[r][lane] = sums[r];
    barrier();
    [[unroll]] for (uint width = 32; width > 0; width >>= 1) {
        if (lane < width)
            [[unroll]] for (uint r = 0; r < ROWS; r++)
                partial[r][lane] += partial[r][lane + width];
        barrier();
    }
    if (lane == 0)
        [[unroll]] for (uint r = 0; r < ROWS; r++)
            if (top + r < rows)
                y[top + r] = partial[r][0];
}
