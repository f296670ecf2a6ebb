"""`seawall instrument`: valid modules in every stage, the buffers' layouts, and the records in words."""

import re
import struct
import subprocess
import unittest

from command import CommandTest, pack, unpack

PLACES = ["-t ref", "-t gfx900 --verify", "--device vulkan:llvmpipe"]

# Invocation i reads the descriptor that choices[i] names, in a loop, and then writes there.
CHOOSER = """#version 450
layout(local_size_x = 1, local_size_y = 2) in;
layout(binding = 0) buffer Choices { int choices[]; };
layout(set = 1, binding = 2) buffer Part { uint value; } parts[3];
void main() {
    uint i = gl_GlobalInvocationID.y;
    int choice = choices[i];
    choices[i] = int(atomicAdd(parts[choice].value, 1));
}
"""

RAW_CHAIN = """OpCapability Shader
OpCapability RawAccessChainsNV
OpExtension "SPV_NV_raw_access_chains"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %buffer
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%uint = OpTypeInt 32 0
%four = OpConstant %uint 4
%zero = OpConstant %uint 0
%block = OpTypeStruct %uint
%to_block = OpTypePointer StorageBuffer %block
%to_uint = OpTypePointer StorageBuffer %uint
%buffer = OpVariable %to_block StorageBuffer
%void = OpTypeVoid
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%entry = OpLabel
%word = OpRawAccessChainNV %to_uint %buffer %four %zero %zero
OpStore %word %four Aligned 4
OpReturn
OpFunctionEnd
"""

FOLLOWER = """#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
struct Link { Node next[1]; };
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Link link; uint values[]; };
layout(binding = 0) buffer Out { uint results[]; };
layout(push_constant) uniform Start { Node first; };
void main() {
    uint i = gl_WorkGroupID.x;
    Link link = first.link;
    results[i] = link.next[0].values[i];
}
"""

# Each stage's own lines, and the built-ins that its records need.
STAGES = {
    "vert": ("", "VertexIndex InstanceIndex"),
    "frag": ("", "FragCoord"),
    "comp": ("", "GlobalInvocationId"),
    "tesc": ("layout(vertices = 3) out;", "InvocationId PrimitiveId"),
    "tese": ("layout(triangles) in;", "PrimitiveId TessCoord"),
    "geom": ("layout(points) in; layout(points, max_vertices = 1) out;", "PrimitiveId InvocationId"),
}
TEXTURES = """#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_16bit_storage : require
{}
layout(constant_id = 0) const int count = 2;
layout(binding = 0) uniform texture2D pictures[];
layout(binding = 1) uniform sampler samplers[count];
layout(binding = 2, r32ui) uniform uimage2D counters[2];
layout(binding = 3) buffer Data {{ float16_t small; float values[]; }} data[];
layout(push_constant) uniform Choice {{ int which; }};
float look(texture2D picture, sampler all[count]) {{
    return textureLod(sampler2D(picture, all[which]), vec2(data[0].values[1]), 0).x;
}}
void main() {{
    for (int i = 0; i < data[which].values.length(); i++)
        data[nonuniformEXT(i)].values[i] = look(pictures[i], samplers) + float(data[i].small);
    imageAtomicAdd(counters[which], ivec2(0), 1);
}}
"""

# A pointer to one of two descriptors goes through a phi, a selection and a call. The first loop is one block, and
# the second has an access in its header. Words: the two indexes, which to take, and the sum of four reads.
POINTERS = """OpCapability Shader
OpCapability VariablePointersStorageBuffer
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %control DescriptorSet 0
OpDecorate %control Binding 0
OpDecorate %parts DescriptorSet 0
OpDecorate %parts Binding 1
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%uvec4 = OpTypeVector %uint 4
%0 = OpConstant %uint 0
%1 = OpConstant %uint 1
%2 = OpConstant %uint 2
%3 = OpConstant %uint 3
%block = OpTypeStruct %uvec4
%blocks = OpTypeArray %block %2
%to_block = OpTypePointer StorageBuffer %block
%to_blocks = OpTypePointer StorageBuffer %blocks
%to_uvec4 = OpTypePointer StorageBuffer %uvec4
%to_uint = OpTypePointer StorageBuffer %uint
%control = OpVariable %to_block StorageBuffer
%parts = OpVariable %to_blocks StorageBuffer
%signature = OpTypeFunction %void
%reading = OpTypeFunction %uint %to_uint
%main = OpFunction %void None %signature
%start = OpLabel
%to_words = OpAccessChain %to_uvec4 %control %0
%words = OpLoad %uvec4 %to_words
%i = OpCompositeExtract %uint %words 0
%j = OpCompositeExtract %uint %words 1
%which = OpCompositeExtract %uint %words 2
%is_first = OpIEqual %bool %which %0
%first = OpAccessChain %to_uint %parts %i %0 %0
%second = OpAccessChain %to_uint %parts %j %0 %0
%chosen = OpSelect %to_uint %is_first %first %second
OpBranch %loop
%loop = OpLabel
%pointer = OpPhi %to_uint %chosen %start %pointer %loop
%round = OpPhi %uint %0 %start %next %loop
%sum = OpPhi %uint %0 %start %more %loop
%value = OpLoad %uint %pointer
%more = OpIAdd %uint %sum %value
%next = OpIAdd %uint %round %1
%again = OpULessThan %bool %next %2
OpLoopMerge %between %loop None
OpBranchConditional %again %loop %between
%between = OpLabel
OpBranch %header
%header = OpLabel
%third = OpLoad %uint %chosen
OpLoopMerge %end %latch None
OpBranchConditional %is_first %inside %end
%inside = OpLabel
OpBranch %end
%latch = OpLabel
OpBranch %header
%end = OpLabel
%fourth = OpFunctionCall %uint %read %chosen
%both = OpIAdd %uint %third %fourth
%total = OpIAdd %uint %more %both
%result = OpAccessChain %to_uint %control %0 %3
OpStore %result %total
OpReturn
OpFunctionEnd
%read = OpFunction %uint None %reading
%parameter = OpFunctionParameter %to_uint
%body = OpLabel
%found = OpLoad %uint %parameter
OpReturnValue %found
OpFunctionEnd
"""


def arguments(*specs: str) -> list[str]:
    return [word for spec in specs for word in ("--arg", spec)]


def words(values: list[int]) -> str:
    return f"u32[{len(values)}]:" + ",".join(map(str, values))


class InstrumentTest(CommandTest):
    def glsl(self, source: str, stage: str = "comp", environment: str = "vulkan1.1") -> str:
        command = [
            "glslangValidator",
            "-V",
            "--quiet",
            "--target-env",
            environment,
            self.write(f"s.{stage}", source),
        ]
        subprocess.run([*command, "-o", "in.spv"], cwd=self.folder, check=True)
        return "in.spv"

    def position(self, module: str, opcode: str) -> int:
        lines = self.succeed("dis", "--no-header", module).decode().splitlines()
        return next(number for number, line in enumerate(lines) if opcode in line)

    def records(self, *run: object, at: int) -> list[int]:
        done = self.start("run", *run, "--save", f"{at}=records")
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        return unpack("I", self.read("records"))

    def test_every_stage_stays_valid(self) -> None:
        for stage, (lines, built_ins) in STAGES.items():
            environment = "vulkan1.0" if len(built_ins) % 2 else "vulkan1.2"
            with self.subTest(stage):
                listed = self.succeed(
                    "instrument",
                    self.glsl(TEXTURES.format(lines), stage, environment),
                    "--list",
                    "-o",
                    "out.spv",
                )
                self.succeed("val", "--target-env", environment, "out.spv")
                found = re.findall(r"BuiltIn (\w+)", self.succeed("dis", "out.spv").decode())
                self.assertLessEqual(set(built_ins.split()), set(found))
                operations = sorted(re.findall(r"Op\w+", listed.decode()))
                self.assertEqual(
                    operations,
                    [
                        "OpArrayLength",
                        "OpAtomicIAdd",
                        "OpImageSampleExplicitLod",
                        "OpLoad",
                        "OpLoad",
                        "OpStore",
                    ],
                )

    def test_the_layouts_of_records_and_descriptors(self) -> None:
        self.succeed("instrument", self.glsl(CHOOSER), "--set", 3, "--shader-id", 23, "-o", "out.spv")
        atomic = self.position("in.spv", "OpAtomicIAdd")
        # The flags' sets start at 3. Counts: 5 and 6 to 8. The flags' bindings: 9 and 10 to 12. Flags: 13 and 14 to 16.
        table = [3, 5, 6, 9, 10, 1, 0, 0, 3, 13, 0, 0, 14, 1, 1, 0, 1]
        parts = ["u32[1]:10", "null", "u32[1]:30"]
        for place in PLACES:
            with self.subTest(place):
                run = ["out.spv", *place.split(), "--global", "1,4"]
                found = self.records(
                    *run, *arguments("i32[4]:2,1,0,7", *parts, "u32[21]", words(table)), at=4
                )
                self.assertEqual(found[0], 20)
                self.assertCountEqual(
                    [found[1:11], found[11:]],
                    [[10, 23, atomic, 5, 0, 1, 0, 1, 1, 0], [10, 23, atomic, 5, 0, 3, 0, 0, 7, 3]],
                )
                found = self.records(
                    *run, *arguments("i32[4]:3,3,3,3", *parts, "u32[20]", words(table)), at=4
                )
                self.assertEqual(
                    (found[0], found[1], found[11:]), (40, 10, [0] * 9), "only whole records are written"
                )

    def test_records_of_vertices_and_fragments(self) -> None:
        """Nothing here draws, so the instrumented shader is made a compute shader with constants for its inputs."""
        source = (
            "#version 450\nlayout(binding = 0) buffer B { int x; } b[1];\nvoid main() { b[b[0].x].x = 1; }"
        )
        inputs = {"VertexIndex": "Constant %uint 11", "InstanceIndex": "Constant %uint 12"}
        inputs["FragCoord"] = "ConstantComposite %v4float %x %y %x %x"
        for stage, identity in (
            ("vert", [0, 11, 12, 0]),
            ("frag", [4, *unpack("I", pack("f", [0.5, 2.5])), 0]),
        ):
            self.succeed("instrument", self.glsl(source, stage), "--checks", "index", "-o", "out.spv")
            text = self.succeed("dis", "--no-indent", "out.spv").decode()
            text = re.sub(
                r"OpEntryPoint .*(\nOpExecutionMode .*)?",
                'OpEntryPoint GLCompute %main "main"\nOpExecutionMode %main LocalSize 1 1 1',
                text,
            )
            text = text.replace(
                "OpTypeFloat 32", "OpTypeFloat 32\n%x = OpConstant %float 0.5\n%y = OpConstant %float 2.5"
            )
            for name, built_in in re.findall(r"OpDecorate (\S+) BuiltIn (\w+)", text):
                text = text.replace(f"OpDecorate {name} BuiltIn {built_in}", "")
                text = re.sub(
                    rf"({name} = OpVariable \S+) Input",
                    rf"%{built_in} = Op{inputs[built_in]}\n\1 Input %{built_in}",
                    text,
                )
            module = self.write("as_compute.spvasm", text.replace("Input", "Private"))
            found = self.records(
                module, *PLACES[0].split(), "--global", 1, *arguments("i32[1]:4", "u32[11]"), at=1
            )
            self.assertEqual(found[4:], [*identity, 0, 4, 1])

    def test_run_prints_records_in_words(self) -> None:
        given = arguments("i32[6]:2,1,0,-1,3,1", "u32[1]:10", "null", "u32[1]:30")
        for place in PLACES:
            done = self.start(
                "run",
                self.write("s.comp", CHOOSER),
                *place.split(),
                "--instrument",
                "--global",
                "1,6",
                *given,
                "--print",
                0,
            )
            self.assertEqual((done.returncode, done.stdout), (1, b"30 0 10 0 0 0\n"), done.stderr.decode())
            self.assertRegex(
                done.stderr.decode(),
                r"s.comp:8: error: index -1 is out of range: `parts` \(set 1, binding 2\) has 3\n"
                r"  at OpAtomicIAdd \(instruction \d+\), in invocation 0,3,0, and 1 more time\n"
                r"s.comp:8: error: descriptor 1 of `parts` .* was never written\n.* 0,1,0, and 1 more time\n",
            )

    def test_a_script_gives_an_unsized_array_its_length(self) -> None:
        shader = CHOOSER.replace("parts[3]", "parts[]").replace(
            "450\n", "450\n#extension GL_EXT_nonuniform_qualifier : require\n"
        )
        script = f"""#!amber
            SHADER compute s GLSL\n{shader}END
            BUFFER choices DATA_TYPE int32 DATA 1 2 END
            BUFFER part DATA_TYPE int32 DATA 5 END
            PIPELINE compute p
                ATTACH s
                BIND BUFFER choices AS storage DESCRIPTOR_SET 0 BINDING 0
                BIND BUFFER_ARRAY part part AS storage DESCRIPTOR_SET 1 BINDING 2
            END
            RUN p 1 1 1
            EXPECT choices IDX 0 EQ 5 0
            """
        done = self.start("test", "--instrument", self.write("s", script))
        self.assertEqual((done.returncode, done.stderr.count(b"error")), (1, 1))
        self.assertIn(b"shader `s`: index 2 is out of range: `parts` (set 1, binding 2) has 2", done.stderr)

    def test_only_the_pointer_that_is_used_counts(self) -> None:
        module = self.write("s.spvasm", "; SPIR-V\n; Version: 1.3\n" + POINTERS)
        self.succeed("instrument", module, "-o", "out.spv")
        self.succeed("val", "--target-env", "vulkan1.1", "out.spv")
        for place in PLACES[:2]:
            run = ["run", module, *place.split(), "--instrument", "--global", 1, "--print", 0]
            parts = arguments("u32[4]:5,0,0,0", "u32[4]:6,0,0,0")
            self.assertEqual(self.succeed(*run, "--arg", "u32[4]:1,9,0,0", *parts), b"1 9 0 24\n")
            done = self.start(*run, "--arg", "u32[4]:1,9,1,7", *parts)
            self.assertEqual((done.stdout, done.stderr.count(b"index 9 is out of range")), (b"1 9 1 0\n", 3))

    def test_an_extensions_chain_hands_on_its_check(self) -> None:
        listed = self.succeed("instrument", self.write("s.spvasm", RAW_CHAIN), "--list", "-o", "out.spv")
        self.assertEqual(re.findall(rb"Op\w+", listed), [b"OpStore"])
        self.succeed("val", "out.spv")

    def test_addresses(self) -> None:
        run = ["run", self.write("s.comp", FOLLOWER), "--instrument", "--global", 3, "--print", 0]
        run += arguments("u32[3]:9,9,9", "u64:64", "u32[2]", "u8[19]:0,0,0,0,0,0,0,0,1,0,0,0,2,0,0,0,3,0,0")
        for place in PLACES:
            with self.subTest(place):
                done = self.start(*run, *place.split(), "--address", "1:0=2", "--address", "2:0=3")
                self.assertEqual(
                    (done.stdout, done.stderr.count(b"error")), (b"1 2 0\n", 1), done.stderr.decode()
                )
                self.assertRegex(
                    done.stderr.decode(),
                    r"s.comp:11: error: the access at .* not inside any buffer\n.* 2,0,0\n",
                )
        done = self.start(*run, "--address", "2:0=3")
        self.assertEqual(done.stdout, b"0 0 0\n")
        self.assertRegex(
            done.stderr.decode(), r"(?s):10: error: the access at address 0x40 .*:11: .* address 0x8 "
        )
        self.refuse(2, "no room", *run, "--address", "1:1=2")

    def test_the_layout_of_addresses(self) -> None:
        self.succeed("instrument", self.glsl(FOLLOWER), "--checks=address", "-o", "out.spv")
        table = "u64[7]:4,0,4096,0xffffffffffffffff,0,16,0"
        address = struct.pack("<Q", 0x500000008).hex()
        found = self.records(
            "out.spv",
            "-t",
            "ref",
            "--global",
            1,
            *arguments("u32[1]", "u32[21]", table, f"bytes:{address}"),
            at=1,
        )
        self.assertEqual((found[8:11], found[18:]), ([2, 8, 5], [2, 8, 0]))

    def test_a_module_with_nothing_to_check_is_unchanged(self) -> None:
        self.succeed("instrument", self.glsl(FOLLOWER), "--checks", "index", "-o", "out.spv")
        self.assertEqual(self.read("out.spv"), self.read("in.spv"))

    def test_refusals(self) -> None:
        module = self.write("s.spvasm", POINTERS.replace("OpReturnValue %found", "OpReturn"))
        self.refuse(1, "error", "instrument", module, "-o", "out.spv")
        self.refuse(1, "error", "run", module, "--instrument", "--global", 1)
        self.refuse(2, "uses set 1 itself", "instrument", self.glsl(CHOOSER), "--set", 1, "-o", "out.spv")
        self.refuse(
            2, "unknown check `all`", "instrument", "in.spv", "--checks", "index,all", "-o", "out.spv"
        )
        self.refuse(2, "with -o", "instrument", "in.spv")


if __name__ == "__main__":
    unittest.main()
