#version 450
// A product of half-precision matrices, with specialised tiles at three levels and accumulators in registers.
// global: 128,1
// buffers: f16[4096] f16[4096] f32[4096]
// push: u32=60 u32=64 u32=64
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
layout(constant_id = 0) const uint TILE = 64;
layout(constant_id = 1) const uint DEPTH = 16;
layout(constant_id = 2) const uint ROWS = 4;
layout(constant_id = 3) const uint COLUMNS = 8;
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer A { f16vec4 a[]; };
layout(binding = 1) readonly buffer B { f16vec4 b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Shape { uint m, n, k; };

const uint STRIDE = DEPTH + 1;
shared float left[TILE * STRIDE], right[TILE * STRIDE];

void main() {
    uint lane = gl_LocalInvocationID.x, row = lane % (TILE / ROWS) * ROWS, column = lane / (TILE / ROWS) * COLUMNS;
    uvec2 corner = gl_WorkGroupID.xy * TILE;
    float sums[ROWS * COLUMNS], down[ROWS];
    [[unroll]] for (uint i = 0; i < ROWS * COLUMNS; i++)
        sums[i] = 0;
    for (uint start = 0; start < k; start += DEPTH) {
        [[unroll]] for (uint at = 0; at < TILE * DEPTH / 4; at += 128) {
            uint line = (at + lane) / (DEPTH / 4), d = (at + lane) % (DEPTH / 4) * 4;
            vec4 x = corner.x + line < m ? vec4(a[((corner.x + line) * k + start + d) / 4]) : vec4(0);
            vec4 y = corner.y + line < n ? vec4(b[((corner.y + line) * k + start + d) / 4]) : vec4(0);
            [[unroll]] for (uint i = 0; i < 4; i++) {
                left[line * STRIDE + d + i] = x[i];
                right[line * STRIDE + d + i] = y[i];
            }
        }
        barrier();
        [[unroll]] for (uint d = 0; d < DEPTH; d++) {
            [[unroll]] for (uint i = 0; i < ROWS; i++)
                down[i] = left[(row + i) * STRIDE + d];
            [[unroll]] for (uint j = 0; j < COLUMNS; j++) {
                float across = right[(column + j) * STRIDE + d];
                [[unroll]] for (uint i = 0; i < ROWS; i++)
                    sums[j * ROWS + i] = fma(down[i], across, sums[j * ROWS + i]);
            }
        }
        barrier();
    }
    [[unroll]] for (uint j = 0; j < COLUMNS; j++)
        [[unroll]] for (uint i = 0; i < ROWS; i++)
            if (corner.x + row + i < m && corner.y + column + j < n)
                c[(corner.y + column + j) * m + corner.x + row + i] = sums[j * ROWS + i];
}
