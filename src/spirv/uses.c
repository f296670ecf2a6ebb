/* uses.c - a counting sort of all references by what they refer to. */
#include "spirv/uses.h"

typedef struct reference {
    uint32_t definition;
    sw_spirv_use use;
} reference;

/* Lists them in the module's order, and counts each under its definition's number. Gives the end. */
static reference *list_references(const sw_spirv_module *module, reference *restrict next,
                                  uint32_t *restrict counts)
{
    const uint32_t *definitions = module->definitions.items, limit = module->definitions.count;
    const sw_spirv_inst *inst = module->insts.items + 1;
    for (uint32_t user = 1, end = module->insts.count; user < end; user++, inst++) {
        const uint32_t *words = inst->words;
        const uint8_t *kinds = inst->kinds;
        for (size_t word = 1, count = inst->count; word < count; word++) {
            if (!sw_spirv_is_reference(kinds[word]) || words[word] >= limit || !definitions[words[word]])
                continue;
            counts[definitions[words[word]]]++;
            *next++ = (reference){definitions[words[word]], {user, (uint32_t)word}};
        }
    }
    return next;
}

sw_spirv_uses sw_spirv_find_uses(sw_arena *arena, const sw_spirv_module *module)
{
    uint32_t count = module->insts.count;
    uint32_t *starts = SW_NEW(arena, uint32_t, count + 2);
    const sw_spirv_inst *last = &SW_LAST(&module->insts);
    size_t most = (size_t)(last->words + last->count - module->insts.items->words); /* every word */
    sw_spirv_use *items = SW_NEW_UNSET(arena, sw_spirv_use, most);
    sw_arena_mark mark = sw_arena_here(arena);
    reference *first = SW_NEW_UNSET(arena, reference, most),
              *end = list_references(module, first, starts + 2);
    for (uint32_t i = 2, sum = 0; i < count + 2; i++)
        starts[i] = sum += starts[i];

    /* Each list's start is one place late for now, and filling moves it on to become the next one's. */
    for (const reference *each = first; each < end; each++)
        items[starts[each->definition + 1]++] = each->use;
    sw_arena_rewind(arena, mark);
    return (sw_spirv_uses){module, starts, items};
}
