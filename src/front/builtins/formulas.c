/* formulas.c - what GLSL and OpenCL C define alike. */
#include "front/builtins/formulas.h"

sw_value sw_permitted(sw_builder *builder, uint16_t permissions, sw_op op, sw_value a, sw_value b)
{
    uint16_t own = builder->permissions;
    builder->permissions |= permissions;
    sw_value result = b ? sw_binary(builder, op, a, b) : sw_unary(builder, op, a);
    builder->permissions = own;
    return result;
}

sw_value sw_clamp(sw_builder *builder, sw_op minimum, sw_value a, sw_value low, sw_value high)
{
    sw_op maximum = minimum == SW_OP_FMIN ? SW_OP_FMAX : minimum == SW_OP_SMIN ? SW_OP_SMAX : SW_OP_UMAX;
    return sw_binary(builder, minimum, sw_binary(builder, maximum, a, low), high);
}

static sw_value one_if(sw_builder *builder, sw_value condition, sw_value like)
{
    sw_value one = number_like(builder, like, 1);
    return sw_select(builder, condition, one, bits_like(builder, like, 0));
}

sw_value sw_float_sign(sw_builder *builder, sw_value a)
{
    return with_sign_of(builder, one_if(builder, compared_to(builder, a, SW_NOT_EQUAL, 0), a), a);
}

sw_value sw_unit_step(sw_builder *builder, sw_value edge, sw_value a)
{
    return one_if(builder, compared(builder, a, SW_GREATER_OR_EQUAL | SW_UNORDERED, edge), a);
}

sw_value sw_smooth_step(sw_builder *builder, sw_value start, sw_value end, sw_value a)
{
    sw_value zero = bits_like(builder, a, 0), one = number_like(builder, a, 1);
    sw_value three = number_like(builder, a, 3), way = minus(builder, end, start);
    sw_value t = sw_permitted(builder, SW_MAY_ROUND_LOOSELY, SW_OP_FDIV, minus(builder, a, start), way);
    t = sw_clamp(builder, SW_OP_FMIN, t, zero, one);
    sw_value square = times(builder, t, t);
    return times(builder, square, fused(builder, t, number_like(builder, a, -2), three));
}

sw_value sw_inverse_root(sw_builder *builder, sw_value a)
{
    sw_type type = type_of(builder, a);
    sw_value one = number_like(builder, a, 1);
    if (type == SW_TYPE_F64)
        return sw_binary(builder, SW_OP_FDIV, one, sw_unary(builder, SW_OP_FSQRT, a));
    if (type == SW_TYPE_F16 || builder->function->flushes_f32_denormals)
        return sw_unary(builder, SW_OP_NATIVE_RSQRT, a);
    sw_value is_small = compared_to(builder, a, SW_LESS, 0x1p-126);
    sw_value factor = sw_select(builder, is_small, number_like(builder, a, 0x1p12), one);
    sw_value raised = times(builder, times(builder, a, factor), factor);
    return times(builder, sw_unary(builder, SW_OP_NATIVE_RSQRT, raised), factor);
}

sw_value sw_fraction_beside(sw_builder *builder, sw_value a, sw_value whole)
{
    sw_value zero = bits_like(builder, a, 0), is_whole = compared(builder, a, SW_EQUAL, whole);
    return with_sign_of(builder, sw_select(builder, is_whole, zero, minus(builder, a, whole)), a);
}

sw_value sw_native_sine(sw_builder *builder, sw_op op, sw_value a)
{
    return sw_unary(builder, op, scaled(builder, a, 0.5 / PI));
}

sw_value sw_native_tangent(sw_builder *builder, sw_value a)
{
    sw_value sine = sw_native_sine(builder, SW_OP_NATIVE_SIN, a);
    sw_value cosine = sw_native_sine(builder, SW_OP_NATIVE_COS, a);
    return times(builder, sine, sw_unary(builder, SW_OP_NATIVE_RECIPROCAL, cosine));
}

sw_value sw_dot_product(sw_builder *builder, sw_builtin_operand a, sw_builtin_operand b)
{
    sw_value sum = times(builder, a.parts[0], b.parts[0]);
    for (uint32_t i = 1; i < a.count; i++)
        sum = plus(builder, times(builder, a.parts[i], b.parts[i]), sum);
    return sum;
}

sw_value sw_plain_length(sw_builder *builder, sw_builtin_operand a)
{
    if (a.count == 1)
        return magnitude(builder, a.parts[0]);
    return sw_permitted(builder, SW_MAY_ROUND_LOOSELY, SW_OP_FSQRT, sw_dot_product(builder, a, a), 0);
}

sw_builtin_operand sw_difference(sw_builder *builder, sw_builtin_operand a, sw_builtin_operand b,
                                 sw_value *parts)
{
    for (uint32_t i = 0; i < a.count; i++)
        parts[i] = minus(builder, a.parts[i], b.parts[i]);
    return (sw_builtin_operand){parts, a.count};
}

void sw_cross_product(sw_builder *builder, sw_builtin_operand a, sw_builtin_operand b, sw_value *results)
{
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t next = (i + 1) % 3, last = (i + 2) % 3;
        sw_value forwards = times(builder, a.parts[next], b.parts[last]);
        results[i] = minus(builder, forwards, times(builder, a.parts[last], b.parts[next]));
    }
    if (a.count == 4)
        results[3] = bits_like(builder, results[0], 0);
}
