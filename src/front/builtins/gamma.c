/* gamma.c - tgamma, from other functions of the library.
 *
 * libclc's own is exp(lgamma(x)), which is off by hundreds of ulp where lgamma is large. */
#include "front/builtins/opencl.h"

enum { STIRLING_FROM = 10 };

/* Two factors, so that a reciprocal can be taken where the product would overflow. */
typedef struct factors {
    sw_value first, second;
} factors;

static sw_value library(sw_builtin_call *call, uint32_t number, sw_value a, sw_value b)
{
    if (number == OPENCL(EXP) && call->type == SW_TYPE_F32)
        return sw_unary(call->builder, SW_OP_FEXP, a);
    return sw_call_library(&(sw_opencl_lane){call, {a, b}, 0}, number);
}

/* Steps down to between 1 and 2, where lgamma is small. Below 1 it gives gamma(y + 1). */
static sw_value by_recurrence(sw_builtin_call *call, sw_value y, sw_value is_below_one)
{
    sw_builder *builder = call->builder;
    sw_value one = number_like(builder, y, 1), product = one;
    y = sw_select(builder, is_below_one, plus(builder, y, one), y);
    for (int i = 2; i < STIRLING_FROM; i++) {
        sw_value goes_on = compared_to(builder, y, SW_GREATER, 2);
        y = sw_select(builder, goes_on, minus(builder, y, one), y);
        product = sw_select(builder, goes_on, times(builder, product, y), product);
    }
    return times(builder, library(call, OPENCL(EXP), library(call, OPENCL(LGAMMA), y, 0), 0), product);
}

static factors by_stirling(sw_builtin_call *call, sw_value y)
{
    /* B(2n) / (2n (2n - 1)), the last first. */
    static const double terms[] = {-3617.0 / 122400, 1.0 / 156,  -691.0 / 360360, 1.0 / 1188,
                                   -1.0 / 1680,      1.0 / 1260, -1.0 / 360,      1.0 / 12};
    const double root_of_two_pi = 2.50662827463100050242;
    sw_builder *builder = call->builder;
    bool is_double = call->type == SW_TYPE_F64;
    y = sw_binary(builder, SW_OP_FMIN, y,
                  number_like(builder, y, is_double ? 200 : 44)); /* beyond every result */
    sw_value inverse = sw_binary(builder, SW_OP_FDIV, number_like(builder, y, 1), y);
    sw_value square = times(builder, inverse, inverse), sum = bits_like(builder, y, 0);
    for (size_t i = is_double ? 0 : 5; i < SW_COUNT_OF(terms); i++)
        sum = fused(builder, sum, square, number_like(builder, y, terms[i]));
    sw_value correction =
        scaled(builder, library(call, OPENCL(EXP), times(builder, sum, inverse), 0), root_of_two_pi);
    sw_value exponent = scaled(builder, minus(builder, y, number_like(builder, y, 0.5)), 0.5);
    sw_value root = library(call, OPENCL(POW), y, exponent);
    sw_value decayed = times(builder, root, library(call, OPENCL(EXP), negated(builder, y), 0));
    return (factors){times(builder, decayed, correction), root};
}

/* gamma(-y) = -pi / (sinpi(y) * gamma(y + 1)) */
static sw_value by_reflection(sw_builtin_call *call, sw_value y, factors of_successor)
{
    sw_builder *builder = call->builder;
    sw_value divisor = times(builder, library(call, OPENCL(SINPI), y, 0), of_successor.first);
    sw_value result = sw_binary(builder, SW_OP_FDIV, number_like(builder, y, -PI), divisor);
    result = sw_binary(builder, SW_OP_FDIV, result, of_successor.second);
    sw_value is_pole = compared(builder, sw_unary(builder, SW_OP_FFLOOR, y), SW_EQUAL, y);
    return sw_select(builder, is_pole, bits_like(builder, y, UINT64_MAX), result);
}

sw_value sw_opencl_gamma(const sw_opencl_lane *lane)
{
    sw_builtin_call wide = *lane->call;
    sw_builder *builder = wide.builder;
    uint16_t permissions = builder->permissions;
    builder->permissions = 0;
    sw_value x = at_least_f32(builder, lane->args[0]), y = magnitude(builder, x),
             one = number_like(builder, x, 1);
    wide.type = type_of(builder, x);
    sw_value is_below_one = compared_to(builder, y, SW_LESS, 1),
             is_large = compared_to(builder, y, SW_GREATER_OR_EQUAL, STIRLING_FROM);
    sw_value small = by_recurrence(&wide, y, is_below_one);
    factors found = by_stirling(&wide, y);
    found.first = sw_select(builder, is_large, found.first, small);
    found.second = sw_select(builder, is_large, found.second, one);

    sw_value product = times(builder, found.first, found.second);
    sw_value direct = sw_select(builder, is_below_one, sw_binary(builder, SW_OP_FDIV, small, x), product);
    found.first = sw_select(builder, is_below_one, small, times(builder, found.first, y));
    sw_value reflected = by_reflection(&wide, y, found);
    sw_value result = sw_select(builder, compared_to(builder, x, SW_LESS, 0), reflected, direct);
    builder->permissions = permissions;
    return to_float(builder, lane->call->type, result);
}
