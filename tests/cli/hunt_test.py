#!/usr/bin/env python3
"""A short hunt on every target, and hunts for the faults of optimisers that are made to have them."""

import json
import os
import re
import signal
import subprocess
import time
import unittest
from pathlib import Path

from command import SEAWALL, CommandTest

SCRIPTS = sorted((Path(__file__).resolve().parents[2] / "examples/hunt").glob("*.amber"))
TARGETS = ["ref", "gfx900", "gfx906", "gfx1030", "gfx1100", "ivb", "hsw", "tgllp"]

# The faulty optimisers below dislike what it lacks: a switch, or the float type that every variant gets.
DOUBLE = """#!amber
SHADER compute double SPIRV-ASM
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 4 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %Words ArrayStride 4
OpMemberDecorate %Data 0 Offset 0
OpDecorate %Data BufferBlock
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%Words = OpTypeRuntimeArray %uint
%Data = OpTypeStruct %Words
%to_data = OpTypePointer Uniform %Data
%to_word = OpTypePointer Uniform %uint
%input = OpTypePointer Input %uint
%signature = OpTypeFunction %void
%zero = OpConstant %uint 0
%thousand = OpConstant %uint 1000
%data = OpVariable %to_data Uniform
%index = OpVariable %input Input
%main = OpFunction %void None %signature
%entry = OpLabel
%i = OpLoad %uint %index
%word = OpAccessChain %to_word %data %zero %i
%old = OpLoad %uint %word
%twice = OpIAdd %uint %old %old
%new = OpIAdd %uint %twice %thousand
OpStore %word %new
OpReturn
OpFunctionEnd
END
BUFFER data DATA_TYPE uint32 SIZE 4 SERIES_FROM 1 INC_BY 1
PIPELINE compute pipeline
  ATTACH double
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
"""
EXPECTATION = "EXPECT data IDX 0 EQ 1002\n"
MISCOMPILE = (
    f'"{SEAWALL}" dis {{in}} | sed "s/%uint 1000/%uint 999/" | "{SEAWALL}" as --target-env {{env}} -o {{out}}'
)


def faulty(action, trigger):
    return f'--optimiser=if "{SEAWALL}" dis {{in}} | grep -q {trigger}; then {action}; else cp {{in}} {{out}}; fi'


class Hunt(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("double.amber", DOUBLE + EXPECTATION)

    def hunt(self, *words, status=0):
        done = self.start("hunt", *words)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout.decode()

    def findings(self):
        return sorted(path.parent for path in self.folder.glob("findings/*/*/about.txt"))

    def journal(self, folder="findings"):
        return sorted(self.read(f"{folder}/journal-v1").splitlines())

    def test_every_target_agrees_with_itself(self):
        targets = [word for target in TARGETS for word in ("-t", target)]
        said = self.succeed("hunt", *SCRIPTS, *targets, "--variants=6", "--verify", "--timeout=100")
        self.assertEqual(said, b"30 variants in 240 runs, 0 findings\n")

    def test_the_optimiser_keeps_the_meaning(self):
        said = self.succeed("hunt", *SCRIPTS, "--opt=-O", "--variants=20", "--timeout=100")
        self.assertEqual(said, b"100 variants in 100 runs, 0 findings\n")

    def test_a_driver_agrees(self):
        said = self.succeed(
            "hunt", "double.amber", "--device=vulkan:llvmpipe", "--variants=4", "--jobs=1", "--timeout=100"
        )
        self.assertEqual(said, b"4 variants in 4 runs, 0 findings\n")

    def test_a_wrong_result_is_shrunk_to_a_script_that_shows_it(self):
        (self.folder / "data").mkdir()
        self.write("data/numbers.txt", "1 2 3 4")
        script = DOUBLE.replace("SERIES_FROM 1 INC_BY 1", "FILE TEXT data/numbers.txt")
        self.write("double.amber", script + EXPECTATION)
        self.hunt(
            "double.amber",
            faulty(MISCOMPILE, "OpSwitch"),
            "--variants=12",
            "--length=12",
            "--jobs=1",
            status=1,
        )
        found = next(path for path in self.findings() if path.parent.name == "ref-wrong-wrapInSwitch")
        log = json.loads((found / "variant.transformations_json").read_text())
        self.assertEqual(len(log["transformations"]), 1)
        words = (found / "about.txt").read_text().splitlines()[-1].split()
        done = subprocess.run([SEAWALL, *words[1:]], cwd=found, capture_output=True, text=True)
        self.assertRegex(done.stderr, "1001.*1002")
        self.succeed("test", found / "variant.amber", "-t", "ref")
        self.succeed(
            "fuzz",
            found / "original.spv",
            f"--replay={found}/variant.transformations_json",
            "-o",
            "again.spv",
        )
        self.assertEqual(self.read("again.spv"), (found / "variant.spv").read_bytes())

    def test_each_kind_of_failure_is_survived_and_named(self):
        self.write("double.amber", DOUBLE)
        for action, group, message in [
            (MISCOMPILE, "ref-wrong", "`data` has 0x000003e9 at byte 0, and 0x000003ea"),
            ("kill -SEGV $$", "ref-crash", "Segmentation"),
            ("echo no 17 >&2; exit 3", "ref-error-the-optimiser-exited-with-no/", "3: no 17"),
            ("head -c 40 {in} > {out}", "ref-invalid", ""),
        ]:
            said = self.hunt(
                "double.amber",
                faulty(action, "OpTypeFloat"),
                "--variants=1",
                "--length=4",
                "--jobs=1",
                status=1,
            )
            self.assertRegex(said, f"findings/{group}.*{message}")

    def test_a_finding_names_a_script_that_is_there(self):
        optimiser = faulty("echo nonsense > {out}", "OpTypeFloat")
        self.hunt("double.amber", optimiser, "--variants=1", "--length=4", "--jobs=1", status=1)
        (found,) = self.findings()
        self.assertIn("seawall test variant.amber", (found / "about.txt").read_text())
        self.assertEqual((found / "optimised.spv").read_bytes(), b"nonsense\n")

    def test_a_change_to_a_named_file_is_new_work(self):
        self.write("double.amber", DOUBLE.replace("SERIES_FROM 1 INC_BY 1", "FILE TEXT numbers.txt"))
        for numbers, done in ("1 2 3 4", 2), ("1 2 3 4", 0), ("1 2 3 5", 2):
            self.write("numbers.txt", numbers)
            self.assertRegex(self.hunt("double.amber", "-t", "ref", "--variants=2"), f"^{done} variants")

    def test_a_cut_journal_costs_one_variant_once(self):
        hunt = ["double.amber", "-t", "ref", "--variants=2"]
        self.hunt(*hunt)
        self.write("findings/journal-v1", self.read("findings/journal-v1")[:-2])
        for done in 1, 0:
            self.assertRegex(self.hunt(*hunt), f"^{done} variants")

    def test_what_the_parent_hands_down_is_harmless(self):
        def leave_a_child():
            if os.fork() == 0:
                os._exit(3)

        for folder, prepare in (
            ("a", leave_a_child),
            ("b", lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)),
        ):
            words = [SEAWALL, "hunt", "double.amber", "-t", "ref", "--variants=2", "-o", folder]
            done = subprocess.run(words, cwd=self.folder, capture_output=True, preexec_fn=prepare, timeout=30)
            self.assertEqual((done.returncode, done.stdout), (0, b"2 variants in 2 runs, 0 findings\n"))

    def test_a_signal_to_the_first_process_stops_a_hung_optimiser(self):
        optimiser = "--optimiser=echo $$ > pid; mv pid asleep; exec sleep 60 # {in}"
        words = [SEAWALL, "hunt", "double.amber", optimiser, "--timeout=0", "--jobs=1"]
        with subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE) as process:
            while process.poll() is None and "asleep" not in self.names():
                time.sleep(0.01)
            process.terminate()
            process.communicate(timeout=30)
        self.assertEqual(process.returncode, 143)
        self.assertRaises(ProcessLookupError, os.kill, int(self.read("asleep")), 0)

    def test_shards_and_reruns_do_each_variant_once(self):
        hunt = ["double.amber", "-t", "ref", "--variants=9"]
        self.hunt(*hunt, "-o", "whole")
        for shard in "1/3", "2/3":
            self.assertRegex(self.hunt(*hunt, f"--shard={shard}"), "^3 variants")
        self.assertRegex(self.hunt(*hunt), "^3 variants.*; 6 variants were done before")
        self.assertEqual(self.journal(), self.journal("whole"))
        self.assertRegex(self.hunt(*hunt, "-O0"), "^9 variants")

    def test_an_interrupt_loses_nothing(self):
        words = [SEAWALL, "hunt", "double.amber", "-t", "ref", "--variants=1000000"]
        with subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE) as process:
            while process.poll() is None and not (
                (self.folder / "findings/journal-v1").exists() and self.journal()
            ):
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=30)[0].decode()
        self.assertEqual(process.returncode, 130)
        self.assertEqual(int(re.match(r"(\d+) variants.*stopped early", said)[1]), len(self.journal()))

    def test_a_hang_is_cut_short(self):
        """Unfuzzed, so that it costs only one timeout."""
        loop = "OpBranch %a\n%a = OpLabel\nOpStore %word %new\nOpLoopMerge %b %a None\nOpBranch %a\n%b = OpLabel\n"
        self.write("endless.amber", DOUBLE.replace("OpReturn", loop + "OpReturn"))
        done = self.start(
            "hunt",
            "endless.amber",
            "-t",
            "ref",
            "--variants=1",
            "--jobs=1",
            "--timeout=1",
            "--max-instructions=4000000000",
        )
        self.assertRegex(done.stderr.decode(), "endless.amber: warning: skipped on ref.*--timeout")
        self.assertEqual(
            (done.returncode, done.stdout), (1, b"0 variants in 0 runs, 0 findings; 1 scripts were skipped\n")
        )

    def test_mistakes_are_refused(self):
        self.refuse(2, "no script", "hunt")
        self.refuse(2, "no target `z80`", "hunt", "double.amber", "-t", "z80")
        self.refuse(2, "I/N", "hunt", "double.amber", "--shard=3/2")
        self.refuse(1, "absent.amber: error: cannot read", "hunt", "absent.amber")
        self.write("double.amber", DOUBLE + EXPECTATION.replace("1002", "7"))
        self.hunt("double.amber", "-t", "ref", status=1)


if __name__ == "__main__":
    unittest.main()
