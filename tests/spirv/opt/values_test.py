"""Folding, numbering and memory: what may be shared or dropped, and what may not."""

import random
import re
import unittest

from command import pack
from front.spirv.shaders import assembly
from spirv.opt.modules import OptimiserTest, compute, fragment

NON_UNIFORM = "OpCapability ShaderNonUniform"
SUM = "%r = OpIAdd %u32 %a %b OpStore %p2 %r"


class Decorations(OptimiserTest):
    def test_numbering_tells_them_apart(self):
        split = "%low = OpULessThan %bool %x %y OpSelectionMerge %m None OpBranchConditional %low %t %m"
        cases = {
            "IMul": ("%a = OpIMul %u32 %x %y %b = OpIMul %u32 %y %x", lambda x, y: 2 * x * y),
            "Phi": (
                f"{split} %t = OpLabel OpBranch %m %m = OpLabel %a = OpPhi %u32 %x %t %y %start"
                " %b = OpPhi %u32 %x %t %y %start",
                lambda x, y: 2 * min(x, y),
            ),
        }
        for opcode, (code, expect) in cases.items():
            for notes, count in (
                ("", 1),
                ("OpDecorate %b NonUniform", 2),
                ("OpDecorate %a RelaxedPrecision", 2),
            ):
                text = self.optimise(
                    compute(f"{code} {SUM}", notes=notes, head=NON_UNIFORM), "--redundancy-elimination"
                )
                self.counts(text, **{opcode: count})
                self.gives([(3, 5)], expect)

    def test_a_copy_goes_only_if_no_decoration_is_lost(self):
        code = f"%a = OpCopyObject %u32 %x %b = OpCopyObject %u32 %x {SUM}"
        cases = {
            "": 0,
            "OpDecorate %a NonUniform": 1,
            "OpDecorate %a NonUniform OpDecorate %b NonUniform": 1,
            "OpDecorate %a NonUniform OpDecorate %b RelaxedPrecision": 2,
            "OpDecorate %a NonUniform OpDecorate %x NonUniform": 0,
        }
        for notes, count in cases.items():
            self.counts(self.optimise(compute(code, notes=notes, head=NON_UNIFORM), "-O"), CopyObject=count)
        self.gives([(3, 5)], lambda x, y: 2 * x)

    def test_a_promoted_load_stays_non_uniform(self):
        code = "OpStore %v %x %a = OpLoad %u32 %v OpStore %p2 %a"
        source = compute(code, notes="OpDecorate %a NonUniform", head=NON_UNIFORM)
        source = source.replace("%start = OpLabel", "%start = OpLabel %v = OpVariable %local Function")
        self.counts(self.optimise(source, "-O"), CopyObject=1, NonUniform=1, Variable=1)


class Arithmetic(OptimiserTest):
    def test_constants_fold_to_what_the_interpreter_computes(self):
        chance = random.Random(1)
        numbers = [1, 2, 7, 31, 2**31 - 1, 2**31 + 5, 2**32 - 1, 2**32 - 7]
        floats = [0, 2**31, 1, 0x3F800000, 0xC0490FDB, 0x4B7FFFFF, 0x7F7FFFFF, 0x3EAAAAAB]
        compares = ["LessThan", "GreaterThanEqual"]
        operations = [
            (name, "u32", "u32")
            for name in ["IAdd", "ISub", "IMul", "UDiv", "SDiv", "UMod", "SRem", "SMod", "BitwiseXor"]
        ]
        operations += [(name, "f32", "f32") for name in ["FAdd", "FSub", "FMul"]]
        operations += [(sign + name, "u32", "bool") for sign in "US" for name in compares]
        operations += [
            (kind + name, "f32", "bool") for kind in ("FOrd", "FUnord") for name in [*compares, "NotEqual"]
        ]
        operations += [(f"ExtInst %u32 %glsl {name}", "u32", "") for name in ("UMin", "SMin", "UMax", "SMax")]
        types, code = "", ""
        for n, (name, given, result) in enumerate(operations * 6):
            a, b = chance.sample(numbers if given == "u32" else floats, 2)
            types += f"%i{n} = OpConstant %u32 {a} %j{n} = OpConstant %u32 {b}\n"
            cast = "Bitcast" if given == "f32" else "CopyObject"
            code += f"%a{n} = Op{cast} %{given} %i{n} %b{n} = Op{cast} %{given} %j{n}\n"
            code += f"%r{n} = Op{name} {result and '%' + result} %a{n} %b{n}\n"
            word = {"bool": f"OpSelect %u32 %r{n} %c1 %c0", "f32": f"OpBitcast %u32 %r{n}"}
            code += f"%w{n} = {word.get(result, f'OpCopyObject %u32 %r{n}')} OpStore %p{n} %w{n}\n"
        count = 6 * len(operations)
        source = assembly(code, count, '%glsl = OpExtInstImport "GLSL.std.450"', types=types)
        results = []
        for flags in ([], ["-O"]):
            text = self.optimise(source, *flags)
            results.append(self.launch("out.spv", 1, [pack("I", [0] * count)], "-t", "ref", "-O0"))
        self.assertEqual(results[0], results[1])
        self.counts(text, IAdd=0, SMod=0, ExtInst=0)

    def test_floats_stay_exact(self):
        types = "%zero = OpConstant %f32 0 %one = OpConstant %f32 1"
        code = "%f = OpBitcast %f32 %x %g = Op{} %f32 {} %r = OpBitcast %u32 %g OpStore %p2 %r"
        for name, operands, count in (
            ("FAdd", "%f %zero", 1),
            ("FMul", "%f %zero", 1),
            ("FSub", "%f %f", 1),
            ("FMul", "%f %one", 0),
        ):
            self.counts(
                self.optimise(compute(code.format(name, operands), types=types), "-O"), **{name: count}
            )
        modes = {"head": "OpCapability RoundingModeRTZ", "notes": "OpExecutionMode %main RoundingModeRTZ 32"}
        self.counts(
            self.optimise(compute(code.format("FAdd", "%one %one"), types=types, **modes), "-O"), FAdd=1
        )

    def test_the_proved_rules_apply(self):
        code = """%a = OpIAdd %u32 %x %y %b = OpISub %u32 %a %x %c = OpIAdd %u32 %b %c2 %r = OpIAdd %u32 %c %c3
        OpStore %p2 %r"""
        self.counts(self.optimise(compute(code), "-O"), IAdd=1, ISub=0)
        self.gives([(3, 5)], lambda x, y: y + 5)

    def test_a_shift_keeps_the_mask_that_defines_it(self):
        code = "%n = OpBitwiseAnd %u32 %y %mask %r = OpShiftLeftLogical %u32 %x %n OpStore %p2 %r"
        self.counts(self.optimise(compute(code, types="%mask = OpConstant %u32 31"), "-O"), BitwiseAnd=1)


class Memory(OptimiserTest):
    CODE = "OpStore %p3 %x {between} %a = OpLoad %u32 %p3 {operand} OpStore %p3 %y OpStore %p2 %a"

    def accesses(self, between="", operand="", notes=""):
        text = self.optimise(compute(self.CODE.format(between=between, operand=operand), notes=notes), "-O")
        self.gives([(3, 5)], lambda x, y: x)
        return text.count("OpLoad") - 2, text.count("OpStore") - 2

    def test_plain_memory_is_forwarded(self):
        self.assertEqual(self.accesses(), (0, 0))

    def test_other_memory_is_not(self):
        self.assertEqual(self.accesses(operand="Volatile"), (1, 1))
        self.assertEqual(self.accesses(notes="OpDecorate %buffer Coherent"), (1, 1))
        self.assertEqual(self.accesses(notes="OpMemberDecorate %block 0 Volatile"), (1, 1))
        self.assertEqual(self.accesses(between="OpControlBarrier %c2 %c2 %c0"), (1, 1))
        self.assertEqual(
            self.accesses(between="%any = OpAccessChain %word_pointer %buffer %c0 %x OpStore %any %x"), (1, 2)
        )

    def test_an_unused_volatile_load_stays(self):
        self.counts(self.optimise(compute("", notes="OpDecorate %buffer Volatile"), "-O"), Load=2)
        self.counts(self.optimise(compute(""), "-O"), Load=0)

    def test_a_loop_that_waits_on_coherent_memory_stays(self):
        code = """OpBranch %wait %wait = OpLabel %flag = OpLoad %u32 %p3 %unset = OpIEqual %bool %flag %c0
        OpLoopMerge %go %wait None OpBranchConditional %unset %wait %go %go = OpLabel OpStore %p2 %c1"""
        self.counts(self.optimise(compute(code, notes="OpDecorate %buffer Coherent"), "-O"), LoopMerge=1)
        self.counts(self.optimise(compute(code), "-O"), LoopMerge=0)

    def test_a_conversion_that_names_its_rounding_is_only_stored(self):
        source = compute(
            """%f = OpBitcast %f32 %x %h = OpFConvert %f16 %f %at = OpAccessChain %half_pointer %halves %c0
            OpStore %at %h %again = OpLoad %f16 %at %twice = OpFAdd %f16 %again %again OpStore %at %twice""",
            notes="""OpDecorate %h FPRoundingMode RTZ OpDecorate %one Block OpMemberDecorate %one 0 Offset 0
            OpDecorate %halves DescriptorSet 0 OpDecorate %halves Binding 1""",
            types="""%f16 = OpTypeFloat 16 %one = OpTypeStruct %f16 %half_pointer = OpTypePointer StorageBuffer %f16
            %one_pointer = OpTypePointer StorageBuffer %one %halves = OpVariable %one_pointer StorageBuffer""",
            head="OpCapability Float16 OpCapability StorageBuffer16BitAccess",
        )
        self.counts(self.optimise(source.replace('"main" %buffer', '"main" %buffer %halves'), "-O"), Load=2)

    def test_a_copy_from_volatile_memory_stays(self):
        types = "%private = OpTypePointer Private %u32 %unread = OpVariable %private Private"
        source = compute("OpCopyMemory %unread %p3", notes="OpDecorate %buffer Volatile", types=types)
        source = source.replace('"main" %buffer', '"main" %buffer %unread')
        self.counts(self.optimise(source, "--eliminate-dead-code-aggressive"), CopyMemory=1)

    def test_another_module_may_read_an_imported_variable(self):
        notes = 'OpDecorate %theirs LinkageAttributes "theirs" Import'
        types = "%private = OpTypePointer Private %u32 %theirs = OpVariable %private Private"
        source = compute("OpStore %theirs %x", notes=notes, types=types, head="OpCapability Linkage")
        source = source.replace('"main" %buffer', '"main" %buffer %theirs')
        self.counts(self.optimise(source, "-O", environment="spv1.5"), Store=1)

    def test_an_unused_input_still_turns_on_sample_shading(self):
        types = "%input = OpTypePointer Input %u32 %each = OpVariable %input Input"
        for note in ("BuiltIn SampleId", "Sample OpDecorate %each Location 1"):
            notes = f"OpDecorate %each Flat OpDecorate %each {note}"
            for code in ("", "%unused = OpLoad %u32 %each"):
                source = fragment(code, "", notes, types, "OpCapability SampleRateShading")
                text = self.optimise(source.replace("%in %out", "%in %out %each"), "--legalize-hlsl")
                self.counts(text, Flat=1, Load=len(code) > 0)
                self.assertRegex(text, r'"main" %\w+ %\w+\n')

    def test_an_index_that_is_uniform_only_in_a_loop_is_used_only_there(self):
        source = """layout(binding = 0) buffer Words { uint words[]; };
        layout(binding = 1) uniform Table { uvec4 rows[4]; } tables[2];
        void main() {
            uint at = gl_GlobalInvocationID.x, wanted = words[at];
            uvec4 rows[4];
            for (uint i = 0;; i++)
                if (i == wanted) { rows = tables[i].rows; break; }
            words[at] = rows[at].x;
        }"""
        self.succeed("opt", "-O", self.glsl(source), "-o", "out.spv")
        text = self.succeed("dis", "out.spv").decode()
        merge = re.search(r"OpLoopMerge (%\w+)", text)[1]
        inside, after = text.split(f"{merge} = OpLabel")
        self.assertIn("OpAccessChain %_ptr_Uniform", inside)
        self.assertNotIn("OpAccessChain %_ptr_Uniform", after)

    def test_an_unused_workgroup_block_still_clears_the_others(self):
        head = 'OpCapability WorkgroupMemoryExplicitLayoutKHR OpExtension "SPV_KHR_workgroup_memory_explicit_layout"'
        notes = "OpDecorate %one Block OpMemberDecorate %one 0 Offset 0 OpDecorate %a Aliased OpDecorate %b Aliased"
        types = """%one = OpTypeStruct %u32 %shared = OpTypePointer Workgroup %one %zeros = OpConstantNull %one
        %a = OpVariable %shared Workgroup %zeros %b = OpVariable %shared Workgroup"""
        code = "%all = OpLoad %one %b %r = OpCompositeExtract %u32 %all 0 OpStore %p2 %r"
        source = compute(code, "", notes, types, head).replace('"main" %buffer', '"main" %buffer %a %b')
        self.counts(self.optimise(source, "--legalize-hlsl"), ConstantNull=1)
        self.gives([(3, 5)], lambda x, y: 0)

    def test_no_index_becomes_a_negative_constant(self):
        code = "%i = OpISub %i32 %c0 %c1 %at = OpAccessChain %word_pointer %buffer %c0 %i OpStore %at %x"
        self.counts(self.optimise(compute(code, types="%i32 = OpTypeInt 32 1"), "-O"), ISub=0)

    def test_indexes_are_clamped(self):
        code = "%at = OpAccessChain %word_pointer %buffer %c0 %x %r = OpLoad %u32 %at OpStore %p2 %r OpStore %p3 %y"
        self.optimise(compute(f"OpStore %p3 %c7 {code}"), "--graphics-robust-access")
        self.gives(
            [(1, 9), (3, 9), (4, 9), (2**31 - 1, 9), (2**32 - 1, 9)],
            lambda x, y: x if x >> 31 else y if x == 1 else 7,
        )


if __name__ == "__main__":
    unittest.main()
