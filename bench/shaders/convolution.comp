#version 450
// A padded 3 by 3 convolution over channels packed in fours, with a leaky ReLU.
// global: 16,16,2
// buffers: f32[2048] f32[576] f32[8] f32[2048]
// push: u32=16 u32=16 u32=2
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Input { vec4 pixels[]; };
layout(binding = 1) readonly buffer Weights { mat4 weights[]; };
layout(binding = 2) readonly buffer Biases { vec4 biases[]; };
layout(binding = 3) writeonly buffer Output { vec4 results[]; };
layout(push_constant) uniform Shape { ivec2 size; int groups; };

void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID);
    if (any(greaterThanEqual(at.xy, size)))
        return;
    vec4 sum = biases[at.z];
    for (int group = 0; group < groups; group++)
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 3; x++) {
                ivec2 from = at.xy + ivec2(x, y) - 1;
                if (all(lessThan(uvec2(from), uvec2(size))))
                    sum += weights[(at.z * groups + group) * 9 + y * 3 + x] * pixels[(group * size.y + from.y) * size.x + from.x];
            }
    results[(at.z * size.y + at.y) * size.x + at.x] = mix(sum * 0.1, sum, greaterThan(sum, vec4(0)));
}
