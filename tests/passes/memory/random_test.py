"""Seeded random programs full of memory accesses must give the same bytes after every pass.

Each work-item writes only its own slice of each object, through pointers that overlap in ways that the passes
can and cannot see. A table is read through index arithmetic that really wraps; its no-wrap flags are set only
where trying every work-item shows them to be true. Usage: random_test.py [FIRST_SEED [COUNT]].
"""

import itertools
import random
import sys
from dataclasses import dataclass

import tooling

LANES, GROUPS, SLICE, TABLE = 4, 2, 256, 1 << 16
ITEMS = list(itertools.product(range(GROUPS), range(LANES)))
SIZES = {"i8": 1, "i16": 2, "f16": 2, "i32": 4, "f32": 4, "i64": 8, "f64": 8}
NUMBERS = [0x7FFFFFFE, 0xFFFFFFFD, 5]
STAGES = ["inline", "spaces", "promote", "forward", "lower"]
PIPELINE = "inline simplify spaces promote simplify forward lower"

HEAD = f"""seawall-ir 1
global "first" space=workgroup size={LANES * SLICE} alignment=16
global "second" space=workgroup size={LANES * SLICE} alignment=16
global "constants" space=constant size={SLICE} alignment=16 read_only
"""
KERNEL = f"""function "k" kernel size=44 alignment=8 max_workgroup_size={LANES}
    argument kind=buffer space=global size=8 restrict
    argument kind=buffer space=global offset=8 size=8
    argument kind=buffer space=global offset=16 size=8
    argument kind=buffer space=global offset=24 size=8 restrict read_only
    argument offset=32 size=4
    argument offset=36 size=4
    argument offset=40 size=4
"""


def signed(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


@dataclass
class Pointer:
    """It is aligned to `alignment`, and has `room` bytes after it."""

    name: str
    space: str
    room: int
    alignment: int = 16
    writable: bool = True
    indexed: bool = True


class Writer:
    def __init__(self, chance, callees):
        self.chance, self.callees = chance, callees
        self.lines, self.numbers, self.blocks = ["b1:"], itertools.count(1), itertools.count(2)
        self.pointers, self.values, self.table = [], [], None
        self.total = self.allocate(4)

    def emit(self, kind, text):
        name = f"%{next(self.numbers)}" if kind else None
        self.lines.append(f"    {name}:{kind} = {text}" if kind else f"    {text}")
        return name

    def allocate(self, size):
        name = self.emit("private", f"allocate(4) {size}:i32")
        self.emit(None, f"fill_memory {name}, {self.chance.randrange(100)}:i8, {size}:i32 align=16")
        return name

    def offset(self, name, space, distance):
        kind = "i32" if space in ("private", "workgroup") else "i64"
        if isinstance(distance, int):
            distance = f"{distance}:{kind}"
        elif kind == "i64":
            distance = self.emit(kind, f"{self.chance.choice(['zero', 'sign'])}_extend {distance}")
        return self.emit(space, f"pointer_add {name}, {distance}")

    def word(self):
        return self.emit("i32", f"load {self.total} align=4")

    def condition(self):
        bit = self.emit("i32", f"and {self.word()}, {1 << self.chance.randrange(8)}:i32")
        return self.emit("i1", f"ucompare(==) {bit}, 0:i32")

    def absorb(self, kind, value):
        self.values.append((kind, value))
        if kind[0] == "f":
            value = self.emit(f"i{kind[1:]}", f"bitcast {value}")
        if SIZES[kind] == 8:
            halves = [self.emit("i32", f"{op} {value}") for op in ("truncate", "high_half")]
            value = self.emit("i32", f"sub {halves[0]}, {halves[1]}")
        elif SIZES[kind] < 4:
            value = self.emit("i32", f"zero_extend {value}")
        mixed = self.emit("i32", f"mul {self.word()}, 33:i32")
        self.emit(None, f"store {self.total}, {self.emit('i32', f'add {mixed}, {value}')} align=4")

    def value_of(self, kind):
        known = [name for each, name in self.values if each == kind]
        if known and self.chance.random() < 0.5:
            return self.chance.choice(known)
        value, bits = self.word(), 8 * SIZES[kind]
        if bits != 32:
            value = self.emit(f"i{bits}", f"join {value}, 77:i32" if bits == 64 else f"truncate {value}")
        return self.emit(kind, f"bitcast {value}") if kind[0] == "f" else value

    def pick(self, size, writing, indexed=False):
        fitting = [
            p for p in self.pointers if p.room >= size and p.writable >= writing and p.indexed >= indexed
        ]
        return self.chance.choice(fitting)

    def place(self, pointer, size, step):
        """An offset near the start, so that accesses often meet."""
        return self.chance.randrange(0, min(pointer.room - size, 24) + 1, step)

    def touch(self, name, kind, alignment, writing):
        how = f"align={alignment}" + " volatile" * (self.chance.random() < 0.01)
        if writing:
            self.emit(None, f"store {name}, {self.value_of(kind)} {how}")
        else:
            self.absorb(kind, self.emit(kind, f"load {name} {how}"))

    def accesses(self):
        chance = self.chance
        kinds = [chance.choice(list(SIZES))] * chance.choice([1, 1, 2, 3, 4, 4])
        if chance.random() < 0.3:
            kinds = [chance.choice(list(SIZES)) for _ in kinds]
        ends = list(itertools.accumulate(SIZES[kind] for kind in kinds))
        writing = chance.random() < 0.5
        pointer = self.pick(ends[-1], writing)
        start = self.place(pointer, ends[-1], chance.choice([1, SIZES[kinds[0]], 8]))
        for kind, end in chance.sample(list(zip(kinds, ends, strict=True)), len(kinds)):
            at = start + end - SIZES[kind]
            alignment = min(at & -at or 16, pointer.alignment, chance.choice([1, 16, 16, 16]))
            self.touch(self.offset(pointer.name, pointer.space, at), kind, alignment, writing)
            if chance.random() < 0.15:
                self.accesses()

    def generic(self, pointer):
        return (
            pointer.name if pointer.space == "generic" else self.emit("generic", f"space_cast {pointer.name}")
        )

    def derive(self):
        a, b = self.pick(32, True, True), self.pick(32, True, True)
        way = self.chance.randrange(4)
        if self.chance.random() < 0.2:
            name = self.offset(self.small, "private", self.emit("i32", f"and {self.word()}, 16:i32"))
            self.pointers.append(Pointer(name, "private", 24, indexed=False))
        elif way == 0 and a.room >= 48:
            name = self.offset(a.name, a.space, self.emit("i32", f"and {self.word()}, 12:i32"))
            self.pointers.append(Pointer(name, a.space, a.room - 12, 4))
        elif way == 1:
            name = self.emit("generic", f"select {self.condition()}, {self.generic(a)}, {self.generic(b)}")
            self.pointers.append(Pointer(name, "generic", min(a.room, b.room), min(a.alignment, b.alignment)))
        else:
            a = self.pick(32, True)
            name = self.generic(a)
            if way == 2 and self.holders:
                holder = self.holders.pop()
                self.emit(None, f"store {holder}, {name} align=8")
                name = self.emit("generic", f"load {holder} align=8")
            self.pointers.append(Pointer(name, "generic", a.room, a.alignment, True, a.indexed))

    def copy(self):
        chance = self.chance
        size = chance.choice([0, 3, 8, 13, 24, 32, 150, 200] if self.table else [0, 3, 8, 13, 24])
        to, source = self.pick(size, True), self.pick(size, False)
        source = to if chance.random() < 0.3 else source
        step = chance.choice([1, 4])
        names = [self.offset(p.name, p.space, self.place(p, size, step)) for p in (to, source)]
        count = self.emit("i32", f"and {self.word()}, {size}:i32") if chance.random() < 0.2 else f"{size}:i64"
        if chance.random() < 0.3:
            self.emit(None, f"fill_memory {names[0]}, {self.value_of('i8')}, {count} align={step}")
        else:
            apart = "generic" != to.space != source.space != "generic"
            self.emit(None, f"copy_memory {names[0]}, {names[1]}, {count} align={step}" + " disjoint" * apart)

    def arithmetic(self, op, a, b, bits):
        """A number is its name and what it is in each work-item."""
        apply = {"add": int.__add__, "sub": int.__sub__, "mul": int.__mul__, "shl": int.__lshift__}
        apply |= {"or": int.__or__, "and": int.__and__}
        pairs = list(zip(a[1], b[1], strict=True))
        exact = [apply[op](x, y) for x, y in pairs]
        flags = ""
        if op not in ("or", "and") and self.chance.random() < 0.7:
            flags += " no_unsigned_wrap" * all(0 <= x < 1 << bits for x in exact)
            results = [apply[op](signed(x, bits), signed(y, bits)) for x, y in pairs]
            flags += " no_signed_wrap" * all(x == signed(x, bits) for x in results)
        return self.emit(f"i{bits}", f"{op} {a[0]}, {b[0]}{flags}"), [x % (1 << bits) for x in exact]

    def index(self, bits, depth):
        chance = self.chance

        def constant(choices, width=bits):
            number = chance.choice(choices)
            return f"{number}:i{width}", [number % (1 << width)] * len(ITEMS)

        if bits == 64 and (depth == 0 or chance.random() < 0.6):
            name, each = self.index(32, depth)
            if chance.random() < 0.3:
                return self.emit("i64", f"zero_extend {name}"), each
            return self.emit("i64", f"sign_extend {name}"), [signed(x, 32) % (1 << 64) for x in each]
        if depth == 0:
            leaves = [
                (f"kernel_parameter({32 + 4 * i}):i32", [n] * len(ITEMS)) for i, n in enumerate(NUMBERS)
            ]
            leaves += [("local_id:i32", [lane for _, lane in ITEMS])] * 3
            return chance.choice([*leaves, ("workgroup_id:i32", [group for group, _ in ITEMS])])
        op = chance.choice(["add", "add", "add", "sub", "mul", "shl", "or", "and"])
        a = self.index(bits, chance.randrange(depth))
        if op == "shl":
            return self.arithmetic(op, a, constant([1, 2, 4], 32), bits)
        if op in ("mul", "and") or chance.random() < 0.4:
            return self.arithmetic(op, a, constant([1, 2, 3, 12, 300, -1, -7]), bits)
        return self.arithmetic(op, a, self.index(bits, depth - 1), bits)

    def read_table(self):
        chance = self.chance
        kind, bits = chance.choice(list(SIZES)), chance.choice([32, 32, 64])
        index = self.index(bits, chance.randrange(5))
        for step in chance.sample([0, 1, 2, 3, 5, 1200, -2000], chance.randrange(1, 7)):
            name, each = self.arithmetic(
                "add", index, (f"{step}:i{bits}", [step % (1 << bits)] * len(ITEMS)), bits
            )
            wide = self.emit("i64", f"sign_extend {name}") if bits == 32 else name
            offsets = [signed(x, bits) * SIZES[kind] for x in each]
            middle = TABLE // 2 - (signed(index[1][0], bits) * SIZES[kind] & -16)
            if all(0 <= middle + offset <= TABLE - 8 for offset in offsets):
                start = self.emit("global", f"pointer_add {self.table}, {middle % (1 << 64):#x}:i64")
                scaled = self.emit("i64", f"mul {wide}, {SIZES[kind]}:i64")
                self.touch(self.emit("global", f"pointer_add {start}, {scaled}"), kind, SIZES[kind], False)

    def call(self):
        if self.callees:
            pointers = ", ".join(self.generic(self.pick(32, True, True)) for _ in range(2))
            first = self.chance.choice([self.word(), "0:i32"])
            both = self.emit("tuple", f"call({self.chance.randrange(self.callees)}) {first}, {pointers}")
            self.absorb("i32", self.emit("i32", f"extract {both}"))
            self.absorb("f64", self.emit("f64", f"extract(1) {both}"))

    def atomic(self):
        pointer = self.pick(32, True, True)
        name = self.offset(pointer.name, pointer.space, self.place(pointer, 4, 4))
        how = f"operation=add align=4 ordering={self.chance.choice(['relaxed', 'acquire_release'])} scope=device"
        self.absorb("i32", self.emit("i32", f"atomic {name}, {self.word()} {how}"))

    def nested(self, block, depth):
        self.lines.append(f"b{block}:")
        pointers, values = list(self.pointers), list(self.values)
        self.statements(self.chance.randrange(1, 4), depth - 1)
        self.pointers, self.values = pointers, values

    def branch(self, depth):
        yes, no, after = itertools.islice(self.blocks, 3)
        self.emit(None, f"branch {self.condition()}, b{yes}, b{no}")
        for block in (yes, no):
            self.nested(block, depth)
            returns = not self.table and block == yes and self.chance.random() < 0.3
            self.emit(None, self.results() if returns else f"jump b{after}")
        self.lines.append(f"b{after}:")

    def loop(self, depth):
        """Some have a second way in, which makes them irreducible."""
        body, latch, after = itertools.islice(self.blocks, 3)
        counter = self.holders.pop()
        self.emit(None, f"store {counter}, {self.emit('i32', f'and {self.word()}, 1:i32')} align=4")
        two_ways = self.chance.random() < 0.1
        self.emit(None, f"branch {self.condition()}, b{body}, b{latch}" if two_ways else f"jump b{body}")
        self.nested(body, depth)
        self.emit(None, f"jump b{latch}")
        self.nested(latch, 1)
        count = self.emit("i32", f"add {self.emit('i32', f'load {counter} align=4')}, 1:i32")
        self.emit(None, f"store {counter}, {count} align=4")
        self.emit(None, f"branch {self.emit('i1', f'ucompare(<) {count}, 3:i32')}, b{body}, b{after}")
        self.lines.append(f"b{after}:")

    def statements(self, count, depth):
        for _ in range(count):
            kinds = [self.accesses] * 8 + [self.derive] * 2 + [self.copy, self.call, self.atomic]
            kinds += [self.read_table] * 3 if self.table else []
            if depth > 0 and self.holders:
                kinds += [lambda: self.branch(depth), lambda: self.loop(depth)]
            self.chance.choice(kinds)()

    def begin(self):
        self.holders = [self.emit("private", "allocate(3) 8:i32") for _ in range(8)]
        self.small = self.allocate(40)
        self.pointers.append(Pointer(self.small, "private", 40, indexed=False))

    def results(self):
        return f"return {self.word()}, {self.value_of('f64')}"


def write_callee(chance, number):
    writer = Writer(chance, number)
    writer.begin()
    writer.emit(None, f"store {writer.total}, parameter:i32 align=4")
    writer.pointers += [Pointer(f"parameter({i}):generic", "generic", 32, 4) for i in (1, 2)]
    writer.statements(chance.randrange(4), 1)
    writer.emit(None, writer.results())
    return [f'function "f{number}" parameters=i32,generic,generic results=i32,f64', *writer.lines]


def write_kernel(chance):
    writer = Writer(chance, 2)
    writer.begin()
    writer.table = "kernel_parameter(24):global"
    lane = writer.emit("i32", f"mul local_id:i32, {SLICE}:i32")
    group = writer.emit("i32", f"mul workgroup_id:i32, {LANES * SLICE}:i32")
    item = writer.emit("i32", f"add {group}, {lane}" + chance.choice(["", " no_signed_wrap"]))
    buffers = [writer.offset(f"kernel_parameter({8 * i}):global", "global", item) for i in range(3)]
    shared = [writer.offset(f"global_address({i}):workgroup", "workgroup", lane) for i in range(2)]
    for name in shared:
        writer.emit(None, f"copy_memory {name}, {buffers[1]}, {SLICE}:i32 align=16 disjoint")
    writer.touch(buffers[0], "i32", 4, False)
    choices = [Pointer(name, "global", SLICE - 4) for name in buffers]
    choices += [Pointer(name, "workgroup", SLICE) for name in shared]
    choices.append(Pointer(writer.allocate(SLICE), "private", SLICE))
    used = chance.sample(choices, chance.randrange(1, 4))
    writer.pointers += [*used, Pointer("global_address(2):constant", "constant", SLICE, writable=False)]
    writer.statements(chance.randrange(5, 25), 2)
    for pointer in [writer.pointers[0], *used]:
        for at in range(0, 40, 8):
            writer.touch(writer.offset(pointer.name, pointer.space, at), "i64", 8, False)
    writer.emit(None, f"store {writer.offset(buffers[0], 'global', SLICE - 4)}, {writer.word()} align=4")
    return [KERNEL.rstrip(), *writer.lines, "    return", ""]


def check(seed):
    chance = random.Random(seed)
    lines = [HEAD.rstrip(), *(f"    bytes {chance.randbytes(32).hex()}" for _ in range(SLICE // 32))]
    text = "\n".join([*lines, *write_callee(chance, 0), *write_callee(chance, 1), *write_kernel(chance)])
    buffers = [chance.randbytes(size) for size in [len(ITEMS) * SLICE] * 3 + [TABLE]]

    def run(program, target="ref"):
        return tooling.run(program, (len(ITEMS), LANES), buffers, [f"u32:{n}" for n in NUMBERS], target)

    expected = run(text)
    some = " ".join(STAGES[: 1 + seed % len(STAGES)])
    for passes in (some, "forward", PIPELINE):
        assert run(tooling.transform(text, passes)) == expected, f"other results after {passes}"
    # Only the emulator minds alignments, offset fields and the bounds of a private base.
    assert run(text, "gfx900") == expected, "other results on gfx900"


if __name__ == "__main__":
    first, count = (int(word) for word in [*sys.argv[1:], *["0", "60"][len(sys.argv) - 1 :]])
    for seed in range(first, first + count):
        try:
            check(seed)
        except AssertionError as error:
            sys.exit(f"seed {seed}: {error}")
