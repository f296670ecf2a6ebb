#version 450
// Frustum and cone culling of clusters, with a level of detail and a count of those that are drawn.
// global: 256
// buffers: f32[44] f32[2048] f32[128] u32[1024]<1 u32[1]<1
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 64) in;
struct Cluster { vec3 centre; float radius; vec3 axis; float cutoff; };
struct Draw { uint indices, instances, first_index, first_instance; };
layout(binding = 0) uniform View { mat4 view; vec4 planes[6]; vec3 eye; float detail; };
layout(binding = 1) readonly buffer Clusters { Cluster clusters[]; };
layout(binding = 2) readonly buffer Models { mat4 models[]; };
layout(binding = 3) writeonly buffer Draws { Draw draws[]; };
layout(binding = 4) buffer Count { uint drawn; };

bool in_frustum(vec3 centre, float radius) {
    for (int i = 0; i < 6; i++)
        if (dot(planes[i], vec4(centre, 1)) < -radius)
            return false;
    return true;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    Cluster cluster = clusters[id];
    mat4 model = models[id / 32];
    vec3 centre = (view * model * vec4(cluster.centre, 1)).xyz, axis = normalize(mat3(model) * cluster.axis);
    float radius = abs(cluster.radius) * max(length(model[0].xyz), max(length(model[1].xyz), length(model[2].xyz)));
    bool is_seen = in_frustum(centre, radius) && dot(centre - eye, axis) < cluster.cutoff * distance(centre, eye) + radius;
    uint level = uint(clamp(log2(distance(centre, eye) * abs(detail) / radius), 0, 3));
    draws[id] = Draw(384 >> level, is_seen ? 1 : 0, id * 768 + 768 - (768 >> level), id);
    uint count = subgroupBallotBitCount(subgroupBallot(is_seen));
    if (subgroupElect())
        atomicAdd(drawn, count);
}
