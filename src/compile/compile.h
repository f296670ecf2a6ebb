/* compile.h - the part of compiling that running on the interpreter shares. */
#ifndef SW_COMPILE_COMPILE_H
#define SW_COMPILE_COMPILE_H

#include "ir/debug.h"
#include "ir/ir.h"

/* Tells the source's kind from its content. The module lives in context->work. */
sw_module *sw_read_source(sw_context *context, const sw_source *source, const sw_compile_options *options,
                          sw_debug_info *debug);

#endif
