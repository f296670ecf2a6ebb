/* uses.c - a counting sort of all references by what they refer to. */
#include "spirv/uses.h"

/* Counts each reference in `cursors`, under its definition's number, and with `items` also puts it there. */
static inline void visit_references(const sw_spirv_module *module, uint32_t *restrict cursors,
                                    sw_spirv_use *restrict items)
{
    for (uint32_t user = 1; user < module->insts.count; user++) {
        const sw_spirv_inst *inst = &module->insts.items[user];
        for (uint32_t word = 1; word < inst->count; word++) {
            uint32_t number =
                sw_spirv_is_reference(inst->kinds[word]) ? sw_spirv_def_number(module, inst->words[word]) : 0;
            if (number && items)
                items[cursors[number]] = (sw_spirv_use){user, word};
            if (number)
                cursors[number]++;
        }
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
