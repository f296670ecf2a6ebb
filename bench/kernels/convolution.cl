/* A 3 by 3 convolution layer with zero padding and a rectifier. A work-item makes one pixel of one channel.
 */
kernel void convolution(global float *restrict out, global const float *restrict image,
                        global const float *restrict weights, int channels, int height, int width)
{
    int x = get_global_id(0), y = get_global_id(1), filter = get_group_id(2);
    if (x >= width || y >= height)
        return;

    float sum = 0;
    for (int channel = 0; channel < channels; channel++) {
        global const float *taps = weights + (filter * channels + channel) * 9;
        for (int dy = 0; dy < 3; dy++) {
            for (int dx = 0; dx < 3; dx++) {
                int row = y + dy - 1, column = x + dx - 1;
                if (row >= 0 && row < height && column >= 0 && column < width)
                    sum += taps[3 * dy + dx] * image[(channel * height + row) * width + column];
            }
        }
    }
    out[(filter * height + y) * width + x] = fmax(sum, 0.0f);
}
