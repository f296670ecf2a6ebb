"""The command line: usage, argument SPECs, NumPy files, and what happens to output files."""

import ast
import contextlib
import itertools
import json
import os
import pty
import random
import resource
import stat
import struct
import subprocess
import unittest

from command import SEAWALL, CommandTest, pack, unpack

KERNELS = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @keep(ptr addrspace(1) %data) {
  ret void
}
define amdgpu_kernel void @put(ptr addrspace(1) %out, i32 %value) {
  store i32 %value, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @put3(ptr addrspace(1) %out, <3 x float> %value) {
  store <3 x float> %value, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @spin(ptr addrspace(1) %out) {
  br label %again
again:
  store volatile i32 1, ptr addrspace(1) %out
  br label %again
}
"""


def run(kernel: str) -> list[str]:
    return ["run", "k.ll", "-t", "ref", "--global", "1", "--kernel", kernel]


def npy(header: str, data: bytes, version: int = 1) -> bytes:
    length = struct.pack("<H" if version == 1 else "<I", len(header) + 1)
    return b"\x93NUMPY" + bytes([version, 0]) + length + header.encode() + b"\n" + data


def describe(descr: object, shape: tuple[int, ...], fortran: bool = False) -> str:
    return repr({"descr": descr, "fortran_order": fortran, "shape": shape})


class KernelsTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.ll", KERNELS)


class Usage(KernelsTest):
    def test_help_and_version(self) -> None:
        self.assertRegex(self.succeed("--version"), rb"^seawall \d+\.\d+\.\d+\n$")
        self.assertIn(b"seawall compile", self.succeed("--help"))
        self.assertIn(b"--dump-after", self.succeed("compile", "--help"))
        self.assertRegex(self.succeed("run", "-h"), rb"\d+ instructions by default")

    def test_wrong_usage(self) -> None:
        for words, pattern in [
            ("", "usage:"),
            ("frobnicate", "unknown command"),
            ("compile k.ll -o out", "name a target.*gfx900"),
            ("compile k.ll -t gfx900", "-o"),
            ("compile -t gfx900 -o out", "no input"),
            ("compile k.ll k.ll -t gfx900 -o out", "two inputs"),
            ("compile k.ll -t z80 -o out", "unknown target `z80`.*gfx900"),
            ("compile k.ll -t ref -o out", "unknown target"),
            ("compile k.ll -t gfx900 -o", "needs a value"),
            ("compile k.ll --verify=yes", "takes no value"),
            ("compile k.ll --global 1", "unknown option"),
            ("compile k.ll -t gfx900 -o out --target-env vulkan9", "no target environment `vulkan9`"),
            ("compile k.ll -t gfx900 -o out --max-bounds-checks 0", "checks of --robust"),
            ("compile k.ll -t gfx9000 -o out", "unknown target"),
            ("run k.ll --global 1 --device vulkan --robust=private", "only buffers"),
            ("run k.ll -t z80", "gfx900.*ref"),
            ("run k.ll", "--global"),
            ("run k.ll --global 0", "numbers from 1"),
            ("run k.ll --global 1,2,3,4", "one to three"),
            ("run k.ll --global 4294967296", "4294967295"),
            ("run k.ll --global 4,", "commas"),
            ("run k.ll --global 4 --local 2,2", "more dimensions"),
            ("run k.ll --global 4 --threads -1", "a number"),
            ("run - --global 1 --arg @-", "only once"),
            ("run k.ll -t ref --global 1", "keep, put, put3, spin"),
            ("run k.ll -t ref --global 1 --kernel putt", "no kernel `putt`"),
            ("compile k.ll -t gfx900 -o out --kernel putt", "no kernel `putt`.* keep, put, put3, spin"),
        ]:
            with self.subTest(words):
                self.refuse(2, pattern, *words.split())

    def test_a_named_kernel_is_the_only_one_compiled(self) -> None:
        refused = 'define void @refused() {\n  call void asm "", ""()\n  ret void\n}\n'
        self.write("more.ll", KERNELS + refused)
        self.succeed("compile", "k.ll", "-t", "gfx900", "--emit-ir", "-o", "k.ir")
        for source, target in [("more.ll", "gfx900"), ("more.ll", "tgllp"), ("k.ir", "gfx900")]:
            with self.subTest(source=source, target=target):
                words = ["-t", target, "--kernel", "put", "--verify", "-S", "-o", "-"]
                listing = self.succeed("compile", source, *words)
                self.assertRegex(listing, rb"\bput\b")
                self.assertNotRegex(listing, rb"keep|put3|spin|refused")

    def test_a_code_object_cannot_be_changed_by_running_it(self) -> None:
        self.succeed("compile", "k.ll", "-t", "gfx1100", "--kernel", "put", "-o", "k")
        for option in ["--max-vgprs=32", "--max-sgprs=32", "--subgroup-size=64", "--spec=0=1"]:
            self.refuse(2, "a code object cannot be", "run", "k", "--global", 1, option)

    def test_two_dashes_end_the_options(self) -> None:
        self.write("-k.ll", KERNELS)
        words = ["compile", "-t", "gfx900", "-o", "-"]
        self.assertEqual(self.succeed(*words, "--", "-k.ll"), self.succeed(*words, "k.ll"))

    def test_a_quoted_word_cannot_drive_the_terminal(self) -> None:
        self.refuse(2, r"unknown command `\?\[31m`", "\x1b[31m")

    def test_missing_features_are_named(self) -> None:
        for words, pattern in [
            ("compile k.ll -t gfx90a -o out", "gfx90a"),
            ("compile k.ll -t gfx1012 -o out", "gfx1012"),
        ]:
            with self.subTest(words):
                self.refuse(77, pattern, *words.split())

    def test_an_error_shows_its_line(self) -> None:
        self.write("bad.ll", "define amdgpu_kernel void @k() {\n\t%x = frobnicate i32 1\n  ret void\n}\n")
        message = self.refuse(1, r"^bad.ll:2:7: error: ", "run", "bad.ll", "-t", "ref", "--global", 1)
        self.assertEqual(message.splitlines()[1:], ["  \t%x = frobnicate i32 1", "  \t     ^"])
        self.refuse(1, "^absent.ll: error: cannot read", "run", "absent.ll", "--global", 1)

    @unittest.skipUnless(os.path.exists("/dev/pts/ptmx"), "there are no terminals, as in a bare chroot")
    def test_progress_shows_on_a_terminal(self) -> None:
        screen, terminal = pty.openpty()
        command = [SEAWALL, *run("spin"), "--arg", "i32[1]", "--max-instructions", str(10**15)]
        with subprocess.Popen(command, stderr=terminal, cwd=self.folder) as process:
            os.close(terminal)
            shown = b""
            with contextlib.suppress(OSError):
                while b"workgroups" not in shown:
                    shown += os.read(screen, 100)
            process.kill()
        os.close(screen)
        self.assertIn(b"0 of 1 workgroups", shown)


class Arguments(KernelsTest):
    def test_buffers_print_as_written(self) -> None:
        for kind, code, text in [
            ("i8", "b", "-128 127"),
            ("u16", "H", "0 65535"),
            ("i64", "q", "-9223372036854775808 9223372036854775807"),
            ("u64", "Q", "18446744073709551615"),
            ("f16", "e", "0.1 65504 6e-08 -inf -0"),
            ("f32", "f", "0.1 100 3.4028235e+38 1e-45 nan"),
            ("f64", "d", "0.30000000000000004 5e-324 -2.5"),
        ]:
            with self.subTest(kind):
                words = text.split()
                spec = f"{kind}[{len(words)}]:{','.join(words)}"
                printed = self.succeed(*run("keep"), "--arg", spec, "--print", 0, "--save", "0=out")
                self.assertEqual(printed.decode(), text + "\n")
                self.assertEqual(
                    self.read("out"), pack(code, [(float if kind[0] == "f" else int)(w) for w in words])
                )

    def test_halves_round_as_python_does(self) -> None:
        chance = random.Random(1)
        values = [chance.randint(-4094, 4094) * 2.0 ** chance.randint(-30, 4) for _ in range(2000)]
        spec = f"f16[{len(values)}]:{','.join(map(repr, values))}"
        self.assertEqual(self.succeed(*run("keep"), "--arg", spec, "--save", "0=-"), pack("e", values))

    def test_values(self) -> None:
        for spec, want in [
            ("i32:-7", -7),
            ("i32:0xffffffff", -1),
            ("bytes:0a010000", 266),
            ("u16:1,1", 65537),
        ]:
            printed = self.succeed(*run("put"), "--arg", "i32[2]:9", f"--arg={spec}", "--print", 0)
            self.assertEqual(printed.decode(), f"{want} 9\n")
        self.assertEqual(
            self.succeed(*run("put3"), "--arg", "f32[4]", "--arg", "f32:1,2,3", "--print", 0), b"1 2 3 0\n"
        )

    def test_bad_specs(self) -> None:
        numbers = (
            "i8:128 i8:-129 u8:-1 u64:18446744073709551616 i32:1.5 f16:65520 f32:1e39 f32:x i32: i32:1,,2"
        )
        forms = "7 i i32 f8:1 i24:1 i32[ i32[2]x i32[3]:1,2 i32[0]:1 i32[99999999999999] "
        forms += "bytes:abc bytes:zz local:1k"
        for spec in (numbers + " " + forms).split():
            with self.subTest(spec):
                self.refuse(2, "--arg", *run("keep"), "--arg", spec)

    def test_arguments_must_suit_the_kernel(self) -> None:
        for words, pattern in [
            ("--arg i32[1]", "takes 2 arguments, but got 1\n.*a buffer.*\n.*a value of 4 bytes"),
            ("--arg i32[1] --arg i64:1", "argument 1 .* 8 bytes, but must be a value of 4 bytes"),
            ("--arg i32:1 --arg i32:1", "argument 0 .* must be a buffer"),
            ("--arg local:4 --arg i32:1", "must be a buffer"),
            ("--arg i32[1] --arg null", "is null"),
            ("--arg i32[1] --arg i32:1 --print 1", "not a buffer"),
            ("--arg i32[1] --arg i32:1 --print 2", "names no argument"),
            ("--arg i32[1] --arg i32:1 --save 0", "N=FILE"),
        ]:
            with self.subTest(words):
                self.refuse(2, pattern, *run("put"), *words.split())

    def test_standard_input(self) -> None:
        data = random.Random(2).randbytes(200_000)
        self.assertEqual(self.succeed(*run("keep"), "--arg", "@-", "--save", "0=-", stdin=data), data)
        words = ["run", "-", *run("put")[2:], "--arg", "i32[1]", "--arg", "i32:5", "--print", "0"]
        self.assertEqual(self.succeed(*words, stdin=KERNELS.encode()), b"5\n")


class NumPy(KernelsTest):
    def round_trip(self, file: bytes) -> tuple[object, bytes]:
        self.succeed(*run("keep"), "--arg", "@" + self.write("in.npy", file), "--save", "0=out.npy")
        saved = self.read("out.npy")
        start = 10 + unpack("H", saved[8:10])[0]
        self.assertEqual((saved[:8], start % 64, saved[start - 1]), (b"\x93NUMPY\1\0", 0, ord("\n")))
        return ast.literal_eval(saved[10:start].decode()), saved[start:]

    def test_types_orders_and_versions(self) -> None:
        types = {"i2": "h", "u4": "I", "i8": "q", "f2": "e", "f4": "f", "f8": "d"}
        for (name, code), order, version in itertools.product(types.items(), "<>", (1, 2, 3)):
            file = npy(describe(order + name, (2, 3)), struct.pack(f"{order}6{code}", *range(6)), version)
            want = {"descr": "<" + name, "fortran_order": False, "shape": (2, 3)}
            self.assertEqual(self.round_trip(file), (want, pack(code, range(6))))

    def test_unusual_arrays(self) -> None:
        for descr, shape, size in [("|b1", (3,), 3), ("<c8", (2,), 16), ("<f4", (), 4), ("|u1", (4, 0), 0)]:
            header = describe(descr, shape)
            self.assertEqual(
                self.round_trip(npy(header, b"\1" * size)), (ast.literal_eval(header), b"\1" * size)
            )
        self.assertEqual(
            self.round_trip(npy('{"shape":(1L,),"fortran_order":False,"descr":"|i1"}', b"x"))[1], b"x"
        )

    def test_column_major_becomes_row_major(self) -> None:
        stored = [100 * i + 10 * j + k for k in range(4) for j in range(3) for i in range(2)]
        file = npy(describe("<i4", (2, 3, 4), fortran=True), pack("i", stored))
        self.assertEqual(unpack("i", self.round_trip(file)[1]), sorted(stored))

    def test_bad_files(self) -> None:
        good = npy(describe("<i4", (2,)), bytes(8))
        cases = [(1, good[:length]) for length in range(len(good))]
        cases += [
            (1, good + b"x"),
            (1, npy(describe("<i4", (2**40, 2**40)), b"")),
            (1, npy("{'descr': '<i4'}", b"")),
        ]
        cases += [
            (77, npy(describe(descr, (0,)), b"")) for descr in ("|O", "<U3", "<f16", "", [("a", "<i4")])
        ]
        for status, file in [*cases, (77, npy("{}", b"", 4))]:
            with self.subTest(file):
                self.refuse(
                    status, "^in.npy: error: ", *run("keep"), "--arg", "@" + self.write("in.npy", file)
                )


class Outputs(KernelsTest):
    PUT = (*run("put"), "--arg", "i32[1]", "--arg", "i32:7")

    def test_a_fault_changes_nothing(self) -> None:
        self.write("old", "old")
        saves = ["--save", "0=old", "--save", "0=new", "--stats", "stats", "--print", "0"]
        self.refuse(1, "k.ll:6.*outside argument 0", *run("put"), "--arg", "i8[3]", "--arg", "i32:7", *saves)
        self.refuse(1, "limit of 5000", *run("spin"), "--arg", "i32[1]", "--max-instructions", 5000, *saves)
        self.assertEqual(self.read("old"), b"old")

    def test_one_bad_output_stops_all(self) -> None:
        for path in ("absent/out", ".", "/dev/full"):
            self.refuse(1, "cannot write", *self.PUT, "--save", "0=good", "--save", f"0={path}")

    def test_the_input_is_not_overwritten(self) -> None:
        self.refuse(2, "is the input", *self.PUT, "--save", "0=./k.ll")
        self.refuse(2, "is the input", "compile", "k.ll", "-t", "gfx900", "-o", "k.ll")

    def test_a_listing_does_not_replace_its_code_object(self) -> None:
        self.succeed("compile", self.write("own.ll", KERNELS), "-t", "gfx900", "-o", "own.o")
        self.refuse(2, "is the input", "dis", "own.o", "-o", "./own.o")

    def test_a_write_that_fails_midway(self) -> None:
        self.write("old", "old")
        done = subprocess.run(
            [SEAWALL, *run("keep"), "--arg", "u8[9000]", "--save", "0=old"],
            cwd=self.folder,
            capture_output=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
        self.assertEqual((done.returncode, self.read("old"), self.names()), (1, b"old", ["k.ll", "old"]))

    def test_links_and_modes_are_kept(self) -> None:
        (self.folder / self.write("real", "old")).chmod(0o640)
        (self.folder / "link").symlink_to("real")
        self.succeed(*self.PUT, "--save", "0=link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual(
            (self.read("real"), stat.S_IMODE((self.folder / "real").stat().st_mode)), (b"\7\0\0\0", 0o640)
        )

    def test_pipes_and_devices(self) -> None:
        os.mkfifo(self.folder / "pipe")
        reader = os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        printed = self.succeed(
            *self.PUT, "--save", "0=pipe", "--save", "0=/dev/null", "--save", "0=/dev/stdout"
        )
        self.assertEqual((printed, os.read(reader, 9)), (b"\7\0\0\0", b"\7\0\0\0"))

    def test_statistics(self) -> None:
        figures = json.loads(self.succeed(*self.PUT, "--global", 6, "--local", 2, "--stats", "-"))
        executed = figures.pop("executed")
        want = {"version": 1, "target": "ref", "kernel": "put", "workgroup_size": [2, 1, 1], "workgroups": 3}
        self.assertEqual(figures, want)
        self.assertEqual(executed["vector_memory"], 3)
        self.assertEqual(executed.pop("instructions"), sum(executed.values()))


if __name__ == "__main__":
    unittest.main()
