"""Makes each reader's first inputs and its dictionary, from the project's own tests, examples and sources."""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/spirv"))

import validate_test  # noqa: E402
import variations_test  # noqa: E402

MODULE = Path(__file__).with_name("module.spvasm")
LONGEST = 8192
TARGETS = ["gfx900", "ivb", "gfx1030", "tgllp", "gfx1100", "hsw", "gfx906"]
SOURCES = {  # where each reader's keywords are
    "llvm": ["src/front/llvm/*", "src/front/builtins/*"],
    "spirv": [],
    "spirv-text": ["src/spirv/generated/tables.c"],
    "object": ["src/device/*.c"],
    "amber": ["src/amber/*"],
    "npy": ["src/cli/npy.c"],
    "logs": ["src/cli/fuzz_files.c", "src/spirv/fuzz/*"],
}
READERS = list(SOURCES)


def output_of(*command: object, stdin: bytes = b"") -> bytes:
    return subprocess.run(list(map(str, command)), input=stdin, capture_output=True).stdout


def seawall(*words: object, stdin: bytes = b"") -> bytes:
    return output_of(os.environ["SEAWALL"], *words, stdin=stdin)


def files(*patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def llvm_seeds(every: int) -> Iterator[bytes]:
    for path in files("examples/**/*.ll", "tests/**/*.ll"):
        yield re.sub(rb"(?m)^;.*\n", b"", path.read_bytes())
    for path in files("examples/*.cl", "bench/kernels/*.cl")[:: every * 2 - 1]:
        yield output_of("clang-19", "-target", "spir64", "-O1", "-S", "-emit-llvm", "-o", "-", path)
    small = b"kernel void k(global int *p) { int a[4] = {1}; *p = a[*p]; }"
    yield output_of(
        "clang-19", "-target", "spir64", "-g", "-S", "-emit-llvm", "-o-", "-xcl", "-", stdin=small
    )


def spirv_text_seeds(every: int) -> Iterator[bytes]:
    yield from (path.read_bytes() for path in files("tests/**/*.spvasm"))
    cases = [case for path in files("tests/spirv/val/*.txt") for case in validate_test.read_cases(path)]
    cases += [
        case for path in files("tests/spirv/variations/*.txt") for case in variations_test.read_cases(path)
    ]
    yield from (validate_test.text_of(case).encode() for case in cases[::every])
    with tempfile.NamedTemporaryFile() as module:
        for path in files("examples/*.comp", "bench/shaders/*.comp")[::every]:
            output_of("glslangValidator", "--target-env", "vulkan1.1", "-g0", "-o", module.name, path)
            yield seawall("dis", "--raw-id", "--no-indent", module.name)


def spirv_seeds(every: int) -> Iterator[bytes]:
    return (seawall("as", "-", "-o", "-", stdin=text) for text in spirv_text_seeds(every))


def object_seeds(every: int) -> Iterator[bytes]:
    programs = files("examples/*.ll", "tests/programs/*.ll")
    for number in range(0, len(programs) * len(TARGETS), every):
        target, path = TARGETS[number % len(TARGETS)], programs[number // len(TARGETS)]
        yield seawall("compile", path, "-t", target, "-o", "-")


def amber_seeds(_: int) -> Iterator[bytes]:
    yield from (
        path.read_bytes() for path in files("examples/**/*.amber", "tests/**/*.amber", "tests/**/*.vkscript")
    )
    yield b"#!amber\nSHADER compute s SPIRV-ASM TARGET_ENV spv1.3\n%sEND\n" % MODULE.read_bytes()
    yield b"[compute shader spirv hex]\n03 02 23 07 00 00 01 00\n[test]\ncompute 1 1 1\n"


def npy_seeds(_: int) -> Iterator[bytes]:
    for version, kind, shape, size in [
        (1, "<f4", (3,), 12),
        (2, ">i2", (2, 3), 12),
        (3, "<c8", (), 8),
        (1, "|b1", (0, 2), 0),
    ]:
        header = repr({"descr": kind, "fortran_order": version == 2, "shape": shape}).encode() + b"\n"
        length = struct.pack("<H" if version == 1 else "<I", len(header))
        yield b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(range(size))


def log_seeds(every: int) -> Iterator[bytes]:
    def fact(word: int, *path: int) -> object:
        element = {"descriptorSet": 0, "binding": 0, "index": path}
        return {"constantUniformFact": {"constantWord": [word], "uniformBufferElementDescriptor": element}}

    facts = json.dumps({"fact": [fact(2, 0), fact(0x3F000000, 1, 1), fact(1, 2, 0)]}).encode()
    yield facts
    yield re.sub(rb"[A-Z]", lambda letter: b"_" + letter[0].lower(), facts)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in.spv").write_bytes(seawall("as", MODULE, "-o", "-"))
        (folder / "in.facts").write_bytes(facts)
        for seed in range(0, 100, every):
            seawall("fuzz", folder / "in.spv", "-o", folder / "out.spv", f"--seed={seed}", "--length=20")
            yield (folder / "out.transformations_json").read_bytes()


def write_seeds(reader: str, folder: Path, every: int = 1) -> list[Path]:
    """With `every`, only about one in so many of those that take time to make."""
    makers = [llvm_seeds, spirv_seeds, spirv_text_seeds, object_seeds, amber_seeds, npy_seeds, log_seeds]
    seeds = [seed for seed in makers[READERS.index(reader)](every) if 0 < len(seed) <= LONGEST]
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"seed-{number}" for number in range(len(seeds))]
    for path, seed in zip(paths, seeds, strict=True):
        path.write_bytes(seed)
    return paths


def write_module(path: Path) -> None:
    path.write_bytes(seawall("as", MODULE, "-o", "-"))


def write_dictionary(reader: str, path: Path) -> None:
    text = "".join(source.read_text() for source in files(*SOURCES[reader]))
    words = {"SPV_", *re.findall(r'"([\w.\[\]#!-]{2,50})"', text)}
    if strings := text.partition("sw_spirv_strings[] =")[2]:
        words |= set(re.findall(r"\w{2,50}", bytes(map(int, re.findall(r"\d+", strings))).decode()))
    path.write_text("".join(f'"{word}"\n' for word in sorted(words)))
