/* wide_test.c - arithmetic on pairs of every half type, against the host's 128-bit integers. */
#include "ir/wide.h"

#include "passes/lower/trial.h"

__extension__ typedef unsigned __int128 u128;
__extension__ typedef __int128 i128;

static u128 mask_of(unsigned width)
{
    return ~(u128)0 >> (128 - width);
}

static i128 as_signed(u128 a, unsigned width)
{
    return (i128)(a << (128 - width)) >> (128 - width);
}

/* One bit at a time, since no type holds the whole product. */
static u128 high_product(u128 a, u128 b, unsigned width)
{
    u128 high = 0;
    for (unsigned i = 0; i < width; i++) {
        u128 term = b >> i & 1 ? a : 0;
        high = (high >> 1) + (term >> 1) + (high & term & 1);
    }
    return high;
}

static u128 by_bits(sw_op op, u128 a, unsigned width)
{
    u128 result = op == SW_OP_LEADING_ZEROS || op == SW_OP_TRAILING_ZEROS ? width : 0;
    for (unsigned i = 0; i < width; i++) {
        if (!(a >> i & 1))
            continue;
        switch (op) {
        case SW_OP_LEADING_ZEROS: result = width - 1 - i; break;
        case SW_OP_TRAILING_ZEROS: return i;
        case SW_OP_BIT_COUNT: result++; break;
        case SW_OP_BIT_REVERSE: result |= (u128)1 << (width - 1 - i); break;
        default: result |= (u128)1 << (width - 8 - i / 8 * 8 + i % 8);
        }
    }
    return result;
}

static u128 expected(sw_op op, u128 a, u128 b, unsigned amount, unsigned width)
{
    i128 x = as_signed(a, width), y = as_signed(b, width), most = (i128)(mask_of(width) >> 1),
         least = -most - 1;
    switch (op) {
    case SW_OP_ADD: return a + b;
    case SW_OP_SUB: return a - b;
    case SW_OP_MUL: return a * b;
    case SW_OP_UMUL_HIGH: return high_product(a, b, width);
    case SW_OP_SMUL_HIGH: return high_product(a, b, width) - (x < 0 ? b : 0) - (y < 0 ? a : 0);
    case SW_OP_UDIV: return a / b;
    case SW_OP_UREM: return a % b;
    case SW_OP_SDIV: return y == -1 ? -a : (u128)(x / y);
    case SW_OP_SREM: return y == -1 ? 0 : (u128)(x % y);
    case SW_OP_AND: return a & b;
    case SW_OP_OR: return a | b;
    case SW_OP_XOR: return a ^ b;
    case SW_OP_SHL: return a << amount;
    case SW_OP_LSHR: return a >> amount;
    case SW_OP_ASHR: return (u128)(x >> amount);
    case SW_OP_FUNNEL_RIGHT: return a << (width - 1 - amount) << 1 | b >> amount;
    case SW_OP_UMIN: return SW_MIN(a, b);
    case SW_OP_UMAX: return SW_MAX(a, b);
    case SW_OP_SMIN: return (u128)SW_MIN(x, y);
    case SW_OP_SMAX: return (u128)SW_MAX(x, y);
    case SW_OP_ABS: return x < 0 ? -a : a;
    case SW_OP_UADD_SATURATE: return a + SW_MIN(b, mask_of(width) - a);
    case SW_OP_USUB_SATURATE: return a - SW_MIN(a, b);
    case SW_OP_SADD_SATURATE: return (u128)(y > 0 ? SW_MIN(x, most - y) + y : SW_MAX(x, least - y) + y);
    case SW_OP_SSUB_SATURATE: return (u128)(y < 0 ? SW_MIN(x, most + y) - y : SW_MAX(x, least + y) - y);
    default: return by_bits(op, a, width);
    }
}

static sw_wide pair(trial *t, sw_type half)
{
    sw_value low = parameter(t, half);
    return (sw_wide){low, parameter(t, half)};
}

static u128 awkward_pair(trial *t, sw_type half, uint64_t *halves)
{
    halves[0] = awkward(t, half);
    halves[1] = awkward(t, half);
    if (random_bits(t) % 4 == 0)
        halves[1] = halves[1] & 1 ? sw_low_mask(sw_type_bits(half)) : 0;
    return (u128)halves[1] << sw_type_bits(half) | halves[0];
}

static void expect_pair(const uint64_t *halves, u128 wanted, unsigned bits, sw_op op)
{
    if (((u128)halves[1] << bits | halves[0]) != (wanted & mask_of(2 * bits)))
        fail_msg("%s is wrong with halves of %u bits", sw_op_table[op].text, bits);
}

static sw_wide build(sw_builder *builder, sw_op op, sw_wide a, sw_wide b, sw_value amount)
{
    if (op == SW_OP_FUNNEL_RIGHT)
        return sw_wide_funnel_right(builder, a, b, amount);
    if (strcmp(sw_op_table[op].shape, "i:iw") == 0)
        return sw_wide_shift(builder, op, a, amount);
    return strcmp(sw_op_table[op].shape, "i:i") == 0 ? sw_wide_unary(builder, op, a)
                                                     : sw_wide_binary(builder, op, a, b);
}

/* A negative `fixed_amount` leaves it variable. With i8 halves, every value is tried as the second argument.
 */
static void try_op(trial *t, sw_op op, sw_type half, int fixed_amount, unsigned runs)
{
    unsigned bits = sw_type_bits(half);
    begin(t);
    sw_wide a = pair(t, half), b = pair(t, half);
    sw_value amount = fixed_amount < 0 ? parameter(t, SW_TYPE_I32)
                                       : sw_constant(t->function, SW_TYPE_I32, (unsigned)fixed_amount);
    sw_wide result = build(&t->builder, op, a, b, amount);
    give_back(t, (sw_value[]){result.low, result.high}, 2);
    for (unsigned i = 0; i < runs; i++) {
        uint64_t inputs[5] = {[4] = fixed_amount < 0 ? awkward(t, SW_TYPE_I32) : (unsigned)fixed_amount};
        u128 x = awkward_pair(t, half, inputs), y = awkward_pair(t, half, inputs + 2);
        if (runs > UINT16_MAX) {
            inputs[2] = i % 256;
            inputs[3] = i / 256;
            y = i;
        }
        if (y != 0 || op < SW_OP_UDIV || op > SW_OP_SREM)
            expect_pair(run(t, inputs).args, expected(op, x, y, (unsigned)inputs[4] % (2 * bits), 2 * bits),
                        bits, op);
    }
}

TRIAL(arithmetic)
{
    for (sw_type half = SW_TYPE_I8; half <= SW_TYPE_I64; half++)
        for (sw_op op = SW_OP_ADD; op <= SW_OP_BYTE_SWAP; op++)
            if (sw_op_table[op].shape[0] == 'i')
                try_op(t, op, half, -1, 2000);
}

TRIAL(every_divisor_of_two_bytes)
{
    try_op(t, SW_OP_UDIV, SW_TYPE_I8, -1, UINT16_MAX + 1);
}

TRIAL(constant_shifts)
{
    for (sw_type half = SW_TYPE_I8; half <= SW_TYPE_I64; half++)
        for (sw_op op = SW_OP_SHL; op <= SW_OP_FUNNEL_RIGHT; op++)
            for (int amount = 0; amount <= 2 * (int)sw_type_bits(half); amount++)
                try_op(t, op, half, amount, 10);
}

static void try_compare(trial *t, sw_op op, unsigned relation, sw_type half)
{
    begin(t);
    sw_wide a = pair(t, half), b = pair(t, half);
    give_back(t, (sw_value[]){sw_wide_compare(&t->builder, op, relation, a, b)}, 1);
    u128 bias = (u128)(op == SW_OP_SCOMPARE) << (2 * sw_type_bits(half) - 1);
    for (unsigned i = 0; i < 2000; i++) {
        uint64_t inputs[4];
        u128 x = awkward_pair(t, half, inputs) ^ bias, y = awkward_pair(t, half, inputs + 2) ^ bias;
        assert_int_equal(run(t, inputs).args[0], (relation & (x < y   ? SW_LESS
                                                              : x > y ? SW_GREATER
                                                                      : SW_EQUAL)) != 0);
    }
}

TRIAL(compares)
{
    for (sw_type half = SW_TYPE_I8; half <= SW_TYPE_I64; half++)
        for (unsigned relation = SW_LESS; relation < SW_ORDERED; relation++) {
            try_compare(t, SW_OP_UCOMPARE, relation, half);
            if (relation != SW_EQUAL && relation != SW_NOT_EQUAL)
                try_compare(t, SW_OP_SCOMPARE, relation, half);
        }
}

static double rounded(u128 size, sw_type type)
{
    if (type != SW_TYPE_F16)
        return type == SW_TYPE_F32 ? (float)size : (double)size;
    int dropped = size < 2048 ? 0 : ilogb((double)size) - 10;
    return size >= 65520 ? INFINITY : ldexp(rint(ldexp((double)size, -dropped)), dropped);
}

static void try_to_float(trial *t, bool is_signed, sw_type type, sw_type half)
{
    begin(t);
    sw_op op = is_signed ? SW_OP_SIGNED_TO_FLOAT : SW_OP_UNSIGNED_TO_FLOAT;
    give_back(t, (sw_value[]){sw_wide_to_float(&t->builder, op, type, pair(t, half))}, 1);
    for (unsigned i = 0; i < 10000; i++) {
        uint64_t inputs[2];
        u128 a = awkward_pair(t, half, inputs);
        i128 x = as_signed(a, 2 * sw_type_bits(half));
        double wanted = is_signed && x < 0 ? -rounded(-(u128)x, type) : rounded(a, type);
        assert_true(as_double(type, run(t, inputs).args[0]) == wanted);
    }
}

static void try_from_float(trial *t, bool is_signed, sw_type type, sw_type half)
{
    begin(t);
    sw_op op = is_signed ? SW_OP_FLOAT_TO_SIGNED : SW_OP_FLOAT_TO_UNSIGNED;
    sw_wide result = sw_wide_from_float(&t->builder, op, half, parameter(t, type));
    give_back(t, (sw_value[]){result.low, result.high}, 2);
    double limit = ldexp(1, 2 * (int)sw_type_bits(half) - is_signed);
    for (unsigned i = 0; i < 10000; i++) {
        uint64_t input = awkward(t, type);
        double whole = trunc(as_double(type, input));
        if (whole < limit && whole >= (is_signed ? -limit : 0))
            expect_pair(run(t, &input).args, whole < 0 ? (u128)(i128)whole : (u128)whole, sw_type_bits(half),
                        op);
    }
}

TRIAL(conversions)
{
    for (sw_type half = SW_TYPE_I8; half <= SW_TYPE_I64; half++)
        for (sw_type type = SW_TYPE_F16; type <= SW_TYPE_F64; type++)
            for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
                try_to_float(t, is_signed, type, half);
                try_from_float(t, is_signed, type, half);
            }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic),      cmocka_unit_test(every_divisor_of_two_bytes),
        cmocka_unit_test(constant_shifts), cmocka_unit_test(compares),
        cmocka_unit_test(conversions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
