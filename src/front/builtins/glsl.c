/* glsl.c - GLSL.std.450, lane by lane, within the precision that Vulkan asks for. */
#include "front/builtins/glsl.h"

/* clang-format off */
static const uint8_t plain_ops[] = {
    [GLSL(ROUND)] = SW_OP_FROUND_EVEN, [GLSL(ROUND_EVEN)] = SW_OP_FROUND_EVEN, [GLSL(TRUNC)] = SW_OP_FTRUNC,
    [GLSL(FLOOR)] = SW_OP_FFLOOR,      [GLSL(CEIL)]       = SW_OP_FCEIL,       [GLSL(FRACT)] = SW_OP_FFRACT,
    [GLSL(F_ABS)] = SW_OP_FABS,        [GLSL(S_ABS)]      = SW_OP_ABS,         [GLSL(FMA)]   = SW_OP_FMA,
    [GLSL(EXP2)]  = SW_OP_FEXP2,       [GLSL(LOG2)]       = SW_OP_FLOG2,
    [GLSL(F_MIN)] = SW_OP_FMIN,        [GLSL(U_MIN)]      = SW_OP_UMIN,        [GLSL(S_MIN)] = SW_OP_SMIN,
    [GLSL(F_MAX)] = SW_OP_FMAX,        [GLSL(U_MAX)]      = SW_OP_UMAX,        [GLSL(S_MAX)] = SW_OP_SMAX,
    [GLSL(N_MIN)] = SW_OP_FMIN,        [GLSL(N_MAX)]      = SW_OP_FMAX};
/* clang-format on */

static sw_value mix(sw_builder *builder, sw_value a, sw_value b, sw_value weight)
{
    if (builder->permissions & SW_MAY_CONTRACT)
        return fused(builder, b, weight, fused(builder, negated(builder, a), weight, a));
    sw_value share = times(builder, a, minus(builder, number_like(builder, a, 1), weight));
    return plus(builder, share, times(builder, b, weight));
}

/* The short forms are precise enough, but take denormals for zeros. */
static sw_value to_base_e(sw_builder *builder, sw_op op, sw_value a)
{
    bool is_short = builder->function->flushes_f32_denormals;
    return sw_permitted(builder, is_short ? SW_MAY_APPROXIMATE : 0, op, a, 0);
}

static sw_value power(sw_builder *builder, sw_value base, sw_value exponent)
{
    if (exponent == number_like(builder, base, 2))
        return times(builder, base, base);
    return sw_unary(builder, SW_OP_FEXP2, times(builder, sw_unary(builder, SW_OP_FLOG2, base), exponent));
}

/* -1 for zero. */
static sw_value highest_bit(sw_builder *builder, sw_value a)
{
    sw_value top = bits_like(builder, a, bits_of(builder, a) - 1);
    return sw_binary(builder, SW_OP_SUB, top, sw_unary(builder, SW_OP_LEADING_ZEROS, a));
}

static sw_value lowest_bit(sw_builder *builder, sw_value a)
{
    sw_value none = bits_like(builder, a, UINT64_MAX), zeros = sw_unary(builder, SW_OP_TRAILING_ZEROS, a);
    return sw_select(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, a, 0), none, zeros);
}

static sw_value on_lane(sw_builder *builder, uint32_t number, sw_value a, sw_value b, sw_value c)
{
    switch (number) {
    case GLSL(F_SIGN): return sw_float_sign(builder, a);
    case GLSL(S_SIGN):
        return sw_binary_with(builder, SW_OP_SMIN, sw_binary_with(builder, SW_OP_SMAX, a, UINT64_MAX), 1);
    case GLSL(RADIANS): return scaled(builder, a, PI / 180);
    case GLSL(DEGREES): return scaled(builder, a, 180 / PI);
    case GLSL(SIN): return sw_native_sine(builder, SW_OP_NATIVE_SIN, a);
    case GLSL(COS): return sw_native_sine(builder, SW_OP_NATIVE_COS, a);
    case GLSL(POW): return power(builder, a, b);
    case GLSL(EXP): return to_base_e(builder, SW_OP_FEXP, a);
    case GLSL(LOG): return to_base_e(builder, SW_OP_FLOG, a);
    case GLSL(SQRT): return sw_permitted(builder, SW_MAY_ROUND_LOOSELY, SW_OP_FSQRT, a, 0);
    case GLSL(INVERSE_SQRT): return sw_inverse_root(builder, a);
    case GLSL(F_CLAMP):
    case GLSL(N_CLAMP): return sw_clamp(builder, SW_OP_FMIN, a, b, c);
    case GLSL(U_CLAMP): return sw_clamp(builder, SW_OP_UMIN, a, b, c);
    case GLSL(S_CLAMP): return sw_clamp(builder, SW_OP_SMIN, a, b, c);
    case GLSL(F_MIX): return mix(builder, a, b, c);
    case GLSL(STEP): return sw_unit_step(builder, a, b);
    case GLSL(SMOOTH_STEP): return sw_smooth_step(builder, a, b, c);
    case GLSL(LDEXP): {
        sw_conversion to_word = {SW_TYPE_I32, .from_signed = true, .to_signed = true, .saturates = true};
        return sw_binary(builder, SW_OP_FLDEXP, a, sw_convert_number(builder, to_word, b));
    }
    case GLSL(FIND_I_LSB): return lowest_bit(builder, a);
    case GLSL(FIND_U_MSB): return highest_bit(builder, a);
    case GLSL(FIND_S_MSB): {
        sw_value signs = sw_binary_with(builder, SW_OP_ASHR, a, bits_of(builder, a) - 1);
        return highest_bit(builder, sw_binary(builder, SW_OP_XOR, a, signs));
    }
    default:
        return number >= GLSL(TAN) && number <= GLSL(ATAN2) ? sw_glsl_trigonometry(builder, number, a, b) : 0;
    }
}

static void split(sw_builtin_call *call, bool at_point)
{
    sw_builder *builder = call->builder;
    for (uint32_t i = 0; i < call->count; i++) {
        sw_value a = call->operands[0].parts[i];
        sw_value second = call->results[call->count + i] =
            sw_unary(builder, at_point ? SW_OP_FTRUNC : SW_OP_FEXPONENT, a);
        call->results[i] =
            at_point ? sw_fraction_beside(builder, a, second) : sw_unary(builder, SW_OP_FMANTISSA, a);
    }
}

const char *sw_glsl_builtin(sw_builtin_call *call)
{
    uint32_t number = call->number;
    if (number >= GLSL(INTERPOLATE_AT_CENTROID) && number <= GLSL(INTERPOLATE_AT_OFFSET))
        return "GLSL.std.450's InterpolateAt instructions are not supported";
    if (call->operands[0].count > SW_MOST_BUILTIN_PARTS)
        return "built-in functions of more than 16 components are not supported";
    bool at_point = number == GLSL(MODF) || number == GLSL(MODF_STRUCT);
    if (at_point || number == GLSL(FREXP) || number == GLSL(FREXP_STRUCT)) {
        split(call, at_point);
        return NULL;
    }
    if (sw_glsl_on_whole_vectors(call))
        return NULL;
    sw_op op = number < SW_COUNT_OF(plain_ops) ? (sw_op)plain_ops[number] : SW_OP_NONE;
    for (uint32_t lane = 0; lane < call->count; lane++) {
        sw_value args[SW_FEW_ARGS] = {0};
        for (uint32_t i = 0; i < SW_MIN(call->operand_count, SW_FEW_ARGS); i++)
            args[i] = part_of(call->operands[i], lane);
        call->results[lane] = op ? sw_build_list(call->builder, op, call->type, 0, args, call->operand_count)
                                 : on_lane(call->builder, number, args[0], args[1], args[2]);
        if (!call->results[lane])
            return "GLSL.std.450's IMix is reserved, and not supported";
    }
    return NULL;
}
