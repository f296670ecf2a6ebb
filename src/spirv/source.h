/* source.h - a module from whatever a tool is given: a binary, one in hexadecimal, or assembly text. */
#ifndef SW_SPIRV_SOURCE_H
#define SW_SPIRV_SOURCE_H

#include "spirv/assemble.h"
#include "spirv/module.h"

/* Its bytes. Fails with SW_INVALID_USAGE if the library's caller gave none. */
sw_string sw_spirv_require_source(sw_context *context, const sw_source *source);

typedef struct sw_spirv_binary {
    sw_string bytes;                   /* the input itself, if that is a binary */
    const sw_spirv_assembly *assembly; /* NULL unless the input is assembly text */
} sw_spirv_binary;

/* The last two are for text, as in assemble.h. */
sw_spirv_binary sw_spirv_to_binary(sw_arena *arena, sw_string input, const sw_spirv_environment *environment,
                                   bool preserve_numeric_ids);

/* Text takes the environment's version unless that is NULL. The module has its own copy of the words. */
sw_spirv_module *sw_spirv_parse_source(sw_arena *arena, const sw_source *source, const char *environment);

#endif
