/* debug_info.c - NonSemantic.Shader.DebugInfo.100 and OpenCL.DebugInfo.100.
 *
 * The two sets share their numbers and nearly all their operands, but where OpenCL's has a literal, the
 * shader set has the id of a constant. One table serves both. */
#include "spirv/val/operations.h"

#define DEBUG(name) SPV_SHADER_DEBUG_##name

/* What an operand may name: any of these. */
typedef uint32_t debug_sorts;
enum {
    FREE = 0,
    STRING = 1 << 0,
    NUMBER = 1 << 1, /* a 32-bit unsigned OpConstant */
    PLAIN_CONSTANT = 1 << 2,
    OTHER_CONSTANT = 1 << 3,
    VARIABLE = 1 << 4,
    PARAMETER = 1 << 5,
    CODE = 1 << 6, /* OpFunction */
    VOID_TYPE = 1 << 7,
    INTEGER = 1 << 8,
    NONE = 1 << 9,
    SOURCE = 1 << 10,
    SCOPE = 1 << 11,
    TYPE = 1 << 12,
    BASIC = 1 << 13,
    VECTOR_TYPE = 1 << 14,
    COMPOSITE = 1 << 15,
    MEMBER = 1 << 16,
    INHERITANCE = 1 << 17,
    TEMPLATE_PARAMETER = 1 << 18,
    FUNCTION = 1 << 19,
    DECLARATION = 1 << 20,
    UNIT = 1 << 21,
    LOCAL = 1 << 22,
    GLOBAL = 1 << 23,
    INLINED_AT = 1 << 24,
    EXPRESSION = 1 << 25,
    OPERATION = 1 << 26,
    FUNCTION_TYPE = 1 << 27,
    SORT_COUNT = 28,

    REPEATS = 1 << 30, /* for all the operands that are left */
    ANY_TYPE = TYPE | TEMPLATE_PARAMETER
};

static const char sort_names[SORT_COUNT][40] = {"an OpString",
                                                "a 32-bit unsigned OpConstant",
                                                "an OpConstant",
                                                "another constant",
                                                "an OpVariable",
                                                "an OpFunctionParameter",
                                                "an OpFunction",
                                                "OpTypeVoid",
                                                "an integer",
                                                "a DebugInfoNone",
                                                "a DebugSource",
                                                "a lexical scope",
                                                "a debug type",
                                                "a DebugTypeBasic",
                                                "a DebugTypeVector",
                                                "a DebugTypeComposite",
                                                "a DebugTypeMember",
                                                "a DebugTypeInheritance",
                                                "a template parameter",
                                                "a DebugFunction",
                                                "a DebugFunctionDeclaration",
                                                "a DebugCompilationUnit",
                                                "a DebugLocalVariable",
                                                "a DebugGlobalVariable",
                                                "a DebugInlinedAt",
                                                "a DebugExpression",
                                                "a DebugOperation",
                                                "a DebugTypeFunction"};

enum { MAX_OPERANDS = 11 };
typedef debug_sorts debug_row[MAX_OPERANDS];

#define PLACE SOURCE, NUMBER, NUMBER /* with a line and a column */

static const debug_row rows[] = {
    [DEBUG(COMPILATION_UNIT)] = {NUMBER, NUMBER, SOURCE, NUMBER},
    [DEBUG(TYPE_BASIC)] = {STRING, PLAIN_CONSTANT, NUMBER, NUMBER},
    [DEBUG(TYPE_POINTER)] = {TYPE, NUMBER, NUMBER},
    [DEBUG(TYPE_QUALIFIER)] = {TYPE, NUMBER},
    [DEBUG(TYPE_ARRAY)] = {TYPE, PLAIN_CONSTANT | OTHER_CONSTANT | LOCAL | GLOBAL | REPEATS},
    [DEBUG(TYPE_VECTOR)] = {BASIC, NUMBER},
    [DEBUG(TYPEDEF)] = {STRING, BASIC, PLACE, SCOPE},
    [DEBUG(TYPE_FUNCTION)] = {NUMBER, ANY_TYPE | VOID_TYPE, ANY_TYPE | REPEATS},
    [DEBUG(TYPE_ENUM)] = {STRING, TYPE | NONE, PLACE, SCOPE, PLAIN_CONSTANT, NUMBER},
    [DEBUG(TYPE_COMPOSITE)] = {STRING, FREE, PLACE, SCOPE, STRING, PLAIN_CONSTANT | NONE, NUMBER,
                               MEMBER | FUNCTION | INHERITANCE | REPEATS},
    [DEBUG(TYPE_MEMBER)] = {STRING, ANY_TYPE, PLACE, PLAIN_CONSTANT, PLAIN_CONSTANT, NUMBER, PLAIN_CONSTANT},
    [DEBUG(TYPE_INHERITANCE)] = {COMPOSITE, PLAIN_CONSTANT, PLAIN_CONSTANT, NUMBER},
    [DEBUG(TYPE_TEMPLATE)] = {COMPOSITE | FUNCTION, TEMPLATE_PARAMETER | REPEATS},
    [DEBUG(TYPE_TEMPLATE_PARAMETER)] = {STRING, TYPE, PLAIN_CONSTANT | NONE, PLACE},
    [DEBUG(GLOBAL_VARIABLE)] = {STRING, TYPE, PLACE, SCOPE, STRING,
                                VARIABLE | PLAIN_CONSTANT | OTHER_CONSTANT | NONE, FREE, MEMBER},
    [DEBUG(FUNCTION_DECLARATION)] = {STRING, FUNCTION_TYPE, PLACE, SCOPE, STRING, NUMBER},
    [DEBUG(FUNCTION)] = {STRING, FUNCTION_TYPE, PLACE, SCOPE, STRING, NUMBER, NUMBER, DECLARATION},
    [DEBUG(LEXICAL_BLOCK)] = {PLACE, SCOPE, STRING},
    [DEBUG(SCOPE)] = {SCOPE, INLINED_AT},
    [DEBUG(INLINED_AT)] = {NUMBER, SCOPE, INLINED_AT},
    [DEBUG(LOCAL_VARIABLE)] = {STRING, ANY_TYPE, PLACE, SCOPE, NUMBER, NUMBER},
    [DEBUG(DECLARE)] = {LOCAL, VARIABLE | PARAMETER, EXPRESSION, INTEGER | REPEATS},
    [DEBUG(VALUE)] = {LOCAL, FREE, EXPRESSION, PLAIN_CONSTANT | LOCAL | GLOBAL | REPEATS},
    [DEBUG(OPERATION)] = {NUMBER | REPEATS},
    [DEBUG(EXPRESSION)] = {OPERATION | REPEATS},
    [DEBUG(SOURCE)] = {STRING, STRING},
};

/* Those that only the shader set has. */
#define LATER(name) (DEBUG(name) - DEBUG(FUNCTION_DEFINITION))
static const debug_row later_rows[] = {
    [LATER(FUNCTION_DEFINITION)] = {FUNCTION, CODE},
    [LATER(SOURCE_CONTINUED)] = {STRING},
    [LATER(LINE)] = {SOURCE, NUMBER | REPEATS},
    [LATER(BUILD_IDENTIFIER)] = {STRING, NUMBER},
    [LATER(STORAGE_PATH)] = {STRING},
    [LATER(ENTRY_POINT)] = {FUNCTION, UNIT, STRING, STRING},
    [LATER(TYPE_MATRIX)] = {VECTOR_TYPE, NUMBER},
    [LATER(TYPE_VECTOR_ID_EXT)] = {BASIC, PLAIN_CONSTANT | OTHER_CONSTANT},
    [LATER(TYPE_COOPERATIVE_MATRIX_KHR)] = {TYPE, PLAIN_CONSTANT | OTHER_CONSTANT | REPEATS},
};

static const debug_sorts *row_of(val_inst *inst)
{
    static const debug_row unchecked = {FREE};
    static const debug_row opencl_member = {STRING,         ANY_TYPE,       PLACE,  COMPOSITE,
                                            PLAIN_CONSTANT, PLAIN_CONSTANT, NUMBER, PLAIN_CONSTANT};
    static const debug_row opencl_inheritance = {COMPOSITE, COMPOSITE, PLAIN_CONSTANT, PLAIN_CONSTANT};
    static const debug_row opencl_function = {STRING, FUNCTION_TYPE, PLACE,       SCOPE,      STRING,
                                              NUMBER, NUMBER,        CODE | NONE, DECLARATION};
    uint32_t number = inst->words[EXTENDED_NUMBER], later = number - DEBUG(FUNCTION_DEFINITION);
    if (inst->set == SPV_SET_OPENCL_DEBUG) {
        switch (number) {
        case SPV_OPENCL_DEBUG_TYPE_MEMBER: return opencl_member;
        case SPV_OPENCL_DEBUG_TYPE_INHERITANCE: return opencl_inheritance;
        case SPV_OPENCL_DEBUG_FUNCTION: return opencl_function;
        default: break;
        }
    }
    return number < SW_COUNT_OF(rows)        ? rows[number]
           : later < SW_COUNT_OF(later_rows) ? later_rows[later]
                                             : unchecked;
}

static bool is_debug(val_inst *inst, uint32_t number)
{
    return is_extended(inst) && (inst->set == SPV_SET_SHADER_DEBUG || inst->set == SPV_SET_OPENCL_DEBUG) &&
           inst->words[EXTENDED_NUMBER] == number;
}

static debug_sorts sorts_of_debug(uint32_t number)
{
    switch (number) {
    case DEBUG(INFO_NONE): return NONE;
    case DEBUG(COMPILATION_UNIT): return UNIT | SCOPE;
    case DEBUG(TYPE_BASIC): return TYPE | BASIC;
    case DEBUG(TYPE_VECTOR): return TYPE | VECTOR_TYPE;
    case DEBUG(TYPE_FUNCTION): return TYPE | FUNCTION_TYPE;
    case DEBUG(TYPE_COMPOSITE): return TYPE | COMPOSITE | SCOPE;
    case DEBUG(TYPE_MEMBER): return TYPE | MEMBER;
    case DEBUG(TYPE_INHERITANCE): return TYPE | INHERITANCE;
    case DEBUG(TYPE_TEMPLATE_PARAMETER):
    case DEBUG(TYPE_TEMPLATE_TEMPLATE_PARAMETER): return TEMPLATE_PARAMETER;
    case DEBUG(GLOBAL_VARIABLE): return GLOBAL;
    case DEBUG(FUNCTION_DECLARATION): return DECLARATION;
    case DEBUG(FUNCTION): return FUNCTION | SCOPE;
    case DEBUG(LEXICAL_BLOCK): return SCOPE;
    case DEBUG(INLINED_AT): return INLINED_AT;
    case DEBUG(LOCAL_VARIABLE): return LOCAL;
    case DEBUG(OPERATION): return OPERATION;
    case DEBUG(EXPRESSION): return EXPRESSION;
    case DEBUG(SOURCE): return SOURCE;
    default:
        return (number >= DEBUG(TYPE_BASIC) && number <= DEBUG(TYPE_TEMPLATE)) || number >= DEBUG(TYPE_MATRIX)
                   ? TYPE
                   : 0;
    }
}

static debug_sorts sorts_of(const sw_validator *v, val_inst *def)
{
    val_type *type = result_type(v, def);
    debug_sorts integer = is_int(type) ? INTEGER : 0;
    if (is_debug(def, word_at(def, EXTENDED_NUMBER)))
        return sorts_of_debug(def->words[EXTENDED_NUMBER]);
    switch (def->opcode) {
    case SPV_OP_STRING: return STRING;
    case SPV_OP_CONSTANT: return PLAIN_CONSTANT | integer | (is_int32(type) && !type->is_signed ? NUMBER : 0);
    case SPV_OP_VARIABLE:
    case SPV_OP_UNTYPED_VARIABLE_KHR: return VARIABLE;
    case SPV_OP_FUNCTION_PARAMETER: return PARAMETER | integer;
    case SPV_OP_FUNCTION: return CODE;
    case SPV_OP_TYPE_VOID: return VOID_TYPE;
    default: return integer | (sw_spirv_declares_constant(def->opcode) ? OTHER_CONSTANT : 0);
    }
}

static bool check_operand(sw_validator *v, val_inst *inst, uint32_t word, debug_sorts wanted)
{
    if (!wanted || !sw_spirv_is_reference(inst->kinds[word]) || sorts_of(v, def_at(v, inst, word)) & wanted)
        return true;
    sw_buffer text = {.arena = v->arena};
    for (unsigned sort = 0; sort < SORT_COUNT; sort++)
        if (wanted >> sort & 1)
            sw_print(&text, "%s%s", text.count ? " or " : "", sort_names[sort]);
    return sw_report(v, inst, NULL, "%s must be %s", sw_show_operand(v, inst, word), sw_buffer_text(&text));
}

static bool check_operands(sw_validator *v, val_inst *inst)
{
    const debug_sorts *row = row_of(inst), *end = row + MAX_OPERANDS;
    for (uint32_t word = EXTENDED_OPERANDS; word < inst->count && row < end; word++) {
        if (!check_operand(v, inst, word, *row))
            return false;
        row += !(*row & REPEATS);
    }
    return true;
}

/* The value of an operand, counted from 0, whether it is a literal or a constant. */
static uint64_t number_at(const sw_validator *v, val_inst *inst, uint32_t operand)
{
    uint32_t word = EXTENDED_OPERANDS + operand;
    uint64_t value = word_at(inst, word);
    if (word < inst->count && sw_spirv_is_reference(inst->kinds[word]))
        integer_value(v, inst->words[word], &value);
    return value;
}

static val_inst *operand_of(const sw_validator *v, val_inst *inst, uint32_t operand)
{
    return def_at(v, inst, EXTENDED_OPERANDS + operand);
}

/* Lines and columns */

/* False for a long string that was measured before: repeating one could make a small module's text enormous.
 */
static bool measure_lines(sw_validator *v, val_inst *string, sw_ids *lengths)
{
    enum { SHORT_WORDS = 64 };
    if (string->opcode != SPV_OP_STRING)
        return true;
    if (string->count > SHORT_WORDS && (*sw_map_slot(&sw_operation_state_of(v)->measured, string->id))++)
        return false;
    if (!lengths->count)
        SW_PUSH(v->arena, lengths, 0);
    for (uint32_t at = 0; at < (string->count - 2u) * 4; at++) {
        uint32_t character = string->words[2 + at / 4] >> at % 4 * 8 & 0xff;
        if (character == '\n')
            SW_PUSH(v->arena, lengths, 0);
        else if (character)
            lengths->items[lengths->count - 1]++;
    }
    return true;
}

/* Empty for a source without its text. */
static sw_ids line_lengths_of(sw_validator *v, val_inst *source)
{
    sw_operation_state *state = sw_operation_state_of(v);
    uint32_t *place = sw_map_slot(&state->sources, source->id);
    if (!*place) {
        sw_ids lengths = {0};
        bool known = measure_lines(v, operand_of(v, source, 1), &lengths);
        for (val_inst *next = source + 1;
             next < sw_spirv_end(v->module) && is_debug(next, DEBUG(SOURCE_CONTINUED)); next++)
            known = known && measure_lines(v, operand_of(v, next, 0), &lengths);
        if (!known)
            lengths.count = 0;
        SW_PUSH(v->arena, &state->line_lengths, lengths);
        *place = state->line_lengths.count;
    }
    return state->line_lengths.items[*place - 1];
}

static bool check_place(sw_validator *v, val_inst *inst, val_inst *source, uint64_t line, uint64_t column)
{
    sw_ids lengths = line_lengths_of(v, source);
    if (!lengths.count || !line)
        return true;
    return REQUIRE(v, inst, line <= lengths.count, NULL, "it names line %u, but the source text has only %u",
                   (unsigned)line, lengths.count) &&
           REQUIRE(v, inst, column <= lengths.items[line - 1] + 1ull, NULL,
                   "it names column %u, but line %u of the source text has only %u characters",
                   (unsigned)column, (unsigned)line, lengths.items[line - 1]);
}

static bool check_line(sw_validator *v, val_inst *inst)
{
    uint64_t first = number_at(v, inst, 1), last = number_at(v, inst, 2);
    uint64_t from = number_at(v, inst, 3), to = number_at(v, inst, 4);
    return REQUIRE(v, inst, first, NULL, "lines are numbered from 1") &&
           REQUIRE(v, inst, first < last || (first == last && from <= to), NULL,
                   "the range ends before it starts") &&
           check_place(v, inst, operand_of(v, inst, 0), last, to);
}

static bool check_declared_place(sw_validator *v, val_inst *inst)
{
    const debug_sorts *row = row_of(inst);
    for (uint32_t i = 0; i + 2 < MAX_OPERANDS; i++)
        if (row[i] == SOURCE && row[i + 1] == NUMBER && row[i + 2] == NUMBER)
            return check_place(v, inst, operand_of(v, inst, i), number_at(v, inst, i + 1),
                               number_at(v, inst, i + 2));
    return true;
}

/* Particular instructions */

static bool is_count(sw_validator *v, val_inst *inst, val_inst *count)
{
    if (is_extended(count)) {
        val_inst *type = operand_of(v, count, 1);
        return is_debug(type, DEBUG(TYPE_BASIC)) &&
               number_at(v, type, 2) == SPV_SHADER_DEBUG_BASE_TYPE_ATTRIBUTE_ENCODING_UNSIGNED &&
               (number_at(v, type, 1) == 32 || number_at(v, type, 1) == 64);
    }
    uint64_t value;
    bool for_shaders = inst->set == SPV_SET_SHADER_DEBUG; /* where 0 stands for a runtime array */
    return sw_type_fits(result_type(v, count), INT | BITS32 | BITS64) &&
           count->opcode != SPV_OP_CONSTANT_NULL &&
           (for_shaders || (integer_value(v, count->id, &value) && value));
}

static bool check_array(sw_validator *v, val_inst *inst)
{
    for (uint32_t word = EXTENDED_OPERANDS + 1; word < inst->count; word++)
        if (!REQUIRE(
                v, inst, is_count(v, inst, def_at(v, inst, word)), NULL,
                "the count %s must be a positive 32- or 64-bit integer, or an unsigned variable of that size",
                sw_show_id(v, inst->words[word])))
            return false;
    return true;
}

static bool check_indexes(sw_validator *v, val_inst *inst)
{
    for (uint32_t word = EXTENDED_OPERANDS + 3; word < inst->count; word++)
        if (!is_extended(def_at(v, inst, word)) && !MATCH(word, INT))
            return false;
    return true;
}

static bool check_enumeration(sw_validator *v, val_inst *inst)
{
    enum { SIZE = 6, FIRST_ENUMERATOR = EXTENDED_OPERANDS + 8 };
    for (uint32_t word = FIRST_ENUMERATOR; word < inst->count; word++)
        if (!check_operand(v, inst, word, (word - FIRST_ENUMERATOR) % 2 ? STRING : PLAIN_CONSTANT))
            return false;
    return REQUIRE(v, inst, number_at(v, inst, SIZE), NULL, "the size must be a positive integer");
}

static bool check_inheritance(sw_validator *v, val_inst *inst)
{
    for (uint32_t operand = 0; operand < (inst->set == SPV_SET_OPENCL_DEBUG ? 2 : 1); operand++)
        if (!REQUIRE(v, inst,
                     number_at(v, operand_of(v, inst, operand), 1) < SPV_SHADER_DEBUG_COMPOSITE_TYPE_UNION,
                     NULL, "only classes and structures take part in inheritance"))
            return false;
    return true;
}

static bool check_definition(sw_validator *v, val_inst *inst)
{
    const sw_spirv_function *function = function_of(v, inst);
    return REQUIRE(v, inst, function->inst == operand_of(v, inst, 1) && inst->block == function->first_block,
                   NULL, "it must be in the first block of the function that it names, %s",
                   sw_show_id(v, operand_of(v, inst, 1)->id));
}

bool sw_check_debug_info(sw_validator *v, val_inst *inst)
{
    if (!MATCH(RESULT, VOID) || !check_operands(v, inst) || !check_declared_place(v, inst))
        return false;
    switch (inst->words[EXTENDED_NUMBER]) {
    case DEBUG(TYPE_VECTOR):
    case DEBUG(TYPE_MATRIX):
        return REQUIRE(v, inst, number_at(v, inst, 1) >= 1 && number_at(v, inst, 1) <= 4, NULL,
                       "the count must be from 1 to 4");
    case DEBUG(TYPE_ARRAY): return check_array(v, inst);
    case DEBUG(TYPE_ENUM): return check_enumeration(v, inst);
    case DEBUG(TYPE_INHERITANCE): return check_inheritance(v, inst);
    case DEBUG(FUNCTION_DEFINITION): return check_definition(v, inst);
    case DEBUG(VALUE): return check_indexes(v, inst);
    case DEBUG(LINE): return check_line(v, inst);
    default: return true;
    }
}
