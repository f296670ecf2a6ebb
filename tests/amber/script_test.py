"""`seawall test`: the scripts in scripts/ everywhere, what a failure says, and scripts that are wrong."""

import os
import re
import unittest
from pathlib import Path
from unittest import mock

from command import CommandTest

SCRIPTS = sorted(
    path for path in (Path(__file__).resolve().parent / "scripts").iterdir() if path.suffix != ".txt"
)

IDLE = """#!amber
SHADER compute idle SPIRV-ASM
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%start = OpLabel
OpReturn
OpFunctionEnd
END
BUFFER b DATA_TYPE uint32 DATA 1 2 END
"""
PIPELINE = IDLE + "PIPELINE compute p\nATTACH idle\n{}\nEND\nRUN p 1 1 1\n"

# What follows a buffer's DATA_TYPE, an expectation on it, and the complaint.
FAILURES = [
    (
        "int32 DATA 1 -2 3 END",
        "IDX 4 EQ 5 6",
        "has -2 at byte 4 (element 1), but 5 is expected; 2 of 2 values are wrong",
    ),
    ("uint64 DATA 0xffffffffffffffff END", "IDX 0 EQ 0xfffffffffffffffe", "18446744073709551615 at byte 0"),
    (
        "vec3<float> DATA 1 2 3 4 5 6.5 END",
        "IDX 16 EQ 4 5 6",
        "has 6.5 at byte 24 (element 1, component 2), but 6 is",
    ),
    (
        "mat2x2<float> SIZE 1 FILL 1",
        "IDX 0 EQ 1 1 2 1",
        "(element 0, column 1, component 0), but 2 is expected",
    ),
    ("float DATA 1 END", "IDX 0 EQ 1.0000001", "has 1 at byte 0"),
    ("float DATA nan END", "IDX 0 LT 1", "has nan at byte 0 (element 0), but less than 1 is expected"),
    ("float DATA 5 END", "IDX 0 TOLERANCE 1% EQ inf", "but inf is expected, give or take 1%"),
    (
        "float16 DATA 2 END",
        "IDX 0 TOLERANCE .25 EQ 2.5",
        "has 2 at byte 0 (element 0), but 2.5 is expected, give or take 0.25",
    ),
    ("uint8 DATA 200 END", "IDX 0 LE 100", "has 200 at byte 0 (element 0), but at most 100 is expected"),
    ("int8 DATA -1 END", "IDX 0 GT -1", "but more than -1 is expected"),
    ("int16 DATA 1 END", "IDX 0 NE 1", "but anything but 1 is expected"),
    ("uint32 DATA 1 END", "IDX 0 EQ 1 1", "the values reach byte 8, but buffer `x11` has 4"),
    ("uint32 DATA 1 7 END", "EQ_BUFFER b", "has 7 at byte 4 (element 1), but `b` has 2"),
    ("uint32 DATA 4 5 END", "RMSE_BUFFER b TOLERANCE 2", "a root mean square of 3, but the tolerance is 2"),
]

# A script, its verdict, and the end of its message's place with the start of its text.
BAD_SCRIPTS = [
    ("", "FAIL", ": error: the script has no shader"),
    ("SHADER compute s GLSL\n", "FAIL", ":1:1: error: expected a VkScript section"),
    ("#!amber\nSHADER compute s GLSL\nvoid main() {}\n", "FAIL", ":2: error: this text has no END"),
    (
        "#!amber\nSHADER compute s GLSL\n#version 450\nvoid main() { x; }\nEND",
        "FAIL",
        ":4: error: 'x' : undeclared",
    ),
    (IDLE.replace("OpReturn", "OpRetrun"), "FAIL", ":11:1: error: "),
    (
        IDLE.replace("ASM", "ASM TARGET_ENV vulkan9"),
        "FAIL",
        ":2:42: error: there is no target environment named",
    ),
    (
        IDLE + "BUFFER b DATA_TYPE int8 SIZE 1 FILL 0",
        "FAIL",
        ":15:8: error: there is already a buffer named `b`",
    ),
    (IDLE + "BUFFER c DATA_TYPE vec5<float>", "FAIL", ":15:20: error: expected a type such as"),
    (
        IDLE + "BUFFER c DATA_TYPE int8 DATA 1.5 END",
        "FAIL",
        ":15:30: error: expected an integer, but found `1.5`",
    ),
    (IDLE + "BUFFER c DATA_TYPE int8 DATA 1", "FAIL", "error: expected END before the end of the script"),
    (
        IDLE + "BUFFER c DATA_TYPE int8 SIZE 1 FILE TEXT absent",
        "FAIL",
        ":15:42: error: cannot read the file `absent`",
    ),
    (
        IDLE + "BUFFER c DATA_TYPE int8 SIZE 1 FILL 0\nCOPY b TO c",
        "FAIL",
        "buffer `c` has 1 bytes, but `b` has 8",
    ),
    (IDLE + "RUN q 1 1 1", "FAIL", ":15:5: error: there is no pipeline named `q`"),
    (IDLE + "PIPELINE compute p\nEND", "FAIL", ":15: error: this pipeline has no shader"),
    (IDLE + "DERIVE_PIPELINE p FROM p\nEND", "FAIL", "cannot derive from itself"),
    (
        PIPELINE.format("BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0 DESCRIPTOR_RANGE 12"),
        "FAIL",
        ":17: error: the descriptor reaches byte 12",
    ),
    (PIPELINE.format("ATTACH idle ENTRY_POINT other"), "FAIL", ":15: error: shader `idle`: "),
    (PIPELINE.format("").replace("OpReturn\n", ""), "FAIL", "error: shader `idle`: "),
    ("[test]\nprobe ssbo int 3 0 == 1", "FAIL", ":2:16: error: there is no buffer at 0:3"),
    ("[test]\ncompute 1 1 1", "FAIL", ":2: error: there is no [compute shader] to run"),
    (
        IDLE + "DEVICE_FEATURE CooperativeMatrixFeaturesKHR.cooperativeMatrix",
        "unsupported",
        ":15:16: error: the script needs Coop",
    ),
    (
        IDLE + "DEVICE_EXTENSION VK_KHR_ray_query",
        "unsupported",
        "needs VK_KHR_ray_query, which is not supported",
    ),
    (IDLE + "DEVICE_FEATURE robustBufferAccess", "unsupported", "without --robust"),
    (IDLE + "BUFFER c DATA_TYPE double SIZE 4000000000 FILL 0", "unsupported", "more than 1 GiB"),
    (IDLE + "IMAGE i FORMAT R8_UINT", "unsupported", ":15:1: error: `IMAGE` is not supported"),
    ("#!amber\nSHADER vertex v PASSTHROUGH", "unsupported", "`vertex` is not supported"),
    ("[fragment shader]\n", "unsupported", ":1:1: error: the graphics stages are not supported"),
    (PIPELINE.format("SUBGROUP idle\nREQUIRED_SIZE 2\nEND"), "unsupported", "subgroup"),
]


class ScriptTest(CommandTest):
    def test_scripts_pass_everywhere(self) -> None:
        for way in (
            "-t ref",
            "-t gfx900 --verify",
            "-t gfx900 --robust --opt=-O --instrument",
            "--device vulkan:llvmpipe",
        ):
            with self.subTest(way):
                done = self.start("test", *way.split(), *SCRIPTS)
                self.assertEqual(done.returncode, 0, done.stderr.decode())
                self.assertIn(f"{len(SCRIPTS)} of {len(SCRIPTS)} pass", done.stdout.decode())

    def test_unrolling_keeps_the_array_out_of_memory(self) -> None:
        shader = re.findall(r"(?s)GLSL\n(.*?)END", SCRIPTS[0].with_name("unrolling.amber").read_text())[0]
        found = self.succeed(
            "compile", self.write("s.comp", shader), "-t", "gfx900", "-o", "out", "--stats", "-"
        )
        self.assertIn(b'"private_bytes": 0', found)

    def test_a_failure_shows_buffer_place_and_values(self) -> None:
        lines = [
            f"BUFFER x{i} DATA_TYPE {data}\nEXPECT x{i} {expectation}\n"
            for i, (data, expectation, _) in enumerate(FAILURES)
        ]
        done = self.start("test", self.write("s", IDLE + "".join(lines)))
        messages = dict(re.findall(r"^s:(\d+): error: (.*)", done.stderr.decode(), re.MULTILINE))
        self.assertEqual(
            (done.returncode, done.stdout, len(messages)), (1, b"FAIL        s\n", len(FAILURES))
        )
        for i, (_, _, complaint) in enumerate(FAILURES):
            self.assertIn(complaint, messages[str(16 + 2 * i)])
            self.assertIn(f"`x{i}`", messages[str(16 + 2 * i)])

    def test_many_failures_are_counted(self) -> None:
        done = self.start("test", self.write("s", IDLE + "REPEAT 50\nEXPECT b IDX 0 EQ 9\nEND"))
        self.assertIn(b"30 more expectations fail", done.stderr)

    def test_bad_scripts(self) -> None:
        names = [self.write(f"s{i}.", text) for i, (text, _, _) in enumerate(BAD_SCRIPTS)]
        done = self.start("test", *names)
        self.assertEqual(done.returncode, 1)
        for name, (_, verdict, message) in zip(names, BAD_SCRIPTS, strict=True):
            with self.subTest(message):
                self.assertIn(f"{verdict:11} {name}\n", done.stdout.decode())
                self.assertIn(
                    message, next(line for line in done.stderr.decode().splitlines() if line.startswith(name))
                )

    def test_exit_statuses(self) -> None:
        good, absent = self.write("good", PIPELINE.format("")), self.write("absent", IDLE + "SAMPLER s")
        self.assertEqual(self.succeed("test", good), b"pass        good\n")
        self.assertEqual(self.start("test", absent, good).returncode, 77)
        self.assertEqual(self.start("test", "missing", absent).returncode, 1)
        self.refuse(2, "vulkan1.3", "test", good, "--target-env", "vulkan9")
        self.refuse(2, "cannot go with -t", "test", good, "-t", "ref", "--device", "vulkan")
        self.refuse(2, "unknown device `metal`", "test", good, "--device", "metal")
        self.refuse(2, "no input", "test")
        self.refuse(2, "`--nonsense`", "test", good, "--opt=-O --nonsense")

    def test_subgroup_sizes(self) -> None:
        script = """#!amber
            SHADER compute s GLSL TARGET_ENV spv1.3
            #version 450
            #extension GL_KHR_shader_subgroup_basic : require
            layout(local_size_x = 64) in;
            layout(binding = 0) buffer B { uint size; };
            void main() { size = gl_SubgroupSize; }
            END
            BUFFER b DATA_TYPE uint32 DATA 0 END
            """
        for wanted, size in (("MIN", 32), ("MAX", 64), ("32", 32)):
            script += f"""PIPELINE compute p{wanted}
                ATTACH s
                SUBGROUP s
                    FULLY_POPULATED on
                    REQUIRED_SIZE {wanted}
                END
                BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0
                END
                RUN p{wanted} 1 1 1
                EXPECT b IDX 0 EQ {size}
                """
        self.succeed("test", "-t", "ref", self.write("s", script))


class DeviceTest(CommandTest):
    SHADER = """#version 450
        layout(local_size_x = 2) in;
        layout(constant_id = 4) const int count = 1;
        layout(set = 1, binding = 0) buffer Out { float y[]; };
        layout(binding = 3) uniform In { vec4 x; };
        layout(push_constant) uniform Scale { float scale[2]; };
        void main() { uint i = gl_GlobalInvocationID.x; y[i] = count * scale[i % 2] * x[i]; }
        """

    def test_run_takes_the_same_arguments_as_on_the_emulator(self) -> None:
        run = ["run", self.write("s.comp", self.SHADER), "--global", 4, "--spec", "4=3", "--print", 1]
        run += ["--arg", "f32[4]:1,2,3,4", "--arg", "f32[4]", "--arg", "f32:10,100"]
        for way in (["-t", "gfx900"], ["--device", "vulkan:llvmpipe"]):
            self.assertEqual(self.start(*run, *way).stdout, b"30 600 90 1200\n")
        self.refuse(2, "takes 3 arguments, but got 2", *run[:-2], "--device", "vulkan:llvmpipe")

    def test_push_constants_end_with_their_last_number(self) -> None:
        source = "#version 450\nlayout(push_constant) uniform P { float f; mat3 m[2]; };\nvoid main() {}"
        for way in (["-t", "ref"], ["--device", "vulkan:llvmpipe"]):
            self.refuse(2, "a value of 108 bytes", "run", self.write("s.comp", source), "--global", 1, *way)

    def test_what_the_device_lacks_is_named(self) -> None:
        extension = PIPELINE.format("").replace(
            "OpMemoryModel", 'OpExtension "SPV_NV_shader_sm_builtins"\nOpMemoryModel'
        )
        large = PIPELINE.format("").replace("LocalSize 1 1 1", "LocalSize 1024 1024 1")
        done = self.start(
            "test", "--device", "vulkan:llvmpipe", self.write("a", extension), self.write("b", large)
        )
        self.assertEqual(done.returncode, 77)
        self.assertIn(b"needs SPV_NV_shader_sm_builtins, which is not supported on llvmpipe", done.stderr)
        self.assertIn(b"needs 1048576 work-items in a workgroup", done.stderr)

    def test_a_crash_fails_one_script(self) -> None:
        """The process that holds the driver also starts glslang, so a stand-in for that can crash it."""
        crasher = self.folder / self.write("crasher", "#!/bin/sh\nkill -ABRT $PPID\n")
        crasher.chmod(0o755)
        scripts = self.write("a", "#!amber\nSHADER compute s GLSL\nEND"), self.write("b", PIPELINE.format(""))
        with mock.patch.dict(os.environ, SEAWALL_GLSLANG=str(crasher), TMPDIR=str(self.folder)):
            done = self.start("test", "--device", "vulkan:llvmpipe", *scripts)
        self.assertEqual((done.returncode, done.stdout.split()[:4]), (1, [b"FAIL", b"a", b"pass", b"b"]))
        self.assertIn(b"a: error: the Vulkan driver crashed", done.stderr)

    def test_no_such_device(self) -> None:
        script = self.write("s", IDLE)
        self.refuse(
            2, "(?s)`Voodoo` in its name; there are:.*llvmpipe", "test", script, "--device", "vulkan:Voodoo"
        )
        with mock.patch.dict(os.environ, VK_ICD_FILENAMES="none.json", VK_DRIVER_FILES="none.json"):
            self.refuse(77, "mesa-vulkan-drivers", "test", script, "--device", "vulkan")


if __name__ == "__main__":
    unittest.main()
