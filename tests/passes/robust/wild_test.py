"""Over 100,000 wild accesses, under spilling and recursion, while the emulator watches private memory.

Every access of the program is `nontemporal`, so any other is the compiler's: a spill, or a saved return address.
The two kinds must share no byte, and the values that were spilled must come back as they were.
"""

import json
import random
import subprocess
import unittest

from command import TOOLS, CommandTest, pack, unpack

LANES, ROUNDS, LIVE, STACK = 128, 6, 80, 4096
MASK = (1 << 32) - 1
PRIVATE = "ptr addrspace(5)"
TYPES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "<3 x i32>": 4, "i128": 8}
STREAMING = "!nontemporal !0"

# Each makes the pointer %pN, of some type, from the number %nN.
POINTERS = {
    "from an integer": (PRIVATE, f"%pN = inttoptr i32 %nN to {PRIVATE}"),
    "from its own array": (PRIVATE, f"%pN = getelementptr inbounds i8, {PRIVATE} %own, i32 %nN"),
    "from the kernel's array": (PRIVATE, f"%pN = getelementptr inbounds i8, {PRIVATE} %given, i32 %nN"),
    "from memory": (
        PRIVATE,
        f"""store i32 %nN, {PRIVATE} %cell, {STREAMING}
        %pN = load {PRIVATE}, {PRIVATE} %cell, {STREAMING}""",
    ),
    "generic": (
        "ptr",
        "%lowN = zext i32 %nN to i64\n%allN = or i64 %aperture, %lowN\n%pN = inttoptr i64 %allN to ptr",
    ),
    "cast from an integer": (
        "ptr",
        f"%qN = inttoptr i32 %nN to {PRIVATE}\n%pN = addrspacecast {PRIVATE} %qN to ptr",
    ),
    "either": (
        PRIVATE,
        f"""%qN = inttoptr i32 %nN to {PRIVATE}\n%oddN = trunc i32 %round to i1
        %rN = getelementptr i8, {PRIVATE} %own, i32 %nN
        %pN = select i1 %oddN, {PRIVATE} %qN, {PRIVATE} %rN""",
    ),
}
PLACES = 2 * len(POINTERS)
NUMBERS = ROUNDS * PLACES


def wild_access(chance, place):
    """It takes its number from the lane's row. Even places read, and odd ones write."""
    pointer, making = list(POINTERS.values())[place // 2]
    kind, alignment = chance.choice(list(TYPES.items()))
    where = f"{pointer} %pN, align {chance.choice([1, alignment, alignment])}, {STREAMING}"
    garbage = "<i32 -1, i32 -1, i32 -1>" if kind[0] == "<" else "-1"
    access = f"store {kind} {garbage}, {where}" if place % 2 else f"%gotN = load {kind}, {where}"
    access += "" if place % 2 else f"\nstore volatile {kind} %gotN, ptr addrspace(1) @seen"
    return f"""%atN = getelementptr [{PLACES} x i32], ptr addrspace(1) %row, i32 %round, i32 {place}
        %nN = load i32, ptr addrspace(1) %atN\n{making}\n{access}\n""".replace("N", str(place))


def source(chance):
    """Each call keeps many values alive across its wild accesses and the next call, and then hashes them."""
    made = "".join(
        f"%from{i} = getelementptr i32, ptr addrspace(1) %row, i32 {i}\n"
        f"%live{i} = load volatile i32, ptr addrspace(1) %from{i}\n"
        for i in range(LIVE)
    )
    hashed = "".join(f"%m{i} = mul i32 %h{i}, 31\n%h{i + 1} = add i32 %m{i}, %live{i}\n" for i in range(LIVE))
    return f"""define internal i32 @descend(ptr addrspace(1) %row, {PRIVATE} %given, i32 %depth) {{
        entry:
        %own = alloca [{chance.randrange(1, 100)} x i8], addrspace(5)
        %cell = alloca i32, addrspace(5)
        %flat = addrspacecast {PRIVATE} %cell to ptr
        %bits = ptrtoint ptr %flat to i64
        %aperture = and i64 %bits, -4294967296
        {made}
        %stop = icmp eq i32 %depth, 0
        br i1 %stop, label %begin, label %deeper
        deeper:
        %less = sub i32 %depth, 1
        %inner = call i32 @descend(ptr addrspace(1) %row, {PRIVATE} %given, i32 %less)
        br label %begin
        begin:
        %h0 = phi i32 [ 0, %entry ], [ %inner, %deeper ]
        br label %loop
        loop:
        %round = phi i32 [ 0, %begin ], [ %next, %loop ]
        {"".join(wild_access(chance, place) for place in range(PLACES))}
        %next = add i32 %round, 1
        %again = icmp ult i32 %next, {ROUNDS}
        br i1 %again, label %loop, label %end
        end:
        {hashed}
        ret i32 %h{LIVE}
        }}
        define amdgpu_kernel void @k(ptr addrspace(1) %rows) {{
        %array = alloca [24 x i8], addrspace(5)
        %lane = call i32 @llvm.amdgcn.workitem.id.x()
        %row = getelementptr [{NUMBERS} x i32], ptr addrspace(1) %rows, i32 %lane
        %depth = and i32 %lane, 3
        %hash = call i32 @descend(ptr addrspace(1) %row, {PRIVATE} %array, i32 %depth)
        store i32 %hash, ptr addrspace(1) %row
        ret void
        }}
        @seen = internal addrspace(1) global [4 x i32] zeroinitializer, align 16
        declare i32 @llvm.amdgcn.workitem.id.x()
        !0 = !{{i32 1}}\n"""


def wild_number(chance):
    """Mostly in or near one of the two stacks, and mostly aligned, which is what could do harm."""
    low, high = chance.choice([(-20, 140), (STACK - 40, STACK + 600), (0, 2 * STACK + 2000), (0, 1 << 32)])
    return chance.randrange(low, high) & MASK & ~chance.choice([0, 3, 3, 7])


def expected_hash(row, lane):
    total = 0
    for value in row[:LIVE] * (lane % 4 + 1):
        total = total * 31 + value & MASK
    return total


class WildTest(CommandTest):
    def observe(self, text, rows, *options):
        self.write("k.ll", text)
        self.write("rows", pack("I", [number for row in rows for number in row]))
        limits = ["--max-vgprs", 48, "--max-sgprs", 40, "--stack-size", STACK]
        self.succeed("compile", "k.ll", "-t", "gfx900", *limits, *options, "--verify", "-o", "k")
        command = [TOOLS / "passes_robust_observe_tool", "k", "rows", str(LANES)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
        return json.loads(done.stdout) | {"message": done.stderr}

    def test_no_wild_access_reaches_what_the_compiler_keeps(self):
        distinct = 0
        for seed in range(10):
            chance = random.Random(seed)
            rows = [[wild_number(chance) for _ in range(NUMBERS)] for _ in range(LANES)]
            with self.subTest(seed=seed):
                seen = self.observe(
                    source(chance), rows, "--robust=private", "-O0" if seed % 3 == 2 else "-O2"
                )
                self.assertEqual((seen["message"], seen["shared_bytes"], seen["beyond_lane"]), ("", 0, 0))
                self.assertGreater(min(seen["compiler"], seen["program"]), 1000)
                hashes = unpack("I", self.read("rows"))[::NUMBERS]
                self.assertEqual(hashes, [expected_hash(row, lane) for lane, row in enumerate(rows)])
                distinct += LANES * NUMBERS
        self.assertGreaterEqual(distinct, 100_000)

    def test_the_observer_sees_them_without_the_option(self):
        chance = random.Random(1)
        rows = [[STACK + chance.randrange(1500) for _ in range(NUMBERS)] for _ in range(LANES)]
        seen = self.observe(source(chance), rows)
        self.assertGreater(min(seen["shared_bytes"], seen["beyond_lane"]), 0)


if __name__ == "__main__":
    unittest.main()
