/* cooperative.c - cooperative matrices and vectors: their types and the arithmetic that only they have. */
#include "spirv/val/operations.h"

enum {
    FACTOR_A = SPV_COOPERATIVE_MATRIX_USE_MATRIX_A_KHR,
    FACTOR_B = SPV_COOPERATIVE_MATRIX_USE_MATRIX_B_KHR,
    ACCUMULATOR = SPV_COOPERATIVE_MATRIX_USE_MATRIX_ACCUMULATOR_KHR
};

/* Types */

static bool check_workgroup_size_first(sw_validator *v, val_inst *inst)
{
    SW_EACH (entry, &v->functions.entry_points) {
        val_inst *by_id = mode_of(v, entry, SPV_EXECUTION_MODE_LOCAL_SIZE_ID);
        if (!REQUIRE(
                v, inst, by_id || mode_of(v, entry, SPV_EXECUTION_MODE_LOCAL_SIZE), NULL,
                "a matrix of Workgroup scope needs the entry point \"%s\" to have LocalSize or LocalSizeId",
                entry->name))
            return false;
        for (uint32_t word = 3; by_id && word < by_id->count; word++)
            if (!REQUIRE(v, inst, def_at(v, by_id, word) < inst, NULL,
                         "a matrix of Workgroup scope must come after the workgroup's size, %s",
                         sw_show_id(v, by_id->words[word])))
                return false;
    }
    return true;
}

static bool check_matrix_type(sw_validator *v, val_inst *inst)
{
    val_type *component = type_named(v, inst->words[2]);
    uint32_t scope;
    if (!REQUIRE(v, inst, sw_type_fits(component, INT | FLOAT), NULL,
                 "the component type is %s, but must be an integer or a float", sw_show_type(v, component)) ||
        !SIGNATURE(ANY, ANY, INT | CONSTANT, INT | CONSTANT, INT | CONSTANT, INT | CONSTANT))
        return false;
    if (sw_type_fits(component, OF_ENCODED) &&
        !sw_require_capability(v, inst,
                               component->width == 16 ? SPV_CAPABILITY_B_FLOAT16_COOPERATIVE_MATRIX_KHR
                                                      : SPV_CAPABILITY_FLOAT8_COOPERATIVE_MATRIX_EXT,
                               "a cooperative matrix of these floats"))
        return false;
    if (!int32_value(v, inst->words[MATRIX_SCOPE], &scope) || scope == SPV_SCOPE_SUBGROUP)
        return true;
    if (scope == SPV_SCOPE_WORKGROUP)
        return check_workgroup_size_first(v, inst);
    return sw_report(v, inst, "VUID-StandaloneSpirv-Scope-12243",
                     "a cooperative matrix's scope must be Subgroup or Workgroup");
}

static bool check_vector_type(sw_validator *v, val_inst *inst)
{
    val_type *component = type_named(v, inst->words[2]);
    bool is_long = has_capability(v, SPV_CAPABILITY_LONG_VECTOR_EXT);
    uint64_t count;
    return REQUIRE(v, inst, sw_type_fits(component, INT | FLOAT | (is_long ? BOOL : 0)), NULL,
                   "the component type is %s, but must be an integer or a float",
                   sw_show_type(v, component)) &&
           MATCH(3, INT32 | CONSTANT) &&
           REQUIRE(v, inst, !integer_value(v, inst->words[3], &count) || count, NULL,
                   "a vector needs at least one component");
}

/* Matrices */

static bool agree(sw_validator *v, val_inst *inst, val_type *a, uint32_t word_a, val_type *b, uint32_t word_b,
                  const char *what)
{
    return REQUIRE(v, inst, !sw_constants_differ(v, word_at(a->inst, word_a), word_at(b->inst, word_b)), NULL,
                   "%s must be equal, but %s and %s are not", what, sw_show_id(v, word_at(a->inst, word_a)),
                   sw_show_id(v, word_at(b->inst, word_b)));
}

static bool may_have_use(const sw_validator *v, val_type *matrix, uint32_t use)
{
    uint32_t found;
    return !int32_value(v, word_at(matrix->inst, MATRIX_USE), &found) || found == use;
}

static bool check_use(sw_validator *v, val_inst *inst, uint32_t word, uint32_t use)
{
    return EXPECT(word, may_have_use(v, sw_type_in(v, inst, word), use), "a matrix whose use is %s",
                  sw_spirv_enumerant_name(SPV_KIND_COOPERATIVE_MATRIX_USE, use));
}

static bool check_multiply_add(sw_validator *v, val_inst *inst, val_pattern matrix)
{
    val_type *a = type_at(v, inst, 3), *b = type_at(v, inst, 4), *c = type_at(v, inst, 5);
    val_type *sums[] = {c, result_type(v, inst)};
    bool valid = SIGNATURE(matrix, matrix, matrix, matrix) && check_use(v, inst, 3, FACTOR_A) &&
                 check_use(v, inst, 4, FACTOR_B) && check_use(v, inst, 5, ACCUMULATOR) &&
                 check_use(v, inst, RESULT, ACCUMULATOR) &&
                 agree(v, inst, a, MATRIX_COLUMNS, b, MATRIX_ROWS, "A's columns and B's rows") &&
                 agree(v, inst, a, MATRIX_SCOPE, b, MATRIX_SCOPE, "the scopes");
    for (uint32_t word = MATRIX_SCOPE; valid && word < MATRIX_USE; word++)
        valid = agree(v, inst, c, word, sums[1], word, "the scopes and sizes of C and the result");
    for (size_t i = 0; valid && i < SW_COUNT_OF(sums); i++)
        valid =
            agree(v, inst, a, MATRIX_SCOPE, sums[i], MATRIX_SCOPE, "the scopes") &&
            agree(v, inst, a, MATRIX_ROWS, sums[i], MATRIX_ROWS, "the rows of A, C and the result") &&
            agree(v, inst, b, MATRIX_COLUMNS, sums[i], MATRIX_COLUMNS, "the columns of B, C and the result");
    return valid;
}

static bool check_length(sw_validator *v, val_inst *inst, val_pattern matrix)
{
    return MATCH(RESULT, UINT32) &&
           REQUIRE(v, inst, sw_type_fits(type_named(v, inst->words[3]), matrix), NULL, "%s must be an %s",
                   sw_show_id(v, inst->words[3]),
                   matrix == COOPERATIVE_NV ? "OpTypeCooperativeMatrixNV" : "OpTypeCooperativeMatrixKHR");
}

static bool check_change_of_use(sw_validator *v, val_inst *inst, bool transposes)
{
    val_type *to = result_type(v, inst), *from = type_at(v, inst, 3);
    return SIGNATURE(COOPERATIVE, COOPERATIVE | SAME_COMPONENT) &&
           EXPECT(3, from->opcode == to->opcode, "a cooperative matrix of the result's kind") &&
           agree(v, inst, from, MATRIX_SCOPE, to, MATRIX_SCOPE, "the scopes") &&
           agree(v, inst, from, MATRIX_ROWS, to, transposes ? MATRIX_COLUMNS : MATRIX_ROWS, "the sizes") &&
           agree(v, inst, from, MATRIX_COLUMNS, to, transposes ? MATRIX_ROWS : MATRIX_COLUMNS, "the sizes") &&
           (has_use(v, from, ACCUMULATOR) || agree(v, inst, from, MATRIX_USE, to, MATRIX_USE, "the uses")) &&
           (!transposes || check_use(v, inst, RESULT, FACTOR_B));
}

static bool is_halved(const sw_validator *v, val_type *from, val_type *to, uint32_t word)
{
    uint32_t before, after;
    return !int32_value(v, word_at(from->inst, word), &before) ||
           !int32_value(v, word_at(to->inst, word), &after) || after == before / 2;
}

static bool check_combiner(sw_validator *v, val_inst *inst)
{
    val_inst *function = def_at(v, inst, 5);
    val_type *type = type_named(v, word_at(function, 4)), *component = result_type(v, inst)->scalar;
    return REQUIRE(v, inst,
                   function->opcode == SPV_OP_FUNCTION && type->count == 2 && type->element == component &&
                       member_type(v, type, 0) == component && member_type(v, type, 1) == component,
                   NULL, "%s must be a function from two components to one", sw_show_id(v, inst->words[5]));
}

static bool check_reduction(sw_validator *v, val_inst *inst)
{
    val_type *to = result_type(v, inst), *from = type_at(v, inst, 3);
    uint32_t mask = inst->words[4];
    if (!SIGNATURE(COOPERATIVE_KHR, COOPERATIVE_KHR | SAME_COMPONENT) || !check_combiner(v, inst) ||
        !agree(v, inst, from, MATRIX_SCOPE, to, MATRIX_SCOPE, "the scopes") ||
        !REQUIRE(v, inst, has_use(v, from, ACCUMULATOR) && has_use(v, to, ACCUMULATOR), NULL,
                 "the matrix and the result must both be accumulators"))
        return false;
    switch (mask) {
    case SPV_COOPERATIVE_MATRIX_REDUCE_ROW:
        return agree(v, inst, from, MATRIX_ROWS, to, MATRIX_ROWS, "the rows");
    case SPV_COOPERATIVE_MATRIX_REDUCE_COLUMN:
        return agree(v, inst, from, MATRIX_COLUMNS, to, MATRIX_COLUMNS, "the columns");
    case SPV_COOPERATIVE_MATRIX_REDUCE_2X2:
        return EXPECT(RESULT, is_halved(v, from, to, MATRIX_ROWS) && is_halved(v, from, to, MATRIX_COLUMNS),
                      "half the matrix's size each way");
    default:
        return REQUIRE(v, inst, !(mask & SPV_COOPERATIVE_MATRIX_REDUCE_2X2), NULL,
                       "2x2 cannot go with Row or Column");
    }
}

static bool check_per_element(sw_validator *v, val_inst *inst)
{
    val_inst *function = def_at(v, inst, 4);
    val_type *type = type_named(v, word_at(function, 4)), *component = result_type(v, inst)->scalar;
    return SIGNATURE(COOPERATIVE_KHR, SAME) &&
           REQUIRE(v, inst,
                   function->opcode == SPV_OP_FUNCTION && type->element == component &&
                       is_int32(member_type(v, type, 0)) && is_int32(member_type(v, type, 1)) &&
                       member_type(v, type, 2) == component,
                   NULL,
                   "%s must be a function from a 32-bit row, a 32-bit column and a component to a component",
                   sw_show_id(v, inst->words[4]));
}

/* Qualcomm's conversions between matrices and arrays */

static bool check_array(sw_validator *v, val_inst *inst, uint32_t word)
{
    val_type *type = sw_type_in(v, inst, word);
    return EXPECT(word,
                  type->opcode == SPV_OP_TYPE_ARRAY &&
                      (is_int32(type->element) || sw_type_fits(type->element, FLOAT32 | BITS16)),
                  "an array of 32-bit integers or of 16- or 32-bit floats");
}

static bool check_array_cast(sw_validator *v, val_inst *inst)
{
    val_type *to = result_type(v, inst), *from = type_at(v, inst, 3);
    return check_array(v, inst, RESULT) && check_array(v, inst, 3) &&
           EXPECT(3,
                  !to->count || !from->count ||
                      (uint64_t)to->count * to->element->width ==
                          (uint64_t)from->count * from->element->width,
                  "an array of as many bits as the result");
}

static bool check_array_part(sw_validator *v, val_inst *inst)
{
    return check_array(v, inst, RESULT) && check_array(v, inst, 3) && MATCH(4, INT32) &&
           EXPECT(3, type_at(v, inst, 3)->element == result_type(v, inst)->element,
                  "an array of the same elements as the result");
}

/* Each invocation's array holds a row, or of a MatrixB a column, as it is or packed into words. */
static bool check_slice(sw_validator *v, val_inst *inst, uint32_t matrix_word, uint32_t array_word)
{
    enum { FACTOR_BITS = 256 };
    val_type *matrix = sw_type_in(v, inst, matrix_word), *array = sw_type_in(v, inst, array_word);
    uint32_t scope, use = 0, length;
    if (!MATCH(matrix_word, COOPERATIVE_KHR) ||
        !EXPECT(array_word, array->opcode == SPV_OP_TYPE_ARRAY, "an array") ||
        !EXPECT(
            matrix_word,
            (!int32_value(v, word_at(matrix->inst, MATRIX_SCOPE), &scope) || scope == SPV_SCOPE_SUBGROUP) &&
                int32_value(v, word_at(matrix->inst, MATRIX_USE), &use) && use <= ACCUMULATOR,
            "a matrix of Subgroup scope and known use"))
        return false;
    if (!int32_value(v, word_at(matrix->inst, use == FACTOR_B ? MATRIX_ROWS : MATRIX_COLUMNS), &length))
        return true;
    uint64_t bits = (uint64_t)length * matrix->width;
    bool is_packed = sw_type_fits(array->element, UINT32) && (!array->count || array->count == bits / 32);
    bool is_plain = array->element == matrix->scalar && (!array->count || array->count == length);
    return EXPECT(matrix_word, use == ACCUMULATOR || bits == FACTOR_BITS, "a matrix with %d bits in each %s",
                  FACTOR_BITS, use == FACTOR_B ? "column" : "row") &&
           EXPECT(array_word, is_packed || is_plain,
                  "an array of %u of the matrix's components, or of as many bits in 32-bit unsigned integers",
                  length);
}

/* Vectors */

enum { OFFSET = INT | BITS32 | BITS64 };

static bool check_vector(sw_validator *v, val_inst *inst, uint32_t word)
{
    val_type *type = sw_type_in(v, inst, word);
    return EXPECT(word, type->opcode == SPV_OP_TYPE_VECTOR_ID_EXT, "a cooperative vector");
}

static bool check_buffer(sw_validator *v, val_inst *inst, uint32_t word)
{
    val_type *pointer = type_at(v, inst, word);
    return EXPECT(
        word,
        (pointer->storage == SPV_STORAGE_CLASS_WORKGROUP ||
         pointer->storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
         pointer->storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER) &&
            is_array(pointer->element) && sw_type_fits(pointer->element->element, NUMBERS),
        "a Workgroup, StorageBuffer or PhysicalStorageBuffer pointer to an array of numbers or vectors");
}

static bool check_vector_product(sw_validator *v, val_inst *inst, bool has_bias)
{
    enum {
        SETTING = INT32 | CONSTANT,
        FIRST_PACKED = SPV_COMPONENT_TYPE_SIGNED_INT8_PACKED_NV,
        LAST_PACKED = SPV_COMPONENT_TYPE_UNSIGNED_INT8_PACKED_NV
    };
    uint32_t m = has_bias ? 11 : 8, interpretation;
    val_type *result = result_type(v, inst), *input = type_at(v, inst, 3);
    bool is_unpacked = int32_value(v, inst->words[4], &interpretation) &&
                       (interpretation < FIRST_PACKED || interpretation > LAST_PACKED);
    return check_vector(v, inst, RESULT) &&
           EXPECT(RESULT,
                  sw_type_fits(result, OF_INT | BITS32) || sw_type_fits(result, OF_FLOAT | BITS16 | BITS32),
                  "made of 32-bit integers or of 16- or 32-bit floats") &&
           check_buffer(v, inst, 5) && (!has_bias || (check_buffer(v, inst, 8) && MATCH(10, SETTING))) &&
           MATCH(4, SETTING) && MATCH(7, SETTING) && MATCH(m, SETTING) && MATCH(m + 1, SETTING) &&
           MATCH(m + 2, SETTING) && MATCH(m + 3, BOOL | CONSTANT) && MATCH(6, OFFSET) &&
           (!has_bias || MATCH(9, OFFSET)) &&
           EXPECT(RESULT, !sw_constants_differ(v, word_at(result->inst, 3), inst->words[m]),
                  "M components long") &&
           EXPECT(3, !is_unpacked || !sw_constants_differ(v, word_at(input->inst, 3), inst->words[m + 1]),
                  "K components long");
}

static bool check_outer_product(sw_validator *v, val_inst *inst)
{
    return check_buffer(v, inst, 1) && check_vector(v, inst, 3) && check_vector(v, inst, 4) &&
           SIGNATURE(ANY, OFFSET, ANY, SAME_COMPONENT | AS_PREVIOUS, INT32, INT32, INT32);
}

bool sw_check_cooperative(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR:
    case SPV_OP_TYPE_COOPERATIVE_MATRIX_NV: return check_matrix_type(v, inst);
    case SPV_OP_TYPE_VECTOR_ID_EXT: return check_vector_type(v, inst);
    case SPV_OP_COOPERATIVE_MATRIX_MUL_ADD_KHR: return check_multiply_add(v, inst, COOPERATIVE_KHR);
    case SPV_OP_COOPERATIVE_MATRIX_MUL_ADD_NV: return check_multiply_add(v, inst, COOPERATIVE_NV);
    case SPV_OP_COOPERATIVE_MATRIX_LENGTH_KHR: return check_length(v, inst, COOPERATIVE_KHR);
    case SPV_OP_COOPERATIVE_MATRIX_LENGTH_NV: return check_length(v, inst, COOPERATIVE_NV);
    case SPV_OP_COOPERATIVE_MATRIX_CONVERT_NV: return check_change_of_use(v, inst, false);
    case SPV_OP_COOPERATIVE_MATRIX_TRANSPOSE_NV: return check_change_of_use(v, inst, true);
    case SPV_OP_COOPERATIVE_MATRIX_REDUCE_NV: return check_reduction(v, inst);
    case SPV_OP_COOPERATIVE_MATRIX_PER_ELEMENT_OP_NV: return check_per_element(v, inst);
    case SPV_OP_BIT_CAST_ARRAY_QCOM: return check_array_cast(v, inst);
    case SPV_OP_EXTRACT_SUB_ARRAY_QCOM: return check_array_part(v, inst);
    case SPV_OP_COMPOSITE_CONSTRUCT_COOP_MAT_QCOM: return check_slice(v, inst, RESULT, 3);
    case SPV_OP_COMPOSITE_EXTRACT_COOP_MAT_QCOM: return check_slice(v, inst, 3, RESULT);
    case SPV_OP_COOPERATIVE_VECTOR_MATRIX_MUL_NV: return check_vector_product(v, inst, false);
    case SPV_OP_COOPERATIVE_VECTOR_MATRIX_MUL_ADD_NV: return check_vector_product(v, inst, true);
    case SPV_OP_COOPERATIVE_VECTOR_OUTER_PRODUCT_ACCUMULATE_NV: return check_outer_product(v, inst);
    case SPV_OP_COOPERATIVE_VECTOR_REDUCE_SUM_ACCUMULATE_NV:
        return check_buffer(v, inst, 1) && MATCH(2, OFFSET) && check_vector(v, inst, 3);
    default: return true;
    }
}
