#!/usr/bin/env python3
"""Holds the C API to promises.txt: its functions, constants and layouts, and what the libraries export.

After adding to the API, run this with --refresh. That refuses a change that would break a program built
against the old record, unless --break is given too, which calls for a new SW_VERSION_MAJOR.
"""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from functools import cache
from itertools import islice
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SEAWALL_BUILD", ROOT / "build"))
RECORD = Path(__file__).with_name("promises.txt")
HEADERS = sorted((ROOT / "include/seawall").glob("*.h"))
INCLUDES = "".join(f"#include <seawall/{header.name}>\n" for header in HEADERS)
CLANG = ["clang-19", "-I", str(ROOT / "include"), "-Wall", "-Wextra", "-Wpedantic", "-Werror"]

Promises = dict[str, str]  # from "field sw_source.size" to "16 8 size_t": its offset, size and type


def output_of(*words: object, text: str = "") -> str:
    return subprocess.run(
        [*map(str, words)], input=text, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def children(node: dict, kind: str) -> list[dict]:
    return [child for child in node.get("inner", []) if child.get("kind") == kind]


def comment_of(node: dict) -> str:
    return node.get("text", "") + "".join(
        comment_of(child) for child in node.get("inner", []) if "Comment" in child["kind"]
    )


@cache
def declarations(kind: str) -> list[dict]:
    return [node for node in children(syntax_tree(), kind) if node.get("name", "").startswith("sw_")]


@cache
def syntax_tree() -> dict:
    dump = ["-fsyntax-only", "-fparse-all-comments", "-Xclang", "-ast-dump=json"]
    return json.loads(output_of(*CLANG, *dump, "-x", "c", "-", text=INCLUDES))


def symbols(library: str) -> set[str]:
    table = "--extern-only" if library.endswith(".a") else "--dynamic"
    return set(re.findall(r"(?m)^\w+ \w (\S+)$", output_of("nm", table, "--defined-only", BUILD / library)))


def current() -> Promises:
    rows = []  # a key, the numbers that C computes, and a description
    core = symbols("libseawall.so")
    for function in declarations("FunctionDecl"):
        library = "core" if function["name"] in core else "run"
        rows.append((f"function {function['name']}", [], f"{library} {function['type']['qualType']}"))
    for alias in declarations("TypedefDecl"):
        if not alias["type"]["qualType"].endswith(alias["name"]):
            rows.append((f"typedef {alias['name']}", [], alias["type"]["qualType"]))
    for enum in children(syntax_tree(), "EnumDecl"):
        names = [constant["name"] for constant in children(enum, "EnumConstantDecl")]
        rows += [(f"constant {name}", [name], "") for name in names if name.startswith("SW_")]
    for record in declarations("RecordDecl"):
        name, fields = record["name"], children(record, "FieldDecl")
        if fields:
            rows.append(
                (
                    f"struct {name}",
                    [f"sizeof({name})"],
                    "fixed" if "Fixed." in comment_of(record) else "grows",
                )
            )
        for field in fields:
            rows.append(
                (
                    f"field {name}.{field['name']}",
                    [f"offsetof({name}, {field['name']})", f"sizeof((({name} *)0)->{field['name']})"],
                    field["type"]["qualType"],
                )
            )

    prints = "".join(
        f'printf("%lld\\n", (long long)({number}));' for _, numbers, _ in rows for number in numbers
    )
    with tempfile.TemporaryDirectory() as folder:
        program = f"{INCLUDES}#include <stdio.h>\nint main(void) {{ {prints} }}\n"
        output_of(*CLANG, "-x", "c", "-", "-o", f"{folder}/numbers", text=program)
        values = iter(output_of(f"{folder}/numbers").split())
    return {key: " ".join([*islice(values, len(numbers)), text]).strip() for key, numbers, text in rows}


def recorded() -> Promises:
    return dict(line.split(": ", 1) for line in RECORD.read_text().splitlines())


def padding_added(options: str, old: Promises, new: Promises) -> int:
    size = int(old[f"struct {options}"].split()[0])
    places = [value.split() for key, value in new.items() if key.startswith(f"field {options}.")]
    filled = sum(int(length) for offset, length, *_ in places if int(offset) >= size)
    return int(new[f"struct {options}"].split()[0]) - size - filled


def breakages(old: Promises, new: Promises) -> list[str]:
    found = []
    for key in old.keys() & new.keys():
        # A new caller's padding need not be zero either, and an old library would take it for an option.
        if re.fullmatch(r"struct \w+_options", key) and padding_added(key.split()[1], old, new):
            found.append(f"{key} must grow by just the size of its new fields: fill the gaps with more")
    for key, was in old.items():
        now = new.get(key, "gone")
        if now != was and not (was.endswith("grows") and now.endswith("grows")):
            found.append(f"{key} was `{was}` and is `{now}`")
    for key in new.keys() - old.keys():
        owner = re.sub(r"field (\w+)\..*", r"struct \1", key)
        size, kind = old.get(owner, "0 grows").split()
        # An old caller's padding need not be zero, so it must not become an option.
        if kind == "fixed" or (
            key.startswith("field") and owner.endswith("_options") and int(new[key].split()[0]) < int(size)
        ):
            found.append(f"{key} cannot be added: the struct was {size} bytes, and {kind}")
    return found


class Promised(unittest.TestCase):
    maxDiff = None

    @unittest.skipUnless(struct.calcsize("P") == 8, "the record is of 64-bit systems")
    def test_the_record_is_current(self) -> None:
        old, new = recorded(), current()
        self.assertEqual(breakages(old, new), [])
        changes = sorted(new.items() - old.items())
        self.assertEqual(changes, [], "run tests/api/promises_test.py --refresh")

    def test_breakages_are_told_from_growth(self) -> None:
        old = {
            "struct sw_a_options": "16 grows",
            "field sw_a_options.on": "8 1 bool",
            "struct sw_b": "8 fixed",
        }
        growth = {
            "struct sw_a_options": "24 grows",
            "field sw_a_options.more": "16 8 uint64_t",
            "constant SW_C": "3",
        }
        self.assertEqual(breakages(old, old | growth), [])
        for change in (
            {"field sw_a_options.on": "12 1 bool"},
            {"field sw_a_options.on": "8 4 int"},
            {"field sw_a_options.in_padding": "9 1 bool"},
            {"field sw_b.in_padding": "7 1 bool"},
            {"struct sw_a_options": "24 grows", "field sw_a_options.before_padding": "16 1 bool"},
            {"struct sw_b": "16 fixed"},
        ):
            self.assertEqual(len(breakages(old, old | change)), 1, change)
        self.assertEqual(len(breakages(old, {})), len(old))

    def test_the_shared_libraries_export_the_headers_and_no_more(self) -> None:
        self.assertEqual(
            symbols("libseawall-run.so"), {function["name"] for function in declarations("FunctionDecl")}
        )
        self.assertLess(symbols("libseawall.so"), symbols("libseawall-run.so"))
        self.assertEqual(symbols("libseawall-opencl.so"), {"clGetExtensionFunctionAddress"})
        for name in ("libseawall.so", "libseawall-run.so"):
            self.assertIn(f"soname: [{name}.0]", output_of("readelf", "--dynamic", BUILD / name))

    def test_the_archives_define_only_our_names(self) -> None:
        names = symbols("libseawall.a") | symbols("libseawall-run.a")
        self.assertIn("sw_launch", names)
        self.assertEqual([name for name in names if not name.startswith("sw_")], [])

    def test_the_core_is_small_and_needs_only_the_c_library(self) -> None:
        needed = re.findall(r"NEEDED.*\[(\w+)", output_of("readelf", "--dynamic", BUILD / "libseawall.so"))
        self.assertLessEqual(set(needed), {"libc", "libm"})
        with tempfile.NamedTemporaryFile() as stripped:
            output_of("strip", BUILD / "libseawall.so", "-o", stripped.name)
            self.assertLess(os.path.getsize(stripped.name), 3_000_000)

    def test_everything_has_a_comment(self) -> None:
        bare = [
            node["name"]
            for kind in ("FunctionDecl", "TypedefDecl")
            for node in declarations(kind)
            if not comment_of(node)
        ]
        for record in declarations("RecordDecl"):
            fields = children(record, "FieldDecl")
            if record["name"].endswith("_options"):
                self.assertEqual(fields.pop(0)["name"], "size", record["name"])
            bare += [f"{record['name']}.{field['name']}" for field in fields if not comment_of(field)]
        self.assertEqual([name for name in bare if not name.endswith("_count")], [])

    def test_each_header_stands_alone_in_c99_and_cpp(self) -> None:
        for language, standard in ("c", "c99"), ("c++", "c++11"):
            output_of(*CLANG, "-fsyntax-only", "-x", language, f"-std={standard}", *HEADERS)

    def test_cpp_finds_every_function(self) -> None:
        addresses = "".join(
            f"auto *use_{node['name']} = {node['name']};\n" for node in declarations("FunctionDecl")
        )
        with tempfile.TemporaryDirectory() as folder:
            program = INCLUDES + addresses + "int main() {}\n"
            output_of(
                *CLANG, "-x", "c++", "-", "-L", BUILD, "-lseawall-run", "-o", f"{folder}/linked", text=program
            )


def refresh(may_break: bool) -> None:
    new = current()
    if not may_break and (found := breakages(recorded(), new)):
        sys.exit("\n".join(found))
    RECORD.write_text("".join(f"{key}: {value}\n" for key, value in new.items()))


if __name__ == "__main__":
    if "--refresh" in sys.argv:
        refresh("--break" in sys.argv)
    else:
        unittest.main()
