"""Two ways to judge small assembly kernels: by what each lane ends up with, or by the emulator's complaint."""

import random
import struct
import unittest
from collections.abc import Callable
from typing import Any

from device import GFX900, USE_SCRATCH, Machine, assemble, pack, run

SEED = random.Random(9)
WORDS = [SEED.getrandbits(32) for _ in range(512)]
BYTES = pack(WORDS)
ACTIVE = 0xF7FF_FEFF_BFFF_FFDB
SET_ACTIVE = f"s_mov_b32 exec_lo, {ACTIVE % 2**32}; s_mov_b32 exec_hi, {ACTIVE >> 32}"
OLD = 0x11223344
Case = tuple[str, Callable[..., Any]]


def is_active(lane: int) -> bool:
    return bool(ACTIVE >> lane & 1)


def float_bits(value: float) -> int:
    return int.from_bytes(struct.pack("<f", value), "little")


class Checks(unittest.TestCase):
    def check_lanes(self, cases: list[Case], machine: Machine = GFX900, **settings: int) -> None:
        """A body finds WORDS[lane] in v2, the next 64 words in v3, and so on to v5. It leaves its result in v6."""
        before = "".join(f"global_load_dword v{2 + i}, v1, s[8:9] offset:{256 * i};" for i in range(4))
        before += f"v_mov_b32 v6, {OLD}; s_waitcnt 0; {USE_SCRATCH}"
        after = "s_waitcnt 0; s_mov_b64 exec, -1; global_store_dword v1, v6, s[8:9]"
        program, lanes = (
            assemble([f"{before} {body}; {after}" for body, _ in cases], machine, **settings),
            machine.lanes,
        )
        for number, (body, expected) in enumerate(cases):
            with self.subTest(body, machine=machine):
                done = run(program, f"k{number}", BYTES, "--dynamic-local", "1024", grid=lanes, group=lanes)
                self.assertEqual(done.status, 0, done.message)
                self.assertEqual(done.words[:lanes], [expected(lane) % 2**32 for lane in range(lanes)])

    def check_complaints(
        self, cases: list[tuple[str, str | None]], machine: Machine = GFX900, status: int = 1, **settings: int
    ) -> None:
        """Each body must run cleanly, or else draw its complaint."""
        program = assemble([body for body, _ in cases], machine, **settings)
        for number, (body, complaint) in enumerate(cases):
            with self.subTest(body, machine=machine):
                done = run(
                    program, f"k{number}", bytes(1024), "--max-instructions", "100000", grid=128, group=128
                )
                self.assertEqual(done.status, status if complaint else 0, done.message)
                self.assertRegex(done.message, f"(?s){complaint}" if complaint else "^$")

    def check_faults(self, faults: list[tuple[str, str, str, str]], machine: Machine = GFX900) -> None:
        """Each is code with a gap, what makes it right, what makes it wrong, and the complaint."""
        self.check_complaints(
            [
                (body.replace("@", filling), expected)
                for body, right, wrong, complaint in faults
                for filling, expected in ((right, None), (wrong, complaint))
            ],
            machine,
        )
