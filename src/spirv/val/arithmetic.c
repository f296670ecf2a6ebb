/* arithmetic.c - arithmetic, dot products, bit operations, comparisons and selection. */
#include "spirv/val/operations.h"

/* Two types for one cooperative matrix or long vector may differ in the ids of their sizes. */
static bool check_elementwise(sw_validator *v, val_inst *inst, val_pattern result)
{
    val_type *type = result_type(v, inst);
    val_pattern operand = SAME;
    if ((type->opcode == SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR && inst->opcode != SPV_OP_F_MUL) ||
        type->opcode == SPV_OP_TYPE_VECTOR_ID_EXT)
        operand = result | SAME_SHAPE;
    return SIGNATURE(result, operand, operand, operand);
}

static bool check_integer(sw_validator *v, val_inst *inst, val_pattern result)
{
    return SIGNATURE(result, result | SAME_SHAPE | SAME_WIDTH, result | SAME_SHAPE | SAME_WIDTH);
}

static uint32_t rows_of(val_type *matrix)
{
    return matrix->element->count;
}

static bool agree(sw_validator *v, val_inst *inst, const char *one, uint32_t first, const char *other,
                  uint32_t second)
{
    return REQUIRE(v, inst, first == second, NULL, "the number of %s, %u, must equal the number of %s, %u",
                   one, first, other, second);
}

static bool check_product(sw_validator *v, val_inst *inst)
{
    enum { COLUMN = OF_FLOAT | VECTOR | SAME_COMPONENT, GRID = OF_FLOAT | MATRIX | SAME_COMPONENT };
    val_type *result = result_type(v, inst), *left = type_at(v, inst, 3), *right = type_at(v, inst, 4);
    switch (inst->opcode) {
    case SPV_OP_VECTOR_TIMES_MATRIX:
        return SIGNATURE(OF_FLOAT | VECTOR, COLUMN, GRID) &&
               agree(v, inst, "matrix columns", right->count, "result components", result->count) &&
               agree(v, inst, "matrix rows", rows_of(right), "vector components", left->count);
    case SPV_OP_MATRIX_TIMES_VECTOR:
        return SIGNATURE(OF_FLOAT | VECTOR, GRID, COLUMN) &&
               EXPECT(RESULT, result == left->element, "the type of the matrix's columns") &&
               agree(v, inst, "matrix columns", left->count, "vector components", right->count);
    case SPV_OP_MATRIX_TIMES_MATRIX:
        return SIGNATURE(OF_IEEE | MATRIX, GRID, GRID) &&
               EXPECT(3, left->element == result->element, "a matrix with the result's column type") &&
               agree(v, inst, "columns on the right", right->count, "result columns", result->count) &&
               agree(v, inst, "columns on the left", left->count, "rows on the right", rows_of(right));
    default:
        return SIGNATURE(OF_FLOAT | MATRIX, ANY, COLUMN) &&
               EXPECT(3, left == result->element, "the type of the result's columns") &&
               agree(v, inst, "components on the right", right->count, "result columns", result->count);
    }
}

static bool check_dot(sw_validator *v, val_inst *inst)
{
    return SIGNATURE(FLOAT, VECTOR | SAME_COMPONENT, VECTOR | SAME_COMPONENT) &&
           agree(v, inst, "components on the left", type_at(v, inst, 3)->count, "components on the right",
                 type_at(v, inst, 4)->count) &&
           (!(result_type(v, inst)->holds & SW_HOLDS_BFLOAT16) ||
            sw_require_capability(v, inst, SPV_CAPABILITY_B_FLOAT16_DOT_PRODUCT_KHR,
                                  "a bfloat16 dot product"));
}

static bool check_integer_dot(sw_validator *v, val_inst *inst)
{
    bool accumulates = inst->opcode >= SPV_OP_S_DOT_ACC_SAT;
    uint32_t plain = accumulates ? inst->opcode - (SPV_OP_S_DOT_ACC_SAT - SPV_OP_S_DOT) : inst->opcode;
    bool has_format = inst->count > (accumulates ? 6 : 5);
    val_type *first = type_at(v, inst, 3);
    if (!MATCH(RESULT, plain == SPV_OP_U_DOT ? UINT : INT) || (accumulates && !MATCH(5, SAME)))
        return false;
    if (is_scalar(first))
        return MATCH(3, INT32) && MATCH(4, INT32) &&
               REQUIRE(v, inst, has_format, NULL, "scalar operands need a Packed Vector Format") &&
               sw_require_capability(v, inst, SPV_CAPABILITY_DOT_PRODUCT_INPUT4X8_BIT_PACKED,
                                     "a dot product of packed vectors");
    bool of_bytes =
        sw_type_fits(first, VEC4 | BITS8) && has_capability(v, SPV_CAPABILITY_DOT_PRODUCT_INPUT4X8_BIT);
    return MATCH(3, VECTOR | (plain == SPV_OP_U_DOT ? OF_UNSIGNED : OF_INT)) &&
           MATCH(4, VECTOR | (plain == SPV_OP_S_DOT ? OF_INT : OF_UNSIGNED) | SAME_SHAPE | SAME_WIDTH |
                        AS_PREVIOUS) &&
           EXPECT(RESULT, result_type(v, inst)->width >= first->width,
                  "as wide as the vectors' components") &&
           (of_bytes || sw_require_capability(v, inst, SPV_CAPABILITY_DOT_PRODUCT_INPUT_ALL,
                                              "a dot product of these vectors"));
}

static bool check_mixed_dot(sw_validator *v, val_inst *inst, val_pattern result, val_pattern likeness)
{
    return SIGNATURE(result, OF_FLOAT | VEC2 | BITS16 | likeness, SAME_AS_PREVIOUS, SAME) &&
           (sw_type_fits(type_at(v, inst, 3), OF_IEEE) ||
            sw_require_capability(v, inst, SPV_CAPABILITY_DOT_PRODUCT_B_FLOAT16_ACC_VALVE,
                                  "a bfloat16 dot product"));
}

/* The result has a low and a high half, or a value and a carry. */
static bool check_two_results(sw_validator *v, val_inst *inst, val_pattern half)
{
    val_type *result = result_type(v, inst), *member = member_type(v, result, 0);
    return EXPECT(RESULT,
                  is_struct(result) && result->count == 2 && member == member_type(v, result, 1) &&
                      sw_type_fits(member, half),
                  "a structure of two members of one %sinteger scalar or vector type",
                  half == UINTS ? "unsigned " : "") &&
           EXPECT(3, type_at(v, inst, 3) == member, "%s, like the result's members",
                  sw_show_type(v, member)) &&
           MATCH(4, SAME_AS_PREVIOUS);
}

bool sw_check_arithmetic(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_F_NEGATE:
    case SPV_OP_F_ADD:
    case SPV_OP_F_SUB:
    case SPV_OP_F_DIV: return check_elementwise(v, inst, IEEE_FLOATS | COOPERATIVE);
    case SPV_OP_F_MUL: return check_elementwise(v, inst, IEEE_FLOATS | COOPERATIVE_KHR);
    case SPV_OP_F_REM:
    case SPV_OP_F_MOD: return check_elementwise(v, inst, IEEE_FLOATS);
    case SPV_OP_FMA_KHR: return check_elementwise(v, inst, FLOATS);
    case SPV_OP_U_DIV: return check_elementwise(v, inst, UINTS | COOPERATIVE);
    case SPV_OP_U_MOD: return check_elementwise(v, inst, UINTS);
    case SPV_OP_S_NEGATE:
    case SPV_OP_I_ADD:
    case SPV_OP_I_SUB:
    case SPV_OP_S_DIV: return check_integer(v, inst, INTS | COOPERATIVE);
    case SPV_OP_I_MUL: return check_integer(v, inst, INTS | COOPERATIVE_KHR);
    case SPV_OP_S_REM:
    case SPV_OP_S_MOD: return check_integer(v, inst, INTS);
    case SPV_OP_VECTOR_TIMES_SCALAR: return SIGNATURE(OF_FLOAT | VECTOR, SAME, COMPONENT);
    case SPV_OP_MATRIX_TIMES_SCALAR: return SIGNATURE(MATRIX | COOPERATIVE, SAME, COMPONENT);
    case SPV_OP_VECTOR_TIMES_MATRIX:
    case SPV_OP_MATRIX_TIMES_VECTOR:
    case SPV_OP_MATRIX_TIMES_MATRIX:
    case SPV_OP_OUTER_PRODUCT: return check_product(v, inst);
    case SPV_OP_DOT: return check_dot(v, inst);
    case SPV_OP_S_DOT:
    case SPV_OP_U_DOT:
    case SPV_OP_SU_DOT:
    case SPV_OP_S_DOT_ACC_SAT:
    case SPV_OP_U_DOT_ACC_SAT:
    case SPV_OP_SU_DOT_ACC_SAT: return check_integer_dot(v, inst);
    case SPV_OP_F_DOT2_MIX_ACC32_VALVE: return check_mixed_dot(v, inst, FLOAT32, ANY);
    case SPV_OP_F_DOT2_MIX_ACC16_VALVE: return check_mixed_dot(v, inst, FLOAT | BITS16, SAME_COMPONENT);
    case SPV_OP_F_DOT4_MIX_ACC32_VALVE:
        return SIGNATURE(FLOAT32, OF_FLOAT | VEC4 | BITS8, OF_FLOAT | VEC4 | BITS8, SAME);
    case SPV_OP_I_ADD_CARRY:
    case SPV_OP_I_SUB_BORROW:
    case SPV_OP_U_MUL_EXTENDED: return check_two_results(v, inst, UINTS);
    case SPV_OP_S_MUL_EXTENDED: return check_two_results(v, inst, INTS);
    default: return sw_check_cooperative(v, inst);
    }
}

static bool check_base_width(sw_validator *v, val_inst *inst)
{
    return !v->vulkan || v->options.allow_vulkan_32_bit_bitwise || type_at(v, inst, 3)->width == 32 ||
           sw_refuse_type(v, inst, 3, "VUID-RuntimeSpirv-None-10824",
                          "32 bits wide unless the device has maintenance9 (--allow-vulkan-32-bit-bitwise)");
}

bool sw_check_bitwise(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_SHIFT_RIGHT_LOGICAL:
    case SPV_OP_SHIFT_RIGHT_ARITHMETIC:
    case SPV_OP_SHIFT_LEFT_LOGICAL: return SIGNATURE(INTS, SAME_SIZE_INTS, INTS | SAME_SHAPE);
    case SPV_OP_BITWISE_OR:
    case SPV_OP_BITWISE_XOR:
    case SPV_OP_BITWISE_AND:
    case SPV_OP_NOT: return SIGNATURE(INTS, SAME_SIZE_INTS, SAME_SIZE_INTS);
    case SPV_OP_BIT_FIELD_INSERT: return SIGNATURE(INTS, SAME, SAME, INT, INT) && check_base_width(v, inst);
    case SPV_OP_BIT_FIELD_S_EXTRACT:
    case SPV_OP_BIT_FIELD_U_EXTRACT: return SIGNATURE(INTS, SAME, INT, INT) && check_base_width(v, inst);
    case SPV_OP_BIT_REVERSE: return SIGNATURE(INTS, SAME) && check_base_width(v, inst);
    case SPV_OP_BIT_COUNT: return SIGNATURE(INTS, INTS | SAME_SHAPE) && check_base_width(v, inst);
    default: return true;
    }
}

static bool check_selected_type(sw_validator *v, val_inst *inst, val_type *type)
{
    switch (type->opcode) {
    case SPV_OP_TYPE_POINTER:
    case SPV_OP_TYPE_UNTYPED_POINTER_KHR:
        return v->addressing_model != SPV_ADDRESSING_MODEL_LOGICAL ||
               sw_require_capability(v, inst, SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER,
                                     "choosing between logical pointers");
    case SPV_OP_TYPE_IMAGE:
    case SPV_OP_TYPE_SAMPLER:
    case SPV_OP_TYPE_SAMPLED_IMAGE:
        return sw_require_capability(v, inst, SPV_CAPABILITY_BINDLESS_TEXTURE_NV,
                                     "choosing between images or samplers");
    case SPV_OP_TYPE_MATRIX:
    case SPV_OP_TYPE_ARRAY:
    case SPV_OP_TYPE_STRUCT:
        return EXPECT(RESULT, v->version >= SPV_VERSION(1, 4), "a scalar or vector before SPIR-V 1.4");
    default:
        return EXPECT(RESULT, is_scalar(type) || is_any_vector(type), "a scalar, a pointer or a composite");
    }
}

static bool check_select(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst);
    bool whole = !is_any_vector(result) || (v->version >= SPV_VERSION(1, 4) && is_bool(type_at(v, inst, 3)));
    return check_selected_type(v, inst, result) &&
           SIGNATURE(ANY, whole ? BOOL : BOOLS | SAME_SHAPE, SAME, SAME);
}

bool sw_check_logic(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_ANY:
    case SPV_OP_ALL: return SIGNATURE(BOOL, OF_BOOL | VECTOR);
    case SPV_OP_IS_NAN:
    case SPV_OP_IS_INF:
    case SPV_OP_IS_FINITE:
    case SPV_OP_IS_NORMAL:
    case SPV_OP_SIGN_BIT_SET: return SIGNATURE(BOOLS, IEEE_FLOATS | SAME_SHAPE);
    case SPV_OP_LOGICAL_EQUAL:
    case SPV_OP_LOGICAL_NOT_EQUAL:
    case SPV_OP_LOGICAL_OR:
    case SPV_OP_LOGICAL_AND:
    case SPV_OP_LOGICAL_NOT: return SIGNATURE(BOOLS, SAME, SAME);
    case SPV_OP_SELECT: return check_select(v, inst);
    default: break;
    }
    if (inst->opcode >= SPV_OP_I_EQUAL && inst->opcode <= SPV_OP_S_LESS_THAN_EQUAL)
        return SIGNATURE(BOOLS, INTS | SAME_SHAPE, SAME_SIZE_INTS | AS_PREVIOUS);
    return SIGNATURE(BOOLS, IEEE_FLOATS | SAME_SHAPE, SAME_AS_PREVIOUS); /* the class's rest compare floats */
}
