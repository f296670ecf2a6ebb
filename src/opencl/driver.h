/* driver.h - the objects of the OpenCL driver, and what its files share. It uses only the public API.
 *
 * The loader finds a call's function through the table at the start of its first object. Each file puts its
 * own functions in that table, so they need no names outside it. */
#ifndef SW_OPENCL_DRIVER_H
#define SW_OPENCL_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 300 /* for the whole table; the devices say 1.2 */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "seawall/host.h"
#include "seawall/run.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { BUFFER_ALIGNMENT = 128, LARGEST_BUFFER = 1 << 30, LOCAL_BYTES = 64 << 10, MOST_DEVICES = 64 };

typedef enum object_kind {
    PLATFORM = 0x5ea0,
    DEVICE,
    CONTEXT,
    QUEUE,
    BUFFER,
    PROGRAM,
    KERNEL,
    EVENT
} object_kind;

typedef struct object {
    const cl_icd_dispatch *dispatch;
    object_kind kind;
    atomic_uint holders;    /* the program's references and the driver's own */
    atomic_uint references; /* the program's alone, which is what it is told */
    atomic_uint watchers;   /* they keep only its memory, so that they can see that it has gone */
    void (*destroy)(void *self);
} object;

/* What `seawall exec` leaves in the environment. */
typedef struct driver_settings {
    sw_robustness robustness;
    bool sanitizes;
    uint32_t threads;
    uint64_t max_instructions;
    char *keep; /* the folder for code and statistics, or NULL */
} driver_settings;

struct _cl_device_id {
    object object;
    cl_platform_id platform;
    const char *target;
    bool is_intel;
};

struct _cl_platform_id {
    object object;
    driver_settings settings;
    struct _cl_device_id devices[MOST_DEVICES];
    cl_uint device_count;
};

typedef struct device_list {
    cl_device_id items[MOST_DEVICES];
    cl_uint count;
} device_list;

typedef void(CL_CALLBACK *context_notify)(const char *, const void *, size_t, void *);

struct _cl_context {
    object object;
    device_list devices;
    cl_context_properties properties[5];
    size_t property_count;
    context_notify notify;
    void *user;
};

struct _cl_command_queue {
    object object;
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties properties;
    sw_context *launcher;

    /* Under the lock of events.c. */
    struct command *first, *last;
    cl_command_queue next_waiting; /* among the queues that hold commands */
    bool has_failed;               /* a kernel has faulted, and no call has said so yet */
};

typedef void(CL_CALLBACK *buffer_notify)(cl_mem, void *);

struct _cl_mem {
    object object;
    cl_context context;
    cl_mem parent;
    cl_mem_flags flags;
    size_t origin, size;
    uint8_t *data;
    atomic_int map_count;
    _Atomic(struct destructor *) destructors;
};

typedef struct blob {
    uint8_t *data; /* from malloc, with a zero after it */
    size_t size;
} blob;

/* A program's state for one device. */
typedef struct build {
    cl_build_status status;
    cl_program_binary_type type;
    char *options, *log;
    bool describes_arguments; /* it, or a part of it, was compiled with -cl-kernel-arg-info */
    blob *units; /* what Seawall reads: LLVM IR or SPIR-V, several once linked; or one code object */
    size_t unit_count;
    sw_program *loaded;
    sw_program *described; /* the same on the interpreter, which knows more of the parameters */
} build;

struct _cl_program {
    object object;
    cl_context context;
    device_list devices;
    blob source;
    bool is_il;
    pthread_mutex_t lock; /* for the rest */
    atomic_uint kernel_count;
    build builds[]; /* by its devices */
};

typedef struct kernel_argument {
    bool is_set;
    cl_mem buffer; /* only watched: the specification forbids a kernel to keep it alive */
    size_t size;
    void *value; /* from malloc */
} kernel_argument;

struct _cl_kernel {
    object object;
    cl_program program;
    const sw_kernel_info *info; /* for the first device that it is built for */
    kernel_argument arguments[];
};

/* objects.c */

/* Zeroed, and with one reference. NULL when memory runs out. */
void *sw_cl_new_object(size_t size, object_kind kind, void (*destroy)(void *));
void *sw_cl_hold(void *self); /* these two: for the driver's own references. Both take NULL */
void sw_cl_drop(void *self);
void sw_cl_watch(void *self); /* so do these two */
void sw_cl_stop_watching(void *self);
bool sw_cl_hold_if_alive(void *self);
cl_int sw_cl_retain(void *self, object_kind kind);
cl_int sw_cl_release(void *self, object_kind kind);

/* Defines a file's `retain` and `release`. */
#define COUNTS_REFERENCES(type, kind)            \
    static cl_int CL_API_CALL retain(type self)  \
    {                                            \
        return sw_cl_retain(self, kind);         \
    }                                            \
    static cl_int CL_API_CALL release(type self) \
    {                                            \
        return sw_cl_release(self, kind);        \
    }

static inline bool is_a(const void *self, object_kind kind)
{
    return self && ((const object *)self)->kind == kind;
}

/* How the functions that make an object end. */
static inline void *outcome(void *made, cl_int status, cl_int *status_out)
{
    if (status_out)
        *status_out = status;
    if (status != CL_SUCCESS && made)
        sw_cl_drop(made);
    return status == CL_SUCCESS ? made : NULL;
}

/* Where the answer to a query goes. */
typedef struct answer {
    size_t room;
    void *to;
    size_t *size;
} answer;

cl_int sw_cl_give(answer where, const void *data, size_t size);
cl_int sw_cl_give_text(answer where, const char *text); /* NULL is "" */
#define GIVE(where, type, ...) sw_cl_give(where, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

bool sw_cl_copy_blob(blob *to, const void *data, size_t size);

/* The device's place in the list, or -1. */
int sw_cl_find_device(const device_list *list, cl_device_id device);

/* Checks the devices of a call against those that it may name. None means all of them. */
cl_int sw_cl_choose_devices(const device_list *from, cl_uint count, const cl_device_id *devices,
                            device_list *chosen);

/* platform.c */
const cl_icd_dispatch *sw_cl_dispatch(void);
cl_platform_id sw_cl_platform(void);
cl_int sw_cl_devices_of_type(cl_device_type type, device_list *found);

/* device.c */
const char *sw_cl_extensions(cl_device_id device);
size_t sw_cl_largest_workgroup(cl_device_id device);
size_t sw_cl_subgroup_size(cl_device_id device);

/* context.c: to standard error, and to the context's callback. */
void sw_cl_report(cl_context context, const char *text);

void sw_cl_add_devices(cl_icd_dispatch *table);
void sw_cl_add_contexts(cl_icd_dispatch *table);
void sw_cl_add_queues(cl_icd_dispatch *table);
void sw_cl_add_events(cl_icd_dispatch *table);
void sw_cl_add_buffers(cl_icd_dispatch *table);
void sw_cl_add_transfers(cl_icd_dispatch *table);
void sw_cl_add_programs(cl_icd_dispatch *table);
void sw_cl_add_building(cl_icd_dispatch *table);
void sw_cl_add_kernels(cl_icd_dispatch *table);
void sw_cl_add_launches(cl_icd_dispatch *table);
void sw_cl_add_absent(cl_icd_dispatch *table);

#endif
