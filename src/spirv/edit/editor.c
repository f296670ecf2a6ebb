/* editor.c - making, placing and removing instructions, blocks and functions. */
#include "spirv/edit/editor.h"

#include "spirv/parse.h"

sw_edit_block *sw_edit_next_list(sw_editor *editor, const sw_edit_block *list)
{
    sw_edit_block *graphs = &editor->sections[SW_SECTION_GRAPHS];
    sw_edit_function *function = list->function;
    if (function && list != &function->tail) {
        sw_edit_block *next = list->label ? list->next : function->first;
        return next ? next : &function->tail;
    }
    if (!function && list != &editor->sections[SW_SECTION_DECLARATIONS])
        return list == graphs ? NULL : &editor->sections[list - editor->sections + 1];
    function = function ? function->next : editor->first;
    return function ? &function->head : graphs;
}

const char *sw_edit_string(const sw_editor *editor, const sw_edit_inst *inst, uint32_t word)
{
    sw_spirv_inst view = sw_edit_view(inst);
    return sw_spirv_string(editor->arena, &view, word);
}

uint32_t sw_edit_origin(const sw_editor *editor, const sw_edit_inst *inst)
{
    uintptr_t number = ((uintptr_t)inst - (uintptr_t)editor->originals) / sizeof *inst;
    return number < editor->original_count ? (uint32_t)number : 0;
}

void sw_edit_push_string(sw_arena *arena, sw_ids *words, const char *text)
{
    size_t length = strlen(text);
    for (size_t at = 0; at <= length; at += 4)
        SW_PUSH(arena, words, (uint32_t)sw_load_little(text + at, (unsigned)SW_MIN(length - at, 4)));
}

uint32_t sw_edit_fresh_id(sw_editor *editor)
{
    SW_PUSH(editor->arena, &editor->ids, (sw_edit_id){.def = editor->originals});
    return editor->ids.count - 1;
}

static sw_spirv_inst find_definition(const void *editor, uint32_t id)
{
    return sw_edit_view(sw_edit_def(editor, id));
}

static void fill(sw_editor *editor, sw_edit_inst *inst, const sw_spirv_entry *entry, uint32_t type,
                 sw_operands operands)
{
    uint32_t first = 1u + entry->has_type + entry->has_result;
    if (operands.count > UINT16_MAX - first)
        sw_fail(editor->arena->context, SW_UNSUPPORTED, SW_NOWHERE, "an %s would need more than 65535 words",
                sw_spirv_entry_name(entry));
    uint32_t count = first + operands.count;
    if (count > inst->count) {
        inst->words = sw_allocate(editor->arena, count, sizeof(uint32_t) + 1);
        inst->kinds = (uint8_t *)(inst->words + count);
    }
    if (operands.count)
        memmove(inst->words + first, operands.items, operands.count * sizeof(uint32_t));
    inst->opcode = (uint16_t)entry->value;
    inst->count = (uint16_t)count;
    inst->type = entry->has_type ? type : 0;
    inst->words[0] = count << 16 | inst->opcode;
    if (entry->has_type)
        inst->words[1] = type;
    if (entry->has_result)
        inst->words[first - 1] = inst->id;
    inst->set = 0;
    sw_spirv_inst view = sw_edit_view(inst);
    sw_spirv_parse_one(editor->arena, &view, (sw_spirv_finder){find_definition, editor});
    inst->set = view.set;
}

static const sw_spirv_entry *known_opcode(const sw_editor *editor, uint32_t opcode)
{
    const sw_spirv_entry *entry = sw_spirv_find_opcode(opcode);
    SW_ASSERT(editor->arena->context, entry);
    return entry;
}

sw_edit_inst *sw_edit_make(sw_editor *editor, uint32_t opcode, uint32_t type, uint32_t id,
                           sw_operands operands)
{
    const sw_spirv_entry *entry = known_opcode(editor, opcode);
    sw_edit_inst *inst = SW_NEW_UNSET(editor->arena, sw_edit_inst, 1);
    *inst = (sw_edit_inst){.id = !entry->has_result ? 0 : id ? id : sw_edit_fresh_id(editor)};
    while (inst->id >= editor->ids.count)
        sw_edit_fresh_id(editor);
    fill(editor, inst, entry, type, operands);
    return inst;
}

void sw_edit_rewrite(sw_editor *editor, sw_edit_inst *inst, uint32_t opcode, uint32_t type,
                     sw_operands operands)
{
    const sw_spirv_entry *entry = known_opcode(editor, opcode);
    SW_ASSERT(editor->arena->context, entry->has_result == (inst->id != 0));
    fill(editor, inst, entry, type, operands);
}

void sw_edit_add_words(sw_editor *editor, sw_edit_inst *inst, sw_operands words)
{
    sw_arena *scratch = &editor->arena->context->scratch;
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_operands old = sw_edit_words_from(inst, 1u + !!inst->type + !!inst->id);
    uint32_t *all = SW_NEW_UNSET(scratch, uint32_t, (size_t)old.count + words.count);
    for (uint32_t i = 0; i < old.count + words.count; i++)
        all[i] = i < old.count ? old.items[i] : words.items[i - old.count];
    sw_edit_rewrite(editor, inst, inst->opcode, inst->type, (sw_operands){all, old.count + words.count});
    if (scratch != editor->arena)
        sw_arena_rewind(scratch, mark);
}

void sw_edit_remove_words(sw_edit_inst *inst, uint32_t word, uint32_t count)
{
    size_t rest = inst->count - word - count;
    memmove(inst->words + word, inst->words + word + count, rest * sizeof(uint32_t));
    memmove(inst->kinds + word, inst->kinds + word + count, rest);
    inst->count = (uint16_t)(inst->count - count);
    inst->words[0] = (uint32_t)inst->count << 16 | inst->opcode;
}

/* These serve all three kinds of list. */
#define UNLINK(list, item)                                                          \
    (*((item)->previous ? &(item)->previous->next : &(list)->first) = (item)->next, \
     *((item)->next ? &(item)->next->previous : &(list)->last) = (item)->previous)
#define LINK(list, item)                                                      \
    (*((item)->previous ? &(item)->previous->next : &(list)->first) = (item), \
     *((item)->next ? &(item)->next->previous : &(list)->last) = (item))

static void index_note(sw_editor *editor, sw_edit_inst *inst)
{
    while (inst->words[1] >= editor->ids.count)
        sw_edit_fresh_id(editor);
    uint32_t *latest = &editor->ids.items[inst->words[1]].notes;
    SW_PUSH(editor->arena, &editor->notes, (sw_edit_note){inst, *latest});
    *latest = editor->notes.count - 1;
}

sw_edit_inst *sw_edit_insert(sw_editor *editor, sw_edit_cursor at, sw_edit_inst *inst)
{
    if (at.before == inst)
        return inst;
    if (inst->block)
        UNLINK(inst->block, inst);
    else if (inst->id)
        editor->ids.items[inst->id].def = inst;
    else if (!at.block->function && sw_edit_is_note(inst->opcode))
        index_note(editor, inst);
    inst->block = at.block;
    inst->next = at.before;
    inst->previous = at.before ? at.before->previous : at.block->last;
    LINK(at.block, inst);
    return inst;
}

sw_edit_inst *sw_edit_emit(sw_editor *editor, sw_edit_cursor at, uint32_t opcode, uint32_t type,
                           sw_operands operands)
{
    sw_edit_inst *inst = sw_edit_insert(editor, at, sw_edit_make(editor, opcode, type, 0, operands));
    const sw_edit_inst *neighbour = inst->next ? inst->next : inst->previous;
    if (neighbour && at.block->function)
        inst->place = neighbour->place;
    return inst;
}

sw_edit_inst *sw_edit_add(sw_editor *editor, sw_edit_section section, uint32_t opcode, uint32_t type,
                          sw_operands operands)
{
    return sw_edit_emit(editor, sw_edit_end_of(&editor->sections[section]), opcode, type, operands);
}

static void undefine(sw_editor *editor, sw_edit_inst *inst)
{
    if (editor->ids.items[inst->id].def == inst)
        editor->ids.items[inst->id].def = editor->originals;
    inst->block = NULL;
}

void sw_edit_remove(sw_editor *editor, sw_edit_inst *inst)
{
    if (inst->block)
        UNLINK(inst->block, inst);
    undefine(editor, inst);
}

sw_edit_block *sw_edit_add_block(sw_editor *editor, sw_edit_function *function, sw_edit_block *after,
                                 uint32_t id)
{
    sw_edit_block *block = SW_NEW(editor->arena, sw_edit_block, 1);
    block->label = sw_edit_make(editor, SPV_OP_LABEL, 0, id, SW_NO_OPERANDS);
    block->label->block = block;
    editor->ids.items[block->label->id].def = block->label;
    sw_edit_move_block(block, function, after);
    return block;
}

void sw_edit_move_block(sw_edit_block *block, sw_edit_function *function, sw_edit_block *after)
{
    if (block == after)
        return;
    if (block->function)
        UNLINK(block->function, block);
    block->function = function;
    block->previous = after;
    block->next = after ? after->next : function->first;
    LINK(function, block);
}

static void empty(sw_editor *editor, sw_edit_block *list)
{
    SW_EDIT_EACH (inst, list)
        undefine(editor, inst);
    list->first = list->last = NULL;
}

void sw_edit_remove_block(sw_editor *editor, sw_edit_block *block)
{
    empty(editor, block);
    undefine(editor, block->label);
    UNLINK(block->function, block);
    block->function = NULL;
}

sw_edit_function *sw_edit_add_function(sw_editor *editor, uint32_t type, uint32_t control, uint32_t id)
{
    const sw_edit_inst *signature = sw_edit_def(editor, type);
    sw_edit_function *function = SW_NEW(editor->arena, sw_edit_function, 1);
    function->head.function = function->tail.function = function;
    function->previous = editor->last;
    LINK(editor, function);
    sw_edit_cursor head = sw_edit_end_of(&function->head);
    sw_edit_insert(
        editor, head,
        sw_edit_make(editor, SPV_OP_FUNCTION, sw_edit_word(signature, 2), id, SW_OPERANDS(control, type)));
    for (uint32_t word = 3; word < signature->count; word++)
        sw_edit_emit(editor, head, SPV_OP_FUNCTION_PARAMETER, signature->words[word], SW_NO_OPERANDS);
    sw_edit_emit(editor, sw_edit_end_of(&function->tail), SPV_OP_FUNCTION_END, 0, SW_NO_OPERANDS);
    return function;
}

void sw_edit_remove_function(sw_editor *editor, sw_edit_function *function)
{
    SW_EDIT_EACH (block, function)
        sw_edit_remove_block(editor, block);
    sw_edit_block *heir =
        function->previous ? &function->previous->tail : &editor->sections[SW_SECTION_DECLARATIONS];
    SW_EDIT_EACH (inst, &function->tail)
        if (inst->opcode != SPV_OP_FUNCTION_END)
            sw_edit_insert(editor, sw_edit_end_of(heir), inst);
    empty(editor, &function->head);
    empty(editor, &function->tail);
    UNLINK(editor, function);
}
