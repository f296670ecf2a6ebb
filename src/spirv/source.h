/* source.h - a module from whatever a tool is given. */
#ifndef SW_SPIRV_SOURCE_H
#define SW_SPIRV_SOURCE_H

#include "spirv/module.h"

/* A binary, one in hexadecimal, or assembly text, which takes the environment's version unless that is NULL.
 * The module has its own copy of the words. */
sw_spirv_module *sw_spirv_parse_source(sw_arena *arena, const sw_source *source, const char *environment);

#endif
