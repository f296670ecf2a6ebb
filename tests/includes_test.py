"""Includes point one way, in the order of the table in docs/architecture.md."""

import os
import re
import unittest
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = ROOT / "src"
ORDER = re.findall(r"(?m)^\| `src/(\w+)/` \|", (ROOT / "docs/architecture.md").read_text())
EXECUTORS = ("ir/interpreter/", "amd/emu/", "intel/emu/")


def find_includes() -> list[tuple[str, str]]:
    """Each file and what it includes, as paths within src. The public headers are left out."""
    pairs = []
    for path in sorted(SOURCES.rglob("*")):
        if path.suffix in (".c", ".h", ".inc", ".def"):
            for name in re.findall(r'(?m)^\s*#\s*include "(?!seawall/)(.+)"', path.read_text()):
                header = (path.parent if (path.parent / name).exists() else SOURCES) / name
                pairs.append((os.path.relpath(path, SOURCES), os.path.relpath(header, SOURCES)))
    return pairs


INCLUDES = find_includes()


def folder(path: str) -> str:
    return path.split("/")[0]


class Includes(unittest.TestCase):
    def forbid(self, is_wrong: Callable[[str, str], bool]) -> None:
        self.assertGreater(len(INCLUDES), 1000)
        self.assertEqual([pair for pair in INCLUDES if is_wrong(*pair)], [])

    def test_the_table_has_every_folder(self) -> None:
        self.assertCountEqual(ORDER, [path.name for path in SOURCES.iterdir() if path.is_dir()])

    def test_a_folder_includes_only_those_above_it(self) -> None:
        self.forbid(lambda file, header: ORDER.index(folder(header)) > ORDER.index(folder(file)))

    def test_neither_target_includes_the_other(self) -> None:
        self.forbid(lambda file, header: {folder(file), folder(header)} == {"amd", "intel"})

    def test_the_command_and_the_driver_use_only_the_public_api(self) -> None:
        self.forbid(lambda file, header: folder(file) in ("cli", "opencl") and folder(header) != folder(file))

    def test_only_the_device_layer_includes_an_executor(self) -> None:
        outside = [pair for pair in INCLUDES if not pair[0].startswith(("device/", *EXECUTORS))]
        self.assertEqual([pair for pair in outside if pair[1].startswith(EXECUTORS)], [])

    def test_executors_share_no_arithmetic_with_the_compiler(self) -> None:
        compilers = (
            "base/arithmetic.h",
            "ir/fold/",
            "passes/",
            "amd/codegen/",
            "amd/assemble/",
            "intel/codegen/",
        )
        self.forbid(lambda file, header: file.startswith(EXECUTORS) and header.startswith(compilers))


if __name__ == "__main__":
    unittest.main()
