// load.cpp - loads one of Seawall's code objects with HIP, and launches it. It should print 12 24 36 48.
//
// THIS HAS NEVER BEEN RUN, for want of an AMD GPU. It compiles and links against HIP 5.2.3.
//
//     seawall compile ../saxpy.ll -t gfx1100 -o saxpy.hsaco    # the target that rocminfo names
//     c++ -D__HIP_PLATFORM_AMD__ load.cpp -lamdhip64 -o load
//     ./load saxpy.hsaco
#include <cstdio>
#include <cstdlib>

#include <hip/hip_runtime_api.h>

#define CHECK(call) check(call, #call)
static void check(hipError_t error, const char *call)
{
    if (error == hipSuccess)
        return;
    std::fprintf(stderr, "%s: %s\n", call, hipGetErrorString(error));
    std::exit(EXIT_FAILURE);
}

int main(int count, char **words)
{
    if (count != 2) {
        std::fputs("usage: load saxpy.hsaco\n", stderr);
        return EXIT_FAILURE;
    }
    // For the result of sw_compile, give its `data` to hipModuleLoadData instead.
    hipModule_t module;
    hipFunction_t saxpy;
    CHECK(hipModuleLoad(&module, words[1]));
    CHECK(hipModuleGetFunction(&saxpy, module, "saxpy"));

    int n = 4;
    float a = 2, x[] = {1, 2, 3, 4}, y[] = {10, 20, 30, 40};
    void *device_x, *device_y;
    CHECK(hipMalloc(&device_x, sizeof x));
    CHECK(hipMalloc(&device_y, sizeof y));
    CHECK(hipMemcpy(device_x, x, sizeof x, hipMemcpyHostToDevice));
    CHECK(hipMemcpy(device_y, y, sizeof y, hipMemcpyHostToDevice));

    // HIP counts the grid in workgroups: here is one, of the 64 work-items that the kernel requires.
    void *arguments[] = {&n, &a, &device_x, &device_y};
    CHECK(hipModuleLaunchKernel(saxpy, 1, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
    CHECK(hipMemcpy(y, device_y, sizeof y, hipMemcpyDeviceToHost));
    std::printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);

    CHECK(hipFree(device_x));
    CHECK(hipFree(device_y));
    CHECK(hipModuleUnload(module));
    return EXIT_SUCCESS;
}
