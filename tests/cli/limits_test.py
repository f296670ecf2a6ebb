"""The limits of docs/limits.md: what is at one is taken, and what is past it is refused by name."""

import json
import os
import unittest

from command import CommandTest

COMPILE = "compile in -t gfx900 -o /dev/null"
HEADER = """OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" {interface}
    OpExecutionMode %main LocalSize {size} 1 1
    {decorations}
    %void = OpTypeVoid
    %plain = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1\n"""


def kernel(body: str = "", before: str = "", parameters: str = "ptr addrspace(1) %out") -> str:
    return f"{before}\ndefine amdgpu_kernel void @k({parameters}) {{\n{body}\nret void\n}}\n"


def function(name: str, body: str) -> str:
    return (
        f"%{name} = OpFunction %void None %plain\n%{name}_start = OpLabel\n{body}\nOpReturn\nOpFunctionEnd\n"
    )


def shader(
    declarations: str = "", body: str = "", size: int = 1, decorations: str = "", interface: str = ""
) -> str:
    return (
        HEADER.format(size=size, decorations=decorations, interface=interface)
        + declarations
        + function("main", body)
    )


def script(commands: str) -> str:
    return (
        f"#!amber\nSHADER compute s SPIRV-ASM\n{shader()}END\nPIPELINE compute p\nATTACH s\nEND\n{commands}\n"
    )


def nested_type(depth: int) -> str:
    return kernel(f"%a = alloca {'[1 x ' * depth}i8{']' * depth}, addrspace(5)")


def nested_constant(depth: int) -> str:
    return kernel(f"store i64 {'add (i64 1, i64 ' * depth}1{')' * depth}, ptr addrspace(1) %out")


def aliases(count: int) -> str:
    chain = "".join(f"@a{n + 1} = alias i32, ptr addrspace(1) @a{n}\n" for n in reversed(range(count)))
    return kernel(f"store i32 1, ptr addrspace(1) @a{count}", chain + "@a0 = addrspace(1) global i32 0")


def vector(length: int) -> str:
    return kernel(f"%a = load <{length} x i8>, ptr addrspace(1) %out")


def global_of(size: int, contents: str = "zeroinitializer") -> str:
    return kernel(
        "store volatile i8 1, ptr addrspace(1) @g",
        f"@g = addrspace(1) global {{ i8, [{size - 1} x i8] }} {contents}",
    )


def array_variable(length: int, body: str) -> str:
    types = f"%n = OpConstant %uint {length}\n%array = OpTypeArray %uint %n\n%to = OpTypePointer Function %array\n"
    return shader(types, f"%v = OpVariable %to Function\n{body}")


def block(storage: str, offset: int = 0, count: int = 0) -> str:
    """A block with one member, or an array of so many buffers."""
    decorations = f"OpDecorate %block Block\nOpMemberDecorate %block 0 Offset {offset}\n"
    decorations += "OpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 0\n" if count else ""
    types = (
        f"%block = OpTypeStruct %uint\n%n = OpConstant %uint {count or 1}\n%array = OpTypeArray %block %n\n"
    )
    types += (
        f"%to = OpTypePointer {storage} {'%array' if count else '%block'}\n%v = OpVariable %to {storage}\n"
    )
    return shader(types, decorations=decorations, interface="%v")


def doubling_calls(levels: int) -> str:
    text = "define internal void @f0(ptr addrspace(1) %out) {\n"
    text += "store volatile i32 1, ptr addrspace(1) %out\nret void\n}\n"
    for level in range(levels):
        calls = f"call void @f{level}(ptr addrspace(1) %out)\n" * 2
        text += f"define internal void @f{level + 1}(ptr addrspace(1) %out) {{\n{calls}ret void\n}}\n"
    return kernel(f"call void @f{levels}(ptr addrspace(1) %out)", text)


# A maker of inputs, a size that is taken, one that is not, and the words of the refusal.
COMPILED = [
    (nested_type, 99, 101, "types nested more than 100 deep"),
    (nested_constant, 99, 101, "constants nested more than 100 deep"),
    (aliases, 99, 102, "aliases nested more than 100 deep"),
    (vector, 2048, 2049, "more than 2048 scalars"),
    (lambda n: kernel(f"%a = alloca [{n} x i8], addrspace(5)"), 2**31 - 1, 2**31, "2 GiB or more of private"),
    (
        lambda n: kernel(f"%a = alloca i8, align {n}, addrspace(5)"),
        2**16,
        2**17,
        "aligned to more than 64 KiB",
    ),
    (global_of, 2**31, 2**32, "a global of 4 GiB or more"),
    (
        lambda n: global_of(n, f"{{ i8 1, [{n - 1} x i8] zeroinitializer }}"),
        2**20,
        2**28 + 1,
        "more than 256 MiB",
    ),
    (
        lambda n: kernel(parameters=f"ptr addrspace(4) byref([{n} x i8]) %a"),
        2**20,
        2**20 + 1,
        "1 MiB of kernel arg",
    ),
    (lambda n: shader(size=n), 1024, 1025, "more than 1024 work-items"),
    (lambda n: array_variable(n, "%x = OpLoad %array %v"), 2**10, 2**20 + 1, "more than 1048576 scalars"),
    (lambda n: array_variable(n, "%x = OpCopyObject %to %v"), 2**28, 2**29, "a variable of 2 GiB or more"),
    (lambda n: block("StorageBuffer", count=n), 4096, 4097, "more than 4096 buffers"),
    (lambda n: block("PushConstant", offset=n - 4), 2**16, 2**16 + 4, "more than 64 KiB of push constants"),
]


class Limits(CommandTest):
    def holds(self, command: str, make, taken: int, refused: int, words: str) -> None:
        with self.subTest(words):
            self.write("in", make(taken))
            self.succeed(*command.split())
            self.write("in", make(refused))
            done = self.start(*command.split())
            self.assertEqual(done.returncode, 77, done.stderr[:300])
            self.assertIn(words, (done.stdout + done.stderr).decode())

    def test_compiling(self):
        for case in COMPILED:
            self.holds(COMPILE, *case)

    def test_a_huge_file_is_not_even_read(self):
        os.truncate(self.folder / self.write("in", ""), 2**30 + 1)
        for command in (
            COMPILE,
            "run in --global 1",
            "val in",
            "dis in",
            "opt in -o out",
            "test in",
            "fuzz in -o out",
        ):
            done = self.start(*command.split())
            self.assertEqual(done.returncode, 77, command)
            self.assertIn(b"more than 1 GiB", done.stdout + done.stderr)

    def test_doubling_calls_stay_calls_on_amd(self):
        self.write("in", doubling_calls(40))
        self.succeed(*COMPILE.split(), "--stats", "stats")
        self.assertLess(json.loads(self.read("stats"))["kernels"][0]["instructions"], 1 << 20)

    def test_doubling_calls_are_refused_where_all_is_inlined(self):
        def doubling_shader(levels: int) -> str:
            text = "%n = OpConstant %uint 20000\n%array = OpTypeArray %uint %n\n" + function(
                "f0", "%x = OpUndef %array"
            )
            for n in range(levels):
                text += function(
                    f"f{n + 1}", f"%a{n} = OpFunctionCall %void %f{n}\n%b{n} = OpFunctionCall %void %f{n}"
                )
            return shader(text, f"%c = OpFunctionCall %void %f{levels}")

        self.holds("compile in -t tgllp -o /dev/null", doubling_calls, 8, 40, "so much code is not supported")
        self.holds(COMPILE, doubling_shader, 2, 40, "grows to 8388608 scalar operations")

    def test_scripts(self):
        buffers = "BUFFER a DATA_TYPE uint32 SIZE 4 FILL 0\nBUFFER b DATA_TYPE uint32 SIZE {} FILL 0"
        self.holds("test in", lambda n: script(buffers.format(n)), 4, 2**28 - 3, "more than 1 GiB in all")
        self.holds(
            "test in", lambda n: script(f"REPEAT {n}\nEND"), 10**6, 10**6 + 1, "more than 1000000 times"
        )
        self.holds(
            "test in", lambda n: script(f"RUN p {n} {n} 1"), 2, 2**16, "more than 4294967295 workgroups"
        )

    def test_running(self):
        def private(size: int) -> str:
            return kernel(
                f"%a = alloca [{size} x i8], addrspace(5)\nstore volatile i8 1, ptr addrspace(5) %a"
            )

        run = "run in --global 1 --arg null -t"
        self.holds(f"{run} ref", private, 2**19, 2**20 + 1, "more than 1 MiB of private memory")
        self.holds(f"{run} ref", global_of, 2**20, 2**30 + 1, "more than 1 GiB")
        self.holds(f"{run} gfx900", global_of, 2**20, 2**30 + 1, "more than 1 GiB")
        self.write("in", kernel("br label %again\nagain:\nbr label %again\nnever:"))
        for target in ("ref", "gfx900", "tgllp"):
            self.refuse(1, "limit of 1000 instructions", *run.split(), target, "--max-instructions=1000")


if __name__ == "__main__":
    unittest.main()
