/* generic.c - the recipes for LLVM's target-independent intrinsics. */
#include "front/llvm/intrinsics.h"

static sw_value float_like(sw_builder *builder, sw_value like, double number)
{
    return sw_llvm_float(builder, sw_type_of(builder->function, like), number);
}

static sw_value is_unordered(sw_builder *builder, sw_value a, sw_value b)
{
    return sw_compare(builder, SW_OP_FCOMPARE, SW_UNORDERED, a, b);
}

sw_value sw_llvm_strict_extreme(sw_builder *builder, sw_op op, sw_value a, sw_value b)
{
    sw_value either_is_nan = is_unordered(builder, a, b), nan = sw_binary(builder, SW_OP_FADD, a, b);
    return sw_select(builder, either_is_nan, nan, sw_binary(builder, op, a, b));
}

/* These have the special function unit's accuracy, as in LLVM. */
static void check_not_double(llvm_reader *reader, const llvm_call *call)
{
    if (call->args[0].type->lane->bits == 64)
        sw_llvm_refuse(reader, "llvm.%s on doubles is not supported; link a maths library", call->row->name);
}

static sw_value in_turns(sw_builder *builder, sw_op op, sw_value radians)
{
    sw_value wide = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, radians);
    sw_value turns = sw_binary(builder, SW_OP_FMUL, wide, float_like(builder, wide, 0.15915494309189535));
    return sw_unary(builder, op, sw_unary(builder, SW_OP_FFRACT, turns));
}

static sw_value power(sw_builder *builder, sw_value base, sw_value exponent)
{
    sw_value logarithm =
        sw_unary(builder, SW_OP_FLOG2, sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, base));
    return sw_unary(builder, SW_OP_FEXP2,
                    sw_llvm_legacy_multiply(builder, logarithm,
                                            sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, exponent), 0));
}

/* By repeated squaring, of which a constant exponent leaves only what it needs. */
static sw_value whole_power(sw_builder *builder, sw_value base, sw_value exponent)
{
    sw_value size = sw_unary(builder, SW_OP_ABS, exponent), one = float_like(builder, base, 1), product = one;
    for (unsigned bit = 0; bit < sw_type_bits(sw_type_of(builder->function, exponent)); bit++) {
        sw_value is_set = sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL,
                                          sw_binary_with(builder, SW_OP_AND, size, UINT64_C(1) << bit), 0);
        product = sw_select(builder, is_set, sw_binary(builder, SW_OP_FMUL, product, base), product);
        base = sw_binary(builder, SW_OP_FMUL, base, base);
    }
    sw_value is_negative = sw_compare_with(builder, SW_OP_SCOMPARE, SW_LESS, exponent, 0);
    return sw_select(builder, is_negative, sw_binary(builder, SW_OP_FDIV, one, product), product);
}

static sw_wide largest_signed(sw_builder *builder, unsigned bits)
{
    return sw_llvm_integer(builder, bits, sw_low_mask(bits - 1), bits > 64 ? sw_low_mask(bits - 65) : 0);
}

static sw_wide all_ones(sw_builder *builder, unsigned bits)
{
    return sw_llvm_integer(builder, bits, UINT64_MAX, UINT64_MAX);
}

static sw_wide saturating_cast(sw_builder *builder, sw_op op, unsigned bits, sw_value a)
{
    bool is_signed = op == SW_OP_FLOAT_TO_SIGNED;
    if (sw_type_of(builder->function, a) == SW_TYPE_F16)
        a = sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, a);
    double limit = 1;
    for (unsigned i = is_signed; i < bits; i++)
        limit *= 2;
    sw_wide largest = is_signed ? largest_signed(builder, bits) : all_ones(builder, bits);
    sw_wide smallest = sw_llvm_integer_binary(builder, SW_OP_XOR, bits, largest, all_ones(builder, bits));
    sw_wide result = sw_llvm_float_to_integer(builder, op, bits, a),
            zero = sw_llvm_integer(builder, bits, 0, 0);
    result = sw_llvm_select(
        builder, sw_compare(builder, SW_OP_FCOMPARE, SW_GREATER_OR_EQUAL, a, float_like(builder, a, limit)),
        largest, result);
    result = sw_llvm_select(
        builder,
        sw_compare(builder, SW_OP_FCOMPARE, SW_LESS, a, float_like(builder, a, is_signed ? -limit : 0)),
        smallest, result);
    return sw_llvm_select(builder, is_unordered(builder, a, a), zero, result);
}

static sw_wide shift_saturate(sw_builder *builder, sw_op back, unsigned bits, sw_wide a, sw_wide amount)
{
    sw_wide shifted = sw_llvm_integer_binary(builder, SW_OP_SHL, bits, a, amount),
            limit = all_ones(builder, bits);
    if (back == SW_OP_ASHR) {
        sw_wide sign =
            sw_llvm_integer_binary(builder, back, bits, a, sw_llvm_integer(builder, bits, bits - 1, 0));
        limit = sw_llvm_integer_binary(builder, SW_OP_XOR, bits, sign, largest_signed(builder, bits));
    }
    sw_wide restored = sw_llvm_integer_binary(builder, back, bits, shifted, amount);
    return sw_llvm_select(builder, sw_llvm_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, bits, restored, a),
                          shifted, limit);
}

static sw_wide three_way(sw_builder *builder, sw_op op, unsigned from, unsigned to, sw_wide a, sw_wide b)
{
    sw_wide above = sw_llvm_resize(builder, SW_OP_ZERO_EXTEND, 1, to,
                                   narrow(sw_llvm_compare(builder, op, SW_GREATER, from, a, b)));
    sw_value is_below = sw_llvm_compare(builder, op, SW_LESS, from, a, b);
    return sw_llvm_select(builder, is_below, all_ones(builder, to), above);
}

static sw_value exponent_as_word(sw_builder *builder, unsigned bits, sw_wide exponent)
{
    if (bits > 32) {
        exponent = sw_llvm_integer_binary(builder, SW_OP_SMIN, bits, exponent,
                                          sw_llvm_integer(builder, bits, INT16_MAX, 0));
        exponent = sw_llvm_integer_binary(builder, SW_OP_SMAX, bits, exponent,
                                          sw_llvm_integer(builder, bits, (uint64_t)INT16_MIN, UINT64_MAX));
    }
    return sw_llvm_resize(builder, SW_OP_SIGN_EXTEND, bits, 32, exponent).low;
}

/* As an offset, so that it is still known what the pointer leads to. */
static sw_value mask_pointer(sw_builder *builder, const llvm_call *call, sw_value pointer, sw_wide mask)
{
    const llvm_type *type = call->result->lane;
    sw_value address = sw_convert(builder, SW_OP_BITCAST, sw_integer_type(type->bits), pointer);
    mask = sw_llvm_resize(builder, SW_OP_ZERO_EXTEND, call->args[1].type->lane->bits, type->bits, mask);
    sw_value change =
        sw_binary(builder, SW_OP_SUB, sw_binary(builder, SW_OP_AND, address, mask.low), address);
    return sw_build_list(builder, SW_OP_POINTER_ADD, type->part, 0, (sw_value[]){pointer, change}, 2);
}

static sw_value plain_op(sw_builder *builder, sw_op op, uint32_t count, const sw_wide *args)
{
    return count == 1   ? sw_unary(builder, op, args[0].low)
           : count == 2 ? sw_binary(builder, op, args[0].low, args[1].low)
           : count == 3 ? sw_ternary(builder, op, args[0].low, args[1].low, args[2].low)
                        : sw_build_list(builder, op, sw_type_of(builder->function, args[0].low), 0,
                                        (sw_value[]){args[0].low, args[1].low, args[2].low, args[3].low}, 4);
}

/* Floats come opened, and may be given back in any float type. */
static sw_wide expand_lane(llvm_reader *reader, const llvm_call *call, const sw_wide *args)
{
    sw_builder *builder = reader->builder;
    sw_op op = call->row->op;
    unsigned bits = call->result->lane->bits;
    sw_value a = args[0].low, b = args[1].low;
    switch (call->row->recipe) {
    case DO_INTEGER_OP:
        return call->row->shape[3] == 'i' ? sw_llvm_integer_binary(builder, op, bits, args[0], args[1])
                                          : sw_llvm_integer_unary(builder, op, bits, args[0]);
    case DO_FLOATING:
        a = sw_floating(builder->function, op,
                        call->row->shape[0] == 'k' ? SW_TYPE_CONSTANT_POINTER : call->result->part,
                        call->row->detail);
        return narrow(sw_convert(builder, SW_OP_SPACE_CAST, call->result->part, a));
    case DO_FUNNEL: return sw_llvm_funnel(builder, op == SW_OP_SHL, bits, args[0], args[1], args[2]);
    case DO_THREE_WAY: return three_way(builder, op, call->args[0].type->lane->bits, bits, args[0], args[1]);
    case DO_SHIFT_SATURATE: return shift_saturate(builder, op, bits, args[0], args[1]);
    case DO_STRICT_EXTREME: return narrow(sw_llvm_strict_extreme(builder, op, a, b));
    case DO_NUMBER_EXTREME:
        a = sw_unary(builder, SW_OP_FCANONICALISE, a);
        return narrow(sw_binary(builder, op, a, sw_unary(builder, SW_OP_FCANONICALISE, b)));
    case DO_LDEXP:
        return narrow(sw_binary(builder, SW_OP_FLDEXP, a,
                                exponent_as_word(builder, call->args[1].type->lane->bits, args[1])));
    case DO_TURNS: check_not_double(reader, call); return narrow(in_turns(builder, op, a));
    case DO_POWER: check_not_double(reader, call); return narrow(power(builder, a, b));
    case DO_WHOLE_POWER: return narrow(whole_power(builder, a, b));
    case DO_ROUND_TO_INTEGER:
        return sw_llvm_float_to_integer(builder, SW_OP_FLOAT_TO_SIGNED, bits, sw_unary(builder, op, a));
    case DO_SATURATING_CAST: return saturating_cast(builder, op, bits, a);
    case DO_POINTER_MASK: return narrow(mask_pointer(builder, call, a, args[1]));
    case DO_OBJECT_SIZE:
        return sw_llvm_immediate(reader, call, 1) ? sw_llvm_integer(builder, bits, 0, 0)
                                                  : all_ones(builder, bits);
    case DO_TO_HALF:
        return narrow(sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I16,
                                 sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F16, a)));
    case DO_FROM_HALF: return narrow(sw_convert(builder, SW_OP_BITCAST, SW_TYPE_F16, a));
    default: return narrow(plain_op(builder, op, call->count, args));
    }
}

static llvm_value expand_by_lane(llvm_reader *reader, const llvm_call *call)
{
    const llvm_type *lane = call->result->lane;
    uint32_t count = (uint32_t)strcspn(call->row->shape + 2, "*");
    if (call->row->op == SW_OP_BYTE_SWAP)
        require(reader, lane->bits % 16 == 0, lane, "an even number of bytes");
    if (call->row->recipe == DO_WHOLE_POWER)
        require(reader, is_integer_of(call->args[1].type, 16) || is_integer_of(call->args[1].type, 32),
                call->args[1].type, "i16 or i32 as the exponent");
    sw_value *parts = new_parts(reader, call->result->part_count);
    for (uint32_t i = 0; i < call->result->lanes; i++) {
        sw_wide args[MOST_LANE_ARGUMENTS] = {0};
        for (uint32_t n = 0; n < count; n++) {
            args[n] = lane_of(call->args[n], i);
            args[n].low = sw_llvm_open_float(reader->builder, call->args[n].type->lane, args[n].low);
        }
        sw_wide result = expand_lane(reader, call, args);
        if (lane->kind == KIND_FLOAT)
            result.low = (call->row->recipe == DO_SIGN_OP ? sw_llvm_close_exact_float : sw_llvm_close_float)(
                reader->builder, lane, result.low);
        set_lane(parts, i, result);
    }
    return (llvm_value){call->result, parts};
}

static llvm_value reduce(llvm_reader *reader, const llvm_call *call)
{
    sw_builder *builder = reader->builder;
    llvm_value vector = call->args[call->count - 1];
    llvm_type *lane = vector.type->lane;
    require(reader, call->result == lane, call->result, "the vector's element as the result");
    require(reader, call->count == 1 || call->args[0].type == lane, call->args[0].type,
            "the vector's element as the start");
    sw_wide total = lane_of(call->args[0], 0);
    for (uint32_t i = call->count == 1; i < vector.type->lanes; i++) {
        if (lane->kind == KIND_INTEGER) {
            total = sw_llvm_integer_binary(builder, call->row->op, lane->bits, total, lane_of(vector, i));
            continue;
        }
        sw_value a = sw_llvm_open_float(builder, lane, total.low),
                 b = sw_llvm_open_float(builder, lane, vector.parts[i]);
        total.low = sw_llvm_close_float(
            builder, lane,
            (call->row->detail ? sw_llvm_strict_extreme : sw_binary)(builder, call->row->op, a, b));
    }
    sw_value *parts = new_parts(reader, lane->part_count);
    set_lane(parts, 0, total);
    return (llvm_value){lane, parts};
}

/* The result must be a struct of the first argument's type and another, which this gives. */
static llvm_type *second_result(llvm_reader *reader, const llvm_call *call)
{
    const llvm_type *pair = call->result, *first = call->args[0].type;
    require(reader,
            pair->kind == KIND_STRUCT && pair->count == 2 && pair->members[0].type == first &&
                pair->members[1].type->lane && have_same_shape(pair->members[1].type, first),
            pair, "a struct of two results");
    return pair->members[1].type->lane;
}

static llvm_value with_overflow(llvm_reader *reader, const llvm_call *call)
{
    const llvm_type *type = call->args[0].type;
    require(reader, is_integer_of(second_result(reader, call), 1), call->result, "i1 as the second result");
    sw_value *parts = new_parts(reader, call->result->part_count);
    for (uint32_t i = 0; i < type->lanes; i++) {
        sw_wide a = lane_of(call->args[0], i), b = lane_of(call->args[1], i);
        set_lane(parts, i, sw_llvm_integer_binary(reader->builder, call->row->op, type->lane->bits, a, b));
        parts[type->part_count + i] =
            sw_llvm_overflows(reader->builder, call->row->op, call->row->detail, type->lane->bits, a, b);
    }
    return (llvm_value){call->result, parts};
}

/* frexp, modf and sincos. */
static llvm_value split_float(llvm_reader *reader, const llvm_call *call)
{
    sw_builder *builder = reader->builder;
    sw_op op = call->row->op;
    const llvm_type *type = call->args[0].type, *other = second_result(reader, call);
    require(reader, op == SW_OP_FMANTISSA ? other->kind == KIND_INTEGER : other == type->lane, other,
            "another type as the second result");
    sw_value *parts = new_parts(reader, call->result->part_count);
    for (uint32_t i = 0; i < type->lanes; i++) {
        sw_value a = sw_llvm_open_float(builder, type->lane, call->args[0].parts[i]), first;
        sw_wide second;
        if (op == SW_OP_FMANTISSA) {
            first = sw_unary(builder, op, a);
            second = sw_llvm_resize(builder, SW_OP_SIGN_EXTEND, 32, other->bits,
                                    narrow(sw_unary(builder, SW_OP_FEXPONENT, a)));
        } else if (op == SW_OP_FTRUNC) {
            sw_value whole = sw_unary(builder, op, a), zero = float_like(builder, a, 0),
                     is_whole = sw_compare(builder, SW_OP_FCOMPARE, SW_EQUAL, a, whole);
            first =
                sw_binary(builder, SW_OP_FCOPYSIGN,
                          sw_select(builder, is_whole, zero, sw_binary(builder, SW_OP_FSUB, a, whole)), a);
            second = narrow(sw_llvm_close_float(builder, other, whole));
        } else {
            check_not_double(reader, call);
            first = in_turns(builder, op, a);
            second = narrow(sw_llvm_close_float(builder, other, in_turns(builder, SW_OP_NATIVE_COS, a)));
        }
        parts[i] = sw_llvm_close_float(builder, type->lane, first);
        set_lane(parts + type->lanes, i, second);
    }
    return (llvm_value){call->result, parts};
}

static void move_memory(llvm_reader *reader, const llvm_call *call)
{
    bool copies = call->row->recipe == DO_COPY;
    const llvm_type *size = call->args[2].type;
    require(reader,
            is_integer_of(size, 32) || is_integer_of(size, 64) || is_integer_of(size, 16) ||
                is_integer_of(size, 8),
            size, "i32 or i64 as the size");
    uint32_t alignment = copies ? SW_MIN(call->alignments[0], call->alignments[1]) : call->alignments[0];
    sw_value bytes = sw_resize(reader->builder, SW_OP_ZERO_EXTEND, sw_integer_type(SW_MAX(size->bits, 32)),
                               call->args[2].parts[0]);
    sw_build(reader->builder,
             (sw_inst){.few_args = {call->args[0].parts[0], call->args[1].parts[0], bytes},
                       .access.alignment_log2 = (uint8_t)SW_MIN(sw_trailing_zeros(SW_MAX(alignment, 1)), 16),
                       .op = copies ? SW_OP_COPY_MEMORY : SW_OP_FILL_MEMORY,
                       .flags = (call->row->detail ? SW_DISJOINT : 0) |
                                (sw_llvm_immediate(reader, call, 3) ? SW_VOLATILE : 0),
                       .arg_count = 3});
}

llvm_value sw_llvm_expand_intrinsic(llvm_reader *reader, const llvm_call *call)
{
    switch (call->row->recipe) {
    case DO_NOTHING: break;
    case DO_IDENTITY:
        require(reader, call->result == call->args[0].type, call->result,
                "the first argument's type as the result");
        return call->args[0];
    case DO_TRAP:
        sw_build_list(reader->builder, SW_OP_TRAP, SW_TYPE_VOID, 0, NULL, 0);
        reader->builder->block = sw_llvm_add_block(reader); /* for the rest, which is never reached */
        break;
    case DO_COPY:
    case DO_FILL: move_memory(reader, call); break;
    case DO_MASKED: return sw_llvm_expand_masked(reader, call);
    case DO_REDUCE: return reduce(reader, call);
    case DO_OVERFLOW: return with_overflow(reader, call);
    case DO_SPLIT_FLOAT: return split_float(reader, call);
    default:
        return call->row->recipe < DO_ACROSS_LANES ? expand_by_lane(reader, call)
                                                   : sw_llvm_expand_amdgcn(reader, call);
    }
    return sw_llvm_filled(reader, call->result, SW_OP_CONSTANT);
}
