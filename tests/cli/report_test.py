"""The facts that `seawall report` writes. page_test.py has what the page makes of them."""

import json
import re
import subprocess
import unittest
from pathlib import Path

from command import CommandTest
from samples import LAUNCH, LOOP, TARGETS, debug_information, facts_of, holding, kernel, module

ROOT = Path(__file__).resolve().parents[2]

SHADER = """#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { int data[]; };
#include "twist.h"
void main()
{
    int value = twist(data[gl_LocalInvocationIndex + 1]);
    data[gl_LocalInvocationIndex] = value ^ 0x12345;
}
"""
OPENCL = """#include "twist.h"
kernel void k(global int *data)
{
    int value = twist(data[get_global_id(0) + 1]);
    data[get_global_id(0)] = value ^ 0x12345;
}
"""
HIP = """#include <hip/hip_runtime.h>
extern "C" __global__ void k(int *data)
{
    int value = __popc(data[threadIdx.x + 1]);
    data[threadIdx.x] = value ^ 0x12345;
}
"""
TWIST = "/* Its own file. */\nint twist(int value) { return value >> 7; }\n"


def lines_behind(facts, pattern):
    """For the first instruction that matches: its line of the input, its file's name and its line of that."""
    function = facts["functions"][-1]
    instruction = next(one for one in function["code"] if re.search(pattern, one[0]))
    input_line, *place = function["ir"][instruction[3] - 1][1]
    source = facts["sources"][place[0] - 1] if place else None
    shown = (Path(source["name"]).name, source["text"].splitlines()[place[1] - 1]) if source else ("", "")
    return facts["input"].split("\n")[input_line - 1], *shown


class ReportTest(CommandTest):
    def report(self, *words, stdin=b""):
        return facts_of(self.succeed("report", *words, "-o", "-", stdin=stdin))

    def test_the_code_is_that_of_an_ordinary_compile(self):
        names = ["calls", "spill_scalars", "constant_tables", "irreducible", "private_histogram"]
        for name, target in zip(names, ["gfx900", "gfx1100", "gfx1030", "tgllp", "ivb"], strict=True):
            with self.subTest(name):
                words = [ROOT / f"tests/programs/{name}.ll", "-t", target, "--robust"]
                plain = self.succeed("compile", *words, "-o", "-")
                self.assertEqual(self.succeed("compile", *words, "-o", "-", "--stats", "k.json"), plain)
                listing = re.findall(r"\t(.*?) *// (\w+):", self.succeed("dis", stdin=plain).decode())
                listed = {int(address, 16): text.split() for text, address in listing}
                facts = self.report(*words)
                self.assertEqual(facts["statistics"], json.loads(self.read("k.json")))
                shown = {
                    f["address"] + one[1]: one[0].split() for f in facts["functions"] for one in f["code"]
                }
                self.assertEqual(shown.keys(), listed.keys())
                for address, text in shown.items():
                    length = len(text) - bool(re.match(r"L\d+$|.*@rel32", text[-1]))
                    self.assertEqual(text[:length], listed[address][:length])

    def test_asking_for_details_changes_no_pass_s_work(self):
        shaders = [ROOT / f"bench/shaders/{name}.comp" for name in ("scan", "lighting")]
        for path in *shaders, ROOT / "bench/kernels/sort.cl":
            with self.subTest(path.name):
                words = ["compile", path, "-t", "gfx1100", "--robust", "--dump-after=all", "-o", "-"]
                plain, detailed = self.start(*words), self.start(*words, "--stats", "k.json")
                self.assertEqual((detailed.returncode, detailed.stdout), (0, plain.stdout))
                self.assertTrue(detailed.stderr == plain.stderr)

    def test_instructions_lead_to_their_lines_on_every_target(self):
        self.write("k.ll", LOOP)
        for target in TARGETS:
            for level in "-O0", "-O2":
                with self.subTest(target=target, level=level):
                    facts = self.report("k.ll", "-t", target, level, "--skip-pass=unroll", *LAUNCH)
                    self.assertIn("= xor", lines_behind(facts, r"^(v_)?xor")[0])
                    self.assertIn("store i32", lines_behind(facts, r"_store|send(?!.*EOT)")[0])
                    self.assertIn("br i1 %again", lines_behind(facts, r"cbranch_scc|while")[0])
                    total = sum(executions for _, executions, _ in facts["profile"])
                    self.assertEqual(total, facts["statistics"]["executed"]["instructions"])

    def test_a_dual_instruction_has_both_its_lines(self):
        body = [f"%v{i} = load volatile float, ptr addrspace(1) %at" for i in range(8)]
        body += [f"%w{i} = {'fadd' if i % 2 else 'fmul'} float %v{i}, %v{(i + 1) % 8}" for i in range(8)]
        body += [
            "%sum0 = fsub float %w0, %w1",
            *(f"%sum{i} = fsub float %sum{i - 1}, %w{i + 1}" for i in range(1, 7)),
        ]
        self.write("k.ll", module(kernel("k", [*body, "store float %sum6, ptr addrspace(1) %at"])))
        (function,) = self.report("k.ll", "-t", "gfx1100")["functions"]
        duals = [one for one in function["code"] if "::" in one[0]]
        self.assertTrue(duals)
        for text, _, _, *lines in duals:
            operations = [re.search(r"= f(\w\w\w)", function["ir"][line - 1][0])[1] for line in lines[:2]]
            self.assertEqual(sorted(operations), sorted(re.findall(r"v_dual_(\w\w\w)", text)))

    def test_sources_have_their_own_lines_and_the_same_code(self):
        self.write("twist.h", TWIST)
        for name, text, target, operation, other in [
            ("k.comp", SHADER, "gfx1030", "OpBitwiseXor", ("v_ashr", "twist.h", ">> 7")),
            ('é "k".cl', OPENCL, "hsw", "xor", ("^asr.*(7|0x7):", "twist.h", ">> 7")),
            ("k.hip", HIP, "gfx900", "xor", ("v_bcnt", "k.hip", "__popc")),
        ]:
            with self.subTest(name):
                words = [self.write(name, text), "-t", target]
                page = self.succeed("report", *words, "-o", "-")
                translated, file, line = lines_behind(facts_of(page), "xor")
                self.assertEqual((operation in translated, file, "^ 0x12345" in line), (True, name, True))
                _, file, line = lines_behind(facts_of(page), other[0])
                self.assertEqual((file, other[2] in line), (other[1], True))
                self.assertNotRegex(page, rb"seawall-\w{6}/")  # the translation's temporary folder
                plain = self.succeed("compile", *words, "-o", "-")
                self.assertEqual(self.succeed("compile", *words, "-o", "-", "--stats", "k.json"), plain)

    def test_a_source_may_be_piped_or_saved_by_windows(self):
        text = OPENCL.replace('#include "twist.h"', TWIST)
        piped = self.report("-", "-x", "cl", "-t", "gfx900", stdin=text.encode())
        shader = SHADER.replace('#include "twist.h"', TWIST).replace("\n", "\r\n")
        saved = self.report(self.write("k.comp", shader.encode("utf-16")), "-t", "gfx900")
        for facts, name in (piped, "<stdin>"), (saved, "k.comp"):
            _, file, line = lines_behind(facts, "xor")
            self.assertEqual((len(facts["sources"]), file, "^ 0x12345" in line), (1, name, True))

    def test_spirv_shows_its_disassembly_and_the_source_that_it_holds(self):
        self.write("twist.h", TWIST)
        for flags in [], ["-g"], ["-gV"]:
            with self.subTest(flags):
                command = [
                    "glslangValidator",
                    "-V",
                    "--quiet",
                    *flags,
                    self.write("k.comp", SHADER),
                    "-o",
                    "k.spv",
                ]
                subprocess.run(command, cwd=self.folder, check=True)
                if flags != ["-gV"]:  # which names the file, but does not hold it
                    (self.folder / "k.comp").unlink()
                text = self.succeed("dis", "k.spv")  # older glslangs name a line 0, which is invalid
                self.succeed(
                    "as",
                    self.write("k.spvasm", re.sub(rb".*DebugLine %\w+ %uint_0 .*", b"", text)),
                    "-o",
                    "k.spv",
                )
                for name in "k.spv", "k.spvasm":
                    translated, _, line = lines_behind(self.report(name, "-t", "tgllp"), "^xor")
                    self.assertIn("OpBitwiseXor", translated)
                    self.assertEqual("^ 0x12345" in line, bool(flags))

    def test_a_refusal_has_the_same_place_with_and_without_details(self):
        shader = "#version 450\nlayout(binding = 0) buffer B { double d; };\nvoid main() {\n  d = d * d;\n}\n"
        subprocess.run(
            ["glslangValidator", "-V", "--quiet", "-g", self.write("k.comp", shader), "-o", "k.spv"],
            cwd=self.folder,
            check=True,
        )
        messages = {
            self.refuse(77, "^k.spv:4:", command, "k.spv", "-t", "ivb", "-o", "out")
            for command in ("compile", "report")
        }
        self.assertEqual(len(messages), 1)

    def test_debug_information_brings_in_only_source_files(self):
        text = module(kernel("k", ["store i32 %id, ptr addrspace(1) %at, !dbg !1"]))
        for name, is_shown in ("k.cl", True), ("notes.txt", False):
            self.write(name, "its contents")
            page = self.succeed(
                "report", self.write("k.ll", text + debug_information(name)), "-t", "gfx900", "-o", "-"
            )
            self.assertEqual(b"its contents" in page, is_shown)

    def test_a_launch_prints_and_saves_as_run_does(self):
        words = [self.write("k.ll", LOOP), "-t", "gfx900", *LAUNCH, "--print", 0, "--estimate"]
        printed = self.succeed("run", *words, "--save", "0=run.bin", "--stats", "run.json")
        self.assertEqual(
            self.succeed(
                "report", *words, "--save", "0=report.bin", "--stats", "report.json", "-o", "k.html"
            ),
            printed,
        )
        self.assertEqual(
            [self.read("report.bin"), self.read("report.json")], [self.read("run.bin"), self.read("run.json")]
        )

    def test_what_goes_wrong_leaves_no_page(self):
        self.write("k.ll", LOOP)
        self.write("empty.ll", module())
        self.succeed("compile", self.write("h.ll", module(holding(1))), "-t", "gfx900", "-o", "object")
        launch = " ".join(map(str, LAUNCH))
        for status, words, pattern in [
            (2, "k.ll -o out", "name a target"),
            (2, "k.ll -t gfx900", "name the output"),
            (2, "k.ll -t ref -o out", "unknown target"),
            (2, "k.ll h.ll -t gfx900 -o out", "two inputs"),
            (2, "k.ll -t gfx900 -o out --kernel j", "no kernel `j`"),
            (2, "k.ll -t gfx900 -o k.ll", "is the input"),
            (2, "k.ll -t gfx900 -o out --stats out", "a file of its own"),
            (2, "k.ll -t gfx900 -o out --arg i32:1", "--global"),
            (2, f"k.ll -t gfx900 -o - {launch} --print 0", "share standard output"),
            (1, f"k.ll -t gfx900 -o out {launch} --max-instructions 9", "instructions"),
            (1, "object -t gfx900 -o out", "compiled already"),
            (1, "empty.ll -t gfx900 -o out", "no kernel or function"),
        ]:
            with self.subTest(words):
                self.refuse(status, pattern, "report", *words.split())


if __name__ == "__main__":
    unittest.main()
