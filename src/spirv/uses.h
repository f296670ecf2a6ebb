/* uses.h - where each defined id is referred to, names and decorations included. */
#ifndef SW_SPIRV_USES_H
#define SW_SPIRV_USES_H

#include "spirv/module.h"

typedef struct sw_spirv_use {
    uint32_t inst; /* its number */
    uint32_t word;
} sw_spirv_use;
typedef SW_VECTOR(const sw_spirv_use) sw_spirv_use_list;

typedef struct sw_spirv_uses {
    const sw_spirv_module *module;
    uint32_t *starts; /* by the definition's number */
    sw_spirv_use *items;
} sw_spirv_uses;

sw_spirv_uses sw_spirv_find_uses(sw_arena *arena, const sw_spirv_module *module);

/* A view in the module's order, for SW_EACH. */
static inline sw_spirv_use_list sw_spirv_uses_of(const sw_spirv_uses *uses, uint32_t id)
{
    const uint32_t *start = &uses->starts[sw_spirv_def_number(uses->module, id)];
    return (sw_spirv_use_list){uses->items + start[0], start[1] - start[0], 0};
}

#endif
