"""The corners of --robust that random programs do not reach, and what its checks cost in the assembly."""

import json
import re
import unittest
from pathlib import Path

from command import CommandTest

ROOT = Path(__file__).resolve().parents[3]
WAYS = [["-t", "ref"], ["-O0", "--verify"], ["-O2", "--verify"]]
SPACES = {"PRIVATE": "ptr addrspace(5)", "LOCAL": "ptr addrspace(3)", "GLOBAL": "ptr addrspace(1)"}


def kernel(body, before="", parameters="", attributes=""):
    """Work-item %id stores %result. %x is a number that the compiler knows nothing about: 0 at run time."""
    text = f"""{before}
        define amdgpu_kernel void @k(GLOBAL %out{parameters}) {attributes} {{
        entry:
        %id = call i32 @llvm.amdgcn.workitem.id.x()
        %slot = getelementptr i32, GLOBAL %out, i32 %id
        %x = load i32, GLOBAL %slot
        {body}
        store i32 %result, GLOBAL %slot
        ret void
        }}
        declare i32 @llvm.amdgcn.workitem.id.x()
        declare i32 @llvm.amdgcn.workgroup.id.x()"""
    return re.sub("|".join(SPACES), lambda word: SPACES[word[0]], text)


def store_and_load(pointer, index="%id", value="7"):
    return f"""%at = getelementptr inbounds i32, {pointer}, {index if " " in index else "i32 " + index}
        store volatile i32 {value}, {pointer.rsplit(" ", 1)[0]} %at
        %result = load volatile i32, {pointer.rsplit(" ", 1)[0]} %at"""


class MeaningTest(CommandTest):
    def expect(self, wanted, text, *options, mode="--robust"):
        self.write("k.ll", text)
        launch = ["--global", len(wanted), "--arg", f"i32[{len(wanted)}]", *options, "--print", 0]
        for way in WAYS:
            with self.subTest(way=way):
                self.assertEqual(
                    list(map(int, self.succeed("run", "k.ll", mode, *way, *launch).split())), wanted
                )

    def test_the_example_goes_wrong_only_without_it(self):
        text = (ROOT / "examples/faulty/overrun.ll").read_text()
        self.expect([100] * 8, text, mode="--robust=private")
        self.assertIn(b"-1", self.succeed("run", "k.ll", "--global", 8, "--arg", "i32[8]", "--print", 0))

    def test_bounds_pass_through_indirect_calls_and_aggregates(self):
        functions = "".join(
            f"""define internal {{ i32, ptr }} @{name}(PRIVATE %a, PRIVATE %b) {{
            %flat = addrspacecast PRIVATE %{name} to ptr
            %pair = insertvalue {{ i32, ptr }} {{ i32 7, ptr null }}, ptr %flat, 1
            ret {{ i32, ptr }} %pair\n}}\n"""
            for name in "ab"
        )
        body = """%a = alloca [3 x i32], addrspace(5)\n%b = alloca [6 x i32], addrspace(5)
            %odd = trunc i32 %id to i1\n%callee = select i1 %odd, ptr @a, ptr @b
            %pair = call { i32, ptr } %callee(PRIVATE %a, PRIVATE %b)
            %seven = extractvalue { i32, ptr } %pair, 0\n%p = extractvalue { i32, ptr } %pair, 1\n"""
        self.expect(
            [7, 7, 7, 0, 7, 0, 0, 0], kernel(body + store_and_load("ptr %p", value="%seven"), functions)
        )

    def test_an_indirect_callee_can_test_a_generic_pointer(self):
        """The test needs the dispatch packet, which nothing in the source asks for."""
        functions = "".join(
            f"""define internal i32 @f{n}(ptr %p, i32 %id) {{
            {store_and_load("ptr %p", value=n)}\nret i32 %result\n}}\n"""
            for n in (5, 6)
        )
        body = """%a = alloca [3 x i32], addrspace(5)\n%flat = addrspacecast PRIVATE %a to ptr
            %odd = trunc i32 %id to i1\n%callee = select i1 %odd, ptr @f5, ptr @f6
            %result = call i32 %callee(ptr %flat, i32 %id)"""
        self.expect([6, 5, 6, 0, 0], kernel(body, functions))
        code = self.succeed("compile", "k.ll", "-t", "gfx900", "--robust", "-S", "-o", "-").decode()
        self.assertRegex(code, r"amdhsa_user_sgpr_dispatch_ptr\s+1")

    def test_each_lane_has_its_own_run_time_size(self):
        body = "%a = alloca i32, i32 %id, addrspace(5)\n%b = alloca i32, i32 %id, addrspace(5)\n"
        self.expect([0, 0, 0, 7, 7], kernel(body + store_and_load("PRIVATE %a", "2")))

    def test_a_generic_offset_does_not_wrap_at_32_bits(self):
        body = """%a = alloca [4 x i32], addrspace(5)\n%p = addrspacecast PRIVATE %a to ptr
            %wide = zext i32 %id to i64\n%far = shl i64 %wide, 30\n"""
        self.expect([7, 0, 0, 0], kernel(body + store_and_load("ptr %p", "i64 %far")))

    def test_a_generic_pointer_may_stray_and_come_back(self):
        callee = f"""define internal i32 @back(ptr %p, i64 %by) noinline {{\n%q = getelementptr i8, ptr %p, i64 %by
            {store_and_load("ptr %q", "0")}\nret i32 %result\n}}"""
        body = """%a = alloca [4 x i32], addrspace(5)\n%flat = addrspacecast PRIVATE %a to ptr
            %wide = zext i32 %id to i64\n%by = shl i64 1, %wide\n%away = sub i64 0, %by
            %p = getelementptr i8, ptr %flat, i64 %away\n%result = call i32 @back(ptr %p, i64 %by)"""
        self.expect([7] * 64, kernel(body, callee))

    def test_a_cast_to_the_wrong_space_is_only_confined(self):
        body = """%flat = addrspacecast LOCAL @big to ptr\n%p = addrspacecast ptr %flat to PRIVATE
            %far = add i32 %id, 9000\n"""
        big = "@big = internal addrspace(3) global [10000 x i32] undef"
        self.expect([0] * 4, kernel(body + store_and_load("PRIVATE %p", "%far"), big))

    def test_null_and_undefined_pointers_reach_nothing(self):
        for pointer in ("PRIVATE null", "PRIVATE undef", "LOCAL null"):
            self.expect([0], kernel(store_and_load(pointer)))

    def test_an_unset_pointer_does_not_lend_its_bounds_to_another(self):
        """It is only seen to be undefined after inlining. Odd lanes choose a pointer that is far out."""
        get = "define internal PRIVATE @get(PRIVATE %c) {\n%p = load PRIVATE, PRIVATE %c\nret PRIVATE %p\n}"
        for setting in "", "store PRIVATE undef, PRIVATE %cell":
            body = f"""%a = alloca [4 x i32], addrspace(5)\n%cell = alloca PRIVATE, addrspace(5)\n{setting}
                %unset = call PRIVATE @get(PRIVATE %cell)\n%i = add i32 %x, 500000
                %far = getelementptr i32, PRIVATE %a, i32 %i\n%odd = trunc i32 %id to i1
                br i1 %odd, label %then, label %join\nthen:\nstore volatile i32 1, GLOBAL %slot\nbr label %join
                join:\n%p = phi PRIVATE [ %unset, %entry ], [ %far, %then ]\n%seen = load volatile i32, PRIVATE %p
                %result = select i1 %odd, i32 %seen, i32 7"""
            self.expect([7, 0, 7, 0], kernel(body, get), mode="--robust=private")

    def test_a_run_time_count_does_not_wrap_round(self):
        for type_, count in ("i32", 2**30 + 1), ("i64", 2**32 + 1):
            body = f"""%zero = load {type_}, GLOBAL %out\n%n = add {type_} %zero, {count}
                %a = alloca i32, {type_} %n, addrspace(5)\n{store_and_load("PRIVATE %a")}"""
            self.write("k.ll", kernel(body))
            for way in WAYS:
                self.refuse(1, "stack", "run", "k.ll", "--robust", *way, "--global", 1, "--arg", "i32[2]")

    def test_a_pointer_from_memory_still_reaches_its_object(self):
        body = """%a = alloca [4 x i32], addrspace(5)\n%cell = alloca ptr, addrspace(5)
            %flat = addrspacecast PRIVATE %a to ptr\n%odd = trunc i32 %id to i1
            %global = addrspacecast GLOBAL %out to ptr\n%either = select i1 %odd, ptr %flat, ptr %global
            store volatile ptr %either, PRIVATE %cell\n%p = load volatile ptr, PRIVATE %cell\n"""
        self.expect([7] * 4, kernel(body + store_and_load("ptr %p")))

    def test_a_false_promise_decides_nothing(self):
        """If the sum could not wrap, the index would be 2 or 3."""
        body = """%a = alloca [4 x i32], addrspace(5)\n%big = or i32 %id, 1073741824
            %sum = add nsw i32 %big, 1073741821\n%i = ashr i32 %sum, 29\n"""
        self.expect([7, 7, 7, 0, 0], kernel(body + store_and_load("PRIVATE %a", "%i")))

    def test_atomics_give_zero(self):
        body = """%at = getelementptr inbounds i32, LOCAL @two, i32 %id
            %first = atomicrmw add LOCAL %at, i32 5 monotonic
            %pair = cmpxchg LOCAL %at, i32 5, i32 9 monotonic monotonic\n%second = extractvalue { i32, i1 } %pair, 0
            %third = atomicrmw xchg LOCAL %at, i32 1 monotonic
            %sum = add i32 %first, %second\n%result = add i32 %sum, %third"""
        self.expect([14, 14, 0, 0], kernel(body, "@two = internal addrspace(3) global [2 x i32] undef"))

    def test_workgroup_arguments_end_where_the_next_begins(self):
        for name, count in ("a", 4), ("b", 5):
            text = kernel(store_and_load(f"LOCAL %{name}"), parameters=", LOCAL align 4 %a, LOCAL align 4 %b")
            self.expect([7] * count + [0] * (8 - count), text, "--arg", "local:16", "--arg", "local:20")

    def test_workgroup_memory_begins_as_zeros(self):
        """Each work-item ORs every byte together. The last workgroup is a partial one."""
        scan = """define internal i32 @scan(LOCAL %p, i32 %size) INLINING {
            entry:\nbr label %loop\nloop:\n%i = phi i32 [ 0, %entry ], [ %next, %loop ]
            %all = phi i8 [ 0, %entry ], [ %more, %loop ]\n%at = getelementptr i8, LOCAL %p, i32 %i
            %byte = load i8, LOCAL %at\n%more = or i8 %all, %byte\n%next = add i32 %i, 1
            %again = icmp ult i32 %next, %size\nbr i1 %again, label %loop, label %end
            end:\n%wide = zext i8 %more to i32\nret i32 %wide\n}\n!0 = !{i32 8, i32 1, i32 1}\n"""
        whole = '"uniform-work-group-size"="true" !reqd_work_group_size !0'
        for size in 1, 6, 36, 136, 2000, 2001:
            for inlining, length, attributes in (
                ("", size, whole),
                ("", size, ""),
                ("noinline", size, ""),
                ("", 0, ""),
            ):
                array = f"@array = {'internal' if length else 'external'} addrspace(3) global [{length} x i8]"
                before = f"{array} {'undef' if length else ''}\n{scan.replace('INLINING', inlining)}"
                body = f"%found = call i32 @scan(LOCAL @array, i32 {size})\n%result = or i32 %x, %found"
                launch = ["--local", 8, "--threads", 1, "--dynamic-local", size - length]
                self.expect([0] * (8 if attributes else 11), kernel(body, before, "", attributes), *launch)

    def test_it_hides_nothing_from_the_sanitizer(self):
        launch = ["--global", 8, "--arg", "i32[8]"]
        self.refuse(1, "marks", "run", ROOT / "examples/faulty/overrun.ll", "--robust", "--sanitize", *launch)

    def test_wrong_usage(self):
        self.write("k.ll", kernel("%result = add i32 %x, 1"))
        self.refuse(2, "--robust=private", "compile", "k.ll", "-t", "gfx900", "-o", "k", "--robust=some")
        self.succeed("compile", "k.ll", "-t", "gfx900", "-o", "k")
        self.refuse(2, "cannot be made robust", "run", "k", "--robust", "--global", 1, "--arg", "i32[1]")


class CostTest(CommandTest):
    ARRAY = "%a = alloca [100 x i32], addrspace(5)\n"

    def assembly(self, body, *options, **parts):
        self.write("k.ll", kernel(body, **parts))
        text = self.succeed("compile", "k.ll", "-t", "gfx900", "-S", "-o", "-", *options).decode()
        return re.findall(r"^\s+([svdfg]\w+_\w+)", text, re.M)

    def assert_free(self, body, **parts):
        self.assertEqual(self.assembly(body, "--robust=private", **parts), self.assembly(body, **parts))

    def executed(self, body, *options):
        self.write("k.ll", kernel(body))
        self.succeed("run", "k.ll", "--global", 1, "--arg", "i32[1]", "--stats", "stats", *options)
        return json.loads(self.read("stats"))["executed"]["instructions"]

    def test_a_dominating_test_is_enough(self):
        self.assert_free(f"""{self.ARRAY}%fits = icmp ult i32 %x, 100\nbr i1 %fits, label %then, label %skip
            skip:\nret void\nthen:\n{store_and_load("PRIVATE %a", "%x")}""")

    def test_a_halving_loop_is_bounded(self):
        self.assert_free(f"""{self.ARRAY}br label %loop\nloop:\n%i = phi i32 [ 99, %entry ], [ %half, %loop ]
            {store_and_load("PRIVATE %a", "%i")}\n%half = lshr i32 %i, 1
            %again = icmp ne i32 %half, %x\nbr i1 %again, label %loop, label %end\nend:""")

    def test_a_generic_pointer_from_the_host_is_not_tested(self):
        self.assert_free(store_and_load("ptr %p", "%x"), parameters=", ptr %p")

    def test_global_addresses_keep_their_promises(self):
        body = f"{self.ARRAY}%n = mul nsw i32 %x, 3\n{store_and_load('PRIVATE %a', '5')}\n" + "".join(
            f"%i{k} = add nsw i32 %n, {k}\n%to{k} = getelementptr i32, GLOBAL %p, i32 %i{k}\n"
            f"store i32 0, GLOBAL %to{k}\n"
            for k in range(4)
        )
        self.assert_free(body, parameters=", GLOBAL %p")

    def test_what_is_out_of_range_folds_away(self):
        for index in "add i32 0, 100", "or i32 %id, 128":
            body = f"{self.ARRAY}%i = {index}\n{store_and_load('PRIVATE %a', '%i')}"
            self.assertNotIn("scratch", " ".join(self.assembly(body, "--robust=private")))

    def test_a_uniform_index_is_tested_by_the_scalar_unit(self):
        for array in self.ARRAY, "%a = alloca i32, i32 %size, addrspace(5)\n":
            body = array + store_and_load("PRIVATE %a", "%n")
            code = " ".join(self.assembly(body, "--robust=private", parameters=", i32 %n, i32 %size"))
            self.assertRegex(code, "s_cmp.*scratch_store")
            self.assertNotRegex(code, "v_cmp|v_sub|saveexec|v_cndmask")

    def test_a_small_array_stays_in_registers(self):
        body = "%a = alloca [8 x i32], addrspace(5)\n" + store_and_load("PRIVATE %a", "%x").replace(
            "volatile", ""
        )
        self.assertNotIn("scratch", " ".join(self.assembly(body, "--robust")))

    def test_the_cost_of_neighbours_and_loops_does_not_grow(self):
        def neighbours(count):
            return (
                self.ARRAY
                + "".join(
                    f"%i{k} = add i32 %x, {k}\n%at{k} = getelementptr i32, PRIVATE %a, i32 %i{k}\n"
                    f"store volatile i32 %x, PRIVATE %at{k}\n"
                    for k in range(count)
                )
                + "%result = add i32 %x, 1"
            )

        def loop(count):
            return f"""{self.ARRAY}%end = add i32 %x, {count}\nbr label %loop
                loop:\n%i = phi i32 [ 0, %entry ], [ %next, %loop ]\n{store_and_load("PRIVATE %a", "%i")}
                %next = add nsw i32 %i, 1\n%again = icmp slt i32 %next, %end
                br i1 %again, label %loop, label %done\ndone:"""

        for body in neighbours, loop:
            few, many = (self.executed(body(n), "--robust=private") - self.executed(body(n)) for n in (4, 24))
            self.assertLessEqual(many, few + 2, body.__name__)


if __name__ == "__main__":
    unittest.main()
