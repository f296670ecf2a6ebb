"""Proves the wide-integer expansions, from the IR text that tests/rules/expansions_tool.c prints."""

import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from . import ir, model, smt
from .integers import in_whole_numbers
from .model import Value
from .smt import Term

RELATIONS = {"<": 1, "==": 2, "<=": 3, ">": 4, "<>": 5, ">=": 6}
SHIFTS = {"shl": "bvshl", "lshr": "bvlshr", "ashr": "bvashr"}

# These are proved in whole numbers, since Z3 cannot follow them bit by bit.
PRODUCTS = re.compile(r"(mul|.mul_high) .*|.div .* by constants")

# These are left to tests/ir/wide_test.c. Division by a variable starts from an approximate reciprocal, to which the
# model gives no meaning, and the conversions take Z3 too long.
OUT_OF_REACH = re.compile(
    r".(div|rem) i\d+|.* i(16|32|64) (to|from) f64|signed_to_float i(16|64) to f32|float_to_signed i(16|32|64) from f32"
)


@dataclass(frozen=True)
class Sample:
    """One function of the text."""

    name: str
    body: str

    @property
    def op(self) -> str:
        return self.name.split()[0]


def read_samples(text: str, only: str = "") -> dict[str, list[Sample]]:
    samples: dict[str, list[Sample]] = {}
    for name, body in re.findall(r'^function "(.*?)".*\n.*:\n((?:    .*\n)+)', text, re.MULTILINE):
        if re.search(only, f"expansion {name}"):
            samples.setdefault(name, []).append(Sample(name, body))
    return samples


def returned(sample: Sample) -> list[Value]:
    values: dict[str, Value] = {}

    def operand(word: str) -> Value:
        if word not in values:
            text, name = word.split(":")
            of = ir.TYPES[name]
            bits = (
                smt.symbol(word, of.bits)
                if text.startswith("parameter")
                else smt.number(int(text, 0), of.bits)
            )
            values[word] = Value(bits, of)
        return values[word]

    *lines, last = sample.body.splitlines()
    for line in lines:
        found = re.fullmatch(r" +(%\w+):(\w+) = (\w+)(?:\((\S+)\))? (\S+(?:, \S+)*)", line)
        assert found, f"`{line}` is not a pure operation without flags"
        name, result, op, relation, args = found.groups()
        operands = [operand(word) for word in args.split(", ")]
        values[name] = model.apply(op, ir.TYPES[result], operands, RELATIONS[relation] if relation else 0)
    return [operand(word) for word in last.removeprefix("    return ").split(", ")]


def wholes(letters: str, values: list[Value]) -> Iterator[Value]:
    """Joins the halves of each integer that a shape leaves open."""
    rest = iter(values)
    for letter in letters:
        first = next(rest)
        if letter in "iIt":
            yield Value(smt.concat(next(rest).bits, first.bits), ir.integer(2 * first.type.bits))
        else:
            yield first


def claim_of(sample: Sample) -> tuple[Term, dict[str, Term]]:
    """That the expansion gives what the whole operation does, and what a counterexample should show."""
    op, values = sample.op, returned(sample)
    relation = values.pop(0).bits.resize(4) if op in ir.COMPARES else smt.number(0, 4)
    *args, result = wholes(ir.SHAPES[op][2:] + ir.SHAPES[op][0], values)
    a = args[0].bits
    if op in SHIFTS:
        wanted = a.apply(SHIFTS[op], (args[1].bits & a.width - 1).resize(a.width))
    else:
        wanted = model.apply(op, result.type, args, relation).bits
    claim = result.bits.equals(wanted)
    if op.startswith("float_to"):
        claim = model.whole_fits(model.Use(result.type, []), a, op == "float_to_signed").implies(claim)
    shown = {name: arg.bits for name, arg in zip("abc", args, strict=False)}
    return claim, shown | {"got": result.bits, "wanted": wanted}


def question(name: str, claim: Term) -> str:
    """Each kind has the tactic that was found to be many times faster than Z3's own choice."""
    if PRODUCTS.fullmatch(name):
        script = "(set-option :smt.arith.solver 2)\n" + smt.question(in_whole_numbers(claim))
        return script.replace("(check-sat)", "(check-sat-using (then simplify smt))")
    if "float" in name:
        steps = "simplify fpa2bv simplify propagate-values ackermannize_bv simplify bit-blast sat"
        return smt.question(claim).replace("(check-sat)", f"(check-sat-using (then {steps}))")
    return smt.question(claim)


def failure_of(samples: list[Sample], seconds: int) -> str:
    """Empty if they are all proved."""
    cases = [claim_of(sample) for sample in samples]
    script = "(reset)\n".join(question(samples[0].name, claim) for claim, _ in cases)
    answers = smt.run_z3(script, seconds).split() + ["nothing"] * len(cases)
    for (claim, shown), answer in zip(cases, answers, strict=False):
        if answer == "sat" and (counterexample := smt.prove(claim, shown, seconds).counterexample):
            return f"is wrong: {counterexample}"
        if answer != "unsat":
            return f"was not decided: Z3 says {answer}"
    return ""


def summarise(names: list[str], proved: set[str]) -> None:
    """An expansion is counted once, whatever its halves."""
    halves: dict[str, dict[str, bool]] = {}
    for name in names:
        op, half, *note = name.split()
        halves.setdefault(" ".join([op, *note]), {})[half] = name in proved
    done = {name: [half for half in at if at[half]] for name, at in halves.items()}
    reduced = [f"{name} ({' '.join(at)})" for name, at in done.items() if 0 < len(at) < len(halves[name])]
    unproved = [name for name, at in done.items() if not at]
    if reduced:
        print(f"Proved with these halves, and tested with the others: {', '.join(reduced)}")
    if unproved:
        print(f"Only tested: {', '.join(unproved)}")
    full = len(done) - len(reduced) - len(unproved)
    print(
        f"{len(done)} expansions: {full} proved at every width, {len(reduced)} at some, {len(unproved)} at none"
    )


def report(samples: dict[str, list[Sample]], seconds: int) -> bool:
    chosen = [name for name in samples if not OUT_OF_REACH.fullmatch(name)]
    proved = set()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, failure in zip(
            chosen, pool.map(lambda name: failure_of(samples[name], seconds), chosen), strict=True
        ):
            if failure:
                print(f"error: the expansion `{name}` {failure}", flush=True)
            else:
                proved.add(name)
    summarise(list(samples), proved)
    return len(proved) == len(chosen)
