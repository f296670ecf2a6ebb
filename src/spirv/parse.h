/* parse.h - finding the operand kinds of one instruction that is in no parsed module. */
#ifndef SW_SPIRV_PARSE_H
#define SW_SPIRV_PARSE_H

#include "spirv/module.h"

/* Gives the definitions that the grammar depends on: a number's type, a selector, an imported set. */
typedef struct sw_spirv_finder {
    sw_spirv_inst (*find)(const void *owner, uint32_t id);
    const void *owner;
} sw_spirv_finder;

/* Fills in `kinds`, `type`, `id` and `set` from the other fields. Fails if the words are too few or many. */
void sw_spirv_parse_one(sw_arena *arena, sw_spirv_inst *inst, sw_spirv_finder finder);

#endif
