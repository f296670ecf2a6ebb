"""`seawall opt` as a command: its flags, its refusals, and modules that it only partly understands."""

import re
import subprocess
import unittest
from pathlib import Path

from command import SEAWALL, pack, unpack
from spirv.opt.modules import OptimiserTest, compute, fragment

SIMPLE = compute("%a = OpIAdd %u32 %x %c0 %b = OpIMul %u32 %a %c2 OpStore %p2 %b", notes='OpName %b "b"')


class Flags(OptimiserTest):
    def test_every_pass_in_the_help_keeps_the_meaning(self):
        flags = re.findall(r"(?m)^  (--[\w-]+)(?:\[\S+)? ", self.succeed("opt", "--help").decode())
        self.assertGreater(len(flags), 45)
        self.optimise(
            SIMPLE, *(flag for flag in flags if flag not in ("--print-all", "--time-report", "--version"))
        )
        self.gives([(4, 0)], lambda x, y: 2 * x)

    def test_no_pass_changes_nothing(self):
        self.succeed("as", self.write("in.spvasm", SIMPLE), "-o", "in.spv")
        self.assertEqual(self.succeed("opt", "in.spv", "-o", "-"), self.read("in.spv"))

    def test_the_link_and_a_file_of_flags(self):
        self.write("flags", "# a comment\n--ccp  --eliminate-dead-code-aggressive\n--strip-debug # another\n")
        link = [
            Path(SEAWALL).with_name("spirv-opt"),
            "-Oconfig=flags",
            self.write("in.spvasm", SIMPLE),
            "-o",
            "out.spv",
        ]
        subprocess.run(link, cwd=self.folder, check=True)
        self.counts(self.succeed("dis", "out.spv").decode(), IAdd=0, Name=0, Load=1)

    def test_reports(self):
        done = self.start(
            "opt", "--print-all", "--time-report", "--ccp", "-o", "out.spv", stdin=SIMPLE.encode()
        )
        self.assertRegex(
            done.stderr.decode(), r"(?s)Before --ccp.*OpIAdd.*After the last pass.*\n--ccp +\d+ us\n"
        )

    def test_refusals(self):
        name = self.write("in.spvasm", SIMPLE)
        self.refuse(77, "`--loop-fusion` is not supported", "opt", "--loop-fusion", name, "-o", "x")
        self.refuse(1, "unknown option `--fast`", "opt", "--fast", name, "-o", "x")
        self.refuse(1, "takes a number", "opt", "--scalar-replacement=many", name, "-o", "x")
        self.refuse(1, "takes no value", "opt", "--ccp=1", name, "-o", "x")
        self.refuse(1, "with -o", "opt", "-O", name)
        self.refuse(
            1,
            "cannot be in a file",
            "opt",
            f"-Oconfig={self.write('loop', '-Oconfig=loop')}",
            name,
            "-o",
            "x",
        )
        wrong = self.write("wrong.spvasm", SIMPLE.replace("OpIAdd %u32", "OpIAdd %f32"))
        self.refuse(1, r"wrong.spvasm:\d+: error: ", "opt", "-O", wrong, "-o", "x")
        lost = self.write("lost.spvasm", SIMPLE.replace("%x %c0", "%x %nothing"))
        self.refuse(1, "never defined", "opt", "-O", "--skip-validation", lost, "-o", "x")

    def test_preserving(self):
        self.counts(self.optimise(compute(""), "-O"), Binding=0)
        self.counts(self.optimise(compute(""), "-O", "--preserve-bindings"), Binding=1)
        self.counts(self.optimise(fragment(""), "-O"), Variable=1)
        self.counts(self.optimise(fragment(""), "-O", "--preserve-interface"), Variable=2)
        self.counts(
            self.optimise(fragment(""), "--remove-unused-interface-variables", "--eliminate-dead-variables"),
            Variable=0,
        )


class EachFlag(OptimiserTest):
    """One module has work for all the flags, and each runs alone."""

    SOURCE = compute(
        """OpStore %kept %x %again = OpLoad %u32 %kept
        %row = OpAccessChain %row_pointer %buffer %c0 %at = OpAccessChain %word_pointer %row %c2
        %member = OpAccessChain %local %both %c1 OpStore %member %again %a = OpLoad %u32 %member
        %all = OpLoad %pushed %constants %unread = OpCompositeExtract %u32 %all 1
        %lost = OpCompositeInsert %v2 %a %zeros 0 %pair = OpCompositeInsert %v2 %y %lost 1
        %b = OpCompositeExtract %u32 %pair 1 %sum = OpIAdd %u32 %b %also_zero OpBranch %head
        %head = OpLabel %low = OpULessThan %bool %a %sum OpSelectionMerge %m None OpBranchConditional %low %t %m
        %t = OpLabel OpBranch %m %nowhere = OpLabel OpUnreachable
        %m = OpLabel %least = OpPhi %u32 %a %t %sum %head OpStore %at %least""",
        """%uncalled = OpFunction %u32 None %unary %p = OpFunctionParameter %u32
        %l = OpLabel OpReturnValue %p OpFunctionEnd""",
        """OpDecorate %group RelaxedPrecision %group = OpDecorationGroup OpGroupDecorate %group %unread
        OpDecorateString %buffer UserSemantic "words" OpDecorate %pushed Block
        OpMemberDecorate %pushed 0 Offset 0 OpMemberDecorate %pushed 1 Offset 4""",
        """%private = OpTypePointer Private %u32 %kept = OpVariable %private Private
        %two = OpTypeStruct %u32 %u32 %two_pointer = OpTypePointer Function %two
        %pushed = OpTypeStruct %u32 %u32 %pushed_pointer = OpTypePointer PushConstant %pushed
        %constants = OpVariable %pushed_pointer PushConstant %row_pointer = OpTypePointer StorageBuffer %words
        %v2 = OpTypeVector %u32 2 %zeros = OpConstantNull %v2 %also_zero = OpConstant %u32 0""",
    )
    SOURCE = SOURCE.replace('"main" %buffer', '"main" %buffer %kept %constants')
    SOURCE = SOURCE.replace("%start = OpLabel", "%start = OpLabel %both = OpVariable %two_pointer Function")
    GONE = (
        ("OpReturnValue", "eliminate-dead-functions"),
        (r"OpVariable \S+ Private", "private-to-local"),
        (r"OpVariable %_ptr_Function__struct", "scalar-replacement"),
        (r"OpVariable \S+ Function", "ssa-rewrite convert-local-access-chains eliminate-local-multi-store"),
        (r"OpVariable \S+ Function", "eliminate-local-single-block eliminate-local-single-store"),
        (r"OpCompositeExtract %uint \S+ 1\n.*OpCompositeInsert", "reduce-load-size"),
        ("OpIAdd", "simplify-instructions ccp"),
        (r"OpAccessChain \S+ \S+ %uint_2", "combine-access-chains"),
        (r"OpCompositeInsert .* 0\n", "vector-dce eliminate-dead-inserts"),
        ("OpUnreachable", "cfg-cleanup eliminate-dead-branches"),
        (r"OpLabel\n.*OpULessThan", "merge-blocks"),
        ("OpPhi", "if-conversion"),
        (r"(?s)OpConstant %uint 0\n.*OpConstant %uint 0\n", "unify-const"),
        ("UserSemantic", "strip-reflect strip-nonsemantic"),
        ("OpDecorationGroup", "flatten-decorations"),
    )

    def test_it_has_its_effect(self):
        before = self.optimise(self.SOURCE)
        for pattern, flags in self.GONE:
            self.assertRegex(before, pattern)
            for flag in flags.split():
                with self.subTest(flag):
                    self.assertNotRegex(
                        self.optimise(self.SOURCE, f"--{flag}", "--validate-after-all"), pattern
                    )


class Limits(OptimiserTest):
    def test_ids_never_overflow(self):
        self.succeed(
            "as",
            "--target-env=vulkan1.2",
            self.write("in.spvasm", SIMPLE.replace("%a %c2", "%c7 %c7")),
            "-o",
            "in.spv",
        )
        words = unpack("I", self.read("in.spv"))
        words[3] = 1000
        self.succeed(
            "opt", "-O", "--max-id-bound=1000", self.write("in.spv", pack("I", words)), "-o", "out.spv"
        )
        self.assertLess(unpack("I", self.read("out.spv"))[3], 30)
        self.gives([(0, 0)], lambda x, y: 49)

    def test_an_unknown_instruction_keeps_all_that_it_uses(self):
        source = compute(
            "%a = OpIAdd %u32 %x %c0 %b = OpExtInst %u32 %set 1 %a %c7",
            head='%set = OpExtInstImport "NonSemantic.New"',
        )
        self.counts(self.optimise(source, "-O", environment="vulkan1.3"), ExtInst=1, Load=1, uint_7=2)
        self.succeed(
            "as",
            self.write("in.spvasm", compute("%a = OpIAdd %u32 %x %c0 %b = OpUMod %u32 %a %c7")),
            "-o",
            "in.spv",
        )
        words = [
            5 << 16 | 60000 if word == 5 << 16 | 137 else word for word in unpack("I", self.read("in.spv"))
        ]
        self.refuse(1, "opcode 60000", "opt", "-O", self.write("in.spv", pack("I", words)), "-o", "x")
        self.succeed("opt", "-O", "--skip-validation", "in.spv", "-o", "out.spv")
        self.counts(
            self.succeed("dis", "--handle-unknown-opcodes", "out.spv").decode(),
            Unknown=1,
            IAdd=1,
            uint_7=1,
            uint_6=0,
        )


if __name__ == "__main__":
    unittest.main()
