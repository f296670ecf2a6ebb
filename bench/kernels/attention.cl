/* Causal attention for one head, with a running softmax. A work-item has one query, and keys and values pass
 * through workgroup memory 64 at a time. */
#define WIDTH 16
#define BLOCK 64

__attribute__((reqd_work_group_size(BLOCK, 1, 1))) kernel void
attention(global float *restrict out, global const float *restrict queries, global const float *restrict keys,
          global const float *restrict values, float scale)
{
    local float key_block[BLOCK * WIDTH], value_block[BLOCK * WIDTH];
    int item = get_local_id(0), group = get_group_id(0), row = group * BLOCK + item;
    float query[WIDTH], sum[WIDTH], largest = -INFINITY, total = 0;
    for (int d = 0; d < WIDTH; d++) {
        query[d] = queries[row * WIDTH + d] * scale;
        sum[d] = 0;
    }

    for (int first = 0; first <= group * BLOCK; first += BLOCK) {
        for (int i = item; i < BLOCK * WIDTH; i += BLOCK) {
            key_block[i] = keys[first * WIDTH + i];
            value_block[i] = values[first * WIDTH + i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < BLOCK && first + j <= row; j++) {
            float score = 0;
            for (int d = 0; d < WIDTH; d++)
                score += query[d] * key_block[j * WIDTH + d];
            float new_largest = fmax(largest, score);
            float decay = exp(largest - new_largest), weight = exp(score - new_largest);
            for (int d = 0; d < WIDTH; d++)
                sum[d] = sum[d] * decay + weight * value_block[j * WIDTH + d];
            total = total * decay + weight;
            largest = new_largest;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int d = 0; d < WIDTH; d++)
        out[row * WIDTH + d] = sum[d] / total;
}
