/* conversions.c - conversions between numbers, between pointers, and from one to the other. */
#include "spirv/val/operations.h"

/* SPV_NV_cooperative_matrix2 lets a conversion also turn an accumulator into a factor. */
static bool changes_use(const sw_validator *v, val_type *from, val_type *to)
{
    bool allowed = has_capability(v, SPV_CAPABILITY_COOPERATIVE_MATRIX_CONVERSIONS_NV) &&
                   from->opcode == SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR && to->opcode == from->opcode &&
                   has_use(v, from, SPV_COOPERATIVE_MATRIX_USE_MATRIX_ACCUMULATOR_KHR);
    for (uint32_t word = MATRIX_SCOPE; allowed && word < MATRIX_USE; word++)
        allowed = !sw_constants_differ(v, word_at(from->inst, word), word_at(to->inst, word));
    return allowed;
}

static bool check_numeric(sw_validator *v, val_inst *inst, val_pattern to, val_pattern from)
{
    val_pattern shape = changes_use(v, type_at(v, inst, 3), result_type(v, inst)) ? ANY : SAME_SHAPE;
    return SIGNATURE(to | LANES | COOPERATIVE, from | LANES | COOPERATIVE | shape);
}

static bool check_change_of_kind(sw_validator *v, val_inst *inst, val_pattern to, val_pattern from)
{
    return check_numeric(v, inst, to, from) && sw_require_full_type(v, inst, RESULT) &&
           sw_require_full_type(v, inst, 3);
}

static bool check_change_of_width(sw_validator *v, val_inst *inst, val_pattern to, val_pattern from)
{
    val_type *result = result_type(v, inst)->scalar, *value = type_at(v, inst, 3)->scalar;
    return check_numeric(v, inst, to, from) &&
           REQUIRE(v, inst, is_float(result) ? result != value : result->width != value->width, NULL,
                   "the operand and the result both have %u-bit components, so there is nothing to convert",
                   result->width);
}

/* `pointer` and `integer` are the words of the two sides. */
static bool check_address(sw_validator *v, val_inst *inst, uint32_t pointer, uint32_t integer)
{
    val_type *type = sw_type_in(v, inst, pointer);
    if (!EXPECT(pointer, is_pointer(type), "a pointer") || !MATCH(integer, integer == RESULT ? UINT : INT) ||
        !REQUIRE(v, inst, v->addressing_model != SPV_ADDRESSING_MODEL_LOGICAL, NULL,
                 "pointers have no addresses in the Logical addressing model"))
        return false;
    if (v->addressing_model != SPV_ADDRESSING_MODEL_PHYSICAL_STORAGE_BUFFER64)
        return true;
    return EXPECT(pointer, type->storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER,
                  "a PhysicalStorageBuffer pointer, the only kind with an address") &&
           (!v->vulkan || sw_check_pattern(v, inst, integer, INT | BITS64,
                                           "VUID-StandaloneSpirv-PhysicalStorageBuffer64-04710"));
}

static bool check_generic_cast(sw_validator *v, val_inst *inst, bool to_generic)
{
    val_type *result = result_type(v, inst), *value = type_at(v, inst, 3);
    uint32_t named = (to_generic ? value : result)->storage, generic = (to_generic ? result : value)->storage;
    return EXPECT(to_generic ? RESULT : 3, generic == SPV_STORAGE_CLASS_GENERIC, "a Generic pointer") &&
           EXPECT(to_generic ? 3 : RESULT,
                  named == SPV_STORAGE_CLASS_WORKGROUP || named == SPV_STORAGE_CLASS_CROSS_WORKGROUP ||
                      named == SPV_STORAGE_CLASS_FUNCTION,
                  "a Workgroup, CrossWorkgroup or Function pointer") &&
           EXPECT(3, result->element == value->element, "a pointer to the same type as the result") &&
           EXPECT(RESULT, inst->count < 5 || named == inst->words[4], "in the %s storage class",
                  sw_spirv_enumerant_name(SPV_KIND_STORAGE_CLASS, inst->words[4]));
}

/* The other side of a bitcast to or from a pointer. */
static bool check_pointer_bits(sw_validator *v, val_inst *inst, uint32_t word, val_type *type)
{
    if (is_pointer(type) || is_int(type))
        return true;
    if (v->version < SPV_VERSION(1, 5) && !has_extension(v, SPV_EXTENSION_KHR_PHYSICAL_STORAGE_BUFFER))
        return EXPECT(word, false, "a pointer or an integer scalar, as the other side is a pointer");
    return EXPECT(
        word, sw_type_fits(type, OF_INT | VECTOR | BITS32),
        "a pointer, an integer scalar or a vector of 32-bit integers, as the other side is a pointer");
}

static bool check_bitcast(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst), *value = type_at(v, inst, 3);
    if (is_pointer(result))
        return check_pointer_bits(v, inst, 3, value);
    if (is_pointer(value))
        return check_pointer_bits(v, inst, RESULT, result);
    if (is_cooperative_matrix(result) || is_cooperative_matrix(value))
        return SIGNATURE(COOPERATIVE, COOPERATIVE | SAME_SHAPE);
    if (result->opcode == SPV_OP_TYPE_VECTOR_ID_EXT || value->opcode == SPV_OP_TYPE_VECTOR_ID_EXT)
        return EXPECT(3, value->opcode == result->opcode, "a vector of the result's kind") &&
               SIGNATURE(NUMBERS, NUMBERS | SAME_SHAPE);
    uint64_t to = (uint64_t)result->width * result->count, from = (uint64_t)value->width * value->count;
    return SIGNATURE(NUMBERS, NUMBERS) &&
           REQUIRE(v, inst, to == from, NULL, "the operand has %llu bits, but the result has %llu",
                   (unsigned long long)from, (unsigned long long)to);
}

bool sw_check_conversion(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_CONVERT_F_TO_U: return check_change_of_kind(v, inst, OF_UNSIGNED, OF_FLOAT);
    case SPV_OP_CONVERT_F_TO_S: return check_change_of_kind(v, inst, OF_INT, OF_FLOAT);
    case SPV_OP_CONVERT_S_TO_F:
    case SPV_OP_CONVERT_U_TO_F: return check_change_of_kind(v, inst, OF_FLOAT, OF_INT);
    case SPV_OP_U_CONVERT: return check_change_of_width(v, inst, OF_UNSIGNED, OF_INT);
    case SPV_OP_S_CONVERT: return check_change_of_width(v, inst, OF_INT, OF_INT);
    case SPV_OP_F_CONVERT: return check_change_of_width(v, inst, OF_FLOAT, OF_FLOAT);
    case SPV_OP_QUANTIZE_TO_F16: return SIGNATURE(FLOATS | BITS32, SAME);
    case SPV_OP_SAT_CONVERT_S_TO_U:
    case SPV_OP_SAT_CONVERT_U_TO_S: return SIGNATURE(INTS, INTS | SAME_SHAPE);
    case SPV_OP_CONVERT_PTR_TO_U: return check_address(v, inst, 3, RESULT);
    case SPV_OP_CONVERT_U_TO_PTR: return check_address(v, inst, RESULT, 3);
    case SPV_OP_PTR_CAST_TO_GENERIC: return check_generic_cast(v, inst, true);
    case SPV_OP_GENERIC_CAST_TO_PTR:
    case SPV_OP_GENERIC_CAST_TO_PTR_EXPLICIT: return check_generic_cast(v, inst, false);
    case SPV_OP_BITCAST:
        return check_bitcast(v, inst) && sw_require_full_type(v, inst, RESULT) &&
               sw_require_full_type(v, inst, 3);
    default: return sw_check_cooperative(v, inst);
    }
}
