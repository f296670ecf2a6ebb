"""Random structured programs, whose ballots must be those that maximal reconvergence prescribes.

The model keeps the set of active lanes as it walks the source, which is how the extension defines it.
usage: reconvergence_test.py [FIRST_SEED COUNT]
"""

import random
import sys
import unittest
from collections import defaultdict

from command import unpack
from front.spirv.shaders import MACHINES, ShaderTest

ITEMS = 64
SEEDS = range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv.pop(2))) if len(sys.argv) > 2 else range(3)
PROGRAMS_IN_A_SHADER = 8


def condition(dice, loops):
    """As GLSL, and as a function of an item, the loops' counters and the subgroup's active items."""
    mask, depth = dice.getrandbits(32), dice.randrange(loops) if loops else None
    kind = dice.choice(["mask", "mask", "elect", "uniform"] + ["trip", "trip"] * bool(loops))
    if kind == "elect":
        return "subgroupElect()", lambda item, trips, active: item == min(active)
    if kind == "uniform":
        return f"(one == {mask & 1}u)", lambda item, trips, active: mask & 1 == 1
    if kind == "trip":
        return f"(item % 3u == i{depth})", lambda item, trips, active: item % 3 == trips[depth]
    return f"(({mask}u >> item % 32u & 1u) != 0u)", lambda item, trips, active: mask >> item % 32 & 1


def statements(dice, depth, loops, may_break, functions):
    made = []
    for _ in range(dice.randint(1, 3)):
        kind = dice.choice(
            ["ballot", "ballot"] + ["if", "if", "if", "loop", "loop", "switch", "call"] * (depth < 4)
        )
        if kind == "if":
            arms = [
                statements(dice, depth + 1, loops, may_break, functions) for _ in range(dice.randint(1, 2))
            ]
            leave = dice.choice(
                [None, None, "return"] + ["break"] * 2 * may_break + ["continue"] * bool(loops)
            )
            made.append(("if", condition(dice, loops), arms[0] + [(leave,)] * bool(leave), arms[1:]))
        elif kind == "loop":
            made.append(
                (
                    "loop",
                    loops,
                    dice.choice([1, 2, None]),
                    dice.random() < 0.5,
                    statements(dice, depth + 1, loops + 1, True, functions),
                )
            )
        elif kind == "switch":
            made.append(("switch", [statements(dice, depth + 2, loops, True, functions) for _ in range(2)]))
        elif kind == "call":
            functions.append(statements(dice, depth + 1, 0, False, functions))
            made.append(("call", len(functions) - 1))
        else:
            made.append(("ballot", dice.getrandbits(16)))
    return made


def text(body):
    lines = []
    for kind, *parts in body:
        if kind == "ballot":
            lines.append(f"note({parts[0]}u, subgroupBallot(true));")
        elif kind == "if":
            lines.append(
                f"if ({parts[0][0]}) {{ {text(parts[1])} }}"
                + "".join(f"else {{ {text(arm)} }}" for arm in parts[2])
            )
        elif kind == "loop":
            counter, test = f"i{parts[0]}", f"i{parts[0]} < {parts[1] or '(item & 3)'}"
            head, tail = ("do", f"while (++{test});") if parts[2] else (f"for (; {test}; {counter}++)", "")
            lines.append(f"{{ uint {counter} = 0; {head} {{ {text(parts[3])} }} {tail} }}")
        elif kind == "switch":
            lines.append(
                f"switch (item % 5u) {{ case 1: {text(parts[0][0])} break; case 3: {text(parts[0][1])} break; }}"
            )
        else:
            lines.append(f"f{parts[0]}();" if kind == "call" else f"{kind};")
    return "\n".join(lines)


class Model:
    def __init__(self, functions, size):
        self.functions, self.size, self.hashes = functions, size, [0] * ITEMS

    def run(self, body, active, trips, left):
        """Gives the items that reach the end. `left` collects the others, by how they went."""
        for kind, *parts in body:
            if active and kind in ("break", "continue", "return"):
                left[kind] |= active
                return set()
            active = getattr(self, f"do_{kind}")(active, trips, left, *parts) if active else active
        return active

    def do_ballot(self, active, trips, left, tag):
        bits = sum(1 << item % self.size for item in active)
        for item in active:
            self.hashes[item] = (
                self.hashes[item] * 31 + tag + (bits & 0xFFFFFFFF) + 7 * (bits >> 32)
            ) % 2**32
        return active

    def do_if(self, active, trips, left, test, first, others):
        chosen = {item for item in active if test[1](item, trips, active)}
        return self.run(first, chosen, trips, left) | self.run(
            others[0] if others else [], active - chosen, trips, left
        )

    def do_loop(self, active, trips, left, depth, count, tests_last, body):
        inner = defaultdict(set)
        for trip in range(4):
            going = {item for item in active if trip < (count or item & 3) or (tests_last and trip == 0)}
            inner["break"] |= active - going
            active = self.run(body, going, [*trips, trip], inner) | inner.pop("continue", set())
        left["return"] |= inner["return"]
        return inner["break"]

    def do_switch(self, active, trips, left, cases):
        inner = defaultdict(set)
        after = {item for item in active if item % 5 not in (1, 3)}
        for value, body in zip((1, 3), cases, strict=True):
            after |= self.run(body, {item for item in active if item % 5 == value}, trips, inner)
        for way in ("continue", "return"):
            left[way] |= inner[way]
        return after | inner["break"]

    def do_call(self, active, trips, left, index):
        self.run(self.functions[index], active, [], defaultdict(set))
        return active


class Reconvergence(ShaderTest):
    def check(self, seed):
        dice, functions, roots = random.Random(seed), [], []
        for _ in range(PROGRAMS_IN_A_SHADER):
            functions.append(statements(dice, 0, 0, False, functions))
            roots.append(len(functions) - 1)
        module = self.glsl(
            f"layout(local_size_x = {ITEMS}) in; layout(binding = 0) buffer B {{ uint hashes[]; }};\n"
            "layout(push_constant) uniform P { uint one; }; uint item, hash;\n"
            "void note(uint tag, uvec4 lanes) { hash = hash * 31u + tag + lanes.x + 7u * lanes.y; }\n"
            + "".join(f"void f{i}() {{ {text(body)} }}\n" for i, body in enumerate(functions))
            + "void main() { item = gl_LocalInvocationIndex;\n"
            + "".join(
                f"hash = 0; f{root}(); hashes[{i * ITEMS} + item] = hash;\n" for i, root in enumerate(roots)
            )
            + "}"
        )
        for options, size in MACHINES:
            (got,) = self.launch(module, ITEMS, [bytes(4 * ITEMS * len(roots)), "u32:1"], *options)
            for i, root in enumerate(roots):
                model = Model(functions, size)
                for first in range(0, ITEMS, size):
                    model.do_call(set(range(first, first + size)), [], {}, root)
                with self.subTest(seed=seed, options=options, function=root):
                    self.assertTrue(
                        unpack("I", got)[i * ITEMS : (i + 1) * ITEMS] == model.hashes, text(functions[root])
                    )

    def test_ballots(self):
        for seed in SEEDS:
            self.check(seed)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
