/* annotations.c - the form of the instructions that decorate. decorations.c checks what they say. */
#include "spirv/val/memory.h"

static bool takes_ids(uint32_t kind)
{
    const sw_spirv_entry *entry = sw_spirv_find_enumerant(SPV_KIND_DECORATION, kind);
    return entry && entry->operand_count && sw_spirv_is_reference(sw_spirv_entry_operands(entry)->kind);
}

static bool check_member(sw_validator *v, val_inst *inst, uint32_t word)
{
    val_type *type = type_named(v, word_at(inst, word));
    uint32_t member = word_at(inst, word + 1);
    return REQUIRE(v, inst, is_struct(type), NULL, "%s is not a struct type, so it has no member to decorate",
                   sw_show_id(v, word_at(inst, word))) &&
           REQUIRE(v, inst, member < type->count, NULL, "there is no member %u: the struct %s has %u members",
                   member, sw_show_id(v, type->id), type->count);
}

static bool check_decorate_id(sw_validator *v, val_inst *inst)
{
    val_inst *target = def_at(v, inst, 1);
    if (!takes_ids(word_at(inst, 2)))
        return sw_report(v, inst, NULL, "%s takes no ids, so it needs OpDecorate and not OpDecorateId",
                         show_decoration(word_at(inst, 2)));
    if (target->opcode == SPV_OP_DECORATION_GROUP)
        return sw_report(v, inst, NULL, "a decoration group cannot have a decoration that takes ids");
    for (uint32_t word = 3; word < inst->count; word++)
        if (def_at(v, inst, word) >= target)
            return sw_report(v, inst, NULL, "the parameter %s must be defined before %s, which it decorates",
                             sw_show_id(v, word_at(inst, word)), sw_show_id(v, target->id));
    return true;
}

static void check_group(sw_validator *v, val_inst *inst)
{
    sw_spirv_use_list uses = uses_of(v, inst->id);
    SW_EACH (use, &uses) {
        val_inst *user = user_of(v, use);
        uint32_t opcode = user->opcode;
        if (opcode != SPV_OP_DECORATE && opcode != SPV_OP_DECORATE_ID && opcode != SPV_OP_GROUP_DECORATE &&
            opcode != SPV_OP_GROUP_MEMBER_DECORATE && opcode != SPV_OP_NAME && !is_non_semantic(user))
            sw_report(v, user, NULL,
                      "%s is a decoration group, which can only be named, decorated or applied",
                      sw_show_id(v, inst->id));
    }
}

static void check_group_targets(sw_validator *v, val_inst *inst)
{
    bool members = inst->opcode == SPV_OP_GROUP_MEMBER_DECORATE;
    if (def_at(v, inst, 1)->opcode != SPV_OP_DECORATION_GROUP)
        sw_report(v, inst, NULL, "%s is not a decoration group", sw_show_id(v, word_at(inst, 1)));
    for (uint32_t word = 2; word < inst->count; word += members ? 2 : 1) {
        if (members)
            check_member(v, inst, word);
        else if (def_at(v, inst, word)->opcode == SPV_OP_DECORATION_GROUP)
            sw_report(v, inst, NULL, "a group cannot be applied to the group %s",
                      sw_show_id(v, word_at(inst, word)));
    }
}

bool sw_check_annotations(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_DECORATE:
        if (takes_ids(word_at(inst, 2)))
            sw_report(v, inst, NULL, "%s takes ids, so it needs OpDecorateId",
                      show_decoration(word_at(inst, 2)));
        return true;
    case SPV_OP_DECORATE_ID: check_decorate_id(v, inst); return true;
    case SPV_OP_MEMBER_DECORATE:
    case SPV_OP_MEMBER_DECORATE_ID_EXT: check_member(v, inst, 1); return true;
    case SPV_OP_DECORATION_GROUP: check_group(v, inst); return true;
    case SPV_OP_GROUP_DECORATE:
    case SPV_OP_GROUP_MEMBER_DECORATE: check_group_targets(v, inst); return true;
    default: return false;
    }
}
