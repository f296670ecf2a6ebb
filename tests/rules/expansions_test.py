"""Checks that wrong expansions are turned away, and that restating in whole numbers keeps each value."""

import os
import random
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tools.rules import expansions, integers, smt

TOOL = Path(os.environ["SEAWALL_BUILD"]) / "tests/rules_expansions_tool"
SAMPLES = expansions.read_samples(subprocess.run([TOOL], capture_output=True, text=True, check=True).stdout)

# An expansion, a piece of its text, and a mistake to put there.
MISTAKES = [
    ("add i64", "ucompare(<)", "ucompare(<=)"),
    ("smin i32", "scompare", "ucompare"),
    ("ashr i32", "31:i32", "30:i32"),
    ("mul i8", "umul_high", "smul_high"),
    ("umul_high i8", "= add", "= sub"),
    ("smul_high i8", "= sub", "= add"),
    ("udiv i16 by constants", "= lshr", "= ashr"),
    ("unsigned_to_float i32 to f32", "= or", "= xor"),
]


class Expansions(unittest.TestCase):
    def test_mistakes_get_counterexamples(self):
        for name, right, wrong in MISTAKES:
            with self.subTest(name):
                samples = [expansions.Sample(name, s.body.replace(right, wrong)) for s in SAMPLES[name]]
                self.assertRegex(expansions.failure_of(samples, 300), "is wrong: a = 0x.*got = .*wanted = ")

    def test_right_ones_are_proved(self):
        for name in ("add i64", "mul i64", "smul_high i32"):
            self.assertEqual(expansions.failure_of(SAMPLES[name], 300), "", name)

    def test_whole_numbers_admit_the_true_value(self):
        """A false fact or a wrong meaning would rule it out, and might then prove anything."""
        generator, questions = random.Random(1), []
        for name in (
            "mul i64",
            "umul_high i64",
            "smul_high i32",
            "udiv i32 by constants",
            "sdiv i32 by constants",
        ):
            for sample in SAMPLES[name] * (4 if len(SAMPLES[name]) == 1 else 1):
                _, shown = expansions.claim_of(sample)
                restatement = integers.Restatement()
                got, wanted = (restatement.term(restatement.value(shown[side])) for side in ("got", "wanted"))
                width, fixed = shown["a"].width, {}
                for half in (*shown["a"].args, *shown["b"].args):
                    if half.is_free:
                        bits = generator.choice([(1 << half.width) - 1, generator.getrandbits(half.width)])
                        fixed[half] = bits
                a, b = (
                    sum(
                        (fixed[half] if half.is_free else restatement.known(half)) << place
                        for half, place in zip(shown[side].args, (width // 2, 0), strict=True)
                    )
                    for side in "ab"
                )
                truth = integers.literal(expected(sample.op, a, b, width) % (1 << width))
                inputs = [
                    restatement.term(restatement.value(h)).equals(integers.literal(n))
                    for h, n in fixed.items()
                ]
                claim = smt.all_of([*restatement.facts, *inputs, got.equals(truth), wanted.equals(truth)])
                questions.append(smt.question(~claim))
        self.assertEqual(smt.run_z3("(reset)\n".join(questions), 300).split(), ["sat"] * len(questions))


def expected(op, a, b, width):
    if op[0] == "s":
        a, b = (n - (n >> width - 1 << width) for n in (a, b))
    if op.endswith("div"):
        return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)
    return a * b >> (width if op.endswith("high") else 0)


unittest.main()
