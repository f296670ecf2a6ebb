/* details.h - what a compile made, instruction by instruction: the facts behind `seawall report`.
 *
 * Set sw_compile_options.details, and read sw_compiled.details. Asking makes compiling slower, and never
 * changes the code. All of it belongs to the context, and is valid until its next call. The texts of
 * instructions are for people, and their wording may change. */
#ifndef SEAWALL_DETAILS_H
#define SEAWALL_DETAILS_H

#include "seawall/seawall.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where something came from. With linked sources only `input_line` is known, and may be that of any. */
typedef struct sw_origin {
    uint32_t input_line;   /* from 1, or 0 when unknown; in a SPIR-V binary, the number of an instruction */
    const char *file;      /* what the input's debug information says of that line; NULL without any */
    uint32_t line, column; /* in that file, from 1; the column may be 0 */
    const struct sw_origin *inlined_at; /* the call that the input's own compiler inlined, or NULL */
} sw_origin;

/* A line of Seawall's IR, after the last pass. */
typedef struct sw_ir_line {
    const char *text;        /* as docs/ir.md describes it */
    const sw_origin *origin; /* never NULL */
    bool is_label;           /* it begins a block */
    bool is_check;           /* it is part of a bounds check */
} sw_ir_line;

/* What a machine instruction is there for. */
typedef enum sw_instruction_role {
    SW_ROLE_WORK = 0, /* what the program asked for */
    SW_ROLE_SETUP,    /* ids, arguments and scratch memory, at the start */
    SW_ROLE_CONTROL,  /* branches, and choosing the active lanes */
    SW_ROLE_COPY,     /* moving a value between registers */
    SW_ROLE_SPILL,    /* taking a value out of its register */
    SW_ROLE_RELOAD,   /* bringing it back */
    SW_ROLE_WAIT,     /* waits, no-ops and hints */
    SW_ROLE_CHECK     /* part of a bounds check */
} sw_instruction_role;

/* A machine instruction. */
typedef struct sw_instruction {
    const char *text;         /* in the vendor's syntax; a branch names `L` and the offset of its target */
    uint32_t offset;          /* in bytes, from the function's start */
    sw_instruction_role role; /* what it is for */

    /* Among the function's IR lines, from 1; 0 is none. A copy, spill or reload has the line of the value
     * that it moves. Only an instruction that issues two operations has a second. */
    uint32_t ir_lines[2];
    uint32_t target; /* of a branch: among the function's instructions, from 1; otherwise 0 */

    /* The values that are alive here, counted as the statistics count registers. Spilled ones are included.
     */
    uint32_t vector_pressure, scalar_pressure;
} sw_instruction;

/* A check that robustness added, and that no pass could remove. */
typedef struct sw_bounds_check {
    const sw_origin *origin; /* of the access; never NULL */
    const char *access;      /* "load", "store", "atomic" or "copy" */
    const char *memory;      /* "private", "workgroup", "global", "constant" or "generic" */
    uint32_t ir_line;        /* its condition's, from 1; 0 if a pass has put something else in its place */
} sw_bounds_check;

/* What one resource alone would allow. */
typedef struct sw_occupancy_limit {
    /* "hardware", "workgroup_size", "workgroup_bytes", "vector_registers" or "scalar_registers" */
    const char *resource;
    uint32_t waves;    /* on one SIMD unit */
    uint32_t used;     /* how much of it the kernel takes */
    uint32_t for_more; /* taking no more than this would allow another wave; 0 if nothing would */
} sw_occupancy_limit;

/* A kernel, or a function that was not inlined. */
typedef struct sw_function_details {
    const char *name;                       /* its symbol */
    const sw_kernel_statistics *statistics; /* NULL unless it is a kernel */
    uint64_t address;                       /* of its code in an AMD object; otherwise 0 */
    const sw_ir_line *const *ir_lines;      /* in the order of the code */
    size_t ir_line_count;
    const sw_instruction *const *instructions; /* by rising offset */
    size_t instruction_count;
    const sw_bounds_check *const *bounds_checks; /* none without robustness */
    size_t bounds_check_count;
    uint32_t vector_budget, scalar_budget; /* the pressure above which values must be spilled */

    /* Of a kernel: one for each resource that the target's model has. */
    const sw_occupancy_limit *const *occupancy_limits;
    size_t occupancy_limit_count;
    const sw_occupancy_limit *limited_by; /* the first of those with the fewest waves; NULL without any */
} sw_function_details;

/* Those of one compile. */
typedef struct sw_details {
    const sw_function_details *const
        *functions; /* all that have code; kernels are in the statistics' order */
    size_t function_count;
    const sw_source *const *sources; /* the files whose text the input holds, named as in the origins */
    size_t source_count;
} sw_details;

#ifdef __cplusplus
}
#endif
#endif
