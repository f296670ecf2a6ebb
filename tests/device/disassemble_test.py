"""`seawall dis` on code objects says what llvm-objdump and iga64 say."""

import random
import re
import subprocess
import unittest
from pathlib import Path

from command import SEAWALL, CommandTest

ROOT = Path(__file__).resolve().parents[2]
SOURCE = """
typedef unsigned uint;
typedef unsigned long ulong;
__attribute__((noinline)) static float decay(float x, int n) { while (n-- > 0) x = x * 0.75f + 1; return x; }
kernel void first(global float *out, int n) { out[__builtin_amdgcn_workitem_id_x()] = decay(out[n], n); }
kernel void second(global ulong *out, local ulong *shared) {
    uint id = __builtin_amdgcn_workitem_id_x();
    if (id % 3) shared[id] = out[id] / (id + 1);
    __builtin_amdgcn_s_barrier();
    out[id] = shared[id ^ 1];
}
"""


def plainly(line):
    """LLVM has other spellings of numbers, and names for some. The bytes after each line stay as they are."""
    text, mark, code = line.partition("//")
    if not mark:
        return line
    modulus = 1 << (16 if re.search(r"branch|_[iub]16", text) else 32)
    text = re.sub(r"(?<= )-?(0x[0-9a-f]+|\d+)\b", lambda match: str(int(match[0], 0) % modulus), text)
    text = re.sub(r"(s_load.*)null", r"\g<1>0", text)
    text = re.sub(r"hwreg\(.*\)|(?<=s_sendmsg).*", "", text)
    return "".join((text + mark + code).split())


def rows(listing):
    """Its headings and instructions."""
    return [plainly(line) for line in listing.splitlines() if re.match(r"\t\w|\w{16} <", line)]


def without_padding(lines):
    kept = []
    for line in reversed(lines):
        ends_function = not kept or kept[-1].endswith(">:")
        if not (ends_function and line.startswith(("s_nop0//", "s_code_end"))):
            kept.append(line)
    return kept[::-1]


class DisassembleTest(CommandTest):
    def tool(self, *words):
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=True).stdout

    def compare(self, name, *options):
        theirs = without_padding(rows(self.tool("llvm-objdump-19", "-d", *options, name)))
        self.assertGreater(len(theirs), 20)
        self.assertEqual(rows(self.succeed("dis", name).decode()), theirs)

    def test_our_objects(self):
        for program, target, lanes in [
            ("recursion", "gfx900", 64),
            ("division", "gfx1030", 32),
            ("atomics", "gfx1100", 32),
            ("switch", "gfx1100", 64),
        ]:
            with self.subTest(program):
                self.succeed(
                    "compile",
                    ROOT / f"tests/programs/{program}.ll",
                    "-t",
                    target,
                    "--subgroup-size",
                    lanes,
                    "-o",
                    "k",
                )
                self.compare("k", f"--mattr=+wavefrontsize{lanes}")

    def test_clang_s_objects_linked_or_not(self):
        for flags in ["-mcpu=gfx906"], ["-mcpu=gfx1100"], ["-mcpu=gfx1030", "-O0", "-c"]:
            with self.subTest(flags):
                self.compare(self.clang("k", SOURCE, *flags))

    def test_a_stripped_object_still_has_its_kernels(self):
        self.succeed("compile", ROOT / "examples/saxpy.ll", "-t", "gfx900", "-o", "k")
        self.tool("llvm-strip-19", "k", "-o", "stripped")
        self.assertEqual(self.succeed("dis", "stripped"), self.succeed("dis", "k"))

    def test_zebins_assemble_to_the_same_code(self):
        self.write(
            "k.cl",
            "kernel void k(global int *p) { for (int i = get_global_id(0); p[i] > 0; i += 3) p[i] /= i; }",
        )
        self.tool(
            "ocloc",
            "compile",
            "-q",
            "-file",
            "k.cl",
            "-device",
            "tgllp",
            "--format",
            "zebin",
            "-output",
            "theirs",
            "-output_no_suffix",
        )
        self.succeed("compile", "k.cl", "-t", "hsw", "-o", "ours")
        for name, platform in ("theirs", "-p=12p1"), ("ours", "-p=7p5"):
            with self.subTest(name):
                self.succeed("dis", name, "-o", "k.asm")
                self.tool("iga64", "-a", platform, "k.asm", "-o", "assembled")
                self.tool("llvm-objcopy-19", "--dump-section=.text.k=direct", name, "copy")
                listings = [self.tool("iga64", "-d", platform, code) for code in ("direct", "assembled")]
                direct, assembled = (
                    re.sub(r"//.*|illegal|,?Compacted|[{}]|\bL\d+:?", "", text).split() for text in listings
                )
                self.assertGreater(len(direct), 100)
                self.assertEqual(assembled, direct)

    def test_what_is_no_instruction_is_shown_as_data(self):
        code = self.succeed("compile", ROOT / "examples/saxpy.ll", "-t", "gfx900", "-o", "-")
        listing = self.succeed("dis", stdin=code.replace(bytes.fromhex("000081bf"), b"\xff" * 4)).decode()
        self.assertRegex(listing, r"global_store(.*\n)+\t\.long 0xffffffff +// \w+: FFFFFFFF\n$")

    def test_other_files_are_refused(self):
        self.refuse(1, "not a GPU code object", "dis", SEAWALL)
        self.refuse(77, "gfx90a", "dis", self.clang("k", SOURCE, "-mcpu=gfx90a", "-c"))
        done = subprocess.run(
            [Path(SEAWALL).with_name("spirv-dis"), "k"], cwd=self.folder, capture_output=True, check=False
        )
        self.assertEqual((done.returncode, done.stdout), (252, b""))

    def test_damage_gives_a_listing_or_a_message(self):
        chance = random.Random(1)
        for target in "gfx1100", "tgllp":
            whole = self.succeed("compile", ROOT / "examples/collatz.ll", "-t", target, "-o", "-")
            for _ in range(20):
                damaged = bytearray(whole)
                for _ in range(12):
                    damaged[chance.randrange(4, len(whole))] = chance.randrange(256)
                done = self.start("dis", stdin=bytes(damaged))
                self.assertIn(
                    (done.returncode, bool(done.stdout), bool(done.stderr)),
                    [(0, True, False), (1, False, True), (77, False, True)],
                )


if __name__ == "__main__":
    unittest.main()
