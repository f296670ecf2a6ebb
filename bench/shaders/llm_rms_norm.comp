#version 450
// RMS normalisation that keeps a row in registers, with a version of the code for each range of lengths.
// global: 512
// buffers: f16[2800] f32[700] f32[2800]
// push: u32=700 u32=700 f32=0.00001
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Input { float16_t x[]; };
layout(binding = 1) readonly buffer Gain { float gain[]; };
layout(binding = 2) writeonly buffer Output { float y[]; };
layout(push_constant) uniform Shape { uint columns, stride; float epsilon; };
shared float squares[128];

void normalise(uint each) {
    uint lane = gl_LocalInvocationID.x, row = gl_WorkGroupID.x;
    float kept[16], sum = 0;
    [[unroll]] for (uint i = 0; i < each; i++) {
        kept[i] = i * 128 + lane < columns ? float(x[row * stride + i * 128 + lane]) : 0;
        sum = fma(kept[i], kept[i], sum);
    }
    squares[lane] = sum;
    barrier();
    [[unroll]] for (uint width = 64; width > 0; width >>= 1) {
        if (lane < width)
            squares[lane] += squares[lane + width];
        barrier();
    }
    float scale = inversesqrt(squares[0] / columns + epsilon);
    [[unroll]] for (uint i = 0; i < each; i++)
        if (i * 128 + lane < columns)
            y[row * columns + i * 128 + lane] = kept[i] * scale * gain[i * 128 + lane];
}

void main() {
    if (columns > 1024)
        normalise(16);
    else if (columns > 512)
        normalise(8);
    else if (columns > 128)
        normalise(4);
    else
        normalise(1);
}
