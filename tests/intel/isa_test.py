"""The encoder, the decoder and the printer agree with iga64, and the checker knows each restriction.

With INTEL_VECTORS naming Mesa's src/intel/tools/tests, those vectors are checked too.
"""

import os
import random
import re
import unittest
from pathlib import Path

from iga import Form, assemble, disassemble, forms

# Where each index of a compact instruction starts, and its bits.
INDICES = {
    ("hsw", "add"): (64, [(8, 5), (13, 5), (18, 5), (30, 5), (35, 5)]),
    ("hsw", "mov"): (1, [(13, 5)]),
    ("tgllp", "add"): (64, [(24, 5), (30, 5), (35, 5), (48, 4), (52, 4)]),
    ("tgllp", "mov"): (97, [(30, 5)]),
    ("tgllp", "mad"): (91, [(24, 5), (30, 5), (35, 5)]),
}
# The opcode, the marks or the condition, and the top bit of each register's number.
BLANKED = {
    ("hsw", "add"): 0x808080000F0000FF,
    ("hsw", "mov"): 0x808080000F0000FF,
    ("tgllp", "add"): 0x800080000080FFFF,
    ("tgllp", "mov"): 0x800080000080FFFF,
    ("tgllp", "mad"): 0x808080000080FFFF,
}
ALIGN16_CONTROLS = [2, 4, 6, 7, 9, 10, 12, 14, 16, 17, 18, 19]

ATOMICS = [
    "-",
    "AND",
    "[^X]OR",
    "XOR",
    "store",
    "increment",
    "r.decrement",
    "add",
    "32.integer.subtract",
    "commuted",
    "[^n]signed-integer.max",
    "[^n]signed-integer.min",
    "unsigned-integer.max",
    "unsigned-integer.min",
    "integer.compare",
    "pre-decrement",
    "-",
    "float.atomic.max",
    "float.atomic.min",
    "fp-compare",
]

ALL, GEN7 = "ivb hsw tgllp", "ivb hsw"
ILLEGAL = [
    (ALL, "mov (16) r2.0<1>:d r4.0<8;4,2>:d", "more than two registers"),
    (ALL, "mov (8) r2.0<1>:d r4.4<8;8,1>:d", "a row crosses"),
    (ALL, "mov (4) r2.0<1>:d r4.0<8;8,1>:d", "width exceeds"),
    ("tgllp", "mov (8) r2.0<1>:d r4.0<4;8,1>:d", "a single row"),
    (ALL, "mov (8) r2.0<1>:d r4.0<1;1,1>:d", "a width of 1"),
    (ALL, "mov (8) r2.0<1>:d r4.0<0;4,0>:d", "a scalar has"),
    (ALL, "mov (16) r127.0<1>:d r4.0<8;8,1>:d", "past r127"),
    (ALL, "mov (8) r2.0<1>:w r4.0<8;8,1>:d", "narrowing"),
    (ALL, "mov (8) r2.1<2>:w r4.0<8;8,1>:d", "narrowing"),
    (ALL, "add (8) r2.0<1>:b r4.0<8;8,1>:b 1:w", "packed bytes"),
    (ALL, "add (8) r2.0<1>:f r4.0<8;8,1>:f r5.0<8;8,1>:d", "mix floats with integers"),
    (ALL, "and (8) r2.0<1>:f r4.0<8;8,1>:f r5.0<8;8,1>:f", "does not take the type"),
    (ALL, "mov (8) r2.2<1>:w 0x76543210:v", "aligned to 16 bytes"),
    (ALL, "mul (8) r2.0<1>:d r4.0<8;8,1>:w r5.0<8;8,1>:d", "as the first source"),
    (ALL, "mul (8) (sat)r2.0<1>:d r4.0<8;8,1>:d r5.0<8;8,1>:w", "neither saturates"),
    (ALL, "addc (16) r2.0<1>:ud r4.0<8;8,1>:ud r6.0<8;8,1>:ud", "holds 8 dwords"),
    (ALL, "math.iqot (16) r2.0<1>:d r4.0<8;8,1>:d r6.0<8;8,1>:d", "too many channels"),
    (ALL, "sel (8) r2.0<1>:d r4.0<8;8,1>:d r5.0<8;8,1>:d", "either a predicate or a condition"),
    (GEN7, "mov (16) r2.0<1>:d r4.0<16;16,1>:ub", "needs sources in two"),
    (GEN7, "mov (8) r2.2<1>:d r4.0<0;1,0>:d", "split evenly"),
    (GEN7, "mov (8) r2.0<2>:d r4.0<0;1,0>:d", "mask of the wrong channels"),
    (GEN7, "mov (16) acc0.0<1>:d r4.0<8;8,1>:d", "no acc1"),
    (GEN7, "cmp (8) (eq)f0.0 null<1>:d r4.0<8;8,1>:d 0:d", "Switch"),
    (GEN7, "send (8) null:ud r100 0x27 0x02000010 {EOT}", "r112 to r127"),
    ("ivb", "cmp (16) (eq)f0.0 r2.0<1>:d r4.0<8;8,1>:d 0:d", "at most 8 channels"),
    ("ivb", "mad (16) r2.0<1>:f r4.0<2;1>:f r6.0<2;1>:f r8.0<1>:f", "write one register"),
    ("ivb", "mach (8|M8) r2.0<1>:d r4.0<8;8,1>:d r6.0<8;8,1>:d", "second quarter"),
    ("tgllp", "mul (8) r2.0<1>:d r4.0<8;8,1>:d r5.0<8;8,1>:d", "only by a word"),
    ("tgllp", "add (8) r2.0<1>:w r4.0<8;8,1>:w r5.0<8;8,1>:b", "may have bytes"),
    ("tgllp", "mov (8) r2.0<1>:hf r4.0<8;8,1>:w", "aligned dword"),
    ("tgllp", "mov (8) r2.0<1>:q r4.0<8;8,1>:d", "has the type"),
    ("tgllp", "(f0.1) mov (16|M16) r2.0<1>:d r4.0<8;8,1>:d", "past the flag"),
    ("tgllp", "send.dc1 (16) null r4 r5 0x80 0x04025E00 {$0}", "overlap"),
]

VECTORS = os.environ.get("INTEL_VECTORS", "")
OUR_OPERAND = r"(-?)(\(abs\))?r(\d+)\.(\d)<[^>]*>\.?([xyzw]*):(\w+)"


def mesa_operands(text: str) -> list[tuple[str, ...]]:
    """Mesa writes a swizzle of one channel with one letter."""
    found = re.findall(r"(-?)(\(abs\))?g(\d+)\.?(\d?)<[^>]*>\.?([xyzw]*)([A-Z]+)", text)
    return [
        (
            sign,
            absolute,
            number,
            dword or "0",
            swizzle * (4 if index and len(swizzle) == 1 else 1),
            kind.lower(),
        )
        for index, (sign, absolute, number, dword, swizzle, kind) in enumerate(found)
    ]


def message_pattern(
    target: str, kind: int, lanes: int, count: int, atomic: int, writes: int, wide: int
) -> str:
    """What iga64 says of a message, in the order of sw_intel_message_kind."""
    verb, scatters = ("write", "scattering write") if writes else ("read", "gathering read")
    if kind == 6 and target == "hsw" and count == 4:
        count = 8  # iga64 reads the size as later generations do; Mesa and Beignet do not
    patterns = [
        f"untyped surface {verb} with {'xyzw'[:count]}$",
        f"byte {scatters}" + (f" {8 * count}b" if count < 8 else ""),
        f"dword {scatters}",
        f"qword {scatters}",
        ATOMICS[atomic],
        f"oword block {verb} x{count}",
        f"scratch block {verb} x{count}",
        "wr:1h" if writes else "synchronized",
        "signal barrier",
        "end of thread",
    ]
    lengths = f"wr:{lanes // 8 << wide}[+].*" if kind < 5 and not writes and not atomic else ""
    return lengths + ("a64.*" if wide else "") + patterns[kind]


def plain(text: str) -> str:
    return re.sub(r" ?\{\}| //.*", "", re.sub(r"Compacted,?|,Compacted", "", text))


def with_labels(listed: list[Form]) -> list[str]:
    return [f"L{16 * index}:\n{plain(form.text)}" for index, form in enumerate(listed)]


def is_beyond_iga(target: str, text: str) -> bool:
    """Legal forms that iga64 cannot write or read."""
    return target == "hsw" and bool(re.search(r"math.* [-(]\S+:f|(mad|lrp|bfe|bfi2) .*(\([124]\||:df)", text))


class Agreement(unittest.TestCase):
    maxDiff = 3000

    def assert_same(self, ours: list[str], theirs: list[str]) -> None:
        self.assertEqual(len(ours), len(theirs))
        self.assertEqual([pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]][:10], [])

    def test_random_forms(self) -> None:
        for target in ("hsw", "tgllp"):
            listed = forms(target, "random")
            self.assertEqual([form.remark for form in listed if form.remark], [])
            texts = [form.text for form in listed]
            self.assert_same(
                texts, [form.text for form in forms(target, "decode", b"".join(f.code for f in listed))]
            )
            nop = listed[-1]
            listed = [nop if is_beyond_iga(target, form.text) else form for form in listed]
            ours, theirs = b"".join(form.code for form in listed), assemble(target, with_labels(listed))
            self.assert_same(disassemble(target, ours), disassemble(target, theirs))
            self.assert_same(
                [form.text for form in listed], [form.text for form in forms(target, "decode", theirs)]
            )

    def test_every_entry_of_the_compact_tables(self) -> None:
        chance = random.Random(1)
        unseen = {
            (target, name == "mad", at, value)
            for (target, name), (_, fields) in INDICES.items()
            for at, bits in fields
            for value in range(1 << bits)
        }
        for (target, name), (opcode, fields) in INDICES.items():
            words = [chance.getrandbits(64) & ~BLANKED[target, name] | 1 << 29 | opcode for _ in range(1000)]
            code = b"".join(word.to_bytes(8, "little") for word in words)
            expanded = forms(target, "decode", code)
            theirs = disassemble(target, code)
            ours = disassemble(target, b"".join(form.code for form in expanded))
            known = [i for i, form in enumerate(expanded) if not form.remark.startswith("undecoded")]
            self.assert_same([plain(ours[i]) for i in known], [plain(theirs[i]) for i in known])
            for at, bits in fields:
                unseen -= {(target, name == "mad", at, words[i] >> at & (1 << bits) - 1) for i in known}
        self.assertEqual(unseen, {("hsw", False, 8, value) for value in ALIGN16_CONTROLS})

    def test_messages(self) -> None:
        for target in ("hsw", "tgllp"):
            listed = forms(target, "messages")
            self.assertGreater(len(listed), 100)
            for form, line in zip(
                listed, disassemble(target, b"".join(form.code for form in listed)), strict=True
            ):
                reads_back, *description = map(int, form.remark.split())
                self.assertTrue(reads_back, form.text)
                self.assertRegex(line, message_pattern(target, *description))

    def test_ivy_bridge_counts_jumps_in_eights(self) -> None:
        code = assemble("hsw", ["(W) jmpi END", "nop", "END:", "nop"])
        self.assertEqual(
            [forms(t, "decode", code)[0].text for t in ("hsw", "ivb")], ["(W) jmpi L32", "(W) jmpi L144"]
        )

    def test_ivy_bridge_reads_half_of_a_jump(self) -> None:
        code = assemble("hsw", ["nop", "TOP:", "(W) jmpi TOP"])[:28] + bytes.fromhex("feff0000")
        self.assertEqual(forms("ivb", "decode", code)[1].text, "(W) jmpi L16")

    def test_restrictions(self) -> None:
        for target in ("ivb", "hsw", "tgllp"):
            cases = [(text, problem) for targets, text, problem in ILLEGAL if target in targets]
            for (text, problem), form in zip(
                cases, forms(target, "decode", assemble(target, [c[0] for c in cases])), strict=True
            ):
                self.assertIn(problem, form.remark, f"{target}: {text}")

    @unittest.skipUnless(VECTORS, "INTEL_VECTORS is not set")
    def test_vectors(self) -> None:
        for target, folder in (("ivb", "gen7"), ("hsw", "gen7.5")):
            texts, code = [], b""
            for path in sorted((Path(VECTORS) / folder).glob("*.asm")):
                texts += path.read_text().split(";")[:-1]
                code += bytes.fromhex(path.with_suffix(".expected").read_text())
            vectors = list(
                zip(
                    texts,
                    (code[at : at + 16] for at in range(0, len(code), 16)),
                    forms(target, "decode", code),
                    strict=True,
                )
            )
            align1 = [
                (given, form) for text, given, form in vectors if "align1 " in text and "dim(" not in text
            ]
            self.assertEqual([form for _, form in align1 if form.remark.startswith("undecoded")], [])
            theirs = disassemble(target, b"".join(given for given, _ in align1))
            self.assert_same(disassemble(target, b"".join(form.code for _, form in align1)), theirs)
            printed = [
                i
                for i, (_, form) in enumerate(align1)
                if not re.search(r" L\d", form.text) and not is_beyond_iga("hsw", form.text)
            ]
            again = disassemble(target, assemble(target, [align1[i][1].text for i in printed]))
            self.assert_same(again, [theirs[i] for i in printed])
            ternary = [vector for vector in vectors if re.search(r"(mad|lrp|bfe|bfi2)[.(]", vector[0])]
            for text, given, form in ternary:
                self.assertEqual(form.code, given, text)
                self.assertEqual(re.findall(OUR_OPERAND, form.text), mesa_operands(text))
            print(f"{folder}: {len(align1)} Align1 and {len(ternary)} three-source vectors agree")


if __name__ == "__main__":
    unittest.main()
