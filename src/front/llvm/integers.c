/* integers.c - integers of any width up to 128.
 *
 * An operation works in the next power of two, its "room". Signed operands are first extended to fill that,
 * operations that look at the top bit move the number up to it, and the result is cut back. */
#include "front/llvm/scalars.h"

static unsigned room_for(unsigned bits)
{
    return bits <= 8 ? 8 : 1U << sw_bit_length(bits - 1);
}

sw_wide sw_llvm_integer(sw_builder *builder, unsigned bits, uint64_t low, uint64_t high)
{
    sw_function *function = builder->function;
    if (bits <= 64)
        return narrow(sw_constant(function, sw_integer_type(bits), low & sw_low_mask(bits)));
    sw_value first = sw_constant(function, SW_TYPE_I64, low);
    return (sw_wide){first, sw_constant(function, SW_TYPE_I64, high & sw_low_mask(bits - 64))};
}

static sw_wide unary(sw_builder *builder, sw_op op, sw_wide a)
{
    return a.high ? sw_wide_unary(builder, op, a) : narrow(sw_unary(builder, op, a.low));
}

static sw_wide binary(sw_builder *builder, sw_op op, sw_wide a, sw_wide b)
{
    return a.high ? sw_wide_binary(builder, op, a, b) : narrow(sw_binary(builder, op, a.low, b.low));
}

static sw_wide shift(sw_builder *builder, sw_op op, sw_wide a, sw_value amount)
{
    return a.high ? sw_wide_shift(builder, op, a, amount) : narrow(sw_binary(builder, op, a.low, amount));
}

static sw_wide shift_by(sw_builder *builder, sw_op op, sw_wide a, unsigned amount)
{
    return amount ? shift(builder, op, a, sw_constant(builder->function, SW_TYPE_I32, amount)) : a;
}

static sw_value compare(sw_builder *builder, sw_op op, unsigned relation, sw_wide a, sw_wide b)
{
    return a.high ? sw_wide_compare(builder, op, relation, a, b)
                  : sw_compare(builder, op, relation, a.low, b.low);
}

static sw_value amount_of(sw_builder *builder, sw_wide a)
{
    return sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, a.low);
}

static sw_wide fill_room(sw_builder *builder, bool is_signed, unsigned bits, sw_wide a)
{
    if (bits == 1)
        return narrow(
            sw_convert(builder, is_signed ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND, SW_TYPE_I8, a.low));
    unsigned spare = is_signed ? room_for(bits) - bits : 0;
    return shift_by(builder, SW_OP_ASHR, shift_by(builder, SW_OP_SHL, a, spare), spare);
}

static sw_wide cut(sw_builder *builder, unsigned bits, sw_wide a)
{
    sw_value *top = bits > 64 ? &a.high : &a.low;
    if (bits == 1)
        *top = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I1, *top);
    else if (bits != room_for(bits))
        *top = sw_binary_with(builder, SW_OP_AND, *top, sw_low_mask(bits % 64));
    return a;
}

static sw_wide move_to_top(sw_builder *builder, unsigned bits, sw_wide a)
{
    return shift_by(builder, SW_OP_SHL, fill_room(builder, false, bits, a), room_for(bits) - bits);
}

static sw_wide move_from_top(sw_builder *builder, unsigned bits, sw_wide a)
{
    a = shift_by(builder, SW_OP_LSHR, a, room_for(bits) - bits);
    return bits == 1 ? cut(builder, bits, a) : a;
}

sw_wide sw_llvm_resize(sw_builder *builder, sw_op extension, unsigned from, unsigned to, sw_wide a)
{
    bool is_signed = extension == SW_OP_SIGN_EXTEND;
    if (from == to)
        return a;
    if (from < to && from > 1)
        a = fill_room(builder, is_signed, from, a);
    if (to <= 64)
        a = narrow(sw_resize(builder, extension, sw_integer_type(to), a.low));
    else if (from <= 64)
        a = sw_wide_extend(builder, extension, sw_resize(builder, extension, SW_TYPE_I64, a.low));
    return from < to && !is_signed ? a : cut(builder, to, a);
}

sw_wide sw_llvm_integer_unary(sw_builder *builder, sw_op op, unsigned bits, sw_wide a)
{
    unsigned room = room_for(bits);
    if (bits == room)
        return unary(builder, op, a);
    if (op == SW_OP_BIT_REVERSE || op == SW_OP_BYTE_SWAP)
        return cut(builder, bits, unary(builder, op, move_to_top(builder, bits, a)));
    a = op == SW_OP_LEADING_ZEROS ? move_to_top(builder, bits, a)
                                  : fill_room(builder, op == SW_OP_ABS, bits, a);
    a = unary(builder, op, a);
    if (op == SW_OP_LEADING_ZEROS || op == SW_OP_TRAILING_ZEROS)
        a = binary(builder, SW_OP_UMIN, a, sw_llvm_integer(builder, room, bits, 0));
    return cut(builder, bits, a);
}

sw_wide sw_llvm_integer_binary(sw_builder *builder, sw_op op, unsigned bits, sw_wide a, sw_wide b)
{
    switch (op) {
    case SW_OP_AND:
    case SW_OP_OR:
    case SW_OP_XOR: return binary(builder, op, a, b);
    case SW_OP_SHL:
    case SW_OP_LSHR:
    case SW_OP_ASHR:
        a = fill_room(builder, op == SW_OP_ASHR, bits, a);
        return cut(builder, bits, shift(builder, op, a, amount_of(builder, b)));
    case SW_OP_UADD_SATURATE:
    case SW_OP_SADD_SATURATE:
    case SW_OP_USUB_SATURATE:
    case SW_OP_SSUB_SATURATE:
        a = move_to_top(builder, bits, a);
        return move_from_top(builder, bits, binary(builder, op, a, move_to_top(builder, bits, b)));
    default: break;
    }
    bool is_signed = op == SW_OP_SDIV || op == SW_OP_SREM || op == SW_OP_SMIN || op == SW_OP_SMAX;
    a = fill_room(builder, is_signed, bits, a);
    return cut(builder, bits, binary(builder, op, a, fill_room(builder, is_signed, bits, b)));
}

sw_value sw_llvm_compare(sw_builder *builder, sw_op op, unsigned relation, unsigned bits, sw_wide a,
                         sw_wide b)
{
    if (bits == 1 && (relation == SW_EQUAL || relation == SW_NOT_EQUAL)) {
        sw_value differ = sw_binary(builder, SW_OP_XOR, a.low, b.low);
        return relation == SW_EQUAL ? sw_not(builder, differ) : differ;
    }
    a = fill_room(builder, op == SW_OP_SCOMPARE, bits, a);
    return compare(builder, op, relation, a, fill_room(builder, op == SW_OP_SCOMPARE, bits, b));
}

sw_wide sw_llvm_select(sw_builder *builder, sw_value condition, sw_wide if_true, sw_wide if_false)
{
    return if_true.high ? sw_wide_select(builder, condition, if_true, if_false)
                        : narrow(sw_select(builder, condition, if_true.low, if_false.low));
}

static sw_wide funnel_right(sw_builder *builder, sw_wide high, sw_wide low, sw_value amount)
{
    return high.high ? sw_wide_funnel_right(builder, high, low, amount)
                     : narrow(sw_ternary(builder, SW_OP_FUNNEL_RIGHT, high.low, low.low, amount));
}

static sw_wide odd_funnel(sw_builder *builder, bool left, unsigned bits, sw_wide high, sw_wide low,
                          sw_wide amount)
{
    sw_value some =
        amount_of(builder, binary(builder, SW_OP_UREM, amount, sw_llvm_integer(builder, bits, bits, 0)));
    sw_value rest = sw_binary(builder, SW_OP_SUB, sw_constant(builder->function, SW_TYPE_I32, bits), some);
    high = shift(builder, SW_OP_SHL, high, left ? some : rest);
    low = shift(builder, SW_OP_LSHR, low, left ? rest : some);
    return cut(builder, bits, binary(builder, SW_OP_OR, high, low));
}

sw_wide sw_llvm_funnel(sw_builder *builder, bool left, unsigned bits, sw_wide high, sw_wide low,
                       sw_wide amount)
{
    if (bits == 1)
        return left ? high : low;
    if (bits != room_for(bits))
        return odd_funnel(builder, left, bits, high, low, amount);
    sw_value count = amount_of(builder, amount);
    uint64_t known;
    if (!left)
        return funnel_right(builder, high, low, count);
    if (sw_is_constant(builder->function, count, &known))
        return known % bits ? funnel_right(builder, high, low,
                                           sw_constant(builder->function, SW_TYPE_I32, bits - known % bits))
                            : high;
    if (high.low == low.low && high.high == low.high)
        return funnel_right(
            builder, high, low,
            sw_binary(builder, SW_OP_SUB, sw_constant(builder->function, SW_TYPE_I32, 0), count));
    /* One step to the right first, as a shift by the whole width cannot be asked for. */
    low = funnel_right(builder, high, low, sw_constant(builder->function, SW_TYPE_I32, 1));
    high = shift_by(builder, SW_OP_LSHR, high, 1);
    return funnel_right(builder, high, low, sw_not(builder, count));
}

static sw_value product_overflows(sw_builder *builder, bool is_signed, unsigned bits, sw_wide a, sw_wide b)
{
    unsigned room = room_for(bits);
    a = fill_room(builder, is_signed, bits, a);
    b = fill_room(builder, is_signed, bits, b);
    sw_wide low = binary(builder, SW_OP_MUL, a, b);
    sw_wide high = binary(builder, is_signed ? SW_OP_SMUL_HIGH : SW_OP_UMUL_HIGH, a, b);
    sw_wide sign =
        is_signed ? shift_by(builder, SW_OP_ASHR, low, room - 1) : sw_llvm_integer(builder, room, 0, 0);
    sw_value leaves_room = compare(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, high, sign);
    if (bits == room)
        return leaves_room;
    sw_wide kept = fill_room(builder, is_signed, bits, cut(builder, bits, low));
    return sw_binary(builder, SW_OP_OR, leaves_room,
                     compare(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, kept, low));
}

sw_value sw_llvm_overflows(sw_builder *builder, sw_op op, bool is_signed, unsigned bits, sw_wide a, sw_wide b)
{
    if (op == SW_OP_MUL)
        return product_overflows(builder, is_signed, bits, a, b);
    if (op == SW_OP_SUB && !is_signed)
        return sw_llvm_compare(builder, SW_OP_UCOMPARE, SW_LESS, bits, a, b);
    sw_wide result = sw_llvm_integer_binary(builder, op, bits, a, b);
    sw_value shrank =
        sw_llvm_compare(builder, is_signed ? SW_OP_SCOMPARE : SW_OP_UCOMPARE, SW_LESS, bits, result, a);
    if (!is_signed)
        return shrank;
    sw_value should_shrink = sw_llvm_compare(builder, SW_OP_SCOMPARE, op == SW_OP_ADD ? SW_LESS : SW_GREATER,
                                             bits, b, sw_llvm_integer(builder, bits, 0, 0));
    return sw_binary(builder, SW_OP_XOR, shrank, should_shrink);
}
