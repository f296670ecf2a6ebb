/* platform.c - the one platform, its settings, and the entry points by which a loader finds it. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>

#include "driver.h"

static cl_icd_dispatch dispatch;
static struct _cl_platform_id the_platform;
static pthread_once_t once = PTHREAD_ONCE_INIT;

const cl_icd_dispatch *sw_cl_dispatch(void)
{
    return &dispatch;
}

static cl_int CL_API_CALL get_platform_ids(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if ((platforms && room == 0) || (!platforms && !count))
        return CL_INVALID_VALUE;
    if (platforms)
        platforms[0] = sw_cl_platform();
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                                            void *to, size_t *size)
{
    answer where = {room, to, size};
    char version[64];
    if (platform && !is_a(platform, PLATFORM))
        return CL_INVALID_PLATFORM;
    switch (name) {
    case CL_PLATFORM_PROFILE: return sw_cl_give_text(where, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        snprintf(version, sizeof version, "OpenCL 1.2 Seawall %s", sw_version());
        return sw_cl_give_text(where, version);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
    case CL_PLATFORM_ICD_SUFFIX_KHR: return sw_cl_give_text(where, "Seawall");
    case CL_PLATFORM_EXTENSIONS: return sw_cl_give_text(where, "cl_khr_icd cl_khr_il_program");
    default: return CL_INVALID_VALUE;
    }
}

cl_int sw_cl_devices_of_type(cl_device_type type, device_list *found)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (type != CL_DEVICE_TYPE_ALL && (type == 0 || type & ~known))
        return CL_INVALID_DEVICE_TYPE;
    cl_platform_id platform = sw_cl_platform();
    found->count = 0;
    for (cl_uint i = 0; i < platform->device_count; i++)
        if (type & CL_DEVICE_TYPE_GPU || (type & CL_DEVICE_TYPE_DEFAULT && i == 0))
            found->items[found->count++] = &platform->devices[i];
    return found->count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int CL_API_CALL get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                                         cl_device_id *devices, cl_uint *count)
{
    if (platform && !is_a(platform, PLATFORM))
        return CL_INVALID_PLATFORM;
    if ((devices && room == 0) || (!devices && !count))
        return CL_INVALID_VALUE;
    device_list found = {0};
    cl_int status = sw_cl_devices_of_type(type, &found);
    for (cl_uint i = 0; devices && i < found.count && i < room; i++)
        devices[i] = found.items[i];
    if (count)
        *count = found.count;
    return status;
}

/* ISO C has no cast from a function to `void *`, but POSIX says that the bits carry over. */
static void *address_of(void (*function)(void))
{
    void *address;
    memcpy(&address, &function, sizeof address);
    return address;
}

static void *CL_API_CALL find_extension(const char *name)
{
    sw_cl_platform();
    const struct {
        const char *name;
        void (*function)(void);
    } rows[] = {{"clIcdGetPlatformIDsKHR", (void (*)(void))get_platform_ids},
                {"clGetPlatformInfo", (void (*)(void))get_platform_info},
                {"clCreateProgramWithILKHR", (void (*)(void))dispatch.clCreateProgramWithIL}};
    for (size_t i = 0; name && i < COUNT_OF(rows); i++)
        if (strcmp(rows[i].name, name) == 0)
            return address_of(rows[i].function);
    return NULL;
}

static void *CL_API_CALL find_extension_for(cl_platform_id platform, const char *name)
{
    return is_a(platform, PLATFORM) ? find_extension(name) : NULL;
}

static cl_int CL_API_CALL unload_compiler(void)
{
    return CL_SUCCESS;
}

static cl_int CL_API_CALL unload_compiler_of(cl_platform_id platform)
{
    return is_a(platform, PLATFORM) ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] && strcmp(value, "0") != 0 ? value : NULL;
}

static driver_settings read_settings(void)
{
    const char *robust = setting("SEAWALL_ROBUST"), *threads = setting("SEAWALL_THREADS");
    const char *limit = setting("SEAWALL_MAX_INSTRUCTIONS"), *keep = setting("SEAWALL_KEEP");
    return (driver_settings){.robustness = !robust                          ? SW_ROBUST_NONE
                                           : strcmp(robust, "private") == 0 ? SW_ROBUST_PRIVATE
                                                                            : SW_ROBUST_ALL,
                             .sanitizes = setting("SEAWALL_SANITIZE"),
                             .threads = threads ? (uint32_t)strtoul(threads, NULL, 10) : 0,
                             .max_instructions = limit ? strtoull(limit, NULL, 10) : 0,
                             .keep = keep ? strdup(keep) : NULL};
}

static void add_device(const char *target)
{
    if (the_platform.device_count < MOST_DEVICES)
        the_platform.devices[the_platform.device_count++] =
            (struct _cl_device_id){.object = {.dispatch = &dispatch, .kind = DEVICE},
                                   .platform = &the_platform,
                                   .target = target,
                                   .is_intel = strncmp(target, "gfx", 3) != 0 && strcmp(target, "ref") != 0};
}

static void add_devices(const char *wanted)
{
    for (size_t i = 0; !wanted && sw_run_target_name(i); i++)
        add_device(sw_run_target_name(i));
    for (size_t length; wanted && *wanted; wanted += length + (wanted[length] == ',')) {
        length = strcspn(wanted, ",");
        const char *name;
        for (size_t i = 0; (name = sw_run_target_name(i)) &&
                           (strlen(name) != length || strncmp(name, wanted, length) != 0);)
            i++;
        if (name)
            add_device(name);
        else
            fprintf(stderr, "seawall: error: SEAWALL_TARGETS names `%.*s`, which is no target\n", (int)length,
                    wanted);
    }
}

static void start(void)
{
    static void (*const parts[])(cl_icd_dispatch *) = {
        sw_cl_add_devices, sw_cl_add_contexts,  sw_cl_add_queues,   sw_cl_add_events,
        sw_cl_add_buffers, sw_cl_add_transfers, sw_cl_add_programs, sw_cl_add_building,
        sw_cl_add_kernels, sw_cl_add_launches,  sw_cl_add_absent};
    dispatch = (cl_icd_dispatch){.clGetPlatformIDs = get_platform_ids,
                                 .clGetPlatformInfo = get_platform_info,
                                 .clGetDeviceIDs = get_device_ids,
                                 .clGetExtensionFunctionAddress = find_extension,
                                 .clGetExtensionFunctionAddressForPlatform = find_extension_for,
                                 .clUnloadCompiler = unload_compiler,
                                 .clUnloadPlatformCompiler = unload_compiler_of};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i](&dispatch);
    the_platform.object = (object){.dispatch = &dispatch, .kind = PLATFORM};
    the_platform.settings = read_settings();
    add_devices(setting("SEAWALL_TARGETS"));
}

cl_platform_id sw_cl_platform(void)
{
    pthread_once(&once, start);
    return &the_platform;
}

/* The library's only symbol. */
void *CL_API_CALL clGetExtensionFunctionAddress(const char *name)
{
    return find_extension(name);
}
