"""What the emulator objects to, each beside the nearest code that it must accept."""

import re
import unittest

from checks import Checks

from device import USE_SCRATCH, assemble, run, tool

LOAD = "global_load_dword v2, v1, s[8:9]"
ADDRESS = "v_mov_b32 v4, s8; v_mov_b32 v5, s9"
RESOURCE = "s_mov_b64 s[12:13], s[8:9]; s_mov_b32 s14, 1024; s_mov_b32 s15, 0x27000"
DPP = "v_mov_b32_dpp v3, v2 row_shr:1"
MODE = "hwreg(HW_REG_MODE, 0, 4)"

# The first instruction, the second, and the wait states between them by the manual's table.
HAZARDS = [
    (f"s_setreg_imm32_b32 {MODE}, 0", f"s_getreg_b32 s12, {MODE}", 2),
    (f"s_mov_b32 s12, 0; s_setreg_b32 {MODE}, s12", f"s_setreg_b32 {MODE}, s12", 2),
    ("s_setvskip 0, 0", f"s_getreg_b32 s12, {MODE}", 2),
    ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0", "v_mov_b32 v2, 0", 2),
    ("v_cmp_eq_u32 vcc, 0, v0", "v_mov_b32 v2, vccz", 5),
    ("v_cmpx_eq_u32 s[12:13], 0, v0", "v_mov_b32 v2, execz", 5),
    ("v_readfirstlane_b32 s12, v0", "v_readlane_b32 s13, v0, s12", 4),
    ("v_add_co_u32 v2, vcc, v0, v0", "v_writelane_b32 v3, 0, vcc_hi", 4),
    ("v_div_scale_f32 v2, vcc, v0, v0, v1", "v_div_fmas_f32 v3, v0, v0, v0", 4),
    ("v_cmp_eq_u32 vcc, 0, v0", "v_div_fmas_f64 v[2:3], v[0:1], v[0:1], v[0:1]", 4),
    ("global_store_dwordx3 v1, v[2:4], s[8:9]", "v_mov_b32 v4, 0", 1),
    (f"{ADDRESS}; flat_atomic_cmpswap_x2 v[4:5], v[6:9]", "v_mov_b32 v6, 0", 1),
    (f"{RESOURCE}; buffer_store_dwordx4 v[2:5], off, s[12:15], 0", "v_mov_b32 v2, 0", 1),
    (f"{ADDRESS}; v_readfirstlane_b32 s9, v5", LOAD, 5),
    (f"{RESOURCE}; v_readlane_b32 s16, v0, 4", "buffer_load_dword v2, off, s[12:15], s16", 5),
    ("v_mov_b32 v2, 0", DPP, 2),
    ("v_mov_b32 v2, 0", "v_add_u32_dpp v3, v4, v2 row_shr:1", 2),
    ("v_cmpx_le_u32 vcc, 0, v0", DPP, 5),
    ("s_mov_b32 m0, 0", "ds_read_addtid_b32 v2", 1),
    ("s_mov_b32 m0, 1", "s_movrels_b32 s12, s13", 1),
    ("s_mov_b32 m0, 2", "s_movreld_b64 s[12:13], s[8:9]", 1),
    (f"{ADDRESS}; s_set_gpr_idx_on 1, gpr_idx(DST); v_mov_b32 v1, 0", "v_mov_b32_dpp v5, v2 row_shr:1", 2),
]
NOT_HAZARDS = [
    f"s_setreg_imm32_b32 {MODE}, 0; s_getreg_b32 s12, hwreg(HW_REG_STATUS); v_mov_b32 v2, 0",
    "s_mov_b64 vcc, 0; v_div_fmas_f32 v3, v0, v0, v0; v_mov_b32 v2, vccz",
    "v_readfirstlane_b32 s12, v0; v_writelane_b32 v2, s12, 3; v_readlane_b32 s13, v0, s14",
    "v_add_co_u32 v2, vcc, v0, v0; v_addc_co_u32 v3, vcc, v0, v0, vcc; s_cbranch_vccz 0",
    "global_store_dwordx2 v1, v[2:3], s[8:9]; v_mov_b32 v2, 0",
    "global_store_dwordx3 v1, v[2:4], s[8:9]; v_mov_b32 v5, v4",
    f"{RESOURCE}; s_mov_b32 s16, 0; buffer_store_dwordx4 v[2:5], off, s[12:15], s16; v_mov_b32 v2, 0",
    f"v_readfirstlane_b32 s12, v0; {LOAD}",
    f"s_mov_b64 exec, -1; v_mov_b32 v4, 0; {DPP}",
    "s_mov_b32 m0, 0; ds_read_b32 v2, v1",
    f"v_mov_b32 v2, 0; s_branch 0; s_waitcnt 0; {DPP}",
]

# Code with a gap, the weakest wait that fills it, and one that falls short.
SECOND_LOAD = "global_load_dword v3, v1, s[8:9]"
SCALAR_LOADS = "s_load_dword s12, s[8:9], 0; s_load_dword s13, s[8:9], 4"
FLAT = f"{ADDRESS}; flat_load_dword v2, v[4:5]"
WAITS = [
    (f"{LOAD}; @; v_mov_b32 v3, v2", "vmcnt(0)", "lgkmcnt(0) expcnt(0)"),
    (f"{LOAD}; @; v_mov_b32 v2, 0", "vmcnt(0)", "vmcnt(1)"),
    (f"{LOAD}; @; v_mac_f32 v2, v0, v0", "vmcnt(0)", "vmcnt(1)"),
    (f"{LOAD}; @; ds_read_b32 v2, v1", "vmcnt(0)", "vmcnt(1)"),
    (f"{LOAD}; @; global_store_dword v1, v2, s[8:9]", "vmcnt(0)", "vmcnt(1)"),
    (f"{LOAD}; {SECOND_LOAD}; @; v_mov_b32 v4, v2", "vmcnt(1)", "vmcnt(2)"),
    (f"{LOAD}; {LOAD}; @; v_mov_b32 v4, v2", "vmcnt(0)", "vmcnt(1)"),
    (f"{LOAD}; global_store_dword v1, v0, s[8:9]; @; v_mov_b32 v4, v2", "vmcnt(1)", "vmcnt(2)"),
    (f"{LOAD}; buffer_wbinvl1_vol; @; v_mov_b32 v4, v2", "vmcnt(0)", "vmcnt(1)"),
    (f"{LOAD}; {f'{SECOND_LOAD};' * 20} @; v_mov_b32 v4, v2", "vmcnt(20)", "vmcnt(21)"),
    ("global_load_dwordx4 v[2:5], v1, s[8:9]; @; v_mov_b32 v6, v5", "vmcnt(0)", "vmcnt(1)"),
    ("global_atomic_add v2, v1, v0, s[8:9] glc; @; v_mov_b32 v3, v2", "vmcnt(0)", "vmcnt(1)"),
    (f"s_mov_b64 exec, 0; {LOAD}; @; v_readlane_b32 s12, v2, 0", "vmcnt(0)", "vmcnt(1)"),
    (f"{LOAD}; s_set_gpr_idx_on 2, gpr_idx(SRC0); @; v_mov_b32 v3, v0", "vmcnt(0)", "vmcnt(1)"),
    ("ds_read_b32 v2, v1; ds_read_b32 v3, v1; @; v_mov_b32 v4, v2", "lgkmcnt(1)", "lgkmcnt(2) vmcnt(0)"),
    (f"ds_read_b32 v2, v1; {SCALAR_LOADS}; @; v_mov_b32 v4, v2", "lgkmcnt(0)", "lgkmcnt(1)"),
    ("ds_bpermute_b32 v2, v1, v0; @; v_mov_b32 v3, v2", "lgkmcnt(0)", "lgkmcnt(1)"),
    ("ds_write_b32 v1, v0; @; s_barrier", "lgkmcnt(0)", "vmcnt(0)"),
    (f"{SCALAR_LOADS}; @; s_mov_b32 s14, s12", "lgkmcnt(0)", "lgkmcnt(1)"),
    (f"{SCALAR_LOADS}; @; s_load_dword s12, s[8:9], 8", "lgkmcnt(0)", "lgkmcnt(1)"),
    ("s_load_dwordx2 vcc, s[8:9], 0; @; s_cbranch_vccz 0", "lgkmcnt(0)", "vmcnt(0)"),
    ("s_memtime s[12:13]; @; v_mov_b32 v2, s13", "lgkmcnt(0)", "vmcnt(0)"),
    (f"{FLAT}; @; v_mov_b32 v3, v2", "vmcnt(0) lgkmcnt(0)", "vmcnt(0)"),
    (f"{FLAT}; @; v_mov_b32 v3, v2", "vmcnt(0) lgkmcnt(0)", "lgkmcnt(0)"),
    (f"{FLAT}; {SECOND_LOAD}; @; v_mov_b32 v6, v2", "vmcnt(0) lgkmcnt(0)", "vmcnt(1) lgkmcnt(0)"),
    (f"{FLAT}; @; {LOAD}", "lgkmcnt(0)", "vmcnt(0)"),
    (f"{SECOND_LOAD}; {FLAT}; @; v_mov_b32 v6, v3", "vmcnt(0)", "vmcnt(1)"),
]

PRIVATE = f"{USE_SCRATCH} s_mov_b64 s[12:13], src_private_base; v_mov_b32 v4, 0; v_mov_b32 v5, s13"
FAULTS = [
    ("v_mov_b32 v@, 0", "23", "24", "v24 is beyond the 24 VGPRs"),
    ("global_load_dwordx2 v[@], v1, s[8:9]", "22:23", "23:24", "v24 is beyond"),
    ("s_set_gpr_idx_on @, gpr_idx(DST); v_mov_b32 v2, 0", "21", "22", "v24 is beyond"),
    ("s_mov_b32 s@, 0", "47", "48", "s48 is beyond the 48 SGPRs"),
    ("s_mov_b32 s@, 0; s_mov_b64 vcc, 0", "45", "46", "s46 is beyond .* vcc"),
    (f"{USE_SCRATCH} s_mov_b32 s@, 0", "41", "42", "s42 is beyond .* flat_scratch"),
    ("s_mov_b32 m0, @; s_nop 0; s_movrels_b32 s12, s13", "34", "-1", "leads beyond the registers"),
    ("s_mov_b32 m0, @; s_nop 0; s_movrels_b64 s[12:13], s[14:15]", "2", "1", "illegal operands"),
    ("s_mov_b32 @, 0", "m0", "ttmp3", "ttmp3 belongs to the trap handler"),
    (".long 0xd1010002, @", "0x1008", "0x1208", "illegal instruction"),  # v_add_f32_e64 v2, s8, s8 or s9
    (".long @", "0xbe8c0108", "0xbe8d0108", "illegal instruction"),  # s_mov_b64 to s12 or s13
    (".long @", "0xbf800000", "0xffffffff", "illegal instruction 0xffffffff"),
    ("global_store_dword v1, v0, s[8:9] offset:@", "512", "513", r"work-item \(127\).* write .*argument 0"),
    ("global_load_dword v2, v1, s[8:9] offset:@", "0", "-1", r"work-item \(0\).* read"),
    ("s_load_dwordx2 s[12:13], s[8:9], @", "1016", "1020", "read .*argument 0"),
    ("v_mov_b32 v2, 0; global_store_dword v2, v0, s[@]", "8:9", "4:5", "write"),
    (
        "s_getpc_b64 s[12:13]; v_mov_b32 v2, 0; global_@, s[12:13]",
        "load_dword v3, v2",
        "store_dword v2, v0",
        "write",
    ),
    ("global_atomic_add v1, v0, s[8:9] offset:@", "4", "2", "misaligned"),
    ("ds_write_b32 v1, v0 offset:@", "512", "516", r"work-item \(127\).* offset 1024 .* workgroup memory"),
    ("ds_read2st64_b32 v[2:3], v1 offset1:@", "2", "3", r"work-item \(64\).* workgroup memory"),
    (
        f"{USE_SCRATCH} buffer_store_dword v0, off, s[0:3], 0 offset:@",
        "60",
        "64",
        "offset 64 .* 64 bytes of private",
    ),
    (
        f"{USE_SCRATCH} v_mov_b32 v2, @; buffer_load_dword v3, v2, s[0:3], 0 offen",
        "0",
        "-4",
        "private memory",
    ),
    (f"{USE_SCRATCH} s_movk_i32 s12, @; buffer_load_dword v2, off, s[0:3], s12", "256", "4", "another lane"),
    (f"{USE_SCRATCH} buffer_load_@ v2, off, s[0:3], 0 offset:2", "ushort", "dword", "misaligned"),
    ("buffer_load_dword v2, off, s[0:3], @", "s11", "0", "private memory"),
    (f"{PRIVATE}; flat_load_dwordx2 v[2:3], v[4:5] offset:@", "56", "57", "private memory"),
    (f"{PRIVATE}; flat_@ v[4:5], v0", "store_dword", "atomic_add", "atomic cannot reach private"),
    ("@ s_mov_b32 s12, 0; scratch_load_dword v2, off, s12", USE_SCRATCH, "", "flat_scratch holds"),
    (f"{ADDRESS}; v_and_b32 v5, @, v5; flat_load_dword v2, v[4:5]", "-1", "0", "read"),
    ("s_getpc_b64 s[12:13]; s_add_u32 s12, s12, @; s_setpc_b64 s[12:13]", "8", "6", "no instruction"),
    ("s_branch @", "0", "32000", "left the code"),
    ("s_cmp_eq_u32 0, @; s_cbranch_scc1 1; s_trap 2", "0", "1", "raised trap 2"),
    ("s_cmp_eq_u32 0, @; s_cbranch_scc1 -1", "1", "0", "100000 instructions"),
    ("s_setreg_imm32_b32 hwreg(@, 0, 1), 0", "HW_REG_MODE", "HW_REG_STATUS", "cannot write"),
]

REFUSED = [
    ("buffer_load_format_x v2, off, s[0:3], 0", "buffer_load_format_x"),
    ("ds_add_src2_u32 v1", "ds_add_src2_u32"),
    ("ds_write_b32 v1, v0 gds", "ds_write_b32"),
    ("s_sendmsg sendmsg(MSG_INTERRUPT)", "s_sendmsg"),
    ("s_cbranch_join s12", "s_cbranch_join"),
    ("image_load v[4:7], v2, s[12:19] dmask:0xf", "image"),
]


class Strictness(Checks):
    def test_wait_states(self) -> None:
        cases: list[tuple[str, str | None]] = [(body, None) for body in NOT_HAZARDS]
        for first, second, states in HAZARDS:
            too_few = "s_mov_b32 s40, 0;" * (states - 1)
            cases.append((f"{first}; {second}", f"missing wait states: {states} of the {states}"))
            cases.append((f"{first}; {too_few} {second}", f"missing wait states: 1 of the {states}"))
            cases.append((f"{first}; {too_few} s_mov_b32 s40, 0; {second}", None))
            cases.append((f"{first}; s_nop {states - 1}; {second}", None))
            if states > 1:
                cases.append((f"{first}; s_nop {states - 2}; {second}", "missing wait states: 1 of"))
        cases.append((f"v_mov_b32 v2, 0; s_branch 2; s_nop 7; s_nop 7; {DPP}", "missing wait states"))
        self.check_complaints(cases)

    def test_waits(self) -> None:
        cases: list[tuple[str, str | None]] = []
        for body, enough, too_little in WAITS:
            cases.append((body.replace("@", f"s_waitcnt {enough}"), None))
            cases.append((body.replace("@", f"s_waitcnt {too_little}"), "missing s_waitcnt"))
        cases.append((f"{LOAD}; {f'{SECOND_LOAD};' * 63} v_mov_b32 v4, v2", None))  # the counter was full
        cases.append((f"{LOAD}; {f'{SECOND_LOAD};' * 62} v_mov_b32 v4, v2", r"missing s_waitcnt vmcnt\(62\)"))
        self.check_complaints(cases)

    def test_faults(self) -> None:
        self.check_faults(FAULTS)

    def test_refusals_come_only_when_reached(self) -> None:
        self.check_complaints([*REFUSED], status=77)
        self.check_complaints([(f"s_endpgm; {body}", None) for body, _ in REFUSED])

    def test_a_fault_names_its_place(self) -> None:
        program = assemble(["v_cmpx_eq_u32 vcc, 70, v0; global_store_dword v1, v0, s[8:9] offset:2048"])
        listed = re.search(r"global_store_dword .*// 0*([0-9A-F]+):", tool("llvm-objdump-19", "-d", program))
        assert listed
        message = run(program, "k0", bytes(1024), grid=128, group=128).message
        for part in ("kernel k0", "work-item (70)", "global_store_dword v1, v0, s[8:9] offset:2048"):
            self.assertIn(part, message)
        self.assertIn(f"(at 0x{listed[1].lower()})", message)

    def test_unset_state_is_garbage(self) -> None:
        sources = [
            "",
            "v_mov_b32 v2, s30",
            "ds_read_b32 v2, v1",
            f"{USE_SCRATCH} buffer_load_dword v2, off, s[0:3], 0",
        ]
        program = assemble([f"{body}; s_waitcnt 0; global_store_dword v1, v2, s[8:9]" for body in sources])
        for number in range(len(sources)):
            done = run(program, f"k{number}", bytes(256))
            self.assertEqual(len(done.data), 256, done.message)
            self.assertNotIn(0, done.data)


if __name__ == "__main__":
    unittest.main()
