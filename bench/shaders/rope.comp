#version 450
// Rotary position embedding on a strided tensor, with a ramp between two scalings.
// global: 4096
// buffers: f32[8192] u32[32]<40 f32[8192]
// push: u32=64 u32=4 u32=48 f32=10000 f32=0.25 f32=4 f32=20
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Input { float x[]; };
layout(binding = 1) readonly buffer Positions { uint positions[]; };
layout(binding = 2) writeonly buffer Output { float y[]; };
layout(push_constant) uniform Shape { uint width, heads, rotated; float base, stretch, low, high; };

vec2 turn(float position, uint pair) {
    float angle = position * pow(base, -2.0 * pair / rotated);
    float ramp = 1 - clamp((pair - low) / max(0.001, high - low), 0, 1);
    angle = mix(angle * stretch, angle, ramp);
    return vec2(cos(angle), sin(angle)) * (1 + 0.1 * log(1 / stretch));
}

void main() {
    uint pair = gl_GlobalInvocationID.x % (width / 2), row = gl_GlobalInvocationID.x / (width / 2);
    if (2 * pair >= rotated) {
        y[row * width + 2 * pair] = x[row * width + 2 * pair];
        y[row * width + 2 * pair + 1] = x[row * width + 2 * pair + 1];
        return;
    }
    uint first = row * width + pair, second = first + rotated / 2;
    vec2 r = turn(positions[row / heads], pair), v = mat2(r.x, r.y, -r.y, r.x) * vec2(x[first], x[second]);
    y[first] = v.x;
    y[second] = v.y;
}
