"""`seawall run --sanitize` on sources and code objects, against what the kernels say and against Oclgrind."""

import random
import re
import shutil
import subprocess
import unittest

from command import CommandTest, pack
from kernels import CLEAN, FAULTY, PRELUDE, SYNC, WORK_ITEMS, WORKGROUP, Kernel

OUR_WORDS = {"stray": "is outside", "unset": "unset", "race": "in a race", "barrier": "this barrier"}
OCLGRIND_WORDS = {
    "stray": "Invalid (read|write)|exceeds static array size",
    "unset": "[Uu]ninitialized",
    "race": "data race",
    "barrier": "divergence",
}
GRID = ["--global", WORK_ITEMS, "--local", WORKGROUP]
ARGUMENTS = ["--arg", f"i32[{WORK_ITEMS}]", "--arg", "@in", "--arg", "i32:4"]


def kinds_in(text: str, words: dict[str, str]) -> set[str]:
    return {kind for kind, pattern in words.items() if re.search(pattern, text)}


class SanitizerTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("in", pack("i", range(WORK_ITEMS)))

    def ir(self, kernel: Kernel, *flags: str) -> str:
        return self.clang("k.ll", PRELUDE + kernel.source(), "-w", "-S", "-emit-llvm", *flags)

    def findings(self, program: str, *words: object) -> list[str]:
        done = self.start("run", program, "--sanitize", *(words or [*GRID, *ARGUMENTS]))
        found = [text.replace("\n", " ") for text in re.split(r"\n(?! )", done.stderr.decode()) if text]
        self.assertEqual(done.returncode, 1 if found else 0, found)
        return found

    def expect(self, found: list[str], patterns: list[str]) -> None:
        self.assertEqual(len(found), len(patterns), found)
        for text, pattern in zip(found, patterns, strict=True):
            self.assertRegex(text, pattern)

    def test_each_mistake_is_told_once_at_its_line(self) -> None:
        for name, kernel in (FAULTY | CLEAN).items():
            with self.subTest(name):
                patterns = [rf"^k\.cl:{line}:\d+: error: .*{text}" for line, text in kernel.findings]
                self.expect(self.findings(self.ir(kernel, "-O0", "-g")), patterns)

    def test_optimised_code_raises_no_false_alarm(self) -> None:
        for name, kernel in CLEAN.items():
            with self.subTest(name):
                self.expect(self.findings(self.ir(kernel)), [])

    def test_code_objects(self) -> None:
        clean = ["reduction", "padding", "three_elements", "same_value", "atomics"]
        chosen = {name: kernel for name, kernel in FAULTY.items() if kernel.in_machine_code}
        for name, kernel in (chosen | {name: CLEAN[name] for name in clean}).items():
            with self.subTest(name):
                found = self.findings(self.clang("k.hsaco", PRELUDE + kernel.source(), "-w"))
                self.assertEqual(kinds_in("".join(found), OUR_WORDS), set(kernel.kinds.split()), found)

    def test_oclgrind_finds_the_same_kinds(self) -> None:
        if not shutil.which("oclgrind-kernel"):
            self.skipTest("Oclgrind is not installed, so the findings were not compared with its own")
        size = 4 * WORK_ITEMS
        buffers = f"<size={size} fill=0>\n<size={size} range=0:1:{WORK_ITEMS - 1}>\n<size=4> 4\n"
        self.write("k.sim", f"k.cl\nk\n{WORK_ITEMS} 1 1\n{WORKGROUP} 1 1\n{buffers}")
        command = ["oclgrind-kernel", "--data-races", "--uninitialized", "--num-threads", "1"]
        command += ["--build-options", "-cl-opt-disable -w", "k.sim"]
        for name, kernel in (FAULTY | CLEAN).items():
            with self.subTest(name):
                self.write("k.cl", kernel.source())
                done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
                kinds = kinds_in(done.stderr, OCLGRIND_WORDS)
                # It also calls unset what a stray or racing read gives, and the set bits of a partly set word.
                if kernel.kinds in ("stray", "race") or name == "masked_bits":
                    kinds.discard("unset")
                self.assertEqual(kinds, set(kernel.kinds.split()), done.stderr[:1000])

    def test_without_debug_information_the_ir_is_named(self) -> None:
        lines = self.read(self.ir(FAULTY["private_write"], "-O0", "-fno-discard-value-names")).splitlines()
        number = 1 + next(i for i, line in enumerate(lines) if line.startswith(b"  store i32 1,"))
        self.expect(self.findings("k.ll"), [rf"^k\.ll:{number}: .*`%a`.*store i32 1,"])

    def test_a_read_has_no_slack(self) -> None:
        source = self.ir(Kernel("out[g] = in[g];", []))
        self.succeed("compile", source, "-t", "gfx900", "-o", "k.hsaco")
        words = ["--global", 4, "--arg", "i32[4]", "--arg", "i32[3]", "--arg", "i32:0"]
        for program in source, "k.hsaco":
            self.succeed("run", program, *words)
            self.expect(self.findings(program, *words), [r"offset 12 is outside argument 1 \(12 bytes\)"])

    def test_workgroup_arguments_have_their_own_bounds(self) -> None:
        source = "kernel void k(local int *a, local int *b) { a[4] = 1; b[3] = 2; }"
        words = ["--global", 1, "--arg", "local:16", "--arg", "local:16"]
        self.expect(self.findings(self.clang("k.ll", source, "-S", "-emit-llvm"), *words), ["argument 0"])

    def test_a_variable_ends_with_its_function(self) -> None:
        kernel = Kernel("out[g] = *gone(n);", [], helpers="int *gone(int x) { int *p = &x; return p; }")
        self.expect(self.findings(self.ir(kernel, "-O0")), ["whose function has returned"])

    def test_only_release_and_acquire_hand_memory_over(self) -> None:
        for release, acquire, findings in [(3, 2, []), (0, 2, ["in a race"]), (3, 0, ["in a race"])]:
            body = f"""local int flag, data; if (l == 0) flag = 0; {SYNC}
                if (l == 64) {{ data = n; __atomic_store_n(&flag, 1, {release}); }}
                if (l == 0) {{ while (!__atomic_load_n(&flag, {acquire})); out[g] = data; }}"""
            self.expect(self.findings(self.ir(Kernel(body, []), "-O0")), findings)

    def test_unset_values_are_followed_across_lanes(self) -> None:
        for lane, findings in [(3, []), (9, ["unset.*offset 36 of"])]:
            body = f"local int t[128]; if (l % 64 < 8) t[l] = l; out[g] = __builtin_amdgcn_readlane(t[l], {lane});"
            self.expect(self.findings(self.ir(Kernel(body, []))), findings)

    def test_findings_are_capped_and_do_not_depend_on_threads(self) -> None:
        body = "\n".join(f"if (g / 128 == {59 - i}) out[-{i + 1}] = 1;" for i in range(60))
        words = [self.ir(Kernel(body, []), "-O0", "-g"), "--global", 60 * 128, "--local", 128, *ARGUMENTS]
        patterns = [f"offset -{4 * (60 - i)} " for i in range(50)] + ["only the first 50"]
        for threads in 1, 7:
            self.expect(self.findings(*words, "--threads", threads), patterns)

    def test_random_accesses_are_reported_exactly_when_they_stray(self) -> None:
        chance, lines, expected = random.Random(1), [], []
        for i in range(40):
            space, size = chance.choice(["private", "local"]), chance.randint(1, 40)
            kind, width = chance.choice([("char", 1), ("short", 2), ("int", 4), ("long", 8)])
            offset = chance.choice([chance.randint(-9, 50), size - width, size - width + 1])
            lines.append(f"{space} char a{i}[{size}]; *({kind} *)(a{i} + n + {offset - 4}) = 0;")
            if not 0 <= offset <= size - width:
                expected.append(rf":{i + 2}:.* {width}-byte write at offset {offset} .*`a{i}` \({size} bytes")
        self.expect(self.findings(self.ir(Kernel("\n".join(lines), []), "-O0", "-g")), expected)


if __name__ == "__main__":
    unittest.main()
