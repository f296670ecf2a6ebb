"""Proves each rule at every choice of types and denormal modes, several at a time."""

import itertools
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from . import smt
from .claims import Claim
from .model import Mode
from .reals import RealClaim
from .termination import makes_progress
from .typed import Instance, TypedRule

HARD = ("mul", "umul_high", "umul_wide", "udiv", "urem", "sdiv", "srem")
MOST_SHORTCUTS = 64  # a rule with more cases was split on a constant, whose value matters
# Left to choose, Z3 takes floats and unknown functions to its general solver, which is far slower than bit-blasting.
TO_BITS = "simplify fpa2bv simplify ackermannize_bv"
SOLVE = f"(check-sat-using (then {TO_BITS} (if is-qfbv qfbv default)))"


@dataclass(frozen=True)
class Outcome:
    typed: TypedRule
    failure: str  # empty if it was proved
    cases: int
    is_full_width: bool
    seconds: float


def modes_of(instance: Instance) -> list[Mode]:
    floats = {t.bits == 32 for t in instance if t.kind == "float"}
    choices = [[False, True] if is_f32 in floats else [False] for is_f32 in (True, False)]
    return [Mode(*choice) for choice in itertools.product(*choices)]


def splits_of(typed: TypedRule, instance: Instance) -> list[dict[str, int]]:
    """Z3 cannot multiply or divide by an unknown power of two, so it is given each in turn."""
    for guard in typed.rule.guards if any(term.text in HARD for term in typed.matched) else []:
        if guard.text == "is_power_of_two" and (constant := guard.args[0]).is_constant_name:
            return [
                {constant.text: 1 << n} for n in range(instance[typed.group(typed.bound[constant.text])].bits)
            ]
    return [{}]


def is_within_reach(typed: TypedRule, instance: Instance) -> bool:
    return (
        max(instance[typed.group(term)].bits for term in [typed.root, typed.root.args[0]])
        <= typed.rule.widest_proof
    )


def questions(typed: TypedRule) -> Iterator[tuple[str, smt.Term, dict[str, smt.Term]]]:
    """Each case's description, its claim, and what a counterexample should show."""
    for instance in typed.instances:
        for mode, fixed in itertools.product(modes_of(instance), splits_of(typed, instance)):
            claim = Claim(typed, instance, mode, fixed)
            where = f"at {', '.join(dict.fromkeys(t.name for t in instance))}"
            where += "" if mode == Mode() else " with denormals flushed"
            if typed.set.rematches and (progress := makes_progress(claim)) is not smt.TRUE:
                yield (
                    f"{where} (its constant must shrink)",
                    smt.all_of(claim.guards).implies(progress),
                    claim.shown,
                )
            if typed.rule.over_reals:
                reals = RealClaim(claim)
                yield "(it needs a permission on each operation)", reals.has_leave, {}
                names = [name for name, term in typed.bound.items() if term.kind == "name"]
                yield "over the reals", reals.identity, {name: smt.symbol(name, "Real") for name in names}
            elif is_within_reach(typed, instance):
                yield where, claim.whole(), claim.shown


def answers_to(scripts: list[str], seconds: int) -> list[str]:
    """One process answers them all, as starting Z3 takes longer than most proofs."""
    text = "".join(f"(push){script}(pop)\n" for script in scripts).replace("(check-sat)", SOLVE)
    lines = smt.run_z3(text, seconds).splitlines() if scripts else []
    return [*lines, *["nothing"] * len(scripts)][: len(scripts)]


def prove_rule(typed: TypedRule, seconds: int = 120) -> Outcome:
    start = time.monotonic()
    cases = {smt.question(claim): (where, claim, shown) for where, claim, shown in questions(typed)}
    abstract = {exact: smt.question(claim, abstract=True) for exact, (_, claim, _) in cases.items()}
    shortcuts = [exact for exact in cases if abstract[exact] != exact and len(cases) <= MOST_SHORTCUTS]
    easy = dict(zip(shortcuts, answers_to([abstract[exact] for exact in shortcuts], seconds), strict=True))
    left = [exact for exact in cases if easy.get(exact) != "unsat"]
    reached = [is_within_reach(typed, instance) for instance in typed.instances]
    failure = "" if any(reached) else "has no type that narrow"
    for script, answer in zip(left, answers_to(left, seconds), strict=True):
        where, claim, shown = cases[script]
        if answer == "sat" and not failure:
            failure = f"is wrong {where}: {smt.prove(claim, shown, seconds).counterexample}"
        elif answer != "unsat" and not failure:
            failure = f"was not decided {where}: Z3 says {answer}"
    return Outcome(typed, failure, len(cases), all(reached), time.monotonic() - start)


def prove_rules(rules: list[TypedRule], seconds: int) -> Iterator[Outcome]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(lambda typed: prove_rule(typed, seconds), rules)


def report(rules: list[TypedRule], seconds: int, verbose: bool) -> bool:
    outcomes = []
    for outcome in prove_rules(rules, seconds):
        rule = outcome.typed.rule
        outcomes.append(outcome)
        if outcome.failure:
            print(f"{rule.place}: error: `{rule.name}` {outcome.failure}", flush=True)
        elif verbose:
            print(f"{outcome.seconds:6.2f} s {outcome.cases:4} cases  {rule.name}", flush=True)
    proved = [outcome for outcome in outcomes if not outcome.failure]
    reduced = [f"{o.typed.rule.name} ({o.typed.rule.widest_proof})" for o in proved if not o.is_full_width]
    real = [o.typed.rule.name for o in proved if o.typed.rule.over_reals]
    full = len(proved) - len(reduced) - len(real)
    if reduced:
        print(f"Proved up to so many bits, and tested beyond: {', '.join(reduced)}")
    if real:
        print(f"Proved over the reals, as their permissions allow: {', '.join(real)}")
    print(f"{len(proved)} of {len(rules)} rules proved in {sum(o.cases for o in proved)} cases; "
          f"{full} ({full / max(len(rules), 1):.1%}) bit for bit at every width")  # fmt: skip
    return len(proved) == len(rules)
