/* Stockham's radix-2 Fourier transform of 256 complex numbers for each workgroup. */
#define POINTS 256

__attribute__((reqd_work_group_size(POINTS / 2, 1, 1))) kernel void fft(global float2 *restrict out,
                                                                        global const float2 *restrict in)
{
    local float2 work[POINTS];
    int item = get_local_id(0), first = get_group_id(0) * POINTS;
    float2 a = in[first + item], b = in[first + item + POINTS / 2];

    for (int span = 1; span < POINTS; span *= 2) {
        int k = item & (span - 1);
        float half_turns = -(float)k / span, cosine = cospi(half_turns), sine = sinpi(half_turns);
        float2 turned = (float2)(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
        work[2 * item - k] = a + turned;
        work[2 * item - k + span] = a - turned;
        barrier(CLK_LOCAL_MEM_FENCE);
        a = work[item];
        b = work[item + POINTS / 2];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[first + item] = a;
    out[first + item + POINTS / 2] = b;
}
