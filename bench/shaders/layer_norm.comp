#version 450
// Layer normalisation of rows, followed by GELU.
// global: 512
// buffers: f32[4096] f32[512] f32[512]
// push: u32=128 f32=0.00001
layout(local_size_x = 64) in;
layout(binding = 0) buffer Rows { vec4 x[]; };
layout(binding = 1) readonly buffer Gain { vec4 gain[]; };
layout(binding = 2) readonly buffer Bias { vec4 bias[]; };
layout(push_constant) uniform Shape { uint vectors; float epsilon; };
shared vec2 moments[64];

vec4 gelu(vec4 v) {
    return 0.5 * v * (1 + tanh(0.79788456 * (v + 0.044715 * v * v * v)));
}

void main() {
    uint lane = gl_LocalInvocationID.x, start = gl_WorkGroupID.x * vectors;
    vec2 own = vec2(0);
    for (uint i = lane; i < vectors; i += 64) {
        vec4 v = x[start + i];
        own += vec2(dot(v, vec4(1)), dot(v, v));
    }
    moments[lane] = own;
    barrier();
    for (uint width = 32; width > 0; width /= 2) {
        if (lane < width)
            moments[lane] += moments[lane + width];
        barrier();
    }
    vec2 mean = moments[0] / float(4 * vectors);
    float scale = inversesqrt(mean.y - mean.x * mean.x + epsilon);
    for (uint i = lane; i < vectors; i += 64)
        x[start + i] = gelu((x[start + i] - mean.x) * scale * gain[i] + bias[i]);
}
