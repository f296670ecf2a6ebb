"""Says what share of the lines in src/ has run, generated files apart, from the counts of `make coverage`."""

import argparse
import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"

Lines = dict[int, bool]  # whether each has run


def read_counts(build: Path) -> dict[str, Lines]:
    merged = build / "counts.profdata"
    subprocess.run(["llvm-profdata", "merge", "-o", merged, *build.glob("counts/*")], check=True)
    others = [build / "libseawall-opencl.so", *build.glob("tests/*_test"), *build.glob("tests/*_tool")]
    command = ["llvm-cov", "export", "-format=lcov", "-skip-functions", f"-instr-profile={merged}"]
    command += [str(build / "seawall"), *(f"-object={path}" for path in others)]
    report = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    files = {}
    for record in report.split("SF:")[1:]:
        path = Path(record.partition("\n")[0]).resolve()
        lines = {int(line): count != "0" for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.M)}
        if lines and path.is_relative_to(SOURCES) and path.parent.name != "generated":
            files[str(path.relative_to(SOURCES))] = lines
    return files


def share(parts: list[Lines]) -> float:
    return 100 * sum(sum(lines.values()) for lines in parts) / sum(map(len, parts))


def missed(lines: Lines) -> int:
    return len(lines) - sum(lines.values())


def gaps(lines: Lines) -> str:
    runs = [list(numbers) for has_run, numbers in groupby(sorted(lines), lines.get) if not has_run]
    return " ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument(
        "--worst", type=int, default=15, help="how many files to list, with the lines not run"
    )
    parser.add_argument("--need", type=float, default=90, help="fail below this percentage")
    options = parser.parse_args()
    files = read_counts(options.build)
    for name in sorted(files, key=lambda name: -missed(files[name]))[: options.worst]:
        print(f"{share([files[name]]):5.1f}%  src/{name}: {gaps(files[name])}")
    print()
    for folder, names in groupby(sorted(files), lambda name: name.partition("/")[0]):
        print(f"{share([files[name] for name in names]):5.1f}%  src/{folder}/")
    total = share(list(files.values()))
    print(f"{total:5.1f}%  of {sum(map(len, files.values()))} lines")
    return 0 if total >= options.need else 1


if __name__ == "__main__":
    sys.exit(main())
