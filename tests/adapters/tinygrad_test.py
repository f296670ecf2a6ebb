#!/usr/bin/env python3
"""Runs tinygrad on its own mock gfx1100, with Seawall as the compiler. TINYGRAD names a checkout.

That emulator is not Seawall's, and was checked on hardware. The expected values are plain Python arithmetic.
"""

import math
import os
import random
import sys
import unittest
from pathlib import Path

SKIPPED = 77
if not os.environ.get("TINYGRAD"):
    print("skipped: set TINYGRAD to the path of a tinygrad checkout")
    sys.exit(SKIPPED)
os.environ["DEV"] = "MOCKKFD+AMD:LLVM:gfx1100"
os.environ.setdefault("SEAWALL_LIBRARY", str(Path(os.environ["SEAWALL_BUILD"]).resolve() / "libseawall.so"))
# The mock would open LLVM for its disassembler. Given another library, any use of LLVM fails, in workers too.
os.environ["LLVM_PATH"] = os.environ["SEAWALL_LIBRARY"]
sys.path[:0] = [os.environ["TINYGRAD"], str(Path(__file__).resolve().parents[2] / "adapters")]

import seawall_tinygrad  # noqa: E402
from tinygrad import Device, Tensor, dtypes, nn  # noqa: E402
from tinygrad.device import CompileError  # noqa: E402
from tinygrad.helpers import Context  # noqa: E402


def numbers(*shape, draw=lambda: random.uniform(-1, 1)):
    return [numbers(*shape[1:], draw=draw) for _ in range(shape[0])] if shape else draw()


def flat(values):
    return [x for row in values for x in flat(row)] if isinstance(values, list) else [values]


def product(a, b):
    return [
        [sum(map(math.prod, zip(row, column, strict=True))) for column in zip(*b, strict=True)] for row in a
    ]


class TinygradTest(unittest.TestCase):
    def setUp(self):
        random.seed(1)
        self.sources = []
        compiler = Device["AMD"].renderer.compiler
        self.assertIsInstance(compiler, seawall_tinygrad.SeawallCompiler)
        compiler.compile = lambda text: self.sources.append(text) or type(compiler).compile(compiler, text)

    def tearDown(self):
        self.assertFalse("libLLVM" in Path("/proc/self/maps").read_text())

    def assert_close(self, tensor, wanted, tolerance=1e-4):
        for found, value in zip(flat(tensor.tolist()), flat(wanted), strict=True):
            self.assertAlmostEqual(found, value, delta=tolerance * max(1, abs(value)))

    def test_matrix_product(self):
        a, b = numbers(24, 40), numbers(40, 36)
        self.assert_close(Tensor(a) @ Tensor(b), product(a, b))

    def test_matrix_products_with_wmma(self):
        for factors, sums, name in [
            (dtypes.half, dtypes.float, "f32.16x16x16.f16"),
            (dtypes.half, dtypes.half, "f16.16x16x16.f16"),
            (dtypes.bfloat16, dtypes.float, "f32.16x16x16.bf16"),
            (dtypes.int8, dtypes.int32, "i32.16x16x16.iu8"),
        ]:
            with self.subTest(name), Context(PARALLEL=0):
                a, b = (numbers(32, 32, draw=lambda: random.randint(-4, 4)) for _ in range(2))
                left, right = (Tensor(values).cast(factors).realize() for values in (a, b))
                self.assert_close(left.matmul(right, dtype=sums).realize().float(), product(a, b), 0)
                self.assertIn(f"llvm.amdgcn.wmma.{name}", "".join(self.sources))

    def test_convolution(self):
        image, weights = numbers(2, 8, 8), numbers(3, 2, 3, 3)
        taps = [(c, i, j) for c in range(2) for i in range(3) for j in range(3)]
        wanted = [
            sum(image[c][y + i][x + j] * kernel[c][i][j] for c, i, j in taps)
            for kernel in weights
            for y in range(6)
            for x in range(6)
        ]
        self.assert_close(Tensor([image]).conv2d(Tensor(weights)), wanted)

    def test_softmax(self):
        rows = numbers(6, 50, draw=lambda: random.uniform(-8, 8))
        wanted = [[math.exp(x) / sum(map(math.exp, row)) for x in row] for row in rows]
        self.assert_close(Tensor(rows).softmax(), wanted, 1e-6)

    def test_reductions(self):
        rows = numbers(5, 256)
        self.assert_close(Tensor(rows).sum(), sum(flat(rows)))
        self.assert_close(Tensor(rows).max(axis=1), list(map(max, rows)), 1e-7)
        self.assert_close(Tensor(rows).argmin(axis=1), [row.index(min(row)) for row in rows], 0)

    def test_training(self):
        """Two layers with a rectifier between, under gradient descent on the mean square error."""
        x, y, first, second, rate = numbers(8, 4), numbers(8, 2), numbers(4, 6), numbers(6, 2), 0.2
        layers = [Tensor(first), Tensor(second)]
        optimiser = nn.optim.SGD(layers, lr=rate)

        def each(function, *matrices):
            return [list(map(function, *rows)) for rows in zip(*matrices, strict=True)]

        def transposed(matrix):
            return list(zip(*matrix, strict=True))

        for _ in range(4):
            with Context(TRAINING=1):
                optimiser.zero_grad()
                ((Tensor(x) @ layers[0]).relu() @ layers[1] - Tensor(y)).square().mean().backward()
                optimiser.step()
            hidden = each(lambda value: max(value, 0), product(x, first))
            outer = each(lambda found, wanted: 2 * (found - wanted) / 16, product(hidden, second), y)
            inner = each(lambda slope, value: slope * (value > 0), product(outer, transposed(second)), hidden)
            first = each(lambda weight, slope: weight - rate * slope, first, product(transposed(x), inner))
            second = each(
                lambda weight, slope: weight - rate * slope, second, product(transposed(hidden), outer)
            )
        self.assert_close(layers[0], first)
        self.assert_close(layers[1], second)

    def test_bad_source_is_an_error(self):
        with self.assertRaisesRegex(CompileError, "line 2: .*%missing"):
            Device["AMD"].renderer.compiler.compile("define i32 @f() {\n  ret i32 %missing\n}")


if __name__ == "__main__":
    unittest.main()
