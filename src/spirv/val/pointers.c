/* pointers.c - making pointers from pointers, comparing them, and asking an array's length through one. */
#include "spirv/val/memory.h"

static bool is_indexable(val_type *type)
{
    return is_array(type) || is_vector(type) || is_matrix(type) || is_cooperative_matrix(type) ||
           type->opcode == SPV_OP_TYPE_VECTOR_ID_EXT || type->opcode == SPV_OP_TYPE_NODE_PAYLOAD_ARRAY_AMDX;
}

/* The type that the index at the word leads to, or NULL after a report. */
static val_type *follow_index(sw_validator *v, val_inst *inst, uint32_t word, val_type *type)
{
    uint32_t id = word_at(inst, word);
    val_type *index_type = type_of(v, id);
    uint64_t index;
    bool known = integer_value(v, id, &index);
    if (!is_int(index_type))
        sw_report(v, inst, NULL, "the index %s must be an integer, but it is %s", sw_show_id(v, id),
                  sw_show_type(v, index_type));
    else if (known && index_type->is_signed && sw_sign_extend(index, index_type->width) < 0 &&
             v->addressing_model != SPV_ADDRESSING_MODEL_PHYSICAL32 &&
             v->addressing_model != SPV_ADDRESSING_MODEL_PHYSICAL64 &&
             is_logical_pointer(result_type(v, inst)))
        sw_report(v, inst, NULL, "the index %s is negative, which logical addressing does not allow",
                  sw_show_id(v, id));
    else if (is_indexable(type))
        return type->element;
    else if (!is_struct(type))
        sw_report(v, inst, NULL, "there are too many indexes: %s would index %s", sw_show_id(v, id),
                  sw_show_type(v, type));
    else if (!known)
        sw_report(v, inst, NULL, "the index %s picks a member of a struct, so it must be a constant",
                  sw_show_id(v, id));
    else if (index >= type->count)
        sw_report(v, inst, NULL, "the index is %llu, but the struct %s has %u members",
                  (unsigned long long)index, sw_show_id(v, type->id), type->count);
    else
        return member_type(v, type, (uint32_t)index);
    return NULL;
}

static bool check_step_storage(sw_validator *v, val_inst *inst, uint32_t storage)
{
    switch (storage) {
    case SPV_STORAGE_CLASS_WORKGROUP:
        return REQUIRE(v, inst, has_capability(v, SPV_CAPABILITY_VARIABLE_POINTERS),
                       "VUID-StandaloneSpirv-Base-07651",
                       "stepping a Workgroup pointer needs the capability VariablePointers");
    case SPV_STORAGE_CLASS_STORAGE_BUFFER:
        return REQUIRE(v, inst, has_capability(v, SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER),
                       "VUID-StandaloneSpirv-Base-07652",
                       "stepping a StorageBuffer pointer needs the capability VariablePointersStorageBuffer");
    default:
        return REQUIRE(
            v, inst, storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER, "VUID-StandaloneSpirv-Base-07650",
            "only a Workgroup, StorageBuffer or PhysicalStorageBuffer pointer can be stepped, not a %s one",
            show_storage(storage));
    }
}

static bool needs_stride(const sw_validator *v, uint32_t storage)
{
    return has_capability(v, SPV_CAPABILITY_SHADER) && is_laid_out(v, storage);
}

/* The element operand of OpPtrAccessChain and its like. */
static bool check_step(sw_validator *v, val_inst *inst, val_type *base, val_type *type)
{
    uint32_t element = word_at(inst, base_word(inst) + 1);
    uint64_t step;
    if (!is_int(type_of(v, element)))
        return sw_report(v, inst, NULL, "the element must be an integer, but it is %s",
                         sw_show_type(v, type_of(v, element)));
    if (v->addressing_model == SPV_ADDRESSING_MODEL_LOGICAL && inst->opcode == SPV_OP_PTR_ACCESS_CHAIN &&
        !has_capability(v, SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER))
        return sw_report(v, inst, NULL,
                         "stepping a logical pointer needs the capability VariablePointers or "
                         "VariablePointersStorageBuffer");
    if (is_block(v, type) && integer_value(v, element, &step) && step != 0)
        return sw_report(v, inst, NULL, "a pointer to a block cannot be stepped: the element must be 0");
    if (needs_stride(v, base->storage) && !decoration_of(v, base->id, SPV_DECORATION_ARRAY_STRIDE) &&
        !decoration_of(v, base->id, SPV_DECORATION_ARRAY_STRIDE_ID_EXT))
        return sw_report(v, inst, NULL,
                         "the base's type %s needs an ArrayStride decoration, for the size of a step",
                         sw_show_id(v, base->id));
    return !v->vulkan ||
           (is_untyped_chain(inst->opcode) && has_capability(v, SPV_CAPABILITY_UNTYPED_POINTERS_KHR)) ||
           check_step_storage(v, inst, base->storage);
}

/* An array of blocks is an array of descriptors, not memory that could be seen as another type. */
static bool check_block_arrays(sw_validator *v, val_inst *chain, val_type *type)
{
    val_inst *base = def_at(v, chain, 4);
    val_type *declared = is_variable(base) ? data_type(v, base) : type;
    return REQUIRE(
        v, chain, declared == type || !(is_array_of_blocks(v, type) || is_array_of_blocks(v, declared)), NULL,
        "only an array of blocks can be indexed as one, and only as its own type, but %s is not the type of "
        "%s",
        sw_show_id(v, type->id), sw_show_id(v, base->id));
}

static bool check_access_chain(sw_validator *v, val_inst *inst)
{
    bool untyped = is_untyped_chain(inst->opcode), stepping = is_stepping_chain(inst->opcode);
    val_type *result = result_type(v, inst), *base = type_at(v, inst, base_word(inst));
    val_type *type = untyped ? type_named(v, word_at(inst, 3)) : base->element;
    if (!is_pointer(result) || is_untyped(result) != untyped)
        return sw_report(v, inst, NULL, "the result must be %s pointer, but it is %s",
                         untyped ? "an untyped" : "a typed", sw_show_type(v, result));
    if (untyped && (!type->opcode || is_pointer(type)))
        return sw_report(v, inst, NULL, "the base type %s must be a type, and not that of a pointer",
                         sw_show_id(v, word_at(inst, 3)));
    if (!is_pointer(base) || (is_untyped(base) && !untyped))
        return sw_report(v, inst, NULL, "the base must be a %spointer, but it is %s", untyped ? "" : "typed ",
                         sw_show_type(v, base));
    if (result->storage != base->storage)
        return sw_report(v, inst, NULL, "the result's storage class is %s, but the base's is %s",
                         show_storage(result->storage), show_storage(base->storage));
    if (untyped && !check_block_arrays(v, inst, type))
        return false;
    if (stepping && !check_step(v, inst, base, type))
        return false;

    uint32_t first = base_word(inst) + (stepping ? 2 : 1),
             limit = v->options.limits[SW_LIMIT_ACCESS_CHAIN_INDEXES];
    if (inst->count - first > limit)
        return sw_report(v, inst, NULL, "there are %u indexes, and the limit is %u", inst->count - first,
                         limit);
    for (uint32_t word = first; word < inst->count; word++)
        if (!(type = follow_index(v, inst, word, type)))
            return false;
    return REQUIRE(v, inst, untyped || type == result->element, NULL,
                   "the indexes lead to %s (%s), but the result points to %s (%s)", sw_show_type(v, type),
                   sw_show_id(v, type->id), sw_show_type(v, result->element),
                   sw_show_id(v, result->element->id));
}

static bool check_raw_access_chain(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst), *pointee = result->element;
    uint32_t storage = result->storage, robustness = word_at(inst, 7);
    uint64_t stride;
    if (result->opcode != SPV_OP_TYPE_POINTER ||
        (storage != SPV_STORAGE_CLASS_STORAGE_BUFFER &&
         storage != SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER && storage != SPV_STORAGE_CLASS_UNIFORM))
        return sw_report(
            v, inst, NULL,
            "the result must be a pointer to StorageBuffer, PhysicalStorageBuffer or Uniform storage");
    if (pointee->opcode == SPV_OP_TYPE_ARRAY || is_matrix(pointee) || is_struct(pointee))
        return sw_report(v, inst, NULL, "the result cannot point to an array, a matrix or a struct");
    if (def_at(v, inst, 4)->opcode != SPV_OP_CONSTANT || !integer_value(v, word_at(inst, 4), &stride))
        return sw_report(v, inst, NULL, "the stride must be an integer OpConstant");
    if (!is_int32(type_at(v, inst, 5)) || !is_int32(type_at(v, inst, 6)))
        return sw_report(v, inst, NULL, "the index and the offset must be 32-bit integers");
    bool per_element = robustness & SPV_RAW_ACCESS_CHAIN_OPERANDS_ROBUSTNESS_PER_ELEMENT_NV;
    bool per_component = robustness & SPV_RAW_ACCESS_CHAIN_OPERANDS_ROBUSTNESS_PER_COMPONENT_NV;
    if (per_element && (per_component || stride == 0))
        return sw_report(v, inst, NULL,
                         "robustness per element needs a stride, and excludes that per component");
    return REQUIRE(v, inst,
                   !(per_element || per_component) || storage != SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER,
                   NULL, "an access through a PhysicalStorageBuffer pointer cannot be robust");
}

static bool check_array_length(sw_validator *v, val_inst *inst)
{
    bool untyped = inst->opcode == SPV_OP_UNTYPED_ARRAY_LENGTH_KHR;
    val_type *result = result_type(v, inst), *pointer = type_at(v, inst, untyped ? 4 : 3);
    val_type *block = untyped ? type_named(v, word_at(inst, 3)) : pointer->element;
    uint32_t member = word_at(inst, untyped ? 5 : 4);
    if (!is_unsigned(result) || (result->width != 32 && result->width != 64))
        return sw_report(v, inst, NULL,
                         "the result must be an unsigned integer of 32 or 64 bits, but it is %s",
                         sw_show_type(v, result));
    if (!is_pointer(pointer) || is_untyped(pointer) != untyped || !is_struct(block))
        return sw_report(v, inst, NULL, "it takes %s pointer to a struct",
                         untyped ? "an untyped" : "a typed");
    if (member + 1 != block->count)
        return sw_report(v, inst, NULL, "member %u is not the last member of %s", member,
                         sw_show_id(v, block->id));
    if (member_type(v, block, member)->opcode != SPV_OP_TYPE_RUNTIME_ARRAY)
        return sw_report(v, inst, NULL, "member %u must be a runtime array, but it is %s", member,
                         sw_show_type(v, member_type(v, block, member)));
    return REQUIRE(v, inst,
                   !v->vulkan || pointer->storage != SPV_STORAGE_CLASS_UNIFORM ||
                       !decoration_of(v, block->id, SPV_DECORATION_BLOCK),
                   "VUID-StandaloneSpirv-OpArrayLength-11805",
                   "the length of an array in a uniform block is unknown");
}

static bool check_comparison(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst), *left = type_at(v, inst, 3), *right = type_at(v, inst, 4);
    bool difference = inst->opcode == SPV_OP_PTR_DIFF;
    if (difference ? !is_int(result) : !is_bool(result))
        return sw_report(v, inst, NULL, "the result must be %s, but it is %s",
                         difference ? "an integer" : "a bool", sw_show_type(v, result));
    if (!is_pointer(left) || !is_pointer(right))
        return sw_report(v, inst, NULL, "both operands must be pointers");
    bool loose = !difference && (is_untyped(left) || is_untyped(right));
    if (loose ? left->storage != right->storage : left != right)
        return sw_report(v, inst, NULL, "the pointers must have the same %s",
                         loose ? "storage class" : "type");
    if (v->addressing_model != SPV_ADDRESSING_MODEL_LOGICAL)
        return REQUIRE(v, inst, left->storage != SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER, NULL,
                       "PhysicalStorageBuffer pointers cannot be compared; convert them to integers");
    if (left->storage != SPV_STORAGE_CLASS_WORKGROUP && left->storage != SPV_STORAGE_CLASS_STORAGE_BUFFER)
        return sw_report(v, inst, NULL, "logical pointers to %s storage cannot be compared",
                         show_storage(left->storage));
    uint32_t needed = left->storage == SPV_STORAGE_CLASS_WORKGROUP
                          ? SPV_CAPABILITY_VARIABLE_POINTERS
                          : SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER;
    return REQUIRE(v, inst, has_capability(v, needed), NULL,
                   "comparing these pointers needs the capability %s",
                   sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, needed));
}

static bool check_buffer_pointer(sw_validator *v, val_inst *inst)
{
    uint32_t storage = result_type(v, inst)->storage;
    val_decoration *built_in =
        decoration_of(v, sw_origin_of(v, word_at(inst, 3))->id, SPV_DECORATION_BUILT_IN);
    return REQUIRE(v, inst,
                   storage == SPV_STORAGE_CLASS_STORAGE_BUFFER || storage == SPV_STORAGE_CLASS_UNIFORM ||
                       (!v->vulkan && is_pointer(result_type(v, inst))),
                   NULL, "the result must be a pointer to StorageBuffer or Uniform storage") &&
           REQUIRE(v, inst,
                   is_untyped(type_at(v, inst, 3)) && built_in &&
                       built_in->value == SPV_BUILT_IN_RESOURCE_HEAP_EXT,
                   NULL, "the buffer must be an untyped pointer into the ResourceHeapEXT variable");
}

bool sw_check_pointers(sw_validator *v, val_inst *inst)
{
    uint32_t opcode = inst->opcode;
    if (is_access_chain(opcode))
        check_access_chain(v, inst);
    else if (opcode == SPV_OP_RAW_ACCESS_CHAIN_NV)
        check_raw_access_chain(v, inst);
    else if (opcode == SPV_OP_ARRAY_LENGTH || opcode == SPV_OP_UNTYPED_ARRAY_LENGTH_KHR)
        check_array_length(v, inst);
    else if (opcode == SPV_OP_PTR_EQUAL || opcode == SPV_OP_PTR_NOT_EQUAL || opcode == SPV_OP_PTR_DIFF)
        check_comparison(v, inst);
    else if (opcode == SPV_OP_BUFFER_POINTER_EXT)
        check_buffer_pointer(v, inst);
    else
        return false;
    return true;
}
