"""The passes on what stands outside functions, legalising HLSL, and debug information."""

import re
import unittest

from spirv.opt.modules import OptimiserTest, compute, fragment

TEXTURE = """%image = OpTypeImage %f32 2D 0 0 0 1 Unknown %sampler = OpTypeSampler %both = OpTypeSampledImage %image
%image_pointer = OpTypePointer UniformConstant %image %sampler_pointer = OpTypePointer UniformConstant %sampler
%filter = OpVariable %sampler_pointer UniformConstant
"""
SAMPLE = """%si = OpSampledImage %both %t %s %uv = OpLoad %v4 %in %r = OpImageSampleImplicitLod %v4 %si %uv
OpStore %out %r"""


def bind(*names):
    return "".join(
        f"OpDecorate %{name} DescriptorSet 0 OpDecorate %{name} Binding {n}\n" for n, name in enumerate(names)
    )


class Types(OptimiserTest):
    def arrays(self, first, second, notes=""):
        types = f"%s = OpSpecConstant %u32 2 %i32 = OpTypeInt 32 1 %m = {first}\n"
        types += f"%n = {second}\n" if second else ""
        types += f"%a = OpTypeArray %f32 %m %b = OpTypeArray %f32 {'%n' if second else '%m'}"
        return self.optimise(compute("", notes=notes, types=types), "--remove-duplicates").count(
            "OpTypeArray"
        )

    def test_when_array_types_are_equal(self):
        four, five, sum_ = (
            "OpSpecConstant %u32 4",
            "OpSpecConstant %u32 5",
            "OpSpecConstantOp %u32 IAdd %s %c1",
        )
        same, other = (f"OpDecorate %m SpecId 1 OpDecorate %n SpecId {n}" for n in (1, 2))
        self.assertEqual(self.arrays("OpConstant %u32 4", "OpConstant %u32 4"), 1)
        self.assertEqual(self.arrays("OpConstant %u32 4", "OpConstant %i32 4"), 1)
        self.assertEqual(self.arrays("OpConstant %u32 4", "OpConstant %u32 5"), 2)
        self.assertEqual(self.arrays(four, "OpConstant %u32 4", "OpDecorate %m SpecId 0"), 2)
        self.assertEqual(self.arrays(four, four, same), 1)
        self.assertEqual(self.arrays(four, four, other), 2)
        self.assertEqual(self.arrays(four, five, same), 2)
        self.assertEqual(self.arrays(sum_, None), 1)
        self.assertEqual(self.arrays(sum_, sum_), 2)
        self.assertEqual(self.arrays(sum_, None, "OpDecorate %a ArrayStride 4"), 2)

    def test_unused_members_go_and_the_rest_stay_put(self):
        source = compute(
            "%n = OpArrayLength %u32 %buffer 1 OpStore %p1 %n %r = OpIAdd %u32 %x %n OpStore %p1 %r"
        )
        source = source.replace("OpTypeStruct %words", "OpTypeStruct %f32 %words").replace(
            "%buffer %c0", "%buffer %c1"
        )
        source = source.replace("%block 0 Offset 0", "%block 0 Offset 0 OpMemberDecorate %block 1 Offset 4")
        self.counts(self.optimise(source, "--eliminate-dead-members"), Offset=1)
        self.gives([(0, 10)], lambda x, y: y + 3)

    def test_capabilities(self):
        head = "OpCapability Int64 OpCapability Float64 OpCapability GroupNonUniformVote OpCapability DrawParameters"
        head += ' OpExtension "SPV_KHR_shader_draw_parameters"'
        source = compute("%e = OpGroupNonUniformElect %bool %c3", head=head, types="%f64 = OpTypeFloat 64")
        text = self.optimise(source, "--trim-capabilities")
        self.assertEqual(
            re.findall(r"Op(?:Capability|Extension) (\S+)", text), ["Shader", "Float64", "GroupNonUniform"]
        )


class Specialisation(OptimiserTest):
    SOURCE = compute(
        "%r = OpIMul %u32 %x %last OpStore %p2 %r",
        notes="OpDecorate %n SpecId 3 OpDecorate %on SpecId 4 OpDecorate %idle SpecId 5",
        types="""%n = OpSpecConstant %u32 1 %on = OpSpecConstantFalse %bool %idle = OpSpecConstant %f32 1
        %v2 = OpTypeVector %u32 2 %square = OpSpecConstantOp %u32 IMul %n %n %list = OpTypeArray %u32 %square
        %chosen = OpSpecConstantOp %u32 Select %on %square %c1 %pair = OpSpecConstantComposite %v2 %n %chosen
        %last = OpSpecConstantOp %u32 CompositeExtract %pair 1""",
    )

    def test_set_freeze_and_fold(self):
        flags = [
            "--set-spec-const-default-value",
            "3:0x10 4:true 5:0.5",
            "--freeze-spec-const",
            "--fold-spec-const-op-composite",
        ]
        text = self.optimise(self.SOURCE, *flags)
        self.assertNotIn("Spec", text)
        self.assertIn("OpConstant %float 0.5", text)
        self.gives([(3, 0)], lambda x, y: 256 * x)

    def test_defaults_are_not_folded(self):
        self.counts(self.optimise(self.SOURCE, "--fold-spec-const-op-composite", "-O"), IMul=2, SpecId=2)
        self.counts(self.optimise(self.SOURCE, "-O", "--preserve-spec-constants"), SpecId=3)
        self.counts(self.optimise(self.SOURCE, "--eliminate-dead-const"), SpecId=2, ConstantTrue=0)

    def test_bad_values(self):
        name = self.write("in.spvasm", self.SOURCE)
        for value in ("3:true", "4:1", "3", "3:1 3:2", "3:0x100000000"):
            self.refuse(
                1,
                "specialisation constant|ID:VALUE",
                "opt",
                f"--set-spec-const-default-value={value}",
                name,
                "-o",
                "x",
            )


class Legalising(OptimiserTest):
    def legalise(self, source, environment="vulkan1.1"):
        self.refuse(1, "error", "val", "--target-env", "vulkan1.1", self.write("in.spvasm", source))
        text = self.optimise(source, "--legalize-hlsl", environment=environment)
        self.succeed("val", "--target-env", "vulkan1.1", "out.spv")
        return text

    def test_resources_in_a_local_structure_passed_to_a_function(self):
        types = f"""{TEXTURE} %texture = OpVariable %image_pointer UniformConstant %pair = OpTypeStruct %image %sampler
        %pair_pointer = OpTypePointer Function %pair %local_image = OpTypePointer Function %image
        %local_sampler = OpTypePointer Function %sampler %takes_pair = OpTypeFunction %void %pair_pointer"""
        code = """%p = OpVariable %pair_pointer Function
        %a = OpLoad %image %texture %pa = OpAccessChain %local_image %p %c0 OpStore %pa %a
        %b = OpLoad %sampler %filter %pb = OpAccessChain %local_sampler %p %c1 OpStore %pb %b
        %call = OpFunctionCall %void %f %p"""
        function = f"""%f = OpFunction %void None %takes_pair %q = OpFunctionParameter %pair_pointer %top = OpLabel
        %whole = OpLoad %pair %q %t = OpCompositeExtract %image %whole 0 %s = OpCompositeExtract %sampler %whole 1
        {SAMPLE} OpReturn OpFunctionEnd"""
        self.counts(
            self.legalise(fragment(code, function, bind("texture", "filter"), types)), TypeStruct=0, Load=3
        )

    def test_a_buffer_chosen_through_a_pointer_variable(self):
        types = """%block = OpTypeStruct %v4 %block_pointer = OpTypePointer Uniform %block
        %one = OpVariable %block_pointer Uniform %two = OpVariable %block_pointer Uniform %yes = OpConstantTrue %bool
        %alias = OpTypePointer Function %block_pointer %member = OpTypePointer Uniform %v4"""
        code = """%p = OpVariable %alias Function
        OpStore %p %one OpSelectionMerge %m None OpBranchConditional %yes %t %m
        %t = OpLabel OpStore %p %two OpBranch %m
        %m = OpLabel %b = OpLoad %block_pointer %p %at = OpAccessChain %member %b %c0 %r = OpLoad %v4 %at
        OpStore %out %r"""
        notes = f"OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 {bind('one', 'two')}"
        self.assertEqual(
            re.findall(r"Binding \d", self.legalise(fragment(code, "", notes, types))), ["Binding 1"]
        )

    def test_a_pointer_passed_as_if_it_were_local(self):
        types = """%list = OpTypeArray %v4 %c2 %private = OpTypePointer Private %list
        %kept = OpVariable %private Private
        %local = OpTypePointer Function %list %element = OpTypePointer Function %v4
        %takes = OpTypeFunction %void %local"""
        function = """%f = OpFunction %void None %takes %q = OpFunctionParameter %local %top = OpLabel
        %at = OpAccessChain %element %q %c1 %v = OpLoad %v4 %in OpStore %at %v %r = OpLoad %v4 %at OpStore %out %r
        OpReturn OpFunctionEnd"""
        self.counts(
            self.legalise(fragment("%call = OpFunctionCall %void %f %kept", function, "", types)),
            Load=1,
            Store=1,
        )

    def test_a_buffer_passed_as_a_structure_with_no_layout(self):
        types = """%laid = OpTypeStruct %v4 %v4 %bare = OpTypeStruct %v4 %v4
        %buffer_pointer = OpTypePointer Uniform %laid
        %data = OpVariable %buffer_pointer Uniform %local = OpTypePointer Function %bare
        %takes = OpTypeFunction %void %local"""
        function = """%f = OpFunction %void None %takes %q = OpFunctionParameter %local %top = OpLabel
        %old = OpLoad %bare %q %v = OpLoad %v4 %in %new = OpCompositeInsert %bare %v %old 1 OpStore %q %new
        OpReturn OpFunctionEnd"""
        notes = "OpDecorate %laid BufferBlock OpMemberDecorate %laid 0 Offset 0 OpMemberDecorate %laid 1 Offset 16 "
        source = fragment("%call = OpFunctionCall %void %f %data", function, notes + bind("data"), types)
        self.counts(self.legalise(source), TypeStruct=1, Store=1)

    def test_an_interpolant_given_as_a_value(self):
        code = """%v = OpLoad %v4 %in %r = OpExtInst %v4 %glsl InterpolateAtCentroid %v OpStore %out %r"""
        source = fragment(code, head="OpCapability InterpolationFunction")
        self.counts(self.legalise(source), Load=0, InterpolateAtCentroid=1)

    def test_a_copied_array_of_arrays_of_textures(self):
        types = f"""{TEXTURE} %row = OpTypeArray %image %c3 %grid = OpTypeArray %row %c2
        %grid_pointer = OpTypePointer UniformConstant %grid %textures = OpVariable %grid_pointer UniformConstant
        %local_grid = OpTypePointer Function %grid %local_image = OpTypePointer Function %image
        %n = OpSpecConstant %u32 1"""
        code = f"""%copy = OpVariable %local_grid Function %all = OpLoad %grid %textures OpStore %copy %all
        %at = OpAccessChain %local_image %copy %n %c2 %t = OpLoad %image %at %s = OpLoad %sampler %filter {SAMPLE}"""
        text = self.legalise(fragment(code, "", bind("textures", "filter"), types), "spv1.3")
        self.counts(text, TypeArray=1, IMul=1, Store=1)
        self.assertRegex(text, r"OpTypeArray %\w+ %uint_6")


class DebugInformation(OptimiserTest):
    """A line that starts with ! is only in the module that has debug information."""

    SOURCE = compute(
        """
        ! %definition = OpExtInst %void %debug DebugFunctionDefinition %main_info %main
        ! %s1 = OpExtInst %void %debug DebugScope %main_info
        ! %l1 = OpExtInst %void %debug DebugLine %source %c7 %c7 %c0 %c0
        %r = OpFunctionCall %u32 %f %x OpStore %p2 %r""",
        """%f = OpFunction %u32 None %unary %n = OpFunctionParameter %u32 %top = OpLabel %v = OpVariable %local Function
        ! %f_definition = OpExtInst %void %debug DebugFunctionDefinition %f_info %f
        ! %s2 = OpExtInst %void %debug DebugScope %f_info %d = OpExtInst %void %debug DebugDeclare %v_info %v %plain
        ! OpLine %file 3 1
        OpStore %v %n %small = OpULessThan %bool %n %c3 OpSelectionMerge %m None OpBranchConditional %small %t %m
        %t = OpLabel %unused = OpIMul %u32 %n %n
        ! %s3 = OpExtInst %void %debug DebugScope %f_info %e = OpExtInst %void %debug DebugValue %v_info %unused %plain
        OpStore %v %c3 OpBranch %m
        %m = OpLabel %result = OpLoad %u32 %v OpReturnValue %result OpFunctionEnd""",
        notes='! %file = OpString "a.hlsl" %name = OpString "v" OpName %v "v"',
        head='! OpExtension "SPV_KHR_non_semantic_info" %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"',
        types="""%private = OpTypePointer Private %u32 %idle = OpVariable %private Private
        ! %source = OpExtInst %void %debug DebugSource %file %plain = OpExtInst %void %debug DebugExpression
        ! %unit = OpExtInst %void %debug DebugCompilationUnit %c1 %c4 %source %c5
        ! %word = OpExtInst %void %debug DebugTypeBasic %name %c4 %c6 %c0
        ! %kind = OpExtInst %void %debug DebugTypeFunction %c0 %void
        ! %main_info = OpExtInst %void %debug DebugFunction %name %kind %source %c6 %c0 %unit %name %c0 %c6
        ! %f_info = OpExtInst %void %debug DebugFunction %name %kind %source %c1 %c0 %unit %name %c0 %c1
        ! %v_info = OpExtInst %void %debug DebugLocalVariable %name %word %source %c2 %c0 %f_info %c0
        ! %idle_info = OpExtInst %void %debug DebugGlobalVariable %name %word %source %c1 %c0 %unit %name %idle %c0""",
    )

    def test_it_follows_the_code_and_does_not_change_it(self):
        described, plain = re.sub(r"(?m)^ *!", "", self.SOURCE), re.sub(r"(?m)^ *!.*", "", self.SOURCE)
        text = self.optimise(described, "-O")
        self.counts(
            text,
            DebugInlinedAt=1,
            DebugDeclare=0,
            DebugInfoNone=1,
            DebugFunctionDefinition=1,
            IMul=0,
            Select=1,
        )
        self.assertRegex(text, r"(?s)DebugInlinedAt %uint_7.*OpLine %\w+ 3 1.*DebugValue")
        self.gives([(1, 0), (8, 0)], lambda x, y: max(x, 3))
        for flag in ("-O", "-Os", "--legalize-hlsl"):
            tidy = [
                "--strip-debug",
                "--strip-nonsemantic",
                "--eliminate-dead-code-aggressive",
                "--compact-ids",
            ]
            self.assertEqual(self.optimise(described, flag, *tidy), self.optimise(plain, flag, *tidy))

    def test_a_removed_insertion_is_not_described_by_its_input(self):
        source = re.sub(r"(?m)^ *!", "", self.SOURCE)
        source = source.replace("OpIMul %u32 %n %n", "OpCompositeInsert %v2 %n %zeros 0")
        source = source.replace(
            "%private =", "%v2 = OpTypeVector %u32 2 %zeros = OpConstantNull %v2 %private ="
        )
        self.counts(self.optimise(source, "--vector-dce"), CompositeInsert=0, DebugValue=0)


if __name__ == "__main__":
    unittest.main()
