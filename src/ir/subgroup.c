/* subgroup.c - lanes exchange dwords, so other values are widened to one or cut in two. */
#include "ir/subgroup.h"

#include "base/arithmetic.h"

static sw_value move_dword(sw_builder *builder, sw_op op, sw_value dword, sw_value lane)
{
    return sw_build_list(builder, op, SW_TYPE_I32, 0, (sw_value[]){dword, lane},
                         op == SW_OP_READ_FIRST_LANE ? 1 : 2);
}

sw_value sw_move_across_lanes(sw_builder *builder, sw_op op, sw_value value, sw_value lane)
{
    sw_type type = sw_type_of(builder->function, value), integer = sw_integer_type(sw_type_bits(type));
    sw_value bits = sw_convert(builder, SW_OP_BITCAST, integer, value);
    sw_value moved = move_dword(builder, op, sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, bits), lane);
    if (integer == SW_TYPE_I64) {
        sw_value high =
            move_dword(builder, op, sw_convert(builder, SW_OP_HIGH_HALF, SW_TYPE_I32, bits), lane);
        moved = sw_build_list(builder, SW_OP_JOIN, SW_TYPE_I64, 0, (sw_value[]){moved, high}, 2);
    }
    return sw_convert(builder, SW_OP_BITCAST, type, sw_resize(builder, SW_OP_ZERO_EXTEND, integer, moved));
}

sw_value sw_active_lanes(sw_builder *builder)
{
    sw_value always = sw_constant(builder->function, SW_TYPE_I1, 1);
    return sw_build_list(builder, SW_OP_BALLOT, SW_TYPE_I64, 0, &always, 1);
}

sw_value sw_all_lanes(sw_builder *builder)
{
    sw_function *function = builder->function;
    sw_value size = sw_floating(function, SW_OP_SUBGROUP_SIZE, SW_TYPE_I32, 0);
    sw_value absent = sw_binary(builder, SW_OP_SUB, sw_constant(function, SW_TYPE_I32, 64), size);
    return sw_binary(builder, SW_OP_LSHR, sw_constant(function, SW_TYPE_I64, UINT64_MAX), absent);
}

sw_value sw_lanes_below(sw_builder *builder, bool with_own)
{
    sw_function *function = builder->function;
    sw_value others = sw_constant(function, SW_TYPE_I64, UINT64_MAX << with_own);
    return sw_not(builder, sw_binary(builder, SW_OP_SHL, others,
                                     sw_floating(function, SW_OP_SUBGROUP_LANE, SW_TYPE_I32, 0)));
}

sw_op sw_scan_combiner(uint32_t immediate)
{
    static const uint8_t combiners[SW_SCAN_COMBINERS + 1] = {
        [SW_SCAN_ADD] = SW_OP_ADD,   [SW_SCAN_MUL] = SW_OP_MUL,   [SW_SCAN_AND] = SW_OP_AND,
        [SW_SCAN_OR] = SW_OP_OR,     [SW_SCAN_XOR] = SW_OP_XOR,   [SW_SCAN_UMIN] = SW_OP_UMIN,
        [SW_SCAN_UMAX] = SW_OP_UMAX, [SW_SCAN_SMIN] = SW_OP_SMIN, [SW_SCAN_SMAX] = SW_OP_SMAX,
        [SW_SCAN_FADD] = SW_OP_FADD, [SW_SCAN_FMUL] = SW_OP_FMUL, [SW_SCAN_FMIN] = SW_OP_FMIN,
        [SW_SCAN_FMAX] = SW_OP_FMAX};
    return (sw_op)combiners[immediate & SW_SCAN_COMBINERS];
}

static uint64_t infinity(unsigned width)
{
    return sw_float_divide(width, sw_float_one(width), 0);
}

uint64_t sw_scan_identity(uint32_t immediate, sw_type type)
{
    unsigned width = sw_type_bits(type);
    switch (immediate & SW_SCAN_COMBINERS) {
    case SW_SCAN_MUL: return 1;
    case SW_SCAN_AND:
    case SW_SCAN_UMIN: return sw_low_mask(width);
    case SW_SCAN_SMIN: return sw_top_bit(width) - 1;
    case SW_SCAN_SMAX: return sw_top_bit(width);
    case SW_SCAN_FMUL: return sw_float_one(width);
    case SW_SCAN_FMIN: return infinity(width);
    case SW_SCAN_FMAX: return infinity(width) | sw_top_bit(width);
    default: return 0;
    }
}
