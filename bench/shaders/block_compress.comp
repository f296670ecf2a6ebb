#version 450
// BC1 compression: each invocation fits a line of four colours to a block of 16 pixels.
// global: 8,8
// buffers: u32[1024] u32[128]
// push: u32=32
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Image { uint pixels[]; };
layout(binding = 1) writeonly buffer Blocks { uvec2 blocks[]; };
layout(push_constant) uniform Frame { uint width; };

uint narrow(inout ivec3 colour) {
    ivec3 bits = (colour * ivec3(31, 63, 31) + 127) / 255;
    colour = bits << ivec3(3, 2, 3) | bits >> ivec3(2, 4, 2);
    return bits.r << 11 | bits.g << 5 | bits.b;
}

int product(ivec3 a, ivec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

void main() {
    uvec2 corner = gl_GlobalInvocationID.xy * 4;
    ivec3 block[16], low = ivec3(255), high = ivec3(0);
    for (uint i = 0; i < 16; i++) {
        block[i] = ivec3(uvec3(pixels[(corner.y + i / 4) * width + corner.x + i % 4]) >> uvec3(0, 8, 16) & 255u);
        low = min(low, block[i]);
        high = max(high, block[i]);
    }
    ivec3 inset = (high - low) >> 4;
    low += inset;
    high -= inset;
    uint ends = narrow(high) | narrow(low) << 16, choices = 0;
    int span = product(high - low, high - low);
    for (uint i = 0; i < 16; i++) {
        int along = 6 * product(block[i] - low, high - low);
        choices |= (along < span ? 1u : along < 3 * span ? 3u : along < 5 * span ? 2u : 0u) << 2 * i;
    }
    blocks[gl_GlobalInvocationID.y * (width / 4) + gl_GlobalInvocationID.x] = uvec2(ends, choices);
}
