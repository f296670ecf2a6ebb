"""Small programs, and what each pass must leave of them. The cases are in the .cases files beside this one.

A case opens with "== NAME: PASSES" and has IR text, in which capitals stand for what NAMES says.
Lines that begin with a number and "x" say how many lines of the resulting kernel match a regular expression;
a line that begins with "refused" gives words of the line at fault, a colon, and words of the message.
"""

import re
import sys
from pathlib import Path

import tooling

KERNEL = """function "k" kernel size=36 alignment=8 max_workgroup_size=64
    argument kind=buffer space=global size=8
    argument kind=buffer space=global offset=8 size=8
    argument kind=buffer space=global offset=16 size=8 restrict
    argument kind=buffer space=global offset=24 size=8 restrict
    argument offset=32 size=4
b1:"""
NAMES = {"KERNEL": KERNEL, "LANE": "local_id:i32", "NUMBER": "kernel_parameter(32):i32"}
NAMES |= {name: f"kernel_parameter({8 * i}):global" for i, name in enumerate(["A", "B", "ONLY_C", "ONLY_D"])}


def faults_of(passes, body):
    demands = re.findall(r"^(\d+x|refused) (.*)", body, re.M)
    text = re.sub(r"^(\d+x|refused) .*", "", "seawall-ir 1\n" + body, flags=re.M)
    text = re.sub(r"\b[A-Z][A-Z_]*\b", lambda word: NAMES[word[0]], text)
    done = tooling.attempt(text, passes)
    kernel = done.stdout.partition('function "k"')[2].partition("\nfunction ")[0].splitlines()
    assert demands
    for count, pattern in demands:
        if count == "refused":
            line, _, message = done.stderr.partition(": ")
            where, _, wanted = pattern.partition(": ")
            if (
                done.returncode != 77
                or wanted not in message
                or where not in text.splitlines()[int(line) - 1]
            ):
                yield f"wanted a refusal at {pattern}, got status {done.returncode}: {done.stderr}"
        elif done.returncode:
            yield done.stderr
        elif sum(bool(re.search(pattern, line)) for line in kernel) != int(count[:-1]):
            yield "\n".join([f"wanted {count} {pattern} in", *kernel])


failed = False
for path in sorted(Path(__file__).parent.glob("*.cases")):
    for name, passes, body in re.findall(r"^== (.*): (.*)\n((?:(?!==).*\n)*)", path.read_text(), re.M):
        if fault := next(faults_of(passes, body), None):
            print(f"{path.name}: {name}: {fault}")
            failed = True
sys.exit(failed)
