#!/usr/bin/env python3
"""Shows what --robust costs: the instructions that each kernel in bench/kernels executes with it and without."""

import argparse
import random
import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import toolchain
from run import check, make_ir, print_row
from toolchain import Failure, execute
from workloads import WORKLOADS, Workload

MODES = ["--robust=private", "--robust"]


def executed(source: Path, workload: Workload, *options: str) -> int:
    code_object = source.with_suffix(".hsaco")
    execute([*toolchain.seawall_command(source, code_object), *options])
    results = toolchain.run(code_object, workload.launch())
    check(workload, results.buffers[0].values())
    return results.instructions


def percent(ratio: float) -> str:
    return f"{100 * (ratio - 1):+.1f}%"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="just the kernels whose name matches")
    options = parser.parse_args()
    names = [name for name in WORKLOADS if re.search(options.only, name)]
    if not names:
        parser.error(f"no kernel matches; they are {', '.join(WORKLOADS)}")

    print("\nThe cost of robustness, in executed instructions.\n")
    print_row("kernel", ["without", *MODES])
    print_row("-" * 18, ["-" * 14 + ":"] * (1 + len(MODES)))
    ratios: dict[str, dict[str, float]] = {mode: {} for mode in MODES}
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            try:
                source, workload = make_ir(name, Path(folder)), WORKLOADS[name](random.Random(name))
                plain = executed(source, workload)
                for mode in MODES:
                    ratios[mode][name] = executed(source, workload, mode) / plain
            except Failure as failure:
                print(f"{name}: {failure}")
                return 1
            print_row(name, [str(plain), *(percent(ratios[mode][name]) for mode in MODES)])
    print_row("geometric mean", ["", *(percent(geometric_mean(ratios[mode].values())) for mode in MODES)])
    print()
    for mode, by_name in ratios.items():
        ratio, worst = max((ratio, name) for name, ratio in by_name.items())
        print(f"The worst kernel for {mode} is {worst}, at {percent(ratio)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
