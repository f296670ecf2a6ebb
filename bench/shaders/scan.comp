#version 450
// An exclusive prefix sum of four numbers an invocation, with each workgroup's total.
// global: 512
// buffers: u32[2048]<1000 u32[2]
// push: u32=500
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 256) in;
layout(binding = 0) buffer Numbers { uvec4 numbers[]; };
layout(binding = 1) writeonly buffer Totals { uint totals[]; };
layout(push_constant) uniform Shape { uint count; };
shared uint carries[64];

void main() {
    uint at = gl_WorkGroupID.x * 256 + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    uvec4 own = at < count ? numbers[at] : uvec4(0);
    uvec4 before = uvec4(0, own.x, own.x + own.y, own.x + own.y + own.z);
    uint sum = before.w + own.w, through = subgroupInclusiveAdd(sum);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1)
        carries[gl_SubgroupID] = through;
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        uint running = 0;
        for (uint i = 0; i < gl_NumSubgroups; i++) {
            uint next = carries[i];
            carries[i] = running;
            running += next;
        }
        totals[gl_WorkGroupID.x] = running;
    }
    barrier();
    if (at < count)
        numbers[at] = before + through - sum + carries[gl_SubgroupID];
}
