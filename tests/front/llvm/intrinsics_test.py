"""Rare intrinsics and spellings, interpreted and compiled, against LLVM's code on the emulator or plain arithmetic."""

import math
import random
import re
import struct
import subprocess
import unittest

from command import CommandTest, pack, unpack

LANES = 64
FLOATS = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    1.5,
    2.5,
    -2.5,
    254.5,
    255.5,
    300.0,
    1e-39,
    -1e-20,
    1e-20,
    math.inf,
    -math.inf,
]
MACHINE = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"]
NEAREST = 'metadata !"round.tonearest", metadata !"fpexcept.strict"'


def bits_of(number):
    return struct.unpack("I", struct.pack("f", number))[0]


def seeded_rows():
    chance = random.Random(1)
    return [
        [bits_of(chance.choice([chance.choice(FLOATS), chance.uniform(-2, 2)])) for _ in "abc"]
        for _ in range(LANES)
    ]


def as_word(kind, expression):
    return f"%.v = {expression}\n%.r = bitcast {kind} %.v to i32"


def llvm_cases():
    for name in ("cubeid", "cubesc", "cubetc", "cubema", "fmad.ftz.f32"):
        yield as_word("float", f"call float @llvm.amdgcn.{name}(float %x, float %y, float %z)")
    yield as_word("<2 x half>", "call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %x, float %y)")
    for kind in ("i16", "u16"):
        yield as_word("<2 x i16>", f"call <2 x i16> @llvm.amdgcn.cvt.pknorm.{kind}(float %x, float %y)")
        yield "%.s = ashr i32 %a, %id31\n" + as_word(
            "<2 x i16>", f"call <2 x i16> @llvm.amdgcn.cvt.pk.{kind}(i32 %.s, i32 %b)"
        )
    # Whole numbers only: the manual does not say how this one rounds.
    yield """%.w = call float @llvm.rint.f32(float %x)
        %.r = call i32 @llvm.amdgcn.cvt.pk.u8.f32(float %.w, i32 %id, i32 %c)"""
    yield """%.p = alloca i32, addrspace(5)
        call void @llvm.memset.p5.i32(ptr addrspace(5) %.p, i8 7, i32 4, i32 4, i1 false)
        %.r = load i32, ptr addrspace(5) %.p"""
    for name in ("umin", "umax"):
        yield f"%.s = add i32 %a, 77\n%.r = call i32 @llvm.amdgcn.wave.reduce.{name}.i32(i32 %.s, i32 0)"
    own_bit = "%.l = zext i32 %id to i64\n%.s = lshr i64 %.m, %.l\n%.r = trunc i64 %.s to i32"
    for predicate in range(32, 42):
        yield f"%.m = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %a, i32 %b, i32 {predicate})\n{own_bit}"
    for predicate in range(1, 15):
        yield f"""%.d = fsub float %x, %z
            %.m = call i64 @llvm.amdgcn.fcmp.i64.f32(float %.d, float %y, i32 {predicate})\n{own_bit}"""
    for pattern in (0x041F, 0x401F, 0x0078, 0x80B1, 0xC020, 0xC421, 0xE000, 0xE010):
        yield f"%.r = call i32 @llvm.amdgcn.ds.swizzle(i32 %id, i32 {pattern})"
    for name in ("fadd", "fsub", "fmul"):
        yield as_word(
            "float", f"call float @llvm.experimental.constrained.{name}.f32(float %x, float 3.0, {NEAREST})"
        )
    for name in ("amdgcn.fmul.legacy", "minimum.f32", "maximum.f32"):
        yield as_word("float", f"call float @llvm.{name}(float %x, float %y)")
    yield "%.s = ashr i32 %a, %id31\n%.r = call i32 @llvm.amdgcn.sffbh.i32(i32 %.s)"
    yield """%.p = inttoptr i32 %a to ptr addrspace(3)
        %.m = call ptr addrspace(3) @llvm.ptrmask.p3.i32(ptr addrspace(3) %.p, i32 %b)
        %.r = ptrtoint ptr addrspace(3) %.m to i32"""
    for number in ("s0x0", "s0x0001", "s0x7F", "s0x8001", "u0x8001"):
        yield f"%.r = add i32 %a, {number}"


def is_nan(word):
    return word % 2**31 > 0x7F800000


class Intrinsics(CommandTest):
    def write_kernel(self, cases, rows):
        """Each case makes the i32 %.r from a row: %a, %b and %c, which as floats are %x, %y and %z."""
        text = """define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
            %id = call i32 @llvm.amdgcn.workitem.id.x()\n%id31 = and i32 %id, 31\n"""
        for i, (word, number) in enumerate(zip("abc", "xyz", strict=True)):
            text += f"""%at{i} = getelementptr [3 x i32], ptr addrspace(1) %in, i32 %id, i32 {i}
                %{word} = load i32, ptr addrspace(1) %at{i}\n%{number} = bitcast i32 %{word} to float\n"""
        for i, case in enumerate(cases):
            case += f"""\n%.to = getelementptr [{LANES} x i32], ptr addrspace(1) %out, i32 {i}, i32 %id
                store i32 %.r, ptr addrspace(1) %.to\n"""
            text += re.sub(r"%\.", f"%case{i}.", case)
        old_memset = "declare void @llvm.memset.p5.i32(ptr addrspace(5), i8, i32, i32, i1)"
        self.write("k.ll", text + "ret void\n}\n" + old_memset)
        self.write("in", pack("I", [word for row in rows for word in row]))

    def results(self, count, *program):
        launch = ["--global", LANES, "--arg", f"u32[{count * LANES}]", "--arg", "@in", "--save", "0=out"]
        self.succeed("run", *program, *launch)
        words = unpack("I", self.read("out"))
        return [list(words[i * LANES : (i + 1) * LANES]) for i in range(count)]

    def test_against_llvm(self):
        cases = list(llvm_cases())
        self.write_kernel(cases, seeded_rows())
        subprocess.run(
            ["llc-19", *MACHINE, "-filetype=obj", "k.ll", "-o", "k.o"], cwd=self.folder, check=True
        )
        subprocess.run(["ld.lld-19", "-shared", "k.o", "-o", "k.hsaco"], cwd=self.folder, check=True)
        wanted = self.results(len(cases), "k.hsaco")
        for target in ("ref", "gfx900"):
            for case, ours, theirs in zip(
                cases, self.results(len(cases), "k.ll", "-t", target), wanted, strict=True
            ):
                if "bitcast float" in case:
                    ours, theirs = (
                        [None if is_nan(word) else word for word in words] for words in (ours, theirs)
                    )
                with self.subTest(case, target=target):
                    self.assertEqual(ours, theirs)

    def test_against_arithmetic(self):
        def part(name, index):
            pair = f"%.p = call {{float, float}} @llvm.{name}.f32(float %x)\n"
            return pair + as_word("float", f"extractvalue {{float, float}} %.p, {index}")

        cases = [
            (part("modf", 0), lambda x, n: math.modf(x)[0]),
            (part("modf", 1), lambda x, n: math.modf(x)[1]),
            (part("sincos", 0), lambda x, n: math.sin(x)),
            (part("sincos", 1), lambda x, n: math.cos(x)),
            (as_word("float", "call float @llvm.powi.f32.i32(float %x, i32 %b)"), lambda x, n: x**n),
            (as_word("float", "call float @llvm.powi.f32.i16(float %x, i16 -5)"), lambda x, n: x**-5),
            (as_word("float", "call float @llvm.pow.f32(float 1.5, float %x)"), lambda x, n: 1.5**x),
            (as_word("float", "fmul float %x, 0x1p3"), lambda x, n: x * 8),
            (as_word("float", "fadd float %x, -0x1.Cp+1"), lambda x, n: x - 3.5),
        ]
        numbers = [((i - 31.5) / 8, i % 21 - 10) for i in range(LANES)]
        self.write_kernel([code for code, _ in cases], [(bits_of(x), n % 2**32, 0) for x, n in numbers])
        for target in ("ref", "gfx900"):
            for (code, function), words in zip(
                cases, self.results(len(cases), "k.ll", "-t", target), strict=True
            ):
                for found, (x, n) in zip(unpack("f", pack("I", words)), numbers, strict=True):
                    self.assertTrue(
                        math.isclose(found, function(x, n), rel_tol=2e-5), (target, code, x, n, found)
                    )


if __name__ == "__main__":
    unittest.main()
