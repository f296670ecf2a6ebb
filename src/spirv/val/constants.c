/* constants.c - constants and specialisation constants. */
#include "spirv/val/subjects.h"

void sw_check_literal(sw_validator *v, val_inst *inst, uint32_t last_word, val_type *type)
{
    uint32_t bits = type->width % 32, word = inst->words[last_word];
    if (bits &&
        word != (uint32_t)(type->is_signed ? (uint64_t)sw_sign_extend(word, bits) : word & sw_low_mask(bits)))
        sw_report(v, inst, NULL, "the word 0x%08x holds %s, so its upper bits must %s", word,
                  sw_show_type(v, type), type->is_signed ? "repeat the sign" : "be 0");
}

static bool is_composite(val_type *type)
{
    return is_vector(type) || is_matrix(type) || is_struct(type) || type->opcode == SPV_OP_TYPE_ARRAY ||
           is_cooperative_matrix(type) || type->opcode == SPV_OP_TYPE_VECTOR_ID_EXT ||
           type->opcode == SPV_OP_TYPE_TENSOR_ARM;
}

static bool check_constituent(sw_validator *v, val_inst *inst, uint32_t word, val_type *wanted)
{
    val_inst *part = def_at(v, inst, word);
    if (!is_constant(v, part->id) && part->opcode != SPV_OP_UNDEF && part->opcode != SPV_OP_POISON_KHR)
        return sw_report(v, inst, NULL, "the constituent %s is not a constant", sw_show_id(v, part->id));
    if (is_spec_constant(v, part->id) && !is_spec_constant(v, inst->id))
        return sw_report(v, inst, NULL,
                         "the constituent %s is a specialisation constant, so the whole must be one too",
                         sw_show_id(v, part->id));
    val_type *given = result_type(v, part);
    bool slice =
        result_type(v, inst)->opcode == SPV_OP_TYPE_TENSOR_ARM && given->opcode == SPV_OP_TYPE_TENSOR_ARM;
    return REQUIRE(v, inst, (slice ? given->element : given) == wanted, NULL,
                   "the constituent %s is %s, where %s is wanted", sw_show_id(v, part->id),
                   sw_show_type(v, given), sw_show_type(v, wanted));
}

static void check_composite(sw_validator *v, val_inst *inst, bool replicated)
{
    val_type *type = result_type(v, inst);
    uint32_t given = inst->count - 3u, wanted = is_cooperative_matrix(type) ? 1 : type->count;
    if (!REQUIRE(v, inst, is_composite(type), NULL, "the result type is %s, not a composite",
                 sw_show_type(v, type)))
        return;
    if (!replicated && (wanted || is_struct(type)) && given != wanted &&
        !has_capability(v, SPV_CAPABILITY_LONG_COMPOSITES_INTEL)) {
        sw_report(v, inst, NULL, "it has %u constituents, but %s needs %u", given, sw_show_type(v, type),
                  wanted);
        return;
    }
    uint32_t count = !is_struct(type) ? given : replicated ? type->count : SW_MIN(given, type->count);
    for (uint32_t i = 0; i < count; i++)
        if (!check_constituent(v, inst, replicated ? 3 : 3 + i, member_type(v, type, i)))
            return;
}

static void check_null(sw_validator *v, val_inst *inst)
{
    val_type *type = result_type(v, inst);
    uint32_t obstacles =
        SW_HOLDS_IMAGE | SW_HOLDS_RUNTIME_ARRAY | SW_HOLDS_PHYSICAL_POINTER | SW_HOLDS_VOID | SW_HOLDS_HANDLE;
    if (type->holds & obstacles)
        sw_report(v, inst, NULL, "%s has no null value", sw_show_type(v, type));
}

static bool is_for_kernels(uint32_t opcode)
{
    switch (opcode) {
    case SPV_OP_CONVERT_F_TO_S:
    case SPV_OP_CONVERT_S_TO_F:
    case SPV_OP_CONVERT_F_TO_U:
    case SPV_OP_CONVERT_U_TO_F:
    case SPV_OP_CONVERT_PTR_TO_U:
    case SPV_OP_CONVERT_U_TO_PTR:
    case SPV_OP_GENERIC_CAST_TO_PTR:
    case SPV_OP_PTR_CAST_TO_GENERIC:
    case SPV_OP_BITCAST:
    case SPV_OP_F_NEGATE:
    case SPV_OP_F_ADD:
    case SPV_OP_F_SUB:
    case SPV_OP_F_MUL:
    case SPV_OP_F_DIV:
    case SPV_OP_F_REM:
    case SPV_OP_F_MOD: return true;
    default: return sw_spirv_find_opcode(opcode)->instruction_class == SPV_CLASS_MEMORY;
    }
}

static void check_operation(sw_validator *v, val_inst *inst)
{
    uint32_t opcode = inst->words[3];
    const char *name = sw_spirv_opcode_name(opcode);
    bool kernel = has_capability(v, SPV_CAPABILITY_KERNEL);
    if (!sw_spirv_can_specialise(opcode))
        sw_report(v, inst, NULL, "%s cannot be done in a specialisation constant", name);
    else if (is_for_kernels(opcode) && !kernel)
        sw_report(v, inst, NULL, "%s in a specialisation constant needs the capability Kernel", name);
    else if (opcode == SPV_OP_QUANTIZE_TO_F16 && !has_capability(v, SPV_CAPABILITY_SHADER))
        sw_report(v, inst, NULL, "%s in a specialisation constant needs the capability Shader", name);
    else if (opcode == SPV_OP_U_CONVERT && !kernel && v->version < SPV_VERSION(1, 4) &&
             !has_extension(v, SPV_EXTENSION_AMD_GPU_SHADER_INT16))
        sw_report(v, inst, NULL, "%s in a specialisation constant needs SPIR-V 1.4 or the capability Kernel",
                  name);
}

static void require_result(sw_validator *v, val_inst *inst, uint32_t opcode, const char *wanted)
{
    if (result_type(v, inst)->opcode != opcode)
        sw_report(v, inst, NULL, "the result type is %s, not %s", sw_show_type(v, result_type(v, inst)),
                  wanted);
}

bool sw_check_constants(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_CONSTANT_TRUE:
    case SPV_OP_CONSTANT_FALSE:
    case SPV_OP_SPEC_CONSTANT_TRUE:
    case SPV_OP_SPEC_CONSTANT_FALSE: require_result(v, inst, SPV_OP_TYPE_BOOL, "a Boolean"); break;
    case SPV_OP_CONSTANT_SAMPLER: require_result(v, inst, SPV_OP_TYPE_SAMPLER, "a sampler"); break;
    case SPV_OP_CONSTANT:
    case SPV_OP_SPEC_CONSTANT: sw_check_literal(v, inst, inst->count - 1u, result_type(v, inst)); break;
    case SPV_OP_CONSTANT_COMPOSITE:
    case SPV_OP_SPEC_CONSTANT_COMPOSITE: check_composite(v, inst, false); break;
    case SPV_OP_CONSTANT_COMPOSITE_REPLICATE_EXT:
    case SPV_OP_SPEC_CONSTANT_COMPOSITE_REPLICATE_EXT: check_composite(v, inst, true); break;
    case SPV_OP_CONSTANT_SIZE_OF_EXT: require_result(v, inst, SPV_OP_TYPE_INT, "an integer"); break;
    case SPV_OP_CONSTANT_DATA_KHR:
    case SPV_OP_SPEC_CONSTANT_DATA_KHR: require_result(v, inst, SPV_OP_TYPE_ARRAY, "an array"); break;
    case SPV_OP_CONSTANT_FUNCTION_POINTER_INTEL:
        require_result(v, inst, SPV_OP_TYPE_POINTER, "a pointer");
        break;
    case SPV_OP_CONSTANT_NULL: check_null(v, inst); break;
    case SPV_OP_SPEC_CONSTANT_OP: check_operation(v, inst); break;
    default: return false;
    }
    return true;
}
