"""Every operation gives the same on the emulated Intel parts as on the interpreter, which expands nothing.

One kernel holds all the operations of a type. Six booleans stay alive across each, which is more than there are
flags, and it runs again with only one flag, at both widths, and with uniform operands.
"""

import json
import math
import random
import re
import unittest

from command import CommandTest, pack, unpack
from passes.lower.emulated_test import (
    BINARY,
    DIVISIONS,
    INTEGERS,
    SATURATING,
    UNARY,
    as_float,
    awkward_float,
    awkward_integer,
    bits_of,
)

ROWS = 128
BOOLEANS = 6
RELATIONS = ["==", "<>", "<", "<=", ">", ">="]
WAYS = [
    (target, *options)
    for target in ("ivb", "hsw", "tgllp")
    for options in (("--subgroup-size", 16), ("--subgroup-size", 8, "--max-flags", 1))
] + [("tgllp", "--subgroup-size", 16, "--max-flags", 1), ("ivb", "--subgroup-size", 16, "--max-flags", 1)]


def kernel(operand, operations, row, mode=""):
    """Each operation is its result's type, its text, and how many units in the last place it may be out."""
    lines = [
        f'seawall-ir 1\nfunction "k" kernel size=16 alignment=8 {mode}',
        'argument name="in" kind=buffer space=global size=8',
        'argument name="out" kind=buffer space=global offset=8 size=8',
        f"entry:\n%row:i64 = zero_extend {row}:i32",
        f"%from:i64 = mul %row, 24:i64\n%to:i64 = mul %row, {16 * len(operations)}:i64",
        "%at.a:global = pointer_add kernel_parameter:global, %from",
        "%at.b:global = pointer_add %at.a, 8:i64\n%at.c:global = pointer_add %at.a, 16:i64",
        "%out:global = pointer_add kernel_parameter(8):global, %to",
        *(f"%{name}:{operand} = load %at.{name} align=8" for name in "abc"),
        "%amount:i32 = load %at.b align=8",
        *(f"%bit{k}:i32 = and %amount, {1 << k}:i32\n%is{k}:i1 = ucompare(==) %bit{k}, 0:i32" for k in range(BOOLEANS)),
    ]  # fmt: skip
    for i, (result, text, _) in enumerate(operations):
        lines += [
            f"%r{i}:{result} = {text}",
            f"%v{i}:i32 = zero_extend %r{i}" if result == "i1" else "",
            f"%p{i}:global = pointer_add %out, {16 * i}:i64",
            f"store %p{i}, %{'v' if result == 'i1' else 'r'}{i} align=8 volatile",
            f"%s{i}:i32 = select %is{i % BOOLEANS}, %amount, {i}:i32",
            f"%q{i}:global = pointer_add %out, {16 * i + 8}:i64\nstore %q{i}, %s{i} align=8 volatile",
        ]
    return "\n".join([*lines, "return\n"])


def integer_operations(kind):
    texts = [f"{op} %a, %b" for op in ("add", "sub", "and", "or", "xor", *DIVISIONS, *BINARY, *SATURATING)]
    texts += [f"{op} %a, {by}:{kind}" for op in (*DIVISIONS, "mul", "add", "smul_high") for by in (7, -100)]
    texts += [f"{op} %a" for op in UNARY + ("byte_swap",) * (kind != "i8")]
    shifts = ("shl %a", "lshr %a", "ashr %a", "funnel_right %a, %a", "funnel_right %a, %c")
    texts += [f"{op}, {amount}" for op in shifts for amount in ("%amount", "5:i32")]
    operations = [(kind, text, 0) for text in texts]
    operations += [("i1", f"{sign}compare({name}) %a, %b", 0) for sign in "us" for name in RELATIONS]
    operations += [
        (real, f"{sign}_to_float %a", 0) for sign in ("signed", "unsigned") for real in ("f16", "f32")
    ]
    return operations + [("i64", f"{how}_extend %a", 0) for how in ("zero", "sign") if kind != "i64"]


def float_operations(kind):
    texts = [f"{op} %a, %b" for op in ("fadd", "fsub", "fmul", "fdiv", "frem", "fcopysign")]
    texts += [
        f"f{op} %a"
        for op in (
            "neg",
            "abs",
            "sqrt",
            "floor",
            "ceil",
            "trunc",
            "round_even",
            "round_away",
            "fract",
            "mantissa",
        )
    ]
    texts += ["fma %a, %b, %c", "fldexp %a, %amount", "fldexp %a, -3:i32", "fcanonicalise %a"]
    operations = [(kind, text, 0) for text in texts]
    operations += [(kind, f"f{op} %a", 3) for op in ("exp2", "exp", "exp10", "log2", "log", "log10")]
    relations = [mark + name for mark in ("", "?") for name in RELATIONS] + ["?", "<=>"]
    operations += [("i1", f"fcompare({relation}) %a, %b", 0) for relation in relations]
    operations += [
        ("i1", f"fclass %a, {classes}:i32", 0) for classes in (1, 2, 3, 0x204, 0x1F8, 0x90, 0x155, 0x2AA)
    ]
    operations += [("i32", f"{op} %a", 0) for op in ("fexponent", "float_to_signed", "float_to_unsigned")]
    halves = [("f16", "fconvert %a", 0), ("f16", "fconvert_to_zero %a", 0)]
    return operations + (halves if kind == "f32" else [("f32", "fconvert %a", 0)])


class Operations(CommandTest):
    def results(self, text, operations, group, target, *options):
        self.succeed(
            *("run", self.write("k.ir", text), "-t", target, "--verify", *options),
            *("--global", ROWS, "--local", group, "--arg", "@in", "--arg", f"u64[{2 * ROWS * len(operations)}]"),
            *("--save", "1=out", "--stats", "stats.json"),
        )  # fmt: skip
        return unpack("Q", self.read("out"))

    def compare(self, operand, operations, inputs, ways=WAYS, mode=""):
        self.write("in", pack("Q", inputs))
        for row, group, chosen in (("local_id", ROWS, ways), ("workgroup_id", 1, ways[-2:])):
            text = kernel(operand, operations, row, mode)
            wanted = self.results(text, operations, group, "ref")
            for way in chosen:
                got = self.results(text, operations, group, *way)
                wrong = {}
                for index in (
                    i for i, pair in enumerate(zip(got, wanted, strict=True)) if pair[0] != pair[1]
                ):
                    lane, column = divmod(index // 2, len(operations))
                    result, name, ulps = operations[column]
                    pair = got[index], wanted[index]
                    are_nans = result[0] == "f" and all(math.isnan(as_float(result, x)) for x in pair)
                    if index % 2 or not (are_nans or abs(pair[0] - pair[1]) <= ulps):
                        wrong[name] = [hex(x) for x in (*inputs[3 * lane : 3 * lane + 3], *pair)]
                self.assertEqual(wrong, {}, f"{operand} by {row} on {way}: operands, found, wanted")
                if "--max-flags" in way and len(operations) > BOOLEANS:
                    self.assertGreater(json.loads(self.read("stats.json"))["kernels"][0]["spilled_flags"], 0)

    def test_integers(self):
        for kind in INTEGERS:
            chance = random.Random(kind)
            inputs = [awkward_integer(chance, int(kind[1:])) for _ in range(3 * ROWS)]
            inputs[0:48:3] = [x ^ chance.getrandbits(3) for x in inputs[1:48:3]]  # equal high halves
            self.compare(kind, integer_operations(kind), inputs, WAYS if kind == "i64" else WAYS[-2:])

    def test_floats(self):
        for kind in ("f16", "f32"):
            chance = random.Random(kind)
            inputs = [awkward_float(chance, kind) for _ in range(3 * ROWS)]
            self.compare(kind, float_operations(kind), inputs, WAYS[4:6])
            # Gen7 has no f32 denormals, and the IR leaves open which operations take one for zero.
            inputs = [x if kind == "f16" or x & 0x7F800000 else x & 0x80000000 for x in inputs]
            self.compare(kind, float_operations(kind), inputs, WAYS[:2], "flushes_f32_denormals")

    def test_quotients_that_are_denormal_round_once(self):
        """Each of these lies just beside a tie, onto which rounding to 24 bits first would move it."""
        chance, inputs = random.Random(1), []
        for _ in range(ROWS):
            divisor = as_float("f32", 0x4F000000 | chance.getrandbits(23))
            tie = math.ldexp(chance.getrandbits(chance.randint(1, 23)) + 0.5, -149)
            inputs += [bits_of("f32", divisor * tie), bits_of("f32", divisor), 0]
        self.compare("f32", [("f32", "fdiv %a, %b", 0)], inputs, WAYS[4:5])

    def test_floats_to_longs(self):
        chance = random.Random(2)
        sizes = [chance.uniform(0, 0.99) * 2 ** chance.randint(0, 63) for _ in range(ROWS)]
        inputs = [bits_of("f32", x) for size in sizes for x in (size, chance.choice([size, -size]), 0)]
        self.compare("f32", [("i64", "float_to_unsigned %a", 0), ("i64", "float_to_signed %b", 0)], inputs)

    def test_signed_long_to_float_takes_at_most_one_flag(self):
        text = kernel("i64", [("f32", "signed_to_float %a", 0)], "local_id")
        text = re.sub(r"(?m)^.*%s0.*\n", "", text)
        for target in ("ivb", "tgllp"):
            self.succeed(
                "compile", self.write("k.ir", text), "-t", target, "--max-flags", 1, "--stats", "s", "-o", "k"
            )
            self.assertEqual(json.loads(self.read("s"))["kernels"][0]["spilled_flags"], 0)


if __name__ == "__main__":
    unittest.main()
