// Adds the squares of n numbers to a total: within each wave by shuffles, and then by one atomic.
//
//     seawall run norm.hip --global 128 --local 64 --arg 'f32[4]:1,2,3,4' --arg 'f32[1]' --arg i32:4 --print 1
//     30
#include <hip/hip_runtime.h>

extern "C" __global__ void sum_of_squares(const float *x, float *total, int n)
{
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += x[i] * x[i];
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        sum += __shfl_down(sum, distance);
    if (threadIdx.x % warpSize == 0)
        atomicAdd(total, sum);
}
