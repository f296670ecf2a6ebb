"""Random structs are copied between blocks of every layout, and must leave the bytes that lavapipe leaves.

usage: layouts_test.py [FIRST_SEED COUNT]
"""

import random
import sys
import unittest

from front.spirv.shaders import ShaderTest

SEEDS = range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])) if len(sys.argv) > 2 else range(4)
SIZE = 1 << 15
SCALARS = {"float": "vec", "int": "ivec", "uint8_t": "u8vec", "int16_t": "i16vec", "uint64_t": "u64vec"}


def random_struct(dice, definitions, depth=0):
    """Gives its name, and the way to each scalar in it. A third of the indexes are not constants."""
    members, paths = [], []
    for number in range(dice.randint(1, 3)):
        kind, rows, columns = dice.choice(list(SCALARS)), dice.randint(2, 4), dice.randint(2, 4)
        name, inner, lengths = dice.choice(
            [
                (kind, [""], []),
                (f"{SCALARS[kind]}{rows}", [""], [rows]),
                (f"mat{columns}x{rows}", [""], [columns, rows]),
            ]
        )
        if depth < 2 and dice.random() < 0.3:
            (name, inner), lengths = random_struct(dice, definitions, depth + 1), []
        outer = [dice.randint(1, 2) for _ in range(dice.choice([0, 0, 1, 2]))]
        members.append(f"{name} m{number}{''.join(f'[{length}]' for length in outer)};")
        for length in reversed(outer + lengths):
            inner = [
                f"[{i}{dice.choice(['', '', ' + zero'])}]{rest}" for i in range(length) for rest in inner
            ]
        paths += [f".m{number}{path}" for path in inner]
    definitions.append(f"struct S{len(definitions)} {{ {' '.join(members)} }};\n")
    return f"S{len(definitions) - 1}", paths


class Layouts(ShaderTest):
    def check(self, seed):
        dice, definitions = random.Random(seed), []
        name, paths = random_struct(dice, definitions)
        blocks = "".join(
            f"layout(binding = {i}, {dice.choice(['std140', 'std430', 'scalar'])}, "
            f"{dice.choice(['row', 'column'])}_major) "
            f"{kind} B{i} {{ uint8_t before; {name} v[3]; }} b{i};\n"
            for i, kind in enumerate(["uniform", "buffer", "buffer"])
        )
        singles = "".join(
            f"b2.v[2]{path} = {dice.choice(['b0.v[1]', 'b1.v[zero]', 'own', 'common_'])}{path};\n"
            for path in dice.sample(paths, min(len(paths), 30))
        )
        module = self.glsl(
            "".join(definitions)
            + blocks
            + f"layout(push_constant) uniform P {{ int zero; }}; shared {name} common_;\n"
            f"void main() {{ {name} own = b0.v[zero + 2]; common_ = b1.v[1]; "
            f"b2.v[0] = own; b2.v[zero + 1] = common_;\n{singles}}}"
        )
        arguments = [bytes(dice.choices(range(1, 0x7F), k=SIZE)) for _ in range(3)] + ["i32:0"]
        wanted = self.launch(module, 1, arguments, "--device", "vulkan:llvmpipe")
        self.assertNotEqual(wanted[2], arguments[2])
        for options in (
            ["-t", "ref"],
            ["-t", "gfx900", "--verify"],
            ["-t", "gfx1100", "--robust"],
            ["-t", "tgllp"],
        ):
            with self.subTest(seed=seed, options=options):
                self.assertTrue(self.launch(module, 1, arguments, *options) == wanted)

    def test_copies(self):
        for seed in SEEDS:
            self.check(seed)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
