/* Transposes through a padded tile, so that both reads and writes are contiguous. */
#define TILE 32
#define ROWS 8

__attribute__((reqd_work_group_size(TILE, ROWS, 1))) kernel void
transpose(global float *restrict out, global const float *restrict in, int height, int width)
{
    local float tile[TILE][TILE + 1];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    for (int i = 0; i < TILE; i += ROWS)
        if (top + y + i < height && left + x < width)
            tile[y + i][x] = in[(top + y + i) * width + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < TILE; i += ROWS)
        if (left + y + i < width && top + x < height)
            out[(left + y + i) * height + top + x] = tile[x][y + i];
}
