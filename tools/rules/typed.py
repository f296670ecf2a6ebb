"""Works out what the names in a rule stand for, and every choice of types at which the rule applies."""

import itertools
from collections.abc import Iterator

from . import ir
from .ir import Type
from .ruleset import RuleSet
from .syntax import Node, Rule, RuleError

Instance = tuple[Type, ...]  # a type for each group of terms that share one


class TypedRule:
    """A term is a node that has a type: an operation or its argument. Other nodes are 64-bit numbers."""

    def __init__(self, rule: Rule, rules: RuleSet) -> None:
        self.rule, self.set, self.root = rule, rules, rule.pattern
        self.bound: dict[str, Node] = {"root": rule.pattern}  # where each name first appears
        self.relations: dict[str, Node] = {}  # the compare that each relation's name comes from
        self.matched: list[Node] = []  # the terms of the pattern, outermost first
        self.made: list[Node] = []  # the other operations
        self._leader: dict[object, object] = {}
        self._allowed: list[tuple[Node, list[Type]]] = []
        if not self.is_operation(rule.pattern):
            raise self.error("a pattern must be an operation")
        self._read_pattern(rule.pattern)
        for term in self.matched:
            for part in (term if self.is_fixed_constant(term) else None, self.fixed_relation(term)):
                if part:
                    self._read_parts(part)
        self._read_term(rule.result)
        self._unite(rule.result, rule.pattern)
        for guard in rule.guards:
            self._read_parts(guard)
        self._find_instances()

    def error(self, message: str) -> RuleError:
        return RuleError(f"{self.rule.place}: error: in `{self.rule.name}`, {message}")

    # What a node is

    def is_operation(self, node: Node) -> bool:
        return node.kind == "call" and (node.text in ir.SHAPES or node.text in self.set.operations)

    def is_variable(self, node: Node) -> bool:
        """A name for a matched value, be it a constant or not."""
        return node.kind == "name" and node.text in self.bound

    def is_fixed_constant(self, term: Node) -> bool:
        """In a pattern, a constant that must have the value of an expression."""
        return not (self.is_operation(term) or self.is_variable(term) or term.text == "undefined")

    def fixed_relation(self, term: Node) -> Node | None:
        return term.relation if term.relation and self.relations.get(term.relation.text) is not term else None

    def is_constant(self, node: Node) -> bool:
        """Outside the pattern: is its value known when the rule fires?"""
        if self.is_operation(node):
            return node.text in ir.SHAPES and all(map(self.is_constant, node.args))
        return not self.is_variable(node) or node.is_constant_name

    def group(self, term: Node) -> int:
        return self._groups[self._find(term)]

    def signature(self, node: Node, instance: Instance) -> tuple[str, Type, tuple[Type, ...]]:
        return node.text, instance[self.group(node)], tuple(instance[self.group(arg)] for arg in node.args)

    def built(self, node: Node | None = None) -> Iterator[Node]:
        """The operations of the result that become instructions, arguments first."""
        node = node or self.rule.result
        if self.is_operation(node) and not self.is_constant(node):
            for arg in node.args:
                yield from self.built(arg)
            yield node

    def suits_lowered(self, instance: Instance) -> bool:
        present = {self.signature(term, instance) for term in self.matched if self.is_operation(term)}
        signatures = [self.signature(node, instance) for node in self.built()]
        return all(one in present or self.set.suits_lowered(*one) for one in signatures)

    # Reading

    def _find(self, key: object) -> object:
        while key in self._leader:
            key = self._leader[key]
        return key

    def _unite(self, a: object, b: object) -> None:
        if self._find(a) != self._find(b):
            self._leader[self._find(a)] = self._find(b)

    def _read_types(self, term: Node) -> None:
        named = [t for t in ir.TYPES.values() if t.name in term.types or t.kind in term.types]
        if term.types and not named:
            if len(term.types) > 1 or not term.types[0].isupper():
                raise self.error(f"`{term.types[0]}` is not a type")
            self._unite(term, term.types[0])
        self._allowed.append((term, named or (ir.LETTERS["f" if term.kind == "float" else "t"])))
        if self.is_variable(term):
            self._unite(term, self.bound[term.text])
        if not self.is_operation(term):
            return
        extra = self.set.operations.get(term.text)
        letters = (extra.shape if extra else ir.SHAPES[term.text]).replace(":", "")
        if len(term.args) != len(letters) - 1:
            raise self.error(f"`{term.text}` takes {len(letters) - 1} arguments")
        if bool(term.relation) != (term.text in ir.COMPARES) and not extra:
            raise self.error("compares, and nothing else, have a relation in square brackets")
        for letter, part in zip(letters, [term, *term.args], strict=True):
            self._unite(part, (term, letter))
            self._allowed.append((part, ir.LETTERS[letter]))

    def _read_pattern(self, term: Node) -> None:
        self.matched.append(term)
        is_word = term.text in (*ir.NUMBERS, "undefined", "width", "mask", "sign_bit")
        if term.label or (term.kind == "name" and not is_word):
            self.bound.setdefault(term.label or term.text, term)
        if term.relation and term.relation.is_constant_name:
            self.relations.setdefault(term.relation.text, term)
        self._read_types(term)
        for arg in term.args if self.is_operation(term) else []:
            self._read_pattern(arg)

    def _read_term(self, term: Node) -> None:
        self._read_types(term)
        if not self.is_operation(term):
            self._read_parts(term)
            return
        self.made.append(term)
        for arg in term.args:
            self._read_term(arg)
        for part in filter(None, (term.relation, term.flags)):
            self._read_parts(part)

    def _read_parts(self, expression: Node) -> None:
        if self.is_operation(expression):
            self._read_term(expression)
        else:
            for arg in expression.args:
                self._read_parts(arg)

    # Choosing types

    def _fits(self, node: Node, instance: Instance) -> bool:
        op, result, args = self.signature(node, instance)
        if op in self.set.operations:
            return self.set.operations[op].fits(result, args)
        if node in self.made and op in (*ir.RESIZES, "fconvert", "bitcast") and result == args[0]:
            return True
        if node in self.made and op == "bitcast" and result.kind == args[0].kind:
            return False  # only a space_cast may change a pointer's space
        return ir.fits(op, result, args)

    def _find_instances(self) -> None:
        self._groups: dict[object, int] = {}
        for term in self.matched:
            self._groups.setdefault(self._find(term), len(self._groups))
        self.matched_groups = len(self._groups)
        choices: dict[int, list[Type]] = {}
        for term, allowed in self._allowed:
            group = self._groups.setdefault(self._find(term), len(self._groups))
            choices[group] = [t for t in choices.get(group, allowed) if t in allowed]
        operations = [term for term in self.matched if self.is_operation(term)] + self.made
        self.instances = [
            instance
            for instance in itertools.product(*(choices[group] for group in range(len(choices))))
            if all(self._fits(node, instance) for node in operations)
        ]
        if not self.instances:
            raise self.error("no choice of types suits both sides")
        if len({instance[: self.matched_groups] for instance in self.instances}) < len(self.instances):
            raise self.error("the pattern leaves a type in the result open: name it, as in `truncate:i32(x)`")

    def matchable(self) -> tuple[list[Node], list[Instance]]:
        """One term for each type that the IR lets vary in the pattern, and all the types that they can have."""
        bare = TypedRule(Rule(self.rule.name, self.rule.place, self._bare(self.root), Node("name", "root"), []),
                         self.set)  # fmt: skip
        terms: dict[int, Node] = {}
        for ours, theirs in zip(self.matched, bare.matched, strict=True):
            terms.setdefault(bare.group(theirs), ours)
        return list(terms.values()), bare.instances

    def _bare(self, term: Node) -> Node:
        if not self.is_operation(term):
            return Node("name", term.text) if self.is_variable(term) else Node("number", "0")
        relation = term.relation and Node("number", "0")
        return Node(
            "call", term.text, [self._bare(arg) for arg in term.args], label=term.label, relation=relation
        )
