/* structure.h - the rules of structured control flow, which every module with the Shader capability keeps. */
#ifndef SW_SPIRV_VAL_STRUCTURE_H
#define SW_SPIRV_VAL_STRUCTURE_H

#include "spirv/flow.h"
#include "spirv/val/validator.h"

/* Passes over the functions in `broken`. One wrong branch upsets all the constructs near it, so each function
 * gets at most one error, and is then added to them. */
void sw_check_structure(sw_validator *v, const sw_spirv_flow *flow, sw_bits broken);

static inline const char *show_block(sw_validator *v, uint32_t block)
{
    return sw_show_id(v, v->functions.blocks.items[block].label->id);
}

#endif
