#version 450
// Causal attention with a running softmax, and keys and values staged in workgroup memory.
// global: 128
// buffers: f32[4096] f32[4096] f32[4096] f32[4096]
// push: u32=128 f32=0.177
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Queries { vec4 queries[]; };
layout(binding = 1) readonly buffer Keys { vec4 keys[]; };
layout(binding = 2) readonly buffer Values { vec4 values[]; };
layout(binding = 3) writeonly buffer Output { vec4 results[]; };
layout(push_constant) uniform Shape { uint tokens; float scale; };

const uint WIDTH = 8, BATCH = 8;
shared vec4 near_keys[BATCH * WIDTH], near_values[BATCH * WIDTH];

void main() {
    uint token = gl_GlobalInvocationID.x, lane = gl_LocalInvocationID.x;
    vec4 query[WIDTH], result[WIDTH];
    for (uint d = 0; d < WIDTH; d++) {
        query[d] = queries[token * WIDTH + d] * scale;
        result[d] = vec4(0);
    }
    float peak = -1e30, total = 0;
    for (uint start = 0; start < tokens; start += BATCH) {
        barrier();
        near_keys[lane] = keys[start * WIDTH + lane];
        near_values[lane] = values[start * WIDTH + lane];
        barrier();
        for (uint j = 0; j < BATCH && start + j <= token; j++) {
            float score = 0;
            for (uint d = 0; d < WIDTH; d++)
                score += dot(query[d], near_keys[j * WIDTH + d]);
            float new_peak = max(peak, score), fade = exp(peak - new_peak), weight = exp(score - new_peak);
            for (uint d = 0; d < WIDTH; d++)
                result[d] = result[d] * fade + weight * near_values[j * WIDTH + d];
            total = total * fade + weight;
            peak = new_peak;
        }
    }
    for (uint d = 0; d < WIDTH; d++)
        results[token * WIDTH + d] = result[d] / total;
}
