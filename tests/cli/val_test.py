"""`seawall val` as a command: its inputs, messages and exit statuses. The rules' cases are in tests/spirv/val."""

import json
import unittest

from command import CommandTest, pack, unpack

SHADER = """OpCapability Shader
%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "blur.comp"
%text = OpString "// made up\n#line 1\none\ntwo\n"
{sources}
OpName %main "main"
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
%type = OpTypeFunction %void
{declarations}
%main = OpFunction %void None %type
%entry = OpLabel
{code}
OpReturn
OpFunctionEnd
"""
MISTAKE = "%sum = OpIAdd %uint %two %uint"


def shader(code: str = "", sources: str = "", declarations: str = "") -> str:
    return SHADER.format(code=code, sources=sources, declarations=declarations)


class ValTest(CommandTest):
    def binary(self, text: str, name: str = "a.spv") -> str:
        return self.write(name, self.succeed("as", "-o", "-", stdin=text.encode()))

    def errors(self, *words: str) -> list[dict[str, object]]:
        errors: list[dict[str, object]] = json.loads(self.start("val", "--json", *words).stdout)["errors"]
        return errors

    def test_every_form_of_a_valid_module_is_met_with_silence(self) -> None:
        little = self.read(self.binary(shader()))
        words = unpack("I", little)
        big = b"".join(word.to_bytes(4, "big") for word in words)
        for form in little, big, shader().encode(), ", ".join(f"0x{word:08x}" for word in words).encode():
            self.assertEqual(self.succeed("val", stdin=form), b"")

    def test_a_binary_is_shown_with_names_and_source(self) -> None:
        sources = 'OpSource GLSL 450 %file "first\nsec"\nOpSourceContinued "ond\x1b\nthird"'
        name = self.binary(shader(f"OpLine %file 2 7\n{MISTAKE}", sources))
        lines = self.refuse(1, "^a.spv: error: %uint is a type", "val", name).splitlines()
        self.assertRegex(lines[1], r"^  %\d+ = OpIAdd %uint %uint_2 %uint$")
        self.assertRegex(lines[2], r"^  at word \d+, in %main, from blur.comp:2:7$")
        self.assertEqual(lines[3:], ["  | second?"])

    def test_shader_debug_info_gives_the_source_too(self) -> None:
        line = "%line = OpExtInst %void %debug DebugLine %source %two %two %two %two"
        text = shader(
            f"{line}\n{MISTAKE}", declarations="%source = OpExtInst %void %debug DebugSource %file %text"
        )
        (error,) = self.errors(self.binary(text))
        self.assertEqual(
            [error[f"source_{key}"] for key in ("file", "line", "text")], ["blur.comp", 2, "two"]
        )
        self.assertEqual(unpack("I", self.read("a.spv"))[int(str(error["word"]))], 5 << 16 | 128)

    def test_text_is_shown_as_written(self) -> None:
        (error,) = self.errors(self.write("a.spvasm", shader(MISTAKE)))
        self.assertEqual(error["instruction"], MISTAKE)
        self.assertEqual(error["line"], shader(MISTAKE).splitlines().index(MISTAKE) + 1)

    def test_rule_ids_are_for_vulkan(self) -> None:
        name = self.write("a.spvasm", shader(declarations="%five = OpTypeVector %uint 5"))
        self.refuse(1, r"not 5 \[VUID-StandaloneSpirv-None-12295\]\n", "val", "--target-env=vulkan1.3", name)
        self.refuse(1, r"not 5\n", "val", name)

    def test_many_files_keep_their_order(self) -> None:
        (self.folder / "all/below").mkdir(parents=True)
        self.write("all/notes.txt", "not a module")
        good, bad = (self.read(self.binary(shader(code))) for code in ("", MISTAKE))
        wanted = [(self.write(f"all/below/{i:02}.spv", bad if i % 3 else good), not i % 3) for i in range(40)]
        done = self.start("val", "--json", "missing.spv", "all")
        verdicts = [
            (verdict["file"], verdict["valid"]) for verdict in map(json.loads, done.stdout.splitlines())
        ]
        self.assertEqual((done.returncode, verdicts), (1, [("missing.spv", False), *wanted]))

    def test_a_flood_of_errors_is_counted(self) -> None:
        text = shader("\n".join(f"%sum{i} = OpIAdd %uint %two %uint" for i in range(1005)))
        self.refuse(1, "and 5 more\n$", "val", self.write("a.spvasm", text))

    def test_headers(self) -> None:
        words = unpack("I", self.read(self.binary(shader())))
        self.refuse(
            1, "is SPIR-V 1.6, but vulkan1.1 takes at most 1.3", "val", "--target-env", "vulkan1.1", "a.spv"
        )
        for pattern, damaged in {
            "not the magic number": [0xDEADBEEF, *words[1:]],
            "none of SPIR-V 1.0 to 1.6": [words[0], 0x10700, *words[2:]],
            "id bound is 4294967295": [*words[:3], 2**32 - 1, *words[4:]],
            "all ids are below 2": [*words[:3], 2, *words[4:]],
            "OpCapability at word 5 is cut short": words[:6],
            "inside the header": [],
        }.items():
            self.refuse(1, pattern, "val", self.write("b.spv", pack("I", damaged)))

    def test_wrong_usage_exits_as_spirv_val_does(self) -> None:
        self.refuse(1, "unknown option `--fast`", "val", "--fast")
        self.refuse(1, "unknown target environment `metal`", "val", "--target-env", "metal")
        self.refuse(1, "--max-id-bound needs a value", "val", "--max-id-bound")
        self.refuse(1, "takes a number", "val", "--max-id-bound", "-1")
        self.assertIn(b"opencl2.2embedded", self.succeed("val", "--help"))

    def test_deep_nesting_needs_no_stack(self) -> None:
        depth = 10_000
        down = "".join(
            f"OpSelectionMerge %m{i} None\nOpSwitch %two %m{i} 0 %t{i}\n%t{i} = OpLabel\n"
            for i in range(depth)
        )
        up = "".join(f"OpBranch %m{i}\n%m{i} = OpLabel\n" for i in reversed(range(depth)))
        name = self.write("a.spvasm", shader(down + up))
        self.succeed("val", "--max-control-flow-nesting-depth", depth, name)
        self.assertEqual(len(self.errors(name)), 1)


if __name__ == "__main__":
    unittest.main()
