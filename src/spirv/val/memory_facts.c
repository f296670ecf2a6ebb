/* memory_facts.c - facts about types and pointers that would be slow to find again at each use. */
#include "spirv/val/memory.h"

typedef struct type_facts {
    val_type *innermost;
    unsigned has;
} type_facts;

struct sw_memory_state {
    type_facts *types;
    uint32_t *origins; /* by instruction; 0 until asked for */
};

bool sw_may_be_laid_out(const sw_validator *v, uint32_t storage)
{
    switch (storage) {
    case SPV_STORAGE_CLASS_UNIFORM_CONSTANT: return has_capability(v, SPV_CAPABILITY_DESCRIPTOR_HEAP_EXT);
    case SPV_STORAGE_CLASS_WORKGROUP:
        return has_capability(v, SPV_CAPABILITY_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_KHR);
    case SPV_STORAGE_CLASS_FUNCTION:
    case SPV_STORAGE_CLASS_PRIVATE: return v->version <= SPV_VERSION(1, 4);
    default: return true;
    }
}

static unsigned pointer_facts(val_type *type)
{
    switch (type->storage) {
    case SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER: return 0;
    case SPV_STORAGE_CLASS_STORAGE_BUFFER: return SW_HAS_BUFFER_POINTER;
    case SPV_STORAGE_CLASS_WORKGROUP: return SW_HAS_WORKGROUP_POINTER;
    default: return SW_HAS_OTHER_POINTER;
    }
}

/* `all` is filled in up to this type, and zero from there on. */
static type_facts find_facts(const sw_validator *v, const type_facts *all, val_type *type)
{
    const type_facts *element = &all[type_number(v, type->element)];
    type_facts facts = {.innermost = !is_array(type)      ? type
                                     : element->innermost ? element->innermost
                                                          : type->element};
    unsigned own = 0;
    sw_spirv_decoration_list decorations = sw_spirv_all_decorations_of(&v->decorations, type->id);
    SW_EACH (decoration, &decorations) {
        uint32_t kind = decoration->kind;
        if (kind == SPV_DECORATION_BLOCK || kind == SPV_DECORATION_BUFFER_BLOCK ||
            kind == SPV_DECORATION_OFFSET || kind == SPV_DECORATION_ARRAY_STRIDE ||
            kind == SPV_DECORATION_MATRIX_STRIDE)
            facts.has |= SW_HAS_LAYOUT;
        own |= kind == SPV_DECORATION_BUILT_IN ? SW_HAS_BUILT_IN_MEMBER : 0;
        own |= kind == SPV_DECORATION_INVARIANT ? SW_HAS_INVARIANT_MEMBER : 0;
    }
    if (is_pointer(type)) {
        facts.has = sw_may_be_laid_out(v, type->storage) ? 0 : (facts.has | element->has) & SW_HAS_LAYOUT;
        facts.has |= pointer_facts(type);
    } else if (is_struct(type)) {
        for (uint32_t i = 0; i < type->count; i++)
            facts.has |= all[type_number(v, member_type(v, type, i))].has;
    } else {
        facts.has |= is_bool(type) ? SW_HAS_PLAIN_BOOL : element->has;
        facts.has |= is_descriptor(type) || type->opcode == SPV_OP_TYPE_BUFFER_EXT ? SW_HAS_DESCRIPTOR : 0;
        if ((is_vector(type) || type->opcode == SPV_OP_TYPE_VECTOR_ID_EXT) && type->count > 4)
            facts.has |= SW_HAS_LONG_VECTOR;
    }
    facts.has = (facts.has & ~(unsigned)(SW_HAS_BUILT_IN_MEMBER | SW_HAS_INVARIANT_MEMBER)) | own;
    if (own & SW_HAS_BUILT_IN_MEMBER)
        facts.has &= ~(unsigned)SW_HAS_PLAIN_BOOL;
    return facts;
}

static struct sw_memory_state *make_state(sw_validator *v)
{
    type_facts *all = SW_NEW(v->arena, type_facts, v->types.count);
    for (uint32_t i = 0; i < v->types.count; i++)
        all[i] = find_facts(v, all, &v->types.records[i]);
    v->memory_state = SW_NEW(v->arena, struct sw_memory_state, 1);
    v->memory_state->types = all;
    return v->memory_state;
}

static inline struct sw_memory_state *state_of(sw_validator *v)
{
    return v->memory_state ? v->memory_state : make_state(v);
}

bool sw_type_has(sw_validator *v, val_type *type, unsigned facts)
{
    return state_of(v)->types[type_number(v, type)].has & facts;
}

val_type *sw_innermost(sw_validator *v, val_type *type)
{
    return is_array(type) ? state_of(v)->types[type_number(v, type)].innermost : type;
}

/* One step towards the origin, or the same number. Only earlier instructions count, so there is no cycle. */
static uint32_t step_back(const sw_validator *v, uint32_t number)
{
    val_inst *inst = &v->module->insts.items[number];
    if (!is_access_chain(inst->opcode) && inst->opcode != SPV_OP_COPY_OBJECT)
        return number;
    return SW_MIN(number, sw_spirv_def_number(v->module, word_at(inst, base_word(inst))));
}

val_inst *sw_origin_of(sw_validator *v, uint32_t pointer)
{
    struct sw_memory_state *state = state_of(v);
    if (!state->origins)
        state->origins = SW_NEW(v->arena, uint32_t, v->module->insts.count);
    uint32_t start = sw_spirv_def_number(v->module, pointer), last = start;
    while (!state->origins[last] && step_back(v, last) != last)
        last = step_back(v, last);
    uint32_t origin = state->origins[last] ? state->origins[last] : last;
    for (uint32_t at = start; at != last; at = step_back(v, at))
        state->origins[at] = origin;
    return &v->module->insts.items[origin];
}
