"""What the scripts that drive the command share."""

import os
import struct
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

SEAWALL = os.environ["SEAWALL"]
TOOLS = Path(os.environ["SEAWALL_BUILD"]) / "tests"

Finished = subprocess.CompletedProcess[bytes]


def pack(code: str, values: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(values)}{code}", *values)


def unpack(code: str, data: bytes) -> list[int]:
    return [value for (value,) in struct.iter_unpack(f"<{code}", data)]


class CommandTest(unittest.TestCase):
    """Each test runs the command in a folder of its own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, contents: str | bytes) -> str:
        (self.folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())

    def start(self, *words: object, stdin: bytes = b"") -> Finished:
        command = [SEAWALL, *map(str, words)]
        return subprocess.run(
            command, input=stdin, capture_output=True, cwd=self.folder, timeout=120, check=False
        )

    def succeed(self, *words: object, stdin: bytes = b"") -> bytes:
        done = self.start(*words, stdin=stdin)
        self.assertEqual((done.returncode, done.stderr.decode(errors="replace")), (0, ""))
        return done.stdout

    def refuse(self, status: int, pattern: str, *words: object) -> str:
        """The command must fail so, print no result and leave no file."""
        before = self.names()
        done = self.start(*words)
        message = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, message)
        self.assertRegex(message, pattern)
        self.assertEqual((done.stdout, self.names()), (b"", before))
        return message

    def clang(self, name: str, source: str, *flags: str) -> str:
        """Compiles OpenCL C that uses only clang's own built-ins."""
        target = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-cl-no-stdinc"]
        command = ["clang-19", "-x", "cl", "-cl-std=CL2.0", "-O2", *target, *flags, "-", "-o", name]
        subprocess.run(command, input=source.encode(), cwd=self.folder, check=True)
        return name
