"""Other people's programs, unchanged, through `seawall exec`: clinfo, CLBlast and PyOpenCL."""

import json
import os
import re
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from command import SEAWALL, CommandTest

# Debian's modules belong to Debian's interpreter.
PYTHON = "/usr/bin/python3"
OPENING = """
import numpy, pyopencl as cl, pyopencl.array as arrays
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
dice = numpy.random.default_rng(1)
"""

ALGORITHMS = """
from pyopencl.algorithm import RadixSort
from pyopencl.scan import InclusiveScanKernel
given = dice.integers(0, 1 << 16, 5000, dtype=numpy.int32)
there = arrays.to_device(queue, given)
assert arrays.sum(there).get() == given.sum()
sort = RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
assert (sort(there, key_bits=16)[0][0].get() == numpy.sort(given)).all()
InclusiveScanKernel(context, numpy.int32, "a + b", neutral="0")(there)
assert (there.get() == given.cumsum()).all()
print("right")
"""

PRODUCT = """
from ctypes import CDLL, byref, c_float, c_size_t as size, c_void_p as handle
m, n, k = 70, 45, 33
a, b = (dice.integers(-9, 9, shape).astype(numpy.float32) for shape in ((m, k), (k, n)))
matrices = [arrays.to_device(queue, one) for one in (a, b, numpy.zeros((m, n), numpy.float32))]
first, second, third = ((handle(one.data.int_ptr), size(0), size(one.shape[1])) for one in matrices)
ROWS, PLAIN = 101, 111
assert 0 == CDLL("libclblast.so.1").CLBlastSgemm(ROWS, PLAIN, PLAIN, size(m), size(n), size(k), c_float(1), *first,
                                                 *second, c_float(0), *third, byref(handle(queue.int_ptr)), None)
assert (matrices[2].get() == a @ b).all()
print("right")
"""

OVERRUN = '''
program = cl.Program(context, """kernel void peek(global int *at) {
    int own[4] = {at[0], at[0], at[0], at[0]};
    at[1] = own[at[0]];
}""").build()
there = arrays.to_device(queue, numpy.array([5, 9], numpy.int32))
program.peek(queue, (1,), None, there.data)
try:
    print(there.get()[1])
except cl.Error as error:
    print("error", error.code)
'''

LIMITS = """
device = context.devices[0]
words = (device.max_parameter_size - 16) // 4
program = cl.Program(context, "typedef struct { float at[%d]; } block;" % words +
                     "kernel void k(global float *to, block b, int i) { *to = b.at[i] / 2; }").build()
there = arrays.to_device(queue, numpy.ones(1, numpy.float32))
program.k(queue, (1,), None, there.data, numpy.full(words, 1e-39, numpy.float32).tobytes(), numpy.int32(words - 1))
print(there.get()[0] != 0, device.single_fp_config & cl.device_fp_config.DENORM != 0)
try:
    program.k(queue, (1,), None, there.data, bytes(4 * words), numpy.int32(0), global_offset=(1 << 32,))
except cl.Error as error:
    print(cl.status_code.to_string(error.code))
"""

UNDEFINED = """
try:
    cl.Program(context, "int absent(void); kernel void k(global int *a) { *a = absent(); }").build()
except cl.Error as error:
    print(error)
"""


class Clients(CommandTest):
    def through(self, options, *program):
        environment = {**os.environ, "PYOPENCL_NO_CACHE": "1", "XDG_CACHE_HOME": str(self.folder / "home")}
        command = [SEAWALL, "exec", *options, "--", *program]
        return subprocess.run(
            command,
            capture_output=True,
            text=True,
            env=environment,
            cwd=self.folder,
            timeout=600,
            check=False,
        )

    def python(self, options, script):
        done = self.through(options, PYTHON, "-c", OPENING + script)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def test_clinfo(self):
        done = self.through(["-t", "gfx1100", "-t", "tgllp", "-t", "ref"], "clinfo")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(
            re.findall(r"^  Device Name +(\w+)", done.stdout, re.MULTILINE), ["gfx1100", "tgllp", "ref"]
        )
        self.assertNotRegex(done.stdout, r"<\w+:\d+:|error -\d")

    def test_reduction_scan_and_sort(self):
        self.assertEqual(self.python([], ALGORITHMS).stdout, "right\n")

    def test_matrix_product_with_what_it_leaves(self):
        self.assertEqual(self.python(["-t", "gfx1100", "--keep", "kept"], PRODUCT).stdout, "right\n")
        self.assertEqual(
            {path.suffix for path in (self.folder / "kept").iterdir()}, {".o", ".s", ".json", ".jsonl"}
        )
        launches = [json.loads(line) for line in self.read("kept/launches.jsonl").splitlines()]
        self.assertRegex(launches[-1]["kernel"], "Xgemm")
        self.assertGreater(launches[-1]["executed"]["instructions"], 0)

    def test_devices_do_what_they_report(self):
        self.assertEqual(self.python(["-t", "ivb"], LIMITS).stdout, "False False\nINVALID_GLOBAL_OFFSET\n")
        self.assertEqual(self.python(["-t", "tgllp"], LIMITS).stdout, "True True\nINVALID_GLOBAL_OFFSET\n")

    def test_sanitize_fails_the_builds_that_the_device_would(self):
        self.assertRegex(self.python(["--sanitize"], UNDEFINED).stdout, "absent.* only declared")

    def test_the_cache_stays_where_it_was_named(self):
        done = self.through(["--cache", "cache"], "printenv", "SEAWALL_CACHE")
        self.assertEqual(done.stdout, f"{self.folder.resolve() / 'cache'}\n")

    def test_robust_and_sanitize(self):
        self.assertEqual(self.python(["--robust=private"], OVERRUN).stdout, "0\n")
        done = self.python(["--sanitize"], OVERRUN)
        self.assertEqual(done.stdout, "error -14\n")
        self.assertRegex(done.stderr, r":3:\d+: error: .*own")

    def test_the_cache_survives_crowds_and_damage(self):
        def run_one(_):
            return self.python(["--robust", "--cache", "cache"], OVERRUN).stdout

        with ThreadPoolExecutor(3) as pool:
            self.assertEqual(list(pool.map(run_one, range(3))), ["0\n"] * 3)
        (entry,) = (self.folder / "cache").iterdir()
        whole = entry.read_bytes()
        entry.write_bytes(whole.replace(b"store", b"stare"))
        self.assertEqual((run_one(0), entry.read_bytes() == whole), ("0\n", True))

    def test_wrong_usage(self):
        self.refuse(2, "name the program after `--`", "exec", "clinfo")
        self.refuse(2, "unknown target `gfx1`", "exec", "-t", "gfx1", "--", "clinfo")
        self.refuse(127, "no-such-program: error: cannot run", "exec", "--", "./no-such-program")


if __name__ == "__main__":
    unittest.main()
