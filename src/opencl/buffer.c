/* buffer.c - buffers and sub-buffers. They are host memory, on which kernels work directly. */
#include "driver.h"

enum {
    DEVICE_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    PLACEMENT = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR
};

typedef struct destructor {
    struct destructor *next;
    buffer_notify notify;
    void *user;
} destructor;

static void destroy(void *self)
{
    cl_mem buffer = self;
    for (destructor *due = atomic_load(&buffer->destructors), *next; due; due = next) {
        next = due->next;
        due->notify(buffer, due->user);
        free(due);
    }
    if (!buffer->parent && !(buffer->flags & CL_MEM_USE_HOST_PTR))
        free(buffer->data);
    sw_cl_drop(buffer->parent);
    sw_cl_drop(buffer->context);
}

static bool has_several(cl_mem_flags flags)
{
    return (flags & (flags - 1)) != 0;
}

static bool are_valid(cl_mem_flags flags)
{
    return !(flags & ~(cl_mem_flags)(DEVICE_ACCESS | HOST_ACCESS | PLACEMENT)) &&
           !has_several(flags & DEVICE_ACCESS) && !has_several(flags & HOST_ACCESS) &&
           !(flags & CL_MEM_USE_HOST_PTR && has_several(flags & PLACEMENT));
}

static cl_mem new_buffer(cl_context context, cl_mem_flags flags, size_t size)
{
    cl_mem buffer = sw_cl_new_object(sizeof *buffer, BUFFER, destroy);
    if (buffer) {
        buffer->context = sw_cl_hold(context);
        buffer->flags = flags & DEVICE_ACCESS ? flags : flags | CL_MEM_READ_WRITE;
        buffer->size = size;
    }
    return buffer;
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                                        cl_int *status_out)
{
    cl_int status = !is_a(context, CONTEXT)              ? CL_INVALID_CONTEXT
                    : !are_valid(flags)                  ? CL_INVALID_VALUE
                    : size == 0 || size > LARGEST_BUFFER ? CL_INVALID_BUFFER_SIZE
                    : !host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) ? CL_INVALID_HOST_PTR
                                                                                       : CL_SUCCESS;
    cl_mem buffer = status == CL_SUCCESS ? new_buffer(context, flags, size) : NULL;
    if (!buffer)
        return outcome(NULL, status ? status : CL_OUT_OF_HOST_MEMORY, status_out);
    buffer->data = flags & CL_MEM_USE_HOST_PTR
                       ? host
                       : aligned_alloc(BUFFER_ALIGNMENT,
                                       (size + BUFFER_ALIGNMENT - 1) / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT);
    if (!buffer->data)
        return outcome(buffer, CL_MEM_OBJECT_ALLOCATION_FAILURE, status_out);
    if (!host) /* so that a program gives the same results every time, even a wrong one */
        memset(buffer->data, 0, size);
    else if (buffer->data != host)
        memcpy(buffer->data, host, size);
    return outcome(buffer, CL_SUCCESS, status_out);
}

/* A part may allow less than the whole, and inherits what it does not say. */
static bool narrows(cl_mem_flags whole, cl_mem_flags *part)
{
    cl_mem_flags device = *part & DEVICE_ACCESS, host = *part & HOST_ACCESS;
    bool is_right = are_valid(*part) && !(*part & PLACEMENT) &&
                    (!device || whole & (CL_MEM_READ_WRITE | device)) &&
                    (!host || host == CL_MEM_HOST_NO_ACCESS || !(whole & HOST_ACCESS & ~host));
    *part |= whole & (PLACEMENT | (device ? 0 : DEVICE_ACCESS) | (host ? 0 : HOST_ACCESS));
    return is_right;
}

static cl_mem CL_API_CALL create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                                            const void *details, cl_int *status_out)
{
    const cl_buffer_region *region = details;
    if (!is_a(whole, BUFFER) || whole->parent)
        return outcome(NULL, CL_INVALID_MEM_OBJECT, status_out);
    if (!narrows(whole->flags, &flags) || type != CL_BUFFER_CREATE_TYPE_REGION || !region ||
        region->origin > whole->size || region->size > whole->size - region->origin)
        return outcome(NULL, CL_INVALID_VALUE, status_out);
    if (region->size == 0 || region->origin % BUFFER_ALIGNMENT != 0)
        return outcome(NULL, region->size ? CL_MISALIGNED_SUB_BUFFER_OFFSET : CL_INVALID_BUFFER_SIZE,
                       status_out);
    cl_mem part = new_buffer(whole->context, flags, region->size);
    if (!part)
        return outcome(NULL, CL_OUT_OF_HOST_MEMORY, status_out);
    part->parent = sw_cl_hold(whole);
    part->origin = region->origin;
    part->data = whole->data + region->origin;
    return outcome(part, CL_SUCCESS, status_out);
}

static cl_int CL_API_CALL add_destructor(cl_mem buffer, buffer_notify notify, void *user)
{
    if (!is_a(buffer, BUFFER) || !notify)
        return is_a(buffer, BUFFER) ? CL_INVALID_VALUE : CL_INVALID_MEM_OBJECT;
    destructor *added = malloc(sizeof *added);
    if (!added)
        return CL_OUT_OF_HOST_MEMORY;
    *added = (destructor){atomic_load(&buffer->destructors), notify, user};
    while (!atomic_compare_exchange_weak(&buffer->destructors, &added->next, added))
        ;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL get_buffer_info(cl_mem buffer, cl_mem_info name, size_t room, void *to,
                                          size_t *size)
{
    answer where = {room, to, size};
    if (!is_a(buffer, BUFFER))
        return CL_INVALID_MEM_OBJECT;
    switch (name) {
    case CL_MEM_TYPE: return GIVE(where, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return GIVE(where, cl_mem_flags, buffer->flags);
    case CL_MEM_SIZE: return GIVE(where, size_t, buffer->size);
    case CL_MEM_HOST_PTR:
        return GIVE(where, void *, buffer->flags &CL_MEM_USE_HOST_PTR ? buffer->data : NULL);
    case CL_MEM_MAP_COUNT: return GIVE(where, cl_uint, (cl_uint)atomic_load(&buffer->map_count));
    case CL_MEM_REFERENCE_COUNT: return GIVE(where, cl_uint, atomic_load(&buffer->object.references));
    case CL_MEM_CONTEXT: return GIVE(where, cl_context, buffer->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return GIVE(where, cl_mem, buffer->parent);
    case CL_MEM_OFFSET: return GIVE(where, size_t, buffer->origin);
    default: return CL_INVALID_VALUE;
    }
}

COUNTS_REFERENCES(cl_mem, BUFFER)

void sw_cl_add_buffers(cl_icd_dispatch *table)
{
    table->clCreateBuffer = create_buffer;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clSetMemObjectDestructorCallback = add_destructor;
    table->clGetMemObjectInfo = get_buffer_info;
    table->clRetainMemObject = retain;
    table->clReleaseMemObject = release;
}
