/* glsl_vectors.c - geometry, matrices and packing. */
#include "front/builtins/glsl.h"

typedef struct matrix {
    const sw_value *parts;
    uint32_t size;
} matrix;

/* How many members of the set lie below `index`. */
static unsigned rank_in(unsigned set, unsigned index)
{
    return sw_bit_count(set & sw_low_mask(index));
}

/* The determinant of those rows and columns, by Laplace. A column that has lost its partner (0 with 1, 2 with
 * 3) goes first, so that all of an inverse's cofactors share twelve 2 by 2 minors. At most four calls deep.
 */
static sw_value minor_of(sw_builder *builder, matrix of, unsigned rows, unsigned columns)
{
    unsigned lonely = columns & ~((columns & 5) << 1 | (columns & 10) >> 1);
    unsigned column = sw_trailing_zeros(lonely ? lonely : columns), other_columns = columns & ~(1U << column);
    sw_value sum = 0;
    for (unsigned row = 0; row < of.size; row++) {
        if (!(rows >> row & 1))
            continue;
        sw_value term = of.parts[column * of.size + row];
        if ((rank_in(rows, row) + rank_in(columns, column)) % 2)
            term = negated(builder, term);
        if (other_columns)
            term = times(builder, term, minor_of(builder, of, rows & ~(1U << row), other_columns));
        sum = sum ? plus(builder, term, sum) : term;
    }
    return sum;
}

/* Cofactors cancel, so f16 is computed in f32 and rounded once. */
static matrix matrix_of(sw_builder *builder, sw_builtin_operand operand, sw_value *parts)
{
    for (uint32_t i = 0; i < operand.count; i++)
        parts[i] = at_least_f32(builder, operand.parts[i]);
    return (matrix){parts, operand.count == 4 ? 2 : operand.count == 9 ? 3 : 4};
}

static sw_value determinant(sw_builder *builder, matrix of)
{
    return minor_of(builder, of, (unsigned)sw_low_mask(of.size), (unsigned)sw_low_mask(of.size));
}

static void invert(sw_builtin_call *call, matrix of)
{
    sw_builder *builder = call->builder;
    unsigned all = (unsigned)sw_low_mask(of.size);
    sw_value one = number_like(builder, of.parts[0], 1);
    sw_value factor = sw_permitted(builder, SW_MAY_APPROXIMATE, SW_OP_FDIV, one, determinant(builder, of));
    for (unsigned i = 0; i < of.size * of.size; i++) {
        unsigned row = i / of.size, column = i % of.size; /* transposed */
        sw_value minor = minor_of(builder, of, all & ~(1U << row), all & ~(1U << column));
        minor = times(builder, minor, (row + column) % 2 ? negated(builder, factor) : factor);
        call->results[i] = to_float(builder, call->type, minor);
    }
}

static void normalise(sw_builder *builder, sw_builtin_operand a, sw_value *results)
{
    if (a.count == 1) {
        results[0] = sw_float_sign(builder, a.parts[0]);
        return;
    }
    sw_value factor = sw_inverse_root(builder, sw_dot_product(builder, a, a));
    for (uint32_t i = 0; i < a.count; i++)
        results[i] = times(builder, a.parts[i], factor);
}

static void face_forward(sw_builder *builder, const sw_builtin_operand *args, sw_value *results)
{
    sw_value faces = compared_to(builder, sw_dot_product(builder, args[2], args[1]), SW_LESS, 0);
    for (uint32_t i = 0; i < args[0].count; i++)
        results[i] = sw_select(builder, faces, args[0].parts[i], negated(builder, args[0].parts[i]));
}

static void reflect(sw_builder *builder, sw_builtin_operand ray, sw_builtin_operand normal, sw_value *results)
{
    sw_value factor = scaled(builder, sw_dot_product(builder, normal, ray), 2);
    for (uint32_t i = 0; i < ray.count; i++)
        results[i] = minus(builder, ray.parts[i], times(builder, factor, normal.parts[i]));
}

static void refract(sw_builder *builder, sw_builtin_operand ray, sw_builtin_operand normal, sw_value ratio,
                    sw_value *results)
{
    sw_value cosine = sw_dot_product(builder, normal, ray), one = number_like(builder, cosine, 1);
    ratio = to_float(builder, type_of(builder, cosine), ratio);
    sw_value sine_squared = minus(builder, one, times(builder, cosine, cosine));
    sw_value k = minus(builder, one, times(builder, times(builder, ratio, ratio), sine_squared));
    sw_value is_reflected = compared_to(builder, k, SW_LESS, 0), zero = bits_like(builder, k, 0);
    sw_value root = sw_permitted(builder, SW_MAY_ROUND_LOOSELY, SW_OP_FSQRT, k, 0);
    sw_value factor = plus(builder, times(builder, ratio, cosine), root);
    for (uint32_t i = 0; i < ray.count; i++) {
        sw_value along = times(builder, ratio, ray.parts[i]);
        sw_value bent = minus(builder, along, times(builder, factor, normal.parts[i]));
        results[i] = sw_select(builder, is_reflected, zero, bent);
    }
}

typedef enum field_kind { FIELD_UNSIGNED, FIELD_SIGNED, FIELD_HALF } field_kind;

static sw_value to_field(sw_builder *builder, field_kind kind, unsigned bits, sw_value a)
{
    if (kind == FIELD_HALF)
        return sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32,
                          to_bits(builder, to_float(builder, SW_TYPE_F16, a)));
    bool is_signed = kind == FIELD_SIGNED;
    sw_value lowest = number_like(builder, a, is_signed ? -1 : 0);
    a = sw_clamp(builder, SW_OP_FMIN, a, lowest, number_like(builder, a, 1));
    a = sw_unary(builder, SW_OP_FROUND_EVEN, scaled(builder, a, (double)sw_low_mask(bits - is_signed)));
    a = sw_convert(builder, SW_OP_FLOAT_TO_SIGNED, SW_TYPE_I32, a);
    return is_signed ? sw_binary_with(builder, SW_OP_AND, a, sw_low_mask(bits)) : a;
}

static void pack(sw_builtin_call *call, field_kind kind)
{
    sw_builder *builder = call->builder;
    sw_builtin_operand a = call->operands[0];
    unsigned bits = 32 / a.count;
    sw_value word = to_field(builder, kind, bits, a.parts[0]);
    for (unsigned i = 1, shift = bits; i < a.count; i++, shift += bits) {
        sw_value field = sw_binary_with(builder, SW_OP_SHL, to_field(builder, kind, bits, a.parts[i]), shift);
        word = sw_binary(builder, SW_OP_OR, word, field);
    }
    call->results[0] = word;
}

/* The largest field times its rounded reciprocal is exactly 1, at all four sizes. */
static sw_value from_field(sw_builder *builder, field_kind kind, sw_value field)
{
    if (kind == FIELD_HALF)
        return to_float(builder, SW_TYPE_F32, sw_convert(builder, SW_OP_BITCAST, SW_TYPE_F16, field));
    bool is_signed = kind == FIELD_SIGNED;
    sw_value a =
        sw_convert(builder, is_signed ? SW_OP_SIGNED_TO_FLOAT : SW_OP_UNSIGNED_TO_FLOAT, SW_TYPE_F32, field);
    a = scaled(builder, a, 1 / (double)sw_low_mask(bits_of(builder, field) - is_signed));
    return is_signed ? sw_binary(builder, SW_OP_FMAX, a, number_like(builder, a, -1)) : a;
}

static void unpack(sw_builtin_call *call, field_kind kind)
{
    sw_builder *builder = call->builder;
    unsigned bits = 32 / call->count;
    for (unsigned i = 0, shift = 0; i < call->count; i++, shift += bits) {
        sw_value field = sw_binary_with(builder, SW_OP_LSHR, call->operands[0].parts[0], shift);
        call->results[i] =
            from_field(builder, kind, sw_convert(builder, SW_OP_TRUNCATE, sw_integer_type(bits), field));
    }
}

bool sw_glsl_on_whole_vectors(sw_builtin_call *call)
{
    sw_builder *builder = call->builder;
    const sw_builtin_operand *args = call->operands;
    sw_value *results = call->results, spare[SW_MOST_BUILTIN_PARTS];
    switch (call->number) {
    case GLSL(DETERMINANT):
        results[0] = to_float(builder, call->type, determinant(builder, matrix_of(builder, args[0], spare)));
        break;
    case GLSL(MATRIX_INVERSE): invert(call, matrix_of(builder, args[0], spare)); break;
    case GLSL(LENGTH): results[0] = sw_plain_length(builder, args[0]); break;
    case GLSL(DISTANCE):
        results[0] = sw_plain_length(builder, sw_difference(builder, args[0], args[1], spare));
        break;
    case GLSL(CROSS): sw_cross_product(builder, args[0], args[1], results); break;
    case GLSL(NORMALIZE): normalise(builder, args[0], results); break;
    case GLSL(FACE_FORWARD): face_forward(builder, args, results); break;
    case GLSL(REFLECT): reflect(builder, args[0], args[1], results); break;
    case GLSL(REFRACT): refract(builder, args[0], args[1], args[2].parts[0], results); break;
    case GLSL(PACK_SNORM4X8):
    case GLSL(PACK_SNORM2X16): pack(call, FIELD_SIGNED); break;
    case GLSL(PACK_UNORM4X8):
    case GLSL(PACK_UNORM2X16): pack(call, FIELD_UNSIGNED); break;
    case GLSL(PACK_HALF2X16): pack(call, FIELD_HALF); break;
    case GLSL(UNPACK_SNORM4X8):
    case GLSL(UNPACK_SNORM2X16): unpack(call, FIELD_SIGNED); break;
    case GLSL(UNPACK_UNORM4X8):
    case GLSL(UNPACK_UNORM2X16): unpack(call, FIELD_UNSIGNED); break;
    case GLSL(UNPACK_HALF2X16): unpack(call, FIELD_HALF); break;
    case GLSL(PACK_DOUBLE2X32):
        results[0] = sw_convert(builder, SW_OP_BITCAST, SW_TYPE_F64,
                                sw_binary(builder, SW_OP_JOIN, args[0].parts[0], args[0].parts[1]));
        break;
    case GLSL(UNPACK_DOUBLE2X32): {
        sw_value bits = to_bits(builder, args[0].parts[0]);
        results[0] = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, bits);
        results[1] = sw_unary(builder, SW_OP_HIGH_HALF, bits);
        break;
    }
    default: return false;
    }
    return true;
}
