#!/usr/bin/env python3
"""Rewrites docs/vulkan-rules.md from the rule ids in the validator's source.

    tools/vulkan_rules.py VULKAN_DOCS

VULKAN_DOCS is a git clone of KhronosGroup/Vulkan-Docs. It fails if the source has an id that the specification lacks.
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RULE = re.compile(r"\[\[VUID-([\w{}]+)-([\w:]+)-(\d{5})\]\]")


def git(clone: str, *words: str) -> str:
    return subprocess.run(["git", "-C", clone, *words], capture_output=True, text=True, check=True).stdout


def ids_in_source() -> tuple[set[str], set[int]]:
    """Whole ids, and the bare numbers in the table of built-ins."""
    ids: set[str] = set()
    numbers: set[int] = set()
    for path in sorted((ROOT / "src/spirv/val").glob("*.[ch]")):
        code = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
        ids.update(re.findall(r'"VUID-(\w+-\w+-\d{5})"', code))
        ids.update(f"StandaloneSpirv-{rest}" for rest in re.findall(r'STANDALONE\(\s*"(\w+-\d{5})"', code))
        if path.name.startswith("builtin"):
            numbers.update(map(int, re.findall(r"(?<![\w-])[1-9]\d{3,4}\b", code)))
    return ids, numbers


def rules_in(text: str) -> Iterable[tuple[str, str, str]]:
    page = ""
    for line in text.splitlines():
        page = line.split()[1] if line.startswith(":refpage: ") else page
        if match := RULE.search(line):
            yield match[1].replace("{refpage}", page), match[2], match[3]


def table(heading: str, rules: list[tuple[str, str]], checked: set[int]) -> str:
    rows: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for name, number in rules:
        rows[name][int(number) not in checked].append(number)
    count = sum(len(row[0]) for row in rows.values())
    lines = [f"| {name} | {' '.join(yes)} | {' '.join(no)} |\n" for name, (yes, no) in sorted(rows.items())]
    top = f"| {heading} | Checked | Not checked |\n|---|---|---|\n"
    return f"{count} of {len(rules)} are checked.\n\n{top}{''.join(lines)}"


def main(clone: str) -> None:
    environment = list(rules_in(git(clone, "show", "HEAD:appendices/spirvenv.adoc")))
    interfaces = list(rules_in(git(clone, "show", "HEAD:chapters/interfaces.adoc")))
    standalone = [(name, number) for page, name, number in environment if page == "StandaloneSpirv"]
    built_ins = [(page, number) for page, _, number in interfaces if not page.lower().startswith("vk")]
    ids, numbers = ids_in_source()
    unknown = ids - {"-".join(rule) for rule in environment + interfaces}
    unknown |= set(map(str, numbers - {int(number) for _, number in built_ins}))
    checked = numbers | {int(name[-5:]) for name in ids}
    runtime = sorted(name[-5:] for name in ids if name.startswith("RuntimeSpirv"))
    version = re.findall(r"Vulkan (\d+\.\d+\.\d+)", git(clone, "show", "HEAD:ChangeLog.adoc"))[0]
    (ROOT / "docs/vulkan-rules.md").write_text(f"""# Vulkan's rules for SPIR-V

Which rules of Vulkan {version} [the validator](validation.md) checks. `tools/vulkan_rules.py` makes this page from
the ids in the source, so "checked" means that some error carries the id. That error may cover only part of a broad
rule, and a module that breaks an unchecked rule may still be refused under another id, or none.

The `VUID-RuntimeSpirv` rules depend on the device or the pipeline. Only these are checked: {", ".join(runtime)}.

## VUID-StandaloneSpirv

{table("Middle of the id", standalone, checked)}
## Built-ins

{table("Built-in", built_ins, checked)}""")
    if unknown:
        raise SystemExit(f"error: not in the specification: {', '.join(sorted(unknown))}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(sys.argv[1])
