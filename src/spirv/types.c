/* types.c - describing each type from the earlier ones that it is made of. */
#include "spirv/types.h"

bool sw_spirv_declares_type(uint32_t opcode)
{
    const sw_spirv_entry *entry = sw_spirv_find_opcode(opcode);
    if (!entry || !entry->has_result || entry->has_type)
        return false;
    /* The grammar leaves some vendors' types out of their class. */
    return entry->instruction_class == SPV_CLASS_TYPE_DECLARATION ||
           strncmp(sw_spirv_entry_name(entry), "OpType", 6) == 0;
}

bool sw_spirv_declares_spec_constant(uint32_t opcode)
{
    switch (opcode) {
    case SPV_OP_SPEC_CONSTANT_TRUE:
    case SPV_OP_SPEC_CONSTANT_FALSE:
    case SPV_OP_SPEC_CONSTANT:
    case SPV_OP_SPEC_CONSTANT_COMPOSITE:
    case SPV_OP_SPEC_CONSTANT_OP:
    case SPV_OP_SPEC_CONSTANT_COMPOSITE_REPLICATE_EXT:
    case SPV_OP_SPEC_CONSTANT_STRING_AMDX:
    case SPV_OP_SPEC_CONSTANT_DATA_KHR:
    case SPV_OP_SPEC_CONSTANT_TARGET_INTEL:
    case SPV_OP_SPEC_CONSTANT_ARCHITECTURE_INTEL:
    case SPV_OP_SPEC_CONSTANT_CAPABILITIES_INTEL: return true;
    default: return false;
    }
}

bool sw_spirv_declares_constant(uint32_t opcode)
{
    switch (opcode) {
    case SPV_OP_CONSTANT_TRUE:
    case SPV_OP_CONSTANT_FALSE:
    case SPV_OP_CONSTANT:
    case SPV_OP_CONSTANT_COMPOSITE:
    case SPV_OP_CONSTANT_SAMPLER:
    case SPV_OP_CONSTANT_NULL:
    case SPV_OP_CONSTANT_COMPOSITE_REPLICATE_EXT:
    case SPV_OP_CONSTANT_STRING_AMDX:
    case SPV_OP_CONSTANT_SIZE_OF_EXT:
    case SPV_OP_CONSTANT_DATA_KHR:
    case SPV_OP_CONSTANT_FUNCTION_POINTER_INTEL:
    case SPV_OP_GRAPH_CONSTANT_ARM: return true;
    default: return sw_spirv_declares_spec_constant(opcode);
    }
}

bool sw_spirv_integer(const sw_spirv_types *types, uint32_t id, bool or_default, uint64_t *bits)
{
    const sw_spirv_inst *inst = sw_spirv_def(types->module, id);
    const sw_spirv_type *type = sw_spirv_type_named(types, inst->type);
    bool known = type->opcode == SPV_OP_TYPE_INT &&
                 (inst->opcode == SPV_OP_CONSTANT || inst->opcode == SPV_OP_CONSTANT_NULL ||
                  (inst->opcode == SPV_OP_SPEC_CONSTANT && or_default));
    uint64_t words = sw_spirv_word(inst, 3) | (uint64_t)sw_spirv_word(inst, 4) << 32;
    *bits = known ? words & sw_low_mask(type->width) : 0;
    return known;
}

/* Looking only backwards keeps even a broken module's types free of cycles. */
static const sw_spirv_type *part_at(const sw_spirv_types *types, const sw_spirv_type *whole, uint32_t word)
{
    const sw_spirv_type *part = sw_spirv_type_named(types, sw_spirv_word(whole->inst, word));
    return part < whole || part->storage != UINT32_MAX ? part : types->records;
}

const sw_spirv_type *sw_spirv_member(const sw_spirv_types *types, const sw_spirv_type *type, uint32_t index)
{
    if (type->opcode != SPV_OP_TYPE_STRUCT && type->opcode != SPV_OP_TYPE_FUNCTION)
        return type->element;
    return index < type->count ? part_at(types, type, index + (type->opcode == SPV_OP_TYPE_STRUCT ? 2 : 3))
                               : types->records;
}

static uint32_t number_trait(const sw_spirv_inst *inst)
{
    bool integer = inst->opcode == SPV_OP_TYPE_INT;
    switch (inst->words[2]) {
    case 8: return integer ? SW_HOLDS_INT8 : SW_HOLDS_FLOAT8;
    case 16: return integer ? SW_HOLDS_INT16 : inst->count > 3 ? SW_HOLDS_BFLOAT16 : SW_HOLDS_FLOAT16;
    case 32: return integer ? SW_HOLDS_INT32 : SW_HOLDS_FLOAT32;
    case 64: return integer ? SW_HOLDS_INT64 : SW_HOLDS_FLOAT64;
    default: return 0;
    }
}

static void describe_scalar(sw_spirv_type *type, uint32_t trait)
{
    type->scalar = type;
    type->count = 1;
    type->width = sw_spirv_word(type->inst, 2);
    type->is_signed = type->opcode == SPV_OP_TYPE_INT && type->inst->words[3] == 1;
    type->holds = trait;
}

static void describe_repetition(const sw_spirv_types *types, sw_spirv_type *type, uint32_t count,
                                uint32_t trait)
{
    const sw_spirv_type *element = part_at(types, type, 2);
    type->element = element;
    type->count = count;
    type->holds = element->holds | trait;
    type->depth = element->depth;
    if (!(trait & (SW_HOLDS_ARRAY | SW_HOLDS_RUNTIME_ARRAY))) {
        type->scalar = element->scalar;
        type->width = element->width;
        type->is_signed = element->is_signed;
    }
}

static void describe_struct(const sw_spirv_types *types, sw_spirv_type *type)
{
    type->count = type->inst->count - 2u;
    type->holds = SW_HOLDS_STRUCT;
    type->depth = 1;
    for (uint32_t i = 0; i < type->count; i++) {
        const sw_spirv_type *member = sw_spirv_member(types, type, i);
        type->holds |= member->holds;
        type->depth = SW_MAX(type->depth, member->depth + 1);
    }
}

static uint32_t length_of(const sw_spirv_types *types, const sw_spirv_inst *inst)
{
    uint64_t length;
    sw_spirv_integer(types, inst->words[3], false, &length);
    return (uint32_t)SW_MIN(length, UINT32_MAX);
}

static void describe(const sw_spirv_types *types, sw_spirv_type *type)
{
    const sw_spirv_inst *inst = type->inst;
    switch (inst->opcode) {
    case SPV_OP_TYPE_VOID: type->holds = SW_HOLDS_VOID; break;
    case SPV_OP_TYPE_BOOL: describe_scalar(type, SW_HOLDS_BOOL); break;
    case SPV_OP_TYPE_INT:
    case SPV_OP_TYPE_FLOAT: describe_scalar(type, number_trait(inst)); break;
    case SPV_OP_TYPE_VECTOR: describe_repetition(types, type, inst->words[3], 0); break;
    case SPV_OP_TYPE_MATRIX: describe_repetition(types, type, inst->words[3], SW_HOLDS_MATRIX); break;
    case SPV_OP_TYPE_ARRAY:
        describe_repetition(types, type, length_of(types, inst), SW_HOLDS_ARRAY);
        if (sw_spirv_declares_spec_constant(sw_spirv_def(types->module, inst->words[3])->opcode))
            type->holds |= SW_HOLDS_SPECIALISED_ARRAY;
        break;
    case SPV_OP_TYPE_RUNTIME_ARRAY:
    case SPV_OP_TYPE_NODE_PAYLOAD_ARRAY_AMDX:
        describe_repetition(types, type, 0, SW_HOLDS_RUNTIME_ARRAY);
        break;
    case SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR:
    case SPV_OP_TYPE_COOPERATIVE_MATRIX_NV:
        describe_repetition(types, type, 0, SW_HOLDS_COOPERATIVE_MATRIX);
        break;
    case SPV_OP_TYPE_VECTOR_ID_EXT:
        describe_repetition(types, type, length_of(types, inst), SW_HOLDS_COOPERATIVE_VECTOR);
        break;
    case SPV_OP_TYPE_STRUCT: describe_struct(types, type); break;
    case SPV_OP_TYPE_POINTER: type->element = sw_spirv_type_named(types, sw_spirv_word(inst, 3)); break;
    case SPV_OP_TYPE_UNTYPED_POINTER_KHR: type->holds |= SW_HOLDS_UNTYPED_POINTER; break;
    case SPV_OP_TYPE_FUNCTION:
        type->element = part_at(types, type, 2);
        type->count = inst->count - 3u;
        break;
    case SPV_OP_TYPE_IMAGE:
    case SPV_OP_TYPE_SAMPLED_IMAGE:
    case SPV_OP_TYPE_SAMPLER:
        type->element = part_at(types, type, 2);
        type->holds = SW_HOLDS_IMAGE;
        break;
    case SPV_OP_TYPE_TENSOR_ARM:
        type->element = part_at(types, type, 2);
        type->holds = SW_HOLDS_OTHER_OPAQUE;
        break;
    case SPV_OP_TYPE_EVENT:
    case SPV_OP_TYPE_DEVICE_EVENT:
    case SPV_OP_TYPE_RESERVE_ID:
    case SPV_OP_TYPE_QUEUE: type->holds = SW_HOLDS_OTHER_OPAQUE; break;
    default: type->holds = SW_HOLDS_OTHER_OPAQUE | SW_HOLDS_HANDLE; break;
    }
}

/* Pointers are known from the start, since a structure may hold one that is declared after it. */
static sw_spirv_type outline(const sw_spirv_inst *inst, const sw_spirv_type *none)
{
    sw_spirv_type type = {inst, none, none, .id = inst->id, .opcode = inst->opcode, .storage = UINT32_MAX};
    if (inst->opcode == SPV_OP_TYPE_POINTER || inst->opcode == SPV_OP_TYPE_UNTYPED_POINTER_KHR) {
        type.storage = inst->words[2];
        type.holds = type.storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER ? SW_HOLDS_PHYSICAL_POINTER
                                                                               : SW_HOLDS_LOGICAL_POINTER;
    }
    return type;
}

sw_spirv_types sw_spirv_find_types(sw_arena *arena, const sw_spirv_module *module)
{
    sw_spirv_types types = {.module = module, .numbers = SW_NEW(arena, uint32_t, module->insts.count)};
    sw_ids declarations = {0};
    SW_PUSH(arena, &declarations, 0);
    SW_SPIRV_EACH_INST (inst, module) {
        if (inst->id && !inst->type && inst->opcode != SPV_OP_LABEL && sw_spirv_declares_type(inst->opcode)) {
            types.numbers[sw_spirv_number(module, inst)] = declarations.count;
            SW_PUSH(arena, &declarations, sw_spirv_number(module, inst));
        }
    }
    sw_spirv_type *records = SW_NEW_UNSET(arena, sw_spirv_type, declarations.count);
    types.records = records;
    types.count = declarations.count;
    for (uint32_t i = 0; i < types.count; i++)
        records[i] = outline(&module->insts.items[declarations.items[i]], records);
    for (uint32_t i = 1; i < types.count; i++)
        describe(&types, &records[i]);
    return types;
}
