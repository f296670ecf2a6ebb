"""Random kernels with exactly one right answer: nothing in them is undefined, racy or loosely rounded.

Variables come in three kinds, named by their first letter:

    u   the same throughout a workgroup, so barriers may depend on them
    m   computed from uniform values but assigned anywhere, so only control flow makes them differ between lanes
    d   anything

Each work-item has 64 bytes of its own in each of the output, private memory and workgroup memory. It ends by
storing every variable, and its private and workgroup bytes, in its row of the output. Subgroup operations give the
same answer at any subgroup size that is a multiple of four.
"""

import copy
import random
import re
from dataclasses import dataclass, replace

from shapes import If, Leave, Loop, Statement, Switch, Tangle, Writer

INTEGERS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64}
FLOATS = {"half": 16, "float": 32, "double": 64}
BITS = INTEGERS | FLOATS
SOURCES = {"u": "u", "m": "um", "d": "umdd"}  # the kinds of variable that each kind is computed from
FEATURES = [
    *("loops", "leaves", "switches", "tangles", "barriers", "returns", "calls", "subgroups"),
    *("narrow", "wide", "floats", "division", "private", "workgroup", "atomics", "generic", "pressure"),
]
OWN_BYTES = 64
INPUT_BYTES = 1024
GROUPS = 2


@dataclass(frozen=True)
class Place:
    """What is known where a statement goes."""

    depth: int = 0
    uniform: bool = True  # every work-item of the workgroup gets here together
    loops: tuple = ()  # the enclosing loops: each one's counter, and whether it must stay uniform


def call(result, name, *arguments):
    suffix = f"f{BITS[result]}" if result in FLOATS else result
    return f"call {result} @llvm.{name}.{suffix}({', '.join(arguments)})"


def pointer(space):
    return f"ptr addrspace({space})" if space else "ptr"


class Kernel:
    def __init__(self, seed, size=40, without=()):
        self.seed = seed
        self.chance = chance = random.Random(seed)
        self.features = {name for name in FEATURES if chance.random() < (0.25 if name == "pressure" else 0.6)}
        self.features -= {*without, *(["returns"] if "barriers" in self.features else [])}
        self.items = chance.choice([64, 64, 128, 40, 100])
        self.table = [chance.getrandbits(8) for _ in range(OWN_BYTES)]
        self.integers = ["i32"] * 3 + ["i8", "i16"] * self.has("narrow") + ["i64"] * 2 * self.has("wide")
        self.widest = 32 if "doubles" in without else 64  # of floats and atomics
        has_doubles = self.has("wide") and self.widest == 64
        self.floats = ["float", "float"] + ["half"] * self.has("narrow") + ["double"] * has_doubles
        self.floats *= self.has("floats")
        self.variables = {}
        self.counters = []
        for kind in "umd":
            types = ["i1", "i32", *sorted({*self.integers, *self.floats})]
            extra = chance.randint(10, 50) if self.has("pressure") else chance.randint(0, 3)
            types += chance.choices(["i1", *self.integers, *self.floats], k=extra)
            self.variables |= {f"{kind}{i}": name for i, name in enumerate(types)}
        self.start = [self.first_value(name) for name in self.variables]
        self.functions = []
        self.exits = ["finish", "finish", "return"] * self.has("returns")
        for _ in range(self.has("calls") * chance.randint(1, 3)):
            self.functions = [*self.functions, self.make_function(size // 3)]
        self.fill(size, Place())
        self.finish = [self.result(i, name) for i, name in enumerate(self.variables)]
        self.finish += self.copy_out()

    def has(self, feature):
        return feature in self.features

    def fill(self, size, place):
        self.budget = self.chance.randint(size // 4 + 1, size + 1)
        self.body = []
        while self.budget > 0:
            self.body += self.nodes(place)

    def bodies(self):
        return [self.finish, self.body, *(function.body for function in self.functions), self.start]

    # Values. Each of these gives the lines of a statement.

    def constant(self, kind):
        if kind == "i1":
            return self.chance.choice(["true", "false"])
        if kind in FLOATS:
            return self.chance.choice(
                ["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "-4.0", "3.0", "0.375", "100.0"]
            )
        bits = BITS[kind]
        power = 1 << self.chance.randrange(bits)
        small = self.chance.randint(-17, 66)
        value = self.chance.choice([small, small, power, power - 1, -power, self.chance.getrandbits(bits)])
        return str((value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1))

    def variable(self, kind, source):
        wanted = self.chance.choice(SOURCES[source])
        names = [name for name, found in self.variables.items() if found == kind and name[0] == wanted]
        if kind == "i32" and source != "u" and self.chance.random() < 0.2:
            names = self.counters[-3:] or names
        return "$" + self.chance.choice(names)

    def divergent_variable(self, kind):
        names = [name for name, found in self.variables.items() if found == kind and name[0] == "d"]
        return self.chance.choice(names)

    def operand(self, kind, source):
        return self.constant(kind) if self.chance.random() < 0.25 else self.variable(kind, source)

    def boolean(self, source):
        pick = self.chance.choice
        kind = pick([*self.integers, *self.floats, "i1", "bit", "bit", "bit"])
        if kind == "bit":
            mask = pick([1, 1, 2, 3, 4, 8, 64])
            return [f"%.a = and i32 {self.variable('i32', source)}, {mask}", "%.r = icmp eq i32 %.a, 0"]
        a, b = self.variable(kind, source), self.operand(kind, source)
        if kind == "i1":
            select = f"%.r = select i1 {self.variable('i1', source)}, i1 {a}, i1 {b}"
            return [pick([a, b, select, f"%.r = {pick(['and', 'or', 'xor'])} i1 {a}, {b}"])]
        if kind in FLOATS:
            relation = pick("ou") + pick(["eq", "ne", "lt", "le", "gt", "ge"])
            return [f"%.r = fcmp {pick([relation] * 6 + ['ord', 'uno'])} {kind} {a}, {b}"]
        relation = pick(["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"])
        return [f"%.r = icmp {relation} {kind} {a}, {b}"]

    def division(self, kind, a, b):
        """Neither by zero nor by minus one."""
        operation = self.chance.choice(["udiv", "urem", "sdiv", "srem"])
        return [
            f"%.a = add {kind} {b}, 1",
            f"%.b = icmp ult {kind} %.a, 2",
            f"%.c = select i1 %.b, {kind} 7, {kind} {b}",
            f"%.r = {operation} {kind} {a}, %.c",
        ]

    def integer_conversion(self, kind, source):
        other = self.chance.choice([name for name in ["i1", *self.integers, *self.floats] if name != kind])
        value = self.variable(other, source)
        if other in INTEGERS and BITS[other] > BITS[kind]:
            return [f"%.r = trunc {other} {value} to {kind}"]
        if other not in FLOATS:
            return [f"%.r = {self.chance.choice(['zext', 'sext'])} {other} {value} to {kind}"]
        if BITS[other] == BITS[kind] and self.chance.random() < 0.5:
            return [*without_nan(other, value), f"%.r = bitcast {other} %.n to {kind}"]
        limit = min(1 << BITS[kind] - 2, 1 << 15 if other == "half" else 1 << 62)
        operation = self.chance.choice(["fptosi", "fptoui"])
        return [
            f"%.a = {call(other, 'fabs', f'{other} {value}')}",
            f"%.b = fcmp olt {other} %.a, {limit}.0",
            f"%.c = select i1 %.b, {other} {value if operation == 'fptosi' else '%.a'}, {other} 3.0",
            f"%.r = {operation} {other} %.c to {kind}",
        ]

    def integer(self, kind, source):
        pick = self.chance.choice
        a, b, c = self.variable(kind, source), self.operand(kind, source), self.operand(kind, source)
        ta, tb, tc = (f"{kind} {value}" for value in (a, b, c))
        simple = ["add", "add", "sub", "mul", "xor", "xor", "and", "or"]
        binary = ["smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]
        unary = ["ctpop", "bitreverse", "bitreverse" if kind == "i8" else "bswap"]
        shift = [f"%.a = and {tb}, {BITS[kind] - 1}", f"%.b = {pick(['shl', 'lshr', 'ashr'])} {ta}, %.a"]
        forms = [
            (4, [f"%.r = {pick(simple)} {ta}, {b}"]),
            (4, [f"%.a = {pick(simple)} {ta}, {b}", f"%.r = {pick(simple)} {tc}, %.a"]),
            (3, [*shift, f"%.r = {pick(simple)} {kind} %.b, {c}"]),
            (2, [f"%.r = select i1 {self.variable('i1', source)}, {tc}, {tb}"]),
            (1, [b]),
            (1, [f"%.r = {call(kind, pick(binary), ta, tb)}"]),
            (0.5, [f"%.r = {call(kind, pick(unary), ta)}"]),
            (0.5, [f"%.r = {call(kind, pick(['ctlz', 'cttz', 'abs']), ta, 'i1 false')}"]),
            (0.5, [f"%.r = {call(kind, pick(['fshl', 'fshr']), ta, tb, tc)}"]),
            (self.has("division"), self.division(kind, a, b)),
            (3, self.integer_conversion(kind, source)),
            (3, self.load(kind, source)),
        ]
        return self.chance.choices([lines for _, lines in forms], [weight for weight, _ in forms])[0]

    def float_conversion(self, kind, source):
        other = self.chance.choice([name for name in self.integers + self.floats if name != kind])
        value = self.variable(other, source)
        if other in FLOATS:
            return [f"%.r = {'fpext' if BITS[other] < BITS[kind] else 'fptrunc'} {other} {value} to {kind}"]
        shift = self.chance.choice([0, BITS[other] - 8, BITS[other] - 4])
        operation = self.chance.choice(["sitofp", "uitofp"])
        narrowing = "ashr" if operation == "sitofp" else "lshr"
        return [f"%.a = {narrowing} {other} {value}, {shift}", f"%.r = {operation} {other} %.a to {kind}"]

    def floating(self, kind, source):
        pick = self.chance.choice
        a, b, c = self.variable(kind, source), self.operand(kind, source), self.operand(kind, source)
        ta, tb, tc = (f"{kind} {value}" for value in (a, b, c))
        arithmetic = pick(["fadd", "fsub", "fmul"])
        modifier = pick([f"fneg {ta}", call(kind, "fabs", ta)])
        # LLVM does not round a half's quotient correctly, and leaves open which zero is the smaller.
        exact = self.has("division") and kind != "half"
        forms = [
            (4, [f"%.r = {arithmetic} {ta}, {b}"]),
            (2, [f"%.a = {modifier}", f"%.r = {arithmetic} {tb}, %.a"]),
            (1, [f"%.a = fmul {ta}, {b}", f"%.r = fadd {kind} %.a, {c}"]),
            (2, [f"%.r = {call(kind, 'fma', ta, tb, tc)}"]),
            (1, [f"%.a = {call(kind, pick(['minnum', 'maxnum']), ta, tb)}", f"%.r = fadd {kind} %.a, 0.0"]),
            (1, [f"%.r = {call(kind, pick(['floor', 'ceil', 'trunc', 'rint']), ta)}"]),
            (2, [f"%.a = {modifier}", f"%.r = select i1 {self.variable('i1', source)}, {kind} %.a, {tb}"]),
            (exact, [pick([f"%.r = fdiv {tb}, {a}", f"%.r = {call(kind, 'sqrt', ta)}"])]),
            (4, self.float_conversion(kind, source)),
        ]
        return self.chance.choices([lines for _, lines in forms], [weight for weight, _ in forms])[0]

    # Memory.

    def own_places(self):
        places = [(1, "%own.global")] + [(5, "%own.private")] * 2 * self.has("private")
        return places + [(3, "%own.workgroup")] * self.has("workgroup")

    def address(self, space, base, size, source, extent=OWN_BYTES):
        """Defines %.p, aligned to `size`, in the first `extent` bytes from `base`."""
        index = self.operand("i32", self.chance.choice(SOURCES[source]))
        offset = self.chance.choice([0, 0, extent // 2 - size, extent // 2])
        return [
            f"%.i = and i32 {index}, {(extent // 2 if offset else extent) // size - 1}",
            f"%.q = getelementptr [{size} x i8], {pointer(space)} {base}, i32 %.i",
            f"%.p = getelementptr i8, {pointer(space)} %.q, i32 {offset}",
        ]

    def own_address(self, size):
        """The lines that define %.p, and its type. A generic pointer leads to different spaces in different lanes."""
        space, base = self.chance.choice(self.own_places())
        if not self.has("generic") or self.chance.random() < 0.7:
            return self.address(space, base, size, "d"), pointer(space)
        other_space, other = self.chance.choice(self.own_places())
        lines = [
            f"%.x = addrspacecast {pointer(space)} {base} to ptr",
            f"%.y = addrspacecast {pointer(other_space)} {other} to ptr",
            f"%.z = select i1 {self.variable('i1', 'd')}, ptr %.x, ptr %.y",
        ]
        return lines + self.address(0, "%.z", size, "d"), "ptr"

    def load(self, kind, source):
        width = self.chance.choice([1, 1, 1, 2, 2 if kind == "i64" else 4])
        size = BITS[kind] // 8 * width
        if source == "d" and self.chance.random() < 0.7:
            lines, where = self.own_address(size)
        elif self.chance.random() < 0.8:
            lines, where = self.address(1, "%input", size, source, INPUT_BYTES), pointer(1)
        else:
            lines, where = self.address(4, "@table", size, source), pointer(4)
        if width == 1:
            return [*lines, f"%.r = load {kind}, {where} %.p, align {size}"]
        vector = f"<{width} x {kind}>"
        return [
            *lines,
            f"%.v = load {vector}, {where} %.p, align {size}",
            f"%.a = extractelement {vector} %.v, i32 {self.chance.randrange(1, width)}",
            f"%.b = extractelement {vector} %.v, i32 0",
            f"%.r = sub {kind} %.a, %.b",
        ]

    def store(self):
        kind = self.chance.choice(self.integers)
        size = BITS[kind] // 8
        count = self.chance.choice([1, 1, 2, 2 if kind == "i64" else 4])
        lines, where = self.own_address(size * count)
        for i in range(count):
            lines.append(f"%.p{i} = getelementptr {kind}, {where} %.p, i32 {i}")
            alignment = size if i else size * count
            lines.append(f"store {kind} {self.operand(kind, 'd')}, {where} %.p{i}, align {alignment}")
        return Statement(lines)

    def atomic(self):
        """Either on a word of the work-item's own, or with no result on a total whose order does not matter."""
        kind = self.chance.choice([name for name in self.integers if 32 <= BITS[name] <= self.widest])
        value = f"{kind} {self.operand(kind, 'd')}"
        if kind == "i32" and self.chance.random() < 0.5:
            lines = self.address(1, "%totals", 4, "d")
            return Statement([*lines, f"%.r = atomicrmw add ptr addrspace(1) %.p, {value} monotonic"])
        space, base = self.chance.choice([place for place in self.own_places() if place[0] != 5])
        operation = self.chance.choice(["add", "sub", "xchg", "and", "or", "xor", "min", "umax", "nand"])
        lines = self.address(space, base, BITS[kind] // 8, "d")
        lines.append(f"%.r = atomicrmw {operation} {pointer(space)} %.p, {value} seq_cst")
        return Statement(lines, self.divergent_variable(kind))

    def exchange(self):
        """Every work-item takes a value from another, between barriers."""
        barrier = [
            'fence syncscope("workgroup") release',
            "call void @llvm.amdgcn.s.barrier()",
            'fence syncscope("workgroup") acquire',
        ]
        lines = [
            "%.p = getelementptr i32, ptr addrspace(3) @mailbox, i32 %item",
            f"store i32 {self.variable('i32', 'd')}, ptr addrspace(3) %.p",
            *barrier,
            f"%.i = add i32 %item, {self.operand('i32', 'd')}",
            f"%.j = urem i32 %.i, {self.items}",
            "%.q = getelementptr i32, ptr addrspace(3) @mailbox, i32 %.j",
            "%.r = load i32, ptr addrspace(3) %.q",
            *barrier,
        ]
        return Statement(lines, "d1")

    # Subgroups.

    def across_lanes(self, place):
        """A lane looks at the three others of its quad only where all of them are sure to be there."""
        pick = self.chance.choice
        truth, value = self.variable("i1", "d"), self.variable("i32", "d")
        lane = [
            "%.l = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)",
            "%.lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %.l)",
        ]

        def votes(first, mask):
            return [
                f"%.v = call i64 @llvm.amdgcn.ballot.i64(i1 {truth})",
                f"%.f = and i32 %.lane, {first}",
                "%.w = zext i32 %.f to i64",
                "%.s = lshr i64 %.v, %.w",
                "%.t = trunc i64 %.s to i32",
                f"%.a = and i32 %.t, {mask}",
            ]

        forms = [
            votes(-1, 1),
            [f"%.a = call i32 @llvm.amdgcn.readfirstlane.i32(i32 {self.variable('i32', 'u')})"],
        ]
        if place.uniform and not self.exits:
            shuffle = [
                f"%.x = and i32 {self.operand('i32', 'd')}, 3",
                "%.y = xor i32 %.lane, %.x",
                "%.z = shl i32 %.y, 2",
                f"%.a = call i32 @llvm.amdgcn.ds.bpermute(i32 %.z, i32 {self.variable('i32', 'd')})",
            ]
            forms += [votes(-4, 15), shuffle] * 2
        return Statement([*lane, *pick(forms), f"%.r = {pick(['add', 'xor'])} i32 %.a, {value}"], "d1")

    # Calls.

    def make_function(self, size):
        """It has some of the kernel's variables, passed by value, and may call the functions before it."""
        function = copy.copy(self)
        function.name = f"function{len(self.functions)}"
        function.attribute = self.chance.choice(["noinline", "noinline", ""])
        count = 2 + len({*self.integers, *self.floats}) + self.chance.choice([0, 0, 20])
        function.variables = {name: kind for name, kind in self.variables.items() if int(name[1:]) < count}
        share = self.chance.choice([0.2, 0.5, 1])
        function.passed = [name for name in function.variables if self.chance.random() < share]
        function.start = [
            Statement([f"%in.{name}" if name in function.passed else self.constant(kind)], name)
            for name, kind in function.variables.items()
        ]
        function.counters, function.exits = [], ["finish"]
        function.fill(size, Place(depth=1, uniform=False))
        function.returned = self.chance.choice([name for name in function.variables if name[0] == "d"])
        return function

    def shared_values(self):
        places = [f"{pointer(space)} {base}" for space, base in sorted(set(self.own_places()))]
        return ["ptr addrspace(1) %input", "ptr addrspace(1) %totals", *places]

    def make_call(self, _):
        function = self.chance.choice(self.functions)
        passed = [(function.variables[name], name[0]) for name in function.passed]
        values = [f"{kind} {self.operand(kind, source)}" for kind, source in passed]
        kind = function.variables[function.returned]
        line = f"%.r = call {kind} @{function.name}({', '.join(self.shared_values() + values)})"
        return Statement([line], self.divergent_variable(kind))

    def function_text(self):
        writer = self.write_body()
        kind = self.variables[self.returned]
        writer.end(f"ret {kind} {writer.statement(Statement(['$' + self.returned]))}")
        parameters = self.shared_values() + [f"{self.variables[name]} %in.{name}" for name in self.passed]
        head = f"define internal {kind} @{self.name}({', '.join(parameters)}) convergent {self.attribute}"
        return f"{head} {{\n{writer.text()}\n}}\n\n"

    # Control flow.

    def assignment(self, place):
        names = [name for name in self.variables if place.uniform or name[0] != "u"]
        name = self.chance.choice(names + [name for name in names if name[0] == "d"])
        kind = self.variables[name]
        if kind == "i1":
            return Statement(self.boolean(name[0]), name)
        return Statement((self.floating if kind in FLOATS else self.integer)(kind, name[0]), name)

    def inside(self, place):
        """The kind of variable that a new construct's conditions use, and the place within it."""
        source = self.chance.choice("umdd")
        return source, replace(place, depth=place.depth + 1, uniform=place.uniform and source == "u")

    def small_number(self, source):
        return Statement([f"%.r = and i32 {self.operand('i32', source)}, {self.chance.choice([3, 3, 5])}"])

    def new_counter(self):
        self.counters.append(f"c{len(self.counters)}")
        return self.counters[-1]

    def make_if(self, place):
        source, inner = self.inside(place)
        otherwise = self.nodes(inner) if self.chance.random() < 0.5 else []
        return If(Statement(self.boolean(source)), self.nodes(inner), otherwise)

    def make_switch(self, place):
        source, inner = self.inside(place)
        cases = [self.nodes(inner, 2) for _ in range(self.chance.randint(2, 4))]
        return Switch(self.small_number(source), cases, [self.chance.random() < 0.3 for _ in cases])

    def make_loop(self, place):
        source, inner = self.inside(place)
        inner = replace(inner, uniform=inner.uniform and self.chance.random() < 0.6)
        trips, counter = self.small_number(source), self.new_counter()
        inner = replace(inner, loops=(*place.loops, (counter, inner.uniform)))
        return Loop(counter, trips, self.chance.random() < 0.5, self.nodes(inner, 6))

    def make_tangle(self, place):
        source, inner = self.inside(place)
        counter, count = self.new_counter(), self.chance.randint(2, 5)
        # A random cycle through all the pieces keeps each one reachable.
        order = self.chance.sample(range(count), count)
        choices = []
        for piece in [order[-1], *range(count)]:
            first = order[(order.index(piece) + 1) % count]
            second = self.chance.choice([other for other in range(count) if other != first])
            choices.append((Statement(self.boolean(source)), first, second))
        pieces = [self.nodes(inner, 2) for _ in range(count)]
        return Tangle(counter, self.chance.randint(3, 7), pieces, choices)

    def make_leave(self, place):
        """Only the whole workgroup may leave a uniform loop, or skip what may hold a barrier."""
        labels = [
            (f"{counter}.{part}", must_be_uniform)
            for counter, must_be_uniform in place.loops
            for part in ("next", "after", "after")
        ]
        if self.exits and self.chance.random() < 0.3:
            labels.append((self.chance.choice(self.exits), False))
        labels = [label for label in labels if place.uniform or not label[1]]
        if not labels:
            return self.assignment(place)
        label, must_be_uniform = self.chance.choice(labels)
        return Leave(Statement(self.boolean("u" if must_be_uniform else self.chance.choice("umdd"))), label)

    def nodes(self, place, most=4):
        nests = place.depth < 4 and self.budget > 0
        makers = [
            (10, self.assignment),
            (2, lambda _: self.store()),
            (self.has("atomics"), lambda _: self.atomic()),
            (2 * self.has("barriers") * place.uniform, lambda _: self.exchange()),
            (2 * self.has("subgroups"), self.across_lanes),
            (1.5 * bool(self.functions) / (1 + len(place.loops)), self.make_call),
            (3 * nests, self.make_if),
            (nests * self.has("switches"), self.make_switch),
            (3 * nests * self.has("loops"), self.make_loop),
            (nests * self.has("tangles"), self.make_tangle),
            (self.has("leaves") * (4 if place.loops else 1), self.make_leave),
        ]
        count = self.chance.randint(1, most)
        self.budget -= count
        weights, makers = zip(*makers, strict=True)
        return [make(place) for make in self.chance.choices(makers, weights, k=count)]

    # The beginning and the end.

    def first_value(self, name):
        kind = self.variables[name]
        index = "%id" if name[0] == "d" else self.chance.choice(["%group", "%number"])
        loaded = kind if kind in INTEGERS else "i32"
        lines = [
            f"%.a = add i32 {index}, {self.chance.randrange(128)}",
            f"%.i = and i32 %.a, {INPUT_BYTES // 8 - 1}",
            "%.p = getelementptr i64, ptr addrspace(1) %input, i32 %.i",
            f"%.{'r' if kind in INTEGERS else 'v'} = load {loaded}, ptr addrspace(1) %.p, align 8",
        ]
        if kind == "i1":
            lines.append("%.r = trunc i32 %.v to i1")
        elif kind in FLOATS:
            lines += [
                "%.w = trunc i32 %.v to i8",
                f"%.f = sitofp i8 %.w to {kind}",
                f"%.r = fmul {kind} %.f, 0.375",
            ]
        return Statement(lines, name)

    def result(self, index, name):
        kind, value = self.variables[name], "$" + name
        lines = [f"%.p = getelementptr i8, ptr addrspace(1) %own.global, i32 {3 * OWN_BYTES + 8 * index}"]
        if kind == "i1":
            lines, kind, value = [*lines, f"%.n = sext i1 {value} to i32"], "i32", "%.n"
        elif kind in FLOATS:
            lines, value = lines + without_nan(kind, value), "%.n"
        return Statement([*lines, f"store {kind} {value}, ptr addrspace(1) %.p"])

    def other_places(self):
        return sorted(set(self.own_places()[1:]))

    def copy_out(self):
        return [
            Statement(
                [
                    f"%.p = getelementptr i8, ptr addrspace(1) %own.global, i32 {OWN_BYTES * (i + 1)}",
                    f"%.v = load <16 x i32>, {pointer(space)} {base}, align 16",
                    "store <16 x i32> %.v, ptr addrspace(1) %.p, align 16",
                ]
            )
            for i, (space, base) in enumerate(self.other_places())
        ]

    def row_bytes(self):
        return (3 * OWN_BYTES + 8 * len(self.variables) + 15) // 16 * 16

    def describe_word(self, index):
        item, offset = divmod(4 * index, self.row_bytes())
        names = ["memory"] * (3 * OWN_BYTES // 8) + list(self.variables) + ["padding"]
        return f"work-item {item}, byte {offset} of its row: {names[offset // 8]}"

    def prologue(self, rest):
        lines = [
            "%item = call i32 @llvm.amdgcn.workitem.id.x()",
            "%group = call i32 @llvm.amdgcn.workgroup.id.x()",
            f"%first = mul i32 %group, {self.items}",
            "%id = add i32 %first, %item",
            f"%own.global = getelementptr [{self.row_bytes()} x i8], ptr addrspace(1) %output, i32 %id",
        ]
        places = {
            5: f"alloca [{OWN_BYTES} x i8], align 16, addrspace(5)",
            3: f"getelementptr [{OWN_BYTES} x i8], ptr addrspace(3) @rows, i32 %item",
        }
        for space, base in self.other_places():
            if base in rest:
                lines.append(f"{base} = {places[space]}")
                lines.append(f"{base}.start = load <16 x i32>, ptr addrspace(1) %own.global, align 16")
                lines.append(f"store <16 x i32> {base}.start, {pointer(space)} {base}, align 16")
        return "".join(f"  {line}\n" for line in lines)

    def write_body(self):
        writer = Writer(self.variables | dict.fromkeys(self.counters, "i32"))
        writer.body(self.start + self.body)
        writer.jump("finish")
        writer.start("finish")
        return writer

    def text(self):
        functions = "".join(function.function_text() for function in self.functions)
        writer = self.write_body()
        writer.body(self.finish)
        writer.end("ret void")
        code = writer.text().removeprefix("entry:\n")
        code = self.prologue(code) + code
        return TEMPLATE.format(
            seed=self.seed,
            features=", ".join(sorted(self.features)),
            items=self.items,
            all_items=self.items * GROUPS,
            input_words=INPUT_BYTES // 4,
            output_words=self.row_bytes() // 4 * self.items * GROUPS,
            own_bytes=OWN_BYTES,
            own_words=OWN_BYTES // 4,
            table="".join(f"\\{byte:02X}" for byte in self.table),
            promise="noalias readonly " if self.seed % 2 else "",
            code=code,
            functions=functions,
            declarations=declarations(functions + code),
        )


def without_nan(kind, value):
    """Defines %.n, which is safe to look at bit by bit."""
    return [f"%.u = fcmp uno {kind} {value}, 0.0", f"%.n = select i1 %.u, {kind} 42.0, {kind} {value}"]


def declarations(code):
    calls = re.findall(r"call (\w+ @llvm[\w.]+)\((.*)\)", code)
    lines = {f"declare {head}({re.sub(r' [^ ,]+(,|$)', lambda end: end[1], rest)})" for head, rest in calls}
    return "\n".join(sorted(lines))


TEMPLATE = """\
; Seed {seed}, with {features}.
;
; launch: --global {all_items} --local {items}
; let: chance = random.Random({seed})
; let: word = lambda: chance.choice([chance.getrandbits(32), chance.getrandbits(32), chance.randint(-4, 9)])
; argument: u32 input[{input_words}] = word()
; argument: u32 output[{output_words}] = i * 2654435761
; argument: u32 totals[{own_words}]
; argument: u32 number = word()

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

@table = internal addrspace(4) constant [{own_bytes} x i8] c"{table}", align 16
@rows = internal addrspace(3) global [{items} x [{own_bytes} x i8]] undef, align 16
@mailbox = internal addrspace(3) global [{items} x i32] undef, align 4

{functions}define amdgpu_kernel void @random(ptr addrspace(1) {promise}%input, ptr addrspace(1) %output,
                                  ptr addrspace(1) %totals, i32 %number) #0 {{
entry:
{code}
}}

{declarations}

attributes #0 = {{ "amdgpu-flat-work-group-size"="1,{items}" }}
"""
