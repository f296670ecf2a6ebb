"""Faulty and clean OpenCL kernels, each with the findings that reading it predicts.

Each runs as two workgroups of 128. `out` and `in` hold 256 ints, `in` counts from 0, and `n` is 4.
"""

from dataclasses import dataclass

WORK_ITEMS, WORKGROUP = 256, 128
HEAD = (
    "kernel void k(global int *out, global int *in, int n) { int g = get_global_id(0), l = get_local_id(0);"
)
SYNC = "barrier(CLK_LOCAL_MEM_FENCE);"


@dataclass
class Kernel:
    body: str  # it begins on line 2
    findings: list[tuple[int, str]]  # the line, and a pattern for the text
    kinds: str = ""  # of them all: stray, unset, race, barrier
    helpers: str = ""  # they share line 1 with the kernel's head
    in_machine_code: bool = False  # the emulator finds the same kinds

    def source(self) -> str:
        return f"{self.helpers} {HEAD}\n{self.body}\n}}\n"


FAULTY = {
    "private_write": Kernel(
        "int a[4] = {0};\na[l % (n + 1)] = 1;\nout[g] = a[1];",
        [(3, r"\(4\) in .*4-byte write at offset 16 is outside the private variable `a` \(16 bytes\)")],
        "stray",
    ),
    "into_a_neighbour": Kernel(
        "int a[4] = {1}, b[64] = {2};\nout[g] = a[n * 5] + b[n];",
        [(3, "read at offset 80 is outside the private variable `a`")],
        "stray",
    ),
    "through_memory_and_calls": Kernel(
        "int a[4] = {1}, b[8] = {2}; int *both[2] = {b, a};\nout[g] = *past(both[l & 1], n);",
        [(3, r"\(1\) in .*read at offset 16 is outside the private variable `a`")],
        "stray",
        "int *past(int *p, int n) { return p + n; }",
    ),
    "wide_at_the_end": Kernel(
        "int a[4] = {0};\nout[g] = *(long *)&a[n - 1];",
        [(3, "8-byte read at offset 12 is outside the private variable `a`")],
        "stray",
    ),
    "copy": Kernel(
        "struct { int x[6]; } a[2] = {0}, b;\nb = a[n / 2];\nout[g] = b.x[1];",
        [(3, r"24-byte read at offset 48 is outside the private variable `a` \(48 bytes\)")],
        "stray",
    ),
    "workgroup_neighbour": Kernel(
        f"local int t[128], u[128]; u[l] = 0; t[l] = 1; {SYNC}\nout[g] = t[l + 1] + u[l];",
        [(3, r"\(127\) in .*read at offset 512 is outside the workgroup variable `t` \(512 bytes\)")],
        "stray",
    ),
    "both_ends_of_buffers": Kernel(
        "int x = in[g - 1];\nout[g + 1] = x;",
        [(2, r"\(0\) in .*read at offset -4 is outside argument 1"), (3, r"\(255\) in .*write at offset 1024")],
        "stray",
        in_machine_code=True,
    ),
    "constant_table": Kernel(
        "out[g] = table[l % n];",
        [(2, r"read at offset 12 is outside the variable `table` \(12 bytes\)")],
        "stray",
        "constant int table[3] = {1, 2, 3};",
    ),
    "unset_private": Kernel(
        "int a[64]; for (int i = 0; i < n; i++) a[i] = i;\nint x = a[l % 8];\nout[g] = x + 1;",
        [(4, r"\(4\) in .*global memory depends on unset.*offset 16 of the private variable `a`, at \S+:3:")],
        "unset",
        in_machine_code=True,
    ),
    "unset_branch": Kernel(
        f"local int t[128]; if (l < 100) t[l] = l; {SYNC}\nif (t[l] > 5) out[g] = 1;",
        [(3, r"\(100\) in .*a branch depends on unset.*offset 400 of the workgroup variable `t`")],
        "unset",
        in_machine_code=True,
    ),
    "unset_index": Kernel(
        "int a[4]; a[0] = 0;\nout[g] = in[a[n - 1] & 7];", [(3, "an address depends on unset")], "unset"
    ),
    "unset_counter": Kernel(
        f"local int count;\natomic_add(&count, 1); {SYNC}\nout[g] = count;",
        [(4, r"depends on unset.*`count`, at \S+:3:")],
        "unset",
        in_machine_code=True,
    ),
    "missing_barrier": Kernel(
        f"local int t[128]; t[l] = 0; {SYNC}\nt[l] = g + 1;\nout[g] = t[127 - l];",
        [(3, r"\(64\) in .*write at offset 256 of the workgroup variable `t` is in a race.*"
             r"with the read by work-item \(63\) at \S+:4:")],
        "race",
        in_machine_code=True,
    ),
    "race_in_a_subgroup": Kernel(
        f"local int t[128];\nt[l] = g;\nout[g] = t[l ^ 1]; {SYNC}",
        [(4, r"\(0\) in .*is in a race.*with the write by work-item \(1\) at \S+:3:")],
        "race",
    ),
    "two_writes": Kernel(
        f"local int last;\nlast = l / 64; {SYNC}\nout[g] = last;",
        [(3, "write at offset 0 of the workgroup variable `last` is in a race.*with the write")],
        "race",
        in_machine_code=True,
    ),
    "read_among_atomics": Kernel(
        f"local int count; if (l == 0) count = 0; {SYNC}\natomic_add(&count, 1);\nif (l == 127) out[g] = count;",
        [(4, "is in a race.*with the atomic write")],
        "race",
    ),
    "barrier_for_some": Kernel(
        f"if (l < 64)\n{SYNC}\nout[g] = 1;",
        [(3, r"only some .*missed by work-item \(64\)")],
        "barrier",
        in_machine_code=True,
    ),
    "barrier_after_return": Kernel(
        f"if (l == 5) return;\n{SYNC}\nout[g] = 1;", [(3, r"only some .*missed by work-item \(5\)")], "barrier"
    ),
    "two_barriers": Kernel(
        f"if (l < 64)\n{SYNC}\nelse {SYNC}",
        [(3, r"another is reached instead by work-item \(64\) at \S+:4:")],
        "barrier",
    ),
    "several_at_once": Kernel(
        f"local int t[128]; int a[4] = {{0}};\na[n] = 1;\nif (l) t[l] = l; {SYNC}\nout[g] = t[l];\nif (l) {SYNC}",
        [(3, "outside the private variable `a`"), (5, "depends on unset"), (6, "only some")],
        "stray unset barrier",
    ),
}  # fmt: skip

CLEAN = {
    "reduction": Kernel(
        f"local int t[128]; t[l] = in[g]; {SYNC}"
        f"for (int step = 64; step; step /= 2) {{ if (l < step) t[l] += t[l + step]; {SYNC} }} out[g] = t[0];",
        [],
    ),
    "padding": Kernel(
        f"local padded t[128]; padded p; p.c = l; p.i = g; t[l] = p; {SYNC}"
        "if (l < 64) ((global padded *)out)[g / 128 * 64 + l] = t[127 - l];",
        [],
        helpers="typedef struct { char c; int i; } padded;",
    ),
    "three_elements": Kernel(
        f"local int3 t[128]; local int *p = (local int *)&t[l]; p[0] = p[1] = p[2] = g; {SYNC}"
        "if (g < 64) ((global int3 *)out)[g] = t[127 - l] * n;",
        [],
    ),
    "partly_set_vector": Kernel("int4 v; v.x = g; v.z = n; int4 w = v.zyxw + 1; out[g] = w.x + w.z;", []),
    "unset_but_unused": Kernel(
        "int a[64]; for (int i = 0; i < n; i++) a[i] = i; int x = a[l % 8]; out[g] = l % 8 < n ? x : 0;", []
    ),
    "masked_bits": Kernel(
        "union { int i; uchar c[4]; } u[64]; u[n].c[1] = l; if ((u[in[4]].i >> 8 & 255) > 3) out[g] = 1;",
        [],
    ),
    "same_value": Kernel(
        f"local int flag; if (l == 0) flag = 0; {SYNC} if (in[g] & 1) flag = 1; {SYNC} out[g] = flag;", []
    ),
    "atomics": Kernel(
        f"local int bins[4]; if (l < 4) bins[l] = 0; {SYNC} atomic_add(&bins[l & 3], 1); {SYNC}"
        "out[g] = bins[l & 3];",
        [],
    ),
    "guarded_read": Kernel(
        f"local int t[128]; t[l] = l; {SYNC} if (l == 0) t[0] = n; out[g] = in[g] < 0 ? t[0] : 7;", []
    ),
    "there_and_back": Kernel("int a[4] = {1, 2, 3, 4}; int *p = a + n * 100; out[g] = p[l % 4 - 400];", []),
    "from_one_object_to_another": Kernel(
        "ulong gap = (ulong)in - (ulong)out; out[g] = ((global int *)((ulong)out + gap))[g];", []
    ),
}

# OpenCL's built-ins from clang's own, with no debug information, like a device library.
PRELUDE = """
typedef unsigned char uchar; typedef unsigned long ulong;
typedef int int3 __attribute__((ext_vector_type(3))); typedef int int4 __attribute__((ext_vector_type(4)));
#define LIBRARY static __attribute__((nodebug, convergent))
#define CLK_LOCAL_MEM_FENCE 1
#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()
#define get_global_id(axis) (__builtin_amdgcn_workgroup_id_x() * 128 + get_local_id(0))
LIBRARY int atomic_add(local int *p, int x) { return __atomic_fetch_add(p, x, __ATOMIC_RELAXED); }
LIBRARY void barrier(int flags) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#line 1 "k.cl"
"""
