"""Checks that the simplifying passes do what they are for. That they keep meanings is tested in meaning_test.c.

A case in cases/ is `=== title: passes`, a function, `---`, and the blocks that the passes should leave.
"""

import os
import re
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).parent
TOOL = Path(os.environ["SEAWALL_BUILD"]) / "tests" / "passes_run_tool"
PARAMETERS = {"x": "i32", "y": "i32", "z": "i32", "a": "i64", "b": "i64", "h": "i16", "p": "i1", "q": "i1",
              "f": "f32", "g": "f32", "m": "global", "w": "workgroup"}  # fmt: skip
TOKEN = re.compile(r"\w+\([<=>?]+\)|[()]|[^\s()]+")


def run(functions: str, passes: list[str]) -> list[str]:
    """The blocks of each function after the passes."""
    done = subprocess.run(
        [TOOL, *passes], input=f"seawall-ir 1\n{functions}", text=True, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return [text.strip() for text in re.split(r"^function .*", done.stdout, flags=re.MULTILINE)[1:]]


def operand(tokens: list[str], lines: list[str], type_before: str) -> tuple[str, str]:
    """Takes an expression from the tokens and adds its instructions. Gives its value and type."""
    token = tokens.pop(0)
    if token in PARAMETERS:
        return f"parameter({list(PARAMETERS).index(token)}):{PARAMETERS[token]}", PARAMETERS[token]
    if token != "(":
        return (token, token.split(":")[1]) if ":" in token else (f"{token}:{type_before}", type_before)
    op, _, result = tokens.pop(0).partition(":")
    args: list[tuple[str, str]] = []
    while tokens[0] != ")" and not tokens[0].startswith(("no_", "may_")):
        args.append(operand(tokens, lines, args[-1][1] if args else ""))
    flags = " ".join(iter(lambda: tokens.pop(0), ")"))
    result = result or ("i1" if "compare" in op else args[0][1])
    lines.append(f"%{len(lines)}:{result} = {op} {', '.join(value for value, _ in args)} {flags}")
    return f"%{len(lines) - 1}", result


def function_of(expression: str) -> str:
    lines: list[str] = []
    value, result = operand(TOKEN.findall(expression), lines, "")
    header = f'function "f" parameters={",".join(PARAMETERS.values())} results={result}'
    # Folding puts older values first, so the parameters are mentioned in order by a call.
    mention = ", ".join(operand([name], [], "")[0] for name in PARAMETERS)
    return "\n".join([header, "entry:", f"call_indirect 0:generic, {mention}", *lines, f"return {value}", ""])


class Cases(unittest.TestCase):
    maxDiff = None

    def test_folds(self) -> None:
        rules = [
            line.split(" -> ")
            for line in (HERE.parent / "ir" / "folds.txt").read_text().splitlines()
            if line and not line.startswith(";")
        ]
        found = run("".join(function_of(before) for before, _ in rules), ["simplify"])
        wanted = run("".join(function_of(after) for _, after in rules), [])
        for rule, ours, theirs in zip(rules, found, wanted, strict=True):
            with self.subTest(rule[0]):
                self.assertEqual(ours, theirs)

    def test_passes(self) -> None:
        for path in sorted((HERE / "cases").glob("*.txt")):
            for case in path.read_text().split("=== ")[1:]:
                heading, _, rest = case.partition("\n")
                before, _, after = rest.partition("---\n")
                with self.subTest(heading):
                    self.assertEqual(run(before, heading.split(": ")[1].split()), [after.strip()])

    def test_a_long_function_collapses(self) -> None:
        """Each stage is a loop that runs once, around a triangle."""
        stages, lines = (
            5000,
            ['function "f" parameters=i1,i32 results=i32', "e0:", "%x0:i32 = abs parameter(1):i32"],
        )
        for n in range(1, stages + 1):
            lines += [f"jump h{n}", f"h{n}:", f"%i{n}:i32 = phi 0:i32 from e{n - 1}, %n{n} from j{n}",
                      f"%x{n}:i32 = phi %x{n - 1} from e{n - 1}, %y{n} from j{n}", f"%n{n}:i32 = add %i{n}, 1:i32",
                      f"%c{n}:i1 = ucompare(<) %i{n}, 1:i32", f"branch %c{n}, b{n}, e{n}", f"b{n}:",
                      f"branch parameter:i1, t{n}, j{n}", f"t{n}:", f"%t{n}:i32 = mul %x{n}, %x{n}", f"jump j{n}",
                      f"j{n}:", f"%y{n}:i32 = phi %x{n} from b{n}, %t{n} from t{n}", f"jump h{n}",
                      f"e{n}:"]  # fmt: skip
        [left] = run("\n".join([*lines, f"return %x{stages}"]), ["simplify", "rotate", "flatten"])
        self.assertEqual((left.count(":\n"), left.count("select")), (1, stages))


if __name__ == "__main__":
    unittest.main()
