#!/usr/bin/env python3
"""Times the emulator beside Oclgrind on the kernels in bench/kernels, and on two threads beside one."""

import argparse
import math
import pickle
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from opencl_host import Job, Outcome
from run import check, chosen_workloads, print_row
from toolchain import ROOT, SEAWALL, TARGET, Buffer, Command, Failure, Launch, execute
from workloads import Workload

LONG_SECONDS = 0.1


def repeated(job: Job, copies: int) -> Job:
    """The same launch many times over, along the third axis. Each copy has a result of its own."""
    result, *inputs = job.launch.arguments
    assert isinstance(result, Buffer)
    grid, workgroup = ([*size, 1, 1][:3] for size in (job.launch.grid, job.launch.workgroup))
    depth = grid[2] // workgroup[2]
    source = job.source.replace("get_group_id(2)", f"(get_group_id(2) % {depth})")
    move = rf"\g<0> \1 += get_group_id(2) / {depth} * ({len(result.data)} / sizeof *\1);"
    source = re.sub(rf"\b{job.kernel}\(global [^,]*?(\w+),[^{{]*{{", move, source)
    grid[2] *= copies
    launch = Launch(grid, workgroup, [Buffer(result.kind, result.data * copies), *inputs])
    return Job(job.kernel, source, launch, repeats=5)


def run_under(driver: Command, jobs: list[Job], folder: Path) -> dict[str, Outcome]:
    (folder / "jobs").write_bytes(pickle.dumps(jobs))
    execute(
        [*driver, sys.executable, "-B", ROOT / "bench/opencl_host.py", folder / "jobs", folder / "outcomes"]
    )
    return dict(pickle.loads((folder / "outcomes").read_bytes()))


def mistake_in(outcome: Outcome, workload: Workload) -> str | None:
    size = len(Buffer.of(workload.kind, workload.expected).data)
    try:
        for copy in {outcome.result[at : at + size] for at in range(0, len(outcome.result), size)}:
            check(workload, Buffer(workload.kind, copy).values())
    except Failure as failure:
        return str(failure)
    return None


def print_table(headings: list[str], seconds: dict[str, tuple[float, float]]) -> None:
    print_row("kernel", [*headings, "times faster"])
    print_row("-" * 18, ["-" * 14 + ":"] * 3)
    means = [geometric_mean(column) for column in zip(*seconds.values(), strict=True)]
    for name, (slow, fast) in [*seconds.items(), ("geometric mean", means)] if seconds else []:
        print_row(name, [f"{1e3 * slow:.2f}", f"{1e3 * fast:.2f}", f"{slow / fast:.2f}"])


def compare(workloads: dict[str, Workload], target: str, folder: Path) -> None:
    def emulate(jobs: list[Job], threads: int) -> dict[str, Outcome]:
        driver = [SEAWALL, "exec", "-t", target, "--cache", folder / "cache", "--threads", threads, "--"]
        outcomes = run_under(driver, jobs, folder)
        for name, outcome in outcomes.items():
            if mistake := mistake_in(outcome, workloads[name]):
                raise Failure(f"{name} on the emulator: {mistake}")
        return outcomes

    jobs = [
        Job(name, (ROOT / f"bench/kernels/{name}.cl").read_text(), workload.launch())
        for name, workload in workloads.items()
    ]
    print(f"Oclgrind and the {target} emulator, on one thread each: CPU time of a launch.\n", flush=True)
    ours = emulate([replace(job, repeats=10) for job in jobs], 1)
    theirs = run_under(["oclgrind", "--num-threads", 1], [replace(job, repeats=2) for job in jobs], folder)
    wrong = [name for name, outcome in theirs.items() if mistake_in(outcome, workloads[name])]
    times = {name: (theirs[name].cpu_seconds, ours[name].cpu_seconds) for name in ours if name not in wrong}
    print_table(["Oclgrind ms", "Seawall ms"], times)
    print(f"\nLeft out, as Oclgrind's results are wrong: {', '.join(wrong) or 'none'}")

    print("\nThe emulator on one thread and on two: elapsed time of a longer launch.\n", flush=True)
    jobs = [repeated(job, math.ceil(LONG_SECONDS / ours[job.kernel].cpu_seconds)) for job in jobs]
    one, two = (emulate(jobs, threads) for threads in (1, 2))
    print_table(
        ["one thread ms", "two threads ms"], {name: (one[name].seconds, two[name].seconds) for name in one}
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="just the kernels whose name matches")
    parser.add_argument("-t", "--target", default=TARGET, help=f"default: {TARGET}")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        try:
            compare(chosen_workloads(parser, options.only), options.target, Path(folder))
        except Failure as failure:
            print(f"error: {failure}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
