/* optimise.h - making a SPIR-V module smaller, with the flags of spirv-opt. */
#ifndef SEAWALL_OPTIMISE_H
#define SEAWALL_OPTIMISE_H

#include "seawall/validate.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For sw_spirv_optimise. */
typedef struct sw_optimise_options {
    size_t size;
    const char *const *flags; /* such as "-O" or "--scalar-replacement=50"; passes run in this order */
    size_t flag_count;
    const sw_validate_options *validation; /* the environment and rules to check by; may be NULL */
} sw_optimise_options;

/* Belongs to the context, and is valid until its next call. */
typedef struct sw_optimised {
    const void *data; /* the binary, in the input's byte order */
    size_t size;      /* in bytes */
    const char *log;  /* what --print-all and --time-report say; otherwise "" */
} sw_optimised;

/* The source is a binary or assembly text. An unknown flag gives SW_INVALID_USAGE, and one of spirv-opt's
 * that Seawall lacks SW_UNSUPPORTED. On failure `*result` is NULL. */
SW_API sw_status sw_spirv_optimise(sw_context *context, const sw_source *source,
                                   const sw_optimise_options *options, const sw_optimised **result);

/* One flag. Its strings last as long as the program. Fixed. */
typedef struct sw_optimise_flag_info {
    const char *name;  /* NULL past the last one */
    const char *value; /* what follows the name, such as "[=N]", or "" */
    const char *help;  /* what it does, in a line */
} sw_optimise_flag_info;

/* The flags that sw_spirv_optimise takes. */
SW_API sw_optimise_flag_info sw_optimise_flag(size_t index);

#ifdef __cplusplus
}
#endif
#endif
