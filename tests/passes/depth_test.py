"""Deep nests and long chains, where work or registers must not pile up with each level."""

import json
import unittest

from command import CommandTest

DEPTH = 60


class Depth(CommandTest):
    def test_loops_that_lanes_leave_unevenly(self):
        """The loop at a work-item's own level goes round three times, and the others once."""
        text = """define amdgpu_kernel void @k(ptr addrspace(1) %out) {
            %id = call i32 @llvm.amdgcn.workitem.id.x()
            %count = getelementptr i32, ptr addrspace(1) %out, i32 %id
            br label %head0\nhead0:\nbr label %head1\n"""
        for level in range(1, DEPTH + 1):
            text += f"""head{level}:
                %i{level} = phi i32 [0, %head{level - 1}], [%next{level}, %latch{level}]
                br label %head{level + 1}
                latch{level}:
                %next{level} = add i32 %i{level}, 1
                %own{level} = icmp eq i32 %id, {level}
                %trips{level} = select i1 %own{level}, i32 3, i32 1
                %more{level} = icmp ult i32 %next{level}, %trips{level}
                br i1 %more{level}, label %head{level}, label %latch{level - 1}\n"""
        text += f"""head{DEPTH + 1}:
            atomicrmw add ptr addrspace(1) %count, i32 1 monotonic
            br label %latch{DEPTH}\nlatch0:\nret void\n}}"""
        self.write("k.ll", text)
        wanted = [3 if 1 <= lane <= DEPTH else 1 for lane in range(64)]
        for level in ("-O0", "-O2"):
            printed = self.succeed(
                "run", "k.ll", level, "--verify", "--global", 64, "--arg", "u32[64]", "--print", 0
            )
            self.assertEqual([int(word) for word in printed.split()], wanted)

    def test_a_chain_whose_cases_are_second_arms(self):
        text = """define amdgpu_kernel void @k(ptr addrspace(1) %out) {
            %id = call i32 @llvm.amdgcn.workitem.id.x()\n"""
        for case in range(DEPTH):
            text += f"""%other{case} = icmp ne i32 %id, {case}
                br i1 %other{case}, label %rest{case}, label %case{case}
                case{case}:
                %at{case} = getelementptr i32, ptr addrspace(1) %out, i32 {case}
                store i32 {case * case}, ptr addrspace(1) %at{case}
                br label %end\nrest{case}:\n"""
        self.write("k.ll", text + "br label %end\nend:\nret void\n}")
        launch = ["--global", 64, "--arg", f"u32[{DEPTH}]", "--print", 0, "--stats", "stats"]
        printed = self.succeed("run", "k.ll", "--verify", *launch)
        self.assertEqual([int(word) for word in printed.split()], [case * case for case in range(DEPTH)])
        self.assertLess(json.loads(self.read("stats"))["kernels"][0]["scalar_registers"], DEPTH)


if __name__ == "__main__":
    unittest.main()
