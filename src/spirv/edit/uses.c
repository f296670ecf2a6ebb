/* uses.c - replacing an id's uses, and finding them. Replacements form a union-find forest. */
#include "spirv/edit/editor.h"

void sw_edit_replace(sw_editor *editor, uint32_t id, uint32_t with)
{
    with = sw_edit_resolved(editor, with);
    if (with == id)
        return;
    editor->ids.items[id].replacement = with;
    editor->unsettled = true;
}

uint32_t sw_edit_follow_replacements(sw_editor *editor, uint32_t id)
{
    sw_edit_id *ids = editor->ids.items;
    while (ids[id].replacement) {
        uint32_t next = ids[id].replacement;
        if (ids[next].replacement)
            ids[id].replacement = ids[next].replacement;
        id = ids[id].replacement;
    }
    return id;
}

static uint32_t first_use(const sw_edit_inst *inst)
{
    return 1 + (!inst->id && sw_edit_is_note(inst->opcode));
}

void sw_edit_resolve(sw_editor *editor, sw_edit_inst *inst)
{
    const sw_edit_id *ids = editor->ids.items;
    const uint32_t limit = editor->ids.count, count = inst->count;
    uint32_t *words = inst->words;
    /* Few words are replaced ids, so that is asked before their kind. */
    for (uint32_t word = 1; word < count; word++) {
        if (words[word] < limit && ids[words[word]].replacement && word >= first_use(inst) &&
            sw_spirv_is_reference(inst->kinds[word])) {
            words[word] = sw_edit_follow_replacements(editor, words[word]);
            inst->type = inst->type ? words[1] : 0;
        }
    }
}

void sw_edit_settle(sw_editor *editor)
{
    if (!editor->unsettled)
        return;
    SW_EDIT_EACH_IN_MODULE (inst, editor)
        sw_edit_resolve(editor, inst);
    SW_EACH (place, &editor->places)
        for (unsigned part = 0; part < SW_PLACE_PARTS; part++)
            if (place->parts[part])
                sw_edit_resolve(editor, place->parts[part]);
    SW_EACH (id, &editor->ids)
        id->replacement = 0;
    editor->unsettled = false;
}

/* Counts each use in `next`, and also records it there once there is room. */
static void visit_uses(sw_editor *editor, uint32_t *next, sw_edit_use *items)
{
    SW_EDIT_EACH_IN_MODULE (inst, editor) {
        for (uint32_t word = first_use(inst); word < inst->count; word++) {
            if (!sw_spirv_is_reference(inst->kinds[word]) || inst->words[word] >= editor->ids.count)
                continue;
            uint32_t at = next[inst->words[word]]++;
            if (items)
                items[at] = (sw_edit_use){inst, word};
        }
    }
}

sw_edit_uses sw_edit_find_uses(sw_editor *editor, sw_arena *arena)
{
    sw_edit_settle(editor);
    sw_edit_uses uses = {SW_NEW(arena, uint32_t, (size_t)editor->ids.count + 2), editor->ids.count, NULL};
    visit_uses(editor, uses.starts + 2, NULL);
    for (uint32_t id = 0; id < uses.limit; id++)
        uses.starts[id + 2] += uses.starts[id + 1];
    uses.items = SW_NEW_UNSET(arena, sw_edit_use, uses.starts[uses.limit + 1]);
    visit_uses(editor, uses.starts + 1, uses.items);
    return uses;
}
