/* y = W x, where W has 4-bit weights in blocks of 32 that share a scale, and scales and x are halves. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void quantised_product(global float *restrict y, global const uint4 *restrict weights,
                              global const half *restrict scales, global const half8 *restrict x, int blocks)
{
    int row = get_global_id(0);
    float sum = 0;
    for (int block = 0; block < blocks; block++) {
        uint4 packed = weights[row * blocks + block];
        uint words[4] = {packed.x, packed.y, packed.z, packed.w};
        float8 sums = 0;
        for (int i = 0; i < 4; i++) {
            uint8 nibbles = (uint8)words[i] >> (uint8)(0, 4, 8, 12, 16, 20, 24, 28) & 15;
            sums += convert_float8(as_int8(nibbles) - 8) * convert_float8(x[4 * block + i]);
        }
        sum += dot(sums.lo + sums.hi, (float4)1) * scales[row * blocks + block];
    }
    y[row] = sum;
}
