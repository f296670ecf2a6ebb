/* amdgcn.c - the recipes for AMD's intrinsics, in neutral operations wherever those can say the same. */
#include <float.h>

#include "front/llvm/intrinsics.h"

static sw_value word(sw_builder *builder, uint64_t bits)
{
    return sw_constant(builder->function, SW_TYPE_I32, bits);
}

static sw_value single_float(sw_builder *builder, double number)
{
    return sw_llvm_float(builder, SW_TYPE_F32, number);
}

static sw_value lane_number(sw_builder *builder)
{
    sw_value all = word(builder, UINT32_MAX);
    return sw_binary(builder, SW_OP_AMD_MBCNT_HI, all,
                     sw_binary(builder, SW_OP_AMD_MBCNT_LO, all, word(builder, 0)));
}

/* Of an i32, extended as the shift `down` does. */
static sw_value field(sw_builder *builder, sw_op down, sw_value a, unsigned offset, unsigned bits)
{
    if (down == SW_OP_LSHR)
        return sw_binary_with(builder, SW_OP_AND, sw_binary_with(builder, down, a, offset),
                              sw_low_mask(bits));
    return sw_binary_with(builder, down, sw_binary_with(builder, SW_OP_SHL, a, 32 - offset - bits),
                          32 - bits);
}

static llvm_bits bits_of(llvm_reader *reader, llvm_value value)
{
    llvm_bits row = {0};
    sw_llvm_put_bits(reader, &row, value);
    return row;
}

/* Subgroups */

/* Quad permutations, row shifts, wave shifts by one, mirrors and broadcasts, as in table 81 of the Vega
 * manual, and RDNA's two ways to pick a lane of the row. */
static bool is_known_dpp(uint64_t control)
{
    if (control < 0x130)
        return control < 0x100 || control % 16 != 0;
    return control < 0x140 ? control % 4 == 0 : control <= 0x143 || (control >= 0x150 && control < 0x170);
}

static uint32_t dpp_control(llvm_reader *reader, const llvm_call *call)
{
    uint32_t first = call->count - 4;
    uint64_t control = sw_llvm_immediate(reader, call, first);
    if (!is_known_dpp(control))
        sw_llvm_refuse(reader, "the DPP control 0x%llx is not supported", (unsigned long long)control);
    return (uint32_t)(control << SW_DPP_CONTROL |
                      (sw_llvm_immediate(reader, call, first + 1) & 15) << SW_DPP_ROW_MASK |
                      (sw_llvm_immediate(reader, call, first + 2) & 15) << SW_DPP_BANK_MASK |
                      sw_llvm_immediate(reader, call, first + 3) << SW_DPP_BOUND_CONTROL);
}

/* DPP8 has three bits for each of eight lanes, and reads zero from one that is not active. */
static sw_value permute_row(llvm_reader *reader, const llvm_call *call, sw_value old, sw_value source)
{
    sw_builder *builder = reader->builder;
    uint64_t how = call->row->detail, spread = 0;
    sw_value selectors;
    if (call->count == 2) {
        for (uint64_t given = sw_llvm_immediate(reader, call, 1), lane = 0; lane < 16; lane++)
            spread |= ((given >> 3 * (lane % 8) & 7) | (lane & 8)) << 4 * lane;
        selectors = sw_constant(builder->function, SW_TYPE_I64, spread);
    } else {
        selectors = sw_binary(builder, SW_OP_JOIN, call->args[2].parts[0], call->args[3].parts[0]);
        how |= sw_llvm_immediate(reader, call, 4) | sw_llvm_immediate(reader, call, 5) << 1;
    }
    return sw_build_list(builder, SW_OP_AMD_PERMLANE, SW_TYPE_I32, (uint32_t)how,
                         (sw_value[]){old, selectors, source}, 3);
}

/* `first` and `last` are a dword each of the first and last arguments that have the result's type. */
static sw_value move_dword(llvm_reader *reader, const llvm_call *call, sw_value first, sw_value last)
{
    sw_builder *builder = reader->builder;
    sw_op op = call->row->op;
    switch (op) {
    case SW_OP_READ_FIRST_LANE: return sw_unary(builder, op, first);
    case SW_OP_READ_LANE: return sw_binary(builder, op, first, call->args[1].parts[0]);
    case SW_OP_SHUFFLE:
        return sw_build_list(
            builder, op, SW_TYPE_I32, SW_SHUFFLE_MAY_STAY_NEAR,
            (sw_value[]){call->args[1].parts[0], sw_binary_with(builder, SW_OP_LSHR, first, 2)}, 2);
    case SW_OP_XOR:
        return sw_binary(builder, SW_OP_SHUFFLE, first,
                         sw_binary_with(builder, op,
                                        sw_floating(builder->function, SW_OP_SUBGROUP_LANE, SW_TYPE_I32, 0),
                                        32));
    case SW_OP_AMD_PERMLANE: return permute_row(reader, call, first, last);
    case SW_OP_AMD_DS_SWIZZLE:
        return sw_build_list(builder, op, SW_TYPE_I32, sw_llvm_immediate(reader, call, 1) & 0xffff, &first,
                             1);
    case SW_OP_AMD_DPP:
        return sw_build_list(builder, op, SW_TYPE_I32, dpp_control(reader, call), (sw_value[]){first, last},
                             2);
    default:
        return sw_select(
            builder,
            sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, lane_number(builder), call->args[1].parts[0]),
            first, last);
    }
}

static llvm_value across_lanes(llvm_reader *reader, const llvm_call *call)
{
    const char *letters = call->row->shape + 2, *last_letter = strrchr(letters, 't');
    llvm_bits firsts = bits_of(reader, call->args[0]), moved = {0};
    llvm_bits lasts = bits_of(reader, call->args[last_letter ? last_letter - letters : 0]);
    for (uint32_t done = 0; done < call->result->lanes * call->result->lane->bits; done += 32) {
        sw_value first = sw_llvm_take_bits(reader, &firsts, 32), last = sw_llvm_take_bits(reader, &lasts, 32);
        SW_PUSH(&reader->context->scratch, &moved.pieces,
                (struct llvm_piece){move_dword(reader, call, first, last), 32});
    }
    return sw_llvm_take_value(reader, &moved, call->result);
}

static sw_value ballot(sw_builder *builder, const llvm_call *call, sw_value condition)
{
    return sw_resize(builder, SW_OP_ZERO_EXTEND, call->result->part,
                     sw_unary(builder, SW_OP_BALLOT, condition));
}

/* The predicate has the number that LLVM gives it inside. Any other gives an undefined result. */
static sw_value compare_lanes(llvm_reader *reader, const llvm_call *call, sw_value a, sw_value b)
{
    static const uint8_t relations[] = {SW_GREATER, SW_GREATER_OR_EQUAL, SW_LESS, SW_LESS_OR_EQUAL};
    enum { INTEGER_EQUAL = 32, UNSIGNED_GREATER = 34, SIGNED_GREATER = 38, LAST_PREDICATE = 41 };
    sw_builder *builder = reader->builder;
    const llvm_type *type = call->args[0].type;
    uint64_t predicate = sw_llvm_immediate(reader, call, 2);
    if (type->kind == KIND_FLOAT ? predicate > 15 : predicate < INTEGER_EQUAL || predicate > LAST_PREDICATE)
        return sw_undefined(builder->function, call->result->part);
    if (type->kind == KIND_FLOAT) {
        unsigned relation = (predicate & SW_UNORDERED) | (predicate & 1 ? SW_EQUAL : 0) |
                            (predicate & 2 ? SW_GREATER : 0) | (predicate & 4 ? SW_LESS : 0);
        return ballot(builder, call, sw_llvm_compare_floats(builder, relation, type, a, b));
    }
    unsigned relation = predicate >= UNSIGNED_GREATER ? relations[(predicate - UNSIGNED_GREATER) % 4]
                        : predicate == INTEGER_EQUAL  ? SW_EQUAL
                                                      : SW_NOT_EQUAL;
    return ballot(builder, call,
                  sw_llvm_compare(builder, predicate >= SIGNED_GREATER ? SW_OP_SCOMPARE : SW_OP_UCOMPARE,
                                  relation, type->bits, narrow(a), narrow(b)));
}

/* Finds the largest bit by bit from the top, asking whether any lane reaches each guess. */
static sw_value largest_in_lanes(sw_builder *builder, sw_value a)
{
    sw_type type = sw_type_of(builder->function, a);
    sw_value best = sw_constant(builder->function, type, 0);
    for (unsigned bit = sw_type_bits(type); bit-- > 0;) {
        sw_value guess = sw_binary_with(builder, SW_OP_OR, best, UINT64_C(1) << bit);
        sw_value reach = sw_unary(builder, SW_OP_BALLOT,
                                  sw_compare(builder, SW_OP_UCOMPARE, SW_GREATER_OR_EQUAL, a, guess));
        best =
            sw_select(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, reach, 0), guess, best);
    }
    return best;
}

/* Floats */

sw_value sw_llvm_legacy_multiply(sw_builder *builder, sw_value a, sw_value b, sw_value addend)
{
    sw_value zero = single_float(builder, 0),
             a_is_zero = sw_compare(builder, SW_OP_FCOMPARE, SW_EQUAL, a, zero);
    sw_value vanishes =
        sw_binary(builder, SW_OP_OR, a_is_zero, sw_compare(builder, SW_OP_FCOMPARE, SW_EQUAL, b, zero));
    sw_value result =
        addend ? sw_ternary(builder, SW_OP_FMA, a, b, addend) : sw_binary(builder, SW_OP_FMUL, a, b);
    return sw_select(builder, vanishes, addend ? sw_binary(builder, SW_OP_FADD, zero, addend) : zero, result);
}

static sw_value flush_denormal(sw_builder *builder, sw_value a)
{
    sw_type type = sw_type_of(builder->function, a);
    double least = type == SW_TYPE_F16 ? 0x1p-14 : type == SW_TYPE_F32 ? FLT_MIN : DBL_MIN;
    sw_value magnitude = sw_unary(builder, SW_OP_FABS, a);
    sw_value is_tiny =
        sw_compare(builder, SW_OP_FCOMPARE, SW_LESS, magnitude, sw_llvm_float(builder, type, least));
    return sw_select(builder, is_tiny,
                     sw_binary(builder, SW_OP_FCOPYSIGN, sw_llvm_float(builder, type, 0), a), a);
}

static sw_value flushed_binary(sw_builder *builder, sw_op op, sw_value a, sw_value b)
{
    return flush_denormal(builder, sw_binary(builder, op, a, flush_denormal(builder, b)));
}

static sw_value clamp_float(sw_builder *builder, sw_value a, double lowest, double highest)
{
    sw_type type = sw_type_of(builder->function, a);
    a = sw_binary(builder, SW_OP_FMAX, a, sw_llvm_float(builder, type, lowest));
    return sw_binary(builder, SW_OP_FMIN, a, sw_llvm_float(builder, type, highest));
}

/* What a cube map gives on the faces of one axis. */
static sw_value on_axis(sw_builder *builder, unsigned what, const sw_value *point, unsigned axis)
{
    sw_value major = point[axis];
    if (what == CUBE_MAJOR)
        return sw_binary(builder, SW_OP_FADD, major, major);
    sw_value is_negative = sw_compare(builder, SW_OP_FCOMPARE, SW_LESS, major, single_float(builder, 0));
    if (what == CUBE_FACE) {
        sw_value face = single_float(builder, 2 * axis);
        return sw_select(builder, is_negative, single_float(builder, 2 * axis + 1), face);
    }
    sw_value plain = point[what == CUBE_S ? (axis == 0 ? 2 : 0) : (axis == 1 ? 2 : 1)],
             negated = sw_unary(builder, SW_OP_FNEG, plain);
    if (what == CUBE_T)
        return axis == 1 ? sw_select(builder, is_negative, negated, plain) : negated;
    return axis == 1 ? plain
                     : sw_select(builder, is_negative, axis ? negated : plain, axis ? plain : negated);
}

static sw_value cube(sw_builder *builder, unsigned what, const sw_value *point)
{
    sw_value result = on_axis(builder, what, point, 0), sizes[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        sizes[axis] = sw_unary(builder, SW_OP_FABS, point[axis]);
        if (axis == 0)
            continue;
        sw_value is_major = sw_compare(builder, SW_OP_FCOMPARE, SW_GREATER_OR_EQUAL, sizes[axis], sizes[0]);
        if (axis == 2)
            is_major =
                sw_binary(builder, SW_OP_AND, is_major,
                          sw_compare(builder, SW_OP_FCOMPARE, SW_GREATER_OR_EQUAL, sizes[2], sizes[1]));
        result = sw_select(builder, is_major, on_axis(builder, what, point, axis), result);
    }
    return result;
}

static llvm_value div_scale(llvm_reader *reader, const llvm_call *call)
{
    llvm_type *type = call->args[0].type,
              *pair = sw_llvm_pair_type(reader->types, type, sw_llvm_integer_type(reader->types, 1));
    require(reader, type->kind == KIND_FLOAT && type->bits > 16 && call->result == pair, call->result,
            "a float or double and an i1 as the result");
    sw_value numerator = call->args[0].parts[0], denominator = call->args[1].parts[0],
             *parts = new_parts(reader, 2);
    sw_value scaled = sw_llvm_immediate(reader, call, 2) ? numerator : denominator;
    parts[0] = sw_ternary(reader->builder, SW_OP_AMD_DIV_SCALE, scaled, denominator, numerator);
    parts[1] = sw_ternary(reader->builder, SW_OP_AMD_DIV_SCALED, scaled, denominator, numerator);
    return (llvm_value){pair, parts};
}

static sw_value narrow_to_16(sw_builder *builder, sw_op op, sw_value a)
{
    bool is_signed = op == SW_OP_SMIN || op == SW_OP_FLOAT_TO_SIGNED;
    unsigned largest = is_signed ? INT16_MAX : UINT16_MAX;
    if (op == SW_OP_FCONVERT_TO_ZERO)
        return sw_unary(builder, op, a);
    if (op == SW_OP_SMIN || op == SW_OP_UMIN) {
        a = sw_binary_with(builder, op,
                           is_signed ? sw_binary_with(builder, SW_OP_SMAX, a, (uint64_t)INT16_MIN) : a,
                           largest);
    } else {
        sw_value is_nan = sw_compare(builder, SW_OP_FCOMPARE, SW_UNORDERED, a, a);
        a = clamp_float(builder, sw_select(builder, is_nan, single_float(builder, 0), a), is_signed ? -1 : 0,
                        1);
        a = sw_convert(builder, op, SW_TYPE_I32,
                       sw_unary(builder, SW_OP_FROUND_EVEN,
                                sw_binary(builder, SW_OP_FMUL, a, single_float(builder, largest))));
    }
    return sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I16, a);
}

static llvm_value pack(llvm_reader *reader, const llvm_call *call)
{
    llvm_type *lane = call->row->op == SW_OP_FCONVERT_TO_ZERO ? sw_llvm_basic_type(reader->types, BASIC_HALF)
                                                              : sw_llvm_integer_type(reader->types, 16);
    require(reader, call->result->lanes == 2 && call->result->lane == lane, call->result,
            "two 16-bit elements as the result");
    sw_value *parts = new_parts(reader, 2);
    for (unsigned i = 0; i < 2; i++)
        parts[i] = narrow_to_16(reader->builder, call->row->op, call->args[i].parts[0]);
    return (llvm_value){call->result, parts};
}

static sw_value pack_byte(sw_builder *builder, sw_value a, sw_value position, sw_value into)
{
    sw_value byte = sw_convert(builder, SW_OP_FLOAT_TO_UNSIGNED, SW_TYPE_I32,
                               sw_unary(builder, SW_OP_FROUND_EVEN, clamp_float(builder, a, 0, 255)));
    sw_value shift = sw_binary_with(builder, SW_OP_SHL, position, 3);
    into = sw_binary(builder, SW_OP_AND, into,
                     sw_not(builder, sw_binary(builder, SW_OP_SHL, word(builder, 255), shift)));
    return sw_binary(builder, SW_OP_OR, into, sw_binary(builder, SW_OP_SHL, byte, shift));
}

/* Integers */

/* With `select`, a zero in `b` masks its field. With `shl`, the sum goes to the high half. */
static sw_value differences(sw_builder *builder, sw_op op, unsigned bits, sw_value a, sw_value b,
                            sw_value total)
{
    for (unsigned at = 0; at < 32; at += bits) {
        sw_value x = field(builder, SW_OP_LSHR, a, at, bits), y = field(builder, SW_OP_LSHR, b, at, bits);
        sw_value distance = sw_unary(builder, SW_OP_ABS, sw_binary(builder, SW_OP_SUB, x, y));
        if (op == SW_OP_SELECT)
            distance =
                sw_select(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, y, 0), y, distance);
        total = sw_binary(builder, SW_OP_ADD, total,
                          op == SW_OP_SHL ? sw_binary_with(builder, op, distance, 16) : distance);
    }
    return total;
}

/* The mean of each byte, rounded up where the byte of `rounding` is odd. */
static sw_value lerp(sw_builder *builder, sw_value a, sw_value b, sw_value rounding)
{
    sw_value differ = sw_binary(builder, SW_OP_XOR, a, b), both = sw_binary(builder, SW_OP_AND, a, b);
    sw_value mean = sw_binary(
        builder, SW_OP_ADD, both,
        sw_binary_with(builder, SW_OP_AND, sw_binary_with(builder, SW_OP_LSHR, differ, 1), 0x7f7f7f7f));
    return sw_binary(
        builder, SW_OP_ADD, mean,
        sw_binary_with(builder, SW_OP_AND, sw_binary(builder, SW_OP_AND, differ, rounding), 0x01010101));
}

static sw_value bit_field(sw_builder *builder, sw_op down, sw_value a, sw_value offset, sw_value width)
{
    sw_type type = sw_type_of(builder->function, a);
    width = sw_binary_with(builder, SW_OP_AND, width, sw_type_bits(type) - 1);
    sw_value spare = sw_binary(builder, SW_OP_SUB, word(builder, sw_type_bits(type)), width);
    a = sw_binary(builder, down, sw_binary(builder, SW_OP_SHL, sw_binary(builder, down, a, offset), spare),
                  spare);
    sw_value is_empty = sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, width, 0);
    return sw_select(builder, is_empty, sw_constant(builder->function, type, 0), a);
}

static sw_value multiply_24(sw_builder *builder, const llvm_call *call, sw_value a, sw_value b)
{
    bool is_signed = call->row->op == SW_OP_ASHR;
    sw_op op = call->row->detail          ? (is_signed ? SW_OP_SMUL_HIGH : SW_OP_UMUL_HIGH)
               : call->result->bits == 64 ? (is_signed ? SW_OP_SMUL_WIDE : SW_OP_UMUL_WIDE)
                                          : SW_OP_MUL;
    a = field(builder, call->row->op, a, 0, 24);
    return sw_binary(builder, op, a, field(builder, call->row->op, b, 0, 24));
}

/* How many bits from the top equal the sign, or -1 if all do. */
static sw_value sign_bits(sw_builder *builder, sw_value a)
{
    a = sw_binary(builder, SW_OP_XOR, a, sw_binary_with(builder, SW_OP_ASHR, a, 31));
    sw_value count = sw_unary(builder, SW_OP_LEADING_ZEROS, a),
             all_do = sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, a, 0);
    return sw_select(builder, all_do, word(builder, UINT32_MAX), count);
}

/* Memory */

static sw_value synchronise(sw_builder *builder, sw_op op, sw_ordering ordering, sw_scope scope)
{
    return sw_build(builder, (sw_inst){.access = {.ordering = (uint8_t)ordering, .scope = (uint8_t)scope},
                                       .op = (uint8_t)op});
}

/* Some of these have an ordering among their further arguments, and get the strongest. */
static sw_value atomic(sw_builder *builder, const llvm_call *call, sw_value pointer, sw_value operand)
{
    sw_access access = {.alignment_log2 = (uint8_t)sw_trailing_zeros(call->result->size),
                        .ordering = call->count > 2 ? SW_SEQUENTIAL : SW_RELAXED,
                        .scope = SW_SCOPE_DEVICE,
                        .atomic = call->row->detail};
    return sw_build(builder, (sw_inst){.few_args = {pointer, operand},
                                       .access = access,
                                       .op = SW_OP_ATOMIC,
                                       .type = call->result->part,
                                       .arg_count = 2});
}

static sw_value expand_scalar(llvm_reader *reader, const llvm_call *call, const sw_value *args)
{
    sw_builder *builder = reader->builder;
    sw_op op = call->row->op;
    unsigned detail = call->row->detail;
    sw_value a = args[0], b = args[1], c = args[2];
    double largest = call->result->bits == 64 ? DBL_MAX : call->result->bits == 32 ? FLT_MAX : 65504;
    switch (call->row->recipe) {
    case DO_BARRIER: return synchronise(builder, SW_OP_BARRIER, SW_NOT_ATOMIC, detail);
    case DO_FENCE: return synchronise(builder, SW_OP_FENCE, SW_ACQUIRE_RELEASE, SW_SCOPE_DEVICE);
    case DO_SLEEP:
        return sw_build_list(builder, SW_OP_SLEEP, SW_TYPE_VOID, sw_llvm_immediate(reader, call, 0) & 127,
                             NULL, 0);
    case DO_CLOCK: return sw_build_list(builder, SW_OP_CLOCK, SW_TYPE_I64, detail, NULL, 0);
    case DO_ATOMIC: return atomic(builder, call, a, b);
    case DO_BALLOT: return ballot(builder, call, a);
    case DO_INVERSE_BALLOT:
        return sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I1,
                          sw_binary(builder, SW_OP_LSHR, a, lane_number(builder)));
    case DO_COMPARE_LANES: return compare_lanes(reader, call, a, b);
    case DO_REDUCE_LANES:
        return op == SW_OP_UMAX ? largest_in_lanes(builder, a)
                                : sw_not(builder, largest_in_lanes(builder, sw_not(builder, a)));
    case DO_IS_IN_SPACE:
        a = sw_unary(builder, SW_OP_HIGH_HALF, sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I64, a));
        return sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, a,
                          sw_floating(builder->function, SW_OP_APERTURE, SW_TYPE_I32, detail));
    case DO_EXPONENT:
        return sw_resize(builder, SW_OP_SIGN_EXTEND, call->result->part,
                         sw_unary(builder, SW_OP_FEXPONENT, a));
    case DO_CLAMPED_RSQRT:
        return clamp_float(builder, sw_unary(builder, SW_OP_NATIVE_RSQRT, a), -largest, largest);
    case DO_FAST_DIVIDE:
        builder->permissions |= SW_MAY_ROUND_LOOSELY;
        return sw_binary(builder, SW_OP_FDIV, a, b);
    case DO_LEGACY_MULTIPLY: return sw_llvm_legacy_multiply(builder, a, b, c);
    case DO_FLUSHED_MAD:
        a = flushed_binary(builder, SW_OP_FMUL, flush_denormal(builder, a), b);
        return flushed_binary(builder, SW_OP_FADD, a, c);
    case DO_CUBE: return cube(builder, detail, args);
    case DO_DIFFERENCES: return differences(builder, op, detail, a, b, c);
    case DO_LERP: return lerp(builder, a, b, c);
    case DO_PACK_BYTE: return pack_byte(builder, a, b, c);
    case DO_BIT_FIELD: return bit_field(builder, op, a, b, c);
    case DO_MULTIPLY_24: return multiply_24(builder, call, a, b);
    case DO_ALIGN:
        return sw_ternary(builder, SW_OP_FUNNEL_RIGHT, a, b, sw_binary_with(builder, SW_OP_MUL, c, detail));
    default: return sign_bits(builder, a);
    }
}

/* These recipes work in the IR's own types, and on integers as wide as the machine's. */
static void check_plain(llvm_reader *reader, const llvm_call *call, const llvm_type *type, bool may_be_narrow)
{
    bool is_odd = type->kind == KIND_INTEGER && type->bits != 32 && type->bits != 64 &&
                  !(may_be_narrow && type->bits == sw_type_bits(type->part));
    if (is_odd || is_bfloat(type))
        sw_llvm_refuse(reader, "llvm.%s on %s is not supported", call->row->name, TYPE_TEXT(reader, type));
}

llvm_value sw_llvm_expand_amdgcn(llvm_reader *reader, const llvm_call *call)
{
    const char *shape = call->row->shape;
    switch (call->row->recipe) {
    case DO_ACROSS_LANES: return across_lanes(reader, call);
    case DO_DIV_SCALE: return div_scale(reader, call);
    case DO_PACK: return pack(reader, call);
    case DO_MATRIX_PRODUCT:
    case DO_DOT: return sw_llvm_expand_product(reader, call);
    default: check_plain(reader, call, call->result, shape[0] == 'b' || call->row->recipe == DO_EXPONENT);
    }
    sw_value args[3] = {0};
    for (uint32_t i = 0; shape[2 + i] && shape[2 + i] != '*'; i++) {
        check_plain(reader, call, call->args[i].type,
                    shape[2 + i] == 'b' || call->row->recipe == DO_COMPARE_LANES);
        args[i] = call->args[i].parts[0];
    }
    return single(reader, call->result, expand_scalar(reader, call, args));
}
