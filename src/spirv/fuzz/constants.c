/* constants.c - transformations that hide constants. generate.c chains the two. */
#include "spirv/fuzz/fuzzer.h"

/* Each row has equality, then less, then less or equal, each followed by its opposite. */
enum { AS_UNSIGNED, AS_SIGNED, AS_FLOAT, READING_COUNT, RELATION_COUNT = 6 };
static const uint16_t relations[READING_COUNT][RELATION_COUNT] = {
    {SPV_OP_I_EQUAL, SPV_OP_I_NOT_EQUAL, SPV_OP_U_LESS_THAN, SPV_OP_U_GREATER_THAN_EQUAL,
     SPV_OP_U_LESS_THAN_EQUAL, SPV_OP_U_GREATER_THAN},
    {SPV_OP_I_EQUAL, SPV_OP_I_NOT_EQUAL, SPV_OP_S_LESS_THAN, SPV_OP_S_GREATER_THAN_EQUAL,
     SPV_OP_S_LESS_THAN_EQUAL, SPV_OP_S_GREATER_THAN},
    {SPV_OP_F_ORD_EQUAL, SPV_OP_F_UNORD_NOT_EQUAL, SPV_OP_F_ORD_LESS_THAN, SPV_OP_F_ORD_GREATER_THAN_EQUAL,
     SPV_OP_F_UNORD_LESS_THAN_EQUAL, SPV_OP_F_ORD_GREATER_THAN}};

static int64_t rank(uint32_t reading, uint32_t bits)
{
    int64_t magnitude = bits & INT32_MAX;
    return reading == AS_UNSIGNED ? bits
           : reading == AS_SIGNED ? sw_sign_extend(bits, 32)
           : bits >> 31           ? -magnitude
                                  : magnitude;
}

/* A device may flush a subnormal number, and assume that there are no infinities and NaNs. */
static bool is_ordinary(uint32_t reading, uint32_t bits)
{
    uint32_t exponent = bits >> 23 & 0xff;
    return reading != AS_FLOAT || bits << 1 == 0 || (exponent != 0 && exponent != 0xff);
}

static bool compares_rightly(sw_fuzzer *f, const sw_change *change)
{
    uint32_t opcode = def_of(f, change->id)->opcode, reading = change->values[0],
             relation = change->values[1];
    int64_t left = rank(reading, change->values[2]), right = rank(reading, change->values[3]);
    bool outcomes[] = {left == right, left < right, left <= right},
         outcome = outcomes[relation / 2] != relation % 2;
    return opcode == (outcome ? SPV_OP_CONSTANT_TRUE : SPV_OP_CONSTANT_FALSE) &&
           is_ordinary(reading, change->values[2]) && is_ordinary(reading, change->values[3]);
}

static void replace_with_comparison(sw_fuzzer *f, const sw_change *change)
{
    uint32_t reading = change->values[0];
    uint32_t type = reading == AS_FLOAT
                        ? sw_edit_float_type(f->editor, 32)
                        : sw_edit_int_type(f->editor, 32, reading == AS_SIGNED && f->is_shader);
    uint32_t left = sw_edit_scalar(f->editor, type, change->values[2]),
             right = sw_edit_scalar(f->editor, type, change->values[3]);
    change->at->words[change->word] =
        sw_fuzz_emit(f, relations[reading][change->values[1]], change->type, SW_OPERANDS(left, right));
}

/* Literals that uniforms hold can be hidden in their turn. */
static void choose_comparison(sw_fuzzer *f, sw_change *change)
{
    const sw_uniforms *uniforms = f->facts.uniforms;
    for (size_t i = 2; i < 4 && uniforms->known.count; i++) {
        const sw_known_uniform *uniform = &uniforms->known.items[sw_draw(f, uniforms->known.count)];
        const sw_edit_inst *type = def_of(f, uniform->type);
        change->values[0] = type->opcode == SPV_OP_TYPE_FLOAT ? AS_FLOAT
                            : type->words[3]                  ? AS_SIGNED
                                                              : AS_UNSIGNED;
        change->values[i] = (uint32_t)uniform->bits;
    }
    if (!compares_rightly(f, change))
        change->values[1] ^= 1;
}

/* An integer serves for a constant of either sign, or for a float, through a cast. */
static bool has_value_of(const sw_fuzzer *f, const sw_known_uniform *uniform, const sw_change *change)
{
    uint64_t bits;
    const sw_edit_inst *has = def_of(f, uniform->type), *wanted = def_of(f, change->type);
    return sw_edit_scalar_bits(f->editor, change->id, &bits) && bits == uniform->bits &&
           sw_is_plain_type(f, has->id) &&
           (has == wanted || (has->opcode == SPV_OP_TYPE_INT && has->words[2] == sw_edit_word(wanted, 2)));
}

static const sw_known_uniform *uniform_in(const sw_fuzzer *f, const sw_change *change)
{
    sw_uniform_fact place = {change->values[0], change->values[1], change->list.items,
                             .path_count = change->list.count};
    return sw_find_uniform(f->facts.uniforms, &place);
}

static bool is_known_uniform(sw_fuzzer *f, const sw_change *change)
{
    const sw_known_uniform *uniform = uniform_in(f, change);
    return uniform && has_value_of(f, uniform, change);
}

static void replace_with_uniform(sw_fuzzer *f, const sw_change *change)
{
    const sw_known_uniform *uniform = uniform_in(f, change);
    uint32_t count = change->list.count + 1, *operands = SW_NEW(f->scratch, uint32_t, count);
    operands[0] = uniform->variable;
    for (uint32_t i = 1; i < count; i++)
        operands[i] = sw_edit_uint(f->editor, change->list.items[i - 1]);
    uint32_t pointer = sw_edit_pointer_type(f->editor, SPV_STORAGE_CLASS_UNIFORM, uniform->type);
    uint32_t value = EMIT(f, LOAD, uniform->type,
                          sw_fuzz_emit(f, SPV_OP_ACCESS_CHAIN, pointer, (sw_operands){operands, count}));
    if (uniform->type != change->type)
        value = EMIT(f, BITCAST, change->type, value);
    sw_list_in_interfaces(f, uniform->variable);
    change->at->words[change->word] = value;
    sw_learn_synonym(&f->facts, change->id, value);
}

static void choose_uniform(sw_fuzzer *f, sw_change *change)
{
    uint32_t seen = 0;
    SW_EACH (uniform, &f->facts.uniforms->known) {
        if (has_value_of(f, uniform, change) && sw_draw(f, ++seen) == 0) {
            change->values[0] = uniform->fact.set;
            change->values[1] = uniform->fact.binding;
            change->list = (sw_operands){uniform->fact.path, (uint32_t)uniform->fact.path_count};
        }
    }
}

/* clang-format off */
const sw_fuzz_kind sw_constant_kinds[] = {
    {{"replaceBooleanWithComparison", SW_ON_USE, {"reading", "relation", "left", "right"}, NULL},
     {READING_COUNT, RELATION_COUNT}, 2, compares_rightly, replace_with_comparison, choose_comparison},
    {{"replaceConstantWithUniform", SW_ON_USE, {"descriptorSet", "binding"}, "index"}, {0}, 6,
     is_known_uniform, replace_with_uniform, choose_uniform},
    {.weight = 0}};
/* clang-format on */
