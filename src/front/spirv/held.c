/* held.c - a shader's variables that are set once need no memory: their pointers just carry the value.
 *
 * Most of glslang's are such, since it gives one to every named result and every argument. The `promote` pass
 * would find them too, but only after their loads and stores had been made. */
#include "front/spirv/reader.h"

enum { DEEPEST_SEARCH = 4 }; /* through access chains and calls */

/* Gives the form that the chain leads to and adds to `*first`, or NULL unless each index is a constant in
 * range. */
static const spv_form *follow_chain(const spv_reader *reader, spv_inst *chain, const spv_form *form,
                                    uint32_t *first)
{
    for (uint32_t word = 4; word < chain->count; word++) {
        uint64_t index;
        if (!sw_spv_constant_bits(reader, chain->words[word], 0, &index) || index >= form->count)
            return NULL;
        *first += first_part_of(form, (uint32_t)index);
        form = form_inside(form, (uint32_t)index);
    }
    return form;
}

static bool is_chain(spv_inst *inst)
{
    return inst->opcode == SPV_OP_ACCESS_CHAIN || inst->opcode == SPV_OP_IN_BOUNDS_ACCESS_CHAIN;
}

/* 0 if the function has no body. */
static uint32_t parameter_for(const spv_reader *reader, spv_inst *call, uint32_t word)
{
    spv_inst *parameter = definition_of(reader, call->words[3]);
    for (uint32_t at = 4; parameter && at <= word; at++)
        parameter = sw_spv_next_parameter(parameter);
    return parameter ? parameter->id : 0;
}

static bool comes_after(const spv_reader *reader, spv_inst *store, spv_inst *user)
{
    return store->block == user->block
               ? store < user
               : sw_dominates(&reader->source.flow.dominators, store->block, user->block);
}

/* `store` may be NULL. Otherwise it is the one use that writes, and must come before all others. */
static bool is_only_read(spv_reader *reader, uint32_t pointer, const spv_form *form, spv_inst *store,
                         unsigned depth)
{
    sw_spirv_use_list uses = sw_spirv_uses_of(&reader->source.uses, pointer);
    if (!form || !pointer || depth > DEEPEST_SEARCH)
        return false;
    sw_spv_spend(reader, uses.count);
    SW_EACH (use, &uses) {
        spv_inst *user = &reader->source.module->insts.items[use->inst];
        if (!user->block || user == store ||
            (user->opcode == SPV_OP_EXT_INST && sw_spirv_set_is_non_semantic(user->set)))
            continue;
        if (store && !comes_after(reader, store, user))
            return false;
        uint32_t unused = 0;
        bool reads =
            user->opcode == SPV_OP_LOAD ? form_named(reader, user->type) == form
            : is_chain(user)
                ? is_only_read(reader, user->id, follow_chain(reader, user, form, &unused), NULL, depth + 1)
                : user->opcode == SPV_OP_FUNCTION_CALL &&
                      is_only_read(reader, parameter_for(reader, user, use->word), form, NULL, depth + 1);
        if (!reads)
            return false;
    }
    return true;
}

static spv_inst *first_store(const spv_reader *reader)
{
    sw_spirv_use_list uses = sw_spirv_uses_of(&reader->source.uses, reader->inst->id);
    SW_EACH (use, &uses) {
        spv_inst *user = &reader->source.module->insts.items[use->inst];
        if (user->opcode == SPV_OP_STORE && use->word == 1)
            return user;
    }
    return NULL;
}

static void hold(spv_reader *reader, uint32_t pointer, const sw_value *parts)
{
    spv_value *value = &reader->values[sw_spirv_def_number(reader->source.module, pointer)];
    *value = (spv_value){parts,
                         form_named(reader, definition_of(reader, pointer)->type),
                         {.is_held = true},
                         reader->generation};
}

bool sw_spv_hold_variable(spv_reader *reader, const spv_form *form)
{
    const sw_spirv_decoration *built_in = decoration_of(reader, reader->inst->id, SPV_DECORATION_BUILT_IN);
    spv_inst *store = reader->inst->block ? first_store(reader) : NULL;
    if (!reader->is_shader || (!built_in && !store) || form->holds_pointers ||
        reader->inst->opcode != SPV_OP_VARIABLE || !is_only_read(reader, reader->inst->id, form, store, 0))
        return false;
    sw_value *parts = sw_spv_new_parts(reader, form);
    if (built_in)
        sw_spv_built_in(reader, built_in->value, form, parts);
    hold(reader, reader->inst->id, parts);
    return true;
}

bool sw_spv_read_held(spv_reader *reader)
{
    spv_inst *inst = reader->inst;
    bool is_store = inst->opcode == SPV_OP_STORE;
    if (!is_store && inst->opcode != SPV_OP_LOAD && !is_chain(inst))
        return false;
    const spv_value *pointer = value_at(reader, is_store ? 1 : 3);
    uint32_t first = 0;
    if (!pointer->traits.is_held)
        return false;
    if (is_store)
        hold(reader, inst->words[1], sw_spv_parts(reader, 2, pointer->form->element->part_count));
    else if (inst->opcode == SPV_OP_LOAD)
        sw_spv_define(reader, pointer->parts, (spv_traits){0});
    else if (follow_chain(reader, inst, pointer->form->element, &first))
        hold(reader, inst->id, pointer->parts + first);
    return true;
}
