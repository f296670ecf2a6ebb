/* seawall.h - contexts, diagnostics and compiling. These rules hold for every header; docs/api.md says more.
 *
 * - The library never prints, exits or aborts on input, and has no mutable globals.
 * - A context serves one thread at a time. A function that takes one and gives an sw_status is "a call": it
 *   first drops the context's earlier results and diagnostics, so none of its arguments may point into those.
 * - An options struct begins with its own size: zero it, then set `size` to its sizeof. Zero is each field's
 *   default, and NULL stands for a struct of defaults. Nothing in it need outlive the call.
 * - Later releases may add fields at the end of an options struct or of one that the library hands out by
 *   pointer, and values at the end of an enum. A struct that is marked "fixed" never changes.
 * - A pointer through which a result comes back must not be NULL, unless its function says that it may. */
#ifndef SEAWALL_SEAWALL_H
#define SEAWALL_SEAWALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The release of these headers. The major number is the soname's, and rises only if old callers would break.
 */
#define SW_VERSION_MAJOR 0
#define SW_VERSION_MINOR 1
#define SW_VERSION_PATCH 0

/* Marks the functions that the libraries export. */
#if defined(SW_BUILDING_DLL)
#define SW_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SW_API __attribute__((visibility("default")))
#else
#define SW_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The release of the library that is running, such as "0.1.0". */
SW_API const char *sw_version(void);

/* How a call ended. Every status but SW_OK comes with a diagnostic, and leaves the context usable. */
typedef enum sw_status {
    SW_OK = 0,
    SW_INVALID_INPUT,  /* the source is wrong, or an expectation failed */
    SW_INVALID_USAGE,  /* the options or arguments are wrong, not the input */
    SW_UNSUPPORTED,    /* valid input that needs a feature Seawall lacks */
    SW_KERNEL_FAULT,   /* a running kernel did something wrong, or was stopped */
    SW_OUT_OF_MEMORY,  /* the allocator gave NULL */
    SW_INTERNAL_ERROR, /* one of Seawall's own checks failed: please report it */
    SW_OVER_LIMIT      /* a kernel cannot keep to the registers that the options allow */
} sw_status;

/* Where a context's memory comes from. It must outlive the context and all that the context made. Fixed. */
typedef struct sw_allocator {
    void *(*allocate)(void *user, size_t size);             /* aligned like malloc; NULL on failure */
    void (*release)(void *user, void *memory, size_t size); /* with the size that was asked for */
    void *user;                                             /* passed to both */
} sw_allocator;

/* Holds memory for reuse between calls, and the results and diagnostics of the latest call. */
typedef struct sw_context sw_context;

/* `allocator` is copied, and may be NULL for malloc. Returns NULL when memory runs out. */
SW_API sw_context *sw_context_create(const sw_allocator *allocator);

/* Frees it with its results. `context` may be NULL. */
SW_API void sw_context_destroy(sw_context *context);

/* One error. */
typedef struct sw_diagnostic {
    const char *file;      /* the source's name, or NULL */
    uint32_t line, column; /* from 1; 0 when unknown */
    const char *message;   /* without the place or a final newline; its wording may change */
} sw_diagnostic;

/* What the latest call had to say. NULL past the last one. Valid until the context's next call. */
SW_API const sw_diagnostic *sw_context_diagnostic(const sw_context *context, size_t index);

/* The targets that sw_compile accepts. NULL past the last one. */
SW_API const char *sw_target_name(size_t index);

/* An input in memory. Its kind is told from its content. Fixed. */
typedef struct sw_source {
    const char *name; /* for diagnostics; may be NULL */
    const void *data; /* text needs no terminating zero */
    size_t size;      /* in bytes */
} sw_source;

/* The command's -O2 and -O0. */
typedef enum sw_optimisation { SW_OPTIMISE_FULLY = 0, SW_OPTIMISE_NOTHING } sw_optimisation;

/* What sw_compile makes. */
typedef enum sw_output_kind {
    SW_OUTPUT_OBJECT = 0, /* a linked code object */
    SW_OUTPUT_ASSEMBLY,   /* text that the vendor's assembler turns into the same code */
    SW_OUTPUT_IR          /* Seawall's own IR as the front end made it */
} sw_output_kind;

/* Which out-of-bounds accesses read as zero and write nothing. */
typedef enum sw_robustness {
    SW_ROBUST_NONE = 0,
    SW_ROBUST_PRIVATE, /* those to private memory */
    SW_ROBUST_ALL /* workgroup memory and Vulkan's buffers too; private and workgroup memory begin as zeros */
} sw_robustness;

/* The value of a SPIR-V specialisation constant. Fixed. */
typedef struct sw_specialisation {
    uint32_t id;      /* its SpecId; one that the module lacks is ignored, as in Vulkan */
    uint64_t bits;    /* cut to the constant's width; a Boolean is true unless they are 0 */
    const char *text; /* or, if this is not NULL, a literal of the constant's type: "7", "0.5", "true" */
} sw_specialisation;

/* The length of an array of buffers that a shader declares without one. Fixed. */
typedef struct sw_descriptor_array {
    uint32_t set, binding; /* where it is bound */
    uint32_t length;       /* in buffers */
} sw_descriptor_array;

#define SW_DEFAULT_DESCRIPTOR_ARRAY_LENGTH 8

/* For sw_compile, and for the functions of run.h that load a source. */
typedef struct sw_compile_options {
    size_t size;
    const char *target;           /* one of sw_target_name's; sw_compile has no default */
    sw_optimisation optimisation; /* fully, by default */
    sw_output_kind output;        /* a code object, by default */
    const char *dump_after;       /* pass names with commas between, or "all": their output goes to the log */
    const char *skip;             /* optional passes to leave out, named likewise */
    bool verify;                  /* check the program after every pass, and replay the register allocation */
    bool time_passes;             /* fill the result's `passes` */
    uint32_t max_vector_registers; /* spill rather than use more, or else fail; 0 leaves it to the compiler */
    uint32_t max_scalar_registers; /* likewise */
    uint32_t max_flags; /* Intel: keep booleans in general registers rather than use more; 0 for all four */
    bool sanitize;      /* for sw_program_load only: launches report the mistakes of docs/sanitize.md */
    sw_robustness robustness; /* as docs/robust.md defines it */
    uint32_t stack_bytes;     /* for each work-item, where no bound is known; 0 for 8192 */
    uint32_t subgroup_size;   /* 0 for what the source names, or else the target's usual one */
    bool compute_unit_mode;   /* RDNA: keep a workgroup on one compute unit, rather than on a pair (WGP) */

    const char *entry_point; /* the only kernel or compute shader to compile; NULL for all */
    const char *environment; /* SPIR-V: to validate against, such as "vulkan1.3"; NULL for any version */
    const sw_specialisation *specialisations; /* SPIR-V: constants that do not keep their defaults */
    size_t specialisation_count;
    const sw_descriptor_array *descriptor_arrays; /* SPIR-V: those that do not have the default length */
    size_t descriptor_array_count;

    const sw_source *library; /* libclc's SPIR-V, for OpenCL's maths functions; may be NULL */
    const sw_source *linked;  /* more sources, but no code objects: what one declares, another may define */
    size_t linked_count;

    bool details; /* fill the result's `details` */
} sw_compile_options;

/* What one compiled kernel needs. */
typedef struct sw_kernel_statistics {
    const char *name;                                      /* its symbol */
    uint32_t instructions, code_bytes;                     /* of its machine code */
    uint32_t vector_registers, scalar_registers;           /* that a wave is given */
    uint32_t spilled_vector_values, spilled_scalar_values; /* that had to leave their registers */
    uint32_t private_bytes;                                /* for each work-item */
    uint32_t workgroup_bytes;                              /* not counting what the launch adds */
    uint32_t occupancy;                                    /* waves that fit on one SIMD unit */
    uint32_t subgroup_size;                                /* lanes in a wave */
    uint32_t spilled_flags; /* Intel: booleans that had to leave their flag registers */
} sw_kernel_statistics;

/* The time that one pass took. Fixed. */
typedef struct sw_pass_time {
    const char *name;     /* as in docs/architecture.md */
    uint64_t nanoseconds; /* on the clock, over all functions */
} sw_pass_time;

/* Belongs to the context, and is valid until its next call. */
typedef struct sw_compiled {
    const void *data;                           /* what `output` asked for; text has no zero after it */
    size_t size;                                /* in bytes */
    const char *log;                            /* the dumps that were asked for, or "" */
    const sw_kernel_statistics *const *kernels; /* none with SW_OUTPUT_IR */
    size_t kernel_count;
    const sw_pass_time *passes; /* with time_passes */
    size_t pass_count;
    const struct sw_details
        *details; /* see details.h; NULL unless the options asked, and with SW_OUTPUT_IR */
} sw_compiled;

/* Compiles LLVM IR text, or SPIR-V as a binary or text. On failure `*result` holds only the log, or is NULL.
 */
SW_API sw_status sw_compile(sw_context *context, const sw_source *source, const sw_compile_options *options,
                            const sw_compiled **result);

#ifdef __cplusplus
}
#endif
#endif
