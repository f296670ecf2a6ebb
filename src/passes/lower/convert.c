/* convert.c - conversions by way of i32 and f32, and casts between address spaces. */
#include "ir/known.h"
#include "ir/wide.h"
#include "passes/lower/expand.h"

bool sw_is_basic_conversion(sw_op op, sw_type to, sw_type from)
{
    switch (op) {
    case SW_OP_TRUNCATE: return to != SW_TYPE_I1 && (from != SW_TYPE_I64 || to == SW_TYPE_I32);
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND:
        return to == SW_TYPE_I32 || from == SW_TYPE_I32 || (from == SW_TYPE_I8 && to == SW_TYPE_I16);
    case SW_OP_FCONVERT: return to == SW_TYPE_F32 || from == SW_TYPE_F32;
    case SW_OP_UNSIGNED_TO_FLOAT:
    case SW_OP_SIGNED_TO_FLOAT: return from == SW_TYPE_I32 && to != SW_TYPE_F16;
    case SW_OP_FLOAT_TO_UNSIGNED:
    case SW_OP_FLOAT_TO_SIGNED: return to == SW_TYPE_I32 && from != SW_TYPE_F16;
    default:
        return sw_type_bits(to) == 64 && sw_type_bits(from) == 64; /* a space_cast that keeps the address */
    }
}

static sw_value resize(sw_builder *builder, sw_op op, sw_type to, sw_value a)
{
    sw_op extension = op == SW_OP_SIGN_EXTEND ? op : SW_OP_ZERO_EXTEND;
    a = sw_resize(builder, extension, SW_TYPE_I32, a);
    if (to == SW_TYPE_I1)
        return sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL,
                               sw_binary_with(builder, SW_OP_AND, a, 1), 0);
    return sw_resize(builder, extension, to, a);
}

/* Rounds to odd on the way: towards zero, with the last bit set if anything was lost. An inexact value then
 * cannot pass for a tie (Boldo and Melquiond, "When Double Rounding is Odd", 2005). */
static sw_value f64_to_f16(sw_builder *builder, sw_value a)
{
    sw_value nearest = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, a);
    sw_value kept = sw_unary(builder, SW_OP_FABS, sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F64, nearest));
    sw_value size = sw_unary(builder, SW_OP_FABS, a);
    sw_value grew = sw_compare(builder, SW_OP_FCOMPARE, SW_GREATER, kept, size);
    sw_value inexact = sw_compare(builder, SW_OP_FCOMPARE, SW_NOT_EQUAL, kept, size);
    sw_value bits = sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I32, nearest);
    bits = sw_binary(builder, SW_OP_SUB, bits, sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, grew));
    bits = sw_binary(builder, SW_OP_OR, bits, sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, inexact));
    return sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F16,
                      sw_convert(builder, SW_OP_BITCAST, SW_TYPE_F32, bits));
}

static sw_value to_float(sw_builder *builder, sw_op op, sw_type to, sw_value a)
{
    const sw_function *function = builder->function;
    if (sw_type_of(function, a) == SW_TYPE_I64) {
        if (sw_known_non_negative(function, a))
            op = SW_OP_UNSIGNED_TO_FLOAT;
        unsigned bits = op == SW_OP_SIGNED_TO_FLOAT ? sw_known_signed_bits(function, a)
                                                    : sw_known_unsigned_bits(function, a);
        if (bits > 32)
            return sw_wide_to_float(builder, op, to, sw_wide_split(builder, a));
    }
    a = sw_resize(builder, op == SW_OP_SIGNED_TO_FLOAT ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND, SW_TYPE_I32,
                  a);
    /* An integer that f32 must round is infinite as an f16 anyway. */
    return sw_convert(builder, SW_OP_FCONVERT, to,
                      sw_convert(builder, op, to == SW_TYPE_F16 ? SW_TYPE_F32 : to, a));
}

static sw_value from_float(sw_builder *builder, sw_op op, sw_type to, sw_value a)
{
    if (to == SW_TYPE_I64)
        return sw_wide_join(builder, sw_wide_from_float(builder, op, SW_TYPE_I32, a));
    if (sw_type_of(builder->function, a) == SW_TYPE_F16)
        a = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, a);
    return sw_convert(builder, SW_OP_TRUNCATE, to, sw_convert(builder, op, SW_TYPE_I32, a));
}

sw_value sw_expand_conversion(sw_builder *builder, const sw_inst *inst)
{
    sw_op op = inst->op;
    sw_type to = inst->type;
    sw_value a = inst->few_args[0];
    switch (op) {
    case SW_OP_UNSIGNED_TO_FLOAT:
    case SW_OP_SIGNED_TO_FLOAT: return to_float(builder, op, to, a);
    case SW_OP_FLOAT_TO_UNSIGNED:
    case SW_OP_FLOAT_TO_SIGNED: return from_float(builder, op, to, a);
    case SW_OP_FCONVERT:
        return to == SW_TYPE_F16 ? f64_to_f16(builder, a)
                                 : sw_convert(builder, op, to, sw_convert(builder, op, SW_TYPE_F32, a));
    default: return resize(builder, op, to, a);
    }
}

/* Is it an object's address, or some way into one? Going backwards may well reach null, which is just before
 * 0. */
static bool leads_into_object(const sw_function *function, sw_value pointer)
{
    if (sw_op_of(function, pointer) == SW_OP_POINTER_ADD) {
        if (sw_known_unsigned_bits(function, sw_arg(function, pointer, 1)) > 30)
            return false;
        pointer = sw_arg(function, pointer, 0);
    }
    return sw_op_of(function, pointer) == SW_OP_ALLOCATE ||
           sw_op_of(function, pointer) == SW_OP_GLOBAL_ADDRESS;
}

sw_value sw_expand_space_cast(sw_builder *builder, const sw_inst *inst)
{
    sw_function *function = builder->function;
    sw_value pointer = inst->few_args[0];
    sw_type from = sw_type_of(function, pointer), to = inst->type;
    if (from != SW_TYPE_GENERIC_POINTER && to != SW_TYPE_GENERIC_POINTER)
        sw_fail(sw_context_of(function), SW_UNSUPPORTED, sw_place_of(function, builder->before),
                "a cast from %s memory to %s memory is not supported", sw_type_table[from].text,
                sw_type_table[to].text);

    sw_value address = sw_convert(builder, SW_OP_BITCAST, sw_integer_type(sw_type_bits(from)), pointer);
    sw_value cast =
        to == SW_TYPE_GENERIC_POINTER
            ? sw_binary(builder, SW_OP_JOIN, address,
                        sw_floating(function, SW_OP_APERTURE, SW_TYPE_I32, sw_pointer_space(from)))
            : sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, address);
    if (!leads_into_object(function, pointer)) {
        sw_value is_null = sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, address, sw_null_bits(from));
        cast = sw_select(builder, is_null,
                         sw_constant(function, sw_type_of(function, cast), sw_null_bits(to)), cast);
    }
    return sw_convert(builder, SW_OP_BITCAST, to, cast);
}
