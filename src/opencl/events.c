/* events.c - events, and running each command once its turn has come. One lock covers them all, and is never
 * held while a command or a callback runs. */
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "commands.h"

typedef void(CL_CALLBACK *event_notify)(cl_event, cl_int, void *);

typedef struct callback {
    struct callback *next;
    cl_int status; /* that it waits for */
    event_notify notify;
    void *user;
} callback;

struct _cl_event {
    object object;
    cl_context context;
    cl_command_queue queue; /* NULL for a user's */
    cl_command_type type;
    cl_int status;
    cl_ulong times[CL_QUEUED + 1]; /* by status */
    callback *callbacks;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static cl_command_queue waiting_queues;
static _Thread_local unsigned callback_depth;

static cl_ulong now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (cl_ulong)time.tv_sec * 1000000000 + (cl_ulong)time.tv_nsec;
}

static void destroy(void *self)
{
    cl_event event = self;
    for (callback *next; event->callbacks; event->callbacks = next) {
        next = event->callbacks->next;
        free(event->callbacks);
    }
    sw_cl_drop(event->queue);
    sw_cl_drop(event->context);
}

static cl_event new_event(cl_context context, cl_command_queue queue, cl_command_type type)
{
    cl_event event = sw_cl_new_object(sizeof *event, EVENT, destroy);
    if (!event)
        return NULL;
    event->context = sw_cl_hold(context);
    event->queue = sw_cl_hold(queue);
    event->type = type;
    event->status = CL_SUBMITTED;
    event->times[CL_QUEUED] = event->times[CL_SUBMITTED] = now();
    return event;
}

/* These take the lock held, and may let go of it meanwhile. */

static void call_back(cl_event event)
{
    for (callback **link = &event->callbacks; *link;) {
        callback due = **link;
        if (event->status > due.status) {
            link = &(*link)->next;
            continue;
        }
        free(*link);
        *link = due.next;
        cl_int status = event->status < 0 ? event->status : due.status;
        pthread_mutex_unlock(&lock);
        callback_depth++;
        due.notify(event, status, due.user);
        callback_depth--;
        pthread_mutex_lock(&lock);
        link = &event->callbacks;
    }
}

static void set_status(cl_event event, cl_int status)
{
    event->status = status;
    event->times[status < 0 ? CL_COMPLETE : status] = now();
    pthread_cond_broadcast(&changed);
    call_back(event);
}

/* CL_COMPLETE if all are, an error if one has failed, and otherwise positive. */
static cl_int status_of_all(const cl_event *events, cl_uint count)
{
    cl_int status = CL_COMPLETE;
    for (cl_uint i = 0; i < count; i++) {
        if (events[i]->status > 0)
            return events[i]->status;
        status = events[i]->status < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
    }
    return status;
}

static cl_command_queue *find_ready_queue(void)
{
    cl_command_queue *link = &waiting_queues;
    while (*link && ((*link)->first->event->status != CL_SUBMITTED ||
                     status_of_all((*link)->first->waits, (*link)->first->wait_count) > 0))
        link = &(*link)->next_waiting;
    return link;
}

static void take_first(cl_command_queue queue)
{
    queue->first = queue->first->next;
    cl_command_queue *link = &waiting_queues;
    while (*link != queue)
        link = &(*link)->next_waiting;
    if (!queue->first)
        *link = queue->next_waiting;
}

static void discard(command *work)
{
    if (work->finish)
        work->finish(work);
    for (cl_uint i = 0; i < work->wait_count; i++)
        sw_cl_drop(work->waits[i]);
    free(work->waits);
}

static void run_first(cl_command_queue queue)
{
    command *work = queue->first;
    cl_event event = work->event;
    cl_int status = status_of_all(work->waits, work->wait_count);
    set_status(event, CL_RUNNING);
    pthread_mutex_unlock(&lock);
    bool runs = status == CL_COMPLETE && work->run;
    if (runs)
        status = work->run(work, queue);
    discard(work);
    pthread_mutex_lock(&lock);
    queue->has_failed |= runs && status < 0;
    take_first(queue);
    free(work);
    set_status(event, status);
    pthread_mutex_unlock(&lock);
    sw_cl_drop(event);
    pthread_mutex_lock(&lock);
}

/* A callback that enqueues more leaves it to the call below it, so that chains of them do not nest. */
static void run_ready_commands(bool even_in_callback)
{
    if (callback_depth > 0 && !even_in_callback)
        return;
    for (cl_command_queue queue; (queue = *find_ready_queue());)
        run_first(queue);
}

static cl_int await(const cl_event *events, cl_uint count)
{
    for (run_ready_commands(true); status_of_all(events, count) > 0; run_ready_commands(true))
        pthread_cond_wait(&changed, &lock);
    return status_of_all(events, count);
}

/* Submitting */

static cl_int check_events(cl_context context, const cl_event *events, cl_uint count, cl_int if_invalid)
{
    for (cl_uint i = 0; i < count; i++) {
        if (!is_a(events[i], EVENT))
            return if_invalid;
        if (events[i]->context != (context ? context : events[0]->context))
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

static cl_int prepare(const submission *given, command *work)
{
    if ((given->wait_count == 0) != (given->waits == NULL))
        return CL_INVALID_EVENT_WAIT_LIST;
    cl_int status =
        check_events(given->queue->context, given->waits, given->wait_count, CL_INVALID_EVENT_WAIT_LIST);
    if (status != CL_SUCCESS)
        return status;
    work->waits = calloc(given->wait_count + 1, sizeof(cl_event));
    work->event = work->waits ? new_event(given->queue->context, given->queue, given->type) : NULL;
    if (!work->event)
        return CL_OUT_OF_HOST_MEMORY;
    for (; work->wait_count < given->wait_count; work->wait_count++)
        work->waits[work->wait_count] = sw_cl_hold(given->waits[work->wait_count]);
    return CL_SUCCESS;
}

static void append(cl_command_queue queue, command *work)
{
    if (queue->first) {
        queue->last->next = work;
    } else {
        queue->first = work;
        queue->next_waiting = waiting_queues;
        waiting_queues = queue;
    }
    queue->last = work;
}

/* A call that waits also tells of any kernel that has faulted before it, once. Programs take
 * CL_OUT_OF_RESOURCES for a reason to try again, so only clFinish, which has no other code, gives that. */
cl_int sw_cl_submit(const submission *given, command *work)
{
    if (!work)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = prepare(given, work);
    if (status != CL_SUCCESS) {
        discard(work);
        free(work);
        return status;
    }
    cl_command_queue queue = given->queue;
    cl_event event = sw_cl_hold(work->event);
    pthread_mutex_lock(&lock);
    append(queue, work);
    if (given->blocks) {
        status = await(&event, 1);
        status =
            status == CL_SUCCESS && queue->has_failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
        queue->has_failed = false;
    } else {
        run_ready_commands(false);
    }
    pthread_mutex_unlock(&lock);
    if (given->event && status == CL_SUCCESS)
        *given->event = event;
    else
        sw_cl_drop(event);
    return status;
}

cl_int sw_cl_submit_nothing(const submission *given)
{
    return is_a(given->queue, QUEUE) ? sw_cl_submit(given, calloc(1, sizeof(command)))
                                     : CL_INVALID_COMMAND_QUEUE;
}

/* The API */

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *events)
{
    cl_int status = count && events ? check_events(NULL, events, count, CL_INVALID_EVENT) : CL_INVALID_VALUE;
    if (status != CL_SUCCESS)
        return status;
    for (cl_uint i = 0; i < count; i++) /* the thread that ends one may release it at once */
        sw_cl_hold(events[i]);
    pthread_mutex_lock(&lock);
    status = await(events, count);
    for (cl_uint i = 0; i < count; i++)
        if (events[i]->status < 0 && events[i]->queue)
            events[i]->queue->has_failed = false;
    pthread_mutex_unlock(&lock);
    for (cl_uint i = 0; i < count; i++)
        sw_cl_drop(events[i]);
    return status;
}

static cl_event CL_API_CALL create_user_event(cl_context context, cl_int *status_out)
{
    if (!is_a(context, CONTEXT))
        return outcome(NULL, CL_INVALID_CONTEXT, status_out);
    cl_event event = new_event(context, NULL, CL_COMMAND_USER);
    return outcome(event, event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, status_out);
}

static cl_int CL_API_CALL set_user_event_status(cl_event event, cl_int status)
{
    if (!is_a(event, EVENT) || event->queue)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    sw_cl_hold(event); /* a callback may release it */
    pthread_mutex_lock(&lock);
    bool is_open = event->status > CL_COMPLETE;
    if (is_open)
        set_status(event, status);
    run_ready_commands(false);
    pthread_mutex_unlock(&lock);
    sw_cl_drop(event);
    return is_open ? CL_SUCCESS : CL_INVALID_OPERATION;
}

static cl_int CL_API_CALL set_event_callback(cl_event event, cl_int status, event_notify notify, void *user)
{
    if (!is_a(event, EVENT))
        return CL_INVALID_EVENT;
    if (!notify || status < CL_COMPLETE || status > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    callback *added = malloc(sizeof *added);
    if (!added)
        return CL_OUT_OF_HOST_MEMORY;
    sw_cl_hold(event);
    pthread_mutex_lock(&lock);
    *added = (callback){event->callbacks, status, notify, user};
    event->callbacks = added;
    call_back(event);
    run_ready_commands(false);
    pthread_mutex_unlock(&lock);
    sw_cl_drop(event);
    return CL_SUCCESS;
}

static cl_int status_of(cl_event event)
{
    pthread_mutex_lock(&lock);
    cl_int status = event->status;
    pthread_mutex_unlock(&lock);
    return status;
}

static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, size_t room, void *to,
                                         size_t *size)
{
    answer where = {room, to, size};
    if (!is_a(event, EVENT))
        return CL_INVALID_EVENT;
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return GIVE(where, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT: return GIVE(where, cl_context, event->context);
    case CL_EVENT_COMMAND_TYPE: return GIVE(where, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return GIVE(where, cl_int, status_of(event));
    case CL_EVENT_REFERENCE_COUNT: return GIVE(where, cl_uint, atomic_load(&event->object.references));
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void *to,
                                             size_t *size)
{
    if (!is_a(event, EVENT))
        return CL_INVALID_EVENT;
    if (!event->queue || !(event->queue->properties & CL_QUEUE_PROFILING_ENABLE) ||
        status_of(event) != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_END)
        return CL_INVALID_VALUE;
    return GIVE(((answer){room, to, size}), cl_ulong, event->times[CL_PROFILING_COMMAND_END - name]);
}

COUNTS_REFERENCES(cl_event, EVENT)

void sw_cl_add_events(cl_icd_dispatch *table)
{
    table->clWaitForEvents = wait_for_events;
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_event_status;
    table->clSetEventCallback = set_event_callback;
    table->clGetEventInfo = get_event_info;
    table->clGetEventProfilingInfo = get_profiling_info;
    table->clRetainEvent = retain;
    table->clReleaseEvent = release;
}
