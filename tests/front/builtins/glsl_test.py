"""GLSL's functions on vectors, matrices and bits, against their definitions. lavapipe checks the test itself."""

import itertools
import math
import random
import struct
import unittest

from command import CommandTest, pack, unpack

WAYS = (["-t", "ref"], ["-t", "gfx900", "--verify"], ["--device", "vulkan"])
ITEMS = 64


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def determinant(m, size):
    def sign(order):
        return (-1) ** sum(a > b for a, b in itertools.combinations(order, 2))

    orders = itertools.permutations(range(size))
    return sum(
        sign(order) * math.prod(m[4 * column + row] for column, row in enumerate(order)) for order in orders
    )


def refract(ray, normal, ratio):
    cosine = dot(normal, ray)
    k = 1 - ratio**2 * (1 - cosine**2)
    return [
        0 if k < 0 else ratio * i - (ratio * cosine + math.sqrt(k)) * n
        for i, n in zip(ray, normal, strict=True)
    ]


def fields(word, bits, signed):
    values = [word >> shift & 2**bits - 1 for shift in range(0, 32, bits)]
    return [max(((value ^ 2 ** (bits - 1)) - 2 ** (bits - 1)) / (2 ** (bits - 1) - 1), -1) if signed
            else value / (2**bits - 1) for value in values]  # fmt: skip


def packed(values, signed):
    bits = 32 // len(values)
    rounded = [round(min(max(value, -signed), 1) * (2 ** (bits - signed) - 1)) for value in values]
    return sum(value % 2**bits << bits * i for i, value in enumerate(rounded))


class GlslTest(CommandTest):
    def check(self, kind, code, head, rows, cases, tolerance):
        """Each case gives a vector of four `kind` from `given`, which is one of the rows."""
        width = len(rows[0])
        body = "".join(f"results[{len(cases)} * at + {i}] = V({call});\n" for i, call in enumerate(cases))
        self.write("k.comp", f"""#version 450
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            #define V {kind}
            layout(local_size_x = {ITEMS}) in;
            layout(binding = 0) buffer A {{ V given[]; }};
            layout(binding = 1) buffer B {{ V results[]; }};
            void main() {{
                uint at = gl_LocalInvocationIndex, first = at * {width // 4};
                V a = given[first], b = given[first + 1], c = given[first + 2], d = given[first + 3];
                {head}
                {body}
            }}""")  # fmt: skip
        self.write("given", pack(code, [value for row in rows for value in row]))
        launch = [
            f"--global={ITEMS}",
            "--arg=@given",
            f"--arg=u8[{ITEMS * len(cases) * 4 * struct.calcsize(code)}]",
        ]
        for way in WAYS:
            self.succeed("run", "k.comp", *way, *launch, "--save=1=out")
            results = iter(unpack(code, self.read("out")))
            for row, (call, function) in itertools.product(rows, cases.items()):
                wanted = function(row[:4], row[4:8], row[8:12], row)
                wanted = wanted if isinstance(wanted, list) else [wanted] * 4
                for value, got in zip(wanted, results, strict=False):
                    self.assertLessEqual(
                        abs(got - value), tolerance * max(1, abs(value)), f"{call} {way} of {row}"
                    )

    def test_geometry_and_matrices(self):
        cases = {
            "length(a.xyz)": lambda a, b, c, m: math.hypot(*a[:3]),
            "length(b.x)": lambda a, b, c, m: abs(b[0]),
            "distance(a, b)": lambda a, b, c, m: math.dist(a, b),
            "cross(a.xyz, b.xyz), 0": lambda a, b, c, m: (
                [a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))] + [0]
            ),
            "normalize(a)": lambda a, b, c, m: [x / math.hypot(*a) for x in a],
            "normalize(b.x)": lambda a, b, c, m: math.copysign(1, b[0]),
            "faceforward(a, b, c)": lambda a, b, c, m: a if dot(c, b) < 0 else [-x for x in a],
            "reflect(a, b)": lambda a, b, c, m: [i - 2 * dot(a, b) * n for i, n in zip(a, b, strict=True)],
            "refract(a / V(4), b / V(4), c.z)": lambda a, b, c, m: refract(
                [x / 4 for x in a], [x / 4 for x in b], c[2]
            ),
            "refract(a / V(4), b / V(4), c.x / V(2).x)": lambda a, b, c, m: refract(
                [x / 4 for x in a], [x / 4 for x in b], c[0] / 2
            ),
            "determinant(M2(m))": lambda a, b, c, m: determinant(m, 2),
            "determinant(M3(m))": lambda a, b, c, m: determinant(m, 3),
            "determinant(m)": lambda a, b, c, m: determinant(m, 4),
            "inverse(M2(m)) * (M2(m) * c.xy), c.zw": lambda a, b, c, m: c,
            "inverse(M3(m)) * (M3(m) * b.zyx), 0": lambda a, b, c, m: [b[2], b[1], b[0], 0],
            "inverse(m) * (m * a.wzyx)": lambda a, b, c, m: a[::-1],
        }
        generator = random.Random(1)
        # Sixteenths are exact at every width, and a heavy diagonal keeps the inverses well conditioned.
        rows = [
            [generator.randrange(-15, 16, 2) / 16 + 3 * (i % 5 == 0) for i in range(16)] for _ in range(ITEMS)
        ]
        for bits, code, tolerance in ((16, "e", 3e-2), (32, "f", 1e-5), (64, "d", 1e-13)):
            head = (
                f"\n#define M2 f{bits}mat2\n#define M3 f{bits}mat3\nf{bits}mat4 m = f{bits}mat4(a, b, c, d);"
            )
            self.check(f"f{bits}vec4", code, head, rows, cases, tolerance)

    def test_bits_and_packing(self):
        def signed(word):
            return (word ^ 2**31) - 2**31

        def floats(words):
            return [word % 1024 / 256 - 2 for word in words]

        def thousandths(values):
            return [math.floor(value * 1000 + 0.37) % 2**32 for value in values]

        def half(word):
            return struct.unpack("I", struct.pack("f", *struct.unpack("e", struct.pack("H", word))))[0]

        cases = {
            "findLSB(a.x)": lambda a, b, c, m: ((a[0] & -a[0]).bit_length() - 1) % 2**32,
            "findMSB(a.x)": lambda a, b, c, m: (a[0].bit_length() - 1) % 2**32,
            "findMSB(int(a.x))": lambda a, b, c, m: (min(a[0], a[0] ^ 2**32 - 1).bit_length() - 1) % 2**32,
            "sign(ivec4(a))": lambda a, b, c, m: [((signed(x) > 0) - (signed(x) < 0)) % 2**32 for x in a],
            "abs(int16_t(a.x) >> 1)": lambda a, b, c, m: abs(signed(a[0] << 16 & 2**32 - 1) >> 17),
            "clamp(a.x, min(b.x, c.x), max(b.x, c.x))": lambda a, b, c, m: sorted(m[:12:4])[1],
            "clamp(int(a.x), -99, 99)": lambda a, b, c, m: min(max(signed(a[0]), -99), 99) % 2**32,
            "packUnorm4x8(f)": lambda a, b, c, m: packed(floats(b), False),
            "packSnorm4x8(f)": lambda a, b, c, m: packed(floats(b), True),
            "packUnorm2x16(f.xy)": lambda a, b, c, m: packed(floats(b[:2]), False),
            "packSnorm2x16(f.xy)": lambda a, b, c, m: packed(floats(b[:2]), True),
            "packHalf2x16(f.xy)": lambda a, b, c, m: unpack("I", pack("e", floats(b[:2])))[0],
            "ROUNDED(unpackUnorm4x8(a.x))": lambda a, b, c, m: thousandths(fields(a[0], 8, False)),
            "ROUNDED(unpackSnorm4x8(a.x))": lambda a, b, c, m: thousandths(fields(a[0], 8, True)),
            "ROUNDED(vec4(unpackUnorm2x16(a.x), unpackSnorm2x16(a.x)))": (
                lambda a, b, c, m: thousandths(fields(a[0], 16, False) + fields(a[0], 16, True))
            ),
            "floatBitsToUint(unpackHalf2x16(c.x & 0xbfffbfffu | 0x04000400u)).xyxy": (
                lambda a, b, c, m: [half(c[0] >> shift & 0xBFFF | 0x400) for shift in (0, 16, 0, 16)]
            ),
            "unpackDouble2x32(-packDouble2x32(c.xy >> 2)).xyxy": lambda a, b, c, m: (
                [c[0] >> 2, c[1] >> 2 | 2**31] * 2
            ),
        }
        generator = random.Random(2)
        edges = [0, 1, 2**31, 2**32 - 1, 0x7F80807F, 0x7FFF8000]
        rows = [
            [generator.getrandbits(32) >> generator.choice((0, 0, 9)) for _ in range(16)]
            for _ in range(ITEMS)
        ]
        for row, edge in zip(rows, edges, strict=False):
            row[0] = edge
        head = "vec4 f = vec4(b % 1024) / 256 - 2;\n#define ROUNDED(x) ivec4(floor(x * 1000 + 0.37))"
        self.check("uvec4", "I", head, rows, cases, 0)


if __name__ == "__main__":
    unittest.main()
