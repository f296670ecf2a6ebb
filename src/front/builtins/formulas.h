/* formulas.h - short names to write formulas with, and the formulas that GLSL and OpenCL C have in common. */
#ifndef SW_FRONT_BUILTINS_FORMULAS_H
#define SW_FRONT_BUILTINS_FORMULAS_H

#include "front/builtins/builtins.h"

#define PI 3.14159265358979323846

static inline sw_type type_of(const sw_builder *builder, sw_value a)
{
    return sw_type_of(builder->function, a);
}

static inline unsigned bits_of(const sw_builder *builder, sw_value a)
{
    return sw_type_bits(type_of(builder, a));
}

/* A scalar is the same in every lane. */
static inline sw_value part_of(sw_builtin_operand operand, uint32_t lane)
{
    return operand.parts[operand.count == 1 ? 0 : lane];
}

/* Constants of the type that `like` has. */
static inline sw_value bits_like(sw_builder *builder, sw_value like, uint64_t bits)
{
    return sw_constant(builder->function, type_of(builder, like), bits);
}

static inline sw_value number_like(sw_builder *builder, sw_value like, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits_like(builder, like, sw_float_convert(bits_of(builder, like), 64, bits, SW_ROUND_TO_EVEN));
}

static inline sw_value to_bits(sw_builder *builder, sw_value a)
{
    return sw_convert(builder, SW_OP_BITCAST, sw_integer_type(bits_of(builder, a)), a);
}

static inline sw_value to_float(sw_builder *builder, sw_type type, sw_value a)
{
    return sw_convert(builder, SW_OP_FCONVERT, type, a);
}

static inline sw_value at_least_f32(sw_builder *builder, sw_value a)
{
    return type_of(builder, a) == SW_TYPE_F16 ? to_float(builder, SW_TYPE_F32, a) : a;
}

static inline sw_value plus(sw_builder *builder, sw_value a, sw_value b)
{
    return sw_binary(builder, SW_OP_FADD, a, b);
}

static inline sw_value minus(sw_builder *builder, sw_value a, sw_value b)
{
    return sw_binary(builder, SW_OP_FSUB, a, b);
}

static inline sw_value times(sw_builder *builder, sw_value a, sw_value b)
{
    return sw_binary(builder, SW_OP_FMUL, a, b);
}

static inline sw_value scaled(sw_builder *builder, sw_value a, double factor)
{
    return times(builder, a, number_like(builder, a, factor));
}

static inline sw_value fused(sw_builder *builder, sw_value a, sw_value b, sw_value addend)
{
    return sw_ternary(builder, SW_OP_FMA, a, b, addend);
}

static inline sw_value negated(sw_builder *builder, sw_value a)
{
    return sw_unary(builder, SW_OP_FNEG, a);
}

static inline sw_value magnitude(sw_builder *builder, sw_value a)
{
    return sw_unary(builder, SW_OP_FABS, a);
}

static inline sw_value with_sign_of(sw_builder *builder, sw_value size, sw_value sign)
{
    return sw_binary(builder, SW_OP_FCOPYSIGN, size, sign);
}

static inline sw_value compared(sw_builder *builder, sw_value a, unsigned relation, sw_value b)
{
    return sw_compare(builder, SW_OP_FCOMPARE, relation, a, b);
}

static inline sw_value compared_to(sw_builder *builder, sw_value a, unsigned relation, double number)
{
    return compared(builder, a, relation, number_like(builder, a, number));
}

static inline sw_value is_infinite(sw_builder *builder, sw_value a)
{
    return sw_binary_with(builder, SW_OP_FCLASS, a, SW_CLASS_NEGATIVE_INFINITY | SW_CLASS_POSITIVE_INFINITY);
}

static inline sw_value is_nan(sw_builder *builder, sw_value a)
{
    return compared(builder, a, SW_UNORDERED, a);
}

static inline sw_value is_negative(sw_builder *builder, sw_value integer)
{
    return sw_compare_with(builder, SW_OP_SCOMPARE, SW_LESS, integer, 0);
}

/* formulas.c */

/* An operation with more permissions than the builder's own. `b` is 0 for a unary one. */
sw_value sw_permitted(sw_builder *builder, uint16_t permissions, sw_op op, sw_value a, sw_value b);

/* `minimum` is fmin, smin or umin. */
sw_value sw_clamp(sw_builder *builder, sw_op minimum, sw_value a, sw_value low, sw_value high);
sw_value sw_float_sign(sw_builder *builder, sw_value a); /* a zero for a NaN */
sw_value sw_unit_step(sw_builder *builder, sw_value edge, sw_value a);
sw_value sw_smooth_step(sw_builder *builder, sw_value start, sw_value end, sw_value a);
sw_value sw_inverse_root(sw_builder *builder, sw_value a);                    /* within 2 ulp */
sw_value sw_fraction_beside(sw_builder *builder, sw_value a, sw_value whole); /* C's modf, given trunc(a) */

/* Those of the special function unit, but in radians. `op` is native_sin or native_cos. */
sw_value sw_native_sine(sw_builder *builder, sw_op op, sw_value a);
sw_value sw_native_tangent(sw_builder *builder, sw_value a);

sw_value sw_dot_product(sw_builder *builder, sw_builtin_operand a, sw_builtin_operand b);
sw_value sw_plain_length(sw_builder *builder, sw_builtin_operand a); /* the squares may overflow or vanish */
sw_builtin_operand sw_difference(sw_builder *builder, sw_builtin_operand a, sw_builtin_operand b,
                                 sw_value *parts);
void sw_cross_product(sw_builder *builder, sw_builtin_operand a, sw_builtin_operand b, sw_value *results);

#endif
