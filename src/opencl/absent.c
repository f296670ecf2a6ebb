/* absent.c - the calls for what the devices lack. A loader would jump through a null entry. */
#include "commands.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

/* clang-format off */
#define QUERY size_t room, void *to, size_t *size
#define IMAGE cl_context context, cl_mem_flags flags, const cl_image_format *format
#define ON_IMAGE cl_command_queue queue, cl_mem image
#define BOX const size_t *origin, const size_t *region
#define SHARED cl_command_queue queue, cl_uint count, const cl_mem *objects, WAITS
#define TEXTURE cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint texture

/* Those that give a status. */
#define FAILING(X)                                                                                                 \
    X(clCreateSubDevices, CL_INVALID_VALUE, cl_device_id device, const cl_device_partition_property *how, cl_uint room, cl_device_id *parts, cl_uint *count) \
    X(clSetCommandQueueProperty, CL_INVALID_OPERATION, cl_command_queue queue, cl_command_queue_properties which, cl_bool on, cl_command_queue_properties *old) \
    X(clEnqueueNativeKernel, CL_INVALID_OPERATION, cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *arguments, size_t size, cl_uint count, const cl_mem *buffers, const void **places, WAITS) \
    X(clGetImageInfo, CL_INVALID_MEM_OBJECT, cl_mem image, cl_image_info name, QUERY)                              \
    X(clGetSamplerInfo, CL_INVALID_SAMPLER, cl_sampler sampler, cl_sampler_info name, QUERY)                       \
    X(clRetainSampler, CL_INVALID_SAMPLER, cl_sampler sampler)                                                     \
    X(clReleaseSampler, CL_INVALID_SAMPLER, cl_sampler sampler)                                                    \
    X(clEnqueueReadImage, CL_INVALID_MEM_OBJECT, ON_IMAGE, cl_bool blocks, BOX, size_t row, size_t slice, void *host, WAITS) \
    X(clEnqueueWriteImage, CL_INVALID_MEM_OBJECT, ON_IMAGE, cl_bool blocks, BOX, size_t row, size_t slice, const void *host, WAITS) \
    X(clEnqueueCopyImage, CL_INVALID_MEM_OBJECT, ON_IMAGE, cl_mem to, const size_t *from_origin, BOX, WAITS)       \
    X(clEnqueueCopyImageToBuffer, CL_INVALID_MEM_OBJECT, ON_IMAGE, cl_mem to, BOX, size_t offset, WAITS)           \
    X(clEnqueueCopyBufferToImage, CL_INVALID_MEM_OBJECT, ON_IMAGE, cl_mem to, size_t offset, BOX, WAITS)           \
    X(clEnqueueFillImage, CL_INVALID_MEM_OBJECT, ON_IMAGE, const void *colour, BOX, WAITS)                         \
    X(clGetGLObjectInfo, CL_INVALID_GL_OBJECT, cl_mem buffer, cl_gl_object_type *type, cl_GLuint *name)            \
    X(clGetGLTextureInfo, CL_INVALID_GL_OBJECT, cl_mem buffer, cl_gl_texture_info name, QUERY)                     \
    X(clGetGLContextInfoKHR, CL_INVALID_OPERATION, const cl_context_properties *properties, cl_gl_context_info name, QUERY) \
    X(clEnqueueAcquireGLObjects, CL_INVALID_CONTEXT, SHARED)                                                       \
    X(clEnqueueReleaseGLObjects, CL_INVALID_CONTEXT, SHARED)                                                       \
    X(clEnqueueAcquireEGLObjectsKHR, CL_INVALID_OPERATION, SHARED)                                                 \
    X(clEnqueueReleaseEGLObjectsKHR, CL_INVALID_OPERATION, SHARED)                                                 \
    X(clCreateSubDevicesEXT, CL_INVALID_VALUE, cl_device_id device, const cl_device_partition_property_ext *how, cl_uint room, cl_device_id *parts, cl_uint *count) \
    X(clEnqueueSVMFree, CL_INVALID_OPERATION, cl_command_queue queue, cl_uint count, void **pointers, void(CL_CALLBACK *function)(cl_command_queue, cl_uint, void **, void *), void *user, WAITS) \
    X(clEnqueueSVMMemcpy, CL_INVALID_OPERATION, cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size, WAITS) \
    X(clEnqueueSVMMemFill, CL_INVALID_OPERATION, cl_command_queue queue, void *to, const void *pattern, size_t pattern_size, size_t size, WAITS) \
    X(clEnqueueSVMMap, CL_INVALID_OPERATION, cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *pointer, size_t size, WAITS) \
    X(clEnqueueSVMUnmap, CL_INVALID_OPERATION, cl_command_queue queue, void *pointer, WAITS)                       \
    X(clEnqueueSVMMigrateMem, CL_INVALID_OPERATION, cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes, cl_mem_migration_flags flags, WAITS) \
    X(clSetKernelArgSVMPointer, CL_INVALID_OPERATION, cl_kernel kernel, cl_uint index, const void *pointer)        \
    X(clSetKernelExecInfo, CL_INVALID_OPERATION, cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value) \
    X(clGetKernelSubGroupInfo, CL_INVALID_OPERATION, cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name, size_t given_size, const void *given, QUERY) \
    X(clGetPipeInfo, CL_INVALID_MEM_OBJECT, cl_mem pipe, cl_pipe_info name, QUERY)                                 \
    X(clGetHostTimer, CL_INVALID_OPERATION, cl_device_id device, cl_ulong *host)                                   \
    X(clGetDeviceAndHostTimer, CL_INVALID_OPERATION, cl_device_id device, cl_ulong *own, cl_ulong *host)           \
    X(clSetDefaultDeviceCommandQueue, CL_INVALID_OPERATION, cl_context context, cl_device_id device, cl_command_queue queue) \
    X(clSetProgramReleaseCallback, CL_INVALID_OPERATION, cl_program program, void(CL_CALLBACK *notify)(cl_program, void *), void *user) \
    X(clSetProgramSpecializationConstant, CL_INVALID_OPERATION, cl_program program, cl_uint id, size_t size, const void *value) \
    X(clSetContextDestructorCallback, CL_INVALID_OPERATION, cl_context context, void(CL_CALLBACK *notify)(cl_context, void *), void *user)

/* Those that would make something. */
#define BARREN(X)                                                                                                  \
    X(clCreateProgramWithBuiltInKernels, CL_INVALID_VALUE, cl_program, cl_context context, cl_uint count, const cl_device_id *devices, const char *names) \
    X(clCreateImage, CL_INVALID_OPERATION, cl_mem, IMAGE, const cl_image_desc *shape, void *host)                  \
    X(clCreateImage2D, CL_INVALID_OPERATION, cl_mem, IMAGE, size_t width, size_t height, size_t row, void *host)   \
    X(clCreateImage3D, CL_INVALID_OPERATION, cl_mem, IMAGE, size_t width, size_t height, size_t depth, size_t row, size_t slice, void *host) \
    X(clCreateSampler, CL_INVALID_OPERATION, cl_sampler, cl_context context, cl_bool normalised, cl_addressing_mode edges, cl_filter_mode filter) \
    X(clEnqueueMapImage, CL_INVALID_MEM_OBJECT, void *, ON_IMAGE, cl_bool blocks, cl_map_flags flags, BOX, size_t *row, size_t *slice, WAITS) \
    X(clCreateFromGLBuffer, CL_INVALID_CONTEXT, cl_mem, cl_context context, cl_mem_flags flags, cl_GLuint name)    \
    X(clCreateFromGLRenderbuffer, CL_INVALID_CONTEXT, cl_mem, cl_context context, cl_mem_flags flags, cl_GLuint name) \
    X(clCreateFromGLTexture, CL_INVALID_CONTEXT, cl_mem, TEXTURE)                                                  \
    X(clCreateFromGLTexture2D, CL_INVALID_CONTEXT, cl_mem, TEXTURE)                                                \
    X(clCreateFromGLTexture3D, CL_INVALID_CONTEXT, cl_mem, TEXTURE)                                                \
    X(clCreateEventFromGLsyncKHR, CL_INVALID_CONTEXT, cl_event, cl_context context, cl_GLsync sync)                \
    X(clCreateFromEGLImageKHR, CL_INVALID_OPERATION, cl_mem, cl_context context, CLeglDisplayKHR display, CLeglImageKHR image, cl_mem_flags flags, const cl_egl_image_properties_khr *list) \
    X(clCreateEventFromEGLSyncKHR, CL_INVALID_OPERATION, cl_event, cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display) \
    X(clCreateImageWithProperties, CL_INVALID_OPERATION, cl_mem, cl_context context, const cl_mem_properties *list, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *shape, void *host) \
    X(clCreateSamplerWithProperties, CL_INVALID_OPERATION, cl_sampler, cl_context context, const cl_sampler_properties *list) \
    X(clCreatePipe, CL_INVALID_OPERATION, cl_mem, cl_context context, cl_mem_flags flags, cl_uint size, cl_uint count, const cl_pipe_properties *list) \
    X(clCloneKernel, CL_INVALID_OPERATION, cl_kernel, cl_kernel kernel)                                            \
    X(clCreateBufferWithProperties, CL_INVALID_OPERATION, cl_mem, cl_context context, const cl_mem_properties *list, cl_mem_flags flags, size_t size, void *host)

#define AS_FAILING(name, status, ...) static cl_int CL_API_CALL no_##name(__VA_ARGS__) { return status; }
#define AS_BARREN(name, status, type, ...) \
    static type CL_API_CALL no_##name(__VA_ARGS__, cl_int *status_out) { return outcome(NULL, status, status_out); }
#define AS_ENTRY(name, ...) table->name = no_##name;

FAILING(AS_FAILING)
BARREN(AS_BARREN)
/* clang-format on */

static cl_int CL_API_CALL list_no_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                          cl_uint room, cl_image_format *formats, cl_uint *count)
{
    if (count)
        *count = 0;
    return !is_a(context, CONTEXT) ? CL_INVALID_CONTEXT
           : formats && room == 0  ? CL_INVALID_VALUE
                                   : CL_SUCCESS;
}

static void *CL_API_CALL allocate_nothing(cl_context context, cl_svm_mem_flags flags, size_t size,
                                          unsigned alignment)
{
    return NULL;
}

static void CL_API_CALL free_nothing(cl_context context, void *memory)
{
}
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */

void sw_cl_add_absent(cl_icd_dispatch *table)
{
    FAILING(AS_ENTRY)
    BARREN(AS_ENTRY)
    table->clGetSupportedImageFormats = list_no_formats;
    table->clGetKernelSubGroupInfoKHR = no_clGetKernelSubGroupInfo;
    table->clSVMAlloc = allocate_nothing;
    table->clSVMFree = free_nothing;
}
