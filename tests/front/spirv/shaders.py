"""What the tests of the SPIR-V front end share."""

import subprocess

from command import CommandTest

# A target with its options, and the size of its subgroups.
MACHINES = [
    (("-t", "ref"), 64),
    (("-t", "gfx900", "--verify"), 64),
    (("-t", "gfx900", "-O0"), 64),
    (("-t", "gfx1100", "--verify"), 32),
    (("-t", "gfx1030", "--subgroup-size", "64"), 64),
    (("-t", "tgllp", "--verify"), 16),
]

EXTENSIONS = """#version 450
#extension GL_EXT_scalar_block_layout : enable
#extension GL_EXT_nonuniform_qualifier : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
""" + "".join(
    f"#extension GL_KHR_shader_subgroup_{name} : enable\n"
    for name in ("vote", "ballot", "shuffle", "shuffle_relative", "arithmetic", "clustered", "quad")
)

# Assembly for one invocation with a buffer of words: the capabilities, modes, decorations, types and code.
FRAME = """OpCapability Shader
{}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %buffer {interface}
OpExecutionMode %main LocalSize 1 1 1
{}
OpDecorate %words ArrayStride 4
OpMemberDecorate %block 0 Offset 0
OpDecorate %block Block
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%f32 = OpTypeFloat 32
%words = OpTypeRuntimeArray %u32
%block = OpTypeStruct %words
%block_pointer = OpTypePointer StorageBuffer %block
%word_pointer = OpTypePointer StorageBuffer %u32
%buffer = OpVariable %block_pointer StorageBuffer
%signature = OpTypeFunction %void
{numbers}
{}
%main = OpFunction %void None %signature
%start = OpLabel
{places}
{}
OpReturn
OpFunctionEnd
"""

KERNEL_FRAME = """OpCapability Kernel
OpCapability Addresses
OpCapability Int64
OpCapability GenericPointer
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "main" {interface}
%void = OpTypeVoid
%u32 = OpTypeInt 32 0
%u64 = OpTypeInt 64 0
%word_pointer = OpTypePointer CrossWorkgroup %u32
%own_pointer = OpTypePointer Function %u32
%generic_pointer = OpTypePointer Generic %u32
%signature = OpTypeFunction %void %word_pointer %u64
{numbers}
{}
%main = OpFunction %void None %signature
%results = OpFunctionParameter %word_pointer
%argument = OpFunctionParameter %u64
%start = OpLabel
{}
OpReturn
OpFunctionEnd
"""


def assembly(code, words=8, capabilities="", modes="", types="", interface=()):
    """%cN is the number N, and %pN points to word N."""
    numbers = "\n".join(f"%c{n} = OpConstant %u32 {n}" for n in range(max(words, 8)))
    places = "\n".join(f"%p{n} = OpAccessChain %word_pointer %buffer %c0 %c{n}" for n in range(words))
    return FRAME.format(
        capabilities, modes, types, code, numbers=numbers, places=places, interface=" ".join(interface)
    )


def kernel(code, types="", interface=()):
    """Its parameters are %results, which points to words, and the 64-bit %argument."""
    numbers = "\n".join(f"%c{n} = OpConstant %u32 {n}" for n in range(8))
    return KERNEL_FRAME.format(types, code, numbers=numbers, interface=" ".join(interface))


class ShaderTest(CommandTest):
    def glsl(self, source, name="shader.spv"):
        command = ["glslangValidator", "--stdin", "-S", "comp", "-V", "--target-env", "vulkan1.2", "-o", name]
        done = subprocess.run(
            command, input=EXTENSIONS + source, text=True, capture_output=True, cwd=self.folder, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + source)
        return name

    def launch(self, module, items, buffers, *options):
        """Takes each buffer's bytes, or None or a value's text for other arguments. Gives the bytes back."""
        words, kept = [], [i for i, given in enumerate(buffers) if isinstance(given, bytes)]
        for i, given in enumerate(buffers):
            words += ["--arg", "@" + self.write(f"in{i}", given) if i in kept else given or "null"]
            words += ["--save", f"{i}=out{i}"] if i in kept else []
        self.succeed("run", module, "--global", items, *words, *options)
        return [self.read(f"out{i}") for i in kept]
