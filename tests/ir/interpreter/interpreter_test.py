"""The interpreter against arithmetic done here: control flow, reconvergence, calls, floats and faults."""

import math
import random
import struct
import unittest
from collections.abc import Callable, Sequence
from fractions import Fraction

from command import CommandTest, pack, unpack

BALLOT = "call i64 @llvm.amdgcn.ballot.i64(i1 true)"
BARRIER = "call void @llvm.amdgcn.s.barrier()"
FORMATS = {"half": (16, "e", "H", 11), "float": (32, "f", "I", 24), "double": (64, "d", "Q", 53)}


def lanes(wanted: Callable[[int], bool]) -> int:
    return sum(1 << lane for lane in range(64) if wanted(lane))


def nearest(value: Fraction, kind: str) -> float:
    """Rounds once, ties to even."""
    bits, _, _, digits = FORMATS[kind]
    bias = 2 ** (bits - digits - 1) - 1
    exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
    exponent -= abs(value) < Fraction(2) ** exponent
    step = Fraction(2) ** (max(exponent, 1 - bias) - digits + 1)
    rounded = round(value / step) * step
    return float(rounded) if abs(rounded) < 2 ** (bias + 1) else math.inf if value > 0 else -math.inf


class Interpreter(CommandTest):
    def command(self, body: str, extra: str, rows: Sequence[Sequence[int]]) -> list[object]:
        """Work-item %id reads the i64 values %a, %b and %c from its row, and writes %r."""
        loads = "".join(
            f"%at{name} = getelementptr [3 x i64], ptr addrspace(1) %in, i32 %id, i32 {i}\n"
            f"%{name} = load i64, ptr addrspace(1) %at{name}\n"
            for i, name in enumerate("abc")
        )
        self.write(
            "k.ll",
            f"""target triple = "amdgcn-amd-amdhsa"
            {extra}
            define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
            entry:
              %id = call i32 @llvm.amdgcn.workitem.id.x()
              {loads}{body}
              %place = getelementptr i64, ptr addrspace(1) %out, i32 %id
              store i64 %r, ptr addrspace(1) %place
              ret void
            }}""",
        )
        self.write("in", pack("Q", [word for row in rows for word in (*row, 0, 0)[:3]]))
        size = len(rows)
        return [
            "run",
            "k.ll",
            "-t",
            "ref",
            "--global",
            size,
            "--local",
            size,
            "--arg",
            f"u64[{size}]",
            "--arg",
            "@in",
        ]

    def results(self, body: str, extra: str = "", rows: Sequence[Sequence[int]] | int = 64) -> list[int]:
        rows = [[lane] for lane in range(rows)] if isinstance(rows, int) else rows
        return unpack("Q", self.succeed(*self.command(body, extra, rows), "--save", "0=-"))

    def fault(self, pattern: str, body: str, extra: str = "", status: int = 1) -> None:
        self.refuse(status, pattern, *self.command(body, extra, [[lane] for lane in range(128)]))

    def test_lanes_meet_in_each_iteration_and_after_the_loop(self) -> None:
        body = f"""%trips = and i64 %a, 3
            br label %head
          head:
            %i = phi i64 [0, %entry], [%next, %more], [%next, %slow]
            %sum = phi i64 [0, %entry], [%total, %more], [%total, %slow]
            %here = {BALLOT}
            %total = add i64 %sum, %here
            %next = add i64 %i, 1
            %done = icmp eq i64 %i, %trips
            br i1 %done, label %end, label %more
          more:
            %low = icmp ult i64 %a, 20
            br i1 %low, label %head, label %slow
          slow:
            br label %head
          end:
            %all = {BALLOT}
            %r = xor i64 %total, %all"""
        at_head = [sum(1 << lane for lane in range(64) if lane % 4 >= i) for i in range(4)]
        self.assertEqual(self.results(body), [~sum(at_head[: lane % 4 + 1]) % 2**64 for lane in range(64)])

    def test_random_graphs_give_each_lane_its_path_and_meet_at_the_end(self) -> None:
        chance = random.Random(1)
        for _ in range(40):
            count = chance.randint(2, 12)
            edges = [(chance.randrange(count), chance.randint(block + 1, count)) for block in range(count)]
            body = "%slot = alloca i64, addrspace(5)\nstore i64 %a, ptr addrspace(5) %slot\nbr label %b0\n"
            for i, (anywhere, onwards) in enumerate(edges):
                body += f"""b{i}:
                    %x{i} = load i64, ptr addrspace(5) %slot
                    %y{i} = mul i64 %x{i}, 6364136223846793005
                    %z{i} = add i64 %y{i}, {2 * i + 1}
                    store i64 %z{i}, ptr addrspace(5) %slot
                    %t{i} = icmp slt i64 %z{i}, 0
                    br i1 %t{i}, label %b{anywhere}, label %b{onwards}\n"""
            body += (
                f"b{count}:\n%v = load i64, ptr addrspace(5) %slot\n%all = {BALLOT}\n%r = and i64 %v, %all"
            )
            want = []
            for lane in range(64):
                value, block = lane, 0
                while block < count:
                    value = (value * 6364136223846793005 + 2 * block + 1) % 2**64
                    block = edges[block][value < 2**63]
                want.append(value)
            self.assertEqual(self.results(body), want, edges)

    def test_recursion_with_private_memory_and_indirect_calls(self) -> None:
        extra = """define i64 @triangle(i64 %n) {
            entry:
              %count = add i64 %n, 1
              %room = alloca i64, i64 %count, addrspace(5)
              %last = getelementptr i64, ptr addrspace(5) %room, i64 %n
              store i64 %n, ptr addrspace(5) %last
              %zero = icmp eq i64 %n, 0
              br i1 %zero, label %stop, label %deeper
            stop:
              ret i64 0
            deeper:
              %less = sub i64 %n, 1
              %rest = call i64 @triangle(i64 %less)
              %kept = load i64, ptr addrspace(5) %last
              %sum = add i64 %rest, %kept
              ret i64 %sum
            }
            define i64 @callers(i64 %n) {
              %mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
              ret i64 %mask
            }"""
        body = """%odd = trunc i64 %a to i1
            %f = select i1 %odd, ptr @triangle, ptr @callers
            %r = call i64 %f(i64 %a)"""
        even = lanes(lambda lane: lane % 2 == 0)
        self.assertEqual(self.results(body, extra), [n * (n + 1) // 2 if n % 2 else even for n in range(64)])

    def test_barriers_and_atomics_join_subgroups(self) -> None:
        extra = "@total = internal addrspace(3) global i64 undef"
        body = f"""store i64 0, ptr addrspace(3) @total\n{BARRIER}
            %old = atomicrmw add ptr addrspace(3) @total, i64 %a monotonic\n{BARRIER}
            %r = load i64, ptr addrspacecast (ptr addrspace(3) @total to ptr)"""
        self.assertEqual(self.results(body, extra, 200), [sum(range(200))] * 200)

    def test_moves_between_lanes(self) -> None:
        dpp = "update.dpp.i32(i32 99, i32 %id, i32 {}, i32 {}, i32 15, i1 {})"
        cases: list[tuple[str, Callable[[int], int]]] = [
            ("readlane(i32 %id, i32 37)", lambda lane: 37),
            ("ds.bpermute(i32 %address, i32 %id)", lambda lane: (lane + 5) % 64),
            ("ds.permute(i32 %address, i32 %id)", lambda lane: (lane - 5) % 64),
            ("ds.swizzle(i32 %id, i32 4127)", lambda lane: lane ^ 4),
            ("ds.swizzle(i32 %id, i32 32795)", lambda lane: lane ^ 3),
            ("mbcnt.hi(i32 -1, i32 1)", lambda lane: max(lane - 32, 0) + 1),
            (dpp.format(0x112, 15, "false"), lambda lane: lane - 2 if lane % 16 >= 2 else 99),
            (dpp.format(0x101, 15, "true"), lambda lane: lane + 1 if lane % 16 < 15 else 0),
            (dpp.format(0x142, 10, "false"), lambda lane: lane // 16 * 16 - 1 if lane & 16 else 99),
        ]
        for call, expect in cases:
            body = f"%on = add i32 %id, 5\n%address = mul i32 %on, 4\n%v = call i32 @llvm.amdgcn.{call}\n"
            self.assertEqual(
                self.results(body + "%r = zext i32 %v to i64"), list(map(expect, range(64))), call
            )

    def check_floats(
        self, kind: str, body: str, exact: Callable[[Fraction, Fraction, Fraction], Fraction]
    ) -> None:
        bits, code, whole, _ = FORMATS[kind]
        chance = random.Random(bits)

        def decode(word: int) -> float:
            return float(struct.unpack(code, struct.pack(whole, word))[0])

        words = (chance.getrandbits(bits) for _ in range(1000))
        usable = [word for word in words if math.isfinite(decode(word)) and decode(word) != 0]
        rows = [chance.sample(usable, 3) for _ in range(1024)]
        narrow, widen = ("bitcast", "bitcast") if bits == 64 else ("trunc", "zext")
        text = "".join(
            f"%n{x} = {narrow} i64 %{x} to i{bits}\n%f{x} = bitcast i{bits} %n{x} to TYPE\n" for x in "abc"
        )
        text += f"{body}\n%w = bitcast TYPE %v to i{bits}\n%r = {widen} i{bits} %w to i64"
        got = self.results(text.replace("TYPE", kind).replace("SUFFIX", f"f{bits}"), rows=rows)
        want = [nearest(exact(*(Fraction(decode(word)) for word in row)), kind) for row in rows]
        self.assertEqual(list(map(decode, got)), want, body)

    def test_floats_round_once(self) -> None:
        for kind in FORMATS:
            self.check_floats(kind, "%v = fadd TYPE %fa, %fb", lambda a, b, c: a + b)
            self.check_floats(kind, "%v = fmul TYPE %fa, %fb", lambda a, b, c: a * b)
            self.check_floats(kind, "%v = fdiv TYPE %fa, %fb", lambda a, b, c: a / b)
            fma = "%v = call TYPE @llvm.fma.SUFFIX(TYPE %fa, TYPE %fb, TYPE %fc)"
            self.check_floats(kind, fma, lambda a, b, c: a * b + c)

    def test_amd_division_steps_divide(self) -> None:
        scale = "call {TYPE, i1} @llvm.amdgcn.div.scale.SUFFIX(TYPE %fa, TYPE %fb, i1 "
        body = f"""%ds = {scale}false)\n%ns = {scale}true)
            %d = extractvalue {{TYPE, i1}} %ds, 0\n%n = extractvalue {{TYPE, i1}} %ns, 0
            %flag = extractvalue {{TYPE, i1}} %ns, 1\n%minus = fneg TYPE %d
            %y = fdiv TYPE 1.0, %d\n%q = fdiv TYPE %n, %d
            %e = call TYPE @llvm.fma.SUFFIX(TYPE %minus, TYPE %q, TYPE %n)
            %s = call TYPE @llvm.amdgcn.div.fmas.SUFFIX(TYPE %e, TYPE %y, TYPE %q, i1 %flag)
            %v = call TYPE @llvm.amdgcn.div.fixup.SUFFIX(TYPE %s, TYPE %fb, TYPE %fa)"""
        for kind in ("float", "double"):
            self.check_floats(kind, body, lambda a, b, c: a / b)

    def test_unset_memory_holds_garbage(self) -> None:
        extra = "@shared = internal addrspace(3) global i64 undef"
        for body in (
            "%p = alloca i64, addrspace(5)\n%r = load i64, ptr addrspace(5) %p",
            "%r = load i64, ptr addrspace(3) @shared",
        ):
            self.assertNotIn(0, self.results(body, extra))

    def test_a_widened_read_of_workgroup_memory(self) -> None:
        extra = "@shared = internal addrspace(3) global [6 x i8] undef, align 8"
        read = "%q = getelementptr i8, ptr addrspace(3) @shared, i32 {}\n%r = load i64, ptr addrspace(3) %q"
        self.assertEqual(
            self.results("store i8 7, ptr addrspace(3) @shared\n" + read.format(0), extra)[0] % 256, 7
        )
        self.assertNotIn(0, self.results(read.format(56), extra))
        self.fault("8-byte read at offset 57", read.format(57), extra)
        self.fault("8-byte write", "store i64 0, ptr addrspace(3) @shared\n%r = add i64 0, 0", extra)

    def test_faults(self) -> None:
        array = "%p = alloca [70 x i8], addrspace(5)\n%other = alloca i64, addrspace(5)\n"
        array += "%q = getelementptr i8, ptr addrspace(5) %p, i32 %id\n%r = load i64, ptr addrspace(5) %q"
        self.fault(r"work-item \(63\).*8-byte read at private", array)
        self.fault(
            "outside workgroup memory",
            "%q = inttoptr i32 %id to ptr addrspace(3)\n%r = load i64, ptr addrspace(3) %q",
        )
        self.fault("null", "%q = inttoptr i64 %a to ptr addrspace(1)\n%r = load i64, ptr addrspace(1) %q")
        constant = "@fixed = addrspace(1) constant i64 1"
        self.fault(
            "`fixed`, which is read-only", "store i64 2, ptr addrspace(1) @fixed\n%r = add i64 0, 0", constant
        )
        self.fault("trapped", "call void @llvm.trap()\n%r = add i64 0, 0")
        self.fault("not a function", "%f = inttoptr i64 %a to ptr\n%r = call i64 %f()")
        endless = "define i64 @f() {\n%v = call i64 @f()\nret i64 %v\n}"
        self.fault("stack has run out", "%r = call i64 @f()", endless)
        self.fault("`f`", "%r = call i64 @f()", "declare i64 @f()", status=77)

    def test_barrier_misuse(self) -> None:
        for bit, pattern in ((1, "missed an earlier one"), (64, "others wait at another")):
            body = f"""%bit = and i32 %id, {bit}\n%few = icmp eq i32 %bit, 0
                br i1 %few, label %some, label %all
                some:\n{BARRIER}\nbr label %all\nall:\n{BARRIER}\n%r = add i64 0, 0"""
            self.fault(pattern, body)


if __name__ == "__main__":
    unittest.main()
