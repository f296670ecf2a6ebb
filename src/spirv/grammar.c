/* grammar.c - searching the generated tables. */
#include "spirv/grammar.h"

_Static_assert(SW_SPIRV_EXTENSION_TABLE <= UINT8_MAX, "kinds and tables are stored in bytes");

static const sw_spirv_entry *find_by_value(unsigned table, uint32_t value)
{
    const sw_spirv_entry *entries = sw_spirv_entries + sw_spirv_tables[table].first;
    uint32_t low = 0, high = sw_spirv_tables[table].count;
    /* Most tables begin 0, 1, 2... and leave out few. */
    for (uint32_t missing = 0; missing < 4 && value - missing < high; missing++)
        if (entries[value - missing].value == value)
            return &entries[value - missing];
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (entries[middle].value == value)
            return &entries[middle];
        if (entries[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* The same as in tools/spirv_tables.py. */
static uint32_t first_slot(unsigned table, sw_string name)
{
    uint32_t hash = table;
    for (size_t i = 0; i < name.length; i++)
        hash = hash * 33 + (uint8_t)name.text[i];
    hash *= UINT32_C(0x9e3779b1);
    return (uint32_t)((uint64_t)hash * SPV_NAME_SLOTS >> 32);
}

static const sw_spirv_entry *find_by_name(unsigned table, sw_string name)
{
    uint32_t slot = first_slot(table, name);
    for (; sw_spirv_spelling_slots[slot]; slot = (slot + 1) % SPV_NAME_SLOTS) {
        const sw_spirv_spelling *spelling = &sw_spirv_spellings[sw_spirv_spelling_slots[slot]];
        sw_string candidate = {sw_spirv_grammar_text(spelling->name), spelling->length};
        if (spelling->table == table && sw_string_equal(candidate, name))
            return &sw_spirv_entries[spelling->entry];
    }
    return NULL;
}

const sw_spirv_entry *sw_spirv_find_enumerant(spv_kind kind, uint32_t value)
{
    return find_by_value(kind, value);
}

const sw_spirv_entry *sw_spirv_find_extended(spv_set set, uint32_t number)
{
    return find_by_value(SPV_KIND_COUNT + set, number);
}

const sw_spirv_entry *sw_spirv_opcode_named(sw_string name)
{
    return find_by_name(SW_SPIRV_OPCODE_TABLE, name);
}

const sw_spirv_entry *sw_spirv_enumerant_named(spv_kind kind, sw_string name)
{
    return find_by_name(kind, name);
}

const sw_spirv_entry *sw_spirv_extended_named(spv_set set, sw_string name)
{
    return find_by_name(SPV_KIND_COUNT + set, name);
}

const sw_spirv_entry *sw_spirv_extension_named(sw_string name)
{
    return find_by_name(SW_SPIRV_EXTENSION_TABLE, name);
}

static bool is_name_of_set(spv_set set, sw_string name)
{
    sw_string pattern = sw_string_of(sw_spirv_grammar_text(sw_spirv_tables[SPV_KIND_COUNT + set].name));
    if (pattern.text[pattern.length - 1] == '*') {
        pattern.length--;
        name.length = SW_MIN(name.length, pattern.length);
    }
    return sw_string_equal(pattern, name);
}

spv_set sw_spirv_set_named(sw_string name)
{
    spv_set set = SPV_SET_COUNT - 1; /* downwards, so that the catch-all comes last */
    while (set != SPV_SET_UNKNOWN && !is_name_of_set(set, name))
        set--;
    return set;
}

bool sw_spirv_set_is_non_semantic(spv_set set)
{
    const char *name = sw_spirv_grammar_text(sw_spirv_tables[SPV_KIND_COUNT + set].name);
    return is_name_of_set(SPV_SET_NON_SEMANTIC, sw_string_of(name));
}

/* The specification lists these in prose, so the grammar lacks them. */
bool sw_spirv_can_specialise(uint32_t opcode)
{
    /* clang-format off */
    static const uint16_t operations[] = {
        SPV_OP_ACCESS_CHAIN, SPV_OP_IN_BOUNDS_ACCESS_CHAIN, SPV_OP_PTR_ACCESS_CHAIN,
        SPV_OP_IN_BOUNDS_PTR_ACCESS_CHAIN, SPV_OP_VECTOR_SHUFFLE, SPV_OP_COMPOSITE_EXTRACT,
        SPV_OP_COMPOSITE_INSERT, SPV_OP_CONVERT_F_TO_U, SPV_OP_CONVERT_F_TO_S, SPV_OP_CONVERT_S_TO_F,
        SPV_OP_CONVERT_U_TO_F, SPV_OP_U_CONVERT, SPV_OP_S_CONVERT, SPV_OP_F_CONVERT, SPV_OP_QUANTIZE_TO_F16,
        SPV_OP_CONVERT_PTR_TO_U, SPV_OP_CONVERT_U_TO_PTR, SPV_OP_PTR_CAST_TO_GENERIC,
        SPV_OP_GENERIC_CAST_TO_PTR, SPV_OP_BITCAST, SPV_OP_S_NEGATE, SPV_OP_F_NEGATE, SPV_OP_I_ADD,
        SPV_OP_F_ADD, SPV_OP_I_SUB, SPV_OP_F_SUB, SPV_OP_I_MUL, SPV_OP_F_MUL, SPV_OP_U_DIV, SPV_OP_S_DIV,
        SPV_OP_F_DIV, SPV_OP_U_MOD, SPV_OP_S_REM, SPV_OP_S_MOD, SPV_OP_F_REM, SPV_OP_F_MOD,
        SPV_OP_LOGICAL_EQUAL, SPV_OP_LOGICAL_NOT_EQUAL, SPV_OP_LOGICAL_OR, SPV_OP_LOGICAL_AND,
        SPV_OP_LOGICAL_NOT, SPV_OP_SELECT, SPV_OP_I_EQUAL, SPV_OP_I_NOT_EQUAL, SPV_OP_U_GREATER_THAN,
        SPV_OP_S_GREATER_THAN, SPV_OP_U_GREATER_THAN_EQUAL, SPV_OP_S_GREATER_THAN_EQUAL, SPV_OP_U_LESS_THAN,
        SPV_OP_S_LESS_THAN, SPV_OP_U_LESS_THAN_EQUAL, SPV_OP_S_LESS_THAN_EQUAL, SPV_OP_SHIFT_RIGHT_LOGICAL,
        SPV_OP_SHIFT_RIGHT_ARITHMETIC, SPV_OP_SHIFT_LEFT_LOGICAL, SPV_OP_BITWISE_OR, SPV_OP_BITWISE_XOR,
        SPV_OP_BITWISE_AND, SPV_OP_NOT, SPV_OP_COOPERATIVE_MATRIX_LENGTH_KHR,
        SPV_OP_COOPERATIVE_MATRIX_LENGTH_NV};
    /* clang-format on */
    for (size_t i = 0; i < SW_COUNT_OF(operations); i++)
        if (operations[i] == opcode)
            return true;
    return false;
}

static const char *name_or_unknown(const sw_spirv_entry *entry)
{
    return entry ? sw_spirv_entry_name(entry) : "unknown";
}

const char *sw_spirv_kind_name(spv_kind kind)
{
    return sw_spirv_grammar_text(sw_spirv_tables[kind].name);
}

const char *sw_spirv_opcode_name(uint32_t opcode)
{
    return name_or_unknown(sw_spirv_find_opcode(opcode));
}

const char *sw_spirv_enumerant_name(spv_kind kind, uint32_t value)
{
    return name_or_unknown(find_by_value(kind, value));
}

const char *sw_spirv_extension_name(spv_extension extension)
{
    return name_or_unknown(find_by_value(SW_SPIRV_EXTENSION_TABLE, extension));
}

const char *sw_spirv_generator_name(uint32_t tool)
{
    uint32_t name = tool < SPV_GENERATOR_LIMIT ? sw_spirv_generator_names[tool] : 0;
    return name ? sw_spirv_grammar_text(name) : NULL;
}
