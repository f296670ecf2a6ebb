/* branches.c - passes that simplify control flow. */
#include "spirv/reduce/reducer.h"

/* `simplify` says whether it changed the block. */
static void simplify_blocks(sw_reducer *r, bool (*simplify)(sw_reducer *, sw_edit_block *))
{
    SW_EDIT_EACH (function, r->editor) {
        bool has_changed = false;
        SW_EDIT_EACH (block, function)
            has_changed |= may_change(r, function) && simplify(r, block);
        if (has_changed)
            sw_mend_flow(r, function);
    }
}

static bool is_loop_merge(const sw_edit_inst *merge)
{
    return merge && merge->opcode == SPV_OP_LOOP_MERGE;
}

static void end_with(sw_reducer *r, sw_edit_block *block, uint32_t opcode, sw_operands operands)
{
    sw_edit_inst *merge = sw_edit_merge_of(block);
    if (merge)
        sw_drop(r, merge);
    sw_edit_rewrite(r->editor, block->last, opcode, 0, operands);
}

static bool return_at_once(sw_reducer *r, sw_edit_block *block)
{
    if (block->previous || (!block->next && block->first == block->last) || !takes(r))
        return false;
    uint32_t value = sw_stand_in(r, block->function->head.first->type);
    end_with(r, block, value ? SPV_OP_RETURN_VALUE : SPV_OP_RETURN, (sw_operands){&value, value != 0});
    while (block->first != block->last)
        sw_drop(r, block->first);
    return true;
}

void sw_reduce_bodies(sw_reducer *r)
{
    simplify_blocks(r, return_at_once);
}

static bool skip_construct(sw_reducer *r, sw_edit_block *block)
{
    const sw_edit_inst *merge = sw_edit_merge_of(block);
    if (!merge || !takes(r))
        return false;
    end_with(r, block, SPV_OP_BRANCH, SW_OPERANDS(merge->words[1]));
    return true;
}

void sw_reduce_constructs(sw_reducer *r)
{
    simplify_blocks(r, skip_construct);
}

/* A switch with only a default runs once, and may still be left by a break. */
static void run_once(sw_reducer *r, const sw_edit_flow *flow, sw_edit_block *header)
{
    const sw_spirv_flow *facts = &flow->facts;
    sw_edit_inst *merge = sw_edit_merge_of(header), *branch = header->last;
    uint32_t exit = merge->words[1];
    sw_ids predecessors = sw_list(facts->graph.predecessors, header->number);
    SW_EACH (number, &predecessors)
        if (sw_dominates(&facts->structural_dominators, header->number, *number) &&
            flow->blocks[*number]->last->opcode != SPV_OP_SWITCH)
            sw_edit_rewrite(r->editor, flow->blocks[*number]->last, SPV_OP_BRANCH, 0, SW_OPERANDS(exit));
    sw_edit_rewrite(r->editor, merge, SPV_OP_SELECTION_MERGE, 0, SW_OPERANDS(exit, 0));
    if (branch->opcode == SPV_OP_BRANCH) {
        uint32_t selector = sw_stand_in(r, sw_edit_int_type(r->editor, 32, false));
        sw_edit_rewrite(r->editor, branch, SPV_OP_SWITCH, 0, SW_OPERANDS(selector, branch->words[1]));
    }
}

void sw_reduce_loops(sw_reducer *r)
{
    SW_EDIT_EACH (function, r->editor) {
        sw_edit_flow flow = {0};
        SW_EDIT_EACH (block, function) {
            if (!is_loop_merge(sw_edit_merge_of(block)) || !may_change(r, function) || !takes(r))
                continue;
            if (!flow.blocks)
                flow = sw_edit_find_flow(r->editor, r->arena, function);
            run_once(r, &flow, block);
        }
        if (flow.blocks)
            sw_mend_flow(r, function);
    }
}

static bool keep_target(sw_reducer *r, sw_edit_block *block, uint32_t word)
{
    uint32_t opcode = block->last->opcode;
    if ((opcode != SPV_OP_BRANCH_CONDITIONAL && opcode != SPV_OP_SWITCH) ||
        is_loop_merge(sw_edit_merge_of(block)) || !takes(r))
        return false;
    end_with(r, block, SPV_OP_BRANCH, SW_OPERANDS(block->last->words[word]));
    return true;
}

static bool keep_first_target(sw_reducer *r, sw_edit_block *block)
{
    return keep_target(r, block, 2);
}

static bool keep_last_target(sw_reducer *r, sw_edit_block *block)
{
    return keep_target(r, block, block->last->opcode == SPV_OP_SWITCH ? block->last->count - 1u : 3);
}

void sw_reduce_to_first_target(sw_reducer *r)
{
    simplify_blocks(r, keep_first_target);
}

void sw_reduce_to_last_target(sw_reducer *r)
{
    simplify_blocks(r, keep_last_target);
}

static bool drop_cases(sw_reducer *r, sw_edit_block *block)
{
    sw_edit_inst *branch = block->last;
    uint32_t count = branch->count,
             size = branch->opcode == SPV_OP_SWITCH ? sw_edit_next_target(branch, 2) : 0;
    for (uint32_t end = count; size && end > 3; end -= size - 2)
        if (takes(r))
            sw_edit_remove_words(branch, end - (size - 2), size - 2);
    return branch->count < count;
}

void sw_reduce_cases(sw_reducer *r)
{
    simplify_blocks(r, drop_cases);
}

enum { NAMED_BY_HEADER = 1, BRANCHED_TO = 2 };

/* By label, the sum of those for each mention. */
static uint32_t *count_mentions(sw_reducer *r)
{
    uint32_t *mentions = SW_NEW(r->arena, uint32_t, r->editor->ids.count);
    SW_EDIT_EACH (function, r->editor) {
        SW_EDIT_EACH (block, function) {
            const sw_edit_inst *merge = sw_edit_merge_of(block);
            SW_EDIT_EACH_TARGET (word, block->last)
                mentions[block->last->words[word]] += BRANCHED_TO;
            for (uint32_t word = 1; merge && word <= 1u + is_loop_merge(merge); word++)
                mentions[merge->words[word]] |= NAMED_BY_HEADER;
        }
    }
    return mentions;
}

/* Where it makes for valid structure, a loop's header may join the next block, and a block may join a merge
 * block or continue target and take its role. */
static void join_blocks(sw_reducer *r, sw_edit_block *block, const uint32_t *mentions, bool is_bold)
{
    while (block->last->opcode == SPV_OP_BRANCH) {
        sw_edit_block *next = sw_edit_block_named(r->editor, block->last->words[1]);
        sw_edit_inst *merge = sw_edit_merge_of(block);
        uint32_t label = sw_edit_label(next);
        bool is_plain = !merge && mentions[label] == BRANCHED_TO;
        if (next == block || mentions[label] / BRANCHED_TO != 1 || is_plain == is_bold ||
            sw_edit_phi_from(next->first) || (merge && sw_edit_merge_of(next)) || !takes(r))
            return;
        sw_edit_join_blocks(r->editor, block, next);
        sw_edit_replace(r->editor, label, sw_edit_label(block));
        if (merge)
            sw_edit_insert(r->editor, sw_edit_before(block->last), merge);
    }
}

static void join_everywhere(sw_reducer *r, bool is_bold)
{
    const uint32_t *mentions = count_mentions(r);
    SW_EDIT_EACH (function, r->editor)
        for (sw_edit_block *block = function->first; block && may_change(r, function); block = block->next)
            join_blocks(r, block, mentions, is_bold);
}

void sw_reduce_blocks(sw_reducer *r)
{
    join_everywhere(r, false);
}

void sw_reduce_named_blocks(sw_reducer *r)
{
    join_everywhere(r, true);
}
