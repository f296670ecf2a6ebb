/* outline.h - the blocks of a function as a reader wants them: nested, and in the order of their structure.
 *
 * Unlike flow.h this asks nothing of the module, which may be as broken as a parser allows. */
#ifndef SW_SPIRV_OUTLINE_H
#define SW_SPIRV_OUTLINE_H

#include "spirv/module.h"

typedef struct sw_spirv_paragraph {
    const sw_spirv_inst *label, *end;
    uint32_t depth; /* a construct's body is 2 deeper than its header, and a continue target 1 */
} sw_spirv_paragraph;

typedef SW_VECTOR(sw_spirv_paragraph) sw_spirv_outline;

/* Of the blocks from `label` up to the end of its function. Unreachable ones come last, if `reorder` is set.
 */
sw_spirv_outline sw_spirv_outline_blocks(sw_arena *arena, const sw_spirv_module *module,
                                         const sw_spirv_inst *label, bool reorder);

#endif
