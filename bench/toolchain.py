"""Driving Seawall and LLVM: building code objects, reading their figures, and running them on the emulator."""

import json
import os
import re
import shlex
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SEAWALL = os.environ.get("SEAWALL", str(ROOT / "build/seawall"))
TARGET = "gfx900"
UNSUPPORTED = 77
FORMATS = {"i8": "b", "u8": "B", "i16": "h", "u16": "H", "i32": "i", "u32": "I", "i64": "q", "u64": "Q"}
FORMATS |= {"f16": "e", "f32": "f", "f64": "d"}

Command = Sequence[object]


class Failure(Exception):
    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def execute(command: Command) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise SystemExit(f"error: cannot find {words[0]}; `make bench` builds and installs it") from None
    if done.returncode:
        message = done.stderr.strip() or shlex.join(words)
        raise Failure(f"exit status {done.returncode}: {message[:600]}", done.returncode)
    return done.stdout


def llvm_machine(target: str) -> list[str]:
    return ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-O2"]


def seawall_command(source: Path, out: Path, target: str = TARGET) -> Command:
    return [SEAWALL, "compile", source, "-t", target, "-O2", "-o", out]


def llc_command(source: Path, out: Path, target: str = TARGET) -> Command:
    return ["llc-19", *llvm_machine(target), "-filetype=obj", source, "-o", out]


def build_with_seawall(source: Path, folder: Path, target: str = TARGET) -> Path:
    execute(seawall_command(source, folder / "seawall.hsaco", target))
    return folder / "seawall.hsaco"


def build_with_llvm(source: Path, folder: Path, target: str = TARGET, *, optimise: bool = False) -> Path:
    if optimise:
        execute(["opt-19", *llvm_machine(target), source, "-o", folder / "llvm.bc"])
        source = folder / "llvm.bc"
    execute(llc_command(source, folder / "llvm.o", target))
    execute(["ld.lld-19", "-shared", folder / "llvm.o", "-o", folder / "llvm.hsaco"])
    return folder / "llvm.hsaco"


@dataclass
class Buffer:
    kind: str  # a key of FORMATS
    data: bytes

    @staticmethod
    def of(kind: str, values: Sequence[float]) -> "Buffer":
        return Buffer(kind, struct.pack(f"<{len(values)}{FORMATS[kind]}", *values))

    def values(self) -> list[float]:
        return [value for (value,) in struct.iter_unpack("<" + FORMATS[self.kind], self.data)]


Argument = Buffer | str  # a string is what `seawall run --arg` takes


@dataclass
class Launch:
    grid: Sequence[int]
    workgroup: Sequence[int]
    arguments: Sequence[Argument]
    options: Sequence[str] = ()


@dataclass
class Results:
    buffers: dict[int, Buffer]  # by the argument's position
    instructions: int
    cycles: int = 0  # these two are estimates, which --estimate asks for
    occupancy: int = 0


def run(code_object: Path, launch: Launch) -> Results:
    folder = code_object.parent
    command: list[object] = [SEAWALL, "run", code_object, "--stats", folder / "run.json", *launch.options]
    command += ["--global", ",".join(map(str, launch.grid)), "--local", ",".join(map(str, launch.workgroup))]
    kinds = {}
    for index, argument in enumerate(launch.arguments):
        if isinstance(argument, Buffer):
            kinds[index] = argument.kind
            (folder / f"{index}.before").write_bytes(argument.data)
            command += ["--arg", f"@{folder}/{index}.before", "--save", f"{index}={folder}/{index}.after"]
        else:
            command += ["--arg", argument]
    execute(command)
    buffers = {index: Buffer(kind, (folder / f"{index}.after").read_bytes()) for index, kind in kinds.items()}
    figures = json.loads((folder / "run.json").read_text())
    estimated = figures.get("estimated", {"cycles": 0, "occupancy": 0})
    return Results(buffers, figures["executed"]["instructions"], estimated["cycles"], estimated["occupancy"])


@dataclass
class Resources:
    vgprs: int
    scratch: int  # bytes for each work-item


def resources(code_object: Path) -> Resources:
    """Read by LLVM's tool, whichever compiler made the object."""
    notes = execute(["llvm-readelf-19", "--notes", code_object])
    vgprs, scratch = (
        max(map(int, re.findall(rf"\.{key}:\s+(\d+)", notes)))
        for key in ("vgpr_count", "private_segment_fixed_size")
    )
    return Resources(vgprs, scratch)
