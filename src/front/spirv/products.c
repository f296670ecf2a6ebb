/* products.c - products of vectors and matrices, and integer dot products. */
#include "front/spirv/reader.h"

/* An operand read as a matrix, column by column. A vector is one column, or one row. */
typedef struct matrix {
    const sw_value *parts;
    uint32_t rows, columns;
} matrix;

static matrix matrix_at(spv_reader *reader, uint32_t word, bool as_row)
{
    const spv_value *value = value_at(reader, word);
    const spv_form *form = value->form;
    if (form->kind == FORM_MATRIX)
        return (matrix){value->parts, form->element->count, form->count};
    return (matrix){value->parts, as_row ? 1 : form->part_count, as_row ? form->part_count : 1};
}

static void multiply(spv_reader *reader, matrix left, matrix right)
{
    sw_value *result = sw_spv_new_result(reader);
    if (left.columns != right.rows || (uint64_t)left.rows * right.columns != result_form(reader)->part_count)
        sw_spv_fail(reader, "the sizes of the operands do not fit together");
    for (uint32_t column = 0; column < right.columns; column++)
        for (uint32_t row = 0; row < left.rows; row++) {
            sw_value sum = 0;
            for (uint32_t i = 0; i < left.columns; i++) {
                sw_value term = sw_spv_float_operation(reader, SW_OP_FMUL, left.parts[i * left.rows + row],
                                                       right.parts[column * right.rows + i]);
                sum = sum ? sw_spv_float_operation(reader, SW_OP_FADD, sum, term) : term;
            }
            *result++ = sum;
        }
}

static void read_scaling(spv_reader *reader)
{
    uint32_t count = result_form(reader)->part_count;
    multiply(reader, (matrix){sw_spv_parts(reader, 3, count), count, 1},
             (matrix){sw_spv_parts(reader, 4, 1), 1, 1});
}

/* A scalar operand is four packed bytes. */
static sw_value dot_factor(spv_reader *reader, const spv_value *vector, uint32_t index, bool is_signed)
{
    sw_builder *builder = reader->builder;
    sw_value part =
        vector->form->kind == FORM_VECTOR
            ? vector->parts[index]
            : sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I8,
                         sw_binary_with(builder, SW_OP_LSHR, vector->parts[0], UINT64_C(8) * index));
    return sw_resize(builder, is_signed ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND, result_form(reader)->part,
                     part);
}

/* 0 unless the vector is four bytes or two 16-bit numbers. */
static sw_value packed(sw_builder *builder, const spv_value *vector)
{
    const sw_value *parts = vector->parts;
    if (vector->form->kind != FORM_VECTOR)
        return parts[0];
    if (vector->form->count * sw_type_bits(vector->form->part) != 32)
        return 0;
    sw_value low = sw_binary(builder, SW_OP_JOIN, parts[0], parts[1]);
    return vector->form->count == 2
               ? low
               : sw_binary(builder, SW_OP_JOIN, low, sw_binary(builder, SW_OP_JOIN, parts[2], parts[3]));
}

/* Only the last addition saturates. If another overflows, the result is undefined. */
static void read_integer_dot(spv_reader *reader, bool first_is_signed, bool second_is_signed,
                             bool accumulates)
{
    sw_builder *builder = reader->builder;
    const spv_value *a = value_at(reader, 3), *b = value_at(reader, 4);
    uint32_t count = a->form->kind == FORM_VECTOR ? a->form->count : 4;
    sw_spv_parts(reader, 4, a->form->part_count);
    sw_value *result = sw_spv_new_result(reader), sum = constant(reader, result_form(reader)->part, 0);
    sw_value words[] = {packed(builder, a), packed(builder, b), accumulates ? scalar_at(reader, 5) : sum};
    if (words[0] && words[1] && result_form(reader)->part == SW_TYPE_I32) {
        uint32_t how = (count == 4 ? SW_DOT_8 : SW_DOT_16) | (first_is_signed ? SW_DOT_FIRST_SIGNED : 0) |
                       (second_is_signed ? SW_DOT_SECOND_SIGNED : 0) | (accumulates ? SW_DOT_SATURATES : 0);
        *result = sw_build_list(builder, SW_OP_DOT, SW_TYPE_I32, how, words, 3);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        sw_value left = dot_factor(reader, a, i, first_is_signed),
                 right = dot_factor(reader, b, i, second_is_signed);
        sum = sw_binary(builder, SW_OP_ADD, sum, sw_binary(builder, SW_OP_MUL, left, right));
    }
    *result = accumulates ? sw_binary(builder, first_is_signed ? SW_OP_SADD_SATURATE : SW_OP_UADD_SATURATE,
                                      sum, scalar_at(reader, 5))
                          : sum;
}

bool sw_spv_read_product(spv_reader *reader)
{
    uint32_t opcode = reader->inst->opcode;
    switch (opcode) {
    case SPV_OP_VECTOR_TIMES_SCALAR:
    case SPV_OP_MATRIX_TIMES_SCALAR: read_scaling(reader); return true;
    case SPV_OP_DOT:
    case SPV_OP_VECTOR_TIMES_MATRIX:
    case SPV_OP_MATRIX_TIMES_VECTOR:
    case SPV_OP_MATRIX_TIMES_MATRIX:
    case SPV_OP_OUTER_PRODUCT: {
        matrix left = matrix_at(reader, 3, opcode != SPV_OP_OUTER_PRODUCT);
        multiply(reader, left, matrix_at(reader, 4, opcode == SPV_OP_OUTER_PRODUCT));
        return true;
    }
    case SPV_OP_S_DOT:
    case SPV_OP_S_DOT_ACC_SAT: read_integer_dot(reader, true, true, opcode != SPV_OP_S_DOT); return true;
    case SPV_OP_U_DOT:
    case SPV_OP_U_DOT_ACC_SAT: read_integer_dot(reader, false, false, opcode != SPV_OP_U_DOT); return true;
    case SPV_OP_SU_DOT:
    case SPV_OP_SU_DOT_ACC_SAT: read_integer_dot(reader, true, false, opcode != SPV_OP_SU_DOT); return true;
    default: return false;
    }
}
