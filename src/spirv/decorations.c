/* decorations.c - gathering decorations and sorting them by target. */
#include "spirv/decorations.h"

#include "base/map.h"
#include "base/sort.h"

typedef SW_VECTOR(sw_spirv_decoration) decoration_vector;

/* Groups multiply, so a small module could otherwise ask for any amount of memory. */
enum { MOST_SPREAD_DECORATIONS = 1 << 22 };

enum { LONGEST_PLAIN_SEARCH = 8 };

static void add(const sw_spirv_module *module, sw_arena *arena, decoration_vector *found,
                const sw_spirv_inst *inst, bool of_member)
{
    uint32_t word = of_member ? 4 : 3;
    if (sw_spirv_def_number(module, inst->words[1]))
        SW_PUSH(arena, found,
                (sw_spirv_decoration){inst->words[1], of_member ? inst->words[2] : SW_SPIRV_NO_MEMBER,
                                      inst->words[word - 1], sw_spirv_word(inst, word), word, 0, inst});
}

/* An id's own decorations, at SW_SPIRV_NO_MEMBER, wrap round to come first. */
static uint32_t rank_of(uint32_t member)
{
    return member + 1;
}

/* One id may have thousands, but of few kinds. */
static void count_repeats(sw_arena *arena, sw_spirv_decoration *all, uint32_t count)
{
    sw_map seen = {.arena = arena};
    for (uint32_t i = 0, start = 0, fresh = 0; i < count; i++) {
        if (all[i].target != all[start].target || all[i].member != all[start].member)
            start = i;
        if (i - start < LONGEST_PLAIN_SEARCH || !(*sw_map_slot(&seen, sw_pair_key(start, all[i].kind)))++)
            fresh = i;
        else
            all[fresh].repeats++;
    }
}

static sw_spirv_decorations sort_by_target(sw_arena *arena, const sw_spirv_module *module,
                                           decoration_vector found)
{
    sw_keys keys = {SW_NEW_UNSET(arena, uint64_t, found.count), found.count, found.count};
    uint32_t *starts = SW_NEW(arena, uint32_t, module->insts.count + 2);
    for (uint32_t i = 0; i < found.count; i++) {
        keys.items[i] = (uint64_t)rank_of(found.items[i].member) << 32 | i;
        starts[sw_spirv_def_number(module, found.items[i].target) + 2]++;
    }
    sw_sort_keys(&keys);
    for (uint32_t i = 2; i < module->insts.count + 2; i++)
        starts[i] += starts[i - 1];
    sw_spirv_decoration *sorted = SW_NEW_UNSET(arena, sw_spirv_decoration, found.count);
    SW_EACH (key, &keys) {
        const sw_spirv_decoration *decoration = &found.items[(uint32_t)*key];
        sorted[starts[sw_spirv_def_number(module, decoration->target) + 1]++] = *decoration;
    }
    count_repeats(arena, sorted, found.count);
    return (sw_spirv_decorations){module, {sorted, found.count, 0}, starts};
}

static void spread_group(sw_arena *arena, const sw_spirv_decorations *direct, decoration_vector *found,
                         const sw_spirv_inst *inst)
{
    bool of_members = inst->opcode == SPV_OP_GROUP_MEMBER_DECORATE;
    sw_spirv_decoration_list group = sw_spirv_decorations_of(direct, inst->words[1], SW_SPIRV_NO_MEMBER);
    for (uint32_t word = 2; word < inst->count; word += of_members ? 2 : 1) {
        if (!sw_spirv_def_number(direct->module, inst->words[word]))
            continue;
        if (found->count - direct->all.count > MOST_SPREAD_DECORATIONS)
            sw_fail(arena->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "groups that give more than %d decorations are not supported", MOST_SPREAD_DECORATIONS);
        SW_EACH (shared, &group) {
            sw_spirv_decoration decoration = *shared;
            decoration.repeats = 0;
            decoration.target = inst->words[word];
            decoration.member = of_members ? inst->words[word + 1] : SW_SPIRV_NO_MEMBER;
            SW_PUSH(arena, found, decoration);
        }
    }
}

sw_spirv_decorations sw_spirv_find_decorations(sw_arena *arena, const sw_spirv_module *module)
{
    decoration_vector found = {0};
    sw_ids groupings = {0};
    SW_SPIRV_EACH_INST (inst, module) {
        if (inst->block) /* they all come before the code */
            break;
        switch (inst->opcode) {
        case SPV_OP_DECORATE:
        case SPV_OP_DECORATE_ID:
        case SPV_OP_DECORATE_STRING: add(module, arena, &found, inst, false); break;
        case SPV_OP_MEMBER_DECORATE:
        case SPV_OP_MEMBER_DECORATE_ID_EXT:
        case SPV_OP_MEMBER_DECORATE_STRING: add(module, arena, &found, inst, true); break;
        case SPV_OP_GROUP_DECORATE:
        case SPV_OP_GROUP_MEMBER_DECORATE: SW_PUSH(arena, &groupings, sw_spirv_number(module, inst)); break;
        default: break;
        }
    }
    sw_spirv_decorations direct = sort_by_target(arena, module, found);
    SW_EACH (number, &groupings)
        spread_group(arena, &direct, &found, &module->insts.items[*number]);
    return groupings.count ? sort_by_target(arena, module, found) : direct;
}

static uint32_t count_ranked_below(sw_spirv_decoration_list list, uint64_t rank)
{
    uint32_t low = 0, high = list.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (rank_of(list.items[middle].member) < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

sw_spirv_decoration_list sw_spirv_decorations_of(const sw_spirv_decorations *decorations, uint32_t id,
                                                 uint32_t member)
{
    sw_spirv_decoration_list all = sw_spirv_all_decorations_of(decorations, id);
    uint32_t first = count_ranked_below(all, rank_of(member));
    return (sw_spirv_decoration_list){all.items + first,
                                      count_ranked_below(all, (uint64_t)rank_of(member) + 1) - first, 0};
}

const sw_spirv_decoration *sw_spirv_find_decoration(const sw_spirv_decorations *decorations, uint32_t id,
                                                    uint32_t member, uint32_t kind)
{
    sw_spirv_decoration_list list = sw_spirv_all_decorations_of(decorations, id);
    uint32_t first = member == SW_SPIRV_NO_MEMBER ? 0 : count_ranked_below(list, rank_of(member));
    for (uint32_t i = first; i < list.count && list.items[i].member == member; i += 1 + list.items[i].repeats)
        if (list.items[i].kind == kind)
            return &list.items[i];
    return NULL;
}
