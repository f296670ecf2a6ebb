/* scopes.c - the scopes and memory semantics of atomics, barriers and group operations. */
#include "spirv/val/operations.h"

enum {
    ACQUIRE = SPV_MEMORY_SEMANTICS_ACQUIRE,
    RELEASE = SPV_MEMORY_SEMANTICS_RELEASE,
    ACQUIRE_RELEASE = SPV_MEMORY_SEMANTICS_ACQUIRE_RELEASE,
    SEQUENTIAL = SPV_MEMORY_SEMANTICS_SEQUENTIALLY_CONSISTENT,
    ACQUIRES = ACQUIRE | ACQUIRE_RELEASE,
    RELEASES = RELEASE | ACQUIRE_RELEASE,
    ORDERS = ACQUIRES | RELEASES | SEQUENTIAL,
    VULKAN_STORAGE = SPV_MEMORY_SEMANTICS_UNIFORM_MEMORY | SPV_MEMORY_SEMANTICS_WORKGROUP_MEMORY |
                     SPV_MEMORY_SEMANTICS_IMAGE_MEMORY | SPV_MEMORY_SEMANTICS_OUTPUT_MEMORY,
    AVAILABLE = SPV_MEMORY_SEMANTICS_MAKE_AVAILABLE,
    VISIBLE = SPV_MEMORY_SEMANTICS_MAKE_VISIBLE,
    VOLATILE = SPV_MEMORY_SEMANTICS_VOLATILE,

    WORKGROUP_STAGES = SW_STAGE_COMPUTE | SW_STAGE_TESSELLATION_CONTROL | SW_STAGES_TASK | SW_STAGES_MESH
};

static bool check_constancy(sw_validator *v, val_inst *inst, uint32_t id, const char *what)
{
    uint32_t value;
    if (!REQUIRE(v, inst, is_int32(type_of(v, id)), NULL, "the %s %s is %s, but must be a 32-bit integer",
                 what, sw_show_id(v, id), sw_show_type(v, type_of(v, id))))
        return false;
    if (int32_value(v, id, &value) || !has_capability(v, SPV_CAPABILITY_SHADER))
        return true;

    bool may_specialise = has_capability(v, SPV_CAPABILITY_COOPERATIVE_MATRIX_NV);
    return REQUIRE(v, inst, may_specialise && is_constant(v, id), NULL, "in a shader, the %s %s must be %s",
                   what, sw_show_id(v, id),
                   may_specialise ? "a constant or a specialisation constant" : "an OpConstant");
}

static const char *scope_name(uint32_t scope)
{
    return sw_spirv_enumerant_name(SPV_KIND_SCOPE, scope);
}

bool sw_check_scope(sw_validator *v, val_inst *inst, uint32_t id)
{
    uint32_t scope;

    return check_constancy(v, inst, id, "scope") &&
           REQUIRE(v, inst, !int32_value(v, id, &scope) || scope <= SPV_SCOPE_SHADER_CALL_KHR, NULL,
                   "the scope %s is %u, which names no scope", sw_show_id(v, id), scope);
}

static bool is_non_uniform(val_inst *inst)
{
    return sw_spirv_find_opcode(inst->opcode)->instruction_class == SPV_CLASS_NON_UNIFORM ||
           inst->opcode == SPV_OP_GROUP_NON_UNIFORM_ROTATE_KHR;
}

static bool check_vulkan_execution_scope(sw_validator *v, val_inst *inst, uint32_t scope)
{
    if (scope == SPV_SCOPE_SUBGROUP)
        return true;
    return REQUIRE(v, inst, !is_non_uniform(inst) || v->environment->api_version == SPV_VERSION(1, 0),
                   "VUID-StandaloneSpirv-None-04642",
                   "the execution scope is %s, but Vulkan's group operations take only Subgroup",
                   scope_name(scope)) &&
           REQUIRE(v, inst, scope == SPV_SCOPE_WORKGROUP, "VUID-StandaloneSpirv-None-04636",
                   "the execution scope is %s, but Vulkan allows only Workgroup and Subgroup",
                   scope_name(scope)) &&
           sw_require_stages(v, inst, WORKGROUP_STAGES,
                             inst->opcode == SPV_OP_CONTROL_BARRIER
                                 ? "VUID-StandaloneSpirv-OpControlBarrier-04682"
                                 : "VUID-StandaloneSpirv-None-04637",
                             "the Workgroup execution scope");
}

bool sw_check_execution_scope(sw_validator *v, val_inst *inst, uint32_t id)
{
    uint32_t scope;
    if (!sw_check_scope(v, inst, id))
        return false;
    if (!int32_value(v, id, &scope))
        return true;
    if (v->vulkan)
        return check_vulkan_execution_scope(v, inst, scope);
    return REQUIRE(v, inst,
                   !is_non_uniform(inst) || scope == SPV_SCOPE_SUBGROUP || scope == SPV_SCOPE_WORKGROUP, NULL,
                   "the execution scope is %s, but must be Subgroup or Workgroup", scope_name(scope));
}

static bool check_vulkan_memory_scope(sw_validator *v, val_inst *inst, uint32_t scope)
{
    switch (scope) {
    case SPV_SCOPE_CROSS_DEVICE:
        return sw_report(v, inst, "VUID-StandaloneSpirv-None-04638",
                         "Vulkan has no CrossDevice memory scope");
    case SPV_SCOPE_SUBGROUP:
        return REQUIRE(
            v, inst,
            v->environment->api_version != SPV_VERSION(1, 0) ||
                has_capability(v, SPV_CAPABILITY_SUBGROUP_BALLOT_KHR) ||
                has_capability(v, SPV_CAPABILITY_SUBGROUP_VOTE_KHR) ||
                has_capability(v, SPV_CAPABILITY_GROUP_NON_UNIFORM_PARTITIONED_EXT),
            "VUID-StandaloneSpirv-SubgroupVoteKHR-07951",
            "in Vulkan 1.0, the Subgroup memory scope needs the SubgroupBallotKHR or SubgroupVoteKHR "
            "capability");
    case SPV_SCOPE_SHADER_CALL_KHR:
        return sw_require_stages(v, inst, SW_STAGES_RAY_TRACING, "VUID-StandaloneSpirv-None-04640",
                                 "the ShaderCallKHR memory scope");
    case SPV_SCOPE_WORKGROUP:
        return sw_require_stages(v, inst, WORKGROUP_STAGES, "VUID-StandaloneSpirv-None-07321",
                                 "the Workgroup memory scope") &&
               (v->memory_model != SPV_MEMORY_MODEL_GLSL450 ||
                sw_require_stages(v, inst, WORKGROUP_STAGES & ~SW_STAGE_TESSELLATION_CONTROL,
                                  "VUID-StandaloneSpirv-ExecutionModel-07320",
                                  "the Workgroup memory scope of the GLSL450 memory model"));
    default: return true;
    }
}

bool sw_check_memory_scope(sw_validator *v, val_inst *inst, uint32_t id)
{
    uint32_t scope;
    if (!sw_check_scope(v, inst, id))
        return false;
    if (!int32_value(v, id, &scope))
        return true;
    if (scope == SPV_SCOPE_QUEUE_FAMILY)
        return sw_require_capability(v, inst, SPV_CAPABILITY_VULKAN_MEMORY_MODEL, "the QueueFamily scope");
    if (scope == SPV_SCOPE_DEVICE && has_capability(v, SPV_CAPABILITY_VULKAN_MEMORY_MODEL))
        return sw_require_capability(v, inst, SPV_CAPABILITY_VULKAN_MEMORY_MODEL_DEVICE_SCOPE,
                                     "the Device scope of the Vulkan memory model");
    return !v->vulkan || check_vulkan_memory_scope(v, inst, scope);
}

static bool has_vulkan_rules(const sw_validator *v)
{
    return v->vulkan || v->memory_model == SPV_MEMORY_MODEL_VULKAN;
}

static bool check_semantics_capabilities(sw_validator *v, val_inst *inst, uint32_t bits)
{
    uint32_t modelled = bits & (SPV_MEMORY_SEMANTICS_OUTPUT_MEMORY | AVAILABLE | VISIBLE | VOLATILE);
    return REQUIRE(v, inst, !modelled || has_capability(v, SPV_CAPABILITY_VULKAN_MEMORY_MODEL), NULL,
                   "%s semantics need the VulkanMemoryModel capability",
                   sw_spirv_enumerant_name(SPV_KIND_MEMORY_SEMANTICS, modelled & -modelled)) &&
           (!(bits & SPV_MEMORY_SEMANTICS_UNIFORM_MEMORY) ||
            sw_require_capability(v, inst, SPV_CAPABILITY_SHADER, "ordering UniformMemory"));
}

static bool check_order(sw_validator *v, val_inst *inst, uint32_t bits)
{
    uint32_t order = bits & ORDERS;
    bool only_writes = inst->opcode == SPV_OP_ATOMIC_STORE || inst->opcode == SPV_OP_ATOMIC_FLAG_CLEAR;
    bool is_atomic = sw_spirv_find_opcode(inst->opcode)->instruction_class == SPV_CLASS_ATOMIC;
    return REQUIRE(v, inst, !(order & (order - 1)), "VUID-StandaloneSpirv-MemorySemantics-10865",
                   "the semantics may have only one of Acquire, Release, AcquireRelease and "
                   "SequentiallyConsistent") &&
           REQUIRE(v, inst, order != SEQUENTIAL || !has_vulkan_rules(v),
                   "VUID-StandaloneSpirv-MemorySemantics-10866",
                   "Vulkan has no SequentiallyConsistent order: use AcquireRelease") &&
           REQUIRE(v, inst, !only_writes || !(order & ACQUIRES), "VUID-StandaloneSpirv-MemorySemantics-10867",
                   "an atomic that only writes cannot have Acquire or AcquireRelease semantics") &&
           REQUIRE(v, inst, inst->opcode != SPV_OP_ATOMIC_LOAD || !(order & RELEASES),
                   "VUID-StandaloneSpirv-MemorySemantics-10868",
                   "an atomic that only reads cannot have Release or AcquireRelease semantics") &&
           REQUIRE(v, inst, !(bits & AVAILABLE) || order & RELEASES,
                   "VUID-StandaloneSpirv-MemorySemantics-10872",
                   "MakeAvailable semantics need Release or AcquireRelease too") &&
           REQUIRE(v, inst, !(bits & VISIBLE) || order & ACQUIRES,
                   "VUID-StandaloneSpirv-MemorySemantics-10873",
                   "MakeVisible semantics need Acquire or AcquireRelease too") &&
           REQUIRE(v, inst, !(bits & (AVAILABLE | VISIBLE)) || bits & VULKAN_STORAGE, NULL,
                   "MakeAvailable and MakeVisible semantics need a storage class, such as UniformMemory") &&
           REQUIRE(v, inst, !(bits & VOLATILE) || is_atomic, "VUID-StandaloneSpirv-MemorySemantics-13551",
                   "only atomic instructions may have Volatile semantics");
}

static bool check_vulkan_semantics(sw_validator *v, val_inst *inst, uint32_t bits, uint32_t scope_id)
{
    uint32_t scope;
    if (!(bits & ORDERS))
        return REQUIRE(v, inst, inst->opcode != SPV_OP_MEMORY_BARRIER,
                       "VUID-StandaloneSpirv-MemorySemantics-10869",
                       "a memory barrier needs Acquire, Release or AcquireRelease semantics") &&
               REQUIRE(v, inst, !(bits & VULKAN_STORAGE), "VUID-StandaloneSpirv-MemorySemantics-10871",
                       "semantics that name a storage class need Acquire, Release or AcquireRelease too");
    return REQUIRE(v, inst, bits & VULKAN_STORAGE, "VUID-StandaloneSpirv-MemorySemantics-10870",
                   "semantics with an order need UniformMemory, WorkgroupMemory, ImageMemory or OutputMemory "
                   "too") &&
           REQUIRE(v, inst, !int32_value(v, scope_id, &scope) || scope != SPV_SCOPE_INVOCATION,
                   "VUID-StandaloneSpirv-None-04641",
                   "the Invocation memory scope takes only Relaxed semantics");
}

/* The semantics of a compare-exchange that fails, against those of one that succeeds. */
static bool check_unequal(sw_validator *v, val_inst *inst, uint32_t unequal, uint32_t equal_id)
{
    uint32_t equal;
    if (!REQUIRE(v, inst, !(unequal & RELEASES), "VUID-StandaloneSpirv-UnequalMemorySemantics-10875",
                 "the Unequal semantics cannot be Release or AcquireRelease, as nothing is written then"))
        return false;
    int32_value(v, equal_id, &equal); /* what is not constant promises nothing, so it counts as 0 */
    bool stronger =
        (unequal & SEQUENTIAL && !(equal & SEQUENTIAL)) || (unequal & ACQUIRE && !(equal & ORDERS));
    return REQUIRE(v, inst, !((equal ^ unequal) & VOLATILE),
                   "VUID-StandaloneSpirv-UnequalMemorySemantics-10879",
                   "the Equal and Unequal semantics must both be Volatile, or neither") &&
           REQUIRE(v, inst, !stronger, "VUID-StandaloneSpirv-UnequalMemorySemantics-10876",
                   "the Unequal semantics have a stronger order than the Equal semantics") &&
           REQUIRE(v, inst, !has_vulkan_rules(v) || !(unequal & ~equal & VULKAN_STORAGE),
                   "VUID-StandaloneSpirv-UnequalMemorySemantics-10877",
                   "the Unequal semantics name a storage class that the Equal semantics lack") &&
           REQUIRE(v, inst, !has_vulkan_rules(v) || !(unequal & ~equal & VISIBLE),
                   "VUID-StandaloneSpirv-UnequalMemorySemantics-10878",
                   "the Unequal semantics have MakeVisible, but the Equal semantics do not");
}

bool sw_check_semantics(sw_validator *v, val_inst *inst, uint32_t word, uint32_t scope)
{
    uint32_t id = word_at(inst, word), bits;
    if (!check_constancy(v, inst, id, "memory semantics"))
        return false;
    if (!int32_value(v, id, &bits))
        return true;
    bool follows_semantics = inst->kinds[word - 1] == SPV_KIND_ID_MEMORY_SEMANTICS;
    return check_semantics_capabilities(v, inst, bits) && check_order(v, inst, bits) &&
           (!has_vulkan_rules(v) || check_vulkan_semantics(v, inst, bits, scope)) &&
           (!follows_semantics || check_unequal(v, inst, bits, inst->words[word - 1]));
}
