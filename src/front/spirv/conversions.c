/* conversions.c - between numbers, between pointers, and between the bits of either. */
#include "front/builtins/builtins.h"
#include "front/spirv/reader.h"

static void read_number_conversion(spv_reader *reader, bool from_signed, bool to_signed)
{
    const spv_form *form = result_form(reader);
    uint32_t opcode = reader->inst->opcode;
    const sw_spirv_decoration *mode =
        decoration_of(reader, reader->inst->id, SPV_DECORATION_FP_ROUNDING_MODE);
    bool truncates = sw_is_integer(form->part) || sw_spv_rounds_to_zero(reader, form->part);
    sw_conversion conversion = {
        .to = form->part,
        .from_signed = from_signed,
        .to_signed = to_signed,
        .saturates = opcode == SPV_OP_SAT_CONVERT_S_TO_U || opcode == SPV_OP_SAT_CONVERT_U_TO_S ||
                     decoration_of(reader, reader->inst->id, SPV_DECORATION_SATURATED_CONVERSION),
        .rounding = mode        ? sw_rounding_of_mode(mode->value)
                    : truncates ? SW_ROUND_TO_ZERO
                                : SW_ROUND_TO_EVEN};
    const sw_value *from = sw_spv_parts(reader, 3, form->part_count);
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < form->part_count; i++)
        result[i] = sw_convert_number(reader->builder, conversion, from[i]);
}

/* What is too small to be a normal half becomes a zero of its sign. */
static void read_quantisation(spv_reader *reader)
{
    const uint64_t smallest_normal_half = 0x38800000;
    sw_builder *builder = reader->builder;
    uint32_t count = result_form(reader)->part_count;
    const sw_value *from = sw_spv_parts(reader, 3, count);
    sw_value *result = sw_spv_new_result(reader);
    builder->permissions = 0;
    for (uint32_t i = 0; i < count; i++) {
        sw_value half = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F16, from[i]);
        sw_value is_tiny = sw_compare_with(builder, SW_OP_FCOMPARE, SW_LESS,
                                           sw_unary(builder, SW_OP_FABS, from[i]), smallest_normal_half);
        sw_value zero = sw_binary(builder, SW_OP_FCOPYSIGN, constant(reader, SW_TYPE_F32, 0), from[i]);
        result[i] = sw_select(builder, is_tiny, zero, sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, half));
    }
}

static sw_value to_integer(spv_reader *reader, sw_value part)
{
    sw_type type = type_of(reader, part);
    if (!sw_is_pointer(type))
        return sw_convert(reader->builder, SW_OP_BITCAST, sw_integer_type(sw_type_bits(type)), part);
    sw_value bits = sw_spv_pointer_bits(reader->builder, part);
    return reader->has_narrow_addresses ? as_word(reader, bits) : bits;
}

static sw_value from_integer(spv_reader *reader, sw_type type, sw_value bits)
{
    if (!sw_is_pointer(type))
        return sw_convert(reader->builder, SW_OP_BITCAST, type, bits);
    if (reader->has_narrow_addresses)
        sw_spv_refuse(reader, "making a pointer of an integer is not supported with 32-bit addresses");
    return sw_spv_pointer_from_bits(reader->builder, type,
                                    sw_resize(reader->builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, bits));
}

static const spv_value *value_with_bits(spv_reader *reader)
{
    const spv_value *from = value_at(reader, 3);
    const spv_form *to = result_form(reader);
    if (from->form->is_in_buffer || from->form->is_checked || to->is_in_buffer || to->is_checked)
        sw_spv_refuse(reader, "the bits of a logical pointer are not supported");
    return from;
}

/* Widths are powers of two, so halving or doubling them leads from any one to any other. */
static void read_bitcast(spv_reader *reader)
{
    sw_builder *builder = reader->builder;
    const spv_form *form = result_form(reader);
    if (form->kind == FORM_POINTER && value_at(reader, 3)->form->kind == FORM_POINTER) {
        sw_value *result = sw_spv_new_result(reader);
        memcpy(result, sw_spv_parts(reader, 3, form->part_count), form->part_count * sizeof *result);
        if (form->part != value_at(reader, 3)->form->part)
            result[0] = sw_convert(builder, SW_OP_SPACE_CAST, form->part, result[0]);
        return;
    }
    const spv_value *from = value_with_bits(reader);
    uint32_t count = from->form->part_count;
    sw_value *result = sw_spv_new_result(reader),
             *bits = SW_NEW(reader->arena, sw_value, SW_MAX(count, form->part_count));
    for (uint32_t i = 0; i < count; i++)
        bits[i] = to_integer(reader, from->parts[i]);
    for (; count >= 2 * form->part_count && type_of(reader, bits[0]) != SW_TYPE_I64; count /= 2)
        for (size_t i = 0; i < count / 2; i++)
            bits[i] = sw_binary(builder, SW_OP_JOIN, bits[2 * i], bits[2 * i + 1]);
    for (; 2 * count <= form->part_count && type_of(reader, bits[0]) != SW_TYPE_I8; count *= 2)
        for (size_t i = count; i-- > 0;) {
            bits[2 * i + 1] = sw_unary(builder, SW_OP_HIGH_HALF, bits[i]);
            bits[2 * i] = sw_convert(builder, SW_OP_TRUNCATE, type_of(reader, bits[2 * i + 1]), bits[i]);
        }
    if (count != form->part_count ||
        (form->kind != FORM_POINTER && sw_type_bits(type_of(reader, bits[0])) != sw_type_bits(form->part)))
        sw_spv_fail(reader, "a bitcast must keep the number of bits");
    for (uint32_t i = 0; i < count; i++)
        result[i] = from_integer(reader, form->part, bits[i]);
}

static sw_value leads_to(spv_reader *reader, sw_value generic, sw_space space)
{
    sw_builder *builder = reader->builder;
    sw_value high = sw_unary(builder, SW_OP_HIGH_HALF, sw_spv_pointer_bits(builder, generic));
    return sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, high,
                      floating(reader, SW_OP_APERTURE, SW_TYPE_I32, space));
}

static sw_value leads_to_global_memory(spv_reader *reader, sw_value generic)
{
    sw_value is_private = leads_to(reader, generic, SW_SPACE_PRIVATE);
    sw_value is_workgroup = leads_to(reader, generic, SW_SPACE_WORKGROUP);
    return sw_not(reader->builder, sw_binary(reader->builder, SW_OP_OR, is_private, is_workgroup));
}

static sw_value cast_if_it_leads_there(spv_reader *reader, sw_type type, sw_value generic)
{
    sw_builder *builder = reader->builder;
    sw_value fits = type == SW_TYPE_GLOBAL_POINTER ? leads_to_global_memory(reader, generic)
                                                   : leads_to(reader, generic, sw_pointer_space(type));
    return sw_select(builder, fits, sw_convert(builder, SW_OP_SPACE_CAST, type, generic),
                     constant(reader, type, sw_null_bits(type)));
}

static sw_value convert_pointer(spv_reader *reader, sw_type type, sw_value from)
{
    sw_builder *builder = reader->builder;
    switch (reader->inst->opcode) {
    case SPV_OP_CONVERT_PTR_TO_U:
        return sw_resize(builder, SW_OP_ZERO_EXTEND, type, to_integer(reader, from));
    case SPV_OP_CONVERT_U_TO_PTR: return from_integer(reader, type, from);
    case SPV_OP_GENERIC_CAST_TO_PTR_EXPLICIT: return cast_if_it_leads_there(reader, type, from);
    case SPV_OP_GENERIC_PTR_MEM_SEMANTICS:
        return sw_select(builder, leads_to(reader, from, SW_SPACE_WORKGROUP),
                         constant(reader, type, SPV_MEMORY_SEMANTICS_WORKGROUP_MEMORY),
                         constant(reader, type, SPV_MEMORY_SEMANTICS_CROSS_WORKGROUP_MEMORY));
    default: return sw_convert(builder, SW_OP_SPACE_CAST, type, from);
    }
}

bool sw_spv_read_conversion(spv_reader *reader)
{
    switch (reader->inst->opcode) {
    case SPV_OP_CONVERT_F_TO_U:
    case SPV_OP_CONVERT_U_TO_F:
    case SPV_OP_U_CONVERT:
    case SPV_OP_F_CONVERT: read_number_conversion(reader, false, false); return true;
    case SPV_OP_CONVERT_F_TO_S:
    case SPV_OP_CONVERT_S_TO_F:
    case SPV_OP_S_CONVERT: read_number_conversion(reader, true, true); return true;
    case SPV_OP_SAT_CONVERT_S_TO_U: read_number_conversion(reader, true, false); return true;
    case SPV_OP_SAT_CONVERT_U_TO_S: read_number_conversion(reader, false, true); return true;
    case SPV_OP_QUANTIZE_TO_F16: read_quantisation(reader); return true;
    case SPV_OP_BITCAST: read_bitcast(reader); return true;
    case SPV_OP_CONVERT_PTR_TO_U:
    case SPV_OP_CONVERT_U_TO_PTR:
    case SPV_OP_PTR_CAST_TO_GENERIC:
    case SPV_OP_GENERIC_CAST_TO_PTR:
    case SPV_OP_GENERIC_CAST_TO_PTR_EXPLICIT:
    case SPV_OP_GENERIC_PTR_MEM_SEMANTICS: {
        sw_value from = value_with_bits(reader)->parts[0], *result = sw_spv_new_result(reader);
        result[0] = convert_pointer(reader, result_form(reader)->part, from);
        return true;
    }
    default: return false;
    }
}
