/* atomics.c - atomic instructions and barriers. */
#include "spirv/val/operations.h"

static bool is_flag(val_inst *inst)
{
    return inst->opcode == SPV_OP_ATOMIC_FLAG_TEST_AND_SET || inst->opcode == SPV_OP_ATOMIC_FLAG_CLEAR;
}

static bool is_float_arithmetic(val_inst *inst)
{
    return inst->opcode == SPV_OP_ATOMIC_F_ADD_EXT || inst->opcode == SPV_OP_ATOMIC_F_MIN_EXT ||
           inst->opcode == SPV_OP_ATOMIC_F_MAX_EXT;
}

static bool check_result(sw_validator *v, val_inst *inst)
{
    if ((is_float_arithmetic(inst) || inst->opcode == SPV_OP_ATOMIC_EXCHANGE) &&
        sw_type_fits(result_type(v, inst), OF_IEEE | BITS16 | VEC2 | VEC4))
        return sw_require_capability(v, inst, SPV_CAPABILITY_ATOMIC_FLOAT16_VECTOR_NV,
                                     "an atomic on a vector");
    switch (inst->opcode) {
    case SPV_OP_ATOMIC_STORE:
    case SPV_OP_ATOMIC_FLAG_CLEAR: return true;
    case SPV_OP_ATOMIC_FLAG_TEST_AND_SET: return MATCH(RESULT, BOOL);
    case SPV_OP_ATOMIC_LOAD:
    case SPV_OP_ATOMIC_EXCHANGE: return MATCH(RESULT, INT | OF_IEEE);
    default: return MATCH(RESULT, is_float_arithmetic(inst) ? OF_IEEE | SCALAR : INT);
    }
}

static bool check_float_capability(sw_validator *v, val_inst *inst, val_type *data)
{
    static const uint16_t capabilities[2][3] = {
        {SPV_CAPABILITY_ATOMIC_FLOAT16_MIN_MAX_EXT, SPV_CAPABILITY_ATOMIC_FLOAT32_MIN_MAX_EXT,
         SPV_CAPABILITY_ATOMIC_FLOAT64_MIN_MAX_EXT},
        {SPV_CAPABILITY_ATOMIC_FLOAT16_ADD_EXT, SPV_CAPABILITY_ATOMIC_FLOAT32_ADD_EXT,
         SPV_CAPABILITY_ATOMIC_FLOAT64_ADD_EXT}};
    if (!is_float_arithmetic(inst) || !sw_type_fits(data, FLOAT | BITS16 | BITS32 | BITS64))
        return true;
    return sw_require_capability(v, inst,
                                 capabilities[inst->opcode == SPV_OP_ATOMIC_F_ADD_EXT][data->width / 32],
                                 "this atomic on a float of this width");
}

static bool check_storage(sw_validator *v, val_inst *inst, uint32_t storage)
{
    bool is_shader = has_capability(v, SPV_CAPABILITY_SHADER), in_vulkan = false, in_opencl = false;
    const char *name = sw_spirv_enumerant_name(SPV_KIND_STORAGE_CLASS, storage);
    switch (storage) {
    case SPV_STORAGE_CLASS_WORKGROUP: return true;
    case SPV_STORAGE_CLASS_UNIFORM:
    case SPV_STORAGE_CLASS_STORAGE_BUFFER:
    case SPV_STORAGE_CLASS_IMAGE:
    case SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER:
    case SPV_STORAGE_CLASS_TASK_PAYLOAD_WORKGROUP_EXT: in_vulkan = true; break;
    case SPV_STORAGE_CLASS_FUNCTION:
    case SPV_STORAGE_CLASS_CROSS_WORKGROUP: in_opencl = true; break;
    case SPV_STORAGE_CLASS_GENERIC: in_opencl = v->environment->api_version != SPV_VERSION(1, 2); break;
    case SPV_STORAGE_CLASS_ATOMIC_COUNTER: break;
    default:
        return sw_report(v, inst, "VUID-StandaloneSpirv-None-04686", "atomics cannot work on %s storage",
                         name);
    }
    return REQUIRE(v, inst, !is_shader || !v->vulkan || in_vulkan, "VUID-StandaloneSpirv-None-04686",
                   "Vulkan's atomics cannot work on %s storage", name) &&
           REQUIRE(v, inst, !is_shader || storage != SPV_STORAGE_CLASS_FUNCTION, NULL,
                   "a shader's atomics cannot work on Function storage") &&
           REQUIRE(v, inst, !v->opencl || in_opencl, NULL, "atomics cannot work on %s storage in %s", name,
                   v->environment->name);
}

static bool check_data(sw_validator *v, val_inst *inst, uint32_t word, val_type *data)
{
    if (is_flag(inst))
        return EXPECT(word, is_int32(data), "a pointer to a 32-bit integer");
    if (inst->type ? !EXPECT(word, data == result_type(v, inst), "a pointer to the result's type")
                   : !EXPECT(word, sw_type_fits(data, INT | OF_IEEE), "a pointer to an integer or a float"))
        return false;
    return check_float_capability(v, inst, data) &&
           (!is_int(data) || data->width != 64 ||
            sw_require_capability(v, inst, SPV_CAPABILITY_INT64_ATOMICS, "an atomic on a 64-bit integer"));
}

/* Each has a pointer, a scope, one or two semantics, and up to two values. */
bool sw_check_atomic(sw_validator *v, val_inst *inst)
{
    uint32_t word = inst->type ? 3 : 1, scope = word_at(inst, word + 1);
    val_type *pointer = type_at(v, inst, word), *data = pointer->element;
    if (pointer->opcode == SPV_OP_TYPE_UNTYPED_POINTER_KHR && !is_flag(inst))
        data = inst->type ? result_type(v, inst) : type_at(v, inst, 4);
    bool valid = check_result(v, inst) && EXPECT(word, is_pointer(pointer), "a pointer") &&
                 check_data(v, inst, word, data) && check_storage(v, inst, pointer->storage) &&
                 sw_check_memory_scope(v, inst, scope);
    for (word += 2; valid && word < inst->count; word++) {
        if (inst->kinds[word] == SPV_KIND_ID_MEMORY_SEMANTICS)
            valid = sw_check_semantics(v, inst, word, scope);
        else
            valid = EXPECT(word, type_at(v, inst, word) == data, "%s, which the pointer points to",
                           sw_show_type(v, data));
    }
    return valid;
}

/* A memory scope at that word, and semantics after it. */
static bool check_fence(sw_validator *v, val_inst *inst, uint32_t word)
{
    return sw_check_memory_scope(v, inst, inst->words[word]) &&
           sw_check_semantics(v, inst, word + 1, inst->words[word]);
}

bool sw_check_barrier(sw_validator *v, val_inst *inst)
{
    enum {
        EARLY_STAGES = SW_STAGE_TESSELLATION_CONTROL | SW_STAGE_COMPUTE | SW_STAGE_KERNEL | SW_STAGE_TASK_NV |
                       SW_STAGE_MESH_NV
    };
    switch (inst->opcode) {
    case SPV_OP_CONTROL_BARRIER:
        return (v->version >= SPV_VERSION(1, 3) ||
                sw_require_stages(v, inst, EARLY_STAGES, NULL, "OpControlBarrier before SPIR-V 1.3")) &&
               MATCH(1, EXECUTION_SCOPE) && check_fence(v, inst, 2);
    case SPV_OP_MEMORY_BARRIER: return check_fence(v, inst, 1);
    case SPV_OP_NAMED_BARRIER_INITIALIZE:
        return EXPECT(RESULT, result_type(v, inst)->opcode == SPV_OP_TYPE_NAMED_BARRIER, "a named barrier") &&
               MATCH(3, INT32);
    case SPV_OP_MEMORY_NAMED_BARRIER:
        return EXPECT(1, type_at(v, inst, 1)->opcode == SPV_OP_TYPE_NAMED_BARRIER, "a named barrier") &&
               check_fence(v, inst, 2);
    default: return true;
    }
}
