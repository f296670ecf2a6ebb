"""The words of guards and computed constants, each with its C beside its meaning.

Numbers have 64 bits and wrap. One is signed if it is a negative literal, `.signed`, `.smin` or `.smax`, or is
computed from one that is. That matters only to `<`, `>`, `<=`, `>=`, `>>`, `min` and `max`.
"""

# The lambdas in the tables cannot be annotated.
# mypy: no-warn-return-any

import struct
from collections.abc import Callable
from dataclasses import dataclass

from .model import greatest, least
from .smt import Term, as_bits, choose, concat, number
from .syntax import Node


@dataclass(frozen=True)
class Word:
    c: str
    meaning: Callable[..., Term]


def truth(condition: Term) -> Term:
    return as_bits(condition, 64)


def is_true(a: Term) -> Term:
    return ~a.equals(0)


def bit_length(a: Term) -> Term:
    length = number(0, 7)
    for index in range(64):
        length = choose(a.bit(index), number(index + 1, 7), length)
    return length.resize(64)


def mirror(a: Term) -> Term:
    return concat(number(0, 60), a.field(3, 1), a.field(0, 1), a.field(1, 1), a.field(2, 1))


UNARY = {
    "-": Word("(0 - {})", lambda a: -a),
    "~": Word("~{}", lambda a: ~a),
    "!": Word("!{}", lambda a: truth(a.equals(0))),
}

WORDS = {
    "+": Word("({} + {})", lambda a, b: a + b),
    "-": Word("({} - {})", lambda a, b: a - b),
    "*": Word("({} * {})", lambda a, b: a * b),
    "&": Word("({} & {})", lambda a, b: a & b),
    "|": Word("({} | {})", lambda a, b: a | b),
    "^": Word("({} ^ {})", lambda a, b: a ^ b),
    "<<": Word("sw_shifted_left({}, {})", lambda a, b: a << b),
    ">>": Word("sw_shifted_right({}, {})", lambda a, b: a >> b),
    "==": Word("({} == {})", lambda a, b: truth(a.equals(b))),
    "!=": Word("({} != {})", lambda a, b: truth(~a.equals(b))),
    "<": Word("({} < {})", lambda a, b: truth(a.below(b))),
    ">": Word("({} > {})", lambda a, b: truth(b.below(a))),
    "<=": Word("({} <= {})", lambda a, b: truth(a.at_most(b))),
    ">=": Word("({} >= {})", lambda a, b: truth(b.at_most(a))),
    "&&": Word("({} && {})", lambda a, b: truth(is_true(a) & is_true(b))),
    "||": Word("({} || {})", lambda a, b: truth(is_true(a) | is_true(b))),
    "min": Word("SW_MIN({}, {})", least),
    "max": Word("SW_MAX({}, {})", greatest),
    "when": Word("({} ? {} : {})", lambda test, a, b: choose(is_true(test), a, b)),
    "bit_length": Word("(uint64_t)sw_bit_length({})", bit_length),
    "log2": Word("(sw_bit_length({}) - UINT64_C(1))", lambda a: bit_length(a) - 1),
    "low_mask": Word("(sw_shifted_left(1, {}) - 1)", lambda a: (number(1, 64) << a) - 1),
    "is_power_of_two": Word("sw_is_power_of_two({})", lambda a: truth(is_true(a) & (a & a - 1).equals(0))),
    "mirror": Word("(uint64_t)sw_mirror_relation((unsigned){})", mirror),
}

SIGNED_WORDS = {
    ">>": Word("sw_shifted_with_sign({}, {})", lambda a, b: a.ashr(b)),
    "<": Word("((int64_t){} < (int64_t){})", lambda a, b: truth(a.below(b, True))),
    ">": Word("((int64_t){} > (int64_t){})", lambda a, b: truth(b.below(a, True))),
    "<=": Word("((int64_t){} <= (int64_t){})", lambda a, b: truth(a.at_most(b, True))),
    ">=": Word("((int64_t){} >= (int64_t){})", lambda a, b: truth(b.at_most(a, True))),
    "min": Word("(uint64_t)SW_MIN((int64_t){}, (int64_t){})", lambda a, b: least(a, b, True)),
    "max": Word("(uint64_t)SW_MAX((int64_t){}, (int64_t){})", lambda a, b: greatest(a, b, True)),
}

GIVE_TRUTH = ("!", "==", "!=", "<", ">", "<=", ">=", "&&", "||", "is_power_of_two")
KNOWN = ("zeros", "ones", "umin", "umax", "smin", "smax")


def is_signed(node: Node) -> bool:
    if node.kind == "attribute":
        return node.text in ("signed", "smin", "smax")
    if node.kind == "number":
        return node.text.startswith("-")
    parts = {"<<": node.args[:1], ">>": node.args[:1], "when": node.args[1:]}.get(node.text, node.args)
    passes_on = node.kind == "operator" or node.text in ("min", "max", "when")
    return passes_on and node.text not in GIVE_TRUTH and any(map(is_signed, parts))


def word_for(node: Node) -> Word | None:
    if node.kind == "operator" and len(node.args) == 1:
        return UNARY[node.text]
    if node.kind not in ("operator", "call"):
        return None
    signed = any(map(is_signed, node.args[:1] if node.text == ">>" else node.args))
    word = SIGNED_WORDS[node.text] if signed and node.text in SIGNED_WORDS else WORDS.get(node.text)
    return word if word and word.c.count("{}") == len(node.args) else None


def float_bits(text: str, width: int) -> int:
    return int.from_bytes(struct.pack({16: ">e", 32: ">f", 64: ">d"}[width], float(text)))
