/* signature.c - matching types against patterns, and putting a pattern into words when one does not match. */
#include "spirv/val/operations.h"

/* Matching */

static val_pattern component_bit(val_type *scalar)
{
    switch (scalar->opcode) {
    case SPV_OP_TYPE_BOOL: return OF_BOOL;
    case SPV_OP_TYPE_INT: return scalar->is_signed ? OF_SIGNED : OF_UNSIGNED;
    case SPV_OP_TYPE_FLOAT: return scalar->inst->count > 3 ? OF_ENCODED : OF_IEEE;
    default: return 0;
    }
}

static val_pattern shape_bit(val_type *type)
{
    switch (type->opcode) {
    case SPV_OP_TYPE_BOOL:
    case SPV_OP_TYPE_INT:
    case SPV_OP_TYPE_FLOAT: return SCALAR;
    case SPV_OP_TYPE_VECTOR:
    case SPV_OP_TYPE_VECTOR_ID_EXT:
        return type->count >= 2 && type->count <= 4 ? (val_pattern)SCALAR << (type->count - 1) : OTHER_VECTOR;
    case SPV_OP_TYPE_MATRIX: return MATRIX;
    case SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR: return COOPERATIVE_KHR;
    case SPV_OP_TYPE_COOPERATIVE_MATRIX_NV: return COOPERATIVE_NV;
    default: return 0;
    }
}

static val_pattern width_bit(uint32_t width)
{
    return width == 8 || width == 16 || width == 32 || width == 64 ? width / 8 * BITS8 : 0;
}

bool sw_type_fits(val_type *type, val_pattern pattern)
{
    return (!(pattern & COMPONENT_GROUP) || pattern & component_bit(type->scalar)) &&
           (!(pattern & SHAPE_GROUP) || pattern & shape_bit(type)) &&
           (!(pattern & WIDTH_GROUP) || pattern & width_bit(type->width));
}

bool sw_constants_differ(const sw_validator *v, uint32_t a, uint32_t b)
{
    uint64_t first, second;
    return integer_value(v, a, &first) && integer_value(v, b, &second) && first != second;
}

bool sw_same_shape(const sw_validator *v, val_type *a, val_type *b)
{
    if (is_cooperative_matrix(a) || is_cooperative_matrix(b)) {
        bool same = a->opcode == b->opcode;
        for (uint32_t word = MATRIX_SCOPE; same && word <= MATRIX_USE; word++)
            same = !sw_constants_differ(v, word_at(a->inst, word), word_at(b->inst, word));
        return same;
    }
    if (a->opcode == SPV_OP_TYPE_VECTOR_ID_EXT && a->opcode == b->opcode)
        return a->count == b->count || !a->count || !b->count;
    if (a->opcode == SPV_OP_TYPE_VECTOR_ID_EXT || b->opcode == SPV_OP_TYPE_VECTOR_ID_EXT)
        return a->count == b->count && (is_vector(a) || is_vector(b)) &&
               has_capability(v, SPV_CAPABILITY_LONG_VECTOR_EXT);
    return a->count == b->count;
}

static bool is_alike(const sw_validator *v, val_type *type, val_type *model, val_pattern pattern)
{
    return type == model ||
           (!(pattern & SAME) && (!(pattern & SAME_SHAPE) || sw_same_shape(v, type, model)) &&
            (!(pattern & SAME_WIDTH) || type->width == model->width) &&
            (!(pattern & SAME_COMPONENT) || type->scalar == model->scalar));
}

static bool is_result(val_inst *inst, uint32_t word)
{
    return word == RESULT && inst->type;
}

val_type *sw_type_in(const sw_validator *v, val_inst *inst, uint32_t word)
{
    return is_result(inst, word) ? result_type(v, inst) : type_at(v, inst, word);
}

/* Messages */

static const char *grammar_name(val_inst *inst, uint32_t word)
{
    const sw_spirv_entry *entry = sw_spirv_find_opcode(inst->opcode);
    uint32_t index = word - 1;
    if (is_extended(inst)) {
        entry = sw_spirv_find_extended((spv_set)inst->set, word_at(inst, EXTENDED_NUMBER));
        index = word - EXTENDED_OPERANDS;
    }
    if (!entry || index >= entry->operand_count)
        return "";
    return sw_spirv_grammar_text(sw_spirv_entry_operands(entry)[index].name);
}

const char *sw_show_operand(sw_validator *v, val_inst *inst, uint32_t word)
{
    if (is_result(inst, word))
        return "the result";
    const char *name = grammar_name(inst, word), *id = sw_show_id(v, word_at(inst, word));
    sw_buffer text = {.arena = v->arena};
    if (*name && !strpbrk(name, ",\n") && !strstr(name, "Operand"))
        sw_print(&text, "the %s operand, %s,", name, id);
    else
        sw_print(&text, "the operand %s", id);
    return sw_buffer_text(&text);
}

bool sw_refuse_type(sw_validator *v, val_inst *inst, uint32_t word, const char *rule, const char *format, ...)
{
    sw_buffer wanted = {.arena = v->arena};
    va_list arguments;
    va_start(arguments, format);
    sw_print_list(&wanted, format, arguments);
    va_end(arguments);
    val_type *type = sw_type_in(v, inst, word);
    return sw_report(v, inst, rule, "%s is %s, but must be %s", sw_show_operand(v, inst, word),
                     type->id ? sw_show_type(v, type) : "not a value", sw_buffer_text(&wanted));
}

/* Within a group, an entry that covers several bits comes before those that it covers. */
static const struct {
    val_pattern bits;
    char text[32];
} phrases[] = {
    {OF_BOOL, "Boolean"},
    {OF_INT, "integer"},
    {OF_SIGNED, "signed integer"},
    {OF_UNSIGNED, "unsigned integer"},
    {OF_FLOAT, "float"},
    {OF_IEEE, "IEEE 754 float"},
    {OF_ENCODED, "specially encoded float"},
    {SCALAR, "scalar"},
    {VECTOR, "vector"},
    {VEC2, "2-component vector"},
    {VEC3, "3-component vector"},
    {VEC4, "4-component vector"},
    {MATRIX, "matrix"},
    {COOPERATIVE, "cooperative matrix"},
    {COOPERATIVE_KHR, "KHR cooperative matrix"},
    {COOPERATIVE_NV, "NV cooperative matrix"},
    {BITS8, "8-bit"},
    {BITS16, "16-bit"},
    {BITS32, "32-bit"},
    {BITS64, "64-bit"},
    {SAME, "type"},
    {SAME_SHAPE, "shape"},
    {SAME_WIDTH, "component width"},
    {SAME_COMPONENT, "component type"},
};

static void print_group(sw_buffer *text, val_pattern bits, const char *before, const char *joint)
{
    for (size_t i = 0; i < SW_COUNT_OF(phrases); i++) {
        if ((bits & phrases[i].bits) != phrases[i].bits)
            continue;
        bits &= ~phrases[i].bits;
        sw_print(text, "%s%s", before, phrases[i].text);
        before = joint;
    }
}

static bool refuse_pattern(sw_validator *v, val_inst *inst, uint32_t word, val_pattern pattern,
                           const char *rule)
{
    sw_buffer text = {.arena = v->arena};
    bool is_single = (pattern & SHAPE_GROUP) == SCALAR && pattern & COMPONENT_GROUP;
    sw_append_text(&text, is_single ? "a single" : pattern & SHAPE_GROUP ? "" : "a value");
    print_group(&text, is_single ? 0 : pattern & SHAPE_GROUP, "a ", " or ");
    if (pattern & (WIDTH_GROUP | COMPONENT_GROUP)) {
        sw_append_text(&text, is_single ? "" : " of");
        print_group(&text, pattern & WIDTH_GROUP, " ", " or ");
        print_group(&text, pattern & COMPONENT_GROUP, " ", " or ");
        sw_append_text(&text, is_single ? "" : " type");
    }
    if (pattern & LIKENESS_GROUP) {
        uint32_t model = pattern & AS_PREVIOUS ? word - 1 : RESULT;
        print_group(&text, pattern & LIKENESS_GROUP, " with the same ", " and ");
        sw_print(&text, " as %s (%s)", model == RESULT ? "the result" : sw_show_id(v, word_at(inst, model)),
                 sw_show_type(v, sw_type_in(v, inst, model)));
    }
    return sw_refuse_type(v, inst, word, rule, "%s", sw_buffer_text(&text));
}

/* Roles */

static bool check_variable(sw_validator *v, val_inst *inst, uint32_t word, uint32_t storage, uint32_t other)
{
    val_inst *variable = def_at(v, inst, word);
    uint32_t found = word_at(variable, 3);
    return REQUIRE(v, inst, variable->opcode == SPV_OP_VARIABLE && (found == storage || found == other), NULL,
                   "%s must be an OpVariable in the %s%s%s storage class", sw_show_operand(v, inst, word),
                   sw_spirv_enumerant_name(SPV_KIND_STORAGE_CLASS, storage), other == storage ? "" : " or ",
                   other == storage ? "" : sw_spirv_enumerant_name(SPV_KIND_STORAGE_CLASS, other));
}

static bool check_object(sw_validator *v, val_inst *inst, uint32_t word, uint32_t type_opcode)
{
    val_type *pointer = type_at(v, inst, word);
    uint32_t source = def_at(v, inst, word)->opcode;
    return EXPECT(word, pointer->opcode == SPV_OP_TYPE_POINTER && pointer->element->opcode == type_opcode,
                  "a pointer to an %s", sw_spirv_opcode_name(type_opcode)) &&
           REQUIRE(v, inst,
                   source == SPV_OP_VARIABLE || source == SPV_OP_FUNCTION_PARAMETER ||
                       source == SPV_OP_ACCESS_CHAIN,
                   NULL, "%s comes from %s, but must be a variable, a parameter or an OpAccessChain",
                   sw_show_operand(v, inst, word), sw_spirv_opcode_name(source));
}

static bool check_role(sw_validator *v, val_inst *inst, uint32_t word, val_pattern role)
{
    val_type *type = sw_type_in(v, inst, word);
    uint32_t opcode = type->opcode;
    switch (role) {
    case EXECUTION_SCOPE: return sw_check_execution_scope(v, inst, word_at(inst, word));
    case VOID: return EXPECT(word, opcode == SPV_OP_TYPE_VOID, "void");
    case HANDLE:
        return EXPECT(word,
                      sw_type_fits(type, UINT | BITS64) || sw_type_fits(type, OF_UNSIGNED | VEC2 | BITS32),
                      "a 64-bit unsigned integer or a vector of two 32-bit ones");
    case ACCELERATION_STRUCTURE:
        return EXPECT(word, opcode == SPV_OP_TYPE_ACCELERATION_STRUCTURE_KHR, "an acceleration structure");
    case RAY_QUERY: return check_object(v, inst, word, SPV_OP_TYPE_RAY_QUERY_KHR);
    case HIT_OBJECT_NV: return check_object(v, inst, word, SPV_OP_TYPE_HIT_OBJECT_NV);
    case HIT_OBJECT_EXT: return check_object(v, inst, word, SPV_OP_TYPE_HIT_OBJECT_EXT);
    case RAY_PAYLOAD:
        return check_variable(v, inst, word, SPV_STORAGE_CLASS_RAY_PAYLOAD_KHR,
                              SPV_STORAGE_CLASS_INCOMING_RAY_PAYLOAD_KHR);
    case CALLABLE_DATA:
        return check_variable(v, inst, word, SPV_STORAGE_CLASS_CALLABLE_DATA_KHR,
                              SPV_STORAGE_CLASS_INCOMING_CALLABLE_DATA_KHR);
    case HIT_ATTRIBUTES_NV:
        return check_variable(v, inst, word, SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_NV,
                              SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_NV);
    default:
        return check_variable(v, inst, word, SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_EXT,
                              SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_EXT);
    }
}

bool sw_check_pattern(sw_validator *v, val_inst *inst, uint32_t word, val_pattern pattern, const char *rule)
{
    if (pattern == ANY || word >= inst->count)
        return true;
    if (pattern >= FIRST_ROLE)
        return check_role(v, inst, word, pattern);
    val_type *type = sw_type_in(v, inst, word);
    val_type *model =
        pattern & LIKENESS_GROUP ? sw_type_in(v, inst, pattern & AS_PREVIOUS ? word - 1 : RESULT) : type;
    if (!sw_type_fits(type, pattern) || !is_alike(v, type, model, pattern))
        return refuse_pattern(v, inst, word, pattern, rule);
    return REQUIRE(v, inst, !(pattern & CONSTANT) || is_constant(v, inst->words[word]), rule,
                   "%s must be a constant", sw_show_operand(v, inst, word));
}

/* Does whatever type fits the result's pattern fit this one too, in an operand that has the result's type? */
static bool follows_from(val_pattern result, val_pattern pattern)
{
    val_pattern rest = pattern & ~(val_pattern)LIKENESS_GROUP;
    return pattern < AS_PREVIOUS && (!rest || rest == result);
}

bool sw_check_signature(sw_validator *v, val_inst *inst, const val_pattern *patterns, size_t count)
{
    uint32_t word = 1;
    val_pattern result = patterns[0];
    if (inst->type) {
        if (!MATCH(RESULT, result))
            return false;
        patterns++;
        count--;
        word = is_extended(inst) ? EXTENDED_OPERANDS : 3;
    }
    for (uint32_t i = 0; i < count && word + i < inst->count; i++) {
        bool is_plain =
            inst->type && def_at(v, inst, word + i)->type == inst->type && follows_from(result, patterns[i]);
        if (!is_plain && !MATCH(word + i, patterns[i]))
            return false;
    }
    return true;
}
