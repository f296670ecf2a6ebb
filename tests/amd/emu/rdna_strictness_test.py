"""What the emulator objects to on RDNA, each beside the nearest code that it must accept."""

import unittest

from checks import Checks

from device import RDNA2, RDNA3, RDNA3_WIDE, USE_SCRATCH, Machine

LOAD, STORE = "global_load_dword v2, v1, s[8:9]", "global_store_dword v1, v0, s[8:9]"
USE = "v_mov_b32 v4, v2"
VALU = "v_mov_b32 v9, 0;"
VA_VDST, SA_SDST = "s_waitcnt_depctr 0x0fff", "s_waitcnt_depctr 0xfffe"
ZEROS = "".join(f"v_mov_b32 v{i}, 0;" for i in range(24))
WMMA = "v_wmma_f32_16x16x16_f16"

# The last wave's part of the buffer is read by the first, and so on.
SWAP = "v_xor_b32 v3, 508, v1; global_load_dword v2, v3, s[8:9]"
VSCNT = "s_waitcnt_vscnt null, 0"

BOTH = [
    (f"{LOAD}; {STORE}; s_waitcnt vmcnt(@); {USE}", "0", "1", r"missing s_waitcnt vmcnt\(0\)"),
    (f"{LOAD}; s_waitcnt_@ null, 0; {USE}", "vmcnt", "vscnt", "missing s_waitcnt vmcnt"),
    (f"global_atomic_add v2, v1, v0, s[8:9] glc; s_waitcnt_@ null, 0; {USE}", "vmcnt", "vscnt", "vmcnt"),
    (
        f"ds_read_b32 v2, v1; {'ds_read_b32 v3, v1;' * 20} s_waitcnt lgkmcnt(@); {USE}",
        "20",
        "21",
        r"lgkmcnt\(20\)",
    ),
    ("s_load_dword s104, s[8:9], 0; @; v_mov_b32 v2, s104", "s_wait_idle", "s_nop 0", "s104 is read"),
    (
        f"{STORE}; @; s_barrier; buffer_gl0_inv; {SWAP}",
        VSCNT,
        "s_waitcnt 0",
        "s_waitcnt_vscnt before.* wave 3's",
    ),
    (
        f"{STORE}; {STORE} offset:512; s_waitcnt_vscnt null, @; s_barrier; buffer_gl0_inv; {SWAP}",
        "1",
        "2",
        "vscnt",
    ),
    (
        f"{STORE}; {VSCNT}; buffer_gl0_inv; s_barrier; @; {SWAP}",
        "buffer_gl0_inv",
        "buffer_gl1_inv",
        "gl0_inv after",
    ),
    (f"{STORE}; {VSCNT}; s_barrier; {SWAP} @", "glc", "", "gl0_inv after"),
    (f"{STORE}; s_barrier; @", LOAD, SWAP, "vscnt"),
    (
        f"global_store_byte v1, v0, s[8:9] offset:@; s_barrier; {SWAP.replace('dword', 'ubyte')}",
        "1",
        "0",
        "vscnt",
    ),
    (f"s_clause 1; {LOAD}; @", LOAD, STORE, "instruction 2 of this clause"),
    (f"s_clause 2; {LOAD}; @; {LOAD}", "s_nop 0", "s_waitcnt 0", "s_waitcnt cannot be"),
    (f"s_clause @; {LOAD}; {LOAD}", "1", "0", "a clause has 2 to"),
    ("v_mov_b32 v@, 0", "23", "24", "v24 is beyond the 24 VGPRs"),
    ("s_mov_b32 m0, @; v_movreld_b32 v2, 0", "21", "22", "v24 is beyond"),
    (
        f"{USE_SCRATCH} scratch_store_dword off, v0, off offset:@",
        "60",
        "64",
        "offset 64 .* 64 bytes of private",
    ),
    ("global_store_dword v1, v0, s[8:9] offset:@", "512", "513", r"work-item \(127\).* write"),
    ("s_branch @; s_code_end", "1", "0", "left the code"),
]
ON_RDNA2 = [
    ("@ scratch_load_dword v2, off, off", USE_SCRATCH, "", "flat_scratch holds"),
    (f"{USE_SCRATCH} s_movk_i32 s12, @; buffer_load_dword v2, off, s[0:3], s12", "128", "64", "another lane"),
]
RELEASE = "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"
ON_RDNA3 = [
    (f"v_rcp_f32 v2, v0; @; {USE}", VA_VDST, "s_nop 7", "va_vdst.* v_rcp_f32"),
    (f"v_sqrt_f64 v[1:2], 0; @ {USE}", VALU * 6, VALU * 5, "va_vdst"),
    (f"v_exp_f16 v2, v0; v_log_f32 v3, v0; @ {USE}", "v_sin_f32 v3, v0;", VALU, "va_vdst"),
    (f"v_rcp_f32 v2, v0; @; {USE}", "ds_read_b32 v3, v1", "s_load_dword s12, s[8:9], 0", "va_vdst"),
    ("v_rcp_f32 v2, v0; v_dual_mov_b32 v5, v0 :: v_dual_mov_b32 v4, @", "v1", "v2", "va_vdst"),
    (f"{LOAD}; v_dual_mov_b32 v5, v0 :: v_dual_fmac_f32 @, v1, v1", "v4", "v2", "missing s_waitcnt"),
    (".long 0xca100100, @", "0x02020101", "0x02020104", "same bank"),  # v2 = v0 beside v3 = v1 or v4
    ("v_cmpx_le_u32 0, v0; @; v_permlane16_b32 v2, v0, 0, 0", VALU, "v_nop", "permute directly follows"),
    ("v_mad_u64_u32 v[@], null, v0, v1, 0", "2:3", "1:2", "overlaps a factor"),
    (
        f"{ZEROS} {WMMA} v[8:15], v[0:7], v[0:7], 0; @; {WMMA} v[16:23], v[0:7], v[8:15], 0",
        "v_nop",
        "s_nop 0",
        "missing v_nop",
    ),
    (f"{ZEROS} {WMMA} v[@], v[0:7], v[0:7], 0", "8:15", "7:14", "overlaps a factor"),
    (f"{ZEROS} v_writelane_b32 v3, @, 20; {WMMA} v[8:15], v[0:7], v[0:7], 0", "0", "1", "lane 20 of v3"),
    ("v_mov_b32 v2, 2; s_mov_b32 s12, @; scratch_load_u8 v3, v2, s12", "1", "2", "two lowest bits"),
    (f"{STORE}; @; {RELEASE}", "s_nop 0", "s_waitcnt 0", "between s_nop and s_endpgm"),
    (f"s_nop 0; {RELEASE}; @", "", VALU, "between s_nop and s_endpgm"),
    (f"scratch_store_b32 off, v0, off; @; s_nop 0; {RELEASE}", VSCNT, "s_waitcnt 0", "store to scratch"),
    ("s_setreg_imm32_b32 hwreg(@, 0, 1), 0", "1", "20", "cannot write"),
]
FIRST, EXEC, SECOND, READ = (
    "v_mov_b32 v2, 0;",
    "s_mov_b64 exec, -1;",
    "v_mov_b32 v3, 0;",
    "v_or_b32 v4, v2, v3",
)
MASK, REWRITE = "v_cndmask_b32 v2, 0, 1, s[12:13];", "s_mov_b64 s[12:13], 0;"
IN_WIDE_WAVES = [
    (f"{FIRST} {EXEC} {SECOND} @; {READ}", VA_VDST, SA_SDST, "exec changed"),
    (f"{FIRST} @ {SECOND} {READ}", "v_cmpx_le_u32 0, v0;", EXEC, "exec changed"),
    (f"{FIRST} {VALU} {EXEC} @ {SECOND} {READ}", VALU * 2, VALU, "exec changed"),
    (f"{FIRST} {EXEC} {SECOND} @ {READ}", VALU * 5, VALU * 4, "exec changed"),
    (f"{FIRST} @ {READ}", SECOND + EXEC, EXEC + SECOND, "exec changed"),
    (f"{MASK} {REWRITE} @; s_mov_b32 s14, s13", SA_SDST, VA_VDST, "sa_sdst"),
    (f"{MASK} v_mov_b32 v3, @; {REWRITE} v_mov_b32 v4, s12", "s8", "1", "sa_sdst"),
    (f"{MASK} v_mov_b32 v3, @; {REWRITE} s_mov_b32 s14, s12", "999", "exec_lo", "sa_sdst"),
    ("v_div_fmas_f32 v2, v0, v0, v0; s_mov_b64 @, 0; s_cbranch_vccz 0", "s[12:13]", "vcc", "sa_sdst"),
]


class Strictness(Checks):
    def test_faults(self) -> None:
        self.check_faults(BOTH + ON_RDNA2, RDNA2)
        self.check_faults(BOTH + ON_RDNA3, RDNA3)
        self.check_faults(IN_WIDE_WAVES, RDNA3_WIDE)

    def test_rules_hold_only_where_they_belong(self) -> None:
        vega = "v_readfirstlane_b32 s12, v0; v_readlane_b32 s13, v0, s12; v_mov_b32_dpp v2, v1 row_shr:1"
        later = f"v_rcp_f32 v2, v0; {USE}; v_mad_u64_u32 v[1:2], null, v0, v1, 0"
        self.check_complaints([(vega, None), (later, None)], RDNA2)
        narrow = f"{FIRST} {EXEC} {SECOND} {READ}; v_cndmask_b32 v2, 0, 1, s12; {REWRITE} s_mov_b32 s14, s12"
        unfenced = f"{STORE}; s_barrier; {SWAP}"
        self.check_complaints([(narrow, None), (unfenced, None)], Machine("gfx1100", 32, cu_mode=True))

    def test_the_user_sgpr_erratum(self) -> None:
        for name, lanes, has_it in (("gfx1102", 32, True), ("gfx1102", 64, False), ("gfx1103", 32, False)):
            complaint = "fewer than 16 SGPRs" if has_it else None
            self.check_complaints([("", complaint)], Machine(name, lanes), user_sgpr_count=14)

    def test_refusals(self) -> None:
        refused: list[tuple[str, str | None]] = [
            ("v_mov_b32 v2, -4; scratch_load_b32 v3, v2, off offset:8", "negative register"),
            ("s_sendmsg_rtn_b32 s12, sendmsg(MSG_RTN_GET_DOORBELL)", "s_sendmsg_rtn_b32"),
            ("v_interp_p10_f32 v2, v0, v0, v0", "interpolation"),
            ("exp mrt0 v0, v0, v0, v0", "export"),
            ("global_load_addtid_b32 v2, off", "addtid"),
            ("ds_bvh_stack_rtn_b32 v2, v0, v1, v[4:7]", "ray-tracing"),
            ("s_wait_event 0", "s_wait_event"),
        ]
        self.check_complaints(refused, RDNA3, status=77)


if __name__ == "__main__":
    unittest.main()
