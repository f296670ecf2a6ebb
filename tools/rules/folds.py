"""The folds: rules from IR to simpler IR, which the builder applies to each instruction that it makes."""

from collections.abc import Sequence

from .ir import RESIZES, Type
from .ruleset import Building, RuleSet

# What every target's selector takes (see src/passes/lower/lower.h).
AT_ANY_TYPE = {"add", "sub", "shl", "and", "or", "xor", "select", "bitcast", "pointer_add", "fneg", "fabs", "fadd",
               "fsub", "fmul", "fma", "fmin", "fmax", "fcompare", "fclass", "native_rsqrt",
               "native_reciprocal"}  # fmt: skip
AT_32_BITS = {"mul", "umul_high", "smul_high", "umul_wide", "smul_wide", "lshr", "ashr", "funnel_right", "umin",
              "umax", "smin", "smax", "abs", "ucompare", "scompare", "join"}  # fmt: skip


class Folds(RuleSet):
    sources = "src/ir/fold/*.rules"
    output = "src/ir/fold/generated/matcher.c"
    header = "ir/fold/folds.h"
    entry = "sw_match_folds"
    result_type = "sw_value"
    nothing = "0"
    is_something = "result"
    rematches = True

    def value(self, value: str) -> str:
        return value

    def constant(self, of_type: str, bits: str) -> str:
        return f"sw_fold_constant(match, {of_type}, {bits})"

    def build(self, operation: Building) -> str:
        args = ", ".join([*operation.args, "0", "0"][:3])
        op = f"SW_OP_{operation.op.upper()}"
        return (
            f"sw_fold_build(match, {op}, {operation.type}, {operation.relation}, {operation.flags}, {args})"
        )

    def suits_lowered(self, op: str, result: Type, args: Sequence[Type]) -> bool:
        to, first = result.bits, args[0].bits
        if op in RESIZES:
            return to == first or (to != 1 and (32 in (to, first) or {to, first} == {8, 16}))
        if op in ("and", "or", "xor", "select") and result.name == "i64":
            return False  # their halves have been taken apart, and fold better so
        if op in ("signed_to_float", "unsigned_to_float"):
            return first == 32 and to >= 32
        return op in AT_ANY_TYPE or (op in AT_32_BITS and first == 32) or (op == "high_half" and first == 64)
