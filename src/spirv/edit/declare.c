/* declare.c - finding or adding types and constants.
 *
 * `declared` maps a hash of a declaration's words to its id. It is filled on the first question, and catches
 * up with the end of the section on each later one. An entry is checked before it is believed. */
#include "spirv/edit/declare.h"

#include "spirv/types.h"

static sw_operands operands_of(const sw_edit_inst *inst)
{
    return sw_edit_words_from(inst, inst->type ? 3 : 2);
}

static uint64_t hash_of(uint32_t opcode, uint32_t type, sw_operands operands)
{
    uint64_t hash = sw_hash_mix(0, sw_pair_key(opcode, type));
    for (uint32_t i = 0; i < operands.count; i++)
        hash = sw_hash_mix(hash, operands.items[i]);
    return hash;
}

static bool is_shared(const sw_editor *editor, const sw_edit_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_TYPE_STRUCT:
    case SPV_OP_TYPE_ARRAY:
    case SPV_OP_TYPE_RUNTIME_ARRAY:
    case SPV_OP_TYPE_POINTER:
    case SPV_OP_TYPE_UNTYPED_POINTER_KHR:
    case SPV_OP_UNDEF: return !sw_edit_is_decorated(editor, inst->id);
    default:
        if (!inst->type)
            return sw_spirv_declares_type(inst->opcode);
        return sw_spirv_declares_constant(inst->opcode) && !sw_spirv_declares_spec_constant(inst->opcode) &&
               !sw_edit_is_decorated(editor, inst->id);
    }
}

static void index_declarations(sw_editor *editor)
{
    sw_edit_block *section = &editor->sections[SW_SECTION_DECLARATIONS];
    if (!editor->declared.arena) {
        editor->declared.arena = editor->arena;
        SW_EDIT_EACH (inst, section)
            inst->is_indexed = false;
    }
    sw_edit_inst *start = NULL;
    for (sw_edit_inst *inst = section->last; inst && !inst->is_indexed; inst = inst->previous)
        start = inst;
    for (sw_edit_inst *inst = start; inst; inst = inst->next) {
        inst->is_indexed = true;
        if (!is_shared(editor, inst))
            continue;
        uint32_t *slot = sw_map_slot(&editor->declared, hash_of(inst->opcode, inst->type, operands_of(inst)));
        if (!is_shared(editor, sw_edit_def(editor, *slot)))
            *slot = inst->id;
    }
}

uint32_t sw_edit_find_declared(sw_editor *editor, uint32_t opcode, uint32_t type, sw_operands operands)
{
    index_declarations(editor);
    const sw_edit_inst *found =
        sw_edit_def(editor, sw_map_get(&editor->declared, hash_of(opcode, type, operands)));
    if (found->opcode != opcode || found->type != type)
        return 0;
    sw_operands has = operands_of(found);
    bool equal = has.count == operands.count &&
                 (!has.count || memcmp(has.items, operands.items, has.count * sizeof(uint32_t)) == 0);
    return equal && (!editor->ids.items[found->id].notes || is_shared(editor, found)) ? found->id : 0;
}

uint32_t sw_edit_declare(sw_editor *editor, uint32_t opcode, uint32_t type, sw_operands operands)
{
    uint32_t id = sw_edit_find_declared(editor, opcode, type, operands);
    return id ? id : sw_edit_add(editor, SW_SECTION_DECLARATIONS, opcode, type, operands)->id;
}

uint32_t sw_edit_void_type(sw_editor *editor)
{
    return sw_edit_declare(editor, SPV_OP_TYPE_VOID, 0, SW_NO_OPERANDS);
}

uint32_t sw_edit_bool_type(sw_editor *editor)
{
    return sw_edit_declare(editor, SPV_OP_TYPE_BOOL, 0, SW_NO_OPERANDS);
}

uint32_t sw_edit_int_type(sw_editor *editor, uint32_t width, bool is_signed)
{
    return sw_edit_declare(editor, SPV_OP_TYPE_INT, 0, SW_OPERANDS(width, is_signed));
}

uint32_t sw_edit_float_type(sw_editor *editor, uint32_t width)
{
    return sw_edit_declare(editor, SPV_OP_TYPE_FLOAT, 0, SW_OPERANDS(width));
}

uint32_t sw_edit_vector_type(sw_editor *editor, uint32_t component, uint32_t count)
{
    return sw_edit_declare(editor, SPV_OP_TYPE_VECTOR, 0, SW_OPERANDS(component, count));
}

uint32_t sw_edit_pointer_type(sw_editor *editor, uint32_t storage, uint32_t pointee)
{
    return sw_edit_declare(editor, SPV_OP_TYPE_POINTER, 0, SW_OPERANDS(storage, pointee));
}

uint32_t sw_edit_scalar(sw_editor *editor, uint32_t type, uint64_t bits)
{
    const sw_edit_inst *declaration = sw_edit_def(editor, type);
    if (declaration->opcode == SPV_OP_TYPE_BOOL)
        return sw_edit_declare(editor, bits & 1 ? SPV_OP_CONSTANT_TRUE : SPV_OP_CONSTANT_FALSE, type,
                               SW_NO_OPERANDS);
    uint32_t width = sw_edit_word(declaration, 2);
    bool is_signed = declaration->opcode == SPV_OP_TYPE_INT && declaration->words[3];
    bits = is_signed ? (uint64_t)sw_sign_extend(bits, width) : bits & sw_low_mask(width);
    uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return sw_edit_declare(editor, SPV_OP_CONSTANT, type, (sw_operands){words, width > 32 ? 2 : 1});
}

uint32_t sw_edit_boolean(sw_editor *editor, bool value)
{
    return sw_edit_scalar(editor, sw_edit_bool_type(editor), value);
}

uint32_t sw_edit_uint(sw_editor *editor, uint32_t value)
{
    return sw_edit_scalar(editor, sw_edit_int_type(editor, 32, false), value);
}

uint32_t sw_edit_null(sw_editor *editor, uint32_t type)
{
    return sw_edit_declare(editor, SPV_OP_CONSTANT_NULL, type, SW_NO_OPERANDS);
}

uint32_t sw_edit_undef(sw_editor *editor, uint32_t type)
{
    return sw_edit_declare(editor, SPV_OP_UNDEF, type, SW_NO_OPERANDS);
}

uint32_t sw_edit_add_global(sw_editor *editor, uint32_t storage, uint32_t pointee)
{
    uint32_t pointer = sw_edit_pointer_type(editor, storage, pointee);
    return sw_edit_add(editor, SW_SECTION_DECLARATIONS, SPV_OP_VARIABLE, pointer, SW_OPERANDS(storage))->id;
}

bool sw_edit_scalar_bits(const sw_editor *editor, uint32_t id, uint64_t *bits)
{
    const sw_edit_inst *def = sw_edit_def(editor, id);
    *bits = def->opcode == SPV_OP_CONSTANT_TRUE;
    if (def->opcode != SPV_OP_CONSTANT && def->opcode != SPV_OP_CONSTANT_NULL)
        return def->opcode == SPV_OP_CONSTANT_TRUE || def->opcode == SPV_OP_CONSTANT_FALSE;
    const sw_edit_inst *type = sw_edit_def(editor, def->type);
    if (type->opcode != SPV_OP_TYPE_INT && type->opcode != SPV_OP_TYPE_FLOAT)
        return type->opcode == SPV_OP_TYPE_BOOL;
    *bits = sw_pair_key(sw_edit_word(def, 4), sw_edit_word(def, 3)) & sw_low_mask(type->words[2]);
    return type->words[2] <= 64;
}

uint32_t sw_edit_member_type(const sw_editor *editor, uint32_t type, uint64_t index)
{
    const sw_edit_inst *def = sw_edit_def(editor, type);
    switch (def->opcode) {
    case SPV_OP_TYPE_STRUCT: return index < def->count - 2u ? def->words[2 + index] : 0;
    case SPV_OP_TYPE_VECTOR:
    case SPV_OP_TYPE_MATRIX:
    case SPV_OP_TYPE_ARRAY:
    case SPV_OP_TYPE_RUNTIME_ARRAY:
    case SPV_OP_TYPE_VECTOR_ID_EXT:
    case SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR:
    case SPV_OP_TYPE_COOPERATIVE_MATRIX_NV: return def->words[2];
    default: return 0;
    }
}

uint32_t sw_edit_member_count(const sw_editor *editor, uint32_t type)
{
    const sw_edit_inst *def = sw_edit_def(editor, type);
    uint64_t length;
    switch (def->opcode) {
    case SPV_OP_TYPE_STRUCT: return def->count - 2u;
    case SPV_OP_TYPE_VECTOR:
    case SPV_OP_TYPE_MATRIX: return def->words[3];
    case SPV_OP_TYPE_ARRAY:
        return sw_edit_scalar_bits(editor, def->words[3], &length) ? (uint32_t)SW_MIN(length, UINT32_MAX) : 0;
    default: return 0;
    }
}

uint32_t sw_edit_pointee(const sw_editor *editor, uint32_t pointer)
{
    const sw_edit_inst *type = sw_edit_type_of(editor, pointer);
    return type->opcode == SPV_OP_TYPE_POINTER ? type->words[3] : 0;
}

uint32_t sw_edit_storage(const sw_editor *editor, uint32_t pointer)
{
    const sw_edit_inst *type = sw_edit_type_of(editor, pointer);
    bool is_pointer = type->opcode == SPV_OP_TYPE_POINTER || type->opcode == SPV_OP_TYPE_UNTYPED_POINTER_KHR;
    return is_pointer ? type->words[2] : UINT32_MAX;
}
