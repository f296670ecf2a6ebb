"""What the LLVM IR reader makes, run on the interpreter, against Python's arithmetic."""

import os
import random
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROWS = 64


def run(source, *options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ll").write_text(source)
        command = [os.environ["SEAWALL"], "run", "k.ll", "-t", "ref", "--save", "0=out", *options]
        subprocess.run(command, cwd=folder, check=True, timeout=60, stdout=subprocess.DEVNULL)
        return Path(folder, "out").read_bytes()


def signed(value, bits):
    return value - (value >> (bits - 1) << bits)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def nearest_bfloat(bits):
    is_nan = bits % 2**31 > 0x7F800000
    return None if is_nan else round(bits / 65536)


def call(result, name, *args):
    return f"%r = call {result} @llvm.{name}({', '.join(args)})"


def integer_cases(n):
    """Code from %a, %b and an amount %s to %r; its width; its value, or None where there is none."""
    t = f"i{n}"
    a_, b_, s_ = f"{t} %a", f"{t} %b", f"{t} %s"
    plain = {"add": int.__add__, "sub": int.__sub__, "mul": int.__mul__}
    for name, f in plain.items():
        yield f"%r = {name} {a_}, %b", n, lambda a, b, f=f: f(a, b)
    yield f"%r = shl {a_}, %s", n, lambda a, b: a << b % n
    yield call(t, "fshl", a_, b_, b_), n, lambda a, b: (a << n | b) << b % n >> n
    yield call(t, "fshr", a_, b_, b_), n, lambda a, b: (a << n | b) >> b % n
    yield call(t, "ctlz", a_, "i1 0"), n, lambda a, b: n - a.bit_length()
    yield call(t, "cttz", a_, "i1 0"), n, lambda a, b: (a & -a).bit_length() - 1 if a else n
    yield call(t, "abs", a_, "i1 0"), n, lambda a, b: abs(signed(a, n))
    yield call(t, "bitreverse", a_), n, lambda a, b: int(f"{a:0{n}b}"[::-1], 2)
    yield (
        f"%v = bitcast {a_} to <{n} x i1>\n" + call("i1", "vector.reduce.xor", f"<{n} x i1> %v"),
        1,
        lambda a, b: a.bit_count(),
    )
    if n % 16 == 0:
        yield call(t, "bswap", a_), n, lambda a, b: int.from_bytes(a.to_bytes(n // 8, "big"), "little")
    for s, v, low in (("u", int, 0), ("s", lambda x: signed(x, n), -(1 << n - 1))):
        clamp = lambda x, low=low: max(low, min(x, low + (1 << n) - 1))  # noqa: E731
        yield f"%r = {'lshr' if s == 'u' else 'ashr'} {a_}, %s", n, lambda a, b, v=v: v(a) >> b % n
        yield f"%r = {s}div {a_}, %b", n, lambda a, b, v=v: quotient(v(a), v(b)) if b else None
        yield f"%r = icmp {s}lt {a_}, %b", 1, lambda a, b, v=v: v(a) < v(b)
        yield call(t, f"{s}max", a_, b_), n, lambda a, b, v=v: max(v(a), v(b))
        yield call("i3", f"{s}cmp", a_, b_), 3, lambda a, b, v=v: (v(a) > v(b)) - (v(a) < v(b))
        yield call(t, f"{s}shl.sat", a_, s_), n, lambda a, b, v=v, c=clamp: c(v(a) << b % n)
        to_double = f"%f = {s}itofp {a_} to double\n"
        yield (
            to_double + "%r = bitcast double %f to i64",
            64,
            lambda a, b, v=v: struct.unpack("Q", struct.pack("d", v(a)))[0],
        )
        yield (
            to_double + "%g = fmul double %f, -1.5\n" + call(t, f"fpto{s}i.sat", "double %g"),
            n,
            lambda a, b, v=v, c=clamp: c(int(v(a) * -1.5)),
        )
        for m in (m for m in (5, 33, 100) if m > n):
            yield f"%r = {'zext' if s == 'u' else 'sext'} {a_} to i{m}", m, lambda a, b, v=v: v(a)
        for name, f in plain.items():
            pair = f"{{{t}, i1}}"
            code = (
                f"%o = call {pair} @llvm.{s}{name}.with.overflow({a_}, {b_})\n%r = extractvalue {pair} %o, 1"
            )
            yield code, 1, lambda a, b, v=v, f=f, c=clamp: c(f(v(a), v(b))) != f(v(a), v(b))
            if name != "mul":
                yield call(t, f"{s}{name}.sat", a_, b_), n, lambda a, b, v=v, f=f, c=clamp: c(f(v(a), v(b)))


def amd_cases():
    """As the Vega manual defines the instructions."""
    a_, b_ = "i32 %a", "i32 %b"
    pairs = lambda a, b: list(zip(a.to_bytes(4, "little"), b.to_bytes(4, "little"), strict=True))  # noqa: E731
    yield (
        call("i32", "amdgcn.sad.u8", a_, b_, a_),
        32,
        lambda a, b: a + sum(abs(x - y) for x, y in pairs(a, b)),
    )
    yield (
        call("i32", "amdgcn.msad.u8", a_, b_, a_),
        32,
        lambda a, b: a + sum(abs(x - y) for x, y in pairs(a, b) if y),
    )
    yield (
        call("i32", "amdgcn.lerp", a_, b_, b_),
        32,
        lambda a, b: sum((x + y + y % 2) // 2 << 8 * i for i, (x, y) in enumerate(pairs(a, b))),
    )
    yield call("i32", "amdgcn.ubfe", a_, b_, a_), 32, lambda a, b: (a >> b % 32) % (1 << a % 32)
    yield (
        call("i32", "amdgcn.mulhi.i24", a_, b_),
        32,
        lambda a, b: signed(a % 2**24, 24) * signed(b % 2**24, 24) >> 32,
    )
    yield call("i32", "amdgcn.alignbyte", a_, b_, b_), 32, lambda a, b: (a << 32 | b) >> b % 4 * 8
    yield (
        call("i32", "amdgcn.udot4", a_, b_, a_, "i1 1"),
        32,
        lambda a, b: min(a + sum(x * y for x, y in pairs(a, b)), 2**32 - 1),
    )
    yield (
        "%f = bitcast i32 %a to float\n%h = fptrunc float %f to bfloat\n%r = bitcast bfloat %h to i16",
        16,
        lambda a, b: nearest_bfloat(a),
    )


class Values(unittest.TestCase):
    def check(self, n, cases):
        chance = random.Random(n)
        edges = [0, 1, 2 % (1 << n), (1 << n) - 1, 1 << n - 1, (1 << n - 1) - 1]
        rows = [(a, b) for a in edges for b in edges]
        rows += [
            (chance.getrandbits(n), chance.getrandbits(chance.randint(1, n))) for _ in range(ROWS - len(rows))
        ]
        table = ", ".join(f"[2 x i{n}] [i{n} {a}, i{n} {b}]" for a, b in rows)
        source = f"""@rows = addrspace(4) constant [{ROWS} x [2 x i{n}]] [{table}]
            define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
            %id = call i32 @llvm.amdgcn.workitem.id.x()
            %at = getelementptr [2 x i{n}], ptr addrspace(4) @rows, i32 %id
            %row = load [2 x i{n}], ptr addrspace(4) %at
            %a = extractvalue [2 x i{n}] %row, 0
            %b = extractvalue [2 x i{n}] %row, 1
            %s = urem i{n} %b, {n}\n"""
        for i, (code, bits, _) in enumerate(cases):
            for name in "rvfgoh":
                code = code.replace(f"%{name}", f"%{name}{i}")
            source += f"""{code}\n%to{i} = getelementptr [{len(cases)} x i128], ptr addrspace(1) %out, i32 %id, i32 {i}
                store i{bits} %r{i}, ptr addrspace(1) %to{i}\n"""
        out = run(
            source + "ret void\n}",
            "--global",
            str(ROWS),
            "--local",
            str(ROWS),
            "--arg",
            f"u8[{16 * ROWS * len(cases)}]",
        )
        for row, (a, b) in enumerate(rows):
            for i, (code, bits, function) in enumerate(cases):
                at, wanted = 16 * (row * len(cases) + i), function(a, b)
                if wanted is not None:
                    self.assertEqual(
                        int.from_bytes(out[at : at + 16], "little"), wanted % (1 << bits), (code, a, b)
                    )

    def test_integers(self):
        for n in (1, 2, 7, 8, 13, 16, 24, 32, 33, 48, 64, 65, 96, 127, 128):
            with self.subTest(n):
                self.check(n, list(integer_cases(n)))

    def test_amd_and_bfloat(self):
        self.check(32, list(amd_cases()))

    def test_sample(self):
        out = run((Path(__file__).parent / "sample.ll").read_text(), "--global", "1", "--arg", "u32[8]")
        self.assertEqual(struct.unpack("8I", out), (42, 7, 3, 98, 5, 30, 0x3FC0, 11))


if __name__ == "__main__":
    unittest.main()
