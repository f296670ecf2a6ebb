/* copies.c - reading memory where it is, rather than from a copy of it.
 *
 * A local array that is indexed at run time is often a copy of a uniform one, made whole or member by member.
 * And a large value that is loaded for a few of its members need not be loaded at all. */
#include "spirv/opt/locals.h"
#include "spirv/types.h"

enum { DEEPEST_COPY = 6, LONGEST_PATH = 16 };

/* A part of what a pointer leads to. */
typedef struct source {
    uint32_t pointer, count, indexes[LONGEST_PATH];
} source;

static bool find_source(sw_optimiser *o, uint32_t value, unsigned depth, source *found);

static uint32_t type_of_source(const sw_editor *e, const source *from)
{
    uint32_t type = sw_edit_pointee(e, from->pointer);
    for (uint32_t i = 0; i < from->count; i++)
        type = sw_edit_member_type(e, type, from->indexes[i]);
    return type;
}

static bool find_source_of_parts(sw_optimiser *o, const sw_edit_inst *construct, unsigned depth,
                                 source *found)
{
    uint32_t count = construct->count - 3u;
    for (uint32_t i = 0; i < count; i++) {
        source part;
        if (!find_source(o, construct->words[3 + i], depth, &part) || !part.count ||
            part.indexes[--part.count] != i)
            return false;
        if (i == 0)
            *found = part;
        if (part.pointer != found->pointer || part.count != found->count ||
            memcmp(part.indexes, found->indexes, part.count * sizeof(uint32_t)) != 0)
            return false;
    }
    uint32_t type = count ? type_of_source(o->editor, found) : 0;
    return count && sw_edit_member_count(o->editor, type) == count &&
           sw_edit_def(o->editor, type)->opcode == sw_edit_def(o->editor, construct->type)->opcode;
}

static bool is_loaded_from_constant_memory(const sw_optimiser *o, const sw_edit_inst *load)
{
    if (load->opcode != SPV_OP_LOAD || !sw_opt_is_plain_access(load))
        return false;
    const sw_edit_inst *root = sw_opt_root_of(o, load->words[3]);
    return sw_opt_is_read_only(o, root) &&
           !(root->words[3] == SPV_STORAGE_CLASS_UNIFORM && sw_opt_is_descriptor_array(o, root));
}

static bool find_source(sw_optimiser *o, uint32_t value, unsigned depth, source *found)
{
    sw_edit_inst *def = sw_edit_def(o->editor, sw_edit_resolved(o->editor, value));
    if (!depth || sw_edit_find_decoration(o->editor, def->id, SPV_DECORATION_NON_UNIFORM))
        return false;
    switch (def->opcode) {
    case SPV_OP_COPY_OBJECT:
    case SPV_OP_COPY_LOGICAL: return find_source(o, def->words[3], depth - 1, found);
    case SPV_OP_COMPOSITE_CONSTRUCT: return find_source_of_parts(o, def, depth - 1, found);
    case SPV_OP_COMPOSITE_EXTRACT:
        if (!find_source(o, def->words[3], depth - 1, found) || found->count + def->count - 4 > LONGEST_PATH)
            return false;
        for (uint32_t word = 4; word < def->count; word++)
            found->indexes[found->count++] = def->words[word];
        return true;
    default:
        if (!is_loaded_from_constant_memory(o, def))
            return false;
        *found = (source){.pointer = sw_opt_operand(o, def, 3)->id};
        return !sw_edit_find_decoration(o->editor, found->pointer, SPV_DECORATION_NON_UNIFORM);
    }
}

static uint32_t emit_chain(sw_editor *e, sw_edit_cursor at, const source *from)
{
    uint32_t words[1 + LONGEST_PATH] = {from->pointer};
    if (!from->count)
        return from->pointer;
    for (uint32_t i = 0; i < from->count; i++)
        words[1 + i] = sw_edit_uint(e, from->indexes[i]);
    uint32_t type = sw_edit_pointer_type(e, sw_edit_storage(e, from->pointer), type_of_source(e, from));
    return sw_edit_emit(e, at, SPV_OP_ACCESS_CHAIN, type, (sw_operands){words, 1 + from->count})->id;
}

uint32_t sw_opt_pointer_to_value(sw_optimiser *o, sw_edit_cursor at, uint32_t value)
{
    source from;
    return find_source(o, value, DEEPEST_COPY, &from) ? emit_chain(o->editor, at, &from) : 0;
}

/* The source may be laid out otherwise than the copy, and so have other types until the numbers are reached.
 */
static bool loads_agree(sw_opt_locals *locals, uint32_t variable, uint32_t type)
{
    sw_editor *e = locals->o->editor;
    e->ids.items[variable].copy = type;
    SW_EACH (chain, &locals->derived)
        e->ids.items[(*chain)->id].copy =
            sw_opt_type_after_indexes(e, e->ids.items[(*chain)->words[3]].copy, *chain);
    bool agree = true;
    SW_EACH (access, &locals->accesses)
        agree &=
            (*access)->opcode != SPV_OP_LOAD || e->ids.items[(*access)->words[3]].copy == (*access)->type;
    SW_EACH (chain, &locals->derived)
        e->ids.items[(*chain)->id].copy = 0;
    e->ids.items[variable].copy = 0;
    return agree;
}

static bool precedes(sw_opt_locals *locals, const sw_edit_inst *first, const sw_edit_inst *second)
{
    sw_edit_flow flow = sw_opt_flow(locals->o, locals->function);
    return first->block == second->block
               ? first->mark <= second->mark
               : sw_dominates(&flow.facts.dominators, first->block->number, second->block->number);
}

static bool read_from_source(sw_opt_locals *locals, uint32_t pointer, sw_edit_inst *store)
{
    sw_optimiser *o = locals->o;
    sw_editor *e = o->editor;
    sw_edit_inst *variable = locals->pointers.items[pointer].def;
    source from;
    if (!find_source(o, store->words[2], DEEPEST_COPY, &from) ||
        !loads_agree(locals, variable->id, type_of_source(e, &from)))
        return false;
    /* Inputs cannot all be indexed at run time. */
    uint32_t storage = sw_edit_storage(e, from.pointer);
    if (storage == SPV_STORAGE_CLASS_INPUT && !o->legalising)
        return false;
    SW_OPT_EACH_USE (use, locals, pointer)
        if (!sw_edit_is_debug_info(use.inst) && !precedes(locals, store, use.inst))
            return false;
    uint32_t base = emit_chain(e, sw_edit_before(store), &from);
    SW_OPT_EACH_USE (use, locals, pointer) {
        if (use.inst == store || sw_edit_is_debug_info(use.inst))
            sw_edit_remove(e, use.inst);
        else
            use.inst->words[use.word] = base;
    }
    SW_EACH (chain, &locals->derived)
        sw_opt_retype_pointer(e, *chain);
    sw_edit_remove(e, variable);
    return true;
}

void sw_opt_bypass(sw_opt_locals *locals, uint32_t variable, sw_opt_usage usage)
{
    sw_editor *e = locals->o->editor;
    sw_edit_inst *def = locals->pointers.items[variable].def;
    if (usage.whole_stores != 1 || usage.partial_stores)
        return;
    const sw_edit_inst *value = sw_opt_operand(locals->o, usage.store, 2);
    if (def->count == 4 && sw_spirv_declares_constant(value->opcode)) {
        sw_edit_add_words(e, def, SW_OPERANDS(value->id));
        sw_edit_remove(e, usage.store);
    } else {
        locals->changed |= read_from_source(locals, variable, usage.store);
    }
}

/* Narrowing loads */

static bool is_aggregate(const sw_editor *e, uint32_t type)
{
    return sw_edit_def(e, type)->opcode == SPV_OP_TYPE_STRUCT ||
           sw_edit_def(e, type)->opcode == SPV_OP_TYPE_ARRAY;
}

/* Each candidate's mark counts the extractions from it, or is UINT32_MAX if anything else uses it. */
static bool count_extractions(sw_optimiser *o, sw_edit_function *function)
{
    bool has_candidates = false;
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        bool is_candidate = inst->opcode == SPV_OP_LOAD && is_aggregate(o->editor, inst->type) &&
                            is_loaded_from_constant_memory(o, inst);
        inst->mark = is_candidate ? 0 : UINT32_MAX;
        has_candidates |= is_candidate;
    }
    if (!has_candidates)
        return false;
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        SW_EDIT_EACH_REFERENCE (word, inst) {
            sw_edit_inst *def = sw_opt_operand(o, inst, word);
            if (def->opcode == SPV_OP_LOAD && def->mark != UINT32_MAX && !sw_edit_is_debug_info(inst))
                def->mark = inst->opcode == SPV_OP_COMPOSITE_EXTRACT ? def->mark + 1 : UINT32_MAX;
        }
    }
    return true;
}

bool sw_opt_narrow_loads(sw_optimiser *o, sw_edit_function *function)
{
    sw_editor *e = o->editor;
    bool changed = false;
    if (!count_extractions(o, function))
        return false;
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        const sw_edit_inst *load =
            inst->opcode == SPV_OP_COMPOSITE_EXTRACT ? sw_opt_operand(o, inst, 3) : inst;
        if (load == inst || load->opcode != SPV_OP_LOAD || load->mark == UINT32_MAX)
            continue;
        bool is_sparse = (float)load->mark < o->narrowing_share * (float)sw_edit_member_count(e, load->type);
        uint32_t pointer = is_sparse || sw_opt_holdings(o, load->type)
                               ? sw_opt_pointer_to_value(o, sw_edit_before(inst), inst->id)
                               : 0;
        if (!pointer)
            continue;
        sw_edit_rewrite(e, inst, SPV_OP_LOAD, inst->type, SW_OPERANDS(pointer));
        changed = true;
    }
    return changed;
}
