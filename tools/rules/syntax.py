"""Reads the text of rules into trees."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .ir import NUMBERS

TOKEN = re.compile(r"\d+\.\d+|\w+|(?<=\[)[?<=>]+(?=\])|->|<<|>>|[<>=!]=|&&|\|\||\S")
CHOICE = re.compile(r"{([^{}]*)}")
LEVELS = [
    ["||"],
    ["&&"],
    ["==", "!=", "<", "<=", ">", ">="],
    ["|"],
    ["^"],
    ["&"],
    ["<<", ">>"],
    ["+", "-"],
    ["*"],
]
OUTCOMES = {"<": "LESS", "=": "EQUAL", ">": "GREATER", "?": "UNORDERED"}


class RuleError(Exception):
    pass


@dataclass(eq=False)
class Node:
    kind: str  # name, number, float, call, operator or attribute
    text: str
    args: list[Node] = field(default_factory=list)
    types: list[str] = field(default_factory=list)  # after a colon
    label: str = ""  # before an @
    relation: Node | None = None
    flags: Node | None = None

    def walk(self) -> Iterator[Node]:
        yield self
        for part in (*self.args, self.relation, self.flags):
            if part:
                yield from part.walk()

    @property
    def is_constant_name(self) -> bool:
        return self.kind == "name" and re.fullmatch(r"[A-Z]\d?", self.text) is not None


@dataclass
class Rule:
    name: str
    place: str
    pattern: Node
    result: Node
    guards: list[Node]
    in_order: bool = False  # the root's arguments are not tried the other way round
    over_reals: bool = False
    widest_proof: int = 64


Macros = dict[str, tuple[list[str], list[str]]]  # the parameters and the tokens


class Parser:
    def __init__(self, tokens: list[str], macros: Macros) -> None:
        self.tokens, self.macros = [*tokens, "the end"], macros

    def take(self, *wanted: str) -> str:
        return self.tokens.pop(0) if self.tokens[0] in wanted else ""

    def expect(self, wanted: str) -> None:
        if not self.take(wanted):
            raise RuleError(f"found `{self.tokens[0]}` where `{wanted}` was wanted")

    def word(self) -> str:
        if not re.fullmatch(r"[\w.]+", self.tokens[0]):
            raise RuleError(f"found `{self.tokens[0]}` where a name or a number was wanted")
        return self.tokens.pop(0)

    def expressions(self) -> list[Node]:
        found = [self.expression()]
        while self.take(","):
            found.append(self.expression())
        return found

    def expression(self, level: int = 0) -> Node:
        if level == len(LEVELS):
            return self.unary()
        left = self.expression(level + 1)
        while operator := self.take(*LEVELS[level]):
            left = Node("operator", operator, [left, self.expression(level + 1)])
        return left

    def unary(self) -> Node:
        if not (operator := self.take("-", "~", "!")):
            node = self.primary()
            return Node("attribute", self.word(), [node]) if self.take(".") else node
        inner = self.unary()
        if operator == "-" and inner.kind in ("number", "float"):
            return Node(inner.kind, f"-{inner.text}", types=inner.types)
        return Node("operator", operator, [inner])

    def expand(self, name: str) -> Node:
        parameters, body = self.macros[name]
        args: dict[str, list[str]] = {}
        for index, parameter in enumerate(parameters):
            self.expect("," if index else "(")
            before = list(self.tokens)
            self.expression()
            args[parameter] = ["(", *before[: len(before) - len(self.tokens)], ")"]
        if parameters:
            self.expect(")")
        return Parser([part for token in body for part in args.get(token, [token])], self.macros).expression()

    def relation(self) -> Node:
        if set(self.tokens[0]) <= set(OUTCOMES):
            return Node("number", str(sum(NUMBERS[OUTCOMES[sign]] for sign in set(self.tokens.pop(0)))))
        return self.expression()

    def primary(self) -> Node:
        if self.take("("):
            node = self.expression()
            self.expect(")")
            return node
        text = self.word()
        if text in self.macros:
            return self.expand(text)
        if self.take("@"):
            node = self.primary()
            node.label = text
            return node
        node = Node(
            "float" if "." in text or text == "inf" else "number" if text[0].isdigit() else "name", text
        )
        while self.take("|" if node.types else ":"):
            node.types.append(self.word())
        if self.take("["):
            node.relation = self.relation()
            self.expect("]")
        if self.take("("):
            node.kind, node.args = "call", self.expressions()
            node.flags = self.expression() if self.take(";") else None
            self.expect(")")
        return node

    def rule(self, place: str) -> Rule:
        name = self.word()
        self.expect(":")
        pattern = self.expression()
        self.expect("->")
        rule = Rule(name, place, pattern, self.expression(), self.expressions() if self.take("if") else [])
        for option in " ".join(self.tokens[:-1]).split(";")[1:] if self.tokens[0] == ";" else []:
            if found := re.fullmatch(r" proved to (\d+) bits ?", option):
                rule.widest_proof = int(found[1])
            elif option.strip() == "in order":
                rule.in_order = True
            elif option.strip() == "over the reals":
                rule.over_reals = True
            else:
                raise RuleError(f"`{option.strip()}` is not an option")
        if self.tokens[0] != ";":
            self.expect("the end")
        return rule


def alternatives(line: str) -> list[str]:
    """All the {a, b} of a line advance together."""
    counts = {len(choices.split(",")) for choices in CHOICE.findall(line)} or {1}
    if len(counts) > 1:
        raise RuleError("the braces hold different numbers of choices")
    parts = CHOICE.split(line)
    return [
        "".join(part.split(",")[index].strip() if at % 2 else part for at, part in enumerate(parts))
        for index in range(counts.pop())
    ]


def read_rules(text: str, file: str, macros: Macros | None = None) -> list[Rule]:
    """A line that ends in a backslash goes on. `macros` gains the file's own."""
    macros = {} if macros is None else macros
    rules: list[Rule] = []
    line = ""
    for number, part in enumerate(text.splitlines(), 1):
        line += part.partition("#")[0].rstrip()
        if line.endswith("\\"):
            line = line[:-1]
            continue
        place = f"{file}:{number}"
        try:
            if found := re.fullmatch(r"let (\w+)(\([\w, ]+\))? *= (.*)", line):
                macros[found[1]] = (re.findall(r"\w+", found[2] or ""), TOKEN.findall(found[3]))
            elif line:
                rules += [Parser(TOKEN.findall(one), macros).rule(place) for one in alternatives(line)]
        except RuleError as error:
            raise RuleError(f"{place}: error: {error}") from None
        line = ""
    return rules
