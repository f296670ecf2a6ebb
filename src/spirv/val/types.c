/* types.c - type declarations, but for images and cooperative types, which go with their instructions. */
#include "spirv/val/memory.h"

#define RUNTIME_ARRAY_RULE "VUID-StandaloneSpirv-OpTypeRuntimeArray-04680"

static bool can_store_8_bits(const sw_validator *v)
{
    return has_capability(v, SPV_CAPABILITY_STORAGE_BUFFER8_BIT_ACCESS) ||
           has_capability(v, SPV_CAPABILITY_STORAGE_PUSH_CONSTANT8) ||
           has_capability(v, SPV_CAPABILITY_WORKGROUP_MEMORY_EXPLICIT_LAYOUT8_BIT_ACCESS_KHR);
}

static bool can_store_16_bits(const sw_validator *v)
{
    return has_capability(v, SPV_CAPABILITY_STORAGE_BUFFER16_BIT_ACCESS) ||
           has_capability(v, SPV_CAPABILITY_STORAGE_PUSH_CONSTANT16) ||
           has_capability(v, SPV_CAPABILITY_STORAGE_INPUT_OUTPUT16) ||
           has_capability(v, SPV_CAPABILITY_WORKGROUP_MEMORY_EXPLICIT_LAYOUT16_BIT_ACCESS_KHR);
}

static void require_width(sw_validator *v, val_type *type, uint32_t capability, bool otherwise_allowed)
{
    if (!has_capability(v, capability) && !otherwise_allowed)
        sw_report(v, type->inst, NULL, "%s needs the capability %s%s", sw_show_type(v, type),
                  sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, capability),
                  type->width < 32 ? ", or one for storing it" : "");
}

static void check_integer(sw_validator *v, val_type *type)
{
    val_inst *inst = type->inst;
    if (type->width == 8)
        require_width(v, type, SPV_CAPABILITY_INT8, can_store_8_bits(v));
    else if (type->width == 16)
        require_width(v, type, SPV_CAPABILITY_INT16,
                      can_store_16_bits(v) || has_extension(v, SPV_EXTENSION_AMD_GPU_SHADER_INT16));
    else if (type->width == 64)
        require_width(v, type, SPV_CAPABILITY_INT64, false);
    else if (type->width != 32)
        sw_report(v, inst, NULL, "an integer has 8, 16, 32 or 64 bits, not %u", type->width);
    if (inst->words[3] > 1)
        sw_report(v, inst, NULL, "the signedness is 0 or 1, not %u", inst->words[3]);
    else if (type->is_signed && type->width == 32 && has_capability(v, SPV_CAPABILITY_KERNEL))
        sw_report(v, inst, NULL, "with the capability Kernel, the signedness must be 0");
}

static void check_float(sw_validator *v, val_type *type)
{
    val_inst *inst = type->inst;
    if (inst->count > 3) {
        uint32_t width = inst->words[3] == SPV_FP_ENCODING_B_FLOAT16_KHR ? 16 : 8;
        if (type->width != width)
            sw_report(v, inst, NULL, "%s has %u bits, not %u", sw_show_type(v, type), width, type->width);
    } else if (type->width == 16) {
        require_width(v, type, SPV_CAPABILITY_FLOAT16,
                      can_store_16_bits(v) || has_capability(v, SPV_CAPABILITY_FLOAT16_BUFFER) ||
                          has_extension(v, SPV_EXTENSION_AMD_GPU_SHADER_HALF_FLOAT) ||
                          has_extension(v, SPV_EXTENSION_AMD_GPU_SHADER_HALF_FLOAT_FETCH));
    } else if (type->width == 64) {
        require_width(v, type, SPV_CAPABILITY_FLOAT64, false);
    } else if (type->width != 32) {
        sw_report(v, inst, NULL, "a float without an encoding has 16, 32 or 64 bits, not %u", type->width);
    }
}

/* The type that the word names. If it names none, that is reported. */
static val_type *named_at(sw_validator *v, val_inst *inst, uint32_t word)
{
    val_type *type = type_named(v, inst->words[word]);
    if (!type->id)
        sw_report(v, inst, NULL, "%s is not a type", sw_show_id(v, inst->words[word]));
    return type;
}

static val_type *part_at(sw_validator *v, val_inst *inst, uint32_t word, const char *role)
{
    val_type *type = named_at(v, inst, word);
    if (type->opcode == SPV_OP_TYPE_VOID)
        sw_report(v, inst, NULL, "%s cannot be void", role);
    return type;
}

static void check_vector(sw_validator *v, val_type *type)
{
    val_type *component = named_at(v, type->inst, 2);
    uint32_t count = type->count;
    if (!is_scalar(component) &&
        !(is_pointer(component) && has_capability(v, SPV_CAPABILITY_MASKED_GATHER_SCATTER_INTEL)))
        sw_report(v, type->inst, NULL, "the component type is %s, not a scalar", sw_show_type(v, component));
    if ((count >= 2 && count <= 4) || (count > 0 && has_capability(v, SPV_CAPABILITY_LONG_VECTOR_EXT)))
        return;
    if (count != 8 && count != 16)
        sw_report(v, type->inst, "VUID-StandaloneSpirv-None-12295",
                  "a vector has 2, 3, 4, 8 or 16 components, not %u", count);
    else if (!has_capability(v, SPV_CAPABILITY_VECTOR16))
        sw_report(v, type->inst, NULL,
                  "a vector of %u components needs the capability Vector16 or LongVectorEXT", count);
}

static void check_matrix(sw_validator *v, val_type *type)
{
    val_type *column = named_at(v, type->inst, 2);
    if (!is_vector(column) || !is_float(column->element))
        sw_report(v, type->inst, NULL, "the column type is %s, not a vector of floats",
                  sw_show_type(v, column));
    if (type->count < 2 || type->count > 4)
        sw_report(v, type->inst, NULL, "a matrix has 2, 3 or 4 columns, not %u", type->count);
}

static void check_length(sw_validator *v, val_inst *inst)
{
    val_type *type = type_at(v, inst, 3);
    uint64_t length;
    if (!is_constant(v, inst->words[3]) || !is_int(type))
        sw_report(v, inst, NULL, "the length %s is not an integer constant", sw_show_id(v, inst->words[3]));
    else if (integer_value(v, inst->words[3], &length) && type->width &&
             (length == 0 || (type->is_signed && sw_sign_extend(length, type->width) < 0)))
        sw_report(v, inst, NULL, "the length %s must be at least 1", sw_show_id(v, inst->words[3]));
}

static void check_array(sw_validator *v, val_type *type)
{
    val_inst *inst = type->inst;
    val_type *element = part_at(v, inst, 2, "an element");
    if (v->vulkan && element->opcode == SPV_OP_TYPE_RUNTIME_ARRAY)
        sw_report(v, inst, RUNTIME_ARRAY_RULE, "in Vulkan, an array's elements cannot be runtime arrays");
    if (has_capability(v, SPV_CAPABILITY_SHADER) && is_block(v, element) &&
        decoration_of(v, type->id, SPV_DECORATION_ARRAY_STRIDE))
        sw_report(v, inst, NULL, "an array of Block or BufferBlock structures cannot have an ArrayStride");
    if (type->opcode == SPV_OP_TYPE_ARRAY)
        check_length(v, inst);
}

static uint32_t count_built_in_members(const sw_validator *v, val_type *type)
{
    sw_spirv_decoration_list decorations = sw_spirv_all_decorations_of(&v->decorations, type->id);
    uint32_t count = 0, latest = SW_SPIRV_NO_MEMBER;
    SW_EACH (decoration, &decorations) {
        if (decoration->kind == SPV_DECORATION_BUILT_IN && decoration->member != latest &&
            decoration->member < type->count) {
            latest = decoration->member;
            count++;
        }
    }
    return count;
}

/* What is known of each structure that has been checked. */
enum { HOLDS_BLOCK = 1, HAS_BUILT_INS = 2 };

static uint32_t check_member(sw_validator *v, val_type *type, uint32_t index)
{
    val_inst *inst = type->inst;
    val_type *member = part_at(v, inst, 2 + index, "a member");
    uint32_t traits = is_struct(member) ? sw_map_get(&v->struct_traits, member->id) : 0;
    if (traits & HAS_BUILT_INS)
        sw_report(v, inst, NULL, "%s has built-in members, so it cannot be inside another structure",
                  sw_show_id(v, member->id));
    if (v->vulkan && member->opcode == SPV_OP_TYPE_RUNTIME_ARRAY) {
        if (index + 1 < type->count)
            sw_report(v, inst, RUNTIME_ARRAY_RULE, "member %u is a runtime array, but is not the last",
                      index);
        else if (!is_block(v, type))
            sw_report(v, inst, RUNTIME_ARRAY_RULE,
                      "a structure with a runtime array must be a Block or a BufferBlock");
    }
    return traits & HOLDS_BLOCK;
}

static void check_struct(sw_validator *v, val_type *type)
{
    val_inst *inst = type->inst;
    const uint32_t *limits = v->options.limits;
    uint32_t traits = 0, built_ins = count_built_in_members(v, type);
    for (uint32_t i = 0; i < type->count; i++)
        traits |= check_member(v, type, i);
    if (traits & HOLDS_BLOCK && is_block(v, type))
        sw_report(v, inst, NULL, "a Block or BufferBlock cannot have another inside it");
    if (built_ins && built_ins != type->count)
        sw_report(v, inst, NULL, "%u of its %u members are built-ins, but all or none must be", built_ins,
                  type->count);
    if (v->vulkan && type->holds & SW_HOLDS_IMAGE && !v->options.before_hlsl_legalization &&
        !has_capability(v, SPV_CAPABILITY_BINDLESS_TEXTURE_NV) &&
        !has_capability(v, SPV_CAPABILITY_DESCRIPTOR_HEAP_EXT))
        sw_report(v, inst, "VUID-StandaloneSpirv-None-04667",
                  "in Vulkan, a structure cannot hold an image or a sampler");
    if (type->count > limits[SW_LIMIT_STRUCT_MEMBERS])
        sw_report(v, inst, NULL, "it has %u members, above the limit of %u", type->count,
                  limits[SW_LIMIT_STRUCT_MEMBERS]);
    if (type->depth > limits[SW_LIMIT_STRUCT_DEPTH])
        sw_report(v, inst, NULL, "structures nest %u deep in it, above the limit of %u", type->depth,
                  limits[SW_LIMIT_STRUCT_DEPTH]);
    *sw_map_slot(&v->struct_traits, type->id) =
        traits | (is_block(v, type) ? HOLDS_BLOCK : 0) | (built_ins ? HAS_BUILT_INS : 0);
}

static bool vulkan_has_storage(uint32_t storage)
{
    switch (storage) {
    case SPV_STORAGE_CLASS_CROSS_WORKGROUP:
    case SPV_STORAGE_CLASS_GENERIC:
    case SPV_STORAGE_CLASS_ATOMIC_COUNTER:
    case SPV_STORAGE_CLASS_CODE_SECTION_INTEL:
    case SPV_STORAGE_CLASS_DEVICE_ONLY_ALTERA:
    case SPV_STORAGE_CLASS_HOST_ONLY_ALTERA: return false;
    default: return true;
    }
}

static bool has_explicit_layout(const sw_validator *v, uint32_t storage)
{
    switch (storage) {
    case SPV_STORAGE_CLASS_STORAGE_BUFFER:
    case SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER:
    case SPV_STORAGE_CLASS_UNIFORM:
    case SPV_STORAGE_CLASS_PUSH_CONSTANT: return true;
    case SPV_STORAGE_CLASS_WORKGROUP:
        return has_capability(v, SPV_CAPABILITY_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_KHR);
    case SPV_STORAGE_CLASS_UNIFORM_CONSTANT:
    case SPV_STORAGE_CLASS_IMAGE: return has_capability(v, SPV_CAPABILITY_DESCRIPTOR_HEAP_EXT);
    default: return false;
    }
}

static void check_pointer(sw_validator *v, val_type *type)
{
    if (type->opcode == SPV_OP_TYPE_POINTER)
        named_at(v, type->inst, 3);
    if (v->vulkan && !vulkan_has_storage(type->storage))
        sw_report(v, type->inst, "VUID-StandaloneSpirv-None-04643",
                  "Vulkan does not have the storage class %s", show_storage(type->storage));
    if (v->vulkan && type->opcode == SPV_OP_TYPE_UNTYPED_POINTER_KHR &&
        !has_explicit_layout(v, type->storage))
        sw_report(v, type->inst, "VUID-StandaloneSpirv-OpTypeUntypedPointerKHR-11417",
                  "in Vulkan, an untyped pointer needs an explicit layout, which %s does not have here",
                  show_storage(type->storage));
}

static void check_forward_pointer(sw_validator *v, val_inst *inst)
{
    val_type *pointer = type_named(v, inst->words[1]);
    if (!is_pointer(pointer))
        sw_report(v, inst, NULL, "%s is not a pointer type", sw_show_id(v, inst->words[1]));
    else if (pointer->storage != inst->words[2])
        sw_report(v, inst, NULL, "the storage class differs from that of the type, %s",
                  sw_show_type(v, pointer));
    else if (pointer->opcode == SPV_OP_TYPE_POINTER && !is_struct(pointer->element))
        sw_report(v, inst, NULL, "only a pointer to a structure may be declared ahead, not %s",
                  sw_show_type(v, pointer));
    else if (v->vulkan && pointer->storage != SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER)
        sw_report(v, inst, "VUID-StandaloneSpirv-OpTypeForwardPointer-04711",
                  "in Vulkan, only a pointer in PhysicalStorageBuffer may be declared ahead");
}

static void check_buffer(sw_validator *v, val_inst *inst)
{
    if (inst->words[2] != SPV_STORAGE_CLASS_UNIFORM && inst->words[2] != SPV_STORAGE_CLASS_STORAGE_BUFFER)
        sw_report(v, inst, NULL, "a buffer's storage class is Uniform or StorageBuffer");
}

static void check_function_type(sw_validator *v, val_type *type)
{
    uint32_t limit = v->options.limits[SW_LIMIT_FUNCTION_ARGUMENTS];
    named_at(v, type->inst, 2);
    for (uint32_t word = 3; word < type->inst->count; word++)
        part_at(v, type->inst, word, "a parameter");
    if (type->count > limit)
        sw_report(v, type->inst, NULL, "it has %u parameters, above the limit of %u", type->count, limit);
    sw_spirv_use_list uses = uses_of(v, type->id);
    SW_EACH (use, &uses) {
        val_inst *user = user_of(v, use);
        bool pointed_to =
            user->opcode == SPV_OP_TYPE_POINTER && has_capability(v, SPV_CAPABILITY_FUNCTION_POINTERS_INTEL);
        if (user->id && user->opcode != SPV_OP_FUNCTION && user->opcode != SPV_OP_ASM_INTEL &&
            !is_non_semantic(user) && !pointed_to)
            sw_report(v, user, NULL, "%s is a function type, which only OpFunction may use",
                      sw_show_id(v, type->id));
    }
}

static bool same_operands(val_inst *a, val_inst *b)
{
    return a->words[0] == b->words[0] &&
           memcmp(a->words + 2, b->words + 2, (a->count - 2u) * sizeof(uint32_t)) == 0;
}

static void check_unique(sw_validator *v, val_type *type)
{
    val_inst *inst = type->inst;
    if (is_array(type) || is_struct(type) || is_pointer(type) ||
        type->opcode == SPV_OP_TYPE_NODE_PAYLOAD_ARRAY_AMDX)
        return;
    uint64_t hash = inst->words[0];
    for (uint32_t word = 2; word < inst->count; word++)
        hash = sw_hash_mix(sw_hash_mix(hash, word), inst->words[word]);
    uint32_t *first = sw_map_slot(&v->unique_types, hash);
    if (!*first)
        *first = type->id;
    else if (same_operands(def_of(v, *first), inst))
        sw_report(v, inst, NULL, "this type is declared already, as %s", sw_show_id(v, *first));
}

bool sw_check_types(sw_validator *v, val_inst *inst)
{
    val_type *type = type_named(v, inst->id);
    switch (inst->opcode) {
    case SPV_OP_TYPE_FORWARD_POINTER: check_forward_pointer(v, inst); return true;
    case SPV_OP_TYPE_INT: check_integer(v, type); break;
    case SPV_OP_TYPE_FLOAT: check_float(v, type); break;
    case SPV_OP_TYPE_VECTOR: check_vector(v, type); break;
    case SPV_OP_TYPE_MATRIX: check_matrix(v, type); break;
    case SPV_OP_TYPE_ARRAY:
    case SPV_OP_TYPE_RUNTIME_ARRAY: check_array(v, type); break;
    case SPV_OP_TYPE_STRUCT: check_struct(v, type); break;
    case SPV_OP_TYPE_POINTER:
    case SPV_OP_TYPE_UNTYPED_POINTER_KHR: check_pointer(v, type); break;
    case SPV_OP_TYPE_BUFFER_EXT: check_buffer(v, inst); break;
    case SPV_OP_TYPE_FUNCTION: check_function_type(v, type); break;
    default: break;
    }
    if (type->id)
        check_unique(v, type);
    return type->id != 0;
}
