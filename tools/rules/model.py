"""What each operation of the IR means, as a term over the bits of its arguments.

    apply("add", i32, [Value(x, i32), Value(y, i32)]).bits

Every value is a bit vector, a float too. Integers may have any width. A NaN that arithmetic makes is an unknown
quiet one, and an unspecified result is an unknown function of the arguments.
"""

# The lambdas in the tables cannot be annotated.
# mypy: no-warn-return-any

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from . import ir
from .ir import Type
from .smt import BOOL, FALSE, TRUE, Term, any_of, as_bits, choose, concat, costly, number, symbol

FRACTION_BITS = {16: 10, 32: 23, 64: 52}


@dataclass(frozen=True)
class Value:
    bits: Term
    type: Type


@dataclass(frozen=True)
class Mode:
    """Which denormals the function flushes."""

    flushes_f32: bool = False
    flushes_others: bool = False

    def flushes(self, width: int) -> bool:
        return self.flushes_f32 if width == 32 else self.flushes_others


@dataclass(frozen=True)
class Use:
    """What a meaning may depend on besides the arguments' bits."""

    result: Type
    arg_types: Sequence[Type]
    relation: Term = field(default=number(0, 4))
    mode: Mode = Mode()


Meaning = Callable[..., Term]  # takes a Use and then the bits of each argument

# Integers


def shift_amount(a: Term, amount: Term) -> Term:
    return amount.field(0, 6 if a.width == 64 else 5).resize(a.width)


def wide_product(a: Term, b: Term, signed: bool) -> Term:
    return a.resize(2 * a.width, signed) * b.resize(2 * a.width, signed)


def divided(head: str, a: Term, b: Term) -> Term:
    return costly(head, a.apply(head, b), a, b)


def with_sign(negative: Term, a: Term) -> Term:
    return choose(negative, -a, a)


def size_of(a: Term) -> Term:
    return with_sign(a.bit(-1), a)


def least(a: Term, b: Term, signed: bool = False) -> Term:
    return choose(a.below(b, signed), a, b)


def greatest(a: Term, b: Term, signed: bool = False) -> Term:
    return choose(a.below(b, signed), b, a)


def saturated(head: str, signed: bool) -> Meaning:
    def meaning(_: Use, a: Term, b: Term) -> Term:
        width, wide = a.width, a.width + 2
        low = -(1 << width - 1) if signed else 0
        exact = a.resize(wide, signed).apply(head, b.resize(wide, signed))
        high = number(low + (1 << width) - 1, wide)
        return least(greatest(exact, number(low, wide), True), high, True).resize(width)

    return meaning


def to_halfword(a: Term) -> Term:
    return least(greatest(a, number(-0x8000, 32), True), number(0x7FFF, 32), True).resize(16)


def zeros_before(a: Term, order: Sequence[int]) -> Term:
    count = number(a.width, a.width)
    for passed, index in reversed(list(enumerate(order))):
        count = choose(a.bit(index), number(passed, a.width), count)
    return count


def bit_count(a: Term) -> Term:
    count = number(0, a.width.bit_length())
    for index in range(a.width):
        count += a.field(index, 1).resize(count.width)
    return count.resize(a.width)


def reversed_fields(a: Term, size: int) -> Term:
    return concat(*(a.field(start, size) for start in range(0, a.width, size)))


def related(relation: Term, less: Term, equal: Term, unordered: Term = FALSE) -> Term:
    ordered = choose(less, relation.bit(0), choose(equal, relation.bit(1), relation.bit(2)))
    return as_bits(choose(unordered, relation.bit(3), ordered))


def null_of(pointer: Type) -> Term:
    return number(-1 if pointer.bits == 32 else 0, pointer.bits)


def space_cast(use: Use, a: Term) -> Term:
    source = use.arg_types[0]
    aperture = choose((high := symbol(f"{source.name} aperture", 32)).equals(0), number(1, 32), high)
    moved = concat(aperture, a) if a.width < use.result.bits else a.resize(use.result.bits)
    return choose(a.equals(null_of(source)), null_of(use.result), moved)


# Floats


def sign(a: Term) -> Term:
    return a.field(a.width - 1, 1)


def magnitude(a: Term) -> Term:
    return a.field(0, a.width - 1)


def infinity(width: int) -> int:
    return (1 << width - 1) - (1 << FRACTION_BITS[width])


def is_nan(a: Term) -> Term:
    return ~magnitude(a).at_most(infinity(a.width))


def is_quiet(a: Term) -> Term:
    return a.bit(FRACTION_BITS[a.width] - 1)


def is_infinite(a: Term) -> Term:
    return magnitude(a).equals(infinity(a.width))


def is_zero(a: Term) -> Term:
    return magnitude(a).equals(0)


def is_tiny(a: Term) -> Term:
    return magnitude(a).below(1 << FRACTION_BITS[a.width])


def some_nan(width: int) -> Term:
    return symbol(f"NaN of f{width}", width) | infinity(width) | 1 << FRACTION_BITS[width] - 1


def flushed(mode: Mode, a: Term) -> Term:
    if not mode.flushes(a.width):
        return a
    return concat(sign(a), choose(~is_tiny(a), magnitude(a), 0))


def float_format(width: int) -> str:
    return f"{width - 1 - FRACTION_BITS[width]} {FRACTION_BITS[width] + 1}"


def float_sort(width: int) -> str:
    return f"(_ FloatingPoint {float_format(width)})"


def as_float(a: Term) -> Term:
    return Term(f"(_ to_fp {float_format(a.width)})", (a,), float_sort(a.width))


def from_float(value: Term, width: int, *args: Term) -> Term:
    """`args` are the bits that the value was computed from."""
    nan = Term("fp.isNaN", (value,), BOOL)
    name = f"{value.head} {value.args[0].sort}"  # one head converts both integers and floats
    bits = costly(name, choose(nan, some_nan(width), Term("fp.to_ieee_bv", (value,), width)), *args)
    return canonical(bits)


def ieee(head: str, *args: Term) -> Term:
    """One of SMT-LIB's operations, such as `fp.add RNE`, from bits to bits."""
    width = args[0].width
    return from_float(Term(head, tuple(map(as_float, args)), float_sort(width)), width, *args)


def rounded(head: str, rounding: str, value: Term, width: int) -> Term:
    result = Term(f"(_ {head} {float_format(width)}) {rounding}", (value,), float_sort(width))
    return from_float(result, width, value if isinstance(value.sort, int) else value.args[0])


def absolute(a: Term) -> Term:
    return concat(number(0, 1), magnitude(a))


def negated(a: Term) -> Term:
    return concat(~sign(a), magnitude(a))


def on_magnitudes(head: str, a: Term, b: Term) -> Term:
    """Keeping the sign apart lets Z3 see that products which differ only in signs share a multiplier."""
    size = ieee(head, absolute(a), absolute(b))
    return choose(is_nan(size), size, concat(sign(a) ^ sign(b), magnitude(size)))


def rounded_sum(factors: Sequence[Term], addend: Term) -> Term:
    """A sum and a fused multiply-add are one function of the exact first term, which a wide format can hold.
    The first factor carries the sign of both."""
    width = addend.width
    head = "fp.fma RNE" if len(factors) == 2 else "fp.add RNE"
    precision = 2 * FRACTION_BITS[width] + 2
    roomy = f"{width - FRACTION_BITS[width] + 1} {precision}"
    sort = f"(_ FloatingPoint {roomy})"
    wide = [Term(f"(_ to_fp {roomy}) RNE", (as_float(absolute(factor)),), sort) for factor in factors]
    first = Term("fp.mul RNE", tuple(wide), sort) if len(wide) == 2 else wide[0]
    bits = Term("fp.to_ieee_bv", (first,), width - FRACTION_BITS[width] + 1 + precision)
    exact = choose(Term("fp.isNaN", (first,), BOOL), ~bits.like(0), concat(sign(factors[0]), magnitude(bits)))
    return canonical(costly("rounded sum", ieee(head, *factors, addend), exact, addend))


def float_less(a: Term, b: Term) -> Term:
    """Of two numbers, with -0 below 0."""
    return choose(a.bit(-1) & b.bit(-1), b.below(a), a.below(b, signed=True))


def float_extreme(a: Term, b: Term, wants_less: bool) -> Term:
    of_numbers = choose(float_less(a, b) if wants_less else float_less(b, a), a, b)
    return canonical(choose(is_nan(a), b, choose(is_nan(b), a, of_numbers)))


def canonical(a: Term) -> Term:
    return choose(is_nan(a), some_nan(a.width), a)


def compare_floats(use: Use, a: Term, b: Term) -> Term:
    equal = a.equals(b) | (is_zero(a) & is_zero(b))
    return related(use.relation, float_less(a, b) & ~equal, equal, is_nan(a) | is_nan(b))


def in_classes(a: Term, classes: Term) -> Term:
    def by_sign(steps: int) -> Term:
        return choose(a.bit(-1), classes.bit(5 - steps), classes.bit(6 + steps))

    finite = choose(is_zero(a), by_sign(0), choose(is_tiny(a), by_sign(1), by_sign(2)))
    of_nan = choose(is_quiet(a), classes.bit(1), classes.bit(0))
    return as_bits(choose(is_nan(a), of_nan, choose(is_infinite(a), by_sign(3), finite)))


def scaled(a: Term, exponent: Term) -> Term:
    """In a format of the same precision and a 15-bit exponent, scaling is an addition to that field."""
    fraction = FRACTION_BITS[a.width]
    roomy = f"15 {fraction + 1}"
    widened = Term(f"(_ to_fp {roomy}) RNE", (as_float(a),), f"(_ FloatingPoint {roomy})")
    bits = Term("fp.to_ieee_bv", (widened,), 16 + fraction)
    step = least(greatest(exponent, number(-4096, 32), True), number(4096, 32), True).resize(15)
    moved = concat(sign(a), bits.field(fraction, 15) + step, bits.field(0, fraction))
    result = rounded("to_fp", "RNE", Term(f"(_ to_fp {roomy})", (moved,), widened.sort), a.width)
    return choose(is_zero(a) | is_infinite(a) | is_nan(a), canonical(a), result)


def to_whole(rounding: str) -> Meaning:
    """It adds to the magnitude what should carry, and clears the bits below the point."""

    def meaning(_: Use, a: Term) -> Term:
        size, fraction = magnitude(a), FRACTION_BITS[a.width]
        bias = (1 << a.width - 2 - fraction) - 1
        one, half = bias << fraction, bias - 1 << fraction
        unit = size.like(1) << size.like(bias + fraction) - (size >> fraction)
        outwards = {"down": a.bit(-1), "up": ~a.bit(-1)}.get(rounding, FALSE)
        carry, becomes_one = {
            "away": (unit >> 1, ~size.below(half)),
            "even": ((unit >> 1) - as_bits((size & unit).equals(0), size.width), ~size.at_most(half)),
        }.get(rounding, (choose(outwards, unit - 1, 0), outwards & ~is_zero(a)))
        below_one = choose(becomes_one, size.like(one), 0)
        whole = choose(size.below(one), below_one, size + carry & -unit)
        return choose(size.below(bias + fraction << fraction), concat(sign(a), whole), canonical(a))

    return meaning


def whole_fits(use: Use, a: Term, signed: bool) -> Term:
    whole = to_whole("zero")(use, a)
    fraction = FRACTION_BITS[a.width]
    bias = (1 << a.width - 2 - fraction) - 1
    limit = min(bias + use.result.bits - signed << fraction, infinity(a.width))
    least_fits = magnitude(whole).equals(limit) & ~is_infinite(whole) & whole.bit(-1) if signed else FALSE
    in_range = magnitude(whole).below(limit) | least_fits
    return in_range if signed else in_range & (~whole.bit(-1) | is_zero(whole))


def to_integer(signed: bool) -> Meaning:
    def meaning(use: Use, a: Term) -> Term:
        width = use.result.bits
        exact = Term(f"(_ fp.to_{'s' if signed else 'u'}bv {width}) RTZ", (as_float(a),), width)
        lowest = number(signed << width - 1, width)
        return choose(whole_fits(use, a, signed), exact, choose(a.bit(-1), lowest, ~lowest))

    return meaning


# These see a float as bits, so they flush nothing and keep a NaN as it is.
ON_BITS: dict[str, Meaning] = {
    "select": lambda _, condition, a, b: choose(condition.bit(0), a, b),
    "bitcast": lambda _, a: a,
    "fneg": lambda _, a: negated(a),
    "fabs": lambda _, a: absolute(a),
    "fcopysign": lambda _, a, b: concat(sign(b), magnitude(a)),
    "fclass": lambda _, a, classes: in_classes(a, classes),
}

MEANINGS: dict[str, Meaning] = {
    **ON_BITS,
    "add": lambda _, a, b: a + b,
    "sub": lambda _, a, b: a - b,
    "mul": lambda _, a, b: a * b,
    "umul_high": lambda _, a, b: wide_product(a, b, False).field(a.width, a.width),
    "smul_high": lambda _, a, b: wide_product(a, b, True).field(a.width, a.width),
    "umul_wide": lambda _, a, b: wide_product(a, b, False),
    "smul_wide": lambda _, a, b: wide_product(a, b, True),
    "udiv": lambda _, a, b: divided("bvudiv", a, b),
    "sdiv": lambda _, a, b: with_sign(a.bit(-1) ^ b.bit(-1), divided("bvudiv", size_of(a), size_of(b))),
    "urem": lambda _, a, b: divided("bvurem", a, b),
    "srem": lambda _, a, b: with_sign(a.bit(-1), divided("bvurem", size_of(a), size_of(b))),
    "and": lambda _, a, b: a & b,
    "or": lambda _, a, b: a | b,
    "xor": lambda _, a, b: a ^ b,
    "shl": lambda _, a, n: a << shift_amount(a, n),
    "lshr": lambda _, a, n: a >> shift_amount(a, n),
    "ashr": lambda _, a, n: a.ashr(shift_amount(a, n)),
    "funnel_right": lambda _, a, b, n: (concat(a, b) >> (n & a.width - 1).resize(2 * a.width)).resize(
        a.width
    ),
    "umin": lambda _, a, b: least(a, b),
    "umax": lambda _, a, b: greatest(a, b),
    "smin": lambda _, a, b: least(a, b, True),
    "smax": lambda _, a, b: greatest(a, b, True),
    "abs": lambda _, a: size_of(a),
    "uadd_saturate": saturated("bvadd", False),
    "sadd_saturate": saturated("bvadd", True),
    "usub_saturate": saturated("bvsub", False),
    "ssub_saturate": saturated("bvsub", True),
    "leading_zeros": lambda _, a: zeros_before(a, range(a.width)[::-1]),
    "trailing_zeros": lambda _, a: zeros_before(a, range(a.width)),
    "bit_count": lambda _, a: bit_count(a),
    "bit_reverse": lambda _, a: reversed_fields(a, 1),
    "byte_swap": lambda _, a: reversed_fields(a, 8),
    "join": lambda _, low, high: concat(high, low),
    "high_half": lambda _, a: a.field(a.width // 2, a.width // 2),
    "squeeze": lambda _, a: concat(to_halfword(a.field(32, 32)), to_halfword(a.field(0, 32))),
    "ucompare": lambda use, a, b: related(use.relation, a.below(b), a.equals(b)),
    "scompare": lambda use, a, b: related(use.relation, a.below(b, True), a.equals(b)),
    "truncate": lambda use, a: a.resize(use.result.bits),
    "zero_extend": lambda use, a: a.resize(use.result.bits),
    "sign_extend": lambda use, a: a.resize(use.result.bits, True),
    "pointer_add": lambda _, a, b: a + b,
    "space_cast": space_cast,
    "fcompare": compare_floats,
    "fadd": lambda _, a, b: rounded_sum([a], b),
    "fsub": lambda _, a, b: rounded_sum([a], negated(b)),
    "fmul": lambda _, a, b: on_magnitudes("fp.mul RNE", a, b),
    "fdiv": lambda _, a, b: on_magnitudes("fp.div RNE", a, b),
    "fma": lambda _, a, b, c: rounded_sum([concat(sign(a) ^ sign(b), magnitude(a)), absolute(b)], c),
    "fmin": lambda _, a, b: float_extreme(a, b, True),
    "fmax": lambda _, a, b: float_extreme(a, b, False),
    "fcanonicalise": lambda _, a: canonical(a),
    "ffloor": to_whole("down"),
    "fceil": to_whole("up"),
    "ftrunc": to_whole("zero"),
    "fround_even": to_whole("even"),
    "fround_away": to_whole("away"),
    "fldexp": lambda _, a, exponent: scaled(a, exponent),
    "fsqrt": lambda _, a: ieee("fp.sqrt RNE", a),
    "fconvert": lambda use, a: rounded("to_fp", "RNE", as_float(a), use.result.bits),
    "fconvert_to_zero": lambda use, a: rounded("to_fp", "RTZ", as_float(a), use.result.bits),
    "unsigned_to_float": lambda use, a: rounded("to_fp_unsigned", "RNE", a, use.result.bits),
    "signed_to_float": lambda use, a: rounded("to_fp", "RNE", a, use.result.bits),
    "float_to_unsigned": to_integer(False),
    "float_to_signed": to_integer(True),
}


def is_unspecified(op: str, use: Use, args: Sequence[Term]) -> Term:
    if op in ("udiv", "sdiv", "urem", "srem"):
        return args[1].equals(0)
    if op in ("float_to_unsigned", "float_to_signed"):
        return (
            is_nan(args[0]) if use.result.bits == 32 else ~whole_fits(use, args[0], op == "float_to_signed")
        )
    return FALSE if op in MEANINGS else TRUE


def apply(
    op: str, result: Type, args: Sequence[Value], relation: Term | int = 0, mode: Mode | None = None
) -> Value:
    """An operation without an entry in MEANINGS is an unknown function."""
    use = Use(result, [arg.type for arg in args], number(0, 4).like(relation), mode or Mode())

    def in_mode(bits: Term, of: Type) -> Term:
        return flushed(use.mode, bits) if of.kind == "float" and op not in ON_BITS else bits

    inputs = [in_mode(arg.bits, arg.type) for arg in args]
    unknown = symbol(f"{op} {result.name} of {args[0].type.name}", result.bits, *inputs)
    if op not in MEANINGS:
        return Value(unknown, result)
    bits, unspecified = in_mode(MEANINGS[op](use, *inputs), result), is_unspecified(op, use, inputs)
    return Value(bits if unspecified is FALSE else choose(unspecified, unknown, bits), result)


def wraps(op: str, a: Term, b: Term, signed: bool) -> Term:
    if op == "shl":
        amount = shift_amount(a, b)
        lost = ~(a.like(-1) >> int(signed) >> amount)  # a mask is easier for Z3 than a shift back
        too_far = ~amount.below(a.width) & ~a.equals(0)
        return too_far | ~((a ^ a.ashr(a.width - 1) if signed else a) & lost).equals(0)
    width = 2 * a.width if op == "mul" else a.width + 1
    exact = a.resize(width, signed).apply(f"bv{op}", b.resize(width, signed))
    return ~exact.equals(exact.resize(a.width).resize(width, signed))


def has_flag(flags: Term, name: str) -> Term:
    return flags.bit(ir.FLAGS[name].bit_length() - 1)


def keeps_promises(op: str, flags: Term, args: Sequence[Value], result: Value) -> Term:
    """Do the no-wrap, no-NaN and no-infinity flags of an instruction tell the truth?"""
    if op in ir.MAY_WRAP:
        a, b = args[0].bits, args[1].bits
        broken = {"no_unsigned_wrap": wraps(op, a, b, False), "no_signed_wrap": wraps(op, a, b, True)}
    else:
        floats = [v.bits for v in ([result] if op == "select" else [*args, result]) if v.type.kind == "float"]
        broken = {"no_nan": any_of(map(is_nan, floats)), "no_infinity": any_of(map(is_infinite, floats))}
    return ~any_of(has_flag(flags, name) & condition for name, condition in broken.items())
