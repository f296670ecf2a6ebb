"""Checks the rules' tools: that the matchers are fresh, that every fold fires and keeps its meaning, that the
prover's model of each operation is the interpreter's, and that wrong rules are turned away."""

import itertools
import os
import random
import re
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tools.rules import ir, model, smt
from tools.rules.claims import Claim
from tools.rules.expressions import float_bits
from tools.rules.folds import Folds
from tools.rules.generate import matcher
from tools.rules.prove import prove_rule
from tools.rules.syntax import RuleError, read_rules
from tools.rules.typed import TypedRule

TOOLS = Path(os.environ["SEAWALL_BUILD"]) / "tests"
OPS = re.findall(r'X\(\w+, +"(\w+)", +"', ir.HEADER)
TYPES = [None, *ir.TYPES.values()]


def run_tool(name, lines, *arguments):
    done = subprocess.run(
        [TOOLS / name, *arguments], input="\n".join(lines) + "\n", text=True, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return [int(word) for word in done.stdout.split()]


def run_rules(*arguments):
    return subprocess.run([sys.executable, "-B", "-m", "tools.rules", *arguments], cwd=ir.ROOT, text=True,
                          capture_output=True)  # fmt: skip


def typed_rule(text):
    return TypedRule(read_rules(f"trial: {text}", "trial.rules")[0], Folds())


def terms_of(typed, instance, fixed):
    """A pattern as fire_tool reads it. `fixed` has the values of its computed constants."""
    lines, numbers = [], {}

    def visit(term):
        term = typed.bound[term.text] if typed.is_variable(term) else term
        if term not in numbers:
            op, relation, args = 0, 0, []
            if typed.is_operation(term):
                kind, op, args = "o", OPS.index(term.text), [visit(arg) for arg in term.args]
                relation = term.relation and (term.relation.text if term.relation.kind == "number" else 16)
            elif term in fixed:
                kind, args = "=", [fixed[term] % (1 << 32), fixed[term] >> 32]
            else:
                kind = "u" if term.text == "undefined" else "C" if term.is_constant_name else "x"
            fields = [kind, TYPES.index(instance[typed.group(term)]), op, relation or 0, *args, 0, 0, 0][:7]
            lines.append(" ".join(map(str, fields)))
            numbers[term] = len(lines)
        return numbers[term]

    visit(typed.root)
    return " ".join(lines)


def fixed_constants(cases):
    """The values of the constants that each case's pattern spells out."""
    found, wanted = [{} for _ in cases], []
    for values, (typed, instance) in zip(found, cases, strict=True):
        for term in filter(typed.is_fixed_constant, typed.matched):
            if term.kind == "number":
                values[term] = int(term.text, 0) % (1 << 64)
            else:
                wanted.append((values, term, Claim(typed, instance, model.Mode(), {}).term(term).bits))
    for (values, term, _), value in zip(wanted, smt.evaluate([bits for *_, bits in wanted]), strict=True):
        values[term] = value
    return found


def edge_value(chance, of):
    if of.kind == "float" and chance.random() < 0.8:
        text = chance.choice(
            ["0.0", "1.0", "inf", "nan", "0.5", "2.5", "3.0", "127.5", "128.0", "256.0", "0.3"]
        )
        return (
            chance.choice([float_bits(text, of.bits)] * 5 + [1, 700]) ^ chance.getrandbits(1) << of.bits - 1
        )
    top = 1 << of.bits - 1
    edges = [0, 1, -1, top, top - 1, chance.randrange(70), -chance.randrange(30)]
    return chance.choice([*edges, *[chance.getrandbits(of.bits)] * 4]) % (1 << of.bits)


def signatures(op):
    letters = ir.SHAPES[op].replace(":", "")
    distinct = sorted(set(letters))
    for choice in itertools.product(*(ir.LETTERS[letter] for letter in distinct)):
        result, *args = (choice[distinct.index(letter)] for letter in letters)
        if ir.fits(op, result, args):
            yield result, args


class Rules(unittest.TestCase):
    def test_the_matchers_are_up_to_date(self):
        done = run_rules("check")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_every_fold_fires_and_keeps_its_meaning(self):
        rules = [TypedRule(rule, Folds()) for rule in Folds().read()]
        cases = [(typed, instance) for typed in rules for instance in typed.instances]
        lines = []
        for (typed, instance), fixed in zip(cases, fixed_constants(cases), strict=True):
            effort = "6 1500" if typed.rule.widest_proof == 64 else "1000 20000"
            lines.append(f"{typed.rule.name} {effort} {terms_of(typed, instance, fixed)}")
        approximate = [f" {typed.rule.name} " for typed in rules if typed.rule.over_reals]
        fired = Counter()
        for (typed, _), count in zip(cases, run_tool("rules_fire_tool", lines, *approximate), strict=True):
            fired[typed.rule.name] += count
        again = [
            re.sub(r" \d+ \d+", " 1 200000", line, count=1) for line in lines if not fired[line.split()[0]]
        ]
        for line, count in zip(
            again, run_tool("rules_fire_tool", again, *approximate) if again else [], strict=True
        ):
            fired[line.split()[0]] += count
        self.assertEqual([f"{t.rule.place}: {t.rule.name}" for t in rules if not fired[t.rule.name]], [])

    def test_the_model_agrees_with_the_interpreter(self):
        chance, cases, terms = random.Random(4), [], []
        for op in sorted(set(model.MEANINGS) - {"space_cast"}):  # the interpreter has apertures of its own
            every = list(signatures(op))
            for result, types in every * max(2, 60 // len(every)):
                args = [edge_value(chance, of) for of in types]
                relation = chance.randrange(16 if op == "fcompare" else 8) if op in ir.COMPARES else 0
                flushes = chance.random() < 0.3
                values = [
                    model.Value(smt.number(arg, of.bits), of) for arg, of in zip(args, types, strict=True)
                ]
                bits = model.apply(op, result, values, relation, model.Mode(flushes, flushes)).bits
                terms.append(bits)
                fields = [
                    OPS.index(op),
                    TYPES.index(result),
                    TYPES.index(types[0]),
                    relation,
                    int(flushes),
                    *args,
                ]
                cases.append((op, result, " ".join(map(str, fields))))
        wanted = run_tool("rules_interpret_tool", [line for *_, line in cases])
        checked, wrong = Counter(), []
        for (op, result, line), ours, theirs in zip(cases, smt.evaluate(terms), wanted, strict=True):
            is_nan = result.kind == "float" and theirs % (1 << result.bits - 1) > model.infinity(result.bits)
            may_be_unknown = is_nan or op in ("udiv", "sdiv", "urem", "srem") or op.startswith("float_to")
            checked[op] += ours is not None
            if ours != theirs and not (ours is None and may_be_unknown):
                wrong.append(f"{op} ({line}): {ours} and {theirs}")
        self.assertEqual(wrong, [])
        self.assertEqual([op for op, count in checked.items() if count < 10], [])

    def test_wrong_rules_get_a_counterexample(self):
        for text, wanted in {
            "udiv(x, 2) -> ashr(x, 1)": "at i8.*x = 0x[89a-f].,",
            "lshr(shl(x:i32, N), N) -> and(x, mask >> N)": "N = 0x",
            "lshr(x, and(n, 31)) -> lshr(x, n)": "at i64",
            "add(add(x, A), B) -> add(x, A + B; flags)": "root.flags = 0x[123]..",
            "abs(x) -> x if x.smin >= -1": "x = 0xff,",
            "ucompare[<](x:i32, add(x, 1)) -> 1": "x = 0xffffffff",
            "select(p, s@add(x:i8, 1), x) -> add(x, zero_extend(p); NO_SIGNED_WRAP) if s.no_unsigned_wrap": "x = 0x7f",
            "and(p, ucompare[<](x:i8, s@add(x, 1))) -> and(p, 1) if s.no_signed_wrap": "x = 0xff",
            "fadd(x:f16, 0.0) -> x": "x = 0x8000,",
            "fmul(x:f16, 1.0) -> x": "denormals flushed",
            "fsub(x:f16, x) -> 0.0": "x = 0x[7f][c-f]..,",
            "fcanonicalise(x:f16) -> x if !flushes": "x = 0x[7f][cd]..,",
            "fconvert:f32(bitcast:f16(x:i16)) -> signed_to_float(x)": "at f32, f16, i16",
            "xor(fcompare[<](x, y), 1) -> fcompare[>=](x, y)": "at i1, f16",
            "fdiv(x, fsqrt(y)) -> fmul(x, native_rsqrt(y)); over the reals": "needs a permission",
            "fdiv(x, C) -> fmul(x, C) if may_use_reciprocal; over the reals": "over the reals: x = ",
            "and(x:i32, C) -> and(x, C)": "its constant must shrink",
        }.items():
            with self.subTest(text):
                self.assertRegex(prove_rule(typed_rule(text)).failure, f"^is wrong .*{wanted}")

    def test_bad_rules_are_refused(self):
        for text, wanted in {
            "add(x, y -> x": "found `->` where `\\)` was wanted",
            "add(x) -> x": "takes 2 arguments",
            "add(x, y) -> z": "`z` means nothing",
            "add(x, y) -> x if y > 1": "`y` is not a number",
            "add(x, y) -> fneg(x)": "no choice of types",
            "add(x, y) -> zero_extend(truncate(x))": "leaves a type in the result open",
            "add(x, y) -> x; quickly": "not an option",
            "add(x, y) -> add(y, x)": "might not end",
            "mul(x, 2) -> add(x, x)": "more copies of `x`",
        }.items():
            with self.subTest(text), self.assertRaisesRegex(RuleError, f"^trial.rules:1: error: .*{wanted}"):
                matcher(Folds(), [typed_rule(text)])

    def test_the_trace_names_what_fired(self):
        source = """define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x) {
            %y = mul i32 %x, 8\nstore i32 %y, ptr addrspace(1) %p\nret void\n}"""
        with tempfile.TemporaryDirectory() as folder:
            command = [os.environ["SEAWALL"], "compile", "-", "-t", "gfx900", "--dump-after", "rules"]
            done = subprocess.run(
                [*command, "-o", f"{folder}/k.o"], input=source, text=True, capture_output=True
            )
            self.assertIn("; rule mul_power_of_two in k\n", done.stderr)
            Path(folder, "trace").write_text(done.stderr)
            unfired = run_rules("unfired", f"{folder}/trace").stdout
        self.assertIn(" mul_one\n", unfired)
        self.assertNotIn(" mul_power_of_two\n", unfired)


if __name__ == "__main__":
    unittest.main()
