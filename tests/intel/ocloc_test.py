"""Intel's own code for kernels.cl gives the results computed here, and damaged copies of it are refused."""

import itertools
import json
import random
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import zebin
from command import TOOLS, CommandTest, pack, unpack
from kernel import build, description


def compile_with_ocloc() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            "ocloc",
            "compile",
            "-q",
            "-file",
            str(Path(__file__).with_name("kernels.cl")),
            "-device",
            "tgllp",
        ]
        command += ["--format", "zebin", "-options", "-cl-std=CL2.0", "-output", "k", "-output_no_suffix"]
        subprocess.run([*command, "-out_dir", folder], check=True)
        return (Path(folder) / "k").read_bytes()


PROGRAM = compile_with_ocloc()


def seeded(count: int, bits: int = 32) -> list[int]:
    chance = random.Random(count)
    return [chance.getrandbits(bits) for _ in range(count)]


class Kernels(CommandTest):
    def launch(self, kernel: str, code: str, values: list[int], *words: str) -> list[int]:
        buffer = self.write("buffer", pack(code, values))
        self.succeed(
            "run", "-", "--kernel", kernel, "--arg", f"@{buffer}", "--save=0=buffer", *words, stdin=PROGRAM
        )
        return unpack(code, self.read(buffer))

    def test_barriers_and_local_memory(self) -> None:
        words = seeded(288, 20)
        sums = [total for i in range(0, 288, 96) for total in itertools.accumulate(words[i : i + 96])]
        options = ["--arg=local:384", "--global=288", "--local=96", "--threads=3", "--stats=stats"]
        self.assertEqual(self.launch("scan", "I", words, *options), sums)
        self.assertRegex(json.dumps(json.loads(self.read("stats"))), r'"workgroup_memory": [1-9]')

    def test_private_arrays(self) -> None:
        words = seeded(7000)
        expected = [word for i in range(0, 7000, 200) for word in sorted(words[i : i + 200])]
        self.assertEqual(self.launch("sort_privately", "I", words, "--global=35"), expected)

    def test_longs(self) -> None:
        values = seeded(200, 64)
        pairs = zip(values[::2], values[1::2], strict=True)
        expected = [v % 2**64 for a, b in pairs for v in (a // (b >> (a & 63) | 1), (a * b >> 64) + a * b)]
        self.assertEqual(self.launch("longs", "Q", values, "--global=100"), expected)

    def test_ids_with_a_ragged_edge(self) -> None:
        places = itertools.product(range(4), range(6), range(7))
        expected = [y + 20 + 100 * (z % 2) + 32000 + 100000 * (5 if x < 5 else 2) for z, y, x in places]
        options = ["--global=7,6,4", "--local=5,3,2", "--offset=10,20,30"]
        self.assertEqual(self.launch("ids", "I", [0] * 168, *options), expected)

    def test_values_variables_and_calls(self) -> None:
        words = seeded(20)
        mixed = struct.pack("<b15x4iq8x", -2, 0, 0, 300, 0, 4000 << 32).hex()
        options = ["--arg=i8:-1", "--arg=u32:0", f"--arg=bytes:{mixed}", "--arg=i16:0,0,0,-20", "--global=20"]
        total = 5 + sum((word % 8) ** 2 for word in words if word & 1)
        self.assertEqual(self.launch("values", "I", words, *options), [total + 4277] * 20)

    def test_signatures(self) -> None:
        program = self.write("k", PROGRAM)
        listed = r"argument 1 `narrow`: a value of 1 byte \(char\)"
        self.refuse(2, listed, "run", program, "--kernel=values", "--global=20")
        self.refuse(
            2, "requires workgroups of 20,1,1", "run", program, "--kernel=values", "--global=8", "--local=8"
        )
        self.refuse(2, "cannot run on hsw", "run", program, "-t", "hsw", "--global=1")

    def test_bad_metadata(self) -> None:
        def changed(**members: object) -> dict[str, object]:
            return {"version": "1.20", "kernels": [{**description("k"), **members}]}

        as_value = {"name": "k", "args_info": [{"index": 0, "type_name": "int;0"}]}
        cases = [
            (1, "cannot be read at line 2", "version: '1.20'\nkernels: [}"),
            (1, "nested too deeply", "[" * 100),
            (77, "version `2.0`", {"version": "2.0"}),
            (1, "code of kernel other is not there", changed(name="other")),
            (
                1,
                "`offset` of kernel k is `5000`",
                changed(payload_arguments=[{"arg_type": "local_size", "offset": 5000}]),
            ),
            (1, "both a pointer and a value", {**changed(), "kernels_misc_info": [as_value]}),
            (1, "has no argument 3", changed(binding_table_indices=[{"bti_value": 0, "arg_index": 3}])),
            (
                77,
                "`printf_buffer`",
                changed(payload_arguments=[{"arg_type": "printf_buffer"}], binding_table_indices=[]),
            ),
        ]
        for status, pattern, metadata in cases:
            program = self.write("k", zebin.wrap("tgllp", {"k": bytes(16)}, metadata))
            self.refuse(status, pattern, "run", program, "--global=1")

    def test_damage_is_refused_or_harmless(self) -> None:
        data = build("tgllp", ["nop"])
        done = subprocess.run([TOOLS / "device_damage_tool"], input=data, stdout=subprocess.PIPE, check=True)
        whole, prefixes, copies = map(int, done.stdout.split())
        self.assertEqual((whole, prefixes), (0, len(data) - 4))
        self.assertGreater(copies, 500)


if __name__ == "__main__":
    unittest.main()
