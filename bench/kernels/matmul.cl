/* C = A B for square matrices. A workgroup computes a 64 by 64 tile through workgroup memory, and each
 * work-item keeps 4 by 4 sums in registers. */
#define TILE 64
#define DEPTH 16

__attribute__((reqd_work_group_size(16, 16, 1))) kernel void
matmul(global float *restrict c, global const float *restrict a, global const float *restrict b, int n)
{
    local float a_tile[DEPTH][TILE], b_tile[DEPTH][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int first_column = get_group_id(0) * TILE, first_row = get_group_id(1) * TILE;
    float sums[4][4] = {{0}};

    for (int step = 0; step < n; step += DEPTH) {
        for (int i = 0; i < 4; i++) {
            a_tile[x][y + 16 * i] = a[(first_row + y + 16 * i) * n + step + x];
            b_tile[y][x + 16 * i] = b[(step + y) * n + first_column + x + 16 * i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < DEPTH; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += a_tile[k][4 * y + i] * b_tile[k][4 * x + j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(first_row + 4 * y + i) * n + first_column + 4 * x + j] = sums[i][j];
}
