/* ids.c - each id is defined once, before its uses unless they may look ahead, and is of the sort that its
 * user takes. Dominance is in control_flow.c. */
#include "spirv/val/frame.h"

static bool is_in_class(val_inst *inst, spv_class wanted)
{
    return sw_spirv_find_opcode(inst->opcode)->instruction_class == wanted;
}

/* Names and decorations apply to anything, and non-semantic instructions take anything. */
static bool only_describes(val_inst *inst)
{
    return is_in_class(inst, SPV_CLASS_DEBUG) || is_in_class(inst, SPV_CLASS_ANNOTATION) ||
           is_non_semantic(inst) || is_debug_info(inst);
}

static bool is_declared_ahead(const sw_validator *v, val_inst *user, uint32_t id)
{
    sw_spirv_use_list uses = uses_of(v, id);
    for (uint32_t i = 0; i < uses.count && user_of(v, &uses.items[i]) < user; i++)
        if (user_of(v, &uses.items[i])->opcode == SPV_OP_TYPE_FORWARD_POINTER)
            return true;
    return false;
}

static bool debug_info_may_look_ahead(val_inst *inst, uint32_t word)
{
    if (inst->set != SPV_SET_PLAIN_DEBUG && inst->set != SPV_SET_OPENCL_DEBUG)
        return false;
    uint32_t first_member = inst->set == SPV_SET_PLAIN_DEBUG ? 13 : 14;
    return (inst->words[4] == SPV_OPENCL_DEBUG_FUNCTION && word == 14) ||
           (inst->words[4] == SPV_OPENCL_DEBUG_TYPE_COMPOSITE && word >= first_member);
}

/* Is the word one where the instruction names a function? */
static bool takes_function(val_inst *inst, uint32_t word)
{
    switch (inst->opcode) {
    case SPV_OP_FUNCTION_CALL:
    case SPV_OP_CONSTANT_FUNCTION_POINTER_INTEL:
    case SPV_OP_TASK_SEQUENCE_CREATE_ALTERA:
    case SPV_OP_GET_KERNEL_WORK_GROUP_SIZE:
    case SPV_OP_GET_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    case SPV_OP_GET_KERNEL_MAX_NUM_SUBGROUPS: return word == 3;
    case SPV_OP_GET_KERNEL_N_DRANGE_SUB_GROUP_COUNT:
    case SPV_OP_GET_KERNEL_N_DRANGE_MAX_SUB_GROUP_SIZE:
    case SPV_OP_GET_KERNEL_LOCAL_SIZE_FOR_SUBGROUP_COUNT:
    case SPV_OP_COOPERATIVE_MATRIX_PER_ELEMENT_OP_NV: return word == 4;
    case SPV_OP_COOPERATIVE_MATRIX_REDUCE_NV: return word == 5;
    case SPV_OP_COOPERATIVE_MATRIX_LOAD_TENSOR_NV: return word > 7;
    case SPV_OP_ENQUEUE_KERNEL: return word == 9;
    default: return is_in_class(inst, SPV_CLASS_MODE_SETTING);
    }
}

static bool may_look_ahead(const sw_validator *v, val_inst *inst, uint32_t word)
{
    switch (inst->opcode) {
    case SPV_OP_NAME:
    case SPV_OP_MEMBER_NAME:
    case SPV_OP_PHI:
    case SPV_OP_TYPE_FORWARD_POINTER:
    case SPV_OP_CONDITIONAL_EXTENSION_INTEL:
    case SPV_OP_GRAPH_ENTRY_POINT_ARM: return true;
    case SPV_OP_GROUP_DECORATE:
    case SPV_OP_GROUP_MEMBER_DECORATE: return word > 1;
    case SPV_OP_EXT_INST: return debug_info_may_look_ahead(inst, word);
    case SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR: return is_non_semantic(inst);
    default:
        return sw_spirv_names_block(inst, word) || takes_function(inst, word) ||
               is_in_class(inst, SPV_CLASS_ANNOTATION) ||
               (type_named(v, inst->id)->id && is_declared_ahead(v, inst, inst->words[word]));
    }
}

static bool takes_type(const sw_validator *v, val_inst *inst, uint32_t word)
{
    /* The operands of an OpSpecConstantOp come one word later than its operation's. */
    bool wrapped = inst->opcode == SPV_OP_SPEC_CONSTANT_OP;
    switch (wrapped ? inst->words[3] : inst->opcode) {
    case SPV_OP_FUNCTION:
    case SPV_OP_TYPE_FORWARD_POINTER:
    case SPV_OP_TYPE_STRUCT_CONTINUED_INTEL:
    case SPV_OP_ASM_INTEL:
    case SPV_OP_ABORT_KHR:
    case SPV_OP_SIZE_OF:
    case SPV_OP_CONSTANT_SIZE_OF_EXT:
    case SPV_OP_COOPERATIVE_MATRIX_LENGTH_KHR:
    case SPV_OP_COOPERATIVE_MATRIX_LENGTH_NV:
    case SPV_OP_EXECUTION_MODE_ID: return true;
    case SPV_OP_UNTYPED_VARIABLE_KHR: return word == 4;
    case SPV_OP_UNTYPED_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_PTR_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_ARRAY_LENGTH_KHR:
    case SPV_OP_UNTYPED_IMAGE_TEXEL_POINTER_EXT:
    case SPV_OP_UNTYPED_VARIABLE_LENGTH_ARRAY_INTEL:
    case SPV_OP_IS_NODE_PAYLOAD_VALID_AMDX: return word == 3u + wrapped;
    default: return type_named(v, inst->id)->id != 0;
    }
}

/* Instructions with neither a type nor a value, such as strings and imports, each have their own users. */
static bool takes_other(val_inst *inst, uint32_t word, val_inst *def)
{
    switch (def->opcode) {
    case SPV_OP_LABEL: return sw_spirv_names_block(inst, word);
    case SPV_OP_EXT_INST_IMPORT: return is_extended(inst) && word == 3;
    case SPV_OP_STRING: return is_extended(inst);
    case SPV_OP_DECORATION_GROUP: return false;
    default: return true;
    }
}

static bool check_sort(sw_validator *v, val_inst *inst, uint32_t word, val_inst *def)
{
    if (def->opcode == SPV_OP_FUNCTION)
        return REQUIRE(v, inst, takes_function(inst, word) || only_describes(inst), NULL,
                       "%s is a function, where a value is wanted", sw_show_id(v, def->id));
    if (def->type)
        return REQUIRE(
            v, inst, !is_non_semantic(def) || only_describes(inst), NULL,
            "%s is the result of a non-semantic instruction, which only others of that sort may use",
            sw_show_id(v, def->id));
    if (type_named(v, def->id)->id)
        return REQUIRE(v, inst, takes_type(v, inst, word) || only_describes(inst), NULL,
                       "%s is a type, where a %s is wanted", sw_show_id(v, def->id),
                       sw_spirv_names_block(inst, word) ? "label" : "value");
    return REQUIRE(v, inst, takes_other(inst, word, def) || only_describes(inst), NULL,
                   "%s is the result of an %s, which cannot stand here", sw_show_id(v, def->id),
                   sw_spirv_opcode_name(def->opcode));
}

static bool check_in_full(sw_validator *v, val_inst *inst, uint32_t word)
{
    uint32_t id = inst->words[word];
    val_inst *def = def_of(v, id);
    if (!def->id)
        return sw_is_first_want(v, inst, id) &&
               sw_report(v, inst, NULL, "%s is not defined anywhere", sw_show_id(v, id));
    bool is_result_type = inst->kinds[word] == SPV_KIND_ID_RESULT_TYPE;
    if (def >= inst && (is_result_type || !may_look_ahead(v, inst, word)))
        return sw_report(v, inst, NULL, "%s is used before it is defined", sw_show_id(v, id));
    if (is_result_type)
        return REQUIRE(v, inst, type_named(v, id)->id, NULL,
                       "the result type %s is not a type, but the result of an %s", sw_show_id(v, id),
                       sw_spirv_opcode_name(def->opcode));
    v->has_doubtful_uses |=
        inst->block && inst->opcode != SPV_OP_PHI && (def->block || def->opcode == SPV_OP_FUNCTION_PARAMETER);
    return check_sort(v, inst, word, def);
}

bool sw_check_reference(sw_validator *v, val_inst *inst, uint32_t word)
{
    val_inst *def = def_at(v, inst, word);
    switch (inst->opcode) {
    case SPV_OP_NAME:
    case SPV_OP_MEMBER_NAME:
    case SPV_OP_DECORATE:
    case SPV_OP_MEMBER_DECORATE: return def->id || check_in_full(v, inst, word);
    default:
        return (def->opcode == SPV_OP_LABEL && sw_spirv_names_block(inst, word)) ||
               check_in_full(v, inst, word);
    }
}

bool sw_check_defined_once(sw_validator *v, val_inst *inst)
{
    val_inst *first = def_of(v, inst->id);
    return REQUIRE(v, inst, first == inst, NULL, "%s is defined already, by an %s", sw_show_id(v, inst->id),
                   sw_spirv_opcode_name(first->opcode));
}
