/* memory.c - loads, stores and copies, and their memory operands. */
#include "spirv/val/memory.h"
#include "spirv/val/operations.h"

static bool is_shared_storage(uint32_t storage)
{
    return storage == SPV_STORAGE_CLASS_UNIFORM || storage == SPV_STORAGE_CLASS_WORKGROUP ||
           storage == SPV_STORAGE_CLASS_CROSS_WORKGROUP || storage == SPV_STORAGE_CLASS_GENERIC ||
           storage == SPV_STORAGE_CLASS_IMAGE || storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
           storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER ||
           storage == SPV_STORAGE_CLASS_TASK_PAYLOAD_WORKGROUP_EXT;
}

val_type *sw_moved_type(const sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_LOAD: return result_type(v, inst);
    case SPV_OP_STORE: return type_at(v, inst, 2);
    case SPV_OP_COPY_MEMORY: return type_at(v, inst, is_untyped(type_at(v, inst, 1)) ? 2 : 1)->element;
    default: return type_named(v, 0);
    }
}

static bool check_alignment(sw_validator *v, val_inst *inst, uint32_t word, val_type *pointer)
{
    bool physical = pointer->storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER;
    if (!(word_at(inst, word) & SPV_MEMORY_ACCESS_ALIGNED))
        return REQUIRE(v, inst, !physical, "VUID-StandaloneSpirv-PhysicalStorageBuffer64-04708",
                       "an access through a PhysicalStorageBuffer pointer needs the Aligned operand");
    uint32_t alignment = word_at(inst, word + 1);
    if (!sw_is_power_of_two(alignment))
        return sw_report(v, inst, NULL, "the alignment is %u, which is not a power of two", alignment);
    if (!physical)
        return true;
    uint32_t holds = sw_moved_type(v, inst)->holds;
    uint32_t largest = holds & (SW_HOLDS_INT64 | SW_HOLDS_FLOAT64 | SW_HOLDS_PHYSICAL_POINTER) ? 8
                       : holds & (SW_HOLDS_INT32 | SW_HOLDS_FLOAT32)                           ? 4
                       : holds & (SW_HOLDS_INT16 | SW_HOLDS_FLOAT16 | SW_HOLDS_BFLOAT16)       ? 2
                                                                                               : 1;
    return REQUIRE(v, inst, alignment >= largest, "VUID-StandaloneSpirv-PhysicalStorageBuffer64-06314",
                   "the alignment is %u, but the value has scalars of %u bytes", alignment, largest);
}

bool sw_check_memory_operands(sw_validator *v, val_inst *inst, uint32_t word, val_type *pointer, unsigned use)
{
    uint32_t mask = word_at(inst, word);
    if (!mask && pointer->storage != SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER)
        return true;
    if (!check_alignment(v, inst, word, pointer))
        return false;
    if (mask & SPV_MEMORY_ACCESS_MAKE_POINTER_AVAILABLE && !(use & SW_WRITES))
        return sw_report(v, inst, NULL,
                         "MakePointerAvailable is for writes; a read takes MakePointerVisible");
    if (mask & SPV_MEMORY_ACCESS_MAKE_POINTER_VISIBLE && !(use & SW_READS))
        return sw_report(v, inst, NULL,
                         "MakePointerVisible is for reads; a write takes MakePointerAvailable");
    uint32_t scopes = sw_bit_count(
        mask & (SPV_MEMORY_ACCESS_MAKE_POINTER_AVAILABLE | SPV_MEMORY_ACCESS_MAKE_POINTER_VISIBLE));
    if (!(mask & SPV_MEMORY_ACCESS_NON_PRIVATE_POINTER))
        return REQUIRE(v, inst, !scopes, NULL,
                       "making a pointer available or visible needs NonPrivatePointer too");
    uint32_t first_scope = word + (mask & SPV_MEMORY_ACCESS_ALIGNED ? 2 : 1);
    for (uint32_t i = 0; i < scopes; i++)
        if (!sw_check_memory_scope(v, inst, word_at(inst, first_scope + i)))
            return false;
    return REQUIRE(v, inst, is_shared_storage(pointer->storage), NULL,
                   "NonPrivatePointer is for memory that invocations share, which %s storage is not",
                   show_storage(pointer->storage));
}

static bool gives_logical_pointer(const sw_validator *v, uint32_t opcode)
{
    switch (opcode) {
    case SPV_OP_VARIABLE:
    case SPV_OP_UNTYPED_VARIABLE_KHR:
    case SPV_OP_ACCESS_CHAIN:
    case SPV_OP_IN_BOUNDS_ACCESS_CHAIN:
    case SPV_OP_UNTYPED_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR:
    case SPV_OP_RAW_ACCESS_CHAIN_NV:
    case SPV_OP_FUNCTION_PARAMETER:
    case SPV_OP_IMAGE_TEXEL_POINTER:
    case SPV_OP_UNTYPED_IMAGE_TEXEL_POINTER_EXT:
    case SPV_OP_BUFFER_POINTER_EXT:
    case SPV_OP_ALLOCATE_NODE_PAYLOADS_AMDX:
    case SPV_OP_COPY_OBJECT: return true;
    case SPV_OP_SELECT:
    case SPV_OP_PHI:
    case SPV_OP_FUNCTION_CALL:
    case SPV_OP_PTR_ACCESS_CHAIN:
    case SPV_OP_UNTYPED_PTR_ACCESS_CHAIN_KHR:
    case SPV_OP_LOAD:
    case SPV_OP_CONSTANT_NULL: return has_capability(v, SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER);
    default: return false;
    }
}

static bool check_is_pointer(sw_validator *v, val_inst *inst, uint32_t word)
{
    return REQUIRE(v, inst, is_pointer(type_at(v, inst, word)), NULL, "%s must be a pointer, but it is %s",
                   sw_show_id(v, word_at(inst, word)), sw_show_type(v, type_at(v, inst, word)));
}

static inline bool check_pointer(sw_validator *v, val_inst *inst, uint32_t word, val_type *type)
{
    uint32_t opcode = def_at(v, inst, word)->opcode;
    return (is_pointer(type) || check_is_pointer(v, inst, word)) &&
           REQUIRE(v, inst,
                   v->addressing_model != SPV_ADDRESSING_MODEL_LOGICAL || gives_logical_pointer(v, opcode),
                   NULL, "with logical addressing, memory cannot be reached through the result of %s",
                   sw_spirv_opcode_name(opcode));
}

static inline bool check_pointee(sw_validator *v, val_inst *inst, val_type *pointer, val_type *value)
{
    return REQUIRE(v, inst, is_untyped(pointer) || pointer->element == value, NULL,
                   "the value is %s (%s), but the pointer points to %s (%s)", sw_show_type(v, value),
                   sw_show_id(v, value->id), sw_show_type(v, pointer->element),
                   sw_show_id(v, pointer->element->id));
}

/* Samplers are in one descriptor heap, and everything else is in the other. */
static bool check_heap(sw_validator *v, val_inst *inst, val_type *value)
{
    val_inst *origin = sw_origin_of(v, word_at(inst, 3));
    if (!is_heap(v, origin))
        return true;
    bool samplers =
        decoration_of(v, origin->id, SPV_DECORATION_BUILT_IN)->value == SPV_BUILT_IN_SAMPLER_HEAP_EXT;
    switch (value->opcode) {
    case SPV_OP_TYPE_SAMPLER:
        return REQUIRE(v, inst, samplers, "VUID-StandaloneSpirv-Result-11336",
                       "samplers are in SamplerHeapEXT");
    case SPV_OP_TYPE_IMAGE:
        return REQUIRE(v, inst, !samplers, "VUID-StandaloneSpirv-Result-11337",
                       "images are in ResourceHeapEXT");
    case SPV_OP_TYPE_ACCELERATION_STRUCTURE_KHR:
        return REQUIRE(v, inst, !samplers, "VUID-StandaloneSpirv-Result-11339",
                       "acceleration structures are in ResourceHeapEXT");
    default: return true;
    }
}

static void check_load(sw_validator *v, val_inst *inst)
{
    val_type *pointer = type_at(v, inst, 3), *value = result_type(v, inst);
    if (!check_pointer(v, inst, 3, pointer) || !check_pointee(v, inst, pointer, value))
        return;
    if (value->holds & SW_HOLDS_RUNTIME_ARRAY && !v->options.before_hlsl_legalization)
        sw_report(v, inst, NULL, "a runtime array cannot be loaded whole; load its elements");
    if (v->vulkan && is_untyped(pointer))
        check_heap(v, inst, value);
    if (pointer->storage == SPV_STORAGE_CLASS_OUTPUT)
        sw_require_stages(v, inst, SW_STAGES_ALL & ~SW_STAGE_MESH_EXT, "VUID-StandaloneSpirv-MeshEXT-07107",
                          "reading an output");
    sw_check_memory_operands(v, inst, 4, pointer, SW_READS);
}

static bool offsets_conflict(const sw_validator *v, val_type *a, val_type *b, uint32_t member)
{
    val_decoration *first = member_decoration_of(v, a->id, member, SPV_DECORATION_OFFSET);
    val_decoration *second = member_decoration_of(v, b->id, member, SPV_DECORATION_OFFSET);
    return first && second && first->value != second->value;
}

/* Are they structures that differ only in which declarations they and the structures in them are? */
static bool are_alike(sw_validator *v, val_type *first, val_type *second)
{
    sw_map seen = {.arena = v->arena};
    SW_VECTOR(uint64_t) pairs = {0};
    SW_PUSH(v->arena, &pairs, sw_pair_key(first->id, second->id));
    while (pairs.count) {
        uint64_t pair = SW_POP(&pairs);
        val_type *a = type_named(v, (uint32_t)(pair >> 32)), *b = type_named(v, (uint32_t)pair);
        if (a == b || (*sw_map_slot(&seen, pair))++)
            continue;
        if (!is_struct(a) || !is_struct(b) || a->count != b->count)
            return false;
        for (uint32_t i = 0; i < a->count; i++) {
            if (offsets_conflict(v, a, b, i))
                return false;
            SW_PUSH(v->arena, &pairs, sw_pair_key(member_type(v, a, i)->id, member_type(v, b, i)->id));
        }
    }
    return true;
}

static bool check_writable(sw_validator *v, val_inst *inst, uint32_t storage)
{
    switch (storage) {
    case SPV_STORAGE_CLASS_UNIFORM_CONSTANT:
    case SPV_STORAGE_CLASS_INPUT:
    case SPV_STORAGE_CLASS_PUSH_CONSTANT:
    case SPV_STORAGE_CLASS_SHADER_RECORD_BUFFER_KHR:
        return sw_report(v, inst, NULL, "%s storage is read-only", show_storage(storage));
    case SPV_STORAGE_CLASS_HIT_ATTRIBUTE_KHR:
        return sw_require_stages(v, inst, SW_STAGES_ALL & ~(SW_STAGE_ANY_HIT | SW_STAGE_CLOSEST_HIT),
                                 "VUID-StandaloneSpirv-HitAttributeKHR-04703", "writing a hit attribute");
    case SPV_STORAGE_CLASS_UNIFORM: {
        val_inst *origin = sw_origin_of(v, word_at(inst, 1));
        return REQUIRE(v, inst,
                       !v->vulkan || origin->opcode != SPV_OP_VARIABLE ||
                           !decoration_of(v, unarrayed(data_type(v, origin))->id, SPV_DECORATION_BLOCK),
                       "VUID-StandaloneSpirv-Uniform-06925",
                       "%s is a uniform block, which is read-only; use a storage buffer",
                       sw_show_id(v, origin->id));
    }
    default: return true;
    }
}

static void check_store(sw_validator *v, val_inst *inst)
{
    val_type *pointer = type_at(v, inst, 1), *value = type_at(v, inst, 2);
    if (!check_pointer(v, inst, 1, pointer) || !check_writable(v, inst, pointer->storage))
        return;
    if (!value->opcode || value->opcode == SPV_OP_TYPE_VOID)
        sw_report(v, inst, NULL, "%s is not a value that can be stored", sw_show_id(v, word_at(inst, 2)));
    else if (!v->options.relax_struct_store || !is_struct(value) || !are_alike(v, pointer->element, value))
        check_pointee(v, inst, pointer, value);
    if (v->vulkan && value->holds & SW_HOLDS_OPAQUE && is_descriptor(sw_innermost(v, value)) &&
        sw_innermost(v, value)->opcode != SPV_OP_TYPE_TENSOR_ARM && !v->options.before_hlsl_legalization)
        sw_report(v, inst, "VUID-StandaloneSpirv-OpTypeImage-06924",
                  "images, samplers and acceleration structures cannot be stored");
    sw_check_memory_operands(v, inst, 3, pointer, SW_WRITES);
}

static bool check_copied_types(sw_validator *v, val_inst *inst, val_type *target, val_type *source)
{
    if (is_untyped(target) && is_untyped(source))
        return sw_report(v, inst, NULL,
                         "both pointers are untyped, so the size is unknown; use OpCopyMemorySized");
    if (target->element->opcode == SPV_OP_TYPE_VOID || source->element->opcode == SPV_OP_TYPE_VOID)
        return sw_report(v, inst, NULL, "a pointer to void gives no size; use OpCopyMemorySized");
    return is_untyped(source) || check_pointee(v, inst, target, source->element);
}

/* The fewest bytes that a shader can access in that storage class. */
static uint32_t smallest_access(const sw_validator *v, uint32_t storage)
{
    return sw_can_store_width(v, storage, 8) ? 1 : sw_can_store_width(v, storage, 16) ? 2 : 4;
}

static bool check_copied_size(sw_validator *v, val_inst *inst, val_type *target, val_type *source)
{
    val_type *type = type_at(v, inst, 3);
    uint64_t size;
    if (!is_int(type))
        return sw_report(v, inst, NULL, "the size must be an integer, but it is %s", sw_show_type(v, type));
    if (!integer_value(v, word_at(inst, 3), &size))
        return true;
    if (size == 0 || (type->is_signed && sw_sign_extend(size, type->width) < 0))
        return sw_report(v, inst, NULL, "the size must be above zero");
    uint32_t unit = SW_MAX(smallest_access(v, target->storage), smallest_access(v, source->storage));
    return REQUIRE(v, inst, !has_capability(v, SPV_CAPABILITY_SHADER) || size % unit == 0, NULL,
                   "the size must be a multiple of %u, for want of a capability to store narrower types",
                   unit);
}

static void check_copy(sw_validator *v, val_inst *inst)
{
    val_type *target = type_at(v, inst, 1), *source = type_at(v, inst, 2);
    bool sized = inst->opcode == SPV_OP_COPY_MEMORY_SIZED;
    if (!check_is_pointer(v, inst, 1) || !check_is_pointer(v, inst, 2) ||
        !(sized ? check_copied_size : check_copied_types)(v, inst, target, source))
        return;
    uint32_t first = sized ? 4 : 3, second = first + 1;
    while (second < inst->count && inst->kinds[second] != SPV_KIND_MEMORY_ACCESS)
        second++;
    bool separate = second < inst->count;
    if (separate && v->version < SPV_VERSION(1, 4))
        sw_report(v, inst, NULL, "separate memory operands for the source need SPIR-V 1.4");
    /* As in spirv-val, each set of operands has to suit both pointers. */
    for (uint32_t word = 1; word <= 2; word++) {
        sw_check_memory_operands(v, inst, first, type_at(v, inst, word),
                                 separate ? SW_WRITES : SW_READS | SW_WRITES);
        if (separate)
            sw_check_memory_operands(v, inst, second, type_at(v, inst, word), SW_READS);
    }
}

/* Loads and stores of cooperative matrices and vectors */

static const struct cooperative_access {
    uint16_t opcode, type_opcode;
    uint8_t pointer, object, layout, stride, memory; /* words; `object` is 0 for a load */
} cooperative_accesses[] = {
    {SPV_OP_COOPERATIVE_MATRIX_LOAD_KHR, SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR, 3, 0, 4, 5, 6},
    {SPV_OP_COOPERATIVE_MATRIX_STORE_KHR, SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR, 1, 2, 3, 4, 5},
    {SPV_OP_COOPERATIVE_MATRIX_LOAD_NV, SPV_OP_TYPE_COOPERATIVE_MATRIX_NV, 3, 0, 5, 4, 6},
    {SPV_OP_COOPERATIVE_MATRIX_STORE_NV, SPV_OP_TYPE_COOPERATIVE_MATRIX_NV, 1, 2, 4, 3, 5},
    {SPV_OP_COOPERATIVE_VECTOR_LOAD_NV, SPV_OP_TYPE_VECTOR_ID_EXT, 3, 0, 0, 4, 5},
    {SPV_OP_COOPERATIVE_VECTOR_STORE_NV, SPV_OP_TYPE_VECTOR_ID_EXT, 1, 3, 0, 2, 4},
};

static bool check_matrix_layout(sw_validator *v, val_inst *inst, const struct cooperative_access *access)
{
    uint32_t layout = word_at(inst, access->layout);
    uint64_t value;
    if (access->type_opcode == SPV_OP_TYPE_COOPERATIVE_MATRIX_NV)
        return REQUIRE(v, inst, is_bool(type_of(v, layout)) && is_constant(v, layout), NULL,
                       "the column-major operand must be a bool constant");
    if (!is_int32(type_of(v, layout)) || !is_constant(v, layout))
        return sw_report(v, inst, NULL, "the layout must be a 32-bit integer constant");
    bool strided =
        integer_value(v, layout, &value) && value <= SPV_COOPERATIVE_MATRIX_LAYOUT_COLUMN_MAJOR_KHR;
    return REQUIRE(v, inst, !strided || inst->count > access->stride, NULL,
                   "a row-major or column-major layout needs a stride");
}

static void check_cooperative(sw_validator *v, val_inst *inst, const struct cooperative_access *access)
{
    val_type *value = access->object ? type_at(v, inst, access->object) : result_type(v, inst);
    val_type *pointer = type_at(v, inst, access->pointer), *pointee = pointer->element;
    bool matrix = access->layout;
    if (!REQUIRE(v, inst, value->opcode == access->type_opcode, NULL,
                 "the value's type must be an %s, but it is %s", sw_spirv_opcode_name(access->type_opcode),
                 sw_show_type(v, value)) ||
        !check_pointer(v, inst, access->pointer, pointer))
        return;
    uint32_t storage = pointer->storage;
    if (storage != SPV_STORAGE_CLASS_WORKGROUP && storage != SPV_STORAGE_CLASS_STORAGE_BUFFER &&
        storage != SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER &&
        (v->vulkan || access->type_opcode != SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR))
        sw_report(v, inst, "VUID-StandaloneSpirv-Pointer-08973",
                  "the pointer must be to Workgroup, StorageBuffer or PhysicalStorageBuffer storage, not %s",
                  show_storage(storage));
    val_type *lane = lane_of(matrix ? pointee : pointee->element);
    if (!is_untyped(pointer) && (!(is_int(lane) || is_float(lane)) || (!matrix && !is_array(pointee))))
        sw_report(v, inst, NULL, "the pointer must point to %s, but it points to %s",
                  matrix ? "a number or a vector" : "an array of numbers or vectors",
                  sw_show_type(v, pointee));
    if (matrix && check_matrix_layout(v, inst, access) && inst->count > access->stride &&
        !is_int(type_at(v, inst, access->stride)))
        sw_report(v, inst, NULL, "the stride must be an integer");
    val_type *offset = type_at(v, inst, access->stride);
    if (!matrix && !(is_int(offset) && offset->width >= 32))
        sw_report(v, inst, NULL, "the offset must be an integer of 32 or 64 bits, but it is %s",
                  sw_show_type(v, offset));
    if (inst->count > access->memory)
        sw_check_memory_operands(v, inst, access->memory, pointer, access->object ? SW_WRITES : SW_READS);
}

bool sw_check_memory(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_LOAD: check_load(v, inst); return true;
    case SPV_OP_STORE: check_store(v, inst); return true;
    case SPV_OP_COPY_MEMORY:
    case SPV_OP_COPY_MEMORY_SIZED: check_copy(v, inst); return true;
    default:
        for (size_t i = 0; i < SW_COUNT_OF(cooperative_accesses); i++) {
            if (cooperative_accesses[i].opcode == inst->opcode) {
                check_cooperative(v, inst, &cooperative_accesses[i]);
                return true;
            }
        }
        return false;
    }
}
