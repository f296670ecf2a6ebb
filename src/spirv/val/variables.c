/* variables.c - what a variable may hold in each storage class, and how it may be initialised. */
#include "spirv/val/memory.h"

static bool check_declared_type(sw_validator *v, val_inst *inst)
{
    val_type *pointer = result_type(v, inst);
    uint32_t storage = word_at(inst, 3);
    if (inst->opcode == SPV_OP_VARIABLE)
        return REQUIRE(v, inst, pointer->opcode == SPV_OP_TYPE_POINTER, NULL,
                       "a variable's type must be a typed pointer, but this is %s", sw_show_type(v, pointer));
    if (!is_untyped(pointer))
        return sw_report(v, inst, NULL, "the type must be an untyped pointer, but it is %s",
                         sw_show_type(v, pointer));
    if (inst->count > 4)
        return REQUIRE(v, inst, data_type(v, inst)->opcode, NULL, "the data type %s is not a type",
                       sw_show_id(v, word_at(inst, 4)));
    if (v->vulkan && storage == SPV_STORAGE_CLASS_UNIFORM_CONSTANT)
        return REQUIRE(v, inst, is_heap(v, inst), "VUID-StandaloneSpirv-OpUntypedVariableKHR-11347",
                       "only a descriptor heap may go without a data type");
    bool allocates = storage == SPV_STORAGE_CLASS_FUNCTION || storage == SPV_STORAGE_CLASS_PRIVATE ||
                     storage == SPV_STORAGE_CLASS_WORKGROUP;
    return REQUIRE(v, inst, !v->vulkan && !allocates, "VUID-StandaloneSpirv-OpUntypedVariableKHR-11167",
                   "an untyped %s variable needs a data type", show_storage(storage));
}

static bool check_storage_class(sw_validator *v, val_inst *inst)
{
    uint32_t storage = word_at(inst, 3), of_type = result_type(v, inst)->storage;
    if (storage == SPV_STORAGE_CLASS_GENERIC || storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER)
        return sw_report(v, inst, NULL, "%s is a storage class for pointers, and no variable can be in it",
                         show_storage(storage));
    if (inst->block && storage != SPV_STORAGE_CLASS_FUNCTION)
        return sw_report(v, inst, NULL,
                         "a variable inside a function needs the storage class Function, not %s",
                         show_storage(storage));
    if (!inst->block && storage == SPV_STORAGE_CLASS_FUNCTION)
        return sw_report(v, inst, NULL, "the storage class Function is only for variables inside functions");
    return REQUIRE(v, inst, storage == of_type, NULL, "the storage class is %s, but that of its type is %s",
                   show_storage(storage), show_storage(of_type));
}

static bool check_initializer(sw_validator *v, val_inst *inst)
{
    uint32_t storage = word_at(inst, 3), id = word_at(inst, inst->opcode == SPV_OP_VARIABLE ? 4 : 5);
    if (!id)
        return true;
    val_inst *value = def_of(v, id);
    if (!is_constant(v, id) && !(is_variable(value) && !value->block))
        return sw_report(v, inst, NULL, "the initializer %s must be a constant or a global variable",
                         sw_show_id(v, id));
    if (type_of(v, id) != data_type(v, inst))
        return sw_report(v, inst, NULL, "the initializer is %s, but the variable holds %s",
                         sw_show_type(v, type_of(v, id)), sw_show_type(v, data_type(v, inst)));
    val_decoration *linkage = decoration_of(v, inst->id, SPV_DECORATION_LINKAGE_ATTRIBUTES);
    if (linkage && word_at(linkage->inst, linkage->inst->count - 1U) == SPV_LINKAGE_TYPE_IMPORT)
        return sw_report(v, inst, NULL, "an imported variable cannot have an initializer");

    bool allowed = !v->vulkan;
    switch (storage) {
    case SPV_STORAGE_CLASS_WORKGROUP:
        return REQUIRE(v, inst, allowed || value->opcode == SPV_OP_CONSTANT_NULL,
                       "VUID-StandaloneSpirv-OpVariable-04734",
                       "a Workgroup variable's initializer must be OpConstantNull");
    case SPV_STORAGE_CLASS_OUTPUT:
    case SPV_STORAGE_CLASS_PRIVATE:
    case SPV_STORAGE_CLASS_FUNCTION: return true;
    case SPV_STORAGE_CLASS_INPUT:
    case SPV_STORAGE_CLASS_TASK_PAYLOAD_WORKGROUP_EXT:
    case SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_NV:
    case SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_EXT: allowed = false; break;
    default: break;
    }
    return REQUIRE(v, inst, allowed, "VUID-StandaloneSpirv-OpVariable-04651",
                   "a variable in %s storage cannot have an initializer", show_storage(storage));
}

/* Booleans have no size, so they stay out of whatever the application sees. */
static bool check_booleans(sw_validator *v, val_inst *inst, val_type *data, uint32_t storage)
{
    switch (storage) {
    case SPV_STORAGE_CLASS_WORKGROUP:
    case SPV_STORAGE_CLASS_CROSS_WORKGROUP:
    case SPV_STORAGE_CLASS_PRIVATE:
    case SPV_STORAGE_CLASS_FUNCTION:
    case SPV_STORAGE_CLASS_UNIFORM_CONSTANT:
    case SPV_STORAGE_CLASS_RAY_PAYLOAD_KHR:
    case SPV_STORAGE_CLASS_INCOMING_RAY_PAYLOAD_KHR:
    case SPV_STORAGE_CLASS_HIT_ATTRIBUTE_KHR:
    case SPV_STORAGE_CLASS_CALLABLE_DATA_KHR:
    case SPV_STORAGE_CLASS_INCOMING_CALLABLE_DATA_KHR:
    case SPV_STORAGE_CLASS_TASK_PAYLOAD_WORKGROUP_EXT:
    case SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_NV:
    case SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_EXT:
    case SPV_STORAGE_CLASS_NODE_PAYLOAD_AMDX: return true;
    case SPV_STORAGE_CLASS_INPUT:
    case SPV_STORAGE_CLASS_OUTPUT:
        return REQUIRE(v, inst,
                       !sw_type_has(v, data, SW_HAS_PLAIN_BOOL) ||
                           decoration_of(v, inst->id, SPV_DECORATION_BUILT_IN),
                       "VUID-StandaloneSpirv-Input-07290",
                       "only a built-in input or output can hold a bool; use an integer");
    default:
        return sw_report(v, inst, NULL, "a variable in %s storage cannot hold a bool; use an integer",
                         show_storage(storage));
    }
}

static bool check_held_pointers(sw_validator *v, val_inst *inst, val_type *data, uint32_t storage)
{
    bool logical = v->addressing_model == SPV_ADDRESSING_MODEL_LOGICAL ||
                   v->addressing_model == SPV_ADDRESSING_MODEL_PHYSICAL_STORAGE_BUFFER64;
    if (!logical || v->options.relax_logical_pointer)
        return true;
    if (sw_type_has(v, data, SW_HAS_OTHER_POINTER))
        return sw_report(v, inst, NULL,
                         "with logical addressing, a variable can hold a pointer only to StorageBuffer or "
                         "Workgroup storage");
    if (sw_type_has(v, data, SW_HAS_BUFFER_POINTER) &&
        !has_capability(v, SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER))
        return sw_report(v, inst, NULL,
                         "to hold a pointer to StorageBuffer storage takes the capability "
                         "VariablePointersStorageBuffer");
    if (sw_type_has(v, data, SW_HAS_WORKGROUP_POINTER) &&
        !has_capability(v, SPV_CAPABILITY_VARIABLE_POINTERS))
        return sw_report(v, inst, NULL,
                         "to hold a pointer to Workgroup storage takes the capability VariablePointers");
    return REQUIRE(v, inst, storage == SPV_STORAGE_CLASS_FUNCTION || storage == SPV_STORAGE_CLASS_PRIVATE,
                   NULL, "with logical addressing, only a Function or Private variable can hold a pointer");
}

/* For a variable that others than its invocation can see. */
static bool check_wide_types(sw_validator *v, val_inst *inst, val_type *data, uint32_t storage)
{
    if (data->holds & SW_HOLDS_COOPERATIVE_MATRIX)
        return sw_report(v, inst, NULL, "only a Function or Private variable can hold a cooperative matrix");
    if (!v->vulkan)
        return true;
    if (!has_capability(v, SPV_CAPABILITY_LONG_VECTOR_EXT))
        return REQUIRE(v, inst, !(data->holds & SW_HOLDS_COOPERATIVE_VECTOR), NULL,
                       "only a Function or Private variable can hold a cooperative vector");
    bool in_memory = storage == SPV_STORAGE_CLASS_UNIFORM || storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
                     storage == SPV_STORAGE_CLASS_WORKGROUP || storage == SPV_STORAGE_CLASS_PUSH_CONSTANT ||
                     storage == SPV_STORAGE_CLASS_SHADER_RECORD_BUFFER_KHR;
    return REQUIRE(v, inst, in_memory || !sw_type_has(v, data, SW_HAS_LONG_VECTOR),
                   "VUID-StandaloneSpirv-Type-12297",
                   "%s storage cannot hold vectors of more than four components", show_storage(storage));
}

static bool check_runtime_arrays(sw_validator *v, val_inst *inst, val_type *data, uint32_t storage)
{
    const char *rule = "VUID-StandaloneSpirv-OpTypeRuntimeArray-04680";
    bool buffer = storage == SPV_STORAGE_CLASS_STORAGE_BUFFER || storage == SPV_STORAGE_CLASS_UNIFORM;
    if (data->opcode == SPV_OP_TYPE_RUNTIME_ARRAY)
        return REQUIRE(v, inst, buffer || storage == SPV_STORAGE_CLASS_UNIFORM_CONSTANT, rule,
                       "a variable in %s storage cannot be a runtime array", show_storage(storage)) &&
               REQUIRE(v, inst, has_capability(v, SPV_CAPABILITY_RUNTIME_DESCRIPTOR_ARRAY), rule,
                       "a runtime array of descriptors needs the capability RuntimeDescriptorArray");
    if (!is_struct(data) || member_type(v, data, data->count - 1)->opcode != SPV_OP_TYPE_RUNTIME_ARRAY)
        return true;
    if (!buffer)
        return sw_report(v, inst, rule, "a struct that ends in a runtime array cannot be in %s storage",
                         show_storage(storage));
    return REQUIRE(v, inst,
                   storage == SPV_STORAGE_CLASS_UNIFORM || decoration_of(v, data->id, SPV_DECORATION_BLOCK),
                   rule, "a StorageBuffer struct that ends in a runtime array must be decorated Block");
}

static bool check_buffer_type(sw_validator *v, val_inst *inst, val_type *data, uint32_t storage)
{
    bool pushed = storage == SPV_STORAGE_CLASS_PUSH_CONSTANT;
    val_type *block = pushed ? data : unarrayed(data);
    if (!is_struct(block))
        return sw_report(v, inst,
                         pushed ? "VUID-StandaloneSpirv-PushConstant-06808"
                                : "VUID-StandaloneSpirv-Uniform-06807",
                         "a %s variable must hold a struct%s, but this holds %s", show_storage(storage),
                         pushed ? "" : " or an array of structs", sw_show_type(v, data));
    if (storage == SPV_STORAGE_CLASS_UNIFORM)
        return REQUIRE(v, inst, is_block(v, block), "VUID-StandaloneSpirv-Uniform-06676",
                       "the struct %s of a Uniform variable must be decorated Block or BufferBlock",
                       sw_show_id(v, block->id));
    return REQUIRE(v, inst, decoration_of(v, block->id, SPV_DECORATION_BLOCK),
                   "VUID-StandaloneSpirv-PushConstant-06675",
                   "the struct %s of a %s variable must be decorated Block", sw_show_id(v, block->id),
                   show_storage(storage));
}

static bool check_binding(sw_validator *v, val_inst *inst, const char *rule)
{
    bool has_set = decoration_of(v, inst->id, SPV_DECORATION_DESCRIPTOR_SET);
    return REQUIRE(v, inst,
                   (has_set && decoration_of(v, inst->id, SPV_DECORATION_BINDING)) || is_heap(v, inst), rule,
                   "a %s variable needs a %s decoration", show_storage(word_at(inst, 3)),
                   has_set ? "Binding" : "DescriptorSet");
}

static bool check_tile_attachment(sw_validator *v, val_inst *inst, val_type *data)
{
    if (data->opcode == SPV_OP_TYPE_IMAGE) {
        uint32_t sampled = word_at(data->inst, 7);
        if (word_at(data->inst, 3) != SPV_DIM_2D)
            return sw_report(v, inst, "VUID-StandaloneSpirv-OpTypeImage-10693",
                             "a tile attachment must be a 2D image");
        if (sampled != 1 && sampled != 2)
            return sw_report(v, inst, "VUID-StandaloneSpirv-OpTypeImage-10694",
                             "a tile attachment must be a sampled or a storage image");
    }
    return check_binding(v, inst, "VUID-StandaloneSpirv-TileAttachmentQCOM-10695");
}

static bool check_for_vulkan(sw_validator *v, val_inst *inst, val_type *data, uint32_t storage)
{
    const char *binding_rule = "VUID-StandaloneSpirv-UniformConstant-06677";
    if (!is_input_or_output(storage) && (decoration_of(v, inst->id, SPV_DECORATION_INVARIANT) ||
                                         sw_type_has(v, data, SW_HAS_INVARIANT_MEMBER)))
        return sw_report(v, inst, "VUID-StandaloneSpirv-Invariant-04677",
                         "only inputs and outputs can be Invariant, or have Invariant members");
    if (!check_runtime_arrays(v, inst, data, storage))
        return false;
    switch (storage) {
    case SPV_STORAGE_CLASS_UNIFORM_CONSTANT:
        return REQUIRE(v, inst, !data->opcode || is_descriptor(unarrayed(data)),
                       "VUID-StandaloneSpirv-UniformConstant-04655",
                       "a UniformConstant variable must hold images, samplers, acceleration structures or "
                       "tensors, but this holds %s; put other uniforms in a block",
                       sw_show_type(v, data)) &&
               check_binding(v, inst, binding_rule);
    case SPV_STORAGE_CLASS_UNIFORM:
    case SPV_STORAGE_CLASS_STORAGE_BUFFER:
        return check_buffer_type(v, inst, data, storage) && check_binding(v, inst, binding_rule);
    case SPV_STORAGE_CLASS_PUSH_CONSTANT: return check_buffer_type(v, inst, data, storage);
    default: return true;
    }
}

bool sw_check_variables(sw_validator *v, val_inst *inst)
{
    if (!is_variable(inst))
        return false;
    if (!check_declared_type(v, inst) || !check_storage_class(v, inst) || !check_initializer(v, inst))
        return true;
    val_type *data = data_type(v, inst);
    uint32_t storage = word_at(inst, 3);
    if (data->holds & SW_HOLDS_BOOL)
        check_booleans(v, inst, data, storage);
    if (data->holds & SW_HOLDS_LOGICAL_POINTER)
        check_held_pointers(v, inst, data, storage);
    if (storage != SPV_STORAGE_CLASS_FUNCTION && storage != SPV_STORAGE_CLASS_PRIVATE)
        check_wide_types(v, inst, data, storage);
    if (storage == SPV_STORAGE_CLASS_TILE_ATTACHMENT_QCOM)
        check_tile_attachment(v, inst, data);
    if (v->vulkan)
        check_for_vulkan(v, inst, data, storage);
    return true;
}
