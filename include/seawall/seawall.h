/* seawall.h - contexts, diagnostics and compiling.
 *
 * The library never prints, exits or aborts on input and has no mutable globals. A context serves one thread
 * at a time; make one for each thread. Option structs begin with their own size, so that a program
 * built against an older header keeps working: zero the struct, then set `size` to its sizeof. */
#ifndef SEAWALL_SEAWALL_H
#define SEAWALL_SEAWALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sw_status {
    SW_OK = 0,
    SW_INVALID_INPUT,
    SW_INVALID_USAGE, /* the options or arguments are wrong, not the input */
    SW_UNSUPPORTED,   /* valid input that needs a feature Seawall lacks */
    SW_KERNEL_FAULT,
    SW_OUT_OF_MEMORY,
    SW_INTERNAL_ERROR /* one of Seawall's own checks failed: please report it */
} sw_status;

typedef struct sw_allocator {
    void *(*allocate)(void *user, size_t size); /* aligned like malloc; NULL on failure */
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} sw_allocator;

typedef struct sw_diagnostic {
    const char *file;      /* the source's name, or NULL */
    uint32_t line, column; /* from 1; 0 when unknown */
    const char *message;
} sw_diagnostic;

/* Holds memory for reuse between calls, and the results and diagnostics of the latest call. */
typedef struct sw_context sw_context;

/* `allocator` may be NULL for malloc. Returns NULL when memory runs out. */
sw_context *sw_context_create(const sw_allocator *allocator);
void sw_context_destroy(sw_context *context);

/* What the latest call had to say. NULL past the last one. Valid until the context's next call. */
const sw_diagnostic *sw_context_diagnostic(const sw_context *context, size_t index);

const char *sw_version(void);

/* The targets that sw_compile accepts. NULL past the last one. */
const char *sw_target_name(size_t index);

/* An input in memory. Its kind is told from its content; it needs no terminating zero. */
typedef struct sw_source {
    const char *name; /* for diagnostics; may be NULL */
    const void *data;
    size_t size;
} sw_source;

typedef enum sw_optimisation { SW_OPTIMISE_FULLY = 0, SW_OPTIMISE_NOTHING } sw_optimisation;

typedef enum sw_output_kind {
    SW_OUTPUT_OBJECT = 0, /* a linked code object */
    SW_OUTPUT_ASSEMBLY,   /* text that the vendor's assembler turns into the same code */
    SW_OUTPUT_IR          /* Seawall's own IR as the front end made it */
} sw_output_kind;

/* Which out-of-bounds accesses read as zero and write nothing. */
typedef enum sw_robustness {
    SW_ROBUST_NONE = 0,
    SW_ROBUST_PRIVATE,
    SW_ROBUST_ALL /* workgroup memory and Vulkan's buffers too; private and workgroup memory begin as zeros */
} sw_robustness;

/* The value of a SPIR-V specialisation constant. An id that the module lacks is ignored, as in Vulkan. */
typedef struct sw_specialisation {
    uint32_t id;
    uint64_t bits;    /* cut to the constant's width; a Boolean is true unless they are 0 */
    const char *text; /* or, if this is not NULL, a literal of the constant's type: "7", "0.5", "true" */
} sw_specialisation;

/* The length of an array of buffers that a shader declares without one. */
typedef struct sw_descriptor_array {
    uint32_t set, binding, length;
} sw_descriptor_array;

#define SW_DEFAULT_DESCRIPTOR_ARRAY_LENGTH 8

typedef struct sw_compile_options {
    size_t size;
    const char *target;
    sw_optimisation optimisation;
    sw_output_kind output;
    const char *dump_after; /* pass names with commas between, or "all": their output goes to the log */
    const char *skip;       /* optional passes to leave out, named likewise */
    bool verify;            /* check the program after every pass, and replay the register allocation */
    bool time_passes;
    uint32_t max_vector_registers; /* spill rather than use more; 0 leaves it to the compiler */
    uint32_t max_scalar_registers;
    bool sanitize; /* for sw_program_load only: launches report the mistakes that docs/sanitize.md lists */
    sw_robustness robustness;
    uint32_t stack_bytes;   /* for each work-item, where no bound is known; 0 for 8192 */
    uint32_t subgroup_size; /* 0 for what the source names, or else the target's usual one */
    bool compute_unit_mode; /* RDNA: keep a workgroup on one compute unit, rather than on a pair (WGP) */

    /* For SPIR-V. */
    const char *entry_point; /* the only one to compile; NULL for every compute shader and kernel */
    const char *environment; /* to validate against, such as "vulkan1.3"; NULL for any SPIR-V version */
    const sw_specialisation *specialisations;
    size_t specialisation_count;
    const sw_descriptor_array *descriptor_arrays;
    size_t descriptor_array_count;
    const sw_source *library; /* libclc's SPIR-V, for OpenCL's maths functions; may be NULL */
    uint32_t max_flags; /* Intel: keep booleans in general registers rather than use more; 0 for all four */

    /* More sources, of any kind but code objects. What one declares, another may define. */
    const sw_source *linked;
    size_t linked_count;
} sw_compile_options;

typedef struct sw_kernel_statistics {
    const char *name;
    uint32_t instructions, code_bytes;
    uint32_t vector_registers, scalar_registers;
    uint32_t spilled_vector_values, spilled_scalar_values;
    uint32_t private_bytes;   /* for each work-item */
    uint32_t workgroup_bytes; /* not counting what the launch adds */
    uint32_t occupancy;       /* waves that fit on one SIMD unit */
    uint32_t subgroup_size;
    uint32_t spilled_flags; /* Intel: booleans that had to leave their flag registers */
} sw_kernel_statistics;

typedef struct sw_pass_time {
    const char *name;
    uint64_t nanoseconds;
} sw_pass_time;

/* Belongs to the context, and is valid until its next call. */
typedef struct sw_compiled {
    const void *data;
    size_t size;
    const char *log; /* the dumps that were asked for, or "" */
    const sw_kernel_statistics *const *kernels;
    size_t kernel_count;
    const sw_pass_time *passes; /* with time_passes */
    size_t pass_count;
} sw_compiled;

/* On failure `*result` holds only the log, or is NULL. */
sw_status sw_compile(sw_context *context, const sw_source *source, const sw_compile_options *options,
                     const sw_compiled **result);

#ifdef __cplusplus
}
#endif
#endif
