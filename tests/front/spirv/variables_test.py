"""Variables that become values as a shader is read, and the order in which blocks are.

usage: variables_test.py [FIRST_SEED COUNT]
"""

import sys
import unittest

from command import pack, unpack
from front.spirv.shaders import MACHINES, ShaderTest, assembly, kernel
from spirv.opt.random_test import INVOCATIONS, PROGRAMS, Generator

SEEDS = range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv.pop(2))) if len(sys.argv) > 2 else range(2)
BUFFER = "layout(binding = 0) buffer Words { uint words[]; };\n"

# Adds to the first and then, on one path, doubles the second. It leaves by two returns.
TWO_POINTERS = """
%own = OpTypePointer Function %u32
%takes_two = OpTypeFunction %void %own %own %u32
%change = OpFunction %void None %takes_two
%a = OpFunctionParameter %own
%b = OpFunctionParameter %own
%n = OpFunctionParameter %u32
%first = OpLabel
%old = OpLoad %u32 %a
%sum = OpIAdd %u32 %old %n
OpStore %a %sum
%is_small = OpULessThan %bool %n %c3
OpSelectionMerge %rest None
OpBranchConditional %is_small %early %rest
%early = OpLabel
OpReturn
%rest = OpLabel
%other = OpLoad %u32 %b
%double = OpIAdd %u32 %other %other
OpStore %b %double
OpReturn
OpFunctionEnd
"""


class VariablesTest(ShaderTest):
    def expect(self, module, given, wanted, *options):
        for machine, _ in MACHINES[:2]:
            (found,) = self.launch(module, 1, [pack("I", given)], *machine, *options)
            self.assertEqual(list(unpack("I", found)), wanted, machine)

    def allocations(self, module):
        done = self.start("compile", module, "-t", "gfx900", "--dump-after", "read", "-o", "unused")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr.count(b" allocate")

    def test_random_programs_give_what_lavapipe_gives(self):
        buffers = [bytes(4 * INVOCATIONS * PROGRAMS), pack("I", range(1, 7 * (16 + 4 * INVOCATIONS), 7))]
        for seed in SEEDS:
            module = self.glsl(Generator(seed).shader().removeprefix("#version 450"))
            wanted = self.launch(module, INVOCATIONS, buffers, "--device", "vulkan:llvmpipe")
            for options in [MACHINES[0][0], MACHINES[1][0], (*MACHINES[3][0], "--robust")]:
                self.assertEqual(self.launch(module, INVOCATIONS, buffers, *options), wanted, (seed, options))

    def test_locals_parameters_and_globals_need_no_memory(self):
        module = self.glsl(
            BUFFER
            + """struct Pair { uvec2 both; uint more[2]; };
            uint calls = 0u;
            bool grow(inout Pair pair) {
                calls++;
                if (pair.both.x > 20u) return false;
                pair.both.x *= 2u; pair.more[1]++;
                return true;
            }
            void main() {
                Pair pair = Pair(uvec2(words[0], 9u), uint[](5u, 0u));
                while (grow(pair)) pair.both.y += pair.more[0];
                words[0] = pair.both.x; words[1] = pair.both.y; words[2] = pair.more[1]; words[3] = calls;
            }"""
        )
        self.assertEqual(self.allocations(module), 0)
        self.expect(module, [3, 0, 0, 0], [24, 24, 3, 4])

    def test_a_callee_that_indexes_keeps_its_argument_in_memory(self):
        module = self.glsl(
            BUFFER
            + """void inner(inout uint list[3]) { list[words[0]] = 7u; }
            void outer(inout uint list[3]) { inner(list); }
            void main() { uint list[3] = uint[](1u, 2u, 3u); outer(list); words[0] = list[1] + list[2]; }"""
        )
        self.assertGreater(self.allocations(module), 0)
        self.expect(module, [1], [10])

    def test_one_variable_may_be_two_parameters(self):
        code = """%n0 = OpLoad %u32 %p0
            OpStore %x %c1
            %called = OpFunctionCall %void %change %x %x %n0
            %result = OpLoad %u32 %x
            OpStore %p0 %result"""
        text = assembly(code, 1, types=TWO_POINTERS)
        module = self.write("two.spvasm", text.replace("%p0 =", "%x = OpVariable %own Function\n%p0 ="))
        self.expect(module, [2], [3])
        self.expect(module, [5], [12])

    def test_more_globals_than_calls_carry(self):
        names = [f"g{i}" for i in range(40)]
        module = self.glsl(
            BUFFER
            + "".join(f"uint {name} = {i}u;" for i, name in enumerate(names))
            + f"void add() {{ if (words[0] == 0u) return; {''.join(f'{name}++;' for name in names)} }}"
            + f"void main() {{ add(); add(); words[0] = {'+'.join(names)}; }}"
        )
        self.expect(module, [0], [780])
        self.expect(module, [1], [860])

    def test_robustness_zeroes_what_one_path_leaves_unset(self):
        module = self.glsl(
            BUFFER
            + """void main() {
                uint x; uvec2 v;
                if (words[0] == 1u) { x = 7u; v.y = 8u; }
                words[0] = x; words[1] = v.x; words[2] = v.y;
            }"""
        )
        self.expect(module, [0, 9, 9], [0, 0, 0], "--robust")
        self.expect(module, [1, 9, 9], [7, 0, 8], "--robust")

    def test_a_constant_branch_into_a_cycle_with_two_ways_in(self):
        code = """OpBranchConditional %{} %left %right
            %left = OpLabel
            %i = OpPhi %u32 %c0 %start %next %right
            %more = OpIAdd %u32 %i %c1
            OpBranch %right
            %right = OpLabel
            %j = OpPhi %u32 %c2 %start %more %left
            %next = OpIAdd %u32 %j %c4
            %again = OpULessThan %bool %next %c7
            OpBranchConditional %again %left %end
            %end = OpLabel
            OpStore %results %next"""
        types = "%bool = OpTypeBool\n%true = OpConstantTrue %bool\n%false = OpConstantFalse %bool"
        for condition, wanted in (("true", 10), ("false", 11)):
            module = self.write("cycle.spvasm", kernel(code.format(condition), types))
            for machine, _ in MACHINES[:2]:
                self.assertEqual(self.launch(module, 1, [bytes(4), "u64:0"], *machine), [pack("I", [wanted])])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
