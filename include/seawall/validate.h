/* validate.h - checking a SPIR-V module against the specification and a target environment's rules. */
#ifndef SEAWALL_VALIDATE_H
#define SEAWALL_VALIDATE_H

#include "seawall.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sw_spirv_limit {
    SW_LIMIT_STRUCT_MEMBERS,
    SW_LIMIT_STRUCT_DEPTH,
    SW_LIMIT_LOCAL_VARIABLES,
    SW_LIMIT_GLOBAL_VARIABLES,
    SW_LIMIT_SWITCH_BRANCHES,
    SW_LIMIT_FUNCTION_ARGUMENTS,
    SW_LIMIT_CONTROL_FLOW_DEPTH,
    SW_LIMIT_ACCESS_CHAIN_INDEXES,
    SW_LIMIT_ID_BOUND,
    SW_LIMIT_COUNT
} sw_spirv_limit;

typedef struct sw_validate_options {
    size_t size;
    const char *environment; /* such as "vulkan1.3"; NULL for "spv1.6" */
    uint32_t limits_given;   /* 1 << limit for each of `limits` that replaces the specification's */
    uint32_t limits[SW_LIMIT_COUNT];
    bool relax_logical_pointer;
    bool relax_block_layout;
    bool uniform_buffer_standard_layout;
    bool scalar_block_layout;
    bool workgroup_scalar_block_layout;
    bool skip_block_layout;
    bool relax_struct_store;
    bool allow_local_size_id;
    bool allow_offset_texture_operand;
    bool allow_vulkan_32_bit_bitwise;
    bool before_hlsl_legalization;
} sw_validate_options;

/* A string that does not apply is NULL, and a number 0. */
typedef struct sw_finding {
    const char *message;
    const char *rule;        /* Vulkan's id for it, such as "VUID-StandaloneSpirv-None-04633" */
    const char *instruction; /* as assembly, with the module's names */
    const char *function;    /* the name of the one that it is in */
    uint32_t word;           /* where the instruction starts in the binary */
    uint32_t line;           /* where it is in the input, if that is text */
    const char *source_file; /* these four come from the module's debug information */
    const char *source_text; /* the one line */
    uint32_t source_line, source_column;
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
sw_status sw_spirv_validate(sw_context *context, const sw_source *source, const sw_validate_options *options,
                            const sw_validated **result);

#ifdef __cplusplus
}
#endif
#endif
