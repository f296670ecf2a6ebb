"""How a test describes an instruction and the formula that it must follow."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reference import FORMATS, NEAREST

F16, F32, F64 = FORMATS.values()
KEEP_DENORMALS, DX10_CLAMP, IEEE = 0xF0, 0x100, 0x200


@dataclass
class Case:
    """`types` are the result's and then the sources'. In `text`, {d} is the result, and {a} to {c} are sources.
    A formula gives the result, or the result and a flag (VCC, or SCC). The result's register starts as the
    last source, and a source of type u1 is the flag."""

    text: str
    types: str
    formula: Callable[..., Any]
    rounding: int = NEAREST
    flushes: bool = False
    ulps: int = 0
    mode: int = KEEP_DENORMALS | DX10_CLAMP | IEEE


def width(kind: str) -> int:
    return int(kind[1:])


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def decode(kind: str, bits: int, flushes: bool = False) -> Any:
    if kind in FORMATS:
        return FORMATS[kind].value(FORMATS[kind].flush(bits) if flushes else bits)
    return signed(bits, width(kind)) if kind[0] == "i" else bits % (1 << width(kind))


def saturate(value: float, kind: str) -> int:
    low = -(1 << width(kind) - 1) if kind[0] == "i" else 0
    return 0 if value != value else int(max(low, min(value, low + (1 << width(kind)) - 1)))


def sample(kind: str, chance: random.Random) -> int:
    bits = width(kind)
    if kind in FORMATS:
        value = FORMATS[kind].sample(chance)
        value |= FORMATS[kind].least_normal // 2 * FORMATS[kind].is_nan(value)  # no signalling NaNs
    else:
        near_power = (1 << chance.randrange(bits + 1)) - chance.randrange(2)
        edge = chance.choice([0, 1, -1, 1 << bits - 1, (1 << bits - 1) - 1])
        value = chance.choice([edge, near_power, chance.randrange(-40, 70), chance.getrandbits(bits)]) % (
            1 << bits
        )
    return value | chance.getrandbits(16) << 16 if bits == 16 else value


def op(name: str, types: str, formula: Callable[..., Any], suffix: str = "", **options: Any) -> Case:
    operands = ", ".join(["{d}", "{a}", "{b}", "{c}"][: len(types.split())])
    return Case(f"{name} {operands} {suffix}", types, formula, **options)


def same(kind: str, sources: int) -> str:
    return " ".join([kind] * (sources + 1))


def pieces(value: int, bits: int, count: int) -> list[int]:
    return [value >> bits * i & (1 << bits) - 1 for i in range(count)]


def join(values: list[int], bits: int) -> int:
    return sum(value % (1 << bits) << bits * i for i, value in enumerate(values))


def find(value: int, bits: int, digit: str, from_top: bool) -> int:
    return format(value % (1 << bits), f"0{bits}b")[:: 1 if from_top else -1].find(digit)


def reverse(value: int, bits: int) -> int:
    return int(format(value, f"0{bits}b")[::-1], 2)


def field(value: int, offset: int, bits: int, is_signed: bool) -> int:
    return 0 if bits == 0 else signed(value >> offset, bits) if is_signed else (value >> offset) % (1 << bits)


def middle(*values: Any) -> Any:
    return sorted(values)[1]
