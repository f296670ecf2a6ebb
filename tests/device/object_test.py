"""Loading and launching what clang makes: as code objects on the emulator, and as IR on the interpreter."""

import itertools
import subprocess
import unittest

from command import TOOLS, CommandTest, unpack

ID = """
#define LOCAL(x) __builtin_amdgcn_workitem_id_##x()
#define GROUP(x) __builtin_amdgcn_workgroup_id_##x()
#define GRID(x) __builtin_amdgcn_grid_size_##x()
#define HIDDEN(type) ((constant type *)__builtin_amdgcn_implicitarg_ptr())
#define PACKET(type) ((constant type *)__builtin_amdgcn_dispatch_ptr())
"""
VARIABLES = """
constant int table[4] = {10, 20, 30, 40};
global int counter = 5;
static global int hidden = 100;
global int *global pointers[2] = {&counter, &hidden};
kernel void k(global int *out, local int *shared, int n) {
    *(volatile local int *)shared = table[n];
    *out = *(volatile local int *)shared + *pointers[n] + *pointers[n - 1];
}
"""
AS_IR = ("-S", "-emit-llvm")


class Objects(CommandTest):
    def programs(self, source: str, *flags: str) -> list[list[str]]:
        source = ID + source
        return [
            [self.clang("k.hsaco", source, *flags)],
            [self.clang("k.ll", source, *flags, *AS_IR), "-t", "ref"],
        ]

    def words(self, program: list[str], line: str) -> list[int]:
        return unpack("i", self.succeed("run", *program, *line.split(), "--save", "0=-"))

    def test_relocated_variables(self) -> None:
        for version in (4, 5):
            name = self.clang("k.hsaco", VARIABLES, f"-mcode-object-version={version}")
            self.assertEqual(self.words([name], "--global 1 --arg i32[1] --arg local:4 --arg i32:1"), [125])

    def test_hidden_arguments_and_packet(self) -> None:
        source = """kernel void k(global int *out, char odd) {
            for (int i = 0; i < 3; i++) {
                out[i] = HIDDEN(int)[i], out[3 + i] = HIDDEN(short)[6 + i], out[6 + i] = HIDDEN(short)[9 + i];
                out[9 + i] = HIDDEN(long)[5 + i];
                out[12 + i] = PACKET(short)[2 + i], out[15 + i] = PACKET(int)[3 + i];
            }
            out[18] = HIDDEN(short)[32], out[19] = PACKET(short)[1];
        }"""
        want = [2, 3, 1, 4, 2, 1, 3, 0, 0, 70, 80, 0, 4, 2, 1, 11, 6, 1, 2, 2]
        for program in self.programs(source):
            line = "--global 11,6 --local 4,2 --offset 70,80 --arg i32[20] --arg i8:0"
            self.assertEqual(self.words(program, line), want)

    def test_every_work_item_runs_once(self) -> None:
        source = """kernel void k(global int *out) {
            int x = GROUP(x) * PACKET(short)[2] + LOCAL(x), y = GROUP(y) * PACKET(short)[3] + LOCAL(y);
            int z = GROUP(z) * PACKET(short)[4] + LOCAL(z);
            out[(z * GRID(y) + y) * GRID(x) + x] += 1;
        }"""
        for program, local, threads in itertools.product(
            self.programs(source), ("", "--local 9,4,3"), (1, 5)
        ):
            line = f"--global 20,7,5 {local} --threads {threads} --arg i32[700]"
            self.assertEqual(self.words(program, line), [1] * 700)

    def test_workgroup_sizes(self) -> None:
        source = """__attribute__((reqd_work_group_size(8, 2, 1))) kernel void fixed(global int *out) {
            *out = PACKET(short)[2] * PACKET(short)[3];
        }
        kernel void any(global int *out) { *out = PACKET(short)[2]; }"""
        for program in self.programs(source, "-cl-uniform-work-group-size"):
            self.assertEqual(self.words(program, "--kernel fixed --global 16,4 --arg i32[1]"), [16])
            for size, chosen in ((1024, 256), (1000, 250), (257, 1), (7, 7)):
                self.assertEqual(self.words(program, f"--kernel any --global {size} --arg i32[1]"), [chosen])
            for line, pattern in [
                ("--kernel fixed --global 16,4 --local 4,4", "requires workgroups of 8,2,1"),
                ("--kernel any --global 512 --local 512", "at most 256"),
                ("--kernel any --global 10 --local 4", "not a multiple of 4"),
            ]:
                self.refuse(2, pattern, "run", *program, *line.split(), "--arg", "i32[1]")

    def test_workgroup_memory_is_laid_out_and_bounded(self) -> None:
        source = """kernel void k(global int *out, volatile local char *a, volatile local int *b) {
            volatile local char own[5];
            own[4] = 1, a[0] = 2, a[2] = 3, *b = 4;
            *out = own[4] * 1000 + a[0] * 100 + a[2] * 10 + *b + (unsigned)b % 4;
        }"""
        for program in self.programs(source):
            line = "--global 1 --arg i32[1] --arg local:3 --arg local:"
            self.assertEqual(self.words(program, line + "4"), [1234])
            self.refuse(2, "do not fit", "run", *program, *(line + "65536").split())

    def test_the_first_fault_is_reported_on_any_number_of_threads(self) -> None:
        source = """kernel void k(volatile global int *out) {
            for (int i = 0; GROUP(x) == 3 && i < 3000; i++) out[0];
            out[GROUP(x) >= 3 && LOCAL(x) == 2 ? 1000 : 0] = 0;
        }"""
        pattern = r"kernel k, work-item \(14\) in workgroup \(3\): .*offset 4000 .*argument 0"
        for program, threads in itertools.product(self.programs(source), (1, 2, 8)):
            self.refuse(
                1,
                pattern,
                "run",
                *program,
                "--global",
                400,
                "--local",
                4,
                "--threads",
                threads,
                "--arg",
                "i32[1]",
            )

    def test_objects_that_cannot_run(self) -> None:
        empty = "kernel void k() {}"
        self.write("host", b"\x7fELF\2\1\1" + bytes(9) + b"\3\0\x3e\0" + bytes(44))
        for status, pattern, words in [
            (1, "not linked", [self.clang("unlinked", empty, "-c")]),
            (1, "not a GPU code object", ["host"]),
            (77, "gfx90a", [self.clang("other", empty, "-mcpu=gfx90a")]),
            (77, "image", [self.clang("image", "kernel void k(image2d_t i) {}")]),
            (2, "for gfx900, which cannot run on ref", [self.clang("plain", empty), "-t", "ref"]),
            (1, "cut short", [self.write("short", self.read("plain")[:900])]),
        ]:
            with self.subTest(pattern):
                self.refuse(status, pattern, "run", *words, "--global", 1)

    def test_damage_is_refused_or_harmless(self) -> None:
        data = self.read(self.clang("k.hsaco", VARIABLES))
        done = subprocess.run([TOOLS / "device_damage_tool"], input=data, stdout=subprocess.PIPE, check=True)
        whole, prefixes, copies = map(int, done.stdout.split())
        self.assertEqual((whole, prefixes), (0, len(data) - 4))
        self.assertGreater(copies, 500)


if __name__ == "__main__":
    unittest.main()
