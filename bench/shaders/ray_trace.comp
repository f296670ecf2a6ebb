#version 450
// The nearest triangle along each ray, through a tree of boxes, with a private stack.
// global: 16,16
// buffers: f32[1024] f32[768] f32[1024]
// push: u32=16 u32=64
layout(local_size_x = 8, local_size_y = 8) in;
struct Box { vec4 centre, extent; };
struct Hit { float distance; vec2 place; uint triangle; };
layout(binding = 0) readonly buffer Tree { Box boxes[]; };
layout(binding = 1) readonly buffer Mesh { vec4 corners[][3]; };
layout(binding = 2) writeonly buffer Output { vec4 results[]; };
layout(push_constant) uniform Frame { uint width, leaves; };

float enter(Box box, vec3 origin, vec3 slowness) {
    vec3 middle = (0.3 * box.centre.xyz - origin) * slowness, reach = (abs(box.extent.xyz) + 0.5) * abs(slowness);
    vec3 near = middle - reach, far = middle + reach;
    float entry = max(max(near.x, near.y), max(near.z, 0));
    return entry <= min(min(far.x, far.y), far.z) ? entry : 1e30;
}

void intersect(uint triangle, vec3 origin, vec3 direction, inout Hit hit) {
    vec3 a = corners[triangle][0].xyz, ab = corners[triangle][1].xyz - a, ac = corners[triangle][2].xyz - a;
    vec3 p = cross(direction, ac), q = cross(origin - a, ab);
    float volume = dot(ab, p);
    if (abs(volume) < 1e-3)
        return;
    vec3 found = vec3(dot(origin - a, p), dot(direction, q), dot(ac, q)) / volume;
    if (all(greaterThan(found, vec3(0))) && found.x + found.y < 1 && found.z < hit.distance)
        hit = Hit(found.z, found.xy, triangle);
}

void main() {
    vec3 origin = vec3(0, 0, -3), direction = normalize(vec3((vec2(gl_GlobalInvocationID.xy) + 0.5) / width - 0.5, 1.5));
    Hit hit = Hit(10, vec2(0), 0);
    uint stack[16], depth = 0, node = 1;
    while (true) {
        if (node < leaves) {
            float left = enter(boxes[2 * node], origin, 1 / direction), right = enter(boxes[2 * node + 1], origin, 1 / direction);
            if (min(left, right) < hit.distance) {
                node = 2 * node + uint(right < left);
                if (max(left, right) < hit.distance)
                    stack[depth++] = node ^ 1;
                continue;
            }
        } else {
            intersect(node - leaves, origin, direction, hit);
        }
        if (depth == 0)
            break;
        node = stack[--depth];
    }
    results[gl_GlobalInvocationID.y * width + gl_GlobalInvocationID.x] = vec4(hit.distance, hit.place, hit.triangle / 64.0);
}
