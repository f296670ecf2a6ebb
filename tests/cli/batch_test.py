"""`seawall compile` with several inputs."""

import json
import os
import signal
import subprocess
import unittest

from command import SEAWALL, CommandTest

KERNEL = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k{0}(ptr addrspace(1) %out) {{
  store i32 {0}, ptr addrspace(1) %out
  ret void
}}
"""
UNSUPPORTED = KERNEL.format(0).replace("ret void", 'call void asm "s_nop 0", ""()\n  ret void')
COMPILE = ("compile", "-t", "gfx900")


class BatchTest(CommandTest):
    def setUp(self):
        super().setUp()
        for folder in ("in", "out"):
            (self.folder / folder).mkdir()
        self.inputs = [self.write(f"in/{number}.ll", KERNEL.format(number)) for number in range(7)]

    def outputs(self):
        return sorted(path.name for path in (self.folder / "out").iterdir())

    def test_each_output_is_that_of_the_input_alone(self):
        for suffix, flags, jobs in [
            (".o", [], ["-j3"]),
            (".s", ["-S"], ["-j", 1]),
            (".ir", ["--emit-ir"], []),
        ]:
            self.succeed(*COMPILE, *self.inputs, *flags, *jobs, "-o", "out")
            for number, path in enumerate(self.inputs):
                alone = self.succeed(*COMPILE, path, *flags, "-o", "-")
                self.assertEqual(self.read(f"out/{number}.ll{suffix}"), alone)
        self.assertEqual(len(self.outputs()), 3 * len(self.inputs))

    def test_statistics_go_in_a_folder_too(self):
        self.succeed(*COMPILE, *self.inputs, "-o", "out", "--stats", "in")
        for number, path in enumerate(self.inputs):
            self.assertEqual(json.loads(self.read(f"{path}.json"))["kernels"][0]["name"], f"k{number}")

    def test_a_slash_makes_a_batch_of_one(self):
        self.succeed(*COMPILE, self.inputs[0], "-o", "out/")
        self.assertEqual(self.outputs(), ["0.ll.o"])

    def test_a_failure_stops_no_other_input_and_the_first_gives_the_status(self):
        bad = [self.write("invalid.ll", "define"), self.write("unsupported.ll", UNSUPPORTED)]
        alone = [self.start(*COMPILE, path, "-o", "-").stderr for path in bad]
        for order, status in [(bad, 1), (bad[::-1], 77)]:
            done = self.start(*COMPILE, *order, *self.inputs, "-j", 4, "-o", "out")
            self.assertEqual(done.returncode, status)
            self.assertIn(done.stderr, [alone[0] + alone[1], alone[1] + alone[0]])
            self.assertEqual(self.outputs(), [f"{number}.ll.o" for number in range(7)])

    def test_the_status_survives_an_ignored_child_signal(self):
        done = subprocess.run(
            [SEAWALL, *COMPILE, *self.inputs, self.write("unsupported.ll", UNSUPPORTED), "-o", "out"],
            preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
            cwd=self.folder,
            capture_output=True,
            timeout=120,
            check=False,
        )
        self.assertEqual(done.returncode, 77)

    def test_no_output_replaces_an_input_through_a_link(self):
        (self.folder / "out/0.ll.o").symlink_to("../in/1.ll")
        self.refuse(2, "out/0.ll.o.*would be overwritten", *COMPILE, *self.inputs, "-o", "out")
        self.assertEqual(self.read("in/1.ll").decode(), KERNEL.format(1))

    def test_nothing_goes_on_compiling_once_the_command_is_stopped(self):
        os.mkfifo(self.folder / "slow.ll")
        command = [SEAWALL, *COMPILE, "slow.ll", "-o", "out/"]
        with (
            subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as process,
            open(self.folder / "slow.ll", "wb"),  # which waits until the child is reading
        ):
            process.terminate()
            self.assertEqual(process.communicate(timeout=30)[0], b"")  # the child has that pipe too
        self.assertEqual(self.outputs(), [])

    def test_wrong_usage_writes_nothing(self):
        self.write("0.ll", KERNEL.format(0))
        self.write("out/0.ll.o", KERNEL.format(0))
        for words, pattern in [
            ("-o missing", "-o must name a folder.*`missing`"),
            ("-o -", "-o must name a folder"),
            ("-o out --stats 0.ll", "--stats must name a folder"),
            ("0.ll -o out", "two inputs.*one name"),
            ("- -o out", "standard input"),
            ("out/0.ll.o -o out", "out/0.ll.o.*would be overwritten"),
            ("-o out -j0", "-j takes a number"),
            ("-o out -jx", "unknown option"),
        ]:
            with self.subTest(words):
                self.refuse(2, pattern, *COMPILE, *self.inputs, *words.split())
                self.assertEqual(self.outputs(), ["0.ll.o"])
        self.refuse(2, "two inputs", "run", *self.inputs, "--global=1")


if __name__ == "__main__":
    unittest.main()
