#!/usr/bin/env python3
"""Writes the SPIR-V enums and tables from Khronos's grammar. src/spirv/grammar.h describes the result."""

import argparse
import json
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Json = dict[str, Any]

# The grammar files do not say what a module imports them as. A name that ends in "*" takes any version.
EXTENDED_SETS = [
    ("GLSL_STD_450", "glsl.std.450", "GLSL.std.450"),
    ("OPENCL_STD", "opencl.std.100", "OpenCL.std"),
    ("PLAIN_DEBUG", "debuginfo", "DebugInfo"),
    ("OPENCL_DEBUG", "opencl.debuginfo.100", "OpenCL.DebugInfo.100"),
    ("SHADER_DEBUG", "nonsemantic.shader.debuginfo", "NonSemantic.Shader.DebugInfo.*"),
    ("CLSPV", "nonsemantic.clspvreflection", "NonSemantic.ClspvReflection.*"),
    ("VKSP", "nonsemantic.vkspreflection", "NonSemantic.VkspReflection.*"),
    ("BREAK", "nonsemantic.debugbreak", "NonSemantic.DebugBreak"),
    ("PRINTF", "nonsemantic.debugprintf", "NonSemantic.DebugPrintf"),
    ("AMD_GCN", "spv-amd-gcn-shader", "SPV_AMD_gcn_shader"),
    ("AMD_BALLOT", "spv-amd-shader-ballot", "SPV_AMD_shader_ballot"),
    ("AMD_VERTEX", "spv-amd-shader-explicit-vertex-parameter", "SPV_AMD_shader_explicit_vertex_parameter"),
    ("AMD_MINMAX", "spv-amd-shader-trinary-minmax", "SPV_AMD_shader_trinary_minmax"),
    ("TOSA", "tosa.001000.1", "TOSA.001000.1"),
    ("MOTION_ENGINE", "arm.motion-engine.100", "Arm.MotionEngine.100"),
]
SUPERSEDED_SETS = {"nonsemantic.shader.debuginfo.100"}

# These only change rules, so no entry of the grammar names them.
OTHER_EXTENSIONS = [
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_KHR_non_semantic_info",
]

CATEGORIES = {"Id": "ID", "Literal": "LITERAL", "Composite": "PAIR", "ValueEnum": "VALUE", "BitEnum": "MASK"}
QUANTIFIERS = {"": 0, "?": 1, "*": 2}
VENDORS = "KHR|EXT|NVX|NV|AMDX|AMD|INTEL|ALTERA|ARM|QCOM|GOOGLE|VALVE|HUAWEI"
NO_VERSION = 0xFF
NAME_SLOTS = 8192
PLAIN_OPCODES, PLAIN_WORDS = 256, 8  # as in src/spirv/grammar.h


def constant(name: str) -> str:
    """ConvertFToU becomes CONVERT_F_TO_U, and WarpIDNV becomes WARP_ID_NV."""
    name = re.sub(rf"(?<=.)({VENDORS})$", r"_\1", name.replace("NaN", "Nan"))
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", name)
    return re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")


def version_byte(text: str) -> int:
    return NO_VERSION if text == "None" else int(text.replace(".", ""), 16)


def name_hash(table: int, name: str) -> int:
    """The same as in src/spirv/grammar.c."""
    result = table
    for byte in name.encode():
        result = (result * 33 + byte) & 0xFFFFFFFF
    return (result * 0x9E3779B1 & 0xFFFFFFFF) * NAME_SLOTS >> 32


@dataclass
class Table:
    """An operand kind, the core instructions or an extended set."""

    identifier: str
    name: str
    category: str
    prefix: str = ""
    rows: list[Json] = field(default_factory=list)
    scope: str = ""  # the extended set whose own operand kinds come before the core's
    bases: list[str] = field(default_factory=list)


def row_value(row: Json) -> int:
    return int(str(row.get("opcode", row.get("value"))), 0)


def row_names(row: Json) -> list[str]:
    return [row.get("opname") or row["enumerant"], *row.get("aliases", [])]


def without_debug(name: str, scope: str) -> str:
    return name.removeprefix("Debug") if scope.endswith("DEBUG") else name


def kind_tables(grammar: Json, scope: str) -> list[Table]:
    tables = []
    for kind in grammar.get("operand_kinds", []):
        prefix = f"{scope}_{constant(without_debug(kind['kind'], scope))}".lstrip("_")
        rows, category = kind.get("enumerants", []), CATEGORIES[kind["category"]]
        table = Table(
            f"SPV_KIND_{prefix}", kind["kind"], category, prefix, rows, scope, kind.get("bases", [])
        )
        tables.append(table)
    return tables


class Grammar:
    def __init__(self, folder: Path) -> None:
        def read(name: str) -> Json:
            result: Json = json.loads((folder / "unified1" / f"{name}.grammar.json").read_text("utf-8"))
            return result

        present = {path.name[8:-13] for path in (folder / "unified1").glob("extinst.*.grammar.json")}
        if unknown := present - SUPERSEDED_SETS - {file for _, file, _ in EXTENDED_SETS}:
            raise SystemExit(f"error: add these to EXTENDED_SETS: {', '.join(sorted(unknown))}")
        self.core = read("spirv.core")
        self.kinds = [Table("SPV_KIND_NONE", "", "NONE"), *kind_tables(self.core, "")]
        self.sets = [
            Table("SPV_SET_UNKNOWN", "", "NONE"),
            Table("SPV_SET_NON_SEMANTIC", "NonSemantic.*", "NONE"),
        ]
        for scope, file, name in EXTENDED_SETS:
            grammar = read(f"extinst.{file}")
            self.kinds += kind_tables(grammar, scope)
            self.sets.append(Table(f"SPV_SET_{scope}", name, "NONE", scope, grammar["instructions"], scope))
        self.opcodes = Table("", "opcode", "NONE", "OP", self.core["instructions"])
        named = (
            name
            for table in [*self.kinds, *self.sets, self.opcodes]
            for row in table.rows
            for name in row.get("extensions", [])
        )
        self.extensions = sorted({*named, *OTHER_EXTENSIONS})
        rows = [{"enumerant": name, "value": number} for number, name in enumerate(self.extensions)]
        self.tables = [
            *self.kinds,
            *self.sets,
            self.opcodes,
            Table("", "extension", "NONE", "EXTENSION", rows),
        ]
        self.classes = [row["tag"] for row in self.core["instruction_printing_class"]]
        self.kind_numbers = {(kind.scope, kind.name): number for number, kind in enumerate(self.kinds)}
        capabilities = self.kinds[self.kind("", "Capability")].rows
        self.capabilities = {name: row_value(row) for row in capabilities for name in row_names(row)}
        registry = ElementTree.parse(folder / "spir-v.xml").findall("ids[@type='vendor']/id")
        self.generators = {
            int(tool.attrib["value"]): f"{tool.attrib['vendor']} {tool.get('tool', '')}".strip()
            for tool in registry
        }

    def kind(self, scope: str, name: str) -> int:
        return self.kind_numbers.get((scope, name)) or self.kind_numbers["", name]

    def banner(self) -> str:
        version = "{major_version}.{minor_version}, revision {revision}".format(**self.core)
        return (
            f"/* Made by `make spirv-tables` from the grammar of SPIR-V {version}. Do not edit.\n"
            " * The grammar is copyright The Khronos Group Inc., under the MIT licence. */\n"
            "/* clang-format off */\n"
        )


def enum(name: str, members: Iterable[tuple[str, object]]) -> str:
    lines = "".join(f"    {member} = {value},\n" for member, value in dict(members).items())
    return f"\ntypedef enum {name} {{\n{lines}}} {name};\n"


def counted_enum(name: str, members: Sequence[str], count: str) -> str:
    return enum(name, ((member, number) for number, member in enumerate([*members, count])))


def table_enum(table: Table) -> str:
    members: dict[str, str] = {}
    for row in table.rows:
        value = hex(row_value(row)) if table.category == "MASK" else str(row_value(row))
        for name in row_names(row):
            short = name.removeprefix("Op") if table.prefix == "OP" else name.removeprefix("SPV_")
            member = f"SPV_{table.prefix}_{constant(without_debug(short, table.scope))}"
            if members.setdefault(member, value) != value:
                raise SystemExit(f"error: {member} would have two values")
    return enum(f"spv_{table.prefix.lower()}", members.items())


def write_enums(grammar: Grammar) -> str:
    classes = [f"SPV_CLASS_{constant(tag)}" for tag in grammar.classes]
    return "".join(
        [
            grammar.banner(),
            "#ifndef SW_SPIRV_GENERATED_ENUMS_H\n#define SW_SPIRV_GENERATED_ENUMS_H\n\n",
            f"#define SPV_OP_LIMIT {max(map(row_value, grammar.opcodes.rows)) + 1}\n",
            f"#define SPV_CAPABILITY_LIMIT {max(grammar.capabilities.values()) + 1}\n",
            f"#define SPV_EXTENSION_COUNT {len(grammar.extensions)}\n",
            f"#define SPV_GENERATOR_LIMIT {max(grammar.generators) + 1}\n",
            f"#define SPV_NAME_SLOTS {NAME_SLOTS}\n",
            counted_enum("spv_kind", [kind.identifier for kind in grammar.kinds], "SPV_KIND_COUNT"),
            counted_enum("spv_set", [table.identifier for table in grammar.sets], "SPV_SET_COUNT"),
            counted_enum("spv_class", classes, "SPV_CLASS_COUNT"),
            *(table_enum(table) for table in grammar.tables if table.rows),
            "\n#endif\n",
        ]
    )


class Pool:
    """Runs of items in one array. Equal runs are stored once."""

    def __init__(self) -> None:
        self.items: list[object] = []
        self.starts: dict[tuple[object, ...], int] = {}

    def add(self, run: Iterable[object]) -> int:
        key = tuple(run)
        if key not in self.starts:
            self.starts[key] = len(self.items)
            self.items += key
        return self.starts[key]


def record(*fields: object) -> str:
    return "{" + ",".join(map(str, fields)) + "}"


def array(declaration: str, items: Iterable[object]) -> str:
    text = textwrap.fill(" ".join(f"{item}," for item in items), 110, break_long_words=False)
    return f"\nconst {declaration}[] = {{\n{text}\n}};\n"


class Tables:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.text, self.operands, self.numbers = Pool(), Pool(), Pool()
        self.entries = [record(0)]
        self.names = [record(0)]
        self.name_slots = [0] * NAME_SLOTS
        self.opcode_entries = [0] * (max(map(row_value, grammar.opcodes.rows)) + 1)
        self.string("")
        self.tables = [self.add_table(number, table) for number, table in enumerate(grammar.tables)]

    def string(self, text: str) -> int:
        return self.text.add(text.encode() + b"\0")

    def operand(self, scope: str, operand: Json) -> str:
        name = re.split(r"[,\n]", operand.get("name", ""))[0].replace("'", "").strip()
        kind = self.grammar.kind(scope, operand["kind"])
        return record(self.string(name), kind, QUANTIFIERS[operand.get("quantifier", "")])

    def add_name(self, table: int, name: str) -> None:
        slot = name_hash(table, name)
        while self.name_slots[slot]:
            slot = (slot + 1) % NAME_SLOTS
        self.name_slots[slot] = len(self.names)
        self.names.append(record(self.string(name), len(self.entries), len(name), table))

    def add_entry(self, table: Table, row: Json) -> None:
        grammar, name = self.grammar, row_names(row)[0]
        operands = row.get("operands", row.get("parameters", []))
        kinds = [operand["kind"] for operand in operands]
        needed = row.get("capabilities", [row["capability"]] if "capability" in row else [])
        capabilities = list(dict.fromkeys(grammar.capabilities[name] for name in needed))
        extensions = [grammar.extensions.index(name) for name in row.get("extensions", [])]
        self.entries.append(
            record(
                row_value(row),
                self.string(name),
                self.operands.add([self.operand(table.scope, operand) for operand in operands]),
                self.numbers.add(capabilities),
                self.numbers.add(extensions),
                len(name),
                len(operands),
                len(capabilities),
                len(extensions),
                version_byte(row.get("version", "1.0")),
                version_byte(row.get("lastVersion", "None")),
                grammar.classes.index(row.get("class", "@exclude")),
                int("IdResultType" in kinds),
                int("IdResult" in kinds),
            )
        )

    def plain_form(self, opcode: int) -> str:
        """As far as each operand is one word that needs no more reading."""
        rows = [row for row in self.grammar.opcodes.rows if row_value(row) == opcode]
        operands = rows[0].get("operands", []) if rows else []
        kinds: list[int] = []
        for operand in operands:
            if not operand["kind"].startswith("Id") and operand["kind"] != "LiteralInteger":
                break
            repeats = PLAIN_WORDS if operand.get("quantifier") == "*" else 1
            kinds += [self.grammar.kind("", operand["kind"])] * repeats
        least = 1 + sum("quantifier" not in operand for operand in operands)
        most = min(1 + len(kinds), PLAIN_WORDS) if rows else 0
        padded = [0xFF, *kinds, *[0xFF] * PLAIN_WORDS][:PLAIN_WORDS]
        results = sum(operand["kind"].startswith("IdResult") for operand in operands)
        return record(record(*padded), least, most, results)

    def add_table(self, number: int, table: Table) -> str:
        first = len(self.entries)
        for row in sorted(table.rows, key=row_value):
            for name in row_names(row):
                self.add_name(number, name)
            if table is self.grammar.opcodes:
                self.opcode_entries[row_value(row)] = len(self.entries)
            self.add_entry(table, row)
        bases = [self.grammar.kind("", base) for base in table.bases] or [0, 0]
        category = f"SW_SPIRV_{table.category}"
        return record(self.string(table.name), first, len(table.rows), category, record(*bases))

    def write(self) -> str:
        generators = self.grammar.generators
        tools = [self.string(generators.get(number, "")) for number in range(max(generators) + 1)]
        return "".join(
            [
                self.grammar.banner(),
                '#include "spirv/grammar.h"\n',
                array("sw_spirv_table sw_spirv_tables", self.tables),
                array("sw_spirv_entry sw_spirv_entries", self.entries),
                array("sw_spirv_operand_rule sw_spirv_operand_rules", self.operands.items),
                array("uint16_t sw_spirv_numbers", self.numbers.items),
                array("uint16_t sw_spirv_opcode_entries", self.opcode_entries),
                array("sw_spirv_plain_form sw_spirv_plain_forms", map(self.plain_form, range(PLAIN_OPCODES))),
                array("sw_spirv_spelling sw_spirv_spellings", self.names),
                array("uint16_t sw_spirv_spelling_slots", self.name_slots),
                array("uint32_t sw_spirv_generator_names", tools),
                "\n/* As numbers, because C promises string literals of only 4,095 characters. */",
                array("unsigned char sw_spirv_strings", self.text.items),
            ]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", type=Path, help="SPIRV-Headers' include/spirv, which holds spir-v.xml")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent.parent / "src/spirv/generated")
    options = parser.parse_args()
    grammar = Grammar(options.headers)
    (options.output / "enums.h").write_text(write_enums(grammar))
    (options.output / "tables.c").write_text(Tables(grammar).write())


if __name__ == "__main__":
    main()
