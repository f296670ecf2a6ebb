#version 450
// Tiled deferred shading: lights are culled for each tile, then applied with a microfacet model.
// global: 32,16
// buffers: f32[2048] u32[1024] f32[1024] f32[2048]
// push: f32=0 f32=0 f32=3 u32=32 u32=128
layout(local_size_x = 16, local_size_y = 16) in;
struct Light { vec3 position; float range; vec3 colour; float cone; };
layout(binding = 0) readonly buffer Positions { vec4 positions[]; };
layout(binding = 1) readonly buffer Surfaces { uvec2 surfaces[]; };
layout(binding = 2) readonly buffer Lights { Light lights[]; };
layout(binding = 3) writeonly buffer Output { vec4 results[]; };
layout(push_constant) uniform Frame { vec3 eye; uint width, light_count; };
shared uint nearest, farthest, chosen[8];

vec3 unfold(vec2 e) {
    vec3 n = vec3(e, 1 - abs(e.x) - abs(e.y));
    if (n.z < 0)
        n.xy = (1 - abs(n.yx)) * sign(n.xy);
    return normalize(n);
}

vec3 reflectance(vec3 n, vec3 v, vec3 l, vec3 albedo, float roughness) {
    vec3 h = normalize(v + l);
    float nl = max(dot(n, l), 0), nv = max(dot(n, v), 0.001), nh = max(dot(n, h), 0), a2 = pow(roughness, 4);
    float d = nh * nh * (a2 - 1) + 1, k = (roughness + 1) * (roughness + 1) / 8;
    float shadowing = 1 / (4 * mix(nl, 1, k) * mix(nv, 1, k));
    vec3 fresnel = mix(vec3(0.04), vec3(1), pow(1 - clamp(dot(h, v), 0, 0.999), 5));
    return nl * ((1 - fresnel) * albedo + fresnel * shadowing * a2 / (d * d)) / 3.14159265;
}

void main() {
    uint at = gl_GlobalInvocationID.y * width + gl_GlobalInvocationID.x, lane = gl_LocalInvocationIndex;
    vec3 position = positions[at].xyz;
    if (lane < 8)
        chosen[lane] = 0;
    if (lane == 0) {
        nearest = ~0u;
        farthest = 0;
    }
    barrier();
    atomicMin(nearest, floatBitsToUint(abs(position.z)));
    atomicMax(farthest, floatBitsToUint(abs(position.z)));
    barrier();
    if (lane < light_count) {
        float depth = 2 * lights[lane].position.z, range = abs(lights[lane].range);
        if (depth + range > uintBitsToFloat(nearest) && depth - range < uintBitsToFloat(farthest))
            atomicOr(chosen[lane / 32], 1u << lane % 32);
    }
    barrier();
    vec4 material = unpackUnorm4x8(surfaces[at].x);
    vec3 normal = unfold(unpackSnorm2x16(surfaces[at].y)), view = normalize(eye - position), sum = 0.03 * material.rgb;
    for (uint word = 0; word < 8; word++)
        for (uint bits = chosen[word]; bits != 0; bits &= bits - 1) {
            Light light = lights[word * 32 + findLSB(bits)];
            vec3 towards = light.position - position;
            float square = dot(towards, towards), window = clamp(1 - square * square / pow(abs(light.range), 4), 0, 1);
            vec3 l = towards * inversesqrt(square);
            float spot = light.cone > 0 ? smoothstep(light.cone - 0.2, light.cone, l.y) : 1;
            sum += abs(light.colour) * spot * window * window / (square + 0.1) * reflectance(normal, view, l, material.rgb, 0.3 + 0.7 * material.a);
        }
    results[at] = vec4(sum, 1);
}
