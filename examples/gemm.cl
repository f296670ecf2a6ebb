// c = a * b for n by n matrices, tile by tile through workgroup memory. n is a multiple of TILE.
//
// clang-format off
//     seawall run gemm.cl -D TILE=2 --global 2,2 --arg 'f32[4]:1,2,3,4' --arg 'f32[4]:5,6,7,8' --arg 'f32[4]' --arg i32:2 --print 2
//     19 22 43 50
// clang-format on
#ifndef TILE
#define TILE 16
#endif

__attribute__((reqd_work_group_size(TILE, TILE, 1))) kernel void
gemm(global const float *a, global const float *b, global float *c, int n)
{
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum = fma(a_tile[y][k], b_tile[k][x], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
