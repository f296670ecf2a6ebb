/* validate.h - checking a SPIR-V module against the specification and a target environment's rules. */
#ifndef SEAWALL_VALIDATE_H
#define SEAWALL_VALIDATE_H

#include "seawall/seawall.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The specification's universal limits. */
typedef enum sw_spirv_limit {
    SW_LIMIT_STRUCT_MEMBERS,
    SW_LIMIT_STRUCT_DEPTH,
    SW_LIMIT_LOCAL_VARIABLES,
    SW_LIMIT_GLOBAL_VARIABLES,
    SW_LIMIT_SWITCH_BRANCHES,
    SW_LIMIT_FUNCTION_ARGUMENTS,
    SW_LIMIT_CONTROL_FLOW_DEPTH,
    SW_LIMIT_ACCESS_CHAIN_INDEXES,
    SW_LIMIT_ID_BOUND
} sw_spirv_limit;

#define SW_LIMIT_COUNT (SW_LIMIT_ID_BOUND + 1) /* in this release */

/* For sw_spirv_validate, and for the other tools, which validate their input. */
typedef struct sw_validate_options {
    size_t size;
    const char *environment;    /* such as "vulkan1.3"; NULL for "spv1.6" */
    uint32_t limits_given;      /* 1 << limit for each of `limits` that replaces the specification's */
    uint32_t limits[16];        /* by sw_spirv_limit, with room for more */
    bool relax_logical_pointer; /* allow storing and returning logical pointers */
    bool relax_block_layout;    /* VK_KHR_relaxed_block_layout; implied from Vulkan 1.1 */
    bool uniform_buffer_standard_layout; /* lay uniform buffers out like storage buffers */
    bool scalar_block_layout;            /* VK_EXT_scalar_block_layout */
    bool workgroup_scalar_block_layout;  /* the same for Workgroup blocks */
    bool skip_block_layout;              /* do not check the layout of blocks */
    bool relax_struct_store;             /* allow storing a structure as another of the same layout */
    bool allow_local_size_id;            /* allow LocalSizeId before Vulkan 1.3 */
    bool allow_offset_texture_operand;   /* allow the Offset image operand outside gathers */
    bool allow_vulkan_32_bit_bitwise;    /* allow bit-field instructions at any width */
    bool before_hlsl_legalization;       /* allow what an HLSL compiler writes before --legalize-hlsl */
} sw_validate_options;

/* One error. A string that does not apply is NULL, and a number 0. */
typedef struct sw_finding {
    const char *message;                 /* what is wrong */
    const char *rule;                    /* Vulkan's id for it, such as "VUID-StandaloneSpirv-None-04633" */
    const char *instruction;             /* as assembly, with the module's names */
    const char *function;                /* the name of the one that it is in */
    uint32_t word;                       /* where the instruction starts in the binary */
    uint32_t line;                       /* where it is in the input, if that is text */
    const char *source_file;             /* this and the rest come from the module's debug information */
    const char *source_text;             /* the one line */
    uint32_t source_line, source_column; /* in that file */
} sw_finding;

/* Belongs to the context, and is valid until its next call. */
typedef struct sw_validated {
    const sw_finding *const *findings; /* in the module's order */
    size_t finding_count;
    size_t omitted_count; /* found beyond the first thousand */
} sw_validated;

/* The source is a binary or assembly text. SW_OK means valid. After SW_INVALID_INPUT, the context's
 * diagnostic is the first error and `*result` holds all of them; `*result` is NULL if the source could not
 * even be read as a module. `result` may be NULL. */
SW_API sw_status sw_spirv_validate(sw_context *context, const sw_source *source,
                                   const sw_validate_options *options, const sw_validated **result);

#ifdef __cplusplus
}
#endif
#endif
