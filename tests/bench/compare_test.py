"""bench/compare.py must find a sensible launch, and must not call a difference, or silence, agreement."""

import math
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

import compare
from toolchain import Buffer, Failure, Launch, Results

# Rows of eight, far into the buffer: only workgroups of 8 by 4 write 32 different elements in each group.
TILES = """
define amdgpu_kernel void @tiles(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="1,32" {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %from = getelementptr float, ptr addrspace(1) %in, i32 %x
  %value = load float, ptr addrspace(1) %from
  %far = getelementptr float, ptr addrspace(1) %out, i32 100000
  %to = getelementptr [4 x [8 x float]], ptr addrspace(1) %far, i32 %group, i32 %y, i32 %x
  store float %value, ptr addrspace(1) %to
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workgroup.id.x()
"""


def verdict_on(text):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "kernel.ll").write_text(text)
        return compare.judge(Path(folder) / "kernel.ll", seed=1)


def compare_values(kind, ours, theirs):
    launch = Launch([1], [1], [Buffer.of(kind, [0] * len(ours))])
    return compare.compare(launch, *(Results({0: Buffer.of(kind, values)}, 0) for values in (ours, theirs)))


class CompareTest(unittest.TestCase):
    def test_finds_the_shape_and_the_buffer_size(self):
        self.assertEqual(verdict_on(TILES), ("passed", "128 results with workgroups of (8, 4, 1)"))

    def test_a_kernel_that_writes_nothing_does_not_agree(self):
        verdict, reason = verdict_on(
            "define amdgpu_kernel void @idle(ptr addrspace(1) %out) {\n ret void\n}\n"
        )
        self.assertEqual(verdict, "failed")
        self.assertIn("wrote nothing", reason)

    def test_rounding_is_allowed_and_only_finite_results_count(self):
        self.assertEqual(compare_values("f32", [1.000001, math.nan, math.inf], [1, math.nan, math.inf]), 1)

    def test_other_differences_are_not(self):
        cases = [
            ("f32", 1.001, 1),
            ("f32", math.nan, 1),
            ("f32", 1, math.inf),
            ("f32", 0.5, 0),
            ("i32", 8, 7),
        ]
        for kind, ours, theirs in cases:
            with self.subTest(ours=ours, theirs=theirs), self.assertRaises(Failure):
                compare_values(kind, [ours], [theirs])


unittest.main()
