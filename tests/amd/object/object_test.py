"""Our code objects beside what llvm-mc and ld.lld make of our listings, both read by LLVM's tools."""

import os
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

TOOL = str(Path(os.environ["SEAWALL_BUILD"]) / "tests" / "amd_object_sample_tool")
MC = ["llvm-mc-19", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj"]
SYMBOL = re.compile(r"^ +\d+: (\w+) +(\d+) (\w+) +(\w+) +(\w+) +\d+ (.+)$", re.MULTILINE)


def run(*command: str | Path) -> bytes:
    result = subprocess.run(command, capture_output=True, check=False)
    if result.returncode or result.stderr:
        raise AssertionError(f"{command[0]}: {result.stderr.decode()[:2000]}")
    return result.stdout


class Loaded:
    """A code object as a loader would see it, at address 0."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = path.read_bytes()
        self.memory = bytearray()
        self.segments = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) (\w+) (...) (\w+)", self.read("--segments"))
        for offset, address, size, memory_size, _, _ in self.segments:
            assert int(address, 16) >= len(self.memory)
            start = int(offset, 16)
            self.memory += bytes(int(address, 16) - len(self.memory))
            self.memory += self.file[start : start + int(size, 16)].ljust(int(memory_size, 16), b"\0")
        for place, value in re.findall(
            r"(\w+) +\w+ R_AMDGPU_RELATIVE64 +(\w+)", self.read("--dyn-relocations")
        ):
            struct.pack_into("<Q", self.memory, int(place, 16), int(value, 16))
        symbols = SYMBOL.findall(self.read("--dyn-syms"))
        self.addresses = {row[-1]: int(row[0], 16) for row in symbols}
        self.sizes = {row[-1]: int(row[1]) for row in symbols}
        self.kinds = {row[-1]: row[2:5] for row in symbols}

    def read(self, option: str) -> str:
        return run("llvm-readelf-19", option, self.path).decode()

    def contents(self, name: str) -> bytes:
        return bytes(self.memory[self.addresses[name] :][: self.sizes[name]])

    def metadata(self) -> str:
        return self.read("--notes").partition("AMDGPU Metadata:")[2]

    def reference(self, offset: int) -> int:
        """The address that the s_getpc_b64 at this offset of the kernel "full" leads to."""
        low, high = struct.unpack_from("<8xI4xi", self.contents("full"), offset)
        return int(self.addresses["full"] + offset + 4 + (high << 32 | low))


class Objects(unittest.TestCase):
    def build(self, kernels: int, *options: str) -> tuple[Loaded, Loaded]:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "ours").write_bytes(run(TOOL, str(kernels), "object"))
        (folder / "listing.s").write_bytes(run(TOOL, str(kernels), "listing"))
        run(*MC, *options, folder / "listing.s", "-o", folder / "theirs.o")
        run("ld.lld-19", "-shared", folder / "theirs.o", "-o", folder / "theirs")
        return Loaded(folder / "ours"), Loaded(folder / "theirs")

    def test_the_listing_links_to_the_same_object(self) -> None:
        for kernels in (0, 1, 40):
            ours, theirs = self.build(kernels, "-mattr=-xnack")
            ours.read("--all")
            self.assertEqual(ours.file[:24], theirs.file[:24])
            self.assertEqual(ours.file[48:52], theirs.file[48:52])
            self.assertEqual((ours.sizes, ours.kinds), (theirs.sizes, theirs.kinds))
            self.assertEqual(ours.metadata(), theirs.metadata())
            self.assertEqual(ours.metadata().count(".symbol:"), kernels)
            for name in [name for name in ours.sizes if name + ".kd" in ours.sizes]:
                self.compare_kernel(name, ours, theirs)

    def compare_kernel(self, name: str, ours: Loaded, theirs: Loaded) -> None:
        descriptor, expected = ours.contents(name + ".kd"), theirs.contents(name + ".kd")
        self.assertEqual(descriptor[:16] + descriptor[24:], expected[:16] + expected[24:], name)
        entry = ours.addresses[name + ".kd"] + struct.unpack_from("<q", descriptor, 16)[0]
        self.assertEqual((entry, entry % 256), (ours.addresses[name], 0))
        after_references = 40 if name == "full" else 0
        self.assertEqual(ours.contents(name)[after_references:], theirs.contents(name)[after_references:])

    def test_references_and_pointers_reach_their_variables(self) -> None:
        for loaded in self.build(3):
            table, zeros = loaded.reference(0) + 4, loaded.addresses["many.zeros"]
            self.assertEqual(loaded.memory[table : table + 21], bytes([*range(1, 9), *[0] * 12, 21]))
            self.assertEqual((loaded.reference(20), zeros % 8192), (zeros + 100, 0))
            self.assertEqual(loaded.contents("many.zeros"), bytes(1 << 20))
            self.assertEqual(loaded.contents("counter"), bytes([1, 2, 3, 4]))
            expected = (0x0807060504030201, table + 4, 21 << 32, zeros - 16, 40 << 56)
            self.assertEqual(struct.unpack("<5Q", loaded.contents("pointers")), expected)

    def test_the_descriptor_and_metadata_say_what_was_asked(self) -> None:
        ours, _ = self.build(3)
        text = run("llvm-objdump-19", "-D", "--disassemble-symbols=full.kd", ours.path).decode()
        found = dict(re.findall(r"\.amdhsa_(\w+) (\d+)", text))
        expected = {
            "group_segment_fixed_size": 1024,
            "private_segment_fixed_size": 400,
            "kernarg_size": 24 + 256,
            "next_free_vgpr": 44,
            "next_free_sgpr": 32,
            "float_denorm_mode_32": 0,
            "float_denorm_mode_16_64": 3,
            "ieee_mode": 0,
            "dx10_clamp": 1,
            "system_sgpr_private_segment_wavefront_offset": 1,
            "system_sgpr_workgroup_id_y": 0,
            "system_sgpr_workgroup_id_z": 1,
            "system_vgpr_workitem_id": 2,
            "user_sgpr_flat_scratch_init": 1,
            "uses_dynamic_stack": 1,
        }
        self.assertEqual({key: int(found[key]) for key in expected}, expected)
        metadata = " ".join(ours.metadata().split())
        self.assertIn(".offset: 64 .size: 8 .value_kind: hidden_global_offset_x", metadata)
        self.assertIn(".reqd_workgroup_size: - 64 - 2 - 1 .sgpr_count: 30", metadata)

    def test_simple_loaders_find_their_way(self) -> None:
        ours, _ = self.build(40)
        rodata = re.findall(r"\.rodata +PROGBITS +(\w+)", ours.read("--sections"))
        self.assertEqual(int(rodata[0], 16), ours.addresses["y.kd"])
        for offset, address, _, _, _, alignment in ours.segments:
            self.assertEqual((int(address, 16) - int(offset, 16)) % int(alignment, 16), 0)
        buckets = int(re.findall(r"Num Buckets: (\d+)", ours.read("--hash-table"))[0])
        rows = re.findall(
            r"^ +\d+ +(\d+): \w+ +\d+ \w+ +\w+ +\w+ +\d+ (.+)$", ours.read("--hash-symbols"), re.MULTILINE
        )
        self.assertEqual({name: int(b) for b, name in rows}, {n: elf_hash(n) % buckets for n in ours.sizes})

    def test_too_much_workgroup_memory_is_refused(self) -> None:
        with self.assertRaisesRegex(AssertionError, "'y' needs 65537 bytes of workgroup memory"):
            run(TOOL, "1", "object", "oversized")


def elf_hash(name: str) -> int:
    value = 0
    for byte in name.encode():
        value = (value << 4) + byte & 0xFFFFFFFF
        top = value & 0xF0000000
        value = (value ^ top >> 24) & ~top
    return value


if __name__ == "__main__":
    unittest.main()
