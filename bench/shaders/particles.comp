#version 450
// Particles that drift on curl noise, bounce off a floor and are reborn.
// global: 256
// buffers: f32[2048]
// push: f32=0.02 f32=1.7 u32=12345
layout(local_size_x = 64) in;
struct Particle { vec3 position; float life; vec3 velocity; float size; };
layout(binding = 0) buffer Particles { Particle particles[]; };
layout(push_constant) uniform Step { float time, frequency; uint seed; };

vec3 random(uvec3 v) {
    v = v * 1664525u + 1013904223u;
    v += v.yzx * v.zxy;
    v ^= v >> 16;
    v += v.yzx * v.zxy;
    return vec3(v >> 8) / 8388608 - 1;
}

vec3 noise(vec3 p) {
    vec3 cell = floor(p), blend = smoothstep(0, 1, p - cell), sum = vec3(0);
    for (int i = 0; i < 8; i++) {
        ivec3 corner = ivec3(i, i >> 1, i >> 2) & 1;
        vec3 share = mix(1 - blend, blend, bvec3(corner));
        sum += share.x * share.y * share.z * random(uvec3(ivec3(cell) + corner));
    }
    return sum;
}

vec3 curl(vec3 p) {
    const vec2 e = vec2(0.1, 0);
    vec3 here = noise(p), x = noise(p + e.xyy) - here, y = noise(p + e.yxy) - here, z = noise(p + e.yyx) - here;
    return vec3(y.z - z.y, z.x - x.z, x.y - y.x) / e.x;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    Particle p = particles[id];
    p.life -= time;
    if (p.life < -0.5) {
        p = Particle(vec3(0), 1, normalize(random(uvec3(id, seed, 1)) + vec3(0, 2, 0)), 0.1);
    } else {
        p.velocity += (curl(p.position * frequency) + vec3(0, -9.8, 0)) * time;
        p.position += p.velocity * time;
        if (p.position.y < -0.8 && p.velocity.y < 0)
            p.velocity = 0.6 * reflect(p.velocity, vec3(0, 1, 0));
    }
    particles[id] = p;
}
