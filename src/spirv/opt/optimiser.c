/* optimiser.c - facts about the module, its types and its memory. */
#include "spirv/opt/optimiser.h"

#include "spirv/types.h"

enum { LONGEST_TRACE = 16 };

static void survey_capabilities(sw_optimiser *o)
{
    const sw_editor *e = o->editor;
    o->is_structured = sw_edit_has_capability(e, SPV_CAPABILITY_SHADER);
    o->has_sample_shading = sw_edit_has_capability(e, SPV_CAPABILITY_SAMPLE_RATE_SHADING);
    o->int_widths = o->float_widths = 32 + 64;
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_CAPABILITIES]) {
        switch (inst->opcode == SPV_OP_CAPABILITY ? inst->words[1] : SPV_CAPABILITY_FUNCTION_VARIANTS_INTEL) {
        case SPV_CAPABILITY_INT8: o->int_widths |= 8; break;
        case SPV_CAPABILITY_INT16: o->int_widths |= 16; break;
        case SPV_CAPABILITY_FLOAT16: o->float_widths |= 16; break;
        case SPV_CAPABILITY_ADDRESSES:
        case SPV_CAPABILITY_GENERIC_POINTER: o->has_addresses = true; break;
        case SPV_CAPABILITY_DENORM_FLUSH_TO_ZERO:
        case SPV_CAPABILITY_ROUNDING_MODE_RTZ:
        case SPV_CAPABILITY_ROUND_TO_INFINITY_INTEL:
        case SPV_CAPABILITY_FLOATING_POINT_MODE_INTEL:
        case SPV_CAPABILITY_FUNCTION_FLOAT_CONTROL_INTEL: o->has_float_modes = true; break;
        case SPV_CAPABILITY_LONG_COMPOSITES_INTEL:
        case SPV_CAPABILITY_SPEC_CONDITIONAL_INTEL:
        case SPV_CAPABILITY_FUNCTION_VARIANTS_INTEL: o->is_beyond_us = true; break;
        default: break;
        }
    }
}

void sw_opt_survey(sw_optimiser *o)
{
    const sw_editor *e = o->editor;
    o->natures = SW_NEW(e->arena, uint8_t, SW_OPT_COMMON_OPCODES);
    survey_capabilities(o);
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_IMPORTS])
        o->has_debug_info |= sw_spirv_set_is_debug((spv_set)inst->set);
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_ANNOTATIONS]) {
        uint32_t kind = sw_edit_is_note(inst->opcode) ? sw_edit_decoration_kind(inst) : UINT32_MAX;
        o->has_fragile_memory |= kind == SPV_DECORATION_VOLATILE || kind == SPV_DECORATION_COHERENT;
        o->has_buffer_blocks |= kind == SPV_DECORATION_BUFFER_BLOCK;
        o->has_id_decorations |=
            inst->opcode == SPV_OP_DECORATE_ID || inst->opcode == SPV_OP_MEMBER_DECORATE_ID_EXT;
    }
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS]) {
        o->has_cooperative_matrices |= inst->opcode == SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR ||
                                       inst->opcode == SPV_OP_TYPE_COOPERATIVE_MATRIX_NV;
        o->has_descriptor_arrays |= sw_opt_is_descriptor_array(o, inst);
        o->has_sampled_images |= inst->opcode == SPV_OP_TYPE_SAMPLED_IMAGE;
        o->has_private_variables |=
            inst->opcode == SPV_OP_VARIABLE && inst->words[3] == SPV_STORAGE_CLASS_PRIVATE;
    }
}

sw_opt_function *sw_opt_state(sw_optimiser *o, sw_edit_function *function)
{
    while (!function->mark) {
        function->mark = o->functions.count;
        SW_PUSH(o->editor->arena, &o->functions, (sw_opt_function){.is_stale = true});
    }
    return &o->functions.items[function->mark];
}

sw_edit_flow sw_opt_flow(sw_optimiser *o, sw_edit_function *function)
{
    sw_opt_function *state = sw_opt_state(o, function);
    if (!state->flow.blocks)
        state->flow = sw_edit_find_flow(o->editor, o->editor->arena, function);
    return state->flow;
}

void sw_opt_forget_flow(sw_optimiser *o, sw_edit_function *function)
{
    sw_opt_state(o, function)->flow.blocks = NULL;
}

/* Each permits something or promises something, so a value is right without it. */
static bool is_dispensable(uint32_t decoration)
{
    return decoration == SPV_DECORATION_RELAXED_PRECISION || decoration == SPV_DECORATION_NO_CONTRACTION ||
           decoration == SPV_DECORATION_NO_SIGNED_WRAP || decoration == SPV_DECORATION_NO_UNSIGNED_WRAP ||
           decoration == SPV_DECORATION_FP_FAST_MATH_MODE;
}

bool sw_opt_may_forward(const sw_optimiser *o, const sw_edit_inst *inst, uint32_t value)
{
    const sw_editor *e = o->editor;
    if (!e->ids.items[inst->id].notes || sw_edit_has_decorations_of(e, value, inst->id))
        return true;
    if (sw_spirv_declares_constant(sw_edit_def(e, value)->opcode))
        return true;
    if (inst->opcode == SPV_OP_COPY_OBJECT)
        return false;
    SW_EDIT_EACH_NOTE (note, e, inst->id)
        if (!sw_edit_is_name(note) && !is_dispensable(sw_edit_decoration_kind(note)) &&
            (note->count > 3 || !sw_edit_find_decoration(e, value, sw_edit_decoration_kind(note))))
            return false;
    return true;
}

void sw_opt_forward(sw_optimiser *o, sw_edit_inst *inst, uint32_t value)
{
    sw_editor *e = o->editor;
    if (sw_opt_may_forward(o, inst, value)) {
        sw_edit_replace(e, inst->id, value);
        sw_edit_remove(e, inst);
        return;
    }
    if (inst->opcode == SPV_OP_PHI)
        sw_edit_insert(e, sw_edit_top_of(inst->block), inst);
    SW_EDIT_EACH_NOTE (note, e, inst->id)
        if (inst->opcode != SPV_OP_COPY_OBJECT && is_dispensable(sw_edit_decoration_kind(note)) &&
            sw_edit_decoration_kind(note) != SPV_DECORATION_RELAXED_PRECISION)
            sw_edit_remove(e, note);
    sw_edit_rewrite(e, inst, SPV_OP_COPY_OBJECT, inst->type, SW_OPERANDS(value));
}

/* To break one of these is undefined behaviour, even if nothing uses the result. */
static bool is_promise(uint32_t decoration)
{
    switch (decoration) {
    case SPV_DECORATION_NO_SIGNED_WRAP:
    case SPV_DECORATION_NO_UNSIGNED_WRAP:
    case SPV_DECORATION_UNIFORM:
    case SPV_DECORATION_UNIFORM_ID:
    case SPV_DECORATION_ALIGNMENT:
    case SPV_DECORATION_ALIGNMENT_ID:
    case SPV_DECORATION_MAX_BYTE_OFFSET:
    case SPV_DECORATION_MAX_BYTE_OFFSET_ID: return true;
    default: return false;
    }
}

void sw_opt_speculate(sw_optimiser *o, sw_edit_cursor at, sw_edit_inst *inst)
{
    SW_EDIT_EACH_NOTE (note, o->editor, inst->id)
        if (is_promise(sw_edit_decoration_kind(note)))
            sw_edit_remove(o->editor, note);
    sw_edit_insert(o->editor, at, inst);
}

sw_edit_inst *sw_opt_root_of(const sw_optimiser *o, uint32_t pointer)
{
    sw_edit_inst *def = sw_edit_def(o->editor, sw_edit_resolved(o->editor, pointer));
    for (unsigned step = 0;
         step < LONGEST_TRACE && (sw_opt_is_chain(def) || def->opcode == SPV_OP_COPY_OBJECT); step++)
        def = sw_opt_operand(o, def, 3);
    return def;
}

bool sw_opt_is_plain_access(const sw_edit_inst *inst)
{
    return !(sw_edit_word(inst, inst->opcode == SPV_OP_LOAD ? 4 : 3) & ~(uint32_t)SPV_MEMORY_ACCESS_ALIGNED);
}

sw_edit_inst *sw_opt_without_arrays(const sw_optimiser *o, uint32_t type)
{
    sw_edit_inst *def = sw_edit_def(o->editor, type);
    for (uint32_t steps = o->editor->ids.count;
         steps && (def->opcode == SPV_OP_TYPE_ARRAY || def->opcode == SPV_OP_TYPE_RUNTIME_ARRAY); steps--)
        def = sw_edit_def(o->editor, def->words[2]);
    return def;
}

/* A declaration's `facts` hold these, once they are known. */
enum { HOLDINGS = 3, HOLDS_VOLATILE = 4, HOLDS_COHERENT = 8, KNOWN = 16 };

static uint32_t own_holdings(const sw_optimiser *o, const sw_edit_inst *type)
{
    uint32_t found = 0;
    switch (type->opcode) {
    case SPV_OP_TYPE_INT:
        return o->int_widths & type->words[2] && sw_is_power_of_two(type->words[2])
                   ? 0
                   : SW_OPT_HOLDS_STORED_ONLY;
    case SPV_OP_TYPE_FLOAT:
        return type->count > 3 || o->float_widths & type->words[2] ? 0 : SW_OPT_HOLDS_STORED_ONLY;
    case SPV_OP_TYPE_POINTER:
    case SPV_OP_TYPE_UNTYPED_POINTER_KHR:
        return o->has_addresses || type->words[2] == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER
                   ? 0
                   : SW_OPT_HOLDS_HANDLE;
    case SPV_OP_TYPE_STRUCT:
        SW_EDIT_EACH_NOTE (note, o->editor, type->id)
            found |= sw_edit_decoration_kind(note) == SPV_DECORATION_VOLATILE   ? HOLDS_VOLATILE
                     : sw_edit_decoration_kind(note) == SPV_DECORATION_COHERENT ? HOLDS_COHERENT
                                                                                : 0;
        return found;
    case SPV_OP_TYPE_BOOL: return 0;
    default: return sw_edit_member_type(o->editor, type->id, 0) ? 0 : SW_OPT_HOLDS_HANDLE;
    }
}

/* Types are declared after their members, so each question need only catch up with the section's end. */
static uint32_t all_holdings(const sw_optimiser *o, uint32_t type)
{
    const sw_editor *e = o->editor;
    sw_edit_inst *wanted = sw_edit_def(e, type), *start = NULL;
    if (wanted->facts & KNOWN)
        return wanted->facts;
    for (sw_edit_inst *inst = e->sections[SW_SECTION_DECLARATIONS].last; inst && !inst->facts;
         inst = inst->previous)
        start = inst;
    for (sw_edit_inst *inst = start; inst; inst = inst->next) {
        bool is_type = inst->id && !inst->type;
        uint32_t found = KNOWN | (is_type ? own_holdings(o, inst) : 0);
        uint32_t members = !is_type ? 0 : inst->opcode == SPV_OP_TYPE_STRUCT ? inst->count - 2u : 1;
        for (uint32_t i = 0; i < members; i++)
            found |= sw_edit_def(e, sw_edit_member_type(e, inst->id, i))->facts;
        inst->facts = (uint8_t)found;
    }
    return wanted->facts ? wanted->facts : UINT8_MAX;
}

uint32_t sw_opt_holdings(const sw_optimiser *o, uint32_t type)
{
    return all_holdings(o, type) & HOLDINGS;
}

bool sw_opt_may_be(const sw_optimiser *o, const sw_edit_inst *root, uint32_t decoration)
{
    if (!o->has_fragile_memory)
        return false;
    if (root->opcode != SPV_OP_VARIABLE)
        return sw_edit_storage(o->editor, root->id) != SPV_STORAGE_CLASS_FUNCTION;
    return sw_edit_find_decoration(o->editor, root->id, decoration) ||
           all_holdings(o, sw_edit_pointee(o->editor, root->id)) &
               (decoration == SPV_DECORATION_VOLATILE ? HOLDS_VOLATILE : HOLDS_COHERENT);
}

bool sw_opt_is_descriptor_array(const sw_optimiser *o, const sw_edit_inst *root)
{
    if (!sw_spirv_is_variable(root->opcode))
        return false;
    uint32_t type =
        root->opcode == SPV_OP_VARIABLE ? sw_edit_pointee(o->editor, root->id) : sw_edit_word(root, 4);
    return sw_opt_without_arrays(o, type)->id != type &&
           sw_edit_find_decoration(o->editor, root->id, SPV_DECORATION_BINDING);
}

static bool is_per_sample(const sw_editor *e, uint32_t id)
{
    SW_EDIT_EACH_NOTE (note, e, id) {
        uint32_t kind = sw_edit_decoration_kind(note), last = note->words[note->count - 1];
        if (kind == SPV_DECORATION_SAMPLE ||
            (kind == SPV_DECORATION_BUILT_IN &&
             (last == SPV_BUILT_IN_SAMPLE_ID || last == SPV_BUILT_IN_SAMPLE_POSITION)))
            return true;
    }
    return false;
}

bool sw_opt_asks_for_samples(const sw_optimiser *o, const sw_edit_inst *root)
{
    const sw_editor *e = o->editor;
    return o->has_sample_shading && root->opcode == SPV_OP_VARIABLE &&
           root->words[3] == SPV_STORAGE_CLASS_INPUT &&
           (is_per_sample(e, root->id) ||
            is_per_sample(e, sw_opt_without_arrays(o, sw_edit_pointee(e, root->id))->id));
}

/* Demoting changes the one, and reporting a hit the other. */
static bool is_changing_input(const sw_optimiser *o, const sw_edit_inst *root)
{
    const sw_edit_inst *note = sw_edit_find_decoration(o->editor, root->id, SPV_DECORATION_BUILT_IN);
    return note &&
           (note->words[3] == SPV_BUILT_IN_HELPER_INVOCATION || note->words[3] == SPV_BUILT_IN_RAY_TMAX_KHR);
}

bool sw_opt_is_read_only(const sw_optimiser *o, const sw_edit_inst *root)
{
    if (root->opcode != SPV_OP_VARIABLE || sw_opt_may_be(o, root, SPV_DECORATION_VOLATILE))
        return false;
    switch (root->words[3]) {
    case SPV_STORAGE_CLASS_UNIFORM_CONSTANT:
    case SPV_STORAGE_CLASS_PUSH_CONSTANT: return true;
    case SPV_STORAGE_CLASS_INPUT: return !is_changing_input(o, root);
    case SPV_STORAGE_CLASS_UNIFORM:
        return !o->has_buffer_blocks ||
               !sw_edit_find_decoration(o->editor,
                                        sw_opt_without_arrays(o, sw_edit_pointee(o->editor, root->id))->id,
                                        SPV_DECORATION_BUFFER_BLOCK);
    default: return false;
    }
}

void sw_opt_mark_aliased(sw_optimiser *o, uint32_t variable)
{
    const sw_edit_inst *held = sw_opt_without_arrays(o, sw_edit_pointee(o->editor, variable));
    if (held->opcode == SPV_OP_TYPE_POINTER && held->words[2] == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER)
        sw_edit_decorate(o->editor, variable, SW_OPERANDS(SPV_DECORATION_ALIASED_POINTER));
}

uint32_t sw_opt_type_after_indexes(const sw_editor *editor, uint32_t type, const sw_edit_inst *chain)
{
    for (uint32_t word = 4; word < chain->count; word++) {
        uint64_t index;
        sw_edit_scalar_bits(editor, chain->words[word], &index);
        type = sw_edit_member_type(editor, type, index);
    }
    return type;
}

void sw_opt_retype_pointer(sw_editor *editor, sw_edit_inst *chain)
{
    sw_edit_resolve(editor, chain);
    uint32_t base = chain->words[3], storage = sw_edit_storage(editor, base);
    uint32_t pointee = sw_opt_type_after_indexes(editor, sw_edit_pointee(editor, base), chain);
    if (chain->opcode == SPV_OP_COPY_OBJECT)
        sw_edit_set_type(chain, sw_edit_def(editor, base)->type);
    else if (pointee &&
             (storage != sw_edit_storage(editor, chain->id) || pointee != sw_edit_pointee(editor, chain->id)))
        sw_edit_set_type(chain, sw_edit_pointer_type(editor, storage, pointee));
}
