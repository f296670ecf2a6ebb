"""Returns, dead branches, calls and loops: the cases in which an optimiser most easily breaks a module."""

import unittest

from spirv.opt.modules import OptimiserTest, compute, fragment

CALL = "%r = OpFunctionCall %u32 %f %x OpStore %p2 %r"
BEGIN = "%f = OpFunction %u32 None %unary %n = OpFunctionParameter %u32 %top = OpLabel\n"
EACH = [(x, y) for x in range(5) for y in (0, 9)]

# The inner loop's merge block leads straight to the outer one's, and %late is used after both.
NESTED_RETURNS = f"""{BEGIN} OpBranch %outer
%outer = OpLabel OpLoopMerge %outer_merge %outer_continue None OpBranch %inner
%inner = OpLabel %i = OpPhi %u32 %c0 %outer %next %inner_continue
OpLoopMerge %inner_merge %inner_continue None OpBranch %test
%test = OpLabel %hit = OpIEqual %bool %i %n OpSelectionMerge %on None OpBranchConditional %hit %early %on
%early = OpLabel OpReturnValue %i
%on = OpLabel %late = OpIMul %u32 %n %c7 %place = OpAccessChain %word_pointer %buffer %c0 %i OpBranch %inner_continue
%inner_continue = OpLabel %next = OpIAdd %u32 %i %c1 %more = OpULessThan %bool %next %c2
OpBranchConditional %more %inner %inner_merge
%inner_merge = OpLabel %last = OpPhi %u32 %next %inner_continue OpBranch %outer_merge
%outer_continue = OpLabel OpBranch %outer
%outer_merge = OpLabel %passed = OpPhi %u32 %last %inner_merge %second = OpLoad %u32 %place
%sum = OpIAdd %u32 %passed %late %all = OpIAdd %u32 %sum %second OpReturnValue %all
OpFunctionEnd"""

RETURN_IN_LOOP = f"""{BEGIN} OpBranch %loop
%loop = OpLabel %i = OpPhi %u32 %c1 %top %twice %again OpLoopMerge %never %again None OpBranch %test
%test = OpLabel %done = OpUGreaterThan %bool %i %n OpSelectionMerge %on None OpBranchConditional %done %leave %on
%leave = OpLabel OpReturnValue %i
%on = OpLabel OpBranch %again
%again = OpLabel %twice = OpIAdd %u32 %i %i OpBranch %loop
%never = OpLabel OpUnreachable OpFunctionEnd"""

KILL_IN_CONTINUE = fragment(
    """%v = OpLoad %v4 %in %a = OpCompositeExtract %f32 %v 0 %low = OpFOrdLessThan %bool %a %zero OpBranch %loop
    %loop = OpLabel OpLoopMerge %after %again None OpBranch %again
    %again = OpLabel %r = OpFunctionCall %void %f OpBranchConditional %low %loop %after %after = OpLabel""",
    """%f = OpFunction %void None %signature %top = OpLabel
    %w = OpLoad %v4 %in %b = OpCompositeExtract %f32 %w 1 %bad = OpFOrdLessThan %bool %b %zero
    OpSelectionMerge %on None OpBranchConditional %bad %die %on
    %die = OpLabel OpKill %on = OpLabel OpStore %out %w OpReturn OpFunctionEnd""",
)


def counted_loop(control, bound):
    return compute(
        f"""OpBranch %loop
    %loop = OpLabel %i = OpPhi %u32 %c0 %start %next %again %sum = OpPhi %u32 %y %start %more %again
    %go = OpULessThan %bool %i {bound} OpLoopMerge %after %again {control} OpBranchConditional %go %again %after
    %again = OpLabel %fixed = OpIMul %u32 %x %x %term = OpBitwiseXor %u32 %fixed %i %more = OpIAdd %u32 %sum %term
    %next = OpIAdd %u32 %i %c1 OpBranch %loop
    %after = OpLabel OpStore %p2 %sum""",
        notes="OpDecorate %more RelaxedPrecision",
    )


class Returns(OptimiserTest):
    def test_each_new_edge_keeps_ssa(self):
        for flag in ("--merge-return", "-O"):
            text = self.optimise(compute(CALL, NESTED_RETURNS), flag)
            self.counts(text, ReturnValue=int(flag != "-O"))
            self.gives(EACH, lambda x, y: x if x < 2 else 2 + 7 * x + y)


class DeadBranches(OptimiserTest):
    def test_nested_constructs_fold_together(self):
        code = """OpSelectionMerge %m1 None OpBranchConditional %true %a %m1
        %a = OpLabel OpSelectionMerge %m2 None OpSwitch %c1 %m2 1 %b
        %b = OpLabel OpLoopMerge %m3 %again None OpBranch %c
        %c = OpLabel OpSelectionMerge %m4 None OpBranchConditional %false %m4 %d
        %d = OpLabel %sum = OpIAdd %u32 %x %y OpBranch %m3
        %m4 = OpLabel OpBranch %again %again = OpLabel OpBranch %b
        %m3 = OpLabel OpBranch %m2
        %m2 = OpLabel %inner = OpPhi %u32 %c0 %a %sum %m3 OpBranch %m1
        %m1 = OpLabel %r = OpPhi %u32 %c1 %start %inner %m2 OpStore %p2 %r"""
        self.counts(self.optimise(compute(code), "--eliminate-dead-branches"), SelectionMerge=0, LoopMerge=0)
        self.gives([(3, 4)], lambda x, y: x + y)

    def test_a_break_keeps_its_merge(self):
        ending = "%b = OpLabel OpBranch %m %m = OpLabel %r = OpPhi %u32 %c7 %start %x %a %y %b OpStore %p2 %r"
        test = "%a = OpLabel %odd = OpIEqual %bool %x %c1"
        cases = {
            f"OpBranchConditional %true %a %m {test} OpBranchConditional %odd %m %b": (1, 0),
            f"OpSwitch %c2 %m 2 %a {test} OpBranchConditional %odd %m %b": (1, 0),
            f"OpSwitch %c2 %m 2 %a {test} OpSelectionMerge %b None OpBranchConditional %odd %m %b": (2, 1),
        }
        for code, (merges, switches) in cases.items():
            text = self.optimise(
                compute(f"OpSelectionMerge %m None {code} {ending}"), "--eliminate-dead-branches"
            )
            self.counts(text, SelectionMerge=merges, Switch=switches, BranchConditional=1)
            self.gives([(1, 5), (2, 5)], lambda x, y: x if x == 1 else y)

    def test_an_endless_loop_in_a_continue_construct(self):
        code = """OpBranch %loop %loop = OpLabel %go = OpIEqual %bool %x %c1
        OpLoopMerge %after %again None OpBranchConditional %go %again %after
        %again = OpLabel OpBranch %spin %spin = OpLabel OpLoopMerge %out %spin None OpBranchConditional %true %spin %out
        %out = OpLabel OpBranch %loop %after = OpLabel OpStore %p2 %y"""
        self.counts(self.optimise(compute(code), "-O"), LoopMerge=2)
        self.gives([(0, 5)], lambda x, y: y)

    def test_a_subgroup_operation_stays_in_the_arm_that_leaves_a_loop(self):
        code = """OpBranch %loop %loop = OpLabel OpLoopMerge %after %again None OpBranch %test
        %test = OpLabel %now = OpAtomicIIncrement %u32 %p3 %c1 %c0 %done = OpIEqual %bool %now %x
        OpSelectionMerge %on None OpBranchConditional %done %leave %on
        %leave = OpLabel %sum = OpGroupNonUniformIAdd %u32 %c3 Reduce %y OpBranch %after
        %on = OpLabel OpBranch %again %again = OpLabel OpBranch %loop %after = OpLabel OpStore %p2 %sum"""
        text = self.optimise(compute(code, head="OpCapability GroupNonUniformArithmetic"), "-O")
        self.assertRegex(text, r"OpGroupNonUniformIAdd.*\nOpBranch")


class Inlining(OptimiserTest):
    def test_the_only_return_is_in_a_loop(self):
        self.counts(
            self.optimise(compute(CALL, RETURN_IN_LOOP), "--inline-entry-points-exhaustive"), FunctionCall=0
        )
        self.gives(EACH, lambda x, y: 1 << x.bit_length())

    def test_an_initialiser_runs_on_every_call(self):
        code = """OpBranch %loop %loop = OpLabel %i = OpPhi %u32 %c0 %start %next %loop
        %r = OpFunctionCall %u32 %f %x OpStore %p2 %r %next = OpIAdd %u32 %i %c1 %go = OpULessThan %bool %next %c3
        OpLoopMerge %after %loop None OpBranchConditional %go %loop %after %after = OpLabel"""
        function = f"""{BEGIN} %v = OpVariable %local Function %c5 OpBranch %rest %rest = OpLabel
        %old = OpLoad %u32 %v %new = OpIAdd %u32 %old %n OpStore %v %new OpReturnValue %new OpFunctionEnd"""
        for flag in ("--inline-entry-points-exhaustive", "-O"):
            self.counts(self.optimise(compute(code, function), flag), FunctionCall=0)
            self.gives([(10, 0)], lambda x, y: x + 5)

    def test_no_kill_enters_a_continue_construct(self):
        text = self.optimise(KILL_IN_CONTINUE, "--inline-entry-points-exhaustive")
        self.counts(text[: text.index("OpFunctionEnd")], FunctionCall=1, Kill=0, Store=0)

    def test_wrapping_a_kill_lets_the_rest_in(self):
        for flags in (["--wrap-opkill", "--inline-entry-points-exhaustive"], ["-O"]):
            text = self.optimise(KILL_IN_CONTINUE, *flags)
            self.counts(text[: text.index("OpFunctionEnd")], FunctionCall=1, Kill=0, Store=1)
            self.assertRegex(text, r"OpLabel\nOpKill\nOpFunctionEnd")

    def test_a_dead_merge_block_in_a_continue_construct(self):
        code = f"""OpBranch %loop %loop = OpLabel OpLoopMerge %after %again None OpBranch %again
        %again = OpLabel {CALL} %go = OpIEqual %bool %r %c7 OpBranchConditional %go %loop %after %after = OpLabel"""
        function = f"""{BEGIN} %low = OpULessThan %bool %n %c3 OpSelectionMerge %m None OpBranchConditional %low %a %b
        %a = OpLabel OpReturnValue %n %b = OpLabel OpReturnValue %c3 %m = OpLabel OpUnreachable OpFunctionEnd"""
        self.counts(self.optimise(compute(code, function), "-O"), FunctionCall=0)
        self.gives(EACH, lambda x, y: min(x, 3))

    def test_each_copy_has_each_decoration_once(self):
        code = "%q = OpFunctionCall %u32 %f %x %r = OpFunctionCall %u32 %f %q OpStore %p2 %r"
        function = f"{BEGIN} %square = OpIMul %u32 %n %n OpReturnValue %square OpFunctionEnd"
        notes = "OpDecorate %group RelaxedPrecision %group = OpDecorationGroup OpGroupDecorate %group %square %square"
        self.counts(self.optimise(compute(code, function, notes), "-O"), IMul=2, RelaxedPrecision=2)
        self.gives([(3, 0)], lambda x, y: x**4)

    def test_a_private_variable_outlives_a_call(self):
        code = "%q = OpFunctionCall %u32 %f %x %r = OpFunctionCall %u32 %f %y OpStore %p2 %r"
        function = f"""{BEGIN.replace("None", "DontInline")}
        %old = OpLoad %u32 %kept %new = OpIAdd %u32 %old %n OpStore %kept %new OpReturnValue %new OpFunctionEnd"""
        types = "%private = OpTypePointer Private %u32 %kept = OpVariable %private Private %c1"
        source = compute(code, function, types=types).replace('"main" %buffer', '"main" %buffer %kept')
        self.counts(self.optimise(source, "-O"), FunctionCall=2)
        self.gives([(3, 4)], lambda x, y: 1 + x + y)

    def test_growth_has_a_limit(self):
        functions = "".join(
            f"""%g{n} = OpFunction %u32 None %unary %n{n} = OpFunctionParameter %u32 %top{n} = OpLabel
            %a{n} = OpFunctionCall %u32 %g{n + 1} %n{n} %b{n} = OpFunctionCall %u32 %g{n + 1} %a{n}
            OpReturnValue %b{n} OpFunctionEnd\n"""
            for n in range(40)
        )
        last = f"{BEGIN} OpReturnValue %n OpFunctionEnd".replace("%f ", "%g40 ")
        self.assertIn(
            "OpFunctionCall", self.optimise(compute(CALL.replace("%f", "%g0"), functions + last), "-O")
        )


class Loops(OptimiserTest):
    def test_unrolling(self):
        self.counts(
            self.optimise(counted_loop("Unroll", "%c3"), "--loop-unroll"), LoopMerge=0, RelaxedPrecision=3
        )
        self.gives([(3, 4)], lambda x, y: y + sum(x * x ^ i for i in range(3)))
        for control, bound in (("None", "%c3"), ("Unroll", "%y")):
            self.counts(self.optimise(counted_loop(control, bound), "-O"), LoopMerge=1)

    def test_hoisting(self):
        text = self.optimise(counted_loop("None", "%c3"), "--loop-invariant-code-motion")
        self.counts(text[: text.index("OpPhi")], IMul=1, BitwiseXor=0)
        self.gives([(3, 4)], lambda x, y: y + sum(x * x ^ i for i in range(3)))

    def test_what_runs_early_promises_nothing(self):
        notes = "OpDecorate %sum NoSignedWrap OpDecorate %sum NoUnsignedWrap OpDecorate %sum Uniform"
        arm = """%small = OpULessThan %bool %x %c3 OpSelectionMerge %on None OpBranchConditional %small %add %skip
        %add = OpLabel %sum = OpIAdd %u32 %x %c1 OpBranch %on %skip = OpLabel OpBranch %on
        %on = OpLabel %r = OpPhi %u32 %sum %add %y %skip OpStore %p2 %r"""
        loop = f"""OpBranch %loop %loop = OpLabel OpLoopMerge %after %again None OpBranch %body %body = OpLabel {arm}
        OpBranch %again %again = OpLabel OpBranchConditional %false %loop %after %after = OpLabel"""
        for code, flag, left in (
            (arm, "--if-conversion", 0),
            (loop, "--loop-invariant-code-motion", 0),
            (arm, "--loop-invariant-code-motion", 1),
        ):
            text = self.optimise(compute(code, notes=notes), flag)
            self.counts(text, IAdd=1, NoSignedWrap=left, NoUnsignedWrap=left, Uniform=left)
            self.gives([(2, 9), (2**32 - 1, 9)], lambda x, y: x + 1 if x < 3 else y)

    def test_a_descriptor_is_read_early_only_if_it_would_be_read(self):
        notes = """OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
        OpDecorate %ubo DescriptorSet 0 OpDecorate %ubo Binding 1"""
        types = """%block = OpTypeStruct %v4 %to_block = OpTypePointer Uniform %block
        %to_vector = OpTypePointer Uniform %v4 %ubo = OpVariable %to_block Uniform"""
        killer = "%f = OpFunction %void None %signature %top = OpLabel OpKill OpFunctionEnd"
        for entering, leading, is_lifted in (
            ("OpBranch %loop", "OpBranch %body", True),
            ("OpBranch %loop", "OpBranchConditional %low %body %after", False),
            (
                "OpBranch %loop",
                "OpBranch %call %call = OpLabel %r = OpFunctionCall %void %f OpBranch %body",
                False,
            ),
            ("OpSelectionMerge %end None OpBranchConditional %low %loop %end", "OpBranch %body", False),
        ):
            code = f"""%v = OpLoad %v4 %in %a = OpCompositeExtract %f32 %v 0 %low = OpFOrdLessThan %bool %a %zero
            {entering} %loop = OpLabel OpLoopMerge %after %again None {leading}
            %body = OpLabel %p = OpAccessChain %to_vector %ubo %c0 %w = OpLoad %v4 %p OpStore %out %w OpBranch %again
            %again = OpLabel OpBranchConditional %low %loop %after %after = OpLabel OpBranch %end %end = OpLabel"""
            source = fragment(code, killer, notes, types)
            text = self.optimise(source, "--loop-invariant-code-motion", environment="vulkan1.1")
            self.counts(text[: text.index("OpLoopMerge")], AccessChain=1, Load=1 + is_lifted)


if __name__ == "__main__":
    unittest.main()
