"""Every subgroup operation, with some lanes inactive, against its definition worked out in Python."""

import math
import operator
import random
import unittest
from functools import reduce

from command import pack, unpack
from front.spirv.shaders import MACHINES, ShaderTest

# A type, how an input becomes one in GLSL and in Python, its width if it wraps, and its extremes.
TYPES = [
    ("uint", "x", lambda x: x, 32, (0, 2**32 - 1)),
    ("int", "int(x) - 100", lambda x: x - 100, 32, (-(2**31), 2**31 - 1)),
    ("int8_t", "int8_t(x - 128)", lambda x: x - 128, 8, (-128, 127)),
    ("uint64_t", "uint64_t(x) << 28", lambda x: x << 28, 64, (0, 2**64 - 1)),
    ("float", "(x & 1) == 0 ? 2.0 : -0.5", lambda x: -0.5 if x & 1 else 2.0, None, (-math.inf, math.inf)),
    ("bool", "x % 8 != 0", lambda x: int(x % 8 != 0), 1, None),
]
COMBINERS = {
    "Add": operator.add,
    "Mul": operator.mul,
    "Min": min,
    "Max": max,
    "And": operator.and_,
    "Or": operator.or_,
    "Xor": operator.xor,
}
EXTENTS = [
    ("subgroup{}(v)", lambda own, other: True),
    ("subgroupInclusive{}(v)", lambda own, other: other <= own),
    ("subgroupExclusive{}(v)", lambda own, other: other < own),
    ("subgroupClustered{}(v, 4)", lambda own, other: other // 4 == own // 4),
]


def combinations():
    """GLSL that gives 64 bits, and the same from a lane's number, the active lanes' inputs and the size."""
    for name, glsl, value, width, extremes in TYPES:
        for combiner in list(COMBINERS)[4 * (width == 1) : 7 if width else 4]:
            identity = {
                "Mul": 1,
                "And": -1,
                "Min": extremes and extremes[1],
                "Max": extremes and extremes[0],
            }.get(combiner, 0)
            for form, takes in EXTENTS:

                def expect(
                    lane,
                    inputs,
                    size,
                    value=value,
                    width=width,
                    combiner=combiner,
                    identity=identity,
                    takes=takes,
                ):
                    total = reduce(
                        COMBINERS[combiner],
                        [value(x) for other, x in inputs.items() if takes(lane, other)],
                        identity,
                    )
                    return total % 2**width if width else unpack("I", pack("f", [total]))[0]

                bits = f"uint64_t(r) & {2**width - 1}ul" if width else "floatBitsToUint(r)"
                yield f"{name} v = {glsl}; {name} r = {form.format(combiner)}; put({bits});", expect


def below(lane, inputs):
    return [other for other in inputs if other < lane]


# None is undefined, as when a lane that is not active is read.
OTHERS = [
    ("subgroupElect()", lambda lane, inputs, size: lane == min(inputs)),
    ("subgroupAll(x > 3)", lambda lane, inputs, size: min(inputs.values()) > 3),
    ("subgroupAny(x > 250)", lambda lane, inputs, size: max(inputs.values()) > 250),
    (
        "subgroupAllEqual(vec2(1, x > 3))",
        lambda lane, inputs, size: len({x > 3 for x in inputs.values()}) == 1,
    ),
    ("subgroupBroadcastFirst(uint64_t(x) << 30)", lambda lane, inputs, size: inputs[min(inputs)] << 30),
    ("subgroupBroadcast(uint16_t(x), 2)", lambda lane, inputs, size: inputs.get(2)),
    (
        "subgroupShuffle(x, (lane * 5) % gl_SubgroupSize)",
        lambda lane, inputs, size: inputs.get(lane * 5 % size),
    ),
    (
        "subgroupShuffleXor(uint64_t(x) << 31, 9)",
        lambda lane, inputs, size: inputs.get(lane ^ 9) and inputs[lane ^ 9] << 31,
    ),
    ("subgroupShuffleUp(x, 3)", lambda lane, inputs, size: inputs.get(lane - 3)),
    (
        "subgroupShuffleDown(x > 128, 1)",
        lambda lane, inputs, size: inputs.get(lane + 1) and inputs[lane + 1] > 128,
    ),
    ("subgroupQuadBroadcast(x, 1)", lambda lane, inputs, size: inputs.get(lane & ~3 | 1)),
    ("subgroupQuadSwapHorizontal(x)", lambda lane, inputs, size: inputs.get(lane ^ 1)),
    ("subgroupQuadSwapVertical(x)", lambda lane, inputs, size: inputs.get(lane ^ 2)),
    ("subgroupQuadSwapDiagonal(x)", lambda lane, inputs, size: inputs.get(lane ^ 3)),
    (
        "pack64(subgroupBallot(x > 99).xy)",
        lambda lane, inputs, size: sum(1 << i for i, x in inputs.items() if x > 99),
    ),
    ("subgroupInverseBallot(uvec4(0x55555555))", lambda lane, inputs, size: lane % 2 == 0),
    ("subgroupBallotBitExtract(subgroupBallot(true), 5)", lambda lane, inputs, size: 5 in inputs),
    ("subgroupBallotBitCount(uvec4(~0u))", lambda lane, inputs, size: size),
    (
        "subgroupBallotInclusiveBitCount(subgroupBallot(true))",
        lambda lane, inputs, size: len(below(lane, inputs)) + 1,
    ),
    (
        "subgroupBallotExclusiveBitCount(subgroupBallot(true))",
        lambda lane, inputs, size: len(below(lane, inputs)),
    ),
    ("subgroupBallotFindLSB(subgroupBallot(true))", lambda lane, inputs, size: min(inputs)),
    ("subgroupBallotFindMSB(subgroupBallot(true))", lambda lane, inputs, size: max(inputs)),
    ("pack64(gl_SubgroupEqMask.xy)", lambda lane, inputs, size: 1 << lane),
    ("pack64(gl_SubgroupLtMask.xy)", lambda lane, inputs, size: 2**lane - 1),
    ("pack64(gl_SubgroupLeMask.xy)", lambda lane, inputs, size: 2 ** (lane + 1) - 1),
    ("pack64(gl_SubgroupGtMask.xy)", lambda lane, inputs, size: 2**size - 2 ** (lane + 1)),
    ("pack64(gl_SubgroupGeMask.xy)", lambda lane, inputs, size: 2**size - 2**lane),
    *(
        (f"subgroupShuffleXor(x, {bits})", lambda lane, inputs, size, bits=bits: inputs.get(lane ^ bits))
        for bits in (4, 7, 8, 15, 16, 29)
    ),
    ("gl_LocalInvocationIndex - gl_SubgroupID * gl_SubgroupSize", lambda lane, inputs, size: lane),
]


class Subgroups(ShaderTest):
    def test_operations(self):
        """The last subgroup is not whole."""
        count = ("gl_NumSubgroups", lambda lane, inputs, size: math.ceil(100 / size))
        others = [(f"put(uint64_t({glsl}));", expect) for glsl, expect in [*OTHERS, count]]
        self.check([*combinations(), *others], 20, 5, "if (x == 0) return; BODY")

    def test_with_all_lanes(self):
        self.check(list(combinations()), 32, 2, "BODY", has_zeros=False)

    def test_all_lanes_and_a_known_size_need_no_search(self):
        module = self.glsl(
            "layout(local_size_x = 64) in; layout(binding = 0) buffer B { uint b[]; };\n"
            "void main() { b[gl_SubgroupID] = subgroupAdd(b[gl_LocalInvocationIndex]) / gl_SubgroupSize; }"
        )
        for target in ("gfx900", "gfx1100"):
            self.succeed("compile", module, "-t", target, "-S", "-o", "listing")
            self.assertNotRegex(self.read("listing").decode(), "ds_bpermute|s_ff1|v_rcp")

    def test_whole_subgroups_that_lose_lanes(self):
        for shape in (
            "if (x == 0) return; BODY",
            "if (x != 0) { BODY }",
            "for (uint i = 0; i < (x == 0 ? 1 : 2); i++) { at = gl_LocalInvocationIndex; BODY }",
            "for (uint i = 0; i < 2; i++) { at = gl_LocalInvocationIndex; BODY if (x == 0) return; }",
        ):
            self.check(list(combinations())[:4], 32, 2, shape)

    def check(self, cases, width, height, shape, has_zeros=True):
        """In `shape`, the lanes whose input is 0 must not take part the last time that BODY runs."""
        items = width * height
        module = self.glsl(
            "".join(
                f"#extension GL_EXT_shader_subgroup_extended_types_{name} : enable\n"
                for name in ("int8", "int16", "int64")
            )
            + f"layout(local_size_x = {width}, local_size_y = {height}) in;\n"
            "layout(binding = 0) buffer I { uint inputs[]; }; layout(binding = 1) buffer O { uint64_t outputs[]; };\n"
            f"uint at; void put(uint64_t bits) {{ outputs[at] = bits; at += {items}; }}\n"
            "void main() { at = gl_LocalInvocationIndex; uint x = inputs[at], lane = gl_SubgroupInvocationID;\n"
            + shape.replace("BODY", "".join(f"{{ {glsl} }}\n" for glsl, _ in cases))
            + "}"
        )
        dice = random.Random(1)
        given = [
            dice.randrange(1, 256) * (not has_zeros or dice.random() < (0.2 if 32 <= i < 56 else 0.8))
            for i in range(items)
        ]
        for options, size in MACHINES:
            _, got = self.launch(
                module, f"{width},{height}", [pack("I", given), bytes(8 * items * len(cases))], *options
            )
            got, wrong = unpack("Q", got), []
            for first in range(0, items, size):
                inputs = {lane: x for lane, x in enumerate(given[first : first + size]) if x}
                for number, (glsl, expect) in enumerate(cases):
                    for lane in inputs:
                        wanted, found = expect(lane, inputs, size), got[number * items + first + lane]
                        wrong += [(glsl, first + lane, found, wanted)] if wanted not in (None, found) else []
            with self.subTest(options=options):
                self.assertEqual(wrong[:3], [])


if __name__ == "__main__":
    unittest.main()
