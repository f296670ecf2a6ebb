"""Makes tinygrad compile its AMD kernels with Seawall. Import it before tinygrad opens a device.

tinygrad must be told to write LLVM IR (DEV=AMD:LLVM). SEAWALL_LIBRARY names libseawall.so, if the system
cannot find it.
"""

import copyreg
import ctypes
import importlib
import os
import sys
import types
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from typing import Any

tinygrad_device: Any = importlib.import_module("tinygrad.device")
LLVM_MODULE = "tinygrad.runtime.support.compiler_llvm"


def struct(**fields: Any) -> Any:
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


# From seawall.h. Options begin with their size, so those that come later may be left out.
Source = struct(name=c_char_p, data=c_char_p, size=c_size_t)
Compiled = struct(data=c_void_p, size=c_size_t)
Diagnostic = struct(file=c_char_p, line=c_uint32, column=c_uint32, message=c_char_p)
Options = struct(
    size=c_size_t, target=c_char_p, optimisation=c_int, output=c_int, dump_after=c_char_p, skip=c_char_p,
    verify=c_bool, time_passes=c_bool, max_vector_registers=c_uint32, max_scalar_registers=c_uint32,
    max_flags=c_uint32, sanitize=c_bool, robustness=c_int, stack_bytes=c_uint32, subgroup_size=c_uint32,
    compute_unit_mode=c_bool,
)  # fmt: skip

library = ctypes.CDLL(os.environ.get("SEAWALL_LIBRARY", "libseawall.so.0"))
library.sw_context_create.restype = POINTER(struct())
library.sw_context_diagnostic.restype = POINTER(Diagnostic)


class SeawallCompiler(tinygrad_device.Compiler):  # type: ignore[misc]
    def __init__(self, arch: str) -> None:
        super().__init__()  # with no cache: compiling is quicker than looking up
        self.arch = arch

    def compile(self, src: str) -> bytes:
        text, result = src.encode(), POINTER(Compiled)()
        options = Options(size=ctypes.sizeof(Options), target=self.arch.encode(), compute_unit_mode=True)
        if not (context := library.sw_context_create(None)):
            raise MemoryError
        try:
            arguments = (Source(b"tinygrad", text, len(text)), options, result)
            if library.sw_compile(context, *map(ctypes.byref, arguments)) == 0:
                return ctypes.string_at(result.contents.data, result.contents.size)
            problem = library.sw_context_diagnostic(context, c_size_t(0)).contents
            raise tinygrad_device.CompileError(f"line {problem.line}: {problem.message.decode()}")
        finally:
            library.sw_context_destroy(context)


class StandIn(types.ModuleType):
    """Importing the real module loads LLVM, so that waits until something else is wanted from it."""

    AMDLLVMCompiler = SeawallCompiler

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        del sys.modules[LLVM_MODULE]
        real: Any = importlib.import_module(LLVM_MODULE)
        real.AMDLLVMCompiler = SeawallCompiler
        return getattr(real, name)


def make_renderer(target: Any) -> Any:
    return Renderer(target)


# tinygrad sends its renderer to worker processes, which import this module to find make_renderer.
Renderer: Any = importlib.import_module("tinygrad.renderer.llvmir").AMDLLVMRenderer
copyreg.pickle(Renderer, lambda renderer: (make_renderer, (renderer.target,)))
stand_in: Any = sys.modules.setdefault(LLVM_MODULE, StandIn(LLVM_MODULE))
stand_in.AMDLLVMCompiler = SeawallCompiler
