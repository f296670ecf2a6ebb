"""Installs the build, moves the result, and uses it in each way that docs/install.md gives."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from command import SEAWALL

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SEAWALL_BUILD"]).resolve()
SAXPY = ROOT / "examples/saxpy.ll"

scratch = tempfile.TemporaryDirectory()
WORK = Path(scratch.name)
PREFIX = WORK / "moved"
INSTALLED = PREFIX / "bin/seawall"


def start(*words: object, **variables: object) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {name: str(value) for name, value in variables.items()} | {"MAKEFLAGS": ""}
    return subprocess.run(
        [*map(str, words)],
        cwd=WORK,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def succeed(*words: object, **variables: object) -> str:
    done = start(*words, **variables)
    assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"
    return done.stdout


def libraries() -> Path:
    return next(PREFIX.rglob("libseawall.a")).parent


def project(name: str, text: str, languages: str = "NONE") -> Path:
    (WORK / name).mkdir()
    opening = f"cmake_minimum_required(VERSION 3.21)\nproject(User LANGUAGES {languages})\n"
    (WORK / name / "CMakeLists.txt").write_text(opening + text)
    return WORK / name


def configuring(source: Path, generator: str) -> list[object]:
    found = f"-DSeawall_DIR={libraries()}/cmake/Seawall"
    return ["cmake", "-S", source, "-B", source / "build", "-G", generator, found]


def setUpModule() -> None:
    """Naming the usual component spares the build's install_manifest.txt, which may list a real installation."""
    unittest.addModuleCleanup(scratch.cleanup)
    succeed("cmake", "--install", BUILD, "--prefix", WORK / "first", "--component", "Unspecified")
    (WORK / "first").rename(PREFIX)


class Command(unittest.TestCase):
    def test_it_compiles_and_runs_a_kernel(self) -> None:
        succeed(
            INSTALLED, "compile", PREFIX / "share/doc/seawall/examples/saxpy.ll", "-t", "gfx900", "-o", "k.o"
        )
        arguments = ["--arg=i32:2", "--arg=f32:2", "--arg=f32[2]:1,2", "--arg=f32[2]:10,20"]
        self.assertEqual(succeed(INSTALLED, "run", "k.o", "--global=64", *arguments, "--print=3"), "12 24\n")

    def test_exec_finds_the_installed_driver(self) -> None:
        said = succeed(INSTALLED, "exec", "-t", "hsw", "--", "sh", "-c", "echo $OCL_ICD_VENDORS; clinfo -l")
        self.assertRegex(said, f"(?s)^{re.escape(str(PREFIX.resolve()))}/.*hsw")

    def test_the_names_of_spirv_tools_are_in_bin_only_on_request(self) -> None:
        self.assertIn("seawall val", succeed(libraries() / "seawall/bin/spirv-val", "--help"))
        self.assertEqual(os.listdir(PREFIX / "bin"), ["seawall"])
        self.addCleanup(lambda: [link.unlink() for link in PREFIX.glob("bin/spirv-*")])
        succeed("cmake", "--install", BUILD, "--prefix", PREFIX, "--component", "spirv-links")
        self.assertIn("seawall opt", succeed(PREFIX / "bin/spirv-opt", "--help"))


class Package(unittest.TestCase):
    def test_making_one_leaves_the_list_of_installed_files_alone(self) -> None:
        def manifests() -> list[str]:
            return [path.read_text() for path in BUILD.glob("install_manifest.txt")]

        before = manifests()
        succeed("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", "packages")
        self.assertEqual(manifests(), before)
        listing = succeed("tar", "-tf", next(WORK.glob("packages/*.tar.gz")))
        self.assertRegex(listing, "/bin/seawall\n")
        self.assertNotRegex(listing, r"(?m)^[^/]*/bin/spirv-")


class Help(unittest.TestCase):
    def test_the_manual_s_links_lead_to_files_unless_they_are_to_the_source(self) -> None:
        pages = list((PREFIX / "share/doc/seawall").rglob("*.md"))
        self.assertGreater(len(pages), 10)
        for page in pages:
            for link in re.findall(r"\]\(([-\w./]+)[#)]", page.read_text()):
                self.assertTrue((page.parent / link).exists(), f"{page.name}: {link}")

    def complete(self, *words: str) -> list[str]:
        script = '. "$0"; COMP_WORDS=(seawall "$@"); COMP_CWORD=$#; _seawall; echo "${COMPREPLY[@]}"'
        return succeed(
            "bash", "-c", script, PREFIX / "share/bash-completion/completions/seawall", *words
        ).split()

    def test_bash_completes_commands_options_and_values(self) -> None:
        self.assertEqual(self.complete("ins"), ["instrument"])
        self.assertEqual(self.complete("compile", "k.ll", "--depf"), ["--depfile"])
        self.assertEqual(self.complete("run", "-t", "r"), ["ref"])
        self.assertEqual(self.complete("compile", "-t", "r"), [])
        self.assertEqual(self.complete("opt", "--target-env", "=", "opengl4.5"), ["opengl4.5"])
        self.assertEqual(self.complete("exec", "--", "program", "--"), [])

    def test_every_option_of_every_command_is_in_the_manual_page_and_the_completions(self) -> None:
        manual = (PREFIX / "share/man/man1/seawall.1").read_text().replace("\\-", "-")
        zsh = (PREFIX / "share/zsh/site-functions/_seawall").read_text()
        fish = (PREFIX / "share/fish/vendor_completions.d/seawall.fish").read_text()
        commands = re.findall(r'{"(\w+)", \w+_command}', (ROOT / "src/cli/main.c").read_text())
        self.assertGreater(len(commands), 10)
        for command in commands:
            section = re.search(rf'(?s)\.SS "seawall {command}"(.*?)\n\.S[SH]', manual)[1]
            case = re.search(rf"(?s)\n{command}\) (.*?);;", zsh)[1]
            offered = self.complete(command, "-")
            for option, rest in re.findall(r"(?m)^  (-[-\w]+)(.*)", succeed(INSTALLED, command, "--help")):
                self.assertRegex(rest, r"\S?  +\S|^ N$", f"two spaces must follow {option} and its value")
                self.assertIn(f"\\fB{option}", section)
                self.assertIn(f"'*{option}", case)
                self.assertRegex(fish, rf"is {command}'.* -[slo] {option.lstrip('-')}\b")
                self.assertIn(option, [word.split("=")[0] for word in offered])


class Libraries(unittest.TestCase):
    def pkg_config(self, *words: str) -> list[str]:
        return succeed("pkg-config", *words, PKG_CONFIG_LIBDIR=libraries() / "pkgconfig").split()

    def test_pkg_config_links_each_library_either_way(self) -> None:
        self.assertEqual(
            ["seawall", *self.pkg_config("--modversion", "seawall")], succeed(SEAWALL, "--version").split()
        )
        succeed(SEAWALL, "compile", SAXPY, "-t", "gfx1030", "-o", "expected.o")
        for example, library, said in ("compile", "seawall", "saxpy: "), ("run", "seawall-run", "3 6 9 12\n"):
            for way in [], ["--static"]:
                flags = self.pkg_config("--cflags", "--libs", *way, library)
                succeed(
                    "cc",
                    "-Wall",
                    "-Wextra",
                    "-Werror",
                    ROOT / f"examples/embed/{example}.c",
                    *way,
                    *flags,
                    "-o",
                    example,
                )
                self.assertIn(
                    said,
                    succeed(
                        f"./{example}", SAXPY, "gfx1030", "made.o", LD_LIBRARY_PATH="" if way else libraries()
                    ),
                )
        self.assertEqual((WORK / "made.o").read_bytes(), (WORK / "expected.o").read_bytes())
        (WORK / "wrong.ll").write_text("\ndefine void @f() { nonsense }")
        self.assertRegex(
            start("./compile", "wrong.ll", "gfx900", "made.o").stderr, r"^wrong.ll:2:20: .*nonsense"
        )

    def test_an_archive_in_a_shared_library_exports_only_the_api(self) -> None:
        succeed(
            "cc", "-shared", "-Wl,--undefined=sw_compile", libraries() / "libseawall.a", "-o", "plugin.so"
        )
        exported = succeed("nm", "--dynamic", "--defined-only", "--format=just-symbols", "plugin.so").split()
        self.assertIn("sw_compile", exported)
        self.assertLessEqual(
            set(exported), set(re.findall(r"function (\w+)", (ROOT / "tests/api/promises.txt").read_text()))
        )

    def test_find_package_builds_the_example(self) -> None:
        succeed(
            "cmake",
            "-S",
            ROOT / "examples/embed",
            "-B",
            "embed",
            "-G",
            "Ninja",
            f"-DCMAKE_PREFIX_PATH={PREFIX}",
        )
        succeed("cmake", "--build", "embed")
        self.assertEqual(succeed("embed/run"), "3 6 9 12\n")
        succeed(SEAWALL, "compile", SAXPY, "-t", "gfx1100", "--robust", "-o", "robust.o")
        self.assertEqual(
            (WORK / "embed/kernels/gfx1100/saxpy.ll.o").read_bytes(), (WORK / "robust.o").read_bytes()
        )

    def test_find_package_refuses_what_it_lacks(self) -> None:
        for name, wanted, said in (
            ("newer", "99", "version"),
            ("part", "COMPONENTS core-shared moon", "no Seawall::moon"),
        ):
            source = project(name, f"find_package(Seawall {wanted} REQUIRED)")
            done = start(*configuring(source, "Ninja"))
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(said, done.stderr)

    def test_a_parent_project_gets_the_core_and_nothing_else(self) -> None:
        source = project("parent", f'enable_testing()\nadd_subdirectory("{ROOT}" seawall)', "C")
        build = source / "build"
        succeed(
            "cmake",
            "-S",
            source,
            "-B",
            build,
            "-G",
            "Ninja",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
            "-DBUILD_SHARED_LIBS=ON",
        )
        commands = [entry["command"] for entry in json.loads((build / "compile_commands.json").read_text())]
        self.assertGreater(len(commands), 100)
        self.assertEqual(
            [line for line in commands if "-Werror" in line or "seawall-core.dir" not in line], []
        )
        self.assertNotRegex(
            (build / "CMakeCache.txt").read_text(),
            r"PKG_CONFIG|Python|VULKAN|CPACK_BINARY|BUILD_TYPE:STRING=\w",
        )
        self.assertIn("Total Tests: 0", succeed("ctest", "--test-dir", build, "-N"))
        succeed("cmake", "--install", build, "--prefix", source / "prefix")
        self.assertFalse((source / "prefix").exists())


class Kernels(unittest.TestCase):
    def test_a_kernel_is_compiled_again_only_when_what_it_read_changes(self) -> None:
        for generator in "Ninja", "Unix Makefiles":
            source = project(
                f"kernels for {generator}",
                "find_package(Seawall REQUIRED)\n"
                "seawall_add_kernels(k GPUS gfx900 SOURCES k.comp saxpy.ll DEFINITIONS N=2 INCLUDE_DIRECTORIES in\n"
                "    OUTPUT_DIRECTORY made OUTPUTS objects)\n"
                'file(WRITE "${PROJECT_BINARY_DIR}/list" "${objects}")',
            )
            build, header = source / "build", source / "in/h.glsl"
            header.parent.mkdir()
            header.write_text("layout(binding = 0) buffer b { int x; };")
            (source / "k.comp").write_text(
                "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
                '#include "h.glsl"\nvoid main() { x = N; }'
            )
            shutil.copy(SAXPY, source)
            succeed(*configuring(source, generator))
            self.assertEqual(
                (build / "list").read_text(), f"{build}/made/gfx900/k.comp.o;{build}/made/gfx900/saxpy.ll.o"
            )
            for touches, compiled in (False, ["k.comp", "saxpy.ll"]), (False, []), (True, ["k.comp"]):
                if touches:
                    later = (build / "made/gfx900/k.comp.o").stat().st_mtime + 2
                    os.utime(header, (later, later))
                self.assertEqual(
                    sorted(re.findall(r"Compiling (\S+)", succeed("cmake", "--build", build))),
                    compiled,
                    generator,
                )


if __name__ == "__main__":
    unittest.main()
