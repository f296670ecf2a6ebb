"""Random shaders pass variables to functions by pointer, which GLSL's compilers never do without a copy. Two
parameters may lead to one variable, or to a global that the callee names too. Python says what must come out.

usage: aliasing_test.py [FIRST_SEED COUNT]
"""

import random
import sys
import unittest

from command import pack, unpack
from front.spirv.shaders import MACHINES, ShaderTest, assembly

SEEDS = range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv.pop(2))) if len(sys.argv) > 2 else range(8)
WORDS, CALLEES, MASK = 8, 3, 2**32 - 1
GLOBALS = ["%g0", "%g1", "%g2"]
TYPES = """%triple = OpTypeArray %u32 %c3
%zeros = OpConstantNull %triple
%Function = OpTypePointer Function %triple
%Private = OpTypePointer Private %triple
%Function_word = OpTypePointer Function %u32
%Private_word = OpTypePointer Private %u32
%callee = OpTypeFunction %u32 %Function %Function %Private
""" + "".join(f"{name} = OpVariable %Private Private %zeros\n" for name in GLOBALS)


class Leave(Exception):
    """Its arguments are the way, and any result."""


class Function:
    """Each method writes assembly, and gives a Python function that does the same to the variables by name."""

    def __init__(self, chance, name, callees):
        self.chance, self.name, self.callees, self.lines, self.count = chance, name, callees, [], 0
        self.parameters = [] if name == "%main" else [name + letter for letter in "abc"]
        self.locals = [f"{name}x", f"{name}y"]
        self.own, self.shared = self.locals + self.parameters[:2], GLOBALS + self.parameters[2:]
        self.declarations = [f"{local} = OpVariable %Function Function %zeros" for local in self.locals]

    def fresh(self):
        self.count += 1
        return f"{self.name}_{self.count}"

    def add(self, text):
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        return name

    def place(self):
        name, part = self.chance.choice(self.own + self.shared), self.chance.randrange(3)
        kind = "%Function_word" if name in self.own else "%Private_word"
        return self.add(f"OpAccessChain {kind} {name} %c{part}"), name, part

    def value(self):
        pointer, name, part = self.place()
        number = self.chance.randrange(WORDS)
        if self.chance.randrange(8) == 0:
            return f"%c{number}", lambda _: number
        word = self.add(f"OpLoad %u32 {self.add(f'OpAccessChain %word_pointer %buffer %c0 %c{number}')}")
        scaled = self.add(f"OpIMul %u32 {self.add(f'OpLoad %u32 {pointer}')} %c3")
        return self.add(
            f"OpIAdd %u32 {scaled} {word}"
        ), lambda v: 3 * v[name][part] + v["words"][number] & MASK

    def store(self, value, compute):
        pointer, name, part = self.place()
        self.lines.append(f"OpStore {pointer} {value}")
        return lambda v: v[name].__setitem__(part, compute(v))

    def assign(self, *_):
        return self.store(*self.value())

    def copy(self, *_):
        to, source = (self.chance.choice(self.own + self.shared) for _ in range(2))
        self.lines.append(f"OpStore {to} {self.add(f'OpLoad %triple {source}')}")
        return lambda v: v[to].__setitem__(slice(None), v[source][:])

    def call(self, *_):
        if not self.callees:
            return self.assign()
        callee = self.chance.choice(self.callees)
        given = [*self.chance.choices(self.own, k=2), self.chance.choice(self.shared)]
        result = self.add(f"OpFunctionCall %u32 {callee.name} {' '.join(given)}")
        return self.store(result, lambda v: callee.run(v, given))

    def arm(self, label, merge, depth, loop):
        self.lines.append(f"{label} = OpLabel")
        body = self.statements(depth + 1, loop)
        way = self.chance.choice([None] * 3 + list(loop) + ["return"] * bool(self.parameters))
        value, compute = self.value()
        self.lines.append(f"OpReturnValue {value}" if way == "return" else f"OpBranch {loop.get(way, merge)}")

        def run(v):
            body(v)
            if way:
                raise Leave(way, compute(v))

        return run

    def choose(self, depth, loop):
        value, compute = self.value()
        key, count = self.add(f"OpUMod %u32 {value} %c3"), self.chance.randrange(1, 3)
        merge, *labels = (self.fresh() for _ in range(1 + count))
        is_zero = self.add(f"OpIEqual %bool {key} %c0")
        self.lines.append(f"OpSelectionMerge {merge} None")
        if self.chance.randrange(3):
            self.lines.append(f"OpBranchConditional {is_zero} {labels[0]} {[*labels, merge][1]}")
            cases = [0, 1, 1]
        else:
            self.lines.append(
                f"OpSwitch {key} {merge} " + " ".join(f"{n} {to}" for n, to in enumerate(labels))
            )
            cases = [0, 1, 2]
        arms = [self.arm(label, merge, depth, loop) for label in labels] + [lambda _: None] * 2
        self.lines.append(f"{merge} = OpLabel")
        return lambda v: arms[cases[compute(v) % 3]](v)

    def repeat(self, depth, _):
        counter, head, start, latch, merge = (self.fresh() for _ in range(5))
        trips = self.chance.randrange(4)
        self.declarations.append(f"{counter} = OpVariable %Function_word Function")
        self.lines += [f"OpStore {counter} %c0", f"OpBranch {head}", f"{head} = OpLabel"]
        trip = self.add(f"OpLoad %u32 {counter}")
        more = self.add(f"OpULessThan %bool {trip} %c{trips}")
        self.lines += [f"OpLoopMerge {merge} {latch} None", f"OpBranchConditional {more} {start} {merge}"]
        self.lines.append(f"{start} = OpLabel")
        body = self.statements(depth + 1, {"break": merge, "continue": latch})
        self.lines += [f"OpBranch {latch}", f"{latch} = OpLabel"]
        step = self.assign()
        following = self.add(f"OpIAdd %u32 {trip} %c1")
        self.lines += [f"OpStore {counter} {following}", f"OpBranch {head}", f"{merge} = OpLabel"]

        def run(v):
            for _ in range(trips):
                try:
                    body(v)
                except Leave as leave:
                    if leave.args[0] == "return":
                        raise
                    if leave.args[0] == "break":
                        return
                step(v)

        return run

    def statements(self, depth, loop):
        kinds = [self.assign, self.assign, self.copy, self.call] + [self.choose, self.repeat] * (depth < 3)
        steps = [
            self.chance.choice(kinds)(depth, loop) for _ in range(self.chance.randrange(1, 5 - depth // 2))
        ]
        return lambda v: [step(v) for step in steps]

    def define(self):
        self.body = self.statements(0, {})
        value, self.result = self.value()
        kinds = ["%Function", "%Function", "%Private"]
        return "\n".join([
            f"{self.name} = OpFunction %u32 None %callee",
            *(f"{name} = OpFunctionParameter {kind}" for name, kind in zip(self.parameters, kinds, strict=True)),
            f"{self.fresh()} = OpLabel", *self.declarations, *self.lines, f"OpReturnValue {value}\nOpFunctionEnd\n",
        ])  # fmt: skip

    def run(self, outer, given):
        v = outer | {name: outer[each] for name, each in zip(self.parameters, given, strict=True)}
        v |= {name: [0] * 3 for name in self.locals}
        try:
            self.body(v)
        except Leave as leave:
            return leave.args[1]
        return self.result(v)


def make_shader(seed):
    """Gives the text, the words that it is given, and those that it must leave."""
    chance, callees, text = random.Random(seed), [], TYPES
    for number in range(CALLEES):
        callees.append(Function(chance, f"%f{number}", callees[:]))
        text += callees[-1].define()
    main = Function(chance, "%main", callees)
    steps = [main.call(), main.statements(0, {}), main.call()]
    words = [chance.getrandbits(32) for _ in range(WORDS)]
    variables = {"words": words} | {name: [0] * 3 for name in main.own + GLOBALS}
    for step in steps:
        step(variables)
    wanted = []
    for name in main.own + GLOBALS:
        whole = main.add(f"OpLoad %triple {name}")
        for part in range(3):
            main.lines.append(
                f"OpStore %p{len(wanted)} {main.add(f'OpCompositeExtract %u32 {whole} {part}')}"
            )
            wanted.append(variables[name][part])
    text = assembly("\n".join(main.lines), len(wanted), types=text, interface=GLOBALS)
    text = text.replace("%p0 =", "\n".join([*main.declarations, "%p0 ="]))
    return text, words + [0] * (len(wanted) - WORDS), wanted


class AliasingTest(ShaderTest):
    def test_results_are_pythons(self):
        for seed in SEEDS:
            text, given, wanted = make_shader(seed)
            module = self.write("shader.spvasm", text)
            machine = MACHINES[1 + seed % (len(MACHINES) - 1)][0]
            for options in [MACHINES[0][0], machine + ("--robust",) * (seed % 3 == 0)]:
                (found,) = self.launch(module, 1, [pack("I", given)], *options)
                self.assertEqual(list(unpack("I", found)), wanted, (seed, options))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
