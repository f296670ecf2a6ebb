"""Instructions that GLSL does not lead to, against exact arithmetic in Python."""

import math
import operator
import random
import unittest
from fractions import Fraction

from command import pack, unpack
from front.spirv.shaders import ShaderTest, assembly

TARGETS = [["-t", "ref"], ["-t", "gfx900", "--verify"], ["-t", "gfx1100"]]
EDGES = [0, 1, 2, 0x7F, 0x80, 0x7F7F7F7F, 0x80808080, 2**31 - 1, 2**31, 2**32 - 1]


def signed(bits, width=32):
    return bits % 2**width - (bits >> width - 1 & 1) * 2**width


def dot(a, b, first_signed, second_signed):
    def byte(word, i, is_signed):
        return signed(word >> 8 * i, 8) if is_signed else word >> 8 * i & 255

    return sum(byte(a, i, first_signed) * byte(b, i, second_signed) for i in range(4))


def as_float(bits):
    return unpack("f", pack("I", [bits]))[0]


def towards_zero(operation):
    def expect(a, b, c):
        x, y = as_float(a), as_float(b)
        if (
            not math.isfinite(x)
            or not math.isfinite(y)
            or (exact := operation(Fraction(x), Fraction(y))) == 0
        ):
            return None
        low, high = 0, 0x7F7FFFFF  # positive floats are in the order of their bits
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if as_float(middle) <= abs(exact) else (low, middle - 1)
        return low | (exact < 0) << 31

    return expect


def quantised(a, b, c):
    x = as_float(a)
    if math.isnan(x):
        return None
    if abs(x) >= 65520:
        return a & 2**31 | 0x7F800000
    return a & 2**31 if abs(x) < 2**-14 else unpack("I", pack("f", unpack("e", pack("e", [x]))))[0]


def field(b, c):
    return b % 33, c % 33 if b % 33 + c % 33 <= 32 else None


# Code that makes %r from the words %a, %b and %c, or from the floats %x and %y, and its value or None.
PACKED = "PackedVectorFormat4x8Bit"
FIELD = "%n33 = OpIAdd %u32 %c32 %c1\n%o = OpUMod %u32 %b %n33\n%n = OpUMod %u32 %c %n33\n"
INTEGERS = [
    (f"%r = OpSDot %u32 %a %b {PACKED}", lambda a, b, c: dot(a, b, True, True)),
    (f"%r = OpUDot %u32 %a %b {PACKED}", lambda a, b, c: dot(a, b, False, False)),
    (f"%r = OpSUDot %u32 %a %b {PACKED}", lambda a, b, c: dot(a, b, True, False)),
    (
        f"%r = OpUDotAccSat %u32 %a %b %c {PACKED}",
        lambda a, b, c: min(dot(a, b, False, False) + c, 2**32 - 1),
    ),
    (
        f"%r = OpSUDotAccSat %u32 %a %b %c {PACKED}",
        lambda a, b, c: max(min(dot(a, b, True, False) + signed(c), 2**31 - 1), -(2**31)),
    ),
    (
        "%v = OpCompositeConstruct %pair %a %b\n%w = OpCompositeConstructReplicateEXT %pair %c\n%r = OpUDot %u32 %v %w",
        lambda a, b, c: (a + b) * c,
    ),
    ("%r = OpSMod %u32 %a %b", lambda a, b, c: signed(a) % signed(b) if signed(b) not in (0, -1) else None),
    ("%s = OpIAddCarry %both %a %b\n%r = OpCompositeExtract %u32 %s 1", lambda a, b, c: a + b >> 32),
    ("%s = OpISubBorrow %both %a %b\n%r = OpCompositeExtract %u32 %s 1", lambda a, b, c: int(a < b)),
    (
        "%s = OpSMulExtended %both %a %b\n%r = OpCompositeExtract %u32 %s 1",
        lambda a, b, c: signed(a) * signed(b) >> 32,
    ),
    (
        FIELD + "%r = OpBitFieldUExtract %u32 %a %o %n",
        lambda a, b, c: field(b, c)[1] and (a >> b % 33) % 2 ** (c % 33),
    ),
    (
        FIELD + "%r = OpBitFieldSExtract %u32 %a %o %n",
        lambda a, b, c: field(b, c)[1] and signed(a >> b % 33, c % 33),
    ),
    (
        FIELD + "%r = OpBitFieldInsert %u32 %c0 %a %o %n",
        lambda a, b, c: field(b, c)[1] and a % 2 ** (c % 33) << b % 33,
    ),
    (
        "%t = OpULessThan %bool %a %b\n%e = OpExpectKHR %bool %t %t\n%r = OpSelect %u32 %e %b %c",
        lambda a, b, c: b if a < b else c,
    ),
    ("%x = OpBitcast %f32 %a\n%q = OpQuantizeToF16 %f32 %x\n%r = OpBitcast %u32 %q", quantised),
]
FLOATS = [
    (
        f"%x = OpBitcast %f32 %a\n%y = OpBitcast %f32 %b\n%z = {opcode} %f32 %x %y\n%r = OpBitcast %u32 %z",
        towards_zero(operation),
    )
    for opcode, operation in [("OpFAdd", operator.add), ("OpFSub", operator.sub), ("OpFMul", operator.mul)]
]

FEATURES = """OpCapability DotProduct
OpCapability DotProductInputAll
OpCapability DotProductInput4x8BitPacked
OpCapability ExpectAssumeKHR
OpCapability ReplicatedCompositesEXT
OpCapability RoundingModeRTZ
OpCapability DenormPreserve
OpCapability DenormFlushToZero
OpCapability Float16
OpCapability VariablePointers
OpCapability UntypedPointersKHR
OpExtension "SPV_KHR_untyped_pointers"
OpExtension "SPV_KHR_expect_assume"
OpExtension "SPV_EXT_replicated_composites"
%glsl = OpExtInstImport "GLSL.std.450"
"""


def looped(cases):
    """Each row of the buffer has three inputs, and then a result for each case."""
    row = 3 + len(cases)
    code = """OpBranch %head
        %head = OpLabel
        %row = OpPhi %u32 %c0 %start %next %head\n"""
    for i in range(row):
        code += f"%i{i} = OpIAdd %u32 %row %c{i}\n%q{i} = OpAccessChain %word_pointer %buffer %c0 %i{i}\n"
    code += "%a = OpLoad %u32 %q0\n%b = OpLoad %u32 %q1\n%c = OpLoad %u32 %q2\n"
    for i, (text, _) in enumerate(cases):
        own = {line.split()[0] for line in text.splitlines()}
        code += "\n".join(
            " ".join(f"{word}_{i}" if word in own else word for word in line.split())
            for line in text.splitlines()
        )
        code += f"\nOpStore %q{3 + i} %r_{i}\n"
    return (
        code
        + f"""%next = OpIAdd %u32 %row %c{row}
        %length = OpArrayLength %u32 %buffer 0
        %more = OpULessThan %bool %next %length
        OpLoopMerge %end %head None
        OpBranchConditional %more %head %end
        %end = OpLabel"""
    )


class Instructions(ShaderTest):
    def compare(self, cases, rows, modes=""):
        types = "%pair = OpTypeVector %u32 2\n%both = OpTypeStruct %u32 %u32"
        module = self.write("cases.spvasm", assembly(looped(cases), 33, FEATURES, modes, types))
        wanted = [[expect(*row) for _, expect in cases] for row in rows]
        for target in TARGETS:
            (got,) = self.launch(
                module, 1, [b"".join(pack("I", row + [0] * len(cases)) for row in rows)], *target
            )
            got = iter(unpack("I", got))
            for row, values in zip(rows, wanted, strict=True):
                results = [next(got) for _ in range(3 + len(cases))][3:]
                for (code, _), value, result in zip(cases, values, results, strict=True):
                    if value is not None:
                        self.assertEqual(
                            hex(result), hex(value % 2**32), (target, code, [hex(word) for word in row])
                        )

    def test_integers(self):
        dice = random.Random(2)
        self.compare(
            INTEGERS,
            [
                [dice.choice([*EDGES, *(dice.getrandbits(32) for _ in range(9))]) for _ in range(3)]
                for _ in range(300)
            ],
        )

    def test_rounding_towards_zero(self):
        dice = random.Random(3)

        def near(exponent):
            return (
                dice.getrandbits(1) << 31
                | min(max(exponent + dice.randint(-26, 26), 0), 254) << 23
                | dice.choice([0, dice.getrandbits(23)])
            )

        rows = [[near(exponent), near(exponent), 0] for exponent in [0, 60, 127, 190, 254] for _ in range(80)]
        self.compare(
            FLOATS, rows, "OpExecutionMode %main RoundingModeRTZ 32\nOpExecutionMode %main DenormPreserve 32"
        )

    def expect(self, code, given, wanted, **parts):
        module = self.write("case.spvasm", assembly(code, capabilities=FEATURES, **parts))
        for target in TARGETS:
            self.assertEqual(
                unpack("I", self.launch(module, 1, [pack("I", given)], *target)[0]), wanted, target
            )

    def test_denormals_are_flushed_unless_the_shader_keeps_them(self):
        code = "%a = OpLoad %u32 %p0\n%x = OpBitcast %f32 %a\n"
        code += "%y = OpFAdd %f32 %x %x\n%r = OpBitcast %u32 %y\nOpStore %p0 %r"
        self.expect(code, [3], [0])
        self.expect(code, [3], [6], modes="OpExecutionMode %main DenormPreserve 32")

    def test_a_demand_to_flush_holds_for_signs_too(self):
        code = "%a = OpLoad %u32 %p0\n%x = OpBitcast %f32 %a\n"
        for i, operation in enumerate(["OpFNegate %f32 %x", "OpExtInst %f32 %glsl FAbs %x"]):
            code += f"%y{i} = {operation}\n%r{i} = OpBitcast %u32 %y{i}\nOpStore %p{i} %r{i}\n"
        self.expect(code, [3, 9], [2**31, 0], modes="OpExecutionMode %main DenormFlushToZero 32")
        self.expect(code, [3, 9], [2**31 + 3, 3], modes="OpExecutionMode %main DenormPreserve 32")

    def test_a_specialised_conversion_follows_the_modes(self):
        types = """%f16 = OpTypeFloat 16
            %given = OpSpecConstant %f32 {}
            %half = OpSpecConstantOp %f16 FConvert %given"""
        code = "%x = OpFConvert %f32 %half\n%r = OpBitcast %u32 %x\nOpStore %p0 %r"
        for given, mode, wanted in [
            ("0x1.007p0", "DenormPreserve", 0x3F804000),
            ("0x1.007p0", "RoundingModeRTZ", 0x3F802000),
            ("0x1p-20", "DenormFlushToZero", 0),
        ]:
            self.expect(
                code, [9], [wanted], modes=f"OpExecutionMode %main {mode} 16", types=types.format(given)
            )

    def test_a_copy_of_so_many_bytes(self):
        self.expect(
            "%size = OpLoad %u32 %p0\nOpCopyMemorySized %p2 %p0 %size", [8, 2, 3, 4, 5], [8, 2, 8, 2, 5]
        )

    def test_variable_pointers(self):
        code = """%a = OpLoad %u32 %p0
            %odd = OpINotEqual %bool %a %c0
            %chosen = OpSelect %word_pointer %odd %p3 %null
            %before = OpPtrAccessChain %word_pointer %chosen %minus_one
            %distance = OpPtrDiff %u32 %before %p0
            OpStore %before %distance
            %same = OpPtrEqual %bool %before %p2
            %truth = OpSelect %u32 %same %c7 %c0
            OpStore %p1 %truth"""
        types = "%null = OpConstantNull %word_pointer\n%minus_one = OpConstant %u32 0xffffffff"
        self.expect(
            code, [1, 0, 0, 0], [1, 7, 2, 0], modes="OpDecorate %word_pointer ArrayStride 4", types=types
        )

    def test_untyped_pointers(self):
        code = """%at = OpUntypedAccessChainKHR %any %block %buffer %c0 %c2
            %both = OpLoad %pair %at
            %turned = OpVectorShuffle %pair %both %both 1 0
            OpStore %at %turned"""
        self.expect(
            code,
            [1, 2, 3, 4],
            [1, 2, 4, 3],
            types="%any = OpTypeUntypedPointerKHR StorageBuffer\n%pair = OpTypeVector %u32 2",
        )


if __name__ == "__main__":
    unittest.main()
