/* nature.c - what may be done with each instruction. Whatever is not named here is an effect. */
#include "spirv/opt/optimiser.h"

static sw_opt_nature nature_of_extended(const sw_optimiser *o, const sw_edit_inst *inst)
{
    uint32_t number = inst->words[4];
    switch (inst->set) {
    case SPV_SET_GLSL_STD_450:
        if (number >= SPV_GLSL_STD_450_INTERPOLATE_AT_CENTROID &&
            number <= SPV_GLSL_STD_450_INTERPOLATE_AT_OFFSET)
            return SW_OPT_IN_BLOCK;
        return number == SPV_GLSL_STD_450_MODF || number == SPV_GLSL_STD_450_FREXP ? SW_OPT_EFFECT
                                                                                   : SW_OPT_PURE;
    case SPV_SET_OPENCL_STD:
        for (uint32_t word = 5; word < inst->count; word++)
            if (inst->kinds[word] == SPV_KIND_ID_REF &&
                sw_edit_storage(o->editor, sw_edit_resolved(o->editor, inst->words[word])) != UINT32_MAX)
                return SW_OPT_EFFECT;
        return SW_OPT_PURE;
    case SPV_SET_AMD_MINMAX: return SW_OPT_PURE;
    case SPV_SET_AMD_BALLOT:
    case SPV_SET_AMD_VERTEX: return SW_OPT_CONVERGENT;
    default: return sw_edit_is_debug_info(inst) ? SW_OPT_DESCRIBES : SW_OPT_EFFECT;
    }
}

/* A loop that only reads coherent memory is waiting for another invocation, so those reads are effects too.
 */
static sw_opt_nature nature_of_load(const sw_optimiser *o, const sw_edit_inst *inst)
{
    if (sw_edit_storage(o->editor, sw_edit_resolved(o->editor, inst->words[3])) ==
            SPV_STORAGE_CLASS_UNIFORM_CONSTANT &&
        sw_opt_is_read_only(o, sw_opt_root_of(o, inst->words[3])) && sw_opt_is_plain_access(inst))
        return SW_OPT_READS; /* it is the texels of an image that are coherent, not its handle */
    bool is_fragile =
        sw_edit_word(inst, 4) & (SPV_MEMORY_ACCESS_VOLATILE | SPV_MEMORY_ACCESS_MAKE_POINTER_VISIBLE) ||
        (o->has_fragile_memory && sw_opt_is_fragile(o, sw_opt_root_of(o, inst->words[3])));
    return is_fragile ? SW_OPT_EFFECT : SW_OPT_READS;
}

static sw_opt_nature nature_of_image_read(const sw_optimiser *o, const sw_edit_inst *inst)
{
    const sw_edit_inst *image = sw_edit_def(o->editor, sw_edit_resolved(o->editor, inst->words[3]));
    bool is_fragile =
        sw_edit_word(inst, 5) & (SPV_IMAGE_OPERANDS_VOLATILE_TEXEL | SPV_IMAGE_OPERANDS_MAKE_TEXEL_VISIBLE) ||
        sw_opt_is_fragile(o, image->opcode == SPV_OP_LOAD ? sw_opt_root_of(o, image->words[3]) : image);
    return is_fragile ? SW_OPT_EFFECT : SW_OPT_READS;
}

static bool is_cooperative(const sw_optimiser *o, const sw_edit_inst *inst)
{
    uint32_t type = sw_edit_def(o->editor, inst->type)->opcode;
    return type == SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR || type == SPV_OP_TYPE_COOPERATIVE_MATRIX_NV;
}

static bool takes_derivatives(uint32_t opcode)
{
    switch (opcode) {
    case SPV_OP_IMAGE_SAMPLE_IMPLICIT_LOD:
    case SPV_OP_IMAGE_SAMPLE_DREF_IMPLICIT_LOD:
    case SPV_OP_IMAGE_SAMPLE_PROJ_IMPLICIT_LOD:
    case SPV_OP_IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD:
    case SPV_OP_IMAGE_SPARSE_SAMPLE_IMPLICIT_LOD:
    case SPV_OP_IMAGE_SPARSE_SAMPLE_DREF_IMPLICIT_LOD:
    case SPV_OP_IMAGE_GATHER: /* with AMD's bias */
    case SPV_OP_IMAGE_SPARSE_GATHER:
    case SPV_OP_IMAGE_SAMPLE_FOOTPRINT_NV:
    case SPV_OP_IMAGE_QUERY_LOD: return true;
    default: return false;
    }
}

static sw_opt_nature nature_of_class(const sw_optimiser *o, const sw_edit_inst *inst)
{
    const sw_spirv_entry *entry = sw_spirv_find_opcode(inst->opcode);
    /* Only the first versions' opcodes are judged by their class, for a vendor's may have any meaning. */
    bool is_core = inst->opcode < SPV_OP_COLOR_ATTACHMENT_READ_EXT;
    if (!entry || !inst->id || inst->kinds[inst->count - 1] == SW_SPIRV_WORD_UNKNOWN)
        return SW_OPT_EFFECT;
    switch (entry->instruction_class) {
    case SPV_CLASS_CONVERSION:
    case SPV_CLASS_COMPOSITE:
    case SPV_CLASS_ARITHMETIC:
    case SPV_CLASS_BIT:
    case SPV_CLASS_RELATIONAL_AND_LOGICAL:
        return is_core && !is_cooperative(o, inst) ? SW_OPT_PURE : SW_OPT_CONVERGENT;
    case SPV_CLASS_DERIVATIVE: return SW_OPT_IN_BLOCK;
    case SPV_CLASS_IMAGE:
        return takes_derivatives(inst->opcode) ? SW_OPT_IN_BLOCK : is_core ? SW_OPT_GUARDED : SW_OPT_READS;
    case SPV_CLASS_NON_UNIFORM: return SW_OPT_CONVERGENT;
    case SPV_CLASS_GROUP:
        return inst->opcode >= SPV_OP_GROUP_ALL && inst->opcode <= SPV_OP_GROUP_S_MAX_NON_UNIFORM_AMD &&
                       inst->opcode != SPV_OP_UNTYPED_GROUP_ASYNC_COPY_KHR
                   ? SW_OPT_CONVERGENT
                   : SW_OPT_EFFECT;
    default: break;
    }
    bool asks_ray_query = inst->opcode == SPV_OP_RAY_QUERY_GET_INTERSECTION_TYPE_KHR ||
                          (inst->opcode >= SPV_OP_RAY_QUERY_GET_RAY_T_MIN_KHR &&
                           inst->opcode <= SPV_OP_RAY_QUERY_GET_INTERSECTION_WORLD_TO_OBJECT_KHR);
    return asks_ray_query ? SW_OPT_READS : SW_OPT_EFFECT;
}

static sw_opt_nature find_nature(const sw_optimiser *o, const sw_edit_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_LOAD: return nature_of_load(o, inst);
    case SPV_OP_STORE: return SW_OPT_EFFECT;
    case SPV_OP_IMAGE_READ:
    case SPV_OP_IMAGE_SPARSE_READ: return nature_of_image_read(o, inst);
    case SPV_OP_EXT_INST:
    case SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR: return nature_of_extended(o, inst);
    case SPV_OP_BRANCH:
    case SPV_OP_BRANCH_CONDITIONAL:
    case SPV_OP_SWITCH:
    case SPV_OP_SELECTION_MERGE:
    case SPV_OP_LOOP_MERGE:
    case SPV_OP_UNREACHABLE: return SW_OPT_FLOW;
    case SPV_OP_PHI:
    case SPV_OP_VARIABLE:
    case SPV_OP_UNTYPED_VARIABLE_KHR:
    case SPV_OP_UNDEF:
    case SPV_OP_NOP: return SW_OPT_VALUE;
    case SPV_OP_ACCESS_CHAIN:
    case SPV_OP_IN_BOUNDS_ACCESS_CHAIN:
    case SPV_OP_PTR_ACCESS_CHAIN:
    case SPV_OP_IN_BOUNDS_PTR_ACCESS_CHAIN:
    case SPV_OP_UNTYPED_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR:
    case SPV_OP_IMAGE_TEXEL_POINTER:
    case SPV_OP_ARRAY_LENGTH:
    case SPV_OP_PTR_EQUAL:
    case SPV_OP_PTR_NOT_EQUAL:
    case SPV_OP_PTR_DIFF:
    case SPV_OP_VECTOR_EXTRACT_DYNAMIC:
    case SPV_OP_VECTOR_INSERT_DYNAMIC:
    case SPV_OP_CONVERT_F_TO_U:
    case SPV_OP_CONVERT_F_TO_S:
    case SPV_OP_U_DIV:
    case SPV_OP_S_DIV:
    case SPV_OP_U_MOD:
    case SPV_OP_S_REM:
    case SPV_OP_S_MOD:
    case SPV_OP_COOPERATIVE_MATRIX_LENGTH_KHR:
    case SPV_OP_COOPERATIVE_MATRIX_LENGTH_NV:
    case SPV_OP_CONVERT_U_TO_ACCELERATION_STRUCTURE_KHR:
    case SPV_OP_EXPECT_KHR: return SW_OPT_GUARDED;
    case SPV_OP_SAMPLED_IMAGE: return SW_OPT_IN_BLOCK;
    case SPV_OP_IS_HELPER_INVOCATION_EXT:
    case SPV_OP_FRAGMENT_FETCH_AMD:
    case SPV_OP_FRAGMENT_MASK_FETCH_AMD: return SW_OPT_READS;
    default: return nature_of_class(o, inst);
    }
}

sw_opt_nature sw_opt_learn_nature(const sw_optimiser *o, const sw_edit_inst *inst)
{
    sw_opt_nature nature = find_nature(o, inst);
    bool is_fixed = inst->opcode != SPV_OP_EXT_INST && inst->opcode != SPV_OP_LOAD &&
                    inst->opcode != SPV_OP_IMAGE_READ && inst->opcode != SPV_OP_IMAGE_SPARSE_READ &&
                    !o->has_cooperative_matrices && !o->editor->has_unknown;
    if (is_fixed && inst->opcode < SW_OPT_COMMON_OPCODES)
        o->natures[inst->opcode] = (uint8_t)(nature + 1);
    return nature;
}
