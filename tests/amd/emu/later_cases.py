"""What the ALU opcodes that came after gfx900 must compute, and those that changed."""

import math
import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from reference import NEAREST, Number, fused, product
from scalar_cases import LOGIC, nonzero
from vector_cases import extreme, half, halves

from cases import F16, F32, Case, decode, join, op, pieces, same, saturate, signed


def integer_dot(bits: int, signs: str, clamped_to: str = "") -> Callable[[int, int, int], int]:
    def formula(a: int, b: int, c: int) -> int:
        x, y = (
            [decode(f"{s}{bits}", p) for p in pieces(v, bits, 32 // bits)]
            for s, v in zip(signs, (a, b), strict=True)
        )
        total = sum(map(operator.mul, x, y)) + c
        return saturate(total, clamped_to) if clamped_to else total

    return formula


def brain(word: int, upper: int) -> float:
    return F32.value(word >> 16 * upper << 16)


def float_dot(a: int, b: int, c: float, element: Callable[[int, int], float] = half) -> Number | None:
    """No answer where the order of the sums, which the manuals leave open, could show."""
    terms = [element(a, 0) * element(b, 0), element(a, 1) * element(b, 1), c]
    if not all(map(math.isfinite, terms)):
        return sum(terms)
    exact = sum(map(Fraction, terms))
    return exact if abs(exact) * 2**20 > max(map(abs, terms)) else None


def signed_dot_cases() -> Iterator[Case]:
    for count, bits in ((2, 16), (4, 8), (8, 4)):
        for s in "iu":
            name, types = f"v_dot{count}_{s}32_{s}{bits}", f"{s}32 u32 u32 {s}32"
            yield op(name, types, integer_dot(bits, s + s))
            yield op(name, types, integer_dot(bits, s + s, f"{s}32"), "clamp")


def shared_cases() -> Iterator[Case]:
    yield op("v_xnor_b32", same("u32", 2), LOGIC["xnor"])
    yield Case("v_fmac_f32 {d}, {a}, {b}", same("f32", 3), lambda a, b, c: fused(a, b, c, NEAREST))
    yield op("v_dot2_f32_f16", "f32 u32 u32 f32", float_dot, ulps=1)
    yield op(
        "v_dot2_f32_f16",
        "f32 u32 u32 f32",
        lambda a, b, c: float_dot(join([a >> 16, a ^ 0x8000], 16), b, -c),
        "op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_lo:[0,0,1] neg_hi:[1,0,0]",
        ulps=1,
    )

    def mixed(a: int, b: int, c: int) -> float:
        exact = fused(-half(a, 1), decode("f32", b), abs(half(c, 0)), NEAREST)
        return F32.value(F32.round(exact))

    operands = "{d}, -{a}, {b}, |{c}| op_sel:[1,0,0] op_sel_hi:[1,0,1]"
    yield Case(f"v_fma_mix_f32 {operands}", "f32 u32 u32 u32", mixed)
    yield Case(f"v_fma_mixlo_f16 {operands}", "f16 u32 u32 u32", mixed)
    yield Case(
        f"v_fma_mixhi_f16 {operands}", same("u32", 3), lambda a, b, c: halves(half(c, 0), mixed(a, b, c))
    )


def gfx906_cases() -> Iterator[Case]:
    yield from shared_cases()
    yield from signed_dot_cases()


def rdna_cases() -> Iterator[Case]:
    yield op("v_xor3_b32", same("u32", 3), lambda a, b, c: a ^ b ^ c)
    yield Case("v_add3_u32 {d}, {a}, 0x12345, null", same("u32", 1), lambda a: a + 0x12345)
    yield Case("v_add_co_u32 {d}, null, {a}, {b}", "u32 u32 u32 u1", lambda a, b, c: (a + b, c))
    yield Case(
        "v_sub_co_ci_u32 {d}, vcc, {a}, {b}, vcc", "u32 u32 u32 u1", lambda a, b, c: (a - b - c, a < b + c)
    )
    yield Case(
        "v_cmpx_lt_i32 {a}, {b}; v_mov_b32 {d}, 7; s_mov_b64 exec, -1",
        "i32 i32 i32 u1",
        lambda a, b, c: (7 if a < b else c, c),
    )
    yield Case("v_mul_f64 {d}, {a}, 0x40450000", same("f64", 1), lambda a: product(a, 42))
    yield Case("v_pk_add_u16 {d}, {a}, 0x30002", same("u32", 1), lambda a: join([a + 2, (a >> 16) + 3], 16))
    for kind, constant in (("f16", F16.round(3.25)), ("f32", F32.round(3.25))):
        yield op(f"v_fmaak_{kind}", same(kind, 2), lambda a, b: fused(a, b, 3.25, NEAREST), f", {constant}")
        yield Case(
            f"v_fmamk_{kind} {{d}}, {{a}}, {constant}, {{b}}",
            same(kind, 2),
            lambda a, b: fused(a, 3.25, b, NEAREST),
        )
    yield Case(
        "v_pk_fmac_f16 {d}, {a}, {b}",
        same("u32", 3),
        lambda *words: halves(*(fused(*(half(word, upper) for word in words), NEAREST) for upper in (0, 1))),
    )
    yield Case("v_dot2c_f32_f16 {d}, {a}, {b}", "f32 u32 u32 f32", float_dot, ulps=1)
    yield Case(
        "v_dot2c_f32_f16 {d}, 2.0, {a}", "f32 u32 f32", lambda a, c: float_dot(0x40004000, a, c), ulps=1
    )
    yield op("v_fma_legacy_f32", same("f32", 3), lambda a, b, c: fused(a, b, c, NEAREST) if a and b else c)
    least = -F32.value(F32.infinity - 1)
    yield op(
        "v_mullit_f32",
        same("f32", 3),
        lambda a, b, c: (product(a, b) if a and b else 0.0) if b > least and c > 0 else least,
    )
    yield Case("s_denorm_mode 0; v_mul_f32 {d}, {a}, {b}", same("f32", 2), product, flushes=True)
    yield Case("s_round_mode 3; v_mul_f32 {d}, {a}, {b}", same("f32", 2), product, rounding=3)

    # Every 16-bit result keeps the other half of its register.
    yield Case("v_add_nc_u16 {d}, {a}, {b}", same("u32", 3), lambda a, b, c: join([a + b, c >> 16], 16))
    yield Case("v_cvt_f16_u16 {d}, {a}", "u32 u16 u32", lambda a, c: join([F16.round(a), c >> 16], 16))


def rdna2_cases() -> Iterator[Case]:
    yield from rdna_cases()
    yield Case("v_dot4c_i32_i8 {d}, {a}, {b}", "i32 u32 u32 i32", integer_dot(8, "ii"))
    yield Case("v_not_b32_sdwa {d}, {a} src0_sel:BYTE_2", same("u32", 1), lambda a: ~(a >> 16 & 255))


def brain_dot(a: int, b: int, c: int) -> int | None:
    def flushed(word: int, upper: int) -> float:
        return F32.value(F32.flush(word >> 16 * upper << 16))

    exact = float_dot(a, b, flushed(c, 0), flushed)
    if exact is None or not 2**-126 < abs(exact) < 2**127:
        return None
    step = Fraction(2) ** (math.frexp(exact)[1] - 8)
    return F32.round(round(exact / step) * step) >> 16


def rdna3_cases(wide: bool = False) -> Iterator[Case]:
    yield from shared_cases()
    yield from rdna_cases()
    for name in ("and", "or", "xor"):
        yield op(f"v_{name}_b16", same("u16", 2), LOGIC[name])
    yield op("v_not_b16", same("u16", 1), operator.invert)
    yield Case("v_cndmask_b16 {d}, {a}, {b}, vcc", "u16 u16 u16 u1", lambda a, b, c: b if c else a)
    yield op(
        "v_sat_pk_u8_i16",
        same("u32", 1),
        lambda a: join(
            [*(saturate(signed(x, 16), "u8") for x in pieces(a, 16, 2)), *pieces(a >> 16, 8, 2)], 8
        ),
    )
    for kind in ("f16", "f32", "i32", "u32"):
        low: Callable[..., Any] = extreme(min) if kind[0] == "f" else min
        high: Callable[..., Any] = extreme(max) if kind[0] == "f" else max
        yield op(f"v_maxmin_{kind}", same(kind, 3), lambda a, b, c, f=low, g=high: f(g(a, b), c))
        yield op(f"v_minmax_{kind}", same(kind, 3), lambda a, b, c, f=low, g=high: g(f(a, b), c))
    for s in "iu":
        yield op(f"v_cvt_{s}32_{s}16", f"{s}32 {s}16", int)
        yield op(
            f"v_cvt_pk_{s}16_f32", "u32 f32 f32", lambda *v, s=s: join([saturate(x, f"{s}16") for x in v], 16)
        )
    for count, bits in ((4, 8), (8, 4)):
        for signs in ("ui", "iu", "ii"):
            negs = f"neg_lo:[{int(signs[0] == 'i')},{int(signs[1] == 'i')},0]"
            yield op(
                f"v_dot{count}_i32_iu{bits}",
                "i32 u32 u32 i32",
                integer_dot(bits, signs, "i32"),
                f"{negs} clamp",
            )
    yield op("v_dot2_f32_bf16", "f32 u32 u32 f32", lambda a, b, c: float_dot(a, b, c, brain), ulps=1)
    yield op("v_dot2_f16_f16", "f16 u32 u32 f16", float_dot, ulps=1)
    yield op("v_dot2_bf16_bf16", "u16 u32 u32 u16", brain_dot)

    # llvm-mc 19 cannot spell these: v_fmac_f16 v8.h, v2.h, v4 and v_mov_b16 v8, v2.h.
    yield Case(
        ".long 0x6d100982",
        same("u32", 3),
        lambda a, b, c: halves(half(c, 0), fused(half(a, 1), half(b, 0), half(c, 1), NEAREST)),
    )
    yield Case(".long 0x7e103982", same("u32", 2), lambda a, c: join([a >> 16, c >> 16], 16))
    if not wide:  # each half reads what the other writes
        swap = "v_mov_b32 v5, {a}; v_dual_mov_b32 v5, {b} :: v_dual_add_nc_u32 {b}, v5, {b}; v_sub_nc_u32 {d}, {b}, v5"
        yield Case(swap, same("u32", 2), lambda a, b: a)
        pair = "v_dual_fmamk_f32 {d}, {a}, 0x40500000, {b} :: v_dual_cndmask_b32 v9, v3, v5"
        yield Case(pair, same("f32", 2), lambda a, b: fused(a, 3.25, b, NEAREST))


def rdna_scalar_cases() -> Iterator[Case]:
    yield op("s_pack_hl_b32_b16", same("u32", 2), lambda a, b: join([a >> 16, b], 16))
    yield Case("s_and_b64 null, {a}, {b}; s_mov_b64 {d}, null", same("u64", 2), lambda a, b: (0, a & b != 0))
    for name, formula in {**LOGIC, "andn1": lambda a, b: ~a & b, "orn1": lambda a, b: ~a | b}.items():
        for form in ("saveexec", "wrexec") if name.startswith("andn") else ("saveexec",):
            text = f"s_mov_b32 exec_lo, {{b}}; s_{name}_{form}_b32 {{d}}, {{a}};"
            yield Case(text + "s_mov_b32 {d}, exec_lo", same("u32", 2), nonzero(formula, 32))
            if name.startswith("andn"):
                yield Case(text, same("u32", 2), formula if form == "wrexec" else lambda a, b: b)
