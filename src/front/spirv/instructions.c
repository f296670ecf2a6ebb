/* instructions.c - hands each instruction to the file that reads it, and reads the extended ones. */
#include "front/builtins/builtins.h"
#include "front/spirv/held.h"

static sw_builtin_operand operand_at(spv_reader *reader, uint32_t word)
{
    if (!sw_spirv_is_reference(reader->inst->kinds[word])) {
        sw_value literal = constant(reader, SW_TYPE_I32, word_at(reader, word));
        return (sw_builtin_operand){sw_copy(reader->arena, &literal, 1, sizeof literal), 1};
    }
    const spv_value *value = value_at(reader, word);
    if (value->form->part_count > SW_MOST_BUILTIN_PARTS)
        sw_spv_refuse(reader, "built-in functions of more than %d components are not supported",
                      SW_MOST_BUILTIN_PARTS);
    return (sw_builtin_operand){value->parts, value->form->part_count};
}

/* GLSL's exponents come as i32, whatever the module wants. */
static void fit_second_result(spv_reader *reader, const spv_form *form, const sw_value *given,
                              sw_value *parts)
{
    for (uint32_t i = 0; i < form->part_count; i++)
        parts[i] = sw_is_integer(form->part)
                       ? sw_resize(reader->builder, SW_OP_SIGN_EXTEND, form->part, given[i])
                       : given[i];
}

static void store_second_result(spv_reader *reader, const sw_builtin_call *call)
{
    const spv_value *pointer = value_at(reader, 6);
    const spv_form *form = pointer->form->element;
    if (form->part_count != call->count)
        sw_spv_refuse(reader, "Modf and Frexp through an untyped pointer are not supported");
    sw_value *parts = sw_spv_new_parts(reader, form);
    fit_second_result(reader, form, call->results + call->count, parts);
    spv_access to = sw_spv_plain_access(reader, pointer, form);
    sw_spv_store(reader, &to, parts);
}

void sw_spv_read_builtin(spv_reader *reader, uint32_t first_operand, const char *symbol)
{
    bool is_glsl = reader->inst->set == SPV_SET_GLSL_STD_450;
    const spv_form *whole = result_form(reader),
                   *first = whole->kind == FORM_STRUCT ? whole->members[0].form : whole;
    uint32_t count = reader->inst->count - first_operand;
    sw_builtin_operand *operands = SW_NEW(reader->arena, sw_builtin_operand, count);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = operand_at(reader, first_operand + i);
    sw_builtin_call call = {.builder = reader->builder,
                            .functions = reader->builtin_functions,
                            .number = word_at(reader, 4),
                            .operands = operands,
                            .operand_count = count,
                            .type = first->part,
                            .count = first->part_count};
    bool stores = is_glsl && (call.number == SPV_GLSL_STD_450_MODF || call.number == SPV_GLSL_STD_450_FREXP);
    sw_value *parts = sw_spv_new_result(reader);
    if (whole->part_count << stores > SW_MOST_BUILTIN_PARTS)
        sw_spv_refuse(reader, "built-in functions of more than %d components are not supported",
                      SW_MOST_BUILTIN_PARTS);
    const char *refusal = symbol    ? sw_opencl_function(&call, sw_string_of(symbol))
                          : is_glsl ? sw_glsl_builtin(&call)
                                    : sw_opencl_builtin(&call);
    if (refusal)
        sw_spv_refuse(reader, "%s", refusal);
    memcpy(parts, call.results, call.count * sizeof *parts);
    if (whole != first)
        fit_second_result(reader, whole->members[1].form, call.results + call.count, parts + call.count);
    if (stores)
        store_second_result(reader, &call);
    if (is_glsl)
        sw_spv_flush_result(reader);
}

static void read_extended(spv_reader *reader)
{
    spv_set set = reader->inst->set;
    if (set == SPV_SET_GLSL_STD_450 || set == SPV_SET_OPENCL_STD)
        sw_spv_read_builtin(reader, 5, NULL);
    else if (set != SPV_SET_PLAIN_DEBUG && set != SPV_SET_OPENCL_DEBUG && !sw_spirv_set_is_non_semantic(set))
        sw_spv_refuse(reader, "the instruction set %s is not supported",
                      sw_spirv_string(reader->arena, definition_of(reader, word_at(reader, 3)), 2));
}

static void read_clock(spv_reader *reader)
{
    uint64_t scope = SPV_SCOPE_DEVICE;
    sw_spv_constant_bits(reader, word_at(reader, 3), 0, &scope);
    sw_value time =
        sw_build_list(reader->builder, SW_OP_CLOCK, SW_TYPE_I64, scope != SPV_SCOPE_SUBGROUP, NULL, 0);
    sw_value *parts = sw_spv_new_result(reader);
    parts[0] = sw_convert(reader->builder, SW_OP_TRUNCATE, result_form(reader)->part, time);
    if (result_form(reader)->part_count == 2)
        parts[1] = sw_unary(reader->builder, SW_OP_HIGH_HALF, time);
}

static bool read_other(spv_reader *reader)
{
    switch (reader->inst->opcode) {
    case SPV_OP_EXT_INST:
    case SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR: read_extended(reader); return true;
    case SPV_OP_VARIABLE:
    case SPV_OP_UNTYPED_VARIABLE_KHR: sw_spv_read_variable(reader); return true;
    case SPV_OP_FUNCTION_CALL: sw_spv_read_call(reader); return true;
    case SPV_OP_READ_CLOCK_KHR: read_clock(reader); return true;
    case SPV_OP_LINE: reader->source_line = word_at(reader, 2); return true;
    case SPV_OP_NO_LINE: reader->source_line = 0; return true;
    case SPV_OP_NOP:
    case SPV_OP_SELECTION_MERGE:
    case SPV_OP_LOOP_MERGE:
    case SPV_OP_LIFETIME_START:
    case SPV_OP_LIFETIME_STOP:
    case SPV_OP_UNTYPED_PREFETCH_KHR:
    case SPV_OP_ASSUME_TRUE_KHR: return true; /* hints, and nothing is assumed that could drop a check */
    default: return false;
    }
}

/* Arithmetic is commonest, and has its opcodes together. */
static bool read_anyhow(spv_reader *reader)
{
    static bool (*const readers[])(spv_reader *) = {
        sw_spv_read_access,   sw_spv_read_pointer,    read_other,          sw_spv_read_composite,
        sw_spv_read_constant, sw_spv_read_conversion, sw_spv_read_product, sw_spv_read_arithmetic,
        sw_spv_read_atomic,   sw_spv_read_group};
    uint32_t opcode = reader->inst->opcode;
    if (opcode >= SPV_OP_S_NEGATE && opcode <= SPV_OP_BIT_COUNT && sw_spv_read_arithmetic(reader))
        return true;
    for (size_t i = 0; i < SW_COUNT_OF(readers); i++)
        if (readers[i](reader))
            return true;
    return false;
}

void sw_spv_read_instruction(spv_reader *reader)
{
    sw_spv_spend(reader, 1);
    if (reader->is_shader && reader->inst->block && sw_spv_read_held(reader))
        return;
    sw_spv_set_permissions(reader);
    if (read_anyhow(reader))
        return;
    const char *refusal = result_form(reader)->refusal;
    if (refusal)
        sw_spv_refuse(reader, "%s are not supported", refusal);
    sw_spv_refuse(reader, "%s is not supported", sw_spirv_opcode_name(reader->inst->opcode));
}
