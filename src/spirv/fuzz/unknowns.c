/* unknowns.c - numbers from the launch, and conditions on them that always hold.
 *
 * Most shaders have no uniform of known value, and a constant condition is gone after a compiler's first
 * pass. One that depends on the invocation's index lasts, and must be taken for divergent as well. */
#include "spirv/fuzz/fuzzer.h"

bool sw_has_source(const sw_fuzzer *f, uint32_t source)
{
    return source == SW_FROM_CONSTANT || f->is_compute;
}

static uint32_t find_built_in(sw_fuzzer *f, uint32_t built_in, uint32_t count)
{
    sw_editor *editor = f->editor;
    SW_EDIT_EACH (note, &editor->sections[SW_SECTION_ANNOTATIONS])
        if (note->opcode == SPV_OP_DECORATE && note->words[2] == SPV_DECORATION_BUILT_IN &&
            note->words[3] == built_in && def_of(f, note->words[1])->opcode == SPV_OP_VARIABLE)
            return note->words[1];
    uint32_t type = count > 1 ? sw_edit_vector_type(editor, uint_type(f), count) : uint_type(f);
    uint32_t id = sw_edit_add_global(editor, SPV_STORAGE_CLASS_INPUT, type);
    sw_edit_decorate(editor, id, SW_OPERANDS(SPV_DECORATION_BUILT_IN, built_in));
    return id;
}

uint32_t sw_emit_unknown(sw_fuzzer *f, uint32_t source)
{
    if (source == SW_FROM_CONSTANT)
        return sw_edit_uint(f->editor, 6);
    uint32_t variable = source == SW_FROM_WORKGROUP_COUNT
                            ? find_built_in(f, SPV_BUILT_IN_NUM_WORKGROUPS, 3)
                            : find_built_in(f, SPV_BUILT_IN_LOCAL_INVOCATION_INDEX, 1);
    sw_list_in_interfaces(f, variable);
    uint32_t type = sw_edit_pointee(f->editor, variable), scalar = sw_scalar_of(f, type)->id;
    uint32_t value = EMIT(f, LOAD, type, variable), wanted = uint_type(f);
    if (type != scalar)
        value = EMIT(f, COMPOSITE_EXTRACT, scalar, value, 0);
    return scalar == wanted ? value : EMIT(f, BITCAST, wanted, value);
}

/* Each with its opposite. Some yield to a compiler's knowledge of bits or ranges, and some do not. */
static const char truths[SW_TRUTH_COUNT][2][12] = {
    {"yy1+*1&0=", "yy1+*1&0!"}, {"yy*1>1&0=", "yy*1>1&0!"}, {"y1|0!", "y1|0="}, {"yk!", "yk="}};

bool sw_has_condition(const sw_fuzzer *f, uint32_t condition)
{
    return condition == 0 || f->is_compute;
}

uint32_t sw_emit_condition(sw_fuzzer *f, uint32_t condition, bool wanted)
{
    const uint32_t beyond_any_launch = 0xfffffff7;
    if (condition-- == 0)
        return sw_edit_boolean(f->editor, wanted);
    uint32_t y = sw_emit_unknown(f, 1 + condition / SW_TRUTH_COUNT);
    return sw_emit_formula(f, truths[condition % SW_TRUTH_COUNT][!wanted], uint_type(f), 0, y,
                           beyond_any_launch);
}

static const struct {
    char sign;
    uint8_t arity;
    bool compares;
    uint16_t on_integers, on_booleans;
} operators[] = {{'~', 1, false, SPV_OP_NOT, SPV_OP_LOGICAL_NOT},
                 {'n', 1, false, SPV_OP_S_NEGATE, 0},
                 {'&', 2, false, SPV_OP_BITWISE_AND, SPV_OP_LOGICAL_AND},
                 {'|', 2, false, SPV_OP_BITWISE_OR, SPV_OP_LOGICAL_OR},
                 {'^', 2, false, SPV_OP_BITWISE_XOR, SPV_OP_LOGICAL_NOT_EQUAL},
                 {'+', 2, false, SPV_OP_I_ADD, 0},
                 {'-', 2, false, SPV_OP_I_SUB, 0},
                 {'*', 2, false, SPV_OP_I_MUL, 0},
                 {'/', 2, false, SPV_OP_U_DIV, 0},
                 {'%', 2, false, SPV_OP_U_MOD, 0},
                 {'<', 2, false, SPV_OP_SHIFT_LEFT_LOGICAL, 0},
                 {'>', 2, false, SPV_OP_SHIFT_RIGHT_LOGICAL, 0},
                 {')', 2, false, SPV_OP_SHIFT_RIGHT_ARITHMETIC, 0},
                 {'=', 2, true, SPV_OP_I_EQUAL, SPV_OP_LOGICAL_EQUAL},
                 {'!', 2, true, SPV_OP_I_NOT_EQUAL, SPV_OP_LOGICAL_NOT_EQUAL},
                 {'b', 2, true, SPV_OP_U_LESS_THAN, 0}, /* below */
                 {'l', 2, true, SPV_OP_S_LESS_THAN, 0},
                 {'?', 3, false, SPV_OP_SELECT, SPV_OP_SELECT}};

/* k is the literal. s and t are shifts from 1 upwards that add up to the width. */
static uint32_t constant_named(sw_fuzzer *f, char name, uint32_t type, uint32_t literal)
{
    uint32_t width = SW_MAX(sw_edit_word(sw_scalar_of(f, type), 2), 2), shift = 1 + literal % (width - 1);
    uint64_t bits = name == 'k'   ? (uint64_t)sw_sign_extend(literal, 32)
                    : name == 's' ? shift
                    : name == 't' ? width - shift
                                  : name == '1';
    return sw_splat(f, type, bits);
}

/* X takes the top of the stack for the new x. */
uint32_t sw_emit_formula(sw_fuzzer *f, const char *formula, uint32_t type, uint32_t x, uint32_t y,
                         uint32_t literal)
{
    bool is_boolean = sw_scalar_of(f, type)->opcode == SPV_OP_TYPE_BOOL;
    uint32_t stack[8] = {0}, *top = stack;
    for (; *formula; formula++) {
        size_t row = 0;
        while (row < SW_COUNT_OF(operators) && operators[row].sign != *formula)
            row++;
        if (*formula == 'X') {
            x = *--top;
        } else if (row == SW_COUNT_OF(operators)) {
            *top++ = *formula == 'x' ? x : *formula == 'y' ? y : constant_named(f, *formula, type, literal);
        } else {
            uint32_t result =
                operators[row].compares ? sw_shaped_like(f, sw_edit_bool_type(f->editor), type) : type;
            top -= operators[row].arity;
            *top = sw_fuzz_emit(f, is_boolean ? operators[row].on_booleans : operators[row].on_integers,
                                result, (sw_operands){top, operators[row].arity});
            top++;
        }
    }
    return stack[0];
}
