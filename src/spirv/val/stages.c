/* stages.c - instructions that only some entry points may reach. */
#include "spirv/val/validator.h"

bool sw_require_stages(sw_validator *v, val_inst *inst, sw_stages allowed, const char *rule, const char *what)
{
    const sw_spirv_function *function = function_of(v, inst);
    if (!(function->stages & ~allowed))
        return true;
    const uint32_t *index = function->entry_points.items;
    while (v->functions.entry_points.items[*index].stage & allowed)
        index++;
    val_entry_point *entry = &v->functions.entry_points.items[*index];
    what = what ? what : sw_spirv_opcode_name(inst->opcode);
    sw_stages forbidden = SW_STAGES_ALL & ~allowed;
    if (sw_bit_count(forbidden) < sw_bit_count(allowed) || !allowed)
        return sw_report(v, inst, rule,
                         "%s is not for the %s execution model, but the entry point \"%s\" reaches it", what,
                         sw_show_stages(v, entry->stage), entry->name);
    return sw_report(v, inst, rule,
                     "%s needs the %s execution model, but the %s entry point \"%s\" reaches it", what,
                     sw_show_stages(v, allowed), sw_show_stages(v, entry->stage), entry->name);
}

bool sw_require_modes(sw_validator *v, val_inst *inst, sw_stages among, const uint32_t *modes, size_t count,
                      const char *rule, const char *what)
{
    const sw_spirv_function *function = function_of(v, inst);
    if (!(function->stages & among))
        return true;
    SW_EACH (index, &function->entry_points) {
        val_entry_point *entry = &v->functions.entry_points.items[*index];
        bool satisfied = !(entry->stage & among);
        for (size_t i = 0; i < count && !satisfied; i++)
            satisfied = mode_of(v, entry, modes[i]);
        if (satisfied)
            continue;
        sw_buffer names = {.arena = v->arena};
        for (size_t i = 0; i < count; i++)
            sw_print(&names, "%s%s", sw_list_separator(i, count),
                     sw_spirv_enumerant_name(SPV_KIND_EXECUTION_MODE, modes[i]));
        return sw_report(v, inst, rule,
                         "%s needs the %s execution mode, which the %s entry point \"%s\" lacks",
                         what ? what : sw_spirv_opcode_name(inst->opcode), sw_buffer_text(&names),
                         sw_show_stages(v, entry->stage), entry->name);
    }
    return true;
}
