"""Runs the instruction tests that tinygrad's authors checked on an RDNA3 GPU. TINYGRAD names a checkout."""

import importlib
import os
import sys
import unittest
from typing import Any

from device import FOLDER, Machine, assemble, run

SKIPPED = 77
if not os.environ.get("TINYGRAD"):
    print("skipped: set TINYGRAD to the path of a tinygrad checkout")
    sys.exit(SKIPPED)
sys.path.insert(0, os.environ["TINYGRAD"])
helpers = importlib.import_module("test.amd.hw.helpers")

FILES = (
    "dpp",
    "ds",
    "flat",
    "global",
    "scratch",
    "smem",
    "sop",
    "vop1",
    "vop2",
    "vop3",
    "vop3p",
    "vopc",
    "vopd",
)
DISAGREEMENTS = {
    # These use an opcode of RDNA3.5.
    "test_s_fmamk_f32",
    "test_s_fmamk_f32_negative",
    # These break the manual's rule on register banks.
    "test_vopd_dot2acc_f32_f16_basic",
    "test_vopd_dot2acc_f32_f16_zero_accum",
    "test_vopd_fmaak_f32",
    "test_vopd_fmamk_f32",
    # Hardware scales this quotient down and back up, and the emulator scales both operands alike.
    "test_div_scale_f32_tiny_numer_exp_le_23",
}
MARK = b"the code goes here.."
ROOM = f'.ascii "{MARK.decode()}"; .fill 4096, 4, 0'
SETTINGS = {"group_segment_fixed_size": 65536, "private_segment_fixed_size": 65536, "float_denorm_mode_32": 0}
# Their code wants the arguments' address in s[0:1], which is where GFX11's prologue leaves it.
IMAGE = assemble([ROOM], Machine("gfx1100", 32), next_free_vgpr=256, **SETTINGS).read_bytes()


def run_program(instructions: list[Any], n_lanes: int = 1) -> Any:
    before, after = helpers.get_prologue_epilogue(n_lanes)
    code, at, program = (
        helpers.assemble(before + instructions + after),
        IMAGE.index(MARK),
        FOLDER / "theirs.hsaco",
    )
    program.write_bytes(IMAGE[:at] + code + IMAGE[at + len(code) :])
    done = run(program, "k0", bytes(32768), grid=n_lanes, group=n_lanes)
    assert done.status == 0, done.message
    return helpers.parse_output(done.data, n_lanes)


class HardwareTests(unittest.TestCase):
    def test_only_the_known_ones_disagree(self) -> None:
        helpers.run_program_emu = run_program
        result = unittest.TestResult()
        unittest.defaultTestLoader.loadTestsFromNames([f"test.amd.hw.test_{name}" for name in FILES]).run(
            result
        )
        failed = {test.id().split(".")[-1]: trace for test, trace in result.errors + result.failures}
        print(f"{result.testsRun - len(failed)} of {result.testsRun} pass")
        self.assertEqual({name: failed[name] for name in failed.keys() - DISAGREEMENTS}, {})
        self.assertGreater(result.testsRun, 700)


if __name__ == "__main__":
    unittest.main()
