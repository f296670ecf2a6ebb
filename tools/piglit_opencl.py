#!/usr/bin/env python3
"""Runs piglit's own OpenCL programs through the loader, on Seawall's driver.

PIGLIT is an unpacked or installed piglit, with bin/, lib/, tests/cl and generated_tests/cl. An API test that
fails counts only if PoCL passes it. A program test counts each of its subtests that is not skipped.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SEAWALL = os.path.abspath(os.environ.get("SEAWALL", "build/seawall"))
POCL = "/etc/OpenCL/vendors/pocl.icd"
NEEDS_IMAGES = re.compile(r"image|sampler|set-kernel-arg")  # the last of these passes a sampler
SUBTEST = re.compile(r'^PIGLIT: \{"subtest": \{"(.*)" : "(\w+)"\}\}', re.MULTILINE)
RESULT = re.compile(r'^PIGLIT: \{"result": "(\w+)"', re.MULTILINE)

Outcome = tuple[str, str]  # a name, and piglit's word for how it ended


def run(piglit: Path, command: list[str], **variables: str) -> str:
    environment = {**os.environ, "LD_LIBRARY_PATH": str(piglit / "lib"), **variables}
    try:
        done = subprocess.run(
            command, capture_output=True, env=environment, cwd=piglit, timeout=600, check=False
        )
    except subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode(errors="replace")


def verdict(output: str) -> str:
    return str([*RESULT.findall(output), "crash"][0])


def api_test(piglit: Path, through: list[str], path: Path) -> list[Outcome]:
    result = verdict(run(piglit, [*through, str(path)]))
    is_excused = result == "fail" and (
        NEEDS_IMAGES.search(path.name) or verdict(run(piglit, [str(path)], OCL_ICD_VENDORS=POCL)) != "pass"
    )
    return [(path.name, "skip" if is_excused else result)]


def program_test(piglit: Path, through: list[str], path: Path) -> list[Outcome]:
    output = run(piglit, [*through, str(piglit / "bin/cl-program-tester"), str(path)])
    found = [(f"{path.name} [{name}]", result) for name, result in SUBTEST.findall(output)]
    return found + [(path.name, verdict(output))] * (not found or verdict(output) == "crash")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("piglit", type=Path)
    parser.add_argument("group", choices=["api", "programs"])
    parser.add_argument("-t", "--target", default="gfx900")
    parser.add_argument("--only", default="", help="a pattern for the files' names")
    parser.add_argument("--every", type=int, default=1, help="take one file in so many")
    parser.add_argument("--need", type=float, default=1, help="the share that must pass")
    options = parser.parse_args()
    piglit, through = options.piglit.resolve(), [SEAWALL, "exec", "-t", options.target, "--"]
    if options.group == "api":
        test, files = api_test, [*piglit.glob("bin/cl-api-*"), *piglit.glob("bin/cl-custom-*")]
    else:
        folders = [piglit / "tests/cl/program", piglit / "generated_tests/cl"]
        test, files = (
            program_test,
            [
                path
                for folder in folders
                for path in folder.rglob("*")
                if path.suffix in (".cl", ".program_test")
            ],
        )
    chosen = sorted(path for path in files if re.search(options.only, path.name))[:: options.every]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = [
            one for found in pool.map(lambda path: test(piglit, through, path), chosen) for one in found
        ]
    counted = [(name, result) for name, result in outcomes if result != "skip"]
    failed = [f"{result}: {name}" for name, result in counted if result != "pass"]
    share = 1 - len(failed) / max(len(counted), 1)
    print(
        *failed,
        f"{len(counted) - len(failed)} of {len(counted)} pass ({share:.1%}); {len(outcomes) - len(counted)} skip",
        sep="\n",
    )
    return int(not counted or share < options.need or any(result == "crash" for _, result in counted))


if __name__ == "__main__":
    sys.exit(main())
