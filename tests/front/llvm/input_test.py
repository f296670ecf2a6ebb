"""The LLVM IR reader on bad input: each error with its place, and cut or mutated copies of valid files."""

import os
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

TOOL = Path(os.environ["SEAWALL_BUILD"]) / "tests/front_llvm_read_tool"
HERE = Path(__file__).parent
SAMPLE = (HERE / "sample.ll").read_bytes()


def read(texts):
    with tempfile.TemporaryDirectory() as folder:
        names = [str(i) for i in range(len(texts))]
        for name, text in zip(names, texts, strict=True):
            Path(folder, name).write_bytes(text)
        out = subprocess.run(
            [TOOL, *names], cwd=folder, stdout=subprocess.PIPE, check=True, timeout=300
        ).stdout
    lines = re.findall(r"^\d+ ((?:read|refused|invalid|broken).*)", out.decode("latin-1"), re.M)
    assert len(lines) == len(texts)
    return lines


def kernel(body):
    return "define amdgpu_kernel void @k(ptr %p, i32 %n, i1 %c) {\n" + body + "\nret void\n}\n"


# A caret marks the place that the message must have.
INVALID = [
    (kernel("%a = add i32 ^%b, 1"), "never defined"),
    (kernel("^%n = add i32 1, 1"), "defined twice"),
    (kernel("%a = add i64 ^%n, 1"), "defined as i32, but here it is i64"),
    (kernel("%a = ^fadd i32 %n, 1"), "expected floats"),
    (kernel("%a = add i32 %n, ^1.5"), "a value of type i32"),
    (kernel("%a = fadd float ^0x3FB999999999999A, 1.0"), "cannot hold exactly"),
    (kernel("%a = ^zext i32 %n to i8"), "cannot lead from i32 to i8"),
    (kernel("%a = ^frob i32 %n"), "expected an instruction"),
    (kernel("%a = add i32 ^%a, 1"), "dominate"),
    (
        kernel("br i1 %c, label %x, label %y\nx: %a = add i32 %n, 0\nbr label %y\ny: store i32 ^%a, ptr %p"),
        "dominate",
    ),
    (kernel("br i1 %c, label %x, label %y\nx: br label %y\ny: %a = ^phi i32 [1, %x]"), "no value for '%0'"),
    (kernel("br label %x\nx: %a = phi i32 [1, %0], [^2, %x]"), "does not branch"),
    (kernel("br label %x\nx: %a = phi i32 [1, %0], [^2, %0]"), "two different values"),
    (kernel("br label %x\nx: fence release\n%a = ^phi i32 [1, %0]"), "must come before"),
    (kernel("e: br label ^%e"), "first block"),
    (kernel("br label ^%nowhere"), "never defined"),
    (kernel("fence release\n^x:"), "ends the block"),
    (kernel("switch i32 %n, label %x [i32 1, label %x ^i32 1, label %x]\nx:"), "already"),
    (kernel("^%a = store i32 1, ptr %p"), "no result"),
    (kernel("store i32 1, ptr %p, align ^3"), "power of two"),
    (kernel("store i32 1, ptr %p, !tbaa ^!3"), "never defined"),
    (kernel("call void ^@f()"), "neither defined nor declared"),
    (kernel("%a = ^call float @llvm.sqrt.f32(i32 1)"), "argument 1 of llvm.sqrt"),
    (kernel("^call void @llvm.masked.store(<1 x i8> undef, ptr %p, i32 1, i1 %c)"), "an i1 for each"),
    (kernel("%a = fadd float ^0x1.8, 1.0"), "a value of type float"),
    (kernel("^ret i32 1"), "result is void"),
    (kernel("%a = ^getelementptr {i8}, ptr %p, i32 0, i32 1"), "constant below 1"),
    ("%t = type {%t}\n" + kernel("%a = ^alloca %t"), "has a size"),
    ("@g = global i8 0\n^@g = global i8 0", "defined twice"),
    ("@g = global [2 x i8] [i8 0^]", "too few members"),
    ("^@a = alias i8, ptr @a", "leads back"),
    ("@g = external global ^%t", "never defined"),
    ("define void @f() ^{\nret void", "cut short"),
    ('source_filename = ^"x', "closing quote"),
    ("; a \0 comment\r^int", "expected LLVM IR"),
    ("^int main() {}", "expected LLVM IR"),
    ("^\x7fELF", "stray byte"),
]
REFUSED = [
    ("^BC\xc0\xde", "llvm-dis"),
    ('^target triple = "x86_64-pc-linux-gnu"', "x86_64"),
    (kernel('^call void asm "s_nop 0", ""()'), "inline assembly"),
    (kernel("%a = ^call float @llvm.amdgcn.rcp.legacy(float 1.0)"), "llvm.amdgcn.rcp.legacy"),
    (
        kernel("%a = ^call i32 @llvm.amdgcn.mov.dpp(i32 %n, i32 369, i32 15, i32 15, i1 0)"),
        "DPP control 0x171",
    ),
    (kernel("%a = ^call <2 x half> @llvm.amdgcn.flat.atomic.fadd(ptr %p, <2 x half> undef)"), "on vectors"),
    (
        kernel('%a = ^call half @llvm.experimental.constrained.sqrt(half 2.0, metadata !"round.upward")'),
        "round.upward",
    ),
    (kernel("%a = ^zext i32 %n to i129"), "i129"),
    (kernel("^store i8 0, ptr addrspace(7) null"), "addrspace(7)"),
    (kernel("^store [99999999999 x i8] zeroinitializer, ptr %p"), "more than 2048"),
    (kernel("%a = ^alloca [4294967296 x i8]"), "2 GiB"),
    ("@a = global ptr @b\n^@b = global fp128 0xL0\n" + kernel("store ptr @a, ptr %p"), "fp128"),
    ("@g = external global " + "{" * 101 + "^" + "{" * 50000, "nested"),
]


class Input(unittest.TestCase):
    def test_messages(self):
        for status, cases in (("invalid", INVALID), ("refused", REFUSED)):
            for (text, words), got in zip(
                cases, read([text.replace("^", "").encode("latin-1") for text, _ in cases]), strict=True
            ):
                before = text[: text.index("^")].split("\n")
                with self.subTest(text[:200]):
                    self.assertIn(f"{status} {len(before)}:{len(before[-1]) + 1} ", got)
                    self.assertIn(words, got)

    def test_tolerated(self):
        unneeded = b'define void @f() {\ncall void asm "", ""()\nret void\n}\ndefine amdgpu_ps void @s() {\nret void\n}'
        texts = [SAMPLE, SAMPLE.replace(b"\n", b"\r\n"), SAMPLE + unneeded, b""]
        texts.append(
            kernel("").replace("}", "uselistorder i32 %n, { 1, 0 }\n}").encode()
            + b"declare void @f()\nuselistorder ptr @f, { 1, 0 }\nuselistorder_bb @k, %0, { 1, 0 }"
        )
        self.assertEqual(read(texts), ["read"] * len(texts))

    def test_every_truncation(self):
        for size, got in enumerate(read([SAMPLE[:size] for size in range(len(SAMPLE) - 1)])):
            self.assertRegex(
                got, r"^invalid [1-9]" if size > SAMPLE.index(b"define amdgpu") else r"^(read|invalid [1-9])"
            )

    def test_mutations(self):
        """What is read has passed the verifier."""
        chance = random.Random(int(os.environ.get("SEED", "1")))
        sources = [SAMPLE] * 20 + [
            path.read_bytes() for path in sorted((HERE / "../../programs").glob("*.ll"))
        ]
        pieces = [re.findall(rb"[\w.%@!#-]+|\s+|.", re.sub(rb";.*", b"", text)) for text in sources]
        texts = []
        for _ in range(6000):
            tokens = list(chance.choice(pieces))
            at = chance.choice([i for i in chance.sample(range(len(tokens)), 20) if tokens[i].strip()] or [0])
            alike = [token for token in tokens if token[:1] == tokens[at][:1]]
            odd = [
                b"",
                b"0",
                b"-1",
                b"4294967296",
                b"i1",
                b"i65",
                b"{}",
                b"<1 x i1>",
                b"poison",
                b"void",
                b"bfloat",
                b"\0",
            ]
            old, new = tokens[at], chance.choice(chance.choice([alike, alike, tokens, odd]))
            tokens[at] = new
            texts.append(
                b"".join(
                    [new if token == old else token for token in tokens] if chance.random() < 0.25 else tokens
                )
            )
        for text, got in zip(texts, read(texts), strict=True):
            self.assertRegex(got, r"^(read|(invalid|refused) [1-9])", text.decode("latin-1"))


if __name__ == "__main__":
    unittest.main()
