"""Clang's code for kernels.cl gives the results computed here, and is objected to once a wait is taken out."""

import itertools
import random
import re
import unittest
from pathlib import Path

from reference import FORMATS, quotient, root

from device import FOLDER, RDNA2, RDNA3, RDNA3_WIDE, Machine, compile_opencl, pack, run, tool

SOURCE = Path(__file__).with_name("kernels.cl")
EXACT = "-cl-fp32-correctly-rounded-divide-sqrt"
FLAT_SCRATCH = ("-Xclang", "-target-feature", "-Xclang", "+enable-flat-scratch")
OPTIMISED = compile_opencl(SOURCE, "-O2", EXACT)
FOR_RDNA3 = compile_opencl(SOURCE, "-O2", EXACT, machine=RDNA3)
PROGRAMS = [
    OPTIMISED,
    compile_opencl(SOURCE, "-O0", EXACT),
    compile_opencl(SOURCE, "-O1", EXACT, *FLAT_SCRATCH),
    compile_opencl(SOURCE, "-O2", EXACT, machine=RDNA2),
    compile_opencl(SOURCE, "-O0", EXACT, machine=Machine("gfx1030", 64, cu_mode=True)),
    FOR_RDNA3,
    compile_opencl(SOURCE, "-O2", EXACT, machine=RDNA3_WIDE),
]


def seeded(count: int) -> list[int]:
    chance = random.Random(count)
    return [chance.getrandbits(32) for _ in range(count)]


class Kernels(unittest.TestCase):
    def check(self, kernel: str, words: list[int], expected: list[int], grid: object, group: object) -> None:
        for number, program in enumerate(PROGRAMS):
            with self.subTest(build=number):
                done = run(program, kernel, pack(words), "--threads", "4", grid=grid, group=group)
                self.assertEqual(done.status, 0, done.message)
                self.assertEqual(done.data, pack(expected))

    def test_barriers(self) -> None:
        words = seeded(768)
        sums = [total for i in range(0, 768, 256) for total in itertools.accumulate(words[i : i + 256])]
        self.check("scan", words, sums, 768, 256)

    def test_private_arrays(self) -> None:
        words = seeded(7000)
        self.check(
            "sort_privately",
            words,
            [w for i in range(0, 7000, 100) for w in sorted(words[i : i + 100])],
            70,
            70,
        )

    def test_calls_and_generic_pointers(self) -> None:
        words, fibonacci = seeded(200), [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55]
        self.check("call", words, [11000 + (2, 3, 1)[n % 3] * fibonacci[n % 11] for n in words], 200, 100)

    def test_atomics_from_many_threads(self) -> None:
        words = seeded(32768)
        counts = [sum(word % 16 == i for word in words) for i in range(16)]
        self.check("histogram", [0] * 16 + words, counts + words, len(words), 64)

    def test_three_dimensions(self) -> None:
        expected = [x | y << 8 | z << 16 for z in range(14) for y in range(6) for x in range(10)]
        self.check("coordinates", [0] * 840, expected, "10,6,14", "5,3,7")

    def test_integer_division(self) -> None:
        chance = random.Random(1)
        pairs = [[chance.getrandbits(chance.randrange(1, 65)) + i for i in (0, 1)] for _ in range(1024)]
        results = [[a // b, a % 2**32 % (b % 2**32 | 1)] for a, b in pairs]
        before, after = (
            [v >> shift for row in rows for v in row for shift in (0, 32)] for rows in (pairs, results)
        )
        self.check("divide_integers", before, after, 1024, 64)

    def test_division_and_roots_round_correctly(self) -> None:
        """Only the right v_div_scale, v_div_fmas and v_div_fixup make this so at the ends of the range."""
        for kind, form in FORMATS.items():
            chance, size = random.Random(kind), form.bits // 8
            operands = [form.sample(chance) for _ in range(2 * 8192)]
            data = b"".join(bits.to_bytes(size, "little") for bits in operands)
            done = run(OPTIMISED, f"divide_{kind}", data, grid=len(operands) // 2)
            self.assertEqual(len(done.data), len(data), done.message)
            self.assertEqual(run(FOR_RDNA3, f"divide_{kind}", data, grid=len(operands) // 2).data, done.data)
            for i in range(0, len(operands), 2):
                a, b = form.value(operands[i]), form.value(operands[i + 1])
                for at, exact in ((i, quotient(a, b)), (i + 1, root(a))):
                    got = int.from_bytes(done.data[at * size : (at + 1) * size], "little")
                    right = form.is_nan(got) if exact != exact else got == form.round(exact)
                    self.assertTrue(right, f"{kind} result {at % 2} of {a.hex()} and {b.hex()} is {got:#x}")

    def check_deletions(self, program: Path, kernel: str, words: list[int], deleted: str, least: int) -> None:
        """Each instruction of that name becomes s_nop in turn."""
        image, listing = (
            program.read_bytes(),
            tool("llvm-objdump-19", f"--disassemble-symbols={kernel}", program),
        )
        code = re.findall(r"^\s+(\w+).*// [0-9A-F]+: ([0-9A-F ]+)", listing, re.MULTILINE)
        pieces = [pack([int(word, 16) for word in encoding.split()]) for _, encoding in code]
        places = [i for i, (name, _) in enumerate(code) if name == deleted]
        self.assertGreaterEqual(len(places), least)
        self.assertEqual(image.count(b"".join(pieces)), 1)
        for place in places:
            damaged, nop = FOLDER / "damaged.hsaco", pack([0xBF800000])
            damaged.write_bytes(
                image.replace(b"".join(pieces), b"".join([*pieces[:place], nop, *pieces[place + 1 :]]))
            )
            done = run(damaged, kernel, pack(words), grid=128, group=128)
            self.assertEqual(done.status, 1, f"instruction {place} of {listing}")
            self.assertIn(f"missing {deleted} ", done.message)

    def test_every_deleted_wait_is_noticed(self) -> None:
        words = seeded(384)
        shared = [words[words[words[0] % 128 + n] % 256] for n in range(128)]
        expected = words[:256] + [words[word % 256] + 1 for word in reversed(shared)]
        self.check("chase", words, expected, 128, 128)
        self.check_deletions(OPTIMISED, "chase", words, "s_waitcnt", 6)
        self.check_deletions(FOR_RDNA3, "chase", words, "s_waitcnt", 6)
        self.check_deletions(FOR_RDNA3, "divide_f64", seeded(512), "s_waitcnt_depctr", 1)

    def test_a_barrier_carries_global_memory_only_with_its_fences(self) -> None:
        words = seeded(256)
        self.check("hand_over", words, [w + 1 for w in words[:128] + words[127::-1]], 128, 128)
        self.check_deletions(FOR_RDNA3, "hand_over", words, "s_waitcnt_vscnt", 1)


if __name__ == "__main__":
    unittest.main()
