"""`seawall as` and `dis`. Words come from the specification, and the expected layouts from spirv-dis 2026.2."""

import os
import struct
import subprocess
import unittest
from pathlib import Path

from command import CommandTest, pack, unpack

MAGIC = 0x07230203

SHADER = r"""
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %1 "main" %2
OpName %1 "main"
OpName %3 "a \"b\""
OpName %4 "a__b_"
OpDecorate %2 BuiltIn WorkgroupId
OpDecorate %3 SpecId 7
%5 = OpTypeVoid
%6 = OpTypeFunction %5
%7 = OpTypeInt 32 1
%8 = OpTypeVector %7 3
%9 = OpTypePointer Input %8
%2 = OpVariable %9 Input
%10 = OpTypeBool
%3 = OpSpecConstantTrue %10
%11 = OpConstant %7 -5
%12 = OpTypeFloat 32
%13 = OpConstant %12 0.100000001
%1 = OpFunction %5 Inline|Pure %6
%4 = OpLabel
OpBranch %14
%15 = OpLabel
OpReturn
%14 = OpLabel
OpLoopMerge %15 %16 None
OpBranchConditional %3 %17 %15
%16 = OpLabel
OpBranch %14
%17 = OpLabel
OpBranch %16
OpFunctionEnd
"""

FRIENDLY = r"""
               OpCapability Shader
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "main" %gl_WorkGroupID
               OpName %main "main"
               OpName %a__b_ "a \"b\""
               OpName %a__b__0 "a__b_"
               OpDecorate %gl_WorkGroupID BuiltIn WorkgroupId
               OpDecorate %a__b_ SpecId 7
       %void = OpTypeVoid
          %6 = OpTypeFunction %void
        %int = OpTypeInt 32 1
      %v3int = OpTypeVector %int 3
%_ptr_Input_v3int = OpTypePointer Input %v3int
%gl_WorkGroupID = OpVariable %_ptr_Input_v3int Input
       %bool = OpTypeBool
      %a__b_ = OpSpecConstantTrue %bool
     %int_n5 = OpConstant %int -5
      %float = OpTypeFloat 32
%float_0_100000001 = OpConstant %float 0.100000001
       %main = OpFunction %void Inline|Pure %6
    %a__b__0 = OpLabel
               OpBranch %14
         %15 = OpLabel
               OpReturn
         %14 = OpLabel
               OpLoopMerge %15 %16 None
               OpBranchConditional %a__b_ %17 %15
         %16 = OpLabel
               OpBranch %14
         %17 = OpLabel
               OpBranch %16
               OpFunctionEnd
"""[1:]

STRUCTURED = r"""
               OpCapability Shader
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "main" %gl_WorkGroupID

               ; Debug Information
               OpName %main "main"                  ; id %1
               OpName %a__b_ "a \"b\""              ; id %3
               OpName %a__b__0 "a__b_"              ; id %4

               ; Annotations
               OpDecorate %gl_WorkGroupID BuiltIn WorkgroupId
               OpDecorate %a__b_ SpecId 7

               ; Types, variables and constants
       %void = OpTypeVoid
          %6 = OpTypeFunction %void
        %int = OpTypeInt 32 1
      %v3int = OpTypeVector %int 3
%_ptr_Input_v3int = OpTypePointer Input %v3int
%gl_WorkGroupID = OpVariable %_ptr_Input_v3int Input    ; BuiltIn WorkgroupId
       %bool = OpTypeBool
      %a__b_ = OpSpecConstantTrue %bool             ; SpecId 7
     %int_n5 = OpConstant %int -5
      %float = OpTypeFloat 32
%float_0_100000001 = OpConstant %float 0.100000001


               ; Function main
       %main = OpFunction %void Inline|Pure %6

    %a__b__0 = OpLabel
                 OpBranch %14

         %14 = OpLabel
                 OpLoopMerge %15 %16 None
                 OpBranchConditional %a__b_ %17 %15

         %17 =     OpLabel
                     OpBranch %16

         %16 =   OpLabel
                   OpBranch %14

         %15 = OpLabel
                 OpReturn
               OpFunctionEnd
"""[1:]


def module(*words, bound=9):
    return pack("I", [MAGIC, 0x10300, 0, bound, 0, *words])


class Assembling(CommandTest):
    def words(self, text, *flags):
        return unpack("I", self.succeed("as", "-o", "-", *flags, stdin=text.encode()))

    def test_operands_become_these_words(self):
        for text, words in {
            "%a = OpLoad %t %p Aligned|Volatile 16": [0x6003D, 1, 2, 3, 3, 16],
            'OpName %a "a;\\"\\\\" ; a comment': [0x40005, 1, 0x5C223B61, 0],
            "%t = OpTypeInt 64 1 %c = OpConstant %t -2 OpSwitch %c %d 1 %e": [
                *(0x40015, 1, 64, 1, 0x5002B, 1, 2, 0xFFFFFFFE, 0xFFFFFFFF, 0x600FB, 2, 3, 1, 0, 4)
            ],
            "%a = OpSpecConstantOp %t CompositeExtract %b 1": [0x60034, 1, 2, 81, 3, 1],
            '%s = OpExtInstImport "OpenCL.std" %a = OpExtInst %t %s sqrt %b': [
                *(0x5000B, 1, *unpack("I", b"OpenCL.std\0\0"), 0x6000C, 2, 3, 1, 61, 4)
            ],
            '%a = OpUndef !7 -1 1.5 "a" %b !0x10 OpNop': [
                0x80001,
                7,
                1,
                0xFFFFFFFF,
                0x3FC00000,
                97,
                2,
                16,
                0x10000,
            ],
            "!0x20013 %a OpUnknown(21, 4) %b 32 1": [0x20013, 1, 0x40015, 2, 32, 1],
            "\ufeffOpNop\r\n\tOpNop;": [0x10000, 0x10000],
        }.items():
            with self.subTest(text):
                self.assertEqual(self.words(text)[5:], words)

    def test_the_version_comes_from_the_flag_or_the_header(self):
        text = "; SPIR-V\n; Version: 1.2\n%a = OpTypeVoid"
        self.assertEqual(self.words(text)[:5], [MAGIC, 0x10200, 0, 2, 0])
        self.assertEqual(self.words(text, "--target-env", "vulkan1.1")[1], 0x10300)
        self.assertEqual(self.words(text, "--target-env=vulkan1.1spv1.4")[1], 0x10400)
        self.assertEqual(self.words("OpNop\n; Version: 1.2\n")[1], 0x10600)

    def test_names_fill_the_gaps_between_preserved_ids(self):
        words = self.words("%a = OpIAdd %b %2 %900", "--preserve-numeric-ids")
        self.assertEqual(words[3:], [901, 0, 0x50080, 1, 3, 2, 900])

    def test_errors_say_where_and_what_to_do(self):
        for text, message in {
            "OpNop\n  OpCapabilty Shader": r"2:3: .*did you mean OpCapability\?",
            "OpCapability shader": r"1:14: .*did you mean Shader\?",
            "OpMemoryModel Logical X": "1:23: .*choose from Simple, GLSL450",
            "OpStore %a\nOpReturn": "1:11: .*OpStore needs another operand: Object",
            'OpName %a "x\ny" 5': "2:4: .*'5'",
            'OpName %a "x\\"': "1:11: .*no closing quote",
            "%a= OpTypeVoid": "1:3: .*a space on each side",
            "OpTypeVoid": "1:1: .*write %name = OpTypeVoid",
            "%a = OpReturn": "1:1: .*remove '%a ='",
            "%a = OpTypeVoid %a = OpTypeBool": "1:17: .*already a type",
            "%t = OpTypeInt 8 0 %c = OpConstant %t 256": "1:39: .*out of range for 8-bit unsigned",
            "%c = OpConstant %t 1": "1:20: .*OpTypeInt or OpTypeFloat",
            '%s = OpExtInstImport "GLSL"': "1:22: .*no extended instruction set",
            "%a = OpExtInst %t %s Sin %x": "1:19: .*%s must be an OpExtInstImport",
            "; Version: 1.3\n%a = OpCopyLogical %t %b": "2:6: .*needs SPIR-V 1.4, but this module is 1.3",
            "OpUnknown(1, 3) 1": "1:1: .*claims 3 words",
            "%s = OpTypeStruct" + " %a" * 65534: "1:6: .*65536 words",
            "": " .*empty",
        }.items():
            with self.subTest(text[:50]):
                self.refuse(251, "^in:" + message, "as", self.write("in", text))

    def test_wrong_usage(self):
        self.write("in", "OpNop")
        self.refuse(1, "vulkan9.*vulkan1.4", "as", "--target-env", "vulkan9", "in")
        self.refuse(1, "unknown option", "as", "--raw-id", "in")
        self.refuse(1, "needs a value", "as", "in", "-o")
        self.refuse(1, "two inputs", "dis", "in", "in")
        self.refuse(1, "cannot read", "dis", "absent")
        self.refuse(251, "binary module already", "as", self.write("in", module()))

    def test_help_lists_every_environment(self):
        self.assertEqual(len(self.succeed("as", "--help").split(b"Target environments:")[1].split()), 26)


class Disassembling(CommandTest):
    def text(self, data, *flags):
        return self.succeed("dis", "--no-header", *flags, stdin=data).decode()

    def test_layouts(self):
        self.succeed("as", "--preserve-numeric-ids", self.write("in", SHADER))
        binary = self.read("out.spv")
        self.assertEqual(self.text(binary), FRIENDLY)
        self.assertEqual(self.text(binary, "--raw-id", "--no-indent"), SHADER[1:])
        self.assertEqual(self.text(binary, "--comment", "--nested-indent", "--reorder-blocks"), STRUCTURED)

    def test_header_offsets_and_colour(self):
        binary = pack("I", [MAGIC, 0x10300, 0x8000B, 9, 0, 0x30016, 1, 32])
        self.assertEqual(
            self.succeed("dis", "--offsets", "--no-indent", stdin=binary).decode(),
            "; SPIR-V\n; Version: 1.3\n; Generator: Khronos Glslang Reference Front End; 11\n; Bound: 9\n"
            f"; Schema: 0\n{'%float = OpTypeFloat 32':52}; 0x00000014\n",
        )
        self.assertEqual(
            self.text(binary, "--no-color", "--color", "--no-indent"),
            "\033[34m%float\033[0m = OpTypeFloat \033[31m32\033[0m\033[0m\n",
        )
        self.assertNotIn("\033", self.text(binary, "--color", "--no-color"))

    def test_every_form_of_input(self):
        words = unpack("I", module(0x20013, 1))
        for data in (
            struct.pack(">7I", *words),
            ", ".join(map(hex, words)).encode(),
            pack("I", words).hex(" ").encode(),
            struct.pack(">7I", *words).hex("\n").encode(),
            b"%1 = OpTypeVoid",
        ):
            self.assertEqual(self.text(data, "--no-indent"), "%void = OpTypeVoid\n")

    def test_what_has_no_syntax_still_comes_back(self):
        binary = module(0x40015, 1, 128, 0, 0x7002B, 1, 2, 5, 6, 7, 8, 0x2FFF0, 3, 0x20011, 99999, bound=3)
        self.refuse(252, "opcode 65520", "dis", self.write("in", binary))
        text = self.succeed("dis", "--handle-unknown-opcodes", "in")
        self.assertIn(b"OpUnknown(65520, 2) 3", text)
        self.assertEqual(self.succeed("as", "-o", "-", stdin=text), binary)

    def test_a_comment_that_quotes_a_newline_stays_a_comment(self):
        binary = self.succeed("as", "-o", "-", stdin=b'OpDecorate %f UserSemantic "a\nb" %f = OpTypeVoid')
        self.assertEqual(
            self.succeed("as", "-o", "-", stdin=self.succeed("dis", "--comment", stdin=binary)), binary
        )

    def test_broken_modules(self):
        self.refuse(252, "magic number", "dis", self.write("in", bytes(20)), "-o", "out")
        self.refuse(252, "cut short", "dis", self.write("in", module(0x40015, 1)))
        self.refuse(1, "cut short", "dis", self.write("in", module() + b"x"))
        self.refuse(252, "id 1 a second time", "dis", self.write("in", module(0x20013, 1, 0x20014, 1)))

    def test_names_stay_short_when_types_nest(self):
        arrays = "".join(f"%t{i + 1} = OpTypeArray %t{i} %t{i}\n" for i in range(100))
        self.assertLess(len(self.text(f"%t0 = OpTypeBool\n{arrays}".encode())), 1 << 20)

    def test_a_large_module_through_files_and_links(self):
        count = 50_000
        blocks = "".join(f'OpName %b{i} "b"\n%b{i} = OpLabel\nOpBranch %b{i + 1}\n' for i in range(count))
        links = Path(os.environ["SEAWALL_BUILD"])
        subprocess.run([links / "spirv-as", self.write("in", blocks)], cwd=self.folder, check=True)
        subprocess.run(
            [links / "spirv-dis", "out.spv", "--reorder-blocks", "-o", "text"], cwd=self.folder, check=True
        )
        self.assertIn(f"%b_{count - 2} = OpLabel".encode(), self.read("text"))
        self.assertEqual(self.succeed("as", "text", "-o", "-"), self.read("out.spv"))


if __name__ == "__main__":
    unittest.main()
