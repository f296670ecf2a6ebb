"""Every ALU opcode, assembled by llvm-mc and run on seeded operands, against exact arithmetic in Python."""

import random
import unittest
from dataclasses import replace

from later_cases import gfx906_cases, rdna2_cases, rdna3_cases, rdna_scalar_cases
from reference import DOWNWARD, FORMATS, NEAREST, TOWARD_ZERO, UPWARD
from scalar_cases import scalar_cases
from vector_cases import (
    compare_cases,
    float_cases,
    integer_cases,
    modifier_cases,
    packed_cases,
    rounded_cases,
    saturating_cases,
    with_clamp,
)

from cases import IEEE, Case, decode, join, pieces, sample, width
from device import GFX900, GFX906, LANES, RDNA2, RDNA3, RDNA3_WIDE, Machine, assemble, pack, run


def kernel_for(case: Case, scalar: bool) -> str:
    """A lane has 32 bytes: three sources, and its result over the first with its flag over the second."""
    kinds = case.types.split()
    file, first = ("s", 20) if scalar else ("v", 2)
    starts = dict(zip("dabc", (first + 6, first, first + 2, first + 4), strict=True))
    names = {
        letter: f"{file}[{starts[letter]}:{starts[letter] + (width(kind) == 64)}]"
        for letter, kind in zip("dabc", kinds, strict=False)
    }
    flag, last = first + 2 * (kinds.index("u1") - 1 if "u1" in kinds else 0), first + 2 * (len(kinds) - 2)
    instruction = case.text.format(**names)
    mode = case.mode | case.rounding * 5
    if scalar:
        return (
            "s_lshl_b32 s12, s10, 5; s_load_dwordx8 s[20:27], s[8:9], s12; s_waitcnt lgkmcnt(0);"
            f"s_mov_b64 s[26:27], s[{last}:{last + 1}]; s_cmp_lg_u32 s{flag}, 0; {instruction}; s_mov_b64 exec, 1;"
            "v_mov_b32 v1, s12; v_mov_b32 v8, s26; v_mov_b32 v9, s27; v_mov_b32 v10, scc;"
            "global_store_dwordx3 v1, v[8:10], s[8:9]"
        )
    return (
        f"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 24), {mode}; v_lshlrev_b32 v1, 5, v0;"
        "global_load_dwordx4 v[2:5], v1, s[8:9]; global_load_dwordx2 v[6:7], v1, s[8:9] offset:16; s_waitcnt 0;"
        f"v_cmp_ne_u32 vcc, 0, v{flag}; v_mov_b32 v8, v{last}; v_mov_b32 v9, v{last + 1}; {instruction};"
        "v_cndmask_b32 v10, 0, 1, vcc; global_store_dwordx3 v1, v[8:10], s[8:9]"
    )


class Opcodes(unittest.TestCase):
    def check_lane(self, case: Case, sources: list[int], result: int, flag: int) -> None:
        kind, *source_kinds = case.types.split()
        wanted = case.formula(
            *(decode(k, s, case.flushes) for k, s in zip(source_kinds, sources, strict=True))
        )
        result %= 1 << width(kind)
        place = f"{case.text} of {[hex(s) for s in sources]} gave {result:#x}, rounding {case.rounding}"
        if isinstance(wanted, tuple):
            wanted, wanted_flag = wanted
            self.assertEqual(flag, wanted_flag, place)
        if wanted is None:
            return
        if kind not in FORMATS:
            self.assertEqual(result, wanted % (1 << width(kind)), place)
        elif wanted != wanted:
            self.assertTrue(FORMATS[kind].is_nan(result), place)
        else:
            bits = FORMATS[kind].round(wanted, case.rounding)
            bits = FORMATS[kind].flush(bits) if case.flushes else bits
            self.assertLessEqual(abs(result - bits), case.ulps, f"{place}, not {bits:#x}")

    def check(
        self, cases: list[Case], scalar: bool = False, lanes: int = 2 * len(LANES), machine: Machine = GFX900
    ) -> None:
        program = assemble([kernel_for(case, scalar) for case in cases], machine)
        for number, case in enumerate(cases):
            with self.subTest(case.text[:60]):
                chance, kinds = random.Random(case.text + str(case.rounding)), case.types.split()[1:]
                rows = [[sample(kind, chance) for kind in kinds] for _ in range(lanes)]
                for row in rows[::8] if len(kinds) > 1 and kinds[0] == kinds[1] else []:
                    row[1] = row[0]
                data = pack([word for row in rows for word in pieces(join(row, 64), 32, 8)])
                done = run(
                    program, f"k{number}", data, "--threads", "1", grid=lanes, group=1 if scalar else lanes
                )
                self.assertEqual(done.status, 0, done.message)
                words = done.words
                for lane, row in enumerate(rows):
                    self.check_lane(case, row, join(words[8 * lane : 8 * lane + 2], 32), words[8 * lane + 2])

    def test_scalar(self) -> None:
        self.check(list(scalar_cases()), scalar=True, lanes=64)

    def test_integers(self) -> None:
        self.check([*integer_cases(), *saturating_cases(), *map(with_clamp, saturating_cases())])

    def test_rounding_modes(self) -> None:
        modes = (NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO)
        self.check([replace(case, rounding=r) for r in modes for case in rounded_cases(r)])

    def test_flushed_denormals(self) -> None:
        self.check([replace(case, flushes=True, mode=IEEE) for case in rounded_cases(NEAREST)])

    def test_floats(self) -> None:
        self.check(list(float_cases()))

    def test_comparisons(self) -> None:
        self.check(list(compare_cases()))

    def test_modifiers(self) -> None:
        self.check([*modifier_cases(), *packed_cases()])

    def test_later_generations(self) -> None:
        self.check(list(gfx906_cases()), lanes=64, machine=GFX906)
        self.check(list(rdna2_cases()), lanes=64, machine=RDNA2)
        self.check(list(rdna3_cases()), lanes=64, machine=RDNA3)
        self.check(list(rdna3_cases(wide=True))[::5], lanes=64, machine=RDNA3_WIDE)
        self.check(list(rdna_scalar_cases()), scalar=True, lanes=16, machine=RDNA3)


if __name__ == "__main__":
    unittest.main()
