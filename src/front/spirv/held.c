/* held.c - loads, stores and access chains of the variables that are held, which make no code. */
#include "front/spirv/held.h"

static void point_at(spv_reader *reader, uint32_t variable, uint32_t first_part)
{
    sw_value *parts = SW_NEW_UNSET(reader->arena, sw_value, HELD_POINTER_PARTS);
    parts[HELD_VARIABLE] = variable;
    parts[HELD_FIRST_PART] = first_part;
    sw_spv_define(reader, parts, (spv_traits){.is_held = true});
}

static const sw_value *initial_parts(spv_reader *reader, const spv_candidate *variable)
{
    const sw_spirv_decoration *built_in = decoration_of(reader, reader->inst->id, SPV_DECORATION_BUILT_IN);
    if (!built_in && reader->inst->count > 4)
        return sw_spv_parts(reader, 4, variable->form->part_count);
    sw_value *parts = sw_spv_new_parts(reader, variable->form);
    if (built_in)
        sw_spv_built_in(reader, built_in->value, variable->form, parts);
    else
        sw_spv_fill(reader, variable->form, reader->module->robustness != SW_ROBUST_NONE, parts);
    return parts;
}

bool sw_spv_hold_variable(spv_reader *reader)
{
    uint32_t number = reader->held->numbers[sw_spirv_number(reader->source.module, reader->inst)];
    if (!number || !reader->held->candidates.items[number].is_held)
        return false;
    spv_candidate *variable = &reader->held->candidates.items[number];
    variable->parts = variable->is_set_first ? NULL : initial_parts(reader, variable);
    point_at(reader, number, 0);
    return true;
}

static spv_candidate *variable_at(const spv_reader *reader, const spv_value *pointer)
{
    return &reader->held->candidates.items[pointer->parts[HELD_VARIABLE]];
}

static void overwrite(spv_reader *reader, const spv_value *pointer, const sw_value *parts)
{
    spv_candidate *variable = variable_at(reader, pointer);
    SW_PUSH(reader->module->arena, &reader->held->trail,
            (spv_overwrite){pointer->parts[HELD_VARIABLE], variable->parts});
    variable->parts = parts;
}

spv_contents sw_spv_contents(spv_reader *reader, uint32_t id)
{
    const spv_value *pointer = sw_spv_value(reader, id);
    if (!pointer->traits.is_held)
        return (spv_contents){0};
    const spv_candidate *variable = variable_at(reader, pointer);
    return (spv_contents){variable->parts, variable->form->part_count};
}

void sw_spv_set_contents(spv_reader *reader, uint32_t id, const sw_value *parts)
{
    overwrite(reader, sw_spv_value(reader, id), parts);
}

void sw_spv_retrace(spv_reader *reader, uint32_t length)
{
    spv_held *held = reader->held;
    while (held->trail.count > length) {
        spv_overwrite undone = SW_POP(&held->trail);
        held->candidates.items[undone.variable].parts = undone.before;
    }
}

static void store(spv_reader *reader, const spv_value *pointer)
{
    const spv_candidate *variable = variable_at(reader, pointer);
    uint32_t count = pointer->form->element->part_count, total = variable->form->part_count;
    const sw_value *parts = sw_spv_parts(reader, 2, count);
    if (count < total) {
        sw_spv_spend(reader, total);
        sw_value *whole = sw_copy(reader->arena, variable->parts, total, sizeof *whole);
        memcpy(whole + pointer->parts[HELD_FIRST_PART], parts, count * sizeof *whole);
        parts = whole;
    }
    overwrite(reader, pointer, parts);
}

bool sw_spv_read_held(spv_reader *reader)
{
    spv_inst *inst = reader->inst;
    bool is_store = inst->opcode == SPV_OP_STORE;
    if (!is_store && inst->opcode != SPV_OP_LOAD && !is_plain_chain(inst))
        return false;
    const spv_value *pointer = value_at(reader, is_store ? 1 : 3);
    if (!pointer->traits.is_held)
        return false;
    uint32_t first = pointer->parts[HELD_FIRST_PART];
    if (is_store)
        store(reader, pointer);
    else if (inst->opcode == SPV_OP_LOAD)
        sw_spv_define(reader, variable_at(reader, pointer)->parts + first, (spv_traits){0});
    else if (sw_spv_follow_chain(reader, inst, pointer->form->element, &first))
        point_at(reader, pointer->parts[HELD_VARIABLE], first);
    return true;
}
