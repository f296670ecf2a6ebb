#!/usr/bin/env python3
"""Compiles the kernels in bench/kernels with Seawall and with llc, checks both results, and compares the two.

Both get the same LLVM IR, which clang has optimised and linked with ROCm's device libraries.
It fails on a wrong result, and where Seawall's code misses one of the bars in docs/performance.md.
"""

import argparse
import os
import random
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import toolchain
from toolchain import ROOT, TARGET, Command, Failure, execute
from workloads import WORKLOADS, Workload

TARGETS = [TARGET, "gfx1100"]
EMPTY_KERNEL = 'target triple = "amdgcn-amd-amdhsa"\ndefine amdgpu_kernel void @k() {\n  ret void\n}\n'
CLOCK_STEP = 0.01  # milliseconds: a smaller difference between two processes means nothing


@dataclass
class Compiler:
    name: str
    command: Callable[[Path, Path, str], Command]
    build: Callable[[Path, Path, str], Path]
    repeats: int


COMPILERS = [
    Compiler("Seawall", toolchain.seawall_command, toolchain.build_with_seawall, 40),
    Compiler("llc", toolchain.llc_command, toolchain.build_with_llvm, 5),
]

# Each heading, and the format of its figures.
COLUMNS = {
    "compile ms": ".2f",
    "peak MB": ".1f",
    "executed": ".0f",
    "est. cycles": ".0f",
    "VGPRs": ".0f",
    "waves": ".0f",
    "scratch": ".0f",
}
Figures = dict[str, float]

# The bars, as ratios to llc's figures.
QUALITY_COLUMNS = ("executed", "est. cycles")
WORST_MEAN, WORST_KERNEL = 1.0, 1.15


def device_libraries() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    tools = Path(os.environ.get("SEAWALL_TOOLS", cache / "seawall"))
    folder = Path(os.environ.get("ROCM_DEVICE_LIBS", tools / "rocm-device-libs/lib/amdgcn/bitcode"))
    if not (folder / "ocml.bc").exists():
        sys.exit(
            f"error: ROCm's device libraries are not in {folder}: run `make bench`, or set ROCM_DEVICE_LIBS"
        )
    return folder


def make_ir(name: str, folder: Path, target: str = TARGET) -> Path:
    language = ["-x", "cl", "-cl-std=CL1.2", f"--rocm-device-lib-path={device_libraries()}"]
    machine = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", "-O2"]
    source, out = ROOT / f"bench/kernels/{name}.cl", folder / f"{name}.ll"
    execute(["clang-19", *language, *machine, "-S", "-emit-llvm", source, "-o", out])
    return out


def cpu_milliseconds(command: Command) -> float:
    words = [str(word) for word in command]
    _, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ), 0)
    if status:
        raise Failure(f"{words[0]} failed while it was timed")
    return 1e3 * float(usage.ru_utime + usage.ru_stime)


def compile_milliseconds(compiler: Compiler, source: Path, target: str, folder: Path) -> float:
    """The best time less the best for an empty kernel. The two alternate so that they see the same machine."""
    empty = folder / "empty.ll"
    empty.write_text(EMPTY_KERNEL)
    busy, idle = (compiler.command(path, folder / "timed", target) for path in (source, empty))
    pairs = [(cpu_milliseconds(busy), cpu_milliseconds(idle)) for _ in range(compiler.repeats)]
    return max(min(pair[0] for pair in pairs) - min(pair[1] for pair in pairs), CLOCK_STEP)


def peak_megabytes(command: Command, folder: Path) -> float:
    # A child's peak starts at its parent's size, so the parent must be smaller than Python.
    execute(["/usr/bin/time", "-f", "%M", "-o", folder / "peak", *command])
    return int((folder / "peak").read_text()) / 1024


def check(workload: Workload, found: list[float]) -> None:
    allowed = workload.tolerance * max(abs(value) for value in workload.expected)
    for index, (value, wanted) in enumerate(zip(found, workload.expected, strict=True)):
        if not abs(value - wanted) <= allowed:
            raise Failure(f"result {index} is {value}, not {wanted}")


def measure(compiler: Compiler, source: Path, target: str, workload: Workload, timed: bool) -> Figures:
    folder = source.parent
    try:
        code_object = compiler.build(source, folder, target)
        results = toolchain.run(code_object, workload.launch("--estimate"))
        check(workload, results.buffers[0].values())
    except Failure as failure:
        raise Failure(f"{compiler.name}: {failure}") from None
    used = toolchain.resources(code_object)
    figures: Figures = {"executed": results.instructions, "est. cycles": results.cycles, "VGPRs": used.vgprs}
    figures |= {"waves": results.occupancy, "scratch": used.scratch}
    if timed:
        figures["compile ms"] = compile_milliseconds(compiler, source, target, folder)
        figures["peak MB"] = peak_megabytes(compiler.command(source, folder / "timed", target), folder)
    return figures


def print_row(name: str, cells: list[str]) -> None:
    print(f"| {name:<18} | " + " | ".join(f"{cell:>15}" for cell in cells) + " |", flush=True)


def summarise(column: str, table: list[list[Figures]]) -> tuple[str, str]:
    """Both means, and Seawall's over llc's. Scratch is often zero, so it is added up instead."""
    ours, theirs = ([row[side][column] for row in table] for side in (0, 1))
    if column == "scratch":
        return f"{sum(ours):.0f} / {sum(theirs):.0f} in all", ""
    mean, other = geometric_mean(ours), geometric_mean(theirs)
    form = ".1f" if column in ("VGPRs", "waves") else COLUMNS[column]
    return f"{mean:{form}} / {other:{form}}", f"{mean / other:.3f}" + (
        f" (1/{other / mean:.0f})" * (other > 5 * mean)
    )


def ratios_in(column: str, table: dict[str, list[Figures]]) -> list[tuple[float, str]]:
    """The worst comes first."""
    return sorted(((ours[column] / llc[column], name) for name, (ours, llc) in table.items()), reverse=True)


def shortfalls(table: dict[str, list[Figures]]) -> Iterator[str]:
    """The means count only when they are of all the kernels."""
    for column in QUALITY_COLUMNS:
        ratios = ratios_in(column, table)
        if len(table) == len(WORKLOADS) and geometric_mean(ratio for ratio, _ in ratios) > WORST_MEAN:
            yield f"the geometric mean of {column} is above {WORST_MEAN} of llc's"
        yield from (
            f"{name}: {column} is {ratio:.2f} of llc's, above {WORST_KERNEL}"
            for ratio, name in ratios
            if ratio > WORST_KERNEL
        )
    for name, (ours, llc) in table.items():
        if ours["waves"] < llc["waves"] and ours["est. cycles"] >= llc["est. cycles"]:
            yield f"{name}: fewer waves than llc's, with no gain in estimated cycles"
        if ours["scratch"] and not llc["scratch"]:
            yield f"{name}: scratch memory where llc uses none"


def compare(target: str, workloads: dict[str, Workload], root: Path, timed: bool) -> bool:
    """Prints a target's table, and tells whether every result was right and every bar is met."""
    columns = list(COLUMNS)[0 if timed else 2 :]
    print(f"Seawall / llc 19 for {target}. Compile time is CPU time less start-up; cycles are estimates.\n")
    print_row("kernel", columns)
    print_row("-" * 18, ["-" * 14 + ":"] * len(columns))
    table, failures = {}, []
    for name, workload in workloads.items():
        folder = root / target / name
        folder.mkdir(parents=True, exist_ok=True)
        try:
            source = make_ir(name, folder, target)
            # llc goes first: if its code fails too, the fault is not the compiler's.
            theirs, ours = (measure(one, source, target, workload, timed) for one in COMPILERS[::-1])
        except Failure as failure:
            failures.append(f"{name}: {failure}")
            continue
        table[name] = [ours, theirs]
        print_row(name, [f"{ours[key]:{COLUMNS[key]}} / {theirs[key]:{COLUMNS[key]}}" for key in columns])
    if table:
        summaries = [summarise(column, list(table.values())) for column in columns]
        print_row("geometric mean", [means for means, _ in summaries])
        print_row("Seawall over llc", [ratio for _, ratio in summaries])
        print()
        for column in QUALITY_COLUMNS:
            worst = ratios_in(column, table)[:5]
            print(f"Worst in {column}: " + ", ".join(f"{name} {ratio:.2f}" for ratio, name in worst))
        failures += (f"falls short: {text}" for text in shortfalls(table))
    verdict = f"{len(table)} of {len(workloads)} kernels give the right results with both compilers"
    print(*failures, verdict, "", sep="\n")
    return not failures


def chosen_workloads(parser: argparse.ArgumentParser, pattern: str) -> dict[str, Workload]:
    chosen = {name: make(random.Random(name)) for name, make in WORKLOADS.items() if re.search(pattern, name)}
    if not chosen:
        parser.error(f"no kernel matches; they are {', '.join(WORKLOADS)}")
    return chosen


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="just the kernels whose name matches")
    parser.add_argument("-t", "--target", action="append", help=f"default: {' and '.join(TARGETS)}")
    parser.add_argument("--untimed", action="store_true", help="leave out compile time and memory")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the IR and code objects here")
    options = parser.parse_args()
    workloads = chosen_workloads(parser, options.only)
    with tempfile.TemporaryDirectory() as temporary:
        root = options.keep or Path(temporary)
        right = [
            compare(target, workloads, root, not options.untimed) for target in options.target or TARGETS
        ]
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
