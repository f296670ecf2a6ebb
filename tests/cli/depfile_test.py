"""`compile --depfile`, with Make and Ninja as the judges of what it writes."""

import os
import subprocess
import unittest

from command import SEAWALL, CommandTest

HEADER = "odd $ #:[é]/h.h"
INCLUDE = '#include "h.h"\n'
SOURCES = {
    "k.comp": "#version 450\n#extension GL_GOOGLE_include_directive : require\n" + INCLUDE + "void main() {}",
    "k.cl": INCLUDE + "kernel void k() {}",
    "k.hip": "#include <hip/hip_runtime.h>\n" + INCLUDE + "__global__ void k() {}",
}
EMPTY = "define amdgpu_kernel void @k() { ret void }"


class Depfile(CommandTest):
    def compile(self, *words: str, stdin: bytes = b"") -> str:
        self.succeed("compile", "-t", "gfx900", "-o", "k.o", "--depfile", "k.d", *words, stdin=stdin)
        return self.read("k.d").decode()

    def add_header(self, path: str) -> str:
        (self.folder / path).parent.mkdir()
        self.write(path, "#define X 1\n")
        return "-I" + os.path.dirname(path)

    def tool(self, *words: str) -> subprocess.CompletedProcess[str]:
        environment = os.environ | {"MAKEFLAGS": ""}
        return subprocess.run(
            words, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )

    def test_make_sees_each_language_s_includes(self) -> None:
        include = self.add_header(HEADER)
        self.write("Makefile", "k.o:\n\tfalse\ninclude k.d\n")
        for name, text in SOURCES.items():
            os.utime(self.folder / HEADER, (0, 0))
            rule = self.compile(self.write(name, text), include)
            self.assertEqual(rule.count(name), 1, rule)
            self.assertEqual(self.tool("make", "--question").returncode, 0, rule)
            os.utime(self.folder / HEADER, (2**32, 2**32))
            self.assertEqual(self.tool("make", "--question").returncode, 1, rule)
        (self.folder / HEADER).unlink()  # Make must remake it, not give up with status 2
        self.assertEqual(self.tool("make", "--question").returncode, 1)

    def test_ninja_reads_the_same_paths(self) -> None:
        self.write("k.comp", SOURCES["k.comp"])
        include = self.add_header(HEADER).replace("$", "$$")
        command = f"{SEAWALL} compile $in '{include}' -t gfx900 -o $out --depfile k.d"
        self.write(
            "build.ninja", f"rule c\n command = {command}\n depfile = k.d\n deps = gcc\nbuild k.o: c k.comp\n"
        )
        self.assertEqual(self.tool("ninja").returncode, 0)
        self.assertEqual(
            [line.strip() for line in self.tool("ninja", "-t", "deps").stdout.splitlines()[1:-1]],
            ["k.comp", HEADER],
        )

    def test_standard_input_is_no_prerequisite(self) -> None:
        rule = self.compile("-", "-x", "glsl", self.add_header("in/h.h"), stdin=SOURCES["k.comp"].encode())
        self.assertEqual(rule, "k.o: \\\n  in/h.h\nin/h.h:\n")
        rule = self.compile("-", "-x", "hip", "-Iin", stdin=f"{INCLUDE}__global__ void k() {{}}".encode())
        self.assertEqual(rule.split()[:3], ["k.o:", "\\", "in/h.h"])

    def test_libclc_is_one(self) -> None:
        rule = self.compile(self.write("k.cl", "kernel void k(global float *x) { *x = tan(*x); }"))
        self.assertIn("spirv64-mesa3d-.spv", rule)

    def test_several_inputs_have_a_file_each(self) -> None:
        (self.folder / "out").mkdir()
        self.succeed(
            "compile",
            self.write("a.ll", EMPTY),
            self.write("b.ll", EMPTY),
            "-t",
            "gfx900",
            "-o",
            "out",
            "--depfile",
            "out",
        )
        self.assertEqual(self.read("out/b.ll.d"), b"out/b.ll.o: b.ll\n")

    def test_refusals_leave_no_file(self) -> None:
        start = ["compile", "-t", "gfx900", "--depfile"]
        self.refuse(2, "name that file with -o", *start, "k.d", self.write("k.ll", EMPTY), "-S", "-o", "-")
        self.refuse(2, "is the input", *start, "k.ll", "k.ll", "-o", "k.o")
        for spelling in "k.o", "./k.o", self.folder / "k.o":
            self.refuse(2, "two outputs", *start, spelling, "k.ll", "-o", "k.o")
        self.refuse(2, "cannot name a file", *start, "k.d", self.write("a\nb.ll", EMPTY), "-o", "k.o")
        self.refuse(1, "error", *start, "k.d", self.write("wrong.ll", "nonsense"), "-o", "k.o")


if __name__ == "__main__":
    unittest.main()
