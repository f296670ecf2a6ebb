"""Pointers that travel: through memory, calls and phis in shaders, and in kernels' constants."""

import unittest

from command import pack, unpack
from front.spirv.shaders import MACHINES, ShaderTest, assembly, kernel

VARIABLE = "OpCapability VariablePointers"
STRIDE = "OpDecorate %word_pointer ArrayStride 4"

# Gives the word after the second pointer if the first leads to a zero, and otherwise the first.
CHOOSER = """%choose = OpFunction %word_pointer None %chooser
%first = OpFunctionParameter %word_pointer
%second = OpFunctionParameter %word_pointer
%top = OpLabel
%seen = OpLoad %u32 %first
%is_zero = OpIEqual %bool %seen %c0
OpSelectionMerge %other None
OpBranchConditional %is_zero %step %other
%step = OpLabel
%after = OpPtrAccessChain %word_pointer %second %c1
OpReturnValue %after
%other = OpLabel
OpReturnValue %first
OpFunctionEnd
"""


class Pointers(ShaderTest):
    def expect(self, text, words, wanted, *values, flags=((), ("--robust",))):
        module = self.write("in.spvasm", text)
        for options in [(*machine, *more) for machine, _ in MACHINES for more in flags]:
            with self.subTest(options=options):
                (got,) = self.launch(module, 1, [pack("I", words), *values], *options)
                self.assertEqual(unpack("I", got), wanted)

    def test_buffer_pointers_through_calls_and_an_array(self):
        types = """%chooser = OpTypeFunction %word_pointer %word_pointer %word_pointer
                   %pair = OpTypeArray %word_pointer %c2
                   %pair_pointer = OpTypePointer Private %pair
                   %slot_pointer = OpTypePointer Private %word_pointer
                   %kept = OpVariable %pair_pointer Private"""
        code = """%a = OpFunctionCall %word_pointer %choose %p0 %p2
                  %b = OpFunctionCall %word_pointer %choose %p1 %p2
                  %slot0 = OpAccessChain %slot_pointer %kept %c0
                  %slot1 = OpAccessChain %slot_pointer %kept %c1
                  OpStore %slot0 %b
                  OpStore %slot1 %a
                  %index = OpLoad %u32 %p1
                  %slot = OpAccessChain %slot_pointer %kept %index
                  %chosen = OpLoad %word_pointer %slot
                  OpStore %chosen %c7
                  %distance = OpPtrDiff %u32 %chosen %b
                  OpStore %p2 %distance"""
        text = assembly(code, 4, VARIABLE, STRIDE, types, ["%kept"]) + CHOOSER
        self.expect(text, [0, 1, 9, 9], [0, 1, 2, 7])

    def test_phis_that_swap_pointers(self):
        code = """%limit = OpLoad %u32 %p0
                  OpBranch %loop
                  %loop = OpLabel
                  %a = OpPhi %word_pointer %p1 %start %b %loop
                  %b = OpPhi %word_pointer %a %loop %p2 %start
                  %count = OpPhi %u32 %c0 %start %next %loop
                  %next = OpIAdd %u32 %count %c1
                  OpStore %a %next
                  %goes_on = OpULessThan %bool %next %limit
                  OpLoopMerge %end %loop None
                  OpBranchConditional %goes_on %loop %end
                  %end = OpLabel
                  %same = OpPtrEqual %bool %b %p2
                  %flag = OpSelect %u32 %same %c7 %c6
                  OpStore %p3 %flag"""
        self.expect(assembly(code, 4, VARIABLE), [5, 0, 0, 0], [5, 5, 4, 7])

    def test_element_zero_of_a_block_is_the_block(self):
        code = "%at = OpPtrAccessChain %word_pointer %buffer %c0 %c0 %c1\nOpStore %at %c7"
        self.expect(assembly(code, 2, VARIABLE, "OpDecorate %block_pointer ArrayStride 4"), [1, 2], [1, 7])

    def test_a_physical_shader_stays_in_its_variable(self):
        types = """%four = OpTypeArray %u32 %c4
                   %four_pointer = OpTypePointer Private %four
                   %own_pointer = OpTypePointer Private %u32
                   %own = OpVariable %four_pointer Private"""
        code = """%step = OpLoad %u32 %p0
                  %index = OpBitwiseAnd %u32 %step %c4
                  %head = OpAccessChain %own_pointer %own %index
                  %at = OpPtrAccessChain %own_pointer %head %step
                  OpStore %at %c5 Volatile
                  %found = OpLoad %u32 %at Volatile
                  OpStore %p0 %found"""
        text = assembly(code, 1, "OpCapability Addresses", "", types, ["%own"]).replace(
            "Logical", "Physical64"
        )
        self.expect(text, [3], [5], flags=[("--robust",)])
        self.expect(text, [40000], [0], flags=[("--robust",)])

    def test_a_generic_index_does_not_wrap_round(self):
        code = """%own = OpVariable %own_pointer Function %c3
                  %generic = OpPtrCastToGeneric %generic_pointer %own
                  %at = OpPtrAccessChain %generic_pointer %generic %argument
                  %found = OpLoad %u32 %at
                  OpStore %results %found"""
        for index, wanted in [(0, 3), (2**30, 0), (2**62, 0), (2**63, 0)]:
            self.expect(kernel(code), [9], [wanted], f"u64:{index}", flags=[("--robust",)])

    def test_constant_expressions_of_addresses(self):
        types = """%four = OpTypeArray %u32 %c4
                   %four_pointer = OpTypePointer CrossWorkgroup %four
                   %numbers = OpConstantComposite %four %c4 %c3 %c2 %c1
                   %table = OpVariable %four_pointer CrossWorkgroup %numbers
                   %second = OpSpecConstantOp %word_pointer InBoundsPtrAccessChain %table %c0 %c1
                   %wide = OpSpecConstantOp %generic_pointer PtrCastToGeneric %second
                   %third = OpSpecConstantOp %generic_pointer PtrAccessChain %wide %c1
                   %from = OpSpecConstantOp %u64 ConvertPtrToU %wide
                   %to = OpSpecConstantOp %u64 ConvertPtrToU %third
                   %distance = OpSpecConstantOp %u64 ISub %to %from
                   %holder_pointer = OpTypePointer CrossWorkgroup %generic_pointer
                   %holder = OpVariable %holder_pointer CrossWorkgroup %third"""
        code = """%held = OpLoad %generic_pointer %holder
                  %two = OpLoad %u32 %held
                  %three = OpLoad %u32 %wide
                  %bytes = OpUConvert %u32 %distance
                  %six = OpIMul %u32 %two %three
                  %sum = OpIAdd %u32 %six %bytes
                  OpStore %results %sum"""
        self.expect(kernel(code, types, ["%table", "%holder"]), [0], [10], "u64:0")

    def test_a_function_has_only_the_constant_expressions_that_it_uses(self):
        types = "%global = OpVariable %word_pointer CrossWorkgroup\n"
        types += "%unused = OpSpecConstantOp %u64 ConvertPtrToU %global"
        module = self.write("in.spvasm", kernel("OpStore %results %c1", types))
        self.assertNotIn(b"bitcast", self.succeed("compile", module, "-t", "gfx900", "--emit-ir", "-o", "-"))


if __name__ == "__main__":
    unittest.main()
