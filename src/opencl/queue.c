/* queue.c - queues. They keep their order, so a marker and a barrier need only take their turn. */
#include "commands.h"

static void destroy(void *self)
{
    cl_command_queue queue = self;
    sw_context_destroy(queue->launcher);
    sw_cl_drop(queue->context);
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties properties, cl_int *status_out)
{
    if (!is_a(context, CONTEXT))
        return outcome(NULL, CL_INVALID_CONTEXT, status_out);
    if (sw_cl_find_device(&context->devices, device) < 0)
        return outcome(NULL, CL_INVALID_DEVICE, status_out);
    if (properties &
        ~(cl_command_queue_properties)(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return outcome(NULL, CL_INVALID_VALUE, status_out);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return outcome(NULL, CL_INVALID_QUEUE_PROPERTIES, status_out);
    cl_command_queue queue = sw_cl_new_object(sizeof *queue, QUEUE, destroy);
    if (!queue)
        return outcome(NULL, CL_OUT_OF_HOST_MEMORY, status_out);
    queue->context = sw_cl_hold(context);
    queue->device = device;
    queue->properties = properties;
    queue->launcher = sw_context_create(NULL);
    return outcome(queue, queue->launcher ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, status_out);
}

/* This is of version 2.0, but programs that were built with newer headers call it without asking. */
static cl_command_queue CL_API_CALL create_queue_with_list(cl_context context, cl_device_id device,
                                                           const cl_queue_properties *list,
                                                           cl_int *status_out)
{
    bool has_flags = list && list[0] == CL_QUEUE_PROPERTIES;
    if (list && list[has_flags ? 2 : 0] != 0)
        return outcome(NULL, CL_INVALID_VALUE, status_out);
    return create_queue(context, device, has_flags ? list[1] : 0, status_out);
}

static cl_int CL_API_CALL get_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t room,
                                         void *to, size_t *size)
{
    answer where = {room, to, size};
    if (!is_a(queue, QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    switch (name) {
    case CL_QUEUE_CONTEXT: return GIVE(where, cl_context, queue->context);
    case CL_QUEUE_DEVICE: return GIVE(where, cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT: return GIVE(where, cl_uint, atomic_load(&queue->object.references));
    case CL_QUEUE_PROPERTIES: return GIVE(where, cl_command_queue_properties, queue->properties);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL flush(cl_command_queue queue)
{
    return is_a(queue, QUEUE) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    cl_int status =
        sw_cl_submit_nothing(&(submission){.queue = queue, .type = CL_COMMAND_MARKER, .blocks = true});
    return status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ? CL_OUT_OF_RESOURCES : status;
}

static cl_int CL_API_CALL mark(cl_command_queue queue, WAITS)
{
    return sw_cl_submit_nothing(AS(MARKER, false));
}

static cl_int CL_API_CALL bar(cl_command_queue queue, WAITS)
{
    return sw_cl_submit_nothing(AS(BARRIER, false));
}

static cl_int CL_API_CALL mark_as_of_old(cl_command_queue queue, cl_event *event)
{
    return event || !is_a(queue, QUEUE) ? mark(queue, 0, NULL, event) : CL_INVALID_VALUE;
}

static cl_int CL_API_CALL wait_as_of_old(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    cl_int status =
        (count && events) || !is_a(queue, QUEUE) ? bar(queue, count, events, NULL) : CL_INVALID_VALUE;
    return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
}

COUNTS_REFERENCES(cl_command_queue, QUEUE)

void sw_cl_add_queues(cl_icd_dispatch *table)
{
    table->clCreateCommandQueue = create_queue;
    table->clCreateCommandQueueWithProperties = create_queue_with_list;
    table->clGetCommandQueueInfo = get_queue_info;
    table->clRetainCommandQueue = retain;
    table->clReleaseCommandQueue = release;
    table->clFlush = table->clEnqueueBarrier = flush;
    table->clFinish = finish;
    table->clEnqueueMarkerWithWaitList = mark;
    table->clEnqueueBarrierWithWaitList = bar;
    table->clEnqueueMarker = mark_as_of_old;
    table->clEnqueueWaitForEvents = wait_as_of_old;
}
