/* uses.c - a counting sort of all references by what they refer to. */
#include "spirv/uses.h"

/* Counts a reference in `cursors`, under its definition's number, and with `items` also puts it there. */
static inline void visit(uint32_t number, sw_spirv_use use, uint32_t *restrict cursors,
                         sw_spirv_use *restrict items)
{
    if (number && items)
        items[cursors[number]] = use;
    if (number)
        cursors[number]++;
}

static inline void visit_references(const sw_spirv_module *module, uint32_t *restrict cursors,
                                    sw_spirv_use *restrict items)
{
    const uint32_t *definitions = module->definitions.items, limit = module->definitions.count;
    for (uint32_t user = 1, end = module->insts.count; user < end; user++) {
        const sw_spirv_inst inst = module->insts.items[user];
        if (inst.type && inst.type < limit)
            visit(definitions[inst.type], (sw_spirv_use){user, 1}, cursors, items);
        for (uint32_t word = inst.type ? 3 : 1; word < inst.count; word++)
            if (sw_spirv_is_reference(inst.kinds[word]) && inst.words[word] < limit)
                visit(definitions[inst.words[word]], (sw_spirv_use){user, word}, cursors, items);
    }
}

sw_spirv_uses sw_spirv_find_uses(sw_arena *arena, const sw_spirv_module *module)
{
    uint32_t count = module->insts.count;
    uint32_t *starts = SW_NEW(arena, uint32_t, count + 2);
    visit_references(module, starts + 2, NULL);
    for (uint32_t i = 2; i < count + 2; i++)
        starts[i] += starts[i - 1];

    /* Each list's start is one place late for now, and filling moves it on to become the next one's. */
    sw_spirv_use *items = SW_NEW_UNSET(arena, sw_spirv_use, starts[count + 1]);
    visit_references(module, starts + 1, items);
    return (sw_spirv_uses){module, starts, items};
}
