/* members.c - removing the members of buffers' structures that nothing reaches.
 *
 * Only a structure with explicit offsets that is used through access chains alone can lose one, since then
 * nothing else moves. Any other use of it, or of what holds it, keeps it whole. */
#include "spirv/opt/passes.h"

#define WHOLE UINT32_MAX

typedef struct shrinker {
    sw_optimiser *o;
    sw_ids
        numbers; /* from a structure's `mark` on: whether each member is used, and then its new index + 1 */
} shrinker;

static bool may_shrink(const sw_edit_inst *type)
{
    return type->opcode == SPV_OP_TYPE_STRUCT && type->mark != WHOLE;
}

static bool is_buffer(uint32_t storage)
{
    return storage == SPV_STORAGE_CLASS_UNIFORM || storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
           storage == SPV_STORAGE_CLASS_PUSH_CONSTANT;
}

static void keep_whole(const sw_editor *e, const sw_edit_inst *inst)
{
    if (inst->opcode == SPV_OP_TYPE_POINTER && !is_buffer(inst->words[2]))
        sw_edit_def(e, inst->words[3])->mark = WHOLE;
    bool is_plain = sw_opt_is_chain(inst) || inst->opcode == SPV_OP_VARIABLE ||
                    inst->opcode == SPV_OP_ARRAY_LENGTH || inst->opcode == SPV_OP_ENTRY_POINT ||
                    sw_edit_is_note(inst->opcode) || sw_edit_is_debug_info(inst) || (inst->id && !inst->type);
    if (is_plain)
        return;
    SW_EDIT_EACH_REFERENCE (word, inst) {
        sw_edit_inst *def = sw_edit_def(e, inst->words[word]),
                     *type = def->type ? sw_edit_def(e, def->type) : def;
        (type->opcode == SPV_OP_TYPE_POINTER ? sw_edit_def(e, type->words[3]) : type)->mark = WHOLE;
    }
}

static void find_shrinkable(shrinker *s)
{
    sw_editor *e = s->o->editor;
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS]) {
        bool is_laid_out = inst->opcode == SPV_OP_TYPE_STRUCT &&
                           sw_edit_find_member_decoration(e, inst->id, 0, SPV_DECORATION_OFFSET);
        inst->mark = inst->opcode == SPV_OP_TYPE_STRUCT && !is_laid_out ? WHOLE : s->numbers.count;
        for (uint32_t word = 2; is_laid_out && word < inst->count; word++)
            SW_PUSH(s->o->scratch, &s->numbers, 0);
    }
    SW_EDIT_EACH_IN_MODULE (inst, e)
        keep_whole(e, inst);
    for (const sw_edit_inst *inst = e->sections[SW_SECTION_DECLARATIONS].last; inst; inst = inst->previous)
        for (uint32_t i = 0;
             inst->mark == WHOLE && i < (inst->opcode == SPV_OP_TYPE_STRUCT ? inst->count - 2u : 1); i++)
            sw_edit_def(e, sw_edit_member_type(e, inst->id, i))->mark = WHOLE;
}

/* Notes the members that the instruction names or, once they have new indexes, gives it those. */
static void visit_indexes(shrinker *s, sw_edit_inst *inst, bool renumbers)
{
    sw_editor *e = s->o->editor;
    bool is_length = inst->opcode == SPV_OP_ARRAY_LENGTH;
    if (!is_length && !sw_opt_is_chain(inst))
        return;
    uint32_t type = sw_edit_pointee(e, inst->words[3]);
    for (uint32_t word = 4; word < inst->count; word++) {
        const sw_edit_inst *def = sw_edit_def(e, type);
        uint64_t index = inst->words[word];
        if (!is_length)
            sw_edit_scalar_bits(e, inst->words[word], &index);
        type = sw_edit_member_type(e, type, index);
        if (!may_shrink(def) || !type || !s->numbers.items)
            continue;
        uint32_t *number = &s->numbers.items[def->mark + index];
        if (!renumbers)
            *number = 1;
        else if (*number != index + 1)
            inst->words[word] = is_length
                                    ? *number - 1
                                    : sw_edit_scalar(e, sw_edit_def(e, inst->words[word])->type, *number - 1);
    }
}

static void number_members(shrinker *s, const sw_edit_inst *type)
{
    uint32_t *numbers = s->numbers.items + type->mark, kept = 0;
    for (uint32_t i = 0; i < type->count - 2u; i++)
        numbers[i] = numbers[i] ? ++kept : 0;
    if (!kept)
        numbers[type->count - 3] = 1; /* a block needs a member, and the last may be one of no fixed length */
}

static void shrink(shrinker *s, sw_edit_inst *type)
{
    const uint32_t *numbers = s->numbers.items + type->mark;
    uint32_t count = type->count - 2u, kept = 2;
    SW_EDIT_EACH_NOTE (note, s->o->editor, type->id) {
        if (!sw_edit_is_of_member(note))
            continue;
        if (note->words[2] < count && numbers[note->words[2]])
            note->words[2] = numbers[note->words[2]] - 1;
        else
            sw_edit_remove(s->o->editor, note);
    }
    for (uint32_t i = 0; i < count; i++)
        if (numbers[i])
            type->words[kept++] = type->words[2 + i];
    sw_edit_remove_words(type, kept, type->count - kept);
}

void sw_opt_remove_dead_members(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    shrinker s = {.o = o};
    if (!o->is_structured || e->has_unknown || o->preserve_bindings ||
        sw_edit_has_capability(e, SPV_CAPABILITY_LINKAGE))
        return;
    sw_edit_settle(e);
    find_shrinkable(&s);
    if (!s.numbers.items)
        return;
    SW_EDIT_EACH_IN_MODULE (inst, e)
        visit_indexes(&s, inst, false);
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS])
        if (may_shrink(inst))
            number_members(&s, inst);
    SW_EDIT_EACH_IN_MODULE (inst, e)
        visit_indexes(&s, inst, true);
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS])
        if (may_shrink(inst))
            shrink(&s, inst);
    sw_edit_forget_declared(e);
}
