/* operations.c - sends each computing instruction to its family's rules, and holds those too few for a file:
 * derivatives, primitives, mesh shading, fragment interlocks, clocks and hints. */
#include "spirv/val/operations.h"
#include "spirv/val/subjects.h"

sw_operation_state *sw_operation_state_of(sw_validator *v)
{
    if (!v->operation_state) {
        sw_map empty = {.arena = v->arena};
        v->operation_state = SW_NEW(v->arena, sw_operation_state, 1);
        *v->operation_state =
            (sw_operation_state){.matched_types = empty, .measured = empty, .sources = empty};
    }
    return v->operation_state;
}

bool sw_require_capability(sw_validator *v, val_inst *inst, uint32_t capability, const char *what)
{
    return REQUIRE(v, inst, has_capability(v, capability), NULL, "%s needs the %s capability", what,
                   sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, capability));
}

bool sw_require_type(sw_validator *v, val_inst *inst, uint32_t word, uint32_t opcode)
{
    return EXPECT(word, sw_type_in(v, inst, word)->opcode == opcode, "an %s", sw_spirv_opcode_name(opcode));
}

bool sw_require_full_type(sw_validator *v, val_inst *inst, uint32_t word)
{
    val_type *type = sw_type_in(v, inst, word);
    return REQUIRE(
        v, inst, !holds_storage_only_type(v, type) || !has_capability(v, SPV_CAPABILITY_SHADER), NULL,
        "%s is %s, but without the Int8, Int16 or Float16 capability such values can only be loaded, "
        "stored and converted in width",
        sw_show_operand(v, inst, word), sw_show_type(v, type));
}

bool sw_require_derivatives(sw_validator *v, val_inst *inst)
{
    enum { GROUPED = SW_STAGE_COMPUTE | SW_STAGE_MESH_EXT | SW_STAGE_TASK_EXT };
    static const uint32_t modes[] = {SPV_EXECUTION_MODE_DERIVATIVE_GROUP_QUADS_KHR,
                                     SPV_EXECUTION_MODE_DERIVATIVE_GROUP_LINEAR_KHR};
    return sw_require_stages(v, inst, SW_STAGE_FRAGMENT | GROUPED, NULL, NULL) &&
           sw_require_modes(v, inst, GROUPED, modes, SW_COUNT_OF(modes), NULL, NULL);
}

static bool check_interlock(sw_validator *v, val_inst *inst)
{
    static const uint32_t modes[] = {SPV_EXECUTION_MODE_PIXEL_INTERLOCK_ORDERED_EXT,
                                     SPV_EXECUTION_MODE_PIXEL_INTERLOCK_UNORDERED_EXT,
                                     SPV_EXECUTION_MODE_SAMPLE_INTERLOCK_ORDERED_EXT,
                                     SPV_EXECUTION_MODE_SAMPLE_INTERLOCK_UNORDERED_EXT,
                                     SPV_EXECUTION_MODE_SHADING_RATE_INTERLOCK_ORDERED_EXT,
                                     SPV_EXECUTION_MODE_SHADING_RATE_INTERLOCK_UNORDERED_EXT};
    return ONLY_IN(SW_STAGE_FRAGMENT) &&
           sw_require_modes(v, inst, SW_STAGE_FRAGMENT, modes, SW_COUNT_OF(modes), NULL, NULL);
}

static bool check_clock(sw_validator *v, val_inst *inst)
{
    uint32_t scope;
    if (!sw_check_scope(v, inst, inst->words[3]))
        return false;
    bool usual =
        !int32_value(v, inst->words[3], &scope) || scope == SPV_SCOPE_SUBGROUP || scope == SPV_SCOPE_DEVICE;
    return REQUIRE(v, inst, usual || (!v->vulkan && (!v->opencl || scope == SPV_SCOPE_WORKGROUP)),
                   "VUID-StandaloneSpirv-OpReadClockKHR-04652", "%s has no clock of %s scope",
                   v->environment->name, sw_spirv_enumerant_name(SPV_KIND_SCOPE, scope)) &&
           MATCH(RESULT, HANDLE);
}

static bool check_task_payload(sw_validator *v, val_inst *inst)
{
    val_inst *payload = def_at(v, inst, 4);
    return REQUIRE(v, inst,
                   inst->count < 5 || (payload->opcode == SPV_OP_VARIABLE &&
                                       word_at(payload, 3) == SPV_STORAGE_CLASS_TASK_PAYLOAD_WORKGROUP_EXT),
                   NULL, "the payload must be an OpVariable in the TaskPayloadWorkgroupEXT storage class");
}

static bool check_output_count(sw_validator *v, val_inst *inst, uint32_t word, uint32_t mode)
{
    uint32_t count;
    if (!int32_value(v, inst->words[word], &count))
        return true;
    SW_EACH (index, &function_of(v, inst)->entry_points) {
        val_inst *limit = mode_of(v, &v->functions.entry_points.items[*index], mode);
        if (limit && count > word_at(limit, 3))
            return sw_report(
                v, inst, word == 1 ? "VUID-RuntimeSpirv-MeshEXT-07332" : "VUID-RuntimeSpirv-MeshEXT-07333",
                "%s is %u, but %s allows at most %u", sw_show_operand(v, inst, word), count,
                sw_spirv_enumerant_name(SPV_KIND_EXECUTION_MODE, mode), word_at(limit, 3));
    }
    return true;
}

static bool check_undefined(sw_validator *v, val_inst *inst)
{
    return EXPECT(RESULT, result_type(v, inst)->opcode != SPV_OP_TYPE_VOID, "a value") &&
           sw_require_full_type(v, inst, RESULT);
}

/* Among those that the grammar puts in another class. */
static bool is_about_images(uint32_t opcode)
{
    return opcode == SPV_OP_TYPE_IMAGE || opcode == SPV_OP_TYPE_SAMPLED_IMAGE ||
           opcode == SPV_OP_IMAGE_TEXEL_POINTER || opcode == SPV_OP_UNTYPED_IMAGE_TEXEL_POINTER_EXT;
}

static bool check_miscellaneous(sw_validator *v, val_inst *inst)
{
    if (is_about_images(inst->opcode))
        return sw_check_image(v, inst);
    switch (inst->opcode) {
    case SPV_OP_UNDEF: return check_undefined(v, inst);
    case SPV_OP_ASSUME_TRUE_KHR: return SIGNATURE(BOOL);
    case SPV_OP_EXPECT_KHR: return SIGNATURE(BOOLS | INTS, SAME, SAME);
    case SPV_OP_READ_CLOCK_KHR: return check_clock(v, inst);
    case SPV_OP_BEGIN_INVOCATION_INTERLOCK_EXT:
    case SPV_OP_END_INVOCATION_INTERLOCK_EXT: return check_interlock(v, inst);
    case SPV_OP_DEMOTE_TO_HELPER_INVOCATION: return ONLY_IN(SW_STAGE_FRAGMENT);
    case SPV_OP_IS_HELPER_INVOCATION_EXT: return ONLY_IN(SW_STAGE_FRAGMENT) && SIGNATURE(BOOL);
    case SPV_OP_EMIT_MESH_TASKS_EXT:
        return ONLY_IN(SW_STAGE_TASK_EXT) && SIGNATURE(UINT32, UINT32, UINT32) && check_task_payload(v, inst);
    case SPV_OP_SET_MESH_OUTPUTS_EXT:
        return ONLY_IN(SW_STAGE_MESH_EXT) && SIGNATURE(UINT32, UINT32) &&
               check_output_count(v, inst, 1, SPV_EXECUTION_MODE_OUTPUT_VERTICES) &&
               check_output_count(v, inst, 2, SPV_EXECUTION_MODE_OUTPUT_PRIMITIVES_EXT);
    case SPV_OP_F_DOT2_MIX_ACC32_VALVE:
    case SPV_OP_F_DOT2_MIX_ACC16_VALVE:
    case SPV_OP_F_DOT4_MIX_ACC32_VALVE: return sw_check_arithmetic(v, inst);
    case SPV_OP_CONVERT_U_TO_ACCELERATION_STRUCTURE_KHR: return SIGNATURE(ACCELERATION_STRUCTURE, HANDLE);
    default: return sw_check_ray(v, inst) && sw_check_cooperative(v, inst) && sw_check_tensor(v, inst);
    }
}

static bool check_extended(sw_validator *v, val_inst *inst)
{
    if (!is_extended(inst))
        return true;
    if (!EXPECT(RESULT, !sw_type_fits(result_type(v, inst), OF_ENCODED | LANES),
                "in IEEE 754 format, as extended instructions take no other floats"))
        return false;
    switch (inst->set) {
    case SPV_SET_GLSL_STD_450: return sw_check_glsl(v, inst);
    case SPV_SET_OPENCL_STD: return sw_check_opencl(v, inst);
    case SPV_SET_OPENCL_DEBUG:
    case SPV_SET_SHADER_DEBUG: return sw_check_debug_info(v, inst);
    case SPV_SET_CLSPV: return sw_check_reflection(v, inst);
    default: return true;
    }
}

static bool check_operation(sw_validator *v, val_inst *inst)
{
    switch (sw_spirv_find_opcode(inst->opcode)->instruction_class) {
    case SPV_CLASS_ARITHMETIC: return sw_check_arithmetic(v, inst);
    case SPV_CLASS_BIT: return sw_check_bitwise(v, inst);
    case SPV_CLASS_RELATIONAL_AND_LOGICAL: return sw_check_logic(v, inst);
    case SPV_CLASS_CONVERSION: return sw_check_conversion(v, inst);
    case SPV_CLASS_COMPOSITE: return sw_check_composite(v, inst);
    case SPV_CLASS_IMAGE: return sw_check_image(v, inst);
    case SPV_CLASS_ATOMIC: return sw_check_atomic(v, inst);
    case SPV_CLASS_BARRIER: return sw_check_barrier(v, inst);
    case SPV_CLASS_GROUP:
    case SPV_CLASS_NON_UNIFORM: return sw_check_group(v, inst);
    case SPV_CLASS_PIPE: return sw_check_pipe(v, inst);
    case SPV_CLASS_EXTENSION: return check_extended(v, inst);
    case SPV_CLASS_DERIVATIVE:
        return SIGNATURE(IEEE_FLOATS | BITS32, SAME) && sw_require_derivatives(v, inst);
    case SPV_CLASS_PRIMITIVE: return ONLY_IN(SW_STAGE_GEOMETRY) && SIGNATURE(INT | CONSTANT);
    default: return check_miscellaneous(v, inst);
    }
}

bool sw_check_operations(sw_validator *v, val_inst *inst)
{
    spv_class family = sw_spirv_find_opcode(inst->opcode)->instruction_class;
    if ((family == SPV_CLASS_MEMORY || family == SPV_CLASS_TYPE_DECLARATION) &&
        inst->opcode < SW_FIRST_VENDOR_OPCODE && !is_about_images(inst->opcode))
        return false;
    check_operation(v, inst);
    return true;
}
