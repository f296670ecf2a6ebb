"""The emulator objects to code that hardware would run wrongly, takes the nearest right code, and survives any."""

import random
import subprocess
import unittest

from command import TOOLS
from iga import forms
from kernel import TARGETS, build, package, run, send, untyped

ROWS = [(index,) for index in range(32)]
MOVE = "mov (8) r{}.0<1>:d r{}.0<8;8,1>:d"
LOAD, STORE = untyped("tgllp", "r30", "r18", 1), untyped("tgllp", "null", "r18", 1)
FILLER = " / ".join(MOVE.format(40, 41) for _ in range(9))

# A body with a place for a mark, the mark that it needs, some that do not do, and the fault without it.
MARKS = [
    (
        f"{MOVE.format(30, 20)} / {MOVE.format(31, 30)} %s",
        "{@1}",
        ["{@2}"],
        "r30 is read before the mov at 0x30 .*@1",
    ),
    (f"{MOVE.format(30, 20)} / {FILLER} / {MOVE.format(31, 30)} %s", "{@7}", [], "needs @7"),
    (
        f"{MOVE.format(30, 20)} / {FILLER} %s / {MOVE.format(31, 30)}",
        "/ nop",
        ["/ sync.nop null"],
        "needs @7",
    ),
    (
        f"{LOAD} {{$3}} / {MOVE.format(40, 31)} %s",
        "{$3.dst}",
        ["{$3.src}", "{$2.dst}"],
        r"r31 is read .*\$3.dst",
    ),
    (
        f"{LOAD} {{$3}} / {MOVE.format(31, 20)} %s",
        "{$3.dst}",
        ["{$3.src}"],
        "r31 is overwritten .* has written",
    ),
    (f"{STORE} {{$3}} / {MOVE.format(21, 40)} %s", "{$3.src}", ["{@1}"], r"r21 is overwritten .*\$3.src"),
    (f"{LOAD} {{$3}} %s / {MOVE.format(40, 31)}", "/ sync.allwr ($3,$4)", ["/ sync.allrd null"], r"\$3.dst"),
    (f"{MOVE.format(40, 31)} / {LOAD} {{%s$3}}", "@1,", [], "r31 is overwritten before the mov .* has read"),
    (
        f"math.inv (8) r30.0<1>:f r20.0<8;8,1>:f {{$1}} / {MOVE.format(40, 30)} %s",
        "{$1.dst}",
        ["{@1}"],
        "the math",
    ),
    (
        "(W) or (1) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x80:uw {@1} / " + MOVE.format(30, 20) + " %s",
        "{@1}",
        [],
        "cr0",
    ),
    (f"{LOAD} %s", "{$0}", [], "must set a token"),
    (
        f"mov (1) a0.0<1>:uw 960:uw / {MOVE.format(30, 20)} / mov (1) r40.0<1>:d r[a0.0]<0;1,0>:d %s",
        "{@1}",
        ["{@2}"],
        "r30 is read",
    ),
]


def faults(target: str) -> list[tuple[str, int, str]]:
    token = " {@1,$1}" if target == "tgllp" else ""
    distance = " {@1}" if target == "tgllp" else ""
    wait = "(W) sync.bar null" if target == "tgllp" else "(W) wait n0.0<0;1,0>:ud"
    signal = (
        "(W) and (8) r30.0<1>:d r0.2<0;1,0>:d 0x7F000000:d / (W) "
        + send(target, "gtwy", "null", "r30", 0x2000004, 1)
        + token
    )

    def at(address: str, surface: int, reply: str = "r32") -> str:
        return f"add (16) r30.0<1>:d {address} / {untyped(target, reply, 'r30', 1, surface)}{token}"

    slot = "(W) shr (1) sr0.1<1>:ud r0.0<0;1,0>:ud 16:d / " if target == "hsw" else ""
    lane = "r18.0<8;8,1>:d"
    cases = [
        (
            "mov (8) r30.0<1>:d r20.4<8;8,1>:d",
            1,
            r"a row crosses(.|\n)*mov \(8\|M0\) r30.0<1>:d r20.4<8;8,1>:d \(at 0x",
        ),
        ("nop / illegal", 1, "trapped"),
        (at(f"{lane} 16:d", 1, "null"), 1, r"work-item \(31\).*write at offset 512 is outside argument 0"),
        (at(f"{lane} 2:d", 1), 1, "not a multiple of 4"),
        (at(f"{lane} 0:d", 2), 1, "binding table has no entry 2"),
        (at(f"{lane} 0:d", 255), 1, "outside every buffer"),
        (slot + at(f"{lane} 0:d", 254), 1, r"work-item \(16\).*outside the workgroup's local memory"),
        ("L_top: while (16) L_top", 1, "limit of 100000 instructions"),
        ("L_top: while (8) L_top", 1, "leaves out channels"),
        ("mov (1) a0.0<1>:uw 4094:uw / mov (1) r30.0<1>:w r[a0.0,2]<0;1,0>:w" + distance, 1, "past r127"),
        (wait, 1, "has not signalled"),
        (f"{signal} / {wait}", 0, "^$"),
        (f"{signal.replace('r0.2', 'r0.1')} / {wait}", 1, "does not name the workgroup's barrier"),
        (
            f"add (16) (lt)f0.0 null<1>:w r1.0<16;16,1>:w -16:w / (f0.0) if (16) L_end L_end / {signal} / {wait}"
            " / L_end: endif (16) L_next / L_next: nop",
            1,
            "barrier never opens",
        ),
        (
            "and (16) (ne)f0.0 null<1>:w r1.0<16;16,1>:w 1:w / L_top: (f0.0) if (16) L_top L_top",
            1,
            r"work-item \(0\).*still waits",
        ),
        ("(W) mov (1) r0.5<1>:d 9:d", 1, "copy of its first r0"),
        (
            send(target, "dc0", "r30", "r18", 0x04110801) + token,
            1,
            "takes 1 registers and gives 1, but its descriptors say 2",
        ),
        (send(target, "dc0", "r30", "r18", 0x04108000) + token, 77, "does not support this message"),
    ]
    if target == "hsw":
        cases.append((at(f"{lane} 0:d", 254), 1, "slot copied"))
        cases.append(("mov (4) r30.0<1>:df r20.0<4;4,1>:df", 77, "doubles"))
    return cases


class Strictness(unittest.TestCase):
    def check(self, target: str, cases: list[tuple[str, int, str]]) -> None:
        program = build(target, [body for body, _, _ in cases])
        for index, (body, status, pattern) in enumerate(cases):
            with self.subTest(target=target, body=body):
                done = run(program, f"k{index}", ROWS, "--max-instructions=100000")
                self.assertEqual(done.status, status, done.message)
                self.assertRegex(done.message, pattern)

    def test_scoreboard(self) -> None:
        cases = [(body % mark, 0, "^$") for body, mark, _, _ in MARKS]
        cases += [(body % mark, 1, fault) for body, _, wrong, fault in MARKS for mark in ["", *wrong]]
        self.check("tgllp", cases)

    def test_faults(self) -> None:
        for target in TARGETS:
            self.check(target, faults(target))

    def test_unset_state_is_garbage(self) -> None:
        byte = send("hsw", "dc0", "r20", "r18", 0x04210101)
        bodies = ["mov (16) r20.0<1>:d r90.0<8;8,1>:d", "mov (16) r20.0<1>:d f1.0<0;1,0>:d", byte]
        program = build("hsw", bodies)
        for index in range(len(bodies)):
            self.assertTrue(all(row[0] >> 24 for row in run(program, f"k{index}", ROWS).rows), bodies[index])

    def test_any_instruction_runs_or_faults(self) -> None:
        chance = random.Random(3)
        for target in ("hsw", "tgllp"):
            codes = [form.code for form in forms(target, "random")[::4] + forms(target, "messages")]
            flipped = [int.from_bytes(code, "little") ^ 1 << chance.randrange(128) for code in codes]
            codes += [code.to_bytes(16, "little") for code in flipped]
            tool = [TOOLS / "intel_launch_all_tool"]
            done = subprocess.run(tool, input=package(target, codes), capture_output=True, check=False)
            self.assertEqual((done.returncode, done.stderr), (0, b""))
            messages = done.stdout.decode()
            self.assertEqual(messages.count("kernel k"), len(codes))
            self.assertGreater(messages.count("runs past the end of the code"), len(codes) // 3)


if __name__ == "__main__":
    unittest.main()
