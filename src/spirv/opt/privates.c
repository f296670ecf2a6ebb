/* privates.c - a Private variable becomes a local one of each entry point that uses it.
 *
 * Only where no other function uses it, for a function that is called twice must find what it left there. */
#include "spirv/opt/passes.h"

/* The `mark` of each variable, and of each function for those in it. Nothing may call an entry point. */
enum { STAYS = 0, MOVES = 1 };

static bool is_private_pointer(const sw_editor *e, const sw_edit_inst *def)
{
    return (def->opcode == SPV_OP_VARIABLE || sw_opt_is_chain(def) || def->opcode == SPV_OP_COPY_OBJECT) &&
           sw_edit_storage(e, def->id) == SPV_STORAGE_CLASS_PRIVATE;
}

static bool is_plain_use(const sw_edit_inst *inst, uint32_t word)
{
    return inst->opcode == SPV_OP_LOAD || (inst->opcode == SPV_OP_STORE && word == 1) ||
           inst->opcode == SPV_OP_COPY_MEMORY || sw_opt_is_chain(inst) || inst->opcode == SPV_OP_COPY_OBJECT;
}

static void check_uses(sw_optimiser *o, sw_edit_inst *inst, bool is_in_entry_point)
{
    sw_editor *e = o->editor;
    if (sw_opt_takes_no_pointer(inst) || (is_in_entry_point && is_plain_use(inst, 0)) ||
        sw_edit_is_debug_info(inst))
        return;
    for (uint32_t word = inst->type ? 3 : 1; word < inst->count; word++) {
        if (inst->kinds[word] != SPV_KIND_ID_REF)
            continue;
        sw_edit_inst *def = sw_opt_operand(o, inst, word);
        if ((is_in_entry_point && is_plain_use(inst, word)) || !is_private_pointer(e, def))
            continue;
        while (def->opcode != SPV_OP_VARIABLE && is_private_pointer(e, def))
            def = sw_opt_operand(o, def, 3);
        def->mark = STAYS;
    }
}

static bool moves(const sw_edit_inst *def)
{
    return def->opcode == SPV_OP_VARIABLE && def->words[3] == SPV_STORAGE_CLASS_PRIVATE && def->mark == MOVES;
}

static uint32_t local_for(sw_editor *e, sw_edit_function *function, const sw_edit_inst *global)
{
    if (sw_edit_copy_of(e, global->id) == global->id) {
        uint32_t local =
            sw_edit_add_local(e, function, sw_edit_pointee(e, global->id), sw_edit_word(global, 4))->id;
        SW_EDIT_EACH_NOTE (note, e, global->id)
            sw_edit_copy_note(e, note, local);
        sw_edit_map(e, global->id, local);
    }
    return sw_edit_copy_of(e, global->id);
}

static void localise(sw_optimiser *o, sw_edit_function *function)
{
    sw_editor *e = o->editor;
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        if (!is_plain_use(inst, 1))
            continue;
        for (uint32_t word = inst->id ? 3 : 1, end = inst->id ? 4 : 3; word < end; word++)
            if (moves(sw_opt_operand(o, inst, word)))
                inst->words[word] = local_for(e, function, sw_edit_def(e, inst->words[word]));
        if (inst->id && is_private_pointer(e, inst))
            sw_opt_retype_pointer(e, inst);
    }
    sw_edit_forget_copies(e);
}

void sw_opt_localise_privates(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    if (!o->has_private_variables || e->has_unknown || o->has_addresses)
        return;
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS]) {
        inst->mark = inst->opcode == SPV_OP_VARIABLE &&
                     !sw_edit_find_decoration(e, inst->id, SPV_DECORATION_LINKAGE_ATTRIBUTES);
        if (sw_spirv_is_variable(inst->opcode) || inst->opcode == SPV_OP_EXT_INST)
            check_uses(o, inst, false);
    }
    SW_EDIT_EACH (function, e)
        function->head.first->mark = STAYS;
    SW_EDIT_EACH (entry, &e->sections[SW_SECTION_ENTRY_POINTS]) {
        sw_edit_def(e, entry->words[2])->mark = MOVES;
        for (uint32_t word = sw_edit_interface_start(entry); o->preserve_interface && word < entry->count;
             word++)
            sw_edit_def(e, entry->words[word])->mark = STAYS;
    }
    SW_EDIT_EACH (function, e)
        SW_EDIT_EACH_IN_FUNCTION (inst, function)
            check_uses(o, inst, function->head.first->mark == MOVES);
    SW_EDIT_EACH (function, e)
        if (function->head.first->mark == MOVES)
            localise(o, function);
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS])
        if (moves(inst))
            sw_edit_remove(e, inst);
    sw_opt_forget_the_removed(o);
}
