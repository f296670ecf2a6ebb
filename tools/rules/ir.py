"""The IR's types, operations and named numbers, read from src/ir/ops.h."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADER = (ROOT / "src/ir/ops.h").read_text()


@dataclass(frozen=True)
class Type:
    name: str
    bits: int
    kind: str  # integer, float or pointer

    @property
    def enumerator(self) -> str:
        return f"SW_TYPE_{self.name.upper()}{'_POINTER' if self.kind == 'pointer' else ''}"


def integer(bits: int) -> Type:
    """Any width will do for the model, though the IR has only five."""
    return Type(f"i{bits}", bits, "integer")


TYPES = {
    text: Type(text, int(bits), {"I": "integer", "F": "float"}.get(name[0], "pointer"))
    for name, text, bits in re.findall(r'X\((\w+), +"(\w+)", +([1-9]\d*)\)', HEADER)
}
KINDS = {kind: [t for t in TYPES.values() if t.kind == kind] for kind in ("integer", "float", "pointer")}
LETTERS = {"i": KINDS["integer"], "f": KINDS["float"], "p": KINDS["pointer"], "t": list(TYPES.values())}
LETTERS |= {letter.upper(): types for letter, types in LETTERS.items()}
LETTERS |= {
    letter: [TYPES[name]]
    for letter, name in zip("bwlhsd", ("i1", "i32", "i64", "f16", "f32", "f64"), strict=True)
}


def read_numbers() -> dict[str, int]:
    """The flags, relations and float classes, without their `SW_`."""
    numbers: dict[str, int] = {}
    for body in re.findall(r"enum sw_(?:flag|relation|float_class) {(.*?)}", HEADER, re.DOTALL):
        for name, text in re.findall(r"SW_(\w+) = ([^,/\n]+)", body):
            if "SW_" in text:
                numbers[name] = sum(numbers[part] for part in re.findall(r"SW_(\w+)", text))
            else:
                value, _, shift = text.partition("<<")
                numbers[name] = int(value, 0) << int(shift or "0")
    return numbers


NUMBERS = read_numbers()
NO_WRAP = NUMBERS["NO_UNSIGNED_WRAP"] | NUMBERS["NO_SIGNED_WRAP"]
FLAGS = {name.lower(): bit for name, bit in NUMBERS.items() if name.startswith(("NO_", "MAY_"))}
COMPARES = ("ucompare", "scompare", "fcompare")
MAY_WRAP = ("add", "sub", "mul", "shl")
RESIZES = ("truncate", "zero_extend", "sign_extend")
ON_BOOLEANS = ("and", "or", "xor", "select", "ucompare", "scompare", "bitcast", *RESIZES)

PURE = re.findall(r'X\(\w+, +"(\w+)", +"(\w:\w+)", +(SW_PURE[^)]*)\)', HEADER)
SHAPES: dict[str, str] = {name: shape for name, shape, _ in PURE if len(shape) <= len("t:ttt")}
COMMUTING = {name for name, _, traits in PURE if "SW_COMMUTES" in traits}


def fits(op: str, result: Type, args: Sequence[Type]) -> bool:
    """What the verifier demands of an operation's types beyond its shape."""
    to, first = result.bits, args[0].bits
    match op:
        case "truncate":
            return to < first
        case "zero_extend" | "sign_extend":
            return to > first
        case "join":
            return to == 2 * first
        case "high_half":
            return 2 * to == first
        case "bitcast":
            return to == first
        case "fconvert":
            return to != first
        case "pointer_add":
            return to == args[1].bits
        case "ucompare":
            return args[0].kind != "float"
        case "fclass" | "fcompare" | "amd_div_scaled":
            return True
    return op in ON_BOOLEANS or 1 not in (to, first)
