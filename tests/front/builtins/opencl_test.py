"""OpenCL C's functions other than the maths, from .cl files, against Python's exact arithmetic."""

import itertools
import math
import random
import struct
import unittest
from fractions import Fraction

from command import CommandTest, pack, unpack

TARGETS = ("ref", "gfx900")
INTEGERS = {
    "char": "b",
    "uchar": "B",
    "short": "h",
    "ushort": "H",
    "int": "i",
    "uint": "I",
    "long": "q",
    "ulong": "Q",
}
FLOATS = {"half": ("e", 11, -14), "float": ("f", 24, -126), "double": ("d", 53, -1022)}
HALVES = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


def bits_of(name):
    return 8 * struct.calcsize(INTEGERS[name])


def range_of(name):
    bits = bits_of(name)
    return (0, 2**bits - 1) if name[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def wrap(value, name):
    low, high = range_of(name)
    return (value - low) % (high + 1 - low) + low


def saturate(value, name):
    low, high = range_of(name)
    return min(max(value, low), high)


def samples(generator, count):
    """64-bit patterns whose lower parts meet the edges of every integer type."""
    edges = [2**bits + step for bits in (7, 8, 15, 16, 31, 32, 63, 64) for step in (-1, 0)] + [1, -2]
    anything = lambda: generator.choice((1, -1)) * generator.getrandbits(generator.randint(1, 64))  # noqa: E731
    return [
        wrap(generator.choice(edges) if generator.random() < 0.4 else anything(), "long")
        for _ in range(count)
    ]


def integer_functions(name):
    bits, (low, high) = bits_of(name), range_of(name)
    mask = high - low
    functions = {
        "abs(a)": lambda a, b, c: abs(a),
        "abs_diff(a, b)": lambda a, b, c: abs(a - b),
        "add_sat(a, b)": lambda a, b, c: saturate(a + b, name),
        "sub_sat(a, b)": lambda a, b, c: saturate(a - b, name),
        "hadd(a, b)": lambda a, b, c: (a + b) >> 1,
        "rhadd(a, b)": lambda a, b, c: (a + b + 1) >> 1,
        "clamp(a, min(b, c), max(b, c))": lambda a, b, c: sorted((a, b, c))[1],
        "clz(a)": lambda a, b, c: bits - (a & mask).bit_length(),
        "ctz(a)": lambda a, b, c: (a & -a).bit_length() - 1 if a else bits,
        "popcount(a)": lambda a, b, c: (a & mask).bit_count(),
        "mul_hi(a, b)": lambda a, b, c: a * b >> bits,
        "mad_hi(a, b, c)": lambda a, b, c: (a * b >> bits) + c,
        "mad_sat(a, b, c)": lambda a, b, c: saturate(a * b + c, name),
        "rotate(a, b)": lambda a, b, c: (a & mask) * (2**bits + 1) << b % bits >> bits,
        "bitselect(a, b, c)": lambda a, b, c: a & ~c | b & c,
        "select(a, b, c)": lambda a, b, c: b if c else a,
        f"select(({name}2)a, ({name}2)b, ({name}2)c).y": lambda a, b, c: b if c >> bits - 1 else a,
        f"shuffle2(({name}2)(a, b), ({name}2)(c, 1), (u{name.removeprefix('u')}2)b).y": (
            lambda a, b, c: (a, b, c, 1)[b % 4]
        ),
    }
    if bits < 64:
        functions[f"upsample(a, (u{name.removeprefix('u')})b) >> 3"] = lambda a, b, c: (
            (a << bits | b & mask) >> 3
        )
    if bits == 32:
        functions["mad24(a >> 8, b >> 8, c)"] = lambda a, b, c: (a >> 8) * (b >> 8) + c
    return functions


ROUNDINGS = {"_rte": round, "_rtz": math.trunc, "_rtp": math.ceil, "_rtn": math.floor}


def to_float(value, name, mode):
    _, digits, least = FLOATS[name]
    if value == 0 or not math.isfinite(value):
        return float(value)
    exponent = abs(value).bit_length() - 1 if isinstance(value, int) else math.frexp(value)[1] - 1
    unit = Fraction(2) ** (max(exponent, least) + 1 - digits)
    result = abs(ROUNDINGS[mode](Fraction(value) / unit)) * unit
    largest = (2 - Fraction(2) ** (1 - digits)) * 2 ** (1 - least)
    if result > largest:
        result = largest if mode in ("_rtz", "_rtn" if value > 0 else "_rtp") else math.inf
    return math.copysign(result, value)


def to_integer(value, name, mode):
    return (
        0 if math.isnan(value) else saturate(ROUNDINGS[mode](value) if math.isfinite(value) else value, name)
    )


class OpenclTest(CommandTest):
    def launch(self, source, items, inputs, result_bytes, *options):
        """Runs kernel void k(inputs..., results) on every target, and gives the results."""
        self.write("k.cl", HALVES + source)
        arguments = [f"--arg=@{self.write(f'in{i}', data)}" for i, data in enumerate(inputs)]
        arguments += [f"--arg=u8[{result_bytes}]", f"--save={len(inputs)}=out", "--global", items, *options]
        for target in TARGETS:
            self.succeed("run", "k.cl", "--source-flag=-cl-std=CL2.0", "-t", target, "--verify", *arguments)
            yield target, self.read("out")

    def check_lanes(self, lines, expected, inputs, *options, items=None, head=""):
        """Each line is a long for each work-item `at`, and each row of `expected` what they must be."""
        count = len(expected[0])
        body = "".join(f"results[{row * count} + at] = ({line});\n" for row, line in enumerate(lines))
        parameters = "".join(f"global long *given{i}, " for i in range(len(inputs)))
        head = "size_t at = get_global_linear_id();\n" + head
        source = f"kernel void k({parameters}global long *results) {{\n{head}{body}}}"
        for target, data in self.launch(source, items or count, inputs, 8 * count * len(lines), *options):
            results = unpack("q", data)
            for row, line in enumerate(lines):
                wrong = [
                    (at, results[row * count + at], value)
                    for at, value in enumerate(expected[row])
                    if value is not None and results[row * count + at] != wrap(value, "long")
                ]
                self.assertEqual(wrong[:3], [], f"{line} on {target}: (work-item, result, expected)")

    def test_integer_functions(self):
        columns = [samples(random.Random(seed), 256) for seed in range(3)]
        lines, expected = [], []
        for name in INTEGERS:
            rows = [[wrap(value, name) for value in row] for row in zip(*columns, strict=True)]
            for call, function in integer_functions(name).items():
                lines.append(
                    f"{{ {name} a = given0[at], b = given1[at], c = given2[at]; ({name})({call}); }}"
                )
                expected.append([wrap(function(*row), name) for row in rows])
        self.check_lanes(lines, expected, [pack("q", column) for column in columns])

    def test_conversions(self):
        generator = random.Random(4)
        whole = samples(generator, 128)
        numbers = [math.nan, math.inf, -math.inf, -0.0, 0.5, -0.5, 2.5, 65519.0, 1e39, -1e300, 1e-8, -1e-46]
        numbers += [float(value) for value in whole[:40]]
        numbers += [
            math.ldexp(generator.uniform(-1, 1), generator.randint(-26, 34))
            for _ in range(128 - len(numbers))
        ]
        lines, expected = [], []
        for source in [*INTEGERS, *FLOATS]:
            if source in INTEGERS:
                given, values = f"({source})given0[at]", [wrap(value, source) for value in whole]
            else:
                given, values = (
                    f"({source})as_double(given1[at])",
                    [to_float(value, source, "_rte") for value in numbers],
                )
            for name, mode in itertools.product(INTEGERS, ROUNDINGS if source in FLOATS else ["_rtz"]):
                lines.append(f"convert_{name}_sat{mode}({given})")
                expected.append([to_integer(value, name, mode) for value in values])
            for name, mode in itertools.product(FLOATS, ROUNDINGS):
                lines.append(f"as_long((double)convert_{name}{mode}({given}))")
                wanted = [to_float(value, name, mode) for value in values]
                expected.append(
                    [None if math.isnan(value) else unpack("q", pack("d", [value]))[0] for value in wanted]
                )
        self.check_lanes(lines, expected, [pack("q", whole), pack("d", numbers)])

    def test_relations_and_geometry(self):
        cases = {
            "isless(a, b) + 2 * isnotequal(a, NAN) + 4 * islessgreater(a, NAN) + 8 * isunordered(NAN, b)": 11,
            "isgreater((double2)(b, a), (double2)a).x": -1,
            "isnormal((float3)(a, a * 1e-40f, INFINITY)).y + isfinite(a) + 2 * signbit(-a) + 4 * isinf(b / (a - 3))": 7,
            "any((char4)(0, 0, -a, 0)) + 2 * all((long2)(-a, a))": 1,
            "dot((float3)(a, b, 1), (float3)(b, a, 2))": 26,
            "dot(cross((double4)(a, b, 1, 9), (double4)(2, a, b, 9)), (double4)(100, 10, 1, 1))": 1201,
            "distance((float2)(a, 0), (float2)(0, b)) + fast_length((float2)(a, b))": 10,
            "round(100 * fast_normalize((float2)(a, b)).y) + fast_normalize((float2)(a - 3)).x": 80,
            "mix((float2)a, (float2)(b * 2 + 3), 0.25f).y + 32 * smoothstep(2, 6, (float2)a).y": 10,
        }
        head = "float a = given0[0], b = given0[1];\n"
        self.check_lanes(list(cases), [[value] for value in cases.values()], [pack("q", [3, 4])], head=head)

    def test_vector_loads_and_stores(self):
        source = """kernel void k(global half *given, global half *results) {
            float3 a = vload_half3(1, given), b = vloada_half3(1, given);
            vstorea_half3_rtp(a + 0x1p-20f, 1, results);
            vstore_half3_rtz(convert_double3(b) - 0x1p-40, 3, results);
            vstore_half(vload_half(2, given), 1, results);
            vstore2(vload2(3, (global short *)given + 1), 7, (global short *)results - 1);
        }"""
        step = 2**-8
        wanted = [
            0,
            2,
            0,
            0,
            3 + step / 2,
            4 + step,
            5 + step,
            0,
            0,
            4 - step / 2,
            5 - step,
            6 - step,
            0,
            7,
            8,
            0,
        ]
        for _, data in self.launch(source, 1, [pack("e", range(16))], 32):
            self.assertEqual(unpack("e", data), wanted)

    def test_work_items(self):
        size, offset = (20, 12, 2), (5, 2**33, 7)
        items = [(x, y, z) for z in range(size[2]) for y in range(size[1]) for x in range(size[0])]
        index = lambda p: p[0] % 10 + p[1] % 4 * 10 + p[2] * 40  # noqa: E731
        cases = {
            "get_global_id(get_local_id(0) % 4)": lambda p, k: p[k] + offset[k] if k < 3 else 0,
            "get_global_size(get_local_id(0) % 4)": lambda p, k: (*size, 1)[k],
            "get_num_groups(1) + 10 * get_local_size(1) + 100 * get_work_dim() + get_local_size(7)": lambda p, k: (
                344
            ),
            "get_group_id(1) + get_global_offset(2)": lambda p, k: p[1] // 4 + 7,
            "get_local_linear_id()": lambda p, k: index(p),
            "get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id()": lambda p, k: index(p),
            "get_sub_group_size() + 100 * get_num_sub_groups()": lambda p, k: 264 if index(p) < 64 else 216,
        }
        expected = [[function(p, p[0] % 10 % 4) for p in items] for function in cases.values()]
        options = ["--local=10,4,2", "--offset=" + ",".join(map(str, offset))]
        self.check_lanes(list(cases), expected, [], *options, items="20,12,2")

    def test_groups(self):
        values = [random.Random(at).randint(-99, 99) for at in range(320)]
        ballot = lambda group: sum(1 << i for i, value in enumerate(group) if value > 0)  # noqa: E731
        common = {
            "reduce_add(a)": lambda group, i: sum(group),
            "reduce_min((uint)a)": lambda group, i: min(value % 2**32 for value in group),
            "scan_inclusive_max((float)a)": lambda group, i: max(group[: i + 1]),
            "scan_exclusive_add((long)a)": lambda group, i: sum(group[:i]),
            "scan_exclusive_min(a)": lambda group, i: min(group[:i], default=2**31 - 1),
            "broadcast((double)a, 17)": lambda group, i: group[17],
            "all(a > -99) != 0": lambda group, i: min(group) > -99,
            "any(a == 99) != 0": lambda group, i: 99 in group,
        }
        cases = {
            f"{scope}_group_{call}": function
            for scope in ("sub", "work")
            for call, function in common.items()
        }
        cases |= {
            "sub_group_shuffle_xor((char)a, 5)": lambda group, i: group[i ^ 5],
            "sub_group_shuffle_up(a, 2)": lambda group, i: group[i - 2] if i >= 2 else None,
            "sub_group_clustered_reduce_add(a, 4)": lambda group, i: sum(group[i & ~3 :][:4]),
            "sub_group_non_uniform_reduce_logical_xor(a)": lambda group, i: sum(map(bool, group)) % 2,
            "sub_group_elect() + 2 * sub_group_non_uniform_all_equal(a)": lambda group, i: i == 0,
            "as_long(sub_group_ballot(a > 0).xy)": lambda group, i: ballot(group),
            "sub_group_ballot_exclusive_scan(sub_group_ballot(a > 0))": lambda group, i: ballot(
                group[:i]
            ).bit_count(),
            "sub_group_ballot_find_msb(sub_group_ballot(a > 0))": lambda group, i: (
                ballot(group).bit_length() - 1
            ),
            "as_long(get_sub_group_ge_mask().xy)": lambda group, i: -1 << i,
            "as_long(get_sub_group_eq_mask().xy)": lambda group, i: 1 << i,
        }
        workgroups = [values[:160], values[160:]]
        subgroups = [group[start : start + 64] for group in workgroups for start in (0, 64, 128)]
        expected = [
            [
                function(group, i)
                for group in (subgroups if "sub_" in call else workgroups)
                for i in range(len(group))
            ]
            for call, function in cases.items()
        ]
        self.check_lanes(
            list(cases), expected, [pack("q", values)], "--local=160", head="int a = given0[at];\n"
        )

    def test_atomics_and_copies(self):
        source = """kernel void k(global int3 *given, global int *r) {
            int at = get_local_id(0);
            local int3 rows[70];
            local atomic_int turn;
            if (at == 0) atomic_init(&turn, 0);
            event_t done = async_work_group_strided_copy(rows, given, 70, 2, 0);
            wait_group_events(1, &done);
            atomic_add(r, rows[69 - at].z);
            atomic_min(r + 1, at - 5);
            atomic_max((global uint *)r + 2, at - 5);
            atomic_dec(r + 3);
            if (atomic_cmpxchg(r + 4, 0, 7) == 0) atomic_inc(r + 5);
            int seen = atomic_load_explicit(&turn, memory_order_acquire, memory_scope_work_group);
            while (!atomic_compare_exchange_weak(&turn, &seen, seen + 2)) {}
            atomic_fetch_xor_explicit((global atomic_int *)r + 6, at + 1, memory_order_relaxed);
            if (!atomic_flag_test_and_set((global atomic_flag *)r + 7)) atomic_xchg((global float *)r + 8, 2.0f);
            work_group_barrier(CLK_LOCAL_MEM_FENCE);
            if (at == 0) atomic_store((global atomic_int *)r + 9, atomic_exchange(&turn, 0));
        }"""
        total = sum(8 * row + 2 for row in range(6, 70))
        for _, data in self.launch(source, 64, [pack("i", range(560))], 40, "--local=64"):
            self.assertEqual(unpack("i", data), [total, -5, -1, -64, 7, 1, 64, 1, 0x40000000, 128])

    def test_private_and_workgroup_pointers_have_eight_bytes_and_a_null(self):
        source = """typedef struct { local int *l; private int *p; int x; } links;
        kernel void other(global long *r, int i) { r[i] = sizeof(links); }
        kernel void k(global long *given, global long *r) {
            local int shared[2];
            int own[2] = {5, 6}, i = given[0];
            links table[3] = {0};
            table[i] = (links){shared, own, 1};
            shared[0] = 7;
            r[0] = !table[0].l + 2 * !table[0].p + 4 * !table[1].l + 8 * !table[1].p;
            r[1] = *table[1].l + *(private int *)((size_t)table[1].p + 4 * i);
            r[2] = (size_t)table[2].l;
            int *anywhere = i ? (int *)shared : (int *)given;
            r[3] = !to_global(anywhere) + 2 * !to_local(anywhere) + 4 * !to_private(anywhere);
            other(r, 4);
        }"""
        for options in ([], ["--robust"]):
            for _, data in self.launch(source, 1, [pack("q", [1])], 40, "--kernel=k", *options):
                self.assertEqual(unpack("q", data), [3, 13, 0, 5, 24])

    def test_printf(self):
        self.write("k.cl", r"""
            __attribute__((noinline)) int row(int i, float x) {
                return printf("%3d|%-5s|%.2f %c%%\n", -i, i ? "odd" : "even", x, 'a' + i);
            }
            kernel void k(global float *x, int lines) {
                int i = get_global_id(0);
                x[4 + i] = row(i, x[i]);
                if (i == 1)
                    printf("%.1v4hlf %#v2hhx %lu %hd %e\n", vload4(0, x), (uchar2)(1, 255), -1UL, (short)-1, 1e300);
                while (lines--) x[4 + i] = printf("");
            }""")  # fmt: skip
        wanted = "  0|even |1.00 a%\n -1|odd  |2.50 b%\n"
        wanted += "1.0,2.5,3.0,4.0 0x1,0xff 18446744073709551615 -1 1.000000e+300\n"
        launch = ["--global=2", "--arg=f32[6]:1,2.5,3,4,9,9", "--print=0"]
        self.succeed("compile", "k.cl", "-t", "gfx900", "-o", "k.o")
        for program in (["k.cl", "-t", "ref"], ["k.o"]):
            self.assertEqual(
                self.succeed("run", *program, *launch, "--arg=i32:0").decode(), wanted + "1 2.5 3 4 0 0\n"
            )
        self.refuse(2, "takes 2 arguments, but got 1", "run", "k.o", *launch)

    def test_printf_says_when_its_buffer_is_full(self):
        self.write(
            "k.cl",
            'kernel void k(global int *r) { for (int i = 0; i < 4200; i++) *r = printf("%.0d", *r * 0 * i); }',
        )
        output = self.succeed("run", "k.cl", "--global=64", "--arg=i32[1]", "--print=0")
        self.assertEqual(output, b"\n(printf's buffer of 4 MiB is full; the rest is lost)\n-1\n")

    def test_refusals(self):
        def refuse_call(pattern, result, name, argument):
            self.write("k.ll", f"""target triple = "spir64"
                declare {result} @{name}({argument})
                define spir_kernel void @k() {{
                  call {result} @{name}({argument} zeroinitializer)
                  ret void
                }}""")  # fmt: skip
            self.refuse(77, f"k.ll:4:.*{name}.*{pattern}", "compile", "k.ll", "-t", "gfx900", "-o", "k.o")

        refuse_call("with these types", "double", "_Z3sinf", "float")
        refuse_call("with these types", "<4 x float>", "_Z4fabsDv2_f", "<2 x float>")
        refuse_call("with these types", "<32 x i32>", "_Z3absDv32_i", "<32 x i32>")
        refuse_call("with these types", "i64", "_Z13get_global_idj", "i7")
        refuse_call("not supported", "i32", "_Z15sub_group_dancei", "i32")
        refuse_call("only declared", "float", "sin", "float")
        self.write("k.cl", "kernel void k(read_only image2d_t a, global int *r) { *r = get_image_width(a); }")
        self.refuse(77, "spirv.Image", "compile", "k.cl", "-t", "gfx900", "-o", "k.o")


if __name__ == "__main__":
    unittest.main()
