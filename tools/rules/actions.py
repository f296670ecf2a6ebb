"""Writes the C function of one rule: it is given the matched values, tests the guards and builds the result."""

import itertools
import re
from collections.abc import Callable, Iterator

from . import ir
from .expressions import GIVE_TRUTH, KNOWN, float_bits, word_for
from .ruleset import Building
from .syntax import Node
from .typed import Instance, TypedRule

PARAMETER_TYPES = {"v": "sw_value ", "i": "const sw_inst *", "r": "uint64_t "}  # by a name's first letter


def literal(value: int) -> str:
    value %= 1 << 64
    return f"UINT64_C({value if value < 256 else hex(value)})"


class Action:
    def __init__(self, typed: TypedRule) -> None:
        self.typed = typed
        self.parameters: dict[str, Node] = {}  # the matched terms that it needs; a relation's is its compare
        self.lines: list[str] = []
        self.temporaries = 0
        terms, possible = typed.matchable()
        self.refuse_unless(self.type_test(terms, possible, typed.instances))
        possible = [tuple(instance[typed.group(term)] for term in terms) for instance in typed.instances]
        if test := self.type_test(terms, possible, list(filter(typed.suits_lowered, typed.instances))):
            self.refuse_unless(f"(!match->function->is_lowered || {test})".replace(" || false", ""))
        for term in typed.matched:
            if typed.is_fixed_constant(term) and term.kind != "number":
                self.refuse_unless(f"({self.inst(term)}->bits == {self.bits(term)})")
            if (relation := typed.fixed_relation(term)) and relation.kind != "number":
                self.refuse_unless(f"({self.relation_of(term)} == {self.number(relation)})")
        for guard in typed.rule.guards:
            self.refuse_unless(self.number(guard, as_test=True))
        self.lines.append(f'sw_note_rule(match, "{typed.rule.name}");')
        result = self.result(typed.rule.result)
        self.lines.append(f"return {result};")

    def text(self) -> str:
        parameters = "".join(f", {PARAMETER_TYPES[name[0]]}{name}" for name in self.parameters)
        head = f"static {self.typed.set.result_type} rule_{self.typed.rule.name}(sw_match *match{parameters})"
        return f"{head} {{ {' '.join(self.lines)} }}"

    def refuse_unless(self, test: str) -> None:
        if test:
            self.lines.append(f"SW_REQUIRE({test});")

    # What was matched

    def parameter(self, kind: str, term: Node) -> str:
        name = term.label or (term.text if self.typed.is_variable(term) else self.typed.matched.index(term))
        self.parameters.setdefault(f"{kind}_{name}", term)
        return f"{kind}_{name}"

    def value(self, term: Node) -> str:
        return "match->value" if term is self.typed.root else self.parameter("v", term)

    def relation_of(self, compare: Node) -> str:
        return self.parameter("r", compare)

    def inst(self, term: Node) -> str:
        return "match->root" if term is self.typed.root else self.parameter("i", term)

    def type_of(self, term: Node) -> str:
        group = self.typed.group(term)
        types: set[ir.Type] = {instance[group] for instance in self.typed.instances}
        if len(types) == 1:
            return types.pop().enumerator
        for matched in self.typed.matched:
            if all(
                instance[self.typed.group(matched)] == instance[group] for instance in self.typed.instances
            ):
                return f"{self.inst(matched)}->type"
        raise self.typed.error(
            f"the type of `{term.text}` must be fixed, or that of something in the pattern"
        )

    def type_test(self, terms: list[Node], possible: list[Instance], wanted: list[Instance]) -> str:
        """A test that passes for just those of the terms' possible types that the wanted instances have."""
        allowed = {tuple(instance[self.typed.group(term)] for term in terms) for instance in wanted}
        if not allowed:
            return "false"

        def type_at(index: int) -> str:
            return f"{self.inst(terms[index])}->type"

        def among(index: int, types: set[ir.Type]) -> str:
            mask = sum(2 << list(ir.TYPES.values()).index(t) for t in types)
            names = sorted(t.enumerator for t in types)
            return (
                f"{type_at(index)} == {names[0]}"
                if len(names) == 1
                else f"({mask:#x} >> {type_at(index)} & 1)"
            )

        left, tests = set(possible), []
        for index in range(len(terms)):
            types = {choice[index] for choice in allowed}
            if any(choice[index] not in types for choice in left):
                left = {choice for choice in left if choice[index] in types}
                tests.append(among(index, types))
        for (i, j), (sign, holds) in itertools.product(
            itertools.combinations(range(len(terms)), 2), ORDERS.items()
        ):
            passing = {choice for choice in left if holds(RANK[choice[i]], RANK[choice[j]])}
            if allowed <= passing < left:
                left = passing
                tests.append(f"{type_at(i)} {sign} {type_at(j)}")
        for choice in sorted(left - allowed, key=lambda types: [t.name for t in types]):
            varying = [index for index in range(len(terms)) if len({other[index] for other in left}) > 1]
            tests.append(f"!({' && '.join(among(index, {choice[index]}) for index in varying)})")
        return f"({' && '.join(tests)})" if tests else ""

    # Numbers

    def attribute(self, name: str, attribute: str) -> str:
        term = self.typed.bound[name]
        if attribute in KNOWN:
            declaration = f"sw_known known_{name} = sw_ask(match, {self.value(term)});"
            self.lines += [] if declaration in self.lines else [declaration]
            return f"(uint64_t)known_{name}.{attribute}"
        if attribute in self.typed.set.tests:
            template = self.typed.set.tests[attribute]
            return f"({template.format(self.value(term)) if '{' in template else template})"
        if attribute in ir.FLAGS:
            return f"(({self.inst(term)}->flags & SW_{attribute.upper()}) != 0)"
        templates: dict[str, Callable[[], str]] = {
            "width": lambda: f"(uint64_t)sw_type_bits({self.type_of(term)})",
            "mask": lambda: f"sw_mask_of({self.type_of(term)})",
            "sign_bit": lambda: f"sw_top_bit(sw_type_bits({self.type_of(term)}))",
            "flushes": lambda: f"sw_flushes(match->function, {self.type_of(term)})",
            "unsigned": lambda: f"{self.inst(term)}->bits",
            "signed": lambda: f"sw_signed_bits_of({self.inst(term)})",
            "flags": lambda: f"({self.inst(term)}->flags & {literal(1023)})",
            "is_constant": lambda: f"({self.inst(term)}->op == SW_OP_CONSTANT)",
            "lowered": lambda: "match->function->is_lowered",
        }
        return templates[attribute]()

    def gives_truth(self, node: Node) -> bool:
        return node.text in (
            *GIVE_TRUTH,
            *ir.FLAGS,
            *self.typed.set.tests,
            "flushes",
            "is_constant",
            "lowered",
        )

    def number(self, node: Node, as_test: bool = False) -> str:
        if as_test == self.gives_truth(node):
            return self.natural(node)
        return f"({self.natural(node)} != 0)" if as_test else f"(uint64_t){self.natural(node)}"

    def natural(self, node: Node) -> str:
        """A C truth value or a uint64_t, whichever the node is by nature."""
        typed = self.typed
        if word := word_for(node):
            tested = {"!": 1, "&&": 2, "||": 2, "when": 1}.get(node.text, 0)
            return word.c.format(*(self.number(arg, index < tested) for index, arg in enumerate(node.args)))
        if node.kind == "number":
            return literal(int(node.text, 0))
        if node.text in typed.relations:
            return self.relation_of(typed.relations[node.text])
        if node.kind == "attribute":
            return self.attribute(node.args[0].text, node.text)
        if typed.is_variable(node):
            return self.attribute(node.text, "unsigned")
        if typed.is_operation(node):
            args = ", ".join([*map(self.bits, node.args), "0", "0"][:3])
            relation = self.number(node.relation) if node.relation else "0"
            types = f"{self.type_of(node)}, {self.type_of(node.args[0])}"
            return f"sw_compute(match, SW_OP_{node.text.upper()}, {types}, {relation}, {args})"
        if node.kind == "call":
            return f"({typed.set.tests[node.text].format(*(self.value(typed.bound[arg.text]) for arg in node.args))})"
        return (
            literal(ir.NUMBERS[node.text]) if node.text in ir.NUMBERS else self.attribute("root", node.text)
        )

    def bits(self, term: Node) -> str:
        """A constant term's value, cut to its type."""
        if term.kind == "float":
            forms = ", ".join(hex(float_bits(term.text, width)) for width in (16, 32, 64))
            return f"sw_float_form({self.type_of(term)}, {forms})"
        if self.typed.is_variable(term) or self.typed.is_operation(term) or term.text == "0":
            return self.number(term)
        return f"({self.number(term)} & sw_mask_of({self.type_of(term)}))"

    # The result

    def result(self, node: Node) -> str:
        typed = self.typed
        if typed.is_variable(node):
            return typed.set.value(self.value(typed.bound[node.text]))
        if typed.is_constant(node):
            return typed.set.constant(self.type_of(node), self.bits(node))
        args = list(self.arguments(node))
        relation = self.number(node.relation) if node.relation else "0"
        kept = (
            "SW_NO_UNSIGNED_WRAP | SW_NO_SIGNED_WRAP" if node.text in ir.MAY_WRAP else "SW_FLOAT_PERMISSIONS"
        )
        flags = f"{self.number(node.flags)} & ({kept})" if node.flags else "0"
        return typed.set.build(Building(node.text, self.type_of(node), relation, flags, args))

    def arguments(self, node: Node) -> Iterator[str]:
        """Each is built by a statement of its own, as C leaves the order of a call's arguments open."""
        for arg in node.args:
            text = self.result(arg)
            if not re.fullmatch(r"\w+", text):
                self.temporaries += 1
                self.lines.append(f"{self.typed.set.result_type} t{self.temporaries} = {text};")
                text = f"t{self.temporaries}"
            yield text


RANK = {t: index for index, t in enumerate(ir.TYPES.values())}
ORDERS: dict[str, Callable[[int, int], bool]] = {
    "==": lambda a, b: a == b,
    "<": lambda a, b: a < b,
    ">": lambda a, b: a > b,
    "<=": lambda a, b: a <= b,
    ">=": lambda a, b: a >= b,
    "!=": lambda a, b: a != b,
}
