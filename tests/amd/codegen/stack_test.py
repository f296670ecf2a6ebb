#!/usr/bin/env python3
"""Running out of either stack stops the kernel, and a larger --stack-size lets it finish."""

import os
import subprocess
import unittest

SEAWALL = os.environ.get("SEAWALL", "build/seawall")
KERNEL = """
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = and i32 %id, 1
  %mine = mul i32 %odd, %n
  %result = call i32 @f(i32 %mine)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %slot
  ret void
}
"""
RECURSION = """
define internal i32 @f(i32 %n) {
  ARRAY
  %last = icmp eq i32 %n, 0
  br i1 %last, label %stop, label %go
stop:
  ret i32 0
go:
  %less = sub i32 %n, 1
  %below = call i32 @f(i32 %less)
  %sum = add i32 %below, %n
  ret i32 %sum
}
"""
ARRAY = "%array = alloca [64 x i32], addrspace(5)\n  store volatile i32 %n, ptr addrspace(5) %array"
GROWTH = """
define internal i32 @f(i32 %n) {
  %size = add i32 %n, 4
  %array = alloca i8, i32 %size, addrspace(5)
  %end = getelementptr i8, ptr addrspace(5) %array, i32 %n
  store volatile i32 %n, ptr addrspace(5) %end, align 1
  %kept = load volatile i32, ptr addrspace(5) %end, align 1
  ret i32 %kept
}
"""


def run(function, n, *options):
    command = [SEAWALL, "run", "-", "--global", "2", "--arg", "u32[2]", "--arg", f"u32:{n}", "--print", "0"]
    return subprocess.run([*command, *options], input=function + KERNEL, text=True, capture_output=True)


class Stack(unittest.TestCase):
    def check(self, function, n, answer):
        for target in ("gfx900", "gfx1030", "gfx1100"):
            stopped = run(function, n, "-t", target)
            self.assertEqual(stopped.returncode, 1)
            self.assertIn("ran out of stack", stopped.stderr)
            finished = run(function, n, "-t", target, "--stack-size", "60000")
            self.assertEqual(finished.returncode, 0, finished.stderr)
            self.assertEqual(finished.stdout.split()[-2:], ["0", str(answer)])

    def test_saved_registers(self):
        self.check(RECURSION.replace("ARRAY", ""), 3000, 3000 * 3001 // 2)

    def test_frames(self):
        self.check(RECURSION.replace("ARRAY", ARRAY), 100, 100 * 101 // 2)

    def test_run_time_size(self):
        self.check(GROWTH, 9000, 9000)

    def test_a_size_cannot_wrap_round(self):
        self.assertIn("ran out of stack", run(GROWTH, 2**32 - 8, "--stack-size", "60000").stderr)

    def test_every_depth_either_finishes_or_stops_cleanly(self):
        outcomes = set()
        for depth in range(40):
            result = run(RECURSION.replace("ARRAY", ""), depth, "--stack-size", "128")
            outcomes.add(result.returncode)
            wanted = "ran out of stack" if result.returncode else str(depth * (depth + 1) // 2)
            self.assertIn(wanted, result.stderr + result.stdout)
        self.assertEqual(outcomes, {0, 1})


if __name__ == "__main__":
    unittest.main()
