"""Restates a claim about bit vectors as one of linear arithmetic, where Z3 can follow a wide product.

A bit vector becomes a polynomial in whole numbers. Wrapping subtracts a multiple of a quotient, and each product of
unknowns becomes one more unknown of which only the range is known. That forgets facts and adds none, so a proof
carries over to the bit vectors, though a counterexample may not.
"""

import math
import re
from collections import Counter

from .smt import BOOL, COSTLY, FALSE, TRUE, Term, all_of, symbol

INT = "Int"
Polynomial = dict[tuple[int, ...], int]  # the coefficient of each sorted product of atoms


def constant(value: int) -> Polynomial:
    return {(): value} if value else {}


def plus(a: Polynomial, b: Polynomial, times: int = 1) -> Polynomial:
    return {key: total for key in sorted(a | b) if (total := a.get(key, 0) + times * b.get(key, 0))}


def literal(value: int) -> Term:
    return Term(str(value) if value >= 0 else f"(- {-value})", (), INT)


def between(low: int, value: Term, high: int) -> Term:
    return Term("<=", (literal(low), value, literal(high)), BOOL)


class Restatement:
    def __init__(self) -> None:
        self.limits: list[int] = []  # each atom lies between 0 and its limit
        self.facts: list[Term] = []
        self.named: dict[object, Polynomial] = {}
        self.products: dict[tuple[int, ...], Term] = {}
        self.values: dict[Term, Polynomial] = {}

    def atom(self, key: object, limit: int) -> Polynomial:
        if key not in self.named:
            self.named[key] = {(len(self.limits),): 1}
            self.limits.append(limit)
        return self.named[key]

    def times(self, a: Polynomial, b: Polynomial) -> Polynomial:
        total: Polynomial = {}
        for left, factor in a.items():
            for right, other in b.items():
                powers = Counter(
                    {n: 1 if self.limits[n] == 1 else k for n, k in Counter(left + right).items()}
                )
                total = plus(total, {tuple(sorted(powers.elements())): factor}, other)
        return total

    def limit(self, atoms: tuple[int, ...]) -> int:
        return math.prod(self.limits[atom] for atom in atoms)

    def product(self, atoms: tuple[int, ...]) -> Term:
        if atoms and atoms not in self.products:
            value = self.products[atoms] = symbol(f"product {atoms}", INT)
            self.facts.append(between(0, value, self.limit(atoms)))
            bit = next((atom for atom in atoms if self.limits[atom] == 1), None)
            if bit is not None and len(atoms) > 1:
                rest = self.product(tuple(atom for atom in atoms if atom != bit))
                chosen = Term("ite", (self.product((bit,)).equals(literal(1)), rest, literal(0)), INT)
                self.facts.append(value.equals(chosen))
        return self.products[atoms] if atoms else literal(1)

    def term(self, a: Polynomial) -> Term:
        parts = [Term("*", (literal(factor), self.product(atoms)), INT) for atoms, factor in a.items()]
        return Term("+", (literal(0), *parts), INT)

    def quotient_range(self, a: Polynomial, divisor: int) -> tuple[int, int]:
        extremes = [factor * self.limit(atoms) for atoms, factor in a.items() if atoms]
        low, high = (a.get((), 0) + sum(end(n, 0) for n in extremes) for end in (min, max))
        return low // divisor, high // divisor

    def quotient(self, a: Polynomial, divisor: int) -> Polynomial:
        """Rounded down. Multiples of the divisor come out first, so that wrapping twice costs one atom."""
        for bias in (0, divisor // 2):
            whole = plus({}, {atoms: (factor + bias) // divisor for atoms, factor in a.items()})
            rest = plus(a, whole, -divisor)
            low, high = self.quotient_range(rest, divisor)
            if low == high:
                return plus(whole, constant(low))
        result = plus(constant(low), self.atom((*rest.items(), divisor), high - low))
        self.facts.append(between(0, self.term(plus(rest, result, -divisor)), divisor - 1))
        return plus(whole, result)

    def remainder(self, a: Polynomial, divisor: int) -> Polynomial:
        return plus(a, self.quotient(a, divisor), -divisor)

    def sign(self, a: Term) -> Polynomial:
        if a.head == "concat":
            return self.sign(a.args[0])
        return self.bit(
            Term(">=", (self.term(self.value(a)), literal(1 << a.width - 1)), BOOL), self.value(a), a.width
        )

    def bit(self, condition: Term, *key: object) -> Polynomial:
        result = self.atom(repr(key), 1)
        self.facts.append(self.term(result).equals(literal(1)).equals(condition))
        return result

    def signed(self, a: Term) -> Polynomial:
        return plus(self.value(a), self.sign(a), -(1 << a.width))

    def known(self, a: Term) -> int:
        value = self.value(a)
        if any(value):
            raise NotImplementedError("a shift or division by a variable")
        return value.get((), 0)

    def masked(self, a: Term, mask: Term) -> Polynomial:
        """By low bits, or by all or none as one bit says."""
        value = self.value(mask)
        if not any(value) and (size := self.known(mask) + 1).bit_count() == 1:
            return self.remainder(self.value(a), size)
        if len(value) == 1 and self.limit(atoms := min(value)) == 1 and value[atoms] == (1 << a.width) - 1:
            return self.times(self.value(a), {atoms: 1})
        raise NotImplementedError("a mask of that shape")

    def congruent(self, term: Term) -> Polynomial:
        """Equal to the term modulo 2 to its width."""
        head, args, numbers = (
            term.head.strip("(_ )"),
            term.args,
            [int(n) for n in re.findall(r"\d+", term.head)],
        )
        match head.split()[0]:
            case "bvadd" | "bvsub":
                return plus(self.value(args[0]), self.value(args[1]), 1 if head == "bvadd" else -1)
            case "bvneg":
                return plus({}, self.value(args[0]), -1)
            case "bvmul":
                return self.times(self.value(args[0]), self.value(args[1]))
            case "bvudiv":
                return self.quotient(self.value(args[0]), self.known(args[1]))
            case "bvand":
                return self.masked(*args)
            case "bvlshr":
                return self.quotient(self.value(args[0]), 1 << self.known(args[1]))
            case "bvashr" if self.known(args[1]) == term.width - 1:
                return plus({}, self.sign(args[0]), (1 << term.width) - 1)
            case "bvashr":
                return self.quotient(self.signed(args[0]), 1 << self.known(args[1]))
            case "sign_extend":
                return plus(self.value(args[0]), self.sign(args[0]), (1 << term.width) - (1 << args[0].width))
            case "extract":
                return self.quotient(self.value(args[0]), 1 << numbers[1])
            case _ if not args:
                return constant(numbers[0])
        raise NotImplementedError(head)

    def exact(self, term: Term) -> Polynomial:
        args = term.args
        if term.is_free and not args:
            return self.atom(term.head, (1 << term.width) - 1)
        if term.head == "concat" and len(args) == 2:
            return plus(self.value(args[1]), self.value(args[0]), 1 << args[1].width)
        if term.head == COSTLY or "zero_extend" in term.head:
            return self.value(args[0])
        if term.head == "ite":
            condition = self.truth(args[0])
            if condition in (TRUE, FALSE):
                return self.value(args[1 if condition is TRUE else 2])
            gap = plus(self.value(args[1]), self.value(args[2]), -1)
            return plus(self.value(args[2]), self.times(self.bit(condition, id(args[0])), gap))
        return self.remainder(self.congruent(term), 1 << term.width)

    def value(self, term: Term) -> Polynomial:
        if term not in self.values:
            self.values[term] = self.exact(term)
        return self.values[term]

    def truth(self, test: Term) -> Term:
        if test.head not in ("=", "bvult"):
            assert all(arg.sort == BOOL for arg in test.args), f"{test.head} is not restated"
            return Term(test.head, tuple(map(self.truth, test.args)), BOOL)
        gap = plus(self.value(test.args[0]), self.value(test.args[1]), -1)
        if test.head == "=" and not any(gap):
            return FALSE if gap else TRUE
        return self.term(gap).test("=" if test.head == "=" else "<", literal(0))


def in_whole_numbers(equation: Term) -> Term:
    restatement = Restatement()
    a, b = equation.args
    gap = restatement.remainder(plus(restatement.value(a), restatement.value(b), -1), 1 << a.width)
    claim = restatement.term(gap).equals(literal(0))
    return all_of(restatement.facts).implies(claim)
