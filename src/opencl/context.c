/* context.c - contexts. All devices share the host's memory, so one is little more than a list of them. */
#include <stdio.h>

#include "driver.h"

void sw_cl_report(cl_context context, const char *text)
{
    fputs(text, stderr);
    if (context->notify)
        context->notify(text, NULL, 0, context->user);
}

static cl_int read_properties(cl_context context, const cl_context_properties *given)
{
    size_t count = 0;
    for (; given && given[count]; count += 2) {
        bool is_known = given[count] == CL_CONTEXT_PLATFORM || given[count] == CL_CONTEXT_INTEROP_USER_SYNC;
        if (!is_known || count > 2 || (count == 2 && given[0] == given[2]))
            return CL_INVALID_PROPERTY;
        if (given[count] == CL_CONTEXT_PLATFORM &&
            given[count + 1] != (cl_context_properties)sw_cl_platform())
            return CL_INVALID_PLATFORM;
        context->properties[count] = given[count];
        context->properties[count + 1] = given[count + 1];
    }
    context->property_count = given ? count + 1 : 0;
    return CL_SUCCESS;
}

static void destroy(void *self)
{
    (void)self; /* it holds nothing */
}

static cl_context make(const cl_context_properties *properties, const device_list *devices, cl_int status,
                       context_notify notify, void *user, cl_int *status_out)
{
    cl_context context = sw_cl_new_object(sizeof *context, CONTEXT, destroy);
    if (!context)
        return outcome(NULL, CL_OUT_OF_HOST_MEMORY, status_out);
    context->devices = *devices;
    context->notify = notify;
    context->user = user;
    cl_int of_properties = read_properties(context, properties);
    return outcome(context,
                   of_properties     ? of_properties
                   : !notify && user ? CL_INVALID_VALUE
                                     : status,
                   status_out);
}

static cl_context CL_API_CALL create_context(const cl_context_properties *properties, cl_uint count,
                                             const cl_device_id *devices, context_notify notify, void *user,
                                             cl_int *status_out)
{
    device_list all, chosen = {0};
    sw_cl_devices_of_type(CL_DEVICE_TYPE_ALL, &all);
    cl_int status = devices ? sw_cl_choose_devices(&all, count, devices, &chosen) : CL_INVALID_VALUE;
    return make(properties, &chosen, status, notify, user, status_out);
}

static cl_context CL_API_CALL create_from_type(const cl_context_properties *properties, cl_device_type type,
                                               context_notify notify, void *user, cl_int *status_out)
{
    device_list chosen = {0};
    cl_int status = sw_cl_devices_of_type(type, &chosen);
    return make(properties, &chosen, status, notify, user, status_out);
}

static cl_int CL_API_CALL get_context_info(cl_context context, cl_context_info name, size_t room, void *to,
                                           size_t *size)
{
    answer where = {room, to, size};
    if (!is_a(context, CONTEXT))
        return CL_INVALID_CONTEXT;
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return GIVE(where, cl_uint, atomic_load(&context->object.references));
    case CL_CONTEXT_NUM_DEVICES: return GIVE(where, cl_uint, context->devices.count);
    case CL_CONTEXT_DEVICES:
        return sw_cl_give(where, context->devices.items, context->devices.count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return sw_cl_give(where, context->properties, context->property_count * sizeof *context->properties);
    default: return CL_INVALID_VALUE;
    }
}

COUNTS_REFERENCES(cl_context, CONTEXT)

void sw_cl_add_contexts(cl_icd_dispatch *table)
{
    table->clCreateContext = create_context;
    table->clCreateContextFromType = create_from_type;
    table->clGetContextInfo = get_context_info;
    table->clRetainContext = retain;
    table->clReleaseContext = release;
}
