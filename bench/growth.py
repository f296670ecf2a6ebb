#!/usr/bin/env python3
"""Times inputs that grow in one way each, at two sizes, and fails if compile time is far from linear."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from growth_inputs import WAYS, Way, kernel, module
from run import cpu_milliseconds, print_row
from toolchain import SEAWALL, Failure, execute

TARGETS = ["gfx900", "gfx1100", "tgllp"]
FACTOR = 8
MOST_GROWTH = 20  # the square of the factor is 64; caches and sorting cost something
REPEATS = 3


def write(way: Way, size: int, folder: Path) -> Path:
    text = folder / f"{way.name}-{size}.{'spvasm' if way.is_spirv else 'll'}"
    text.write_text(way.write(size))
    if not way.is_spirv:
        return text
    execute([SEAWALL, "as", "--target-env", "spv1.3", text, "-o", text.with_suffix(".spv")])
    return text.with_suffix(".spv")


def command(source: Path, target: str, *options: str) -> list[str]:
    return [SEAWALL, "compile", str(source), "-t", target, *options, "-o", str(source.with_suffix(".out"))]


def milliseconds(words: list[str]) -> float:
    times = [cpu_milliseconds(words)]
    while len(times) < REPEATS and sum(times) < 500:
        times.append(cpu_milliseconds(words))
    return min(times)


def slowest_pass(words: list[str]) -> str:
    printed = subprocess.run([*words, "--time-passes"], capture_output=True, text=True, check=True).stderr
    times = {name: float(time) for time, name in re.findall(r"([\d.]+) us +(\S+)", printed)}
    total = times.pop("total")
    name = max(times, key=lambda name: times[name])
    return f"{name} takes {times[name] / total:.0%}"


def measure(way: Way, start_up: dict[str, float], folder: Path) -> list[str]:
    """Prints the way's row, and gives its failures."""
    sources = [write(way, size, folder) for size in (way.size, FACTOR * way.size)]
    cells, failures = [f"{way.size} to {FACTOR * way.size}"], []
    for target, idle in start_up.items():
        if target == way.but_for:
            cells.append("")
            continue
        commands = [command(source, target, *way.options) for source in sources]
        try:
            small, large = (max(milliseconds(words) - idle, 0.1) for words in commands)
        except Failure:
            cells.append("fails")
            failures.append(f"{way.name} does not compile for {target}")
            continue
        cells.append(f"{large / small:.1f} ({large:.0f} ms)")
        if large / small > MOST_GROWTH:
            failures.append(
                f"{way.name} grows {large / small:.0f} times on {target}: {slowest_pass(commands[1])}"
            )
    print_row(way.name, cells)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="just the ways whose name matches")
    parser.add_argument("-t", "--target", action="append", help=f"in place of {', '.join(TARGETS)}")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the inputs there")
    options = parser.parse_args()
    ways = [way for way in WAYS if re.search(options.only, way.name)]
    if not ways:
        parser.error("no way matches")
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        empty = folder / "empty.ll"
        empty.write_text(module(kernel("")))
        start_up = {target: milliseconds(command(empty, target)) for target in options.target or TARGETS}
        print(f"The CPU time for {FACTOR} times the input, over that for the smaller. Linear is {FACTOR}.\n")
        print_row("what grows", ["size", *start_up])
        print_row("-" * 18, ["-" * 14 + ":"] * (1 + len(start_up)))
        failures = [failure for way in ways for failure in measure(way, start_up, folder)]
    print("", *failures, f"{len(failures)} grow more than {MOST_GROWTH} times or fail", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
