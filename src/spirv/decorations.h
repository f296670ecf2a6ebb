/* decorations.h - the decorations of each id and structure member, with groups spread over their targets. */
#ifndef SW_SPIRV_DECORATIONS_H
#define SW_SPIRV_DECORATIONS_H

#include "spirv/module.h"

#define SW_SPIRV_NO_MEMBER UINT32_MAX

typedef struct sw_spirv_decoration {
    uint32_t target;
    uint32_t member; /* or SW_SPIRV_NO_MEMBER */
    uint32_t kind;
    uint32_t value;   /* the first parameter, or 0 */
    uint32_t word;    /* where the parameters start in `inst` */
    uint32_t repeats; /* so many after it have a kind that came earlier, and a search may skip them */
    const sw_spirv_inst *inst; /* the OpDecorate or its like; for a group's, the one on the group */
} sw_spirv_decoration;
typedef SW_VECTOR(const sw_spirv_decoration) sw_spirv_decoration_list;

typedef struct sw_spirv_decorations {
    const sw_spirv_module *module;
    sw_spirv_decoration_list all; /* by target, then member with the id's own first, then as written */
    uint32_t *starts;             /* by the target's definition's number */
} sw_spirv_decorations;

sw_spirv_decorations sw_spirv_find_decorations(sw_arena *arena, const sw_spirv_module *module);

/* The id's own and its members'. A view, for SW_EACH. */
static inline sw_spirv_decoration_list sw_spirv_all_decorations_of(const sw_spirv_decorations *decorations,
                                                                   uint32_t id)
{
    const uint32_t *start = &decorations->starts[sw_spirv_def_number(decorations->module, id)];
    return (sw_spirv_decoration_list){decorations->all.items + start[0], start[1] - start[0], 0};
}

/* One member's, or with SW_SPIRV_NO_MEMBER the id's own. Logarithmic in the number of members. */
sw_spirv_decoration_list sw_spirv_decorations_of(const sw_spirv_decorations *decorations, uint32_t id,
                                                 uint32_t member);

/* The first of that kind among those, or NULL. */
const sw_spirv_decoration *sw_spirv_find_decoration(const sw_spirv_decorations *decorations, uint32_t id,
                                                    uint32_t member, uint32_t kind);

#endif
