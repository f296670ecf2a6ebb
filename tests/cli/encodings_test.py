"""Files as editors and shells save them. Each gives the clean file's result, or a message that names the cause."""

import json
import re
import unittest
from pathlib import Path

from command import CommandTest

ROOT = Path(__file__).parents[2]
KERNEL = (ROOT / "examples/saxpy.ll").read_text()
SHADER = (ROOT / "tests/readers/module.spvasm").read_text()
SCRIPT = (ROOT / "tests/library/script.amber").read_text().replace("0.75", "0.25")
FOLDER = "Größe 日本語 🌊"


def windows(text: str) -> str:
    return "\ufeff" + text.replace("\n", "\r\n")


FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "a mark": lambda text: windows(text).encode(),
    "tabs and no last line end": lambda text: re.sub(r"(?m)^ +|(?<=[,=]) ", "\t", text).rstrip().encode(),
    "UTF-16LE": lambda text: windows(text).encode("utf-16-le"),
    "UTF-16BE": lambda text: windows(text).encode("utf-16-be"),
}
REDIRECTS = {
    "Windows PowerShell": lambda data: windows(data.decode("cp437") + "\n").encode("utf-16-le"),
    "Out-File -Encoding utf8": lambda data: windows(data.decode("cp437") + "\n").encode(),
    "PowerShell 7": lambda data: (data.decode(errors="replace") + "\r\n").encode(),
    "PowerShell 7 on Linux": lambda data: (data.decode(errors="replace") + "\n").encode(),
}


class Encodings(CommandTest):
    def same_in_every_form(self, name: str, text: str, *commands: str, forms: dict = FORMS) -> None:
        """A command's result is what it prints and what it leaves in `out`."""
        (self.folder / FOLDER).mkdir(exist_ok=True)
        path = f"{FOLDER}/{name}"

        def result(command: str, contents: bytes) -> tuple[bytes, bytes]:
            self.write(path, contents)
            self.write("out", b"")
            return self.succeed(*(word.replace("IN", path) for word in command.split())), self.read("out")

        for command in commands:
            wanted = result(command, text.encode())
            for form, save in forms.items():
                with self.subTest(command=command, form=form):
                    self.assertEqual(result(command, save(text)), wanted)

    def test_llvm_and_seawalls_own_ir(self):
        run = "run IN -t ref --global 64 --arg i32:2 --arg f32:2 --arg f32[2]:1,2 --arg f32[2] --print 3"
        self.same_in_every_form("k.ll", KERNEL, "compile IN -t gfx900 -o out", run)
        own = self.succeed("compile", "-", "-t", "gfx900", "--emit-ir", "-o", "-", stdin=KERNEL.encode())
        self.same_in_every_form("k.ir", own.decode(), "compile IN -t tgllp -o out")

    def test_spirv_text(self):
        commands = ["as IN -o out", "dis IN", "val IN", "opt -O IN -o out", "instrument IN -o out"]
        self.same_in_every_form(
            "s.spvasm", SHADER, *commands, "fuzz IN --seed=1 -o out", "compile IN -t ivb -o out"
        )
        self.same_in_every_form("large.spvasm", SHADER + "; padding\n" * 7000, "as IN -o out", "val IN")

    def test_scripts(self):
        inline = SCRIPT.replace(" FILE module.spvasm\n", f"\n{SHADER}END\n")
        self.same_in_every_form("s.amber", inline, "test IN -t ref")
        vkscript = f"[compute shader spirv]\n{SHADER}[test]\nuniform ubo 0 ivec4 0 3 0 0 0\nssbo 1 4\n"
        vkscript += "compute 1 1 1\nprobe ssbo float 1 0 == 0.25\n"
        self.same_in_every_form("s.vkscript", vkscript, "test IN -t ref --target-env vulkan1.1")

    def test_files_that_a_script_names(self):
        self.write("s.amber", SCRIPT.replace("SIZE 12 FILL 3", "SIZE 12 FILE TEXT numbers"))
        files = {"module.spvasm": SHADER, "numbers": "3\n" * 12}
        for odd in files:
            for name, text in files.items():
                self.write(name, windows(text))
            self.succeed("test", "s.amber", "-t", "ref")
            self.write(odd, FORMS["UTF-16LE"](files[odd]))
            done = self.start("test", "s.amber", "-t", "ref")
            self.assertRegex(done.stderr.decode(), f"{odd}: error: the text is UTF-16")

    def test_source_languages_still_find_their_includes(self):
        (self.folder / FOLDER).mkdir()
        self.write(f"{FOLDER}/seven.h", "#define SEVEN 7\n")
        forms = {name: FORMS[name] for name in ("a mark", "UTF-16LE")}
        opencl = '#include "seven.h"\nkernel void k(global int *out) { *out = SEVEN; }\n'
        glsl = '#version 450\n#extension GL_GOOGLE_include_directive : require\n#include "seven.h"\n'
        glsl += "layout(binding = 0) buffer B { int x; };\nvoid main() { x = SEVEN; }\n"
        for name, text in (("k.cl", opencl), ("S.COMP", glsl)):
            self.same_in_every_form(name, text, "run IN --global 1 --arg i32[1] --print 0", forms=forms)
        self.write("seven.h", "#define SEVEN 8\n")
        for name in "k.cl", "S.COMP":
            self.refuse(1, "in place of .* byte-order mark", "run", f"{FOLDER}/{name}", "--global", 1)

    def test_clang_names_a_decoded_source(self):
        self.write("k.cl", FORMS["UTF-16LE"]("kernel void k(global int *out) {\n*out = unknown; }\n"))
        self.refuse(1, r"^k\.cl:2:8: error", "compile", "k.cl", "-t", "gfx900", "-o", "k.o")

    def test_flags_logs_and_facts(self):
        self.write("s.spvasm", SHADER)
        self.same_in_every_form("flags", "# Größe\n-O\n--strip-debug\n", "opt -Oconfig=IN s.spvasm -o out")
        self.succeed("fuzz", "s.spvasm", "--seed=1", "-o", "x.spv")
        self.same_in_every_form(
            "log", self.read("x.transformations_json").decode(), "fuzz s.spvasm --replay=IN -o out"
        )
        (self.folder / "linked.spvasm").symlink_to("s.spvasm")
        (self.folder / "linked.facts").symlink_to(f"{FOLDER}/s.facts")
        fact = {"constantWord": [1], "uniformBufferElementDescriptor": {"index": [0]}}
        facts = json.dumps({"fact": [{"constantUniformFact": fact}]}, indent=1)
        self.same_in_every_form("s.facts", facts, "fuzz linked.spvasm --seed=1 -o out")

    def test_a_place_is_that_of_the_decoded_text(self):
        for form in ("a mark", "UTF-16BE"):
            self.write("é.ll", FORMS[form]("define void @f() oops é\n"))
            message = self.refuse(1, "^é.ll:1:", "compile", "é.ll", "-t", "gfx900", "-o", "out")
            self.assertIn("\n  define void @f() oops é\n", message)

    def test_names_beyond_ascii(self):
        self.write("k.ll", KERNEL.replace("@saxpy", '@"größe日本"'))
        arguments = [
            "--arg=i32:1",
            "--arg=f32:2",
            "--arg=f32[1]:3",
            "--arg=f32[1]:1",
            "--print=3",
            "--stats=é.json",
        ]
        for target in ("gfx900", "tgllp"):
            self.succeed("compile", "k.ll", "-t", target, "-o", "日本.o")
            self.assertEqual(
                self.succeed("run", "日本.o", "--kernel=größe日本", "--global=64", *arguments), b"7\n"
            )
            self.assertIn("größe日本", json.dumps(json.loads(self.read("é.json")), ensure_ascii=False))

    def test_wide_text_that_cannot_be_decoded(self):
        for contents in (SHADER.encode("utf-16-le"), SHADER.encode("utf-16-be"), SHADER.encode("utf-32"),
                         SHADER.encode("utf-16")[:-1]):  # fmt: skip
            self.write("in", contents)
            for command in ("val in", "opt in -o out", "compile in -t gfx900 -o out"):
                self.refuse(1, "the text is UTF-16 or UTF-32", *command.split())

    def test_text_from_a_terminal_or_with_bare_carriage_returns(self):
        coloured = self.succeed("dis", "--color", "-", stdin=SHADER.encode())
        for contents, cause in ((coloured, "colour codes"), (SHADER.replace("\n", "\r"), "CR alone")):
            self.write("in", contents)
            for command in ("val in", "compile in -t gfx900 -o out"):
                self.refuse(1, cause, *command.split())

    def test_binaries_that_a_redirect_has_mangled(self):
        module = self.succeed("as", "-", "-o", "-", stdin=SHADER.replace("0.5", "-0.5").encode())
        code = self.succeed("compile", "-", "-t", "gfx900", "-o", "-", stdin=KERNEL.encode())
        tools = ["val in", "opt in -o out", "fuzz in --seed=1 -o out", "compile in -t gfx900 -o out"]
        for way, redirect in REDIRECTS.items():
            for data, commands in ((module, tools), (code, ["run in --global 64"])):
                self.write("in", redirect(data))
                for command in commands:
                    with self.subTest(way=way, command=command):
                        self.refuse(1, "saved as text, as PowerShell's `>` does", *command.split())
            self.write("k.o", code)
            self.write("a.npy", redirect(b"\x93NUMPY\1\0"))
            self.refuse(
                1, "saved as text, as PowerShell's `>` does", "run", "k.o", "--global=64", "--arg=@a.npy"
            )

    def test_raw_data_is_never_decoded(self):
        self.write("k.ll", KERNEL)
        data = "\ufeffabc".encode("utf-16-le")
        self.write("data", data)
        self.succeed(
            "run",
            "k.ll",
            "--global=64",
            "--arg=i32:0",
            "--arg=f32:0",
            "--arg=@data",
            "--arg=null",
            "--save=2=out",
        )
        self.assertEqual(self.read("out"), data)


if __name__ == "__main__":
    unittest.main()
