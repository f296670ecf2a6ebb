"""What the tests of the optimiser share."""

import re

from command import pack, unpack
from front.spirv.shaders import ShaderTest, assembly

FRAGMENT = """OpCapability Shader
{head}
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
{notes}
OpDecorate %in Location 0
OpDecorate %out Location 0
%void = OpTypeVoid %bool = OpTypeBool %u32 = OpTypeInt 32 0 %f32 = OpTypeFloat 32 %v4 = OpTypeVector %f32 4
%signature = OpTypeFunction %void
%in_pointer = OpTypePointer Input %v4 %in = OpVariable %in_pointer Input
%out_pointer = OpTypePointer Output %v4 %out = OpVariable %out_pointer Output
%c0 = OpConstant %u32 0 %c1 = OpConstant %u32 1 %c2 = OpConstant %u32 2 %c3 = OpConstant %u32 3
%zero = OpConstant %f32 0
{types}
%main = OpFunction %void None %signature
%start = OpLabel
{code}
OpReturn
OpFunctionEnd
{functions}
"""
COMMON = """%true = OpConstantTrue %bool %false = OpConstantFalse %bool
%local = OpTypePointer Function %u32 %unary = OpTypeFunction %u32 %u32
"""


def compute(code, functions="", notes="", types="", head=""):
    """%x and %y are the first two words of a buffer, whose word N is at %pN."""
    code = f"%x = OpLoad %u32 %p0 %y = OpLoad %u32 %p1\n{code}"
    return assembly(code, 4, head, notes, COMMON + types) + functions


def fragment(code, functions="", notes="", types="", head=""):
    return FRAGMENT.format(code=code, functions=functions, notes=notes, types=types, head=head)


class OptimiserTest(ShaderTest):
    def optimise(self, source, *flags, environment="vulkan1.2"):
        """Leaves a valid out.spv, and gives its text."""
        self.succeed("opt", "--target-env", environment, *flags, "-o", "out.spv", stdin=source.encode())
        self.succeed("val", "--target-env", environment, "out.spv")
        return self.succeed("dis", "--no-header", "--no-indent", "out.spv").decode()

    def gives(self, inputs, expect):
        """Word 2 of the buffer is `expect` of the first two."""
        for x, y in inputs:
            (after,) = self.launch("out.spv", 1, [pack("I", [x, y, 0, 0])], "-t", "ref", "-O0")
            self.assertEqual(unpack("I", after)[2], expect(x, y) % 2**32, (x, y))

    def counts(self, text, **wanted):
        found = {name: len(re.findall(rf"\b(?:Op)?{name}\b", text)) for name in wanted}
        self.assertEqual(found, wanted, text)
