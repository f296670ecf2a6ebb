"""The claim of a rule that may change rounding: that it is an identity of real numbers, and has leave."""

from fractions import Fraction

from . import ir, model
from .claims import Claim
from .smt import BOOL, TRUE, Term, all_of, any_of, symbol
from .syntax import Node

LEAVE = ("may_reassociate", "may_use_reciprocal", "may_approximate", "may_contract")
EXACT = ("fneg", "fabs")


def real(head: str, *args: Term) -> Term:
    return Term(head, args, "Real")


ZERO, ONE = real("0.0"), real("1.0")


class RealClaim:
    def __init__(self, claim: Claim) -> None:
        self.typed = claim.typed
        self.defined: list[Term] = [TRUE]
        self.roots: list[Term] = []
        before = self.value(self.typed.root)
        assumed, self.defined = self.defined, [TRUE]
        after = self.value(self.typed.rule.result)
        self.identity = all_of(assumed + self.roots).implies(all_of([*self.defined, before.equals(after)]))
        rounds = [
            term for term in self.typed.matched if self.typed.is_operation(term) and term.text not in EXACT
        ]
        permitted = [any_of(model.has_flag(claim.flags_of(term), flag) for flag in LEAVE) for term in rounds]
        self.has_leave = all_of(claim.guards).implies(all_of(permitted))

    def quotient(self, a: Term, b: Term) -> Term:
        self.defined.append(~b.equals(ZERO))
        return real("/", a, b)

    def root(self, a: Term) -> Term:
        root = symbol(f"root {len(self.roots)}", "Real")
        self.defined.append(Term(">=", (a, ZERO), BOOL))
        self.roots.append(self.defined[-1].implies(real("*", root, root).equals(a) & root.test(">=", ZERO)))
        return root

    def value(self, node: Node) -> Term:
        if self.typed.is_variable(node):
            first = self.typed.bound[node.text]
            return self.value(first) if first.kind == "call" else symbol(node.text, "Real")
        if node.kind == "float":
            exact = Fraction(node.text)
            return real("/", real("+" if exact > 0 else "-", real(f"{abs(exact.numerator)}.0")),
                        real(f"{exact.denominator}.0"))  # fmt: skip
        match node.text, [self.value(arg) for arg in node.args if node.text in ir.SHAPES]:
            case ("fadd" | "fsub" | "fmul" | "fneg") as op, args:
                return real({"fadd": "+", "fmul": "*"}.get(op, "-"), *args)
            case "fma", [a, b, c]:
                return real("+", real("*", a, b), c)
            case "fdiv", [a, b]:
                return self.quotient(a, b)
            case "native_reciprocal", [a]:
                return self.quotient(ONE, a)
            case "fsqrt" | "native_sqrt", [a]:
                return self.root(a)
            case "native_rsqrt", [a]:
                return self.quotient(ONE, self.root(a))
        raise self.typed.error(f"`{node.text}` has no meaning over the reals")
