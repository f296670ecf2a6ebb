"""Builds code objects with LLVM's tools and runs them, for the emulator's tests."""

import os
import re
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

SEAWALL = os.environ["SEAWALL"]
_scratch = tempfile.TemporaryDirectory()
FOLDER = Path(_scratch.name)
LANES = range(64)

# What an assembly kernel starts with: s[0:3] is the scratch resource, s[8:9] the address of its one buffer,
# s[6:7] and s11 the scratch base and offset, s10 the workgroup, v0 the work-item and v1 four times that.
PROLOGUE = "s_mov_b64 s[10:11], s[8:9]; s_load_dwordx2 s[8:9], s[4:5], 0; v_lshlrev_b32 v1, 2, v0; s_waitcnt lgkmcnt(0)"
USE_SCRATCH = (
    "s_add_u32 s0, s0, s11; s_addc_u32 s1, s1, 0;"
    "s_add_u32 flat_scratch_lo, s6, s11; s_addc_u32 flat_scratch_hi, s7, 0;"
)
USE_GFX10_SCRATCH = (
    "s_add_u32 s0, s0, s11; s_addc_u32 s1, s1, 0; s_add_u32 s6, s6, s11; s_addc_u32 s7, s7, 0;"
    "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s6; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s7;"
)
DESCRIPTOR = {
    "next_free_vgpr": 24,
    "next_free_sgpr": 42,
    "group_segment_fixed_size": 1024,
    "private_segment_fixed_size": 64,
    "user_sgpr_private_segment_buffer": 1,
    "user_sgpr_kernarg_segment_ptr": 1,
    "user_sgpr_flat_scratch_init": 1,
    "system_sgpr_private_segment_wavefront_offset": 1,
    "float_denorm_mode_32": 3,
}


@dataclass(frozen=True)
class Machine:
    name: str
    lanes: int = 64
    cu_mode: bool = False

    @property
    def generation(self) -> int:
        return int(self.name[3:-2])

    @property
    def features(self) -> str:
        return f"+wavefrontsize{self.lanes}" + ",+cumode" * self.cu_mode

    def descriptor(self) -> dict[str, int]:
        """GFX11 has no SGPRs for scratch, and its padding of the others puts the workgroup in s15."""
        if self.generation < 11:
            return DESCRIPTOR
        kept = {key: value for key, value in DESCRIPTOR.items() if not re.search("sgpr_(private|flat)", key)}
        return {**kept, "enable_private_segment": 1, "user_sgpr_count": 15}

    def code(self, body: str) -> str:
        """Bodies are written as for GFX9 wherever llvm-mc still knows its names."""
        start = "s_mov_b64 s[4:5], s[0:1]; s_mov_b32 s8, s15;" * (self.generation == 11)
        body = body.replace(USE_SCRATCH, {9: USE_SCRATCH, 10: USE_GFX10_SCRATCH, 11: ""}[self.generation])
        body = re.sub(r"\bvcc\b", "vcc_lo", body) if self.lanes == 32 else body
        return f"{start} {PROLOGUE}; {body}; s_endpgm".replace(";", "\n")


GFX900, GFX906 = Machine("gfx900"), Machine("gfx906")
RDNA2, RDNA2_WIDE = Machine("gfx1030", 32), Machine("gfx1030")
RDNA3, RDNA3_WIDE = Machine("gfx1100", 32), Machine("gfx1100")


@dataclass
class Result:
    status: int
    message: str
    data: bytes

    @property
    def words(self) -> list[int]:
        return list(struct.unpack(f"<{len(self.data) // 4}I", self.data))


def pack(words: list[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *(word & 0xFFFFFFFF for word in words))


def tool(*command: object, text: str = "") -> str:
    done = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[:3000]
    return done.stdout


def assemble(bodies: list[str], machine: Machine = GFX900, **settings: int) -> Path:
    """A code object with a kernel `kN` for each body, whose instructions are separated by semicolons."""
    fields = "".join(
        f".amdhsa_{key} {value}\n" for key, value in {**machine.descriptor(), **settings}.items()
    )
    lds, private = ({**DESCRIPTOR, **settings}[f"{key}_segment_fixed_size"] for key in ("group", "private"))
    code, metadata = "", ""
    for number, body in enumerate(bodies):
        name, lines = f"k{number}", machine.code(body)
        code += f".text\n.globl {name}\n.protected {name}\n.p2align 8\n.type {name},@function\n"
        code += f"{name}:\n{lines}\n.rodata\n.p2align 6\n.amdhsa_kernel {name}\n{fields}.end_amdhsa_kernel\n"
        metadata += (
            f"  - {{.name: {name}, .symbol: {name}.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,"
            f" .group_segment_fixed_size: {lds}, .private_segment_fixed_size: {private},"
            f" .wavefront_size: {machine.lanes},"
            " .sgpr_count: 48, .vgpr_count: 24, .max_flat_workgroup_size: 1024,"
            " .args: [{.size: 8, .offset: 0, .value_kind: global_buffer, .address_space: global}]}\n"
        )
    code += f".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n{metadata}...\n.end_amdgpu_metadata\n"
    linked = Path(tempfile.mkdtemp(dir=FOLDER)) / "kernels.hsaco"
    unlinked = linked.with_suffix(".o")
    target = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={machine.name}", f"-mattr={machine.features}"]
    tool("llvm-mc-19", *target, "-filetype=obj", "-o", unlinked, text=code)
    tool("ld.lld-19", "-shared", unlinked, "-o", linked)
    return linked


def compile_opencl(source: Path, *options: str, machine: Machine = GFX900) -> Path:
    linked = Path(tempfile.mkdtemp(dir=FOLDER)) / "kernels.hsaco"
    target = [
        "-target",
        "amdgcn-amd-amdhsa",
        f"-mcpu={machine.name}",
        "-nogpulib",
        "-cl-std=CL2.0",
        "-cl-no-stdinc",
    ]
    target += ["-mwavefrontsize64"] * (machine.lanes == 64) + ["-mcumode"] * machine.cu_mode
    tool("clang-19", *target, *options, "-c", source, "-o", linked.with_suffix(".o"))
    tool("ld.lld-19", "-shared", linked.with_suffix(".o"), "-o", linked)
    return linked


def run(
    program: Path, kernel: str, data: bytes, *options: str, grid: object = 64, group: object = 64
) -> Result:
    """Runs a kernel whose one argument is a buffer that starts as `data`."""
    before, after = FOLDER / "before", FOLDER / "after"
    before.write_bytes(data)
    command = [SEAWALL, "run", str(program), "--kernel", kernel, "--global", str(grid), "--local", str(group)]
    command += ["--arg", f"@{before}", "--save", f"0={after}", *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    return Result(done.returncode, done.stderr, b"" if done.returncode else after.read_bytes())
