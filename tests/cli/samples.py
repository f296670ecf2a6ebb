"""Kernels whose facts can be told by reading them, for the tests of reports and statistics."""

import json
import re

TARGETS = ["gfx900", "gfx1030", "gfx1100", "ivb", "tgllp"]

# Each work-item goes round the loop `trips` times, and only the first 8 of them store.
LOOP = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %trips) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ %id, %entry ], [ %mixed, %loop ]
  %shifted = ashr i32 %value, 3
  %mixed = xor i32 %shifted, %id
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, %trips
  br i1 %again, label %loop, label %after
after:
  %stores = icmp ult i32 %id, 8
  br i1 %stores, label %write, label %end
write:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %mixed, ptr addrspace(1) %to
  br label %end
end:
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
"""
LAUNCH = ["--global", 64, "--local", 64, "--arg", "i32[8]", "--arg", "i32:100"]


def kernel(name, body, attributes=""):
    start = [
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        "%at = getelementptr i32, ptr addrspace(1) %out, i32 %id",
    ]
    lines = "".join(f"  {line}\n" for line in [*start, *body, "ret void"])
    return f'define amdgpu_kernel void @"{name}"(ptr addrspace(1) %out, i32 %n) {attributes} {{\n{lines}}}\n'


def module(*parts):
    return "".join(
        ['target triple = "amdgcn-amd-amdhsa"\n', *parts, "declare i32 @llvm.amdgcn.workitem.id.x()\n"]
    )


def holding(count, name="k"):
    """It loads so many values, and only then stores them."""
    loads = [f"%v{i} = load volatile i32, ptr addrspace(1) %at" for i in range(count)]
    stores = [f"store volatile i32 %v{i}, ptr addrspace(1) %at" for i in range(count)]
    return kernel(name, loads + stores, '"amdgpu-flat-work-group-size"="1,256"')


def debug_information(file):
    """It makes `!dbg !1` the first line of that file."""
    return f"""!1 = !DILocation(line: 1, scope: !2)
!2 = distinct !DISubprogram(file: !3)
!3 = !DIFile(filename: "{file}")
"""


def line_of(text, piece):
    """From 1."""
    (number,) = [number for number, line in enumerate(text.splitlines(), 1) if piece in line]
    return number


def facts_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.decode(), re.S)[1])
