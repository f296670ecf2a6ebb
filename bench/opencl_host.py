"""A plain OpenCL host program that times launches on whichever driver it is run under.

It reads a pickled list of jobs from the first file that it is given, and writes their outcomes to the second.
"""

import pickle
import sys
import time
from ctypes import CDLL, RTLD_GLOBAL, byref, c_char_p, c_size_t, c_uint64, c_void_p, create_string_buffer
from dataclasses import dataclass
from pathlib import Path

from toolchain import Argument, Buffer, Launch

ANY_DEVICE, COPY_HOST_POINTER, BLOCKING = c_uint64(0xFFFFFFFF), c_uint64(1 << 5), 1
NO_EVENTS = (0, None, None)


@dataclass
class Job:
    kernel: str
    source: str
    launch: Launch
    repeats: int = 1


@dataclass
class Outcome:
    result: bytes  # the first argument
    cpu_seconds: float  # these two are the least of the repeats
    seconds: float


class Host:
    def __init__(self) -> None:
        CDLL("libOpenCL.so.1", RTLD_GLOBAL)
        self.library = CDLL(None)  # Oclgrind preloads its own functions, which must win over the loader's.
        platform, device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, ANY_DEVICE, 1, byref(device), None)
        self.context = self.create("clCreateContext", None, 1, byref(device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, device, c_uint64(0))

    def call(self, name: str, *arguments: object) -> None:
        if status := self.library[name](*arguments):
            sys.exit(f"{name} failed with {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function = self.library[name]
        function.restype = c_void_p
        return c_void_p(function(*arguments, None) or sys.exit(f"{name} failed"))

    def set_argument(self, kernel: c_void_p, index: int, argument: Argument) -> c_void_p | None:
        """Returns the memory object, if it makes one."""
        if isinstance(argument, Buffer):
            size = c_size_t(len(argument.data))
            memory = self.create("clCreateBuffer", self.context, COPY_HOST_POINTER, size, argument.data)
            self.call("clSetKernelArg", kernel, index, c_size_t(8), byref(memory))
            return memory
        kind, text = argument.split(":")
        if kind == "local":
            self.call("clSetKernelArg", kernel, index, c_size_t(int(text)), None)
        else:
            value = Buffer.of(kind, [float(text) if kind[0] == "f" else int(text)]).data
            self.call("clSetKernelArg", kernel, index, c_size_t(len(value)), value)
        return None

    def run(self, job: Job) -> Outcome:
        source, launch = c_char_p(job.source.encode()), job.launch
        program = self.create("clCreateProgramWithSource", self.context, 1, byref(source), None)
        self.call("clBuildProgram", program, 0, None, None, None, None)
        kernel = self.create("clCreateKernel", program, job.kernel.encode())
        memories = [self.set_argument(kernel, index, one) for index, one in enumerate(launch.arguments)]
        first = launch.arguments[0]
        assert isinstance(first, Buffer)
        whole = (self.queue, memories[0], BLOCKING, c_size_t(0), c_size_t(len(first.data)))
        sizes = [(c_size_t * len(size))(*size) for size in (launch.grid, launch.workgroup)]
        times = []
        for _ in range(job.repeats):
            self.call("clEnqueueWriteBuffer", *whole, first.data, *NO_EVENTS)
            cpu, wall = time.process_time(), time.perf_counter()
            self.call(
                "clEnqueueNDRangeKernel", self.queue, kernel, len(launch.grid), None, *sizes, *NO_EVENTS
            )
            self.call("clFinish", self.queue)
            times.append((time.process_time() - cpu, time.perf_counter() - wall))
        result = create_string_buffer(len(first.data))
        self.call("clEnqueueReadBuffer", *whole, result, *NO_EVENTS)
        for memory in filter(None, memories):
            self.call("clReleaseMemObject", memory)
        return Outcome(result.raw, min(cpu for cpu, _ in times), min(wall for _, wall in times))


if __name__ == "__main__":
    import opencl_host  # A pickle names its classes by their module, which must not be __main__.

    host, jobs = opencl_host.Host(), pickle.loads(Path(sys.argv[1]).read_bytes())
    Path(sys.argv[2]).write_bytes(pickle.dumps({job.kernel: host.run(job) for job in jobs}))
