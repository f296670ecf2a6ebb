"""Turns a rule, at one choice of types, into the claim that Z3 must prove."""

import re

from . import ir, model
from .expressions import KNOWN, float_bits, is_true, truth, word_for
from .ir import Type
from .model import Mode, Value
from .smt import BOOL, FALSE, TRUE, Term, all_of, any_of, number, symbol
from .syntax import Node
from .typed import Instance, TypedRule

NOT_CHECKABLE = ir.NUMBERS["FLOAT_PERMISSIONS"] & ~ir.FLAGS["no_nan"] & ~ir.FLAGS["no_infinity"]


class Claim:
    """Where the pattern's flags tell the truth and the guards hold, the result is the pattern's value, and the
    result's flags tell the truth too. `fixed` gives some of the constants a value."""

    def __init__(self, typed: TypedRule, instance: Instance, mode: Mode, fixed: dict[str, int]) -> None:
        self.typed, self.instance, self.mode, self.fixed = typed, instance, mode, fixed
        self.values: dict[Node, Value] = {}
        self.shown: dict[str, Term] = {}
        self.assumed: list[Term] = []
        self.owed: list[Term] = []
        self.needed: dict[Node, Term] = {}
        self.assume_promises(typed.root, TRUE)
        self.guards = [is_true(self.number(guard)) for guard in typed.rule.guards]
        before, after = self.term(typed.root), self.term(typed.rule.result)
        for node in typed.built():
            self.owe_promises(node)
        self.owed.append(self.agree(before, after))
        self.shown |= {"pattern": before.bits, "result": after.bits}

    def whole(self) -> Term:
        return all_of(self.assumed + self.guards).implies(all_of(self.owed))

    def type_of(self, term: Node) -> Type:
        return self.instance[self.typed.group(term)]

    def unknown(self, name: str, sort: int) -> Term:
        return self.shown.setdefault(name, symbol(name, sort))

    # Terms

    def term(self, node: Node) -> Value:
        if self.typed.is_variable(node):
            node = self.typed.bound[node.text]
        if node not in self.values:
            self.values[node] = Value(self.bits_of(node), self.type_of(node))
        return self.values[node]

    def bits_of(self, node: Node) -> Term:
        width = self.type_of(node).bits
        if self.typed.is_variable(node):
            if node.text in self.fixed:
                self.shown[node.text] = number(self.fixed[node.text], width)
            return self.unknown(node.text, width)
        if node.kind == "float":
            return number(float_bits(node.text, width), width)
        if not self.typed.is_operation(node):
            return number(0, width) if node.text == "undefined" else self.number(node).resize(width)
        args = [self.term(arg) for arg in node.args]
        arms = [arg for arg in node.args[1:] if arg.text != "undefined"]
        if node.text == "select" and len(arms) == 1:
            return self.term(arms[0]).bits  # the IR lets a select choose the arm that is defined
        relation = self.number(node.relation).resize(4) if node.relation else number(0, 4)
        if extra := self.typed.set.operations.get(node.text):
            use = model.Use(self.type_of(node), [arg.type for arg in args], relation, self.mode)
            return extra.meaning(use, *(arg.bits for arg in args))
        return model.apply(node.text, self.type_of(node), args, relation, self.mode).bits

    def flags_of(self, matched: Node) -> Term:
        index = self.typed.matched.index(matched)
        return self.unknown(f"{matched.label or (f'{matched.text}{index}' if index else 'root')}.flags", 10)

    def has_floats(self, node: Node) -> bool:
        return any(self.type_of(part).kind == "float" for part in [node, *node.args])

    def assume_promises(self, node: Node, needed: Term) -> None:
        """A value that a select or a short circuit passes over may have broken its promises."""
        first = self.typed.bound[node.text] if self.typed.is_variable(node) else node
        self.needed[first] = self.needed.get(first, FALSE) | needed
        if not self.typed.is_operation(node):
            return
        args = [self.term(arg) for arg in node.args]
        if node.text in ir.MAY_WRAP or self.has_floats(node):
            kept = model.keeps_promises(node.text, self.flags_of(node), args, self.term(node))
            self.assumed.append(needed.implies(kept))
        needs = [needed] * len(args)
        if node.text == "select":
            needs[1:] = needed & args[0].bits.bit(0), needed & ~args[0].bits.bit(0)
        elif node.text in ("and", "or") and args[0].type.bits == 1:
            needs = [needed & other.bits.equals(int(node.text == "and")) for other in reversed(args)]
        for arg, need in zip(node.args, needs, strict=True):
            self.assume_promises(arg, need)

    def owe_promises(self, node: Node) -> None:
        if node.relation and node.text in ir.COMPARES:
            self.owed.append(self.number(node.relation).below(16 if node.text == "fcompare" else 8))
        if node.text not in ir.SHAPES or not node.flags:
            return
        flags = self.number(node.flags).resize(10)
        self.owed.append(
            model.keeps_promises(node.text, flags, [self.term(arg) for arg in node.args], self.term(node))
        )
        if node.text not in ir.MAY_WRAP:
            given = number(0, 10)
            for term in filter(self.typed.is_operation, self.typed.matched):
                given |= self.flags_of(term)
            self.owed.append((flags & ~given & NOT_CHECKABLE).equals(0))

    def agree(self, before: Value, after: Value) -> Term:
        root, a, b = self.typed.root, before.bits, after.bits
        args = [self.term(arg) for arg in root.args]
        use = model.Use(before.type, [arg.type for arg in args])
        ways = [a.equals(b)]
        if root.text in model.MEANINGS:
            ways.append(model.is_unspecified(root.text, use, [arg.bits for arg in args]))
        if before.type.kind == "float":
            ways.append(
                model.has_flag(self.flags_of(root), "no_signed_zero") & model.is_zero(a) & model.is_zero(b)
            )
            if root.text not in model.ON_BITS:
                is_quiet_enough = model.is_quiet(b) if root.text == "fcanonicalise" else TRUE
                ways.append(model.is_nan(a) & model.is_nan(b) & is_quiet_enough)
        return any_of(ways)

    # Numbers

    def known(self, name: str, term: Node, fact: str) -> Term:
        bits = self.term(term).bits
        signed = fact.startswith("s")
        value, bound = bits.resize(64, signed), self.unknown(f"{name}.{fact}", bits.width).resize(64, signed)
        if fact == "zeros":
            bound |= -1 << bits.width
        holds = {"zeros": (value & bound).equals(0), "ones": (value & bound).equals(bound)}.get(
            fact, bound.at_most(value, signed) if fact.endswith("min") else value.at_most(bound, signed)
        )
        self.assumed.append(self.needed.get(term, FALSE).implies(holds))
        return bound

    def attribute(self, name: str, attribute: str) -> Term:
        if name not in self.typed.bound:
            raise self.typed.error(f"the pattern has no `{name}`")
        term = self.typed.bound[name]
        width = self.type_of(term).bits
        plain = {"width": width, "mask": (1 << width) - 1, "sign_bit": 1 << width - 1,
                 "flushes": self.mode.flushes(width)}  # fmt: skip
        if attribute in plain:
            return number(plain[attribute], 64)
        if attribute in KNOWN:
            return self.known(name, term, attribute)
        if attribute in ("signed", "unsigned") and term.is_constant_name:
            return self.term(term).bits.resize(64, attribute == "signed")
        if attribute == "flags" or attribute in ir.FLAGS:
            flags = self.flags_of(term)
            return flags.resize(64) if attribute == "flags" else truth(model.has_flag(flags, attribute))
        if attribute in ("is_constant", "lowered", *self.typed.set.tests):
            return truth(symbol(f"{name}.{attribute}", BOOL))
        raise self.typed.error(f"`{attribute}` means nothing here")

    def number(self, node: Node) -> Term:
        typed = self.typed
        if word := word_for(node):
            return word.meaning(*map(self.number, node.args))
        if node.kind == "number":
            return number(int(node.text, 0), 64)
        if node.text in typed.relations:
            return self.unknown(node.text, 4 if typed.relations[node.text].text == "fcompare" else 3).resize(
                64
            )
        if node.kind == "attribute":
            return self.attribute(node.args[0].text, node.text)
        if (typed.is_operation(node) or typed.is_variable(node)) and typed.is_constant(node):
            return self.term(node).bits.resize(64)
        if node.kind == "call" and node.text in typed.set.tests:
            return truth(symbol(re.sub(r"\W", " ", str([part.text for part in node.walk()])), BOOL))
        if node.kind == "name" and not typed.is_variable(node):
            return (
                number(ir.NUMBERS[node.text], 64)
                if node.text in ir.NUMBERS
                else self.attribute("root", node.text)
            )
        raise typed.error(f"`{node.text}` is not a number that is known when the rule fires")
