/* details.h - what a compile made, instruction by instruction: the facts behind `seawall report`.
 *
 * Set sw_compile_options.details, and read sw_compiled.details. Asking makes compiling slower, and never
 * changes the code. All of it belongs to the context, and is valid until its next call. Later releases may
 * add fields at the ends of these structs, and values at the ends of the enums. The texts of instructions are
 * for people, and are no format. */
#ifndef SEAWALL_DETAILS_H
#define SEAWALL_DETAILS_H

#include "seawall/seawall.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where something came from. */
typedef struct sw_origin {
    /* From 1: the line of a text, or the number of an instruction in a SPIR-V binary. 0 when unknown. */
    uint32_t input_line;

    /* What the input's debug information says of that. `file` is NULL without any. */
    const char *file;
    uint32_t line, column;
    const struct sw_origin *inlined_at; /* the call that the input's own compiler inlined, or NULL */
} sw_origin;

/* A line of Seawall's IR, after the last pass. */
typedef struct sw_ir_line {
    const char *text;
    const sw_origin *origin; /* never NULL */
    bool is_label;           /* of a block */
    bool is_check;           /* part of a bounds check */
} sw_ir_line;

typedef enum sw_instruction_role {
    SW_ROLE_WORK = 0, /* what the program asked for */
    SW_ROLE_SETUP,    /* ids, arguments and scratch memory, at the start */
    SW_ROLE_CONTROL,  /* branches, and choosing the active lanes */
    SW_ROLE_COPY,     /* from one register to another */
    SW_ROLE_SPILL,
    SW_ROLE_RELOAD,
    SW_ROLE_WAIT, /* waits, no-ops and hints */
    SW_ROLE_CHECK /* part of a bounds check */
} sw_instruction_role;

typedef struct sw_instruction {
    const char *text; /* in the vendor's syntax; a branch names `L` and the offset of its target */
    uint32_t offset;  /* in bytes, from the function's start */
    sw_instruction_role role;

    /* These count from 1, and 0 is none. A copy, spill or reload has the IR of the value that it moves, and
     * only an instruction that issues two operations has a second line. */
    uint32_t ir_lines[2];
    uint32_t target; /* of a branch, among the instructions */

    /* The values that are alive here, in the unit of the statistics' registers. Those that have been spilled
     * count too. */
    uint32_t vector_pressure, scalar_pressure;
} sw_instruction;

/* A check that robustness added, and that no pass could remove. */
typedef struct sw_bounds_check {
    const sw_origin *origin; /* of the access; never NULL */
    const char *access;      /* "load", "store", "atomic" or "copy" */
    const char *memory;      /* "private", "workgroup", "global", "constant" or "generic" */
    uint32_t ir_line;        /* its condition's, from 1; 0 if a pass has put another in its place */
} sw_bounds_check;

/* How many waves one resource alone would allow on a SIMD unit. */
typedef struct sw_occupancy_limit {
    /* "hardware", "workgroup_size", "workgroup_bytes", "vector_registers" or "scalar_registers" */
    const char *resource;
    uint32_t waves;
    uint32_t used;
    uint32_t for_more; /* using no more than this would allow another wave; 0 if nothing would */
} sw_occupancy_limit;

typedef struct sw_function_details {
    const char *name;
    const sw_kernel_statistics *statistics; /* NULL unless it is a kernel */
    uint64_t address;                       /* of its code, as a disassembly of the object shows it */
    const sw_ir_line *const *ir_lines;
    size_t ir_line_count;
    const sw_instruction *const *instructions;
    size_t instruction_count;
    const sw_bounds_check *const *bounds_checks;
    size_t bounds_check_count;
    uint32_t vector_budget, scalar_budget; /* the pressure above which values are spilled */

    /* Of a kernel. The first with the fewest waves is the one that sets its occupancy. */
    const sw_occupancy_limit *const *occupancy_limits;
    size_t occupancy_limit_count;
} sw_function_details;

typedef struct sw_details {
    const sw_function_details *const *functions; /* all that have code, kernels in their statistics' order */
    size_t function_count;
    const sw_source *const *sources; /* those whose text the input holds, under their origins' names */
    size_t source_count;
} sw_details;

#ifdef __cplusplus
}
#endif
#endif
