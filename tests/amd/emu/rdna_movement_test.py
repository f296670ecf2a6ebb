"""What RDNA moves differently: lanes, indexed registers, buffers, atomics and matrices."""

import random
import struct
import unittest
from collections.abc import Callable

from checks import OLD, SET_ACTIVE, WORDS, Case, Checks, float_bits, is_active

from device import GFX906, RDNA2, RDNA2_WIDE, RDNA3, RDNA3_WIDE, Machine, assemble, pack, run

SELECTS = 0x0123_89AB_FEDC_4455
SET_SELECTS = f"s_mov_b32 s12, {SELECTS % 2**32}; s_mov_b32 s13, {SELECTS >> 32}"


def pulled(source: Callable[[int], int], inactive: int | None) -> Callable[[int], int]:
    """`inactive` is what comes of an inactive source, if not its value."""
    return lambda n: (
        OLD
        if not is_active(n)
        else WORDS[source(n)]
        if is_active(source(n)) or inactive is None
        else inactive
    )


def lane_cases(machine: Machine) -> list[Case]:
    def picked(n: int) -> int:
        return n // 16 * 16 + (SELECTS >> n % 16 * 4 & 15)

    def eighth(n: int) -> int:
        return n // 8 * 8 + (7, 2, 2, 0, 1, 5, 5, 4)[n % 8]

    move, dpp8 = "v_mov_b32_dpp v6, v2", "dpp8:[7,2,2,0,1,5,5,4]"
    cases: list[Case] = [
        (f"{move} row_share:5", pulled(lambda n: n // 16 * 16 + 5, OLD)),
        (f"{move} row_xmask:9 bound_ctrl:1", pulled(lambda n: n ^ 9, 0)),
        (f"{move} row_xmask:1 fi:1", pulled(lambda n: n ^ 1, None)),
        (f"{move} {dpp8}", pulled(eighth, 0)),
        (f"{move} {dpp8} fi:1", pulled(eighth, None)),
        (f"{SET_SELECTS}; v_permlane16_b32 v6, v2, s12, s13", pulled(picked, OLD)),
        (
            f"{SET_SELECTS}; v_permlanex16_b32 v6, v2, s12, s13 op_sel:[0,1]",
            pulled(lambda n: picked(n) ^ 16, 0),
        ),
        (
            f"{SET_SELECTS}; v_permlanex16_b32 v6, v2, s12, s13 op_sel:[1,0]",
            pulled(lambda n: picked(n) ^ 16, None),
        ),
        ("ds_bpermute_b32 v6, v3, v2", pulled(lambda n: n & 32 | WORDS[64 + n] // 4 % 32, 0)),
        ("v_readlane_b32 s12, v2, 37; v_mov_b32 v6, s12", pulled(lambda n: 37 % machine.lanes, None)),
        ("s_mov_b32 m0, 2; v_movrels_b32 v6, v0", pulled(lambda n: n, None)),
        ("s_mov_b32 m0, 3; v_movreld_b32 v3, v2", pulled(lambda n: n, None)),
        ("s_mov_b32 m0, 0x50002; v_movrelsd_2_b32 v1, v0", pulled(lambda n: n, None)),
        ("s_mov_b32 m0, 0x20006; v_swaprel_b32 v0, v0", pulled(lambda n: n, None)),
    ]
    if machine.generation == 11:
        cases += [
            (
                f"v_or3_b32_e64_dpp v6, v2, v0, 0 {dpp8} fi:1; v_xor_b32 v6, v6, v0",
                lambda n: WORDS[eighth(n)] & ~n if is_active(n) else OLD,
            ),
            (
                "v_cmp_lt_u32_dpp vcc, v0, v0 row_shr:1 fi:1; v_cndmask_b32 v6, 0, 1, vcc",
                lambda n: int(n % 16 > 0) if is_active(n) else OLD,
            ),
            (
                "v_permlane64_b32 v6, v2",
                pulled(lambda n: n ^ 32, None) if machine.lanes == 64 else lambda n: OLD,
            ),
        ]
    return [(f"{SET_ACTIVE}; {body}", expected) for body, expected in cases]


def buffer_case(
    select: int, stride: int, records: int, operands: str, expected: Callable[[int], int]
) -> Case:
    resource = f"s_mov_b32 s12, s8; s_or_b32 s13, s9, {stride << 16}; s_mov_b32 s14, {records};"
    resource += f"s_mov_b32 s15, {select << 28 | 0x1016000}"
    return f"{resource}; buffer_load_dword v6, {operands}", expected


def after_floats(text: str) -> str:
    """Each lane's own word of the buffer, and of LDS, starts as its number as a float."""
    return (
        "v_cvt_f32_u32 v7, v0; global_store_dword v1, v7, s[8:9]; ds_write_b32 v1, v7; v_mov_b32 v8, 9.0;"
        f"v_mov_b32 v9, 4.0; {text}; "
        + ("ds_read_b32 v6, v1" if "ds_" in text else "global_load_dword v6, v1, s[8:9]")
    )


def swapped(lane: int) -> int:
    return float_bits(9 if lane == 4 else lane)


MEMORY: list[Case] = [
    buffer_case(3, 0, 102, "v1, s[12:15], 8 offen", lambda n: WORDS[n + 2] * (n < 23)),
    buffer_case(2, 0, 1, "v1, s[12:15], 0 offen", lambda n: WORDS[n]),
    buffer_case(2, 0, 0, "v1, s[12:15], 0 offen", lambda n: 0),
    buffer_case(1, 8, 9, "v0, s[12:15], 0 idxen offset:8", lambda n: WORDS[2 * n + 2] * (n < 9)),
    buffer_case(0, 8, 9, "v0, s[12:15], 0 idxen offset:4", lambda n: WORDS[2 * n + 1] * (n < 9)),
    buffer_case(0, 8, 9, "v0, s[12:15], 0 idxen offset:8", lambda n: 0),
    (
        "s_mov_b32 s12, 6; s_load_dword s13, s[8:9], s12 offset:6; s_waitcnt 0; v_mov_b32 v6, s13",
        lambda n: WORDS[2],
    ),
    (after_floats("global_atomic_fmin v1, v8, s[8:9]"), lambda n: float_bits(min(n, 9))),
    (after_floats("global_atomic_fmax v1, v8, s[8:9]"), lambda n: float_bits(max(n, 9))),
    (after_floats("global_atomic_fcmpswap v1, v[8:9], s[8:9]"), swapped),
    (
        after_floats("global_atomic_csub v10, v1, v8, s[8:9] glc"),
        lambda n: max(float_bits(n) - float_bits(9), 0),
    ),
]

# The types in an opcode's name, its modifiers, and the range of the elements of A and B.
MATRICES = [
    ("f32", "f16", "", -8, -8),
    ("f32", "bf16", "", -8, -8),
    ("f16", "f16", "op_sel:[0,0,1]", -8, -8),
    ("bf16", "bf16", "", -2, -2),
    ("i32", "iu8", "neg_lo:[1,0,0]", -128, 0),
    ("i32", "iu4", "neg_lo:[0,1,0]", 0, -8),
]


def element(value: int, kind: str) -> int:
    if kind == "f16":
        return int.from_bytes(struct.pack("<e", value), "little")
    return float_bits(value) >> 16 * (kind == "bf16") if "f" in kind else value


class Movement(Checks):
    def test_lanes_and_indexed_registers(self) -> None:
        for machine in (RDNA2_WIDE, RDNA3, RDNA3_WIDE):
            self.check_lanes(lane_cases(machine), machine)

    def test_the_upper_masks_mean_nothing_in_a_wave_of_32(self) -> None:
        skip = "1; v_mov_b32 v6, 5"
        self.check_lanes(
            [
                (f"s_mov_b32 vcc_lo, 0; s_mov_b32 vcc_hi, 1; s_cbranch_vccz {skip}", lambda n: OLD),
                ("s_mov_b32 vcc_hi, 7; v_cmp_eq_u32 vcc, 0, v0; v_mov_b32 v6, vcc_hi", lambda n: 7),
                ("s_mov_b32 s105, 7; v_cmp_eq_u32 s104, 0, v0; v_add_nc_u32 v6, s104, s105", lambda n: 8),
            ],
            RDNA2,
        )

    def test_memory(self) -> None:
        self.check_lanes([*MEMORY, (after_floats("ds_cmpst_b32 v1, v9, v8"), swapped)], RDNA2)
        added = (after_floats("global_atomic_add_f32 v1, v8, s[8:9]"), lambda n: float_bits(n + 9))
        self.check_lanes([*MEMORY, added, (after_floats("ds_cmpstore_b32 v1, v8, v9"), swapped)], RDNA3)

    def test_a_load_of_half_a_register_clears_the_rest_with_sram_ecc(self) -> None:
        self.check_lanes([("global_load_short_d16_hi v6, v1, s[8:9]", lambda n: WORDS[n] << 16)], GFX906)

    def test_matrix_products(self) -> None:
        """Small whole numbers, which every type holds and sums exactly. The layout is the manual's picture."""
        for machine in (RDNA3, RDNA3_WIDE):
            lanes, tile, bodies = machine.lanes, 256 // machine.lanes, []
            loads = "".join(
                f"global_load_b128 v[{2 + 4 * i}:{5 + 4 * i}], v1, s[8:9] offset:{16 * i};" for i in range(6)
            )
            stores = "".join(
                f"global_store_b128 v1, v[{18 + 4 * i}:{21 + 4 * i}], s[8:9] offset:{16 * i};"
                for i in range(2)
            )
            for total, factor, modifiers, _, _ in MATRICES:
                size, c = int(factor.lstrip("biuf")) // 2, f"v[18:{17 + tile}]"
                multiply = f"v_wmma_{total}_16x16x16_{factor} {c}, v[2:{1 + size}], v[10:{9 + size}], {c} {modifiers}"
                bodies.append(f"v_mul_u32_u24 v1, 96, v0; {loads} s_waitcnt 0; {multiply}; {stores}")
            program = assemble(bodies, machine, next_free_vgpr=32)
            for number, row in enumerate(MATRICES):
                with self.subTest(bodies[number], machine=machine):
                    data, expected = matrix_data(lanes, *row)
                    done = run(program, f"k{number}", data, grid=lanes, group=lanes)
                    self.assertEqual(done.status, 0, done.message)
                    self.assertEqual(
                        [done.words[24 * (i % lanes) + i // lanes] for i in range(256)], expected
                    )


def matrix_data(lanes: int, total: str, factor: str, modifiers: str, *least: int) -> tuple[bytes, list[int]]:
    """24 words for each lane: its row of A, its column of B and its part of C. Then the words of D."""
    chance, bits = random.Random(factor + total), int(factor.lstrip("biuf"))
    a, b = ([[chance.randrange(low, -low or 2**bits) for _ in range(16)] for _ in range(16)] for low in least)
    c = [chance.randrange(-9, 9) for _ in range(256)]
    d = [c[i] + sum(x * y for x, y in zip(a[i // 16], b[i % 16], strict=True)) for i in range(256)]

    def word(value: int) -> int:
        number = element(value, total)
        return (
            number % 2**32 if "32" in total else number << 16 | 0x1234 if modifiers else 0x12340000 | number
        )

    words = []
    for lane in range(lanes):
        for line in (a[lane % 16], b[lane % 16]):
            packed = sum(element(x, factor) % 2**bits << bits * k for k, x in enumerate(line))
            words += [packed >> 32 * i for i in range(8)]
        words += ([word(x) for x in c[lane::lanes]] + [0] * 4)[:8]
    return pack(words), [word(x) for x in d]


if __name__ == "__main__":
    unittest.main()
