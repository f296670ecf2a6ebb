/* tensors.c - Arm's tensors, and NVIDIA's tensor layouts and views with the matrix loads and stores that use
 * them. */
#include "spirv/val/memory.h"
#include "spirv/val/operations.h"

enum { MAX_LAYOUT_DIMENSIONS = 5 };

/* Arm's tensors */

static bool check_shape(sw_validator *v, val_inst *inst, uint64_t rank)
{
    val_inst *shape = def_at(v, inst, 4);
    val_type *type = result_type(v, shape);
    if (!MATCH(4, CONSTANT) ||
        !EXPECT(4,
                type->opcode == SPV_OP_TYPE_ARRAY && is_int(type->element) && (!rank || type->count == rank),
                "an array of an integer for each dimension"))
        return false;
    uint64_t size;
    for (uint32_t word = 3; word < shape->count; word++)
        if (!REQUIRE(v, inst, !integer_value(v, shape->words[word], &size) || size, NULL,
                     "dimension %u of the shape is 0", word - 3))
            return false;
    return true;
}

static bool check_tensor_type(sw_validator *v, val_inst *inst)
{
    uint64_t rank;
    bool is_known = integer_value(v, word_at(inst, 3), &rank);
    return REQUIRE(v, inst, is_scalar(type_named(v, inst->words[2])), NULL,
                   "a tensor's elements must be scalars") &&
           MATCH(3, INT | CONSTANT) &&
           REQUIRE(v, inst, !is_known || rank, NULL, "the rank must be at least 1") &&
           (inst->count < 5 || check_shape(v, inst, rank));
}

static bool find_rank(sw_validator *v, val_inst *inst, uint32_t word, uint64_t *rank)
{
    val_type *tensor = type_at(v, inst, word);
    integer_value(v, word_at(tensor->inst, 3), rank);
    return EXPECT(word, tensor->opcode == SPV_OP_TYPE_TENSOR_ARM && *rank, "a tensor of known rank");
}

static bool check_tensor_operands(sw_validator *v, val_inst *inst, uint32_t word, val_type *element)
{
    enum {
        FILL = SPV_TENSOR_OPERANDS_OUT_OF_BOUNDS_VALUE_ARM,
        AVAILABLE = SPV_TENSOR_OPERANDS_MAKE_ELEMENT_AVAILABLE_ARM,
        VISIBLE = SPV_TENSOR_OPERANDS_MAKE_ELEMENT_VISIBLE_ARM
    };
    uint32_t mask = word_at(inst, word), unsuited = mask & (inst->type ? AVAILABLE : FILL | VISIBLE);
    return REQUIRE(v, inst, !unsuited, NULL, "%s takes no %s operand", sw_spirv_opcode_name(inst->opcode),
                   sw_spirv_enumerant_name(SPV_KIND_TENSOR_OPERANDS, unsuited & -unsuited)) &&
           EXPECT(word + 1, !(mask & FILL) || type_at(v, inst, word + 1) == element,
                  "the tensor's element type") &&
           REQUIRE(v, inst,
                   !(mask & (AVAILABLE | VISIBLE)) || mask & SPV_TENSOR_OPERANDS_NON_PRIVATE_ELEMENT_ARM,
                   NULL, "making elements available or visible needs NonPrivateElementARM too");
}

static bool check_tensor_access(sw_validator *v, val_inst *inst)
{
    uint32_t word = inst->type ? 3 : 1;
    val_type *element = type_named(v, word_at(type_at(v, inst, word)->inst, 2)),
             *place = type_at(v, inst, word + 1);
    val_type *data = inst->type ? result_type(v, inst) : type_at(v, inst, 3);
    uint64_t rank;
    return find_rank(v, inst, word, &rank) &&
           EXPECT(word + 1,
                  place->opcode == SPV_OP_TYPE_ARRAY && is_int(place->element) && place->count == rank,
                  "an array of %u integers", (unsigned)rank) &&
           EXPECT(inst->type ? RESULT : 3,
                  (data->opcode == SPV_OP_TYPE_ARRAY ? data->element : data) == element,
                  "%s or an array of them", sw_show_type(v, element)) &&
           check_tensor_operands(v, inst, inst->type ? 5 : 4, element);
}

static bool check_size_query(sw_validator *v, val_inst *inst)
{
    uint64_t rank, dimension;
    return SIGNATURE(INT, ANY, INT | CONSTANT) && find_rank(v, inst, 3, &rank) &&
           REQUIRE(v, inst, !integer_value(v, inst->words[4], &dimension) || dimension < rank, NULL,
                   "the tensor has only %u dimensions", (unsigned)rank);
}

/* Layouts and views */

static bool check_dimension_count(sw_validator *v, val_inst *inst, uint64_t *count)
{
    return MATCH(2, INT32) &&
           REQUIRE(v, inst,
                   !integer_value(v, inst->words[2], count) || (*count && *count <= MAX_LAYOUT_DIMENSIONS),
                   NULL, "there must be from 1 to %d dimensions", MAX_LAYOUT_DIMENSIONS);
}

static bool check_layout_type(sw_validator *v, val_inst *inst)
{
    uint64_t count, mode;
    return check_dimension_count(v, inst, &count) && MATCH(3, INT32) &&
           REQUIRE(v, inst,
                   !integer_value(v, inst->words[3], &mode) || mode <= SPV_TENSOR_CLAMP_MODE_REPEAT_MIRRORED,
                   NULL, "%u is not a clamp mode", (unsigned)mode);
}

static bool check_view_type(sw_validator *v, val_inst *inst)
{
    uint64_t count, axis;
    uint32_t seen = 0, given = inst->count - 4u;
    if (!check_dimension_count(v, inst, &count) || !MATCH(3, BOOL) ||
        !REQUIRE(v, inst, !count || given == count, NULL, "the permutation has %u entries for %u dimensions",
                 given, (unsigned)count))
        return false;
    for (uint32_t word = 4; word < inst->count; word++) {
        if (!MATCH(word, INT32))
            return false;
        if (!integer_value(v, inst->words[word], &axis))
            continue;
        if (!REQUIRE(v, inst, axis < SW_MIN(given, MAX_LAYOUT_DIMENSIONS) && !(seen >> axis & 1), NULL,
                     "the permutation must name each dimension once"))
            return false;
        seen |= 1u << axis;
    }
    return true;
}

/* It takes a layout or view and `each` integers for each dimension, or with 0 those that the grammar lists.
 */
static bool check_setter(sw_validator *v, val_inst *inst, uint32_t type, uint32_t each)
{
    uint64_t dimensions;
    bool is_counted = each && integer_value(v, word_at(result_type(v, inst)->inst, 2), &dimensions);
    bool valid = sw_require_type(v, inst, RESULT, type) && MATCH(3, SAME) &&
                 REQUIRE(v, inst, !is_counted || inst->count - 4u == each * dimensions, NULL,
                         "there are %u values, but %u dimensions take %u each", inst->count - 4u,
                         (unsigned)dimensions, each);
    for (uint32_t word = 4; valid && word < inst->count; word++)
        valid = MATCH(word, INT32);
    return valid;
}

static bool check_decoder(sw_validator *v, val_inst *inst, uint32_t word)
{
    val_inst *function = def_at(v, inst, word);
    val_type *type = type_named(v, word_at(function, 4));
    uint64_t dimensions;
    integer_value(v, word_at(type_at(v, inst, 5)->inst, 2), &dimensions);
    bool fits = function->opcode == SPV_OP_FUNCTION && type->element == result_type(v, inst)->scalar &&
                member_type(v, type, 0)->storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER;
    for (uint32_t i = 1; i <= 2; i++) {
        val_type *place = member_type(v, type, i);
        fits &= place->opcode == SPV_OP_TYPE_ARRAY && is_int32(place->element) &&
                (!dimensions || !place->count || place->count == dimensions);
    }
    return REQUIRE(
        v, inst, fits, NULL,
        "the decoder %s must be a function from a PhysicalStorageBuffer pointer and two arrays of a 32-bit "
        "integer for each dimension to a component of the matrix",
        sw_show_id(v, word_at(inst, word)));
}

static bool check_addressing(sw_validator *v, val_inst *inst, uint32_t word)
{
    while (word < inst->count && inst->kinds[word] != SPV_KIND_TENSOR_ADDRESSING_OPERANDS)
        word++;
    uint32_t mask = word_at(inst, word++);
    if (mask & SPV_TENSOR_ADDRESSING_OPERANDS_TENSOR_VIEW &&
        !sw_require_type(v, inst, word++, SPV_OP_TYPE_TENSOR_VIEW_NV))
        return false;
    return !(mask & SPV_TENSOR_ADDRESSING_OPERANDS_DECODE_FUNC) ||
           (REQUIRE(v, inst, inst->type, NULL, "only a load takes a DecodeFunc") &&
            check_decoder(v, inst, word));
}

static bool check_matrix_access(sw_validator *v, val_inst *inst)
{
    uint32_t word = inst->type ? 3 : 1, storage = type_at(v, inst, word)->storage;
    return (inst->type ? SIGNATURE(COOPERATIVE_KHR, ANY, SAME) : MATCH(2, COOPERATIVE_KHR)) &&
           EXPECT(word,
                  storage == SPV_STORAGE_CLASS_WORKGROUP || storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
                      storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER,
                  "a Workgroup, StorageBuffer or PhysicalStorageBuffer pointer") &&
           sw_require_type(v, inst, word + 2, SPV_OP_TYPE_TENSOR_LAYOUT_NV) &&
           sw_check_memory_operands(v, inst, word + 3, type_at(v, inst, word),
                                    inst->type ? SW_READS : SW_WRITES) &&
           check_addressing(v, inst, word + 3);
}

bool sw_check_tensor(sw_validator *v, val_inst *inst)
{
    enum { LAYOUT = SPV_OP_TYPE_TENSOR_LAYOUT_NV, VIEW = SPV_OP_TYPE_TENSOR_VIEW_NV };
    switch (inst->opcode) {
    case SPV_OP_TYPE_TENSOR_ARM: return check_tensor_type(v, inst);
    case SPV_OP_TENSOR_READ_ARM:
    case SPV_OP_TENSOR_WRITE_ARM: return check_tensor_access(v, inst);
    case SPV_OP_TENSOR_QUERY_SIZE_ARM: return check_size_query(v, inst);
    case LAYOUT: return check_layout_type(v, inst);
    case VIEW: return check_view_type(v, inst);
    case SPV_OP_CREATE_TENSOR_LAYOUT_NV: return sw_require_type(v, inst, RESULT, LAYOUT);
    case SPV_OP_CREATE_TENSOR_VIEW_NV: return sw_require_type(v, inst, RESULT, VIEW);
    case SPV_OP_TENSOR_LAYOUT_SET_BLOCK_SIZE_NV:
    case SPV_OP_TENSOR_LAYOUT_SET_DIMENSION_NV:
    case SPV_OP_TENSOR_LAYOUT_SET_STRIDE_NV: return check_setter(v, inst, LAYOUT, 1);
    case SPV_OP_TENSOR_LAYOUT_SLICE_NV: return check_setter(v, inst, LAYOUT, 2);
    case SPV_OP_TENSOR_LAYOUT_SET_CLAMP_VALUE_NV: return check_setter(v, inst, LAYOUT, 0);
    case SPV_OP_TENSOR_VIEW_SET_DIMENSION_NV:
    case SPV_OP_TENSOR_VIEW_SET_STRIDE_NV: return check_setter(v, inst, VIEW, 1);
    case SPV_OP_TENSOR_VIEW_SET_CLIP_NV: return check_setter(v, inst, VIEW, 0);
    case SPV_OP_COOPERATIVE_MATRIX_LOAD_TENSOR_NV:
    case SPV_OP_COOPERATIVE_MATRIX_STORE_TENSOR_NV: return check_matrix_access(v, inst);
    default: return true;
    }
}
