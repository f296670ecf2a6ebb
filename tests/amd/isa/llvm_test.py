"""The instruction table against llvm-mc: our text assembles to our bytes, and its opcodes are ours."""

import itertools
import os
import re
import struct
import subprocess
import unittest
from collections.abc import Iterator
from pathlib import Path

TOOL = str(Path(os.environ["SEAWALL_BUILD"]) / "tests" / "amd_isa_forms_tool")
ENCODED = re.compile(r"\t(.*?)\s*; encoding: \[(.*)\]")
# For graphics, ray tracing and debuggers, or never chosen by LLVM.
LEFT_OUT = re.compile(
    r"interp|atc_probe|ordered|screen_partition|ds_gws|store_lds|load_lds|bvh|wait_event|subvector"
    r"|global\w+addtid"
)
# llvm-mc has no spelling for 1 / (2 pi) in some integer slots, nor for the upper half of a register.
UNSPEAKABLE = re.compile(r"(_[uib]16_sdwa|wmma_i32\w+) .*0\.15915494|\d\.h|^v_mov_b16")
# Against the manuals, it lets a literal stand beside DPP, and misses some overlaps. "off" it reads as a symbol.
OVERLOOKED = re.compile(r"mix\w+_dpp|qsad_pk|_[bi]64 .*src_.*src_|off\b")


def run(command: list[str], lines: list[str]) -> subprocess.CompletedProcess[str]:
    text = "".join(line + "\n" for line in lines)
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def encodings(output: str) -> list[tuple[str, str]]:
    return [(text, re.sub("0x|,", "", data)) for text, data in ENCODED.findall(output)]


def every_opcode_number(generation: int) -> Iterator[tuple[int, ...]]:
    """Each value of each opcode field, with enough choices of operands that one suits."""
    rdna = generation > 9
    for n in range(256):
        for registers in (0x040808, 0x040008, 0x040000, 0x7C0000, 0x000808, 0x000008, 0):
            yield (0x80000000 | n % 128 << 23 | registers,)
            yield (0xBE800000 | n << 8 | registers & 0xFF00FF,)
            yield (0xBF000000 | n << 16 | registers & 0xFFFF,)
        yield (0xB0000000 | n % 29 << 23, 0)
        for first in (0x20404, 0x20004, 0x400, 0):
            yield (0xF4000000 | n << 18 | first & 0xFFFF, 0) if rdna else (0xC0000000 | n << 18 | first, 0)
        for first in (n % 62 << 25 | 0x81908, 0x7E080108 | n << 9, 0x7E000000 | n << 9):
            yield (first,)
            yield (first, 0x12345)
        yield (0x7C001908 | n << 17,)
        for second in (0x04100C08, 0x04000C08, 0x100C08, 0xC08, 0x04000008, 8, 0x04000000, 0xC00, 0):
            yield (0xD8000000 | n << 17 + rdna, second)
    off = {9: 0x7F0000, 10: 0x7D0000, 11: 0x7C0000}[generation]
    segment_at, glc_at = (16, 14) if generation == 11 else (14, 16)
    for n in range(128):
        for segment, glc in itertools.product(range(3), range(2)):
            first = 0xDC000000 | n << 18 | segment << segment_at | glc << glc_at
            yield (first, 0x04000C08 | (off if segment or rdna else 0))
        for number in {n, n + 128 * rdna}:
            yield (0xE0004000 | number << 18, 0x0C020400)
            yield (0xE0000000 | number << 18, 0)
        for second in (264 | 272 << 9 | 280 << 18, 264 | 268 << 9):
            yield ((0xCC004040 if rdna else 0xD3804040) | n << 16, second | 3 << 27)
    for n in range(0x140, 0x400) if rdna else range(0x1C0, 0x380):
        for sources in (
            (264, 268, 272),
            (264, 268, 0),
            (264, 12, 0),
            (8, 133, 0),
            (264, 12, 14),
            (264, 268, 14),
        ):
            yield (0xD0000004 | rdna << 26 | n << 16, sources[0] | sources[1] << 9 | sources[2] << 18)


def mnemonic(text: str) -> str:
    return re.sub("(_(e32|e64|sdwa|dpp))+$", "", text.split()[0])


class Gfx900(unittest.TestCase):
    target, generation, wave_size = "gfx900", 9, 64
    every = 1  # of the forms, where another class covers most of them
    rows: list[list[str]]

    @classmethod
    def setUpClass(cls) -> None:
        cls.rows = [line.split("\t") for line in cls.ours([]).splitlines()]

    @classmethod
    def ours(cls, lines: list[str], *options: str) -> str:
        return run([TOOL, cls.target, str(cls.wave_size), *options], lines).stdout

    def llvm(self, lines: list[str], *options: str) -> subprocess.CompletedProcess[str]:
        processor = [f"-mcpu={self.target}", f"-mattr=+wavefrontsize{self.wave_size}"]
        return run(["llvm-mc-19", "-triple=amdgcn", *processor, "-show-encoding", *options], lines)

    def assemble(self, lines: list[str]) -> list[str | None]:
        result = self.llvm(lines)
        refused = {int(n) - 1 for n in re.findall(r"<stdin>:(\d+):\d+: error", result.stderr)}
        accepted = iter(encodings(result.stdout))
        return [None if i in refused else next(accepted)[1] for i in range(len(lines))]

    def forms(self) -> list[list[str]]:
        return [row for row in self.rows if not row[0].startswith(("opcode", "refused"))]

    def test_text_assembles_to_our_bytes(self) -> None:
        forms = [row for row in self.forms() if not UNSPEAKABLE.search(row[1])][:: self.every]
        theirs = self.assemble([text for _, text in forms])
        wrong = [(*form, data) for form, data in zip(forms, theirs, strict=True) if form[0] != data]
        self.assertEqual(wrong[:10], [])
        self.assertGreater(len(forms) * self.every, 15000)

    def test_every_opcode_has_a_form(self) -> None:
        opcodes = {text for kind, text in self.rows if kind == "opcode"}
        self.assertEqual(opcodes, {mnemonic(text) for _, text in self.forms() if "::" not in text})

    def test_what_we_refuse_llvm_refuses(self) -> None:
        reasons = re.compile("refused .*(constant bus|literal|implies VCC|overlaps|above v127|same bank)")
        texts = [text for kind, text in self.rows if reasons.match(kind) and not OVERLOOKED.search(text)]
        self.assertGreater(len(texts), 500)
        texts = texts[:: self.every * len(texts) // 400]  # every error message is slow
        accepted = [text for text, data in zip(texts, self.assemble(texts), strict=True) if data]
        self.assertEqual(accepted[:10], [])

    def test_llvms_opcodes_decode_to_the_same_names(self) -> None:
        words = [struct.pack(f"<{len(w)}I", *w) for w in set(every_opcode_number(self.generation))]
        listing = self.llvm([str(list(data)) for data in sorted(words)], "-disassemble").stdout
        found = [row for row in encodings(listing) if row[0] != "v_illegal"]
        ours = [line.split("\t") for line in self.ours([data for _, data in found], "decode").splitlines()]
        rows = [(mnemonic(a[0]), *b) for a, b in zip(found, ours, strict=True)]
        left_out = {name for name, _, _ in rows if LEFT_OUT.search(name)}
        self.assertEqual({outcome for name, outcome, _ in rows if name in left_out}, {"left out"})
        pairs = [(name, mnemonic(text)) for name, outcome, text in rows if outcome == "known"]
        self.assertEqual([pair for pair in pairs if pair[0] != pair[1]][:10], [])
        self.assertEqual({name for name, _, _ in rows} - {name for name, _ in pairs}, left_out)
        self.assertGreater(len({name for name, _ in pairs}), 950)


class Gfx906(Gfx900):
    target, every = "gfx906", 4


class Gfx1030(Gfx900):
    target, generation, wave_size = "gfx1030", 10, 32


class Gfx1100(Gfx900):
    target, generation, wave_size = "gfx1100", 11, 32


class Gfx1100Wave64(Gfx1100):
    wave_size, every = 64, 4
    test_llvms_opcodes_decode_to_the_same_names = None  # the wave size changes no name


if __name__ == "__main__":
    unittest.main()
