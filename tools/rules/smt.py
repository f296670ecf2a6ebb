"""SMT-LIB terms with Python's operators, and a way to put questions about them to Z3."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

BOOL, COSTLY = "Bool", "costly"


@dataclass(frozen=True, eq=False)
class Term:
    """`sort` is a bit vector's width, or a sort's text. `==` is Python's identity: use `equals`."""

    head: str
    args: tuple[Term, ...]
    sort: int | str
    is_free: bool = False  # a symbol or an uninterpreted function

    @property
    def width(self) -> int:
        assert isinstance(self.sort, int), f"{self.head} is not a bit vector"
        return self.sort

    def like(self, other: Term | int) -> Term:
        return number(other, self.width) if isinstance(other, int) else other

    def apply(self, head: str, other: Term | int) -> Term:
        return Term(head, (self, self.like(other)), self.sort)

    def test(self, head: str, other: Term | int) -> Term:
        return Term(head, (self, self.like(other)), BOOL)

    def __add__(self, other: Term | int) -> Term:
        return self.apply("bvadd", other)

    def __sub__(self, other: Term | int) -> Term:
        return self.apply("bvsub", other)

    def __mul__(self, other: Term | int) -> Term:
        return self.apply("bvmul", other)

    def __and__(self, other: Term | int) -> Term:
        return self.apply("and" if self.sort == BOOL else "bvand", other)

    def __or__(self, other: Term | int) -> Term:
        return self.apply("or" if self.sort == BOOL else "bvor", other)

    def __xor__(self, other: Term | int) -> Term:
        return self.apply("xor" if self.sort == BOOL else "bvxor", other)

    def __lshift__(self, other: Term | int) -> Term:
        return self.apply("bvshl", other)

    def __rshift__(self, other: Term | int) -> Term:
        return self.apply("bvlshr", other)

    def __invert__(self) -> Term:
        return Term("not" if self.sort == BOOL else "bvnot", (self,), self.sort)

    def __neg__(self) -> Term:
        return Term("bvneg", (self,), self.sort)

    def ashr(self, other: Term | int) -> Term:
        return self.apply("bvashr", other)

    def equals(self, other: Term | int) -> Term:
        return self.test("=", other)

    def below(self, other: Term | int, signed: bool = False) -> Term:
        return self.test("bvslt" if signed else "bvult", other)

    def at_most(self, other: Term | int, signed: bool = False) -> Term:
        return self.test("bvsle" if signed else "bvule", other)

    def implies(self, other: Term) -> Term:
        return self.test("=>", other)

    def field(self, start: int, width: int) -> Term:
        return Term(f"(_ extract {start + width - 1} {start})", (self,), width)

    def bit(self, index: int) -> Term:
        """As a boolean. A negative index counts from the top."""
        return self.field(index % self.width, 1).equals(1)

    def resize(self, width: int, signed: bool = False) -> Term:
        if width <= self.width:
            return self if width == self.width else self.field(0, width)
        return Term(f"(_ {'sign' if signed else 'zero'}_extend {width - self.width})", (self,), width)


TRUE, FALSE = Term("true", (), BOOL), Term("false", (), BOOL)


def number(value: int, width: int) -> Term:
    return Term(f"(_ bv{value % (1 << width)} {width})", (), width)


def symbol(name: str, sort: int | str, *args: Term) -> Term:
    """An unknown, or with arguments an unknown function's value. Equal names are the same unknown."""
    return Term(f"|{name}|", args, sort, is_free=True)


def choose(condition: Term, if_true: Term, if_false: Term | int) -> Term:
    return Term("ite", (condition, if_true, if_true.like(if_false)), if_true.sort)


def as_bits(condition: Term, width: int = 1) -> Term:
    return choose(condition, number(1, width), 0)


def concat(*parts: Term) -> Term:
    """The highest part comes first."""
    return parts[0] if len(parts) == 1 else Term("concat", parts, sum(part.width for part in parts))


def all_of(terms: Iterable[Term]) -> Term:
    return Term("and", (TRUE, *terms), BOOL)


def any_of(terms: Iterable[Term]) -> Term:
    return Term("or", (FALSE, *terms), BOOL)


def costly(name: str, exact: Term, *args: Term) -> Term:
    """Marks a function of the arguments that is dear to solve. Many proofs need only that it is a function."""
    return Term(
        COSTLY, (exact, symbol(f"{name} at {exact.sort} of {args[0].sort}", exact.sort, *args)), exact.sort
    )


def sort_text(sort: int | str) -> str:
    return f"(_ BitVec {sort})" if isinstance(sort, int) else sort


def text_of(term: Term, declarations: dict[str, str], abstract: bool = False) -> str:
    """Writes each distinct subterm once, and notes the declarations that the text needs."""
    names: dict[Term, str] = {}
    bound: dict[str, str] = {}

    def visit(part: Term) -> str:
        if part.head == COSTLY:
            return visit(part.args[abstract])
        if part not in names:
            if part.is_free:
                sorts = " ".join(sort_text(arg.sort) for arg in part.args)
                declarations[part.head] = f"(declare-fun {part.head} ({sorts}) {sort_text(part.sort)})"
            args = " ".join(visit(arg) for arg in part.args)
            names[part] = bound.setdefault(f"({part.head} {args})", f"${len(bound)}") if args else part.head
        return names[part]

    last = visit(term)
    return "".join(f"(let (({name} {text}))\n" for text, name in bound.items()) + last + ")" * len(bound)


def run_z3(script: str, seconds: int) -> str:
    command = ["z3", "-in", f"-T:{seconds}"]
    return subprocess.run(command, input=script, capture_output=True, text=True).stdout


def read_number(text: str) -> int:
    return int(text[2:], 16 if text[1] == "x" else 2)


def evaluate(terms: Sequence[Term], seconds: int = 300) -> list[int | None]:
    """The value of each bit vector, or None where it depends on an unknown."""
    declarations: dict[str, str] = {}
    questions = [f'(simplify {text_of(term, declarations)})(echo "@")' for term in terms]
    answers = run_z3("\n".join([*declarations.values(), *questions]), seconds).split("@")[:-1]
    assert len(answers) == len(terms) and not any("(error" in answer for answer in answers), answers[-1:]
    return [read_number(answer.strip()) if answer.strip().startswith("#") else None for answer in answers]


def question(claim: Term, shown: dict[str, Term] | None = None, abstract: bool = False) -> str:
    """A script that looks for a counterexample to the claim, and for the values of the shown terms in it.
    If `abstract`, costly functions are unknown ones, so only the lack of a counterexample means anything."""
    declarations: dict[str, str] = {}
    body = text_of(~claim, declarations, abstract)
    values = "".join(
        f'(echo "{name} =")(eval {text_of(term, declarations)} :completion true)\n'
        for name, term in (shown or {}).items()
    )
    return "\n".join([*declarations.values(), f"(assert {body})", "(check-sat)", values])


@dataclass(frozen=True)
class Verdict:
    holds: bool
    counterexample: str | None = None  # None too when Z3 gave up


def decide(script: str, seconds: int) -> Verdict:
    answer, _, rest = run_z3(script, seconds).partition("\n")
    assert answer in ("sat", "unsat", "unknown", "timeout", ""), f"Z3 says: {answer}"
    if answer != "sat":
        return Verdict(answer == "unsat")
    values = re.sub(r"#[xb]\w+", lambda found: hex(read_number(found[0])), rest.replace("=\n", "= "))
    return Verdict(False, ", ".join(values.splitlines()))


def prove(claim: Term, shown: dict[str, Term] | None = None, seconds: int = 60) -> Verdict:
    return decide(question(claim, shown), seconds)
