"""Every selection rule fires on an example, and the examples give the interpreter's results."""

import itertools
import random
import re
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3]))

from tools.rules.amd import AmdSelection
from tools.rules.ir import SHAPES, TYPES
from tools.rules.syntax import TOKEN, Parser, alternatives

from command import CommandTest, pack, unpack

TARGETS = ["gfx900", "gfx1100"]
LANES = 256
EDGES = [0, 1, 31, 32, 255, 0x7FFF, 0x8000, 0xFFFF, 0x7FFFFF, 0x800000, 0x7FFFFFFF]
FIXED_TYPES = {"b": "i1", "w": "i32", "l": "i64"}

# a, b and c are words that differ between lanes, and s and t words that do not. The floats are multiples of 1/4
# small enough that fusing changes nothing.
WORDS = {
    "u": "and(a, 0xffffff)",
    "v": "lshr(b, 8)",
    "x": "ashr(a, 8)",
    "y": "ashr(b, 9)",
    "long": "join:i64(a, b)",
    "f": "fldexp(signed_to_float:f32(ashr(a, 28)), -2)",
    "g": "fldexp(signed_to_float:f32(ashr(b, 28)), -2)",
    "low": "fconvert:f32(bitcast:f16(truncate:i16(and(a, 0x83ff))))",
    "high": "fconvert:f32(bitcast:f16(truncate:i16(lshr(and(b, 0xbfffffff), 16))))",
    "h": "fldexp(signed_to_float:f32(ashr(c, 28)), -2)",
}
EXAMPLES = """
{add, sub}(mul(u, v), c)
{add, sub}(mul(x, y), c)
mul(truncate:i16(a), truncate:i16(b))
umul_high(u, v)
mul(a, {3, 0x10001})
add({umul, smul}_wide(a, c), long)
pointer_add(bitcast:global(long), {umul, smul}_wide(a, c))
pointer_add(bitcast:global(long), shl({zero, sign}_extend:i64(c), {2, 30}))
pointer_add(bitcast:workgroup(c), {mul, shl, add}(u, v))
xor(and(xor(a, b), c), b)
or(and(a, 0xff00f0f0), and(b, 0x00ff0f0f))
or(and(a, c), and(b, xor(c, -1)))
and(a, xor(b, -1))
{and, or}(s, xor(t, -1))
and(lshr({a, a, s}, {b, 5, 7}), 0x3ff)
lshr(and(a, 0x3ff5), 4)
shl(and(lshr(a, {0, 8, 16, 24}), 255), {2, 3, 4, 5})
and(lshr(a, b), {add, xor}(shl({1, -1}, c), -1))
{lshr, ashr}(shl(a, 5), 12)
sign_extend:i32(truncate:{i8, i16}(lshr(a, 9)))
or(shl(a, 16), and(b, 0xffff))
or(and(a, 0xffff0000), lshr(b, 16))
or(and(shl(a, 8), 0xff00ff00), and(lshr(a, 8), 0xff00ff))
join:i32(truncate:i16(lshr(a, 16)), truncate:i16(lshr(b, {16, 3})))
add({shl, add, xor}(a, b), c)
shl(add(a, b), c)
or({shl, and, or}(a, b), c)
xor(xor(a, b), c)
add(bit_count(a), b)
{add, sub, add}(c, {zero, zero, sign}_extend:i32(fclass(f, 0x1c)))
add(shl(s, {1, 2, 3, 4}), t)
truncate:i16(smin(smax(long, {-32768, -5, 0}), {32767, 7, 40000}))
smax(smin(long, 1000), -32768)
{smin, umin}({smax, umax}(a, 5), 70000)
{smax, umax}({smin, umin}(a, 70000), 5)
{smax, umax}({smin, umin}(a, b), {smin, umin}({smax, umax}(a, b), c))
{smin, umin}({smax, umax}(a, b), {smax, umax}({smin, umin}(a, b), c))
{smin, smax, umin, umax}({smin, smax, umin, umax}(a, b), c)
fmin(fmax({fadd, fmul}(f, g), 0.0), 1.0)
fmin(fmax(fma(f, g, h), 0.0), 1.0)
fmin(fmax(f, {0.0, -1.0}), {1.0, 0.75})
fmax(fmin(f, {1.0, 0.75}; no_nan), {0.0, -1.0})
{fmin, fmax}({fmin, fmax}(f, fneg(g)), fabs(h))
fmin(fsub(f, ffloor(f)), 0.99999994)
{fadd, fsub}(fmul(f, g; may_contract), h; may_contract)
fsub(h, fmul(f, g; may_contract); may_contract)
fadd(fneg(fmul(f, g; may_contract)), h; may_contract)
fma(fneg(low), {f, high, 1.0, fabs(g)}, {0.0, h, h, low})
fadd(fmul(f, high; may_contract), fneg(low); may_contract)
unsigned_to_float:f32(and(lshr(a, {0, 8, 16, 24}), 255))
fconvert:f32(bitcast:f16(truncate:i16(lshr(and(a, 0xbfffffff), 16))))
"""


def parse(text):
    return Parser(TOKEN.findall(text), {}).expression()


class Kernel:
    """Each example has loads of its own, so that examples share nothing."""

    def __init__(self):
        self.lines, self.names, self.leaves = [], itertools.count(), {}

    def add(self, kind, text):
        name = f"%v{next(self.names)}"
        self.lines.append(f"{name}:{kind} = {text}")
        return name, kind

    def leaf(self, name, example):
        if name in WORDS:
            return self.value(parse(WORDS[name]), example)
        if name in "st":
            offset = 8 * example + 4 * "st".index(name)
            at, _ = self.add("constant", f"pointer_add kernel_parameter(16):constant, {offset}:i64")
            return self.add("i32", f"load {at} align=4")
        at, _ = self.add("global", f"pointer_add %in, {4 * 'abc'.index(name)}:i64")
        return self.add("i32", f"load {at} align=4 volatile")

    def value(self, node, example, kind=None):
        if node.kind == "float":
            return f"{unpack('I', pack('f', [float(node.text)]))[0]:#x}:f32", "f32"
        if node.kind == "number":
            return f"{int(node.text, 0)}:{kind}", kind
        if node.kind == "name":
            if (node.text, example) not in self.leaves:
                self.leaves[node.text, example] = self.leaf(node.text, example)
            return self.leaves[node.text, example]
        result, letters = SHAPES[node.text].split(":")
        args = [self.value(node.args[0], example, "i32")]
        for arg, letter in zip(node.args[1:], letters[1:], strict=True):
            args.append(self.value(arg, example, FIXED_TYPES.get(letter, args[0][1])))
        kind = node.types[0] if node.types else FIXED_TYPES.get(result, args[0][1])
        flag = node.flags.text if node.flags else ""
        return self.add(kind, f"{node.text} {', '.join(name for name, _ in args)} {flag}")

    def text(self, examples):
        for index, example in enumerate(examples):
            value, kind = self.value(parse(example), index)
            at, _ = self.add("global", f"pointer_add %out, {8 * index}:i64")
            self.lines.append(f"store {at}, {value} align={TYPES[kind].bits // 8} volatile")
        return "\n".join([
            'seawall-ir 1\nfunction "k" kernel size=24 alignment=8',
            *(f"argument kind=buffer space=global offset={offset} size=8" for offset in (0, 8, 16)),
            f"entry:\n%row:i64 = umul_wide local_id:i32, {8 * len(examples)}:i32",
            "%out:global = pointer_add kernel_parameter:global, %row",
            "%own:i64 = umul_wide local_id:i32, 12:i32",
            "%in:global = pointer_add kernel_parameter(8):global, %own",
            *self.lines,
            "return\n",
        ])  # fmt: skip


class Rules(CommandTest):
    def setUp(self):
        super().setUp()
        self.examples = [one for line in EXAMPLES.strip().splitlines() for one in alternatives(line)]
        self.write("k.ir", Kernel().text(self.examples))

    def test_every_rule_fires(self):
        fired = set()
        for target in TARGETS:
            done = self.start("compile", "k.ir", "-t", target, "--dump-after=rules", "-o", "k")
            self.assertEqual(done.returncode, 0, done.stderr.decode()[-500:])
            fired |= set(re.findall(r"^; rule (\w+)", done.stderr.decode(), re.MULTILINE))
        self.assertEqual([rule.name for rule in AmdSelection().read() if rule.name not in fired], [])

    def test_halves_are_widened_by_the_multiply_add(self):
        self.succeed("compile", "k.ir", "-t", "gfx1100", "-S", "-o", "k.s")
        self.assertEqual(self.read("k.s").count(b"v_fma_mix_f32"), 3)

    def test_results_are_the_interpreters(self):
        chance, count = random.Random(1), len(self.examples)

        def word():
            edge = chance.choice(EDGES) + chance.randrange(-1, 2)
            return chance.choice([edge, -edge, chance.getrandbits(32)]) % 2**32

        self.write("in", pack("I", [word() for _ in range(3 * LANES)]))
        self.write("uniform", pack("I", [chance.getrandbits(32) for _ in range(2 * count)]))
        grid = ["--global", LANES, "--local", LANES]
        buffers = ["--arg", f"u64[{LANES * count}]", "--arg", "@in", "--arg", "@uniform"]
        for target in ("ref", *TARGETS):
            self.succeed("run", "k.ir", "-t", target, "--verify", *grid, *buffers, "--save", f"0={target}")
        wanted, *results = (unpack("Q", self.read(target)) for target in ("ref", *TARGETS))
        for index, example in enumerate(self.examples):
            for found in results:
                self.assertEqual(found[index::count], wanted[index::count], example)
            self.assertTrue(any(wanted[index::count]), example)


if __name__ == "__main__":
    unittest.main()
