/* locals.c - finding the uses of a function's variables in one sweep, and splitting aggregates. */
#include "spirv/opt/locals.h"

#include "spirv/opt/fold.h"

uint32_t sw_opt_add_pointer(sw_opt_locals *locals, sw_edit_inst *def)
{
    uint32_t number = locals->o->editor->ids.items[def->id].mark = locals->pointers.count;
    SW_PUSH(locals->o->scratch, &locals->pointers, (sw_opt_pointer){.def = def});
    if (def->opcode == SPV_OP_VARIABLE)
        SW_PUSH(locals->o->scratch, &locals->variables, number);
    return number;
}

void sw_opt_add_use(sw_opt_locals *locals, uint32_t pointer, sw_edit_inst *inst, uint32_t word)
{
    uint32_t *latest = &locals->pointers.items[pointer].uses;
    SW_PUSH(locals->o->scratch, &locals->uses, (sw_opt_use){inst, word, *latest});
    *latest = locals->uses.count - 1;
}

static bool derives(const sw_edit_inst *inst)
{
    return sw_opt_is_chain(inst) || inst->opcode == SPV_OP_COPY_OBJECT;
}

static void note_uses(sw_opt_locals *locals, sw_edit_inst *inst)
{
    for (uint32_t word = inst->type ? 3 : 1, count = inst->count; word < count; word++) {
        if (inst->kinds[word] != SPV_KIND_ID_REF)
            continue;
        const sw_edit_inst *def = sw_opt_operand(locals->o, inst, word);
        uint32_t pointer =
            def->opcode == SPV_OP_VARIABLE || derives(def) ? sw_opt_pointer_number(locals, def->id) : 0;
        if (!pointer)
            continue;
        sw_opt_add_use(locals, pointer, inst, word);
        if (word == 3 && derives(inst))
            sw_opt_add_pointer(locals, inst);
    }
}

static void expand_copy(sw_opt_locals *locals, sw_edit_inst *copy)
{
    sw_editor *e = locals->o->editor;
    sw_edit_resolve(e, copy);
    uint32_t to = copy->words[1], from = copy->words[2], type = sw_edit_pointee(e, from);
    if (sw_edit_word(copy, 3) || copy->count > 4 || !type || type != sw_edit_pointee(e, to) ||
        !(sw_opt_pointer_number(locals, to) || sw_opt_pointer_number(locals, from)))
        return;
    sw_edit_inst *load = sw_edit_emit(e, sw_edit_before(copy), SPV_OP_LOAD, type, SW_OPERANDS(from));
    load->mark = copy->mark - 1;
    note_uses(locals, load);
    sw_edit_rewrite(e, copy, SPV_OP_STORE, 0, SW_OPERANDS(to, load->id));
}

sw_opt_locals sw_opt_find_locals(sw_optimiser *o, sw_edit_function *function)
{
    sw_opt_locals locals = {.o = o, .function = function};
    SW_PUSH(o->scratch, &locals.pointers, (sw_opt_pointer){.def = o->editor->originals});
    SW_PUSH(o->scratch, &locals.uses, (sw_opt_use){0});
    for (sw_edit_inst *inst = function->first->first;
         inst->opcode == SPV_OP_VARIABLE || inst->opcode == SPV_OP_UNTYPED_VARIABLE_KHR ||
         sw_edit_is_debug_info(inst);
         inst = inst->next)
        if (inst->opcode == SPV_OP_VARIABLE)
            sw_opt_add_pointer(&locals, inst);
    if (!locals.variables.count)
        return locals;
    uint32_t serial = 0;
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        inst->mark = serial += 2;
        if (inst->opcode == SPV_OP_COPY_MEMORY)
            expand_copy(&locals, inst);
        if (inst->opcode != SPV_OP_PHI && !sw_opt_takes_no_pointer(inst))
            note_uses(&locals, inst);
    }
    SW_EDIT_EACH (block, function)
        SW_EDIT_EACH_PHI (phi, block)
            note_uses(&locals, phi);
    return locals;
}

static bool has_constant_indexes(const sw_editor *e, const sw_edit_inst *chain, uint32_t how_many)
{
    uint32_t type = sw_edit_pointee(e, chain->words[3]);
    for (uint32_t word = 4; word < chain->count && word - 4 < how_many; word++) {
        uint64_t index;
        if (!sw_edit_scalar_bits(e, chain->words[word], &index) || index >= sw_edit_member_count(e, type))
            return false;
        type = sw_edit_member_type(e, type, index);
    }
    return how_many < chain->count - 4u || type == sw_edit_pointee(e, chain->id);
}

/* Before HLSL is legalised, the types need not agree. */
static bool is_access(const sw_editor *e, sw_opt_use use)
{
    const sw_edit_inst *inst = use.inst;
    if ((inst->opcode != SPV_OP_LOAD && (inst->opcode != SPV_OP_STORE || use.word != 1)) ||
        !sw_opt_is_plain_access(inst))
        return false;
    return sw_edit_pointee(e, inst->words[use.word]) ==
           (inst->id ? inst : sw_edit_def(e, inst->words[2]))->type;
}

static bool has_binding_decorations(const sw_editor *e, uint32_t variable)
{
    SW_EDIT_EACH_NOTE (note, e, variable) {
        switch (sw_edit_decoration_kind(note)) {
        case UINT32_MAX:
        case SPV_DECORATION_RELAXED_PRECISION:
        case SPV_DECORATION_RESTRICT:
        case SPV_DECORATION_ALIASED:
        case SPV_DECORATION_RESTRICT_POINTER:
        case SPV_DECORATION_ALIASED_POINTER:
        case SPV_DECORATION_ALIGNMENT:
        case SPV_DECORATION_NON_WRITABLE:
        case SPV_DECORATION_NON_UNIFORM:
        case SPV_DECORATION_NO_CONTRACTION:
        case SPV_DECORATION_INVARIANT: break;
        default: return true;
        }
    }
    return false;
}

static void examine_use(sw_opt_locals *locals, sw_opt_usage *usage, sw_opt_use use, bool is_whole)
{
    sw_optimiser *o = locals->o;
    if (use.word == 3 && derives(use.inst)) {
        usage->is_indexed |= !has_constant_indexes(o->editor, use.inst, UINT32_MAX);
        SW_PUSH(o->scratch, &locals->derived, use.inst);
    } else if (is_access(o->editor, use)) {
        SW_PUSH(o->scratch, &locals->accesses, use.inst);
        usage->whole_loads += is_whole && use.inst->opcode == SPV_OP_LOAD;
        if (use.inst->opcode == SPV_OP_STORE) {
            ++*(is_whole ? &usage->whole_stores : &usage->partial_stores);
            usage->store = use.inst;
        }
    } else if (sw_edit_is_debug_info(use.inst)) {
        SW_PUSH(o->scratch, &locals->accesses, use.inst);
    } else {
        usage->escapes = true;
    }
}

sw_opt_usage sw_opt_examine(sw_opt_locals *locals, uint32_t variable)
{
    const sw_edit_inst *def = locals->pointers.items[variable].def;
    sw_opt_usage usage = {.escapes = has_binding_decorations(locals->o->editor, def->id)};
    locals->accesses.count = locals->derived.count = 0;
    SW_OPT_EACH_USE (use, locals, variable)
        examine_use(locals, &usage, use, true);
    for (uint32_t at = 0; at < locals->derived.count; at++)
        SW_OPT_EACH_USE (use, locals, sw_opt_pointer_number(locals, locals->derived.items[at]->id))
            examine_use(locals, &usage, use, false);
    return usage;
}

/* Splitting */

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
                         has_constant_indexes(o->editor, use.inst, 1);
        if (!is_member && !is_access(o->editor, use) && !sw_edit_is_debug_info(use.inst))
            return false;
    }
    return !has_binding_decorations(o->editor, def->id) &&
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
