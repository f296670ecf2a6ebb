"""The instruction table against llvm-mc: our text assembles to our bytes, and its opcodes are ours."""

import os
import re
import struct
import subprocess
import unittest
from collections.abc import Iterator
from pathlib import Path

TOOL = str(Path(os.environ["SEAWALL_BUILD"]) / "tests" / "amd_isa_forms_tool")
MC = ["llvm-mc-19", "-triple=amdgcn", "-mcpu=gfx900", "-show-encoding"]
ENCODED = re.compile(r"\t(.*?)\s*; encoding: \[(.*)\]")
# For graphics and debuggers.
LEFT_OUT = re.compile(r"interp|atc_probe|ordered|screen_partition|ds_gws|store_lds")
# llvm-mc has no spelling for 1 / (2 pi) in a 16-bit integer slot of an SDWA instruction.
UNSPEAKABLE = re.compile(r"_[uib]16_sdwa .*0\.15915494")


def run(command: list[str], lines: list[str]) -> subprocess.CompletedProcess[str]:
    text = "".join(line + "\n" for line in lines)
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def encodings(output: str) -> list[tuple[str, str]]:
    return [(text, re.sub("0x|,", "", data)) for text, data in ENCODED.findall(output)]


def assemble(lines: list[str]) -> list[str | None]:
    result = run(MC, lines)
    refused = {int(n) - 1 for n in re.findall(r"<stdin>:(\d+):\d+: error", result.stderr)}
    accepted = iter(encodings(result.stdout))
    return [None if i in refused else next(accepted)[1] for i in range(len(lines))]


def every_opcode_number() -> Iterator[tuple[int, ...]]:
    """Each value of each opcode field, with enough choices of operands that one suits."""
    for n in range(256):
        for registers in (0x040808, 0x040008, 0x040000, 0x000808, 0x000008, 0):
            yield (0x80000000 | n % 128 << 23 | registers, 0)[: 1 + (n % 128 == 116)]
            yield (0xBE800000 | n << 8 | registers & 0xFF00FF,)
            yield (0xBF000000 | n << 16 | registers & 0xFFFF,)
        for first in (0x20404, 0x20004, 0x400, 0):
            yield (0xC0000000 | n << 18 | first, 0)
        for first in (n % 62 << 25 | 0x81908, 0x7E080108 | n << 9, 0x7E000000 | n << 9):
            yield (first,)
            yield (first, 0x12345)
        yield (0x7C001908 | n << 17,)
        for second in (0x04100C08, 0x04000C08, 0x100C08, 0xC08, 0x04000008, 8, 0x04000000, 0xC00, 0):
            yield (0xD8000000 | n << 17, second)
    for n in range(128):
        for segment in range(3):
            yield (0xDC000000 | n << 18 | segment << 14, 0x04000C08 | (0x7F0000 if segment else 0))
        yield (0xE0001000 | n << 18, 0x0C020408)
        yield (0xE0000000 | n << 18, 0)
    for n in range(0x1C0, 0x400):
        for second in (264 | 268 << 9 | 272 << 18, 264 | 268 << 9, 264 | 12 << 9, 8 | 133 << 9):
            yield (0xD0000004 | n << 16, second)


def mnemonic(text: str) -> str:
    return re.sub("_(e32|e64|sdwa|dpp)$", "", text.split()[0])


class AgainstLlvm(unittest.TestCase):
    rows: list[list[str]]

    @classmethod
    def setUpClass(cls) -> None:
        cls.rows = [line.split("\t") for line in run([TOOL], []).stdout.splitlines()]

    def forms(self) -> list[list[str]]:
        return [row for row in self.rows if not row[0].startswith(("opcode", "refused"))]

    def test_text_assembles_to_our_bytes(self) -> None:
        forms = [row for row in self.forms() if not UNSPEAKABLE.search(row[1])]
        theirs = assemble([text for _, text in forms])
        wrong = [(*form, data) for form, data in zip(forms, theirs, strict=True) if form[0] != data]
        self.assertEqual(wrong[:10], [])
        self.assertGreater(len(forms), 20000)

    def test_every_opcode_has_a_form(self) -> None:
        opcodes = {text for kind, text in self.rows if kind == "opcode"}
        self.assertEqual(opcodes, {mnemonic(text) for _, text in self.forms()})

    def test_what_we_refuse_llvm_refuses(self) -> None:
        reasons = re.compile("refused .*(constant bus|literal|implies VCC|overlaps)")
        # Every error message is slow, and "off" would be read as a symbol.
        texts = [t for kind, t in self.rows if reasons.match(kind) and not re.search(r"off\b", t)][::3]
        accepted = [text for text, data in zip(texts, assemble(texts), strict=True) if data]
        self.assertEqual(accepted[:10], [])
        self.assertGreater(len(texts), 500)

    def test_llvms_opcodes_decode_to_the_same_names(self) -> None:
        words = [struct.pack(f"<{len(w)}I", *w) for w in set(every_opcode_number())]
        listing = run([*MC, "-disassemble"], [str(list(data)) for data in sorted(words)]).stdout
        found = [row for row in encodings(listing) if not LEFT_OUT.search(row[0])]
        decoded = run([TOOL, "decode"], [data for _, data in found]).stdout.splitlines()
        ours = [line.split("\t") for line in decoded]
        pairs = [(mnemonic(a[0]), mnemonic(b[1])) for a, b in zip(found, ours, strict=True) if b[0] != "0"]
        self.assertEqual([pair for pair in pairs if pair[0] != pair[1]][:10], [])
        self.assertEqual({mnemonic(text) for text, _ in found} - {name for name, _ in pairs}, set())
        self.assertGreater(len({name for name, _ in pairs}), 1000)


if __name__ == "__main__":
    unittest.main()
