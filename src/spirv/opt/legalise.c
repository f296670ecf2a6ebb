/* legalise.c - putting right what HLSL compilers leave to the optimiser, where plain optimisation does not.
 */
#include "spirv/opt/passes.h"

enum { DEEPEST_TYPE = 64 };

/* A choice between pointers takes the type of one that is not of the Function class, if there is one. */
static void retype_choice(sw_optimiser *o, sw_edit_inst *inst)
{
    sw_editor *e = o->editor;
    for (uint32_t word = inst->opcode == SPV_OP_PHI ? 3 : 4; word < inst->count; word++) {
        const sw_edit_inst *choice = sw_opt_operand(o, inst, word);
        uint32_t storage = sw_edit_storage(e, choice->id);
        if (storage != UINT32_MAX && storage != SPV_STORAGE_CLASS_FUNCTION &&
            choice->opcode != SPV_OP_UNDEF && storage != sw_edit_storage(e, inst->id)) {
            sw_edit_set_type(inst, choice->type);
            return;
        }
    }
}

/* The same members in a type that is laid out otherwise. Deeper than any real type, it gives up. */
static uint32_t converted(sw_optimiser *o, sw_edit_cursor at, uint32_t value, uint32_t type, unsigned depth)
{
    sw_editor *e = o->editor;
    uint32_t own = sw_edit_def(e, value)->type, count = sw_edit_member_count(e, type);
    if (own == type || !count || count != sw_edit_member_count(e, own) || !depth || count > o->growth_left)
        return value;
    if (e->version >= SPV_VERSION(1, 4))
        return sw_edit_emit(e, at, SPV_OP_COPY_LOGICAL, type, SW_OPERANDS(value))->id;
    o->growth_left -= count;
    uint32_t *members = SW_NEW_UNSET(o->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t member = sw_edit_emit(e, at, SPV_OP_COMPOSITE_EXTRACT, sw_edit_member_type(e, own, i),
                                       SW_OPERANDS(value, i))
                              ->id;
        members[i] = converted(o, at, member, sw_edit_member_type(e, type, i), depth - 1);
    }
    return sw_edit_emit(e, at, SPV_OP_COMPOSITE_CONSTRUCT, type, (sw_operands){members, count})->id;
}

static void retype_access(sw_optimiser *o, sw_edit_inst *access)
{
    sw_editor *e = o->editor;
    sw_edit_resolve(e, access);
    uint32_t type = sw_edit_pointee(e, access->words[access->id ? 3 : 1]);
    if (!access->id) {
        access->words[2] = converted(o, sw_edit_before(access), access->words[2], type, DEEPEST_TYPE);
    } else if (type && type != access->type) {
        uint32_t value =
            sw_edit_emit(e, sw_edit_before(access), SPV_OP_LOAD, type, sw_edit_words_from(access, 3))->id;
        sw_opt_forward(o, access, converted(o, sw_edit_before(access), value, access->type, DEEPEST_TYPE));
    }
}

/* HLSL has no storage classes or layouts, so a pointer that was passed around may claim the wrong one. */
bool sw_opt_fix_storage_classes(sw_optimiser *o, sw_edit_function *function)
{
    sw_editor *e = o->editor;
    bool changed = false;
    if (!o->is_structured)
        return false;
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        uint32_t type = inst->type;
        if (inst->opcode == SPV_OP_LOAD || inst->opcode == SPV_OP_STORE)
            retype_access(o, inst);
        else if (!sw_edit_pointee(e, inst->id))
            continue;
        else if (sw_opt_is_chain(inst) || inst->opcode == SPV_OP_COPY_OBJECT)
            sw_opt_retype_pointer(e, inst);
        else if (inst->opcode == SPV_OP_PHI || inst->opcode == SPV_OP_SELECT)
            retype_choice(o, inst);
        changed |= inst->type != type;
    }
    return changed;
}

/* The interpolant is written as a value, and must be the pointer that it was loaded through. */
bool sw_opt_fix_interpolants(sw_optimiser *o, sw_edit_function *function)
{
    sw_editor *e = o->editor;
    bool changed = false;
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        if (inst->set != SPV_SET_GLSL_STD_450 || inst->words[4] < SPV_GLSL_STD_450_INTERPOLATE_AT_CENTROID ||
            inst->words[4] > SPV_GLSL_STD_450_INTERPOLATE_AT_OFFSET)
            continue;
        uint32_t pointer = sw_opt_pointer_to_value(o, sw_edit_before(inst), inst->words[5]);
        if (pointer && sw_edit_storage(e, pointer) == SPV_STORAGE_CLASS_INPUT) {
            inst->words[5] = pointer;
            changed = true;
        }
    }
    return changed;
}

void sw_opt_fix_extended_opcodes(sw_optimiser *o)
{
    static const char extension[] = "SPV_KHR_relaxed_extended_instruction";
    sw_editor *e = o->editor;
    bool needs_extension = false;
    SW_EDIT_EACH_IN_MODULE (inst, e)
        inst->mark = false;
    SW_EDIT_EACH_IN_MODULE (inst, e) {
        if (inst->opcode != SPV_OP_EXT_INST_IMPORT && sw_spirv_set_is_non_semantic((spv_set)inst->set)) {
            bool looks_ahead = false;
            SW_EDIT_EACH_REFERENCE (word, inst)
                looks_ahead |= !sw_opt_operand(o, inst, word)->mark && sw_opt_operand(o, inst, word)->set;
            sw_edit_rewrite(e, inst, looks_ahead ? SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR : SPV_OP_EXT_INST,
                            inst->type, sw_edit_words_from(inst, 3));
            needs_extension |= looks_ahead;
        }
        inst->mark = true;
    }
    if (needs_extension)
        sw_edit_require_extension(e, extension);
}

/* Arrays of arrays of resources */

static bool is_nested_resource(const sw_editor *e, const sw_edit_inst *inst)
{
    if (inst->opcode != SPV_OP_VARIABLE || !sw_edit_find_decoration(e, inst->id, SPV_DECORATION_BINDING))
        return false;
    const sw_edit_inst *outer = sw_edit_def(e, sw_edit_pointee(e, inst->id));
    if (outer->opcode != SPV_OP_TYPE_ARRAY && outer->opcode != SPV_OP_TYPE_RUNTIME_ARRAY)
        return false;
    uint64_t rows = outer->opcode == SPV_OP_TYPE_ARRAY ? sw_edit_member_count(e, outer->id) : 1;
    uint64_t total = rows * sw_edit_member_count(e, outer->words[2]);
    return sw_edit_def(e, outer->words[2])->opcode == SPV_OP_TYPE_ARRAY && total && total <= INT32_MAX;
}

static uint32_t as_word(sw_editor *e, sw_edit_cursor at, uint32_t index)
{
    bool is_word = sw_edit_word(sw_edit_type_of(e, index), 2) == 32;
    return is_word ? index
                   : sw_edit_emit(e, at, SPV_OP_S_CONVERT, sw_edit_int_type(e, 32, false), SW_OPERANDS(index))
                         ->id;
}

static void join_indexes(sw_editor *e, sw_edit_inst *chain, uint32_t columns)
{
    sw_edit_cursor at = sw_edit_before(chain);
    uint32_t type = sw_edit_int_type(e, 32, false), row = chain->words[4], column = chain->words[5];
    uint64_t known_row, known_column;
    sw_edit_remove_words(chain, 5, 1);
    if (sw_edit_scalar_bits(e, row, &known_row) && sw_edit_scalar_bits(e, column, &known_column)) {
        chain->words[4] = sw_edit_uint(e, (uint32_t)(known_row * columns + known_column));
        return;
    }
    uint32_t start =
        sw_edit_emit(e, at, SPV_OP_I_MUL, type, SW_OPERANDS(as_word(e, at, row), sw_edit_uint(e, columns)))
            ->id;
    chain->words[4] = sw_edit_emit(e, at, SPV_OP_I_ADD, type, SW_OPERANDS(start, as_word(e, at, column)))->id;
    sw_edit_pass_on(e, row, chain->words[4], SPV_DECORATION_NON_UNIFORM);
    sw_edit_pass_on(e, column, chain->words[4], SPV_DECORATION_NON_UNIFORM);
}

/* Its new type must come before it, so that is declared here, even if there is another like it. */
static void join_dimensions(sw_editor *e, sw_edit_inst *variable)
{
    const sw_edit_inst *outer = sw_edit_def(e, sw_edit_pointee(e, variable->id)),
                       *inner = sw_edit_def(e, outer->words[2]);
    sw_edit_cursor at = sw_edit_before(variable);
    uint32_t operands[2] = {inner->words[2]};
    if (outer->opcode == SPV_OP_TYPE_ARRAY) {
        const sw_edit_inst *length = sw_edit_def(e, outer->words[3]);
        uint32_t words[] = {sw_edit_member_count(e, outer->id) * sw_edit_member_count(e, inner->id), 0};
        operands[1] =
            sw_edit_emit(e, at, SPV_OP_CONSTANT, length->type, (sw_operands){words, length->count - 3u})->id;
    }
    sw_edit_inst *array = sw_edit_emit(e, at, outer->opcode, 0, (sw_operands){operands, outer->count - 2u});
    sw_edit_inst *pointer =
        sw_edit_emit(e, at, SPV_OP_TYPE_POINTER, 0, SW_OPERANDS(variable->words[3], array->id));
    array->facts = outer->facts;
    pointer->facts = sw_edit_def(e, variable->type)->facts;
    sw_edit_set_type(variable, pointer->id);
}

static bool flatten_once(sw_editor *e, sw_edit_inst *variable, sw_edit_use_list uses)
{
    SW_EACH (use, &uses)
        if (use->inst->block->label && !sw_edit_is_debug_info(use->inst) &&
            (!sw_opt_is_chain(use->inst) || use->inst->count < 6))
            return false;
    uint32_t columns = sw_edit_member_count(e, sw_edit_member_type(e, sw_edit_pointee(e, variable->id), 0));
    SW_EACH (use, &uses)
        if (sw_opt_is_chain(use->inst))
            join_indexes(e, use->inst, columns);
    join_dimensions(e, variable);
    return true;
}

void sw_opt_flatten_resource_arrays(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    sw_edit_uses uses = {0};
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS]) {
        for (bool flattens = !e->has_unknown; flattens && is_nested_resource(e, inst);) {
            if (!uses.starts)
                uses = sw_edit_find_uses(e, o->scratch);
            flattens = flatten_once(e, inst, sw_edit_uses_of(&uses, inst->id));
        }
    }
}
