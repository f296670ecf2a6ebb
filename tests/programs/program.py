"""A kernel in LLVM IR whose comments say how to launch it, and the ways to run one.

docs/testing.md describes the comments. Their expressions are Python's.
"""

import math
import os
import random
import re
import shlex
import struct
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SEAWALL_BUILD", ROOT / "build"))
SEAWALL = os.environ.get("SEAWALL", str(BUILD / "seawall"))
TARGET = "gfx900"
FORMATS = {"i8": "b", "u8": "B", "i16": "h", "u16": "H", "i32": "i", "u32": "I", "i64": "q", "u64": "Q"}
FORMATS |= {"f16": "e", "f32": "f", "f64": "d"}


class Failure(Exception):
    """What went wrong, in words."""


class CommandFailure(Failure):
    def __init__(self, words, status, message):
        super().__init__(f"{shlex.join(words)}\nexit status {status}: {message[:2000]}")
        self.status = status
        self.message = message


def execute(*command):
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=120)
    except subprocess.TimeoutExpired:
        raise CommandFailure(words, 124, "no answer in 120 s") from None
    if done.returncode:
        raise CommandFailure(words, done.returncode, done.stderr.strip())
    return done.stdout


def signed(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def convert(kind, value):
    """The value as that type holds it: integers wrap and floats round."""
    bits = int(kind[1:])
    if kind[0] != "f":
        return signed(int(value), bits) if kind[0] == "i" else int(value) % (1 << bits)
    try:
        return struct.unpack(FORMATS[kind], struct.pack(FORMATS[kind], value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)


def pack(kind, values):
    return struct.pack(f"<{len(values)}{FORMATS[kind]}", *values)


def unpack(kind, data):
    return [value for (value,) in struct.iter_unpack("<" + FORMATS[kind], data)]


@dataclass
class Argument:
    kind: str  # a key of FORMATS, or "local"
    name: str
    values: list
    is_buffer: bool


@dataclass(frozen=True)
class Machine:
    """A target at one wave size and in one mode."""

    target: str
    lanes: int = 64
    cu_mode: bool = False

    @property
    def is_rdna(self):
        return not self.target.startswith("gfx9")

    @property
    def name(self):
        return self.target + ("-wave64" if self.is_rdna and self.lanes == 64 else "")

    @property
    def options(self):
        return ["-t", self.target, "--subgroup-size", str(self.lanes), *["--cu-mode"] * self.cu_mode]

    @property
    def llvm_options(self):
        features = f"+wavefrontsize{self.lanes}" + ",+cumode" * self.cu_mode
        return [f"--mcpu={self.target}", *[f"--mattr={features}"] * self.is_rdna]


MACHINES = {
    machine.name: machine
    for machine in (
        Machine(TARGET),
        Machine("gfx906"),
        Machine("gfx1030", 32),
        Machine("gfx1100", 32, cu_mode=True),
        Machine("gfx1030", cu_mode=True),
        Machine("gfx1100"),
    )
}


@dataclass
class Way:
    """One way of getting from a source to results."""

    name: str
    options: list = field(default_factory=list)
    by_llvm: bool = False
    machine: Machine = MACHINES[TARGET]  # that LLVM compiles for


REFERENCE = Way("ref", ["-t", "ref"])
UNOPTIMISED = Way("O0", ["-t", TARGET, "-O0", "--verify"])
OPTIMISED = Way("O2", ["-t", TARGET, "-O2", "--verify"])
LLVM = Way("llvm", by_llvm=True)
LLVM_AFTER_OPT = Way("llvm-opt", by_llvm=True)


def optimised_for(machine):
    return Way(machine.name, [*machine.options, "-O2", "--verify"])


class Program:
    def __init__(self, path):
        self.path = Path(path)
        self.comments = re.findall(r"^; ([a-z]+): (.*)$", self.path.read_text(), re.M)
        self.names = {"math": math, "random": random, "signed": signed, "convert": convert}
        self.arguments = []
        for key, text in self.comments:
            if key == "let":
                exec(text, self.names)
            elif key == "argument":
                self.arguments.append(self.read_argument(text))
            elif key not in ("launch", "options", "expect", "check", "has", "lacks", "skip", "machines"):
                raise Failure(f"no such comment as `{key}:`")

    def all(self, key):
        return [text for found, text in self.comments if found == key]

    def words(self, key):
        return " ".join(self.all(key)).split()

    def evaluate(self, kind, expression, count):
        element = eval(f"lambda i: ({expression})", self.names)
        return [convert(kind, element(i)) for i in range(count)]

    def read_argument(self, text):
        match = re.fullmatch(r"(\w+) (\w+)(?:\[(\d+)\])?(?: = (.*))?", text)
        if not match:
            raise Failure(f"cannot read the argument `{text}`")
        kind, name, count, expression = match.groups()
        if kind == "local":
            return Argument(kind, name, [int(count)], False)
        values = self.evaluate(kind, expression or "0", int(count or 1))
        self.names[name] = values if count else values[0]
        return Argument(kind, name, values, bool(count))

    def compile_with_llvm(self, way, folder):
        machine = ["-mtriple=amdgcn-amd-amdhsa", *way.machine.llvm_options, "-O2"]
        source = self.path
        if way is LLVM_AFTER_OPT:
            source = folder / "llvm.bc"
            execute("opt-19", *machine, self.path, "-o", source)
        execute("llc-19", *machine, "-filetype=obj", source, "-o", folder / "llvm.o")
        execute("ld.lld-19", "-shared", folder / "llvm.o", "-o", folder / f"{way.name}.hsaco")
        return folder / f"{way.name}.hsaco"

    def run(self, way, folder, options=()):
        """The bytes of each buffer afterwards, by name. The command's files stay in the folder."""
        command = [SEAWALL, "run", self.compile_with_llvm(way, folder) if way.by_llvm else self.path]
        command += [*way.options, *options, *self.words("launch")]
        saved = {}
        for index, argument in enumerate(self.arguments):
            if argument.kind == "local":
                command += ["--arg", f"local:{argument.values[0]}"]
            elif argument.is_buffer:
                before = folder / f"{argument.name}.bin"
                before.write_bytes(pack(argument.kind, argument.values))
                saved[argument.name] = folder / f"{argument.name}.{way.name}.bin"
                command += ["--arg", f"@{before}", "--save", f"{index}={saved[argument.name]}"]
            else:
                command += ["--arg", "bytes:" + pack(argument.kind, argument.values).hex()]
        execute_within_reach(command, way, folder / f"{way.name}.command")
        return {name: path.read_bytes() for name, path in saved.items()}


def execute_within_reach(command, way, record):
    """Calls and matrices need more registers than a cramped way allows, and then get the fewest that will do."""
    while True:
        record.write_text(shlex.join(map(str, command)) + "\n")
        try:
            return execute(*command)
        except CommandFailure as failure:
            needed = re.search(r"needs (\d+) (v|s)\w+ registers even with spilling", failure.message)
            if not needed or f"--max-{needed[2]}gprs" not in way.options or int(needed[1]) > 64:
                raise
            command = [*command, f"--max-{needed[2]}gprs", needed[1]]


def describe_difference(name, found, wanted):
    """None if the lists are the same. Any NaN is as good as another, but the sign of zero counts."""
    wrong = [i for i, pair in enumerate(zip(found, wanted, strict=True)) if repr(pair[0]) != repr(pair[1])]
    if not wrong:
        return None
    first = wrong[0]
    return f"{name}[{first}] is {found[first]}, not {wanted[first]} ({len(wrong)} of {len(found)} differ)"
