"""Inputs that grow in one way each: LLVM IR, and SPIR-V assembly.

In the IR, %id differs from lane to lane, %n does not, and %out points to the lane's own word.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

PARAMETERS = "ptr addrspace(1) %buffer, i32 %n"


@dataclass
class Way:
    name: str
    write: Callable[[int], str]
    size: int  # the smaller of the two that are timed
    options: tuple[str, ...]
    is_spirv: bool
    but_for: str  # a target whose limits it is beyond


WAYS: list[Way] = []


def grows(
    size: int, *options: str, is_spirv: bool = False, but_for: str = ""
) -> Callable[[Callable[[int], str]], None]:
    return lambda write: WAYS.append(
        Way(write.__name__.replace("_", "-"), write, size, options, is_spirv, but_for)
    )


def repeat(template: str, numbers: Iterable[int], joint: str = "\n") -> str:
    """`{i}` is each number, `{j}` the next, and `{k}` an odd constant of its own."""
    return joint.join(template.format(i=i, j=i + 1, k=2 * i + 101) for i in numbers)


def kernel(body: str, name: str = "main") -> str:
    return f"""define amdgpu_kernel void @{name}({PARAMETERS}) {{
entry:
%id = call i32 @llvm.amdgcn.workitem.id.x()
%out = getelementptr i32, ptr addrspace(1) %buffer, i32 %id
%v0 = load i32, ptr addrspace(1) %out
{body}
ret void
}}
"""


def module(*parts: str) -> str:
    return "\n".join([*parts, "declare i32 @llvm.amdgcn.workitem.id.x()\n"])


def keep(value: str) -> str:
    return f"store volatile i32 {value}, ptr addrspace(1) %out"


def mix(n: int, operand: str) -> str:
    """Folds n operands into one stored value."""
    step = f"%m{{i}} = mul i32 %v{{i}}, %id\n%v{{j}} = xor i32 %m{{i}}, {operand}"
    return f"{repeat(step, range(n))}\n{keep(f'%v{n}')}"


@grows(1000)
def one_block(n: int) -> str:
    return module(kernel(mix(n, "{k}")))


def diamonds(n: int, tested: str) -> str:
    step = f"""b{{i}}:
%c{{i}} = icmp ult i32 {tested}, {{k}}
br i1 %c{{i}}, label %t{{i}}, label %e{{i}}
t{{i}}:
%a{{i}} = mul i32 %v{{i}}, %id
{keep("%a{i}")}
br label %e{{i}}
e{{i}}:
%v{{j}} = phi i32 [%a{{i}}, %t{{i}}], [%v{{i}}, %b{{i}}]
br label %b{{j}}"""
    return module(kernel(f"br label %b0\n{repeat(step, range(n))}\nb{n}:\n{keep(f'%v{n}')}"))


@grows(300)
def uniform_blocks(n: int) -> str:
    return diamonds(n, "%n")


@grows(300)
def divergent_blocks(n: int) -> str:
    return diamonds(n, "%v{i}")


@grows(250)
def nested_branches(n: int) -> str:
    enter = """b{i}:
%v{j} = load volatile i32, ptr addrspace(1) %out
%c{i} = icmp ne i32 %v{j}, {k}
br i1 %c{i}, label %b{j}, label %e{i}"""
    leave = f"br label %e{{i}}\ne{{i}}:\n{keep('{k}')}"
    return module(
        kernel(f"br label %b0\n{repeat(enter, range(n))}\nb{n}:\n{repeat(leave, reversed(range(n)))}")
    )


@grows(200)
def loops(n: int) -> str:
    step = f"""b{{i}}:
br label %l{{i}}
l{{i}}:
%i{{i}} = phi i32 [0, %b{{i}}], [%next{{i}}, %l{{i}}]
{keep("%i{i}")}
%next{{i}} = add i32 %i{{i}}, {{k}}
%c{{i}} = icmp ult i32 %next{{i}}, %v0
br i1 %c{{i}}, label %l{{i}}, label %b{{j}}"""
    return module(kernel(f"br label %b0\n{repeat(step, range(n))}\nb{n}:"))


@grows(150)
def nested_loops(n: int) -> str:
    enter = f"br label %l{{i}}\nl{{i}}:\n{keep('{k}')}"
    leave = """%x{i} = load volatile i32, ptr addrspace(1) %out
%c{i} = icmp ne i32 %x{i}, {k}
br i1 %c{i}, label %l{i}, label %e{i}
e{i}:"""
    return module(kernel(f"{repeat(enter, range(n))}\n{repeat(leave, reversed(range(n)))}"))


@grows(200)
def loop_exits(n: int) -> str:
    """Each has code of its own, which uses a value of its own."""
    step = f"""b{{i}}:
%v{{j}} = load volatile i32, ptr addrspace(1) %out
%c{{i}} = icmp eq i32 %v{{j}}, {{k}}
br i1 %c{{i}}, label %e{{i}}, label %b{{j}}
e{{i}}:
{keep("%v{i}")}
br label %end"""
    return module(kernel(f"br label %b0\n{repeat(step, range(n))}\nb{n}:\nbr label %b0\nend:"))


@grows(300)
def switch_cases(n: int) -> str:
    cases = repeat(f"b{{i}}:\n{keep('{i}')}\nbr label %end", range(n))
    return module(
        kernel(
            f"switch i32 %v0, label %end [{repeat('i32 {k}, label %b{i}', range(n))}]\n{cases}\nend:\n"
            f"%r = phi i32 [0, %entry], {repeat('[{k}, %b{i}]', range(n), ', ')}\n{keep('%r')}"
        )
    )


@grows(150)
def irreducible_cycle(n: int) -> str:
    """A ring with a way in at every block."""
    step = """b{j}:
%p{j} = phi i32 [%id, %entry], [%x{i}, %b{i}]
%x{j} = load volatile i32, ptr addrspace(1) %out
%c{j} = icmp eq i32 %x{j}, %p{j}
br i1 %c{j}, label %end, label %b{after}"""
    ring = "\n".join(step.format(i=i, j=(i + 1) % n, after=(i + 2) % n) for i in range(n))
    return module(
        kernel(f"switch i32 %v0, label %end [{repeat('i32 {k}, label %b{i}', range(n))}]\n{ring}\nend:")
    )


@grows(250)
def phis(n: int) -> str:
    """Each takes its neighbour's value round the loop."""
    return module(
        kernel(
            f"br label %loop\nloop:\n{repeat('%p{i} = phi i32 [{k}, %entry], [%p{j}, %loop]', range(n))}\n"
            f"%p{n} = load volatile i32, ptr addrspace(1) %out\n%c = icmp ne i32 %p0, %n\n"
            "br i1 %c, label %loop, label %end\nend:"
        )
    )


@grows(400)
def live_values(n: int) -> str:
    loads = repeat("%x{i} = load volatile i32, ptr addrspace(1) %out", range(n))
    return module(kernel(f"{loads}\n{repeat(keep('%x{i}'), range(n))}"))


@grows(400)
def live_across_blocks(n: int) -> str:
    """So many values, each alive through so many blocks."""
    step = f"""%x{{i}} = load volatile i32, ptr addrspace(1) %out
%c{{i}} = icmp ult i32 %n, {{k}}
br i1 %c{{i}}, label %t{{i}}, label %b{{i}}
t{{i}}:
{keep("{k}")}
br label %b{{i}}
b{{i}}:"""
    return module(kernel(f"{repeat(step, range(n))}\n{repeat(keep('%x{i}'), range(n))}"))


@grows(400)
def memory_operations(n: int) -> str:
    step = """%from{i} = getelementptr i32, ptr addrspace(1) %out, i32 {k}
%x{i} = load i32, ptr addrspace(1) %from{i}
%v{j} = add i32 %v{i}, %x{i}
%to{i} = getelementptr i32, ptr addrspace(1) %buffer, i32 {i}
store i32 %v{j}, ptr addrspace(1) %to{i}"""
    return module(kernel(repeat(step, range(n))))


@grows(600)
def allocas(n: int) -> str:
    step = """%a{i} = alloca i32, addrspace(5)
store i32 {k}, ptr addrspace(5) %a{i}
%x{i} = load i32, ptr addrspace(5) %a{i}"""
    return module(kernel(f"{repeat(step, range(n))}\n{mix(n, '%x{i}')}"))


@grows(100, "--robust")
def indexed_arrays(n: int) -> str:
    step = """%a{i} = alloca [4 x i32], addrspace(5)
%to{i} = getelementptr i32, ptr addrspace(5) %a{i}, i32 %v{i}
store i32 {k}, ptr addrspace(5) %to{i}
%from{i} = getelementptr i32, ptr addrspace(5) %a{i}, i32 %id
%v{j} = load i32, ptr addrspace(5) %from{i}"""
    return module(kernel(f"{repeat(step, range(n))}\n{keep(f'%v{n}')}"))


@grows(150)
def kernels(n: int) -> str:
    return module(*(kernel(keep(str(i)), f"kernel{i}") for i in range(n)))


def callees(n: int, last: str) -> str:
    head = "define internal i32 @f{i}(i32 %x) {{\n%m = mul i32 %x, %x\n%y = xor i32 %m, {k}\n"
    return repeat(f"{head}{last}\n}}}}", range(n))


@grows(500)
def functions(n: int) -> str:
    calls = repeat("%v{j} = call i32 @f{i}(i32 %v{i})", range(n))
    return module(callees(n, "ret i32 %y"), kernel(f"{calls}\n{keep(f'%v{n}')}"))


@grows(500)
def call_chain(n: int) -> str:
    return module(
        callees(n, "%r = call i32 @f{j}(i32 %y)\nret i32 %r"),
        f"define internal i32 @f{n}(i32 %x) {{\nret i32 %x\n}}",
        kernel(f"%r = call i32 @f0(i32 %v0)\n{keep('%r')}"),
    )


@grows(400)
def global_tables(n: int) -> str:
    tables = repeat("@g{i} = internal addrspace(4) constant [2 x i32] [i32 {i}, i32 {k}]", range(n))
    step = """%at{i} = getelementptr i32, ptr addrspace(4) @g{i}, i32 %v{i}
%v{j} = load i32, ptr addrspace(4) %at{i}"""
    return module(tables, kernel(f"{repeat(step, range(n))}\n{keep(f'%v{n}')}"))


def shader(decorations: str = "", types: str = "", code: str = "", callees: str = "") -> str:
    return f"""OpCapability Shader
OpExtension "SPV_GOOGLE_decorate_string"
OpExtension "SPV_GOOGLE_hlsl_functionality1"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpMemberDecorate %block 0 Offset 0
OpDecorate %block BufferBlock
{decorations}
OpDecorate %buffer DescriptorSet 1
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%zero = OpConstant %u32 0
%words = OpTypeRuntimeArray %u32
%block = OpTypeStruct %words
%block_pointer = OpTypePointer Uniform %block
%word_pointer = OpTypePointer Uniform %u32
%own_pointer = OpTypePointer Function %u32
%input_pointer = OpTypePointer Input %u32
%index = OpVariable %input_pointer Input
%buffer = OpVariable %block_pointer Uniform
%signature = OpTypeFunction %void
{types}
{callees}
%main = OpFunction %void None %signature
%entry = OpLabel
{code}
OpReturn
OpFunctionEnd
"""


SHADER_START = """%id = OpLoad %u32 %index
%out = OpAccessChain %word_pointer %buffer %zero %id
%v0 = OpLoad %u32 %out"""


@grows(500, "--robust", is_spirv=True, but_for="tgllp")
def bindings(n: int) -> str:
    step = """%at{i} = OpAccessChain %word_pointer %b{i} %zero %id
%x{i} = OpLoad %u32 %at{i}
%v{j} = OpIAdd %u32 %v{i} %x{i}"""
    return shader(
        repeat("OpDecorate %b{i} DescriptorSet 0\nOpDecorate %b{i} Binding {i}", range(n)),
        repeat("%b{i} = OpVariable %block_pointer Uniform", range(n)),
        f"{SHADER_START}\n{repeat(step, range(n))}\nOpStore %out %v{n}",
    )


@grows(1500, is_spirv=True)
def decorations(n: int) -> str:
    """All on one id, which is used as often."""
    loads = repeat("%x{i} = OpLoad %u32 %out", range(n))
    return shader(
        repeat('OpDecorateString %out UserSemantic "{i}"', range(n)), "", f"{SHADER_START}\n{loads}"
    )


@grows(2000, is_spirv=True)
def types(n: int) -> str:
    step = """%length{i} = OpConstant %u32 {j}
%array{i} = OpTypeArray %u32 %length{i}
%struct{i} = OpTypeStruct %array{i} %u32
%pointer{i} = OpTypePointer Function %struct{i}"""
    return shader(types=repeat(step, range(n)))


@grows(250, is_spirv=True)
def variables(n: int) -> str:
    """Each is set before a branch and in it, and read after it."""
    step = """OpStore %a{i} %v{i}
%c{i} = OpULessThan %bool %v{i} %id
OpSelectionMerge %e{i} None
OpBranchConditional %c{i} %t{i} %e{i}
%t{i} = OpLabel
%x{i} = OpAtomicIAdd %u32 %out %device %zero %v{i}
OpStore %a{i} %x{i}
OpBranch %e{i}
%e{i} = OpLabel
%v{j} = OpLoad %u32 %a{i}"""
    declared = repeat("%a{i} = OpVariable %own_pointer Function", range(n))
    return shader(
        types="%device = OpConstant %u32 1",
        code=f"{declared}\n{SHADER_START}\n{repeat(step, range(n))}\nOpStore %out %v{n}",
    )


@grows(500, is_spirv=True)
def shader_calls(n: int) -> str:
    """A chain of calls that hand one variable down."""
    head = "%f{i} = OpFunction %void None %takes_one\n%p{i} = OpFunctionParameter %own_pointer\n%s{i} = OpLabel\n"
    step = """%x{i} = OpLoad %u32 %p{i}
%y{i} = OpIMul %u32 %x{i} %x{i}
OpStore %p{i} %y{i}
%r{i} = OpFunctionCall %void %f{j} %p{i}
"""
    tail = "OpReturn\nOpFunctionEnd"
    return shader(
        types="%takes_one = OpTypeFunction %void %own_pointer",
        callees=f"{repeat(head + step + tail, range(n))}\n{repeat(head + tail, [n])}",
        code=f"%a = OpVariable %own_pointer Function\n{SHADER_START}\nOpStore %a %v0\n"
        "%r = OpFunctionCall %void %f0 %a\n%v = OpLoad %u32 %a\nOpStore %out %v",
    )
