"""AMD's own operations, as IR on the interpreter and as clang's code on the emulator. The two share nothing."""

import random
import unittest

from command import CommandTest, pack, unpack

EXPRESSIONS = [
    *(f"ds_swizzle(x, {pattern})" for pattern in (0x041F, 0x1CA3, 0x80B1, 0xC020, 0xC461, 0xE000, 0xE010)),
    *(
        f"update_dpp(y, x, {control}, {rows}, {banks}, {bound})"
        for control in (0x1B, 0x103, 0x115, 0x127, 0x130, 0x134, 0x138, 0x13C, 0x140, 0x141)
        for rows, banks, bound in ((15, 15, 1), (6, 13, 0))
    ),
    "update_dpp(y, x, 0x142, 10, 15, 0)",
    "update_dpp(y, x, 0x143, 12, 15, 0)",
    "ds_permute(y, x)",
    "perm(x, y, (x ^ y) & 0x0f0f0f0f)",
    "mbcnt_lo(x, y)",
    "mbcnt_hi(x, y)",
    "alignbit(x, y, x >> 7)",
    "fmed3f(FLOAT(x), FLOAT(y), 1.0f)",
    "fractf(FLOAT(x))",
    "frexp_mant(DOUBLE)",
    "frexp_exp(DOUBLE)",
    "ldexpf(FLOAT(x), y % 300 - 150)",
    "classf(FLOAT(x), y)",
    "cvt_pkrtz(FLOAT(x) * 0.5f, (int)y * 0x1p-14f)",
    *(f"trig_preop(DOUBLE, {segment})" for segment in range(3)),
]
PRELUDE = """
#define FLOAT(x) __builtin_astype((x) & 0xff7fffff, float)
#define DOUBLE __builtin_astype((unsigned long)(x & 0xffefffff) << 32 | y, double)
#define PUT(n, e) { __auto_type v = e; __builtin_memcpy(out + 64 * n + id, &v, sizeof v); }
kernel void k(global long *out, global unsigned *in) {
    unsigned id = __builtin_amdgcn_workitem_id_x(), x = in[2 * id], y = in[2 * id + 1];
    if (x % 7 == 0) return;
"""


class Agreement(CommandTest):
    def test_amd_operations(self) -> None:
        source = (
            PRELUDE + "".join(f"PUT({n}, __builtin_amdgcn_{e})\n" for n, e in enumerate(EXPRESSIONS)) + "}"
        )
        programs = [
            [self.clang("k.hsaco", source)],
            [self.clang("k.ll", source, "-S", "-emit-llvm"), "-t", "ref"],
        ]
        launch = ["--global", 64, "--arg", f"u64[{64 * len(EXPRESSIONS)}]", "--arg", "@in", "--save", "0=-"]
        chance = random.Random(1)
        for _ in range(10):
            self.write("in", pack("I", [chance.getrandbits(32) for _ in range(128)]))
            emulated, interpreted = (unpack("Q", self.succeed("run", *p, *launch)) for p in programs)
            for n, expression in enumerate(EXPRESSIONS):
                with self.subTest(expression):
                    self.assertEqual(interpreted[64 * n :][:64], emulated[64 * n :][:64])
                    self.assertTrue(any(interpreted[64 * n :][:64]))


if __name__ == "__main__":
    unittest.main()
