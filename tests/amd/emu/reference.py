"""IEEE 754 arithmetic on exact fractions, which the emulator's floats are compared with."""

import math
import random
import struct
from dataclasses import dataclass
from fractions import Fraction

NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO = range(4)
Number = float | Fraction


@dataclass(frozen=True)
class Format:
    bits: int
    digits: int
    code: str

    @property
    def bias(self) -> int:
        return (1 << (self.bits - self.digits - 1)) - 1

    @property
    def sign(self) -> int:
        return 1 << (self.bits - 1)

    @property
    def least_normal(self) -> int:
        return 1 << (self.digits - 1)

    @property
    def infinity(self) -> int:
        return self.sign - self.least_normal

    def value(self, bits: int) -> float:
        return float(struct.unpack(self.code, (bits % (2 * self.sign)).to_bytes(self.bits // 8, "little"))[0])

    def is_nan(self, bits: int) -> bool:
        return bits % self.sign > self.infinity

    def flush(self, bits: int) -> int:
        return bits if bits & self.infinity else bits & self.sign

    def round(self, number: Number, rounding: int = NEAREST) -> int:
        if isinstance(number, float) and (number == 0 or not math.isfinite(number)):
            return int.from_bytes(struct.pack(self.code, number), "little")
        top, bottom = abs(number).as_integer_ratio()
        if top == 0:
            return 0
        exponent = top.bit_length() - bottom.bit_length()
        exponent -= top << max(-exponent, 0) < bottom << max(exponent, 0)
        exponent = max(exponent, 1 - self.bias)
        shift = self.digits - 1 - exponent
        bottom <<= max(-shift, 0)
        whole, rest = divmod(top << max(shift, 0), bottom)
        outward = rounding == (DOWNWARD if number < 0 else UPWARD)
        whole += 2 * rest + whole % 2 > bottom if rounding == NEAREST else outward and rest > 0
        largest = self.infinity - (rounding != NEAREST and not outward)
        return min((exponent + self.bias - 1) * self.least_normal + whole, largest) | self.sign * (number < 0)

    def sample(self, chance: random.Random) -> int:
        """Edges, short significands that make ties, ordinary sizes, and any bits at all."""
        one, normal, infinity = self.bias * self.least_normal, self.least_normal, self.infinity
        edges = [0, 1, 3, normal - 1, normal, one, one - 1, one + 1, infinity - 1, infinity, self.sign - 1]
        near_one = one + chance.randrange(-8 * normal, 14 * normal)
        tiny, huge = chance.randrange(4 * normal), infinity - chance.randrange(4 * normal)
        short = near_one & -(normal >> 4)
        choices = [chance.choice(edges), near_one, near_one, short, tiny, huge, chance.randrange(self.sign)]
        return chance.choice(choices) | self.sign * chance.randrange(2)


FORMATS = {"f16": Format(16, 11, "<e"), "f32": Format(32, 24, "<f"), "f64": Format(64, 53, "<d")}


def fused(a: float, b: float, c: float, rounding: int) -> Number:
    """a * b + c, unrounded."""
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    signs = {math.copysign(1, a) * math.copysign(1, b), math.copysign(1, c)}
    return exact or math.copysign(0, min(signs) if rounding == DOWNWARD else max(signs))


def product(a: float, b: float) -> Number:
    return Fraction(a) * Fraction(b) if a and b and math.isfinite(a) and math.isfinite(b) else a * b


def quotient(a: float, b: float) -> Number:
    if b == 0:
        return a * math.copysign(math.inf, b)
    return Fraction(a) / Fraction(b) if a and math.isfinite(a) and math.isfinite(b) else a / b


def root(a: float) -> Number:
    """Close enough to round correctly to a double."""
    if a <= 0 or not math.isfinite(a):
        return math.nan if a < 0 else a
    return Fraction(math.isqrt(int(Fraction(a) * 4**700)), 2**700)
