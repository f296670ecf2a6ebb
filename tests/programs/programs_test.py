#!/usr/bin/env python3
"""Runs each .ll file here and in examples/ in every way, and checks what its comments promise.

LLVM's code for the same file must meet the same expectations, which checks the tests themselves.
"""

import argparse
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

from program import (
    MACHINES,
    ROOT,
    SEAWALL,
    Failure,
    Program,
    Way,
    describe_difference,
    execute,
    optimised_for,
    unpack,
)

STEPS = ["ref", "O0", "O2", "llvm", "assembly"]


def expected_values(program):
    """A buffer that no comment mentions must stay as it was."""
    buffers = {argument.name: argument for argument in program.arguments if argument.is_buffer}
    checked = " ".join(program.all("check"))
    wanted = {name: buffer.values for name, buffer in buffers.items() if f"after.{name}" not in checked}
    for text in program.all("expect"):
        name, expression = text.split("[i] = ", 1)
        wanted[name] = program.evaluate(buffers[name].kind, expression, len(buffers[name].values))
    return wanted


def check_results(program, way, folder):
    if not program.all("expect") + program.all("check"):
        raise Failure("it expects nothing")
    results = program.run(way, folder, program.words("options") if "--verify" in way.options else [])
    after = {item.name: unpack(item.kind, results[item.name]) for item in program.arguments if item.is_buffer}
    for name, wanted in expected_values(program).items():
        if difference := describe_difference(name, after[name], wanted):
            raise Failure(difference)
    for text in program.all("check"):
        if not eval(text, program.names | {"after": SimpleNamespace(**after)}):
            raise Failure(f"it is not true that {text}")


def kernel_code(code_object, machine):
    """The lines of LLVM's disassembly, with their bytes. Where a table lies is the linker's choice, so the
    distances to tables, which follow s_getpc_b64, are left out."""
    listing = execute("llvm-objdump-19", "-d", *machine.llvm_options, code_object)
    listing = re.sub(
        r"(s_getpc_b64.*\n)(\s*s_add_u32 \w+, \w+).*(\n\s*s_addc_u32 \w+, \w+).*", r"\1\2\3", listing
    )
    lines = [re.sub(r"// \w+:|<.*>", "", line).split() for line in listing.splitlines() if line[:1] == "\t"]
    return [" ".join(line) for line in lines]


def check_assembly(program, machine, is_first, folder):
    command = [SEAWALL, "compile", program.path, *optimised_for(machine).options, *program.words("options")]
    execute(*command, "-o", folder / "direct.hsaco")
    execute(*command, "-S", "-o", folder / "kernel.s")
    text = (folder / "kernel.s").read_text()
    for pattern in program.all("has") * is_first:
        if not re.search(pattern, text, re.M):
            raise Failure(f"the assembly lacks `{pattern}`")
    for pattern in program.all("lacks") * is_first:
        if found := re.search(f"^.*(?:{pattern}).*$", text, re.M):
            raise Failure(f"the assembly has `{found[0].strip()}`")

    assembler = ["llvm-mc-19", "-triple=amdgcn-amd-amdhsa", *machine.llvm_options, "-filetype=obj"]
    execute(*assembler, folder / "kernel.s", "-o", folder / "assembled.o")
    direct, assembled = (kernel_code(folder / name, machine) for name in ("direct.hsaco", "assembled.o"))
    if not direct or len(direct) != len(assembled):
        raise Failure(f"llvm-mc makes {len(assembled)} instructions, and the object has {len(direct)}")
    if difference := describe_difference("instruction", direct, assembled):
        raise Failure(difference)


def way_for(step, machine):
    if step == "ref":
        return Way(step, ["-t", "ref", "--subgroup-size", str(machine.lanes)])
    if step == "llvm":
        return Way(step, by_llvm=True, machine=machine)
    return Way(step, [*machine.options, f"-{step}", "--verify"])


def plan(program, number, options):
    """Every step on the program's first machine, and -O2 on the others, which take turns at the rest."""
    first, *others = (MACHINES[name] for name in program.words("machines") or MACHINES)
    pairs = [(step, first) for step in STEPS]
    for turn, machine in enumerate(others):
        has_turn = options.thorough or turn == number % len(others)
        pairs += [
            (step, machine)
            for step in (STEPS if options.thorough else ["O0", "O2", "assembly"] if has_turn else ["O2"])
        ]
    skipped = [text.partition(",")[0] for text in program.all("skip")]
    return [
        (step, machine, machine is first)
        for step, machine in pairs
        if step in (options.way or STEPS) and step not in skipped
    ]


def failures_of(number, path, options):
    failures = []
    with tempfile.TemporaryDirectory() as temporary:
        program = Program(path)
        for step, machine, is_first in plan(program, number, options):
            folder = options.keep / path.stem / machine.name if options.keep else Path(temporary)
            folder.mkdir(parents=True, exist_ok=True)
            try:
                if step == "assembly":
                    check_assembly(program, machine, is_first, folder)
                else:
                    check_results(program, way_for(step, machine), folder)
            except Failure as failure:
                failures.append(f"{path.name}, {step} for {machine.name}: {failure}")
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: all")
    parser.add_argument("--way", action="append", choices=STEPS, help="default: all")
    parser.add_argument("--thorough", action="store_true", help="every way on every machine")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the commands and buffers here")
    options = parser.parse_args()
    files = options.files or sorted([*Path(__file__).parent.glob("*.ll"), *ROOT.glob("examples/*.ll")])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda numbered: failures_of(*numbered, options), enumerate(files)))
    for failures in outcomes:
        for failure in failures:
            print(failure)
    failed = sum(map(bool, outcomes))
    print(f"{len(files) - failed} passed, {failed} failed")
    return 1 if failed or not files else 0


if __name__ == "__main__":
    sys.exit(main())
