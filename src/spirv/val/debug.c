/* debug.c - names and lines. */
#include "spirv/val/subjects.h"

static void check_member_name(sw_validator *v, val_inst *inst)
{
    val_type *type = type_named(v, inst->words[1]);
    if (!is_struct(type))
        sw_report(v, inst, NULL, "%s is not a structure type", sw_show_id(v, inst->words[1]));
    else if (inst->words[2] >= type->count)
        sw_report(v, inst, NULL, "there is no member %u: %s has %u", inst->words[2], sw_show_id(v, type->id),
                  type->count);
}

bool sw_check_debug(sw_validator *v, val_inst *inst)
{
    if (inst->opcode == SPV_OP_MEMBER_NAME)
        check_member_name(v, inst);
    else if (inst->opcode != SPV_OP_LINE)
        return false;
    else if (def_at(v, inst, 1)->opcode != SPV_OP_STRING)
        sw_report(v, inst, NULL, "the file %s is not an OpString", sw_show_id(v, inst->words[1]));
    return true;
}
