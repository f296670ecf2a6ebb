"""What clang's SPIR-V for OpenCL counts on."""

import unittest

from command import CommandTest

HEAD = """
OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpCapability Int8
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k" %offset %size
OpDecorate %offset BuiltIn GlobalOffset
OpDecorate %size BuiltIn GlobalSize
%void = OpTypeVoid
%byte = OpTypeInt 8 0
%word = OpTypeInt 32 0
%long = OpTypeInt 64 0
%triple = OpTypeVector %long 3
%input = OpTypePointer Input %triple
%global = OpTypePointer CrossWorkgroup %long
%constant = OpTypePointer UniformConstant %byte
%four = OpConstant %word 4
%array = OpTypeArray %byte %four
%table = OpTypePointer UniformConstant %array
%p = OpConstant %byte 37
%u = OpConstant %byte 117
%newline = OpConstant %byte 10
%end = OpConstant %byte 0
%letters = OpConstantComposite %array %p %u %newline %end
%text = OpVariable %table UniformConstant %letters
%offset = OpVariable %input Input
%size = OpVariable %input Input
%signature = OpTypeFunction %void %global %word
%k = OpFunction %void None %signature
%out = OpFunctionParameter %global
%index = OpFunctionParameter %word
%start = OpLabel
"""


class SpirvKernelTest(CommandTest):
    def check(self, body, outputs):
        """The body makes a %result from %index, which counts up."""
        self.write("k.spvasm", f"{HEAD}{body}\nOpStore %out %result Aligned 8\nOpReturn\nOpFunctionEnd\n")
        self.succeed("as", "k.spvasm", "--target-env", "spv1.0", "-o", "k.spv")
        for target in ("ref", "gfx900"):
            for index, output in enumerate(outputs):
                launch = (
                    "--global=1,1,2",
                    "--offset=7,8,9",
                    "--arg=u64[1]",
                    f"--arg=u32:{index}",
                    "--print=0",
                )
                self.assertEqual(self.succeed("run", "k.spv", "-t", target, *launch).decode(), f"{output}\n")

    def test_an_aligned_operand_is_believed_and_no_more(self):
        body = """%place = OpInBoundsAccessChain %constant %text %index
            %letter = OpLoad %byte %place Aligned 1
            %result = OpUConvert %long %letter"""
        self.check(body, [37, 117, 10, 0])

    def test_beyond_the_third_axis_sizes_are_one_and_the_rest_zero(self):
        for variable, outputs in (("offset", [7, 8, 9, 0]), ("size", [1, 1, 2, 1])):
            self.check(
                f"%all = OpLoad %triple %{variable}\n%result = OpVectorExtractDynamic %long %all %index",
                outputs,
            )

    def test_printf(self):
        body = """%format = OpBitcast %constant %text
            %status = OpExtInst %word %std printf %format %four
            %result = OpUConvert %long %status"""
        self.check(body, ["4\n4\n0"])


if __name__ == "__main__":
    unittest.main()
