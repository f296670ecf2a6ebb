/* blocks.c - edits to branches and phis, and a function's graph. */
#include "spirv/edit/blocks.h"

#include "spirv/edit/declare.h"

sw_edit_cursor sw_edit_top_of(sw_edit_block *block)
{
    sw_edit_cursor top = {block, block->first};
    SW_EDIT_EACH (inst, block) {
        if (inst->opcode == SPV_OP_PHI || sw_spirv_is_variable(inst->opcode))
            top.before = inst->next;
        else if (!sw_spirv_is_line(inst->opcode) && !sw_edit_is_debug_info(inst))
            break;
    }
    return top;
}

uint32_t sw_edit_phi_word(const sw_edit_inst *phi, uint32_t label)
{
    for (uint32_t word = 3; word + 1 < phi->count; word += 2)
        if (phi->words[word + 1] == label)
            return word;
    return 0;
}

static void rename_predecessor(sw_edit_block *block, uint32_t old_label, uint32_t new_label)
{
    SW_EDIT_EACH_PHI (phi, block) {
        uint32_t word = sw_edit_phi_word(phi, old_label);
        if (word)
            phi->words[word + 1] = new_label;
    }
}

void sw_edit_drop_predecessor(sw_edit_block *block, uint32_t label)
{
    SW_EDIT_EACH_PHI (phi, block) {
        uint32_t word = sw_edit_phi_word(phi, label);
        if (word)
            sw_edit_remove_words(phi, word, 2);
    }
}

void sw_edit_retarget(sw_edit_inst *branch, uint32_t old_label, uint32_t new_label)
{
    SW_EDIT_EACH_TARGET (word, branch)
        if (branch->words[word] == old_label)
            branch->words[word] = new_label;
}

sw_edit_block *sw_edit_split_block(sw_editor *editor, sw_edit_inst *first, uint32_t id)
{
    sw_edit_block *old = first->block, *block = sw_edit_add_block(editor, old->function, old, id);
    block->first = first;
    block->last = old->last;
    old->last = first->previous;
    *(old->last ? &old->last->next : &old->first) = NULL;
    first->previous = NULL;
    SW_EDIT_EACH (inst, block)
        inst->block = block;
    SW_EDIT_EACH_TARGET (word, block->last) {
        sw_edit_block *successor = sw_edit_block_named(editor, block->last->words[word]);
        if (successor)
            rename_predecessor(successor, sw_edit_label(old), sw_edit_label(block));
    }
    return block;
}

void sw_edit_join_blocks(sw_editor *editor, sw_edit_block *block, sw_edit_block *next)
{
    sw_edit_remove(editor, block->last);
    SW_EDIT_EACH (inst, next)
        sw_edit_insert(editor, sw_edit_end_of(block), inst);
    SW_EDIT_EACH_TARGET (word, block->last)
        rename_predecessor(sw_edit_block_named(editor, block->last->words[word]), sw_edit_label(next),
                           sw_edit_label(block));
    sw_edit_remove_block(editor, next);
}

void sw_edit_empty_loop_header(sw_editor *editor, sw_edit_block *block)
{
    sw_edit_inst *merge = sw_edit_merge_of(block);
    if (!merge || merge->opcode != SPV_OP_LOOP_MERGE)
        return;
    sw_edit_block *rest = sw_edit_split_block(editor, sw_edit_top_of(block).before, 0);
    sw_edit_insert(editor, sw_edit_end_of(block), merge);
    sw_edit_emit(editor, sw_edit_end_of(block), SPV_OP_BRANCH, 0, SW_OPERANDS(sw_edit_label(rest)));
    if (merge->words[2] != sw_edit_label(block))
        return;
    /* A header can be its own continue target only while it is the whole loop. */
    merge->words[2] = sw_edit_label(sw_edit_split_block(editor, rest->last, 0));
    sw_edit_emit(editor, sw_edit_end_of(rest), SPV_OP_BRANCH, 0, SW_OPERANDS(merge->words[2]));
}

sw_edit_inst *sw_edit_add_local(sw_editor *editor, sw_edit_function *function, uint32_t pointee,
                                uint32_t initialiser)
{
    uint32_t type = sw_edit_pointer_type(editor, SPV_STORAGE_CLASS_FUNCTION, pointee);
    uint32_t operands[] = {SPV_STORAGE_CLASS_FUNCTION, initialiser};
    return sw_edit_emit(editor, (sw_edit_cursor){function->first, function->first->first}, SPV_OP_VARIABLE,
                        type, (sw_operands){operands, initialiser ? 2 : 1});
}

static uint32_t target_at(sw_editor *editor, sw_edit_inst *inst, uint32_t word)
{
    inst->words[word] = sw_edit_resolved(editor, inst->words[word]);
    const sw_edit_block *block = sw_edit_block_named(editor, inst->words[word]);
    return block && block->function == inst->block->function ? block->number : 0;
}

sw_edit_flow sw_edit_find_flow(sw_editor *editor, sw_arena *arena, sw_edit_function *function)
{
    uint32_t root = 1;
    SW_EDIT_EACH (block, function)
        block->number = root++;
    sw_edit_block **blocks = SW_NEW(arena, sw_edit_block *, root + 1);
    sw_block_structure *structure = SW_NEW(arena, sw_block_structure, root + 1);
    uint32_t *latest_source = SW_NEW(arena, uint32_t, root);
    sw_edges edges = {0};
    SW_RESERVE(arena, &edges, 3 * (size_t)root);
    if (function->first)
        SW_PUSH(arena, &edges, (sw_edge){root, 1});
    SW_EDIT_EACH (block, function) {
        blocks[block->number] = block;
        if (!block->last)
            continue;
        SW_EDIT_EACH_TARGET (word, block->last) {
            uint32_t to = target_at(editor, block->last, word);
            if (to && latest_source[to] != block->number)
                SW_PUSH(arena, &edges, (sw_edge){block->number, to});
            latest_source[to] = block->number;
        }
        sw_edit_inst *merge = sw_edit_merge_of(block);
        if (merge)
            structure[block->number] = (sw_block_structure){
                .merge = target_at(editor, merge, 1),
                .continue_target = merge->opcode == SPV_OP_LOOP_MERGE ? target_at(editor, merge, 2) : 0,
                .switches = block->last->opcode == SPV_OP_SWITCH};
    }
    return (sw_edit_flow){blocks, sw_spirv_flow_from(arena, edges, structure, root)};
}
