"""A small structured language over mutable variables, and its translation into LLVM IR in SSA form.

A statement's text is LLVM IR in which `$name` reads a variable and `%.name` is local to the statement. Because
variables are never undefined, any statement can be taken out of a kernel and the rest still means something:
that is what makes reduction simple.
"""

import re
from dataclasses import dataclass, field


@dataclass
class Statement:
    """Its value, if it has one, is that of `%.r`, or of the only line when that is just an operand."""

    lines: list
    target: str | None = None

    def bodies(self):
        return []


@dataclass
class If:
    condition: Statement
    then: list
    otherwise: list

    def bodies(self):
        return [self.then, self.otherwise]


@dataclass
class Switch:
    selector: Statement
    cases: list  # the last is the default
    falls_through: list

    def bodies(self):
        return self.cases


@dataclass
class Loop:
    counter: str
    trips: Statement
    tests_first: bool
    body: list

    def bodies(self):
        return [self.body]


@dataclass
class Leave:
    """A conditional jump to `COUNTER.next` or `COUNTER.after` of an enclosing loop, `finish`, or `return`."""

    condition: Statement
    label: str

    def bodies(self):
        return []


@dataclass
class Tangle:
    """Pieces that jump to one another freely, which is often irreducible, until the counter reaches the limit."""

    counter: str
    limit: int
    pieces: list
    choices: list  # for the way in and then each piece: a condition, and the two pieces it chooses between

    def bodies(self):
        return self.pieces


@dataclass
class Block:
    name: str
    lines: list = field(default_factory=list)
    successors: list = field(default_factory=list)
    values: dict = field(default_factory=dict)  # of the variables, at its end


class Writer:
    """Gives every block a phi for every variable, and then removes those that are trivial or unused."""

    def __init__(self, types):
        self.types = types
        self.blocks = [Block("entry", values=dict.fromkeys(types, "zeroinitializer"))]
        self.names = 0

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def start(self, name):
        self.blocks.append(Block(name, values={variable: f"%{variable}.{name}" for variable in self.types}))

    def end(self, line, *successors):
        self.blocks[-1].lines.append(line)
        self.blocks[-1].successors = successors

    def jump(self, label):
        self.end(f"br label %{label}", label)

    def branch(self, condition, if_true, if_false):
        self.end(f"br i1 {self.statement(condition)}, label %{if_true}, label %{if_false}", if_true, if_false)

    def statement(self, statement):
        block = self.blocks[-1]
        prefix = "%" + self.fresh("s")
        lines = [re.sub(r"\$(\w+)", lambda match: block.values[match[1]], line) for line in statement.lines]
        if len(lines) == 1 and " " not in lines[0]:
            value = lines[0]
        else:
            block.lines += [line.replace("%.", prefix + ".") for line in lines]
            value = prefix + ".r"
        if statement.target:
            block.values[statement.target] = value
        return value

    def count(self, counter):
        self.statement(Statement([f"%.r = add i32 ${counter}, 1"], counter))

    def region(self, name, body, then):
        self.start(name)
        self.body(body)
        self.jump(then)

    def write_if(self, node):
        name = self.fresh("if")
        then, otherwise, after = f"{name}.then", f"{name}.else", f"{name}.after"
        self.branch(node.condition, then, otherwise if node.otherwise else after)
        self.region(then, node.then, after)
        if node.otherwise:
            self.region(otherwise, node.otherwise, after)
        self.start(after)

    def write_switch(self, node):
        name = self.fresh("switch")
        labels = [f"{name}.{i}" for i in range(len(node.cases))]
        table = " ".join(f"i32 {i}, label %{label}" for i, label in enumerate(labels[:-1]))
        self.end(f"switch i32 {self.statement(node.selector)}, label %{labels[-1]} [ {table} ]", *labels)
        labels.append(f"{name}.after")
        for i, case in enumerate(node.cases):
            self.region(labels[i], case, labels[i + 1 if node.falls_through[i] else -1])
        self.start(labels[-1])

    def write_loop(self, node):
        test, body, step, after = (f"{node.counter}.{part}" for part in ("test", "body", "next", "after"))
        again = Statement([f"%.r = icmp ult i32 ${node.counter}, {self.statement(node.trips)}"])
        self.statement(Statement(["0"], node.counter))
        self.jump(test if node.tests_first else body)
        if node.tests_first:
            self.start(test)
            self.branch(again, body, after)
        self.region(body, node.body, step)
        self.start(step)
        self.count(node.counter)
        if node.tests_first:
            self.jump(test)
        else:
            self.branch(again, body, after)
        self.start(after)

    def write_leave(self, node):
        stay = self.fresh("stay")
        label = self.fresh("return") if node.label == "return" else node.label
        self.branch(node.condition, label, stay)
        if node.label == "return":
            self.start(label)
            self.end("ret void")
        self.start(stay)

    def write_tangle(self, node):
        name = node.counter
        self.statement(Statement(["0"], name))
        for i, (condition, first, second) in enumerate(node.choices):
            self.branch(condition, f"{name}.{first}", f"{name}.{second}")
            if i < len(node.pieces):
                self.start(f"{name}.{i}")
                self.body(node.pieces[i])
                self.count(name)
                has_fuel = Statement([f"%.r = icmp ult i32 ${name}, {node.limit}"])
                self.branch(has_fuel, f"{name}.{i}.on", f"{name}.after")
                self.start(f"{name}.{i}.on")
        self.start(f"{name}.after")

    def body(self, nodes):
        writers = {Statement: self.statement, If: self.write_if, Switch: self.write_switch}
        writers |= {Loop: self.write_loop, Leave: self.write_leave, Tangle: self.write_tangle}
        for node in nodes:
            writers[type(node)](node)

    def phis(self):
        """Those that the code uses, each with its block, its type and what comes from each predecessor."""
        predecessors = {block.name: [] for block in self.blocks}
        for block in self.blocks:
            for successor in block.successors:
                predecessors[successor].append(block)
        phis = {}
        pending = [name for block in self.blocks for name in NAME.findall(" ".join(block.lines))]
        while pending:
            name = pending.pop()
            variable, _, block = name[1:].partition(".")
            if variable in self.types and block in predecessors and name not in phis:
                incoming = [(source.values[variable], source.name) for source in predecessors[block]]
                phis[name] = (block, self.types[variable], incoming)
                pending += [value for value, _ in incoming]
        return phis

    def text(self):
        phis = self.phis()
        resolve = remove_trivial(phis)
        heads = {block.name: [] for block in self.blocks}
        for name, (block, kind, incoming) in sorted(phis.items()):
            pairs = ", ".join(f"[ {value}, %{source} ]" for value, source in incoming)
            heads[block].append(f"{name} = phi {kind} {pairs}")
        lines = []
        for block in self.blocks:
            lines += [f"{block.name}:", *("  " + line for line in heads[block.name] + block.lines)]
        return NAME.sub(lambda match: resolve(match[0]), "\n".join(lines))


NAME = re.compile(r"%[\w.]+")


def remove_trivial(phis):
    """Removes each phi that has only one source, and gives the function from a name to what it now stands for."""
    replaced = {}

    def resolve(name):
        while name in replaced:
            name = replaced[name]
        return name

    before = None
    while before != len(phis):
        before = len(phis)
        for name, (_, _, incoming) in list(phis.items()):
            sources = {resolve(value) for value, _ in incoming} - {name}
            if len(sources) <= 1:
                replaced[name] = sources.pop() if sources else "zeroinitializer"
                del phis[name]
    return resolve


def reduce(body, still_fails):
    """Takes out of `body`, and the bodies within it, whatever the failure does not need. True if anything went."""
    changed = False
    size = len(body)
    while size:
        at = 0
        while at < len(body):
            taken = body[at : at + size]
            # A jump out of a loop cannot stay without the loop; the writer then raises KeyError.
            for replacement in [[], *(taken[0].bodies() if size == 1 else [])]:
                body[at : at + len(taken)] = replacement
                if still_fails():
                    changed = True
                    break
                body[at : at + len(replacement)] = taken
            else:
                at += size
        size //= 2
    for node in body:
        for inner in node.bodies():
            changed |= reduce(inner, still_fails)
    return changed
