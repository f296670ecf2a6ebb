/* tidy_flow.c - bypasses empty blocks, from the last backwards so that no edge moves twice, and then joins
 * straight lines, from the first forwards so that no instruction does. */
#include "passes/tidy_flow.h"

#include "base/bits.h"
#include "ir/edit.h"

static bool has_phis(const sw_function *function, sw_block block)
{
    return sw_op_of(function, sw_block_of(function, block)->first) == SW_OP_PHI;
}

static bool phis_agree(const sw_function *function, sw_block target, sw_block one, sw_block other)
{
    sw_each_phi (phi, function, target)
        if (sw_phi_input(function, phi, one) != sw_phi_input(function, phi, other))
            return false;
    return true;
}

/* Leads `source` straight to where the empty block leads. True if its branch became a jump. */
static bool bypass(sw_function *function, sw_block source, sw_block empty)
{
    sw_block target = sw_block_of(function, empty)->successors[0];
    unsigned side = sw_successor_index(function, source, empty);
    if (sw_block_of(function, source)->successors[!side] == target) {
        bool agree = phis_agree(function, target, source, empty);
        if (agree)
            sw_keep_only_successor(function, source, !side);
        return agree;
    }
    sw_remove_edge(function, source, side);
    sw_add_edge(function, source, side, target);
    sw_each_phi (phi, function, target)
        sw_add_arg(function, phi, sw_phi_input(function, phi, empty));
    return false;
}

static sw_bits find_cycle_heads(const sw_function *function, const sw_dominators *dominators)
{
    sw_bits heads = sw_bits_new(sw_scratch(function), function->blocks.count);
    sw_each_block (block, function)
        SW_EACH (source, &sw_block_of(function, block)->predecessors)
            if (dominators->position[*source] >= dominators->position[block])
                sw_bits_add(heads, block);
    return heads;
}

/* A block where paths meet stays if it stands before a loop's head, since lanes come together in it, or
 * before phis, which would need an argument for each path. */
static bool may_bypass(const sw_function *function, sw_block block, sw_bits cycle_heads)
{
    const sw_block_data *data = sw_block_of(function, block);
    sw_block target = data->successors[0];
    if (block == SW_ENTRY_BLOCK || sw_op_of(function, data->first) != SW_OP_JUMP ||
        sw_bits_has(cycle_heads, block))
        return false;
    return data->predecessors.count == 1 || !(sw_bits_has(cycle_heads, target) || has_phis(function, target));
}

static bool remove_empty_block(sw_function *function, sw_block block)
{
    const sw_block_data *data = sw_block_of(function, block);
    bool lost_branch = false;
    for (uint32_t i = data->predecessors.count; i-- > 0;)
        lost_branch |= bypass(function, data->predecessors.items[i], block);
    if (data->predecessors.count == 0) {
        sw_remove_edge(function, block, 0);
        sw_remove(function, data->last);
    }
    return lost_branch;
}

static void absorb_successors(sw_function *function, sw_block block)
{
    const sw_block_data *data = sw_block_of(function, block);
    while (sw_successor_count(data) == 1 &&
           sw_block_of(function, data->successors[0])->predecessors.count == 1) {
        sw_block next = data->successors[0];
        sw_each_phi (phi, function, next)
            sw_replace(function, phi, sw_arg(function, phi, 0));
        sw_remove_edge(function, block, 0);
        sw_remove(function, data->last);
        sw_each_inst (value, function, next) {
            sw_unlink(function, value);
            sw_insert(function, value, block, 0);
        }
        sw_move_successors(function, next, block);
    }
}

bool sw_tidy_flow(sw_function *function, const sw_dominators *dominators)
{
    sw_bits cycle_heads = find_cycle_heads(function, dominators);
    bool lost_branch = false;
    for (uint32_t i = dominators->order.count; i-- > 0;)
        if (may_bypass(function, dominators->order.items[i], cycle_heads))
            lost_branch |= remove_empty_block(function, dominators->order.items[i]);
    SW_EACH (block, &dominators->order)
        absorb_successors(function, *block);
    return lost_branch;
}
