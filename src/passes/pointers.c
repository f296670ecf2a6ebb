/* pointers.c - where pointers come from, and what accesses do with them. */
#include "passes/pointers.h"

#include "ir/build.h"

/* Folding joins constant offsets, so a longer chain is not worth a walk for every access. */
enum { LONGEST_CHAIN = 16, LARGEST_OFFSET = 1 << 29 };

static sw_based peel(const sw_function *function, sw_value pointer, bool casts)
{
    sw_based based = {pointer, 0};
    for (unsigned step = 0; step < LONGEST_CHAIN; step++) {
        const sw_inst *inst = sw_inst_of(function, based.base);
        uint64_t bits;
        if (inst->op == SW_OP_POINTER_ADD &&
            sw_is_constant(function, sw_arg(function, based.base, 1), &bits)) {
            uint64_t sum = (uint64_t)sw_sign_extend(bits, sw_type_bits(inst->type)) + (uint64_t)based.offset;
            if (sum + LARGEST_OFFSET > 2 * (uint64_t)LARGEST_OFFSET)
                break;
            based.offset = (int32_t)sum;
        } else if (!casts || inst->op != SW_OP_SPACE_CAST) {
            break;
        }
        based.base = sw_arg(function, based.base, 0);
    }
    return based;
}

sw_based sw_peel_offset(const sw_function *function, sw_value pointer)
{
    return peel(function, pointer, false);
}

sw_based sw_peel_offset_and_casts(const sw_function *function, sw_value pointer)
{
    return peel(function, pointer, true);
}

unsigned sw_own_alignment(const sw_function *function, sw_value pointer)
{
    const sw_inst *inst = sw_inst_of(function, pointer);
    switch (inst->op) {
    case SW_OP_ALLOCATE: return inst->immediate;
    case SW_OP_GLOBAL_ADDRESS:
        return sw_trailing_zeros(SW_MAX(function->module->globals.items[inst->immediate].alignment, 1));
    case SW_OP_ARGUMENT_BLOCK: return 4;
    case SW_OP_HIDDEN_ARGUMENTS: return 3;
    case SW_OP_DISPATCH_PACKET: return 6;
    default: return 0;
    }
}

unsigned sw_access_size(const sw_function *function, sw_value access)
{
    const sw_inst *inst = sw_inst_of(function, access);
    if (inst->op != SW_OP_STORE)
        return inst->type == SW_TYPE_TUPLE ? 4U * inst->access.dwords : sw_type_bits(inst->type) / 8;
    unsigned size = 0;
    for (uint32_t i = 1; i < inst->arg_count; i++)
        size += sw_type_bits(sw_type_of(function, sw_arg(function, access, i))) / 8;
    return size;
}

bool sw_remove_if_forbidden(sw_function *function, sw_value access)
{
    uint64_t is_allowed;
    if (!sw_is_constant(function, sw_condition_of(function, access), &is_allowed) || is_allowed)
        return false;
    sw_type type = sw_type_of(function, access);
    if (type == SW_TYPE_VOID)
        sw_remove(function, access);
    else
        sw_replace(function, access, sw_constant(function, type, 0));
    return true;
}

static bool spread(uint64_t *sets, uint32_t from, uint32_t to)
{
    bool grows = (sets[from] & ~sets[to]) != 0;
    sets[to] |= sets[from];
    return grows;
}

void sw_spread_sets(sw_arena *arena, const sw_edges *edges, uint64_t *sets, uint32_t limit)
{
    SW_EACH (edge, edges)
        spread(sets, edge->from, edge->to);
    sw_ids pending = {0};
    SW_EACH (edge, edges)
        if (spread(sets, edge->from, edge->to))
            SW_PUSH(arena, &pending, edge->to);
    if (pending.count == 0)
        return;
    sw_lists targets = sw_group_edges(arena, edges, limit, false);
    while (pending.count > 0) {
        uint32_t from = SW_POP(&pending);
        sw_ids list = sw_list(targets, from);
        SW_EACH (to, &list)
            if (spread(sets, from, *to))
                SW_PUSH(arena, &pending, *to);
    }
}
