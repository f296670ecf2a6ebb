#!/usr/bin/env python3
"""Runs random kernels on the interpreter, as Seawall's code and as LLVM's, and requires the same results.

A kernel that fails is kept, with its buffers and the command for each way of running it.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from generator import FEATURES, Kernel
from program import (
    BUILD,
    LLVM,
    LLVM_AFTER_OPT,
    MACHINES,
    OPTIMISED,
    REFERENCE,
    UNOPTIMISED,
    CommandFailure,
    Program,
    Way,
    optimised_for,
    unpack,
)
from shapes import reduce

FEW_REGISTERS = ["--max-vgprs", "24", "--max-sgprs", "32"]
CRAMPED = Way("cramped", [*OPTIMISED.options, *FEW_REGISTERS])
USUAL = [REFERENCE, LLVM, UNOPTIMISED, OPTIMISED, CRAMPED]
LATER_AMD = [optimised_for(machine) for machine in list(MACHINES.values())[1:]]
LATER_AMD += [Way(f"{way.name}-cramped", [*way.options, *FEW_REGISTERS]) for way in LATER_AMD]
WAYS = {way.name: way for way in USUAL + LATER_AMD}


def ways_for(seed, is_thorough):
    """Seeds take turns at the later AMD machines, three ways each."""
    turns = [LATER_AMD[(3 * seed + turn) % len(LATER_AMD)] for turn in range(3)]
    return list(WAYS) if is_thorough else [way.name for way in USUAL + turns]


def first_difference(kernel, found, wanted):
    for name in wanted:
        pairs = zip(unpack("u32", found[name]), unpack("u32", wanted[name]), strict=True)
        for index, (one, other) in enumerate(pairs):
            if one != other:
                place = f" ({kernel.describe_word(index)})" if name == "output" else ""
                return f"{name}[{index}] is {one:#x}, not {other:#x}{place}"
    return None


def second_opinion(program, folder):
    """llc 19 miscompiles a few irreducible loops, but seldom both as they are and as opt leaves them."""
    try:
        return program.run(LLVM_AFTER_OPT, folder)
    except CommandFailure:
        return None


def faults_of(kernel, ways, folder):
    """By way, the kind of fault and its description. The first way that gives results judges the others."""
    (folder / "kernel.ll").write_text(kernel.text())
    program = Program(folder / "kernel.ll")
    faults = {}
    judge = wanted = None
    for way in ways:
        try:
            found = program.run(WAYS[way], folder)
        except CommandFailure as failure:
            if failure.status == 77 and "--max-vgprs" in WAYS[way].options and " spills " in failure.message:
                continue  # calls can need more registers than the limit leaves
            headline = re.sub(r"\S*[\d%]\S*", "", failure.message.partition("\n")[0].rpartition("error:")[2])
            faults[way] = (
                f"{failure.status} {headline[:40]}",
                f"exit {failure.status}: {failure.message[:600]}",
            )
            continue
        if not judge:
            judge, wanted = way, found
        elif found != wanted:
            faults[way] = ("differs", f"differs from {judge}: {first_difference(kernel, found, wanted)}")
    if LLVM.name in faults and wanted and second_opinion(program, folder) == wanted:
        del faults[LLVM.name]
    return faults


def make_smaller(kernel, ways, faults, folder):
    way, (kind, _) = next(iter(faults.items()))
    needed = [ways[0], way] if kind == "differs" else [way]

    def still_fails():
        try:
            kernel.text()
        except KeyError:
            return False
        return faults_of(kernel, needed, folder).get(way, [None])[0] == kind

    changed = True
    while changed:
        changed = sum(reduce(body, still_fails) for body in kernel.bodies())


def try_seed(options, seed):
    kernel = Kernel(seed, options.size, options.without)
    ways = options.way or ways_for(seed, options.thorough)
    with tempfile.TemporaryDirectory() as temporary:
        faults = faults_of(kernel, ways, Path(temporary))
        if not faults:
            return None
        if options.reduce:
            make_smaller(kernel, ways, faults, Path(temporary))
    folder = options.keep / str(seed)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    faults = faults_of(kernel, ways, folder) or faults
    lines = [f"  {way}: {text}" for way, (_, text) in faults.items()]
    return "\n".join([f"seed {seed}: {folder / 'kernel.ll'}", *lines])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=40, help="how many seeds")
    parser.add_argument("--size", type=int, default=40, help="about the most statements in a kernel")
    parser.add_argument(
        "--without", nargs="+", default=[], choices=FEATURES, metavar="FEATURE", help="%(choices)s"
    )
    parser.add_argument("--way", action="append", choices=WAYS, help="the first judges the rest")
    parser.add_argument("--thorough", action="store_true", help="every way for every seed")
    parser.add_argument(
        "--reduce", action="store_true", help="make each failing kernel as small as it can be"
    )
    parser.add_argument("--keep", type=Path, default=BUILD / "failures", metavar="FOLDER")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    failed = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for report in pool.map(partial(try_seed, options), range(options.seed, options.seed + options.count)):
            if report:
                print(report, flush=True)
                failed += 1
    print(f"{options.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
