/* specialise.c - giving specialisation constants their values, and computing with them. */
#include "spirv/numbers.h"
#include "spirv/opt/fold.h"
#include "spirv/opt/passes.h"

void sw_opt_freeze_specialisations(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS]) {
        if (!sw_opt_is_settable(inst))
            continue;
        sw_edit_rewrite(e, inst, inst->opcode - (SPV_OP_SPEC_CONSTANT - SPV_OP_CONSTANT), inst->type,
                        sw_edit_words_from(inst, 3));
        SW_EDIT_EACH_NOTE (note, e, inst->id)
            if (sw_edit_decoration_kind(note) == SPV_DECORATION_SPEC_ID)
                sw_edit_remove(e, note);
    }
    sw_edit_forget_declared(e);
}

static void set_value(sw_editor *e, sw_edit_inst *inst, uint32_t id, sw_string text)
{
    const sw_edit_inst *type = sw_edit_def(e, inst->type);
    sw_spirv_number_type number = sw_spirv_declared_number_type(type->words, type->count);
    uint64_t bits;
    if (inst->opcode != SPV_OP_SPEC_CONSTANT && (sw_string_is(text, "true") || sw_string_is(text, "false"))) {
        sw_edit_rewrite(e, inst, text.text[0] == 't' ? SPV_OP_SPEC_CONSTANT_TRUE : SPV_OP_SPEC_CONSTANT_FALSE,
                        inst->type, SW_NO_OPERANDS);
        return;
    }
    if (inst->opcode != SPV_OP_SPEC_CONSTANT || !sw_spirv_has_literals(number) ||
        sw_spirv_read_number(text, number, &bits) != SW_SPIRV_READ)
        sw_fail(e->arena->context, SW_INVALID_USAGE, SW_NOWHERE,
                "`%.*s` is not a value that specialisation constant %u can have", SW_STRING_ARGS(text), id);
    for (uint32_t word = 3; word < SW_MIN(inst->count, 5); word++)
        inst->words[word] = (uint32_t)(bits >> 32 * (word - 3));
}

void sw_opt_set_specialisations(sw_optimiser *o, const char *settings)
{
    static const char spaces[] = " \t\r\n";
    sw_editor *e = o->editor;
    sw_map numbers = {.arena = o->scratch};
    SW_VECTOR(sw_string) values = {0};
    for (const char *at = settings + strspn(settings, spaces); *at; at += strspn(at, spaces)) {
        size_t length = strcspn(at, spaces), digits = strcspn(at, ":");
        uint64_t id;
        if (digits + 1 >= length ||
            sw_spirv_read_number((sw_string){at, digits}, SW_SPIRV_WORD_TYPE, &id) != SW_SPIRV_READ ||
            sw_map_get(&numbers, id))
            sw_fail(e->arena->context, SW_INVALID_USAGE, SW_NOWHERE,
                    "`%.*s` should be ID:VALUE, with an id that is given once", (int)length, at);
        SW_PUSH(o->scratch, &values, (sw_string){at + digits + 1, length - digits - 1});
        *sw_map_slot(&numbers, id) = values.count;
        at += length;
    }
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS]) {
        const sw_edit_inst *note =
            sw_opt_is_settable(inst) ? sw_edit_find_decoration(e, inst->id, SPV_DECORATION_SPEC_ID) : NULL;
        if (note && values.items && sw_map_get(&numbers, note->words[3]))
            set_value(e, inst, note->words[3], values.items[sw_map_get(&numbers, note->words[3]) - 1]);
    }
}

/* The constant that it comes to, or 0. `aside` holds the operation for a moment, as an ordinary instruction.
 */
static uint32_t evaluate(sw_optimiser *o, const sw_edit_inst *inst, sw_edit_block *aside)
{
    if (inst->opcode == SPV_OP_SPEC_CONSTANT_COMPOSITE)
        return sw_opt_constant_of_members(o, inst->type, sw_edit_words_from(inst, 3));
    if (inst->opcode != SPV_OP_SPEC_CONSTANT_OP || inst->kinds[inst->count - 1] == SW_SPIRV_WORD_UNKNOWN)
        return 0;
    sw_edit_inst *operation = sw_edit_emit(o->editor, sw_edit_end_of(aside), inst->words[3], inst->type,
                                           sw_edit_words_from(inst, 4));
    uint64_t condition;
    uint32_t result =
        operation->opcode == SPV_OP_SELECT && sw_edit_scalar_bits(o->editor, operation->words[3], &condition)
            ? operation->words[condition ? 4 : 5]
            : sw_opt_evaluate(o, operation);
    if (!result)
        result = sw_opt_fold_composite(o, operation);
    sw_edit_remove(o->editor, operation);
    return sw_opt_is_constant(o, result) ? result : 0;
}

/* The section is built again in order, so that a new constant comes before the types that need it. */
void sw_opt_fold_specialisations(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    sw_edit_block *section = &e->sections[SW_SECTION_DECLARATIONS], waiting = {0}, aside = {0};
    SW_EDIT_EACH (inst, section)
        sw_edit_insert(e, sw_edit_end_of(&waiting), inst);
    sw_edit_forget_declared(e);
    SW_EDIT_EACH (inst, &waiting) {
        sw_edit_resolve(e, inst);
        const sw_edit_inst *constant = sw_edit_def(e, evaluate(o, inst, &aside));
        inst->is_indexed = false;
        inst->facts = 0;
        sw_edit_insert(e, sw_edit_end_of(section), inst);
        if (constant->id && (e->has_unknown || sw_edit_is_decorated(e, inst->id)))
            sw_edit_rewrite(e, inst, constant->opcode, inst->type, sw_edit_words_from(constant, 3));
        else if (constant->id)
            sw_opt_forward(o, inst, constant->id);
    }
    sw_edit_settle(e);
}
