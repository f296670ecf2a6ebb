"""Types and pointers that nest far deeper than the C stack could follow, or share parts exponentially often."""

import sys
import tempfile
from pathlib import Path

from validate_test import Case, judge

DEPTH = 10_000
BUFFER = ["OpDecorate %s Block", "OpMemberDecorate %s 0 Offset 0", "OpDecorate %v DescriptorSet 0",
          "OpDecorate %v Binding 0", "%v = OpVariable %ptr_StorageBuffer_s StorageBuffer"]  # fmt: skip


def nested_arrays(innermost_stride: int) -> list[str]:
    lines = ["%t0 = OpTypeArray %uint %uint_1", f"OpDecorate %t0 ArrayStride {innermost_stride}"]
    for n in range(DEPTH):
        lines += [f"%t{n + 1} = OpTypeArray %t{n} %uint_1", f"OpDecorate %t{n + 1} ArrayStride 4"]
    return [*lines, f"%s = OpTypeStruct %t{DEPTH}", *BUFFER]


def doubling_structs(innermost_offset: int) -> list[str]:
    """%t28 holds 2 ** 28 integers."""
    lines = ["%t0 = OpTypeStruct %uint", f"OpMemberDecorate %t0 0 Offset {innermost_offset}"]
    for n in range(28):
        lines += [f"%t{n + 1} = OpTypeStruct %t{n} %t{n}", f"OpMemberDecorate %t{n + 1} 0 Offset 0"]
        lines += [f"OpMemberDecorate %t{n + 1} 1 Offset {8 << n}"]
    return [*lines, "%s = OpTypeStruct %t28", *BUFFER]


def store_through_copies(decoration: str) -> list[str]:
    lines = ["%s = OpTypeStruct %uint", *BUFFER, "%p0 = OpAccessChain %ptr_Uniform_uint %v %uint_0"]
    lines = [line.replace("StorageBuffer", "Uniform").replace("Block", decoration) for line in lines]
    lines += [f"%p{n + 1} = OpCopyObject %ptr_Uniform_uint %p{n}" for n in range(DEPTH)]
    return [*lines, f"OpStore %p{DEPTH} %uint_0"]


def main() -> int:
    modules = [
        ("nested arrays", "", nested_arrays(4)),
        ("a bad stride at the bottom", "stride is 6", nested_arrays(6)),
        ("doubling structs", "", doubling_structs(4)),
        ("a bad offset at the bottom", "offset 2", doubling_structs(2)),
        ("a store to a buffer", "", store_through_copies("BufferBlock")),
        ("a store to a uniform block", "06925", store_through_copies("Block")),
    ]
    cases = [Case(name, "vulkan1.1", (), not words, words, 0, False, lines) for name, words, lines in modules]
    with tempfile.TemporaryDirectory() as folder:
        failures = judge(cases, Path(folder), False)
    print(*failures, sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
