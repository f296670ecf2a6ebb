#version 450
// Histograms of an image's three channels and its brightness, gathered in workgroup memory.
// global: 512
// buffers: u32[4096] u32[1024]<1 u32[2]<100
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Image { uint pixels[]; };
layout(binding = 1) buffer Bins { uint bins[4][256]; };
layout(binding = 2) buffer Range { uint darkest, brightest; };
shared uint near[4][256];

void main() {
    uint lane = gl_LocalInvocationID.x, low = 255, high = 0;
    for (int c = 0; c < 4; c++)
        near[c][lane] = 0;
    barrier();
    for (uint i = gl_GlobalInvocationID.x; i < pixels.length(); i += gl_NumWorkGroups.x * 256) {
        uvec4 levels;
        for (int c = 0; c < 3; c++)
            levels[c] = bitfieldExtract(pixels[i], 8 * c, 8);
        levels.a = (54 * levels.r + 183 * levels.g + 19 * levels.b) >> 8;
        for (int c = 0; c < 4; c++)
            atomicAdd(near[c][levels[c]], 1);
        low = min(low, levels.a);
        high = max(high, levels.a);
    }
    barrier();
    for (int c = 0; c < 4; c++)
        if (near[c][lane] != 0)
            atomicAdd(bins[c][lane], near[c][lane]);
    atomicMin(darkest, low);
    atomicMax(brightest, high);
}
