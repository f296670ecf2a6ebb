/* glsl_trigonometry.c - inverse and hyperbolic functions, in f32 and without branches.
 *
 * Vulkan allows the inverse ones 4096 ulp, and the hyperbolic ones the error of their textbook formulas. */
#include "front/builtins/glsl.h"

#define LOG2_OF_E 1.44269504088896340736

/* a + a^3 * P(a^2). Both P are minimax fits of the relative error, which is at most 5.1e-6. */
static const double arc_tangent_to_one[] = {-0.333089, 0.196183087, -0.122514991, 0.0587702289,
                                            -0.0139550903};
static const double arc_sine_to_a_half[] = {0.166801259, 0.0718997969, 0.0641073089};

static sw_value odd_series(sw_builder *builder, sw_value a, sw_value square, const double *terms,
                           size_t count)
{
    sw_value sum = number_like(builder, a, terms[--count]);
    while (count > 0)
        sum = fused(builder, sum, square, number_like(builder, a, terms[--count]));
    return fused(builder, times(builder, a, square), sum, a);
}

static sw_value affine(sw_builder *builder, sw_value a, double factor, double addend)
{
    sw_value slope = number_like(builder, a, factor);
    return fused(builder, a, slope, number_like(builder, a, addend));
}

static sw_value reflected_if(sw_builder *builder, sw_value condition, double sum, sw_value angle)
{
    return sw_select(builder, condition, minus(builder, number_like(builder, angle, sum), angle), angle);
}

/* Of a slope from 0 to 1, or if it is steep, of the slope's reciprocal. */
static sw_value angle_of(sw_builder *builder, sw_value slope, sw_value is_steep)
{
    sw_value angle = odd_series(builder, slope, times(builder, slope, slope), arc_tangent_to_one,
                                SW_COUNT_OF(arc_tangent_to_one));
    return reflected_if(builder, is_steep, PI / 2, angle);
}

static sw_value arc_tangent(sw_builder *builder, sw_value a)
{
    sw_value size = magnitude(builder, a), is_steep = compared_to(builder, size, SW_GREATER, 1);
    sw_value slope = sw_binary(builder, SW_OP_FMIN, size, sw_unary(builder, SW_OP_NATIVE_RECIPROCAL, size));
    return with_sign_of(builder, angle_of(builder, slope, is_steep), a);
}

static sw_value arc_tangent_of_pair(sw_builder *builder, sw_value y, sw_value x)
{
    sw_value rise = magnitude(builder, y), run = magnitude(builder, x);
    sw_value smaller = sw_binary(builder, SW_OP_FMIN, rise, run),
             larger = sw_binary(builder, SW_OP_FMAX, rise, run);
    uint16_t permissions = builder->permissions;
    builder->permissions = SW_MAY_ROUND_LOOSELY; /* a bare reciprocal would lose the largest numbers */
    sw_value slope = sw_binary(builder, SW_OP_FDIV, smaller, larger);
    slope =
        sw_binary(builder, SW_OP_FMIN, slope, number_like(builder, x, 1)); /* for two infinities or zeros */
    builder->permissions = permissions;
    sw_value angle = angle_of(builder, slope, compared(builder, rise, SW_GREATER, run));
    return with_sign_of(builder, reflected_if(builder, compared_to(builder, x, SW_LESS, 0), PI, angle), y);
}

/* Above a half, acos(a) = 2 asin(sqrt((1 - a) / 2)). */
static sw_value arc_sine(sw_builder *builder, sw_value a, bool is_cosine)
{
    sw_value size = magnitude(builder, a), is_small = compared_to(builder, size, SW_LESS, 0.5);
    sw_value rest = affine(builder, size, -0.5, 0.5);
    sw_value sine = sw_select(builder, is_small, a, sw_unary(builder, SW_OP_NATIVE_SQRT, rest));
    sw_value square = sw_select(builder, is_small, times(builder, a, a), rest);
    sw_value angle = odd_series(builder, sine, square, arc_sine_to_a_half, SW_COUNT_OF(arc_sine_to_a_half));
    if (!is_cosine)
        return with_sign_of(builder, sw_select(builder, is_small, angle, affine(builder, angle, -2, PI / 2)),
                            a);
    sw_value twice = plus(builder, angle, angle);
    sw_value steep = reflected_if(builder, compared_to(builder, a, SW_LESS, 0), PI, twice);
    return sw_select(builder, is_small, minus(builder, number_like(builder, a, PI / 2), angle), steep);
}

/* Halving in the exponent keeps the last finite results. */
static sw_value half_exponential(sw_builder *builder, sw_value a, double sign)
{
    return sw_unary(builder, SW_OP_NATIVE_EXP2, affine(builder, a, sign * LOG2_OF_E, -1));
}

/* 1 - 2 / (e^2a + 1), which goes to 1 where the exponential overflows. */
static sw_value hyperbolic_tangent(sw_builder *builder, sw_value a)
{
    sw_value power = sw_unary(builder, SW_OP_NATIVE_EXP2, scaled(builder, a, 2 * LOG2_OF_E));
    sw_value sum = plus(builder, power, number_like(builder, a, 1));
    return affine(builder, sw_unary(builder, SW_OP_NATIVE_RECIPROCAL, sum), -2, 1);
}

static sw_value logarithm(sw_builder *builder, sw_value a, double factor)
{
    return scaled(builder, sw_unary(builder, SW_OP_NATIVE_LOG2, a), factor / LOG2_OF_E);
}

/* log(a + sqrt(a^2 + addend)) */
static sw_value area(sw_builder *builder, sw_value a, double addend)
{
    sw_value root =
        sw_unary(builder, SW_OP_NATIVE_SQRT, fused(builder, a, a, number_like(builder, a, addend)));
    return logarithm(builder, plus(builder, a, root), 1);
}

static sw_value area_tangent(sw_builder *builder, sw_value a)
{
    sw_value one = number_like(builder, a, 1);
    sw_value inverse = sw_unary(builder, SW_OP_NATIVE_RECIPROCAL, minus(builder, one, a));
    return logarithm(builder, times(builder, plus(builder, one, a), inverse), 0.5);
}

static sw_value in_f32(sw_builder *builder, uint32_t number, sw_value a, sw_value b)
{
    switch (number) {
    case GLSL(TAN): return sw_native_tangent(builder, a);
    case GLSL(ASIN): return arc_sine(builder, a, false);
    case GLSL(ACOS): return arc_sine(builder, a, true);
    case GLSL(ATAN): return arc_tangent(builder, a);
    case GLSL(ATAN2): return arc_tangent_of_pair(builder, a, b);
    case GLSL(TANH): return hyperbolic_tangent(builder, a);
    case GLSL(ASINH): return with_sign_of(builder, area(builder, magnitude(builder, a), 1), a);
    case GLSL(ACOSH): return area(builder, a, -1);
    case GLSL(ATANH): return area_tangent(builder, a);
    default: {
        sw_value rising = half_exponential(builder, a, 1), falling = half_exponential(builder, a, -1);
        return sw_binary(builder, number == GLSL(SINH) ? SW_OP_FSUB : SW_OP_FADD, rising, falling);
    }
    }
}

sw_value sw_glsl_trigonometry(sw_builder *builder, uint32_t number, sw_value a, sw_value b)
{
    sw_value wide = at_least_f32(builder, a);
    sw_value result = in_f32(builder, number, wide, b ? at_least_f32(builder, b) : 0);
    return to_float(builder, type_of(builder, a), result);
}
