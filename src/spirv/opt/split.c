/* split.c - giving each member of a local structure or array a variable of its own. */
#include "spirv/opt/fold.h"
#include "spirv/opt/locals.h"

typedef struct splitter {
    sw_opt_locals *locals;
    const sw_edit_inst *whole;
    uint32_t type, count;
    uint32_t *members; /* their pointers' numbers, once made */
} splitter;

static uint32_t member_pointer(splitter *s, uint32_t index)
{
    sw_optimiser *o = s->locals->o;
    sw_editor *e = o->editor;
    if (s->members[index])
        return s->members[index];
    uint32_t initialiser = s->whole->count > 4
                               ? sw_opt_member_of_constant(o, sw_edit_resolved(e, s->whole->words[4]), index)
                               : 0;
    sw_edit_inst *member =
        sw_edit_add_local(e, s->locals->function, sw_edit_member_type(e, s->type, index), initialiser);
    if (sw_edit_find_decoration(e, s->whole->id, SPV_DECORATION_RELAXED_PRECISION) ||
        sw_edit_find_member_decoration(e, s->type, index, SPV_DECORATION_RELAXED_PRECISION))
        sw_edit_decorate(e, member->id, SW_OPERANDS(SPV_DECORATION_RELAXED_PRECISION));
    sw_opt_mark_aliased(o, member->id);
    return s->members[index] = sw_opt_add_pointer(s->locals, member);
}

static uint32_t member_id(splitter *s, uint32_t index)
{
    uint32_t pointer = member_pointer(s, index);
    return s->locals->pointers.items[pointer].def->id;
}

static void split_chain(splitter *s, sw_edit_inst *chain)
{
    sw_opt_locals *locals = s->locals;
    uint64_t index;
    sw_edit_scalar_bits(locals->o->editor, chain->words[4], &index);
    uint32_t member = member_pointer(s, (uint32_t)index), id = member_id(s, (uint32_t)index);
    if (chain->count > 5) {
        chain->words[3] = id;
        sw_edit_remove_words(chain, 4, 1);
        sw_opt_add_use(locals, member, chain, 3);
        return;
    }
    SW_OPT_EACH_USE (use, locals, sw_opt_pointer_number(locals, chain->id)) {
        use.inst->words[use.word] = id;
        sw_opt_add_use(locals, member, use.inst, use.word);
    }
    sw_edit_remove(locals->o->editor, chain);
}

static void split_load(splitter *s, sw_edit_inst *load)
{
    sw_editor *e = s->locals->o->editor;
    uint32_t *parts = SW_NEW_UNSET(s->locals->o->scratch, uint32_t, s->count);
    for (uint32_t i = 0; i < s->count; i++) {
        sw_edit_inst *part = sw_edit_emit(e, sw_edit_before(load), SPV_OP_LOAD,
                                          sw_edit_member_type(e, s->type, i), SW_OPERANDS(member_id(s, i)));
        sw_opt_add_use(s->locals, s->members[i], part, 3);
        part->mark = load->mark;
        parts[i] = part->id;
    }
    sw_edit_rewrite(e, load, SPV_OP_COMPOSITE_CONSTRUCT, load->type, (sw_operands){parts, s->count});
}

static void split_store(splitter *s, sw_edit_inst *store)
{
    sw_editor *e = s->locals->o->editor;
    sw_edit_cursor at = sw_edit_before(store);
    for (uint32_t i = 0; i < s->count; i++) {
        uint32_t part = sw_edit_emit(e, at, SPV_OP_COMPOSITE_EXTRACT, sw_edit_member_type(e, s->type, i),
                                     SW_OPERANDS(store->words[2], i))
                            ->id;
        sw_edit_inst *stored = sw_edit_emit(e, at, SPV_OP_STORE, 0, SW_OPERANDS(member_id(s, i), part));
        stored->mark = store->mark;
        sw_opt_add_use(s->locals, s->members[i], stored, 1);
    }
    sw_edit_remove(e, store);
}

/* Only the shader set can declare a part of a variable. */
static void split_description(splitter *s, sw_edit_inst *inst)
{
    sw_editor *e = s->locals->o->editor;
    for (uint32_t i = 0; i < s->count; i++) {
        if (!s->members[i] || inst->set != SPV_SET_SHADER_DEBUG ||
            !sw_opt_is_debug(inst, SPV_SHADER_DEBUG_DECLARE))
            continue;
        sw_edit_inst *part = sw_edit_insert(e, sw_edit_before(inst), sw_edit_duplicate(e, inst, 0));
        part->words[6] = member_id(s, i);
        sw_edit_add_words(e, part, SW_OPERANDS(sw_edit_uint(e, i)));
        sw_opt_add_use(s->locals, s->members[i], part, 6);
    }
    sw_edit_remove(e, inst);
}

static bool may_split(sw_opt_locals *locals, uint32_t variable)
{
    sw_optimiser *o = locals->o;
    const sw_edit_inst *def = locals->pointers.items[variable].def;
    SW_OPT_EACH_USE (use, locals, variable) {
        bool is_member = use.word == 3 && sw_opt_is_chain(use.inst) && use.inst->count > 4 &&
                         sw_opt_has_constant_indexes(o->editor, use.inst, 1);
        if (!is_member && !sw_opt_is_access(o->editor, use) && !sw_edit_is_debug_info(use.inst))
            return false;
    }
    return !sw_opt_has_vital_decorations(o->editor, def->id) &&
           (def->count == 4 || sw_opt_member_of_constant(o, sw_edit_resolved(o->editor, def->words[4]), 0));
}

static bool is_worth_splitting(sw_opt_locals *locals, uint32_t variable, const splitter *s)
{
    sw_optimiser *o = locals->o;
    sw_opt_usage usage = sw_opt_examine(locals, variable);
    uint64_t copying = (uint64_t)s->count * (usage.whole_loads + usage.whole_stores);
    if (copying > o->growth_left || (usage.escapes && o->has_addresses))
        return false;
    bool is_needed = usage.partial_stores || sw_opt_holdings(o, s->type) & SW_OPT_HOLDS_HANDLE;
    if (!is_needed && (!(usage.escapes || usage.is_indexed) || copying))
        return false;
    o->growth_left -= copying;
    return true;
}

static void split_variable(sw_opt_locals *locals, uint32_t variable)
{
    sw_optimiser *o = locals->o;
    sw_edit_inst *whole = locals->pointers.items[variable].def;
    splitter s = {locals, whole, sw_edit_pointee(o->editor, whole->id), 0, NULL};
    uint32_t opcode = sw_edit_def(o->editor, s.type)->opcode;
    if (opcode != SPV_OP_TYPE_STRUCT && opcode != SPV_OP_TYPE_ARRAY)
        return;
    s.count = sw_edit_member_count(o->editor, s.type);
    if (!s.count || s.count > o->split_limit || !may_split(locals, variable) ||
        !is_worth_splitting(locals, variable, &s))
        return;
    s.members = SW_NEW(o->scratch, uint32_t, s.count);
    SW_OPT_EACH_USE (use, locals, variable)
        if (!sw_edit_is_debug_info(use.inst))
            (use.inst->opcode == SPV_OP_LOAD    ? split_load
             : use.inst->opcode == SPV_OP_STORE ? split_store
                                                : split_chain)(&s, use.inst);
    SW_OPT_EACH_USE (use, locals, variable)
        if (sw_edit_is_debug_info(use.inst))
            split_description(&s, use.inst);
    sw_edit_remove(o->editor, whole);
    locals->changed = true;
}

void sw_opt_split(sw_opt_locals *locals)
{
    for (uint32_t at = 0; at < locals->variables.count; at++)
        split_variable(locals, locals->variables.items[at]);
}

bool sw_opt_split_variables(sw_optimiser *o, sw_edit_function *function)
{
    sw_opt_locals locals = sw_opt_find_locals(o, function);
    sw_opt_split(&locals);
    return locals.changed;
}
