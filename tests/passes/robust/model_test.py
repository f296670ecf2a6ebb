"""Random faulty kernels must give what the definition of --robust says, worked out here lane by lane.

Each piece of a program is a pair: its OpenCL C, and a function that does the same to a lane. clang only
translates, so its IR is full of promises that are false. `model_test.py FIRST_SEED COUNT` tries more.
"""

import operator
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from command import SEAWALL, pack, unpack

MASK = (1 << 32) - 1
WIDTHS = {"uchar": 1, "ushort": 2, "uint": 4, "ulong": 8, "uint4": 16}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "^": operator.xor}
RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "!=": operator.ne}
WAYS = [["-t", "ref"], ["-O0", "--verify"], ["-O2", "--verify"]]

PRELUDE = """typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned uint;
typedef unsigned long ulong; typedef uint uint4 __attribute__((ext_vector_type(4)));
#define HASH(T) static uint hash_##T(T v) { return (uint)v ^ (uint)((ulong)v >> 32); }
HASH(uchar) HASH(ushort) HASH(uint) HASH(ulong)
static uint hash_uint4(uint4 v) { return v.x ^ v.y ^ v.z ^ v.w; }
#define LOOSE(T) typedef T __attribute__((aligned(1))) loose_##T;
LOOSE(uchar) LOOSE(ushort) LOOSE(uint) LOOSE(ulong) LOOSE(uint4)
#define PASSING(S) \\
    static S char *inlined_##S(S char *p, int n) { return p + n; } \\
    static __attribute__((noinline)) S char *called_##S(S char *p, int n) { return p + n; } \\
    static S char *recursive_##S(S char *p, int n) { return n & 3 ? recursive_##S(p + 1, n - 1) : p + n; }
PASSING(private) PASSING(generic)
"""


def signed(value):
    return (value + (1 << 31) & MASK) - (1 << 31)


def sequence(statements):
    def run(lane):
        for _, step in statements:
            step(lane)

    return "\n".join(text for text, _ in statements), run


def place(pointer, width):
    """The object and the slice that an access takes, or None if it is out of bounds."""
    memory, offset = pointer
    return (memory, slice(offset, offset + width)) if 0 <= offset <= len(memory) - width else None


def read(pointer, width):
    found = place(pointer, width)
    return bytes(found[0][found[1]]) if found else bytes(width)


def write(pointer, data):
    if found := place(pointer, len(data)):
        found[0][found[1]] = data


def absorb(lane, data):
    folded = 0
    for at in range(0, len(data), 4):
        folded ^= int.from_bytes(data[at : at + 4], "little")
    lane["h"] = lane["h"] * 31 + folded & MASK


class Generator:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.has_local = seed % 3 == 0
        spaces = ["private", "private", "local" if self.has_local else "private"]
        self.arrays = {
            f"a{i}": (space, chance.choice(list(WIDTHS)), chance.choice([1, 3, 4, 8, 12, 17, 40]))
            for i, space in enumerate(spaces)
        }
        self.numbers = ["x", "y", "id", "n"]

    def number(self, depth=2):
        chance = self.chance
        kind = chance.random() if depth else chance.random() * 0.5
        if kind < 0.12:
            value = chance.choice([*range(-3, 20), 39, 40, 1 << 30])
            return f"({value})", lambda lane: value
        if kind < 0.5:
            name = chance.choice(self.numbers + self.numbers[4:] * 4)
            return name, lambda lane: lane[name]
        text, first = self.number(depth - 1)
        if kind < 0.7:
            sign, by = chance.choice([("%", 7), ("%", 18), (">>", 1), (">>", 3), ("&", 7), ("&", 15)])
            step = {"%": operator.mod, ">>": operator.rshift, "&": operator.and_}[sign]
            return f"(int)((uint){text} {sign} {by})", lambda lane: signed(step(first(lane) & MASK, by))
        sign, (other, second) = chance.choice("+++--*&^"), self.number(depth - 1)
        return f"({text} {sign} {other})", lambda lane: signed(ARITHMETIC[sign](first(lane), second(lane)))

    def condition(self):
        (left, first), (right, second) = self.number(1), self.number(0)
        sign, cast = self.chance.choice(list(RELATIONS)), self.chance.choice(["int", "uint"])
        view = signed if cast == "int" else MASK.__and__
        return (
            f"({cast}){left} {sign} ({cast}){right}",
            lambda lane: RELATIONS[sign](view(first(lane)), view(second(lane))),
        )

    def pointer(self, space, depth=2):
        """A private pointer's offset wraps at 32 bits."""
        chance = self.chance
        kind = chance.random() if depth else chance.random() * 0.4
        if kind < 0.2:
            name = chance.choice([n for n, array in self.arrays.items() if space in ("generic", array[0])])
            return f"({space} char *){name}", lambda lane: (lane[name], 0)
        if kind < 0.4:
            return f"p_{space}", lambda lane: lane[f"p_{space}"]
        text, base = self.pointer(space, depth - 1)
        if kind < 0.55:
            (test, holds), (other, second) = self.condition(), self.pointer(space, depth - 1)
            return f"({test} ? {text} : {other})", lambda lane: base(lane) if holds(lane) else second(lane)
        count, distance = self.number(1)
        wrap = signed if space == "private" else int
        how = chance.choice(["", "", "", "inlined", "called", "recursive"])
        return (
            f"{how}_{space}({text}, {count})" if how else f"({text} + {count})",
            lambda lane: (base(lane)[0], wrap(base(lane)[1] + distance(lane))),
        )

    def element(self):
        """Something to read or write: its text, its type, and where it is."""
        if self.chance.random() < 0.35:
            space, kind = self.chance.choice(["private", "generic"]), self.chance.choice(list(WIDTHS))
            text, where = self.pointer(space)
            return f"*({space} loose_{kind} *){text}", kind, where
        name, (_, kind, _) = self.chance.choice(list(self.arrays.items()))
        text, index = self.number()
        return f"{name}[{text}]", kind, lambda lane: (lane[name], signed(index(lane) * WIDTHS[kind]))

    def load(self, element=None):
        text, kind, where = element or self.element()
        return f"h = h * 31 + hash_{kind}({text});", lambda lane: absorb(
            lane, read(where(lane), WIDTHS[kind])
        )

    def store(self, element=None):
        text, kind, where = element or self.element()

        def run(lane):
            word = pack("I", [lane["h"] | 1])
            write(where(lane), (word + bytes(4) if kind == "ulong" else word * 4)[: WIDTHS[kind]])

        return f"{text} = ({kind})(h | 1);", run

    def neighbours(self):
        name, (_, kind, _) = self.chance.choice(list(self.arrays.items()))
        text, index = self.number(1)

        def near(distance):
            return (
                f"{name}[{text} + {distance}]",
                kind,
                lambda lane: (lane[name], signed((index(lane) + distance) * WIDTHS[kind])),
            )

        distances = sorted(self.chance.sample(range(-2, 4), 4), reverse=self.chance.random() < 0.3)
        return sequence([self.chance.choice([self.load, self.store])(near(by)) for by in distances])

    def copy(self):
        (to_text, to), (from_text, source) = (
            self.pointer(self.chance.choice(["private", "generic"]), 1) for _ in "ab"
        )
        size_text, size = self.number(0)
        length = f"(uint){size_text} % 24"
        if self.chance.random() < 0.4:
            return f"__builtin_memset({to_text}, 7, {length});", lambda lane: write(
                to(lane), bytes([7]) * ((size(lane) & MASK) % 24)
            )
        return f"__builtin_memmove({to_text}, {from_text}, {length});", lambda lane: write(
            to(lane), read(source(lane), (size(lane) & MASK) % 24)
        )

    def assignment(self):
        name = self.chance.choice(["x", "y", "p_private", "p_generic"])
        text, value = self.pointer(name[2:]) if name[0] == "p" else self.number()
        return f"{name} = {text};", lambda lane: lane.update({name: value(lane)})

    def branch(self, depth):
        (test, holds), (yes, do_yes), (no, do_no) = self.condition(), self.block(depth), self.block(depth)
        return f"if ({test}) {{\n{yes}\n}} else {{\n{no}\n}}", lambda lane: (
            do_yes if holds(lane) else do_no
        )(lane)

    def loop(self, depth):
        chance, name = self.chance, f"i{depth}"
        start, step = chance.choice([0, 0, 0, 1, -2]), chance.choice([1, 1, 1, 2, 3])
        sign = chance.choice(["<", "<=", "!="] if step == 1 else ["<", "<="])
        (text, value), modulus = self.number(0), chance.choice([3, 9, 13, 19])
        falls = chance.random() < 0.2
        self.numbers.append(name)
        body, do_body = self.block(depth if chance.random() < 0.4 else 0)
        self.numbers.pop()

        def run(lane):
            end = (value(lane) & MASK) % modulus + 1
            counts = range(end, start, -step) if falls else range(start, end + (sign == "<="), step)
            for count in counts:
                lane[name] = count
                do_body(lane)

        end = f"(uint){text} % {modulus} + 1"
        head = f"int end = {end}, {name} = {start}; {name} {sign} end; {name} += {step}"
        if falls:
            head = f"int {name} = {end}; {name} > {start}; {name} -= {step}"
        return f"for ({head}) {{\n{body}\n}}", run

    def statement(self, depth):
        kind = self.chance.random()
        if depth and kind < 0.45:
            return (self.loop if kind < 0.3 else self.branch)(depth - 1)
        return self.chance.choice(
            [self.load] * 4 + [self.store] * 4 + [self.assignment] * 2 + [self.copy, self.neighbours]
        )()

    def block(self, depth, most=3):
        return sequence([self.statement(depth) for _ in range(self.chance.randint(most // 2, most))])

    def kernel(self):
        """Its text, and a function from a lane's inputs to its result, which takes in every array."""
        body, run = self.block(2, 10)
        sizes = {name: WIDTHS[kind] * count for name, (_, kind, count) in self.arrays.items()}
        text = PRELUDE + "kernel void k(global int *data, int n) {\n"
        text += "".join(
            f"{space} {kind} {name}[{count}];\n" for name, (space, kind, count) in self.arrays.items()
        )
        text += """int id = __builtin_amdgcn_workitem_id_x(), row = id + __builtin_amdgcn_workgroup_id_x();
            int x = data[2 * row], y = data[2 * row + 1]; uint h = row;
            private char *p_private = (private char *)a0; generic char *p_generic = (generic char *)a1;\n"""
        text += body + "".join(
            f"\nfor (int i = 0; i < {count}; i++) h = h * 31 + hash_{kind}({name}[i]);"
            for name, (_, kind, count) in self.arrays.items()
        )

        def result(row, x, y, n):
            lane = {name: bytearray(size) for name, size in sizes.items()}
            lane |= {"x": x, "y": y, "n": n, "h": row, "id": 0 if self.has_local else row}
            lane |= {"p_private": (lane["a0"], 0), "p_generic": (lane["a1"], 0)}
            run(lane)
            for name, (_, kind, _) in self.arrays.items():
                for at in range(0, sizes[name], WIDTHS[kind]):
                    absorb(lane, lane[name][at : at + WIDTHS[kind]])
            return lane["h"]

        return text + "\ndata[2 * row] = h;\n}\n", result


def failures_of(seed):
    generator = Generator(seed)
    (text, result), chance = generator.kernel(), generator.chance
    lanes, n = 24, chance.randrange(-2, 20)
    data = [chance.choice([*range(-3, 20), 41, -(1 << 31), (1 << 31) - 1, 1 << 28]) for _ in range(2 * lanes)]
    wanted = [result(row, data[2 * row], data[2 * row + 1], n) for row in range(lanes)]
    clang = [
        "clang-19",
        "-x",
        "cl",
        "-cl-std=CL2.0",
        "-target",
        "amdgcn-amd-amdhsa",
        "-mcpu=gfx900",
        "-nogpulib",
    ]
    clang += [
        "-cl-no-stdinc",
        "-w",
        "-O1",
        "-Xclang",
        "-disable-llvm-passes",
        "-S",
        "-emit-llvm",
        "-",
        "-o",
        "k.ll",
    ]
    # Lanes would race for workgroup memory, so there each is a workgroup.
    command = [
        SEAWALL,
        "run",
        "k.ll",
        "--robust",
        "--global",
        str(lanes),
        "--local",
        str(1 if generator.has_local else lanes),
    ]
    command += ["--arg", "@data", "--arg", f"i32:{n}", "--save", "0=-"]
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").write_bytes(pack("i", data))
        subprocess.run(clang, input=text.encode(), cwd=folder, check=True)
        for way in WAYS:
            done = subprocess.run([*command, *way], cwd=folder, capture_output=True, check=False)
            if done.returncode or unpack("I", done.stdout)[::2] != wanted:
                failures.append(
                    f"seed {seed}, {' '.join(way)}: {done.stderr.decode().strip() or 'wrong results'}"
                )
    return failures


def main():
    first, count = map(int, sys.argv[1:]) if sys.argv[1:] else (0, 40)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [line for lines in pool.map(failures_of, range(first, first + count)) for line in lines]
    print(*failures, f"{count} programs, {len(failures)} failures", sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
