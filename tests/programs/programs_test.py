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
    LLVM,
    OPTIMISED,
    REFERENCE,
    ROOT,
    SEAWALL,
    TARGET,
    UNOPTIMISED,
    Failure,
    Program,
    describe_difference,
    execute,
    unpack,
)

WAYS = {way.name: way for way in (REFERENCE, UNOPTIMISED, OPTIMISED, LLVM)}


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
    results = program.run(way, folder, program.words("options") if TARGET in way.options else [])
    after = {item.name: unpack(item.kind, results[item.name]) for item in program.arguments if item.is_buffer}
    for name, wanted in expected_values(program).items():
        if difference := describe_difference(name, after[name], wanted):
            raise Failure(difference)
    for text in program.all("check"):
        if not eval(text, program.names | {"after": SimpleNamespace(**after)}):
            raise Failure(f"it is not true that {text}")


def kernel_code(code_object):
    """The lines of LLVM's disassembly, with their bytes. Where a table lies is the linker's choice, so the
    distances to tables, which follow s_getpc_b64, are left out."""
    listing = execute("llvm-objdump-19", "-d", f"--mcpu={TARGET}", code_object)
    listing = re.sub(
        r"(s_getpc_b64.*\n)(\s*s_add_u32 \w+, \w+).*(\n\s*s_addc_u32 \w+, \w+).*", r"\1\2\3", listing
    )
    lines = [re.sub(r"// \w+:|<.*>", "", line).split() for line in listing.splitlines() if line[:1] == "\t"]
    return [" ".join(line) for line in lines]


def check_assembly(program, folder):
    command = [SEAWALL, "compile", program.path, *OPTIMISED.options, *program.words("options")]
    execute(*command, "-o", folder / "direct.hsaco")
    execute(*command, "-S", "-o", folder / "kernel.s")
    text = (folder / "kernel.s").read_text()
    for pattern in program.all("has"):
        if not re.search(pattern, text, re.M):
            raise Failure(f"the assembly lacks `{pattern}`")
    for pattern in program.all("lacks"):
        if found := re.search(f"^.*(?:{pattern}).*$", text, re.M):
            raise Failure(f"the assembly has `{found[0].strip()}`")

    machine = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={TARGET}"]
    execute("llvm-mc-19", *machine, "-filetype=obj", folder / "kernel.s", "-o", folder / "assembled.o")
    direct, assembled = kernel_code(folder / "direct.hsaco"), kernel_code(folder / "assembled.o")
    if not direct or len(direct) != len(assembled):
        raise Failure(f"llvm-mc makes {len(assembled)} instructions, and the object has {len(direct)}")
    if difference := describe_difference("instruction", direct, assembled):
        raise Failure(difference)


def failures_of(path, steps, keep):
    failures = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = keep / path.stem if keep else Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        program = Program(path)
        for step in steps:
            if any(text.partition(",")[0] == step for text in program.all("skip")):
                continue
            try:
                if step == "assembly":
                    check_assembly(program, folder)
                else:
                    check_results(program, WAYS[step], folder)
            except Failure as failure:
                failures.append(f"{path.name}, {step}: {failure}")
    return failures


def main():
    steps = [*WAYS, "assembly"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: all")
    parser.add_argument("--way", action="append", choices=steps, help="default: all")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the commands and buffers here")
    options = parser.parse_args()
    files = options.files or sorted([*Path(__file__).parent.glob("*.ll"), *ROOT.glob("examples/*.ll")])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda path: failures_of(path, options.way or steps, options.keep), files))
    for failures in outcomes:
        for failure in failures:
            print(failure)
    failed = sum(map(bool, outcomes))
    print(f"{len(files) - failed} passed, {failed} failed")
    return 1 if failed or not files else 0


if __name__ == "__main__":
    sys.exit(main())
