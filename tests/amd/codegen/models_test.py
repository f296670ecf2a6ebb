"""The meaning that the proofs give each machine instruction is what the emulator computes."""

import random
import sys
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[3]))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "emu"))

from reference import FORMATS
from tools.rules import amd, ir, model, smt
from tools.rules.model import Mode, Use

from cases import DX10_CLAMP, IEEE, KEEP_DENORMALS, Case, join, pieces, sample
from device import assemble, pack, run
from opcodes_test import kernel_for

LANES = 64
KINDS = {"w": "u32", "l": "u64", "s": "f32", "b": "u32"}
WITH_CARRY = "v_and_b32 {{c}}, 1, {{c}}\nv_cmp_eq_u32 vcc, 1, {{c}}\n{} {{d}}, vcc, {{a}}, {{b}}, vcc"
SPELLINGS = {
    "v_mad_u64_u32": "v_mad_u64_u32 {d}, vcc, {a}, {b}, {c}",
    "v_mad_i64_i32": "v_mad_i64_i32 {d}, vcc, {a}, {b}, {c}",
    **{name: WITH_CARRY.format(name) for name in ("v_addc_co_u32", "v_subb_co_u32")},
    **{f"shift_byte{n}": f"v_lshlrev_b32_sdwa {{d}}, {{a}}, {{b}} src1_sel:BYTE_{n}" for n in range(4)},
    "v_cvt_f32_f16_high": "v_cvt_f32_f16_sdwa {d}, {a} src0_sel:WORD_1",
}


def cases():
    """`register` is no instruction: it stands for bits that may be anything. GFX9 has no v_xor3_b32."""
    for name, operation in amd.AmdSelection.operations.items():
        letters = operation.shape.replace(":", "")
        operands = ", ".join(f"{{{letter}}}" for letter in "dabc"[: len(letters)])
        if name.startswith("clamped_"):
            mnemonic = "fma" if name == "clamped_fma" else name.removeprefix("clamped_f")
            for kind in FORMATS:
                yield f"v_{mnemonic}_{kind} {operands} clamp", [kind] * len(letters), operation.meaning
        elif name not in ("register", "v_xor3_b32"):
            yield (
                SPELLINGS.get(name, f"{name} {operands}"),
                [KINDS[one] for one in letters],
                operation.meaning,
            )


def operand(kind, chance):
    """A signalling NaN may win where a quiet one loses, and the IR allows either."""
    if kind not in FORMATS:
        small = join([chance.randrange(15) for _ in range(4)], 8)
        return chance.choice(
            [sample(kind, chance), small, chance.getrandbits(24), -chance.getrandbits(23) % 2**32]
        )
    bits = sample(kind, chance)
    return bits | 1 << {"f16": 9, "f32": 22, "f64": 51}[kind] if FORMATS[kind].is_nan(bits) else bits


@mock.patch.object(
    model, "some_nan", lambda width: smt.number(-1, width)
)  # any will do, and this one evaluates
class Models(unittest.TestCase):
    def check(self, flushes):
        chosen = [case for case in cases() if not flushes or case[1][0] in FORMATS]
        mode = IEEE | DX10_CLAMP | (0 if flushes else KEEP_DENORMALS)
        program = assemble(
            [
                kernel_for(Case(text, " ".join(kinds), print, mode=mode), text[0] == "s")
                for text, kinds, _ in chosen
            ]
        )
        for number, (text, kinds, meaning) in enumerate(chosen):
            chance = random.Random(text)
            result, *types = (ir.TYPES[kind.replace("u", "i")] for kind in kinds)
            rows = [[operand(kind, chance) for kind in kinds[1:]] for _ in range(LANES)]
            data = pack([word for row in rows for word in pieces(join(row, 64), 32, 8)])
            done = run(program, f"k{number}", data, grid=LANES, group=1 if text[0] == "s" else LANES)
            self.assertEqual(done.status, 0, done.message)
            use, words = Use(result, types, mode=Mode(flushes, flushes)), done.words
            terms = [
                meaning(use, *(smt.number(bits, t.bits) for bits, t in zip(row, types, strict=True)))
                for row in rows
            ]
            for lane, wanted in enumerate(smt.evaluate(terms)):
                found = join(words[8 * lane : 8 * lane + 2], 32) % (1 << result.bits)
                is_some_nan = kinds[0] in FORMATS and all(map(FORMATS[kinds[0]].is_nan, (found, wanted)))
                self.assertTrue(
                    found == wanted or is_some_nan,
                    f"{text} of {list(map(hex, rows[lane]))} gave {found:#x}, not {wanted}",
                )

    def test_with_denormals(self):
        self.check(flushes=False)

    def test_with_denormals_flushed(self):
        self.check(flushes=True)


if __name__ == "__main__":
    unittest.main()
