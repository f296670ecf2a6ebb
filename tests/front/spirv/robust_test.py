"""What --robust promises of a shader's buffers and access chains."""

import unittest

from command import pack, unpack
from front.spirv.shaders import ShaderTest, assembly

WILD = [
    0,
    1,
    2,
    3,
    4,
    5,
    2**28,
    2**29,
    2**30,
    2**30 + 1,
    2**31,
    2**32 - 1,
]  # some wrap round to 0 or 1 in bytes
TARGETS = [
    ["-t", "ref"],
    ["-t", "gfx900", "--verify"],
    ["-t", "gfx900", "-O0"],
    ["-t", "gfx1100"],
    ["-t", "tgllp"],
]
HEAD = f"""layout(local_size_x = {len(WILD)}) in;
layout(binding = 0) buffer I {{ uint indexes[]; }};
#define i indexes[gl_LocalInvocationIndex]
"""


class Robust(ShaderTest):
    def expect(self, source, buffers, *wanted, flag="--robust"):
        """The shader replaces each index with its result. `wanted` is that, and then the other buffers."""
        module = self.glsl(HEAD + source)
        for target in TARGETS:
            with self.subTest(target=target):
                got = self.launch(module, len(WILD), [pack("I", WILD), *buffers], flag, *target)
                self.assertEqual(
                    [unpack("I", data) for data in got][: len(wanted)],
                    [row + [0] * (len(WILD) - len(row)) * (n == 0) for n, row in enumerate(wanted)],
                )

    def test_runtime_array(self):
        source = "layout(binding = 1) buffer B { uint head, v[]; }; void main() { uint old = v[i]; v[i] = 7; i = old; }"
        self.expect(source, [pack("I", [9, 1, 2, 3])], [1, 2, 3], [9, 7, 7, 7])

    def test_a_last_element_needs_no_padding_but_a_vector_must_be_whole(self):
        source = """layout(binding = 1) buffer B { uvec3 v[]; };
                    void main() { uvec3 all = v[i]; i = all.x + 100 * v[i].y; }"""
        self.expect(source, [pack("I", range(1, 8))], [201, 605])
        self.expect(source, [pack("I", range(1, 7))], [201, 600])

    def test_an_index_stays_in_its_own_array(self):
        source = "layout(binding = 1) buffer B { uint a[2], b[4]; }; void main() { i = atomicAdd(a[i], 10); }"
        self.expect(source, [pack("I", range(1, 7))], [1, 2], [11, 12, 3, 4, 5, 6])

    def test_a_component_is_bounded_by_its_buffer(self):
        source = "layout(binding = 1) buffer B { uvec2 v; }; void main() { i = v[i]; }"
        self.expect(source, [pack("I", [1, 2, 3])], [1, 2, 3])

    def test_a_component_does_not_wrap_round_after_an_element(self):
        source = (
            "layout(binding = 1) buffer B { uvec2 v[]; }; void main() { i = v[i][0x3ffffffe + (i >> 31)]; }"
        )
        self.expect(source, [pack("I", range(1, 9))], [])

    def test_a_buffer_that_is_too_short_or_absent(self):
        source = """layout(binding = 1) uniform U { uvec4 u[4]; }; layout(binding = 2) buffer B { uint b; };
                    void main() { b = 5; i = u[i].x + u[3].w + b; }"""
        self.expect(source, [pack("I", range(1, 9)), None], [1, 5])

    def test_an_array_of_buffers(self):
        source = """layout(binding = 1) buffer B { uint v[]; } b[3];
                    void main() { i = b[nonuniformEXT(i)].v[1] + 100 * b[nonuniformEXT(i)].v.length(); }"""
        self.expect(source, [pack("I", [1, 2]), pack("I", [3]), pack("I", [4, 5, 6])], [202, 100, 305])

    def test_push_constants(self):
        source = "layout(push_constant) uniform P { uint p[3]; }; void main() { i = p[i]; }"
        self.expect(source, ["u32:7,8,9"], [7, 8, 9])

    def test_private_arrays_through_a_call(self):
        source = """struct S { uint a[2], b[3]; }; void poke(inout uint x) { x += 10; }
                    void main() { S s = S(uint[](1, 2), uint[](3, 4, 5)); poke(s.a[i]); i = s.a[i] + s.b[0] - 3; }"""
        self.expect(source, [], [11, 12], flag="--robust=private")

    def test_a_constant_table(self):
        source = (
            "const uint t[5][2] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}}; void main() { i = t[i][1]; }"
        )
        self.expect(source, [], [2, 4, 6, 8, 10], flag="--robust=private")

    def test_workgroup_memory_begins_as_zeros(self):
        source = (
            "shared uint a[4], b[4]; void main() { a[i] += 5; b[i & 3] |= 0; barrier(); i = a[i] + b[1]; }"
        )
        self.expect(source, [], [5, 5, 5, 5])

    def test_a_variable_pointer_that_steps_outside(self):
        code = """%step = OpLoad %u32 %p0
                  %moved = OpPtrAccessChain %word_pointer %p2 %step
                  %found = OpLoad %u32 %moved
                  OpStore %p0 %found"""
        module = self.write(
            "step.spvasm",
            assembly(
                code,
                capabilities="OpCapability VariablePointers",
                modes="OpDecorate %word_pointer ArrayStride 4",
            ),
        )
        for step, wanted in [(-1, 11), (1, 13), (2, 0), (-3, 0), (2**30, 0), (-(2**31), 0)]:
            (got,) = self.launch(module, 1, [pack("i", [step, 11, 12, 13])], "--robust")
            self.assertEqual(unpack("i", got)[0], wanted, step)


if __name__ == "__main__":
    unittest.main()
