/* printf.c - OpenCL's printf. */
#include "front/builtins/opencl.h"

const char *sw_opencl_printf(sw_builtin_call *call)
{
    (void)call;
    return "printf is not supported";
}
