/* The pull of all bodies on each one. A body is its position and its mass. */
#define TILE 64

__attribute__((reqd_work_group_size(TILE, 1, 1))) kernel void
nbody(global float4 *restrict accelerations, global const float4 *restrict bodies, int count, float softening)
{
    local float4 tile[TILE];
    float3 position = bodies[get_global_id(0)].xyz, sum = 0;
    for (int first = 0; first < count; first += TILE) {
        tile[get_local_id(0)] = bodies[first + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
        for (int j = 0; j < TILE; j++) {
            float3 towards = tile[j].xyz - position;
            float inverse = rsqrt(dot(towards, towards) + softening);
            sum += towards * (tile[j].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accelerations[get_global_id(0)] = (float4)(sum, 0);
}
