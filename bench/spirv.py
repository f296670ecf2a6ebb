#!/usr/bin/env python3
"""Times `seawall as`, `dis`, `val` and `opt -O` beside SPIRV-Tools, and checks their results."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from run import CLOCK_STEP, cpu_milliseconds, print_row
from toolchain import SEAWALL, Failure, execute

ROUNDS = 15
TOOLS = ["as", "dis", "val", "opt"]

PROLOGUE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %total
OpExecutionMode %main LocalSize 64 1 1
OpName %main "main"
OpName %total "total"
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%pointer = OpTypePointer Workgroup %uint
%signature = OpTypeFunction %void
%seven = OpConstant %uint 7
%total = OpVariable %pointer Workgroup
%main = OpFunction %void None %signature
%entry = OpLabel
"""

STEP = """%old# = OpLoad %uint %total
%bits# = OpBitwiseAnd %uint %old# %seven
%all# = OpIEqual %bool %bits# %seven
OpSelectionMerge %after# None
OpBranchConditional %all# %then# %after#
%then# = OpLabel
%product# = OpIMul %uint %old# %seven
%new# = OpIAdd %uint %product# %bits#
OpStore %total %new#
OpBranch %after#
%after# = OpLabel
"""


def peer_folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    tools = Path(os.environ.get("SEAWALL_TOOLS", cache / "seawall"))
    return Path(os.environ.get("SPIRV_TOOLS", tools / "spirv-tools/bin"))


def make_module(steps: int, folder: Path) -> Path:
    body = "".join(STEP.replace("#", str(step)) for step in range(steps))
    text, module = folder / "made.spvasm", folder / f"{steps} ifs.spv"
    text.write_text(f"{PROLOGUE}{body}OpReturn\nOpFunctionEnd\n")
    execute([peer_folder() / "spirv-as", text, "-o", module])
    return module


def commands(tool: str, module: Path, scratch: Path) -> list[list[object]]:
    """Seawall's and the peer's, once they have been seen to agree, or for `opt` to give valid modules."""
    programs: list[list[object]] = [[SEAWALL, tool], [peer_folder() / f"spirv-{tool}"]]
    if tool == "val":
        return [[*program, module] for program in programs]
    if tool == "opt":
        for program in programs:
            execute([*program, "-O", module, "-o", scratch])
            execute([peer_folder() / "spirv-val", scratch])
        return [[*program, "-O", module, "-o", os.devnull] for program in programs]
    source, results = module, []
    if tool == "as":
        source = scratch.with_suffix(".spvasm")
        execute([peer_folder() / "spirv-dis", module, "-o", source])
    for program in programs:
        execute([*program, source, "-o", scratch])
        results.append(
            scratch.read_bytes()[12:] if tool == "as" else scratch.read_bytes()
        )  # from the bound on
    if results[0] != results[1]:
        raise Failure(f"the outputs of {tool} differ")
    return [[*program, source, "-o", os.devnull] for program in programs]


def measure(tool: str, module: Path, empty: Path) -> tuple[float, float]:
    """Seawall's least time and the peer's, less those for an empty module. All four alternate."""
    runs = commands(tool, module, empty.parent / "busy") + commands(tool, empty, empty.parent / "idle")
    rounds = [[cpu_milliseconds(command) for command in runs] for _ in range(ROUNDS)]
    ours, theirs, our_start, their_start = (min(times[run] for times in rounds) for run in range(len(runs)))
    return max(ours - our_start, CLOCK_STEP), max(theirs - their_start, CLOCK_STEP)


def cell(ours: float, theirs: float) -> str:
    return f"{ours:.2f} / {theirs:.1f} (1/{theirs / ours:.1f})"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=Path, help="valid .spv files; default: generated ones")
    parser.add_argument("--tool", action="append", choices=TOOLS, help="default: all four")
    options = parser.parse_args()
    tools = options.tool or TOOLS
    print("Seawall / SPIRV-Tools, in milliseconds of CPU time less start-up.\n")
    print_row("module", tools)
    print_row("-" * 18, ["-" * 14 + ":"] * len(tools))
    table = []
    with tempfile.TemporaryDirectory() as folder:
        empty = make_module(0, Path(folder))
        for module in options.modules or [make_module(steps, Path(folder)) for steps in (300, 3000)]:
            try:
                table.append([measure(tool, module, empty) for tool in tools])
            except Failure as failure:
                print(f"{module}: {failure}")
                return 1
            print_row(module.stem[:18], [cell(*times) for times in table[-1]])
    columns = zip(*table, strict=True)
    print_row(
        "in all",
        [cell(sum(ours for ours, _ in column), sum(theirs for _, theirs in column)) for column in columns],
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
