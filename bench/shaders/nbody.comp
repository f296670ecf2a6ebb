#version 450
// One step of gravity between all pairs, a tile of bodies at a time.
// global: 256
// buffers: f32[2048] f32[2048]
// push: u32=256 f32=0.01 f32=0.1
layout(local_size_x = 128) in;
struct Body { vec3 position; float mass; vec3 velocity; float age; };
layout(binding = 0) readonly buffer Before { Body before[]; };
layout(binding = 1) writeonly buffer After { Body after[]; };
layout(push_constant) uniform Step { uint count; float time, softening; };
shared vec4 tile[128];

void main() {
    Body body = before[gl_GlobalInvocationID.x];
    vec3 pull = vec3(0);
    for (uint start = 0; start < count; start += 128) {
        uint other = start + gl_LocalInvocationID.x;
        tile[gl_LocalInvocationID.x] = other < count ? vec4(before[other].position, abs(before[other].mass)) : vec4(0);
        barrier();
        for (uint i = 0; i < 128; i++) {
            vec3 apart = tile[i].xyz - body.position;
            float nearness = inversesqrt(dot(apart, apart) + softening);
            pull += apart * (tile[i].w * nearness * nearness * nearness);
        }
        barrier();
    }
    body.velocity += pull * time;
    body.position += body.velocity * time;
    body.age += time;
    after[gl_GlobalInvocationID.x] = body;
}
