/* duplicates.c - one declaration in place of several equal ones. Each is compared after those that it names.
 */
#include "spirv/opt/passes.h"
#include "spirv/types.h"

/* Two lengths are equal when all three fields are. */
typedef struct length {
    uint64_t value, specialisation;
    uint32_t id; /* where nothing else says what it is */
} length;

static length length_of(const sw_editor *e, const sw_edit_inst *array)
{
    const sw_edit_inst *def = sw_edit_def(e, array->words[3]);
    const sw_edit_inst *note = sw_edit_find_decoration(e, def->id, SPV_DECORATION_SPEC_ID);
    length found = {0};
    if (def->opcode == SPV_OP_SPEC_CONSTANT && note)
        found = (length){sw_pair_key(sw_edit_word(def, 4), def->words[3]), note->words[3] + UINT64_C(1), 0};
    else if (!sw_edit_scalar_bits(e, def->id, &found.value))
        found.id = def->id;
    return found;
}

/* The words to compare, but for the result and an array's length. */
static sw_operands key_words(const sw_edit_inst *inst)
{
    return inst->opcode == SPV_OP_TYPE_ARRAY ? (sw_operands){inst->words + 2, 1}
                                             : sw_edit_words_from(inst, 1u + !!inst->type + !!inst->id);
}

static uint64_t hash_words(uint64_t hash, sw_operands words)
{
    for (uint32_t i = 0; i < words.count; i++)
        hash = sw_hash_mix(hash, words.items[i]);
    return hash;
}

static uint64_t hash_of(const sw_editor *e, const sw_edit_inst *inst)
{
    uint64_t hash = hash_words(sw_hash_mix(0, sw_pair_key(inst->opcode, inst->type)), key_words(inst));
    if (inst->opcode == SPV_OP_TYPE_ARRAY) {
        length found = length_of(e, inst);
        hash = sw_hash_mix(sw_hash_mix(sw_hash_mix(hash, found.value), found.specialisation), found.id);
    }
    SW_EDIT_EACH_NOTE (note, e, inst->id)
        hash += sw_edit_is_name(note) ? 0 : hash_words(note->opcode, sw_edit_words_from(note, 2));
    return hash;
}

static bool are_equal(const sw_editor *e, const sw_edit_inst *a, const sw_edit_inst *b)
{
    if (a->words[0] != b->words[0] || a->type != b->type ||
        memcmp(key_words(a).items, key_words(b).items, key_words(a).count * sizeof(uint32_t)) != 0)
        return false;
    if (a->opcode == SPV_OP_TYPE_ARRAY) {
        length x = length_of(e, a), y = length_of(e, b);
        if (x.value != y.value || x.specialisation != y.specialisation || x.id != y.id)
            return false;
    }
    return sw_edit_have_same_decorations(e, a->id, b->id);
}

static void unify_section(sw_optimiser *o, sw_edit_section section,
                          bool (*is_candidate)(const sw_optimiser *, const sw_edit_inst *))
{
    sw_editor *e = o->editor;
    sw_map numbers = {.arena = o->scratch};
    SW_VECTOR(const sw_edit_inst *) firsts = {0};
    SW_EDIT_EACH (inst, &e->sections[section]) {
        sw_edit_resolve(e, inst);
        if (e->has_unknown || (is_candidate && !is_candidate(o, inst)))
            continue;
        uint32_t *number = sw_map_slot(&numbers, hash_of(e, inst));
        if (!*number) {
            SW_PUSH(o->scratch, &firsts, inst);
            *number = firsts.count;
        } else if (firsts.items && are_equal(e, firsts.items[*number - 1], inst)) {
            if (inst->id)
                sw_edit_replace(e, inst->id, firsts.items[*number - 1]->id);
            sw_edit_remove(e, inst);
        }
    }
    sw_edit_settle(e);
    sw_edit_forget_declared(e);
}

static bool is_plain_constant(const sw_optimiser *o, const sw_edit_inst *inst)
{
    return (inst->opcode == SPV_OP_UNDEF || sw_spirv_declares_constant(inst->opcode)) &&
           !sw_opt_is_settable(inst) && !sw_edit_is_decorated(o->editor, inst->id);
}

/* A pointer that was declared forwards has been marked. */
static bool is_plain_type(const sw_optimiser *o, const sw_edit_inst *inst)
{
    (void)o;
    return !inst->mark && sw_spirv_declares_type(inst->opcode);
}

static bool is_note(const sw_optimiser *o, const sw_edit_inst *inst)
{
    (void)o;
    return sw_edit_is_note(inst->opcode);
}

void sw_opt_unify_constants(sw_optimiser *o)
{
    unify_section(o, SW_SECTION_DECLARATIONS, is_plain_constant);
}

void sw_opt_remove_duplicates(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    for (sw_edit_section section = SW_SECTION_CAPABILITIES; section <= SW_SECTION_IMPORTS; section++)
        unify_section(o, section, NULL);
    unify_section(o, SW_SECTION_ANNOTATIONS, is_note);
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS])
        inst->mark = false;
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS])
        if (inst->opcode == SPV_OP_TYPE_FORWARD_POINTER)
            sw_edit_def(e, inst->words[1])->mark = true;
    unify_section(o, SW_SECTION_DECLARATIONS, is_plain_type);
    SW_EDIT_EACH_IN_MODULE (inst, e)
        if (inst->opcode == SPV_OP_COPY_LOGICAL && sw_edit_def(e, inst->words[3])->type == inst->type)
            sw_edit_rewrite(e, inst, SPV_OP_COPY_OBJECT, inst->type, sw_edit_words_from(inst, 3));
}
