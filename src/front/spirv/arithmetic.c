/* arithmetic.c - the instructions that work component by component. */
#include "base/arithmetic.h"
#include "front/spirv/reader.h"

typedef enum manner {
    ELSEWHERE,
    UNARY,
    BINARY,
    WRAPPING, /* may be decorated with no-wrap promises */
    ROUNDING,
    SHIFT,
    COMPARE,
    CLASSIFY,
    SPECIAL
} manner;

typedef struct row {
    uint8_t manner, op;
    uint16_t detail; /* a relation, or a set of classes */
} row;

enum {
    NANS = SW_CLASS_SIGNALLING_NAN | SW_CLASS_QUIET_NAN,
    INFINITIES = SW_CLASS_NEGATIVE_INFINITY | SW_CLASS_POSITIVE_INFINITY,
    FINITE = (2 * SW_CLASS_POSITIVE_INFINITY - 1) & ~(NANS | INFINITIES),
    NORMAL = SW_CLASS_NEGATIVE_NORMAL | SW_CLASS_POSITIVE_NORMAL
};

/* clang-format off */
#define IS(name, manner, op, detail) [SPV_OP_##name - SPV_OP_S_NEGATE] = {manner, SW_OP_##op, detail}
#define FLOAT_COMPARES(name, relation) \
    IS(F_ORD_##name, COMPARE, FCOMPARE, relation), IS(F_UNORD_##name, COMPARE, FCOMPARE, (relation) | SW_UNORDERED)
#define COMPARES(name, relation) \
    IS(U_##name, COMPARE, UCOMPARE, relation), IS(S_##name, COMPARE, SCOMPARE, relation), FLOAT_COMPARES(name, relation)

static const row rows[] = {
    IS(I_ADD,                  WRAPPING, ADD,         0),
    IS(I_SUB,                  WRAPPING, SUB,         0),
    IS(I_MUL,                  WRAPPING, MUL,         0),
    IS(U_DIV,                  BINARY,   UDIV,        0),
    IS(S_DIV,                  BINARY,   SDIV,        0),
    IS(U_MOD,                  BINARY,   UREM,        0),
    IS(S_REM,                  BINARY,   SREM,        0),
    IS(F_NEGATE,               UNARY,    FNEG,        0),
    IS(F_ADD,                  ROUNDING, FADD,        0),
    IS(F_SUB,                  ROUNDING, FSUB,        0),
    IS(F_MUL,                  ROUNDING, FMUL,        0),
    IS(F_DIV,                  BINARY,   FDIV,        0),
    IS(F_REM,                  BINARY,   FREM,        0),
    IS(SHIFT_LEFT_LOGICAL,     SHIFT,    SHL,         0),
    IS(SHIFT_RIGHT_LOGICAL,    SHIFT,    LSHR,        0),
    IS(SHIFT_RIGHT_ARITHMETIC, SHIFT,    ASHR,        0),
    IS(BITWISE_AND,            BINARY,   AND,         0),
    IS(BITWISE_OR,             BINARY,   OR,          0),
    IS(BITWISE_XOR,            BINARY,   XOR,         0),
    IS(BIT_REVERSE,            UNARY,    BIT_REVERSE, 0),
    IS(LOGICAL_AND,            BINARY,   AND,         0),
    IS(LOGICAL_OR,             BINARY,   OR,          0),
    IS(LOGICAL_NOT_EQUAL,      BINARY,   XOR,         0),
    IS(IS_INF,                 CLASSIFY, FCLASS,      INFINITIES),
    IS(IS_FINITE,              CLASSIFY, FCLASS,      FINITE),
    IS(IS_NORMAL,              CLASSIFY, FCLASS,      NORMAL),
    IS(I_EQUAL,                COMPARE,  UCOMPARE,    SW_EQUAL),
    IS(I_NOT_EQUAL,            COMPARE,  UCOMPARE,    SW_NOT_EQUAL),
    IS(LESS_OR_GREATER,        COMPARE,  FCOMPARE,    SW_NOT_EQUAL),
    IS(ORDERED,                COMPARE,  FCOMPARE,    SW_ORDERED),
    IS(UNORDERED,              COMPARE,  FCOMPARE,    SW_UNORDERED),
    FLOAT_COMPARES(EQUAL,        SW_EQUAL),
    FLOAT_COMPARES(NOT_EQUAL,    SW_NOT_EQUAL),
    COMPARES(LESS_THAN,          SW_LESS),
    COMPARES(LESS_THAN_EQUAL,    SW_LESS_OR_EQUAL),
    COMPARES(GREATER_THAN,       SW_GREATER),
    COMPARES(GREATER_THAN_EQUAL, SW_GREATER_OR_EQUAL),
    IS(S_NEGATE,      SPECIAL, NONE, 0), IS(S_MOD,        SPECIAL, NONE, 0), IS(F_MOD,     SPECIAL, NONE, 0),
    IS(NOT,           SPECIAL, NONE, 0), IS(LOGICAL_NOT,  SPECIAL, NONE, 0), IS(BIT_COUNT, SPECIAL, NONE, 0),
    IS(LOGICAL_EQUAL, SPECIAL, NONE, 0), IS(SIGN_BIT_SET, SPECIAL, NONE, 0), IS(IS_NAN,    SPECIAL, NONE, 0),
};
/* clang-format on */

/* SPIR-V's modulo has the sign of the divisor, and a remainder has that of the dividend. */
static sw_value signed_modulo(sw_builder *builder, sw_value a, sw_value b)
{
    sw_value remainder = sw_binary(builder, SW_OP_SREM, a, b);
    sw_value differ =
        sw_compare_with(builder, SW_OP_SCOMPARE, SW_LESS, sw_binary(builder, SW_OP_XOR, remainder, b), 0);
    sw_value is_off = sw_binary(builder, SW_OP_AND, differ,
                                sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, remainder, 0));
    return sw_select(builder, is_off, sw_binary(builder, SW_OP_ADD, remainder, b), remainder);
}

static sw_value float_modulo(const spv_reader *reader, sw_value a, sw_value b)
{
    sw_builder *builder = reader->builder;
    if (reader->is_shader) {
        sw_value whole = sw_unary(builder, SW_OP_FFLOOR, sw_binary(builder, SW_OP_FDIV, a, b));
        return sw_binary(builder, SW_OP_FSUB, a, sw_binary(builder, SW_OP_FMUL, b, whole));
    }
    sw_value remainder = sw_binary(builder, SW_OP_FREM, a, b);
    sw_value alike = sw_binary(builder, SW_OP_FCOPYSIGN, remainder, b);
    sw_value differs = sw_compare(builder, SW_OP_FCOMPARE, SW_NOT_EQUAL, remainder, alike);
    return sw_select(builder, differs, sw_binary(builder, SW_OP_FADD, remainder, b), alike);
}

static sw_value special(spv_reader *reader, sw_value a, sw_value b)
{
    sw_builder *builder = reader->builder;
    sw_type type = type_of(reader, a);
    switch (reader->inst->opcode) {
    case SPV_OP_S_NEGATE: return sw_binary(builder, SW_OP_SUB, constant(reader, type, 0), a);
    case SPV_OP_S_MOD: return signed_modulo(builder, a, b);
    case SPV_OP_F_MOD: return float_modulo(reader, a, b);
    case SPV_OP_LOGICAL_EQUAL: return sw_not(builder, sw_binary(builder, SW_OP_XOR, a, b));
    case SPV_OP_IS_NAN: return sw_compare(builder, SW_OP_FCOMPARE, SW_UNORDERED, a, a);
    case SPV_OP_BIT_COUNT:
        return sw_resize(builder, SW_OP_ZERO_EXTEND, result_form(reader)->part,
                         sw_unary(builder, SW_OP_BIT_COUNT, a));
    case SPV_OP_SIGN_BIT_SET:
        return sw_compare_with(builder, SW_OP_SCOMPARE, SW_LESS,
                               sw_convert(builder, SW_OP_BITCAST, sw_integer_type(sw_type_bits(type)), a), 0);
    default: return sw_not(builder, a);
    }
}

static uint16_t promises(const spv_reader *reader)
{
    return (decoration_of(reader, reader->inst->id, SPV_DECORATION_NO_SIGNED_WRAP) ? SW_NO_SIGNED_WRAP : 0) |
           (decoration_of(reader, reader->inst->id, SPV_DECORATION_NO_UNSIGNED_WRAP) ? SW_NO_UNSIGNED_WRAP
                                                                                     : 0);
}

static sw_value apply(spv_reader *reader, row how, sw_value a, sw_value b)
{
    sw_builder *builder = reader->builder;
    switch (how.manner) {
    case UNARY: return sw_unary(builder, how.op, a);
    case BINARY: return sw_binary(builder, how.op, a, b);
    case WRAPPING: return promised(reader, how.op, a, b, promises(reader));
    case SHIFT: return promised(reader, how.op, a, as_word(reader, b), promises(reader));
    case ROUNDING: return sw_spv_float_operation(reader, how.op, a, b);
    case COMPARE: return sw_compare(builder, how.op, how.detail, a, b);
    case CLASSIFY: return sw_binary_with(builder, how.op, a, how.detail);
    default: return special(reader, a, b);
    }
}

static void read_by_row(spv_reader *reader, row how)
{
    uint32_t count = result_form(reader)->part_count;
    const sw_value *a = sw_spv_parts(reader, 3, count),
                   *b = reader->inst->count > 4 ? sw_spv_parts(reader, 4, count) : a;
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < count; i++)
        result[i] = apply(reader, how, a[i], b[i]);
    if (how.op == SW_OP_FNEG)
        sw_spv_flush_result(reader);
}

static sw_value overflow_of(spv_reader *reader, sw_value a, sw_value b, sw_value low)
{
    sw_builder *builder = reader->builder;
    switch (reader->inst->opcode) {
    case SPV_OP_U_MUL_EXTENDED: return sw_binary(builder, SW_OP_UMUL_HIGH, a, b);
    case SPV_OP_S_MUL_EXTENDED: return sw_binary(builder, SW_OP_SMUL_HIGH, a, b);
    default: break;
    }
    sw_value carry =
        sw_compare(builder, SW_OP_UCOMPARE, SW_LESS, reader->inst->opcode == SPV_OP_I_ADD_CARRY ? low : a, b);
    return sw_convert(builder, SW_OP_ZERO_EXTEND, type_of(reader, a), carry);
}

static void read_with_overflow(spv_reader *reader, sw_op op)
{
    uint32_t count = result_form(reader)->part_count / 2;
    const sw_value *a = sw_spv_parts(reader, 3, count), *b = sw_spv_parts(reader, 4, count);
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < count; i++) {
        result[i] = sw_binary(reader->builder, op, a[i], b[i]);
        result[count + i] = overflow_of(reader, a[i], b[i], result[i]);
    }
}

/* The field may be as wide as the type, or empty, and a shift can do only one of those. */
static void read_bit_field(spv_reader *reader)
{
    sw_builder *builder = reader->builder;
    const spv_form *form = result_form(reader);
    uint32_t opcode = reader->inst->opcode, last = reader->inst->count - 1U;
    sw_value offset = as_word(reader, scalar_at(reader, last - 1)),
             length = as_word(reader, scalar_at(reader, last));
    sw_value spare =
        sw_binary(builder, SW_OP_SUB, constant(reader, SW_TYPE_I32, sw_type_bits(form->part)), length);
    sw_value is_empty = sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, length, 0),
             zero = constant(reader, form->part, 0);
    sw_value mask =
        sw_select(builder, is_empty, zero, sw_binary(builder, SW_OP_LSHR, sw_not(builder, zero), spare));
    const sw_value *base = sw_spv_parts(reader, 3, form->part_count);
    const sw_value *inserted =
        opcode == SPV_OP_BIT_FIELD_INSERT ? sw_spv_parts(reader, 4, form->part_count) : NULL;
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < form->part_count; i++) {
        if (inserted) {
            sw_value place = sw_binary(builder, SW_OP_SHL, mask, offset);
            sw_value field =
                sw_binary(builder, SW_OP_AND, sw_binary(builder, SW_OP_SHL, inserted[i], offset), place);
            result[i] = sw_binary(builder, SW_OP_OR, field,
                                  sw_binary(builder, SW_OP_AND, base[i], sw_not(builder, place)));
        } else if (opcode == SPV_OP_BIT_FIELD_U_EXTRACT) {
            result[i] = sw_binary(builder, SW_OP_AND, sw_binary(builder, SW_OP_LSHR, base[i], offset), mask);
        } else {
            sw_value raised =
                sw_binary(builder, SW_OP_SHL, base[i], sw_binary(builder, SW_OP_SUB, spare, offset));
            result[i] = sw_select(builder, is_empty, zero, sw_binary(builder, SW_OP_ASHR, raised, spare));
        }
    }
}

static void read_fused_multiply_add(spv_reader *reader)
{
    uint32_t count = result_form(reader)->part_count;
    if (sw_spv_rounds_to_zero(reader, result_form(reader)->part))
        sw_spv_refuse(reader, "OpFmaKHR with RoundingModeRTZ is not supported");
    const sw_value *a = sw_spv_parts(reader, 3, count), *b = sw_spv_parts(reader, 4, count),
                   *c = sw_spv_parts(reader, 5, count);
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < count; i++)
        result[i] = sw_ternary(reader->builder, SW_OP_FMA, a[i], b[i], c[i]);
}

static void read_any_or_all(spv_reader *reader, sw_op op)
{
    const spv_value *vector = value_at(reader, 3);
    sw_value total = vector->parts[0];
    for (uint32_t i = 1; i < vector->form->part_count; i++)
        total = sw_binary(reader->builder, op, total, vector->parts[i]);
    *sw_spv_new_result(reader) = total;
}

bool sw_spv_read_arithmetic(spv_reader *reader)
{
    uint32_t index = (uint32_t)reader->inst->opcode - SPV_OP_S_NEGATE;
    if (index < SW_COUNT_OF(rows) && rows[index].manner != ELSEWHERE) {
        read_by_row(reader, rows[index]);
        return true;
    }
    switch (reader->inst->opcode) {
    case SPV_OP_I_ADD_CARRY: read_with_overflow(reader, SW_OP_ADD); return true;
    case SPV_OP_I_SUB_BORROW: read_with_overflow(reader, SW_OP_SUB); return true;
    case SPV_OP_U_MUL_EXTENDED:
    case SPV_OP_S_MUL_EXTENDED: read_with_overflow(reader, SW_OP_MUL); return true;
    case SPV_OP_BIT_FIELD_INSERT:
    case SPV_OP_BIT_FIELD_S_EXTRACT:
    case SPV_OP_BIT_FIELD_U_EXTRACT: read_bit_field(reader); return true;
    case SPV_OP_FMA_KHR: read_fused_multiply_add(reader); return true;
    case SPV_OP_ANY: read_any_or_all(reader, SW_OP_OR); return true;
    case SPV_OP_ALL: read_any_or_all(reader, SW_OP_AND); return true;
    default: return false;
    }
}
