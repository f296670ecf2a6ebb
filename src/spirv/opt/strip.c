/* strip.c - removing debug information, and whatever else has no bearing on what a module does. */
#include "spirv/opt/passes.h"

/* The instructions and imports of some extended sets. */
static void strip_sets(sw_editor *e, bool (*is_stripped)(spv_set))
{
    SW_EDIT_EACH_IN_MODULE (inst, e)
        if (is_stripped((spv_set)inst->set))
            sw_edit_remove(e, inst);
    SW_EACH (place, &e->places)
        for (unsigned part = 0; part < SW_PLACE_PARTS; part++)
            if (place->parts[part] && is_stripped((spv_set)place->parts[part]->set))
                place->parts[part] = NULL;
}

static void remove_extension(sw_editor *e, const char *name)
{
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_EXTENSIONS])
        if (strcmp(sw_edit_string(e, inst, 1), name) == 0)
            sw_edit_remove(e, inst);
}

/* A string stays if something else uses it, such as a printf. */
void sw_opt_strip_debug(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    strip_sets(e, sw_spirv_set_is_debug);
    SW_EACH (place, &e->places)
        *place = (sw_edit_place){0};
    for (sw_edit_section section = SW_SECTION_SOURCES; section <= SW_SECTION_PROCESSES; section++) {
        SW_EDIT_EACH (inst, &e->sections[section]) {
            inst->mark = e->has_unknown;
            if (inst->opcode != SPV_OP_STRING && sw_spirv_find_opcode(inst->opcode))
                sw_edit_remove(e, inst);
        }
    }
    SW_EDIT_EACH_IN_MODULE (inst, e)
        SW_EDIT_EACH_REFERENCE (word, inst)
            sw_opt_operand(o, inst, word)->mark = true;
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_SOURCES])
        if (!inst->mark)
            sw_edit_remove(e, inst);
}

void sw_opt_strip_non_semantic(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    bool has_strings = false;
    strip_sets(e, sw_spirv_set_is_non_semantic);
    SW_EDIT_EACH (note, &e->sections[SW_SECTION_ANNOTATIONS]) {
        uint32_t kind = sw_edit_is_note(note->opcode) ? sw_edit_decoration_kind(note) : 0;
        if (kind == SPV_DECORATION_COUNTER_BUFFER || kind == SPV_DECORATION_USER_SEMANTIC ||
            kind == SPV_DECORATION_USER_TYPE_GOOGLE)
            sw_edit_remove(e, note);
        else
            has_strings |=
                note->opcode == SPV_OP_DECORATE_STRING || note->opcode == SPV_OP_MEMBER_DECORATE_STRING;
    }
    remove_extension(e, "SPV_KHR_non_semantic_info");
    remove_extension(e, "SPV_GOOGLE_hlsl_functionality1");
    remove_extension(e, "SPV_GOOGLE_user_type");
    if (!has_strings)
        remove_extension(e, "SPV_GOOGLE_decorate_string");
}
