/* locals.c - finding the uses of a function's variables in one sweep. */
#include "spirv/opt/locals.h"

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
         sw_spirv_is_variable(inst->opcode) || sw_edit_is_debug_info(inst); inst = inst->next)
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

bool sw_opt_has_constant_indexes(const sw_editor *e, const sw_edit_inst *chain, uint32_t how_many)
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
bool sw_opt_is_access(const sw_editor *e, sw_opt_use use)
{
    const sw_edit_inst *inst = use.inst;
    if ((inst->opcode != SPV_OP_LOAD && (inst->opcode != SPV_OP_STORE || use.word != 1)) ||
        !sw_opt_is_plain_access(inst))
        return false;
    return sw_edit_pointee(e, inst->words[use.word]) ==
           (inst->id ? inst : sw_edit_def(e, inst->words[2]))->type;
}

bool sw_opt_has_vital_decorations(const sw_editor *e, uint32_t variable)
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
        usage->is_indexed |= !sw_opt_has_constant_indexes(o->editor, use.inst, UINT32_MAX);
        SW_PUSH(o->scratch, &locals->derived, use.inst);
    } else if (sw_opt_is_access(o->editor, use)) {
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
    sw_opt_usage usage = {.escapes = sw_opt_has_vital_decorations(locals->o->editor, def->id)};
    locals->accesses.count = locals->derived.count = 0;
    SW_OPT_EACH_USE (use, locals, variable)
        examine_use(locals, &usage, use, true);
    for (uint32_t at = 0; at < locals->derived.count; at++)
        SW_OPT_EACH_USE (use, locals, sw_opt_pointer_number(locals, locals->derived.items[at]->id))
            examine_use(locals, &usage, use, false);
    return usage;
}
