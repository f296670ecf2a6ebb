"""What is particular to the Intel back end: its ways of addressing memory, widths, limits and refusals."""

import json
import re
import unittest

from command import CommandTest, pack, unpack

TARGETS = ("ivb", "hsw", "tgllp")
ITEMS = 48

KERNELS = """
typedef struct { char tag; short shorts[5]; int words[9]; long longs[3]; } record;
constant int primes[] = {2, 3, 5, 7, 11};
global int counters[3] = {100, 200, 300};
global int *global middle = &counters[1];

/* No access here has a pointer that comes from only one parameter. */
kernel void anywhere(global int *out, global int *other)
{
    int i = get_global_id(0);
    global int *p = (i & 1 ? out : other) + 16 * i;
    ((global int4 *)p)[1] = ((global int4 *)p)[0] + 1;
    ((global char *)p)[33] = ((global short *)p)[3];
    p[9] = atomic_add(p + 10, i) + atomic_cmpxchg(p + 11, 11 + 16 * i, 5) + primes[i % 5] + *middle;
    vstore3(vload3(0, p), 0, p + 13);
}

kernel void strided(global int *out, global int *other)
{
    int i = get_global_id(0), sum = 0;
    for (global char *p = (global char *)other + i; p < (global char *)(other + 100); p += 7 + i)
        sum += *p + ((global struct __attribute__((packed)) { int x; } *)p)->x;
    out[i] = sum + other[other[3]];
}

__attribute__((noinline)) int bump(int *p, int by) { return *p += by; }
kernel void any_space(global int *out, global int *other)
{
    local int shared[48];
    int i = get_local_id(0), own[2] = {i, 2 * i};
    shared[i] = 7 * i;
    int *p = i % 3 == 0 ? (int *)&shared[i] : i % 3 == 1 ? (int *)&own[i & 1] : (int *)&other[i];
    int got = bump(p, 1000);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = got + shared[47 - i] + own[0] + own[1];
}

kernel void large_arrays(global int *out, global int *other)
{
    int i = get_global_id(0), table[700];
    for (int k = 0; k < 700; k++)
        table[k] = other[k] * i;
    out[i] = table[other[i] * 13 % 700];
}

kernel void by_value(global int *out, record r, local char *added)
{
    local int fixed[5];
    int i = get_global_id(0), group = get_group_id(0);
    fixed[i % 5] = i % 5;
    added[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = r.tag + r.shorts[i % 5] + r.words[i % 9] + (r.longs[i % 3] >> 20) + r.words[group + 1] + r.shorts[2];
    out[i] += fixed[(i + 1) % 5] + added[47 - i];
}
"""

LANES = """seawall-ir 1
function "k" kernel size=8 alignment=8
    argument name="out" kind=buffer space=global size=8
entry:
    %bit:i32 = and local_id:i32, 3:i32
    %skips:i1 = ucompare(==) %bit, 0:i32
    branch %skips, end, body
body:
    %square:i32 = mul local_id:i32, local_id:i32
    %other:i32 = or subgroup_lane:i32, 3:i32
    %odd:i1 = ucompare(<>) %bit, 2:i32
    %votes:i64 = ballot %odd
    %r0:i32 = truncate %votes
    %r1:i32 = read_first_lane %square
    %r2:i32 = read_lane %square, 6:i32
    %r3:i32 = shuffle %square, %other
    %index:i64 = zero_extend local_id:i32
    %offset:i64 = shl %index, 4:i32
    %at:global = pointer_add kernel_parameter:global, %offset
    store %at, %r0, %r1, %r2, %r3 align=16
    jump end
end:
    return
"""


ADDED = """
kernel void k(global int *out, local int *first, local int *last)
{
    local int own[3];
    int i = get_local_id(0);
    own[i] = 1, first[i] = 10, last[i + out[i]] = 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = own[i ^ 1] + first[i ^ 1] + last[i ^ 1];
}
"""


def many_values(count, index="get_global_id(0)"):
    loads = "".join(f"int v{k} = p[i + {k}];" for k in range(count))
    stores = "".join(
        f"p[get_global_id(0) * 0 + {count + 64 + k}] = v{count - 1 - k} * {k + 2};" for k in range(count)
    )
    return f"kernel void k(volatile global int *p) {{ int i = {index}; {loads} {stores} }}"


class Kernels(CommandTest):
    def compiled(self, source, *options):
        self.succeed(
            "compile",
            self.write("k.cl", source),
            "-t",
            "tgllp",
            "--verify",
            "--stats",
            "s",
            "-o",
            "k",
            *options,
        )
        return json.loads(self.read("s"))["kernels"][0]

    def results(self, program, kernel, *options):
        self.write("numbers", pack("i", range(16 * ITEMS)))
        record = "bytes:" + bytes(range(1, 73)).hex()
        arguments = (
            ["--arg", record, "--arg", "local:48"]
            if kernel == "by_value"
            else ["--arg", "@numbers", "--save", "1=b"]
        )
        self.write("b", "")
        grid = ["--kernel", kernel, "--global", ITEMS, "--local", ITEMS]
        self.succeed("run", program, *grid, "--arg", "@numbers", "--save", "0=a", *arguments, *options)
        return self.read("a"), self.read("b")

    def test_memory(self):
        source = self.write("k.cl", KERNELS)
        self.succeed(
            "compile", source, "--source-flag", "-cl-std=CL2.0", "-t", "tgllp", "--emit-ir", "-o", "k.ir"
        )
        ways = [(target, width) for target in TARGETS for width in (8, 16)]
        for target, width in ways:
            self.succeed(
                "compile",
                "k.ir",
                "-t",
                target,
                "--subgroup-size",
                width,
                "--verify",
                "-o",
                f"{target}{width}",
            )
        for kernel in re.findall(r"kernel void (\w+)", KERNELS):
            wanted = self.results("k.ir", kernel, "-t", "ref")
            for target, width in ways:
                self.assertEqual(self.results(f"{target}{width}", kernel), wanted, (kernel, target, width))

    def test_lanes(self):
        for target in TARGETS:
            for width in (8, 16):
                options = ["-t", target, "--subgroup-size", width, "--verify", "--max-flags", 1]
                self.succeed(
                    "run",
                    self.write("k.ir", LANES),
                    *options,
                    "--global",
                    32,
                    "--arg",
                    "u32[128]",
                    "--save",
                    "0=a",
                )
                votes = 0xAAAA % (1 << width)
                rows = [
                    (votes, (i - i % width + 1) ** 2, (i - i % width + 6) ** 2, (i | 3) ** 2)
                    for i in range(32)
                ]
                self.assertEqual(
                    unpack("I", self.read("a")), [x * (i % 4 > 0) for i, row in enumerate(rows) for x in row]
                )

    def test_pressure_chooses_the_width(self):
        found = [self.compiled(many_values(count)) for count in (30, 80, 150)]
        self.assertEqual(
            [(k["subgroup_size"], k["spilled_vector_values"] > 0) for k in found],
            [(16, False), (8, False), (8, True)],
        )

    def test_uniform_values_stay_scalar_while_they_fit(self):
        self.assertLess(self.compiled(many_values(100, "get_group_id(0)"))["vector_registers"], 8)
        self.assertGreater(self.compiled(many_values(250, "get_group_id(0)"))["spilled_vector_values"], 0)
        self.write("in", pack("i", range(600)))
        self.succeed("run", "k", "--global", 1, "--arg", "@in", "--save", "0=a")
        self.assertEqual(unpack("i", self.read("a"))[314:564], [(249 - k) * (k + 2) for k in range(250)])

    def test_a_trap_stops_the_kernel_only_if_a_lane_reaches_it(self):
        source = self.write("k.cl", "kernel void k(int n) { if (get_global_id(0) == n) __builtin_trap(); }")
        self.succeed("compile", source, "-t", "hsw", "-o", "k")
        self.succeed("run", "k", "--global", 32, "--arg", "i32:32")
        self.refuse(1, "illegal", "run", "k", "--global", 32, "--arg", "i32:21")
        self.refuse(
            77, "offset of more than 32", "run", "k", "--global", 1, "--offset", 1 << 32, "--arg", "i32:0"
        )

    def test_robust_bounds_what_the_launch_adds(self):
        """`last` ends with the workgroup's memory, and its second word is never written."""
        self.write("k.cl", ADDED)
        launch = [
            "--global=16",
            "--local=16",
            "--arg=i32[16]:0,99" + ",0" * 14,
            "--arg=local:16",
            "--arg=local:28",
        ]
        for target in TARGETS:
            self.succeed("compile", "k.cl", "-t", target, "--robust", "--verify", "-o", "k")
            self.succeed("run", "k", *launch, "--save", "0=a")
            wanted = [(j < 3) + 10 * (j < 4) + 100 * (j < 7 and j != 1) for j in (i ^ 1 for i in range(16))]
            self.assertEqual(unpack("i", self.read("a")), wanted, target)
        self.assertRegex(
            self.read("k"), rb"index: 3\n +name: seawall.local_end\n +address_qualifier: __local\n"
        )

    def test_ivy_bridge_has_at_most_12_kib_of_scratch_space(self):
        loads = "".join(f"int v{k} = p[i + {k}];" for k in range(520))
        sums = "".join(f"sum = sum * 3 + v{k}; p[600 + i] = sum;" for k in reversed(range(520)))
        self.write(
            "k.cl",
            f"kernel void k(volatile global uint *p) {{ uint i = get_global_id(0), sum = 0, a[900];"
            f"a[p[i] + 860] = i; {loads} {sums} p[600 + i] = sum + a[p[i] + 860]; }}",
        )
        self.write("in", pack("I", range(640)))
        wanted = [(i + sum((i + k) * 3**k for k in range(520))) % 2**32 for i in range(40)]
        for width in (8, 16):
            self.succeed("compile", "k.cl", "-t", "ivb", "--subgroup-size", width, "--verify", "-o", "k")
            sizes = dict(re.findall(rb"type: (\w+)\n +usage: \w+\n +size: (\d+)", self.read("k")))
            self.assertEqual(int(sizes[b"scratch"]), 12 << 10)
            self.assertGreater(int(sizes[b"global"]), width * 3600)
            self.succeed("run", "k", "--global", 40, "--local", 40, "--arg", "@in", "--save", "0=a")
            self.assertEqual(unpack("I", self.read("a"))[600:], wanted)

    def test_xe_lp_finishes_its_writes_before_it_ends(self):
        """The descriptors are those of ocloc's fences: for global memory, and for the workgroup's."""
        for body, fences in (
            ("", []),
            ("*p = 1;", ["0219E000"]),
            ("*q = 1;", ["0219E0FE"]),
            ("*q = atomic_inc(p);", ["0219E000", "0219E0FE"]),
        ):
            self.compiled(f"kernel void k(global int *p, local int *q) {{ {body} }}", "-S")
            self.assertEqual(re.findall("0*219E0..", self.read("k").decode().upper()), fences)

    def test_names_have_no_quotes_for_intels_runtime_to_keep(self):
        self.compiled("kernel void k_1(global int *p) { *p = 1; }")
        self.assertIn(b"kernels_misc_info:\n  - name: k_1\n", self.read("k"))

    def test_a_name_is_found_again_or_refused(self):
        def kernel(name):
            spelt = "".join(f"\\{byte:02X}" for byte in name)
            return self.write("k.ll", f'define spir_kernel void @"k{spelt}"() {{\n  ret void\n}}\n')

        for name in ["\u00e9\u4e16\U0001f30a", '\t"\\\x7f', "\u00a0\ufffd\U0010ffff"]:
            self.succeed("compile", kernel(name.encode()), "-t", "tgllp", "-o", "k")
            self.succeed("run", "k", "--kernel", "k" + name, "--global", 1)
        for name in ["ff", "80", "c3", "c080", "c285", "e280a8", "eda080", "efbfbe", "f4908080"]:
            self.refuse(
                77, "not printable UTF-8", "compile", kernel(bytes.fromhex(name)), "-t", "tgllp", "-o", "k"
            )

    def test_refusals(self):
        for pattern, source in (
            ("f64", "kernel void k(global double *p) { *p = 1 / *p; }"),
            ("doubles", "kernel void k(global double *p, float x) { *p = x; }"),
            (
                "workgroup memory",
                "kernel void k(global int *p) { local int a[20000]; a[p[0]] = 1; p[1] = a[p[2]]; }",
            ),
            ("scratch space", "kernel void k(global int *p) { int a[70000]; a[p[0]] = 1; p[1] = a[p[2]]; }"),
            (
                "so many arguments",
                "typedef struct { int x[900]; } s; kernel void k(global int *p, s a) { *p = a.x[*p]; }",
            ),
        ):
            self.refuse(77, pattern, "compile", self.write("k.cl", source), "-t", "ivb", "-o", "k")


if __name__ == "__main__":
    unittest.main()
