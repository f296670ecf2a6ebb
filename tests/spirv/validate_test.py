"""Runs the validator's cases in val/*.txt.

    validate_test.py [--peer SPIRV_VAL] [--show] [FILE | FILE:WORDS_OF_A_NAME]...

--peer asks that program for the same verdicts instead, and --show prints each whole module and its errors.

A case is a heading and a few lines of assembly:

    == name | environment and flags | accept
    == name | environment and flags | reject: words in the errors
    == name | environment and flags | reject 2: words | peer differs

A rejected case must give exactly as many errors as its heading says, if it says. The lines are sorted into their
sections, and code goes in %main, before any whole functions. The rest of the module is supplied:

- An entry point for GLCompute, or as a line `stage Fragment` says, with its capability, its usual modes unless the
  case has some, and its interface. `stage none` makes a library.
- Whatever is used but not defined of: %void, %bool, %int, %uint, %float and the other names in SCALARS, %v3float,
  %m2v4float, %ptr_Function_int, %int_3, %int_n1, %float_0_5, %true, %false, %null_TYPE, %undef_TYPE, %glsl, %opencl.
  A case declares its own capabilities for them.

If the first line is `raw`, the rest is the whole module. Lines that start with # are comments.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

SCALARS = {
    "void": "Void", "bool": "Bool", "half": "Float 16", "float": "Float 32", "double": "Float 64",
    "char": "Int 8 1", "uchar": "Int 8 0", "short": "Int 16 1", "ushort": "Int 16 0",
    "int": "Int 32 1", "uint": "Int 32 0", "long": "Int 64 1", "ulong": "Int 64 0",
}  # fmt: skip
NUMBERS = "|".join(list(SCALARS)[2:])
SUPPLIED = [
    *((name, f"OpType{rest}") for name, rest in SCALARS.items()),
    (rf"v(\d+)(bool|{NUMBERS})", r"OpTypeVector %\2 \1"),
    (r"m(\d)(v\d\w+)", r"OpTypeMatrix %\2 \1"),
    (r"ptr_([A-Za-z]+)_(\w+)", r"OpTypePointer \1 %\2"),
    (rf"({NUMBERS})_(\d+|0x[0-9a-f]+)", r"OpConstant %\1 \2"),
    (rf"({NUMBERS})_n(\d+)", r"OpConstant %\1 -\2"),
    (r"(half|float|double)_(\d+)_(\d+)", r"OpConstant %\1 \2.\3"),
    ("true", "OpConstantTrue %bool"),
    ("false", "OpConstantFalse %bool"),
    (r"null_(\w+)", r"OpConstantNull %\1"),
    (r"undef_(\w+)", r"OpUndef %\1"),
    ("main_type", "OpTypeFunction %void"),
    ("glsl", 'OpExtInstImport "GLSL.std.450"'),
    ("opencl", 'OpExtInstImport "OpenCL.std"'),
]
SECTIONS = {
    "capabilities": "OpCapability",
    "extensions": "OpExtension",
    "imports": "OpExtInstImport",
    "model": "OpMemoryModel|OpSamplerImageAddressingModeNV",
    "entry points": "OpEntryPoint",
    "modes": "OpExecutionMode(Id)?",
    "sources": r"OpString|OpSource\w*",
    "names": "Op(Member)?Name",
    "processes": "OpModuleProcessed",
    "annotations": r"Op\w*Decorat\w*",
    "declarations": r"OpType\w+|Op(Spec)?Constant\w*|OpUndef",
}
MESH_MODES = ["LocalSize 1 1 1", "OutputVertices 3", "OutputPrimitivesEXT 1", "OutputTrianglesEXT"]
RAY_STAGES = ["RayGeneration", "Intersection", "AnyHit", "ClosestHit", "Miss", "Callable"]
STAGES: dict[str, tuple[str, str, list[str]]] = {  # capability, extension, modes
    "GLCompute": ("Shader", "", ["LocalSize 1 1 1"]),
    "Vertex": ("Shader", "", []),
    "Fragment": ("Shader", "", ["OriginUpperLeft"]),
    "Geometry": ("Geometry", "", ["InputPoints", "OutputPoints", "OutputVertices 1"]),
    "TessellationControl": ("Tessellation", "", ["OutputVertices 3"]),
    "TessellationEvaluation": ("Tessellation", "", ["Triangles"]),
    "Kernel": ("Kernel", "", []),
    "TaskEXT": ("MeshShadingEXT", "SPV_EXT_mesh_shader", MESH_MODES[:1]),
    "MeshEXT": ("MeshShadingEXT", "SPV_EXT_mesh_shader", MESH_MODES),
    "TaskNV": ("MeshShadingNV", "SPV_NV_mesh_shader", MESH_MODES[:1]),
    "MeshNV": ("MeshShadingNV", "SPV_NV_mesh_shader", MESH_MODES),
    **{f"{name}KHR": ("RayTracingKHR", "SPV_KHR_ray_tracing", []) for name in RAY_STAGES},
    "none": ("Shader", "", []),
}
BEFORE_1_4 = re.compile(r"spv1\.[0-3]|vulkan1\.[01]|open.*")
TERMINATOR = re.compile(
    r"Op(Branch\w*|Switch|Return\w*|Kill|Unreachable|TerminateInvocation|"
    r"IgnoreIntersectionKHR|TerminateRayKHR|EmitMeshTasksEXT|AbortKHR)\b"
)


@dataclass
class Case:
    name: str
    environment: str
    flags: tuple[str, ...]
    valid: bool
    words: str
    error_count: int
    peer_differs: bool
    lines: list[str] = field(default_factory=list)


def read_cases(path: Path) -> list[Case]:
    cases: list[Case] = []
    for number, line in enumerate(map(str.strip, path.read_text().splitlines()), 1):
        if line.startswith("=="):
            name, setting, verdict, *rest = (part.strip() for part in line[2:].split("|"))
            flags = setting.split()
            environment = flags.pop(0) if flags and not flags[0].startswith("-") else "spv1.6"
            parts = re.fullmatch(r"(accept|reject) ?(\d*):? *(.*)", verdict)
            if not parts or (parts[1] == "reject" and not parts[3]):
                raise SystemExit(f"{path}:{number}: a verdict is `accept` or `reject: words`")
            label, count = f"{path.name}:{number}: {name}", int(parts[2] or 0)
            cases.append(
                Case(label, environment, tuple(flags), parts[1] == "accept", parts[3], count, bool(rest))
            )
        elif line and not line.startswith("#"):
            cases[-1].lines.append(line)
    return cases


def opcode_of(line: str) -> str:
    return line.split()[2 if line.startswith("%") else 0]


def section_of(line: str) -> str:
    opcode = opcode_of(line)
    if opcode in ("OpVariable", "OpUntypedVariableKHR"):
        return "variables" if line.split()[4] == "Function" else "declarations"
    if opcode.startswith("OpExtInst") and re.search(
        r" Debug(?!(No)?(Scope|Line)|Declare|Value|FunctionDef|Pr|Br)", line
    ):
        return "declarations"
    return next((name for name, pattern in SECTIONS.items() if re.fullmatch(pattern, opcode)), "code")


class Module:
    def __init__(self, case: Case) -> None:
        self.sections: dict[str, list[str]] = defaultdict(list)
        self.defined = {line.split()[0] for line in case.lines}
        stage, in_function = "GLCompute", False
        later = []
        for line in case.lines:
            if line.startswith("stage "):
                stage = line.split()[1]
                continue
            in_function |= opcode_of(line) == "OpFunction"
            section = "functions" if in_function else section_of(line)
            in_function &= opcode_of(line) != "OpFunctionEnd"
            if section == "declarations":
                self.supply_for(line)
            later.append(line)
            self.sections[section].append(line)
        for line in later:
            self.supply_for(line)
        self.add_frame(stage, case.environment)

    def supply_for(self, line: str) -> None:
        for name in re.findall(r"%(\w+)", line):
            for pattern, template in SUPPLIED if f"%{name}" not in self.defined else []:
                if match := re.fullmatch(pattern, name):
                    self.defined.add(f"%{name}")
                    definition = f"%{name} = {match.expand(template)}"
                    self.supply_for(definition)
                    self.sections[section_of(definition)].append(definition)
                    break

    def add_frame(self, stage: str, environment: str) -> None:
        sections = self.sections
        capability, extension, modes = STAGES[stage]
        extras = {"Kernel": ["Addresses"], "none": ["Linkage"]}.get(stage, [])
        sections["capabilities"][:0] = [f"OpCapability {name}" for name in [capability, *extras]]
        sections["extensions"] += [f'OpExtension "{extension}"'] if extension else []
        if not sections["model"]:
            sections["model"] = [
                "OpMemoryModel " + ("Physical64 OpenCL" if stage == "Kernel" else "Logical GLSL450")
            ]
        if stage != "none" and not any("%main" in line.split() for line in sections["entry points"]):
            classes = "Input|Output" if BEFORE_1_4.fullmatch(environment) else r"\w+"
            pattern = rf"(%\w+) = Op(?:Variable|UntypedVariableKHR) %\w+ (?:{classes})\b"
            interface = " ".join(re.findall(pattern, "\n".join(sections["declarations"])))
            sections["entry points"].insert(0, f'OpEntryPoint {stage} %main "main" {interface}')
            if not any("%main" in line.split() for line in sections["modes"]):
                sections["modes"] += [f"OpExecutionMode %main {mode}" for mode in modes]
        if "%main" not in self.defined:
            same = [
                line.split()[0] for line in sections["declarations"] if line.endswith("OpTypeFunction %void")
            ]
            heading = f"%main = OpFunction %void None {same[0] if same else '%main_type'}"
            self.supply_for(heading)
            code = sections["code"]
            ending = [] if code and TERMINATOR.match(code[-1]) else ["OpReturn"]
            body = [heading, "%entry = OpLabel", *sections["variables"], *code, *ending, "OpFunctionEnd"]
            sections["functions"][:0] = body

    def text(self) -> str:
        return "".join(f"{line}\n" for name in [*SECTIONS, "functions"] for line in self.sections[name])


def text_of(case: Case) -> str:
    return "\n".join(case.lines[1:]) + "\n" if case.lines[:1] == ["raw"] else Module(case).text()


def judge(cases: list[Case], folder: Path, show: bool) -> list[str]:
    """The cases share their environment and flags, so one call does for all."""
    paths = [folder / f"{number}.spvasm" for number in range(len(cases))]
    for case, path in zip(cases, paths, strict=True):
        path.write_text(text_of(case))
    command = [os.environ["SEAWALL"], "val", "--json", "--target-env", cases[0].environment, *cases[0].flags]
    done = subprocess.run([*command, *paths], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1) or done.stderr:
        return [f"{cases[0].name} and others: exit {done.returncode}: {done.stderr}"]
    failures = []
    for case, line in zip(cases, done.stdout.splitlines(), strict=True):
        errors = json.loads(line)["errors"]
        said = "".join(f"\n    {e['message']} {e.get('rule', '')}" for e in errors)
        shown = "".join(
            f"\n    {e['message']} {e.get('rule', '')}\n      {e.get('instruction', '')}" for e in errors
        )
        if show:
            print(f"== {case.name}\n{text_of(case)}{shown}\n")
        if case.valid == bool(errors) or case.words not in said or case.error_count not in (0, len(errors)):
            wanted = "no error" if case.valid else f"{case.error_count or 'some'} with `{case.words}`"
            failures.append(f"{case.name}: wanted {wanted}, got:{shown or ' none'}")
    return failures


def ask_peer(case: Case, peer: Path, show: bool) -> list[str]:
    environment = ["--target-env", case.environment]
    assemble = [str(peer.with_name("spirv-as")), *environment, "-", "-o", "-"]
    done = subprocess.run(assemble, input=text_of(case).encode(), capture_output=True, check=False)
    if not done.returncode:
        command = [str(peer), *environment, *case.flags, "-"]
        done = subprocess.run(command, input=done.stdout, capture_output=True, check=False)
    said = done.stderr.decode().strip() or "valid"
    if show:
        print(f"== {case.name}\n{said}")
    agrees = (done.returncode == 0) == case.valid
    return [] if agrees != case.peer_differs else [f"{case.name}: the peer says: {said}"]


def main(read: Callable[[Path], list[Case]] = read_cases, files: str = "val/*.txt") -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--show", action="store_true")
    parser.add_argument("files", nargs="*")
    options = parser.parse_args()
    cases = []
    for argument in options.files or sorted(map(str, Path(__file__).parent.glob(files))):
        path, _, words = argument.partition(":")
        cases += [case for case in read(Path(path)) if words in case.name]
    if options.peer:
        failures = [failure for case in cases for failure in ask_peer(case, options.peer, options.show)]
    else:
        groups = defaultdict(list)
        for case in cases:
            groups[case.environment, case.flags].append(case)
        with tempfile.TemporaryDirectory() as folder:
            failures = [
                failure for group in groups.values() for failure in judge(group, Path(folder), options.show)
            ]
    print(*failures, f"{len(cases)} cases, {len(failures)} failures", sep="\n")
    return 1 if failures or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
