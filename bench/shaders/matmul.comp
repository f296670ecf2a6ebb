#version 450
// A tiled matrix product with a 4 by 4 block of results in each invocation.
// global: 16,16
// buffers: f32[4096] f32[4096] f32[4096]
// push: u32=64 u32=64 u32=64 f32=0.5
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) buffer C { float c[]; };
layout(push_constant) uniform Shape { uint m, n, k; float beta; };

const uint TILE = 32, DEPTH = 8, EACH = 4;
shared float left[TILE][DEPTH + 1], right[DEPTH][TILE];

void main() {
    uvec2 corner = gl_WorkGroupID.xy * TILE, own = gl_LocalInvocationID.xy * EACH;
    float sums[EACH][EACH];
    for (uint i = 0; i < EACH; i++)
        for (uint j = 0; j < EACH; j++)
            sums[i][j] = 0;
    for (uint start = 0; start < k; start += DEPTH) {
        for (uint step = 0; step < TILE * DEPTH / 64; step++) {
            uint at = step * 64 + gl_LocalInvocationIndex, row = corner.y + at / DEPTH, column = corner.x + at % TILE;
            left[at / DEPTH][at % DEPTH] = row < m ? a[row * k + start + at % DEPTH] : 0;
            right[at / TILE][at % TILE] = column < n ? b[(start + at / TILE) * n + column] : 0;
        }
        barrier();
        for (uint d = 0; d < DEPTH; d++)
            for (uint i = 0; i < EACH; i++)
                for (uint j = 0; j < EACH; j++)
                    sums[i][j] = fma(left[own.y + i][d], right[d][own.x + j], sums[i][j]);
        barrier();
    }
    for (uint i = 0; i < EACH; i++)
        for (uint j = 0; j < EACH; j++) {
            uvec2 at = corner + own + uvec2(j, i);
            if (at.y < m && at.x < n)
                c[at.y * n + at.x] = sums[i][j] + beta * c[at.y * n + at.x];
        }
}
