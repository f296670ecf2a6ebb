/* One step of heat flow in a cube with fixed faces. A work-item walks up a column, keeping three cells. */
kernel void stencil(global float *restrict out, global const float *restrict in, int n, float rate)
{
    int x = get_global_id(0) + 1, y = get_global_id(1) + 1;
    if (x >= n - 1 || y >= n - 1)
        return;
    int at = y * n + x;
    float below = in[at], here = in[at + n * n];
    for (int z = 1; z < n - 1; z++) {
        at += n * n;
        float above = in[at + n * n];
        out[at] =
            here + rate * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + below + above - 6 * here);
        below = here;
        here = above;
    }
}
