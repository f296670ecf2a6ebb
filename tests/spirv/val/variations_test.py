"""Validates small modules and variations of them: the files in variations/.

    module ENV [FLAGS] [STAGE]     starts a valid module; the indented lines that follow are its instructions
    accept EDIT | EDIT ...         the module stays valid after these edits
    reject TEXT: EDIT | EDIT ...   it does not, and the error contains TEXT

An edit is `+ INSTRUCTION`, `- TEXT` (drops the lines with it), `OLD => NEW` or `@ ENV [FLAGS]`. Instructions are
sorted into their sections, code goes into %main, and `code:` opens further functions. These names define themselves:
%void %bool %u32 %i16 %f64 %v4f32 %m3v4f32, %c7 (a 32-bit constant), and pointers such as %Uniform_u32.

With SPIRV_VAL set to the path of spirv-val, the verdicts are also held against that program's.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SECTIONS = [
    "Capability",
    "Extension",
    "ExtInstImport",
    "MemoryModel",
    "EntryPoint",
    "ExecutionMode(Id)?",
    r"\w*Decorat\w+",
    r"Type\w+|(Spec)?Constant\w*|Undef|(Untyped)?Variable(KHR)?(?! \S+ Function)",
    r"(Untyped)?Variable(KHR)?",
    r"\w+",
]
GLOBALS = 7
STAGE_MODES = {"GLCompute": ["LocalSize 1 1 1"], "Fragment": ["OriginUpperLeft"]}
NAMES = [
    (r"void", "OpTypeVoid"),
    (r"bool", "OpTypeBool"),
    (r"main_type", "OpTypeFunction %void"),
    (r"u(\d+)", r"OpTypeInt \1 0"),
    (r"i(\d+)", r"OpTypeInt \1 1"),
    (r"f(\d+)", r"OpTypeFloat \1"),
    (r"v(\d)([uif]\d+)", r"OpTypeVector %\2 \1"),
    (r"m(\d)(v\w+)", r"OpTypeMatrix %\2 \1"),
    (r"c(\d+)", r"OpConstant %u32 \1"),
    (r"([A-Z][A-Za-z]+)_(\w+)", r"OpTypePointer \1 %\2"),
]


def section(line):
    return next(n for n, opcode in enumerate(SECTIONS) if re.match(rf"(%\w+ = )?Op({opcode})( |$)", line))


def assembly(lines):
    parts = [[] for _ in SECTIONS]
    functions = [line[5:] for line in lines if line.startswith("code:")]
    for line in lines:
        if not line.startswith("code:"):
            parts[section(line)].append(line)
    defined = set(re.findall(r"%(\w+) =", "\n".join(lines)))
    declarations = []

    def define_names(line):
        for name in re.findall(r"%(\w+)", line):
            for pattern, text in NAMES:
                if name not in defined and (match := re.fullmatch(pattern, name)):
                    defined.add(name)
                    define_names(match.expand(text))
                    declarations.append(f"%{name} = {match.expand(text)}")

    for line in parts[GLOBALS]:
        define_names(line)
        declarations.append(line)
    head = sum(parts[:GLOBALS], [])
    code = [
        "%main = OpFunction %void None %main_type",
        "%entry = OpLabel",
        *sum(parts[GLOBALS + 1 :], []),
        "OpReturn",
        "OpFunctionEnd",
        *functions,
    ]
    for line in head + code:
        define_names(line)
    return "\n".join(head + declarations + code) + "\n"


def edited(flags, lines, edits):
    for edit in filter(None, map(str.strip, edits.split(" | "))):
        before = flags, lines
        if edit.startswith("@ "):
            flags = edit[2:].split()
        elif edit.startswith("+ "):
            lines = [*lines, edit[2:]]
        elif edit.startswith("- "):
            lines = [line for line in lines if edit[2:] not in line]
        else:
            old, new = (side.strip() for side in edit.split("=>"))
            lines = [line.replace(old, new).strip() for line in lines]
        assert (flags, lines) != before, f"the edit changes nothing: {edit}"
    return flags, lines


def cases(path):
    """Yields the place, the flags, the assembly, and the text of the error or None."""
    for match in re.finditer(r"^(module|accept|reject) (.*)((?:\n  .*)*)", text := path.read_text(), re.M):
        place = f"{path.name}:{text.count(chr(10), 0, match.start()) + 1}"
        kind, rest, more = match.groups()
        if kind == "module":
            flags = rest.split()
            stage = flags.pop() if flags[-1][0].isupper() else "GLCompute"
            lines = [line.strip() for line in re.split(r"\n| \| ", more) if line.strip()]
            defaults = ["OpCapability Shader"] if stage != "Kernel" else []
            defaults += [
                line
                for line in ("OpMemoryModel Logical GLSL450", f'OpEntryPoint {stage} %main "main"')
                if line.split()[0] not in more
            ]
            lines = (
                defaults + [f"OpExecutionMode %main {mode}" for mode in STAGE_MODES.get(stage, [])] + lines
            )
            yield place, flags, assembly(lines), None
        else:
            error, edits = rest.split(": ", 1) if kind == "reject" else (None, rest)
            new_flags, new_lines = edited(flags, lines, edits + more.replace("\n", " | "))
            yield place, new_flags, assembly(new_lines), error


def problem(flags, source, error, folder):
    seawall, binary = os.environ["SEAWALL"], folder / "case.spv"
    (folder / "case.spvasm").write_text(source)
    subprocess.run(
        [seawall, "as", "--target-env", flags[0], folder / "case.spvasm", "-o", binary], check=True
    )
    ours = subprocess.run([seawall, "val", "--target-env", *flags, binary], capture_output=True, text=True)
    if ours.returncode != (error is not None) or (error or "") not in ours.stderr:
        return f"wanted {error or 'no error'}, and got status {ours.returncode}: {ours.stderr}"
    if peer := os.environ.get("SPIRV_VAL"):
        theirs = subprocess.run([peer, "--target-env", *flags, binary], capture_output=True, text=True)
        if theirs.returncode != ours.returncode:
            return f"spirv-val disagrees: {theirs.stderr}"
    return None


def main():
    count = failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for path in sorted(Path(__file__).with_name("variations").glob("*.txt")):
            for place, flags, source, error in cases(path):
                count += 1
                if message := problem(flags, source, error, Path(folder)):
                    failures += 1
                    print(f"{place}: {message}")
    print(f"{count - failures} of {count} cases pass")
    return bool(failures) or not count


if __name__ == "__main__":
    sys.exit(main())
