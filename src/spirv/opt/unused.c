/* unused.c - the passes that each remove one kind of declaration that is not used. */
#include "spirv/opt/calls.h"
#include "spirv/types.h"

/* Leaves in each definition's `mark` how many uses it has. */
static void count_uses(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    sw_edit_settle(e);
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS])
        inst->mark = 0;
    SW_EDIT_EACH_IN_MODULE (inst, e) {
        for (uint32_t word = 1 + sw_edit_is_note(inst->opcode); word < inst->count; word++)
            if (sw_spirv_is_reference(inst->kinds[word]) || inst->kinds[word] == SW_SPIRV_WORD_UNKNOWN)
                sw_edit_def(e, inst->words[word])->mark +=
                    word != sw_opt_described_word(inst) ||
                    sw_edit_def(e, inst->words[word])->opcode != SPV_OP_VARIABLE;
    }
    SW_EACH (place, &e->places) {
        const sw_edit_inst *line = place->parts[SW_PLACE_DEBUG_LINE];
        for (uint32_t word = 5; line && word < line->count; word++)
            sw_edit_def(e, line->words[word])->mark++;
    }
}

/* Going backwards, each is reached after all that use it. */
static void remove_unused(sw_optimiser *o, bool variables)
{
    sw_editor *e = o->editor;
    count_uses(o);
    for (sw_edit_inst *inst = e->sections[SW_SECTION_DECLARATIONS].last, *previous; inst; inst = previous) {
        previous = inst->previous;
        bool is_of_kind =
            variables ? inst->opcode == SPV_OP_VARIABLE : sw_spirv_declares_constant(inst->opcode);
        if (!is_of_kind || inst->mark || sw_opt_must_stay(o, inst))
            continue;
        SW_EDIT_EACH_REFERENCE (word, inst)
            sw_edit_def(e, inst->words[word])->mark--;
        sw_edit_remove(e, inst);
    }
    sw_opt_forget_the_removed(o);
}

void sw_opt_remove_dead_constants(sw_optimiser *o)
{
    remove_unused(o, false);
}

void sw_opt_remove_dead_variables(sw_optimiser *o)
{
    remove_unused(o, true);
}

/* Interfaces. A variable's or function's `mark` is the number of the last entry point found to reach it. */

static void reach_from(sw_optimiser *o, sw_edit_inst *start, uint32_t number)
{
    SW_VECTOR(sw_edit_inst *) pending = {0};
    SW_PUSH(o->scratch, &pending, start);
    while (pending.count) {
        sw_edit_inst *def = SW_POP(&pending);
        if (def->mark == number)
            continue;
        def->mark = number;
        if (def->opcode == SPV_OP_VARIABLE && def->count > 4)
            SW_PUSH(o->scratch, &pending, sw_opt_operand(o, def, 4));
        if (def->opcode != SPV_OP_FUNCTION)
            continue;
        SW_EDIT_EACH_IN_FUNCTION (inst, def->block->function) {
            SW_EDIT_EACH_REFERENCE (word, inst) {
                sw_edit_inst *used = sw_opt_operand(o, inst, word);
                if (used->type && !used->block->label && used->mark != number)
                    SW_PUSH(o->scratch, &pending, used);
            }
        }
    }
}

void sw_opt_trim_interfaces(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    uint32_t number = 0;
    if (e->has_unknown || o->preserve_interface)
        return;
    SW_EDIT_EACH_IN_MODULE (inst, e)
        inst->mark = 0;
    SW_EDIT_EACH (entry, &e->sections[SW_SECTION_ENTRY_POINTS]) {
        reach_from(o, sw_edit_def(e, entry->words[2]), ++number);
        uint32_t kept = sw_edit_interface_start(entry);
        for (uint32_t word = kept; word < entry->count; word++) {
            const sw_edit_inst *variable = sw_edit_def(e, entry->words[word]);
            bool is_written = sw_edit_word(variable, 3) == SPV_STORAGE_CLASS_OUTPUT &&
                              (variable->count > 4 || o->legalising);
            if (variable->mark == number || is_written || sw_opt_clears_shared_blocks(o, variable) ||
                sw_opt_asks_for_samples(o, variable))
                entry->words[kept++] = entry->words[word];
        }
        sw_edit_remove_words(entry, kept, entry->count - kept);
    }
}
