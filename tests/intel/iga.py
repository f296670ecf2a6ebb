"""Intel's assembler and disassembler, iga64, and Seawall's own view of the same code."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from command import TOOLS

# iga64 does not know Ivy Bridge, whose instructions are Haswell's but for jmpi and some messages.
PLATFORMS = {"ivb": "7p5", "hsw": "7p5", "tgllp": "12p1"}


class Form(NamedTuple):
    code: bytes
    text: str
    remark: str


def forms(target: str, mode: str, code: bytes = b"") -> list[Form]:
    done = subprocess.run(
        [TOOLS / "intel_forms_tool", target, mode], input=code, capture_output=True, check=True
    )
    rows = (line.split("\t") for line in done.stdout.decode().splitlines())
    return [Form(bytes.fromhex(code), text, remark) for code, text, remark in rows]


def iga64(target: str, data: bytes, *options: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder) / "in", Path(folder) / "out"
        source.write_bytes(data)
        command = ["iga64", f"-p={PLATFORMS[target]}", *options, str(source), "-o", str(result)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.exists(), done.stderr[:3000]
        return result.read_bytes()


def assemble(target: str, lines: list[str], *options: str) -> bytes:
    return iga64(target, "".join(f"{line}\n" for line in lines).encode(), "-a", *options)


def disassemble(target: str, code: bytes) -> list[str]:
    """A line for each instruction, with distances for labels."""
    text = iga64(target, code, "-d", "-n", "--output-on-fail", "-Xprint-hex-floats").decode()
    return [re.sub(r"\s+", " ", line).strip() for line in text.splitlines() if line.strip()]
