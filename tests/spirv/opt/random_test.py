#!/usr/bin/env python3
"""Random GLSL programs must give the same results after any passes, and the same code with debug information.

tests/spirv/opt/random_test.py --seed 100 --count 50      # a longer search
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SEAWALL = os.environ["SEAWALL"]
INVOCATIONS, PROGRAMS = 8, 6
PASSES = """merge-return inline-entry-points-exhaustive eliminate-dead-functions eliminate-dead-code-aggressive
private-to-local scalar-replacement ssa-rewrite reduce-load-size ccp vector-dce eliminate-dead-branches merge-blocks
if-conversion loop-unroll loop-invariant-code-motion unify-const remove-duplicates graphics-robust-access
eliminate-dead-members eliminate-dead-const"""

HEAD = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 8) in;
struct S { uint a; uvec3 v; uint list[4]; };
layout(binding = 0) buffer Out { uint results[]; };
layout(binding = 1, std430) buffer In { uint unused; S given; uint cells[]; };
uint kept = 5u;
uint history[4] = uint[](1u, 2u, 3u, 4u);
"""
LOCALS = """uint x = p, y = 3u; uvec3 v = uvec3(p, 1u, q); uint list[4] = uint[](9u, q, 7u, 6u);
S s = S(p, v, list), t = given;
"""


class Generator:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.functions = 0
        self.counters = []

    def pick(self, *choices):
        choice = self.chance.choice(choices)
        return choice() if callable(choice) else choice

    def constant(self):
        return f"{self.pick(0, 0, 1, 1, 2, 3, 4, 8, 31, 255, 2**31, 2**32 - 1)}u"

    def index(self):
        return self.pick("0", "1", "3", "2", lambda: f"{self.pick('p', 'x', *self.counters)} & 3u")

    def place(self):
        return self.pick(
            *["x", "x", "y", "q", "kept", "s.a", "t.a", "v.x", "v.z", "s.v.y"],
            lambda: f"{self.pick('list', 's.list', 't.list', 'history')}[{self.index()}]",
            lambda: f"cells[gl_LocalInvocationIndex * 4u + ({self.index()})]",
        )

    def value(self, depth=2):
        if depth == 0:
            return self.pick(self.place, self.place, self.constant, "p", *self.counters)
        a, b = self.value(depth - 1), self.value(self.chance.randrange(depth))
        return self.pick(
            a,
            *[f"({a} {operator} {b})" for operator in "+-*&|^+"],
            f"({a} {self.pick('<<', '>>')} ({b} & 31u))",
            f"({a} {self.pick('/', '%')} ({b} | 1u))",
            f"uint(int({a}) >> {self.chance.randrange(32)})",
            f"{self.pick('min', 'max')}({a}, {b})",
            f"uint(float({a} & 255u) * {self.pick('1.0', '0.5', '-0.0')} + 1.0)",
            f"~{a}",
            lambda: f"({self.condition(depth - 1)} ? {a} : {b})",
        )

    def vector(self):
        return self.pick(
            "v.zyx",
            "s.v",
            "t.v.xxy",
            "(v + s.v.yzx)",
            lambda: f"uvec3(v.yx, {self.value(1)})",
            "uvec3(1u, 2u, 3u)",
        )

    def condition(self, depth=1):
        a, b, relation = self.value(depth), self.value(0), self.pick("<", "==", "!=", ">=")
        return self.pick(
            f"({a} {relation} {b})",
            f"!(int({a}) {relation} int({b}))",
            f"((p & {1 << self.chance.randrange(3)}u) == 0u)",
            self.pick("(y == 3u)", "(y != 3u)", "true", "false"),
            lambda: f"({self.condition(0)} {self.pick('&&', '||')} {self.condition(0)})",
        )

    def call(self):
        if not self.functions:
            return self.constant()
        return f"f{self.chance.randrange(max(self.functions - 2, 0), self.functions)}({self.value(0)}, y)"

    def loop(self, depth):
        name = f"i{depth}"
        self.counters.append(name)
        body = self.block(depth - 1, self.pick((), ("break", "continue")))
        self.counters.pop()
        bound, hint = self.pick("0u", "1u", "3u", "(p & 3u)"), self.pick("", "[[unroll]]")
        step = self.pick("", "", lambda: f", x += {self.call()}")
        return self.pick(
            f"{hint} for (uint {name} = 0u; {name} < {bound}; {name}++{step}) {body}",
            f"{{ uint {name} = 0u; {hint} do {body} while (++{name} < {bound}); }}",
            f"{{ uint {name} = 0u; while (true) {{ if (++{name} > {bound}) break; {body} }} }}",
            f"{{ uint {name} = 0u; do {body} while (false); }}",
        )

    def switch(self, depth, exits):
        labels = self.chance.sample(["case 0u", "case 1u", "case 3u", "default"], self.chance.randint(1, 4))
        cases = [
            f"{label}: {self.block(depth - 1, (*exits, 'break'))} {self.pick('break;', '')}"
            for label in labels
        ]
        return f"switch ({self.pick('y', 'p & 3u', '1u')}) {{ {' '.join(cases)} }}"

    def statement(self, depth, exits):
        simple = [
            lambda: f"{self.place()} = {self.value()};",
            lambda: f"{self.place()} += {self.value(1)};",
            lambda: f"{self.pick('v', 's.v')} = {self.vector()};",
            lambda: self.pick("s = t;", "t = s;", "list = s.list;", "t.list = given.list;", "v.yz = v.xy;"),
            lambda: self.pick("x ^= 1u;", lambda: f"x ^= {self.call()};"),
        ]
        nested = [
            lambda: f"if ({self.condition()}) {self.block(depth - 1, exits)}",
            lambda: (
                f"if ({self.condition()}) {self.block(depth - 1, exits)} else {self.block(depth - 1, exits)}"
            ),
            lambda: self.loop(depth),
            lambda: self.switch(depth, exits),
        ]
        return self.pick(*simple, *(nested if depth > 0 else []))

    def block(self, depth, exits):
        statements = [self.statement(depth, exits) for _ in range(self.chance.randrange(4))]
        if self.chance.random() < 0.3:
            statements.append(f"{self.pick(*exits, *exits, f'return {self.value(1)}')};")
        return "{\n" + "\n".join(statements) + "\n}"

    def shader(self):
        text, calls = HEAD, ""
        for number in range(PROGRAMS):
            body = "\n".join(self.statement(3, ()) for _ in range(4))
            result = " + 31u * ".join(self.place() for _ in range(5))
            text += f"uint f{number}(uint p, inout uint q) {{\n{LOCALS}{body}\nreturn {result};\n}}\n"
            self.functions += 1
            calls += f"results[n * {PROGRAMS}u + {number}u] = f{number}({self.pick('n', 'n', '2u')}, q) + 7u * q;\n"
        return f"{text}void main() {{\nuint n = gl_LocalInvocationIndex, q = n * 77u;\n{calls}}}\n"


def execute(*words):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, words))}\n{done.stdout}{done.stderr}")
    return done.stdout


def results(module):
    given = ",".join(str(7 * i + 1) for i in range(16 + 4 * INVOCATIONS))
    buffers = ["--arg", f"u32[{INVOCATIONS * PROGRAMS}]", "--arg", f"u32[{16 + 4 * INVOCATIONS}]:{given}"]
    return execute(
        SEAWALL,
        "run",
        module,
        "-t",
        "ref",
        "-O0",
        "--global",
        INVOCATIONS,
        *buffers,
        "--print",
        0,
        "--print",
        1,
    )


def optimise(module, flags):
    out = module.with_suffix(".out.spv")
    execute(
        SEAWALL,
        "opt",
        "--target-env=vulkan1.1",
        "--validate-after-all",
        "--preserve-bindings",
        *flags,
        module,
        "-o",
        out,
    )
    return out


def opcodes(module):
    text = execute(SEAWALL, "dis", optimise(module, ["-O", "--strip-debug"]))
    return re.findall(r"\bOp\w+", text[text.index("OpFunction ") :])


def check(seed, folder, debug_flag):
    source, plain, described = (folder / f"{seed}.{end}" for end in ("comp", "spv", "debug.spv"))
    source.write_text(Generator(seed).shader())
    execute("glslangValidator", "-V", "--target-env", "vulkan1.1", debug_flag, source, "-o", described)
    execute(SEAWALL, "opt", "--strip-debug", described, "-o", plain)
    expected, chance = results(plain), random.Random(seed)
    mixtures = [[f"--{name}" for name in chance.choices(PASSES.split(), k=14)] for _ in range(3)]
    for flags in [["-O"], ["-Os", "-O"], ["--legalize-hlsl"], *mixtures]:
        if results(optimise(chance.choice([plain, described]), flags)) != expected:
            sys.exit(f"seed {seed}: the results differ after {' '.join(flags)}")
    if opcodes(plain) != opcodes(described):
        sys.exit(f"seed {seed}: debug information changes the code")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=6)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the files")
    parser.add_argument("--scopes", action="store_true", help="full debug information; it crashes glslang 12")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.seed, options.seed + options.count):
            check(seed, options.keep or Path(folder), "-gV" if options.scopes else "-g")


if __name__ == "__main__":
    main()
