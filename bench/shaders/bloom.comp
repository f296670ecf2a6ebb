#version 450
// A Gaussian blur of packed pixels through a shared tile, then tone mapping and gamma.
// global: 32,32
// buffers: u32[1024] f32[4096]
// push: u32=32 u32=32 f32=1.5 f32=1.2
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Input { uint pixels[]; };
layout(binding = 1) writeonly buffer Output { vec4 results[]; };
layout(push_constant) uniform Frame { ivec2 size; float sigma, exposure; };

const int RADIUS = 3, SIDE = 16 + 2 * RADIUS;
shared vec3 tile[SIDE][SIDE], rows[SIDE][16];

float weight(int distance) {
    return exp(-distance * distance / (2 * sigma * sigma)) / (2.5066 * sigma);
}

vec3 filmic(vec3 c) {
    return clamp(c * (2.5 * c + 0.03) / (c * (2.4 * c + 0.6) + 0.14), 0, 1);
}

vec3 to_srgb(vec3 c) {
    return mix(1.055 * pow(c, vec3(1 / 2.4)) - 0.055, 12.92 * c, lessThan(c, vec3(0.0031308)));
}

void main() {
    ivec2 own = ivec2(gl_LocalInvocationID), corner = ivec2(gl_WorkGroupID) * 16;
    for (int i = int(gl_LocalInvocationIndex); i < SIDE * SIDE; i += 256) {
        ivec2 from = clamp(corner + ivec2(i % SIDE, i / SIDE) - RADIUS, ivec2(0), size - 1);
        vec4 pixel = unpackUnorm4x8(pixels[from.y * size.x + from.x]);
        tile[i / SIDE][i % SIDE] = pixel.rgb * pixel.a;
    }
    barrier();
    for (int y = own.y; y < SIDE; y += 16) {
        vec3 sum = vec3(0);
        for (int d = -RADIUS; d <= RADIUS; d++)
            sum += weight(d) * tile[y][own.x + RADIUS + d];
        rows[y][own.x] = sum;
    }
    barrier();
    vec3 colour = tile[own.y + RADIUS][own.x + RADIUS];
    for (int d = -RADIUS; d <= RADIUS; d++)
        colour += weight(d) * rows[own.y + RADIUS + d][own.x];
    results[(corner.y + own.y) * size.x + corner.x + own.x] = vec4(to_srgb(filmic(colour * exposure)), 1);
}
