/* disassemble.h - a whole module as assembly text. */
#ifndef SW_SPIRV_DISASSEMBLE_H
#define SW_SPIRV_DISASSEMBLE_H

#include "seawall/spirv.h"
#include "spirv/module.h"

/* `arena` is for its own use. What the grammar lacks prints as OpUnknown, whatever the options say. */
void sw_spirv_print_module(sw_arena *arena, const sw_spirv_module *module,
                           const sw_disassemble_options *options, sw_buffer *out);

#endif
