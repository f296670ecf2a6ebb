"""Checks that folding ends.

A fold builds its result from the bottom up, and each instruction of that is folded in turn. So it is enough that
no rule makes an expression heavier or copies a part of it, and that a result of equal weight has a root that
ranks lower: a lighter operation, or the same one with a constant where it had none, or a smaller constant.
"""

from collections import Counter

from . import ir
from .claims import Claim
from .smt import TRUE, Term
from .syntax import Node
from .typed import Instance, TypedRule

# Roughly the cost at 32 bits. The small differences choose a direction between forms that cost the same.
WEIGHTS = {
    "add": 100, "sub": 101, "or": 103, "xor": 104, "and": 102, "shl": 105, "lshr": 106, "ashr": 107,
    "funnel_right": 110, "select": 115, "ucompare": 100, "scompare": 101, "mul": 400, "umul_high": 400,
    "smul_high": 401, "umul_wide": 800, "smul_wide": 801, "udiv": 3000, "urem": 3000, "sdiv": 3100, "srem": 3100,
    "truncate": 100, "zero_extend": 101, "sign_extend": 102, "high_half": 130, "join": 180, "bitcast": 5,
    "space_cast": 200, "fneg": 20, "fabs": 21, "fadd": 120, "fsub": 121, "fmul": 122, "fma": 130,
    "fcompare": 130, "fclass": 125, "fdiv": 1000, "fsqrt": 1000, "signed_to_float": 121, "squeeze": 50,
}  # fmt: skip


def weight_of(op: str, result: ir.Type, args: tuple[ir.Type, ...]) -> int:
    weight, widths = WEIGHTS.get(op, 120), {result.bits, args[0].bits}
    if op in ir.RESIZES and result == args[0]:
        return 0
    if op in (*ir.RESIZES, "high_half", "join") and widths == {32, 64}:
        return {"truncate": 10, "high_half": 11, "zero_extend": 12, "sign_extend": 100, "join": 25}[op]
    if op in ir.RESIZES:
        return 200 if op == "sign_extend" and 64 in widths else weight + 8 * (64 in widths)
    if widths == {1} and op in ("and", "or", "xor", "select"):
        return weight - (50 if op == "select" else 80)
    return 2 * weight if args[-1 if op == "select" else 0].bits == 64 else weight


def weigh(typed: TypedRule, node: Node, instance: Instance, leaves: Counter[str]) -> int:
    if typed.is_variable(node) and typed.bound[node.text].kind == "call":
        node = typed.bound[node.text]
    if node not in typed.matched and typed.is_constant(node):
        return 0
    if not typed.is_operation(node):
        leaves[node.text] += typed.is_variable(node) and not node.is_constant_name
        return 0
    return weight_of(*typed.signature(node, instance)) + sum(
        weigh(typed, arg, instance, leaves) for arg in node.args
    )


def may_be_constant(typed: TypedRule, term: Node) -> bool:
    denial = ["!", "is_constant", term.text]
    denied = any([part.text for part in guard.walk()] == denial for guard in typed.rule.guards)
    return not typed.is_operation(term) and not denied


def makes_progress(claim: Claim) -> Term:
    """What remains for Z3 to prove. It raises an error if the weights alone show no progress."""
    typed, instance = claim.typed, claim.instance
    root, result = typed.root, typed.rule.result
    had: Counter[str] = Counter()
    has: Counter[str] = Counter()
    before, after = weigh(typed, root, instance, had), weigh(typed, result, instance, has)
    if copied := list(has - had):
        raise typed.error(
            f"the result has more copies of `{copied[0]}` than the pattern, so folding might not end"
        )
    if after < before:
        return TRUE
    if after == before and typed.is_operation(result):
        old, new = typed.signature(root, instance), typed.signature(result, instance)
        if weight_of(*new) < weight_of(*old):
            return TRUE
        if new == old and typed.is_constant(result.args[-1]):
            last = root.args[-1]
            if last.is_constant_name or typed.is_fixed_constant(last):
                return claim.term(result.args[-1]).bits.below(claim.term(last).bits)
            if not any(may_be_constant(typed, arg) for arg in root.args):
                return TRUE
    types = ", ".join(t.name for t in instance)
    raise typed.error(
        f"at {types} the result weighs {after} and the pattern {before}, so folding might not end"
    )
