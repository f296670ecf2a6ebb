"""Each opcode, in the emulator, gives what is computed here from its definition."""

import math
import random
import re
import struct
import unittest
from collections.abc import Callable
from fractions import Fraction

from kernel import TARGETS, build, run, send, untyped

ALL, GEN7, GEN12 = " ".join(TARGETS), "ivb hsw", "tgllp"
M = 0xFFFFFFFF
EDGES = [0, 1, 2, 31, 32, 33, 0x7FFF, 0x8000, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, M - 1, M]


def signed(value: int, bits: int = 32) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def number(bits: int) -> float:
    return struct.unpack("<f", struct.pack("<I", bits))[0]


def single(value: float) -> int:
    return struct.unpack("<I", struct.pack("<f", value))[0]


def half(value: float) -> int:
    return struct.unpack("<H", struct.pack("<e", value))[0]


def of_half(bits: int) -> float:
    return struct.unpack("<e", struct.pack("<H", bits & 0xFFFF))[0]


def rounded(exact: Fraction, way: Callable[[Fraction], int] = round) -> int:
    unit = Fraction(2) ** (math.frexp(exact)[1] - 24)
    return single(float(way(exact / unit) * unit))


def exact(bits: int) -> Fraction:
    return Fraction(number(bits))


def clamp(value: float, least: int, most: int) -> int:
    return int(max(least, min(most, value)))


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def field(width: int, offset: int, value: int) -> tuple[int, int]:
    bits = min(width & 31, 32 - (offset & 31))
    return value >> (offset & 31) & (1 << bits) - 1, bits


def mode(bits: int) -> str:
    return f"(W) or (1) cr0.0<1>:ud cr0.0<0;1,0>:ud {bits}:uw / "


# A body runs once for each half of the thread. `A:d`, `B:d` and `C:d` are sources, `=A:d` is the result, T is spare
# and a narrower type lies at the bottom of each dword.
Case = tuple[str, str, Callable[..., int]]
INTEGERS: list[Case] = [
    (ALL, "add =A:d A:d -B:d", lambda a, b, c: a - b),
    (ALL, "add (sat)=A:d A:d B:d", lambda a, b, c: clamp(signed(a) + signed(b), -(2**31), 2**31 - 1)),
    (ALL, "add (sat)=A:ud A:ud -B:ud", lambda a, b, c: max(a - b, 0)),
    (ALL, "mov =A:d (abs)A:w", lambda a, b, c: abs(signed(a, 16))),
    (ALL, "mov (sat)=T:ub A:d / mov =A:d T:ub", lambda a, b, c: clamp(signed(a), 0, 255)),
    (ALL, "mov =A:d A:b", lambda a, b, c: signed(a, 8)),
    (ALL, "avg =A:d A:d B:d", lambda a, b, c: signed(a) + signed(b) + 1 >> 1),
    (ALL, "not =T:d A:d / xor =T:d T:d B:d / or =A:d T:d C:d", lambda a, b, c: ~a ^ b | c),
    (GEN7, "and =A:d A:d ~B:d", lambda a, b, c: a & -b),
    (GEN12, "and =A:d A:d ~B:d", lambda a, b, c: a & ~b),
    (ALL, "shl =A:d A:d B:d", lambda a, b, c: a << (b & 31)),
    (ALL, "shr =A:ud A:ud B:d", lambda a, b, c: a >> (b & 31)),
    (ALL, "asr =A:d A:d B:d", lambda a, b, c: signed(a) >> (b & 31)),
    (GEN12, "rol =A:ud A:ud B:ud", lambda a, b, c: (a << 32 | a) >> 32 - (b & 31)),
    (
        GEN12,
        "ror =T:uw A:uw B:uw / mov =A:d T:uw",
        lambda a, b, c: (a & 0xFFFF) * 0x10001 >> (b & 15) & 0xFFFF,
    ),
    (ALL, "bfrev =A:ud A:ud", lambda a, b, c: int(f"{a:032b}"[::-1], 2)),
    (ALL, "bfe =A:ud A:ud B:ud C:ud", lambda a, b, c: field(a, b, c)[0]),
    (ALL, "bfe =A:d A:d B:d C:d", lambda a, b, c: signed(*field(a, b, c)) if a & 31 else 0),
    (ALL, "bfi1 =A:ud A:ud B:ud", lambda a, b, c: (1 << (a & 31)) - 1 << (b & 31)),
    (ALL, "bfi2 =A:ud A:ud B:ud C:ud", lambda a, b, c: b * (a & -a) & a | c & ~a),
    (ALL, "lzd =A:ud A:ud", lambda a, b, c: 32 - a.bit_length()),
    (ALL, "fbh =A:ud A:d", lambda a, b, c: -1 if a in (0, M) else 32 - min(a, a ^ M).bit_length()),
    (ALL, "fbl =A:ud A:ud", lambda a, b, c: (a & -a).bit_length() - 1),
    (ALL, "cbit =A:ud A:ud", lambda a, b, c: bin(a).count("1")),
    (ALL, "mul =A:d A:d B:w", lambda a, b, c: a * signed(b, 16)),
    (GEN7, "mul =A:d A:d B:d", lambda a, b, c: a * (b & 0xFFFF)),
    (
        "hsw tgllp",
        "mul =acc:d A:d B:uw / mach =A:d A:d B:d {AccWrEn}",
        lambda a, b, c: signed(a) * signed(b) >> 32,
    ),
    ("hsw tgllp", "mul =acc:ud A:ud B:uw / mach =A:ud A:ud B:ud {AccWrEn}", lambda a, b, c: a * b >> 32),
    ("hsw", "mul =acc:d A:d B:d / mach =T:d A:d B:d {AccWrEn} / mov =A:d acc:d", lambda a, b, c: a * b),
    (GEN12, "mul =acc:d A:d B:uw / mach =A:d A:d B:d", lambda a, b, c: a * b),
    (ALL, "mov =acc:d C:d / mac =A:d A:w B:w", lambda a, b, c: c + signed(a, 16) * signed(b, 16)),
    (GEN12, "mad =A:d A:d B:d -3:w", lambda a, b, c: a - 3 * b),
    (
        GEN12,
        "dp4a =A:d A:d B:d C:ud",
        lambda a, b, c: a + sum(signed(b >> at, 8) * (c >> at & 255) for at in (0, 8, 16, 24)),
    ),
    (ALL, "addc =T:ud A:ud B:ud {AccWrEn} / add =A:ud acc:ud T:ud", lambda a, b, c: a + b + (a + b >> 32)),
    (ALL, "subb =T:ud A:ud B:ud {AccWrEn} / add =A:ud acc:ud T:ud", lambda a, b, c: a - b + (a < b)),
    (ALL, "or =B:d B:d 2:d / math.iqot =A:d A:d B:d", lambda a, b, c: quotient(signed(a), signed(b | 2))),
    (ALL, "or =B:d B:d 2:d / math.irem =A:ud A:ud B:ud", lambda a, b, c: a % (b | 2)),
    (ALL, "cmp (lt)f1.1 =A:d A:d B:d", lambda a, b, c: -(signed(a) < signed(b))),
    (ALL, "cmp (gt)f0.0 =A:d A:ud B:w", lambda a, b, c: -(a > signed(b, 16))),
    (ALL, "cmp (le)f0.0 =A:d A:d B:uw", lambda a, b, c: -(signed(a) <= b & 0xFFFF)),
    (ALL, "cmp (ge)f0.1 =T:d A:ud B:ud / (~f0.1) sel =A:d C:d 7:d", lambda a, b, c: 7 if a >= b else c),
    (ALL, "add (eq)f1.0 =T:d A:d B:d / (f1.0) mov =A:d 9:d", lambda a, b, c: a if a + b & M else 9),
    (ALL, "add (ov)f0.0 =T:ud A:ud B:ud / (f0.0) sel =A:d C:d 0:d", lambda a, b, c: c * (a + b > M)),
    (ALL, "sel (ge)f0.0 =A:d A:d B:d", lambda a, b, c: max(signed(a), signed(b))),
    (GEN12, "csel (lt)f0.0 =A:d A:d B:d C:d", lambda a, b, c: a if signed(c) < 0 else b),
    (ALL, "mov =A:f A:f", lambda a, b, c: a),
    (ALL, "mov =A:f A:ud", lambda a, b, c: single(a)),
    (ALL, mode(0x30) + "mov =A:f A:d", lambda a, b, c: rounded(Fraction(signed(a)), math.trunc)),
]
FLOATS: list[Case] = [
    (ALL, "add =A:f A:f -(abs)B:f", lambda a, b, c: single(number(a) - abs(number(b)))),
    (ALL, mode(0x10) + "add =A:f A:f B:f", lambda a, b, c: rounded(exact(a) + exact(b), math.ceil)),
    (ALL, mode(0x20) + "mul =A:f A:f B:f", lambda a, b, c: rounded(exact(a) * exact(b), math.floor)),
    (ALL, "mad =A:f A:f B:f C:f", lambda a, b, c: rounded(exact(a) + exact(b) * exact(c))),
    (ALL, "mov =acc:f C:f / mac =A:f A:f B:f", lambda a, b, c: rounded(exact(c) + exact(a) * exact(b))),
    (GEN7, "mov =T:f 0.25:f / lrp =A:f T:f A:f B:f", lambda a, b, c: rounded((exact(a) + 3 * exact(b)) / 4)),
    (ALL, "mov (sat)=A:f A:f", lambda a, b, c: single(min(max(number(a), 0), 1))),
    (ALL, "mov =A:ud A:f", lambda a, b, c: clamp(number(a), 0, M)),
    (ALL, "mov =T:w A:f / mov =A:d T:w", lambda a, b, c: clamp(number(a), -32768, 32767)),
    (ALL, "rndd =A:d A:f", lambda a, b, c: math.floor(number(a))),
    (ALL, "rndu =A:d A:f", lambda a, b, c: math.ceil(number(a))),
    (ALL, "rnde =A:d A:f", lambda a, b, c: round(number(a))),
    (ALL, "rndz =A:f A:f", lambda a, b, c: single(math.copysign(int(number(a)), number(a)))),
    (ALL, "frc =A:f A:f", lambda a, b, c: single(number(a) % 1)),
    (ALL, "sel (lt)f0.0 =A:f A:f B:f", lambda a, b, c: single(min(number(a), number(b)))),
    (ALL, "sel (ge)f0.0 =A:f A:f 0x7FC00000:f", lambda a, b, c: a),
    (ALL, "cmp (ne)f0.0 =A:f A:f 0x7FC00000:f", lambda a, b, c: -1),
    (ALL, "cmp (le)f0.0 =A:f A:f 0x7FC00000:f", lambda a, b, c: 0),
    (ALL, "math.inv =A:f A:f", lambda a, b, c: single(1 / number(a))),
    (ALL, "mul =T:f A:f A:f / math.sqt =A:f T:f", lambda a, b, c: single(abs(number(a)))),
    (ALL, "mov =T:f (abs)A:f / math.rsqt =A:f T:f", lambda a, b, c: single(1 / math.sqrt(abs(number(a))))),
    (ALL, "mov =T:f (abs)A:f / math.log =A:f T:f", lambda a, b, c: single(math.log2(abs(number(a))))),
    (ALL, "mov (sat)=T:f A:f / math.exp =A:f T:f", lambda a, b, c: single(2 ** min(max(number(a), 0), 1))),
    (ALL, "math.sin =A:f A:f", lambda a, b, c: single(math.sin(number(a)))),
    (ALL, "math.cos =A:f A:f", lambda a, b, c: single(math.cos(number(a)))),
    (ALL, "mov =T:f 0x1:f / add =A:f T:f T:f", lambda a, b, c: 0),
    (GEN7, mode(0x80) + "mov =T:f 0x1:f / add =A:f T:f T:f", lambda a, b, c: 0),
    (GEN12, mode(0x80) + "mov =T:f 0x1:f / add =A:f T:f T:f", lambda a, b, c: 2),
    (GEN7, "f32to16 =T:w A:f / f16to32 =A:f T:w", lambda a, b, c: single(of_half(half(number(a))))),
    (
        GEN12,
        mode(0x400) + "mov =T:hf A:f / mul =T:hf T:hf 0x1C01:hf / mov =A:f T:hf",
        lambda a, b, c: single(of_half(half(of_half(half(number(a))) * of_half(0x1C01)))),
    ),
]


def spell(target: str, body: str) -> str:
    """The body with real registers, for both halves."""
    lines = []
    for upper in (0, 1):
        for line in body.split(" / "):
            is_ternary = bool(re.match("mad|lrp|bfe|bfi2|csel|dp4a", line))

            def operand(found: re.Match[str], upper: int = upper, is_ternary: bool = is_ternary) -> str:
                stride = {"b": 4, "w": 2}.get(found[3][-1], 2 if found[3] == "hf" else 1)
                name = "acc0" if found[2] == "acc" else f"r{20 + 2 * 'ABC_T'.index(found[2]) + upper}"
                region = f"{8 * stride};8,{stride}"
                if is_ternary:
                    region = (
                        "1" if found.end() == len(found.string) else "8;1" if target == "tgllp" else "2;1"
                    )
                return f"{name}.0<{stride if found[1] else region}>:{found[3]}"

            if "cr0" not in line:
                line = re.sub(r"(=?)\b([ABCT]|acc):(\w+)", operand, line)
                line = re.sub(r"^((\(\S+\) )?\S+)", rf"\1 (8|M{8 * upper})", line)
            lines.append(line)
    return " / ".join(lines)


def atomic(target: str, operation: int, operands: int) -> str:
    """On the work-item's first dword, with the second and third as operands. The fourth gets the reply."""
    descriptor = (
        (2 + 2 * operands) << 25 | 2 << 20 | (6 if target == "ivb" else 2) << 14 | (0x20 | operation) << 8 | 1
    )
    message = send(target, "dc0" if target == "ivb" else "dc1", "r26", "r20", descriptor)
    return f"mov (16) r20.0<1>:d r18.0<8;8,1>:d / {message} / {untyped(target, 'r20', 'r18', 1)}"


ATOMICS: dict[int, tuple[int, Callable[..., int]]] = {
    1: (1, lambda a, b, c: a & b),
    2: (1, lambda a, b, c: a | b),
    3: (1, lambda a, b, c: a ^ b),
    4: (1, lambda a, b, c: b),
    5: (0, lambda a, b, c: a + 1),
    6: (0, lambda a, b, c: a - 1),
    7: (1, lambda a, b, c: a + b),
    8: (1, lambda a, b, c: a - b),
    9: (1, lambda a, b, c: b - a),
    10: (1, lambda a, b, c: max(a, b, key=signed)),
    11: (1, lambda a, b, c: min(a, b, key=signed)),
    12: (1, lambda a, b, c: max(a, b)),
    13: (1, lambda a, b, c: min(a, b)),
    14: (2, lambda a, b, c: c if a == b else a),
}

# Whole bodies, and the first dword of work-item i as a function of it and of all the rows.
COUNT = "and (16) r30.0<1>:d r22.0<8;8,1>:d 7:d / mov (16) r20.0<1>:d 0:d"
STEP = "add (16) r20.0<1>:d r20.0<8;8,1>:d {}:d"
TEST = "add (16) (lt)f0.0 r30.0<1>:d r30.0<8;8,1>:d -1:d"
PROGRAMS: list[tuple[str, str, Callable[..., int]]] = [
    (
        ALL,
        f"and (16) (ne)f0.1 null<1>:d r22.0<8;8,1>:d 1:d / (f0.1) if (16) L_else L_end / {STEP.format(1)}"
        f" / else (16) L_end ELSE_UIP / L_else: {STEP.format(2)} / L_end: endif (16) L_next / L_next: nop",
        lambda i, rows: rows[i][0] + 2 - rows[i][1] % 2,
    ),
    (
        ALL,
        f"{COUNT} / L_top: {STEP.format(3)} / {TEST} / (~f0.0) while (16) L_top",
        lambda i, rows: 3 * (rows[i][1] % 8 + 1),
    ),
    (
        ALL,
        f"{COUNT} / L_top: {TEST} / (f0.0) break (16) L_end L_end / and (16) (ne)f0.0 null<1>:d r30.0<8;8,1>:d 1:d"
        f" / (f0.0) cont (16) L_end L_end / {STEP.format(1)} / L_end: while (16) L_top",
        lambda i, rows: (rows[i][1] % 8 + 1) // 2,
    ),
    (
        GEN12,
        f"{COUNT} / L_top: {STEP.format(1)} / {TEST} / (~f0.0) goto.b (16) L_end L_top"
        " / L_end: join (16) L_next / L_next: nop",
        lambda i, rows: rows[i][1] % 8 + 1,
    ),
    (
        "hsw tgllp",
        "add (16) (eq)f1.0 null<1>:w r1.0<16;16,1>:w -5:w / (W&f1.0.any16h) jmpi L_end"
        f" / {STEP.format(1)} / L_end: nop",
        lambda i, rows: rows[i][0] + (i >= 16),
    ),
    (
        ALL,
        "(W) mov (16) r30.0<1>:d r22.0<8;8,1>:d / and (8) r32.0<1>:w r1.0<8;8,1>:w 7:w"
        " / xor (8) r32.0<1>:w r32.0<8;8,1>:w 15:w"
        " / shl (8) a0.0<1>:uw r32.0<8;8,1>:w 2:w / add (8) a0.0<1>:uw a0.0<8;8,1>:uw 900:uw"
        " / mov (8) r20.0<1>:d r[a0.0,60]<1,0>:d",
        lambda i, rows: rows[i][0] if i & 8 else rows[i ^ 15][1],
    ),
    (
        GEN12,
        "(W) mov (4) r20.0<1>:d 0x76543210:uv",
        lambda i, rows: 2 * (i % 16) if i % 16 < 4 else rows[i][0],
    ),
]


def spill(target: str) -> str:
    """Two registers to the scratch space, and back by their address."""
    write = send(target, "dc0", "null", "r29", 3 << 25 | 0xF1004)
    return (
        f"(W) mov (8) r29.0<1>:d r0.0<8;8,1>:d / mov (16) r30.0<1>:d r22.0<8;8,1>:d / {write}"
        " / shr (16) r32.0<1>:d r18.0<8;8,1>:ud 2:d / and (16) r32.0<1>:d r32.0<8;8,1>:d 63:d"
        " / and (16) r34.0<1>:d r0.5<0;1,0>:d -1024:d / add (16) r32.0<1>:d r32.0<8;8,1>:d r34.0<8;8,1>:d"
        f" / add (16) r32.0<1>:d r32.0<8;8,1>:d 128:d / {untyped(target, 'r20', 'r32', 1, 255)}"
    )


class Opcodes(unittest.TestCase):
    def check(self, target: str, cases: list[tuple[str, list[int]]], rows: list[tuple[int, ...]]) -> None:
        program = build(target, [body for body, _ in cases], *(["-Xauto-deps"] if target == "tgllp" else []))
        for index, (body, expected) in enumerate(cases):
            with self.subTest(target=target, body=body):
                done = run(program, f"k{index}", rows)
                self.assertEqual(done.status, 0, done.message)
                wrong = [
                    (row, got[0], want & M)
                    for row, got, want in zip(rows, done.rows, expected, strict=True)
                    if got[0] != want & M
                ]
                self.assertEqual(wrong[:3], [])

    def check_formulas(self, cases: list[Case], rows: list[tuple[int, ...]]) -> None:
        for target in TARGETS:
            mine = [
                (spell(target, body), [formula(*row) for row in rows])
                for targets, body, formula in cases
                if target in targets
            ]
            self.check(target, mine, rows)

    def integer_rows(self) -> list[tuple[int, ...]]:
        chance = random.Random(1)
        rows = [(a, b, chance.getrandbits(32)) for a in EDGES for b in EDGES]
        return rows + [tuple(chance.getrandbits(32) for _ in range(3)) for _ in range(60)]

    def test_integers(self) -> None:
        self.check_formulas(INTEGERS, self.integer_rows())

    def test_floats(self) -> None:
        chance = random.Random(2)
        values = [chance.uniform(-1, 1) * 2 ** chance.randint(-20, 15) for _ in range(290)] + [
            0.5,
            1.5,
            2.5,
            -3.5,
        ]
        self.check_formulas(
            FLOATS, [tuple(single(values[i - k]) for k in range(3)) for i in range(len(values))]
        )

    def test_atomics(self) -> None:
        rows = self.integer_rows()
        for target in TARGETS:
            cases = [
                (atomic(target, code, count), [formula(*row) for row in rows])
                for code, (count, formula) in ATOMICS.items()
            ]
            cases.append(
                (atomic(target, 7, 1) + " / mov (16) r20.0<1>:d r26.0<8;8,1>:d", [row[0] for row in rows])
            )
            self.check(target, cases, rows)

    def test_programs(self) -> None:
        rows = self.integer_rows()[-48:]
        for target in TARGETS:
            programs = [*PROGRAMS, (ALL, spill(target), lambda i, rows: rows[i][1])]
            cases = [
                (
                    body.replace("ELSE_UIP", "L_end" if target == "tgllp" else ""),
                    [value(i, rows) for i in range(len(rows))],
                )
                for targets, body, value in programs
                if target in targets
            ]
            self.check(target, cases, rows)


if __name__ == "__main__":
    unittest.main()
