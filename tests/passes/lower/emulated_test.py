"""Operations that lowering expands give the same on the emulated GPU as on the interpreter, which expands nothing.

Each runs with operands that differ between lanes, and with uniform ones, which take the scalar unit.
"""

import math
import os
import random
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROWS = 256
FORMATS = {"f16": "e", "f32": "f", "f64": "d"}
FRACTION_BITS = {"f16": 10, "f32": 23, "f64": 52}
INTEGERS = ("i8", "i16", "i32", "i64")
DIVISIONS = ("udiv", "sdiv", "urem", "srem")
UNARY = ("abs", "leading_zeros", "trailing_zeros", "bit_count", "bit_reverse")
BINARY = ("mul", "umul_high", "smul_high", "umin", "umax", "smin", "smax")
SATURATING = ("uadd_saturate", "sadd_saturate", "usub_saturate", "ssub_saturate")

KERNEL = """seawall-ir 1
function "k" kernel size=16 alignment=8 {mode}
    argument name="in" kind=buffer space=global size=8
    argument name="out" kind=buffer space=global offset=8 size=8
entry:
    %row:i64 = zero_extend {row}:i32
    %offset:i64 = shl %row, 4:i32
    %first:global = pointer_add kernel_parameter:global, %offset
    %second:global = pointer_add %first, 8:i64
    %a:{operand} = load %first align=8
    %b:{operand} = load %second align=8
    %amount:i32 = load %second align=8
    %result:{result} = {operation}
    %to:global = pointer_add kernel_parameter(8):global, %offset
    store %to, %result align=8
    return
"""


def awkward_integer(chance: random.Random, bits: int) -> int:
    length = chance.randint(1, bits)
    size = chance.choice([chance.getrandbits(length), (1 << length) + chance.randint(-2, 1)])
    return chance.choice([size, -size]) % (1 << bits) or 1


def awkward_float(chance: random.Random, kind: str) -> int:
    fraction = FRACTION_BITS[kind]
    top = (1 << int(kind[1:]) - 1 - fraction) - 1
    exponent = chance.choice(
        [0, top, chance.randint(0, top), *(top // 2 + chance.randint(-3, 12) for _ in range(3))]
    )
    digits = chance.choice([0, chance.getrandbits(fraction), chance.getrandbits(fraction)])
    return (chance.getrandbits(1) * (top + 1) + exponent) << fraction | digits


def as_float(kind: str, bits: int) -> float:
    return float(struct.unpack_from(FORMATS[kind], bits.to_bytes(8, "little"))[0])


def bits_of(kind: str, value: float) -> int:
    return int.from_bytes(struct.pack(FORMATS[kind], value), "little")


def run(kernel: str, inputs: list[int], target: str, workgroup_size: int) -> list[int]:
    with tempfile.TemporaryDirectory() as name:
        source, given, saved = (Path(name, file) for file in ("k.ir", "in", "out"))
        source.write_text(kernel)
        given.write_bytes(struct.pack(f"<{2 * ROWS}Q", *inputs))
        grid = ["--global", str(ROWS), "--local", str(workgroup_size)]
        buffers = ["--arg", f"@{given}", "--arg", f"u64[{2 * ROWS}]", "--save", f"1={saved}"]
        command = [os.environ["SEAWALL"], "run", str(source), "-t", target, *grid, *buffers]
        done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)
        assert done.returncode == 0, done.stderr
        return list(struct.unpack(f"<{2 * ROWS}Q", saved.read_bytes())[::2])


class Emulated(unittest.TestCase):
    def compare(self, operation: str, operand: str, result: str = "", ulps: int = 0, mode: str = "") -> None:
        result = result or operand
        chance = random.Random(operation + operand)
        if operand in INTEGERS:
            inputs = [awkward_integer(chance, int(operand[1:])) for _ in range(2 * ROWS)]
        elif result in INTEGERS:
            most = min(int(result[1:]) - 1, 15 if operand == "f16" else 63)
            least = 0 if "unsigned" in operation else -0.99
            inputs = [
                bits_of(operand, chance.uniform(least, 0.99) * 2 ** chance.randint(0, most))
                for _ in range(2 * ROWS)
            ]
        else:
            inputs = [awkward_float(chance, operand) for _ in range(2 * ROWS)]
        for row, workgroup_size in (("local_id", ROWS), ("workgroup_id", 1)):
            with self.subTest(operation=operation, operand=operand, result=result, row=row, mode=mode):
                kernel = KERNEL.format(
                    operation=operation, operand=operand, result=result, row=row, mode=mode
                )
                wanted, got = (run(kernel, inputs, target, workgroup_size) for target in ("ref", "gfx900"))
                for i, (x, y) in enumerate(zip(wanted, got, strict=True)):
                    if not (
                        result in FORMATS
                        and math.isnan(as_float(result, x))
                        and math.isnan(as_float(result, y))
                    ):
                        self.assertLessEqual(
                            abs(x - y), ulps, f"{inputs[2 * i]:#x}, {inputs[2 * i + 1]:#x}: {y:#x}"
                        )

    def test_integers(self) -> None:
        for kind in INTEGERS:
            for op in DIVISIONS + BINARY + SATURATING:
                self.compare(f"{op} %a, %b", kind)
            for op in DIVISIONS:
                self.compare(f"{op} %a, 7:{kind}", kind)
            for op in UNARY + (("byte_swap",) if kind != "i8" else ()):
                self.compare(f"{op} %a", kind)
            for op in ("shl %a", "lshr %a", "ashr %a", "funnel_right %a, %a"):
                self.compare(f"{op}, %amount", kind)

    def test_floats(self) -> None:
        for kind in FORMATS:
            for operation in ("fdiv %a, %b", "frem %a, %b", "fcopysign %a, %b", "fsqrt %a", "fround_away %a"):
                self.compare(operation, kind)
        for op in ("fexp2", "fexp", "fexp10", "flog2", "flog", "flog10"):
            self.compare(f"{op} %a", "f16", ulps=1)
            self.compare(f"{op} %a", "f32", ulps=3)

    def test_flushed_denormals(self) -> None:
        for operation in ("fdiv %a, %b", "fsqrt %a"):
            self.compare(operation, "f32", mode="flushes_f32_denormals")
            self.compare(operation, "f64", mode="flushes_other_denormals")

    def test_conversions(self) -> None:
        self.compare("fconvert %a", "f64", "f16")
        for real in FORMATS:
            for integer in INTEGERS:
                for sign in ("signed", "unsigned"):
                    self.compare(f"{sign}_to_float %a", integer, real)
                    self.compare(f"float_to_{sign} %a", real, integer)


if __name__ == "__main__":
    unittest.main()
