"""The estimate of cycles, against figures that follow from docs/timing.md."""

import json
import unittest

from device import FOLDER, GFX900, RDNA2, RDNA3, RDNA3_WIDE, SEAWALL, Machine, assemble, run, tool

LOAD, LOAD_OTHER = "global_load_dword v2, v1, s[8:9];", "global_load_dword v3, v1, s[8:9];"
ADD = "v_add_f32 v4, v4, v4;"
ONE_WAVE_EACH = {"next_free_vgpr": 256, "group_segment_fixed_size": 65536}


def estimates(bodies: list[str], machine: Machine, *options: str, **settings: int) -> list[dict[str, int]]:
    """Of a hundred workgroups of one wave."""
    program, found = assemble(bodies, machine, **settings), []
    asked = ["--estimate", "--stats", str(FOLDER / "stats"), *options]
    for number in range(len(bodies)):
        done = run(program, f"k{number}", bytes(256), *asked, grid=100 * machine.lanes, group=machine.lanes)
        assert done.status == 0, done.message
        found.append(json.loads((FOLDER / "stats").read_text())["estimated"])
    return found


class Timing(unittest.TestCase):
    def check_alone(self, machine: Machine, cases: list[tuple[str, int]]) -> None:
        """What each body adds to a wave that has its SIMD to itself."""
        start = "s_nop 7; s_nop 7;"
        empty, *found = estimates([start, *(start + body for body, _ in cases)], machine, **ONE_WAVE_EACH)
        self.assertEqual(empty["occupancy"], 1)
        for (body, cycles), estimate in zip(cases, found, strict=True):
            with self.subTest(body[:120], machine=machine):
                added = (estimate["cycles"] - empty["cycles"]) / 100 * 4
                self.assertAlmostEqual(added, cycles, delta=4)  # each workgroup's share is rounded

    def test_a_wave_waits_only_for_what_it_asks(self) -> None:
        both = "s_waitcnt vmcnt(0);"
        for machine, slot in (GFX900, 4), (RDNA3, 1):
            load = 320 + slot
            cases = [(LOAD + both + LOAD_OTHER + both, 2 * load), (LOAD + LOAD_OTHER + both, load + slot)]
            cases += [(LOAD + "s_nop 7;" * 4 + LOAD_OTHER + "s_waitcnt vmcnt(1)", load)]
            cases += [("s_load_dword s20, s[8:9], 0; s_waitcnt lgkmcnt(0);" * 10, 200)]
            cases += [("s_branch 1; s_nop 0;" * 10, 320)]
            self.check_alone(machine, cases)
        store = "global_store_dword v1, v1, s[8:9];"
        self.check_alone(RDNA2, [(store + both, 2), (store + "s_waitcnt_vscnt null, 0", 322)])

    def test_dependent_instructions_stall_on_rdna(self) -> None:
        apart = "".join(f"v_add_f32 v{4 + i}, v{4 + i}, v{4 + i};" for i in range(5))
        self.check_alone(RDNA2, [(ADD * 100, 500), (apart * 20, 100)])

    def test_many_waves_approach_the_busiest_unit(self) -> None:
        product, double = "v_mul_lo_u32 v4, v5, v6;", "v_add_f64 v[4:5], v[6:7], v[6:7];"
        for machine, costs in (GFX900, [4, 16, 64]), (RDNA3, [1, 4, 32]), (RDNA3_WIDE, [2, 8, 64]):
            found = estimates([body * 400 for body in (ADD, product, double)], machine)
            for cost, estimate in zip(costs, found, strict=True):
                self.assertEqual(estimate["occupancy"], 10 if machine == GFX900 else 16)
                self.assertAlmostEqual(estimate["cycles"] / (100 * 400 * cost / 4), 1.1, delta=0.1)

    def test_occupancy_hides_latency_on_any_number_of_threads(self) -> None:
        body = [(LOAD + "s_waitcnt 0;") * 4]
        (many,), (few,) = (estimates(body, GFX900, next_free_vgpr=count) for count in (64, 128))
        self.assertEqual((many["occupancy"], few["occupancy"]), (4, 2))
        self.assertAlmostEqual(few["cycles"] / many["cycles"], 2, delta=0.1)
        for threads in "1", "3":
            self.assertEqual(estimates(body, GFX900, "--threads", threads, next_free_vgpr=64), [many])

    def test_a_barrier_holds_the_faster_wave(self) -> None:
        first_only = (
            f"v_readfirstlane_b32 s20, v0; s_cmp_eq_u32 s20, 0; s_cbranch_scc0 3; {LOAD} s_waitcnt 0;"
        )
        program, cycles = assemble([first_only, first_only + "s_barrier"], **ONE_WAVE_EACH), []
        for kernel in "k0", "k1":
            run(
                program,
                kernel,
                bytes(1024),
                "--estimate",
                "--stats",
                str(FOLDER / "stats"),
                grid=128,
                group=128,
            )
            cycles.append(json.loads((FOLDER / "stats").read_text())["estimated"]["cycles"])
        self.assertAlmostEqual(cycles[1] - cycles[0], 300 / 4, delta=10)

    def test_it_is_refused_where_it_cannot_be_given(self) -> None:
        source = FOLDER / "k.ll"
        source.write_text(
            'target triple = "amdgcn-amd-amdhsa"\ndefine amdgpu_kernel void @k() {\nret void\n}\n'
        )
        launch = [SEAWALL, "run", source, "--global", "1", "--estimate"]
        with self.assertRaisesRegex(AssertionError, "only the AMD emulator"):
            tool(*launch, "-t", "ref", "--stats", FOLDER / "stats")
        with self.assertRaisesRegex(AssertionError, "name a file for them"):
            tool(*launch, "-t", "gfx900")


if __name__ == "__main__":
    unittest.main()
