"""Validates small modules and variations of them: the files in variations/.

    variations_test.py [--peer SPIRV_VAL] [--show] [FILE]...

    module ENV [FLAGS] [STAGE]      starts a valid module; the indented lines that follow are its instructions
    accept EDIT | EDIT ...          the module stays valid after these edits
    reject WORDS: EDIT | EDIT ...   it does not, and the errors contain WORDS

An edit is `+ INSTRUCTION`, `- TEXT` (drops the lines with it), `OLD => NEW` or `@ ENV [FLAGS]`. The options, and the
way that a module is completed, are those of validate_test.py, except that the entry point and its usual mode are
there to be edited, and it lists no variables of itself.
"""

import re
import sys
from pathlib import Path

import validate_test
from validate_test import Case

MODES = {"GLCompute": ["LocalSize 1 1 1"], "Fragment": ["OriginUpperLeft"]}


def edited(setting: list[str], lines: list[str], edits: list[str]) -> tuple[list[str], list[str]]:
    for edit in edits:
        before = setting, lines
        if edit.startswith("@ "):
            setting = edit[2:].split()
        elif edit.startswith("+ "):
            lines = [*lines, edit[2:]]
        elif edit.startswith("- "):
            lines = [line for line in lines if edit[2:] not in line]
        else:
            old, new = (side.strip() for side in edit.split("=>"))
            lines = [line.replace(old, new).strip() for line in lines]
        assert (setting, lines) != before, f"the edit changes nothing: {edit}"
    return setting, lines


def items(text: str) -> list[str]:
    return [item.strip() for item in re.split(r"\n| \| ", text) if item.strip()]


def read_cases(path: Path) -> list[Case]:
    cases, text = [], path.read_text()
    for match in re.finditer(r"^(module|accept|reject) (.*)((?:\n  .*)*)", text, re.MULTILINE):
        kind, heading, body = match.groups()
        words, edits = "", ""
        if kind == "module":
            base_setting = heading.split()
            stage = base_setting.pop() if base_setting[-1][0].isupper() else "GLCompute"
            base = ["stage Kernel"] if stage == "Kernel" else []
            base += [] if "OpEntryPoint" in body else [f'OpEntryPoint {stage} %main "main"']
            base += [f"OpExecutionMode %main {mode}" for mode in MODES.get(stage, [])] + items(body)
        elif kind == "reject":
            words, edits = (heading + body).split(": ", 1)
        else:
            edits = heading + body
        setting, lines = edited(base_setting, base, items(edits))
        name = f"{path.name}:{len(text[: match.start()].splitlines()) + 1}"
        cases.append(Case(name, setting[0], tuple(setting[1:]), kind != "reject", words, 0, False, lines))
    return cases


if __name__ == "__main__":
    sys.exit(validate_test.main(read_cases, "variations/*.txt"))
