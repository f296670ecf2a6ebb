#version 450
// Softmax of masked rows, by subgroup operations and workgroup memory.
// global: 1024
// buffers: f32[2400] f32[300] f32[2400]
// push: u32=300 f32=4
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Input { float x[]; };
layout(binding = 1) readonly buffer Mask { float mask[]; };
layout(binding = 2) writeonly buffer Output { float y[]; };
layout(push_constant) uniform Shape { uint columns; float scale; };
shared float peaks[32], sums[32];

float logit(uint column) {
    return x[gl_WorkGroupID.x * columns + column] * scale + mask[column];
}

void main() {
    float peak = -1e30, sum = 0;
    for (uint i = gl_LocalInvocationID.x; i < columns; i += 128)
        peak = max(peak, logit(i));
    peak = subgroupMax(peak);
    if (subgroupElect())
        peaks[gl_SubgroupID] = peak;
    barrier();
    for (uint i = 0; i < gl_NumSubgroups; i++)
        peak = max(peak, peaks[i]);
    for (uint i = gl_LocalInvocationID.x; i < columns; i += 128)
        sum += exp(logit(i) - peak);
    sum = subgroupAdd(sum);
    if (subgroupElect())
        sums[gl_SubgroupID] = sum;
    barrier();
    sum = 0;
    for (uint i = 0; i < gl_NumSubgroups; i++)
        sum += sums[i];
    for (uint i = gl_LocalInvocationID.x; i < columns; i += 128)
        y[gl_WorkGroupID.x * columns + i] = exp(logit(i) - peak) / sum;
}
