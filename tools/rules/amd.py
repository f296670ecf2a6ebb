"""Instruction selection for AMD: rules from IR to machine instructions, and what those instructions mean.

The meanings follow the Vega manual. tests/amd/codegen/models_test.py compares each with the emulator.
"""

# The lambdas in the tables cannot be annotated.
# mypy: no-warn-return-any

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from . import model
from .expressions import float_bits
from .ir import SHAPES
from .model import Meaning, Use, greatest, least
from .ruleset import Building, Operation, RuleSet
from .smt import Term, all_of, choose, concat, number, symbol


def factors_of_24_bits(signed: bool, product: Callable[[Term, Term], Term]) -> Meaning:
    """The first case adds nothing, but lets Z3 see that a pattern's product is the same multiplier."""

    def meaning(_: Use, a: Term, b: Term, *addend: Term) -> Term:
        x, y = (factor.field(0, 24).resize(32, signed) for factor in (a, b))
        result = choose(all_of([x.equals(a), y.equals(b)]), product(a, b), product(x, y))
        return result + addend[0] if addend else result

    return meaning


def low_product(a: Term, b: Term) -> Term:
    return a * b


def high_product(a: Term, b: Term) -> Term:
    return model.wide_product(a, b, False).field(32, 32)


def bit_field(a: Term, start: Term, width: Term, signed: bool) -> Term:
    moved = a.ashr(start & 31) if signed else a >> (start & 31)
    spare = number(32, 32) - width
    kept = (moved << spare).ashr(spare) if signed else moved << spare >> spare
    return choose(width.equals(0), number(0, 32), choose(width.below(32), kept, moved))


def permute(_: Use, high: Term, low: Term, selectors: Term) -> Term:
    both = concat(high, low)

    def pick(selector: Term) -> Term:
        byte = (both >> (selector.resize(64) << 3)).field(0, 8)
        sign = (both >> ((selector.resize(64) - 8 << 4) + 15)).field(0, 1).resize(8, signed=True)
        fixed = choose(selector.equals(12), number(0, 8), 0xFF)
        return choose(selector.below(8), byte, choose(selector.below(12), sign, fixed))

    return concat(*(pick(selectors.field(start, 8)) for start in (24, 16, 8, 0)))


def median(signed: bool) -> Meaning:
    return lambda _, a, b, c: greatest(least(a, b, signed), least(greatest(a, b, signed), c, signed), signed)


def extreme(pick: Callable[[Term, Term, bool], Term], signed: bool) -> Meaning:
    return lambda _, a, b, c: pick(pick(a, b, signed), c, signed)


def float_extreme(wants_less: bool) -> Meaning:
    def meaning(use: Use, *args: Term) -> Term:
        a, b, c = (model.flushed(use.mode, arg) for arg in args)
        return model.float_extreme(model.float_extreme(a, b, wants_less), c, wants_less)

    return meaning


def float_median(use: Use, *args: Term) -> Term:
    a, b, c = (model.flushed(use.mode, arg) for arg in args)
    top = float_extreme(False)(use, a, b, c)

    def is_top(x: Term) -> Term:
        return x.equals(top) | (model.is_zero(x) & model.is_zero(top))

    def larger(x: Term, y: Term) -> Term:
        return model.float_extreme(x, y, False)

    of_numbers = choose(is_top(a), larger(b, c), choose(is_top(b), larger(a, c), larger(a, b)))
    has_nan = model.is_nan(a) | model.is_nan(b) | model.is_nan(c)
    return choose(has_nan, float_extreme(True)(use, a, b, c), of_numbers)


def clamped(op: str) -> Meaning:
    """With DX10_CLAMP, which every kernel sets, a NaN becomes 0."""

    def meaning(use: Use, *args: Term) -> Term:
        a = model.apply(op, use.result, [model.Value(arg, use.result) for arg in args], mode=use.mode).bits
        one = number(float_bits("1.0", a.width), a.width)
        return choose(model.is_nan(a) | a.bit(-1), number(0, a.width), least(a, one))

    return meaning


def fraction(use: Use, a: Term) -> Term:
    def apply(op: str, *args: Term) -> Term:
        return model.apply(op, use.result, [model.Value(arg, use.result) for arg in args], mode=use.mode).bits

    rest = apply("fsub", a, apply("ffloor", a))
    return choose(model.is_nan(rest), rest, apply("fmin", rest, number(0x3F7FFFFF, 32)))


def byte_to_float(index: int) -> Meaning:
    return lambda _, a: model.rounded("to_fp_unsigned", "RNE", a.field(8 * index, 8).resize(32), 32)


def high_half_to_float(use: Use, a: Term) -> Term:
    return model.rounded("to_fp", "RNE", model.as_float(model.flushed(use.mode, a.field(16, 16))), 32)


def shift_byte(index: int) -> Meaning:
    return lambda _, n, a: a.field(8 * index, 8).resize(32) << (n & 31)


def shift_and_add(amount: int) -> Meaning:
    return lambda _, a, b: (a << amount) + b


# Each is emitted as the opcode of its name.
INSTRUCTIONS: dict[str, Operation] = {
    "v_mul_u32_u24": Operation("w:ww", factors_of_24_bits(False, low_product)),
    "v_mul_i32_i24": Operation("w:ww", factors_of_24_bits(True, low_product)),
    "v_mul_hi_u32_u24": Operation("w:ww", factors_of_24_bits(False, high_product)),
    "v_mad_u32_u24": Operation("w:www", factors_of_24_bits(False, low_product)),
    "v_mad_i32_i24": Operation("w:www", factors_of_24_bits(True, low_product)),
    "v_mad_u64_u32": Operation("l:wwl", lambda _, a, b, c: model.wide_product(a, b, False) + c),
    "v_mad_i64_i32": Operation("l:wwl", lambda _, a, b, c: model.wide_product(a, b, True) + c),
    "v_bfi_b32": Operation("w:www", lambda _, mask, a, b: mask & a | ~mask & b),
    "v_bfe_u32": Operation("w:www", lambda _, a, start, width: bit_field(a, start, width & 31, False)),
    "v_bfe_i32": Operation("w:www", lambda _, a, start, width: bit_field(a, start, width & 31, True)),
    "s_bfe_u32": Operation("w:ww", lambda _, a, both: bit_field(a, both, both >> 16 & 127, False)),
    "s_andn2_b32": Operation("w:ww", lambda _, a, b: a & ~b),
    "s_orn2_b32": Operation("w:ww", lambda _, a, b: a | ~b),
    "v_perm_b32": Operation("w:www", permute),
    "v_lshl_add_u32": Operation("w:www", lambda _, a, n, c: (a << (n & 31)) + c),
    "v_add_lshl_u32": Operation("w:www", lambda _, a, b, n: a + b << (n & 31)),
    "v_add3_u32": Operation("w:www", lambda _, a, b, c: a + b + c),
    "v_addc_co_u32": Operation("w:wwb", lambda _, a, b, carry: a + b + carry.field(0, 1).resize(32)),
    "v_subb_co_u32": Operation("w:wwb", lambda _, a, b, borrow: a - b - borrow.field(0, 1).resize(32)),
    "v_xad_u32": Operation("w:www", lambda _, a, b, c: (a ^ b) + c),
    "v_lshl_or_b32": Operation("w:www", lambda _, a, n, c: a << (n & 31) | c),
    "v_and_or_b32": Operation("w:www", lambda _, a, b, c: a & b | c),
    "v_or3_b32": Operation("w:www", lambda _, a, b, c: a | b | c),
    "v_xor3_b32": Operation("w:www", lambda _, a, b, c: a ^ b ^ c),
    "v_bcnt_u32_b32": Operation("w:ww", lambda _, a, b: model.bit_count(a) + b),
    **{f"s_lshl{n}_add_u32": Operation("w:ww", shift_and_add(n)) for n in range(1, 5)},
    "v_cvt_pk_i16_i32": Operation("w:ww", lambda _, a, b: concat(model.to_halfword(b), model.to_halfword(a))),
    "v_med3_i32": Operation("w:www", median(True)),
    "v_med3_u32": Operation("w:www", median(False)),
    "v_min3_i32": Operation("w:www", extreme(least, True)),
    "v_min3_u32": Operation("w:www", extreme(least, False)),
    "v_max3_i32": Operation("w:www", extreme(greatest, True)),
    "v_max3_u32": Operation("w:www", extreme(greatest, False)),
    "v_min3_f32": Operation("s:sss", float_extreme(True)),
    "v_max3_f32": Operation("s:sss", float_extreme(False)),
    "v_fract_f32": Operation("s:s", fraction),
    "v_med3_f32": Operation("s:sss", float_median),
    **{f"v_cvt_f32_ubyte{n}": Operation("s:w", byte_to_float(n)) for n in range(4)},
}


@dataclass(frozen=True)
class Special:
    c: str  # takes the result's type and then the arguments
    operation: Operation | None = None  # None for one of the IR's own


def with_garbage(_: Use, a: Term) -> Term:
    return concat(symbol(f"the {32 - a.width} bits above", 32 - a.width, a), a)


def float_instruction(op: str, flags: str) -> str:
    return f"sw_amd_rule_float(match, SW_OP_{op.upper()}, {{0}}, {flags}, (sw_amd_value[]){{{{{{1}}, {{2}}, {{3}}}}}})"


# Modifiers, views of a register, and operations whose opcode depends on their type.
SPECIALS: dict[str, Special] = {
    "register": Special("{1}", Operation("w:i", with_garbage, lambda _, args: args[0].bits in (8, 16))),
    "v_cvt_f32_f16_high": Special(
        "sw_amd_convert_high_half(match, {1})", Operation("s:w", high_half_to_float)
    ),
    **{
        f"shift_byte{n}": Special(
            f"sw_amd_shift_byte(match, {{1}}, {{2}}, {n})", Operation("w:ww", shift_byte(n))
        )
        for n in range(4)
    },
    "truncate": Special("sw_amd_word(({1}).low)"),
    "high_half": Special("sw_amd_word(({1}).high)"),
    "bitcast": Special("{1}"),
    "fneg": Special("sw_amd_negated({1})"),
    **{op: Special(float_instruction(op, "0")) for op in ("fma", "fmin")},
    **{
        f"clamped_{op}": Special(float_instruction(op, "SW_AMD_CLAMPED"), Operation(SHAPES[op], clamped(op)))
        for op in ("fadd", "fmul", "fma", "fmax")
    },
}


class AmdSelection(RuleSet):
    sources = "src/amd/codegen/*.rules"
    output = "src/amd/codegen/generated/matcher.c"
    header = "amd/codegen/patterns.h"
    entry = "sw_amd_match_patterns"
    result_type = "sw_amd_value"
    nothing = "SW_AMD_NO_VALUE"
    is_something = "result.low"
    may_look_into = "sw_amd_may_look_into(match, {})"

    operations = INSTRUCTIONS | {name: row.operation for name, row in SPECIALS.items() if row.operation}
    tests: ClassVar[dict[str, str]] = {
        "is_vector": "sw_amd_is_vector(match, {})",
        "is_on_rdna": "sw_amd_is_rdna(sw_amd_selector_of(match)->writer->target)",
        "has_sdwa": "sw_amd_selector_of(match)->writer->target->generation < SW_AMD_GFX11",
        "is_in_this_loop": "sw_amd_is_in_this_loop(match, {})",
        "is_here": "sw_amd_is_here(match, {})",
        "has_one_use": "sw_amd_has_one_use(match, {})",
        "is_only_here": "sw_amd_is_only_here(match, {})",
        "absorbs": "sw_amd_is_worth_absorbing(match, {})",
        "share_bus": "sw_amd_share_bus(match, {}, {}, {})",
    }

    def value(self, value: str) -> str:
        return f"sw_amd_rule_source(match, {value})"

    def constant(self, of_type: str, bits: str) -> str:
        return f"sw_amd_rule_number(match, {bits})"

    def build(self, operation: Building) -> str:
        args = [*operation.args, self.nothing, self.nothing][:3]
        if operation.op in SPECIALS:
            return SPECIALS[operation.op].c.format(operation.type, *args)
        assert operation.op in INSTRUCTIONS, f"`{operation.op}` cannot be selected by a rule"
        return f"sw_amd_rule_alu(match, SW_{operation.op.upper()}, {', '.join(args)})"
