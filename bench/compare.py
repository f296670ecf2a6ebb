#!/usr/bin/env python3
"""Runs Seawall's code and LLVM's for each kernel in a folder of .ll files, on seeded buffers, and compares them.

A file does not say how to launch its kernel, so a launch is found by trying LLVM's code:

  - The grid has two workgroups along each axis whose workgroup id the kernel reads.
  - A workgroup has the largest size allowed. Of the ways to share that among the axes whose work-item id is
    read, the one that writes the most elements is taken, since in the others work-items overwrite one another.
  - Buffers grow until nothing is accessed outside them.

Each kernel runs twice: on floats between -1 and 1, and on positive ones, where roots and logarithms are finite.
Integers are below 10 and must agree exactly. Floats may differ, as contraction and approximation permit, by
1e-5 (halves 2e-3, doubles 1e-13) of their own size plus the median size of that buffer's nonzero results. A kernel
that writes nothing finite does not count as agreeing.
"""

import argparse
import functools
import itertools
import math
import os
import random
import re
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import toolchain
from toolchain import UNSUPPORTED, Argument, Buffer, Failure, Launch, Results

KINDS = {"half": "f16", "float": "f32", "double": "f64", "bfloat": "u16"}
KINDS |= {name: name for name in ("i8", "i16", "i32", "i64")}
TOLERANCES = {"f16": 2e-3, "f32": 1e-5, "f64": 1e-13}
RANGES = [(-1.0, 1.0), (0.125, 1.0)]
PERIOD = 16381  # elements before a buffer's contents repeat: a prime, so that no stride hides a wrong address
REPEATS = [1, 16, 128, 1024]
PAGE = 4096


@dataclass
class Parameter:
    kind: str
    is_buffer: bool


@dataclass
class Kernel:
    name: str
    parameters: list[Parameter]
    text: str

    def reads(self, what: str) -> list[bool]:
        return [bool(re.search(rf"call .*@llvm\.amdgcn\.{what}\.id\.{axis}", self.text)) for axis in "xyz"]

    def workgroups(self) -> list[tuple[int, ...]]:
        required = r"!reqd_work_group_size (!\d+)\b.*^\1 = !{i32 (\d+), i32 (\d+), i32 (\d+)}"
        if sizes := re.search(required, self.text, re.M | re.S):
            return [tuple(map(int, sizes.groups()[1:]))]
        limit = re.search(r'"amdgpu-flat-work-group-size"="\d+,(\d+)"', self.text)
        size = int(limit[1]) if limit else 64
        divisors = [divisor for divisor in range(2, size + 1) if size % divisor == 0]
        shapes = itertools.product(*(divisors if read else [1] for read in self.reads("workitem")))
        return [shape for shape in shapes if math.prod(shape) == size] or [(1, 1, 1)]

    def launch(
        self, workgroup: tuple[int, ...], repeats: int, seed: int, span: tuple[float, float]
    ) -> Launch:
        arguments: list[Argument] = []
        for index, parameter in enumerate(self.parameters):
            if parameter.is_buffer:
                arguments.append(Buffer(parameter.kind, pattern(parameter.kind, seed, index, span) * repeats))
            else:
                arguments.append(f"{parameter.kind}:{0.75 if parameter.kind in TOLERANCES else 13}")
        grid = [size * (1 + read) for size, read in zip(workgroup, self.reads("workgroup"), strict=True)]
        return Launch(grid, workgroup, arguments, ["--kernel", self.name, "--threads", "1"])


@functools.cache
def pattern(kind: str, seed: int, index: int, span: tuple[float, float]) -> bytes:
    chance = random.Random(f"{seed} {index}")
    values = [chance.uniform(*span) if kind in TOLERANCES else chance.randrange(10) for _ in range(PERIOD)]
    return Buffer.of(kind, values).data


def read_parameter(declaration: str, text: str) -> Parameter:
    first, name = declaration.split()[0], re.escape(declaration.split()[-1])
    element = first.rstrip("*")
    if first == "ptr":  # An opaque pointer's elements are whatever is first indexed or accessed through it.
        use = re.search(
            rf"(?:getelementptr|load|store)[a-z ]* (?:<\d+ x )?({'|'.join(KINDS)})\b.*{name}\b", text
        )
        element = use[1] if use else "i32"
    if element not in KINDS or "addrspace(3)" in declaration:
        raise Failure(f"there is no way to make up the argument `{declaration}`", UNSUPPORTED)
    return Parameter(KINDS[element], first == "ptr" or "*" in declaration)


def read_kernels(text: str) -> Iterator[Kernel]:
    for name, rest in re.findall(
        r"^define [^@\n]*amdgpu_kernel [^@\n]*@([\w.]+)\(((?:[^()]|\([^()]*\))*)\)", text, re.M
    ):
        yield Kernel(
            name, [read_parameter(part.strip(), text) for part in rest.split(",") if part.strip()], text
        )


def differences(one: Buffer, other: Buffer) -> Iterator[tuple[int, float, float]]:
    """Each index at which they differ, with both elements."""
    size = int(one.kind[1:]) // 8
    for start in range(0, len(one.data), PAGE):
        pages = [buffer.data[start : start + PAGE] for buffer in (one, other)]
        if pages[0] != pages[1]:
            pairs = zip(*(Buffer(one.kind, page).values() for page in pages), strict=True)
            yield from ((index, a, b) for index, (a, b) in enumerate(pairs, start // size) if a != b)


def written(launch: Launch, results: Results) -> dict[int, list[float]]:
    return {
        index: [value for _, value, _ in differences(results.buffers[index], before)]
        for index, before in enumerate(launch.arguments)
        if isinstance(before, Buffer)
    }


def find_launch(kernel: Kernel, code_object: Path, seed: int) -> tuple[tuple[int, ...], int]:
    """The workgroup's shape, and how many times a buffer repeats its pattern."""
    candidates = []
    for workgroup in kernel.workgroups():
        for repeats in REPEATS:
            launch = kernel.launch(workgroup, repeats, seed, RANGES[1])
            try:
                results = toolchain.run(code_object, launch)
            except Failure as failure:
                last_failure = failure
                continue
            candidates.append((sum(map(len, written(launch, results).values())), -repeats, workgroup))
            break
    if not candidates:
        raise Failure(f"LLVM's code runs with no launch that was tried: {last_failure}", last_failure.status)
    _, repeats, workgroup = max(candidates)
    return workgroup, -repeats


def compare(launch: Launch, ours: Results, theirs: Results) -> int:
    """The number of finite results, if all agree."""
    count = 0
    for index, values in written(launch, theirs).items():
        sizes = [abs(value) for value in values if math.isfinite(value)]
        count += len(sizes)
        typical = statistics.median([size for size in sizes if size] or [0])  # a rectifier makes many zeros
        tolerance = TOLERANCES.get(theirs.buffers[index].kind, 0)
        for at, found, wanted in differences(ours.buffers[index], theirs.buffers[index]):
            close = math.isfinite(wanted) and abs(found - wanted) <= tolerance * (abs(wanted) + typical)
            if not close and not (math.isnan(found) and math.isnan(wanted)):
                place = f"element {at} of argument {index}, with workgroups of {launch.workgroup},"
                raise Failure(f"{place} is {found} but LLVM's is {wanted}")
    return count


def compare_file(source: Path, seed: int, folder: Path) -> str:
    text = source.read_text()
    kernels = list(read_kernels(text))
    if not kernels:
        raise Failure("it has no kernel", UNSUPPORTED)
    try:
        theirs = toolchain.build_with_llvm(source, folder, optimise=True)
    except Failure:
        raise Failure(f"LLVM cannot compile it for {toolchain.TARGET}", UNSUPPORTED) from None
    reports = []
    for kernel in kernels:
        workgroup, repeats = find_launch(kernel, theirs, seed)
        count = 0
        for span in RANGES:
            launch = kernel.launch(workgroup, repeats, seed, span)
            try:
                results = toolchain.run(toolchain.build_with_seawall(source, folder), launch)
            except Failure as failure:
                raise Failure(f"Seawall: {failure}") from None
            count += compare(launch, results, toolchain.run(theirs, launch))
        if not count:
            raise Failure(f"{kernel.name} wrote nothing finite, so there is nothing to compare")
        reports.append(f"{count} results with workgroups of {workgroup}")
    return "; ".join(reports)


def judge(source: Path, seed: int) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        try:
            return "passed", compare_file(source, seed, Path(folder))
        except Failure as failure:
            return "skipped" if failure.status == UNSUPPORTED else "failed", str(failure)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="just the files whose name matches")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="just every Nth file")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="also show the files that pass")
    options = parser.parse_args()
    files = [path for path in sorted(options.folder.rglob("*.ll")) if re.search(options.only, path.name)]
    files = files[:: options.every]
    if not files:
        parser.error(f"found no such .ll file in {options.folder}")
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for path, (verdict, text) in zip(
            files, pool.map(judge, files, itertools.repeat(options.seed)), strict=True
        ):
            counts[verdict] += 1
            if verdict != "passed" or options.verbose:
                print(f"{verdict}: {path.name}: {text}", flush=True)
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
