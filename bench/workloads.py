"""For each kernel in kernels/: its inputs, and the right answer worked out in plain Python.

Where there is a choice the answer comes by another method than the kernel's.
"""

import cmath
import hashlib
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from statistics import NormalDist

from toolchain import Argument, Buffer, Launch


@dataclass
class Workload:
    """The kernel's first argument is its result, which starts as zeros."""

    grid: Sequence[int]
    workgroup: Sequence[int]
    inputs: Sequence[Argument]
    kind: str
    expected: Sequence[float]
    tolerance: float = 0  # as a share of the largest expected value

    def launch(self, *options: str) -> Launch:
        result = Buffer.of(self.kind, [0] * len(self.expected))
        return Launch(self.grid, self.workgroup, [result, *self.inputs], options)


WORKLOADS: dict[str, Callable[[Random], Workload]] = {}


def workload(make: Callable[[Random], Workload]) -> Callable[[Random], Workload]:
    WORKLOADS[make.__name__] = make
    return make


def reals(chance: Random, count: int, low: float = -1, high: float = 1, kind: str = "f32") -> list[float]:
    return Buffer.of(kind, [chance.uniform(low, high) for _ in range(count)]).values()


def f32(values: Sequence[float]) -> Buffer:
    return Buffer.of("f32", values)


def rows(values: Sequence[float], width: int) -> list[Sequence[float]]:
    return [values[first : first + width] for first in range(0, len(values), width)]


def flatten(lists: Iterable[Iterable[float]]) -> list[float]:
    return list(itertools.chain.from_iterable(lists))


def dot(a: Iterable[float], b: Iterable[float]) -> float:
    return math.fsum(map(operator.mul, a, b))


@workload
def matmul(chance: Random) -> Workload:
    n = 128
    a, b = reals(chance, n * n), reals(chance, n * n)
    c = [dot(row, b[column::n]) for row in rows(a, n) for column in range(n)]
    return Workload([n // 4, n // 4], [16, 16], [f32(a), f32(b), f"i32:{n}"], "f32", c, 1e-5)


@workload
def convolution(chance: Random) -> Workload:
    filters, channels, height, width = 4, 8, 28, 30
    image, weights = reals(chance, channels * height * width), reals(chance, filters * channels * 9)

    def patch(y: int, x: int) -> list[float]:
        places = itertools.product(range(channels), range(y - 1, y + 2), range(x - 1, x + 2))
        return [
            image[(c * height + i) * width + j] if 0 <= i < height and 0 <= j < width else 0
            for c, i, j in places
        ]

    patches = [patch(y, x) for y in range(height) for x in range(width)]
    out = [max(dot(taps, pixels), 0) for taps in rows(weights, channels * 9) for pixels in patches]
    inputs: list[Argument] = [f32(image), f32(weights), f"i32:{channels}", f"i32:{height}", f"i32:{width}"]
    return Workload([32, 32, filters], [16, 8, 1], inputs, "f32", out, 1e-5)


@workload
def attention(chance: Random) -> Workload:
    length, width, scale = 192, 16, 0.25
    queries, keys, values = (reals(chance, length * width, -2, 2) for _ in range(3))
    out = []
    for i, query in enumerate(rows(queries, width)):
        weights = [math.exp(scale * dot(query, key)) for key in rows(keys, width)[: i + 1]]
        out += [dot(weights, values[d::width]) / sum(weights) for d in range(width)]
    return Workload([length], [64], [f32(queries), f32(keys), f32(values), f"f32:{scale}"], "f32", out, 1e-5)


@workload
def fft(chance: Random) -> Workload:
    n, batches = 256, 8
    signals = reals(chance, 2 * n * batches)
    roots = [cmath.exp(-2j * math.pi * k / n) for k in range(n)]
    out = []
    for signal in rows(signals, 2 * n):
        points = [complex(*pair) for pair in rows(signal, 2)]
        for k in range(n):
            total = sum(point * roots[j * k % n] for j, point in enumerate(points))
            out += [total.real, total.imag]
    return Workload([batches * n // 2], [n // 2], [f32(signals)], "f32", out, 1e-5)


@workload
def scan(chance: Random) -> Workload:
    numbers = [chance.randrange(1 << 20) for _ in range(16 * 512)]
    out = flatten(itertools.accumulate(row[:-1], initial=0) for row in rows(numbers, 512))
    return Workload([len(numbers) // 2], [256], [Buffer.of("u32", numbers)], "u32", out)


@workload
def sort(chance: Random) -> Workload:
    keys = [chance.getrandbits(32) for _ in range(8 * 512)]
    out = flatten(sorted(row) for row in rows(keys, 512))
    return Workload([len(keys) // 2], [256], [Buffer.of("u32", keys), "local:2048"], "u32", out)


@workload
def histogram(chance: Random) -> Workload:
    data = bytes(int(chance.triangular(0, 256)) for _ in range(80_000))
    counts = [data.count(byte) for byte in range(256)]
    return Workload([1024], [128], [Buffer("u8", data), f"u32:{len(data) // 4}"], "u32", counts)


@workload
def sparse_product(chance: Random) -> Workload:
    n = 2000
    starts = list(itertools.accumulate((int(chance.expovariate(0.1)) for _ in range(n)), initial=0))
    columns = [chance.randrange(n) for _ in range(starts[-1])]
    entries, x = reals(chance, starts[-1], kind="f64"), reals(chance, n, kind="f64")
    y = [dot(entries[a:b], (x[column] for column in columns[a:b])) for a, b in itertools.pairwise(starts)]
    matrix = [Buffer.of("i32", starts), Buffer.of("i32", columns), Buffer.of("f64", entries)]
    return Workload([2048], [128], [*matrix, Buffer.of("f64", x), f"i32:{n}"], "f64", y, 1e-13)


@workload
def nbody(chance: Random) -> Workload:
    n, softening = 256, 0.015625
    bodies = rows(reals(chance, 4 * n, 0, 4), 4)
    out = []
    for body in bodies:
        pulls = [other[3] / (math.dist(body[:3], other[:3]) ** 2 + softening) ** 1.5 for other in bodies]
        out += [dot(pulls, (other[axis] - body[axis] for other in bodies)) for axis in range(3)] + [0]
    return Workload([n], [64], [f32(flatten(bodies)), f"i32:{n}", f"f32:{softening}"], "f32", out, 1e-5)


@workload
def sha256(chance: Random) -> Workload:
    blocks = 3
    messages = [chance.randbytes(64 * blocks - 9) for _ in range(256)]
    padded = b"".join(message + b"\x80" + (8 * len(message)).to_bytes(8, "big") for message in messages)
    digests = b"".join(hashlib.sha256(message).digest() for message in messages)
    return Workload([len(messages)], [64], [Buffer("u8", padded), f"i32:{blocks}"], "u8", digests)


@workload
def ray_march(_: Random) -> Workload:
    width, steps, far = 64, 64, 12.0

    def scene(x: float, y: float, z: float) -> float:
        sphere = math.hypot(x, y - 0.25, z - 4) - 1
        torus = math.hypot(math.hypot(x, z - 4) - 1.5, y + 0.5) - 0.25
        return min(min(sphere, torus) - max(0.5 - abs(sphere - torus), 0) ** 2 / 2, y + 1)

    def depth_at(x: int, y: int) -> float:
        ray = ((x + 0.5) / width - 0.5, 0.5 - (y + 0.5) / width, 1)
        depth = 0.0
        for _ in range(steps):
            clearance = scene(*(part * depth / math.hypot(*ray) for part in ray))
            if depth >= far or clearance < 0.001:
                break
            depth += clearance
        return min(depth, far)

    depths = [depth_at(x, y) for y in range(width) for x in range(width)]
    # Rounding may allow a ray one more step, of about the threshold's length.
    return Workload([width, width], [8, 8], [f"i32:{width}", f"i32:{steps}"], "f32", depths, 0.002 / far)


@workload
def stencil(chance: Random) -> Workload:
    n, rate = 32, 0.125
    heat = reals(chance, n**3)
    out = [0.0] * n**3
    for z, y, x in itertools.product(range(1, n - 1), repeat=3):
        at = (z * n + y) * n + x
        out[at] = heat[at] + rate * sum(
            heat[at + step] + heat[at - step] - 2 * heat[at] for step in (1, n, n * n)
        )
    return Workload([n, n], [32, 4], [f32(heat), f"i32:{n}", f"f32:{rate}"], "f32", out, 1e-6)


@workload
def reduction(chance: Random) -> Workload:
    count, width = 16, 6000
    numbers = reals(chance, count * width)
    sums = [math.fsum(row) for row in rows(numbers, width)]
    return Workload([count * 256], [256], [f32(numbers), f"u32:{width // 4}"], "f32", sums, 1e-5)


@workload
def transpose(chance: Random) -> Workload:
    height, width = 120, 200
    matrix = reals(chance, height * width)
    out = flatten(matrix[column::width] for column in range(width))
    return Workload([7 * 32, 4 * 8], [32, 8], [f32(matrix), f"i32:{height}", f"i32:{width}"], "f32", out)


@workload
def black_scholes(chance: Random) -> Workload:
    n, rate, volatility = 4096, 0.03125, 0.25
    spots, strikes, years = reals(chance, n, 10, 100), reals(chance, n, 10, 100), reals(chance, n, 0.25, 10)
    normal = NormalDist().cdf
    prices = []
    for spot, strike, time in zip(spots, strikes, years, strict=True):
        d1 = (math.log(spot / strike) + (rate + volatility**2 / 2) * time) / (volatility * math.sqrt(time))
        d2, owed = d1 - volatility * math.sqrt(time), strike * math.exp(-rate * time)
        prices += [spot * normal(d1) - owed * normal(d2), owed * normal(-d2) - spot * normal(-d1)]
    inputs: list[Argument] = [f32(spots), f32(strikes), f32(years), f"f32:{rate}", f"f32:{volatility}"]
    return Workload([n], [256], inputs, "f32", prices, 1e-5)


@workload
def nearest(chance: Random) -> Workload:
    queries, points = ([chance.randrange(10_000) for _ in range(2 * count)] for count in (256, 300))
    out: list[float] = []
    for x, y in rows(queries, 2):
        distances = [(a - x) ** 2 + (b - y) ** 2 for a, b in rows(points, 2)]
        out += sorted(range(len(distances)), key=distances.__getitem__)[:8]
    return Workload([256], [64], [Buffer.of("i32", queries), Buffer.of("i32", points), "i32:300"], "i32", out)


@workload
def tree_search(chance: Random) -> Workload:
    leaves, count = 1024, 256
    points = rows(reals(chance, 2 * leaves, 0, 1), 2)
    boxes = [[0.0] * 4] * (2 * leaves)

    def build(node: int, inside: list[Sequence[float]]) -> None:
        xs, ys = zip(*inside, strict=True)
        boxes[node] = [min(xs), min(ys), max(xs), max(ys)]
        if len(inside) > 1:
            inside = sorted(inside, key=operator.itemgetter(node.bit_length() % 2))
            build(2 * node, inside[: len(inside) // 2])
            build(2 * node + 1, inside[len(inside) // 2 :])

    build(1, points)
    queries = f32(flatten([x, y, x + 0.2, y + 0.1] for x, y in rows(reals(chance, 2 * count, 0, 0.9), 2)))
    counts = [sum(a <= x <= c and b <= y <= d for x, y in points) for a, b, c, d in rows(queries.values(), 4)]
    return Workload([count], [64], [queries, f32(flatten(boxes)), f"i32:{leaves}"], "i32", counts)


@workload
def edit_distance(chance: Random) -> Workload:
    pattern = bytes(chance.choices(b"ACGT", k=24))
    words = [bytes(chance.choices(b"ACGT", k=chance.randint(10, 40))) for _ in range(256)]

    def distance(word: bytes) -> int:
        table = [[i + j for j in range(len(word) + 1)] for i in range(len(pattern) + 1)]
        for (i, a), (j, b) in itertools.product(enumerate(pattern), enumerate(word)):
            table[i + 1][j + 1] = min(table[i][j + 1] + 1, table[i + 1][j] + 1, table[i][j] + (a != b))
        return table[-1][-1]

    texts = [b"".join(word.ljust(40) for word in words), bytes(map(len, words)), pattern]
    inputs: list[Argument] = [*(Buffer("u8", text) for text in texts), f"i32:{len(pattern)}"]
    return Workload([len(words)], [64], inputs, "u8", [distance(word) for word in words])


@workload
def solve(chance: Random) -> Workload:
    n, count = 6, 256
    solutions = reals(chance, n * count, kind="f64")
    systems = []
    for solution in rows(solutions, n):
        for row in rows(reals(chance, n * n, kind="f64"), n):
            systems += [*row, dot(row, solution)]
    return Workload([count], [64], [Buffer.of("f64", systems)], "f64", solutions, 1e-9)


@workload
def quantised_product(chance: Random) -> Workload:
    count, blocks = 256, 16
    packed = chance.randbytes(count * blocks * 16)
    scales, x = reals(chance, count * blocks, kind="f16"), reals(chance, blocks * 32, kind="f16")
    nibbles = flatten((byte & 15, byte >> 4) for byte in packed)
    weights = [(nibble - 8) * scales[i // 32] for i, nibble in enumerate(nibbles)]
    inputs: list[Argument] = [
        Buffer("u8", packed),
        Buffer.of("f16", scales),
        Buffer.of("f16", x),
        f"i32:{blocks}",
    ]
    return Workload([count], [64], inputs, "f32", [dot(row, x) for row in rows(weights, len(x))], 1e-5)


@workload
def modular_power(chance: Random) -> Workload:
    modulus = (1 << 61) - 1
    bases, exponents = ([chance.getrandbits(64) for _ in range(256)] for _ in range(2))
    out = [pow(base, exponent, modulus) for base, exponent in zip(bases, exponents, strict=True)]
    constants = [f"u64:{modulus}", f"u64:{pow(2, 128, modulus)}"]
    return Workload(
        [256], [64], [Buffer.of("u64", bases), Buffer.of("u64", exponents), *constants], "u64", out
    )
