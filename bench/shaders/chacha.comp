#version 450
// ChaCha20, a block of 64 bytes in each invocation.
// global: 64
// buffers: u32[12] u32[1024]
layout(local_size_x = 64) in;
layout(binding = 0) uniform Secret { uvec4 key[2], nonce; };
layout(binding = 1) buffer Message { uvec4 message[]; };

uvec4 rotate(uvec4 v, uint by) {
    return v << by | v >> (32 - by);
}

void mix_columns(inout uvec4 a, inout uvec4 b, inout uvec4 c, inout uvec4 d) {
    a += b; d = rotate(d ^ a, 16);
    c += d; b = rotate(b ^ c, 12);
    a += b; d = rotate(d ^ a, 8);
    c += d; b = rotate(b ^ c, 7);
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uvec4 start[4] = {uvec4(0x61707865, 0x3320646e, 0x79622d32, 0x6b206574), key[0], key[1], nonce + uvec4(id, 0, 0, 0)};
    uvec4 s[4] = start;
    for (int round = 0; round < 10; round++) {
        mix_columns(s[0], s[1], s[2], s[3]);
        mix_columns(s[0], s[1].yzwx, s[2].zwxy, s[3].wxyz);
    }
    for (uint i = 0; i < 4; i++)
        message[4 * id + i] ^= s[i] + start[i];
}
