"""What each vector ALU opcode and modifier must compute."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from reference import FORMATS, NEAREST, TOWARD_ZERO, UPWARD, Number, fused, product, quotient, root

from cases import (
    F16,
    F32,
    F64,
    KEEP_DENORMALS,
    Case,
    decode,
    field,
    find,
    join,
    middle,
    op,
    pieces,
    reverse,
    same,
    saturate,
    signed,
)


def sad(a: int, b: int, masked: bool = False) -> int:
    return sum(abs(x - y) for x, y in zip(pieces(a, 8, 4), pieces(b, 8, 4), strict=True) if y or not masked)


def permute(a: int, b: int, selectors: int) -> int:
    data = pieces(a << 32 | b, 8, 8)
    choices = data + [255 * (data[i] >> 7) for i in (1, 3, 5, 7)] + [0, 255]
    return join([choices[min(s, 13)] for s in pieces(selectors, 8, 4)], 8)


def integer_cases() -> Iterator[Case]:
    for name, formula in {
        "mov_b32": lambda a: a,
        "not_b32": operator.invert,
        "bfrev_b32": lambda a: reverse(a, 32),
        "ffbh_u32": lambda a: find(a, 32, "1", True),
        "ffbh_i32": lambda a: find(a, 32, "10"[a >> 31], True),
        "ffbl_b32": lambda a: find(a, 32, "1", False),
        "sat_pk_u8_i16": lambda a: join([saturate(signed(x, 16), "u8") for x in pieces(a, 16, 2)], 8),
    }.items():
        yield op(f"v_{name}", same("u32", 1), formula)
    for name, formula in {
        "and_b32": operator.and_,
        "or_b32": operator.or_,
        "xor_b32": operator.xor,
        "mul_lo_u32": operator.mul,
        "bcnt_u32_b32": lambda a, b: a.bit_count() + b,
        "bfm_b32": lambda a, b: (1 << a % 32) - 1 << b % 32,
    }.items():
        yield op(f"v_{name}", same("u32", 2), formula)
    for name, formula in {
        "or3_b32": lambda a, b, c: a | b | c,
        "and_or_b32": lambda a, b, c: a & b | c,
        "bfi_b32": lambda a, b, c: a & b | ~a & c,
        "lshl_or_b32": lambda a, b, c: a << b % 32 | c,
        "lshl_add_u32": lambda a, b, c: (a << b % 32) + c,
        "add_lshl_u32": lambda a, b, c: a + b << c % 32,
        "add3_u32": lambda a, b, c: a + b + c,
        "xad_u32": lambda a, b, c: (a ^ b) + c,
        "alignbit_b32": lambda a, b, c: (a << 32 | b) >> c % 32,
        "alignbyte_b32": lambda a, b, c: (a << 32 | b) >> c % 4 * 8,
        "perm_b32": permute,
        "lerp_u8": lambda *v: join(
            [(x + y + z % 2) // 2 for x, y, z in zip(*(pieces(w, 8, 4) for w in v), strict=True)], 8
        ),
    }.items():
        yield op(f"v_{name}", same("u32", 3), formula)
    yield Case(
        "v_and_b32 {c}, 0x0f0f0f0f, {c}; v_perm_b32 {d}, {a}, {b}, {c}",
        same("u32", 3),
        lambda a, b, c: permute(a, b, c & 0x0F0F0F0F),
    )
    yield Case("v_cndmask_b32 {d}, {a}, {b}, vcc", "u32 u32 u32 u1", lambda a, b, c: b if c else a)
    yield Case("v_swap_b32 {a}, {b}; v_sub_u32 {d}, {a}, {b}", same("u32", 2), lambda a, b: b - a)
    yield op("v_mul_lo_u16", same("u16", 2), operator.mul)
    for bits in (16, 32, 64):
        count = "u16" if bits == 16 else "u32"
        yield op(f"v_lshlrev_b{bits}", f"u{bits} {count} u{bits}", lambda a, b, n=bits: b << a % n)
        yield op(f"v_lshrrev_b{bits}", f"u{bits} {count} u{bits}", lambda a, b, n=bits: b >> a % n)
        yield op(f"v_ashrrev_i{bits}", f"i{bits} {count} i{bits}", lambda a, b, n=bits: b >> a % n)
    for name, masked in (("qsad", False), ("mqsad", True)):
        yield op(
            f"v_{name}_pk_u16_u8",
            "u64 u64 u32 u64",
            lambda a, b, c, m=masked: join([sad(a >> 8 * i, b, m) + (c >> 16 * i) for i in range(4)], 16),
        )
    yield Case(
        "v_mqsad_u32_u8 v[12:15], {a}, {b}, v[4:7]; v_mov_b32 {d}, v14",
        "u32 u64 u32 u32",
        lambda a, b, c: sad(a >> 16, b, True) + c,
    )
    for s in "iu":
        yield op(f"v_mul_hi_{s}32", same(f"{s}32", 2), lambda a, b: a * b >> 32)
        yield op(f"v_mul_hi_{s}32_{s}24", f"{s}32 {s}24 {s}24", lambda a, b: a * b >> 32)
        yield op(f"v_bfe_{s}32", same(f"{s}32", 3), lambda a, b, c, s=s: field(a, b % 32, c % 32, s == "i"))
        yield op(
            f"v_cvt_pk_{s}16_{s}32",
            same(f"{s}32", 2),
            lambda a, b, s=s: join([saturate(a, f"{s}16"), saturate(b, f"{s}16")], 16),
        )
        for kind in (f"{s}16", f"{s}32"):
            for name, choose in (("min", min), ("max", max), ("min3", min), ("max3", max), ("med3", middle)):
                yield op(f"v_{name}_{kind}", same(kind, 3 if "3" in name else 2), choose)


def saturating_cases() -> Iterator[Case]:
    def mad(a: int, b: int, c: int) -> int:
        return a * b + c

    for kind in ("u16", "i16", "u32", "i32"):
        yield op(f"v_add_{kind}", same(kind, 2), operator.add)
        yield op(f"v_sub_{kind}", same(kind, 2), operator.sub)
    for kind in ("u16", "u32"):
        yield op(f"v_subrev_{kind}", same(kind, 2), lambda a, b: b - a)
    for s in "iu":
        yield op(f"v_mul_{s}32_{s}24", f"{s}32 {s}24 {s}24", operator.mul)
        yield op(f"v_mad_{s}32_{s}24", f"{s}32 {s}24 {s}24 {s}32", mad)
        yield op(f"v_mad_{s}32_{s}16", f"{s}32 {s}16 {s}16 {s}32", mad)
        yield op(f"v_mad_{s}16", same(f"{s}16", 3), mad)
        yield op(f"v_mad_legacy_{s}16", same(f"{s}16", 3), mad)
        yield Case(
            f"v_mad_{s}64_{s}32 {{d}}, vcc, {{a}}, {{b}}, {{c}}",
            f"{s}64 {s}32 {s}32 {s}64",
            lambda a, b, c: (a * b + c, a * b + c >> 64 & 1),
        )
    for name, formula in {
        "sad_u8": lambda a, b, c: sad(a, b) + c,
        "msad_u8": lambda a, b, c: sad(a, b, True) + c,
        "sad_hi_u8": lambda a, b, c: (sad(a, b) << 16) + c,
        "sad_u16": lambda a, b, c: abs(a % 65536 - b % 65536) + abs((a >> 16) - (b >> 16)) + c,
        "sad_u32": lambda a, b, c: abs(a - b) + c,
    }.items():
        yield op(f"v_{name}", same("u32", 3), formula)
    for plain, chained, total in (
        ("add", "addc", lambda a, b, c=0: a + b + c),
        ("sub", "subb", lambda a, b, c=0: a - b - c),
        ("subrev", "subbrev", lambda a, b, c=0: b - a - c),
    ):

        def carrying(*values: int, total: Callable[..., int] = total) -> tuple[int, bool]:
            return total(*values), total(*values) >> 32 != 0

        yield Case(f"v_{plain}_co_u32 {{d}}, vcc, {{a}}, {{b}}", same("u32", 2), carrying)
        yield Case(f"v_{chained}_co_u32 {{d}}, vcc, {{a}}, {{b}}, vcc", "u32 u32 u32 u1", carrying)


def with_clamp(case: Case) -> Case:
    def formula(*values: int) -> Any:
        result, kind = case.formula(*values), case.types.split()[0]
        return (saturate(result[0], kind), result[1]) if isinstance(result, tuple) else saturate(result, kind)

    return replace(case, text=f"{case.text} clamp", formula=formula)


def extreme(choose: Callable[..., float]) -> Callable[..., float]:
    def formula(*values: float) -> float:
        numbers = [value for value in values if value == value] or [math.nan]
        return choose(numbers, key=lambda value: (value, math.copysign(1, value)))

    return formula


def whole(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda a: math.copysign(function(a), a) if math.isfinite(a) else a


def scaled(a: float, exponent: int) -> Number:
    return Fraction(a) * Fraction(2) ** middle(-3000, exponent, 3000) if a and math.isfinite(a) else a


def rounded_cases(r: int) -> Iterator[Case]:
    """The opcodes that follow the rounding mode `r`."""
    for kind in FORMATS:
        yield op(f"v_add_{kind}", same(kind, 2), lambda a, b: fused(a, 1, b, r))
        yield op(f"v_mul_{kind}", same(kind, 2), product)
        yield op(f"v_fma_{kind}", same(kind, 3), lambda a, b, c: fused(a, b, c, r))
        yield op(f"v_ldexp_{kind}", f"{kind} {kind} {'i16' if kind == 'f16' else 'i32'}", scaled)
    for kind in ("f16", "f32"):
        yield op(f"v_sub_{kind}", same(kind, 2), lambda a, b: fused(a, 1, -b, r))
        yield op(f"v_subrev_{kind}", same(kind, 2), lambda a, b: fused(b, 1, -a, r))

        def unfused(a: float, b: float, c: float, kind: str = kind) -> Number:
            return fused(decode(kind, FORMATS[kind].round(product(a, b), r), True), 1, c, r)

        constant = hex(FORMATS[kind].round(3.25))
        yield op(f"v_mad_{kind}", same(kind, 3), unfused, flushes=True)
        yield Case(f"v_mac_{kind} {{d}}, {{a}}, {{b}}", same(kind, 3), unfused, flushes=True)
        yield op(
            f"v_madak_{kind}",
            same(kind, 2),
            lambda a, b, f=unfused: f(a, b, 3.25),
            f", {constant}",
            flushes=True,
        )
        yield Case(
            f"v_madmk_{kind} {{d}}, {{a}}, {constant}, {{b}}",
            same(kind, 2),
            lambda a, b, f=unfused: f(a, 3.25, b),
            flushes=True,
        )
    for pair in (("f16", "f32"), ("f32", "f64")):
        for result, source in (pair, pair[::-1]):
            yield op(f"v_cvt_{result}_{source}", f"{result} {source}", float)
    for kind in FORMATS:
        for source in ("i16", "u16") if kind == "f16" else ("i32", "u32"):
            yield op(f"v_cvt_{kind}_{source}", f"{kind} {source}", float)
    yield op("v_mul_legacy_f32", same("f32", 2), lambda a, b: product(a, b) if a and b else 0.0)


def fraction(a: float, kind: str) -> float:
    return min(a - math.floor(a), 1 - 2.0 ** -FORMATS[kind].digits) + 0.0 if math.isfinite(a) else math.nan


def cube(x: float, y: float, z: float) -> tuple[float, ...]:
    """The face, s, t and twice the major axis, as OpenGL's table of cube map faces has them."""
    faces = [(-z, -y, x), (z, -y, x), (x, z, y), (x, -z, y), (x, -y, z), (-x, -y, z)]
    axis = 2 if abs(z) >= abs(x) and abs(z) >= abs(y) else 1 if abs(y) >= abs(x) else 0
    face = 2 * axis + ((x, y, z)[axis] < 0)
    return float(face), faces[face][0], faces[face][1], 2 * faces[face][2]


def normalised(a: float, s: str) -> int:
    return 0 if a != a else round(middle(-1, a, 1) * 32767 if s == "i" else middle(0, a, 1) * 65535)


def float_cases() -> Iterator[Case]:
    for kind in FORMATS:
        for name, function in (
            ("trunc", math.trunc),
            ("ceil", math.ceil),
            ("floor", math.floor),
            ("rndne", round),
        ):
            yield op(f"v_{name}_{kind}", same(kind, 1), whole(function))
            yield op(f"v_{name}_{kind}", same(kind, 1), whole(function), rounding=UPWARD)
        exponent = "i16" if kind == "f16" else "i32"
        yield op(f"v_fract_{kind}", same(kind, 1), lambda a, k=kind: 0.0 if a == 0 else fraction(a, k))
        yield op(f"v_frexp_mant_{kind}", same(kind, 1), lambda a: math.frexp(a)[0])
        yield op(f"v_frexp_exp_{exponent}_{kind}", f"{exponent} {kind}", lambda a: math.frexp(a)[1])
        yield op(f"v_min_{kind}", same(kind, 2), extreme(min))
        yield op(f"v_max_{kind}", same(kind, 2), extreme(max))
        for result in (exponent, exponent.replace("i", "u")):
            yield op(f"v_cvt_{result}_{kind}", f"{result} {kind}", lambda a, k=result: saturate(a, k))
        options: dict[str, Any] = {"ulps": 2**29 if kind == "f64" else 1, "flushes": kind == "f32"}
        yield op(f"v_rcp_{kind}", same(kind, 1), lambda a: quotient(1, a), **options)
        yield op(f"v_sqrt_{kind}", same(kind, 1), root, **options)
        yield op(f"v_rsq_{kind}", same(kind, 1), lambda a: quotient(1, float(root(a))), **options)
        if kind == "f64":
            continue
        yield op(f"v_exp_{kind}", same(kind, 1), lambda a: math.inf if a > 200 else 2.0**a, **options)
        yield op(
            f"v_log_{kind}",
            same(kind, 1),
            lambda a: math.log2(a) if a > 0 else -math.inf if a == 0 else math.nan,
            **options,
        )
        for name, wave in (("sin", math.sin), ("cos", math.cos)):
            yield op(f"v_{name}_{kind}", same(kind, 1), lambda a, f=wave: turn(f, a), ulps=1)
        yield op(f"v_min3_{kind}", same(kind, 3), extreme(min))
        yield op(f"v_max3_{kind}", same(kind, 3), extreme(max))
        yield op(
            f"v_med3_{kind}",
            same(kind, 3),
            lambda *v: extreme(min)(*v) if any(x != x for x in v) else middle(*v) or None,
        )
        for s in "iu":
            yield op(
                f"v_cvt_pknorm_{s}16_{kind}",
                f"u32 {kind} {kind}",
                lambda a, b, s=s: join([normalised(a, s), normalised(b, s)], 16),
            )
    for s in "iu":
        yield op(f"v_cvt_norm_{s}16_f16", f"{s}16 f16", lambda a, s=s: normalised(a, s))
    for i, name in enumerate(("id", "sc", "tc", "ma")):
        yield op(f"v_cube{name}_f32", same("f32", 3), lambda *v, i=i: cube(*v)[i])
        yield op(f"v_cvt_f32_ubyte{i}", "f32 u32", lambda a, i=i: float(a >> 8 * i & 255))
    yield op("v_cvt_off_f32_i4", "f32 u32", lambda a: signed(a, 4) / 16)
    yield op("v_cvt_flr_i32_f32", "i32 f32", lambda a: saturate(whole(math.floor)(a), "i32"))
    yield op("v_cvt_rpi_i32_f32", "i32 f32", lambda a: saturate(whole(math.floor)(a + 0.5), "i32"))
    yield op("v_cvt_pk_u8_f32", "u32 f32 u32 u32", put_byte)
    yield Case("v_cvt_pkaccum_u8_f32 {d}, {a}, {b}", "u32 f32 u32 u32", put_byte)
    yield op("v_cvt_pkrtz_f16_f32", "u32 f32 f32", lambda *v: halves(*v, rounding=TOWARD_ZERO))
    yield op("v_pack_b32_f16", "u32 f16 f16", halves)
    for segment in (0, 1, 2, 20):
        yield op("v_trig_preop_f64", "f64 f64", lambda a, n=segment: two_over_pi(a, n), f", {segment}")


def turn(function: Callable[[float], float], a: float) -> float:
    if not math.isfinite(a):
        return math.nan
    value = function(2 * math.pi * math.remainder(a, 1))
    return float(round(value)) if a and math.remainder(a, 0.25) == 0 else value


def put_byte(a: float, b: int, c: int) -> int:
    return c & ~(255 << b % 4 * 8) | saturate(a, "u8") << b % 4 * 8


def halves(*values: Number, rounding: int = NEAREST) -> int | None:
    return None if any(v != v for v in values) else join([F16.round(v, rounding) for v in values], 16)


def two_over_pi(a: float, segment: int) -> float:
    """With pi from the Bailey-Borwein-Plouffe series."""
    terms = ((4, 1), (-2, 4), (-1, 5), (-1, 6))
    pi = sum((top << 1300 - 4 * k) // (8 * k + bottom) for k in range(325) for top, bottom in terms)
    exponent = F64.round(abs(a)) >> 52
    last = 53 * (segment + 1) + max(exponent - 1077, 0)
    digits = ((2 << 1300 + 1201) // pi << last >> 1201) % 2**53
    return F64.value(F64.round(Fraction(digits << 128 * (exponent >= 1968), 2**last), TOWARD_ZERO))


def classify(bits: int, kind: str) -> int:
    form = FORMATS[kind]
    size = bits % form.sign
    if form.is_nan(bits):
        return int(size & form.least_normal // 2 != 0)
    rank = 0 if size == 0 else 1 if size < form.least_normal else 2 if size < form.infinity else 3
    return 5 - rank if bits & form.sign else 6 + rank


def compare_cases() -> Iterator[Case]:
    """An opcode's number has a bit for each of less, equal, greater and unordered."""
    floats = ["f", "lt", "eq", "le", "gt", "lg", "ge", "o"]
    floats += ["u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"]
    integers = ["f", "lt", "eq", "le", "gt", "ne", "ge", "t"]
    for kind in (f"{letter}{bits}" for letter in "fiu" for bits in (16, 32, 64)):
        names = floats if kind in FORMATS else integers

        def expected(a: float, b: float, count: int = len(names)) -> int:
            relation = 0 if a < b else 1 if a == b else 2 if a > b else 3
            return join([number >> relation & 1 for number in reversed(range(count))], 1)

        for compare, restore in (("v_cmp", ""), ("v_cmpx", "s_mov_b64 vcc, exec; s_mov_b64 exec, -1;")):
            steps = [
                f"{compare}_{n}_{kind} vcc, {{a}}, {{b}}; {restore} v_addc_co_u32 {{d}}, vcc, {{d}}, {{d}}, vcc"
                for n in names
            ]
            yield Case("; ".join(["v_mov_b32 {d}, 0", *steps]), f"u32 {kind} {kind}", expected)
    for kind, form in FORMATS.items():
        for flip in (0, form.infinity):  # which makes the edges of integers into infinities and NaNs
            top, constant = ("v3", flip >> 32) if kind == "f64" else ("v2", flip)
            yield Case(
                f"v_xor_b32 {top}, {constant}, {top}; v_cmp_class_{kind} vcc, {{a}}, {{b}}",
                f"u32 u{form.bits} u32",
                lambda a, b, k=kind, flip=flip: (None, b >> classify(a ^ flip, k) & 1),
            )


def half(word: int, upper: int, kind: str = "f16") -> Any:
    return decode(kind, word >> 16 * upper)


def clamped(value: Number) -> Number:
    return min(value, 1.0) if value > 0 else 0.0


def modifier_cases() -> Iterator[Case]:
    for kind in FORMATS:
        yield Case(
            f"v_fma_{kind} {{d}}, -{{a}}, |{{b}}|, -|{{c}}|",
            same(kind, 3),
            lambda a, b, c: fused(-a, abs(b), -abs(c), NEAREST),
        )
        yield op(f"v_mul_{kind}", same(kind, 2), lambda a, b: clamped(product(a, b)), "clamp")
        yield op(
            f"v_max_{kind}",
            same(kind, 1),
            lambda a: a if a != a else clamped(a),
            ", {a} clamp",
            mode=KEEP_DENORMALS,
        )
        yield op(f"v_mul_{kind}", same(kind, 2), product, "mul:2")  # ignored in IEEE mode
        for text, factor in (("mul:2", 2), ("mul:4", 4), ("div:2", 0.5)):
            yield op(
                f"v_floor_{kind}",
                same(kind, 1),
                lambda a, f=factor: whole(math.floor)(a) * f + 0.0,
                text,
                mode=0,
                flushes=True,
            )
        yield op(f"v_add_{kind}", same(kind, 1), lambda a: fused(a, 1, -4, NEAREST), ", -4.0")
    yield op(
        "v_mul_f16",
        same("f16", 2),
        lambda a, b: middle(-65504.0, a * b, 65504.0) if math.isfinite(a * b) else a * b,
        mode=KEEP_DENORMALS | 1 << 23,
    )
    yield Case(
        "v_cndmask_b32 {d}, -{a}, |{b}|, vcc", "u32 u32 u32 u1", lambda a, b, c: b % 2**31 if c else a ^ 2**31
    )

    # What becomes of the half of the register that a 16-bit result leaves.
    yield Case("v_add_u16 {d}, {a}, {b}", same("u32", 3), lambda a, b, c: (a + b) % 65536)
    yield op("v_mad_legacy_u16", same("u32", 3), lambda a, b, c: (a * b + c) % 65536)
    yield op("v_mad_u16", same("u32", 3), lambda a, b, c: join([a * b + c, c >> 16], 16))
    yield op(
        "v_mad_u16",
        same("u32", 3),
        lambda a, b, c: join([c, (a >> 16) * b + (c >> 16)], 16),
        "op_sel:[1,0,1,1]",
    )

    selects = {
        "BYTE_0": (0, 8),
        "BYTE_1": (8, 8),
        "BYTE_2": (16, 8),
        "BYTE_3": (24, 8),
        "WORD_0": (0, 16),
        "WORD_1": (16, 16),
        "DWORD": (0, 32),
    }
    for name, (shift, bits) in selects.items():
        yield Case(
            f"v_sub_u32_sdwa {{d}}, sext({{a}}), {{b}} src0_sel:{name} src1_sel:{name}",
            same("u32", 2),
            lambda a, b, s=shift, n=bits: field(a, s, n, True) - field(b, s, n, False),
        )
        for unused in ("PAD", "SEXT", "PRESERVE"):
            kept = ~((1 << bits) - 1 << shift) if unused == "PRESERVE" else 0
            yield Case(
                f"v_not_b32_sdwa {{d}}, {{a}} dst_sel:{name} dst_unused:UNUSED_{unused}",
                same("u32", 2),
                lambda a, b, s=shift, n=bits, u=unused, k=kept: field(~a, 0, n, u == "SEXT") << s | b & k,
            )
    yield Case(
        "v_mul_f16_sdwa {d}, -{a}, {b} src0_sel:WORD_1", "f16 u32 f16", lambda a, b: product(-half(a, 1), b)
    )
    yield Case(
        "v_cmp_lt_i32_sdwa vcc, sext({a}), {b} src0_sel:BYTE_1",
        same("i32", 2),
        lambda a, b: (None, signed(a >> 8, 8) < b),
    )


def packed_cases() -> Iterator[Case]:
    def packed(name: str, kind: str, sources: int, formula: Callable[..., Any], suffix: str = "") -> Case:
        def both(*words: int) -> int | None:
            results = [formula(*(half(word, upper, kind) for word in words)) for upper in (0, 1)]
            return halves(*results) if kind == "f16" else join(results, 16)

        return op(f"v_pk_{name}", same("u32", sources), both, suffix)

    for kind in ("i16", "u16"):
        for name, formula in (("add", operator.add), ("sub", operator.sub), ("min", min), ("max", max)):
            yield packed(f"{name}_{kind}", kind, 2, formula)
        yield packed(f"mad_{kind}", kind, 3, lambda a, b, c: a * b + c)
        yield packed(f"sub_{kind}", kind, 2, lambda a, b, k=kind: saturate(a - b, k), "clamp")
    yield packed("mul_lo_u16", "u16", 2, operator.mul)
    yield packed("lshlrev_b16", "u16", 2, lambda a, b: b << a % 16)
    yield packed("lshrrev_b16", "u16", 2, lambda a, b: b >> a % 16)
    yield packed("ashrrev_i16", "i16", 2, lambda a, b: b >> a % 16)
    yield packed("add_f16", "f16", 2, operator.add)
    yield packed("mul_f16", "f16", 2, product)
    yield packed("fma_f16", "f16", 3, lambda a, b, c: fused(a, b, c, NEAREST))
    yield packed("min_f16", "f16", 2, lambda a, b: extreme(min)(a, b) if a == a and b == b else math.nan)
    yield packed("max_f16", "f16", 2, lambda a, b: extreme(max)(a, b) if a == a and b == b else math.nan)
    yield packed("mul_f16", "f16", 1, lambda a: a * 2, ", 2.0 op_sel_hi:[1,0]")
    yield op(
        "v_pk_add_f16",
        same("u32", 2),
        lambda a, b: halves(half(a, 1) - half(b, 0), half(b, 1) - half(a, 0)),
        "op_sel:[1,0] op_sel_hi:[0,1] neg_lo:[0,1] neg_hi:[1,0]",
    )

    def mixed(a: int, b: int, c: int) -> float:
        multiplied = decode("f32", F32.round(product(-half(a, 1), decode("f32", b, True))), True)
        return float(decode("f32", F32.round(fused(multiplied, 1, abs(half(c, 0)), NEAREST)), True))

    operands = "{d}, -{a}, {b}, |{c}| op_sel:[1,0,0] op_sel_hi:[1,0,1]"
    yield Case(f"v_mad_mix_f32 {operands}", "f32 u32 u32 u32", mixed)
    yield Case(f"v_mad_mixlo_f16 {operands}", "f16 u32 u32 u32", mixed)
    yield Case(
        f"v_mad_mixhi_f16 {operands}", same("u32", 3), lambda a, b, c: halves(half(c, 0), mixed(a, b, c))
    )
