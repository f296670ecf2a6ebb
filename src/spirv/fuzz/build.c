/* build.c - the pieces that effects are made of. */
#include "spirv/fuzz/fuzzer.h"

uint32_t sw_take_id(sw_fuzzer *f)
{
    return f->next_id <= f->last_id ? f->next_id++ : sw_edit_fresh_id(f->editor);
}

uint32_t sw_fuzz_emit(sw_fuzzer *f, uint32_t opcode, uint32_t type, sw_operands operands)
{
    uint32_t id = sw_spirv_find_opcode(opcode)->has_result ? sw_take_id(f) : 0;
    sw_edit_insert(f->editor, f->cursor, sw_edit_make(f->editor, opcode, type, id, operands));
    return id;
}

sw_edit_block *sw_split_before(sw_fuzzer *f, sw_edit_inst *inst)
{
    f->cursor = sw_edit_end_of(inst->block);
    return sw_edit_split_block(f->editor, inst, sw_take_id(f));
}

sw_edit_block *sw_start_block(sw_fuzzer *f, sw_edit_block *after)
{
    f->cursor = sw_edit_end_of(sw_edit_add_block(f->editor, after->function, after, sw_take_id(f)));
    return f->cursor.block;
}

void sw_emit_selection(sw_fuzzer *f, uint32_t condition, const sw_edit_block *if_true,
                       const sw_edit_block *if_false, const sw_edit_block *merge)
{
    EMIT(f, SELECTION_MERGE, 0, sw_edit_label(merge), 0);
    EMIT(f, BRANCH_CONDITIONAL, 0, condition, sw_edit_label(if_true), sw_edit_label(if_false));
}

uint32_t sw_splat(sw_fuzzer *f, uint32_t type, uint64_t bits)
{
    const sw_edit_inst *def = def_of(f, type);
    uint32_t parts[16], count = sw_edit_member_count(f->editor, type);
    if (def->opcode == SPV_OP_TYPE_MATRIX || count > SW_COUNT_OF(parts))
        return sw_edit_null(f->editor, type);
    uint32_t scalar = sw_edit_scalar(f->editor, sw_scalar_of(f, type)->id, bits);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = scalar;
    return count ? sw_edit_declare(f->editor, SPV_OP_CONSTANT_COMPOSITE, type, (sw_operands){parts, count})
                 : scalar;
}

uint32_t sw_shaped_like(sw_fuzzer *f, uint32_t scalar, uint32_t type)
{
    uint32_t count = sw_edit_member_count(f->editor, type);
    return count ? sw_edit_vector_type(f->editor, scalar, count) : scalar;
}

/* An entry point may list more than it uses. */
void sw_list_in_interfaces(sw_fuzzer *f, uint32_t variable)
{
    if (f->editor->version >= SPV_VERSION(1, 4) ||
        sw_edit_storage(f->editor, variable) == SPV_STORAGE_CLASS_INPUT)
        SW_EDIT_EACH (entry_point, &f->editor->sections[SW_SECTION_ENTRY_POINTS])
            sw_edit_add_to_interface(f->editor, entry_point, variable);
}

uint32_t sw_add_variable(sw_fuzzer *f, sw_edit_function *function, bool is_private, uint32_t type,
                         uint32_t initialiser)
{
    uint32_t storage = is_private ? SPV_STORAGE_CLASS_PRIVATE : SPV_STORAGE_CLASS_FUNCTION;
    uint32_t pointer = sw_edit_pointer_type(f->editor, storage, type), operands[] = {storage, initialiser};
    sw_edit_cursor saved = f->cursor;
    f->cursor = is_private ? sw_edit_end_of(&f->editor->sections[SW_SECTION_DECLARATIONS])
                           : (sw_edit_cursor){function->first, function->first->first};
    uint32_t variable =
        sw_fuzz_emit(f, SPV_OP_VARIABLE, pointer, (sw_operands){operands, initialiser ? 2 : 1});
    f->cursor = saved;
    if (is_private)
        sw_list_in_interfaces(f, variable);
    return variable;
}
