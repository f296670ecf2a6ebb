"""Random kernels index a private array and a vector uniformly, under divergent branches and in loops that lanes
leave unevenly. RDNA keeps both in registers, and must give the interpreter's results."""

import os
import random
import unittest

from command import CommandTest

MACHINES = [["gfx1100"], ["gfx1030"], ["gfx1100", "--subgroup-size", "64"], ["gfx1100", "--max-sgprs", "32"]]
SEEDS = int(os.environ.get("SEEDS", "12"))


class Kernel:
    """`vector` and `total` name the values so far."""

    def __init__(self, seed):
        self.chance, self.lines, self.count = random.Random(seed), [], 0
        self.cell, self.cells = self.chance.choice(["i8", "i16", "i32", "i64"]), self.chance.randrange(4, 32)
        self.length = self.chance.choice([4, 5, 8, 13, 16])
        self.type = f"<{self.length} x i32>"
        self.block, self.vector, self.total = "entry", "zeroinitializer", "%id"

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def add(self, text):
        name = "%" + self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def start(self, block):
        self.lines.append(f"{block}:")
        self.block = block

    def index(self, source, limit):
        shifted = self.add(f"add i32 {source}, {self.chance.randrange(9)}")
        return (
            self.add(f"urem i32 {shifted}, {limit}")
            if self.chance.randrange(5)
            else self.chance.randrange(limit)
        )

    def pointer(self, index):
        return self.add(f"getelementptr inbounds {self.cell}, ptr addrspace(5) %cells, i32 {index}")

    def mix(self, word):
        self.total = self.add(f"add i32 {self.add(f'mul i32 {self.total}, 31')}, {word}")

    def read(self, index):
        cell = self.add(f"load {self.cell}, ptr addrspace(5) {self.pointer(index)}")
        conversion = {"i32": "bitcast", "i64": "trunc"}.get(self.cell, self.chance.choice(["zext", "sext"]))
        self.mix(self.add(f"{conversion} {self.cell} {cell} to i32"))

    def write(self, index):
        conversion = {"i32": "bitcast", "i64": "sext"}.get(self.cell, "trunc")
        cell = self.add(f"{conversion} i32 {self.total} to {self.cell}")
        self.lines.append(f"store {self.cell} {cell}, ptr addrspace(5) {self.pointer(index)}")

    def extract(self, index):
        self.mix(self.add(f"extractelement {self.type} {self.vector}, i32 {index}"))

    def insert(self, index):
        self.vector = self.add(f"insertelement {self.type} {self.vector}, i32 {self.total}, i32 {index}")

    def branch(self, counter, depth):
        taken, join, source = self.name(), self.name(), (self.block, self.vector, self.total)
        bit = self.add(f"and i32 {self.chance.choice([self.total, counter])}, 2")
        self.lines.append(f"br i1 {self.add(f'icmp eq i32 {bit}, 0')}, label %{taken}, label %{join}")
        self.start(taken)
        self.statements(counter, depth + 1)
        last = self.block
        self.lines.append(f"br label %{join}")
        self.start(join)
        self.vector = self.add(f"phi {self.type} [{source[1]}, %{source[0]}], [{self.vector}, %{last}]")
        self.total = self.add(f"phi i32 [{source[2]}, %{source[0]}], [{self.total}, %{last}]")

    def loop(self, trips, body):
        header, after, before = self.name(), self.name(), self.block
        self.lines.append(f"br label %{header}")
        self.start(header)
        firsts = [("i32", 0), (self.type, self.vector), ("i32", self.total)]
        counter, self.vector, self.total = (
            self.add(f"phi {kind} [{first}, %{before}]") for kind, first in firsts
        )
        phis = len(self.lines) - len(firsts)
        body(counter)
        following = self.add(f"add i32 {counter}, 1")
        for at, value in enumerate([following, self.vector, self.total], phis):
            self.lines[at] += f", [{value}, %{self.block}]"
        self.lines.append(
            f"br i1 {self.add(f'icmp ult i32 {following}, {trips}')}, label %{header}, label %{after}"
        )
        self.start(after)

    def statements(self, counter, depth):
        for _ in range(self.chance.randrange(2, 6)):
            kind = self.chance.randrange(6 if depth < 3 else 4)
            if kind < 2:
                [self.read, self.write][kind](self.index(counter, self.cells))
            elif kind < 4:
                [self.extract, self.insert][kind - 2](self.index(counter, self.length))
            elif kind == 4:
                self.branch(counter, depth)
            else:
                self.loop(
                    self.chance.choice(["%few", "%own"]), lambda inner: self.statements(inner, depth + 1)
                )

    def text(self):
        self.loop("%cell.count", self.write)
        self.loop("%own", lambda counter: self.statements(counter, 1))
        self.chance.choice([self.read, self.write])(self.index("%id", self.cells))
        self.loop("%cell.count", self.read)
        for index in range(self.length):
            self.extract(index)
        return "\n".join([
            "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %few, i32 %cell.count) {\nentry:",
            f"%cells = alloca [{self.cells} x {self.cell}], addrspace(5)",
            "%id = call i32 @llvm.amdgcn.workitem.id.x()\n%own = and i32 %id, 7",
            *self.lines,
            "%to = getelementptr i32, ptr addrspace(1) %out, i32 %id",
            f"store i32 {self.total}, ptr addrspace(1) %to\nret void\n}}",
            "declare i32 @llvm.amdgcn.workitem.id.x()\n",
        ])  # fmt: skip


class Arrays(CommandTest):
    def test_results_are_the_interpreters(self):
        resident = 0
        for seed in range(SEEDS):
            kernel = Kernel(seed)
            self.write("k.ll", kernel.text())
            launch = ["--global", 64, "--arg", "u32[64]", "--arg", "i32:3", "--arg", f"i32:{kernel.cells}"]
            machine = ["-t", *MACHINES[seed % len(MACHINES)]]
            self.succeed("run", "k.ll", "-t", "ref", *launch, "--save", "0=wanted")
            self.succeed("run", "k.ll", *machine, "--verify", *launch, "--save", "0=found")
            self.assertEqual(self.read("found"), self.read("wanted"), f"seed {seed}")
            self.succeed("compile", "k.ll", *machine, "-S", "-o", "k.s")
            resident += b"scratch_store" not in self.read("k.s")
        self.assertGreater(resident, SEEDS / 2)

    def test_indexing_gives_way_to_a_limit_on_registers(self):
        for seed in range(9):
            self.write("k.ll", Kernel(seed).text())
            self.succeed("compile", "k.ll", "-t", "gfx1100", "--max-vgprs", 16, "--verify", "-S", "-o", "k.s")
            self.assertNotIn(b"v_movrel", self.read("k.s"))


if __name__ == "__main__":
    unittest.main()
