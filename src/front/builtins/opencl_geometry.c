/* opencl_geometry.c - lengths and directions, which unlike GLSL's must survive very large and small vectors.
 */
#include "front/builtins/opencl.h"

/* A vector times the power of two that takes its largest lane near 1, where squares neither overflow nor
 * vanish. f16 becomes f32. */
typedef struct balanced {
    sw_value parts[SW_MOST_BUILTIN_PARTS];
    sw_value largest, exponent;
} balanced;

static sw_builtin_operand balance(sw_builder *builder, sw_builtin_operand a, balanced *result)
{
    for (uint32_t i = 0; i < a.count; i++) {
        sw_value size = magnitude(builder, result->parts[i] = at_least_f32(builder, a.parts[i]));
        result->largest = i ? sw_binary(builder, SW_OP_FMAX, result->largest, size) : size;
    }
    result->exponent = sw_unary(builder, SW_OP_FEXPONENT, result->largest);
    sw_value down = sw_binary(builder, SW_OP_SUB, bits_like(builder, result->exponent, 0), result->exponent);
    for (uint32_t i = 0; i < a.count; i++)
        result->parts[i] = sw_binary(builder, SW_OP_FLDEXP, result->parts[i], down);
    return (sw_builtin_operand){result->parts, a.count};
}

static sw_value careful_length(sw_builder *builder, sw_builtin_operand a)
{
    if (a.count == 1)
        return magnitude(builder, a.parts[0]);
    balanced near_one;
    sw_value length = sw_plain_length(builder, balance(builder, a, &near_one));
    return to_float(builder, type_of(builder, a.parts[0]),
                    sw_binary(builder, SW_OP_FLDEXP, length, near_one.exponent));
}

/* Zeros stay as they are. */
static void divide_by_length(sw_builtin_call *call, sw_builtin_operand a)
{
    sw_builder *builder = call->builder;
    sw_value square = sw_dot_product(builder, a, a), one = number_like(builder, square, 1);
    sw_value factor = sw_inverse_root(builder, square);
    factor = sw_select(builder, compared_to(builder, square, SW_EQUAL, 0), one, factor);
    for (uint32_t i = 0; i < a.count; i++)
        call->results[i] = to_float(builder, call->type, times(builder, a.parts[i], factor));
}

/* Beside an infinity, which counts as 1, every finite lane counts as 0. */
static void normalise_carefully(sw_builtin_call *call)
{
    sw_builder *builder = call->builder;
    balanced near_one;
    sw_builtin_operand a = balance(builder, call->operands[0], &near_one);
    sw_value has_infinity = is_infinite(builder, near_one.largest);
    for (uint32_t i = 0; i < a.count; i++) {
        sw_value part = a.parts[i], unit = with_sign_of(builder, number_like(builder, part, 1), part);
        sw_value vanished = scaled(builder, part, 0);
        sw_value limit = sw_select(builder, is_infinite(builder, part), unit, vanished);
        near_one.parts[i] = sw_select(builder, has_infinity, limit, part);
    }
    divide_by_length(call, a);
}

bool sw_opencl_geometry(sw_builtin_call *call)
{
    sw_builder *builder = call->builder;
    uint32_t number = call->number;
    sw_builtin_operand a = call->operands[0], b = call->operands[call->operand_count - 1];
    bool gives_vector =
        number == OPENCL(CROSS) || number == OPENCL(NORMALIZE) || number == OPENCL(FAST_NORMALIZE);
    if (a.count != b.count || call->count != (gives_vector ? a.count : 1) ||
        (number == OPENCL(CROSS) && a.count != 3 && a.count != 4))
        return false;
    sw_value spare[SW_MOST_BUILTIN_PARTS];
    if (number == OPENCL(DISTANCE) || number == OPENCL(FAST_DISTANCE))
        a = sw_difference(builder, a, b, spare);
    switch (number) {
    case OPENCL(CROSS): sw_cross_product(builder, a, b, call->results); break;
    case OPENCL(NORMALIZE): normalise_carefully(call); break;
    case OPENCL(FAST_NORMALIZE): divide_by_length(call, a); break;
    case OPENCL(DISTANCE):
    case OPENCL(LENGTH): call->results[0] = careful_length(builder, a); break;
    default: call->results[0] = sw_plain_length(builder, a); break;
    }
    return true;
}
