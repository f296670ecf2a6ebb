/* facts.c - checking facts about uniforms against a module, and taking them from a buffer's bytes. */
#include "spirv/fuzz/facts.h"

#include "spirv/edit/declare.h"

enum { DEEPEST_PATH = 8, MOST_ELEMENTS = 4, MOST_VISITS = 128 };

void sw_learn_synonym(sw_facts *facts, uint32_t id, uint32_t fresh)
{
    uint32_t first = sw_first_synonym(facts, id), second = sw_map_get(&facts->next_synonyms, first);
    *sw_map_slot(&facts->families, fresh) = first;
    *sw_map_slot(&facts->next_synonyms, fresh) = second;
    *sw_map_slot(&facts->next_synonyms, first) = fresh;
}

static uint64_t hash_of(const sw_uniform_fact *place)
{
    uint64_t hash = sw_hash_mix(sw_hash_mix(0, place->path_count), sw_pair_key(place->set, place->binding));
    for (size_t i = 0; i < place->path_count; i++)
        hash = sw_hash_mix(hash, place->path[i]);
    return hash;
}

const sw_known_uniform *sw_find_uniform(const sw_uniforms *uniforms, const sw_uniform_fact *place)
{
    uint32_t number = sw_map_get(&uniforms->by_place, hash_of(place));
    if (!number)
        return NULL;
    const sw_known_uniform *found = &uniforms->known.items[number - 1];
    const sw_uniform_fact *fact = &found->fact;
    bool is_same = fact->set == place->set && fact->binding == place->binding &&
                   fact->path_count == place->path_count &&
                   memcmp(fact->path, place->path, fact->path_count * sizeof(uint32_t)) == 0;
    return is_same ? found : NULL;
}

static bool is_decorated_with(const sw_editor *editor, uint32_t id, uint32_t kind, uint32_t value)
{
    const sw_edit_inst *decoration = sw_edit_find_decoration(editor, id, kind);
    return decoration && sw_edit_word(decoration, 3) == value;
}

static const char *find_variable(const sw_editor *editor, uint32_t set, uint32_t binding, uint32_t *variable)
{
    uint32_t count = 0;
    SW_EDIT_EACH (inst, &editor->sections[SW_SECTION_DECLARATIONS]) {
        if (inst->opcode == SPV_OP_VARIABLE &&
            is_decorated_with(editor, inst->id, SPV_DECORATION_DESCRIPTOR_SET, set) &&
            is_decorated_with(editor, inst->id, SPV_DECORATION_BINDING, binding)) {
            *variable = inst->id;
            count++;
        }
    }
    if (count != 1)
        return count ? "several variables have that descriptor set and binding"
                     : "no variable has that descriptor set and binding";
    uint32_t block = sw_edit_pointee(editor, *variable);
    if (sw_edit_def(editor, block)->opcode == SPV_OP_TYPE_ARRAY)
        block = sw_edit_member_type(editor, block, 0);
    bool is_uniform = sw_edit_storage(editor, *variable) == SPV_STORAGE_CLASS_UNIFORM &&
                      sw_edit_find_decoration(editor, block, SPV_DECORATION_BLOCK);
    return is_uniform ? NULL : "its variable is not a uniform buffer";
}

static uint32_t words_in_number(const sw_editor *editor, uint32_t type)
{
    const sw_edit_inst *def = sw_edit_def(editor, type);
    bool is_number = def->opcode == SPV_OP_TYPE_INT || def->opcode == SPV_OP_TYPE_FLOAT;
    return is_number && def->words[2] <= 64 ? (def->words[2] + 31) / 32 : 0;
}

static const char *learn(sw_uniforms *uniforms, const sw_editor *editor, sw_uniform_fact fact,
                         uint32_t variable)
{
    sw_arena *arena = uniforms->by_place.arena;
    uint32_t type = sw_edit_pointee(editor, variable);
    for (size_t i = 0; i < fact.path_count; i++) {
        if (fact.path[i] >= sw_edit_member_count(editor, type))
            return "an index is out of range, or there are too many";
        type = sw_edit_member_type(editor, type, fact.path[i]);
    }
    if (!words_in_number(editor, type))
        return "its indexes do not lead to an integer or a float";
    if (fact.word_count != words_in_number(editor, type))
        return "its words are too few or too many for the element's type";
    uint64_t bits = sw_pair_key(fact.word_count > 1 ? fact.words[1] : 0, fact.words[0]) &
                    sw_low_mask(sw_edit_def(editor, type)->words[2]);
    const sw_known_uniform *earlier = sw_find_uniform(uniforms, &fact);
    if (earlier)
        return earlier->bits == bits ? NULL : "an earlier fact gives that element another value";
    fact.path = sw_copy(arena, fact.path, fact.path_count, sizeof(uint32_t));
    fact.words = sw_copy(arena, fact.words, fact.word_count, sizeof(uint32_t));
    SW_PUSH(arena, &uniforms->known, (sw_known_uniform){fact, variable, type, bits});
    *sw_map_slot(&uniforms->by_place, hash_of(&fact)) = uniforms->known.count;
    return NULL;
}

const char *sw_learn_uniform(sw_uniforms *uniforms, const sw_editor *editor, const sw_uniform_fact *fact)
{
    uint32_t variable;
    const char *objection = find_variable(editor, fact->set, fact->binding, &variable);
    return objection ? objection : learn(uniforms, editor, *fact, variable);
}

typedef struct walk {
    sw_uniforms *uniforms;
    const sw_editor *editor;
    const sw_uniform_buffer *buffer;
    uint32_t variable, visits, path[DEEPEST_PATH];
} walk;

/* False for a matrix, and wherever the layout is not given. */
static bool find_offset(const sw_editor *editor, uint32_t type, uint32_t index, uint64_t *offset)
{
    const sw_edit_inst *def = sw_edit_def(editor, type), *note;
    if (def->opcode == SPV_OP_TYPE_VECTOR)
        *offset = (uint64_t)index * sw_edit_word(sw_edit_def(editor, def->words[2]), 2) / 8;
    else if ((note = sw_edit_find_member_decoration(editor, type, index, SPV_DECORATION_OFFSET)))
        *offset = note->words[4];
    else if ((note = sw_edit_find_decoration(editor, type, SPV_DECORATION_ARRAY_STRIDE)))
        *offset = (uint64_t)index * note->words[3];
    else
        return false;
    return true;
}

/* It recurses no deeper than the longest path. */
static void visit(walk *self, uint32_t type, uint32_t depth, uint64_t at)
{
    const sw_uniform_buffer *buffer = self->buffer;
    const sw_edit_inst *def = sw_edit_def(self->editor, type);
    uint32_t word_count = words_in_number(self->editor, type);
    if (word_count && at + def->words[2] / 8 <= buffer->size) {
        uint64_t bits = sw_load_little((const char *)buffer->data + at, def->words[2] / 8);
        uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
        sw_uniform_fact fact = {buffer->set, buffer->binding, self->path, words, depth, word_count};
        learn(self->uniforms, self->editor, fact, self->variable);
    }
    uint32_t count = depth < DEEPEST_PATH ? sw_edit_member_count(self->editor, type) : 0;
    if (def->opcode == SPV_OP_TYPE_ARRAY)
        count = SW_MIN(count, MOST_ELEMENTS);
    for (uint32_t i = 0; i < count && self->visits++ < MOST_VISITS; i++) {
        uint64_t offset;
        self->path[depth] = i;
        if (find_offset(self->editor, type, i, &offset))
            visit(self, sw_edit_member_type(self->editor, type, i), depth + 1, at + offset);
    }
}

void sw_learn_buffer(sw_uniforms *uniforms, const sw_editor *editor, const sw_uniform_buffer *buffer)
{
    walk self = {uniforms, editor, .buffer = buffer};
    if (!find_variable(editor, buffer->set, buffer->binding, &self.variable))
        visit(&self, sw_edit_pointee(editor, self.variable), 0, 0);
}
