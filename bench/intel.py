#!/usr/bin/env python3
"""Seawall beside ocloc and Beignet on 64-bit operations, and beside ocloc in compile time.

Each kernel loads its longs, does one operation and stores the result. Both compilers get the same SPIR-V, and
Seawall's code must give the interpreter's results. It fails if Seawall misses one of its aims.
"""

import json
import random
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from run import cpu_milliseconds
from toolchain import SEAWALL, Buffer, Command, Launch, execute, run

WIDTHS = (8, 16)
ITEMS = 256
REPEATS = 7
LEAST_SPEEDUP = 20

# What ocloc's divisions execute depends on the operands, so they are tried with these ranges of bit lengths.
LENGTHS = {"mixed": (2, 64), "long": (64, 64), "short": (30, 30)}
DIVISIONS = [
    ("signed divide", "long", "a / b"),
    ("unsigned divide", "ulong", "a / b"),
    ("unsigned remainder", "ulong", "a % b"),
]

# The type, the expression, and the instructions in Beignet 1.3.2's kernel for Ivy Bridge at each width. Its
# divisions are loops, whose length says nothing.
OPERATIONS: dict[str, tuple[str, str, tuple[int, int] | None]] = {
    "xor": ("long", "a ^ b", (24, 24)),
    "add": ("long", "a + b", (32, 34)),
    "subtract": ("long", "a - b", None),
    "multiply": ("long", "a * b", (39, 48)),
    "signed mul_hi": ("long", "mul_hi(a, b)", (84, 121)),
    "unsigned mul_hi": ("ulong", "mul_hi(a, b)", (54, 78)),
    "signed mad_sat": ("long", "mad_sat(a, b, c)", (131, 190)),
    "unsigned mad_sat": ("ulong", "mad_sat(a, b, c)", (74, 109)),
    "shift left": ("long", "a << b", (43, 45)),
    "signed shift right": ("long", "a >> b", None),
    "signed min": ("long", "min(a, b)", (37, 40)),
    "signed add_sat": ("long", "add_sat(a, b)", (89, 104)),
    "unsigned sub_sat": ("ulong", "sub_sat(a, b)", None),
    "signed hadd": ("long", "hadd(a, b)", None),
    "rotate": ("ulong", "rotate(a, b)", None),
    "clz": ("ulong", "clz(a)", None),
    **{f"{name}, {sizes}": (kind, text, None) for name, kind, text in DIVISIONS for sizes in LENGTHS},
    "long to float, xor": ("long", "as_int((float)a) ^ b", (76, 90)),
    "float to long, xor": ("long", "(long)as_float((int)c) ^ b", (39, 41)),
}


def kernel_text(number: int, kind: str, expression: str, width: int) -> str:
    buffers = ", ".join(f"global {kind} *{name}" for name in "oxyz")
    attribute = f"__attribute__((intel_reqd_sub_group_size({width}))) " if width else ""
    body = f"int i = get_global_id(0); {kind} a = x[i], b = y[i], c = z[i]; o[i] = {expression};"
    return f"{attribute}kernel void k{number}({buffers}) {{ {body} }}\n"


def all_kernels(width: int) -> str:
    return "".join(kernel_text(i, kind, text, width) for i, (kind, text, _) in enumerate(OPERATIONS.values()))


def mixed_kernel() -> str:
    steps = "".join(
        f"{{ {kind} a = x, b = y, c = z; x += {text}; }}\n" for kind, text, _ in OPERATIONS.values()
    )
    start = "int i = get_global_id(0); long x = p[3 * i], y = p[3 * i + 1], z = p[3 * i + 2];"
    return f"kernel void k(global long *p) {{ {start}\n{steps}p[3 * i] = x; }}\n"


def make_module(text: str, path: Path) -> Path:
    source, bitcode = path.with_suffix(".cl"), path.with_suffix(".bc")
    source.write_text(text)
    execute(
        ["clang-15", "-cl-std=CL1.2", "-target", "spir64", "-O2", "-emit-llvm", "-c", source, "-o", bitcode]
    )
    execute(["llvm-spirv-15", bitcode, "-o", path])
    return path


def ocloc_command(module: Path) -> Command:
    output = ["-output", "ocloc", "-output_no_suffix", "-out_dir", module.parent]
    return [
        "ocloc",
        "compile",
        "-q",
        "-spirv_input",
        "-file",
        module,
        "-device",
        "tgllp",
        "--format",
        "zebin",
        *output,
    ]


def seawall_command(module: Path, target: str = "tgllp") -> Command:
    return [SEAWALL, "compile", module, "-t", target, "-o", module.parent / target]


def launch(number: int, name: str) -> Launch:
    """The low half of the third operand is a float that fits."""
    chance = random.Random(1)
    lengths = LENGTHS.get(name.rpartition(", ")[2], LENGTHS["mixed"])
    longs = [[chance.getrandbits(chance.randint(*lengths)) | 2 for _ in range(ITEMS)] for _ in range(3)]
    longs[2] = [x & ~(0xFF << 23) | chance.randint(120, 188) << 23 for x in longs[2]]
    buffers = [Buffer.of("u64", values) for values in ([0] * ITEMS, *longs)]
    return Launch([ITEMS], [64], buffers, ["--kernel", f"k{number}"])


def measure_width(width: int, folder: Path) -> list[tuple[int, int, int]]:
    """For each operation: what Seawall's and ocloc's threads execute on tgllp, and Seawall's length on ivb."""
    module = make_module(all_kernels(width), folder / "operations.spv")
    execute(ocloc_command(module))
    for target in ("tgllp", "ivb"):
        execute(
            [*seawall_command(module, target), "--subgroup-size", width, "--stats", folder / "stats.json"]
        )
    lengths = {
        k["name"]: k["instructions"] for k in json.loads((folder / "stats.json").read_text())["kernels"]
    }
    rows = []
    for number, name in enumerate(OPERATIONS):
        plan = launch(number, name)
        ours, theirs, older = (run(folder / code, plan) for code in ("tgllp", "ocloc", "ivb"))
        wanted = run(module, replace(plan, options=[*plan.options, "-t", "ref"]))
        if ours.buffers != wanted.buffers or older.buffers != wanted.buffers:
            raise SystemExit(f"error: {name} gives wrong results at SIMD{width}")
        if theirs.buffers != wanted.buffers:
            print(f"note: ocloc's {name} differs from the interpreter at SIMD{width}", file=sys.stderr)
        threads = ITEMS // width
        rows.append((ours.instructions // threads, theirs.instructions // threads, lengths[f"k{number}"]))
    return rows


def compare_instructions(folder: Path) -> bool:
    columns = [measure_width(width, folder) for width in WIDTHS]
    print("| operation, SIMD8 / SIMD16 | tgllp executed | ocloc executed | ivb static | Beignet static |")
    print("|---|--:|--:|--:|--:|")
    holds = True
    for (name, (_, _, beignet)), narrow, wide in zip(OPERATIONS.items(), *columns, strict=True):
        ours, theirs, lengths = zip(narrow, wide, strict=True)
        is_met = all(a <= b for a, b in zip(ours + lengths, theirs + (beignet or lengths), strict=True))
        cells = (f"{pair[0]} / {pair[1]}" if pair else "" for pair in (ours, theirs, lengths, beignet))
        print(f"| {name}{'' if is_met else ' (MISSED)'} | {' | '.join(cells)} |")
        holds &= is_met
    return holds


def compare_times(folder: Path) -> bool:
    """The best CPU time less the best for an empty kernel. They alternate so that they see the same machine."""
    empty = make_module("kernel void k(void) {}\n", folder / "empty.spv")
    sources = {"the operations above": all_kernels(0), "one kernel with them all": mixed_kernel()}
    print("\n| ms of CPU, less start-up | Seawall | ocloc | times faster |\n|---|--:|--:|--:|")
    holds = True
    for name, text in sources.items():
        module = make_module(text, folder / "timed.spv")
        commands = [*map(seawall_command, (module, empty)), *map(ocloc_command, (module, empty))]
        best = [
            min(times)
            for times in zip(*([cpu_milliseconds(c) for c in commands] for _ in range(REPEATS)), strict=True)
        ]
        ours, theirs = best[0] - best[1], best[2] - best[3]
        print(f"| {name} | {ours:.2f} | {theirs:.1f} | {theirs / ours:.0f} |")
        holds &= theirs >= LEAST_SPEEDUP * ours
    return holds


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [compare(Path(folder)) for compare in (compare_instructions, compare_times)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
