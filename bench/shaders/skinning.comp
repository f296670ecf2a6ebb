#version 450
// Morph targets, then four bones for each vertex, with normals by the inverse transpose.
// global: 256
// buffers: f32[3072] u32[512] f32[256] f32[3072] f32[3072]
// push: f32=0.2 f32=0 f32=0.7 u32=256
layout(local_size_x = 64) in;
struct Vertex { vec4 position, normal, tangent; };
layout(binding = 0) readonly buffer Rest { Vertex rest[]; };
layout(binding = 1) readonly buffer Influences { uvec2 influences[]; };
layout(binding = 2) readonly buffer Bones { mat4 bones[]; };
layout(binding = 3) readonly buffer Morphs { vec4 morphs[]; };
layout(binding = 4) writeonly buffer Posed { Vertex posed[]; };
layout(push_constant) uniform Pose { vec3 amounts; uint count; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= count)
        return;
    Vertex v = rest[id];
    for (uint i = 0; i < 3; i++)
        if (amounts[i] != 0)
            v.position.xyz += amounts[i] * morphs[i * count + id].xyz;
    vec4 weights = unpackUnorm4x8(influences[id].y) + 0.01;
    weights /= dot(weights, vec4(1));
    mat4 skin = mat4(3);
    for (int i = 0; i < 4; i++)
        skin += weights[i] * bones[bitfieldExtract(influences[id].x, 8 * i, 4)];
    vec3 normal = normalize(transpose(inverse(mat3(skin))) * v.normal.xyz), tangent = mat3(skin) * v.tangent.xyz;
    tangent = normalize(tangent - normal * dot(normal, tangent));
    posed[id] = Vertex(skin * vec4(v.position.xyz, 1), vec4(normal, 0), vec4(tangent, sign(v.tangent.w)));
}
