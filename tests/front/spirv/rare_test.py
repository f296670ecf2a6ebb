"""Instructions that front ends seldom emit, on each machine and through the optimiser, against Python."""

import unittest

from command import pack, unpack
from front.spirv.shaders import MACHINES, ShaderTest, assembly, kernel

TYPES = """%pair = OpTypeVector %f32 2 %triple = OpTypeVector %f32 3
    %wide = OpTypeMatrix %pair 3 %tall = OpTypeMatrix %triple 2 %u32x3 = OpTypeVector %u32 3
    %f2 = OpConstant %f32 2 %f3 = OpConstant %f32 3 %known = OpConstantComposite %pair %f2 %f3
    %numbers = OpConstantComposite %u32x3 %c5 %c6 %c7 %order = OpConstant %u32 72\n"""
INPUTS = """%a = OpLoad %u32 %p0 %b = OpLoad %u32 %p1 %x = OpConvertSToF %f32 %a %y = OpConvertUToF %f32 %b
    %xy = OpCompositeConstruct %pair %x %y\n"""
WHOLE = "%r = OpConvertFToS %u32 %f"
DIGITS = """%v0 = OpCompositeExtract %u32 %v 0 %v1 = OpCompositeExtract %u32 %v 1 %v2 = OpCompositeExtract %u32 %v 2
    %s1 = OpIMul %u32 %v1 %c2 %s2 = OpIMul %u32 %v2 %c7 %s = OpIAdd %u32 %s1 %s2 %r = OpIAdd %u32 %s %v0"""


def inserted(value, index):
    return sum(weight * (value if i == index else 5 + i) for i, weight in enumerate((1, 2, 7)))


# Each makes %r from the words %a and %b, which as floats are %x and %y. Word 3 begins as 2.
CASES = [
    (f"%f = OpFMod %f32 %x %y {WHOLE}", lambda a, b: a % b),
    (f"%n = OpFNegate %f32 %y %f = OpFMod %f32 %x %n {WHOLE}", lambda a, b: a % -b),
    (f"%f = OpFmaKHR %f32 %x %y %f3 {WHOLE}", lambda a, b: a * b + 3),
    (f"%k = OpDot %f32 %known %known %d = OpDot %f32 %xy %known %f = OpFAdd %f32 %k %d {WHOLE}",
     lambda a, b: 13 + 2 * a + 3 * b),
    (f"%v = OpVectorInsertDynamic %u32x3 %numbers %a %b {DIGITS}", inserted),
    (f"%v = OpVectorInsertDynamic %u32x3 %numbers %a %c2 {DIGITS}", lambda a, b: inserted(a, 2)),
    (f"%v = OpCompositeInsert %u32x3 %c1 %numbers 0 {DIGITS}", lambda a, b: inserted(1, 0)),
    ("%r = OpVectorExtractDynamic %u32 %numbers %c1", lambda a, b: 6),
    (f"""%m = OpCompositeConstruct %wide %known %known %xy %t = OpTranspose %tall %m
        %u = OpCompositeExtract %f32 %t 0 2 %w = OpCompositeExtract %f32 %t 1 0 %f = OpFSub %f32 %u %w {WHOLE}""",
     lambda a, b: a - 3),
    ("OpAtomicStore %p3 %c1 %c0 %a OpMemoryBarrier %c1 %order %r = OpAtomicLoad %u32 %p3 %c1 %c0", lambda a, b: a),
    ("""%old = OpAtomicCompareExchange %u32 %p3 %c1 %c0 %c0 %a %b
        %new = OpAtomicLoad %u32 %p3 %c1 %c0 %r = OpIAdd %u32 %old %new""", lambda a, b: 2 + (a if b == 2 else 2)),
]  # fmt: skip
ITEMS = 96  # more than one subgroup, and not a whole number of them

# Each makes %r from %own, which is a work-item's id times 7, modulo 5. %argument is 68.
GROUP_CASES = [
    ("%r = OpGroupIAdd %u32 %c2 Reduce %own", lambda own, i: sum(own)),
    ("%r = OpGroupIAdd %u32 %c2 ExclusiveScan %own", lambda own, i: sum(own[:i])),
    ("%r = OpGroupUMax %u32 %c2 InclusiveScan %own", lambda own, i: max(own[: i + 1])),
    ("%r = OpGroupBroadcast %u32 %c2 %own %argument", lambda own, i: own[68]),
    ("%t = OpIEqual %bool %id %argument %g = OpGroupAny %bool %c2 %t %r = OpSelect %u32 %g %c1 %c0", lambda own, i: 1),
    ("%t = OpINotEqual %bool %id %argument %g = OpGroupAll %bool %c2 %t %r = OpSelect %u32 %g %c1 %c0",
     lambda own, i: 0),
    ("%r = OpGroupNonUniformRotateKHR %u32 %c3 %own %c3 %c4", lambda own, i: own[i & ~3 | (i + 3) & 3]),
]  # fmt: skip


class Rare(ShaderTest):
    def test_in_a_shader(self):
        capabilities = 'OpCapability FMAKHR OpExtension "SPV_KHR_fma"'
        for code, expect in CASES:
            self.write("in", assembly(f"{INPUTS}{code} OpStore %p2 %r", 4, capabilities, types=TYPES))
            self.succeed("opt", "-O", "in", "-o", "optimised")
            for module, target in (("in", "ref"), ("in", "gfx900"), ("in", "tgllp"), ("optimised", "ref")):
                for a, b in ((9, 1), (-7, 2)):
                    with self.subTest(code, module=module, target=target, a=a):
                        (after,) = self.launch(module, 1, [pack("i", [a, b, 0, 2])], "-t", target)
                        self.assertEqual(unpack("i", after)[2], expect(a, b))

    def test_across_a_kernels_workgroup(self):
        types = """%bool = OpTypeBool %ids = OpTypeVector %u64 3 %to_ids = OpTypePointer Input %ids
            %local_id = OpVariable %to_ids Input"""
        own = [i * 7 % 5 for i in range(ITEMS)]
        for code, expect in GROUP_CASES:
            body = f"""%all = OpLoad %ids %local_id %id = OpCompositeExtract %u64 %all 0 %i = OpUConvert %u32 %id
                %times = OpIMul %u32 %i %c7 %own = OpUMod %u32 %times %c5 {code}
                %to = OpPtrAccessChain %word_pointer %results %id OpStore %to %r"""
            text = kernel(body, types, ["%local_id"])
            text = text.replace("%void =", "OpDecorate %local_id BuiltIn LocalInvocationId %void =")
            more = 'OpCapability Groups OpCapability GroupNonUniformRotateKHR OpExtension "SPV_KHR_subgroup_rotate"'
            self.write("in", text.replace("OpMemoryModel", f"{more} OpMemoryModel"))
            for options, _ in MACHINES:
                with self.subTest(code, options=options):
                    (after,) = self.launch(
                        "in", ITEMS, [bytes(4 * ITEMS), "u64:68"], "--local", ITEMS, *options
                    )
                    self.assertEqual(unpack("I", after), [expect(own, i) for i in range(ITEMS)])


if __name__ == "__main__":
    unittest.main()
