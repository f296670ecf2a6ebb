"""A set of rules is some files, the extra words that they may use, and the way its matcher builds results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from . import ir
from .ir import Type
from .model import Meaning
from .syntax import Macros, Rule, RuleError, read_rules


@dataclass(frozen=True)
class Operation:
    """One that a set adds for its results. The shape is written as in ops.h."""

    shape: str
    meaning: Meaning
    fits: Callable[[Type, Sequence[Type]], bool] = lambda result, args: True


@dataclass(frozen=True)
class Building:
    """An operation of a result. All but `op` is C, and `args` are results that have been built."""

    op: str
    type: str
    relation: str
    flags: str
    args: Sequence[str]


class RuleSet:
    """The C in these fields and methods may use `match`, which points at an sw_match (src/ir/match.h)."""

    sources: ClassVar[str]  # a glob from the repository's root; the files are read in order of name
    output: ClassVar[str]
    header: ClassVar[str]  # declares the entry, and whatever the C below calls
    entry: ClassVar[str]  # `result_type entry(sw_match *match)`
    result_type: ClassVar[str]
    nothing: ClassVar[str]  # the result when no rule applies
    is_something: ClassVar[str]  # a test of `result`

    operations: ClassVar[dict[str, Operation]] = {}

    # Guards that say what pays, not what is right: the prover assumes nothing of them. `x.name` and
    # `name(x, y)` fill the braces with the values, and a bare `name` with nothing.
    tests: ClassVar[dict[str, str]] = {}

    may_look_into: ClassVar[str] = ""  # a test of the value in the braces, before a pattern goes inside it
    rematches: ClassVar[bool] = False  # results are matched in turn, so the rules must be shown to terminate

    def value(self, value: str) -> str:
        """A matched sw_value as a result."""
        raise NotImplementedError

    def constant(self, of_type: str, bits: str) -> str:
        raise NotImplementedError

    def build(self, operation: Building) -> str:
        raise NotImplementedError

    def suits_lowered(self, op: str, result: Type, args: Sequence[Type]) -> bool:
        """May a result bring this into a function that has been lowered, when the pattern lacks it?"""
        return True

    def read(self) -> list[Rule]:
        macros: Macros = {}
        rules: dict[str, Rule] = {}
        for path in sorted(ir.ROOT.glob(self.sources)):
            for rule in read_rules(path.read_text(), str(path.relative_to(ir.ROOT)), macros):
                if rules.setdefault(rule.name, rule) is not rule:
                    raise RuleError(
                        f"{rule.place}: error: `{rule.name}` is taken, at {rules[rule.name].place}"
                    )
        return list(rules.values())
