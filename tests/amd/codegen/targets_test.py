#!/usr/bin/env python3
"""What differs between AMD processors, beside what llc makes of the same kernel."""

import re
import struct
import subprocess
import unittest

from command import CommandTest

SIBLINGS = [
    "gfx902",
    "gfx909",
    "gfx90c",
    *(f"gfx103{n}" for n in range(1, 7)),
    "gfx1101",
    "gfx1102",
    "gfx1103",
]
MODES = [("gfx906", 64, False)]
MODES += [(target, *mode) for target in ("gfx1030", "gfx1100") for mode in ((32, False), (64, True))]
UNUSED = [
    "dispatch-ptr",
    "queue-ptr",
    "dispatch-id",
    "implicitarg-ptr",
    "workgroup-id-y",
    "workgroup-id-z",
    "workitem-id-z",
]
SIMPLE = """
define amdgpu_kernel void @k(ptr addrspace(1) %out) ATTRIBUTES {
  %array = alloca [8 x i32], addrspace(5)
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %y
  store volatile i32 %x, ptr addrspace(5) %at
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  store i32 %size, ptr addrspace(1) %out
  ret void
}
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.wavefrontsize()
"""
ACCESSES = [
    f"%v = load {how} i32, ptr addrspace(1) %p{tail}\n  store i32 %v, ptr addrspace(3) null"
    for how, tail in [
        ("volatile", ""),
        ("", ", !nontemporal !0"),
        *(
            ("atomic", f' syncscope("{scope}") acquire, align 4')
            for scope in ("wavefront", "workgroup", "agent")
        ),
    ]
]
ACCESSES += ["store volatile i32 1, ptr addrspace(1) %p", "store i32 1, ptr addrspace(1) %p, !nontemporal !0"]
ACCESSES += [
    f'store i32 1, ptr addrspace(1) %p\n  fence syncscope("{scope}") acq_rel\n  store i32 2, ptr addrspace(1) %q'
    for scope in ("workgroup", "agent")
]


def kernel(body, name="k", parameters="ptr addrspace(1) %out"):
    return f"define amdgpu_kernel void @{name}({parameters}) {{\n  {body}\n  ret void\n}}\n"


def orderings(assembly):
    """For each kernel: its global accesses with their cache flags, invalidations, and waits for stores."""
    pattern = r"global_(?:load|store)|\b(?:glc|slc|dlc)\b|buffer_\w+|s_waitcnt_vscnt"
    bodies = re.findall(r"^k\d+:.*?s_endpgm", assembly, re.M | re.S)
    return [re.findall(pattern, body) for body in bodies]


class Targets(CommandTest):
    def tool(self, *command):
        return subprocess.run(command, cwd=self.folder, check=True, capture_output=True, text=True).stdout

    def compile_both(self, target, lanes, cu_mode, is_text):
        features = f"+wavefrontsize{lanes}" + ",+cumode" * cu_mode if target[3] == "1" else "-xnack"
        machine = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}", f"-mattr={features},+enable-flat-scratch"]
        self.tool("llc-19", *machine, f"-filetype={'asm' if is_text else 'obj'}", "k.ll", "-o", "theirs")
        options = ["-t", target, "--subgroup-size", lanes, *["--cu-mode"] * cu_mode]
        self.succeed("compile", "k.ll", *options, *["-S"] * is_text, "-o", "ours")
        return options

    def description(self, name):
        """The ELF flags, the descriptor from its first resource word on, the metadata, and the code's end."""
        data, notes = self.read(name), self.tool("llvm-readelf-19", "--notes", "--sections", name)
        places = {
            section: (int(start, 16), int(size, 16))
            for section, start, size in re.findall(r"\.(text|rodata) +PROGBITS +\w+ (\w+) (\w+)", notes)
        }
        end = sum(places["text"])
        metadata = dict(re.findall(r"(\S+): +(\S+)$", notes.partition("amdhsa.kernels")[2], re.M))
        words = struct.unpack_from("<4I", data, places["rodata"][0] + 44)
        return {"flags": data[48:52], "words": words, "padding": data[end - 192 : end]} | metadata

    def test_objects_say_what_llvm_s_do(self):
        self.write("k.ll", SIMPLE.replace("ATTRIBUTES", " ".join(f'"amdgpu-no-{name}"' for name in UNUSED)))
        for mode in MODES + [(name, 32 if name[3] == "1" else 64, False) for name in SIBLINGS]:
            with self.subTest(mode):
                options = self.compile_both(*mode, False)
                ours, theirs = self.description("ours"), self.description("theirs")
                keys = [
                    "flags",
                    "amdhsa.target",
                    ".wavefront_size",
                    ".workgroup_processor_mode",
                    *["padding"] * (mode[0][3] == "1"),
                ]
                self.assertEqual([ours.get(key) for key in keys], [theirs.get(key) for key in keys])
                without_counts = [
                    (words[0], words[1] >> 10, *words[2:]) for words in (ours["words"], theirs["words"])
                ]
                self.assertEqual(*without_counts)
                if mode in MODES:
                    self.succeed("compile", "k.ll", *options, "-S", "-o", "k.s")
                    command = self.read("k.s").decode().partition("\n")[0].split()[2:]
                    self.tool("llvm-mc-19", *command, "k.s", "-o", "assembled")
                    self.assertEqual(self.description("assembled"), ours)

    def test_the_memory_model_is_llvm_s(self):
        parameters = "ptr addrspace(1) %base, ptr addrspace(1) %q"
        start = "%id = call i32 @llvm.amdgcn.workitem.id.x()\n"
        start += "  %p = getelementptr i32, ptr addrspace(1) %base, i32 %id\n  "
        kernels = [kernel(start + access, f"k{n}", parameters) for n, access in enumerate(ACCESSES)]
        self.write("k.ll", "".join(kernels) + "declare i32 @llvm.amdgcn.workitem.id.x()\n!0 = !{i32 1}\n")
        for mode in MODES:
            self.compile_both(*mode, True)
            ours, theirs = (orderings(self.read(name).decode()) for name in ("ours", "theirs"))
            if mode[2]:  # a release waits in CU mode too
                theirs[-2].insert(1, "s_waitcnt_vscnt")
            self.assertEqual((len(ours), ours), (len(ACCESSES), theirs), mode)

    def subgroup_size(self, *options):
        return int(
            self.succeed("run", "k.ll", "--global", 1, "--arg", "u32[1]", "--print", 0, *options).split()[-1]
        )

    def test_the_option_or_the_source_chooses_the_wave_size(self):
        self.write("k.ll", SIMPLE.replace("ATTRIBUTES", ""))
        self.assertEqual(
            [self.subgroup_size("-t", name) for name in ("gfx906", "gfx1030", "ref")], [64, 32, 64]
        )
        self.assertEqual(self.subgroup_size("-t", "gfx1100", "--sanitize"), 32)
        self.assertEqual(self.subgroup_size("-t", "gfx1100", "--subgroup-size", 64), 64)
        self.assertEqual(self.subgroup_size("-t", "ref", "--subgroup-size", 32), 32)
        compiling = ["compile", "k.ll", "-o", "k", "-t"]
        self.refuse(2, "gfx900 has no subgroups of 32 lanes", *compiling, "gfx900", "--subgroup-size", 32)
        self.refuse(2, "gfx1100 has no subgroups of 48 lanes", *compiling, "gfx1100", "--subgroup-size", 48)
        self.write(
            "k.ll", SIMPLE.replace("ATTRIBUTES", '"target-features"="+dpp,-wavefrontsize32,+wavefrontsize64"')
        )
        self.assertEqual(self.subgroup_size("-t", "gfx1030"), 64)
        self.refuse(2, "made for subgroups of 64 lanes", *compiling, "gfx1030", "--subgroup-size", 32)
        self.write("k.ll", SIMPLE.replace("ATTRIBUTES", '"target-features"="+wavefrontsize32"'))
        self.assertEqual(self.subgroup_size("-t", "ref"), 32)
        self.refuse(77, "made for subgroups of 32 lanes", *compiling, "gfx900")
        self.write(
            "k.ll", self.read("k.ll") + b'define void @f() "target-features"="+wavefrontsize64" { ret void }'
        )
        self.refuse(77, "two wavefront sizes", *compiling, "gfx1100")

    def test_what_a_generation_lacks_is_refused(self):
        for target, name, call in [
            (
                "gfx1030",
                "DPP control 0x142",
                "i32 @llvm.amdgcn.mov.dpp.i32(i32 1, i32 322, i32 15, i32 15, i1 0)",
            ),
            (
                "gfx906",
                "DPP control 0x151",
                "i32 @llvm.amdgcn.mov.dpp.i32(i32 1, i32 337, i32 15, i32 15, i1 0)",
            ),
            ("gfx906", "amd_permlane", "i32 @llvm.amdgcn.mov.dpp8.i32(i32 1, i32 0)"),
            (
                "gfx1030",
                "amd_wmma",
                "<8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, i64 1, i1 0, i64 1, <8 x i32> undef, i1 0)",
            ),
        ]:
            body = f"%v = call {call}\n  store {call.partition(' @')[0]} %v, ptr addrspace(1) %out"
            self.write("k.ll", kernel(body) + f"declare {call.partition('(')[0]}(...)\n")
            self.refuse(77, f"{name}.* not supported on {target}", "compile", "k.ll", "-t", target, "-o", "k")

    def test_gfx11_aborts_and_reads_clocks_in_its_own_ways(self):
        clocks = ["readcyclecounter", "readsteadycounter"]
        body = "".join(
            f"%{name} = call i64 @llvm.{name}()\n  store volatile i64 %{name}, ptr addrspace(1) %out\n  "
            for name in clocks
        )
        declarations = (
            "".join(f"declare i64 @llvm.{name}()\n" for name in clocks) + "declare void @llvm.trap()\n"
        )
        self.write("k.ll", kernel(body + "call void @llvm.trap()") + declarations)
        self.compile_both("gfx1100", 32, False, True)
        pattern = r"^\t(s_getreg_b32|s_sendmsg\w*|s_trap|s_sethalt)"
        self.assertEqual(
            *(re.findall(pattern, self.read(name).decode(), re.M) for name in ("ours", "theirs"))
        )
        self.refuse(1, "trap", "run", "k.ll", "-t", "gfx1100", "--global", 1, "--arg", "u64[1]")

    def test_branches_reach_beyond_128_kib(self):
        steps = "".join(
            f"%v{n + 1} = call i32 @llvm.fshl.i32(i32 %v{n}, i32 {1000 + n}, i32 %id)\n  "
            for n in range(12000)
        )
        body = f"""%id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %loop
loop:
  %v0 = load volatile i32, ptr addrspace(1) %at
  {steps}store volatile i32 %v12000, ptr addrspace(1) %at
  %again = icmp ne i32 %v0, %v12000
  br i1 %again, label %loop, label %done
done:"""
        self.write(
            "k.ll",
            kernel(body)
            + "declare i32 @llvm.fshl.i32(i32, i32, i32)\ndeclare i32 @llvm.amdgcn.workitem.id.x()\n",
        )
        launch = ["run", "k.ll", "--global", 4, "--arg", "u32[4]:1,2,3,4", "--print", 0, "-t"]
        wanted = self.succeed(*launch, "ref")
        for options in (["gfx1030"], ["gfx1100"], ["gfx1100", "--subgroup-size", 64]):
            self.assertIn(b"s_setpc_b64", self.succeed("compile", "k.ll", "-S", "-o", "-", "-t", *options))
            self.assertEqual(self.succeed(*launch, *options), wanted)


if __name__ == "__main__":
    unittest.main()
