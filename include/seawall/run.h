/* run.h - running kernels with no GPU.
 *
 * Load a program once, then launch its kernels as often as you like. A launch returns when the kernel has
 * ended, and works directly on the caller's buffers. The rules of seawall.h hold here too. A program does not
 * depend on the context that loaded it, and may be launched from several contexts at once. */
#ifndef SEAWALL_RUN_H
#define SEAWALL_RUN_H

#include "seawall/seawall.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Code, and the global variables that its kernels share from one launch to the next. */
typedef struct sw_program sw_program;

/* The targets that sw_program_load accepts: those of sw_compile, and "ref", the interpreter.
 * NULL past the last one. */
const char *sw_run_target_name(size_t index);

/* Takes a code object, or anything that sw_compile takes. `options` or its target may be NULL: a code object
 * then runs on the target it was made for, and a source on the first target. If `compiled` is not NULL it
 * receives what sw_compile gave, or NULL when nothing was compiled. The source may be freed afterwards.
 *
 * With `sanitize` a source is interpreted, whatever the target. A launch that finds anything ends with
 * SW_KERNEL_FAULT, and a diagnostic for each finding. */
sw_status sw_program_load(sw_context *context, const sw_source *source, const sw_compile_options *options,
                          sw_program **program, const sw_compiled **compiled);
void sw_program_destroy(sw_program *program);

const char *sw_program_target(const sw_program *program);

/* A real driver, whose own compiler takes the place of Seawall's. It serves one thread at a time. */
typedef struct sw_device sw_device;

/* `name` is "vulkan" for the best device there is, or "vulkan:TEXT" for one with that text in its name. With
 * `robust`, accesses outside a buffer are harmless, as Vulkan's robustBufferAccess defines it. */
sw_status sw_device_open(sw_context *context, const char *name, bool robust, sw_device **device);
void sw_device_close(sw_device *device); /* after destroying its programs */

const char *sw_device_name(const sw_device *device);

/* Like sw_program_load, for a Vulkan compute shader. Of the options, only those that describe the shader
 * count. A capability or extension that the device lacks gives SW_UNSUPPORTED. */
sw_status sw_device_load(sw_context *context, sw_device *device, const sw_source *source,
                         const sw_compile_options *options, sw_program **program);

/* Like either of those, as `device` is NULL or not, for a Vulkan shader that is first given the checks of
 * instrument.h. Launches supply the buffers that those need. One that skips a bad access runs to its end, and
 * then gives SW_KERNEL_FAULT and a diagnostic for each instruction. */
sw_status sw_program_load_instrumented(sw_context *context, sw_device *device, const sw_source *source,
                                       const sw_compile_options *options, sw_program **program,
                                       const sw_compiled **compiled);

typedef enum sw_argument_kind {
    SW_ARGUMENT_VALUE,  /* `size` bytes at `data`, copied */
    SW_ARGUMENT_BUFFER, /* `size` bytes at `data`, which the kernel may read and write */
    SW_ARGUMENT_LOCAL,  /* `size` bytes of workgroup memory */
    SW_ARGUMENT_NULL    /* a null pointer */
} sw_argument_kind;

/* What a parameter of a Vulkan shader stands for. Its buffers come first, by set, binding and element, and
 * then its push constants. The launch tells the shader the buffers' sizes. */
typedef enum sw_resource {
    SW_RESOURCE_NONE = 0, /* an ordinary kernel's parameter */
    SW_RESOURCE_STORAGE_BUFFER,
    SW_RESOURCE_UNIFORM_BUFFER,
    SW_RESOURCE_PUSH_CONSTANTS
} sw_resource;

/* The descriptions belong to the program. Later releases may add fields at their ends. */
typedef struct sw_parameter_info {
    const char *name, *type_name; /* NULL when unknown */
    sw_argument_kind kind;        /* what it takes; a pointer also takes SW_ARGUMENT_NULL */
    uint32_t size;                /* of a value */
    sw_resource resource;
    uint32_t set, binding, element; /* of a shader's buffer; the last is its index in an array of them */

    /* Only the interpreter knows these two. */
    const char *qualifiers; /* OpenCL's, such as "restrict const"; NULL when unknown */
    bool is_in_constant_memory;
} sw_parameter_info;

typedef struct sw_kernel_info {
    const char *name;
    const sw_parameter_info *const *parameters;
    size_t parameter_count;
    uint32_t required_workgroup_size[3]; /* zeros when any will do */
    uint32_t max_workgroup_size;
    uint32_t workgroup_bytes; /* not counting what the launch adds */
    uint32_t private_bytes;   /* for each work-item; 0 on the interpreter */
} sw_kernel_info;

/* NULL past the last one. */
const sw_kernel_info *sw_program_kernel(const sw_program *program, size_t index);

/* Buffers may overlap or be the same, and then the kernel sees them so. */
typedef struct sw_argument {
    sw_argument_kind kind;
    void *data;
    size_t size;
} sw_argument;

#define SW_DEFAULT_MAX_INSTRUCTIONS UINT64_C(200000000)

/* One work-item's share of an instruction that reaches private memory, the compiler's own spills included. */
typedef struct sw_private_access {
    uint32_t work_item; /* its index in the workgroup */
    uint32_t address, size;
    bool writes;
    bool is_streaming; /* the source marked it `nontemporal` */
} sw_private_access;

typedef void sw_private_observer(void *user, const sw_private_access *access);

typedef struct sw_launch_options {
    size_t size;
    const char *kernel; /* may be NULL when the program has only one */
    const sw_argument *arguments;
    size_t argument_count;
    uint32_t dimensions;     /* 1 to 3: how many entries of the next three arrays count */
    uint64_t global_size[3]; /* in work-items */
    uint64_t global_offset[3];
    uint32_t workgroup_size[3];       /* zeros for the kernel's required size, or one that divides the grid */
    uint32_t dynamic_workgroup_bytes; /* for a workgroup array declared without a size */
    uint32_t threads;                 /* 0 for one on each processor */
    uint64_t max_instructions;        /* for each workgroup; 0 for the default */

    /* Called now and then, on the launching thread. Returning false stops the kernel, as a fault does. */
    bool (*progress)(void *user, uint64_t workgroups_done, uint64_t workgroups);
    void *user;

    /* An emulator calls it before each scratch or flat access to private memory, with `user`, on whichever
     * thread runs the workgroup. */
    sw_private_observer *observe_private;

    /* Gets the text of the kernel's printf calls, piece by piece, once it has ended or faulted. Such a kernel
     * runs on one thread unless `threads` says otherwise. */
    void (*print)(void *user, const char *text, size_t length);

    /* So many arguments follow the kernel's own: buffers that it reaches only through their addresses. */
    size_t addressed_buffer_count;

    /* Gets each argument's device address, or 0 if it is no buffer, and may write them into the arguments'
     * data: nothing has been copied yet. */
    void (*tell_addresses)(void *address_user, const uint64_t *addresses);
    void *address_user;

    /* Estimate cycles, in the statistics. Only the AMD emulator can; elsewhere it is SW_UNSUPPORTED. */
    bool estimate;
} sw_launch_options;

/* An instruction counts once for a whole wave. Belongs to the context, and is valid until its next call. */
typedef struct sw_run_statistics {
    const char *kernel;
    uint32_t workgroup_size[3];
    uint32_t threads;
    uint64_t workgroups;
    uint64_t instructions; /* the sum of the kinds below */
    uint64_t scalar, vector, scalar_memory, vector_memory, workgroup_memory, branch, wait;

    /* Zero unless the launch asked for an estimate. They come from a model (docs/timing.md), not a GPU. */
    uint64_t estimated_cycles; /* on one compute unit that is kept full */
    uint32_t occupancy;        /* the waves on each of its SIMDs */
} sw_run_statistics;

/* SW_INVALID_USAGE means that the grid or the arguments do not suit the kernel, and nothing has run. After
 * SW_KERNEL_FAULT the buffers hold whatever had been written. `statistics` may be NULL. */
sw_status sw_launch(sw_context *context, sw_program *program, const sw_launch_options *options,
                    const sw_run_statistics **statistics);

#ifdef __cplusplus
}
#endif
#endif
