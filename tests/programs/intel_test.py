#!/usr/bin/env python3
"""Runs the programs here, and random ones, on the Intel targets. iga64 must assemble what `-S` prints into the
same instructions, and ocloc must accept the container.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import random_test
from program import BUILD, ROOT, SEAWALL, CommandFailure, Failure, Program, Way, execute
from programs_test import check_results

PLATFORMS = {"ivb": "7p5", "hsw": "7p5", "tgllp": "12p1"}
REFUSED = {
    "arguments": "f64",
    "atomics": "64-bit atomic",
    "division": "f64",
    "indirect_calls": "function pointer",
    "recursion": "recursion",
    "run_time_sizes": "allocates at run time",
}
MADE_FOR_WIDE_WAVES = {"subgroups"}
CRAMPED = ["--max-vgprs", "16", "--max-sgprs", "22", "--max-flags", "1"]
WAYS = [
    Way("tgllp", ["-t", "tgllp", "--verify"]),
    Way("ivb", ["-t", "ivb", "--verify", "--subgroup-size", "16", *CRAMPED]),
    Way("hsw", ["-t", "hsw", "--verify", "--subgroup-size", "8", "-O0"]),
    Way("tgllp-cramped", ["-t", "tgllp", "--verify", "--subgroup-size", "8", *CRAMPED]),
]


def disassemble(code, target):
    """iga64 fills some unused bits in its own way, so the texts are compared."""
    listing = execute("iga64", "-d", f"-p={PLATFORMS[target]}", code)
    lines = (re.sub(r"//.*", "", line).split() for line in listing.splitlines())
    return [line for line in lines if line and line[0] != "illegal" and not line[0].endswith(":")]


def check_tools(program, target, folder):
    command = [SEAWALL, "compile", program.path, "-t", target, *program.words("options")]
    execute(*command, "-o", folder / "zebin")
    execute(*command, "-S", "-o", folder / "kernel.asm")
    name = re.search(r'// kernel "(.*)"', (folder / "kernel.asm").read_text())[1]
    execute("llvm-objcopy-19", f"--dump-section=.text.{name}={folder}/direct", folder / "zebin", "/dev/null")
    execute("iga64", "-a", f"-p={PLATFORMS[target]}", folder / "kernel.asm", "-o", folder / "assembled")
    direct, assembled = (disassemble(folder / file, target) for file in ("direct", "assembled"))
    for ours, theirs in zip(direct, assembled[: len(direct)], strict=True):
        if ours != theirs:
            raise Failure(f"iga64 makes `{' '.join(theirs)}` of `{' '.join(ours)}`")
    if target == "tgllp" and "Binary is VALID" not in (
        verdict := execute("ocloc", "validate", "-file", folder / "zebin")
    ):
        raise Failure(verdict)


def check_program(number, path, folder):
    program = Program(path)
    if path.stem not in REFUSED:
        for way in WAYS * (path.stem not in MADE_FOR_WIDE_WAVES):
            check_results(program, way, folder)
        check_tools(program, list(PLATFORMS)[number % len(PLATFORMS)], folder)
        return
    try:
        execute(SEAWALL, "compile", path, "-t", "tgllp", "-o", folder / "zebin")
    except CommandFailure as failure:
        if failure.status == 77 and REFUSED[path.stem] in failure.message:
            return
    raise Failure(f"it is not refused for {REFUSED[path.stem]}")


def program_failures():
    paths = sorted([*Path(__file__).parent.glob("*.ll"), *ROOT.glob("examples/*.ll")])
    for number, path in enumerate(paths):
        if Program(path).words("machines"):
            continue
        with tempfile.TemporaryDirectory() as folder:
            try:
                check_program(number, path, Path(folder))
            except Failure as failure:
                yield f"{path.name}: {failure}"


def random_failures(options):
    """Gen7 has no f32 denormals, so it gets only the kernels without floats."""
    random_test.WAYS |= {way.name: way for way in WAYS}
    options.keep = BUILD / "failures"
    for seed in range(options.seed, options.seed + options.count):
        options.without = ["doubles"] + ["floats"] * (seed % 2)
        options.way = ["ref", *(way.name for way in WAYS if seed % 2 or "tgllp" in way.name)]
        if report := random_test.try_seed(options, seed):
            yield report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, help="only random kernels, from this seed on")
    parser.add_argument("--count", type=int, default=24, help="how many seeds")
    parser.add_argument("--size", type=int, default=40, help="about the most statements in a kernel")
    parser.add_argument(
        "--reduce", action="store_true", help="make each failing kernel as small as it can be"
    )
    options = parser.parse_args()
    failures = list(program_failures()) if options.seed is None else []
    options.seed = options.seed or 1
    failures += random_failures(options)
    print(*failures, f"{len(failures)} failed", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
