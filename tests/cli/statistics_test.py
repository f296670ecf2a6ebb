"""What --stats says of pressure, occupancy, spills, bounds checks and hot code, and the limits for CI."""

import json
import re
import subprocess
import unittest
from pathlib import Path

from command import CommandTest
from samples import LAUNCH, LOOP, TARGETS, holding, kernel, line_of, module

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"
SHARED = "@shared = addrspace(3) global [{} x i32] undef\n"
CHECKED = module(
    SHARED.format(64),
    kernel(
        "k",
        [
            "%low = and i32 %n, 63",
            "%safe = getelementptr i32, ptr addrspace(3) @shared, i32 %low",
            "store i32 %id, ptr addrspace(3) %safe",
            "%wild = getelementptr i32, ptr addrspace(3) @shared, i32 %id",
            "%got = load i32, ptr addrspace(3) %wild",
            "%far = getelementptr i32, ptr addrspace(3) @shared, i32 %n",
            "%old = atomicrmw add ptr addrspace(3) %far, i32 %got monotonic",
            "call void @llvm.memset.p3.i32(ptr addrspace(3) %wild, i8 0, i32 %n, i1 false)",
            "store i32 %old, ptr addrspace(1) %at",
        ],
    ),
    "declare void @llvm.memset.p3.i32(ptr addrspace(3), i8, i32, i1)\n",
)


def sharing(size):
    body = [
        "%to = getelementptr i32, ptr addrspace(3) @shared, i32 %n",
        "store volatile i32 %id, ptr addrspace(3) %to",
    ]
    return module(SHARED.format(size // 4), kernel("k", body, '"amdgpu-flat-work-group-size"="1,256"'))


class StatisticsTest(CommandTest):
    def compile(self, text, *options):
        self.succeed(
            "compile", self.write("k.ll", text), "-t", "gfx900", *options, "-o", "k", "--stats", "k.json"
        )
        return json.loads(self.read("k.json"))["kernels"][0]

    def test_pressure_is_the_values_that_are_held(self):
        text = module(holding(30))
        for target in TARGETS:
            with self.subTest(target):
                found = self.compile(text, "-t", target)
                pressure = found["vector_pressure"]
                self.assertIn(pressure["peak"], (31, 32, 33))  # with the address
                self.assertLessEqual(pressure["peak"], found["vector_registers"])
                self.assertIn(pressure["place"]["input_line"] - line_of(text, "%v29 = "), (0, 1))
                self.assertEqual((found["spills"], found["reloads"]), ([], 0))

    def test_an_array_that_is_kept_in_registers_adds_to_the_pressure(self):
        text = (PROGRAMS / "resident_words.ll").read_text()
        found = self.compile(text, "-t", "gfx1030")
        self.assertEqual(found["private_bytes"], 0)
        self.assertIn(found["vector_registers"] - found["vector_pressure"]["peak"], range(8))

    def test_spills_are_the_stores_to_scratch_and_name_their_values(self):
        text = module(holding(30))
        found = self.compile(text, "--max-vgprs", 20)
        listing = subprocess.check_output(["llvm-objdump-19", "-d", self.folder / "k"], text=True)
        stores = [int(address, 16) for address in re.findall(r"scratch_store.*// (\w+):", listing)]
        self.assertGreaterEqual(len(stores), 31 - 20)
        self.assertEqual([spill["address"] for spill in found["spills"]], stores)
        self.assertEqual(found["reloads"], listing.count("scratch_load"))
        self.assertGreater(found["vector_pressure"]["peak"], 30)
        for each in found, self.compile(text, "--max-vgprs", 20, "-t", "tgllp"):
            lines = [text.splitlines()[spill["place"]["input_line"] - 1] for spill in each["spills"]]
            self.assertGreaterEqual(sum("load volatile" in line for line in lines), 31 - 20)

    def test_what_limits_occupancy(self):
        """Vega has 256 VGPRs for each SIMD, given out in fours, and 64 KiB for four SIMDs."""
        self.assertEqual(
            self.compile(LOOP.replace("%trips) {", '%trips) "amdgpu-flat-work-group-size"="1,64" {'))[
                "occupancy_limited_by"
            ],
            "hardware",
        )
        found = self.compile(module(holding(60)))
        self.assertEqual((found["occupancy"], found["occupancy_limited_by"]), (4, "vector_registers"))
        self.assertEqual(found["occupancy_limits"]["vector_registers"]["for_more"], 48)
        found = self.compile(sharing(20000))
        self.assertEqual((found["occupancy"], found["occupancy_limited_by"]), (3, "workgroup_bytes"))
        self.assertEqual(
            found["occupancy_limits"]["workgroup_bytes"], {"waves": 3, "used": 20000, "for_more": 16384}
        )
        found = self.compile(LOOP)  # two workgroups of 16 waves fit, and a third does not
        self.assertEqual((found["occupancy"], found["occupancy_limited_by"]), (8, "workgroup_size"))

    def test_the_checks_that_remain_have_their_places(self):
        wanted = [("load", "%got ="), ("atomic", "%old ="), ("copy", "call void")]
        wanted = sorted((access, "workgroup", line_of(CHECKED, piece)) for access, piece in wanted)
        for options in [], ["-O0"], ["-t", "tgllp"]:
            checks = self.compile(CHECKED, "--robust", *options)["bounds_checks"]
            found = sorted(
                (check["access"], check["memory"], check["place"]["input_line"]) for check in checks
            )
            self.assertEqual(found, wanted)
        self.assertEqual(self.compile(CHECKED)["bounds_checks"], [])

    def test_hot_instructions_are_the_loop_s(self):
        self.write("k.ll", LOOP)
        for target, waves in zip(TARGETS, (1, 2, 2, 4, 4), strict=True):
            with self.subTest(target):
                self.succeed("run", "k.ll", "-t", target, *LAUNCH, "--skip-pass=unroll", "--stats", "k.json")
                hot = json.loads(self.read("k.json"))["hot_instructions"]
                counts = [one["executions"] for one in hot]
                self.assertEqual((counts[0], counts), (100 * waves, sorted(counts, reverse=True)))
                (xor,) = [one for one in hot if "xor" in one["text"] and one["executions"] == counts[0]]
                self.assertEqual(
                    (xor["active_lanes"], xor["place"]), (6400, {"input_line": line_of(LOOP, "xor")})
                )

    def test_an_object_s_hot_instructions_are_summed_over_threads(self):
        self.compile(LOOP)
        self.succeed("run", "k", *LAUNCH, "--global", 640, "--threads", 3, "--stats", "k.json")
        found = json.loads(self.read("k.json"))
        listing = subprocess.check_output(["llvm-objdump-19", "-d", self.folder / "k"], text=True)
        self.assertEqual(
            sum(one["executions"] for one in found["hot_instructions"]), found["executed"]["instructions"]
        )
        for one in found["hot_instructions"]:
            self.assertRegex(listing, rf"\t{one['text'].split()[0]} .*// 0*{one['address']:X}:")
        (store,) = [one for one in found["hot_instructions"] if "store" in one["text"]]
        self.assertEqual((store["executions"], store["active_lanes"]), (10, 80))

    def test_each_limit_holds_at_its_figure_and_fails_beyond(self):
        found = self.compile(CHECKED, "--robust")
        plain = self.read("k")
        for option, figure, step in [
            ("--min-occupancy", found["occupancy"], 1),
            ("--max-static-instructions", found["instructions"], -1),
            ("--max-local-bytes", found["workgroup_bytes"], -1),
            ("--max-bounds-checks", 3, -1),
        ]:
            with self.subTest(option):
                words = ["k.ll", "-t", "gfx900", "--robust", "--no-scratch", "--no-spills", option]
                self.assertEqual(self.succeed("compile", *words, figure, "-o", "-"), plain)
                for command in "compile", "report":
                    message = rf"^k.ll: error: kernel k has {figure} .*{option} \w+ (for )?{figure + step}\b"
                    self.refuse(
                        1, message, command, *words, figure + step, "-o", "out", "--stats", "out.json"
                    )

    def test_every_broken_limit_is_named(self):
        self.write("k.ll", module(holding(2, "small"), holding(30, "large\\1B")))
        for target in "gfx1100", "hsw":
            words = [
                "compile",
                "k.ll",
                "-t",
                target,
                "--max-vgprs",
                20,
                "--no-scratch",
                "--no-spills",
                "-o",
                "out",
            ]
            message = self.refuse(
                1, r"large\? has \d+ bytes of scratch.*--no-scratch allows none\n.*--no-spills", *words
            )
            self.assertNotIn("small", message)
        self.refuse(2, "--emit-ir makes none", *words, "--emit-ir")

    def test_a_register_limit_is_met_or_fails(self):
        self.write("k.ll", module(holding(30)))
        for target in TARGETS:
            words = ["compile", "k.ll", "-t", target, "-o", "out"]
            message = self.refuse(
                1, "kernel k needs .* vector registers .* the limit is 4", *words, "--max-vgprs", 4
            )
            self.assertLessEqual(int(re.search(r"needs (\d+)", message)[1]), 12)
        self.assertLessEqual(self.compile(module(holding(30)), "--max-vgprs", 12)["vector_registers"], 12)

    def test_the_limit_on_scalar_registers_counts_the_named_ones(self):
        text = (PROGRAMS / "spill_scalars.ll").read_text()
        for target, fewest in ("gfx900", 30), ("gfx1030", 26), ("tgllp", 22):
            self.assertLessEqual(
                self.compile(text, "-t", target, "--max-sgprs", fewest)["scalar_registers"], fewest
            )
        self.refuse(
            1,
            "scalar registers .* the limit is 8",
            "compile",
            "k.ll",
            "-t",
            "gfx900",
            "--max-sgprs",
            8,
            "-o",
            "out",
        )


if __name__ == "__main__":
    unittest.main()
