/* Counts bytes with atomics: first in workgroup memory, then in the shared result. */
kernel void histogram(global uint *restrict counts, global const uchar4 *restrict pixels, uint pixel_count)
{
    local uint bins[256];
    for (uint bin = get_local_id(0); bin < 256; bin += get_local_size(0))
        bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = get_global_id(0); i < pixel_count; i += get_global_size(0)) {
        uchar4 pixel = pixels[i];
        atomic_inc(&bins[pixel.x]);
        atomic_inc(&bins[pixel.y]);
        atomic_inc(&bins[pixel.z]);
        atomic_inc(&bins[pixel.w]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = get_local_id(0); bin < 256; bin += get_local_size(0))
        if (bins[bin] != 0)
            atomic_add(&counts[bin], bins[bin]);
}
