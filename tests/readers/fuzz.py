#!/usr/bin/env python3
"""Fuzzes the readers in turn, until each has had so many minutes of processor time since its last finding.

FOLDER keeps each reader's corpus, findings and latest output, and a ledger of all turns, so a run can be stopped
and continued. A finding that no longer fails joins the corpus. The status is 1 while any is left.
"""

import argparse
import csv
import os
import re
import resource
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import seeds

MOST_CRASHES = 3  # each ends a turn early, so a reader with more waits for them to be fixed
COLUMNS = ["time", "reader", "seconds", "runs", "edges", "findings"]


class Campaign:
    def __init__(self, fuzzer: Path, folder: Path, readers: list[str], seconds: float) -> None:
        self.fuzzer, self.folder, self.readers, self.seconds = fuzzer, folder, readers, seconds
        self.ledger, self.module = folder / "ledger.csv", folder / "module.spv"
        self.lock, self.busy = threading.Lock(), set()

    def prepare(self) -> None:
        for reader in self.readers:
            if not (self.folder / reader / "dictionary").exists():
                seeds.write_seeds(reader, self.folder / reader / "corpus")
                (self.folder / reader / "findings").mkdir(exist_ok=True)
                seeds.write_dictionary(reader, self.folder / reader / "dictionary")
        if not self.ledger.exists():
            seeds.write_module(self.module)
            self.ledger.write_text(",".join(COLUMNS) + "\n")

    def command(self, reader: str) -> list[str]:
        """libFuzzer's own limit on time goes by the clock, and the trials have a better one."""
        limits = ["-timeout=0", "-report_slow_units=100000", "-rss_limit_mb=4096", "-detect_leaks=0"]
        return [str(self.fuzzer), f"--reader={reader}", f"--module={self.module}", *limits]

    def findings(self, reader: str, pattern: str = "*") -> list[Path]:
        return sorted((self.folder / reader / "findings").glob(pattern))

    def turns(self, reader: str) -> list[dict[str, str]]:
        return [
            turn for turn in csv.DictReader(self.ledger.read_text().splitlines()) if turn["reader"] == reader
        ]

    def clean_seconds(self, reader: str) -> int:
        seconds = 0
        for turn in self.turns(reader):
            seconds = 0 if int(turn["findings"]) else seconds + int(turn["seconds"])
        return seconds

    def total(self, reader: str, column: str) -> int:
        return sum(int(turn[column]) for turn in self.turns(reader))

    def retry(self, reader: str) -> None:
        for path in self.findings(reader):
            if path.stat().st_mtime >= self.fuzzer.stat().st_mtime:
                continue
            if subprocess.run([*self.command(reader), path], capture_output=True).returncode:
                path.touch()
            else:
                path.rename(self.folder / reader / "corpus" / f"fixed-{path.name}-{time.time():.0f}")

    def take_turn(self, reader: str) -> None:
        own, before = self.folder / reader, set(self.findings(reader))
        options = [
            f"--findings={own}/findings",
            f"-artifact_prefix={own}/findings/",
            f"-dict={own}/dictionary",
        ]
        options += [
            f"-max_len={seeds.LONGEST}",
            "-mutate_depth=3",
            "-close_fd_mask=2",
            "-print_final_stats=1",
        ]
        # A turn begins by running the whole corpus again, which can take minutes, so it is not cut up. The
        # limit is counted in ticks and may come early.
        seconds = round(1.05 * (self.seconds - self.clean_seconds(reader))) + 1
        with (own / "output").open("w") as output:
            process = subprocess.Popen([*self.command(reader), *options, own / "corpus"], stderr=output)
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (seconds, resource.RLIM_INFINITY))
            usage = os.wait4(process.pid, 0)[2]
        said = (own / "output").read_text(errors="replace")
        runs, edges = ([0, *re.findall(key + r": (\d+)", said)][-1] for key in ("executed_units", "cov"))
        found = len(set(self.findings(reader)) - before)
        if not runs and not found:
            raise SystemExit(f"error: the fuzzer did not run; see {own}/output")
        row = [time.strftime("%F %T"), reader, round(usage.ru_utime + usage.ru_stime), runs, edges, found]
        with self.lock, self.ledger.open("a") as ledger:
            print(*row, sep=",", file=ledger)

    def next_reader(self) -> str | None:
        with self.lock:
            idle = [reader for reader in self.readers if reader not in self.busy]
            for reader in sorted(idle, key=lambda reader: self.total(reader, "seconds")):
                self.retry(reader)
                crashes = len(self.findings(reader)) - len(self.findings(reader, "wrong-*"))
                if self.clean_seconds(reader) < self.seconds and crashes < MOST_CRASHES:
                    self.busy.add(reader)
                    return reader
        return None

    def work(self, _: int) -> None:
        while reader := self.next_reader():
            self.take_turn(reader)
            self.busy.remove(reader)

    def summarise(self) -> int:
        print("reader      minutes  since a finding        runs   edges  findings  left")
        for reader in self.readers:
            edges = max([0, *(int(turn["edges"]) for turn in self.turns(reader))])
            print(
                f"{reader:10} {self.total(reader, 'seconds') / 60:8.1f} {self.clean_seconds(reader) / 60:16.1f} "
                f"{self.total(reader, 'runs'):11} {edges:7} {self.total(reader, 'findings'):9} "
                f"{len(self.findings(reader)):5}"
            )
        left = [
            [*self.command(reader)[:3], path] for reader in self.readers for path in self.findings(reader)
        ]
        for command in left:
            print(*command)
        return 1 if left else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuzzer", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=30, help="0 only prints the totals")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", metavar="REGEX", help=" ".join(seeds.READERS))
    options = parser.parse_args()
    readers = [reader for reader in seeds.READERS if re.search(options.only, reader)]
    campaign = Campaign(options.fuzzer.absolute(), options.folder, readers, 60 * options.minutes)
    campaign.prepare()
    if options.minutes:
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(campaign.work, range(options.jobs)))
    return campaign.summarise()


if __name__ == "__main__":
    sys.exit(main())
