/* objects.c - reference counts, answers to queries, and lists of devices. */
#include "driver.h"

void *sw_cl_new_object(size_t size, object_kind kind, void (*destroy)(void *))
{
    object *made = calloc(1, size);
    if (made)
        *made = (object){sw_cl_dispatch(), kind, 1, 1, 1, destroy};
    return made;
}

void *sw_cl_hold(void *self)
{
    if (self)
        atomic_fetch_add(&((object *)self)->holders, 1);
    return self;
}

bool sw_cl_hold_if_alive(void *self)
{
    atomic_uint *holders = &((object *)self)->holders;
    unsigned count = atomic_load(holders);
    while (count > 0 && !atomic_compare_exchange_weak(holders, &count, count + 1))
        ;
    return count > 0;
}

void sw_cl_watch(void *self)
{
    if (self)
        atomic_fetch_add(&((object *)self)->watchers, 1);
}

void sw_cl_stop_watching(void *self)
{
    if (self && atomic_fetch_sub(&((object *)self)->watchers, 1) == 1)
        free(self);
}

/* The latest to go keep their memory, so that a stale handle gives an error rather than a crash in the
 * loader. PyOpenCL, for one, releases the program of a failed link twice. */
void sw_cl_drop(void *self)
{
    static _Atomic(void *) gone[256];
    static atomic_uint gone_count;
    object *held = self;
    if (!held || atomic_fetch_sub(&held->holders, 1) > 1)
        return;
    held->destroy(held);
    held->kind = 0;
    sw_cl_stop_watching(atomic_exchange(&gone[atomic_fetch_add(&gone_count, 1) % COUNT_OF(gone)], self));
}

static cl_int invalid(object_kind kind)
{
    switch (kind) {
    case CONTEXT: return CL_INVALID_CONTEXT;
    case QUEUE: return CL_INVALID_COMMAND_QUEUE;
    case BUFFER: return CL_INVALID_MEM_OBJECT;
    case PROGRAM: return CL_INVALID_PROGRAM;
    case KERNEL: return CL_INVALID_KERNEL;
    default: return CL_INVALID_EVENT;
    }
}

cl_int sw_cl_retain(void *self, object_kind kind)
{
    if (!is_a(self, kind))
        return invalid(kind);
    atomic_fetch_add(&((object *)sw_cl_hold(self))->references, 1);
    return CL_SUCCESS;
}

/* One release too many must not free what a command or another object still uses. */
cl_int sw_cl_release(void *self, object_kind kind)
{
    if (!is_a(self, kind))
        return invalid(kind);
    atomic_uint *references = &((object *)self)->references;
    unsigned count = atomic_load(references);
    while (count > 0 && !atomic_compare_exchange_weak(references, &count, count - 1))
        ;
    if (count == 0)
        return invalid(kind);
    sw_cl_drop(self);
    return CL_SUCCESS;
}

cl_int sw_cl_give(answer where, const void *data, size_t size)
{
    if (where.to && where.room < size)
        return CL_INVALID_VALUE;
    if (where.to && size > 0)
        memcpy(where.to, data, size);
    if (where.size)
        *where.size = size;
    return CL_SUCCESS;
}

cl_int sw_cl_give_text(answer where, const char *text)
{
    return text ? sw_cl_give(where, text, strlen(text) + 1) : sw_cl_give(where, "", 1);
}

bool sw_cl_copy_blob(blob *to, const void *data, size_t size)
{
    *to = (blob){calloc(size + 1, 1), size};
    if (to->data && size > 0)
        memcpy(to->data, data, size);
    return to->data != NULL;
}

int sw_cl_find_device(const device_list *list, cl_device_id device)
{
    for (cl_uint i = 0; i < list->count; i++)
        if (list->items[i] == device)
            return (int)i;
    return -1;
}

cl_int sw_cl_choose_devices(const device_list *from, cl_uint count, const cl_device_id *devices,
                            device_list *chosen)
{
    if ((count == 0) != (devices == NULL))
        return CL_INVALID_VALUE;
    *chosen = devices ? (device_list){0} : *from;
    for (cl_uint i = 0; i < count; i++) {
        if (sw_cl_find_device(from, devices[i]) < 0)
            return CL_INVALID_DEVICE;
        if (sw_cl_find_device(chosen, devices[i]) < 0)
            chosen->items[chosen->count++] = devices[i];
    }
    return CL_SUCCESS;
}
