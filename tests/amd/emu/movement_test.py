"""Instructions that move data: between lanes, between registers, and to and from each kind of memory."""

import unittest
from collections.abc import Callable, Iterator

from checks import ACTIVE, OLD, SET_ACTIVE, WORDS, Case, Checks, float_bits, is_active

from device import LANES, RDNA2, RDNA3, RDNA3_WIDE, assemble, run

# Where 32 bytes for each lane start, and the operands that reach them: (set-up, load operands, store operands).
EIGHT_WORDS = "v_lshlrev_b32 v10, 5, v0"
POINTER = f"{EIGHT_WORDS}; v_add_co_u32 v10, vcc, s8, v10; v_mov_b32 v11, s9"
RESOURCE = "s_mov_b64 s[12:13], s[8:9]; s_mov_b32 s14, 2048; s_mov_b32 s15, 0x27000"
SPACES = [
    ("global", EIGHT_WORDS, "{}, v10, s[8:9]", "v10, {}, s[8:9]"),
    ("global", POINTER, "{}, v[10:11], off", "v[10:11], {}, off"),
    ("flat", POINTER, "{}, v[10:11]", "v[10:11], {}"),
    (
        "flat",
        f"{EIGHT_WORDS}; s_getreg_b32 s12, hwreg(15, 16, 16); v_lshlrev_b32 v11, 16, s12",
        "{}, v[10:11]",
        "v[10:11], {}",
    ),
    (
        "flat",
        "v_mov_b32 v10, 8; s_getreg_b32 s12, hwreg(15, 0, 16); v_lshlrev_b32 v11, 16, s12",
        "{}, v[10:11]",
        "v[10:11], {}",
    ),
    ("scratch", "v_mov_b32 v10, 8", "{}, v10, off", "v10, {}, off"),
    ("scratch", "s_mov_b32 s12, 8", "{}, off, s12", "off, {}, s12"),
    ("buffer", "s_movk_i32 s12, 512", "{}, off, s[0:3], s12", "{}, off, s[0:3], s12"),
    ("buffer", f"{RESOURCE}; {EIGHT_WORDS}", "{}, v10, s[12:15], 0 offen", "{}, v10, s[12:15], 0 offen"),
    (
        "buffer",
        f"{RESOURCE}; s_bitset1_b32 s13, 21",
        "{}, v0, s[12:15], 0 idxen",
        "{}, v0, s[12:15], 0 idxen",
    ),
]
# Their names elsewhere and in LDS, and what they leave of the word `w` in a register that held OLD.
LOADS: list[tuple[str, str, Callable[[int], int]]] = [
    ("ubyte", "u8", lambda w: w & 255),
    ("sbyte", "i8", lambda w: (w & 127) - (w & 128)),
    ("ushort", "u16", lambda w: w & 65535),
    ("sshort", "i16", lambda w: (w & 32767) - (w & 32768)),
    ("ubyte_d16", "u8_d16", lambda w: OLD & ~65535 | w & 255),
    ("sbyte_d16", "i8_d16", lambda w: OLD & ~65535 | ((w & 127) - (w & 128)) & 65535),
    ("short_d16", "u16_d16", lambda w: OLD & ~65535 | w & 65535),
    ("ubyte_d16_hi", "u8_d16_hi", lambda w: OLD & 65535 | (w & 255) << 16),
    ("sbyte_d16_hi", "i8_d16_hi", lambda w: OLD & 65535 | (w & 127) - (w & 128) << 16),
    ("short_d16_hi", "u16_d16_hi", lambda w: OLD & 65535 | w << 16),
]
# Likewise, what they leave in memory that held OLD.
STORES: list[tuple[str, str, Callable[[int], int]]] = [
    ("byte", "b8", lambda w: OLD & ~255 | w & 255),
    ("short", "b16", lambda w: OLD & ~65535 | w & 65535),
    ("byte_d16_hi", "b8_d16_hi", lambda w: OLD & ~255 | w >> 16 & 255),
    ("short_d16_hi", "b16_d16_hi", lambda w: OLD & ~65535 | w >> 16),
]


def as_signed(value: int, bits: int) -> int:
    return value - (value >> bits - 1 << bits)


# Their names in global memory and in LDS, and the new value from the old one, the data and the width.
ATOMICS: list[tuple[str, str, Callable[[int, int, int], int]]] = [
    ("swap", "wrxchg_rtn_b", lambda old, data, n: data),
    ("add", "add_rtn_u", lambda old, data, n: old + data),
    ("sub", "sub_rtn_u", lambda old, data, n: old - data),
    ("", "rsub_rtn_u", lambda old, data, n: data - old),
    ("inc", "inc_rtn_u", lambda old, data, n: 0 if old >= data else old + 1),
    ("dec", "dec_rtn_u", lambda old, data, n: data if old == 0 or old > data else old - 1),
    ("smin", "min_rtn_i", lambda old, data, n: min(as_signed(old, n), as_signed(data, n))),
    ("smax", "max_rtn_i", lambda old, data, n: max(as_signed(old, n), as_signed(data, n))),
    ("umin", "min_rtn_u", lambda old, data, n: min(old, data)),
    ("umax", "max_rtn_u", lambda old, data, n: max(old, data)),
    ("and", "and_rtn_b", lambda old, data, n: old & data),
    ("or", "or_rtn_b", lambda old, data, n: old | data),
    ("xor", "xor_rtn_b", lambda old, data, n: old ^ data),
]


def width_cases(prefix: str, setup: str, loads: str, stores: str) -> Iterator[Case]:
    def load(name: str, lds_name: str, register: str, offset: int = 0) -> str:
        opcode = f"read_{lds_name}" if prefix == "ds" else f"load_{name}"
        return f"{prefix}_{opcode} {loads.format(register)} offset:{offset}"

    def store(name: str, lds_name: str, register: str, offset: int = 0) -> str:
        opcode = f"write_{lds_name}" if prefix == "ds" else f"store_{name}"
        return f"{prefix}_{opcode} {stores.format(register)} offset:{offset}; s_waitcnt 0;"

    filled = f"{setup}; {store('dwordx4', 'b128', 'v[2:5]', 4)}"
    for name, lds_name, left in LOADS:
        yield filled + load(name, lds_name, "v6", 10), lambda n, f=left: f(WORDS[64 + n] >> 16)
    for name, lds_name, left in STORES:
        body = f"{setup}; {store('dword', 'b32', 'v6')} {store(name, lds_name, 'v2')}"
        yield body + load("dword", "b32", "v6"), lambda n, f=left: f(WORDS[n])
    yield filled + load("dwordx3", "b96", "v[4:6]", 8), lambda n: WORDS[192 + n]
    if "s[0:3]" not in loads:  # a swizzled buffer needs alignment
        yield filled + load("dword", "b32", "v6", 7), lambda n: WORDS[n] >> 24 | WORDS[64 + n] << 8


class Movement(Checks):
    def test_dpp(self) -> None:
        patterns: dict[str, Callable[[int], int | None]] = {
            "quad_perm:[3,0,0,2]": lambda n: n // 4 * 4 + (3, 0, 0, 2)[n % 4],
            "row_shl:3": lambda n: n + 3 if n % 16 < 13 else None,
            "row_shr:15": lambda n: n - 15 if n % 16 == 15 else None,
            "row_ror:5": lambda n: n - 5 if n % 16 >= 5 else n + 11,
            "wave_shl:1": lambda n: n + 1 if n < 63 else None,
            "wave_rol:1": lambda n: (n + 1) % 64,
            "wave_shr:1": lambda n: n - 1 if n else None,
            "wave_ror:1": lambda n: (n - 1) % 64,
            "row_mirror": lambda n: n // 16 * 16 + 15 - n % 16,
            "row_half_mirror": lambda n: n // 8 * 8 + 7 - n % 8,
            "row_bcast:15": lambda n: n // 16 * 16 - 1 if n > 15 else None,
            "row_bcast:31": lambda n: 31 if n > 31 else None,
        }

        def expected(lane: int, source: int | None, bound: bool, rows: int, banks: int) -> int:
            value = WORDS[source] if source is not None and is_active(source) else 0 if bound else None
            enabled = is_active(lane) and rows >> lane // 16 & 1 and banks >> lane // 4 % 4 & 1
            return value - lane if enabled and value is not None else OLD

        self.check_lanes(
            [
                (
                    f"{SET_ACTIVE}; v_sub_u32_dpp v6, v2, v0 {name} row_mask:{rows} bank_mask:{banks}"
                    + " bound_ctrl:1" * bound,
                    lambda n, f=source, options=(bound, rows, banks): expected(n, f(n), *options),
                )
                for name, source in patterns.items()
                for bound, rows, banks in ((False, 15, 15), (True, 11, 13))
            ]
        )

    def test_swizzles_and_permutes(self) -> None:
        def pulled(source: Callable[[int], int]) -> Callable[[int], int]:
            return lambda n: OLD if not is_active(n) else WORDS[source(n)] * is_active(source(n))

        fft = [0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15]  # the manual's example
        swizzles: dict[str, Callable[[int], int]] = {
            "swizzle(QUAD_PERM,1,3,3,0)": lambda n: n // 4 * 4 + (1, 3, 3, 0)[n % 4],
            "swizzle(SWAP,16)": lambda n: n ^ 16,
            "swizzle(BROADCAST,8,5)": lambda n: n // 8 * 8 + 5,
            "swizzle(REVERSE,32)": lambda n: n ^ 31,
            "0xe010": lambda n: n // 16 * 16 + fft[n % 16],
            "0xc020": lambda n: n // 32 * 32 + (n + 1) % 32,
            "0xc420": lambda n: n // 32 * 32 + (n - 1) % 32,
        }
        pushed = {(WORDS[64 + n] + 8) // 4 % 64: WORDS[n] for n in LANES if is_active(n)}
        self.check_lanes(
            [
                *(
                    (f"{SET_ACTIVE}; ds_swizzle_b32 v6, v2 offset:{name}", pulled(f))
                    for name, f in swizzles.items()
                ),
                (
                    f"{SET_ACTIVE}; ds_bpermute_b32 v6, v3, v2 offset:8",
                    pulled(lambda n: (WORDS[64 + n] + 8) // 4 % 64),
                ),
                (
                    f"{SET_ACTIVE}; ds_permute_b32 v6, v3, v2 offset:8",
                    lambda n: pushed.get(n, 0) if is_active(n) else OLD,
                ),
            ]
        )

    def test_lanes_and_indexed_registers(self) -> None:
        show = "s_mov_b64 exec, -1; v_mov_b32 v6, s12"
        self.check_lanes(
            [
                (
                    f"s_mov_b64 exec, 0; s_movk_i32 s13, 101; v_readlane_b32 s12, v2, s13; {show}",
                    lambda n: WORDS[37],
                ),
                (f"s_mov_b64 exec, 48; v_readfirstlane_b32 s12, v2; {show}", lambda n: WORDS[4]),
                (f"s_mov_b64 exec, 0; v_readfirstlane_b32 s12, v2; {show}", lambda n: WORDS[0]),
                ("s_mov_b64 exec, 0; v_writelane_b32 v6, -3, 41", lambda n: -3 if n == 41 else OLD),
                (
                    f"{SET_ACTIVE}; v_mbcnt_lo_u32_b32 v6, exec_lo, 0; v_mbcnt_hi_u32_b32 v6, exec_hi, v6",
                    lambda n: (ACTIVE % 2**n).bit_count() if is_active(n) else OLD,
                ),
                (
                    f"s_mov_b64 vcc, -1; {SET_ACTIVE}; v_cmp_le_u32 vcc, 0, v0; s_mov_b32 s12, vcc_hi; {show}",
                    lambda n: ACTIVE >> 32,
                ),
                (
                    "s_set_gpr_idx_on 2, gpr_idx(SRC1,DST); v_sub_u32 v4, v2, v3; s_set_gpr_idx_off",
                    lambda n: WORDS[n] - WORDS[192 + n],
                ),
                (
                    "s_set_gpr_idx_on 0, gpr_idx(DST); s_set_gpr_idx_mode gpr_idx(SRC0);"
                    "s_set_gpr_idx_idx 1; v_mov_b32 v6, v2",
                    lambda n: WORDS[64 + n],
                ),
                (
                    "s_mov_b32 m0, 4; s_nop 0; s_movreld_b32 s20, 7; s_mov_b32 m0, 1; s_nop 0;"
                    f"s_movrels_b32 s12, s23; {show}",
                    lambda n: 7,
                ),
                ("s_setvskip 2, 1; v_mov_b32 v6, 0; s_setvskip 2, 0", lambda n: OLD),
                (
                    "s_call_b64 s[12:13], 2; v_add_u32 v6, 1, v6; s_branch 2; v_mov_b32 v6, v0;"
                    "s_setpc_b64 s[12:13]",
                    lambda n: n + 1,
                ),
            ]
        )

    def test_every_width_in_every_space(self) -> None:
        spaces = [*SPACES, ("ds", EIGHT_WORDS, "{}, v10", "v10, {}")]
        self.check_lanes([case for space in spaces for case in width_cases(*space)])

    def test_widths_on_rdna(self) -> None:
        """They move data as on GFX9, so a few cases in each space are enough."""
        both = ("scratch", "v_mov_b32 v10, 4; s_mov_b32 s12, 4", "{}, v10, s12", "v10, {}, s12")
        neither = ("scratch", "", "{}, off, off", "off, {}, off")
        common = [SPACES[0], SPACES[3], *SPACES[4:7], neither, ("ds", EIGHT_WORDS, "{}, v10", "v10, {}")]
        private_buffer = ("buffer", "s_movk_i32 s12, 128", "{}, off, s[0:3], s12", "{}, off, s[0:3], s12")
        for first, (machine, spaces) in enumerate(
            ((RDNA2, [*common, private_buffer]), (RDNA3, [*common, both]), (RDNA3_WIDE, common))
        ):
            self.check_lanes([case for space in spaces for case in width_cases(*space)][first::5], machine)

    def test_addressing(self) -> None:
        def scalar(text: str) -> str:
            return f"{RESOURCE}; {text}; s_waitcnt 0; v_mov_b32 v6, s19"

        private = "s_mov_b64 s[12:13], src_private_base; v_mov_b32 v10, 20; v_mov_b32 v11, s13"
        self.check_lanes(
            [
                ("v_add_u32 v7, 64, v1; global_load_dword v6, v7, s[8:9] offset:-60", lambda n: WORDS[n + 1]),
                (
                    f"buffer_store_dword v2, off, s[0:3], 0 offset:20; {private}; flat_load_dword v6, v[10:11]",
                    lambda n: WORDS[n],
                ),
                (
                    f"buffer_store_dword v2, off, s[0:3], 0 offset:20; ds_write_b32 v1, v3; {private};"
                    "s_mov_b64 s[12:13], src_shared_base; s_mov_b64 exec, 15; v_mov_b32 v10, v1;"
                    "v_mov_b32 v11, s13;"
                    "s_mov_b64 exec, 3; v_mov_b32 v10, s8; v_mov_b32 v11, s9; s_mov_b64 exec, -1;"
                    "flat_load_dword v6, v[10:11]",
                    lambda n: WORDS[0 if n < 2 else 64 + n if n < 4 else n],
                ),
                (
                    f"{RESOURCE}; s_movk_i32 s14, 100; buffer_load_dwordx2 v[5:6], v1, s[12:15], 8 offen",
                    lambda n: WORDS[n + 3] * (n < 24),
                ),
                (
                    f"{RESOURCE}; s_movk_i32 s14, 100; buffer_store_dword v0, v1, s[12:15], 0 offen;"
                    "global_load_dword v6, v1, s[8:9]",
                    lambda n: n if n < 25 else WORDS[n],
                ),
                (
                    f"{RESOURCE}; s_movk_i32 s14, 9; s_bitset1_b32 s13, 20; v_mov_b32 v10, v0; v_mov_b32 v11, 4;"
                    "buffer_load_dword v6, v[10:11], s[12:15], 0 idxen offen offset:4",
                    lambda n: WORDS[4 * n + 2] * (n < 9),
                ),
                (f"{RESOURCE}; s_mov_b32 s15, 0; buffer_load_dword v6, v1, s[12:15], 0 offen", lambda n: 0),
                (
                    scalar("s_movk_i32 s20, 34; s_load_dwordx4 s[16:19], s[8:9], s20 offset:4"),
                    lambda n: WORDS[12],
                ),
                (scalar("s_buffer_load_dwordx4 s[16:19], s[12:15], 2032"), lambda n: WORDS[511]),
                (scalar("s_buffer_load_dwordx4 s[16:19], s[12:15], 2036"), lambda n: 0),
                (
                    scalar(
                        "s_mov_b32 s16, 5; s_store_dword s16, s[8:9], 8; s_dcache_wb; s_waitcnt 0;"
                        "s_atomic_add s16, s[8:9], 8;"
                        "s_waitcnt 0; s_mov_b32 s19, 0; s_atomic_swap s19, s[8:9], 8 glc"
                    ),
                    lambda n: 10,
                ),
                (
                    "ds_write2st64_b32 v1, v2, v3 offset0:1 offset1:3; ds_read2_b32 v[5:6], v1 offset1:192",
                    lambda n: WORDS[64 + n],
                ),
                (
                    f"{EIGHT_WORDS}; ds_write2_b64 v10, v[2:3], v[4:5] offset0:2 offset1:1;"
                    "v_mov_b32 v3, v10; ds_read2_b64 v[3:6], v3 offset1:1",
                    lambda n: WORDS[192 + n],
                ),
                (
                    "v_sub_u32 v7, v1, 16; ds_write_b32 v7, v2 offset:16; ds_read_b32 v6, v1",
                    lambda n: WORDS[n],
                ),
                (
                    "s_mov_b32 m0, 8; s_nop 0; ds_write_addtid_b32 v2 offset:4; ds_read_b32 v6, v1 offset:12",
                    lambda n: WORDS[n],
                ),
                (
                    f"s_mov_b32 m0, 4; ds_write_b32 v1, v0; {SET_ACTIVE}; ds_append v7 offset:4;"
                    "ds_consume v6 offset:4",
                    lambda n: 2 + ACTIVE.bit_count() if is_active(n) else OLD,
                ),
            ]
        )

    def test_atomics(self) -> None:
        def seen_by(lane: int, update: Callable[[int, int, int], int], bits: int) -> int:
            """All lanes update one place, in order. This is the top word of what a lane gets back."""
            value = (WORDS[0] | WORDS[1] << 32) % 2**bits
            for n in range(lane):
                value = update(value, (WORDS[64 + n] | WORDS[128 + n] << 32) % 2**bits, bits) % 2**bits
            return value >> bits - 32

        start = "v_mov_b32 v10, 0; global_load_dwordx2 v[12:13], v10, s[8:9]; s_waitcnt 0; ds_write_b64 v10, v[12:13];"
        cases: list[Case] = []
        for bits, result, data, suffix in ((32, "v6", "v3", ""), (64, "v[5:6]", "v[3:4]", "_x2")):
            for name, lds_name, update in ATOMICS:
                bodies = [f"ds_{lds_name}{bits} {result}, v10, {data}"]
                bodies += [f"global_atomic_{name}{suffix} {result}, v10, {data}, s[8:9] glc"] * bool(name)
                cases += [
                    (start + body, lambda n, f=update, bits=bits: seen_by(n, f, bits)) for body in bodies
                ]

        def after(text: str) -> str:
            return f"v_cvt_f32_u32 v7, v0; ds_write_b32 v1, v7; v_mov_b32 v8, 9.0; {text}; ds_read_b32 v6, v1"

        self.check_lanes(
            [
                *cases,
                (after("ds_cmpst_b32 v1, v8, v2"), lambda n: WORDS[n] if n == 9 else float_bits(n)),
                (
                    after("v_bfrev_b32 v8, 1; ds_cmpst_f32 v1, v8, v2"),
                    lambda n: WORDS[n] if n == 0 else float_bits(n),
                ),
                (after("ds_add_f32 v1, v8"), lambda n: float_bits(n + 9)),
                (after("ds_min_f32 v1, v8"), lambda n: float_bits(min(n, 9))),
                (after("ds_max_f32 v1, v8"), lambda n: float_bits(max(n, 9))),
                (after("ds_mskor_b32 v1, v2, v3"), lambda n: float_bits(n) & ~WORDS[n] | WORDS[64 + n]),
                (
                    after("ds_wrap_rtn_b32 v9, v1, v8, v3"),
                    lambda n: float_bits(n) + (WORDS[64 + n] if n < 9 else -float_bits(9)),
                ),
                (after("ds_wrxchg2st64_rtn_b32 v[12:13], v1, v2, v3 offset0:1"), lambda n: WORDS[64 + n]),
                (
                    "v_mov_b32 v12, v0; v_mov_b32 v13, v2; s_mov_b64 exec, 5; v_not_b32 v13, v13;"
                    "s_mov_b64 exec, -1;"
                    "global_atomic_cmpswap v1, v[12:13], s[8:9]; global_load_dword v6, v1, s[8:9]",
                    lambda n: WORDS[n] if n in (0, 2) else n,
                ),
                (
                    f"{RESOURCE}; s_movk_i32 s14, 8; buffer_atomic_add v6, v1, s[12:15], 0 offen glc",
                    lambda n: WORDS[n] * (n < 2),
                ),
            ]
        )

    def test_a_wave_may_spin_until_another_acts(self) -> None:
        body = (
            "v_mov_b32 v2, 0; ds_write_b32 v2, v2; s_waitcnt 0; s_barrier;"
            "v_cmp_eq_u32 vcc, 0, v0; s_cbranch_vccnz spin;"
            "v_mov_b32 v3, 7; ds_write_b32 v2, v3; s_endpgm;"
            "spin: ds_read_b32 v3, v2; s_waitcnt 0; v_cmp_eq_u32 vcc, 0, v3; s_cbranch_vccnz spin;"
            "s_barrier; global_store_dword v1, v3, s[8:9]"
        )
        done = run(assemble([body]), "k0", bytes(256), grid=128, group=128)
        self.assertEqual(done.words, [7] * 64, done.message)


if __name__ == "__main__":
    unittest.main()
