/* values.c - from an id to its parts in the function that is being made. */
#include "front/spirv/reader.h"

enum { MOST_WORK = 1 << 23 };

void sw_spv_refuse_growth(const spv_reader *reader)
{
    sw_spv_refuse(reader,
                  "a function that grows to %d scalar operations, with its calls inlined, is not supported",
                  MOST_WORK);
}

sw_value *sw_spv_new_parts(spv_reader *reader, const spv_form *form)
{
    const char *refusal = form->refusal && form->kind == FORM_POINTER && form->element->refusal
                              ? form->element->refusal
                              : form->refusal;
    if (refusal)
        sw_spv_refuse(reader, "%s are not supported", refusal);
    if (form->part_count > MOST_PARTS)
        sw_spv_refuse(reader, "a value of more than %d scalars is not supported", MOST_PARTS);
    sw_spv_spend(reader, form->part_count);
    sw_value *parts = SW_NEW_UNSET(reader->arena, sw_value, SW_MAX(form->part_count, 1));
    parts[0] = 0;
    return form->part_count > 1 ? memset(parts, 0, form->part_count * sizeof *parts) : parts;
}

void sw_spv_define(spv_reader *reader, const sw_value *parts, spv_traits traits)
{
    reader->values[sw_spirv_def_number(reader->source.module, reader->inst->id)] =
        (spv_value){parts, result_form(reader), traits, reader->generation};
}

sw_value *sw_spv_new_result(spv_reader *reader)
{
    sw_value *parts = sw_spv_new_parts(reader, result_form(reader));
    sw_spv_define(reader, parts, sw_spv_unknown_traits(reader));
    return parts;
}

/* 0 for an expression that this function does not have yet. */
static sw_value copy_so_far(spv_reader *reader, sw_value value)
{
    const sw_inst *inst = sw_inst_of(reader->constant_function, value);
    return inst->block ? sw_map_get(&reader->copied_constants, value) : sw_build(reader->builder, *inst);
}

/* What did not fold, such as an address inside a global, is computed in each function that uses it. */
static sw_value copy_constant(spv_reader *reader, sw_value wanted)
{
    sw_value copy = copy_so_far(reader, wanted);
    sw_ids waiting = {0};
    for (sw_value value = wanted; !copy;) {
        const sw_inst *inst = sw_inst_of(reader->constant_function, value);
        sw_value args[SW_FEW_ARGS];
        uint32_t ready = 0;
        SW_ASSERT(reader->context, inst->arg_count <= SW_FEW_ARGS);
        while (ready < inst->arg_count && (args[ready] = copy_so_far(reader, inst->few_args[ready])))
            ready++;
        if (ready < inst->arg_count) {
            SW_PUSH(reader->arena, &waiting, value);
            value = inst->few_args[ready];
            continue;
        }
        sw_value made = sw_build_list(reader->builder, inst->op, inst->type, inst->immediate, args, ready);
        *sw_map_slot(&reader->copied_constants, value) = made;
        if (waiting.count > 0)
            value = SW_POP(&waiting);
        else
            copy = made;
    }
    return copy;
}

void sw_spv_begin_function(spv_reader *reader, sw_function *function)
{
    *reader->builder =
        (sw_builder){.function = function, .line = function->place.line, .numbers_arena = reader->arena};
    reader->builder->block = sw_add_block(function);
    reader->generation++;
    reader->work_left = MOST_WORK;
    reader->shared_block = reader->source_line = 0;
    reader->copied_constants = (sw_map){.arena = reader->arena};
}

/* Such a variable is made anew in each function, so no constant can hold its address. Nor may one private
 * variable be made for the sake of another, as the chain could be of any length. */
static void bring_variable(spv_reader *reader, spv_inst *user)
{
    if (reader->builder->function == reader->constant_function ||
        (!user->block && result_form(reader)->part == SW_TYPE_PRIVATE_POINTER))
        sw_spv_refuse(reader,
                      "the address of this variable is not supported in a constant or an initialiser");
    sw_spv_read_variable(reader);
}

/* Whatever it takes goes in the entry block, so that the value is good everywhere. */
static void bring_into_function(spv_reader *reader, uint32_t number)
{
    spv_inst *user = reader->inst;
    sw_block block = reader->builder->block;
    uint16_t permissions = reader->builder->permissions;
    const spv_value *original = &reader->constants[number];
    reader->builder->block = SW_ENTRY_BLOCK;
    reader->builder->permissions = 0;
    reader->inst = &reader->source.module->insts.items[number];
    if (original->parts) {
        sw_value *parts = sw_spv_new_parts(reader, original->form);
        for (uint32_t i = 0; i < original->form->part_count; i++)
            parts[i] = copy_constant(reader, original->parts[i]);
        sw_spv_define(reader, parts, original->traits);
    } else if (is_variable(reader->inst)) {
        bring_variable(reader, user);
    } else if (reader->inst->type) {
        sw_spv_new_parts(reader, result_form(reader)); /* refuses it now, and before its operands are read */
        sw_spv_read_instruction(reader);
    }
    reader->inst = user;
    reader->builder->block = block;
    reader->builder->permissions = permissions;
}

/* A matrix's layout is on the struct around it, so only the access chain that led into that knows it. */
static bool would_lose_layout(const spv_reader *reader, const spv_value *pointer, uint32_t id)
{
    spv_form_kind kind = pointer->form->element->kind;
    if (pointer->form->layout != LAYOUT_EXPLICIT ||
        (!pointer->traits.component_stride && kind != FORM_MATRIX && kind != FORM_ARRAY))
        return false;
    switch (reader->inst->opcode) {
    case SPV_OP_STORE: return word_at(reader, 2) == id;
    case SPV_OP_SELECT:
    case SPV_OP_COMPOSITE_CONSTRUCT:
    case SPV_OP_COMPOSITE_INSERT: return true;
    default: return sw_spirv_ends_block(reader->inst->opcode); /* for a phi, or as a result */
    }
}

const spv_value *sw_spv_seek_value(spv_reader *reader, uint32_t id)
{
    uint32_t number = sw_spirv_def_number(reader->source.module, id);
    const spv_value *value = &reader->values[number];
    if (value->generation != reader->generation && number < reader->first_function)
        bring_into_function(reader, number);
    if (value->generation != reader->generation)
        sw_spv_refuse(reader, "the result of an %s is not supported as an operand",
                      sw_spirv_opcode_name(definition_of(reader, id)->opcode));
    if (value->traits.matrix_stride && value->form->kind == FORM_POINTER &&
        would_lose_layout(reader, value, id))
        sw_spv_refuse(reader,
                      "choosing, storing or returning a pointer into a buffer's matrix is not supported");
    return value;
}

const sw_value *sw_spv_parts(spv_reader *reader, uint32_t word, uint32_t count)
{
    const spv_value *value = value_at(reader, word);
    if (value->form->part_count != count)
        sw_spv_fail(reader, "an operand has %u components, but %u are needed", value->form->part_count,
                    count);
    return value->parts;
}

bool sw_spv_constant_bits(const spv_reader *reader, uint32_t id, uint32_t part, uint64_t *bits)
{
    uint32_t number = sw_spirv_def_number(reader->source.module, id);
    const spv_value *value = &reader->constants[number < reader->first_function ? number : 0];
    return value->parts && part < value->form->part_count &&
           sw_is_constant(reader->constant_function, value->parts[part], bits);
}
