/* instrument.h - making a Vulkan shader check its descriptors and buffer addresses as it runs.
 *
 * A bad access is skipped or reads zero, and adds a record to a buffer. docs/instrument.md has the layouts.
 */
#ifndef SEAWALL_INSTRUMENT_H
#define SEAWALL_INSTRUMENT_H

#include "seawall/validate.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a check can find. */
typedef enum sw_access_error {
    SW_ACCESS_INDEX_OUT_OF_RANGE,
    SW_ACCESS_UNWRITTEN_DESCRIPTOR,
    SW_ACCESS_STRAY_ADDRESS
} sw_access_error;

/* The bindings that are added, in a set of their own. Each is a storage buffer. */
enum { SW_BINDING_RECORDS, SW_BINDING_DESCRIPTORS, SW_BINDING_ADDRESSES };

/* The buffer of records starts with one word, the number of words that were due after it. Fixed. */
typedef struct sw_access_record {
    uint32_t length;        /* 10 words */
    uint32_t shader_id;     /* from the options */
    uint32_t instruction;   /* its position in the original module, from 0 */
    uint32_t stage;         /* SPIR-V's execution model */
    uint32_t invocation[3]; /* what tells it from others in its stage */
    uint32_t error;         /* sw_access_error */
    uint32_t details[2];    /* index and bound; the index; or the address, low then high */
} sw_access_record;

/* For sw_spirv_instrument. */
typedef struct sw_instrument_options {
    size_t size;
    const sw_validate_options *validation; /* for the input; may be NULL */
    uint32_t checks;                       /* 1 << error for each that is wanted; 0 for all three */
    bool has_set;                          /* otherwise `set` is the one after the module's last */
    uint32_t set;                          /* of the added bindings */
    uint32_t shader_id;                    /* any number, to tell its records from other shaders' */
} sw_instrument_options;

/* An access that is checked. A string that is not known is NULL. */
typedef struct sw_checked_access {
    uint32_t instruction;    /* as its records have it */
    const char *operation;   /* "OpLoad" */
    const char *descriptor;  /* "`lights` (set 0, binding 2)" */
    const char *source_file; /* from the module's debug information */
    uint32_t source_line;    /* likewise, or 0 */
} sw_checked_access;

/* Belongs to the context, and is valid until its next call. */
typedef struct sw_instrumented {
    const void *data;                         /* the binary */
    size_t size;                              /* in bytes */
    uint32_t set;                             /* of the added bindings */
    uint32_t bindings;                        /* 1 << binding for each that was added */
    const sw_checked_access *const *accesses; /* all that are checked */
    size_t access_count;
} sw_instrumented;

/* The source is a binary or assembly text, and is validated first. On failure `*result` is NULL. */
SW_API sw_status sw_spirv_instrument(sw_context *context, const sw_source *source,
                                     const sw_instrument_options *options, const sw_instrumented **result);

#ifdef __cplusplus
}
#endif
#endif
