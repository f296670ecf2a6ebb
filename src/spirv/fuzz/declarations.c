/* declarations.c - transformations that add types, constants and variables, and accesses that cannot matter.
 */
#include "spirv/fuzz/fuzzer.h"

enum { BOOL, UNSIGNED, SIGNED, FLOAT, SCALAR_COUNT };

/* `values` start with one of those and the number of components beyond the first. */
static uint32_t type_in(sw_fuzzer *f, const sw_change *change,
                        uint32_t (*declare)(sw_editor *, uint32_t, uint32_t, sw_operands))
{
    uint32_t scalar = change->values[0], words[] = {32, scalar == SIGNED}, count = change->values[1] + 1;
    uint32_t type = scalar == BOOL    ? declare(f->editor, SPV_OP_TYPE_BOOL, 0, SW_NO_OPERANDS)
                    : scalar == FLOAT ? declare(f->editor, SPV_OP_TYPE_FLOAT, 0, (sw_operands){words, 1})
                                      : declare(f->editor, SPV_OP_TYPE_INT, 0, (sw_operands){words, 2});
    return count > 1 ? declare(f->editor, SPV_OP_TYPE_VECTOR, 0, SW_OPERANDS(type, count)) : type;
}

/* A kernel's integers have no sign. */
static bool may_have_type(sw_fuzzer *f, const sw_change *change)
{
    return f->is_shader || change->values[0] != SIGNED;
}

static bool lacks_type(sw_fuzzer *f, const sw_change *change)
{
    return may_have_type(f, change) && !type_in(f, change, sw_edit_find_declared);
}

static void add_type(sw_fuzzer *f, const sw_change *change)
{
    type_in(f, change, sw_edit_declare);
}

static bool may_add_constant(sw_fuzzer *f, const sw_change *change)
{
    return type_in(f, change, sw_edit_find_declared);
}

static void add_constant(sw_fuzzer *f, const sw_change *change)
{
    sw_splat(f, type_in(f, change, sw_edit_declare), change->values[2]);
}

static bool may_add_variable(sw_fuzzer *f, const sw_change *change)
{
    return may_have_type(f, change) && (f->is_shader || !change->values[2]);
}

static void add_variable(sw_fuzzer *f, const sw_change *change)
{
    uint32_t type = type_in(f, change, sw_edit_declare), zero = sw_splat(f, type, 0);
    uint32_t variable = sw_add_variable(f, change->block->function, change->values[2], type, zero);
    *sw_map_slot(&f->facts.irrelevant_variables, variable) = true;
}

/* Loads and stores */

static bool is_own_variable(sw_fuzzer *f, uint32_t id, const sw_edit_inst *before)
{
    return before && def_of(f, id)->opcode == SPV_OP_VARIABLE && sw_is_available(f, id, before) &&
           sw_is_plain_type(f, sw_edit_pointee(f->editor, id)) &&
           (def_of(f, id)->block->function || sw_map_get(&f->facts.irrelevant_variables, id));
}

static bool may_load(sw_fuzzer *f, const sw_change *change)
{
    return is_own_variable(f, change->values[0], change->before);
}

static void add_load(sw_fuzzer *f, const sw_change *change)
{
    EMIT(f, LOAD, sw_edit_pointee(f->editor, change->values[0]), change->values[0]);
}

static void choose_variable(sw_fuzzer *f, sw_change *change)
{
    const sw_edit_block *lists[] = {&f->editor->sections[SW_SECTION_DECLARATIONS],
                                    change->block->function->first};
    uint32_t seen = 0;
    for (size_t i = 0; i < SW_COUNT_OF(lists); i++)
        SW_EDIT_EACH (inst, lists[i])
            if (inst->opcode == SPV_OP_VARIABLE && is_own_variable(f, inst->id, change->before) &&
                sw_draw(f, ++seen) == 0)
                change->values[0] = inst->id;
}

/* The second value is the id to store, or 0 for a constant. */
static bool has_stored_value(sw_fuzzer *f, const sw_change *change)
{
    uint32_t type = sw_edit_pointee(f->editor, change->values[0]), id = change->values[1];
    return sw_is_plain_type(f, type) && (!id || (def_of(f, id)->type == type && sw_is_plain_value(f, id) &&
                                                 sw_is_available(f, id, change->before)));
}

static void store_value(sw_fuzzer *f, const sw_change *change, uint32_t pointer)
{
    uint32_t id = change->values[1], type = sw_edit_pointee(f->editor, pointer);
    EMIT(f, STORE, 0, pointer, id ? id : sw_splat(f, type, 0x40490fdb));
}

static void choose_stored_value(sw_fuzzer *f, sw_change *change)
{
    uint32_t type = sw_edit_pointee(f->editor, change->values[0]);
    change->values[1] =
        type && change->before && sw_draw(f, 2) ? sw_draw_available(f, change->before, type) : 0;
}

static bool may_store(sw_fuzzer *f, const sw_change *change)
{
    return may_load(f, change) && sw_map_get(&f->facts.irrelevant_variables, change->values[0]) &&
           has_stored_value(f, change);
}

static void add_store(sw_fuzzer *f, const sw_change *change)
{
    store_value(f, change, change->values[0]);
}

static void choose_store(sw_fuzzer *f, sw_change *change)
{
    choose_variable(f, change);
    choose_stored_value(f, change);
}

/* A pointer that the function stores through already may be stored through again. If it is not at hand, its
 * access chain is made anew, with zeros for the indexes that are not either. */
static bool may_store_in_dead_code(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_inst *pointer = def_of(f, change->values[0]);
    bool is_written = false;
    if (!sw_is_dead(f, change->block) || !has_stored_value(f, change))
        return false;
    SW_EDIT_EACH_IN_FUNCTION (inst, change->block->function)
        is_written |= inst->opcode == SPV_OP_STORE && inst->count == 3 && inst->words[1] == pointer->id;
    return is_written && (sw_is_available(f, pointer->id, change->before) ||
                          (pointer->opcode == SPV_OP_ACCESS_CHAIN &&
                           sw_is_available(f, pointer->words[3], change->before)));
}

static void add_dead_store(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_inst *chain = def_of(f, change->values[0]);
    uint32_t pointer = chain->id;
    if (!sw_is_available(f, pointer, change->before)) {
        uint32_t count = chain->count - 3u,
                 *operands = sw_copy(f->scratch, chain->words + 3, count, sizeof(uint32_t));
        for (uint32_t i = 1; i < count; i++)
            if (!sw_is_available(f, operands[i], change->before))
                operands[i] = sw_edit_uint(f->editor, 0);
        pointer = sw_fuzz_emit(f, SPV_OP_ACCESS_CHAIN, chain->type, (sw_operands){operands, count});
    }
    store_value(f, change, pointer);
}

static void choose_dead_store(sw_fuzzer *f, sw_change *change)
{
    uint32_t seen = 0;
    if (!sw_is_dead(f, change->block))
        return;
    SW_EDIT_EACH_IN_FUNCTION (inst, change->block->function)
        if (inst->opcode == SPV_OP_STORE && sw_draw(f, ++seen) == 0)
            change->values[0] = inst->words[1];
    choose_stored_value(f, change);
}

/* clang-format off */
const sw_fuzz_kind sw_declaration_kinds[] = {
    {{"addType", SW_ON_MODULE, {"scalar", "extraComponents"}, NULL}, {SCALAR_COUNT, 4}, 0, lacks_type, add_type, NULL},
    {{"addConstant", SW_ON_MODULE, {"scalar", "extraComponents", "bits"}, NULL}, {SCALAR_COUNT, 4}, 0,
     may_add_constant, add_constant, NULL},
    {{"addVariable", SW_ON_BLOCK, {"scalar", "extraComponents", "private"}, NULL}, {SCALAR_COUNT, 4, 2}, 1,
     may_add_variable, add_variable, NULL},
    {{"addLoad", SW_ON_INSTRUCTION, {"variable"}, NULL}, {0}, 1, may_load, add_load, choose_variable},
    {{"addIrrelevantStore", SW_ON_INSTRUCTION, {"variable", "value"}, NULL}, {0}, 1, may_store, add_store, choose_store},
    {{"addDeadStore", SW_ON_BLOCK, {"pointer", "value"}, NULL}, {0}, 8,
     may_store_in_dead_code, add_dead_store, choose_dead_store},
    {.weight = 0}};
/* clang-format on */
