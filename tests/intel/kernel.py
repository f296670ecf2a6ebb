"""Kernels written in assembly, for the emulator's tests. iga64 assembles them."""

import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import zebin
from command import SEAWALL
from iga import assemble

TARGETS = ("ivb", "hsw", "tgllp")
LANES = 16
UNITS = {"gtwy": 3, "ts": 7, "dc0": 10, "dc1": 12}


@dataclass
class Result:
    status: int
    message: str
    rows: list[tuple[int, ...]]


def send(target: str, unit: str, reply: str, payload: str, descriptor: int, size: int = 16) -> str:
    if target == "tgllp":
        return f"send.{unit} ({size}) {reply} {payload} null 0x0 {descriptor:#x}"
    return f"send ({size}) {reply}:ud {payload} {UNITS[unit] | (unit == 'ts') << 5:#x} {descriptor:#x}"


def untyped(target: str, reply: str, payload: str, dwords: int, surface: int = 1) -> str:
    """Reads so many dwords for 16 lanes, or writes them if there is no reply."""
    writes = reply == "null"
    kind = (5 if target == "ivb" else 1) + 8 * writes
    lengths = (2 + 2 * dwords) << 25 if writes else 2 << 25 | 2 * dwords << 20
    descriptor = lengths | kind << 14 | (0x10 | 15 << dwords & 15) << 8 | surface
    return send(target, "dc0" if target == "ivb" else "dc1", reply, payload, descriptor)


def lines_of(target: str, body: str, name: str) -> list[str]:
    """A work-item has four dwords of the buffer. They start in r20, r22, r24 and r26, and are stored from there.

    r18 is their address, and r1 the work-item as a word. A body's instructions are separated by ` / `. On tgllp it
    starts with nothing in flight. Its labels begin with `L_`.
    """
    gen12 = target == "tgllp"

    def marks(text: str) -> str:
        return f" {{{text}}}" if gen12 else ""

    return [
        "shl (16) r18.0<1>:ud r1.0<16;16,1>:uw 4:uw",
        untyped(target, "r20", "r18", 4) + marks("@1,$0"),
        *(["sync.nop null {$0.dst}"] if gen12 else []),
        *body.replace("L_", f"{name}_").replace(": ", ":\n").split(" / "),
        *(["sync.allwr null {@1}"] if gen12 else []),
        untyped(target, "null", "r18", 4) + marks("$0"),
        "(W) mov (8) r127.0<1>:ud r0.0<8;8,1>:ud",
        "(W) " + send(target, "ts", "null", "r127", 0x02000010, 8) + (" {EOT,@1}" if gen12 else " {EOT}"),
        "illegal",
    ]


def description(name: str) -> dict[str, object]:
    return {
        "name": name,
        "execution_env": {"simd_size": LANES, "slm_size": 256},
        "payload_arguments": [
            {"arg_type": "arg_bypointer", "offset": 0, "size": 8, "arg_index": 0, "addrspace": "global"}
        ],
        "per_thread_payload_arguments": [{"arg_type": "local_id", "offset": 0, "size": 96}],
        "binding_table_indices": [{"bti_value": 1, "arg_index": 0}],
        "per_thread_memory_buffers": [{"type": "scratch", "usage": "single_space", "size": 1024}],
    }


def package(target: str, codes: list[bytes]) -> bytes:
    named = {f"k{number}": code for number, code in enumerate(codes)}
    return zebin.wrap(target, named, {"version": "1.20", "kernels": [description(name) for name in named]})


def build(target: str, bodies: list[str], *options: str) -> bytes:
    """A code object with a kernel `kN` for each body."""
    lines = [line for number, body in enumerate(bodies) for line in lines_of(target, body, f"k{number}")]
    code, codes = assemble(target, lines, *options), [b""]
    for at in range(0, len(code), 16):
        codes[-1] += code[at : at + 16]
        if code[at] == 0 and len(codes[-1]) > 16 and code[at - 16] == 0x31:  # `illegal` after a send
            codes.append(b"")
    assert len(codes) == len(bodies) + 1
    return package(target, codes[:-1])


def run(program: bytes, kernel: str, rows: list[tuple[int, ...]], *options: str) -> Result:
    """One workgroup, with a work-item for each row of up to four dwords."""
    data = b"".join(struct.pack("<4I", *(word & 0xFFFFFFFF for word in (*row, 0, 0, 0)[:4])) for row in rows)
    with tempfile.TemporaryDirectory() as folder:
        buffer = Path(folder) / "buffer"
        buffer.write_bytes(data)
        command = [SEAWALL, "run", "-", "--kernel", kernel, f"--global={len(rows)}", f"--local={len(rows)}"]
        command += ["--arg", f"@{buffer}", "--save", f"0={buffer}", *options]
        done = subprocess.run(command, input=program, capture_output=True, timeout=60, check=False)
        return Result(
            done.returncode, done.stderr.decode(), list(struct.iter_unpack("<4I", buffer.read_bytes()))
        )
