#!/usr/bin/env python3
"""`seawall fuzz` and `seawall reduce`: their properties, files, flags and searches."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from command import SEAWALL, TOOLS, CommandTest

HERE = Path(__file__).resolve().parent
SCRIPTS = sorted((HERE.parents[2] / "examples/hunt").glob("*.amber"))
MODULES = {}


def setUpModule():
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    for script in SCRIPTS:
        source = Path(folder.name) / f"{script.stem}.comp"
        source.write_text(re.findall(r"^#version.*?(?=^END)", script.read_text(), re.M | re.S)[0])
        MODULES[script.stem] = source.with_suffix(".spv")
        subprocess.run(["glslangValidator", "--quiet", "-V", source, "-o", MODULES[script.stem]], check=True)


def fact(index, word, binding=1):
    element = {"descriptorSet": 0, "binding": binding, "index": index}
    return {"constantUniformFact": {"uniformBufferElementDescriptor": element, "constantWord": word}}


class Searching(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("in.spv", MODULES["primes"].read_bytes())

    def command(self, body):
        """`has WORD` looks in the module's text, and each call adds a line to the file `calls`."""
        prologue = (
            f'#!/bin/sh\necho >> calls\nmodule=$1\nhas() {{ "{SEAWALL}" dis "$module" | grep -qw "$1"; }}\n'
        )
        (self.folder / self.write("judge", prologue + body)).chmod(0o755)
        return "./judge"

    def calls(self):
        return len(self.read("calls")) if "calls" in self.names() else 0

    def text(self, name):
        self.succeed("val", name)
        return self.succeed("dis", "--no-header", "--raw-id", name).decode()

    def search(self, *words, status=0):
        done = self.start(*words)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr.decode()

    def interrupt(self, *words):
        """The judge likes the first two modules, and then hangs."""
        judge = self.command(
            '[ "$(wc -l < calls)" -le 2 ] || { echo $$ > pid; mv pid asleep; exec sleep 60; }'
        )
        with subprocess.Popen(
            [SEAWALL, *words, "--", judge], cwd=self.folder, stderr=subprocess.PIPE
        ) as process:
            while "asleep" not in self.names() and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            self.assertIn(b"saved the best so far", process.communicate(timeout=30)[1])
        self.assertEqual(process.returncode, 130)
        self.assertRaises(ProcessLookupError, os.kill, int(self.read("asleep")), 0)


class Fuzz(Searching):
    def log(self, name):
        return json.loads(self.read(f"{name}.transformations_json"))["transformations"]

    def write_log(self, transformations, version=1):
        document = {
            "format": "seawall-transformations",
            "version": version,
            "transformations": transformations,
        }
        return "--replay=" + self.write("log", json.dumps(document))

    def test_properties_hold_and_every_kind_is_used(self):
        pairs = [word for script in SCRIPTS for word in (MODULES[script.stem], script)]
        pairs += [word for text in sorted(HERE.glob("*.spvasm")) for word in (text, "-")]
        seeds = os.environ.get("SEEDS", "12")
        done = subprocess.run(
            [TOOLS / "spirv_fuzz_properties_tool", seeds, *pairs], capture_output=True, text=True
        )
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_a_seed_and_its_log_give_the_same_bytes(self):
        for name, seed in ("a", 7), ("b", 7), ("c", 8):
            self.succeed("fuzz", "in.spv", f"--seed={seed}", "-o", f"{name}.spv", "--fuzzer-pass-validation")
        self.succeed(
            "fuzz", "in.spv", "--replay=a.transformations_json", "-o", "d.spv", "--replay-validation"
        )
        self.assertEqual({self.read("a.spv")}, {self.read("b.spv"), self.read("d.spv")})
        self.assertNotIn(self.read("a.spv"), (self.read("c.spv"), self.read("in.spv")))
        self.assertEqual(self.log("a"), self.log("d"))
        self.assertIn(self.log("a")[0]["kind"], ("addType", "addConstant"))
        for part, wanted in (5, self.log("a")[:5]), (-5, self.log("a")[:-5]):
            self.succeed(
                "fuzz", "in.spv", "--replay=a.transformations_json", f"--replay-range={part}", "-o", "e.spv"
            )
            self.assertEqual(self.log("e"), wanted)

    def test_donors_are_ignored_aloud(self):
        self.succeed("fuzz", "in.spv", "--seed=7", "-o", "a.spv")
        said = self.search("fuzz", "in.spv", "--seed=7", "--donors=none.txt", "-o", "b.spv")
        self.assertIn("warning: --donors is ignored", said)
        self.assertEqual(self.read("a.spv"), self.read("b.spv"))

    def test_a_descriptor_names_a_store_and_facts_decide(self):
        """The second store after a label puts 0 in a variable, and the third member of the uniforms is 0."""
        lines = self.text("in.spv").splitlines()
        first_label = next(i for i, line in enumerate(lines) if "OpLabel" in line)
        at = {"base": int(re.search(r"\d+", lines[first_label])[0]), "opcode": 62, "skip": 1}
        change = {"kind": "replaceConstantWithUniform", "at": at, "word": 2, "fresh": 500}
        replay = self.write_log([change | {"descriptorSet": 0, "binding": 1, "index": [2]}])
        snake = {"uniform_buffer_element_descriptor": {"binding": "1", "index": [2]}, "constant_word": [0]}
        for facts in [fact([2], [0])], [{"constant_uniform_fact": snake}]:
            self.write("in.facts", json.dumps({"fact": facts}))
            self.succeed("fuzz", "in.spv", replay, "-o", "a.spv")
            self.assertRegex(self.text("a.spv"), r"%501 = OpLoad %\d+ %500\s+OpStore %\d+ %501")
        for facts in [], [fact([2], [1])], [fact([2, 0], [0])], [fact([3], [0])]:
            self.write("in.facts", json.dumps({"fact": facts}))
            self.assertIn(
                "1 of 1 transformations do not apply", self.search("fuzz", "in.spv", replay, "-o", "a.spv")
            )
            self.assertEqual(self.read("a.spv"), self.read("in.spv"))

    def test_facts_that_do_not_fit_get_warnings(self):
        cases = [
            (fact([0], [2]), None),
            (fact([0], [3]), "another value"),
            (fact([4], [0]), "out of range"),
            (fact([0, 0], [0]), "too many"),
            (fact([], [0]), "do not lead"),
            (fact([1], [0, 0]), "too few or too many"),
            (fact([0], [0], binding=0), "not a uniform buffer"),
            (fact([0], [0], binding=9), "no variable"),
            ({"blockIsDeadFact": {}}, "not a `constantUniformFact`"),
        ]
        self.write("in.facts", json.dumps({"fact": [given for given, _ in cases]}))
        said = self.search("fuzz", "in.spv", "--seed=1", "-o", "a.spv")
        self.assertEqual(len(said.splitlines()), len(cases) - 1)
        for number, (_, reason) in enumerate(cases[1:], 2):
            self.assertRegex(said, f"in.facts: warning: fact {number} is ignored: .*{reason}")

    def test_mistakes_are_refused(self):
        fuzz = ["fuzz", "in.spv", "-o", "a.spv"]
        self.refuse(77, "version 2", *fuzz, self.write_log([], version=2))
        self.refuse(77, "version 2", *fuzz, self.write_log({"new": "shape"}, version=2))
        self.refuse(2, "is the input", "fuzz", "in.spv", self.write_log([]), "-o", "log")
        change = {"kind": "replaceConstantWithUniform", "at": {"base": 1, "opcode": 62, "skip": 0}}
        change |= {"word": 2, "descriptorSet": 0, "binding": 1, "fresh": 500}
        self.refuse(1, "numbers as `index`", *fuzz, self.write_log([change]))
        self.refuse(1, "`kind` of transformation 1", *fuzz, self.write_log([{"kind": "sing"}]))
        self.refuse(
            1, "32-bit number as `block`", *fuzz, self.write_log([{"kind": "mergeBlocks", "block": -1}])
        )
        self.refuse(1, r"cut:2:\d+: error", *fuzz, "--replay=" + self.write("cut", '{"format":\n['))
        self.refuse(1, "not a log", *fuzz, "--replay=" + self.write("other", '{"transformation": []}'))
        self.refuse(2, "only one of", *fuzz, "--seed=1", "--replay=log")
        self.refuse(2, "needs a command", *fuzz, "--shrink=log")
        self.refuse(2, "is the input", "fuzz", "in.spv", "-o", "in.spv")
        self.refuse(
            1,
            "bad.spv: error",
            "fuzz",
            self.write("bad.spv", self.read("in.spv")[:-4]),
            "--seed=1",
            "-o",
            "a.spv",
        )
        self.write("in.facts", json.dumps({"fact": [fact([0], ["x"])]}))
        self.refuse(1, "fact 1 needs", *fuzz, "--seed=1")
        self.write("in.facts", json.dumps({"fact": [fact([0], [2])]}).replace("binding", "bindng"))
        self.refuse(1, "fact 1 needs .* no keys but", *fuzz, "--seed=1")
        self.refuse(2, "is the input", "fuzz", "in.spv", "-o", "in.facts")

    def test_the_count_is_that_of_the_log_when_the_bytes_stay_the_same(self):
        zero = {"kind": "addConstant", "scalar": 1, "extraComponents": 0, "bits": 0}
        judge = self.command("! cmp -s $1 in.spv")
        self.write_log([zero | {"bits": 12345, "fresh": 500}, zero | {"fresh": 600}])
        said = self.search("fuzz", "in.spv", "--shrink=log", "-o", "b.spv", "--", judge)
        self.assertEqual(len(self.log("b")), 1)
        self.assertRegex(said, "^1 of 2 transformations left")

    def test_shrinking(self):
        self.succeed("fuzz", "in.spv", "--seed=2", "--length=150", "-o", "a.spv")
        shrink = ["fuzz", "in.spv", "--shrink=a.transformations_json", "-o", "b.spv"]
        self.assertIn(
            "higher", self.search(*shrink, "--shrinker-step-limit=2", "--", self.command("has OpSwitch"))
        )
        self.assertEqual(self.calls(), 3)
        self.search(*shrink, "--", "./judge")
        self.assertEqual(self.log("b")[-1]["kind"], "wrapInSwitch")
        self.assertLessEqual(len(self.log("b")), 2)
        self.assertIn("not interesting", self.search(*shrink, "--", "false", status=1))
        (self.folder / "calls").unlink()
        self.interrupt(*shrink)
        self.assertLess(len(self.log("b")), len(self.log("a")))


class Reduce(Searching):
    REDUCE = ("reduce", "in.spv", "-o", "a.spv")

    def test_only_what_is_asked_for_is_left(self):
        self.search(*self.REDUCE, "--fail-on-validation-error", "--", self.command("has OpUMod"))
        wanted = "Capability MemoryModel EntryPoint TypeVoid TypeFunction TypeInt Constant(Null)?"
        wanted += " Function Label UMod Return FunctionEnd"
        left = " ".join(re.findall(r"\bOp(\w+)", self.text("a.spv")))
        self.assertRegex(left, ".*".join(wanted.split()))
        self.assertLessEqual(len(left.split()), 17)

    def test_members_are_renumbered(self):
        judge = self.command(
            f'"{SEAWALL}" dis "$1" | grep -q "OpAccessChain %_ptr_Uniform_int .* %int_[0-9]$" && has OpAtomicIAdd'
        )
        self.write("in.spv", MODULES["scan"].read_bytes())
        self.search(*self.REDUCE, judge)
        self.assertRegex(self.text("a.spv"), r"OpTypeStruct %\d+\n")

    def test_one_function_and_kept_files(self):
        main, other = re.findall(r"^ *%\d+ = OpFunction .*?OpFunctionEnd", self.text("in.spv"), re.M | re.S)
        target = re.search(r"\d+", other)[0]
        self.search(*self.REDUCE, f"--target-function={target}", "--temp-file-prefix=step", "--", "true")
        self.assertIn(main, self.text("a.spv"))
        self.assertNotIn("OpUMod", self.text("a.spv"))
        self.assertEqual(self.read("step0000.spv"), self.read("in.spv"))
        self.assertIn(
            "no function with the id 1", self.search(*self.REDUCE, "--target-function=1", "true", status=1)
        )

    def test_a_hang_is_boring(self):
        judge = self.command("has OpName || sleep 60")
        self.assertIn("1 timed out", self.search(*self.REDUCE, "--timeout=1", "--step-limit=1", "--", judge))
        self.assertEqual(self.read("a.spv"), self.read("in.spv"))

    def test_an_interrupt_keeps_the_best(self):
        self.interrupt(*self.REDUCE)
        self.assertNotIn("OpName", self.text("a.spv"))

    def test_mistakes_are_refused(self):
        self.refuse(1, "the command is missing", *self.REDUCE)
        self.refuse(1, "exit status 1(.|\n)*not interesting", *self.REDUCE, "false")
        self.refuse(1, "cannot run `./absent`", *self.REDUCE, "./absent")
        link = subprocess.run(
            [Path(SEAWALL).with_name("spirv-reduce"), "--help"], capture_output=True, check=True
        )
        self.assertIn(b"--step-limit", link.stdout)


if __name__ == "__main__":
    unittest.main()
