/* spirv.h - assembling and disassembling SPIR-V. Contexts, sources and diagnostics are in seawall.h. */
#ifndef SEAWALL_SPIRV_H
#define SEAWALL_SPIRV_H

#include "seawall/seawall.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The target environments, such as "vulkan1.3". NULL past the last one. */
SW_API const char *sw_spirv_environment_name(size_t index);

/* Belongs to the context, and is valid until its next call. */
typedef struct sw_spirv_output {
    const void *data; /* words in the host's byte order, or text with a zero after it */
    size_t size;      /* in bytes */
} sw_spirv_output;

/* For sw_spirv_assemble. */
typedef struct sw_assemble_options {
    size_t size;
    const char *environment;   /* sets the version; NULL for that of the text's header, or the latest */
    bool preserve_numeric_ids; /* %12 becomes id 12, and names take the numbers left over */
} sw_assemble_options;

/* Text to words. The module is not validated. On failure `*result` is NULL. */
SW_API sw_status sw_spirv_assemble(sw_context *context, const sw_source *source,
                                   const sw_assemble_options *options, const sw_spirv_output **result);

/* For sw_spirv_disassemble. */
typedef struct sw_disassemble_options {
    size_t size;
    bool raw_ids;         /* numbers, not names made from OpName, types and constants */
    bool no_header;       /* leave out the opening comments */
    bool no_indent;       /* start every line at the left */
    bool nested_indent;   /* indent blocks by their depth in structured control flow */
    bool reorder_blocks;  /* put them in the order of that structure */
    bool offsets;         /* each instruction's byte offset, in a comment */
    bool comments;        /* section headings, and each id's decorations */
    bool colour;          /* with a terminal's escape sequences */
    bool unknown_opcodes; /* print what the grammar lacks as OpUnknown rather than fail */
} sw_disassemble_options;

/* A module, in either byte order or as text, to text. On failure `*result` is NULL. */
SW_API sw_status sw_spirv_disassemble(sw_context *context, const sw_source *source,
                                      const sw_disassemble_options *options, const sw_spirv_output **result);

#ifdef __cplusplus
}
#endif
#endif
