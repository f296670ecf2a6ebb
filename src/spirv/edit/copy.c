/* copy.c - cloning instructions and blocks. */
#include "spirv/edit/copy.h"

#include "spirv/edit/declare.h"

sw_edit_inst *sw_edit_duplicate(sw_editor *editor, const sw_edit_inst *inst, uint32_t id)
{
    sw_edit_inst *copy = sw_allocate(editor->arena, 1, sizeof *copy + inst->count * (sizeof(uint32_t) + 1));
    *copy = (sw_edit_inst){.words = (uint32_t *)(copy + 1),
                           .type = inst->type,
                           .opcode = inst->opcode,
                           .count = inst->count,
                           .set = inst->set,
                           .place = inst->place};
    copy->kinds = (uint8_t *)(copy->words + inst->count);
    memcpy(copy->words, inst->words, inst->count * sizeof(uint32_t));
    memcpy(copy->kinds, inst->kinds, inst->count);
    if (inst->id)
        copy->id = copy->words[inst->type ? 2 : 1] = id ? id : sw_edit_fresh_id(editor);
    while (copy->id >= editor->ids.count)
        sw_edit_fresh_id(editor);
    return copy;
}

sw_edit_inst *sw_edit_repeat(sw_editor *editor, sw_edit_cursor at, const sw_edit_inst *inst)
{
    sw_edit_inst *copy = sw_edit_insert(editor, at, sw_edit_duplicate(editor, inst, 0));
    sw_edit_copy_decorations(editor, inst->id, copy->id);
    return copy;
}

void sw_edit_bring_sampled_images(sw_editor *editor, sw_edit_inst *user)
{
    SW_EDIT_EACH_REFERENCE (word, user) {
        const sw_edit_inst *def = sw_edit_def(editor, sw_edit_resolved(editor, user->words[word]));
        if (def->opcode == SPV_OP_SAMPLED_IMAGE && def->block != user->block && user->opcode != SPV_OP_PHI)
            user->words[word] = sw_edit_repeat(editor, sw_edit_before(user), def)->id;
    }
}

void sw_edit_map(sw_editor *editor, uint32_t id, uint32_t copy)
{
    if (!editor->ids.items[id].copy)
        SW_PUSH(editor->arena, &editor->copied, id);
    editor->ids.items[id].copy = copy;
}

void sw_edit_forget_copies(sw_editor *editor)
{
    while (editor->copied.count)
        editor->ids.items[SW_POP(&editor->copied)].copy = 0;
}

static uint32_t map_result(sw_editor *editor, uint32_t id)
{
    if (id && !editor->ids.items[id].copy)
        sw_edit_map(editor, id, sw_edit_fresh_id(editor));
    return editor->ids.items[id].copy;
}

void sw_edit_map_block(sw_editor *editor, const sw_edit_block *block)
{
    map_result(editor, block->label->id);
    SW_EDIT_EACH (inst, block)
        map_result(editor, inst->id);
}

sw_edit_inst *sw_edit_copy(sw_editor *editor, sw_edit_inst *inst)
{
    sw_edit_inst *copy = sw_edit_duplicate(editor, inst, map_result(editor, inst->id));
    SW_EDIT_EACH_REFERENCE (word, copy)
        copy->words[word] = sw_edit_copy_of(editor, sw_edit_resolved(editor, copy->words[word]));
    if (copy->type)
        copy->type = copy->words[1];
    if (editor->ids.items[inst->id].notes)
        sw_edit_copy_decorations(editor, inst->id, copy->id);
    return copy;
}

sw_edit_block *sw_edit_copy_block(sw_editor *editor, const sw_edit_block *block, sw_edit_function *function,
                                  sw_edit_block *after)
{
    sw_edit_block *copy = sw_edit_add_block(editor, function, after, map_result(editor, block->label->id));
    SW_EDIT_EACH (inst, block)
        sw_edit_insert(editor, sw_edit_end_of(copy), sw_edit_copy(editor, inst));
    return copy;
}
