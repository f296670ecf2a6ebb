"""Running passes on IR text, and running the text itself."""

import os
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(os.environ.get("SEAWALL_BUILD", Path(__file__).resolve().parents[3] / "build"))
SEAWALL = os.environ.get("SEAWALL", str(BUILD / "seawall"))


def attempt(text, passes):
    command = [BUILD / "tests/passes_memory_passes_tool", *passes.split()]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)


def transform(text, passes):
    done = attempt(text, passes)
    assert done.returncode == 0, f"{passes}: {done.stderr}"
    return done.stdout


def run(text, grid, buffers, values=(), target="ref"):
    """Gives the buffers' contents afterwards. `grid` is (work-items, workgroup size)."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in").write_text(text)
        command = [
            SEAWALL,
            "run",
            folder / "in",
            "-t",
            target,
            "--global",
            str(grid[0]),
            "--local",
            str(grid[1]),
        ]
        for index, contents in enumerate(buffers):
            path = folder / str(index)
            path.write_bytes(contents)
            command += ["--arg", f"@{path}", "--save", f"{index}={path}"]
        for value in values:
            command += ["--arg", value]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return [(folder / str(index)).read_bytes() for index in range(len(buffers))]
