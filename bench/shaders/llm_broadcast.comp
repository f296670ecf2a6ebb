#version 450
// Adds two strided tensors of four dimensions, repeating the second, for several elements an invocation.
// global: 256
// buffers: f32[1000] f16[50] f32[1000]
// push: u32=10 u32=5 u32=4 u32=5 u32=1 u32=10 u32=50 u32=200 u32=10 u32=1 u32=1 u32=5 u32=1 u32=0 u32=0 u32=10
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
layout(constant_id = 0) const uint EACH = 4;
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Shapes { uvec4 size, stride, other_size, other_stride; };

uint offset(uvec4 place, uvec4 strides) {
    uvec4 parts = place * strides;
    return parts.x + parts.y + parts.z + parts.w;
}

void main() {
    [[unroll]] for (uint i = 0; i < EACH; i++) {
        uint at = (gl_WorkGroupID.x * EACH + i) * 256 + gl_LocalInvocationID.x, rest = at;
        if (at >= size.x * size.y * size.z * size.w)
            continue;
        uvec4 place;
        [[unroll]] for (uint axis = 0; axis < 4; axis++) {
            place[axis] = axis < 3 ? rest % size[axis] : rest;
            rest /= size[axis];
        }
        c[at] = a[offset(place, stride)] + float(b[offset(place % other_size, other_stride)]);
    }
}
