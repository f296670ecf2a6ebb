"""GLSL, OpenCL C and HIP files as the command's input."""

import math
import os
import re
import shlex
import subprocess
import unittest
from pathlib import Path
from unittest import mock

from command import SEAWALL, CommandTest

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCES = {
    "k.comp": '#version 450\n#extension GL_GOOGLE_include_directive : require\n#include "n.h"\n'
    "layout(binding = 0) buffer B { int r; };\nvoid main() { r = N + M; }\n",
    "k.cl": '\n\n#include "n.h"\n\nkernel void k(global int *r) { *r = N + M; }\n',
    "k.hip": '\n\n#include "n.h"\n\n__global__ void k(int *r) { *r = N + M + threadIdx.x; }\n',
}
LAUNCH = ("--global=1", "--arg=i32[1]", "--print=0")


class SourceTest(CommandTest):
    def setUp(self):
        super().setUp()
        for folder in ("my headers", "temporary"):
            (self.folder / folder).mkdir()
        self.write("my headers/n.h", "#define N 40\n")
        self.enterContext(mock.patch.dict(os.environ, TMPDIR=str(self.folder / "temporary")))
        self.addCleanup(lambda: self.assertEqual(list((self.folder / "temporary").iterdir()), []))

    def test_examples_print_what_they_say(self):
        for name in ("blur.comp", "gemm.cl", "norm.hip"):
            text = (EXAMPLES / name).read_text()
            command, output = re.search(r"// +seawall (.*)\n// +(.*\n)", text).groups()
            self.write(name, text)
            self.assertEqual(self.succeed(*shlex.split(command)).decode(), output)

    def test_macros_and_folders_are_passed_on(self):
        for name, text in SOURCES.items():
            self.assertEqual(
                self.succeed("run", self.write(name, text), "-DM=2", "-I", "my headers", *LAUNCH), b"42\n"
            )
            piped = ("run", "-", "-x", name[2:], "-D", "M=3", "-Imy headers", *LAUNCH)
            self.assertEqual(self.succeed(*piped, stdin=text.encode()), b"43\n")

    def test_a_name_is_never_taken_for_an_option(self):
        for name, text in SOURCES.items():
            for mark in "-@":
                words = (
                    "-DM=2",
                    "-Imy headers",
                    *LAUNCH,
                    "--stats=k.json",
                    "--",
                    self.write(mark + name, text),
                )
                self.assertEqual(self.succeed("run", *words), b"42\n")

    def test_a_source_may_be_a_file_that_can_be_read_only_once(self):
        self.write("k.cl", SOURCES["k.cl"])
        command = shlex.join([SEAWALL, "run", "-x", "cl", "-DM=2", "-Imy headers", *LAUNCH])
        for way in "<(cat k.cl)", "/dev/stdin <k.cl":
            said = subprocess.check_output(["bash", "-c", f"{command} {way}"], cwd=self.folder, timeout=120)
            self.assertEqual(said, b"42\n")

    def test_errors_have_their_place(self):
        for name, text in SOURCES.items():
            self.refuse(
                1, rf"^{name}:5:(\d+:)? error: .*'M'", "run", self.write(name, text), "-Imy headers", *LAUNCH
            )

    def test_no_output_replaces_a_header(self):
        header, said = "my headers/n.h", "n.h: error: this file is read as well as the input"
        for name, text in SOURCES.items():
            source = (self.write(name, text), "-DM=2", "-Imy headers", "-t", "gfx900")
            self.refuse(2, said, "compile", *source, "-o", f"./{header}")
        for command, *words in (
            ("compile", "-o", "k.o", "--stats", header),
            ("compile", "-o", "k.o", "--depfile", header),
            ("report", "-o", header),
            ("run", *LAUNCH, f"--save=0={header}"),
        ):
            self.refuse(2, said, command, "k.cl", *source[1:], *words)
        self.assertEqual(self.read(header), b"#define N 40\n")

    def test_nor_any_other_file_that_is_read(self):
        said = "error: this file is read as well as the input"
        self.write("k.cl", "kernel void k(global float *r) { *r = sin(*r); }")
        self.clang("k.ll", "kernel void k(global int *r) { *r += 1; }", "-S", "-emit-llvm", "-g")
        self.write("k.ll", self.read("k.ll").replace(b"<stdin>", b"k.cl"))
        self.refuse(2, said, "report", "k.ll", "-t", "gfx900", "-o", "k.cl")
        with mock.patch.dict(os.environ, SEAWALL_LIBCLC=self.write("maths.spv", "never read")):
            self.refuse(2, said, "compile", "k.cl", "-t", "gfx900", "-o", "maths.spv")
        launch = ("k.ll", "-t", "gfx900", "--global=1", "--arg=@" + self.write("data", bytes(4)))
        self.refuse(2, said, "run", *launch, "--stats=data")
        self.refuse(2, said, "report", *launch, "-o", "data")
        self.succeed("run", *launch, "--save=0=data")
        self.assertEqual(self.read("data"), b"\1\0\0\0")

    def test_what_is_missing_is_named(self):
        self.write("sine.cl", "kernel void k(global float *r) { *r = sin(*r); }")
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.refuse(77, "needs glslang.*glslang-tools", "run", self.write("k.comp", ""), *LAUNCH)
            self.refuse(77, "needs clang.*SEAWALL_CLANG", "run", "sine.cl", *LAUNCH)
        with mock.patch.dict(os.environ, SEAWALL_LIBCLC="absent.spv"):
            for target in ("ref", "gfx900"):
                self.refuse(77, "`sin`.*libclc-15", "run", "sine.cl", "-t", target, *LAUNCH)
        with mock.patch.dict(os.environ, SEAWALL_CLANG="false"):
            self.refuse(1, "false failed with exit status 1", "run", "sine.cl", *LAUNCH)

    def test_wrong_usage(self):
        self.refuse(2, "`-DN` is for a source", "run", self.write("k.ll", ""), "-DN", *LAUNCH)
        self.refuse(2, "-x takes glsl, cl or hip", "run", "k.ll", "-x", "cuda", *LAUNCH)

    def test_hip_has_maths_and_atomics(self):
        self.write("k.hip", """#include <hip/hip_runtime.h>
            __global__ void k(double *r, unsigned *n) {
                float2 a = make_float2(r[0], r[1]);
                r[0] = sinf(a.x) + pow(r[0], r[1]) + max(a.x, a.y) + __popcll(__ballot(a.x > 0));
                r[1] = atomicCAS(n, 0, 5) + atomicMax(n, 9) + __shfl_xor(r[1], 0);
            }""")  # fmt: skip
        output = self.succeed(
            "run", "k.hip", "--global=1", "--arg=f64[2]:2,3", "--arg=u32[1]", "--print=0", "--print=1"
        )
        for got, wanted in zip(output.split(), (math.sin(2) + 12, 8, 9), strict=True):
            self.assertAlmostEqual(float(got), wanted, 5)

    def test_hip_knows_the_size_of_a_wave(self):
        self.write("k.hip", """#include <hip/hip_runtime.h>
            __global__ void k(int *r) { *r = 100 * warpSize + __popcll(__ballot(1)); }""")  # fmt: skip
        for target, size in (("gfx1100", 32), ("gfx1100", 64), ("ref", 32)):
            options = ("-t", target, f"--subgroup-size={size}", "--global=64", *LAUNCH[1:])
            self.assertEqual(int(self.succeed("run", "k.hip", *options)), 101 * size)

    def test_clang_keeps_stray_accesses_for_the_checks(self):
        self.write(
            "k.cl", "kernel void k(global int *r) {\n  int a[2] = {7, 7}, i = *r + 2;\n  *r = a[i];\n}"
        )
        self.assertEqual(self.succeed("run", "k.cl", "--robust", *LAUNCH), b"0\n")
        self.refuse(1, r"k\.cl:3:", "run", "k.cl", "--sanitize", *LAUNCH)


if __name__ == "__main__":
    unittest.main()
