/* uses.c - a counting sort of all references by what they refer to. */
#include "spirv/uses.h"

static uint32_t referent(const sw_spirv_module *module, const sw_spirv_inst *inst, uint32_t word)
{
    return sw_spirv_is_reference(inst->kinds[word]) ? sw_spirv_def_number(module, inst->words[word]) : 0;
}

sw_spirv_uses sw_spirv_find_uses(sw_arena *arena, const sw_spirv_module *module)
{
    uint32_t count = module->insts.count;
    uint32_t *starts = SW_NEW(arena, uint32_t, count + 2);
    SW_SPIRV_EACH_INST (inst, module)
        for (uint32_t word = 1; word < inst->count; word++)
            starts[referent(module, inst, word) + 2]++;
    starts[2] = 0;
    for (uint32_t i = 2; i < count + 2; i++)
        starts[i] += starts[i - 1];

    /* Each list's start is one place late for now, and filling moves it on to become the next one's. */
    sw_spirv_use *items = SW_NEW_UNSET(arena, sw_spirv_use, starts[count + 1]);
    SW_SPIRV_EACH_INST (inst, module) {
        for (uint32_t word = 1; word < inst->count; word++) {
            uint32_t number = referent(module, inst, word);
            if (number)
                items[starts[number + 1]++] = (sw_spirv_use){sw_spirv_number(module, inst), word};
        }
    }
    return (sw_spirv_uses){module, starts, items};
}
