/* calls.c - functions, their parameters, calls, and the message of an abort. */
#include "spirv/val/subjects.h"

static void check_function(sw_validator *v, val_inst *inst)
{
    val_type *type = type_named(v, inst->words[4]);
    uint32_t parameters = 0;
    for (val_inst *next = inst + 1; !next->block && next->opcode != SPV_OP_FUNCTION_END; next++)
        parameters += next->opcode == SPV_OP_FUNCTION_PARAMETER;
    if (type->opcode != SPV_OP_TYPE_FUNCTION)
        sw_report(v, inst, NULL, "%s is not an OpTypeFunction", sw_show_id(v, inst->words[4]));
    else if (type->element != result_type(v, inst))
        sw_report(v, inst, NULL, "the result type is %s, but the function's type returns %s",
                  sw_show_type(v, result_type(v, inst)), sw_show_type(v, type->element));
    else if (parameters != type->count)
        sw_report(v, inst, NULL, "it has %u parameters, but its type has %u", parameters, type->count);
    if (sw_is_faulty(v, inst))
        return;
    for (uint32_t index = 0; index < parameters; index += inst->opcode == SPV_OP_FUNCTION_PARAMETER) {
        inst++;
        val_type *wanted = member_type(v, type, index), *given = result_type(v, inst);
        if (inst->opcode == SPV_OP_FUNCTION_PARAMETER && given != wanted && given->id)
            sw_report(v, inst, NULL, "the parameter is %s, but the function's type says %s",
                      sw_show_type(v, given), sw_show_type(v, wanted));
    }
}

/* Arrays and structures of the same shape, whatever their decorations. */
static bool have_same_shape(sw_validator *v, val_type *first, val_type *second)
{
    sw_map seen = {.arena = v->arena};
    sw_edges pairs = {0};
    SW_PUSH(v->arena, &pairs, (sw_edge){first->id, second->id});
    while (pairs.count) {
        sw_edge pair = SW_POP(&pairs);
        val_type *a = type_named(v, pair.from), *b = type_named(v, pair.to);
        if (a == b || (*sw_map_slot(&seen, sw_pair_key(a->id, b->id)))++)
            continue;
        if (a->opcode != b->opcode || a->count != b->count ||
            (!is_struct(a) && a->opcode != SPV_OP_TYPE_ARRAY))
            return false;
        for (uint32_t i = 0; i < (is_struct(a) ? a->count : 1); i++)
            SW_PUSH(v->arena, &pairs, (sw_edge){member_type(v, a, i)->id, member_type(v, b, i)->id});
    }
    return true;
}

static bool is_logical(const sw_validator *v, val_type *type)
{
    return is_pointer(type) && (v->addressing_model == SPV_ADDRESSING_MODEL_LOGICAL ||
                                (v->addressing_model == SPV_ADDRESSING_MODEL_PHYSICAL_STORAGE_BUFFER64 &&
                                 type->holds & SW_HOLDS_LOGICAL_POINTER));
}

static void check_logical_pointer(sw_validator *v, val_inst *inst, val_inst *argument, uint32_t storage)
{
    bool variable = false;
    switch (storage) {
    case SPV_STORAGE_CLASS_UNIFORM_CONSTANT: return;
    case SPV_STORAGE_CLASS_FUNCTION:
    case SPV_STORAGE_CLASS_PRIVATE:
    case SPV_STORAGE_CLASS_ATOMIC_COUNTER:
    case SPV_STORAGE_CLASS_TILE_IMAGE_EXT:
    case SPV_STORAGE_CLASS_TILE_ATTACHMENT_QCOM: break;
    case SPV_STORAGE_CLASS_WORKGROUP: variable = has_capability(v, SPV_CAPABILITY_VARIABLE_POINTERS); break;
    case SPV_STORAGE_CLASS_STORAGE_BUFFER:
        if (!has_capability(v, SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER))
            sw_report(
                v, inst, NULL,
                "passing %s, a pointer in StorageBuffer, needs the capability VariablePointersStorageBuffer",
                sw_show_id(v, argument->id));
        return;
    default:
        sw_report(v, inst, NULL, "%s is a pointer in %s, which cannot be passed to a function",
                  sw_show_id(v, argument->id), sw_spirv_enumerant_name(SPV_KIND_STORAGE_CLASS, storage));
        return;
    }
    if (!variable && !sw_spirv_is_variable(argument->opcode) && argument->opcode != SPV_OP_FUNCTION_PARAMETER)
        sw_report(v, inst, NULL,
                  "the pointer %s comes from an %s, but only a whole variable or a parameter can be passed",
                  sw_show_id(v, argument->id), sw_spirv_opcode_name(argument->opcode));
}

static void check_argument(sw_validator *v, val_inst *inst, uint32_t word, val_type *wanted)
{
    val_type *given = type_at(v, inst, word);
    bool close_enough =
        given == wanted || (v->options.before_hlsl_legalization && is_pointer(given) && is_pointer(wanted) &&
                            have_same_shape(v, given->element, wanted->element));
    if (!close_enough)
        sw_report(v, inst, NULL, "the argument %s is %s, but the parameter is %s",
                  sw_show_id(v, inst->words[word]), sw_show_type(v, given), sw_show_type(v, wanted));
    else if (is_logical(v, wanted) && !v->options.relax_logical_pointer)
        check_logical_pointer(v, inst, def_at(v, inst, word), wanted->storage);
}

static void check_call(sw_validator *v, val_inst *inst)
{
    val_inst *callee = def_at(v, inst, 3);
    val_type *type = type_named(v, word_at(callee, 4));
    if (!REQUIRE(v, inst, callee->opcode == SPV_OP_FUNCTION, NULL, "%s is not a function",
                 sw_show_id(v, callee->id)))
        return;
    if (type->opcode != SPV_OP_TYPE_FUNCTION || type->element != result_type(v, callee))
        return; /* which is the callee's error */
    if (inst->type != callee->type)
        sw_report(v, inst, NULL, "the result type is %s, but %s returns %s",
                  sw_show_type(v, result_type(v, inst)), sw_show_id(v, callee->id),
                  sw_show_type(v, type->element));
    else if (inst->count - 4u != type->count)
        sw_report(v, inst, NULL, "it gives %u arguments, but %s takes %u", inst->count - 4u,
                  sw_show_id(v, callee->id), type->count);
    else
        for (uint32_t i = 0; i < type->count; i++)
            check_argument(v, inst, 4 + i, member_type(v, type, i));
}

static void check_callers(sw_validator *v, val_inst *inst)
{
    sw_spirv_use_list uses = uses_of(v, inst->id);
    bool is_entry_point = false; /* an OpEntryPoint comes before any call */
    SW_EACH (use, &uses) {
        val_inst *user = user_of(v, use);
        is_entry_point |= user->opcode == SPV_OP_ENTRY_POINT && use->word == 2;
        if (is_entry_point && user->opcode == SPV_OP_FUNCTION_CALL)
            sw_report(v, user, NULL, "%s is an entry point, so it cannot be called", sw_show_id(v, inst->id));
    }
}

static void check_abort(sw_validator *v, val_inst *inst)
{
    val_type *wanted = type_named(v, inst->words[1]), *given = type_at(v, inst, 2);
    if (!wanted->id || !have_same_shape(v, given, wanted))
        sw_report(v, inst, NULL, "the message is %s, but its type is given as %s", sw_show_type(v, given),
                  sw_show_type(v, wanted));
}

static void check_entry_point(sw_validator *v, val_inst *inst)
{
    const sw_spirv_function *function =
        &v->functions.functions.items[sw_spirv_function_named(&v->functions, inst->words[2])];
    if (v->vulkan && function->may_recurse)
        sw_report(v, inst, "VUID-StandaloneSpirv-None-04634",
                  "this entry point reaches a function that calls itself, directly or not");
}

bool sw_check_calls(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_FUNCTION:
        check_function(v, inst);
        check_callers(v, inst);
        break;
    case SPV_OP_FUNCTION_CALL: check_call(v, inst); break;
    case SPV_OP_ENTRY_POINT: check_entry_point(v, inst); break;
    case SPV_OP_ABORT_KHR: check_abort(v, inst); break;
    default: return false;
    }
    return true;
}
