#!/usr/bin/env python3
"""Compiles Vulkan shaders with Seawall and with Mesa's RADV, and checks Seawall's code against lavapipe.

A shader's opening comments say how to run it:

    // global: 64,64
    // buffers: f32[4096] u32[256]<100     seeded numbers: floats in -1 to 1, integers below any bound
    // push: u32=64 f32=0.5

With --folder it compares the .spv files there instead, which are compiled but not run.
"""

import argparse
import os
import random
import re
import signal
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from run import print_row
from toolchain import ROOT, SEAWALL, Buffer, Command, Failure, execute

COLUMNS = {"compile ms": ".2f", "instructions": ".0f", "VGPRs": ".0f", "scratch": ".0f"}
ROUNDS = 20
FOLDER_ROUNDS = 3
MOST_SECONDS = 2  # for a folder's module on trial, in which RADV compiles it twice

# RADV's settings for each target. It would choose waves of 64 on gfx1100, where Seawall's have 32.
FAMILIES = {
    "gfx900": ["RADV_FORCE_FAMILY=vega10"],
    "gfx1100": ["RADV_FORCE_FAMILY=gfx1100", "RADV_PERFTEST=cswave32"],
}
TOLERANCE = 1e-3  # as a share of a buffer's largest value


def directive(shader: Path, name: str) -> list[str]:
    found = re.search(rf"^// {name}: (.*)", shader.read_text(), re.MULTILINE)
    return found[1].split() if found else []


def make_buffer(spec: str, chance: random.Random) -> Buffer:
    kind, count, bound = re.findall(r"(\w+)\[(\d+)\]<?(\d*)", spec)[0]
    if kind.startswith("f"):
        return Buffer.of(kind, [chance.uniform(-1, 1) for _ in range(int(count))])
    return Buffer.of(kind, [chance.randrange(int(bound or 1 << 32)) for _ in range(int(count))])


def push_constants(shader: Path) -> list[str]:
    pairs = [spec.split("=") for spec in directive(shader, "push")]
    data = b"".join(
        Buffer.of(kind, [float(text) if kind == "f32" else int(text)]).data for kind, text in pairs
    )
    return ["--arg", f"bytes:{data.hex()}"] if data else []


def run(shader: Path, module: Path, where: list[str]) -> list[Buffer]:
    chance = random.Random(shader.stem)
    buffers = [make_buffer(spec, chance) for spec in directive(shader, "buffers")]
    paths = [module.with_suffix(f".{index}") for index in range(len(buffers))]
    command: list[object] = [SEAWALL, "run", module, *where, "--global", *directive(shader, "global")]
    for index, (buffer, path) in enumerate(zip(buffers, paths, strict=True)):
        path.write_bytes(buffer.data)
        command += ["--arg", f"@{path}", "--save", f"{index}={path}"]
    execute([*command, *push_constants(shader)])
    return [Buffer(buffer.kind, path.read_bytes()) for buffer, path in zip(buffers, paths, strict=True)]


def check(shader: Path, module: Path, targets: list[str]) -> None:
    expected = run(shader, module, ["--device", "vulkan:llvmpipe"])
    for target in targets:
        for index, (ours, theirs) in enumerate(
            zip(run(shader, module, ["-t", target]), expected, strict=True)
        ):
            allowed = TOLERANCE * max(abs(value) for value in theirs.values()) if ours.kind == "f32" else 0
            for at, (value, wanted) in enumerate(zip(ours.values(), theirs.values(), strict=True)):
                if not abs(value - wanted) <= allowed:
                    raise Failure(
                        f"{target}: element {at} of buffer {index} is {value}, but lavapipe gives {wanted}"
                    )


def measure(modules: list[Path], target: str, rounds: int, prefix: Command = ()) -> list[list[float]]:
    drivers = sorted(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"))
    if not drivers:
        raise SystemExit("error: RADV is not installed; Debian's package is mesa-vulkan-drivers")
    settings = [f"VK_ICD_FILENAMES={':'.join(map(str, drivers))}", *FAMILIES[target]]
    settings += ["RADV_DEBUG=nocache", "MESA_SHADER_CACHE_DISABLE=true"]
    lines = execute(
        [*prefix, "env", *settings, Path(SEAWALL).parent / "bench-radv", target, rounds, *modules]
    )
    return [[float(word) for word in line.split()] for line in lines.splitlines()]


def cells(row: list[float]) -> list[str]:
    return [f"{row[i]:{form}} / {row[i + len(COLUMNS)]:{form}}" for i, form in enumerate(COLUMNS.values())]


def print_table(target: str, shaders: list[Path], table: list[list[float]]) -> None:
    print(f"\nSeawall / RADV with ACO for {target}. Compile time is CPU time inside one process.\n")
    print_row("shader", list(COLUMNS))
    print_row("-" * 18, ["-" * 14 + ":"] * len(COLUMNS))
    for shader, row in zip(shaders, table, strict=True):
        print_row(shader.stem[:18], cells(row))
    columns = list(zip(*table, strict=True))
    means = [geometric_mean(column) if all(column) else 0 for column in columns]
    for name, row in (("geometric mean", means), ("total", [sum(column) for column in columns])):
        shown = len(COLUMNS) - (name != "total")
        time, *others = (row[i] / row[i + len(COLUMNS)] for i in range(len(COLUMNS) - 1))
        print_row(name, [*cells(row)[:shown], ""][: len(COLUMNS)])
        print_row(
            "Seawall over RADV", [f"{time:.3f} (1/{1 / time:.1f})", *(f"{ratio:.3f}" for ratio in others), ""]
        )


def compare_own(shaders: list[Path], targets: list[str]) -> list[str]:
    glslang = os.environ.get("SEAWALL_GLSLANG", "glslangValidator")
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        modules = [Path(folder) / f"{shader.stem}.spv" for shader in shaders]
        for shader, module in zip(shaders, modules, strict=True):
            try:
                execute([glslang, "-V", "--target-env", "vulkan1.1", shader, "-o", module])
                check(shader, module, targets)
            except Failure as failure:
                failures.append(f"{shader.stem}: {failure}")
        try:
            for target in targets:
                print_table(target, shaders, measure(modules, target, ROUNDS))
        except Failure as failure:
            raise SystemExit("\n".join([*failures, f"error: {failure}"])) from None
    print(f"\n{len(shaders) - len(failures)} of {len(shaders)} give lavapipe's results")
    return failures


def compare_folder(modules: list[Path], target: str) -> list[str]:
    """Each is first tried alone, since either compiler may refuse it. The limit spoils that trial's clock."""
    accepted, failures = [], []
    for module in modules:
        try:
            measure([module], target, 1, ["prlimit", f"--cpu={MOST_SECONDS}"])
            accepted.append(module)
        except Failure as failure:
            reason = f"it takes more than {MOST_SECONDS} s" if failure.status == -signal.SIGKILL else failure
            failures.append(f"{module.stem} is left out for {target}: {reason}")
    if accepted:
        print_table(target, accepted, measure(accepted, target, FOLDER_ROUNDS))
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="just the shaders whose name matches")
    parser.add_argument("-t", "--target", choices=list(FAMILIES), help="just this one")
    parser.add_argument("--folder", type=Path, help="of compute shaders as .spv files")
    options = parser.parse_args()
    found = options.folder.glob("*.spv") if options.folder else (ROOT / "bench/shaders").glob("*.comp")
    shaders = [path for path in sorted(found) if re.search(options.only, path.stem)]
    if not shaders:
        parser.error("no shader matches")
    targets = [options.target] if options.target else list(FAMILIES)
    if options.folder:
        failures = [failure for target in targets for failure in compare_folder(shaders, target)]
    else:
        failures = compare_own(shaders, targets)
    for failure in failures:
        print(failure)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
