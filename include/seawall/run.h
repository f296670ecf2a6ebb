/* run.h - running kernels with no GPU. It is in the library seawall-run.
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
SW_API const char *sw_run_target_name(size_t index);

/* Takes a code object, or anything that sw_compile takes. `options` or its target may be NULL: a code object
 * then runs on the target it was made for, and a source on the first target. If `compiled` is not NULL it
 * receives what sw_compile gave, or NULL when nothing was compiled. The source may be freed afterwards.
 *
 * With `sanitize` a source is interpreted, whatever the target. A launch that finds anything ends with
 * SW_KERNEL_FAULT, and a diagnostic for each finding. */
SW_API sw_status sw_program_load(sw_context *context, const sw_source *source,
                                 const sw_compile_options *options, sw_program **program,
                                 const sw_compiled **compiled);

/* Frees it, once no launch is using it. `program` may be NULL. */
SW_API void sw_program_destroy(sw_program *program);

/* What it runs on: one of sw_run_target_name's, or for a device "vulkan". */
SW_API const char *sw_program_target(const sw_program *program);

/* A real driver, whose own compiler takes the place of Seawall's. It serves one thread at a time. */
typedef struct sw_device sw_device;

/* For sw_device_open. */
typedef struct sw_device_options {
    size_t size;
    const char *name; /* "vulkan" or NULL for the best; "vulkan:TEXT" for one with that in its name */
    bool robust;      /* accesses outside a buffer are harmless, as Vulkan's robustBufferAccess defines it */
} sw_device_options;

/* SW_UNSUPPORTED if there is no such device. It does not depend on the context that opened it. */
SW_API sw_status sw_device_open(sw_context *context, const sw_device_options *options, sw_device **device);

/* Destroy its programs first. `device` may be NULL. */
SW_API void sw_device_close(sw_device *device);

/* What its driver calls it. */
SW_API const char *sw_device_name(const sw_device *device);

/* Like sw_program_load, for a Vulkan compute shader. Of the options, only those that describe the shader
 * count. A capability or extension that the device lacks gives SW_UNSUPPORTED. */
SW_API sw_status sw_device_load(sw_context *context, sw_device *device, const sw_source *source,
                                const sw_compile_options *options, sw_program **program);

/* Like either of those, as `device` is NULL or not, for a Vulkan shader that is first given the checks of
 * instrument.h. Launches supply the buffers that those need. One that skips a bad access runs to its end, and
 * then gives SW_KERNEL_FAULT and a diagnostic for each instruction. */
SW_API sw_status sw_program_load_instrumented(sw_context *context, sw_device *device, const sw_source *source,
                                              const sw_compile_options *options, sw_program **program,
                                              const sw_compiled **compiled);

/* What an sw_argument's `data` and `size` mean. */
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

/* One parameter of a kernel. It belongs to the program. */
typedef struct sw_parameter_info {
    const char *name, *type_name;   /* NULL when unknown */
    sw_argument_kind kind;          /* what it takes; a pointer also takes SW_ARGUMENT_NULL */
    uint32_t size;                  /* of a value */
    sw_resource resource;           /* what it is to a shader */
    uint32_t set, binding, element; /* of a shader's buffer; the last is its index in an array of them */
    const char *qualifiers;         /* OpenCL's, such as "restrict const"; NULL but on the interpreter */
    bool is_in_constant_memory;     /* it is a __constant pointer; false but on the interpreter */
} sw_parameter_info;

/* One kernel. It belongs to the program. */
typedef struct sw_kernel_info {
    const char *name;                           /* as sw_launch_options takes it */
    const sw_parameter_info *const *parameters; /* in the order of a launch's arguments */
    size_t parameter_count;
    uint32_t required_workgroup_size[3]; /* zeros when any will do */
    uint32_t max_workgroup_size;         /* in work-items */
    uint32_t workgroup_bytes;            /* not counting what the launch adds */
    uint32_t private_bytes;              /* for each work-item; 0 on the interpreter */
} sw_kernel_info;

/* The program's kernels. NULL past the last one. */
SW_API const sw_kernel_info *sw_program_kernel(const sw_program *program, size_t index);

/* Buffers may overlap or be the same, and then the kernel sees them so. Fixed. */
typedef struct sw_argument {
    sw_argument_kind kind; /* it must suit the parameter */
    void *data;            /* in little-endian order */
    size_t size;           /* in bytes */
} sw_argument;

#define SW_DEFAULT_MAX_INSTRUCTIONS UINT64_C(200000000)

/* One work-item's share of an instruction that reaches private memory, the compiler's own spills included. */
typedef struct sw_private_access {
    uint32_t work_item;     /* its index in the workgroup */
    uint32_t address, size; /* in bytes of its private memory */
    bool writes;            /* rather than reads */
    bool is_streaming;      /* the source marked it `nontemporal` */
} sw_private_access;

/* `access` is valid until it returns. */
typedef void sw_private_observer(void *user, const sw_private_access *access);

/* How many processors this process may use, as its affinity mask has it; at least one. */
SW_API uint32_t sw_processor_count(void);

/* For sw_launch, which needs at least `dimensions` and `global_size`. */
typedef struct sw_launch_options {
    size_t size;
    const char *kernel;           /* may be NULL when the program has only one */
    const sw_argument *arguments; /* one for each parameter */
    size_t argument_count;
    uint32_t dimensions;              /* 1 to 3: how many entries of the next three arrays count */
    uint64_t global_size[3];          /* in work-items */
    uint64_t global_offset[3];        /* the first work-item's id */
    uint32_t workgroup_size[3];       /* zeros for the kernel's required size, or one that divides the grid */
    uint32_t dynamic_workgroup_bytes; /* for a workgroup array declared without a size */
    uint32_t threads;                 /* 0 for sw_processor_count */
    uint64_t max_instructions;        /* for each workgroup; 0 for the default */

    /* Called now and then, on the launching thread. Returning false stops the kernel, as a fault does. */
    bool (*progress)(void *user, uint64_t workgroups_done, uint64_t workgroups);
    void *user; /* for `progress`, `observe_private` and `print` */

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
    void *address_user; /* for `tell_addresses` */

    /* Estimate cycles, in the statistics. Only the AMD emulator can; elsewhere it is SW_UNSUPPORTED. */
    bool estimate;

    /* Count how often each instruction runs, in the statistics. Only the emulators can. */
    bool profile;
} sw_launch_options;

/* An instruction that ran. */
typedef struct sw_executed_instruction {
    uint64_t address;      /* as sw_disassemble_object shows it; on Intel, from the kernel's start */
    const char *text;      /* likewise */
    uint64_t executions;   /* each is by one wave */
    uint64_t active_lanes; /* the sum over those */
} sw_executed_instruction;

/* An instruction counts once for a whole wave. Belongs to the context, and is valid until its next call. */
typedef struct sw_run_statistics {
    const char *kernel;         /* its name */
    uint32_t workgroup_size[3]; /* as it was given, or chosen */
    uint32_t threads;           /* that ran it */
    uint64_t workgroups;        /* in the grid */
    uint64_t instructions;      /* the sum of the kinds below */

    /* Those executed, by kind. The last counts waits, no-ops and barriers. */
    uint64_t scalar, vector, scalar_memory, vector_memory, workgroup_memory, branch, wait;

    /* Zero unless the launch asked for an estimate. They come from a model (docs/timing.md), not a GPU. */
    uint64_t estimated_cycles; /* on one compute unit that is kept full */
    uint32_t occupancy;        /* the waves on each of its SIMDs */

    /* By rising address. There are none unless the launch asked for a profile, and an emulator ran it. */
    const sw_executed_instruction *const *profile;
    size_t profile_count;
} sw_run_statistics;

/* Runs a kernel. SW_INVALID_USAGE means that the grid or the arguments do not suit the kernel, and nothing
 * has run. After SW_KERNEL_FAULT the buffers hold whatever had been written. `statistics` may be NULL. */
SW_API sw_status sw_launch(sw_context *context, sw_program *program, const sw_launch_options *options,
                           const sw_run_statistics **statistics);

/* Prints the machine code in an AMD code object, linked or not, or in a zebin. The text is for people,
 * belongs to the context and ends in a zero. On failure `*text` is NULL. */
SW_API sw_status sw_disassemble_object(sw_context *context, const sw_source *object, const char **text);

#ifdef __cplusplus
}
#endif
#endif
