/* The depth of each pixel of a sphere and a torus that melt into one another above a floor. */
#define FAR 12.0f

static float scene(float3 p)
{
    float sphere = length(p - (float3)(0, 0.25f, 4)) - 1;
    float torus = length((float2)(length(p.xz - (float2)(0, 4)) - 1.5f, p.y + 0.5f)) - 0.25f;
    float overlap = fmax(0.5f - fabs(sphere - torus), 0.0f);
    return fmin(fmin(sphere, torus) - overlap * overlap * 0.5f, p.y + 1);
}

kernel void ray_march(global float *restrict depths, int width, int steps)
{
    int x = get_global_id(0), y = get_global_id(1);
    float3 direction = normalize((float3)((x + 0.5f) / width - 0.5f, 0.5f - (y + 0.5f) / width, 1));
    float depth = 0;
    for (int step = 0; step < steps && depth < FAR; step++) {
        float clearance = scene(direction * depth);
        if (clearance < 0.001f)
            break;
        depth += clearance;
    }
    depths[y * width + x] = fmin(depth, FAR);
}
