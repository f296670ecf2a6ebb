// A box blur along a row, whose ends repeat.
//
//     seawall run blur.comp -D RADIUS=1 --global 64 --arg 'f32[6]:0,0,9,0,0,3' --arg 'f32[6]' --print 1
//     0 3 3 3 1 2
#version 450

#ifndef RADIUS
#define RADIUS 2
#endif

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Sharp { float sharp[]; };
layout(binding = 1) writeonly buffer Blurred { float blurred[]; };

void main()
{
    int at = int(gl_GlobalInvocationID.x), last = sharp.length() - 1;
    if (at > last)
        return;
    float sum = 0.0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++)
        sum += sharp[clamp(at + offset, 0, last)];
    blurred[at] = sum / float(2 * RADIUS + 1);
}
