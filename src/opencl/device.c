/* device.c - what a device says of itself. It is an emulator, so it has no clock and no caches to report. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>

#include "driver.h"

#define COMMON_EXTENSIONS                                                     \
    "cl_khr_icd cl_khr_il_program cl_khr_byte_addressable_store cl_khr_fp16 " \
    "cl_khr_global_int32_base_atomics "                                       \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "   \
    "cl_khr_local_int32_extended_atomics"

const char *sw_cl_extensions(cl_device_id device)
{
    return device->is_intel ? COMMON_EXTENSIONS
                            : COMMON_EXTENSIONS
               " cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics";
}

size_t sw_cl_largest_workgroup(cl_device_id device)
{
    return device->is_intel ? 512 : 1024;
}

size_t sw_cl_subgroup_size(cl_device_id device)
{
    return device->is_intel ? 16 : strncmp(device->target, "gfx1", 4) == 0 ? 32 : 64;
}

static bool flushes_denormals(cl_device_id device)
{
    return strcmp(device->target, "ivb") == 0 || strcmp(device->target, "hsw") == 0;
}

enum { IEEE_FLOATS = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA };

/* clang-format off */
#define IS(name, type, value) {CL_DEVICE_##name, sizeof(type), value}
#define ONE_AT_A_TIME(type) IS(PREFERRED_VECTOR_WIDTH_##type, cl_uint, 1), IS(NATIVE_VECTOR_WIDTH_##type, cl_uint, 1)
static const struct { cl_device_info name; uint8_t size; uint64_t value; } numbers[] = {
    IS(TYPE,                        cl_ulong, CL_DEVICE_TYPE_GPU),
    IS(VENDOR_ID,                   cl_uint,  0),
    IS(MAX_WORK_ITEM_DIMENSIONS,    cl_uint,  3),
    IS(MAX_CLOCK_FREQUENCY,         cl_uint,  0),
    IS(ADDRESS_BITS,                cl_uint,  64),
    IS(MAX_MEM_ALLOC_SIZE,          cl_ulong, LARGEST_BUFFER),
    IS(GLOBAL_MEM_SIZE,             cl_ulong, UINT64_C(4) * LARGEST_BUFFER),
    IS(MAX_CONSTANT_BUFFER_SIZE,    cl_ulong, LARGEST_BUFFER),
    IS(MAX_CONSTANT_ARGS,           cl_uint,  512),
    IS(MEM_BASE_ADDR_ALIGN,         cl_uint,  UINT64_C(8) * BUFFER_ALIGNMENT),
    IS(MIN_DATA_TYPE_ALIGN_SIZE,    cl_uint,  BUFFER_ALIGNMENT),
    IS(HALF_FP_CONFIG,              cl_ulong, CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST),
    IS(GLOBAL_MEM_CACHE_TYPE,       cl_uint,  CL_NONE),
    IS(GLOBAL_MEM_CACHELINE_SIZE,   cl_uint,  64),
    IS(GLOBAL_MEM_CACHE_SIZE,       cl_ulong, 0),
    IS(LOCAL_MEM_TYPE,              cl_uint,  CL_LOCAL),
    IS(LOCAL_MEM_SIZE,              cl_ulong, LOCAL_BYTES),
    IS(ERROR_CORRECTION_SUPPORT,    cl_uint,  CL_FALSE),
    IS(HOST_UNIFIED_MEMORY,         cl_uint,  CL_TRUE),
    IS(PROFILING_TIMER_RESOLUTION,  size_t,   1),
    IS(ENDIAN_LITTLE,               cl_uint,  CL_TRUE),
    IS(AVAILABLE,                   cl_uint,  CL_TRUE),
    IS(COMPILER_AVAILABLE,          cl_uint,  CL_TRUE),
    IS(LINKER_AVAILABLE,            cl_uint,  CL_TRUE),
    IS(EXECUTION_CAPABILITIES,      cl_ulong, CL_EXEC_KERNEL),
    IS(QUEUE_PROPERTIES,            cl_ulong, CL_QUEUE_PROFILING_ENABLE),
    IS(PRINTF_BUFFER_SIZE,          size_t,   1 << 20),
    IS(PREFERRED_INTEROP_USER_SYNC, cl_uint,  CL_TRUE),
    IS(REFERENCE_COUNT,             cl_uint,  1),
    IS(PARENT_DEVICE,               size_t,   0),
    IS(PARTITION_MAX_SUB_DEVICES,   cl_uint,  0),
    IS(PARTITION_PROPERTIES,        size_t,   0),
    IS(PARTITION_TYPE,              size_t,   0),
    IS(PARTITION_AFFINITY_DOMAIN,   cl_ulong, 0),
    IS(IMAGE_SUPPORT,               cl_uint,  CL_FALSE),
    IS(MAX_READ_IMAGE_ARGS,  cl_uint, 0), IS(MAX_WRITE_IMAGE_ARGS, cl_uint, 0), IS(MAX_SAMPLERS,          cl_uint, 0),
    IS(IMAGE2D_MAX_WIDTH,    size_t,  0), IS(IMAGE2D_MAX_HEIGHT,   size_t,  0), IS(IMAGE_MAX_BUFFER_SIZE, size_t,  0),
    IS(IMAGE3D_MAX_WIDTH,    size_t,  0), IS(IMAGE3D_MAX_HEIGHT,   size_t,  0), IS(IMAGE3D_MAX_DEPTH,     size_t,  0),
    IS(IMAGE_MAX_ARRAY_SIZE, size_t,  0),
    ONE_AT_A_TIME(CHAR), ONE_AT_A_TIME(SHORT), ONE_AT_A_TIME(INT), ONE_AT_A_TIME(LONG), ONE_AT_A_TIME(HALF),
    ONE_AT_A_TIME(FLOAT)};
/* clang-format on */

/* Programs keep binaries under this, so it names all that changes them. */
static cl_int give_driver_version(answer where, const driver_settings *settings)
{
    char text[64];
    snprintf(text, sizeof text, "%s%s", sw_version(),
             settings->sanitizes    ? " sanitize"
             : settings->robustness ? " robust"
                                    : "");
    return sw_cl_give_text(where, text);
}

static cl_uint count_threads(const driver_settings *settings)
{
    return settings->threads ? settings->threads : sw_processor_count();
}

static cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, size_t room, void *to,
                                          size_t *size)
{
    answer where = {room, to, size};
    if (!is_a(device, DEVICE))
        return CL_INVALID_DEVICE;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i].name == name)
            return numbers[i].size == sizeof(cl_uint) ? GIVE(where, cl_uint, (cl_uint)numbers[i].value)
                                                      : GIVE(where, cl_ulong, numbers[i].value);
    char text[64];
    size_t most = sw_cl_largest_workgroup(device);
    switch (name) {
    case CL_DEVICE_NAME:
        snprintf(text, sizeof text, "%s (emulated)", device->target);
        return sw_cl_give_text(where, text);
    case CL_DEVICE_VENDOR: return sw_cl_give_text(where, "Seawall");
    case CL_DEVICE_PROFILE: return sw_cl_give_text(where, "FULL_PROFILE");
    case CL_DEVICE_VERSION: return sw_cl_give_text(where, "OpenCL 1.2 Seawall");
    case CL_DEVICE_OPENCL_C_VERSION: return sw_cl_give_text(where, "OpenCL C 1.2 Seawall");
    case CL_DRIVER_VERSION: return give_driver_version(where, &device->platform->settings);
    case CL_DEVICE_EXTENSIONS: return sw_cl_give_text(where, sw_cl_extensions(device));
    case CL_DEVICE_BUILT_IN_KERNELS: return sw_cl_give_text(where, "");
    case CL_DEVICE_IL_VERSION_KHR:
        return sw_cl_give_text(where, "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4");
    case CL_DEVICE_PLATFORM: return GIVE(where, cl_platform_id, device->platform);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return GIVE(where, cl_uint, count_threads(&device->platform->settings));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return GIVE(where, size_t, most);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return GIVE(where, size_t, most, most, most);
    case CL_DEVICE_MAX_PARAMETER_SIZE: /* Intel's arrive in registers */
        return GIVE(where, size_t, device->is_intel ? 1024 : 4096);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return GIVE(where, cl_device_fp_config,
                    IEEE_FLOATS & ~(flushes_denormals(device) ? CL_FP_DENORM : 0));
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return GIVE(where, cl_uint, !device->is_intel);
    case CL_DEVICE_DOUBLE_FP_CONFIG: /* version 1.2 requires the two roundings, which only conversions can ask
                                        for */
        return GIVE(where, cl_device_fp_config,
                    device->is_intel ? 0 : IEEE_FLOATS | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL retain_or_release(cl_device_id device)
{
    return is_a(device, DEVICE) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

void sw_cl_add_devices(cl_icd_dispatch *table)
{
    table->clGetDeviceInfo = get_device_info;
    table->clRetainDevice = table->clReleaseDevice = retain_or_release;
    table->clRetainDeviceEXT = table->clReleaseDeviceEXT = retain_or_release;
}
