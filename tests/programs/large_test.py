#!/usr/bin/env python3
"""Programs that are large in one way, for which the compiler changes its method, against the interpreter."""

import random
import unittest

from command import CommandTest

TARGETS = ["gfx900", "gfx1100", "tgllp"]
ITEMS = 64


def kernel(body, parameters=""):
    """%x differs between lanes, and %n does not. The body defines %result."""
    return f"""define amdgpu_kernel void @main(ptr addrspace(1) %buffer, i32 %n{parameters}) {{
entry:
%id = call i32 @llvm.amdgcn.workitem.id.x()
%out = getelementptr i32, ptr addrspace(1) %buffer, i32 %id
%x = mul i32 %id, 2654435761
{body}
store i32 %result, ptr addrspace(1) %out
ret void
}}
declare i32 @llvm.amdgcn.workitem.id.x()
"""


def many_exits(count, start):
    """An inner loop's exits each use a value of their own. Some go round the outer loop, and some leave it."""
    again, done = range(0, count, 2), range(1, count, 2)
    text = f"""br label %outer
outer:
%sum = phi i32 [{start}, %entry], {", ".join(f"[%w{i}, %e{i}]" for i in again)}
br label %inner
inner:
%v0 = phi i32 [%sum, %outer], [%v{count}, %b{count}]
br label %b0
"""
    for i in range(count):
        text += f"""b{i}:
%m{i} = mul i32 %v{i}, 1664525
%v{i + 1} = add i32 %m{i}, {1013904223 + i}
%c{i} = icmp ult i32 %v{i + 1}, {2**32 // count}
br i1 %c{i}, label %e{i}, label %b{i + 1}
e{i}:
%w{i} = xor i32 %m{i}, %v{i // 2}
store volatile i32 {i}, ptr addrspace(1) %out
br label %{"end" if i in done else "outer"}
"""
    inputs = ", ".join(f"[%w{i}, %e{i}]" for i in done)
    return kernel(f"{text}b{count}:\nbr label %inner\nend:\n%result = phi i32 {inputs}")


def deep_loops(depth, dice):
    """A sum is carried through them all. Each goes round again rarely, for some lanes or for all."""
    text, before = "%s0 = add i32 %n, 1\n", "entry"
    for i in range(depth):
        text += f"br label %l{i}\nl{i}:\n%s{i + 1} = phi i32 [%s{i}, %{before}], [%t{i}, %e{i + 1}]\n"
        before = f"l{i}"
    text += f"br label %e{depth}\ne{depth}:\n%t{depth} = mul i32 %s{depth}, 1664525\n"
    for i in reversed(range(depth)):
        text += f"""%t{i} = add i32 %t{i + 1}, {dice.getrandbits(31)}
%y{i} = xor i32 %t{i}, {dice.choice(["%x", "%n", "%n", "%n"])}
%c{i} = icmp ult i32 %y{i}, {2**28}
br i1 %c{i}, label %l{i}, label %e{i}
e{i}:
"""
    return kernel(f"{text}%result = add i32 %t0, 0")


def long_lives(count):
    """Values of both banks are made before a loop, and used after so many branches inside it."""
    text = "%v0 = add i32 %x, 1\n%u0 = add i32 %n, 1\n"
    for i in range(count):
        text += f"%v{i + 1} = mul i32 %v{i}, %x\n%u{i + 1} = mul i32 %u{i}, %u{i // 2}\n"
    text += f"""br label %b0
b0:
%trip = phi i32 [0, %entry], [%next, %b{count}]
%s0 = phi i32 [0, %entry], [%s{count}, %b{count}]
"""
    for i in range(count):
        text += f"""%c{i} = icmp ult i32 %s{i}, %v{count - i}
br i1 %c{i}, label %t{i}, label %b{i + 1}
t{i}:
%a{i} = xor i32 %s{i}, %u{i}
store volatile i32 %a{i}, ptr addrspace(1) %out
br label %b{i + 1}
b{i + 1}:
%p{i} = phi i32 [%a{i}, %t{i}], [%v{i}, %b{i}]
%s{i + 1} = add i32 %p{i}, %s{i}
"""
    text += "%next = add i32 %trip, 1\n%more = icmp ult i32 %next, %n\nbr i1 %more, label %b0, label %end\n"
    return kernel(f"{text}end:\n%result = add i32 %s{count}, 0")


def many_parameters(count):
    """Some are used in one block, some in two, and some by a phi."""
    text = "%s0 = add i32 %x, 0\nbr label %b0\nb0:\n"
    for i in range(0, count, 3):
        text += f"""%c{i} = icmp ult i32 %s{i}, %p{i}
br i1 %c{i}, label %t{i}, label %b{i + 3}
t{i}:
%a{i} = mul i32 %p{i}, %p{i + 1}
store volatile i32 %a{i}, ptr addrspace(1) %out
br label %b{i + 3}
b{i + 3}:
%q{i} = phi i32 [%a{i}, %t{i}], [%p{i + 2}, %b{i}]
%s{i + 3} = add i32 %q{i}, %s{i}
"""
    return kernel(f"{text}%result = add i32 %s{count}, 0", "".join(f", i32 %p{i}" for i in range(count)))


class LargeTest(CommandTest):
    def check(self, text, *arguments):
        words = ["run", self.write("large.ll", text), "--global", ITEMS, "--local", ITEMS, "--print", 0]
        for argument in (f"u32[{ITEMS}]", "u32:2", *arguments):
            words += ["--arg", argument]
        wanted = self.succeed(*words, "-t", "ref")
        for target in TARGETS:
            self.assertEqual(self.succeed(*words, "-t", target, "--verify"), wanted, target)

    def test_a_loop_with_many_exits(self):
        self.check(many_exits(40, "%x"))
        self.check(many_exits(40, "%n"))

    def test_deeply_nested_loops(self):
        for seed in range(3):
            self.check(deep_loops(14, random.Random(seed)))

    def test_many_values_that_live_through_many_blocks(self):
        self.check(long_lives(450))

    def test_many_parameters(self):
        dice = random.Random(0)
        self.check(many_parameters(150), *(f"u32:{dice.getrandbits(32)}" for _ in range(150)))


if __name__ == "__main__":
    unittest.main()
