/* values.c - from an id to its parts in the function that is being made. */
#include "front/spirv/reader.h"

enum { MOST_WORK = 1 << 23 };

void sw_spv_spend(spv_reader *reader, uint64_t work)
{
    if (work > reader->work_left)
        sw_spv_refuse(
            reader, "a function that grows to %d scalar operations, with its calls inlined, is not supported",
            MOST_WORK);
    reader->work_left -= work;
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
    return SW_NEW(reader->arena, sw_value, SW_MAX(form->part_count, 1));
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

static sw_value copy_constant(spv_reader *reader, sw_value value)
{
    const sw_inst *inst = sw_inst_of(reader->constant_function, value);
    return inst->block ? reader->copied_constants[value] : sw_build(reader->builder, *inst);
}

/* What did not fold, such as an address inside a global, is computed at the start of every function. */
static void copy_constant_expressions(spv_reader *reader)
{
    const sw_function *from = reader->constant_function;
    if (!sw_block_of(from, SW_ENTRY_BLOCK)->first)
        return;
    reader->copied_constants = SW_NEW(reader->arena, sw_value, from->value_limit);
    sw_each_inst (value, from, SW_ENTRY_BLOCK) {
        const sw_inst *inst = sw_inst_of(from, value);
        sw_value args[SW_FEW_ARGS];
        SW_ASSERT(reader->context, inst->arg_count <= SW_FEW_ARGS);
        for (uint32_t i = 0; i < inst->arg_count; i++)
            args[i] = copy_constant(reader, sw_arg(from, value, i));
        reader->copied_constants[value] =
            sw_build_list(reader->builder, inst->op, inst->type, inst->immediate, args, inst->arg_count);
    }
}

void sw_spv_begin_function(spv_reader *reader, sw_function *function)
{
    *reader->builder =
        (sw_builder){.function = function, .line = function->place.line, .numbers_arena = reader->arena};
    reader->builder->block = sw_add_block(function);
    reader->generation++;
    reader->work_left = MOST_WORK;
    reader->shared_block = reader->source_line = 0;
    if (function != reader->constant_function)
        copy_constant_expressions(reader);
}

/* Whatever it takes goes in the entry block, so that the value is good everywhere. */
static void bring_into_function(spv_reader *reader, uint32_t number)
{
    spv_inst *user = reader->inst;
    sw_block block = reader->builder->block;
    const spv_value *original = &reader->constants[number];
    reader->builder->block = SW_ENTRY_BLOCK;
    reader->inst = &reader->source.module->insts.items[number];
    if (original->parts) {
        sw_value *parts = sw_spv_new_parts(reader, original->form);
        for (uint32_t i = 0; i < original->form->part_count; i++)
            parts[i] = copy_constant(reader, original->parts[i]);
        sw_spv_define(reader, parts, original->traits);
    } else if (reader->inst->opcode == SPV_OP_VARIABLE ||
               reader->inst->opcode == SPV_OP_UNTYPED_VARIABLE_KHR) {
        sw_spv_read_variable(reader);
    } else if (reader->inst->type) {
        sw_spv_read_instruction(reader); /* it was put off, and may be refused now */
    }
    reader->inst = user;
    reader->builder->block = block;
}

const spv_value *sw_spv_value(spv_reader *reader, uint32_t id)
{
    uint32_t number = sw_spirv_def_number(reader->source.module, id);
    const spv_value *value = &reader->values[number];
    if (value->generation != reader->generation && number < reader->first_function)
        bring_into_function(reader, number);
    if (value->generation != reader->generation)
        sw_spv_refuse(reader, "the result of an %s is not supported as an operand",
                      sw_spirv_opcode_name(definition_of(reader, id)->opcode));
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
