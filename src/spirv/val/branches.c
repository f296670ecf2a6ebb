/* branches.c - the operands of phis, merge instructions and terminators. Rules that need the graph are in
 * control_flow.c and structure.c. */
#include "spirv/flow.h"
#include "spirv/val/subjects.h"

static bool has_variable_pointers(const sw_validator *v)
{
    return has_capability(v, SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER);
}

static void check_phi(sw_validator *v, val_inst *inst)
{
    val_type *type = result_type(v, inst);
    bool handle = type->opcode == SPV_OP_TYPE_SAMPLED_IMAGE ||
                  (has_capability(v, SPV_CAPABILITY_SHADER) &&
                   (type->opcode == SPV_OP_TYPE_IMAGE || type->opcode == SPV_OP_TYPE_SAMPLER));
    if (type->opcode == SPV_OP_TYPE_VOID)
        sw_report(v, inst, NULL, "a phi cannot be of type void");
    if (is_pointer(type) && v->addressing_model == SPV_ADDRESSING_MODEL_LOGICAL && !has_variable_pointers(v))
        sw_report(v, inst, NULL,
                  "a phi of pointers needs the capability VariablePointers or VariablePointersStorageBuffer");
    if (handle && !v->options.before_hlsl_legalization &&
        !has_capability(v, SPV_CAPABILITY_BINDLESS_TEXTURE_NV))
        sw_report(v, inst, NULL, "a phi cannot choose between images or samplers");
    for (uint32_t word = 3; word < inst->count; word += 2)
        if (type_at(v, inst, word) != type)
            sw_report(v, inst, NULL, "the value %s is %s, but the result is %s",
                      sw_show_id(v, inst->words[word]), sw_show_type(v, type_at(v, inst, word)),
                      sw_show_type(v, type));
}

static bool check_target(sw_validator *v, val_inst *inst, uint32_t word)
{
    uint32_t id = inst->words[word], block = sw_spirv_block_named(&v->functions, inst->block, id);
    if (!block)
        return sw_report(v, inst, NULL,
                         def_of(v, id)->opcode == SPV_OP_LABEL ? "%s is a block of another function"
                                                               : "%s is not a label",
                         sw_show_id(v, id));
    return REQUIRE(v, inst, block != function_of(v, inst)->first_block || inst->opcode == SPV_OP_LOOP_MERGE,
                   NULL, "%s is the function's first block, which nothing may lead to", sw_show_id(v, id));
}

static void check_targets(sw_validator *v, val_inst *inst)
{
    for (uint32_t word = 0; (word = sw_spirv_next_target(inst, word));)
        check_target(v, inst, word);
}

static void check_conditional(sw_validator *v, val_inst *inst)
{
    if (inst->count != 4 && inst->count != 6)
        sw_report(v, inst, NULL, "there must be two branch weights or none, not %u", inst->count - 4u);
    if (!is_bool(type_at(v, inst, 1)))
        sw_report(v, inst, NULL, "the condition is %s, not a Boolean", sw_show_type(v, type_at(v, inst, 1)));
    if (v->version >= SPV_VERSION(1, 6) && inst->words[2] == inst->words[3])
        sw_report(v, inst, NULL, "from SPIR-V 1.6, the two targets must differ");
    check_targets(v, inst);
}

static void check_switch(sw_validator *v, val_inst *inst)
{
    val_type *selector = type_at(v, inst, 1);
    if (!REQUIRE(v, inst, is_int(selector), NULL, "the selector is %s, not an integer",
                 sw_show_type(v, selector)))
        return;
    uint32_t cases = 0, limit = v->options.limits[SW_LIMIT_SWITCH_BRANCHES];
    for (uint32_t word = 2; (word = sw_spirv_next_target(inst, word)); cases++)
        sw_check_literal(v, inst, word - 1, selector);
    if (cases > limit)
        sw_report(v, inst, NULL, "it has %u cases, above the limit of %u", cases, limit);
    check_targets(v, inst);
}

static void check_loop_merge(sw_validator *v, val_inst *inst)
{
    const uint32_t unrolling =
        SPV_LOOP_CONTROL_UNROLL | SPV_LOOP_CONTROL_PEEL_COUNT | SPV_LOOP_CONTROL_PARTIAL_COUNT;
    const uint32_t earlier_parameters = SPV_LOOP_CONTROL_DEPENDENCY_LENGTH | SPV_LOOP_CONTROL_MIN_ITERATIONS |
                                        SPV_LOOP_CONTROL_MAX_ITERATIONS;
    uint32_t control = inst->words[3];
    check_target(v, inst, 1);
    check_target(v, inst, 2);
    if (def_at(v, inst, 1)->block == inst->block)
        sw_report(v, inst, NULL, "a block cannot be its own merge block");
    if (inst->words[1] == inst->words[2])
        sw_report(v, inst, NULL, "the merge block and the continue target must differ");
    if (control & SPV_LOOP_CONTROL_DONT_UNROLL && control & unrolling)
        sw_report(v, inst, NULL, "DontUnroll cannot go with Unroll, PeelCount or PartialCount");
    if (control & SPV_LOOP_CONTROL_ITERATION_MULTIPLE &&
        !word_at(inst, 4 + sw_bit_count(control & earlier_parameters)))
        sw_report(v, inst, NULL, "IterationMultiple must be above 0");
}

static void check_return(sw_validator *v, val_inst *inst)
{
    val_type *wanted = result_type(v, function_of(v, inst)->inst), *given = type_at(v, inst, 1);
    if (sw_is_faulty(v, function_of(v, inst)->inst))
        return;
    if (inst->opcode == SPV_OP_RETURN) {
        if (wanted->opcode != SPV_OP_TYPE_VOID)
            sw_report(v, inst, NULL, "it returns nothing, but the function returns %s",
                      sw_show_type(v, wanted));
    } else if (given != wanted) {
        sw_report(v, inst, NULL, "it returns %s, but the function returns %s", sw_show_type(v, given),
                  sw_show_type(v, wanted));
    } else if (given->opcode == SPV_OP_TYPE_VOID) {
        sw_report(v, inst, NULL, "void is not a value: use OpReturn");
    } else if (is_pointer(given) && v->addressing_model == SPV_ADDRESSING_MODEL_LOGICAL &&
               !has_variable_pointers(v) && !v->options.relax_logical_pointer) {
        sw_report(
            v, inst, NULL,
            "returning a pointer needs the capability VariablePointers or VariablePointersStorageBuffer");
    }
}

static void check_lifetime(sw_validator *v, val_inst *inst)
{
    val_type *pointer = type_at(v, inst, 1);
    if (pointer->storage != SPV_STORAGE_CLASS_FUNCTION)
        sw_report(v, inst, NULL, "the operand is %s, not a pointer in Function", sw_show_type(v, pointer));
    else if (inst->words[2] && !has_capability(v, SPV_CAPABILITY_ADDRESSES))
        sw_report(v, inst, NULL, "a size other than 0 needs the capability Addresses");
}

bool sw_check_branches(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_PHI: check_phi(v, inst); break;
    case SPV_OP_BRANCH: check_targets(v, inst); break;
    case SPV_OP_BRANCH_CONDITIONAL: check_conditional(v, inst); break;
    case SPV_OP_SWITCH: check_switch(v, inst); break;
    case SPV_OP_SELECTION_MERGE: check_target(v, inst, 1); break;
    case SPV_OP_LOOP_MERGE: check_loop_merge(v, inst); break;
    case SPV_OP_RETURN:
    case SPV_OP_RETURN_VALUE: check_return(v, inst); break;
    case SPV_OP_LIFETIME_START:
    case SPV_OP_LIFETIME_STOP: check_lifetime(v, inst); break;
    case SPV_OP_KILL:
    case SPV_OP_TERMINATE_INVOCATION: sw_require_stages(v, inst, SW_STAGE_FRAGMENT, NULL, NULL); break;
    case SPV_OP_IGNORE_INTERSECTION_KHR:
    case SPV_OP_TERMINATE_RAY_KHR: sw_require_stages(v, inst, SW_STAGE_ANY_HIT, NULL, NULL); break;
    default: return false;
    }
    return true;
}
