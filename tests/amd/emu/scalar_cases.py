"""What each scalar ALU opcode must compute."""

import operator
from collections.abc import Callable, Iterator

from cases import Case, field, find, join, op, pieces, reverse, same, saturate, signed


def nonzero(formula: Callable[..., int], bits: int) -> Callable[..., tuple[int, bool]]:
    return lambda *values: (formula(*values), formula(*values) % (1 << bits) != 0)


def limited(formula: Callable[..., int], kind: str) -> Callable[..., tuple[int, bool]]:
    return lambda *values: (formula(*values), formula(*values) != saturate(formula(*values), kind))


LOGIC: dict[str, Callable[[int, int], int]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "andn2": lambda a, b: a & ~b,
    "orn2": lambda a, b: a | ~b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
}


def scalar_bit_cases(n: int) -> Iterator[Case]:
    u, i = f"u{n}", f"i{n}"
    for name, formula in LOGIC.items():
        yield op(f"s_{name}_b{n}", same(u, 2), nonzero(formula, n))
    yield op(f"s_not_b{n}", same(u, 1), nonzero(operator.invert, n))
    yield Case(f"s_mov_b{n} {{d}}, {{a}}", f"{u} {u} u1", lambda a, c: (a, c))
    yield Case(f"s_cmov_b{n} {{d}}, {{a}}", f"{u} {u} u1 {u}", lambda a, c, old: a if c else old)
    yield Case(f"s_cselect_b{n} {{d}}, {{a}}, {{b}}", f"{u} {u} {u} u1", lambda a, b, c: a if c else b)
    yield op(f"s_lshl_b{n}", f"{u} {u} u32", nonzero(lambda a, b: a << b % n, n))
    yield op(f"s_lshr_b{n}", f"{u} {u} u32", nonzero(lambda a, b: a >> b % n, n))
    yield op(f"s_ashr_i{n}", f"{i} {i} u32", nonzero(lambda a, b: a >> b % n, n))
    yield op(f"s_bfm_b{n}", f"{u} u32 u32", lambda a, b: (1 << a % n) - 1 << b % n)
    yield op(f"s_bfe_u{n}", f"{u} {u} u32", nonzero(lambda a, b: field(a, b % n, b >> 16 & 127, False), n))
    yield op(f"s_bfe_i{n}", f"{i} {i} u32", nonzero(lambda a, b: field(a, b % n, b >> 16 & 127, True), n))
    yield op(f"s_brev_b{n}", same(u, 1), lambda a: reverse(a, n))
    yield op(
        f"s_wqm_b{n}", same(u, 1), nonzero(lambda a: join([15 * bool(x) for x in pieces(a, 4, 16)], 4), n)
    )
    yield op(
        f"s_quadmask_b{n}", same(u, 1), nonzero(lambda a: join([bool(x) for x in pieces(a, 4, 16)], 1), n)
    )
    yield op(f"s_flbit_i32_b{n}", f"u32 {u}", lambda a: find(a, n, "1", True))
    yield op("s_flbit_i32" + "_i64" * (n == 64), f"u32 {i}", lambda a: find(a, n, "10"[a < 0], True))
    for d in (0, 1):
        yield op(
            f"s_bcnt{d}_i32_b{n}", f"u32 {u}", nonzero(lambda a, d=d: format(a, f"0{n}b").count(str(d)), 32)
        )
        yield op(f"s_ff{d}_i32_b{n}", f"u32 {u}", lambda a, d=d: find(a, n, str(d), False))
        yield Case(
            f"s_bitset{d}_b{n} {{d}}, {{a}}",
            f"{u} u32 {u}",
            lambda a, old, d=d: old & ~(1 << a % n) | d << a % n,
        )
        yield Case(
            f"s_bitcmp{d}_b{n} {{a}}, {{b}}", f"u32 {u} u32", lambda a, b, d=d: (None, a >> b % n & 1 == d)
        )


def scalar_cases() -> Iterator[Case]:
    yield from scalar_bit_cases(32)
    yield from scalar_bit_cases(64)
    for kind in ("i32", "u32"):
        yield op(f"s_add_{kind}", same(kind, 2), limited(operator.add, kind))
        yield op(f"s_sub_{kind}", same(kind, 2), limited(operator.sub, kind))
        yield op(f"s_min_{kind}", same(kind, 2), lambda a, b: (min(a, b), a < b))
        yield op(f"s_max_{kind}", same(kind, 2), lambda a, b: (max(a, b), a > b))
        yield op(f"s_mul_hi_{kind}", same(kind, 2), lambda a, b: a * b >> 32)
        for name in ("eq", "lg", "gt", "ge", "lt", "le"):
            test, constant = getattr(operator, name.replace("lg", "ne")), -1 if kind == "i32" else 65535
            yield Case(
                f"s_cmp_{name}_{kind} {{a}}, {{b}}", same(kind, 2), lambda a, b, t=test: (None, t(a, b))
            )
            yield Case(
                f"s_cmpk_{name}_{kind} {{a}}, 0xffff",
                same(kind, 1),
                lambda a, t=test, k=constant: (None, t(a, k)),
            )
    yield Case("s_cmp_eq_u64 {a}, {b}", same("u64", 2), lambda a, b: (None, a == b))
    yield Case("s_cmp_lg_u64 {a}, {b}", same("u64", 2), lambda a, b: (None, a != b))
    yield Case("s_addc_u32 {d}, {a}, {b}", "u32 u32 u32 u1", limited(lambda a, b, c: a + b + c, "u32"))
    yield Case("s_subb_u32 {d}, {a}, {b}", "u32 u32 u32 u1", limited(lambda a, b, c: a - b - c, "u32"))
    for n in (1, 2, 3, 4):
        yield op(f"s_lshl{n}_add_u32", same("u32", 2), limited(lambda a, b, n=n: (a << n) + b, "u32"))
    for name, low, high in (("ll", 0, 0), ("lh", 0, 16), ("hh", 16, 16)):
        yield op(
            f"s_pack_{name}_b32_b16", same("u32", 2), lambda a, b, x=low, y=high: join([a >> x, b >> y], 16)
        )
    yield op("s_mul_i32", same("i32", 2), operator.mul)
    yield op("s_abs_i32", same("i32", 1), nonzero(abs, 32))
    yield op("s_absdiff_i32", same("i32", 2), nonzero(lambda a, b: abs(signed(a - b, 32)), 32))
    yield op("s_sext_i32_i8", same("u32", 1), lambda a: signed(a, 8))
    yield op("s_sext_i32_i16", same("u32", 1), lambda a: signed(a, 16))
    yield op("s_bitreplicate_b64_b32", "u64 u32", lambda a: join([3 * bit for bit in pieces(a, 1, 32)], 2))
    yield Case("s_movk_i32 {d}, 0x8001", "i32 u1", lambda c: (-32767, c))
    yield Case("s_cmovk_i32 {d}, 0x8001", "i32 u1 i32", lambda c, old: -32767 if c else old)
    yield Case("s_addk_i32 {d}, 0x8001", same("i32", 1), limited(lambda old: old - 32767, "i32"))
    yield Case("s_mulk_i32 {d}, 0x8001", same("i32", 1), lambda old: old * -32767)
    for name, formula in {**LOGIC, "andn1": lambda a, b: ~a & b, "orn1": lambda a, b: ~a | b}.items():
        for form in ("saveexec", "wrexec") if name.startswith("andn") else ("saveexec",):
            text = f"s_mov_b64 exec, {{b}}; s_{name}_{form}_b64 {{d}}, {{a}};"
            yield Case(text + "s_mov_b64 {d}, exec", same("u64", 2), nonzero(formula, 64))
            yield Case(text, same("u64", 2), formula if form == "wrexec" else lambda a, b: b)
