/* annotate.c - names and decorations; capabilities, extensions, imports and interfaces. */
#include "spirv/edit/copy.h"
#include "spirv/edit/declare.h"

sw_edit_inst *sw_edit_find_decoration(const sw_editor *editor, uint32_t id, uint32_t kind)
{
    if (id < editor->ids.count)
        SW_EDIT_EACH_NOTE (note, editor, id)
            if (!sw_edit_is_of_member(note) && sw_edit_decoration_kind(note) == kind)
                return note;
    return NULL;
}

sw_edit_inst *sw_edit_find_member_decoration(const sw_editor *editor, uint32_t id, uint32_t member,
                                             uint32_t kind)
{
    if (id < editor->ids.count)
        SW_EDIT_EACH_NOTE (note, editor, id)
            if (sw_edit_is_of_member(note) && note->words[2] == member &&
                sw_edit_decoration_kind(note) == kind)
                return note;
    return NULL;
}

bool sw_edit_is_decorated(const sw_editor *editor, uint32_t id)
{
    if (id < editor->ids.count)
        SW_EDIT_EACH_NOTE (note, editor, id)
            if (!sw_edit_is_name(note))
                return true;
    return false;
}

static bool has_note(const sw_editor *editor, uint32_t id, uint32_t opcode, sw_operands rest)
{
    SW_EDIT_EACH_NOTE (note, editor, id)
        if (note->opcode == opcode && note->count == rest.count + 2 &&
            memcmp(note->words + 2, rest.items, rest.count * sizeof(uint32_t)) == 0)
            return true;
    return false;
}

bool sw_edit_has_decorations_of(const sw_editor *editor, uint32_t id, uint32_t other)
{
    SW_EDIT_EACH_NOTE (note, editor, other)
        if (!sw_edit_is_name(note) && !has_note(editor, id, note->opcode, sw_edit_words_from(note, 2)))
            return false;
    return true;
}

void sw_edit_decorate(sw_editor *editor, uint32_t id, sw_operands decoration)
{
    if (has_note(editor, id, SPV_OP_DECORATE, decoration))
        return;
    sw_ids words = {0};
    for (uint32_t i = 0; i <= decoration.count; i++)
        SW_PUSH(editor->arena, &words, i ? decoration.items[i - 1] : id);
    sw_edit_add(editor, SW_SECTION_ANNOTATIONS, SPV_OP_DECORATE, 0, SW_OPERANDS_IN(words));
}

void sw_edit_copy_note(sw_editor *editor, const sw_edit_inst *note, uint32_t to)
{
    if (has_note(editor, to, note->opcode, sw_edit_words_from(note, 2)))
        return;
    sw_edit_inst *copy = sw_edit_duplicate(editor, note, 0);
    copy->words[1] = to;
    sw_edit_section section = sw_edit_is_name(note) ? SW_SECTION_NAMES : SW_SECTION_ANNOTATIONS;
    sw_edit_insert(editor, sw_edit_end_of(&editor->sections[section]), copy);
}

void sw_edit_copy_decorations(sw_editor *editor, uint32_t from, uint32_t to)
{
    SW_EDIT_EACH_NOTE (note, editor, from)
        if (!sw_edit_is_name(note))
            sw_edit_copy_note(editor, note, to);
}

void sw_edit_pass_on(sw_editor *editor, uint32_t from, uint32_t to, uint32_t kind)
{
    if (sw_edit_find_decoration(editor, from, kind))
        sw_edit_decorate(editor, to, SW_OPERANDS(kind));
}

void sw_edit_name(sw_editor *editor, uint32_t id, const char *name)
{
    sw_ids words = {0};
    SW_PUSH(editor->arena, &words, id);
    sw_edit_push_string(editor->arena, &words, name);
    sw_edit_add(editor, SW_SECTION_NAMES, SPV_OP_NAME, 0, SW_OPERANDS_IN(words));
}

static void decorate_member(sw_editor *editor, const sw_edit_inst *note, uint32_t target, uint32_t member)
{
    sw_ids words = {0};
    SW_PUSH(editor->arena, &words, target);
    for (uint32_t word = 1; word < note->count; word++)
        SW_PUSH(editor->arena, &words, word == 1 ? member : note->words[word]);
    uint32_t opcode = note->opcode == SPV_OP_DECORATE_STRING ? SPV_OP_MEMBER_DECORATE_STRING
                      : note->opcode == SPV_OP_DECORATE_ID   ? SPV_OP_MEMBER_DECORATE_ID_EXT
                                                             : SPV_OP_MEMBER_DECORATE;
    if (!has_note(editor, target, opcode, (sw_operands){words.items + 1, words.count - 1}))
        sw_edit_add(editor, SW_SECTION_ANNOTATIONS, opcode, 0, SW_OPERANDS_IN(words));
}

static void spread_group(sw_editor *editor, const sw_edit_inst *inst)
{
    bool members = inst->opcode == SPV_OP_GROUP_MEMBER_DECORATE;
    for (uint32_t word = 2; word < inst->count && inst->words[1] < editor->ids.count; word += 1 + members) {
        SW_EDIT_EACH_NOTE (note, editor, inst->words[1]) {
            if (sw_edit_is_name(note) || inst->words[word] >= editor->ids.count)
                continue;
            if (members)
                decorate_member(editor, note, inst->words[word], inst->words[word + 1]);
            else
                sw_edit_copy_note(editor, note, inst->words[word]);
        }
    }
}

void sw_edit_flatten_groups(sw_editor *editor)
{
    SW_EDIT_EACH (inst, &editor->sections[SW_SECTION_ANNOTATIONS]) {
        bool applies = inst->opcode == SPV_OP_GROUP_DECORATE || inst->opcode == SPV_OP_GROUP_MEMBER_DECORATE;
        if (applies)
            spread_group(editor, inst);
        if (applies || inst->opcode == SPV_OP_DECORATION_GROUP)
            sw_edit_remove(editor, inst);
    }
}

/* It recurses only as deep as the grammar's implications go. */
static bool implies(uint32_t declared, uint32_t capability)
{
    const sw_spirv_entry *entry = sw_spirv_find_enumerant(SPV_KIND_CAPABILITY, declared);
    for (unsigned i = 0; entry && i < entry->capability_count; i++)
        if (implies(sw_spirv_entry_capabilities(entry)[i], capability))
            return true;
    return declared == capability;
}

bool sw_edit_has_capability(const sw_editor *editor, uint32_t capability)
{
    SW_EDIT_EACH (inst, &editor->sections[SW_SECTION_CAPABILITIES])
        if (inst->opcode == SPV_OP_CAPABILITY && implies(inst->words[1], capability))
            return true;
    return false;
}

void sw_edit_require_capability(sw_editor *editor, uint32_t capability)
{
    if (!sw_edit_has_capability(editor, capability))
        sw_edit_add(editor, SW_SECTION_CAPABILITIES, SPV_OP_CAPABILITY, 0, SW_OPERANDS(capability));
}

static sw_edit_inst *find_named(const sw_editor *editor, sw_edit_section section, const char *name)
{
    SW_EDIT_EACH (inst, &editor->sections[section])
        if (strcmp(sw_edit_string(editor, inst, inst->id ? 2 : 1), name) == 0)
            return inst;
    return NULL;
}

static sw_edit_inst *require_named(sw_editor *editor, sw_edit_section section, uint32_t opcode,
                                   const char *name)
{
    sw_edit_inst *found = find_named(editor, section, name);
    if (found)
        return found;
    sw_ids words = {0};
    sw_edit_push_string(editor->arena, &words, name);
    return sw_edit_add(editor, section, opcode, 0, SW_OPERANDS_IN(words));
}

void sw_edit_require_extension(sw_editor *editor, const char *name)
{
    require_named(editor, SW_SECTION_EXTENSIONS, SPV_OP_EXTENSION, name);
}

uint32_t sw_edit_import(sw_editor *editor, const char *name)
{
    return require_named(editor, SW_SECTION_IMPORTS, SPV_OP_EXT_INST_IMPORT, name)->id;
}

uint32_t sw_edit_interface_start(const sw_edit_inst *entry_point)
{
    sw_spirv_inst view = sw_edit_view(entry_point);
    return sw_spirv_next_operand(&view, entry_point->opcode == SPV_OP_ENTRY_POINT ? 3 : 4);
}

void sw_edit_add_to_interface(sw_editor *editor, sw_edit_inst *entry_point, uint32_t variable)
{
    for (uint32_t word = sw_edit_interface_start(entry_point); word < entry_point->count; word++)
        if (entry_point->words[word] == variable)
            return;
    sw_edit_add_words(editor, entry_point, SW_OPERANDS(variable));
}
