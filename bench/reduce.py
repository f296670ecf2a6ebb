#!/usr/bin/env python3
"""Reduces five modules with `seawall reduce` and with spirv-reduce, and compares sizes and calls of the command."""

import re
import struct
import sys
import tempfile
from pathlib import Path

from spirv import peer_folder
from toolchain import ROOT, SEAWALL, execute

# The script in examples/hunt, a seed if it is fuzzed first, whether the command looks at what spirv-opt -O leaves,
# and what must be there.
CASES = [
    ("primes", None, False, ["OpUMod"]),
    ("sort", None, False, ["OpLoopMerge", "OpShiftLeftLogical", "OpFunctionCall"]),
    ("scan", None, True, ["OpAtomicIAdd", "OpControlBarrier"]),
    ("bounce", None, True, ["FClamp", "OpLoopMerge"]),
    ("machine", 3, False, ["OpSwitch", "OpPhi", "OpSDiv"]),
]


def make_module(name: str, seed: int | None, folder: Path) -> Path:
    script = (ROOT / f"examples/hunt/{name}.amber").read_text()
    source, module = folder / f"{name}.comp", folder / f"{name}.spv"
    source.write_text(re.findall(r"^#version.*?(?=^END)", script, re.M | re.S)[0])
    execute(["glslangValidator", "-V", source, "-o", module])
    if seed is None:
        return module
    execute([SEAWALL, "fuzz", module, f"--seed={seed}", "--length=40", "-o", folder / "fuzzed.spv"])
    return folder / "fuzzed.spv"


def write_command(optimises: bool, wanted: list[str], folder: Path) -> Path:
    """It adds a line to the file `calls` each time."""
    reader = f'"{peer_folder()}/spirv-opt" -O "$1" -o -' if optimises else 'cat "$1"'
    tests = " && ".join(f'echo "$text" | grep -qw {word}' for word in wanted)
    path = folder / "interesting"
    path.write_text(f'#!/bin/sh\necho >> "{folder}/calls"\ntext=$({reader} | "{SEAWALL}" dis)\n{tests}\n')
    path.chmod(0o755)
    return path


def count_instructions(module: Path) -> int:
    words = [word for (word,) in struct.iter_unpack("<I", module.read_bytes())]
    count, at = 0, 5
    while at < len(words):
        count, at = count + 1, at + (words[at] >> 16)
    return count


def reduce(program: list[object], module: Path, command: Path) -> tuple[int, int, int]:
    """The result's instructions and bytes, and the calls that it took."""
    calls, result = command.with_name("calls"), command.with_name("reduced.spv")
    calls.write_text("")
    execute([*program, module, f"--temp-file-prefix={command.parent}/step", "-o", result, "--", command])
    count = len(calls.read_text())
    execute([command, result])
    execute([peer_folder() / "spirv-val", result])
    return count_instructions(result), result.stat().st_size, count


def main() -> int:
    holds = True
    print("Seawall's figure, then spirv-reduce's\n")
    print(f"{'case':10}{'before':>8}{'instructions':>16}{'bytes':>16}{'calls':>16}")
    for name, seed, optimises, wanted in CASES:
        with tempfile.TemporaryDirectory() as temporary:
            module = make_module(name, seed, Path(temporary))
            command = write_command(optimises, wanted, Path(temporary))
            ours = reduce([SEAWALL, "reduce"], module, command)
            theirs = reduce([peer_folder() / "spirv-reduce"], module, command)
            pairs = list(zip(ours, theirs, strict=True))
            print(
                f"{name:10}{count_instructions(module):8}" + "".join(f"{a:10}{b:6}" for a, b in pairs),
                flush=True,
            )
            holds &= all(a <= b for a, b in pairs)
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
