"""A shader as a kernel: its parameters, specialisation, entry points, and what is refused."""

import random
import re
import unittest

from command import pack, unpack
from front.spirv.shaders import ShaderTest, assembly, kernel

BINDINGS = """layout(local_size_x_id = 0) in;
layout(constant_id = 1) const float scale = 1.5;
layout(constant_id = 2) const bool negates = false;
layout(constant_id = 3) const int length = 1;
layout(set = 1, binding = 0) buffer Output { float results[]; };
layout(set = 0, binding = 7) uniform Unused { float unused; };
layout(set = 0, binding = 2) readonly buffer Inputs { float value; } inputs[];
layout(push_constant) uniform Push { float bias; uint which; };
void main() {
    float own[length * 2];
    own[which % own.length()] = inputs[which].value * scale + bias;
    results[gl_LocalInvocationIndex] = own[which % own.length()] * (negates ? -1 : 1) + own.length();
}"""


class Interface(ShaderTest):
    def test_metadata_names_the_bindings_in_order(self):
        listing = self.succeed(
            "compile", self.glsl(BINDINGS), "--descriptors", "0.2=2", "-t", "gfx900", "-S", "-o", "-"
        ).decode()
        arguments = [
            dict(re.findall(r'\.(\w+): (?:!str ")?([^",}]+)', line))
            for line in listing.splitlines()
            if "vulkan1." in line
        ]
        buffers = [
            ("set0.binding2[0]", "storage"),
            ("set0.binding2[1]", "storage"),
            ("set0.binding7", "uniform"),
            ("set1.binding0", "storage"),
        ]
        wanted = [(name, f"vulkan1.{kind}_buffer", str(8 * i), "8") for i, (name, kind) in enumerate(buffers)]
        wanted.append(("push_constants", "vulkan1.push_constants", "32", "8"))
        wanted += [
            (f"{name}.size", "vulkan1.buffer_size", str(40 + 4 * i), "4")
            for i, (name, _) in enumerate(buffers)
        ]
        self.assertEqual(
            [(row["name"], row["type_name"], row["offset"], row["size"]) for row in arguments], wanted
        )

    def test_a_specialised_code_object_runs(self):
        options = [
            "--descriptors",
            "0.2=2",
            "--spec",
            "0=3",
            "--spec",
            "1=0.25",
            "--spec",
            "2=true",
            "--spec",
            "3=5",
        ]
        arguments = [
            None,
            pack("f", [8]),
            None,
            bytes(16),
            "bytes:" + (pack("f", [1]) + pack("I", [1])).hex(),
        ]
        module = self.glsl(BINDINGS)
        for target in ("gfx900", "tgllp"):
            self.succeed("compile", module, "-t", target, *options, "-o", "object")
            self.assertEqual(unpack("f", self.launch("object", 3, arguments)[1]), [7, 7, 7, 0])

    def test_wrong_specialisations(self):
        words = ["compile", self.glsl(BINDINGS), "-t", "gfx900", "-o", "object"]
        self.refuse(2, "constant 2 is true or false, which `3` is not", *words, "--spec", "2=3")
        self.refuse(2, "constant 3 is an i32, which `0.5` is not", *words, "--spec", "3=0.5")
        self.refuse(2, "--spec takes ID=VALUE", *words, "--spec", "scale=2")
        self.refuse(2, "--descriptors takes SET.BINDING=N", *words, "--descriptors", "0.2=0")
        self.refuse(1, "a workgroup size of at least 1", *words, "--spec", "0=0")
        self.refuse(77, "more than 1024 work-items", *words, "--spec", "0=2048")
        self.refuse(77, r"no elements .*\(OpVariable `own` at word", *words, "--spec", "3=-1")
        self.refuse(2, "no entry point `other`; the module has main", *words, "--kernel", "other")

    def refuse_text(self, status, pattern, text):
        self.refuse(status, pattern, "compile", self.write("in.spvasm", text), "-t", "gfx900", "-o", "object")

    def test_an_invalid_module_is_not_compiled(self):
        text = assembly("%sum = OpFAdd %u32 %c1 %c2")
        self.refuse_text(
            1, rf"in.spvasm:{text.splitlines().index('%sum = OpFAdd %u32 %c1 %c2') + 1}\b.*error", text
        )

    def test_an_invalid_binary_is_shown_with_its_place(self):
        self.succeed("as", self.write("in.spvasm", assembly("%sum = OpFAdd %u32 %c1 %c2")), "-o", "in.spv")
        self.refuse(1, r"\(at word \d+: %\w+ = OpFAdd ", "compile", "in.spv", "-t", "gfx900", "-o", "object")

    def test_constant_access_chains_are_checked(self):
        types = "%bool = OpTypeBool\n%true = OpConstantTrue %bool\n%global = OpVariable %word_pointer CrossWorkgroup\n"
        for operation, pattern in [
            ("%word_pointer PtrAccessChain %c1 %c0", "must lead from a pointer"),
            ("%u64 PtrAccessChain %global %c0", "must lead from a pointer"),
            ("%own_pointer PtrAccessChain %global %c0", "must lead from a pointer"),
            ("%word_pointer PtrAccessChain %global %global", "an index must be an integer"),
            ("%word_pointer PtrAccessChain %global %true", "an index must be an integer"),
        ]:
            self.refuse_text(1, pattern, kernel("", f"{types}%at = OpSpecConstantOp {operation}"))

    def test_the_sanitizer_names_private_variables(self):
        module = self.glsl(
            "layout(binding = 0) buffer B { uint v; }; void main() { uint near[2], far[4]; near[v] = far[v]; }"
        )
        words = ["run", module, "--global", 1, "--arg", "u32[1]:9", "--sanitize"]
        self.refuse(1, "outside the private variable `far`", *words)

    def test_a_pointer_may_not_lose_its_matrix_layout(self):
        code = """%holder = OpConvertUToPtr %holder_pointer %address
            %first = OpAccessChain %column_pointer %holder %c0 %c0
            %second = OpAccessChain %column_pointer %holder %c0 %c1
            %either = OpSelect %column_pointer %truth %first %second"""
        types = """%u64 = OpTypeInt 64 0
            %address = OpConstant %u64 64
            %truth = OpConstantTrue %bool
            %column = OpTypeVector %f32 2
            %matrix = OpTypeMatrix %column 2
            %struct = OpTypeStruct %matrix
            %holder_pointer = OpTypePointer PhysicalStorageBuffer %struct
            %column_pointer = OpTypePointer PhysicalStorageBuffer %column"""
        layout = "".join(
            f"OpMemberDecorate %struct 0 {one}\n" for one in ("Offset 0", "MatrixStride 8", "RowMajor")
        )
        text = assembly(
            code, 0, "OpCapability Int64\nOpCapability PhysicalStorageBufferAddresses", layout, types
        )
        text = text.replace("Logical", "PhysicalStorageBuffer64")
        self.refuse_text(77, "a pointer into a buffer's matrix", text)
        self.succeed(
            "compile",
            self.write("in.spvasm", text.replace("RowMajor", "ColMajor")),
            "-t",
            "gfx900",
            "-o",
            "object",
        )

    def test_refusals_name_the_feature(self):
        self.refuse_text(
            77,
            "the Vertex stage",
            assembly("").replace("GLCompute", "Vertex").replace("OpExecutionMode", ";"),
        )
        image = "layout(binding = 0, r32f) uniform image2D picture;"
        image += "void main() { imageStore(picture, ivec2(0), vec4(1)); }"
        self.refuse(
            77,
            r"images are not supported \(OpVariable `picture` at word \d+\)",
            "compile",
            self.glsl(image),
            "-t",
            "gfx900",
            "-o",
            "object",
        )

    def test_an_environment_is_held_to(self):
        module = self.write("in.spvasm", assembly("").replace("OpDecorate %buffer Binding 0", ""))
        words = ["compile", module, "-t", "gfx900", "-o", "object"]
        self.refuse(1, "needs a Binding decoration", *words, "--target-env", "vulkan1.3")
        self.refuse(2, "environment `metal`", *words, "--target-env", "metal")
        self.succeed(*words, "--target-env", "spv1.6")

    def test_variables_that_vulkan_forbids_are_refused(self):
        for storage, pointee, initialiser, pattern in [
            ("Workgroup", "%u32", "%c5", "only if it is OpConstantNull"),
            ("Private", "%endless", "", "a runtime array that is in no buffer"),
        ]:
            types = f"""%endless = OpTypeRuntimeArray %f32
                        %pointer = OpTypePointer {storage} {pointee}
                        %variable = OpVariable %pointer {storage} {initialiser}"""
            code = "%copy = OpCopyObject %pointer %variable"
            self.refuse_text(77, pattern, assembly(code, types=types, interface=["%variable"]))

    def test_an_unused_image_does_no_harm(self):
        module = self.glsl(
            "layout(binding = 0) uniform sampler2D s; layout(binding = 1) buffer B { uint v; }; void main() { v = 4; }"
        )
        self.assertEqual(self.launch(module, 1, [bytes(4)]), [pack("I", [4])])

    def test_calls_that_double_at_every_level_are_refused(self):
        levels = "".join(f"void f{i + 1}() {{ f{i}(); f{i}(); }}\n" for i in range(40))
        module = self.glsl(f"void f0() {{}}\n{levels}void main() {{ f40(); }}")
        self.refuse(77, "with its calls inlined", "compile", module, "-t", "gfx900", "-o", "object")

    def test_deep_calls_and_types_leave_the_stack_alone(self):
        depth = 20000
        types = "%t0 = OpTypeArray %u32 %c1\n" + "".join(
            f"%t{i + 1} = OpTypeArray %t{i} %c1\n" for i in range(depth)
        )
        types += f"%deep = OpTypePointer Function %t{depth}\n%nothing = OpConstantNull %t{depth}"
        text = assembly("%call = OpFunctionCall %void %function0", types=types)
        for i in range(depth):
            body = f"%r{i} = OpFunctionCall %void %function{i + 1}"
            if i + 1 == depth:
                body = "%v = OpVariable %deep Function %nothing\n"
                body += "%at = OpAccessChain %word_pointer %buffer %c0 %c0\nOpStore %at %c5"
            text += f"%function{i} = OpFunction %void None %signature\n"
            text += f"%l{i} = OpLabel\n{body}\nOpReturn\nOpFunctionEnd\n"
        self.assertEqual(self.launch(self.write("deep.spvasm", text), 1, [bytes(4)]), [pack("I", [5])])

    def test_chains_of_declarations_leave_the_stack_alone(self):
        depth = 50000
        types = (
            "%many = OpConstant %u32 2000000\n%huge = OpTypeArray %u32 %many\n%k0 = OpConstantNull %huge\n"
        )
        types += "".join(
            f"%k{i + 1} = OpSpecConstantOp %huge CompositeInsert %c1 %k{i} 0\n" for i in range(depth)
        )
        code = f"%first = OpCompositeExtract %u32 %k{depth} 0"
        self.refuse_text(77, "a value of more than", assembly(code, types=types))

        types = """%inner = OpTypePointer Private %u32
                   %outer = OpTypePointer Private %inner
                   %word = OpVariable %inner Private
                   %address = OpVariable %outer Private %word"""
        text = assembly(
            "%at = OpLoad %inner %address", 1, "OpCapability Addresses", "", types, ["%word", "%address"]
        )
        self.refuse_text(77, "in a constant or an initialiser", text.replace("Logical", "Physical64"))

    def test_damaged_modules_never_crash(self):
        words, dice = unpack("I", self.read(self.glsl(BINDINGS))), random.Random(4)
        statuses = set()
        for _ in range(150):
            damaged = list(words)
            at = dice.randrange(5, len(words))
            damaged[at] = dice.choice([words[at] + 1, dice.randrange(words[3]), 0, 2**31, 2**32 - 1]) % 2**32
            done = self.start(
                "compile",
                self.write("damaged.spv", pack("I", damaged)),
                "-t",
                "gfx900",
                "--verify",
                "--robust",
                "-o",
                "object",
            )
            self.assertIn(done.returncode, (0, 1, 77), (at, damaged[at], done.stderr))
            statuses.add(done.returncode)
        self.assertLessEqual({0, 1}, statuses)


if __name__ == "__main__":
    unittest.main()
